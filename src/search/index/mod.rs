//! The index that finds a state among those visited.
//!
//! It starts as a hash table, a set of slots or, for the first few plain states, as nothing at all, so a
//! short search costs only what it visits. Once enough states have been seen to pay for clearing it, an
//! array with a place for every slot takes over; states without a slot stay hashed. In a world that
//! changes, each tick of the lap has its own page of the index.

mod growth;
mod ticks;

use std::hash::Hash;

pub(super) use self::ticks::Ticks;
use super::mark::Mark;
use super::slot_set::SlotSet;
use super::table::{Entry, Table, hash_of};
use crate::rules::{Cycle, Rules, Slot, is_plain};

/// An array of up to this many bytes is used from the start.
const SMALL_ARRAY: usize = 1 << 14;
/// A table of up to this many bytes stays in the cache.
const SMALL_TABLE: usize = 1 << 20;

/// Among fewer states than this, looking at each is quicker than making a table.
const FEW: usize = 12;

/// The place of a slot, if it is one among `count`.
#[inline(always)]
pub(super) fn place_among(count: usize, slot: Option<Slot>) -> Option<usize> {
    slot.filter(|slot| slot.count() == count)?.index()
}

#[derive(Clone, Debug)]
pub(super) struct Index<M> {
    /// The count of the slots in use, or 0.
    pub slots: usize,
    array: Vec<M>,
    /// Whether `array` has taken over.
    pub dense: bool,
    /// The array is not weighed again before there are this many states.
    weigh_at: usize,
    pub table: Table,
    /// Until there is a table or an array, `bfs` may keep the slots here.
    pub set: SlotSet,
    pub ticks: Ticks,
    /// Where in the array the page starts that new states go on.
    page_start: usize,
    /// States before this one are forgotten: they stay only for tracing routes.
    first: usize,
    /// The table holds no state before this one.
    table_first: usize,
    /// While the index is being rebuilt, the next state to enter.
    rebuilding: Option<usize>,
}

impl<M> Default for Index<M> {
    #[inline]
    fn default() -> Self {
        Self {
            slots: 0,
            array: Vec::new(),
            dense: false,
            weigh_at: 0,
            table: Table::default(),
            set: SlotSet::default(),
            ticks: Ticks::default(),
            page_start: 0,
            first: 0,
            table_first: 0,
            rebuilding: None,
        }
    }
}

impl<M: Mark> Index<M> {
    /// Empties the index but keeps its memory. `slot` is that of a typical state.
    #[inline]
    pub fn reset(&mut self, slot: Option<Slot>, cycle: Cycle) {
        self.array.clear();
        self.table.discard();
        self.set.clear();
        self.ticks.reset(cycle);
        (self.first, self.table_first, self.rebuilding, self.weigh_at) = (0, 0, None, 0);
        (self.slots, self.page_start) = (slot.map_or(0, Slot::count), 0);
        self.dense = self.slots > 0 && self.array_bytes() <= SMALL_ARRAY;
        self.array.resize(if self.dense { self.array_len() } else { 0 }, M::default());
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.array.capacity() * size_of::<M>()
            + self.table.bytes()
            + self.set.bytes()
            + self.ticks.bytes()
    }

    /// Whether there is neither a table nor an array yet.
    #[inline(always)]
    pub fn is_bare(&self) -> bool {
        self.table.size() == 0 && !self.dense
    }

    /// Whether the table, if there is one, is too small for a probe to miss the cache.
    #[inline]
    pub fn is_small(&self) -> bool {
        self.table.bytes() <= SMALL_TABLE
    }

    #[inline]
    pub fn is_whole(&self) -> bool {
        self.rebuilding.is_none()
    }

    #[inline]
    fn array_len(&self) -> usize {
        self.slots.saturating_mul(usize::try_from(self.ticks.cycle.period()).unwrap_or(usize::MAX))
    }

    /// How many places the array has, or 0 until it takes over.
    #[inline]
    pub fn places(&self) -> usize {
        if self.dense { self.array_len() } else { 0 }
    }

    #[inline]
    fn array_bytes(&self) -> usize {
        self.array_len().saturating_mul(size_of::<M>())
    }

    /// The marks of the page in use, or none while states are hashed.
    #[inline(always)]
    pub fn page(&self) -> &[M] {
        if self.dense { &self.array[self.page_start..][..self.slots] } else { &[] }
    }

    #[inline(always)]
    pub fn page_mut(&mut self) -> &mut [M] {
        if self.dense { &mut self.array[self.page_start..][..self.slots] } else { &mut [] }
    }

    /// Starts the layer of a folded tick. A layer whose tick never comes again is forgotten, at a
    /// cost in proportion to its size.
    #[inline]
    pub fn start_layer<S>(&mut self, tick: u64, states: &[S], rules: &impl Rules<S>) {
        if let Some((first, last_tick)) =
            self.ticks.last().filter(|layer| !self.ticks.cycle.recurs(layer.1))
        {
            for state in states[first..].iter().take_while(|_| self.dense) {
                if let Some(place) = place_among(self.slots, rules.slot_at(last_tick, state)) {
                    self.array[place] = M::default();
                }
            }
            self.table.discard();
            (self.first, self.table_first) = (states.len(), states.len());
        }
        self.ticks.start_layer(states.len(), tick);
        self.page_start = (self.ticks.page as usize).wrapping_mul(self.slots);
    }

    /// The hash of a state's slot, which is quick to take, or else of the state.
    #[inline(always)]
    pub fn hash<S: Hash>(&self, state: &S, rules: &impl Rules<S>) -> u64 {
        self.hasher(rules)(state)
    }

    /// [`Self::hash`], apart from the index.
    #[inline(always)]
    pub fn hasher<'r, S: Hash, R: Rules<S>>(
        &self,
        rules: &'r R,
    ) -> impl Fn(&S) -> u64 + use<'r, M, S, R> {
        let (page, slots) = (self.ticks.page, self.slots);
        #[inline(always)]
        move |state| Self::hash_on(page, state, place_among(slots, rules.slot(state)))
    }

    #[inline(always)]
    fn hash_on<S: Hash>(page: u64, state: &S, place: Option<usize>) -> u64 {
        match place {
            Some(place) => hash_of(&place, page),
            None => hash_of(state, page),
        }
    }

    /// Whether the states are on one page and still few enough for [`Self::scan`]. Debug builds check
    /// slots instead.
    #[inline(always)]
    pub fn is_unindexed<S>(&self, states: &[S]) -> bool {
        let is_few = self.is_bare() && states.len() - self.table_first < FEW;
        is_few && self.ticks.cycle.period() == 1 && is_plain::<S>() && !cfg!(debug_assertions)
    }

    /// The latest number of a state, while there is neither a table nor an array.
    #[inline(always)]
    pub fn scan<S: Eq>(&self, state: &S, states: &[S]) -> Option<usize> {
        Some(self.table_first + states[self.table_first..].iter().rposition(|old| old == state)?)
    }

    /// The entry of a hashed state, or else the place in the table where it belongs.
    #[inline(always)]
    pub fn probe<S: Eq>(
        &self,
        hash: u64,
        state: &S,
        states: &[S],
        rules: &impl Rules<S>,
    ) -> Result<Entry, usize> {
        let shares_slot = |number| {
            let place = place_among(self.slots, rules.slot(state));
            place.is_some()
                && self.ticks.is_on_page(number)
                && place
                    == place_among(
                        self.slots,
                        rules.slot_at(self.ticks.of(number), &states[number]),
                    )
        };
        self.table.buckets().find(
            hash,
            #[inline(always)]
            |number| {
                debug_assert!(
                    states[number] == *state || !shares_slot(number),
                    "two different states have the same slot"
                );
                states[number] == *state && self.ticks.is_on_page(number)
            },
        )
    }
}
