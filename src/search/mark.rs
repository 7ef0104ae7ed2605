//! What the array of slots holds for a state.
//!
//! Each kind of mark is 0 for a state not yet seen, and greater the better the way to it. So every
//! engine visits a state alike: the greater mark stays, and the state is stored if that is its own.

use std::hint::select_unpredictable;
use std::num::NonZeroU32;

pub(super) trait Mark: Copy + Default + Ord {
    /// Every cost below this has a mark.
    const COSTS: u64 = u64::MAX;

    /// The mark of the stored state with this number, which was reached at this cost.
    fn of(number: usize, cost: u64) -> Self;

    /// The number of the stored state, if the mark holds one.
    #[inline(always)]
    fn number(self) -> Option<usize> {
        None
    }

    /// Keeps the greater mark, and tells whether that is the new one.
    #[inline(always)]
    fn raise(&mut self, new: Self) -> bool {
        let wins = new > *self;
        *self = select_unpredictable(wins, new, *self);
        wins
    }

    /// As [`Self::raise`], where the first way wins and `new` is not 0.
    #[inline(always)]
    fn fill(&mut self, new: Self) -> bool {
        self.raise(new)
    }
}

/// The first way to a state wins. A whole byte is a quarter faster than a bit.
#[cfg(not(debug_assertions))]
pub(super) type First = u8;
/// The same, and the mark tells the state's number.
pub(super) type NumberedFirst = Option<NonZeroU32>;
/// The cheapest way to a state wins.
#[cfg(not(debug_assertions))]
pub(super) type Cheapest = u32;
/// The same, and the mark tells the state's number.
pub(super) type NumberedCheapest = u64;
// Debug builds always number, to catch two states in one slot.
#[cfg(debug_assertions)]
pub(super) use {NumberedCheapest as Cheapest, NumberedFirst as First};

impl Mark for u8 {
    #[inline(always)]
    fn of(_: usize, _: u64) -> Self {
        1
    }

    #[inline(always)]
    fn fill(&mut self, new: Self) -> bool {
        std::mem::replace(self, new) == 0
    }
}

impl Mark for NumberedFirst {
    #[inline(always)]
    fn of(number: usize, _: u64) -> Self {
        NonZeroU32::new(!(number as u32))
    }

    #[inline(always)]
    fn number(self) -> Option<usize> {
        self.map(|mark| !mark.get() as usize)
    }
}

impl Mark for u32 {
    const COSTS: u64 = u32::MAX as u64;

    #[inline(always)]
    fn of(_: usize, cost: u64) -> Self {
        !(cost as u32)
    }
}

impl Mark for NumberedCheapest {
    const COSTS: u64 = u32::MAX as u64;

    #[inline(always)]
    fn of(number: usize, cost: u64) -> Self {
        !(cost << 32 | number as u64)
    }

    #[inline(always)]
    fn number(self) -> Option<usize> {
        NonZeroU32::new(self as u32).number()
    }
}
