//! The steps that a four-way [`spread`](super::spread) must try, which are little more than one for each cell.
//!
//! A step is never taken straight back. Nor does a vertical step turn sideways where the same two steps
//! are legal the other way round, as that route is no longer:
//!
//! ```text
//! a > b      From `c`, reached from `a`, the step to `d` is left to `b`.
//! v   v      Which steps remain is worked out for 64 cells at a time, and kept in a byte for each.
//! c   d      The search then takes no branch on the map's content.
//! ```
//!
//! Where the map wraps, that other way round never crosses an edge, and the cells on each edge have strides
//! of their own.

use std::convert::identity;

use super::ground::Ground;
use crate::grid::{Dir, Offset, Pos, swap_quarters, transpose_block};

/// The steps to try from a cell, by its byte and the step that reached it: a bit for each of [`Dir::ALL`],
/// above their number.
///
/// The byte's low half holds the legal steps. Its high half holds the turns to the right and to the left that
/// remain after a step up, and then after a step down.
const ONWARD: [[u8; 4]; 256] = {
    const fn turns(bits: u8) -> u8 {
        (bits & 1) << 1 | (bits & 2) << 2
    }
    const fn counted(steps: u8) -> u8 {
        steps << 4 | steps.count_ones() as u8
    }
    let (mut table, mut at) = ([[0; 4]; 256], 0);
    while at < 256 {
        let byte = at as u8;
        let (up, down) = (byte & 1 | turns(byte >> 4), byte & 4 | turns(byte >> 6));
        table[at] = [counted(up), counted(byte & 0b0111), counted(down), counted(byte & 0b1101)];
        at += 1;
    }
    table
};

/// The directions in each set of steps, and then 4 for none.
const LISTED: [[u32; 4]; 16] = {
    let (mut table, mut steps) = ([[4; 4]; 16], 0);
    while steps < 16 {
        let (mut rest, mut at) = (steps as u8, 0);
        while rest != 0 {
            table[steps][at] = rest.trailing_zeros();
            (rest, at) = (rest & (rest - 1), at + 1);
        }
        steps += 1;
    }
    table
};

/// For each set of steps, what they add to four times a cell's number. That gives a queue's entry: four
/// times the cell that the step leads to, plus its direction.
type Entries = [[u32; 4]; 16];

/// Adds to every entry for a step this way. What fills a list stays 0, because it is read too.
#[inline]
fn add_to(entries: &mut Entries, dir: Dir, more: u32) {
    for (entry, &listed) in entries.as_flattened_mut().iter_mut().zip(LISTED.as_flattened()) {
        *entry = entry.wrapping_add(if listed == dir as u32 { more } else { 0 });
    }
}

/// Four times what a step adds to a cell's number, if these are what a step down and a step right add.
#[inline]
fn stride(dir: Dir, down: usize, right: usize) -> u32 {
    let Offset { row, col } = dir.offset();
    (4 * (i64::from(row) * down as i64 + i64::from(col) * right as i64)) as u32
}

/// The byte of a cell with these legal steps, where every turn remains.
#[inline]
fn with_turns(steps: u8) -> u8 {
    steps | ((steps >> 1 & 1 | steps >> 2 & 2) * 0b0101_0000)
}

/// The cell that lies this way from `pos`, if the step to it, or else the step back from it, is legal.
#[inline(always)]
pub(super) fn beyond(ground: &Ground<'_>, pos: Pos, dir: Dir, is_backward: bool) -> Option<Pos> {
    match is_backward {
        true => ground.step_back(pos, dir.opposite().into()),
        false => ground.step(pos, dir.into()),
    }
}

/// Whether `pos` is open and a cell lies [`beyond`] it.
#[inline(always)]
fn is_exit(ground: &Ground<'_>, pos: Pos, dir: Dir, is_backward: bool) -> bool {
    ground.open.contains(pos) && beyond(ground, pos, dir, is_backward).is_some()
}

/// The steps out of each cell, forwards or backwards.
#[derive(Clone, Debug)]
pub(super) struct Exits {
    bytes: Vec<u8>,
    is_backward: bool,
    /// The cells that have been opened or closed since the last search.
    changed: Vec<Pos>,
    /// Where the map wraps, the steps that cross an edge from each cell. Otherwise it is empty.
    crossings: Vec<u8>,
    /// By those steps.
    entries: Vec<Entries>,
}

impl Exits {
    /// For a map of four ways.
    pub fn new(ground: &Ground<'_>, is_backward: bool) -> Self {
        let (rows, cols, strips) = (ground.open.rows(), ground.open.cols(), ground.open.strips());
        // The legal steps of three rows in turn, by strip and way, with a strip of none at each end.
        let (mut steps, mut legal) = (vec![[0; 4]; 3 * (strips + 2)], vec![0; strips]);
        let (mut above, rest) = steps.split_at_mut(strips + 2);
        let (mut here, mut below) = rest.split_at_mut(strips + 2);
        let mut bytes = Vec::with_capacity(rows * cols + 64);
        for row in 0..=rows {
            (above, here, below) = (here, below, above);
            let mut find = identity(
                #[inline(always)]
                |dir: Dir| {
                    ground.open_pairs(row, dir.into(), &mut legal);
                    ground.sift(row, dir.into(), is_backward, &mut legal);
                    below[1..]
                        .iter_mut()
                        .zip(&legal)
                        .for_each(|(ways, &legal)| ways[dir as usize] = legal);
                },
            );
            _ = [find(Dir::Up), find(Dir::Right), find(Dir::Down), find(Dir::Left)];
            if row > 0 {
                push_row(above, &here[1..], below, &mut bytes);
            }
            bytes.truncate(row * cols);
        }
        let (changed, crossings) = Default::default();
        let mut entries = vec![Entries::default()];
        for dir in Dir::ALL {
            add_to(&mut entries[0], dir, stride(dir, cols, 1) | dir as u32);
        }
        let mut exits = Self { bytes, is_backward, changed, crossings, entries };
        if ground.wraps {
            exits.join_edges(ground);
        }
        exits
    }

    /// Adds the steps across the edges.
    fn join_edges(&mut self, ground: &Ground<'_>) {
        let (rows, cols) = (ground.open.rows(), ground.open.cols());
        self.crossings = vec![0; rows * cols];
        self.entries.reserve(15);
        for dir in Dir::ALL {
            self.entries.extend_from_within(..);
            let back = stride(dir.opposite(), rows * cols, cols);
            self.entries[1 << dir as u8..]
                .iter_mut()
                .for_each(|entries| add_to(entries, dir, back));
        }
        let mut join = identity(
            #[inline(always)]
            |row: usize, col: usize, dir: Dir| {
                let (pos, cell) = (Pos::at(row, col), row * cols + col);
                let is_legal = is_exit(ground, pos, dir, self.is_backward);
                self.crossings[cell] |= 1 << dir as u8;
                self.bytes[cell] |= with_turns(u8::from(is_legal) << dir as u8);
            },
        );
        for col in (0..cols).take_while(|_| rows > 0) {
            join(0, col, Dir::Up);
            join(rows - 1, col, Dir::Down);
        }
        for row in (0..rows).take_while(|_| cols > 0) {
            join(row, 0, Dir::Left);
            join(row, cols - 1, Dir::Right);
        }
    }

    /// Notes that a cell has been opened or closed. `false` once starting afresh would be quicker.
    pub fn note(&mut self, changed: Pos) -> bool {
        self.changed.push(changed);
        self.changed.len() <= self.bytes.len() / 64
    }

    /// Finds the bytes round a changed cell again, just as a new map would have them.
    fn mend(&mut self, ground: &Ground<'_>, changed: Pos) {
        let is_legal = |pos: Pos, dir: Dir| is_exit(ground, pos, dir, self.is_backward);
        let is_inner = |pos: Pos, dir: Dir| ground.open.contains(pos + dir) && is_legal(pos, dir);
        let steps = Offset::KING.into_iter().chain([Offset::STAY]);
        let near = steps.map(|step| ground.shifted(changed, step, 1));
        for pos in near.filter(|&pos| ground.open.contains(pos)) {
            let steps = Dir::ALL.map(|dir| u8::from(is_legal(pos, dir)) << dir as u8);
            let mut byte = with_turns(steps.iter().sum());
            for bit in 4..8 {
                let (way, turn) = ([Dir::Up, Dir::Down][bit / 6], [Dir::Right, Dir::Left][bit % 2]);
                let before = pos - way;
                if byte >> bit & 1 == 1 && is_inner(before, turn) && is_inner(before + turn, way) {
                    byte &= !(1 << bit);
                }
            }
            self.bytes[ground.cell(pos)] = byte;
        }
    }

    /// Takes in the changes that have been noted.
    pub fn catch_up(&mut self, ground: &Ground<'_>) {
        while let Some(changed) = self.changed.pop() {
            self.mend(ground, changed);
        }
    }

    #[inline(always)]
    pub fn tables<const WRAPS: bool>(&self, cells: usize) -> Tables<'_, WRAPS> {
        let (crossings, entries) = if WRAPS { (cells, 16) } else { (0, 1) };
        Tables {
            bytes: &self.bytes[..cells],
            crossings: &self.crossings[..crossings],
            entries: &self.entries[..entries],
        }
    }
}

/// The tables of [`Exits`], with lengths that the compiler knows.
#[derive(Clone, Copy)]
pub(super) struct Tables<'a, const WRAPS: bool> {
    bytes: &'a [u8],
    crossings: &'a [u8],
    entries: &'a [Entries],
}

impl<'a, const WRAPS: bool> Tables<'a, WRAPS> {
    /// The steps to try from a cell that was entered this way, as [`ONWARD`] has them.
    #[inline(always)]
    pub fn onward(self, cell: usize, dir: u32) -> u8 {
        ONWARD[usize::from(self.bytes[cell])][dir as usize]
    }

    /// The entries for a set of steps from the cell that an `entry` leads to.
    #[inline(always)]
    pub fn after(self, entry: u32, steps: usize) -> &'a [u32; 4] {
        let crossing = if WRAPS { self.crossings[entry as usize / 4] % 16 } else { 0 };
        &self.entries[usize::from(crossing)][steps]
    }
}

/// Adds the bytes of a row's strips, by its legal steps and those of the rows round it, which start a strip sooner.
#[inline(never)]
fn push_row(above: &[[u64; 4]], here: &[[u64; 4]], below: &[[u64; 4]], bytes: &mut Vec<u8>) {
    for ((above, &[up, right, down, left]), below) in
        above.array_windows().zip(here).zip(below.array_windows())
    {
        let turns = |[before, from, after]: &[[u64; 4]; 3], dir: Dir| {
            let [before, same, after] = [before, from, after].map(|ways| ways[dir as usize]);
            [
                right & !(from[Dir::Right as usize] & (same >> 1 | after << 63)),
                left & !(from[Dir::Left as usize] & (same << 1 | before >> 63)),
            ]
        };
        let ([a, b], [c, d]) = (turns(below, Dir::Up), turns(above, Dir::Down));
        bytes.extend_from_slice(interleaved([up, right, down, left, a, b, c, d]).as_flattened());
    }
}

/// A byte for each of 64 cells, whose bits come from these words.
#[inline]
fn interleaved(mut words: [u64; 8]) -> [[u8; 8]; 8] {
    swap_quarters(&mut words, 4, 4, 0x0f0f_0f0f_0f0f_0f0f);
    swap_quarters(&mut words, 2, 2, 0x3333_3333_3333_3333);
    swap_quarters(&mut words, 1, 1, 0x5555_5555_5555_5555);
    transpose_block(&mut words);
    words.map(u64::to_le_bytes)
}
