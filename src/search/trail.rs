//! The states of a route that grows and shrinks at one end, with a hash index that does the same.
//!
//! Each state is linked to the one before it in its bucket. The last state is always the head of its
//! bucket, so taking it off is one store.

use std::hash::Hash;

use super::table::{hash_of, home_among};

const NO_STATE: usize = usize::MAX;

pub(super) struct Trail<S> {
    states: Vec<S>,
    /// For each state, its hash and the number of the state before it in its bucket.
    links: Vec<(u64, usize)>,
    heads: Vec<usize>,
}

impl<S: Eq + Hash> Trail<S> {
    /// About what it takes for each state, beside the state.
    pub const BYTES: usize = 12 * size_of::<usize>();

    pub fn new() -> Self {
        Self { states: Vec::new(), links: Vec::new(), heads: vec![NO_STATE; 128] }
    }

    #[inline(always)]
    pub fn states(&self) -> &[S] {
        &self.states
    }

    /// The hash by which to [`Self::push`] a state, unless it is on the trail.
    #[inline(always)]
    pub fn admit(&self, state: &S) -> Option<u64> {
        let hash = hash_of(state, 0);
        let mut at = self.heads[home_among(self.heads.len(), hash)];
        while let Some(&(other, before)) = self.links.get(at) {
            if other == hash && self.states[at] == *state {
                return None;
            }
            at = before;
        }
        Some(hash)
    }

    #[inline(always)]
    pub fn push(&mut self, state: S, hash: u64) {
        if 4 * self.links.len() >= self.heads.len() {
            self.grow();
        }
        self.states.push(state);
        self.link(hash);
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        while self.links.len() > len
            && let Some((hash, before)) = self.links.pop()
        {
            let home = home_among(self.heads.len(), hash);
            self.heads[home] = before;
        }
        self.states.truncate(len);
    }

    #[inline(always)]
    fn link(&mut self, hash: u64) {
        let home = home_among(self.heads.len(), hash);
        let before = std::mem::replace(&mut self.heads[home], self.links.len());
        self.links.push((hash, before));
    }

    #[cold]
    fn grow(&mut self) {
        self.heads = vec![NO_STATE; 2 * self.heads.len()];
        std::mem::take(&mut self.links).into_iter().for_each(|(hash, _)| self.link(hash));
    }
}
