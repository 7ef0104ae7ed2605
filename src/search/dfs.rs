//! Least cost, depth first: passes of branch and bound under a rising bound on cost.
//!
//! One stack holds the states that wait their turn, and another the path, so depth is no limit.

use std::hash::Hash;
use std::task::Poll;

use super::descent::{Descent, Unwound, Waiting};
use super::heap::stack_heap_bytes;
use super::memo::{Label, Memo};
use super::passes::Passes;
use super::route::BestRoute;
use super::store::MAX_STATES;
use super::{Engine, Outcome, Search, SearchError, Slice, Solution, Stats};
use crate::rules::{DEAD_END, Rules};

/// A tree this deep cannot be bushy, so the table is cheap here, and cycles are likely.
const DEEP: usize = 128;
/// Before this many expansions, following the best route again costs more than it saves.
const WORTH_RETRACING: u64 = 100;
/// Expansions allowed to a search that nothing else would stop.
const PATIENCE: u64 = 1 << 34;
/// The same with no bound of any kind or with the table in use: more than `bfs` could hold by default.
const SHORT_PATIENCE: u64 = 1 << 28;

/// The engine behind [`Search::dfs`], with its memory. See [`Search::run`].
#[derive(Clone, Debug)]
pub struct Dfs<S, M> {
    waiting: Vec<Waiting<S, M>>,
    path: Vec<S>,
    unwound: Unwound<S>,
    memo: Memo<S>,
    passes: Passes,
    best: BestRoute<S>,
    best_cost: Option<u64>,
    expansions: u64,
    /// Whether the table must not rest, because only it can catch a cycle of free moves.
    free_moves: bool,
    overflowed: bool,
    /// Whether no route that fits is a solution, and any other is now looked for.
    beyond_u64: bool,
    cut_off: bool,
    done: bool,
}

impl<S, M> Dfs<S, M> {
    /// An engine that holds no memory yet.
    #[must_use]
    pub fn new() -> Self {
        Self {
            waiting: Vec::new(),
            path: Vec::new(),
            unwound: Unwound { path: Vec::new(), closest: Vec::new() },
            memo: Memo::default(),
            passes: Passes::default(),
            best: BestRoute::new(Vec::new()),
            best_cost: None,
            expansions: 0,
            free_moves: false,
            overflowed: false,
            beyond_u64: false,
            cut_off: false,
            done: false,
        }
    }
}

impl<S, M> Default for Dfs<S, M> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Clone + Eq + Hash, M: Clone> Dfs<S, M> {
    fn heap_bytes(&self) -> usize {
        let waiting = self.waiting.iter().rev().map(|node| &node.state);
        stack_heap_bytes(waiting, self.waiting.len())
            + stack_heap_bytes(self.path.iter().rev(), self.path.len() + self.best.states.len())
    }

    /// The stacks count twice, because a vector doubles when it grows.
    fn bytes(&self, heap_bytes: usize) -> usize {
        let stacks = self.waiting.capacity() * size_of::<Waiting<S, M>>()
            + (self.path.capacity() + self.best.states.capacity()) * size_of::<S>();
        (stacks + heap_bytes).saturating_mul(2).saturating_add(self.memo.bytes())
    }

    /// Refuses if a search that nothing else would stop has gone on too long.
    fn check_patience<R: Rules<S>>(&self, search: &Search<R, S>) -> Result<(), SearchError> {
        let is_blind = || {
            search.max_moves.or(search.max_cost).is_none()
                && search.starts().all(|start| search.rules.lower_bound(start) == 0)
        };
        match self.expansions {
            PATIENCE.. => Err(SearchError::OutOfExpansions { limit: PATIENCE }),
            SHORT_PATIENCE.. if self.memo.lookups > SHORT_PATIENCE || is_blind() => {
                Err(SearchError::OutOfExpansions { limit: SHORT_PATIENCE })
            }
            _ => Ok(()),
        }
    }

    fn forget<R: Rules<S>>(&mut self, search: &Search<R, S>) {
        self.memo.reset(search.first_slot(&search.rules));
    }

    fn start_pass<R: Rules<S>>(&mut self, search: &Search<R, S>) {
        let passes = &mut self.passes;
        let most = search
            .max_cost
            .unwrap_or(u64::MAX)
            .min(self.best_cost.map_or(u64::MAX, |best| best - 1));
        if passes.floor > most {
            self.cut_off |= self.best_cost.is_none();
            self.done = true;
            return;
        }
        passes.begin(most, self.expansions, self.memo.repeats);
        self.waiting.clear();
        for start in search.starts().rev() {
            let bound = search.rules.lower_bound(start);
            if bound != DEAD_END && passes.admits(bound) {
                self.waiting.push(Waiting {
                    state: start.clone(),
                    by: None,
                    cost: if self.beyond_u64 { u64::MAX } else { 0 },
                    bound,
                    depth: 0,
                    is_free: false,
                });
            }
        }
        if self.expansions > WORTH_RETRACING {
            self.best.retrace_from(&mut self.waiting);
        }
    }

    fn finish_pass<R: Rules<S>>(&mut self, search: &Search<R, S>) {
        match self.passes.below_cut.checked_add(1) {
            Some(least) if self.best_cost.is_none_or(|best| least < best) => {
                self.passes.rise(least, self.expansions, self.memo.repeats);
            }
            None if self.overflowed
                && self.best_cost.is_none()
                && search.max_cost.is_none()
                && !self.beyond_u64 =>
            {
                (self.beyond_u64, self.free_moves, self.passes) =
                    (true, true, Passes::beyond_u64());
                self.forget(search);
            }
            _ => {
                self.cut_off |= self.overflowed && search.max_cost.is_some();
                self.done = true;
                return;
            }
        }
        self.start_pass(search);
    }

    /// Keeps the route along the path to the state on top of the stack.
    fn keep_route(&mut self, bound: u64) {
        self.best.keep(&self.path, self.waiting.last().map(|node| node.state.clone()), bound);
    }

    /// Takes the goal on top of the stack. From now on only a cheaper one matters.
    #[cold]
    fn take_goal(&mut self, cost: u64) {
        if self.best_cost.is_none_or(|best| cost < best) {
            self.keep_route(0);
            (self.best_cost, self.passes.ceiling) = (Some(cost), cost.saturating_sub(1));
            self.done = cost <= self.passes.floor;
        }
        self.waiting.truncate(if self.done { 0 } else { self.waiting.len() - 1 });
    }

    /// Expands up to `most` states, and tells whether the stack is empty. `Pending`: the table needs
    /// more time.
    #[inline(never)]
    fn dive<R: Rules<S, Move = M>>(
        &mut self,
        search: &Search<R, S>,
        most: u64,
        slice: &mut Slice,
    ) -> Result<Poll<bool>, SearchError> {
        let (rules, stop, deepest) =
            (&search.rules, self.expansions + most, search.max_moves.unwrap_or(u64::MAX));
        // The stack is weighed whenever it has grown by an eighth and a little more.
        let held = self.waiting.len() + self.path.len();
        let weigh_at = held + held / 8 + (1 << 16) / size_of::<Waiting<S, M>>() + 1;
        let most_waiting = (slice.memory / size_of::<Waiting<S, M>>()).max(weigh_at + (1 << 12));
        while let Some(node) = self.waiting.last() {
            let (depth, cost, bound, is_free) =
                (node.depth as usize, node.cost, node.bound, node.is_free);
            self.path.truncate(depth);
            self.best.leave_at(depth);
            self.memo.check_slot(&node.state, rules);
            if rules.is_goal(&node.state) {
                self.take_goal(cost);
                continue;
            }
            if cost.saturating_add(bound) > self.passes.ceiling {
                self.waiting.pop();
                continue;
            }
            if bound < self.best.bound {
                self.keep_route(bound);
            }
            if depth as u64 == deepest {
                self.cut_off = true;
                self.waiting.pop();
                if !std::mem::replace(&mut self.passes.counts_moves, true) {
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
            let label = self.passes.label(cost, depth as u32);
            if self.memo.is_awake(self.expansions, self.passes.near_root > 0)
                || self.free_moves
                || depth > DEEP
                || cost.saturating_add(bound) < self.passes.near_root
            {
                match self.look_up(label, search, slice) {
                    Poll::Pending => return Ok(Poll::Pending),
                    Poll::Ready(false) => continue,
                    Poll::Ready(true) => {}
                }
            }
            let rests_until = if self.free_moves { 0 } else { self.memo.rests_until() };
            self.expand(
                rules,
                stop.min(rests_until).saturating_sub(self.expansions + 1),
                deepest,
                most_waiting,
            );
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
        slice: &mut Slice,
    ) -> Poll<bool> {
        if !self.memo.upkeep(slice, &search.rules) {
            return Poll::Pending;
        }
        let is_useless =
            |node: &mut Waiting<S, M>| !self.memo.admit(&node.state, label, &search.rules);
        let is_hit = self.waiting.pop_if(is_useless).is_some();
        self.memo.settle(is_hit);
        Poll::Ready(!is_hit)
    }

    /// Expands the state on top of the stack, and up to `more` below it that need no closer look.
    #[inline(always)]
    fn expand<R: Rules<S, Move = M>>(
        &mut self,
        rules: &R,
        more: u64,
        deepest: u64,
        most_waiting: usize,
    ) {
        let Some(Waiting { state, by, cost, depth, .. }) = self.waiting.pop() else { return };
        let more = if self.best.leads_on_from(&state, self.path.len()) { 0 } else { more };
        let held = self.waiting.len();
        let mut descent = Descent {
            rules,
            window: self.passes.window(),
            near: self.passes.near(),
            passes: &mut self.passes,
            left: more,
            spare: None,
            too_deep: deepest.min(DEEP as u64) as u32,
            first_address: (&raw const state).addr(),
            most_waiting,
            closest_bound: self.best.bound,
            closest_depth: u32::MAX,
            first_depth: depth,
            beyond_u64: self.beyond_u64,
            overflowed: &mut self.overflowed,
            memo: &mut self.memo,
            waiting: &mut self.waiting,
            unwound: &mut self.unwound,
        };
        descent.descend(
            &state,
            self.path.last().unwrap_or(&state),
            by.as_ref(),
            descent.passes.ceiling - cost,
            depth,
        );
        self.expansions += 1 + more - descent.spare.unwrap_or(descent.left);
        let closest_bound = descent.closest_bound;

        let stacked = &mut self.waiting[held..];
        stacked.reverse();
        self.best.retrace_step(stacked, self.path.len());
        self.path.push(state);
        if !self.unwound.closest.is_empty() {
            self.best.keep(&self.path, self.unwound.closest.drain(..).rev(), closest_bound);
        }
        while let Some(state) = self.unwound.path.pop() {
            self.path.push(state);
        }
    }
}

impl<S: Clone + Eq + Hash, R: Rules<S>> Engine<R, S> for Dfs<S, R::Move> {
    type Move = R::Move;
    type Frames = ();

    fn begin(&mut self, search: &Search<R, S>) {
        let Self { mut waiting, mut path, mut best, mut unwound, memo, .. } = std::mem::take(self);
        waiting.clear();
        waiting.reserve(20);
        for list in [&mut path, &mut best.states, &mut unwound.path, &mut unwound.closest] {
            list.clear();
            list.reserve(1000 / size_of::<S>().max(24));
        }
        *self =
            Self { waiting, path, best: BestRoute::new(best.states), unwound, memo, ..Self::new() };
        self.forget(search);
        if let Some((bound, start)) = search
            .starts()
            .map(|start| (search.rules.lower_bound(start), start))
            .min_by_key(|&(bound, _)| bound)
        {
            self.best.keep(&[], [start.clone()], bound);
        }
        self.passes.floor = if self.best.bound == DEAD_END { 0 } else { self.best.bound };
        self.start_pass(search);
    }

    fn advance(
        &mut self,
        search: &Search<R, S>,
        (): &mut (),
        slice: &mut Slice,
    ) -> Result<Poll<bool>, SearchError> {
        while !self.done {
            if slice.open_ended {
                self.check_patience(search)?;
            }
            let heap_bytes = self.heap_bytes();
            slice.afford(self.bytes(heap_bytes))?;
            if self.path.len() > MAX_STATES {
                return Err(SearchError::TooManyStates { limit: MAX_STATES });
            }
            // States that own memory may grow fast, so they are weighed often.
            let pace = match heap_bytes / (self.waiting.len() + self.path.len()).max(1) {
                _ if !std::mem::needs_drop::<S>() => u64::MAX,
                ..0x1000 => 12,
                _ => 1,
            };
            let (before, most) = (
                self.expansions,
                slice.left.min(pace).min(self.passes.abandon_at - self.expansions),
            );
            let emptied = self.dive(search, most, slice);
            slice.left -= self.expansions - before;
            match emptied? {
                _ if self.done => {}
                Poll::Ready(true) => self.finish_pass(search),
                Poll::Ready(false) if self.expansions == self.passes.abandon_at => {
                    self.passes.stride /= 4;
                    self.start_pass(search);
                }
                Poll::Ready(false) if slice.left > 0 => {}
                _ => return Ok(Poll::Pending),
            }
        }
        Ok(Poll::Ready(self.best_cost.is_some()))
    }

    fn release(&mut self) {
        *self = Self::new();
    }

    fn best_route(&self, search: &Search<R, S>) -> Outcome<S, R::Move> {
        (!self.best.states.is_empty())
            .then(|| Solution::trace(&search.rules, self.best.states.clone()))
            .transpose()
    }

    fn stats(&self) -> Stats {
        let states = self.memo.len() + self.waiting.len() + self.path.len();
        Stats {
            expansions: 0,
            states,
            memory: self.bytes(self.heap_bytes()),
            reached: self.passes.floor,
            cut_off: self.cut_off,
        }
    }
}
