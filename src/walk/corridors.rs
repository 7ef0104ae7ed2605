//! Four-way breadth-first search for mazes of one-cell corridors, where a tile holds too few cells
//! of a level to be worth its work.
//!
//! Most cells there have one way on, which a walker finds in a table. It leaves no mark on them, so
//! no step waits for another's store. It marks only where it must stop, mostly at forks and dead ends.
//! Two walkers that meet in a corridor pass each other, and each ends at the fork that the other came
//! from. A step is put to a user's test only as a walker takes it, and one who is refused stops there.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x64};

use super::ground::Ground;
use super::layout::Divider;
use super::towards::Goals;
use super::walker::{MOST_PLACES, STOP, Steps, WAYS, Walker};
use crate::grid::{BitGrid, Dir, Pos, low_bits};
use crate::rules::rarely;

/// A walker has stopped at this cell. The two bits from [`BACK`] up say from where it came.
const SEEN: u8 = 0x20;
const BACK: u32 = 6;

/// How many rows of a strip get their ways at once.
const BAND: usize = 16;

/// Whether the open cells form few loops, of which a 2x2 square is one. With many, a map has routes
/// that head straight for the goal, and tiles find those sooner.
pub(super) fn is_maze(open: &BitGrid) -> bool {
    // A sample is enough, since the answer only picks the faster of two exact methods.
    let has_cells_per_loop = |least: i64, samples: usize| {
        // A word's lowest bit has its left neighbour in another.
        let count = |cells: u64| i64::from((cells >> 1).count_ones());
        // By Euler's formula, the loops are about the cells that join two earlier ones, less those
        // that join none.
        let surplus = |&[above, row]: &[u64; 2]| {
            let left = row << 1;
            count(row) - least * (count(row & above & left) - count(row & !above & !left))
        };
        let gap = (open.words().len() / samples).max(2) | 1;
        open.words().array_windows().step_by(gap).map(surplus).sum::<i64>() >= 0
    };
    has_cells_per_loop(4, 12)
        && has_cells_per_loop(32, 256)
        && open.rows() * stride_of(open) <= MOST_PLACES
}

/// Never a large power of two, at which the rows would crowd each other out of the cache.
fn stride_of(open: &BitGrid) -> usize {
    open.cols().next_multiple_of(8) | 8
}

#[derive(Clone, Debug)]
pub(super) struct Corridors {
    stride: usize,
    divider: Divider,
    /// A cell's [`WAYS`] are filled in when a walker first comes near.
    cells: Vec<u8>,
    steps: Steps,
    queue: Vec<Walker>,
    /// The places that the last search marked.
    stops: Vec<u32>,
    work: usize,
}

impl Corridors {
    pub fn new(open: &BitGrid) -> Self {
        let stride = stride_of(open);
        Self {
            stride,
            divider: Divider::new(stride as u32),
            cells: vec![0; open.rows() * stride + 64],
            steps: Steps::new(stride),
            queue: vec![Walker::default(); 125],
            stops: Vec::with_capacity(250),
            work: 0,
        }
    }

    #[inline]
    fn place(&self, pos: Pos) -> usize {
        pos.row as usize * self.stride + pos.col as usize
    }

    #[inline]
    fn pos(&self, place: usize) -> Pos {
        self.divider.pos(place as u32)
    }

    /// Forgets the ways into a cell that has changed.
    pub fn forget(&mut self, open: &BitGrid, pos: Pos) {
        for near in Dir::ALL.map(|dir| pos + dir) {
            if open.get(near).is_some() {
                let place = self.place(near);
                self.cells[place] = 0;
            }
        }
    }

    pub fn work(&self) -> usize {
        self.work
    }

    /// A cell's byte, with its ways.
    #[inline(always)]
    fn cell(&mut self, open: &BitGrid, place: usize) -> u8 {
        if self.cells[place] & WAYS == 0 {
            rarely(());
            self.survey(open, self.pos(place));
        }
        self.cells[place]
    }

    /// Fills in the ways of the cells near this one.
    #[inline(never)]
    fn survey(&mut self, open: &BitGrid, pos: Pos) {
        let (strip, top) = (pos.col as usize / 64, pos.row as usize / BAND * BAND);
        let [left, here, right] = [strip.wrapping_sub(1), strip, strip + 1]
            .map(|strip| if strip < open.strips() { open.strip(strip) } else { &[] });
        let word = |words: &[u64], row: usize| words.get(row).copied().unwrap_or(0);
        let inside = low_bits(open.cols() - strip * 64);
        dispatch!(Level::new(), simd => for row in top..open.rows().min(top + BAND) {
            let ways = [
                word(here, row.wrapping_sub(1)),
                here[row] >> 1 | word(right, row) << 63,
                word(here, row + 1),
                (here[row] << 1 | word(left, row) >> 63) & inside,
            ];
            let cells = &mut self.cells[row * self.stride + strip * 64..][..64];
            let mut bytes = u8x64::from_slice(simd, cells);
            for (way, bits) in ways.into_iter().enumerate() {
                bytes = mask8x64::from_bitmask(simd, bits).select(bytes | 1 << way, bytes);
            }
            bytes.store_slice(cells);
        });
    }

    fn stop_at(&mut self, pos: Pos) {
        let place = self.place(pos);
        self.cells[place] |= STOP;
        self.stops.push(place as u32);
    }

    /// Puts a walker on each start, and wipes the last search's marks.
    fn begin(&mut self, open: &BitGrid, starts: &[Pos]) {
        self.stops.drain(..).for_each(|place| self.cells[place as usize] &= WAYS);
        self.queue.resize(self.queue.len().max(starts.len()), Walker::default());
        for (i, &start) in starts.iter().enumerate() {
            self.queue[i] = Walker::starting_at(self.place(start));
            self.stop_at(start);
            // No way leads back into a closed start, so its neighbours must remember it.
            for near in Dir::ALL.map(|dir| start + dir) {
                if !open.contains(start) && open.contains(near) {
                    self.stop_at(near);
                }
            }
        }
        self.work = 0;
    }

    /// The nearest goal and its distance.
    pub fn search(
        &mut self,
        ground: &Ground<'_>,
        starts: &[Pos],
        goals: &[Pos],
    ) -> Option<(Pos, u64)> {
        let Some(passable) = ground.passable.as_deref() else {
            return self.walk(&ground.open, starts, goals, |_, _| true);
        };
        let divider = self.divider;
        let pos = move |walker: Walker| divider.pos(walker.place() as u32);
        self.walk(&ground.open, starts, goals, move |from, to| passable(pos(from), pos(to)))
    }

    /// [`Self::search`], by the steps to open cells that a walker `may_take`.
    #[inline(never)]
    fn walk(
        &mut self,
        open: &BitGrid,
        starts: &[Pos],
        goals: &[Pos],
        may_take: impl Fn(Walker, Walker) -> bool,
    ) -> Option<(Pos, u64)> {
        self.begin(open, starts);
        goals.iter().for_each(|&goal| self.stop_at(goal));
        let (goals, mut at, mut end) = (Goals::new(goals, (0, 0)), 0, starts.len());
        while at < end {
            if end + 4 > self.queue.len() {
                self.queue.copy_within(at..end, 0);
                (self.work, at, end) = (self.work + at, 0, end - at);
                self.queue.resize(self.queue.len().max(4 * end), Walker::default());
            }
            let (last, queue, cells) = (self.queue.len() - 4, &mut self.queue[..], &self.cells[..]);
            let mut walker = queue[at];
            if at + 1 == end {
                // A lone walker need not queue.
                let before = walker.distance();
                while let Some(next) = self.steps.follow(walker, cells)
                    && may_take(walker, next)
                {
                    walker = next;
                }
                self.work += (walker.distance() - before) as usize;
            } else {
                while end < last
                    && let Some(next) = self.steps.follow(walker, cells)
                    && may_take(walker, next)
                {
                    queue[end] = next;
                    (at, end) = (at + 1, end + 1);
                    walker = queue[at];
                }
            }
            let (place, cell) = (walker.place(), self.cell(open, walker.place()));
            let new = self.fork(walker, cell, end, &may_take);
            if cell & (STOP | SEEN) == STOP && goals.contains(self.pos(place)) {
                return Some((self.pos(place), walker.distance()));
            }
            (at, end) = (at + 1, end + new);
        }
        self.work += at;
        None
    }

    /// Marks a walker's cell and queues a walker for each way on, unless another came first. Whether
    /// that makes none or several cannot be guessed, so it takes no branch.
    #[inline(always)]
    fn fork(
        &mut self,
        walker: Walker,
        cell: u8,
        end: usize,
        may_take: impl Fn(Walker, Walker) -> bool,
    ) -> usize {
        let first = (walker.onward(cell), cell | STOP | SEEN | walker.back() << BACK);
        let (ways, marked) = select_unpredictable(cell & SEEN == 0, first, (0, cell));
        self.cells[walker.place()] = marked;
        self.stops.push(walker.place() as u32);
        let (room, mut new) = (&mut self.queue[end..][..4], 0);
        for way in 0..4 {
            room[new] = self.steps.take(walker, way);
            new += usize::from(ways >> way & 1 == 1 && may_take(walker, room[new]));
        }
        new
    }

    /// The cells of a route to a cell that the last search found at this distance.
    pub fn trace(&self, end: Pos, distance: u64) -> Vec<Pos> {
        let mut route = vec![end; distance as usize + 1];
        let (mut at, mut walker) = (end, Walker::starting_at(self.place(end)));
        for before in route.iter_mut().rev().skip(1) {
            let cell = self.cells[walker.place()];
            let onward = walker.onward(cell).trailing_zeros() as u8;
            let way = usize::from(select_unpredictable(cell & SEEN == 0, onward, cell >> BACK) % 4);
            (at, walker) = (at + Dir::ALL[way], self.steps.take(walker, way));
            *before = at;
        }
        route
    }
}
