//! The states that a [depth-first walk](super::preorder) has entered, as its inner loop needs them.

use std::hash::Hash;

use super::hashed::{Page, enter};
use super::link::Stored;
use super::mark::NumberedFirst;
use super::store::{Found, Store};
use super::table::{Bucket, Buckets};
use crate::rules::{Rules, is_plain};

pub(super) trait Seen<S> {
    fn stored(&self) -> Stored<'_, S, u32>;

    /// Whether a successor has been entered, if that is cheap to tell. A probe of the table now would seldom
    /// spare the one when the state's turn comes.
    fn is_known(&self, state: &S, rules: &impl Rules<S>) -> Option<bool>;

    /// Stores a state, and tells whether it is new.
    fn enter(&mut self, state: S, parent: u32, rules: &impl Rules<S>) -> bool;
}

impl<S: Clone + Eq + Hash> Seen<S> for &mut Store<S, u32, NumberedFirst> {
    #[inline(always)]
    fn stored(&self) -> Stored<'_, S, u32> {
        Store::stored(self)
    }

    #[inline(always)]
    fn is_known(&self, state: &S, rules: &impl Rules<S>) -> Option<bool> {
        if self.index.dense { Some(self.contains(state, rules)) } else { None }
    }

    #[inline(always)]
    fn enter(&mut self, state: S, parent: u32, rules: &impl Rules<S>) -> bool {
        matches!(self.visit(state, parent, rules), Found::New(_))
    }
}

/// The parts of a store that hashes every state and has room, which stay in registers.
pub(super) struct InTable<'a, S, H> {
    pub buckets: Buckets<&'a mut [Bucket]>,
    pub page: Page<'a, true>,
    pub hash: H,
    pub states: &'a mut Vec<S>,
    pub links: &'a mut Vec<u32>,
}

impl<S: Eq, H: Fn(&S) -> u64> Seen<S> for InTable<'_, S, H> {
    #[inline(always)]
    fn stored(&self) -> Stored<'_, S, u32> {
        Stored::new(self.states, self.links)
    }

    #[inline(always)]
    fn is_known(&self, state: &S, _: &impl Rules<S>) -> Option<bool> {
        if is_plain::<S>() {
            self.buckets.prefetch_all(std::iter::once(state).map(&self.hash));
        }
        None
    }

    #[inline(always)]
    fn enter(&mut self, state: S, parent: u32, _: &impl Rules<S>) -> bool {
        let entry = (&state, parent, (self.hash)(&state));
        let is_new = enter(&mut self.buckets, self.page, entry, self.states, self.links);
        if is_new {
            self.states.push(state);
            self.links.push(parent);
        }
        is_new
    }
}
