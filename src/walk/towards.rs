//! A map with its goals, as a world for the general engines.

use std::fmt;

use super::ground::Ground;
use crate::grid::{Offset, Pos};
use crate::rules::{Slot, State};

/// A set of goal cells, with a consistent bound on the cost to reach one.
#[derive(Clone, Debug)]
pub(super) struct Goals {
    /// Sorted. Left empty for a single goal, which the corners name.
    cells: Vec<Pos>,
    /// The corners of the smallest rectangle round them.
    corners: (Pos, Pos),
    /// As [`Ground::least_costs`].
    costs: (u64, u64),
}

impl Goals {
    pub fn new(goals: &[Pos], costs: (u64, u64)) -> Self {
        let nowhere = (Pos::new(i32::MAX, i32::MAX), Pos::new(-1, -1));
        let corners = goals.iter().fold(nowhere, |(low, high), goal| {
            (
                Pos::new(low.row.min(goal.row), low.col.min(goal.col)),
                Pos::new(high.row.max(goal.row), high.col.max(goal.col)),
            )
        });
        let mut cells = if goals.len() == 1 { Vec::new() } else { goals.to_vec() };
        cells.sort_unstable();
        // Keeps `bound` from overflowing; a smaller bound is still a bound.
        let costs = if goals.is_empty() || costs.0 > 1 << 30 { (0, 0) } else { costs };
        Self { cells, corners, costs }
    }

    #[inline(always)]
    fn gaps(&self, pos: Pos) -> (u64, u64) {
        let (low, high) = self.corners;
        let nearest = match low == high {
            true => low,
            false => {
                Pos::new(pos.row.max(low.row).min(high.row), pos.col.max(low.col).min(high.col))
            }
        };
        (pos.row.abs_diff(nearest.row).into(), pos.col.abs_diff(nearest.col).into())
    }

    #[inline(always)]
    pub fn contains(&self, pos: Pos) -> bool {
        let (low, high) = self.corners;
        if low == high {
            pos == low
        } else {
            self.gaps(pos) == (0, 0) && self.cells.binary_search(&pos).is_ok()
        }
    }

    #[inline]
    pub fn cells(&self) -> &[Pos] {
        let (low, high) = &self.corners;
        if low == high { std::slice::from_ref(low) } else { &self.cells }
    }

    #[inline(always)]
    pub fn has_bound(&self) -> bool {
        self.costs != (0, 0)
    }

    #[inline(always)]
    pub fn bound(&self, pos: Pos) -> u64 {
        let (rows, cols) = self.gaps(pos);
        rows.max(cols) * self.costs.0 + rows.min(cols) * self.costs.1
    }
}

/// The cheapest of these cells that has a cost, and that cost.
#[inline(always)]
pub(super) fn nearest(cells: &[Pos], cost: impl Fn(Pos) -> Option<u64>) -> Option<(Pos, u64)> {
    cells.iter().filter_map(|&pos| Some((pos, cost(pos)?))).min_by_key(|&(_, cost)| cost)
}

/// A [`Map`](super::Map) with its goals: a world in which [`Pos`] is a [`State`], so every engine,
/// budget and analysis works on it. See [`Map::towards`](super::Map::towards).
#[derive(Clone)]
pub struct Towards<'m> {
    pub(super) ground: &'m Ground<'m>,
    pub(super) goals: Goals,
}

impl fmt::Debug for Towards<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Towards").field("goals", &self.goals).finish_non_exhaustive()
    }
}

impl State<Towards<'_>> for Pos {
    type Move = Offset;

    #[inline]
    fn moves(&self, world: &Towards<'_>) -> impl IntoIterator<Item = Offset> {
        world.ground.steps().iter().copied()
    }

    #[inline]
    fn apply(&self, world: &Towards<'_>, step: Offset) -> Option<Self> {
        world.ground.step(*self, step)
    }

    #[inline]
    fn is_goal(&self, world: &Towards<'_>) -> bool {
        world.goals.contains(*self)
    }

    #[inline]
    fn step_cost(&self, world: &Towards<'_>, step: &Offset, next: &Self) -> u64 {
        world.ground.cost(*self, *step, *next)
    }

    #[inline]
    fn lower_bound(&self, world: &Towards<'_>) -> u64 {
        world.goals.bound(*self)
    }

    #[inline]
    fn slot(&self, world: &Towards<'_>) -> Option<Slot> {
        Some(world.ground.open.slot(self))
    }
}
