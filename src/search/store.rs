//! The visited states, in the order they were found, and an index to find them again.
//!
//! One vector is the queue, the parent table and the set. Its index starts as a hash table, so a
//! short search costs only what it visits. Once enough states have been seen to pay for clearing
//! it, an array with a place for every slot takes over; states without a slot stay hashed.
//!
//! All growing happens in [`Store::upkeep`], between expansions, where it can be refused, cut into
//! slices and resumed.

use std::hash::Hash;

use super::heap::HeapEstimate;
use super::table::{Table, hash_of};
use super::{NONE, SearchError, Slice};
use crate::rules::{Rules, Slot};

/// The most states that one search can hold.
const MAX_STATES: usize = 1 << 30;
/// Clearing this many words of the array costs about as much as hashing one state.
const WORDS_PER_STATE: usize = 64;
/// How many states one call of `upkeep` indexes.
const UPKEEP_STATES: usize = 1 << 13;
/// How many words one call of `upkeep` clears.
const UPKEEP_WORDS: usize = 1 << 18;

/// What an engine keeps beside each state.
pub(super) trait Link: Copy {
    /// The state this one was reached from, or [`NONE`].
    fn parent(self) -> u32;
}

impl Link for u32 {
    #[inline]
    fn parent(self) -> u32 {
        self
    }
}

/// Whether a state had been seen before.
pub(super) enum Seen {
    New(usize),
    /// Its number means nothing in a store that is not `NUMBERED`.
    Old(usize),
}

/// With `NUMBERED`, the array holds each state's number; without, a bit that says "seen".
#[derive(Clone, Debug)]
pub(super) struct Store<S, L, const NUMBERED: bool> {
    pub states: Vec<S>,
    pub links: Vec<L>,
    /// At this many states, `upkeep` is due.
    due: usize,
    /// The count of the slots in use, or 0.
    slots: usize,
    array: Vec<u32>,
    /// Whether `array` has taken over.
    dense: bool,
    table: Table,
    /// States before this one are forgotten: they stay only for tracing routes.
    first: usize,
    /// The table numbers states from here.
    table_first: usize,
    /// While the index is being rebuilt, the next state to enter.
    rebuilding: Option<usize>,
    heap: HeapEstimate,
}

impl<S, L, const NUMBERED: bool> Default for Store<S, L, NUMBERED> {
    #[inline]
    fn default() -> Self {
        Self {
            states: Vec::new(),
            links: Vec::new(),
            due: 0,
            slots: 0,
            array: Vec::new(),
            dense: false,
            table: Table::default(),
            first: 0,
            table_first: 0,
            rebuilding: None,
            heap: HeapEstimate::default(),
        }
    }
}

impl<S, L, const NUMBERED: bool> Store<S, L, NUMBERED> {
    /// Debug builds always number, which lets them catch two states in one slot.
    const NUMBERS: bool = NUMBERED || cfg!(debug_assertions);

    #[inline]
    pub fn len(&self) -> usize {
        self.states.len()
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.states.capacity() * size_of::<S>()
            + self.links.capacity() * size_of::<L>()
            + self.array.capacity() * size_of::<u32>()
            + self.table.bytes()
            + self.heap.bytes
    }

    /// How many more states may come before [`Self::upkeep`] is due.
    #[inline]
    pub fn room(&self) -> usize {
        self.due.saturating_sub(self.len())
    }

    #[inline]
    pub fn is_dense(&self) -> bool {
        self.dense
    }

    fn array_words(&self) -> usize {
        if Self::NUMBERS { self.slots } else { self.slots.div_ceil(32) }
    }
}

impl<S: Clone + Eq + Hash, L: Link, const NUMBERED: bool> Store<S, L, NUMBERED> {
    /// Empties the store but keeps its memory. `slot` is that of a typical state.
    #[inline]
    pub fn reset(&mut self, slot: Option<Slot>) {
        self.states.clear();
        self.links.clear();
        self.array.clear();
        self.table.discard();
        let room = (4096 / size_of::<S>().max(1)).clamp(1, 64);
        self.states.reserve(room);
        self.links.reserve(room);
        (self.first, self.table_first, self.rebuilding) = (0, 0, None);
        self.heap = HeapEstimate::default();
        self.slots = slot.map_or(0, Slot::count);
        self.dense = self.slots > 0 && self.array_words() <= 16 * WORDS_PER_STATE;
        self.array.resize(if self.dense { self.array_words() } else { 0 }, 0);
        self.due = if std::mem::needs_drop::<S>() { 2 } else { room.div_ceil(2) };
    }

    #[inline(always)]
    fn slot_index(&self, state: &S, rules: &impl Rules<S>) -> Option<usize> {
        rules.slot(state).filter(|slot| slot.count() == self.slots)?.index()
    }

    /// The hash of a state's slot, which is quick to take, or else of the state.
    #[inline(always)]
    pub fn hash(&self, state: &S, rules: &impl Rules<S>) -> u64 {
        match self.slot_index(state, rules) {
            Some(index) => hash_of(&index),
            None => hash_of(state),
        }
    }

    #[inline]
    pub fn prefetch(&self, hashes: impl Iterator<Item = u64>) {
        self.table.prefetch(hashes);
    }

    /// Adds a state unless it is there already.
    #[inline(always)]
    pub fn visit(&mut self, state: S, link: L, rules: &impl Rules<S>) -> Seen {
        match self.slot_index(&state, rules) {
            Some(index) if self.dense => self.visit_slot(index, state, link),
            _ => self.visit_aside(state, link, rules),
        }
    }

    #[inline(never)]
    fn visit_aside(&mut self, state: S, link: L, rules: &impl Rules<S>) -> Seen {
        self.visit_hashed(self.hash(&state, rules), state, link, rules)
    }

    #[inline(always)]
    fn visit_slot(&mut self, index: usize, state: S, link: L) -> Seen {
        if Self::NUMBERS {
            let number = &mut self.array[index];
            if let Some(old) = (*number as usize).checked_sub(1) {
                debug_assert!(self.states[old] == state, "two different states have the same slot");
                return Seen::Old(old);
            }
            *number = self.states.len() as u32 + 1;
        } else {
            let word = &mut self.array[index / 32];
            if *word >> (index % 32) & 1 != 0 {
                return Seen::Old(0);
            }
            *word |= 1 << (index % 32);
        }
        self.push(state, link)
    }

    /// As [`Self::visit`], for a state that the array does not hold, whose hash is known.
    #[inline(always)]
    pub fn visit_hashed(&mut self, hash: u64, state: S, link: L, rules: &impl Rules<S>) -> Seen {
        if self.len() - self.table_first >= self.table.crowded() {
            self.grow_table_at_once(rules);
        }
        match self.probe(hash, &state, rules) {
            Ok(number) => Seen::Old(self.table_first + number),
            Err(place) => {
                self.table.put(place, hash, self.len() - self.table_first);
                self.push(state, link)
            }
        }
    }

    #[inline(always)]
    fn push(&mut self, state: S, link: L) -> Seen {
        self.states.push(state);
        self.links.push(link);
        Seen::New(self.len() - 1)
    }

    #[inline(always)]
    fn probe(&self, hash: u64, state: &S, rules: &impl Rules<S>) -> Result<usize, usize> {
        self.table.find(
            hash,
            #[inline(always)]
            |number| {
                let old = &self.states[self.table_first + number];
                debug_assert!(
                    old == state
                        || self
                            .slot_index(old, rules)
                            .is_none_or(|index| Some(index) != self.slot_index(state, rules)),
                    "two different states have the same slot"
                );
                old == state
            },
        )
    }

    /// The number of a state. The store must be `NUMBERED`.
    pub fn find(&self, state: &S, rules: &impl Rules<S>) -> Option<usize> {
        if self.rebuilding.is_some() {
            return self.states.iter().position(|old| old == state);
        }
        match self.slot_index(state, rules) {
            Some(index) if self.dense => (self.array[index] as usize)
                .checked_sub(1)
                .filter(|&old| self.states[old] == *state),
            _ if self.table.size() == 0 => None,
            _ => Some(self.table_first + self.probe(self.hash(state, rules), state, rules).ok()?),
        }
    }

    /// Takes every state out of the index, at a cost in proportion to those it held.
    pub fn forget(&mut self, rules: &impl Rules<S>) {
        if self.dense {
            for number in self.first..self.len() {
                if let Some(index) = self.slot_index(&self.states[number], rules) {
                    self.array[if Self::NUMBERS { index } else { index / 32 }] = 0;
                }
            }
        }
        self.table.discard();
        (self.first, self.table_first) = (self.len(), self.len());
    }

    /// The states from a start to this one.
    pub fn route_to(&self, end: usize) -> Vec<S> {
        let back = || {
            std::iter::successors(Some(end), |&at| {
                Some(self.links[at].parent())
                    .filter(|&parent| parent != NONE)
                    .map(|parent| parent as usize)
            })
        };
        let mut route = Vec::with_capacity(back().count());
        route.extend(back().map(|at| self.states[at].clone()));
        route.reverse();
        route
    }

    /// The first state with the least `distance`.
    pub fn nearest(&self, mut distance: impl FnMut(&S) -> u64) -> Option<usize> {
        (0..self.len()).min_by_key(|&number| distance(&self.states[number]))
    }

    /// Makes room for more states, if that is due. `false`: not done yet, call again before any
    /// other use.
    #[inline(always)]
    pub fn upkeep(&mut self, slice: &Slice, rules: &impl Rules<S>) -> Result<bool, SearchError> {
        if self.len() < self.due { Ok(true) } else { self.make_room(slice, rules) }
    }

    #[inline(never)]
    fn make_room(&mut self, slice: &Slice, rules: &impl Rules<S>) -> Result<bool, SearchError> {
        if self.rebuilding.is_none() {
            self.heap.sample(&self.states);
            slice.afford(self.bytes())?;
            self.grow_vectors(slice)?;
            self.grow_index(slice)?;
        }
        if !self.rebuild(UPKEEP_WORDS, UPKEEP_STATES, rules) {
            return Ok(false);
        }
        let (len, capacity) = (self.len(), self.states.capacity().min(self.links.capacity()));
        // Due a little early, so that the expansion under way still fits.
        self.due = (capacity - (capacity - len) / 8).min(len.saturating_add(self.heap.pace::<S>()));
        if self.table.size() > 0 {
            self.due = self.due.min(self.table_first + self.table.comfortable());
        }
        Ok(true)
    }

    fn grow_vectors(&mut self, slice: &Slice) -> Result<(), SearchError> {
        let (len, capacity) = (self.len(), self.states.capacity().min(self.links.capacity()));
        if len >= MAX_STATES {
            return Err(SearchError::TooManyStates { limit: MAX_STATES });
        }
        if capacity - len > len / 8 + 32 {
            return Ok(());
        }
        let each = size_of::<S>() + size_of::<L>();
        let wish = match len * each {
            ..0x8000 => len * 3 + 64,
            0x8000..0x100_0000 => len,
            _ => len / 3,
        };
        let affordable = capacity - len + (slice.memory - self.bytes()) / each;
        let more = wish.min(affordable).min(MAX_STATES - len);
        if more <= (wish / 16).min(MAX_STATES - len - 1) {
            return Err(slice.out_of_memory());
        }
        self.states.try_reserve_exact(more).map_err(|_| slice.out_of_memory())?;
        self.links.try_reserve_exact(more).map_err(|_| slice.out_of_memory())
    }

    /// Starts a rebuild if the array now pays, or the table is too full.
    fn grow_index(&mut self, slice: &Slice) -> Result<(), SearchError> {
        let words = self.array_words();
        let spare = slice.memory.saturating_sub(self.bytes());
        let array_pays = !self.dense && words > 0 && words / WORDS_PER_STATE <= self.len() * 2;
        if array_pays && words <= spare / 8 && self.array.try_reserve_exact(words).is_ok() {
            self.dense = true;
            self.table.discard();
            self.rebuilding = Some(self.first);
        } else if self.table.size() > 0 && self.len() - self.table_first >= self.table.comfortable()
        {
            let size = Table::size_for(self.len() - self.table_first + 1);
            slice.afford(
                (self.bytes() - self.table.bytes()).saturating_add(size.saturating_mul(4)),
            )?;
            self.table.restart(size).map_err(|_| slice.out_of_memory())?;
            self.rebuilding = Some(self.table_first);
        }
        Ok(())
    }

    /// For a first hashed state, or a state with so many successors that they fill the table.
    #[cold]
    fn grow_table_at_once(&mut self, rules: &impl Rules<S>) {
        if self.table.size() == 0 {
            self.table_first = self.len();
        }
        self.restart_table(self.len() - self.table_first);
        self.rebuilding = Some(self.table_first);
        self.rebuild(usize::MAX, usize::MAX, rules);
        self.due = self.due.min(self.table_first + self.table.comfortable());
    }

    fn restart_table(&mut self, count: usize) {
        if self.table.restart(Table::size_for(count)).is_err() {
            std::alloc::handle_alloc_error(std::alloc::Layout::new::<u32>());
        }
    }

    /// Carries on a rebuild, and tells whether the index is whole.
    fn rebuild(&mut self, words: usize, states: usize, rules: &impl Rules<S>) -> bool {
        let Some(from) = self.rebuilding else { return true };
        if self.dense {
            self.array.resize(self.array_words().min(self.array.len().saturating_add(words)), 0);
        }
        if self.dense && self.array.len() < self.array_words() || !self.table.wipe(words) {
            return false;
        }
        let end = self.len().min(from.saturating_add(states));
        let mut batch = [(0, 0); 32];
        for start in (from..end).step_by(batch.len()) {
            let mut hashed = 0;
            for number in start..end.min(start + batch.len()) {
                match self.slot_index(&self.states[number], rules).filter(|_| self.dense) {
                    Some(index) if Self::NUMBERS => self.array[index] = number as u32 + 1,
                    Some(index) => self.array[index / 32] |= 1 << (index % 32),
                    None => {
                        batch[hashed] = (self.hash(&self.states[number], rules), number);
                        hashed += 1;
                    }
                }
            }
            if hashed > 0 && self.table.size() == 0 {
                self.table_first = batch[0].1;
                self.restart_table(self.len() - self.table_first);
                self.table.wipe(usize::MAX);
            }
            self.table.prefetch(batch[..hashed].iter().map(|&(hash, _)| hash));
            for &(hash, number) in &batch[..hashed] {
                let (Ok(place) | Err(place)) = self.table.find(hash, |_| false);
                self.table.put(place, hash, number - self.table_first);
            }
        }
        self.rebuilding = (end < self.len()).then_some(end);
        self.rebuilding.is_none()
    }
}
