//! A* on a [`Plane`], for any costs.
//!
//! A wave is the next few cells of the [`Calendar`], even where their keys differ a little. So a cell may be
//! expanded before its cost is final, and then once more.

use std::convert::identity;

use super::calendar::Calendar;
use super::ground::Ground;
use super::layout::{Attempt, Layout};
use super::offers::Wave;
use super::plane::{BY_STEP, FRESH, Plane};
use super::towards::{Goals, nearest};
use super::weighted::TooDear;
use crate::grid::Pos;
use crate::search::Width;

/// Set in a cell's mark while it has been expanded at its present cost.
const DONE: u8 = 0x80;
/// A key near this leaves room for any step and any bound.
const DEAREST: u64 = 1 << 62;

impl Plane {
    /// The nearest goal and its cost. It gives up once `is_hopeless`, which is told how many cells have
    /// been reached. Costs must be [kept](Self::keep_costs).
    pub fn relax<const BACKWARD: bool>(
        &mut self,
        ground: &Ground<'_>,
        starts: &[Pos],
        goals: &Goals,
        is_hopeless: &mut dyn FnMut(usize) -> bool,
    ) -> Result<Option<(Pos, u64)>, TooDear> {
        if self.tolls.is_empty() && ground.is_plain() && ground.step_cost.is_none() {
            self.tolls = match &ground.weights {
                Some((weights, _)) => self.layout.spread_out(weights, identity),
                None => vec![1; self.marks.len()],
            };
        }
        let mut queue = self.queue.take().unwrap_or_default();
        queue.reset(starts.iter().map(|&start| goals.bound(start)).min().unwrap_or(0));
        self.set_out(starts);
        self.attempts.resize(Width::MOST * self.layout.steps.len(), Attempt::default());
        // A closed start is left, but is never entered or passed.
        for &start in starts.iter().filter(|&start| !ground.open.contains(start)) {
            self.set(start, false);
        }
        for first in self.reached.clone().chunks(Width::MOST) {
            self.expand::<BACKWARD>(ground, first, goals, &mut queue);
        }
        let (mut width, mut wave) = (Width::default(), [0; Width::MOST]);
        let (mut best, mut unseen) = (None, 0);
        let end = loop {
            let (marks, mut count) = (&mut self.marks[..], 0);
            let taken = queue.take(width.get(), |place| {
                let mark = &mut marks[place as usize];
                wave[count % Width::MOST] = place;
                count += usize::from(std::mem::replace(mark, *mark | DONE) < DONE);
            });
            let Some(taken) = taken else { break Ok(self.nearest(goals)) };
            // Many goals are looked at only now and then, so `best` may be too dear.
            unseen += 16 * taken;
            if unseen >= goals.cells().len() {
                (best, unseen) = (self.nearest(goals), 0);
            }
            if best
                .map_or_else(|| is_hopeless(self.reached.len()), |(_, cost)| cost <= queue.floor())
            {
                break Ok(best.and_then(|_| self.nearest(goals)));
            }
            if queue.floor() > DEAREST {
                break Err(TooDear);
            }
            let level = self.expand::<BACKWARD>(ground, &wave[..count], goals, &mut queue);
            width.adapt(taken, level);
        };
        self.queue = Some(queue);
        end
    }

    #[inline(always)]
    fn nearest(&self, goals: &Goals) -> Option<(Pos, u64)> {
        nearest(goals.cells(), |pos| self.cost(pos))
    }

    /// Takes the steps from these cells, and tells how many more that puts at the queue's floor.
    #[inline(always)]
    fn expand<const BACKWARD: bool>(
        &mut self,
        ground: &Ground<'_>,
        sources: &[u32],
        goals: &Goals,
        queue: &mut Calendar,
    ) -> usize {
        let Self { layout, marks, cheap, tolls, reached, attempts, .. } = self;
        let wave = Wave { layout, ground, tolls, sources, marks, cheap, cheaper: attempts };
        let count = wave.offer::<BACKWARD>();
        queue_all(layout, &attempts[..count], marks, cheap, goals, queue, reached)
    }
}

/// Marks and queues cells whose cost has fallen by these steps, and tells how many are at the queue's floor.
#[inline(never)]
fn queue_all(
    layout: &Layout,
    cells: &[Attempt],
    marks: &mut [u8],
    cheap: &[u64],
    goals: &Goals,
    queue: &mut Calendar,
    reached: &mut Vec<u32>,
) -> usize {
    let (cheap, mut len) = (&cheap[..marks.len()], reached.len());
    reached.resize(len + cells.len(), 0);
    let all = &mut reached[..];
    let costs = cells.iter().map(|cell| {
        let place = cell.place() as usize;
        all[len] = cell.place();
        let mark = std::mem::replace(&mut marks[place], BY_STEP + cell.step() as u8);
        len += usize::from(mark == FRESH);
        (!cheap[place], cell.place())
    });
    let level = match goals.has_bound() {
        true => queue.extend(costs.map(|(cost, at)| (cost + goals.bound(layout.pos(at)), at))),
        false => queue.extend(costs),
    };
    reached.truncate(len);
    level
}
