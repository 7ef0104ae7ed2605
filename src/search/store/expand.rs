//! The choice of the loop that expands an engine's states, by how many there are and how they are indexed.

use std::hash::Hash;

use super::Store;
use crate::rules::{Rules, is_plain};
use crate::search::batch::{Batch, Limits, PLACES, Sources};
use crate::search::hashed::{Page, add_batch, add_singly, is_orphan};
use crate::search::link::{Link, Stored};
use crate::search::mark::Mark;
use crate::search::recent::{keeps_recent, make_places};
use crate::search::screen::WIDE;

/// Below this many states, a batch would not repay setting it up.
const FEW: usize = 48;

impl<S: Clone + Eq + Hash, L: Link, M: Mark> Store<S, L, M> {
    /// Whether there are so few states, and no table, that [`Self::expand_many`] would get nowhere.
    #[inline(always)]
    pub fn is_tiny(&self) -> bool {
        is_plain::<S>() && self.len() < FEW && self.index.table.size() == 0
    }

    /// Expands some of the sources with the result that [`Self::visit`] would give, as a batch unless
    /// they `are_few`.
    ///
    /// With an array of slots, that is only for links with a cost; [`sweep`](crate::search::sweep) does
    /// the rest. Where it gets nowhere, the caller must expand the next source by itself, as it must one
    /// with a successor that costs `limit` or more.
    #[inline(always)]
    pub fn expand_many<const STILL: bool>(
        &mut self,
        batch: &mut Batch<S, L>,
        rules: &impl Rules<S>,
        sources: &mut impl Sources<L>,
        limit: u64,
        are_few: bool,
    ) {
        let is_wide = self.is_wide && !self.index.dense && !cfg!(debug_assertions);
        if is_plain::<S>() && (are_few || is_wide || self.len() < FEW) {
            return self.expand_few::<STILL>(rules, sources, limit);
        }
        let stored = Stored::new(&self.states, &self.links);
        let limits = Limits { states: self.room().max(1), cost: limit };
        if !self.index.dense {
            if keeps_recent::<S, L>() {
                let first = self.index.ticks.last().map_or(0, |(first, _)| first);
                make_places(&mut self.recent, &self.states[first..]);
            }
            batch.gather::<M, STILL>(rules, stored, sources, limits, &mut self.recent);
            let (known, links) = (self.len(), batch.get().links);
            let (count, last) = (links.len(), links.last_chunk::<WIDE>());
            let ends_wide = last.is_some_and(|last| last[0].parent() == last[WIDE - 1].parent());
            self.is_wide = count == 0;
            self.visit_batch::<STILL>(batch, rules);
            if is_plain::<S>() && ends_wide {
                self.note_wide::<STILL>(count, known);
            }
        } else if L::HAS_COST && is_plain::<S>() && !cfg!(debug_assertions) {
            batch.contest(rules, stored, sources, limits, self.index.page_mut());
            batch.append_to(&mut self.states, &mut self.links);
        }
    }

    /// As [`Self::expand_many`] with no batch, if there is a table.
    #[inline(always)]
    pub fn expand_few<const STILL: bool>(
        &mut self,
        rules: &impl Rules<S>,
        sources: &mut impl Sources<L>,
        limit: u64,
    ) {
        let Self { states, links, index, screen, .. } = self;
        if cfg!(debug_assertions) || index.dense || index.is_bare() {
            return;
        }
        let (known, hash) = (states.len(), index.hasher(rules));
        let limits = Limits { states: self.due.min(index.comfortable_until()), cost: limit };
        let (buckets, page) = (index.table.buckets_mut(), Page::<STILL>(&index.ticks));
        let add = if STILL && self.is_wide && screen.pays(known) {
            screen.update(Stored::new(states, links));
            add_singly::<S, L, M, STILL, true>
        } else {
            add_singly::<S, L, M, STILL, false>
        };
        let last = add(buckets, (page, screen), hash, rules, sources, limits, (states, links));
        // With none, every source may have been beaten.
        self.is_wide &= last == 0;
        if last >= WIDE {
            self.note_wide::<STILL>(last, known);
        }
    }

    /// Notes that wide sources had this many successors, since there were `known` states.
    #[inline]
    fn note_wide<const STILL: bool>(&mut self, successors: usize, known: usize) {
        self.screen.repeats += successors.saturating_sub(self.len() - known);
        self.is_wide = successors > PLACES || STILL && self.screen.pays(self.len());
    }

    /// Adds the new states of a batch to the table.
    #[inline(always)]
    fn visit_batch<const STILL: bool>(&mut self, batch: &mut Batch<S, L>, rules: &impl Rules<S>) {
        let mut hashes = std::mem::take(&mut self.hashes);
        hashes.clear();
        hashes.extend(batch.get().states.iter().map(
            #[inline(always)]
            |state| self.index.hash(state, rules),
        ));
        let known = self.len();
        if !cfg!(debug_assertions) && !self.index.is_crowded(self.len() + hashes.len()) {
            add_batch(
                self.index.table.buckets_mut(),
                Page::<STILL>(&self.index.ticks),
                batch,
                &hashes,
                self.is_mixed,
                &mut self.states,
                &mut self.links,
            );
        } else {
            self.index.table.buckets().prefetch_all(hashes.iter().copied());
            batch.drain(
                #[inline(always)]
                |place, state, link| {
                    if !is_orphan(link, &self.links) {
                        self.visit_hashed(hashes[place], state, link, rules);
                    }
                },
            );
        }
        let new = self.len() - known;
        self.is_mixed = 6 * new.min(hashes.len() - new) > hashes.len();
        self.hashes = hashes;
    }
}
