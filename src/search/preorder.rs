//! The walk behind `depth_first`. States are stored in the order they are handed out, so it can run
//! a little ahead of the caller, in a tight loop.

use std::hash::Hash;
use std::task::Poll;

use super::hashed::Page;
use super::heap::stack_heap_bytes;
use super::link::Stored;
use super::mark::NumberedFirst;
use super::seen::{InTable, Seen};
use super::store::Store;
use super::{NONE, Search, SearchError, Slice, Visit};
use crate::rules::Rules;

pub(super) struct Preorder<S> {
    pub store: Store<S, u32, NumberedFirst>,
    ahead: Ahead<S>,
    /// The next state to hand out.
    next: usize,
}

/// Where the walk has got to.
struct Ahead<S> {
    /// States with their parents and depths.
    stack: Vec<(S, u32, u32)>,
    /// The depths of the last few stored states.
    depths: Vec<u32>,
    /// The depth of the last stored state, until it is expanded.
    unexpanded: Option<u32>,
}

impl<S: Clone + Eq + Hash> Preorder<S> {
    pub fn new<R: Rules<S>>(search: &Search<R, S>) -> Self {
        let mut store = Store::default();
        store.reset(search.first_slot(&search.rules));
        let stack = search.starts().rev().map(|start| (start.clone(), NONE, 0)).collect();
        Self { store, ahead: Ahead { stack, depths: Vec::new(), unexpanded: None }, next: 0 }
    }

    #[inline]
    pub fn advance(
        &mut self,
        rules: &impl Rules<S>,
        slice: &mut Slice,
    ) -> Result<Poll<Option<Visit<S>>>, SearchError> {
        if self.next == self.store.len() && self.run_ahead(rules, slice)?.is_pending() {
            return Ok(Poll::Pending);
        }
        let depths = &self.ahead.depths;
        let visit = self.store.states.get(self.next).map(|state| Visit {
            state: state.clone(),
            distance: depths[depths.len() - (self.store.len() - self.next)].into(),
        });
        self.next += 1;
        Ok(Poll::Ready(visit))
    }

    /// Stores more states, unless there are none.
    #[inline(never)]
    fn run_ahead(
        &mut self,
        rules: &impl Rules<S>,
        slice: &mut Slice,
    ) -> Result<Poll<()>, SearchError> {
        let Self { store, ahead, .. } = self;
        let stack = &ahead.stack;
        let owned = stack_heap_bytes(stack.iter().rev().map(|top| &top.0), stack.len());
        let stacked = 2 * stack.len() * size_of::<(S, u32, u32)>() + owned;
        slice.afford(stacked + store.bytes())?;
        if !slice.holding(stacked, |slice| store.upkeep(slice, rules))?
            || ahead.unexpanded.is_some() && slice.left == 0
        {
            return Ok(Poll::Pending);
        }
        let most = store.room().min(store.len() / 4).clamp(1, 256);
        let Store { states, links, index, .. } = store;
        // Debug builds go by the store, which checks slots.
        if index.dense || index.is_bare() || cfg!(debug_assertions) {
            ahead.walk(store, rules, most, &mut slice.left);
        } else {
            let (hash, buckets) = (index.hasher(rules), index.table.buckets_mut());
            let seen = InTable { buckets, page: Page(&index.ticks), hash, states, links };
            ahead.walk(seen, rules, most, &mut slice.left);
        }
        Ok(Poll::Ready(()))
    }
}

impl<S: Eq> Ahead<S> {
    /// Enters up to `most` states, with the expansions that are `left`. It stops once the stack should be
    /// weighed again.
    #[inline(never)]
    fn walk(&mut self, mut seen: impl Seen<S>, rules: &impl Rules<S>, most: usize, left: &mut u64) {
        let Self { stack, depths, unexpanded } = self;
        let weigh_at = stack.len() + 256;
        depths.clear();
        loop {
            // The first successor's turn comes at once, so it stays off the stack.
            let mut first = None;
            if let Some(depth) = unexpanded.take() {
                let Stored { states, links } = seen.stored();
                let (at, below) = (states.len() - 1, stack.len());
                let undone = states.get(links[at] as usize);
                rules.expand(
                    &states[at],
                    None,
                    #[inline(always)]
                    |_, next, _| {
                        if seen.is_known(&next, rules).unwrap_or_else(|| undone == Some(&next)) {
                            return;
                        }
                        let entry = (next, at as u32, depth + 1);
                        if first.is_none() { first = Some(entry) } else { stack.push(entry) }
                    },
                );
                stack[below..].reverse();
                *left -= 1;
            }
            let depth = loop {
                let Some((state, parent, depth)) = first.take().or_else(|| stack.pop()) else {
                    return;
                };
                if seen.enter(state, parent, rules) {
                    break depth;
                }
            };
            depths.push(depth);
            *unexpanded = Some(depth);
            if depths.len() == most || *left == 0 || stack.len() > weigh_at {
                return;
            }
        }
    }
}
