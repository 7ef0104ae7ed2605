//! The states of a route that grows and shrinks at one end, with a hash index that does the same.
//!
//! Each state is linked to the one before it in its bucket. The last state is always the head of its
//! bucket, so taking it off is one store.

use std::hash::Hash;

use super::table::{hash_of, home_among};
use crate::rules::is_plain;

const NO_STATE: u32 = u32::MAX;

pub(super) struct Trail<S> {
    states: Vec<S>,
    /// For each hashed state, its hash and the place here of the one before it in its bucket.
    links: Vec<(u32, u32)>,
    heads: Vec<u32>,
}

impl<S: Eq + Hash> Trail<S> {
    /// The most that it takes for each state, without what the state owns.
    pub const BYTES: usize = 2 * size_of::<S>() + 32;
    /// The first states are only compared, which for large ones is quicker than hashing.
    const UNHASHED: usize = if is_plain::<S>() { 0 } else { 12 };

    pub fn new() -> Self {
        Self { states: Vec::new(), links: Vec::new(), heads: vec![NO_STATE; 256] }
    }

    #[inline(always)]
    pub fn states(&self) -> &[S] {
        &self.states
    }

    /// The hash by which to [`Self::push`] a state at this length, unless it is on the trail.
    #[inline(always)]
    pub fn admit(&self, state: &S) -> Option<u32> {
        let Some((first, hashed)) = self.states.split_at_checked(Self::UNHASHED) else {
            return (!self.states.contains(state)).then_some(0);
        };
        let hash = (hash_of(state, 0) >> 32) as u32;
        let mut at = self.heads[self.home(hash)] as usize;
        while let Some(&(other, before)) = self.links.get(at) {
            if other == hash && hashed[at] == *state {
                return None;
            }
            at = before as usize;
        }
        (!first.contains(state)).then_some(hash)
    }

    /// The trail holds fewer than 2³¹ states.
    #[inline(always)]
    pub fn push(&mut self, state: S, hash: u32) {
        if 2 * self.links.len() >= self.heads.len() {
            self.grow();
        }
        self.states.push(state);
        if self.states.len() > Self::UNHASHED {
            self.link(hash);
        }
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        while self.links.len() > len.saturating_sub(Self::UNHASHED)
            && let Some((hash, before)) = self.links.pop()
        {
            let home = self.home(hash);
            self.heads[home] = before;
        }
        self.states.truncate(len);
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        home_among(self.heads.len(), u64::from(hash) << 32)
    }

    #[inline(always)]
    fn link(&mut self, hash: u32) {
        let home = self.home(hash);
        let before = std::mem::replace(&mut self.heads[home], self.links.len() as u32);
        self.links.push((hash, before));
    }

    #[cold]
    fn grow(&mut self) {
        self.heads = vec![NO_STATE; 2 * self.heads.len()];
        std::mem::take(&mut self.links).into_iter().for_each(|(hash, _)| self.link(hash));
    }
}
