//! Jump-point search (Harabor and Grastien, 2011) on rows of bits.
//!
//! Among equally short eight-way routes, only the one that goes diagonally first need be followed.
//! It turns only where an obstacle ends, so a straight run is one bit scan for the next wall or
//! such turning point:
//!
//! ```text
//! . # # . . .
//! > > > J . #      J: the cell above it could not be reached sooner
//! ```
//!
//! Jumps are cut short in proportion to the query, so a short one on open ground stays cheap.

use std::convert::identity;

use super::field::Terrain;
use super::towards::Goals;
use crate::grid::{BitGrid, Offset, Pos};

/// The rows of a map, or its columns, each with a closed word before it and a closed line above
/// and below them all.
#[derive(Clone, Debug)]
struct Lines {
    stride: usize,
    words: Vec<Word>,
}

/// What is known of 64 cells, together so that a short query reads few cache lines.
#[derive(Clone, Copy, Debug)]
struct Word {
    open: u64,
    /// Where a run towards higher places stops, and one towards lower places.
    stops: [u64; 2],
}

impl Lines {
    fn new(cells: &BitGrid, cuts_corners: bool) -> Self {
        let stride = cells.strips() + 1;
        let mut words =
            vec![Word { open: 0, stops: [u64::MAX; 2] }; (cells.rows() + 2) * stride + 2];
        for strip in 0..cells.strips() {
            for (line, &word) in cells.strip(strip).iter().enumerate() {
                words[(line + 1) * stride + 1 + strip].open = word;
            }
        }
        let mut lines = Self { stride, words };
        (stride + 1..(cells.rows() + 1) * stride)
            .for_each(|word| lines.mark_stops(word, cuts_corners));
        lines
    }

    fn mark_stops(&mut self, word: usize, cuts_corners: bool) {
        let (mut up, mut down) = (!self.words[word].open, !self.words[word].open);
        for side in [word - self.stride, word + self.stride] {
            let here = self.words[side].open;
            let (lower, higher) = (
                here << 1 | self.words[side - 1].open >> 63,
                here >> 1 | self.words[side + 1].open << 63,
            );
            up |= if cuts_corners { !here & higher } else { here & !lower };
            down |= if cuts_corners { !here & lower } else { here & !higher };
        }
        self.words[word].stops = [up, down];
    }

    /// The bit of a cell, which may lie one beyond the edge.
    #[inline(always)]
    fn bit(&self, line: i32, place: i32) -> usize {
        ((line + 1) as usize * self.stride * 64).wrapping_add_signed(64 + place as isize)
    }

    #[inline(always)]
    fn is_open(&self, bit: usize) -> bool {
        self.words[bit / 64].open >> (bit % 64) & 1 != 0
    }

    fn set(&mut self, line: i32, place: i32, open: bool, cuts_corners: bool) {
        let bit = self.bit(line, place);
        self.words[bit / 64].open =
            self.words[bit / 64].open & !(1 << (bit % 64)) | u64::from(open) << (bit % 64);
        for middle in [bit / 64 - self.stride, bit / 64, bit / 64 + self.stride] {
            for word in middle - 1..=middle + 1 {
                if word > self.stride && word + self.stride + 2 < self.words.len() {
                    self.mark_stops(word, cuts_corners);
                }
            }
        }
    }

    /// How far a run goes to an open cell worth stopping at: a turning point, the goal or a cell
    /// about `most` away. `to_goal` is how far along the line the goal lies, if it is on it.
    #[inline(always)]
    fn run(&self, bit: usize, sign: i32, most: usize, to_goal: Option<i32>) -> Option<i32> {
        let mut length = 1;
        if sign > 0 {
            loop {
                let at = bit + length;
                let word = self.words[at / 64].stops[0] >> (at % 64);
                if word != 0 {
                    length += word.trailing_zeros() as usize;
                    break;
                }
                if length > most {
                    break;
                }
                length += 64 - at % 64;
            }
        } else {
            loop {
                let at = bit - length;
                let word = self.words[at / 64].stops[1] << (63 - at % 64);
                if word != 0 {
                    length += word.leading_zeros() as usize;
                    break;
                }
                if length > most {
                    break;
                }
                length += at % 64 + 1;
            }
        }
        let length = match to_goal.map(|gap| gap * sign) {
            Some(gap) if gap > 0 => gap.min(length as i32),
            _ => length as i32,
        };
        self.is_open(bit.wrapping_add_signed((length * sign) as isize)).then_some(length)
    }
}

/// A map prepared for jumps.
#[derive(Clone, Debug)]
pub(super) struct JumpMap {
    rows: Lines,
    cols: Lines,
    cuts_corners: bool,
}

impl JumpMap {
    pub fn new(open: &BitGrid, cuts_corners: bool) -> Self {
        Self {
            rows: Lines::new(open, cuts_corners),
            cols: Lines::new(&open.transposed(), cuts_corners),
            cuts_corners,
        }
    }

    pub fn set(&mut self, pos: Pos, open: bool) {
        self.rows.set(pos.row, pos.col, open, self.cuts_corners);
        self.cols.set(pos.col, pos.row, open, self.cuts_corners);
    }

    /// Reads the lines between two cells that are near each other, so that the cache misses overlap.
    #[inline]
    pub fn prefetch(&self, from: Pos, to: Pos) {
        let read = |lines: &Lines, from: i32, to: i32, place: i32| {
            let between = from.min(to) - 1..=from.max(to) + 1;
            between.fold(0, |all, line| all ^ lines.words[lines.bit(line, place) / 64].stops[0])
        };
        if from.chebyshev(to) <= 32 {
            let rows = read(&self.rows, from.row, to.row, from.col);
            std::hint::black_box(rows ^ read(&self.cols, from.col, to.col, from.row));
        }
    }

    #[inline(always)]
    fn is_open(&self, row: i32, col: i32) -> bool {
        self.rows.is_open(self.rows.bit(row, col))
    }
}

/// One query's jumps.
pub(super) struct Jumps<'m> {
    pub map: &'m JumpMap,
    pub goal: Pos,
    pub goals: &'m Goals,
    pub straight: u64,
    pub diagonal: u64,
    /// About the longest straight jump.
    pub reach: usize,
}

impl Jumps<'_> {
    #[inline(always)]
    fn along_row(&self, from: Pos, sign: i32, cost: u64, visit: &mut impl FnMut(Pos, u64)) {
        let (lines, to_goal) =
            (&self.map.rows, (from.row == self.goal.row).then_some(self.goal.col - from.col));
        if let Some(length) = lines.run(lines.bit(from.row, from.col), sign, self.reach, to_goal) {
            visit(
                Pos::new(from.row, from.col + length * sign),
                cost + length as u64 * self.straight,
            );
        }
    }

    #[inline(always)]
    fn along_col(&self, from: Pos, sign: i32, cost: u64, visit: &mut impl FnMut(Pos, u64)) {
        let (lines, to_goal) =
            (&self.map.cols, (from.col == self.goal.col).then_some(self.goal.row - from.row));
        if let Some(length) = lines.run(lines.bit(from.col, from.row), sign, self.reach, to_goal) {
            visit(
                Pos::new(from.row + length * sign, from.col),
                cost + length as u64 * self.straight,
            );
        }
    }

    /// Follows a diagonal, and reports where the straight runs from it end.
    #[inline(always)]
    fn diagonally(&self, from: Pos, down: i32, right: i32, visit: &mut impl FnMut(Pos, u64)) {
        let map = self.map;
        let worth = self.goals.bound(from) + self.straight * (self.reach as u64 / 16);
        let (mut at, mut cost) = (from, 0);
        while map.is_open(at.row + down, at.col + right)
            && (map.cuts_corners
                || map.is_open(at.row + down, at.col) & map.is_open(at.row, at.col + right))
        {
            (at, cost) = (Pos::new(at.row + down, at.col + right), cost + self.diagonal);
            let turns = map.cuts_corners
                && (self.opens_behind(at, -down, 0, right)
                    || self.opens_behind(at, 0, -right, down));
            if turns || at == self.goal || cost + self.goals.bound(at) > worth {
                return visit(at, cost);
            }
            self.along_row(at, right, cost, visit);
            self.along_col(at, down, cost, visit);
        }
    }

    /// Whether the cell beside `at` is closed, and the next one along in the other axis is open.
    #[inline(always)]
    fn opens_behind(&self, at: Pos, down: i32, right: i32, along: i32) -> bool {
        let (row, col) = (at.row + down, at.col + right);
        !self.map.is_open(row, col)
            && if down == 0 {
                self.map.is_open(row + along, col)
            } else {
                self.map.is_open(row, col + along)
            }
    }

    /// The ways worth going on from `at`, a bit for each as [`way`] numbers them.
    #[inline(always)]
    fn ways_on(&self, at: Pos, came: Offset) -> u32 {
        let map = self.map;
        let (down, right) = (came.row, came.col);
        let only_if = |wanted: bool, ways: u32| u32::from(wanted) * ways;
        if came == Offset::STAY {
            return 0b0111_0101_0111;
        }
        if down != 0 && right != 0 {
            let turns = || {
                only_if(self.opens_behind(at, -down, 0, right), way(-down, right))
                    | only_if(self.opens_behind(at, 0, -right, down), way(down, -right))
            };
            return way(down, right)
                | way(down, 0)
                | way(0, right)
                | if map.cuts_corners { turns() } else { 0 };
        }
        // How far the bit of the next cell is from this one's, and that of a cell beside it.
        let (bit, row) = (map.rows.bit(at.row, at.col), map.rows.stride as isize * 64);
        let (ahead, side) =
            (down as isize * row + right as isize, right as isize * row + down as isize);
        let turn = identity(
            #[inline(always)]
            |sign: i32| {
                let beside = bit.wrapping_add_signed(sign as isize * side);
                let onward = way(down + sign * right, right + sign * down);
                if map.cuts_corners {
                    only_if(!map.rows.is_open(beside), onward)
                } else {
                    let opens = map.rows.is_open(beside)
                        & !map.rows.is_open(beside.wrapping_add_signed(-ahead));
                    only_if(opens, onward | way(sign * right, sign * down))
                }
            },
        );
        way(down, right) | turn(1) | turn(-1)
    }
}

#[inline(always)]
fn way(down: i32, right: i32) -> u32 {
    1 << (4 * down + right + 5)
}

/// The last step of a jump, which goes diagonally first and then straight.
#[inline(always)]
pub(super) fn last_step(jump: Offset) -> Offset {
    let (rows, cols) = (jump.row.abs(), jump.col.abs());
    Offset::new(
        if rows >= cols { jump.row.signum() } else { 0 },
        if cols >= rows { jump.col.signum() } else { 0 },
    )
}

impl Terrain for Jumps<'_> {
    #[inline(always)]
    fn spread(&self, from: Pos, before: Pos, mut visit: impl FnMut(Pos, u64)) {
        let mut ways = self.ways_on(from, last_step(from - before));
        while ways != 0 {
            let number = (ways.trailing_zeros() % 16) as i32;
            ways &= ways - 1;
            match (number / 4 - 1, number % 4 - 1) {
                (0, right) => self.along_row(from, right, 0, &mut visit),
                (down, 0) => self.along_col(from, down, 0, &mut visit),
                (down, right) => self.diagonally(from, down, right, &mut visit),
            }
        }
    }
}
