//! The stored states again, each in one place with its cost, for graphs in which nearly everything is linked.
//!
//! There a state has many successors, and hardly any is new or cheaper. One look at its place drops such a
//! successor in a third of the time that a probe of the table takes. Any other is probed as usual, so what is
//! kept here changes no result.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use super::NONE;
use super::link::{Link, Stored};

/// A source with this many successors is wide.
pub(super) const WIDE: usize = 24;
/// So that few states share a place.
const PLACES_PER_STATE: usize = 8;
/// Beyond this many states, the places would outgrow the processor's caches.
const MOST_STATES: usize = 1 << 14;

#[derive(Clone, Debug)]
pub(super) struct Screen<S> {
    /// None, or a power of two. Each holds a state and the cost of a way to it that has been stored.
    places: Vec<(S, u64)>,
    /// How many of the stored states have been entered.
    entered: usize,
    /// How many successors of wide sources were known.
    pub repeats: usize,
    /// The most states for which there is memory.
    most: usize,
}

impl<S> Default for Screen<S> {
    #[inline]
    fn default() -> Self {
        Self { places: Vec::new(), entered: 0, repeats: 0, most: 0 }
    }
}

impl<S> Screen<S> {
    #[inline]
    pub fn clear(&mut self) {
        self.places.clear();
        (self.entered, self.repeats, self.most) = (0, 0, 0);
    }

    /// There are none until the first [`Self::update`].
    #[inline(always)]
    pub fn places(&self) -> Places<'_, S> {
        Places(&self.places)
    }

    /// The stored states have these new numbers, or none.
    pub fn renumber(&mut self, numbers: &[u32]) {
        self.entered = numbers[..self.entered].iter().filter(|&&number| number != NONE).count();
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.places.capacity() * size_of::<(S, u64)>()
    }

    /// Keeps to an eighth of the memory that is `free` of all else, and gives up its own if it cannot.
    #[inline]
    pub fn keep_within(&mut self, free: usize, states: usize) {
        self.most = (free / 8 / (2 * PLACES_PER_STATE * size_of::<(S, u64)>())).min(MOST_STATES);
        if states > self.most || self.bytes() > free / 8 {
            self.places = Vec::new();
        }
    }

    /// Whether the repeats so far would have repaid a screen for this many states.
    #[inline]
    pub fn pays(&self, states: usize) -> bool {
        states <= self.most && self.repeats > states
    }
}

impl<S: Clone + Eq + Hash> Screen<S> {
    /// Enters the states that have been stored since the last call. There is at least one in all.
    #[inline]
    pub fn update<L: Link>(&mut self, Stored { states, links }: Stored<'_, S, L>) {
        let size = (PLACES_PER_STATE * states.len()).min(4 * MOST_STATES);
        if self.places.len() < size / 2 {
            self.places = vec![(states[0].clone(), links[0].cost()); size.next_power_of_two()];
            self.entered = 0;
        }
        let first = std::mem::replace(&mut self.entered, states.len());
        for (state, link) in states.iter().zip(links).skip(first) {
            let place = place_of(state, self.places.len());
            self.places[place] = (state.clone(), link.cost());
        }
    }
}

#[inline(always)]
fn place_of<S: Hash>(state: &S, count: usize) -> usize {
    FxBuildHasher.hash_one(state) as usize & (count - 1)
}

pub(super) struct Places<'a, S>(&'a [(S, u64)]);

impl<S: Eq + Hash> Places<'_, S> {
    /// `true` only if the state has been stored at no more than this cost.
    #[inline(always)]
    pub fn stops<L: Link>(&self, state: &S, link: L) -> bool {
        let (known, cost) = &self.0[place_of(state, self.0.len())];
        known == state && (!L::HAS_COST || link.cost() >= *cost)
    }
}
