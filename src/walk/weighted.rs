//! Four-way A* for small weights, with all that is known of a cell in one word:
//!
//! ```text
//! | the least cost so far: 24 bits | the weight: 8 bits |      0 for a closed cell and the border
//! ```
//!
//! Trying a step is then one load, one minimum and one store, and takes no branch.

use super::towards::Goals;
use crate::grid::{BitGrid, Grid, Pos};
use crate::search::{Queue, Width};

const UNREACHED: u32 = !0xff;

/// Whether weights with this least and greatest suit the method.
pub(super) fn are_small((least, most): (u32, u32)) -> bool {
    least >= 1 && most <= 255
}

/// Costs beyond this are left to the general search.
pub(super) struct TooDear;

#[derive(Clone, Debug)]
pub(super) struct Weighted {
    /// One more than the columns: the spare one borders two rows.
    stride: usize,
    cells: Vec<u32>,
    /// The cells that the last search reached, unless they were so many that all are restored.
    reached: Vec<u32>,
    work: usize,
    queue: Queue,
}

impl Weighted {
    /// The open cells' weights [`are_small`].
    pub fn new(open: &BitGrid, weights: &Grid<u32>) -> Self {
        let stride = open.cols() + 1;
        let mut cells = Vec::with_capacity((open.rows() + 2) * stride);
        cells.resize(stride, 0);
        for row in weights.iter_rows() {
            cells.extend(row.iter().map(|weight| UNREACHED | weight).chain([0]));
        }
        cells.resize(cells.len() + stride, 0);
        let mut weighted =
            Self { stride, cells, reached: Vec::new(), work: 0, queue: Queue::default() };
        (!open.clone()).iter().for_each(|pos| weighted.set(pos, None));
        weighted
    }

    #[inline]
    fn place(&self, pos: Pos) -> usize {
        (pos.row as usize + 1) * self.stride + pos.col as usize
    }

    #[inline(always)]
    fn pos(&self, place: u32) -> Pos {
        Pos::new((place / self.stride as u32) as i32 - 1, (place % self.stride as u32) as i32)
    }

    /// Gives a cell its weight, or closes it.
    pub fn set(&mut self, pos: Pos, weight: Option<u32>) {
        let place = self.place(pos);
        self.cells[place] = weight.map_or(0, |weight| UNREACHED | weight);
    }

    pub fn work(&self) -> usize {
        self.work
    }

    fn wipe(&mut self) {
        let restore = |cell: &mut u32| *cell = if *cell == 0 { 0 } else { *cell | UNREACHED };
        if self.reached.len() < std::mem::take(&mut self.work) {
            self.cells.iter_mut().for_each(restore);
        } else {
            self.reached.iter().for_each(|&place| restore(&mut self.cells[place as usize]));
        }
        self.reached.clear();
        self.queue.reset();
    }

    /// The nearest goal and its cost. A closed start is 0 already, which is just its cost.
    pub fn search(&mut self, starts: &[Pos], goals: &Goals) -> Result<Option<(Pos, u64)>, TooDear> {
        self.wipe();
        let mut best = None;
        for &start in starts {
            let place = self.place(start);
            self.cells[place] &= !UNREACHED;
            self.queue_all(&[place as u32], goals, &mut best);
        }
        let (mut width, mut improved) = (Width::default(), [0; 512]);
        loop {
            let (cells, stride, mut taken, mut count, mut dearest) =
                (&mut self.cells[..], self.stride, 0, 0, 0);
            let relax = |place: u32| {
                let place = place as usize;
                let so_far = cells[place] & UNREACHED;
                for to in [place - stride, place + 1, place + stride, place - 1] {
                    let (cell, offer) =
                        (cells[to], so_far.wrapping_add((cells[to] & 0xff) * 0x101));
                    (cells[to], improved[count % 512]) = (cell.min(offer), to as u32);
                    count += usize::from(offer < cell);
                }
                (taken, dearest) = (taken + 1, dearest.max(so_far));
            };
            if self.queue.pop_some(width.get(), relax).is_none() {
                return Ok(best);
            }
            let level = self.queue_all(&improved[..count], goals, &mut best);
            if dearest >= UNREACHED - 0x1_0000 {
                return Err(TooDear);
            }
            if best.is_some_and(|(_, cost)| cost <= self.queue.floor()) {
                return Ok(best);
            }
            width.adapt(taken, level);
        }
    }

    /// Queues cells whose cost has fallen, and tells how many are at the queue's floor.
    #[inline(always)]
    fn queue_all(&mut self, places: &[u32], goals: &Goals, best: &mut Option<(Pos, u64)>) -> usize {
        self.work += places.len();
        if self.work < self.cells.len() / 16 {
            self.reached.extend_from_slice(places);
        }
        let (floor, mut level) = (self.queue.floor(), 0);
        for &place in places {
            let (pos, cost) = (self.pos(place), u64::from(self.cells[place as usize] >> 8));
            let bound = goals.bound(pos);
            if bound == 0 && goals.contains(pos) && best.is_none_or(|(_, least)| cost < least) {
                *best = Some((pos, cost));
            }
            level += usize::from(cost + bound <= floor);
            self.queue.push(floor.max(cost + bound), place);
        }
        level
    }

    /// The cells of a cheapest route to a cell that the last search found.
    pub fn trace(&self, end: Pos, starts: &[Pos]) -> Vec<Pos> {
        let mut starts = starts.to_vec();
        starts.sort_unstable();
        let before = |&place: &usize| {
            let cost = (self.cells[place] >> 8)
                .checked_sub(self.cells[place] & 0xff)
                .filter(|_| self.cells[place] > 0xff)?;
            let fits = |&from: &usize| {
                self.cells[from] >> 8 == cost
                    && (cost > 0 || starts.binary_search(&self.pos(from as u32)).is_ok())
            };
            [place - self.stride, place + 1, place + self.stride, place - 1].into_iter().find(fits)
        };
        let mut route: Vec<Pos> = std::iter::successors(Some(self.place(end)), before)
            .map(|place| self.pos(place as u32))
            .collect();
        route.reverse();
        route
    }
}
