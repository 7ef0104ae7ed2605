//! Four-way A* for small weights, with all that is known of a cell in one word:
//!
//! ```text
//! | the least cost so far: 24 bits | the weight: 8 bits |      0 for a closed cell and the border
//! ```
//!
//! Trying a step is then one load, one minimum and one store, and takes no branch.

use super::ground::Ground;
use super::layout::Layout;
use super::towards::Goals;
use crate::grid::{Grid, Pos};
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
    layout: Layout,
    cells: Vec<u32>,
    /// The cells that the last search reached, unless they were so many that all are restored.
    reached: Vec<u32>,
    work: usize,
    queue: Queue,
}

impl Weighted {
    /// The open cells' weights [`are_small`].
    pub fn new(ground: &Ground<'_>, weights: &Grid<u32>) -> Self {
        let layout = Layout::new(ground, false);
        let cells = layout.spread_out(weights, |weight| UNREACHED | weight);
        let mut weighted =
            Self { layout, cells, reached: Vec::new(), work: 0, queue: Queue::default() };
        (!ground.open.clone()).iter().for_each(|pos| weighted.set(pos, None));
        weighted
    }

    /// Gives a cell its weight, or closes it.
    pub fn set(&mut self, pos: Pos, weight: Option<u32>) {
        let place = self.layout.place(pos);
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
            let place = self.layout.place(start);
            self.cells[place] &= !UNREACHED;
            self.queue_all(&[place as u32], goals, &mut best);
        }
        let (mut width, mut improved) = (Width::default(), [0; 512]);
        loop {
            let (cells, stride, mut taken, mut count, mut dearest) =
                (&mut self.cells[..], self.layout.stride(), 0, 0, 0);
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
            let (pos, cost) = (self.layout.pos(place), u64::from(self.cells[place as usize] >> 8));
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
        let mut starts: Vec<usize> = starts.iter().map(|&start| self.layout.place(start)).collect();
        starts.sort_unstable();
        let before = |&place: &usize| {
            let cost = (self.cells[place] >> 8)
                .checked_sub(self.cells[place] & 0xff)
                .filter(|_| self.cells[place] > 0xff)?;
            let fits = |&from: &usize| {
                self.cells[from] >> 8 == cost && (cost > 0 || starts.binary_search(&from).is_ok())
            };
            [place - self.layout.stride(), place + 1, place + self.layout.stride(), place - 1]
                .into_iter()
                .find(fits)
        };
        let mut route: Vec<Pos> = std::iter::successors(Some(self.layout.place(end)), before)
            .map(|place| self.layout.pos(place as u32))
            .collect();
        route.reverse();
        route
    }
}
