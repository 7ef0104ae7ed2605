//! The visited states, in the order they were found. One vector is the queue, the parent table and,
//! with its [`Index`], the set.
//!
//! Growing happens in [`Store::upkeep`], between expansions, where it can be refused, cut into
//! slices and resumed.

use std::hash::Hash;

use super::batch::{Batch, is_plain};
use super::heap::HeapEstimate;
use super::index::{Index, place_among};
use super::table::{Bucket, Buckets};
use super::{NONE, SearchError, Slice};
use crate::rules::{Cycle, Rules, Slot};

/// The most states that one search can hold.
pub(super) const MAX_STATES: usize = 1 << 30;
/// How many states one call of `upkeep` indexes.
const UPKEEP_STATES: usize = 1 << 13;

/// What an engine keeps beside each state.
pub(super) trait Link: Copy + Default {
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

#[derive(Clone, Debug)]
pub(super) struct Store<S, L, const NUMBERED: bool> {
    pub states: Vec<S>,
    pub links: Vec<L>,
    pub index: Index<NUMBERED>,
    /// At this many states, `upkeep` is due.
    due: usize,
    heap: HeapEstimate,
    hashes: Vec<u64>,
}

impl<S, L, const NUMBERED: bool> Default for Store<S, L, NUMBERED> {
    #[inline]
    fn default() -> Self {
        Self {
            states: Vec::new(),
            links: Vec::new(),
            index: Index::default(),
            due: 0,
            heap: HeapEstimate::default(),
            hashes: Vec::new(),
        }
    }
}

impl<S, L, const NUMBERED: bool> Store<S, L, NUMBERED> {
    #[inline]
    pub fn len(&self) -> usize {
        self.states.len()
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.states.capacity() * size_of::<S>()
            + self.links.capacity() * size_of::<L>()
            + self.index.bytes()
            + self.heap.bytes
    }

    /// How many more states may come before [`Self::upkeep`] is due.
    #[inline]
    pub fn room(&self) -> usize {
        self.due.saturating_sub(self.len())
    }
}

impl<S: Clone + Eq + Hash, L: Link, const NUMBERED: bool> Store<S, L, NUMBERED> {
    /// Empties the store but keeps its memory. `slot` is that of a typical state.
    #[inline]
    pub fn reset(&mut self, slot: Option<Slot>) {
        self.reset_for(slot, Cycle::every(1));
    }

    /// As [`Self::reset`], for a world that changes.
    #[inline]
    pub fn reset_for(&mut self, slot: Option<Slot>, cycle: Cycle) {
        self.states.clear();
        self.links.clear();
        self.index.reset(slot, cycle);
        let room = (1000 / size_of::<S>().max(size_of::<L>())).clamp(1, 120);
        self.states.reserve(room);
        self.links.reserve(room);
        self.heap = HeapEstimate::default();
        self.due = if std::mem::needs_drop::<S>() { 2 } else { room - room / 4 };
    }

    /// Adds a state unless it is there already.
    #[inline(always)]
    pub fn visit(&mut self, state: S, link: L, rules: &impl Rules<S>) -> Seen {
        match place_among(self.index.slots, rules.slot(&state)) {
            Some(place) if self.index.dense => self.visit_slot(place, state, link),
            _ => self.visit_aside(state, link, rules),
        }
    }

    #[inline(never)]
    fn visit_aside(&mut self, state: S, link: L, rules: &impl Rules<S>) -> Seen {
        self.visit_hashed(self.index.hash(&state, rules), state, link, rules)
    }

    #[inline(always)]
    fn visit_slot(&mut self, place: usize, state: S, link: L) -> Seen {
        if Index::<NUMBERED>::NUMBERS {
            let number = &mut self.index.page_mut()[place];
            if let Some(old) = (*number as usize).checked_sub(1) {
                debug_assert!(self.states[old] == state, "two different states have the same slot");
                return Seen::Old(old);
            }
            *number = self.states.len() as u32 + 1;
        } else if !mark(self.index.page_mut(), place) {
            return Seen::Old(0);
        }
        self.push(state, link)
    }

    #[inline(always)]
    fn visit_hashed(&mut self, hash: u64, state: S, link: L, rules: &impl Rules<S>) -> Seen {
        if self.index.is_crowded(self.len()) {
            self.index.grow_at_once(&self.states, rules);
            self.due = self.due.min(self.index.comfortable_until());
        }
        match self.index.probe(hash, &state, &self.states, rules) {
            Ok(number) => Seen::Old(number),
            Err(place) => {
                self.index.table.buckets_mut().put(place, hash, self.states.len());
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

    /// Makes a batch of successors. See [`Batch::gather`].
    #[inline(always)]
    pub fn gather<'a>(
        &'a self,
        batch: &mut Batch<S, L>,
        rules: &impl Rules<S>,
        sources: impl Iterator<Item = Option<(&'a S, L)>> + Clone,
        link: impl Fn(L, u64) -> L,
    ) -> usize {
        let (states, links) = (&self.states[..], &self.links[..]);
        if self.index.dense || !self.index.is_still() {
            batch.gather(rules, sources, self.room(), link, |_| None)
        } else {
            batch.gather(rules, sources, self.room(), link, move |link| {
                states.get(links[link.parent() as usize].parent() as usize)
            })
        }
    }

    /// Adds the new states of a batch. In a `NUMBERED` store, `visited` is called for those, and at
    /// least for the old ones whose stored link does not beat theirs.
    #[inline(always)]
    pub fn visit_batch(
        &mut self,
        batch: &mut Batch<S, L>,
        rules: &impl Rules<S>,
        beats: impl Fn(L, L) -> bool,
        mut visited: impl FnMut(&mut Self, Seen, L),
    ) {
        if self.index.dense {
            self.sift(batch, rules, beats);
            return batch.drain(
                #[inline(always)]
                |_, state, link| {
                    let seen = self.visit(state, link, rules);
                    visited(self, seen, link);
                },
            );
        }
        // Reading all the buckets first makes their cache misses overlap.
        let mut hashes = std::mem::take(&mut self.hashes);
        hashes.clear();
        hashes.extend(batch.states().iter().map(
            #[inline(always)]
            |state| self.index.hash(state, rules),
        ));
        self.index.table.buckets().prefetch(hashes.iter().copied());
        let is_simple = !NUMBERED && !cfg!(debug_assertions) && self.index.is_still();
        if is_simple && !self.index.is_crowded(self.len() + hashes.len()) {
            add_hashed(
                self.index.table.buckets_mut(),
                batch,
                &hashes,
                &mut self.states,
                &mut self.links,
            );
        }
        batch.drain(
            #[inline(always)]
            |place, state, link| {
                let seen = self.visit_hashed(hashes[place], state, link, rules);
                visited(self, seen, link);
            },
        );
        self.hashes = hashes;
    }

    /// Drops most of the known states without a branch. Debug builds check each slot instead.
    #[inline(always)]
    fn sift(
        &mut self,
        batch: &mut Batch<S, L>,
        rules: &impl Rules<S>,
        beats: impl Fn(L, L) -> bool,
    ) {
        if !is_plain::<S>() || cfg!(debug_assertions) {
            return;
        }
        let (slots, links) = (self.index.slots, &self.links[..]);
        let kept = batch.sift(
            self.index.page_mut(),
            #[inline(always)]
            move |array, state, link| {
                let place = place_among(slots, rules.slot(state))?;
                if !NUMBERED {
                    return Some(mark(array, place));
                }
                let number = array[place] as usize;
                Some((number == 0) | !beats(links[number.saturating_sub(1)], link))
            },
        );
        if !NUMBERED {
            batch.move_front(kept, &mut self.states, &mut self.links);
        }
    }

    /// The number of a state. The store must be `NUMBERED`.
    #[inline]
    pub fn find(&self, state: &S, rules: &impl Rules<S>) -> Option<usize> {
        let index = &self.index;
        match place_among(index.slots, rules.slot(state)) {
            _ if !index.is_whole() => self.states.iter().position(|old| old == state),
            Some(place) if index.dense => (index.page()[place] as usize)
                .checked_sub(1)
                .filter(|&old| self.states[old] == *state),
            _ if index.table.size() == 0 => None,
            _ => index.probe(index.hash(state, rules), state, &self.states, rules).ok(),
        }
    }

    /// The states from a start to this one.
    pub fn route_to(&self, end: usize) -> Vec<S> {
        let parent = |&at: &usize| {
            Some(self.links[at].parent())
                .filter(|&parent| parent != NONE)
                .map(|parent| parent as usize)
        };
        let back = std::iter::successors(Some(end), parent);
        let mut route = Vec::with_capacity(back.clone().count());
        route.extend(back.map(|at| self.states[at].clone()));
        route.reverse();
        route
    }

    /// The first state with the least `distance`, which is given its number too.
    pub fn nearest(&self, mut distance: impl FnMut(usize, &S) -> u64) -> Option<usize> {
        (0..self.len()).min_by_key(|&number| distance(number, &self.states[number]))
    }

    /// Makes room for more states, if that is due. `false`: not done yet, call again before any
    /// other use.
    #[inline(always)]
    pub fn upkeep(&mut self, slice: &Slice, rules: &impl Rules<S>) -> Result<bool, SearchError> {
        if self.len() < self.due { Ok(true) } else { self.make_room(slice, rules) }
    }

    #[inline(never)]
    fn make_room(&mut self, slice: &Slice, rules: &impl Rules<S>) -> Result<bool, SearchError> {
        if self.index.is_whole() {
            self.heap.count(&self.states);
            slice.afford(self.bytes())?;
            self.grow_vectors(slice)?;
            self.index.grow(self.len(), self.bytes(), slice)?;
        }
        if !self.index.rebuild(UPKEEP_STATES, &self.states, rules) {
            return Ok(false);
        }
        // Due a little early, so that the expansion under way still fits.
        let spare = self.spare() - self.spare() / 8;
        self.due =
            self.index.comfortable_until().min(self.len() + spare.min(self.heap.pace::<S>()));
        Ok(true)
    }

    fn spare(&self) -> usize {
        self.states.capacity().min(self.links.capacity()) - self.len()
    }

    fn grow_vectors(&mut self, slice: &Slice) -> Result<(), SearchError> {
        let (len, each) = (self.len(), size_of::<S>() + size_of::<L>());
        if len >= MAX_STATES {
            return Err(SearchError::TooManyStates { limit: MAX_STATES });
        }
        if self.spare() > len / 3 || self.spare() > len / 8 && len > 1000 {
            return Ok(());
        }
        let wish = match len * each {
            ..0x8000 => len * 4 + 64,
            0x8000..0x100_0000 => len,
            _ => len / 3,
        };
        let more =
            wish.min(self.spare() + (slice.memory - self.bytes()) / each).min(MAX_STATES - len);
        if more <= (wish / 16).min(MAX_STATES - len - 1) {
            return Err(slice.out_of_memory());
        }
        self.states.try_reserve_exact(more).map_err(|_| slice.out_of_memory())?;
        self.links.try_reserve_exact(more).map_err(|_| slice.out_of_memory())
    }
}

/// Moves the new states of a batch into a store whose table has room for them all.
#[inline(never)]
fn add_hashed<S: Clone + Eq, L: Link>(
    mut buckets: Buckets<&mut [Bucket]>,
    batch: &mut Batch<S, L>,
    hashes: &[u64],
    states: &mut Vec<S>,
    links: &mut Vec<L>,
) {
    batch.drain(
        #[inline(always)]
        |at, state, link| {
            if let Err(place) = buckets.find(hashes[at], |number| states[number] == state) {
                buckets.put(place, hashes[at], states.len());
                states.push(state);
                links.push(link);
            }
        },
    );
}

/// Sets a bit, and tells whether it was clear.
#[inline(always)]
fn mark(bits: &mut [u32], place: usize) -> bool {
    let (word, bit) = (&mut bits[place / 32], 1 << (place % 32));
    std::mem::replace(word, *word | bit) & bit == 0
}
