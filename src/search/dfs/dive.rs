//! One pass of depth-first search, or a slice of it.
//!
//! One stack holds the states that wait their turn, and another the path, so depth is no limit.

use std::hash::Hash;
use std::task::Poll;

use super::Dfs;
use super::descent::Limits;
use super::memo::Label;
use super::node::{Node, Waiting};
use crate::rules::Rules;
use crate::search::{Search, SearchError, Slice};

impl<S: Clone + Eq + Hash, M: Clone> Dfs<S, M> {
    /// Keeps the route along the path to the state on top of the stack.
    fn keep_route(&mut self, bound: u64) {
        self.best.keep(&self.path, self.waiting.last().map(|node| node.state.clone()), bound);
    }

    /// Takes the goal on top of the stack. From now on only a cheaper one matters.
    #[cold]
    fn take_goal(&mut self, cost: u64) {
        self.keep_route(0);
        self.passes.beat(cost);
        (self.best_cost, self.done) = (Some(cost), cost <= self.passes.floor);
        self.waiting.truncate(if self.done { 0 } else { self.waiting.len() - 1 });
    }

    /// Expands up to `most` states, and tells whether the stack is empty. `Pending`: the table needs
    /// more time.
    #[inline(never)]
    pub(super) fn dive<R: Rules<S, Move = M>>(
        &mut self,
        search: &Search<R, S>,
        most: u64,
        slice: &Slice,
    ) -> Result<Poll<bool>, SearchError> {
        let (rules, stop, deepest) =
            (&search.rules, self.expansions + most, search.max_moves.unwrap_or(u64::MAX));
        // The stack is weighed whenever it has grown by an eighth and a little more.
        let held = self.waiting.len() + self.path.len();
        let weigh_at = held + held / 8 + (1 << 16) / size_of::<Waiting<S, M>>() + 1;
        let most_waiting = (slice.memory / size_of::<Waiting<S, M>>()).max(weigh_at + (1 << 12));
        let limits = Limits {
            stop_at: stop,
            too_deep: deepest.min(u32::MAX.into()) as u32,
            most_waiting,
            slice: *slice,
        };
        while let Some(node) = self.waiting.last() {
            let (depth, cost, bound, is_free) =
                (node.depth as usize, node.cost, node.bound, node.is_free);
            self.path.truncate(depth);
            self.best.leave_at(depth);
            self.memo.check_slot(&node.state, rules);
            let least = cost.saturating_add(bound);
            if !self.passes.allows(least, bound) {
                self.waiting.pop();
                continue;
            }
            if rules.is_goal(&node.state) {
                self.take_goal(cost);
                continue;
            }
            if bound < self.best.bound {
                self.keep_route(bound);
            }
            if depth as u64 == deepest {
                let is_scout = least > self.passes.ceiling;
                self.cut_off |= !is_scout;
                self.waiting.pop();
                if !is_scout && !std::mem::replace(&mut self.passes.counts_moves, true) {
                    self.forget(search);
                    self.start_pass(search);
                    return Ok(Poll::Ready(false));
                }
                continue;
            }
            if self.expansions == stop || self.waiting.len() + depth > weigh_at {
                return Ok(Poll::Ready(false));
            }
            self.free_moves |= is_free;
            self.memo.wake(self.expansions, self.passes.is_bushy());
            if self.wants_table(least, depth as u32) {
                match self.look_up(self.passes.label(cost, depth as u32), search, slice) {
                    Poll::Pending => return Ok(Poll::Pending),
                    Poll::Ready(false) => continue,
                    Poll::Ready(true) => {}
                }
            }
            self.expand(search, limits);
            if self.waiting.len() > most_waiting {
                self.start_pass(search);
                return Err(slice.out_of_memory());
            }
        }
        Ok(Poll::Ready(true))
    }

    /// Asks the table whether the state on top of the stack is worth expanding, and drops it if not.
    #[inline(never)]
    fn look_up<R: Rules<S>>(
        &mut self,
        label: Label,
        search: &Search<R, S>,
        slice: &Slice,
    ) -> Poll<bool> {
        if !self.memo.upkeep(slice, &search.rules) {
            return Poll::Pending;
        }
        let is_useless =
            |node: &mut Waiting<S, M>| !self.memo.admit(&node.state, label, &search.rules);
        Poll::Ready(self.waiting.pop_if(is_useless).is_none())
    }

    /// Expands the state on top of the stack, and as many below it as a descent can.
    #[inline(always)]
    fn expand<R: Rules<S, Move = M>>(&mut self, search: &Search<R, S>, limits: Limits) {
        let Some(Waiting { state, by, cost, bound, depth, .. }) = self.waiting.pop() else {
            return;
        };
        if cost.saturating_add(bound) > self.passes.ceiling {
            self.passes.scouts.pay();
        }
        let (held, mut path) = (self.waiting.len(), std::mem::take(&mut self.path));
        let Some(before) = path.last().or_else(|| search.starts().next()) else { return };
        let room = self.passes.exact_ceiling().saturating_sub(cost);
        let root = Node { rules: &search.rules, state, by, room, depth, before, parent: None };
        self.descend_from(&root, cost, limits);
        let state = root.state;

        self.waiting[held..].reverse();
        path.push(state);
        if !self.unwound.closest.is_empty() {
            self.best.keep(&path, self.unwound.closest.drain(..).rev(), self.best.bound);
        }
        while let Some(state) = self.unwound.path.pop() {
            path.push(state);
        }
        self.path = path;
    }
}
