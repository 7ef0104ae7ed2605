//! When the index moves to a larger table or to the array, and how it enters the states again.

use std::hash::Hash;

use super::{Index, SMALL_ARRAY, place_among};
use crate::rules::Rules;
use crate::search::link::{Link, Stored};
use crate::search::mark::Mark;
use crate::search::table::{AHEAD, BUCKET, Table};
use crate::search::{SearchError, Slice, can_allocate};

/// Clearing this many bytes of the array costs about as much as hashing one state.
const BYTES_PER_STATE: usize = 512;
/// So does having the system hand over this many for the first time, which it does a block at a time.
const FRESH_BYTES_PER_STATE: usize = 64;
const BLOCK: usize = 4096;

impl<M: Mark> Index<M> {
    /// The number of states at which the table should grow.
    #[inline]
    pub fn comfortable_until(&self) -> usize {
        if self.table.size() == 0 {
            usize::MAX
        } else {
            self.table_first + self.table.comfortable()
        }
    }

    /// When to [`Self::grow`] next, after this many states.
    #[inline]
    pub fn due(&self, states: usize) -> usize {
        let array_at = (self.array_bytes() / BYTES_PER_STATE).max(self.weigh_at);
        self.comfortable_until().min(if array_at > states { array_at } else { usize::MAX })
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
            self.set.clear();
            self.table.discard();
            self.rebuilding = Some(self.first);
        } else if states >= self.comfortable_until() {
            let (count, held) = (states - self.table_first, held - self.table.bytes());
            // Near the end of the budget it grows less, and leaves half for the states.
            let affordable = slice.memory.saturating_sub(held) / 2 / BUCKET;
            let size = Table::size_for::<S>(count).min(affordable.max(Table::least_for(count)));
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
            let tick = self.ticks.of(number);
            let place = place_among(self.slots, rules.slot_at(tick, state))?;
            Some(
                (self.ticks.cycle.phase(tick) as usize * self.slots + place) * size_of::<M>()
                    / BLOCK,
            )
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
        self.start_table::<S>(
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

    fn start_table<S>(&mut self, first: usize, states: usize) {
        self.table_first = first;
        if self.table.restart(Table::size_for::<S>(states - first), true).is_none() {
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
            (from, states.len().min(from.saturating_add(most)), [(0, 0); 8 * AHEAD]);
        while at < end {
            let until = self.ticks.layer_end(at).unwrap_or(end).min(end).min(at + batch.len());
            let (tick, mut hashed) = (self.ticks.of(at), 0);
            let page = self.ticks.cycle.phase(tick);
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
                self.start_table::<S>(batch[0].1, states.len());
            }
            let mut buckets = self.table.buckets_mut();
            let mut early = batch[..hashed].iter().map(|&(hash, _)| hash);
            early.by_ref().take(AHEAD).for_each(|hash| buckets.prefetch(hash));
            for &(hash, number) in &batch[..hashed] {
                buckets.prefetch(early.next().unwrap_or(hash));
                buckets.add(hash, number);
            }
            at = until;
        }
        self.rebuilding = (end < states.len()).then_some(end);
        self.rebuilding.is_none()
    }
}
