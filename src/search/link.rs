//! What an engine keeps beside each stored state.

use super::NONE;
use super::index::place_among;
use super::mark::Mark;
use crate::rules::{Rules, rarely};

/// In place of a parent: the same as that of the state stored just before.
pub(super) const SIBLING: u32 = NONE - 1;

pub(super) trait Link: Copy + Default {
    /// Whether a cheaper way to a stored state is stored too, and takes its place in the index.
    const HAS_COST: bool = false;

    /// The state this one was reached from, [`SIBLING`] or [`NONE`].
    fn parent(self) -> u32;

    /// The link of a successor, if this is the link of state `at`. The cost must fit.
    fn onward(self, at: usize, step: u64) -> Self;

    #[inline(always)]
    fn cost(self) -> u64 {
        0
    }

    #[inline(always)]
    fn is_beyond(self, limit: u64) -> bool {
        Self::HAS_COST && self.cost() >= limit
    }

    /// Notes that a cheaper way has been stored. The array of slots does not, as its mark tells.
    #[inline(always)]
    fn beat(&mut self) {}

    #[inline(always)]
    fn is_beaten(self) -> bool {
        false
    }
}

impl Link for u32 {
    #[inline(always)]
    fn parent(self) -> u32 {
        self
    }

    #[inline(always)]
    fn onward(self, at: usize, _: u64) -> Self {
        at as u32
    }
}

/// One way to a state, for A*. A cheaper way is stored anew, with its own copy of the state.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Way {
    cost: u64,
    /// The parent, which a start has as [`NONE`] without its top bit, and [`Way::BEATEN`].
    from: u32,
    /// The next state on the same list of the agenda.
    pub next: u32,
}

impl Way {
    const BEATEN: u32 = 1 << 31;

    /// The same way, with another number for its parent.
    pub fn with_parent(self, parent: u32) -> Self {
        Self { from: self.from & Self::BEATEN | parent & !Self::BEATEN, ..self }
    }

    #[inline(always)]
    pub fn new(cost: u64, parent: u32) -> Self {
        Self { cost, from: parent & !Self::BEATEN, next: 0 }
    }
}

impl Link for Way {
    const HAS_COST: bool = true;

    #[inline(always)]
    fn parent(self) -> u32 {
        if self.from | Self::BEATEN == NONE { NONE } else { self.from & !Self::BEATEN }
    }

    #[inline(always)]
    fn onward(self, at: usize, step: u64) -> Self {
        Self { cost: self.cost + step, from: at as u32, next: 0 }
    }

    #[inline(always)]
    fn cost(self) -> u64 {
        self.cost
    }

    #[inline(always)]
    fn beat(&mut self) {
        self.from |= Self::BEATEN;
    }

    #[inline(always)]
    fn is_beaten(self) -> bool {
        self.from & Self::BEATEN != 0
    }
}

/// A store's states and links, which are equally many.
pub(super) struct Stored<'a, S, L> {
    pub states: &'a [S],
    pub links: &'a [L],
}

impl<'a, S, L> Stored<'a, S, L> {
    #[inline(always)]
    pub fn new(states: &'a [S], links: &'a [L]) -> Self {
        Self { states, links: &links[..states.len()] }
    }
}

impl<S, L: Link> Stored<'_, S, L> {
    /// Whether a cheaper way to this state has been stored. `marks` is the array of slots, or empty.
    #[inline(always)]
    pub fn is_beaten<M: Mark>(self, at: usize, marks: &[M], rules: &impl Rules<S>) -> bool {
        let link = self.links[at];
        match place_among(marks.len(), rules.slot(&self.states[at])) {
            Some(place) if !link.is_beyond(M::COSTS) => marks[place] != M::of(at, link.cost()),
            _ if marks.is_empty() => link.is_beaten(),
            place => {
                rarely(link.is_beaten()) || place.is_some_and(|place| marks[place] != M::default())
            }
        }
    }
}

impl<S, L> Clone for Stored<'_, S, L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S, L> Copy for Stored<'_, S, L> {}
