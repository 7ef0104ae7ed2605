//! Breadth-first search on a [`Plane`], for any steps that all cost the same.

use std::hint::select_unpredictable;

use super::ground::Ground;
use super::layout::{Attempt, Layout};
use super::plane::{BY_STEP, FRESH, Plane};
use crate::grid::Pos;

/// How many cells are expanded together.
const BATCH: usize = 64;

/// Marks a cell as reached by this step, if it is fresh and the step legal, and adds it to the first `len` of
/// `reached`.
#[inline(always)]
fn claim(
    marks: &mut [u8],
    (step, to): (u32, usize),
    is_legal: bool,
    reached: &mut [u32],
    len: &mut usize,
) {
    let is_new = is_legal & (marks[to] == FRESH);
    marks[to] = select_unpredictable(is_new, BY_STEP + step as u8, marks[to]);
    reached[*len] = to as u32;
    *len += usize::from(is_new);
}

impl Plane {
    /// Shows each cell and its number of steps to `stop`, nearest first, and returns what it accepts.
    #[inline(always)]
    pub fn ripple<const BACKWARD: bool>(
        &mut self,
        ground: &Ground<'_>,
        starts: &[Pos],
        mut stop: impl FnMut(&mut Self, u32, u64) -> bool,
    ) -> Option<(Pos, u64)> {
        self.set_out(starts);
        let (mut layer, mut steps) = (0..self.reached.len(), 0);
        let has_fine_rules = ground.has_fine_rules();
        while !layer.is_empty() {
            for at in layer.clone() {
                if stop(self, self.reached[at], steps) {
                    return Some((self.layout.pos(self.reached[at]), steps));
                }
            }
            for first in layer.clone().step_by(BATCH) {
                let (sources, len) = (first..layer.end.min(first + BATCH), self.reached.len());
                let most = sources.len() * self.layout.steps.len();
                self.reached.resize(len + most, 0);
                let Self { layout, marks, reached, attempts, .. } = self;
                let (old, new) = reached.split_at_mut(len);
                let count = if has_fine_rules {
                    attempts.resize(attempts.len().max(most), Attempt::default());
                    let count = list_fresh(layout, marks, &old[sources], attempts);
                    take_legal::<BACKWARD>(layout, ground, &attempts[..count], marks, new)
                } else {
                    take_all(layout, &old[sources], marks, new)
                };
                reached.truncate(len + count);
            }
            (layer, steps) = (layer.end..self.reached.len(), steps + 1);
        }
        None
    }
}

/// Takes every step from these cells to a fresh one, and returns how many of those it has put in `new`.
#[inline(never)]
fn take_all(layout: &Layout, sources: &[u32], marks: &mut [u8], new: &mut [u32]) -> usize {
    let mut count = 0;
    for &place in sources {
        layout.each_step(
            place,
            #[inline(always)]
            |step, to| claim(marks, (step, to), true, new, &mut count),
        );
    }
    count
}

/// Lists the steps from these cells to fresh ones.
#[inline(never)]
fn list_fresh(layout: &Layout, marks: &[u8], sources: &[u32], attempts: &mut [Attempt]) -> usize {
    layout.list(sources, attempts, |_, to| marks[to] == FRESH)
}

/// As [`take_all`], for those of these steps that are legal.
#[inline(never)]
fn take_legal<const BACKWARD: bool>(
    layout: &Layout,
    ground: &Ground<'_>,
    attempts: &[Attempt],
    marks: &mut [u8],
    new: &mut [u32],
) -> usize {
    let mut count = 0;
    for &attempt in attempts {
        let landing = layout.land::<BACKWARD, true>(ground, attempt);
        claim(marks, (attempt.step(), landing.place), landing.is_legal, new, &mut count);
    }
    count
}
