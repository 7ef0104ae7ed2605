//! The rising bound of depth-first search.
//!
//! Raising the bound to the least value that was cut off, as IDA* does, is ideal while each pass
//! multiplies the work. On a corridor, or with many distinct costs, it is quadratic. So when passes
//! grow slowly the bound takes ever longer strides, and a pass that overshoots is abandoned for a
//! shorter stride. The idea is from Budgeted Tree Search (Helmert and others, 2019).

use std::ops::Range;

use super::memo::Label;
use super::scout::Scouts;

/// How many states may count as near the root. Fewer seldom meet, and more take memory.
const NEAR_ROOT: Range<u64> = 100..1 << 19;

/// The rising bound, and what steers it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Passes {
    pub number: u32,
    /// No solution costs less.
    pub floor: u64,
    /// How far above the floor this pass looks.
    pub stride: u64,
    /// The most that a route may cost in this pass.
    pub ceiling: u64,
    /// One less than the least cost that this pass has cut off, or `u64::MAX` while there is none.
    pub below_cut: u64,
    /// The expansions and repeats before this pass.
    began: (u64, u64),
    /// The expansions and ceiling of the last pass that finished.
    last_work: u64,
    last_ceiling: u64,
    /// A route that must cost less than this is near the root of a bushy tree. States there are few,
    /// and each has many below it, so it always pays to look them up in the table.
    pub near_root: u64,
    /// Whether the bound on moves has been met, so that ways differ by their moves as well as their cost.
    pub counts_moves: bool,
    /// The count of expansions at which this pass is abandoned.
    pub abandon_at: u64,
    pub scouts: Scouts,
}

impl Passes {
    /// For when every solution must cost more than a `u64` holds.
    pub fn beyond_u64() -> Self {
        Self { floor: u64::MAX, ..Self::default() }
    }

    /// Starts a pass that looks no further than `most`, which is not below the floor.
    pub fn begin(&mut self, most: u64, expansions: u64, repeats: u64) {
        self.number += 1;
        self.ceiling = self.floor.saturating_add(self.stride).min(most);
        self.stride = self.ceiling - self.floor;
        self.below_cut = u64::MAX;
        let rise = if self.stride == 0 { self.floor - self.last_ceiling } else { 0 };
        self.scouts.begin(rise.min(most - self.ceiling), self.last_work);
        self.began = (expansions, repeats);
        self.abandon_at =
            if self.stride == 0 { u64::MAX } else { expansions + 8 * self.last_work + 64 };
    }

    /// Whether any states count as near the root.
    #[inline(always)]
    pub fn is_bushy(&self) -> bool {
        self.near_root > 0
    }

    /// A way to a state in this pass.
    #[inline(always)]
    pub fn label(&self, cost: u64, depth: u32) -> Label {
        Label { cost, moves: if self.counts_moves { depth } else { 0 }, pass: self.number }
    }

    /// Whether a route that must cost this much belongs in the pass. If not, that is noted.
    #[inline]
    pub fn admits(&mut self, cost: u64) -> bool {
        if cost <= self.ceiling {
            return true;
        }
        self.below_cut = self.below_cut.min(cost - 1);
        false
    }

    /// Whether a state with this bound, on a route that must cost `least`, is within the pass or a scout.
    #[inline(always)]
    pub fn allows(&self, least: u64, bound: u64) -> bool {
        least <= self.ceiling
            || bound < self.scouts.below && least - self.ceiling <= self.scouts.reach
    }

    /// From now on, only a route that is cheaper than this matters.
    pub fn beat(&mut self, cost: u64) {
        self.ceiling = self.ceiling.min(cost.saturating_sub(1));
        self.scouts.recall();
    }

    /// The ceiling, but less than a sum that has saturated.
    #[inline(always)]
    pub fn exact_ceiling(&self) -> u64 {
        self.ceiling.min(u64::MAX - 1)
    }

    /// How far above the ceiling a route may be and still be the least that is cut off.
    #[inline]
    pub fn window(&self) -> u64 {
        self.below_cut - self.ceiling
    }

    /// Sets the floor and the stride after a finished pass.
    pub fn rise(&mut self, least_cut: u64, expansions: u64, repeats: u64) {
        let (work, wasted) =
            (expansions - self.began.0 - self.scouts.count, repeats - self.began.1);
        self.stride = if wasted > work / 2 || work >= 4 * self.last_work {
            self.stride / 2
        } else if work < 2 * self.last_work {
            (least_cut - self.floor).saturating_mul(2) - 1
        } else {
            self.stride
        };
        if work >= 3 * self.last_work && NEAR_ROOT.contains(&self.last_work) {
            self.near_root = self.last_ceiling + 1;
        }
        (self.floor, self.last_work, self.last_ceiling) = (least_cut, work, self.ceiling);
    }
}
