//! The rules of a map, stated once and plainly: which steps are legal, and what they cost.

use std::sync::Arc;

use super::offers::StepCost;
use super::passable::Passable;
use super::{OCTILE_UNIT, WalkError};
use crate::grid::{BitGrid, Grid, Offset, Pos};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ways {
    Four,
    Eight,
    Other,
}

#[derive(Clone)]
pub(super) struct Ground<'r> {
    pub open: BitGrid,
    pub ways: Ways,
    /// Used only with [`Ways::Other`].
    pub other_steps: Vec<Offset>,
    pub cuts_corners: bool,
    pub wraps: bool,
    /// Whether a step costs its length in [`OCTILE_UNIT`]s, and not 1.
    pub by_length: bool,
    /// What it costs to enter each cell, and bounds on those costs for the open cells.
    pub weights: Option<(Grid<u32>, (u32, u32))>,
    pub passable: Option<Arc<dyn Passable + 'r>>,
    pub step_cost: Option<Arc<dyn StepCost + 'r>>,
}

pub(super) const DIAGONAL_UNIT: u64 = 665_857;

#[inline(always)]
fn is_diagonal(step: Offset) -> bool {
    (step.row.unsigned_abs() == 1) & (step.col.unsigned_abs() == 1)
}

impl Ground<'_> {
    pub fn new(open: BitGrid) -> Self {
        Self {
            open,
            ways: Ways::Four,
            other_steps: Vec::new(),
            cuts_corners: false,
            wraps: false,
            by_length: false,
            weights: None,
            passable: None,
            step_cost: None,
        }
    }

    #[inline]
    pub fn steps(&self) -> &[Offset] {
        match self.ways {
            Ways::Four => &Offset::ORTHOGONAL,
            Ways::Eight => &Offset::KING,
            Ways::Other => &self.other_steps,
        }
    }

    /// The most rows or columns that a step goes.
    pub fn reach(&self) -> u32 {
        let reach = |step: &Offset| step.row.unsigned_abs().max(step.col.unsigned_abs());
        self.steps().iter().map(reach).max().unwrap_or(0)
    }

    pub fn area(&self) -> usize {
        self.open.rows() * self.open.cols()
    }

    /// The number of a cell on the map, row by row.
    #[inline]
    pub fn cell(&self, pos: Pos) -> usize {
        pos.row as usize * self.open.cols() + pos.col as usize
    }

    /// Whether the open cells alone say which steps are legal, and each can be taken back.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.is_plain_but_for_edges() && !self.wraps
    }

    /// Whether the map would be plain if it did not wrap.
    #[inline]
    pub fn is_plain_but_for_edges(&self) -> bool {
        self.ways != Ways::Other && self.passable.is_none()
    }

    /// Whether the map is plain and a step's cost depends on nothing but its direction.
    pub fn is_uniform(&self) -> bool {
        self.is_plain() && self.weights.is_none() && self.step_cost.is_none()
    }

    /// Whether every step costs 1.
    pub fn is_unit(&self) -> bool {
        self.weights.is_none() && self.step_cost.is_none() && !self.by_length
    }

    /// Whether the steps are the four ways at cost 1.
    pub fn has_plain_steps(&self) -> bool {
        self.ways == Ways::Four && self.is_unit()
    }

    /// Whether it takes more than an open cell at its end, on the map, to make a step legal.
    pub fn has_fine_rules(&self) -> bool {
        let minds_corners =
            || !self.cuts_corners && self.steps().iter().any(|&step| is_diagonal(step));
        self.wraps || self.passable.is_some() || minds_corners()
    }

    /// Whether cells that touch only at a corner are joined, on a plain map.
    pub fn joins_corners(&self) -> bool {
        self.ways == Ways::Eight && self.cuts_corners
    }

    pub fn check(&self, role: &'static str, cells: &[Pos]) -> Result<(), WalkError> {
        match cells.iter().find(|pos| self.open.get(*pos).is_none()) {
            Some(&pos) => {
                Err(WalkError::OffMap { role, pos, rows: self.open.rows(), cols: self.open.cols() })
            }
            None => Ok(()),
        }
    }

    /// Where a step leads, open or not. With `sign` -1, where it comes from.
    #[inline(always)]
    pub fn shifted(&self, from: Pos, step: Offset, sign: i64) -> Pos {
        let along = |at: i32, by: i32, size: usize| {
            let to = i64::from(at) + sign * i64::from(by);
            if (to as u64) < size as u64 {
                to as i32
            } else if self.wraps {
                to.rem_euclid(size.max(1) as i64) as i32
            } else {
                -1
            }
        };
        Pos::new(
            along(from.row, step.row, self.open.rows()),
            along(from.col, step.col, self.open.cols()),
        )
    }

    /// Where a step leads, if it is legal. The cell it leaves need not be open.
    #[inline(always)]
    pub fn step(&self, from: Pos, step: Offset) -> Option<Pos> {
        let to = self.shifted(from, step, 1);
        (self.open.contains(to) && self.allows(from, step, to)).then_some(to)
    }

    /// The open cell from which a step leads to `to`, if it is legal.
    #[inline(always)]
    pub fn step_back(&self, to: Pos, step: Offset) -> Option<Pos> {
        let from = self.shifted(to, step, -1);
        (self.open.contains(from) && self.step(from, step).is_some()).then_some(from)
    }

    /// Whether a step to an open cell is legal.
    #[inline(always)]
    pub fn allows(&self, from: Pos, step: Offset, to: Pos) -> bool {
        let clears_corners = || {
            let sides = [Pos::new(from.row, to.col), Pos::new(to.row, from.col)];
            !is_diagonal(step) | self.open.contains(sides[0]) & self.open.contains(sides[1])
        };
        let is_clear = self.cuts_corners || self.ways == Ways::Four || clears_corners();
        match &self.passable {
            None => is_clear,
            Some(passable) => is_clear && passable(from, to),
        }
    }

    /// A bit for each cell of a strip's row whose neighbour at `offset` is open. That is at most one row and one
    /// column away, and not across an edge.
    #[inline(always)]
    pub fn open_at(&self, row: usize, strip: usize, offset: Offset) -> u64 {
        let (open, row) = (&self.open, row.wrapping_add_signed(offset.row as isize));
        if row >= open.rows() {
            return 0;
        }
        let at = |strip: usize| strip.wrapping_mul(open.rows()).wrapping_add(row);
        let word = |strip: usize| open.words().get(at(strip)).map_or(0, |&word| word);
        match offset.col {
            ..0 => word(strip) << 1 | word(strip.wrapping_sub(1)) >> 63,
            0 => word(strip),
            1.. => word(strip) >> 1 | word(strip + 1) << 63,
        }
    }

    /// Sets a bit for each open cell of a row that is [`Self::open_at`] this offset too.
    #[inline(always)]
    pub fn open_pairs(&self, row: usize, offset: Offset, pairs: &mut [u64]) {
        for (strip, pairs) in pairs.iter_mut().enumerate() {
            *pairs = self.open_at(row, strip, Offset::STAY) & self.open_at(row, strip, offset);
        }
    }

    /// Clears those of a row's [`Self::open_pairs`] whose step, or else the step back, is not passable.
    #[inline]
    pub fn sift(&self, row: usize, offset: Offset, is_back: bool, pairs: &mut [u64]) {
        if let Some(passable) = &self.passable {
            let (own, other) = (Pos::at(row, 0), Pos::at(row, 0) + offset);
            passable.sift(if is_back { (other, own) } else { (own, other) }, pairs);
        }
    }

    /// What a straight step costs before weights.
    #[inline]
    pub fn unit(&self) -> u64 {
        if self.by_length { OCTILE_UNIT } else { 1 }
    }

    /// What a step costs before weights.
    #[inline(always)]
    pub fn base_cost(&self, step: Offset) -> u64 {
        match (step.row.unsigned_abs(), step.col.unsigned_abs()) {
            _ if !self.by_length => 1,
            (0, 1) | (1, 0) => OCTILE_UNIT,
            (1, 1) => DIAGONAL_UNIT,
            (rows, cols) => ((f64::from(rows).powi(2) + f64::from(cols).powi(2)).sqrt()
                * OCTILE_UNIT as f64)
                .round() as u64,
        }
    }

    /// What the [`Self::base_cost`] of a legal step is multiplied by.
    #[inline(always)]
    pub fn weight(&self, from: Pos, to: Pos) -> u32 {
        match (&self.weights, &self.step_cost) {
            (Some((weights, _)), _) => weights[to],
            (_, Some(step_cost)) => step_cost(from, to),
            _ => 1,
        }
    }

    /// What a legal step costs.
    #[inline(always)]
    pub fn cost(&self, from: Pos, step: Offset, to: Pos) -> u64 {
        self.base_cost(step).saturating_mul(self.weight(from, to).into())
    }

    /// Visits each cell one legal step on from `from`, with the cost.
    #[inline(always)]
    pub fn onward(&self, from: Pos, mut visit: impl FnMut(Pos, u64)) {
        for &step in self.steps() {
            if let Some(to) = self.step(from, step) {
                visit(to, self.cost(from, step, to));
            }
        }
    }

    /// Visits each open cell with a legal step to `to`, with the cost.
    #[inline(always)]
    pub fn backward(&self, to: Pos, mut visit: impl FnMut(Pos, u64)) {
        for &step in self.steps() {
            if let Some(from) = self.step_back(to, step) {
                visit(from, self.cost(from, step, to));
            }
        }
    }

    /// The cheapest legal step between two cells that are one step apart.
    #[inline]
    pub fn step_between(&self, from: Pos, to: Pos) -> Offset {
        if self.wraps { self.wrapped_step_between(from, to) } else { to - from }
    }

    fn wrapped_step_between(&self, from: Pos, to: Pos) -> Offset {
        let steps = self.steps().iter().copied().filter(|&step| self.step(from, step) == Some(to));
        steps.min_by_key(|&step| self.base_cost(step)).unwrap_or(to - from)
    }

    /// The least that a straight step can cost and the least that a diagonal one can add, such that
    /// no route is cheaper than the open-ground distance in them.
    pub fn least_costs(&self) -> (u64, u64) {
        let weight = self.weights.as_ref().map_or(1, |&(_, (least, _))| u64::from(least));
        let straight = self.unit() * weight;
        match self.ways {
            _ if self.wraps || self.step_cost.is_some() => (0, 0),
            Ways::Four => (straight, straight),
            Ways::Eight => (straight, self.base_cost(Offset::new(1, 1)) * weight - straight),
            Ways::Other => (0, 0),
        }
    }
}
