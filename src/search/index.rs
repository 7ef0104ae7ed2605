//! The index that finds a state among those visited.
//!
//! It starts as a hash table, a set of slots or, for the first few plain states, as nothing at all, so a
//! short search costs only what it visits. Once enough states have been seen to pay for clearing it, an
//! array with a place for every slot takes over; states without a slot stay hashed. In a world that
//! changes, each tick of the lap has its own page of the index.

use std::hash::Hash;

use super::batch::is_plain;
use super::link::{Link, Stored};
use super::mark::Mark;
use super::slot_set::SlotSet;
use super::table::{BUCKET, Entry, Table, hash_of};
use super::{SearchError, Slice, can_allocate};
use crate::rules::{Cycle, Rules, Slot};

/// Clearing this many bytes of the array costs about as much as hashing one state.
const BYTES_PER_STATE: usize = 512;
/// So does having the system hand over this many for the first time, which it does a block at a time.
const FRESH_BYTES_PER_STATE: usize = 64;
const BLOCK: usize = 4096;
/// An array of up to this many bytes is used from the start.
const SMALL_ARRAY: usize = 1 << 14;
/// A table of up to this many bytes stays in the cache.
const SMALL_TABLE: usize = 1 << 16;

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
    cycle: Cycle,
    /// The first state of each layer, with its folded tick. Empty in a still world.
    layers: Vec<(usize, u64)>,
    /// The page that new states go on, and its start in the array.
    page: u64,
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
            cycle: Cycle::every(1),
            layers: Vec::new(),
            page: 0,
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
        self.layers.clear();
        (self.first, self.table_first, self.rebuilding, self.weigh_at) = (0, 0, None, 0);
        (self.slots, self.cycle, self.page, self.page_start) =
            (slot.map_or(0, Slot::count), cycle, 0, 0);
        self.dense = self.slots > 0 && self.array_bytes() <= SMALL_ARRAY;
        self.array.resize(if self.dense { self.array_len() } else { 0 }, M::default());
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.array.capacity() * size_of::<M>()
            + self.table.bytes()
            + self.set.bytes()
            + self.layers.capacity() * size_of::<(usize, u64)>()
    }

    #[inline]
    pub fn is_still(&self) -> bool {
        self.layers.is_empty()
    }

    /// Whether states are hashed, and still too few for a probe to miss the cache.
    #[inline]
    pub fn is_small(&self) -> bool {
        !self.dense && self.table.bytes() <= SMALL_TABLE
    }

    #[inline]
    pub fn is_whole(&self) -> bool {
        self.rebuilding.is_none()
    }

    #[inline]
    fn array_len(&self) -> usize {
        self.slots.saturating_mul(usize::try_from(self.cycle.period()).unwrap_or(usize::MAX))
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

    /// The folded tick at which a state was found.
    #[inline]
    pub fn tick_of(&self, number: usize) -> u64 {
        match self.layers.last() {
            None => 0,
            Some(&(first, tick)) if first <= number => tick,
            _ => self.layers[self.layers.partition_point(|layer| layer.0 <= number) - 1].1,
        }
    }

    /// Starts the layer of a folded tick. A layer whose tick never comes again is forgotten, at a
    /// cost in proportion to its size.
    #[inline]
    pub fn start_layer<S>(&mut self, tick: u64, states: &[S], rules: &impl Rules<S>) {
        if let Some(&(first, last_tick)) =
            self.layers.last().filter(|layer| !self.cycle.recurs(layer.1))
        {
            for state in states[first..].iter().take_while(|_| self.dense) {
                if let Some(place) = place_among(self.slots, rules.slot_at(last_tick, state)) {
                    self.array[place] = M::default();
                }
            }
            self.table.discard();
            (self.first, self.table_first) = (states.len(), states.len());
        }
        self.layers.reserve(if self.layers.is_empty() { 32 } else { 1 });
        self.layers.push((states.len(), tick));
        self.page = self.cycle.phase(tick);
        self.page_start = (self.page as usize).wrapping_mul(self.slots);
    }

    /// The hash of a state's slot, which is quick to take, or else of the state.
    #[inline(always)]
    pub fn hash<S: Hash>(&self, state: &S, rules: &impl Rules<S>) -> u64 {
        Self::hash_on(self.page, state, place_among(self.slots, rules.slot(state)))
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
        let is_few = self.table.size() == 0 && !self.dense && states.len() - self.table_first < FEW;
        is_few && self.cycle.period() == 1 && is_plain::<S>() && !cfg!(debug_assertions)
    }

    /// The latest number of a state, while there is neither a table nor an array.
    #[inline(always)]
    pub fn scan<S: Eq>(&self, state: &S, states: &[S]) -> Option<usize> {
        (self.table_first..states.len()).rfind(|&at| states[at] == *state)
    }

    #[inline(always)]
    fn is_on_page(&self, number: usize) -> bool {
        self.is_still() || self.cycle.phase(self.tick_of(number)) == self.page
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
                && self.is_on_page(number)
                && place
                    == place_among(self.slots, rules.slot_at(self.tick_of(number), &states[number]))
        };
        self.table.buckets().find(
            hash,
            #[inline(always)]
            |number| {
                debug_assert!(
                    states[number] == *state || !shares_slot(number),
                    "two different states have the same slot"
                );
                states[number] == *state && self.is_on_page(number)
            },
        )
    }

    /// The number of states at which the table should grow.
    #[inline]
    pub fn comfortable_until(&self) -> usize {
        if self.table.size() == 0 {
            usize::MAX
        } else {
            self.table_first + self.table.comfortable()
        }
    }

    #[inline(always)]
    pub fn is_crowded(&self, states: usize) -> bool {
        states - self.table_first >= self.table.crowded()
    }

    /// Starts a rebuild if the array now pays, or the table is too full. `held` is all the memory in
    /// use.
    pub fn grow<S>(
        &mut self,
        states: &[S],
        rules: &impl Rules<S>,
        held: usize,
        slice: &Slice,
    ) -> Result<(), SearchError> {
        let is_affordable = self.array_bytes() <= slice.memory.saturating_sub(held) / 2;
        let array_pays = !self.dense && is_affordable && self.array_pays(states, rules);
        let states = states.len();
        if array_pays && self.reserve_array() {
            self.dense = true;
            self.table.discard();
            self.rebuilding = Some(self.first);
        } else if states >= self.comfortable_until() {
            let (count, held) = (states - self.table_first, held - self.table.bytes());
            // Near the end of the budget it grows less, and leaves half for the states.
            let affordable = slice.memory.saturating_sub(held) / 2 / BUCKET;
            let size = Table::size_for(count).min(affordable.max(Table::least_for(count)));
            slice.afford(held.saturating_add(size.saturating_mul(BUCKET)))?;
            self.table.restart(size, slice.is_hurried).ok_or_else(|| slice.out_of_memory())?;
            self.rebuilding = Some(self.table_first);
        }
        Ok(())
    }

    /// Whether hashing these states has cost as much as the array would. A large array costs the
    /// blocks that are touched, so it pays later if the first states' slots lie far apart.
    fn array_pays<S>(&mut self, states: &[S], rules: &impl Rules<S>) -> bool {
        let bytes = self.array_bytes();
        if bytes == 0 || bytes / BYTES_PER_STATE > states.len() {
            return false;
        }
        let is_cheap = bytes <= 16 * SMALL_ARRAY || self.array.capacity() >= self.array_len();
        if is_cheap || bytes / FRESH_BYTES_PER_STATE <= states.len() {
            return true;
        }
        if states.len() < self.weigh_at {
            return false;
        }
        self.weigh_at = 2 * states.len();
        let block = |(state, number)| {
            let tick = self.tick_of(number);
            let place = place_among(self.slots, rules.slot_at(tick, state))?;
            Some((self.cycle.phase(tick) as usize * self.slots + place) * size_of::<M>() / BLOCK)
        };
        let (sample, mut is_touched) =
            (&states[..states.len().min(1 << 16)], vec![false; bytes / BLOCK + 1]);
        let blocks = sample.iter().zip(0..).filter_map(block);
        let touched =
            blocks.filter(|&block| !std::mem::replace(&mut is_touched[block], true)).count();
        touched * (BLOCK / FRESH_BYTES_PER_STATE) <= sample.len()
    }

    /// A fresh array comes cleared from the system, so the parts that no state reaches cost nothing.
    fn reserve_array(&mut self) -> bool {
        if self.array.capacity() < self.array_len() {
            self.array = Vec::new();
            if !can_allocate(self.array_bytes()) {
                return false;
            }
            self.array = vec![M::default(); self.array_len()];
        }
        true
    }

    /// For a first hashed state, or a state with so many successors that they fill the table.
    #[cold]
    pub fn grow_at_once<S: Hash, L: Link>(
        &mut self,
        stored: Stored<'_, S, L>,
        rules: &impl Rules<S>,
    ) {
        let states = stored.states;
        self.start_table(
            if self.table.size() == 0 && self.dense { states.len() } else { self.table_first },
            states.len(),
        );
        self.rebuilding = Some(self.table_first);
        self.rebuild(usize::MAX, stored, rules);
    }

    /// Enters all the states again. No number has risen, so the new marks beat the old.
    pub fn renumber<S: Hash, L: Link>(&mut self, stored: Stored<'_, S, L>, rules: &impl Rules<S>) {
        self.table.discard();
        (self.table_first, self.rebuilding) = (0, Some(0));
        self.rebuild(usize::MAX, stored, rules);
    }

    fn start_table(&mut self, first: usize, states: usize) {
        self.table_first = first;
        if self.table.restart(Table::size_for(states - first), true).is_none() {
            std::alloc::handle_alloc_error(std::alloc::Layout::new::<[u8; BUCKET]>());
        }
        self.table.wipe(usize::MAX);
    }

    /// Carries on a rebuild for about `most` states' worth, and tells whether the index is whole.
    pub fn rebuild<S: Hash, L: Link>(
        &mut self,
        most: usize,
        stored: Stored<'_, S, L>,
        rules: &impl Rules<S>,
    ) -> bool {
        let Stored { states, links } = stored;
        let Some(from) = self.rebuilding else { return true };
        if self.dense {
            self.array.resize(
                self.array_len().min(self.array.len().saturating_add(most.saturating_mul(16))),
                M::default(),
            );
        }
        if self.dense && self.array.len() < self.array_len()
            || !self.table.wipe(most.saturating_mul(64))
        {
            return false;
        }
        let (mut at, end, mut batch) =
            (from, states.len().min(from.saturating_add(most)), [(0, 0); 32]);
        while at < end {
            let next_layer = self.layers.get(self.layers.partition_point(|layer| layer.0 <= at));
            let until = next_layer.map_or(end, |layer| layer.0.min(end)).min(at + batch.len());
            let (tick, mut hashed) = (self.tick_of(at), 0);
            let page = self.cycle.phase(tick);
            let page_start = (page as usize).wrapping_mul(self.slots);
            for (state, number) in states[at..until].iter().zip(at..) {
                let link = links[number];
                match place_among(self.slots, rules.slot_at(tick, state)) {
                    _ if link.is_beaten() => {}
                    Some(place) if self.dense && !link.is_beyond(M::COSTS) => {
                        self.array[page_start + place].raise(M::of(number, link.cost()));
                    }
                    place => {
                        (batch[hashed], hashed) =
                            ((Self::hash_on(page, state, place), number), hashed + 1)
                    }
                }
            }
            if hashed > 0 && self.table.size() == 0 {
                self.start_table(batch[0].1, states.len());
            }
            let mut buckets = self.table.buckets_mut();
            buckets.prefetch(batch[..hashed].iter().map(|&(hash, _)| hash));
            batch[..hashed].iter().for_each(|&(hash, number)| buckets.add(hash, number));
            at = until;
        }
        self.rebuilding = (end < states.len()).then_some(end);
        self.rebuilding.is_none()
    }
}
