//! The walk behind `depth_first`. States are stored in the order they are handed out, so it can run
//! a little ahead of the caller, in a tight loop.

use std::hash::Hash;
use std::task::Poll;

use super::heap::stack_heap_bytes;
use super::mark::NumberedFirst;
use super::store::{Found, Store};
use super::{NONE, Search, SearchError, Slice, Visit};
use crate::rules::Rules;

pub(super) struct Preorder<S> {
    pub store: Store<S, u32, NumberedFirst>,
    /// States with their parents and depths.
    stack: Vec<(S, u32, u32)>,
    /// The depths of the last few stored states.
    depths: Vec<u32>,
    /// The depth of the last stored state, until it is expanded.
    unexpanded: Option<u32>,
    /// The next state to hand out.
    next: usize,
}

impl<S: Clone + Eq + Hash> Preorder<S> {
    pub fn new<R: Rules<S>>(search: &Search<R, S>) -> Self {
        let mut store = Store::default();
        store.reset(search.first_slot(&search.rules));
        let stack = search.starts().rev().map(|start| (start.clone(), NONE, 0)).collect();
        Self { store, stack, depths: Vec::new(), unexpanded: None, next: 0 }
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
        let visit = self.store.states.get(self.next).map(|state| Visit {
            state: state.clone(),
            distance: self.depths[self.depths.len() - (self.store.len() - self.next)].into(),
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
        let Self { store, stack, depths, .. } = self;
        let owned = stack_heap_bytes(stack.iter().rev().map(|top| &top.0), stack.len());
        let stacked = 2 * stack.len() * size_of::<(S, u32, u32)>() + owned;
        slice.afford(stacked + store.bytes())?;
        if !slice.holding(stacked, |slice| store.upkeep(slice, rules))?
            || self.unexpanded.is_some() && slice.left == 0
        {
            return Ok(Poll::Pending);
        }
        let mut latest = self.unexpanded;
        depths.clear();
        let (most, weigh_at) = (store.room().min(store.len() / 4).clamp(1, 256), stack.len() + 256);
        loop {
            if let Some(depth) = latest {
                let (at, below) = (store.len() - 1, stack.len());
                let undone = store.states.get(store.links[at] as usize);
                rules.expand(
                    &store.states[at],
                    None,
                    #[inline(always)]
                    |_, next, _| {
                        // A probe now would seldom spare the one when the state comes off the stack.
                        let is_known = match store.index.dense {
                            true => store.contains(&next, rules),
                            false => undone == Some(&next),
                        };
                        if !is_known {
                            stack.push((next, at as u32, depth + 1));
                        }
                    },
                );
                stack[below..].reverse();
                slice.left -= 1;
            }
            latest = std::iter::from_fn(|| stack.pop()).find_map(|(state, parent, depth)| {
                matches!(store.visit(state, parent, rules), Found::New(_)).then_some(depth)
            });
            depths.extend(latest);
            if latest.is_none() || depths.len() == most || slice.left == 0 || stack.len() > weigh_at
            {
                self.unexpanded = latest;
                return Ok(Poll::Ready(()));
            }
        }
    }
}
