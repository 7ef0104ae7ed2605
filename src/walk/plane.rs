//! A byte for each cell, and where needed a cost, for any short steps and any rules.
//!
//! The searches in [`ripple`](super::ripple) and [`relax`](super::relax) first list, without a branch, the
//! steps that the bytes do not rule out. Only those are put to the map's rules.

use super::calendar::Calendar;
use super::ground::Ground;
use super::layout::{Attempt, Layout};
use crate::grid::{Pos, low_bits, ones};
use crate::search::can_allocate;

/// An open cell that has not been reached.
pub(super) const FRESH: u8 = 0;
pub(super) const START: u8 = 1;
/// Added to the number of the step by which a cell was reached.
pub(super) const BY_STEP: u8 = 2;
pub(super) const CLOSED: u8 = 0xff;

#[derive(Clone, Debug)]
pub(super) struct Plane {
    pub layout: Layout,
    pub marks: Vec<u8>,
    /// The complement of each cell's cost, so that 0 is "not reached". Empty unless costs are kept.
    pub cheap: Vec<u64>,
    /// The weight of each place. Empty unless A* has run on a plain map with no `step_cost`.
    pub tolls: Vec<u32>,
    /// The cells that have been reached, each once.
    pub reached: Vec<u32>,
    pub attempts: Vec<Attempt>,
    pub queue: Option<Calendar>,
}

impl Plane {
    /// For a map that a [`Layout`] suits.
    pub fn new(ground: &Ground<'_>, is_backward: bool) -> Self {
        let (open, layout) = (&ground.open, Layout::new(ground, is_backward));
        let mut marks = vec![if ground.wraps { FRESH } else { CLOSED }; layout.len()];
        for row in 0..open.rows() {
            let cells = &mut marks[layout.place(Pos::at(row, 0))..][..open.cols()];
            for (strip, cells) in cells.chunks_mut(64).enumerate() {
                cells.fill(FRESH);
                ones(!open.strip(strip)[row] & low_bits(cells.len()))
                    .for_each(|bit| cells[bit] = CLOSED);
            }
        }
        let (cheap, tolls, reached, attempts) = Default::default();
        Self { layout, marks, cheap, tolls, reached, attempts, queue: None }
    }

    /// From now on each cell has a cost too. `None` if the system refuses the memory.
    pub fn keep_costs(&mut self) -> Option<()> {
        if self.cheap.is_empty() {
            can_allocate(self.marks.len().saturating_mul(16)).then_some(())?;
            self.cheap = vec![0; self.marks.len()];
        }
        Some(())
    }

    /// Frees all but the costs and the steps that led to them.
    pub fn shed(&mut self) {
        (self.tolls, self.reached, self.attempts, self.queue) = Default::default();
    }

    pub fn set(&mut self, pos: Pos, open: bool) {
        let place = self.layout.place(pos);
        self.marks[place] = if open { FRESH } else { CLOSED };
    }

    /// Marks the starts as reached, at no cost.
    pub fn set_out(&mut self, starts: &[Pos]) {
        for &start in starts {
            let place = self.layout.place(start);
            if std::mem::replace(&mut self.marks[place], START) != START {
                self.reached.push(place as u32);
                self.cheap.get_mut(place).into_iter().for_each(|cheap| *cheap = !0);
            }
        }
    }

    /// Undoes a search from these starts, and tells how many cells it had reached.
    pub fn wipe(&mut self, ground: &Ground<'_>, starts: &[Pos]) -> usize {
        if self.reached.len() > self.marks.len() / 8 {
            self.marks
                .iter_mut()
                .for_each(|mark| *mark = if *mark == CLOSED { CLOSED } else { FRESH });
            self.cheap.fill(0);
        } else {
            for &place in &self.reached {
                self.marks[place as usize] = FRESH;
                self.cheap.get_mut(place as usize).map(std::mem::take);
            }
        }
        starts.iter().for_each(|&start| self.set(start, ground.open.contains(start)));
        self.reached.drain(..).len()
    }

    /// `pos` is on the map.
    #[inline]
    pub fn cost(&self, pos: Pos) -> Option<u64> {
        Some(!self.cheap[self.layout.place(pos)]).filter(|&cost| cost != u64::MAX)
    }

    /// The cell that a reached cell was reached from. `None` at a start.
    #[inline]
    pub fn before(&self, pos: Pos) -> Option<Pos> {
        let step = (self.marks[self.layout.place(pos)] % 0x80).checked_sub(BY_STEP)?;
        self.layout.before(pos, step.into())
    }
}
