//! Least cost, depth first: passes of branch and bound under a rising bound on cost.
//!
//! Raising the bound to the least value that was cut off, as IDA* does, is ideal while each pass
//! multiplies the work. On a corridor, or with many distinct costs, it is quadratic. So when passes
//! grow slowly the bound takes ever longer strides, and a pass that overshoots is abandoned for a
//! shorter stride. The idea is from Budgeted Tree Search (Helmert and others, 2019).

use std::hash::Hash;
use std::task::Poll;

use super::heap::heap_bytes;
use super::memo::Memo;
use super::store::MAX_STATES;
use super::{Engine, Outcome, Search, SearchError, Slice, Solution, Stats};
use crate::rules::{DEAD_END, Rules};

/// A tree this deep cannot be bushy, so the table is cheap here, and cycles are likely.
const DEEP: usize = 128;
/// Expansions allowed to a search that nothing else would stop.
const PATIENCE: u64 = 1 << 34;
/// The same with no lower bound or with the table in use: more than `bfs` could hold by default.
const SHORT_PATIENCE: u64 = 1 << 28;

/// A state that waits its turn on the stack.
#[derive(Clone, Debug)]
struct Waiting<S, M> {
    state: S,
    by: Option<M>,
    cost: u64,
    bound: u64,
    depth: u32,
}

/// The rising bound, and what steers it.
#[derive(Clone, Copy, Debug, Default)]
struct Passes {
    number: u32,
    /// No solution costs less.
    floor: u64,
    /// How far above the floor this pass looks.
    stride: u64,
    /// The most that a route may cost in this pass.
    ceiling: u64,
    /// One less than the least cost that this pass has cut off, or `u64::MAX` while there is none.
    below_cut: u64,
    /// The expansions and repeats before this pass.
    began: (u64, u64),
    /// The expansions of the last pass that finished.
    last_work: u64,
    /// The count of expansions at which this pass is abandoned.
    abandon_at: u64,
}

/// The engine behind [`Search::dfs`], with its memory. See [`Search::run`].
#[derive(Clone, Debug)]
pub struct Dfs<S, M> {
    waiting: Vec<Waiting<S, M>>,
    path: Vec<S>,
    memo: Memo<S>,
    passes: Passes,
    /// The route to the best goal so far or, without one, to the closest state.
    best: Vec<S>,
    /// How much of `best` is still the start of `path`, and need not be copied again.
    shared: usize,
    best_bound: u64,
    best_cost: Option<u64>,
    expansions: u64,
    /// Whether the table must not rest, because only it can catch a cycle of free moves.
    free_moves: bool,
    overflowed: bool,
    /// Whether no route that fits is a solution, and any other is now looked for at no cost.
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
            memo: Memo::default(),
            passes: Passes::default(),
            best: Vec::new(),
            shared: 0,
            best_bound: DEAD_END,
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

impl<S: Clone + Eq + Hash, M> Dfs<S, M> {
    fn bytes(&self) -> usize {
        let held = self.waiting.len() + self.path.len() + self.best.len();
        self.waiting.capacity() * size_of::<Waiting<S, M>>()
            + (self.path.capacity() + self.best.capacity()) * size_of::<S>()
            + self.path.last().map_or(0, heap_bytes).saturating_mul(held)
            + self.memo.bytes()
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
        passes.number += 1;
        passes.ceiling = passes.floor.saturating_add(passes.stride).min(most);
        passes.stride = passes.ceiling - passes.floor;
        passes.below_cut = u64::MAX;
        passes.began = (self.expansions, self.memo.repeats);
        passes.abandon_at =
            if passes.stride == 0 { u64::MAX } else { self.expansions + 8 * passes.last_work + 64 };
        self.waiting.clear();
        for start in search.starts().rev() {
            let bound = search.rules.lower_bound(start);
            if bound != DEAD_END && (self.beyond_u64 || passes.admits(bound)) {
                self.waiting.push(Waiting {
                    state: start.clone(),
                    by: None,
                    cost: 0,
                    bound,
                    depth: 0,
                });
            }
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
                (self.beyond_u64, self.free_moves, self.passes) = (true, true, Passes::default());
                self.memo.reset(search.starts().next().and_then(|start| search.rules.slot(start)));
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
    #[inline(never)]
    fn keep_route(&mut self, bound: u64) {
        self.best.truncate(self.shared);
        self.best.extend_from_slice(&self.path[self.shared..]);
        self.best.extend(self.waiting.last().map(|node| node.state.clone()));
        (self.shared, self.best_bound) = (self.path.len(), bound);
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

    /// Works through the stack until it is empty, `most` states are expanded, or the table needs
    /// more time.
    #[inline(never)]
    fn dive<R: Rules<S, Move = M>>(
        &mut self,
        search: &Search<R, S>,
        most: u64,
        slice: &mut Slice,
    ) -> Poll<()> {
        let (rules, stop, deepest) =
            (&search.rules, self.expansions + most, search.max_moves.unwrap_or(u64::MAX));
        while let Some(node) = self.waiting.last() {
            let (depth, cost, bound) = (node.depth as usize, node.cost, node.bound);
            self.path.truncate(depth);
            self.shared = self.shared.min(depth);
            if rules.is_goal(&node.state) {
                self.take_goal(cost);
                continue;
            }
            if bound < self.best_bound {
                self.keep_route(bound);
            }
            if depth as u64 == deepest {
                self.cut_off = true;
                self.waiting.pop();
                continue;
            }
            if self.expansions == stop {
                return Poll::Pending;
            }
            if self.memo.is_awake(self.expansions) || self.free_moves || depth > DEEP {
                match self.look_up(search, slice) {
                    Poll::Pending => return Poll::Pending,
                    Poll::Ready(false) => continue,
                    Poll::Ready(true) => {}
                }
            }
            self.expansions += 1;
            self.expand(rules);
        }
        Poll::Ready(())
    }

    /// Asks the table whether the state on top of the stack is worth expanding, and drops it if not.
    #[inline(never)]
    fn look_up<R: Rules<S>>(&mut self, search: &Search<R, S>, slice: &mut Slice) -> Poll<bool> {
        if !self.memo.upkeep(slice, &search.rules) {
            return Poll::Pending;
        }
        let is_useless = |node: &mut Waiting<S, M>| {
            let moves = search.max_moves.map_or(0, |_| node.depth);
            !self.memo.admit(&node.state, node.cost, moves, self.passes.number, &search.rules)
        };
        Poll::Ready(self.waiting.pop_if(is_useless).is_none())
    }

    /// Moves the state on top of the stack to the path, and stacks its successors.
    #[inline(always)]
    fn expand<R: Rules<S, Move = M>>(&mut self, rules: &R) {
        let Some(Waiting { state, by, cost: so_far, depth, .. }) = self.waiting.pop() else {
            return;
        };
        let counted = if self.beyond_u64 { 0 } else { u64::MAX };
        rules.expand(
            &state,
            by.as_ref(),
            #[inline(always)]
            |mv, next, step| {
                let bound = rules.lower_bound(&next);
                if bound == DEAD_END {
                    return;
                }
                let Some(cost) = so_far.checked_add(step & counted) else {
                    self.overflowed = true;
                    return;
                };
                if self.passes.admits(cost.saturating_add(bound & counted))
                    && next != state
                    && Some(&next) != self.path.last()
                {
                    self.free_moves |= step == 0;
                    self.waiting.push(Waiting {
                        state: next,
                        by: Some(mv),
                        cost,
                        bound,
                        depth: depth + 1,
                    });
                }
            },
        );
        self.path.push(state);
    }
}

impl Passes {
    /// Whether a route that must cost this much belongs in the pass. If not, that is noted.
    #[inline(always)]
    fn admits(&mut self, cost: u64) -> bool {
        if cost > self.ceiling {
            self.below_cut = self.below_cut.min(cost - 1);
        }
        cost <= self.ceiling
    }

    /// Sets the floor and the stride after a finished pass.
    fn rise(&mut self, least_cut: u64, expansions: u64, repeats: u64) {
        let (work, wasted) = (expansions - self.began.0, repeats - self.began.1);
        self.stride = if wasted > work / 2 || work >= 4 * self.last_work {
            self.stride / 2
        } else if work < 2 * self.last_work {
            (least_cut - self.floor).saturating_mul(2) - 1
        } else {
            self.stride
        };
        (self.floor, self.last_work) = (least_cut, work);
    }
}

impl<S: Clone + Eq + Hash, R: Rules<S>> Engine<R, S> for Dfs<S, R::Move> {
    type Move = R::Move;
    type Frames = ();

    fn begin(&mut self, search: &Search<R, S>) {
        let Self { mut waiting, mut path, mut best, memo, .. } = std::mem::take(self);
        waiting.clear();
        path.clear();
        best.clear();
        waiting.reserve(16);
        path.reserve(16);
        *self = Self { waiting, path, best, memo, ..Self::new() };
        self.memo.reset(search.starts().next().and_then(|start| search.rules.slot(start)));
        if let Some((bound, start)) = search
            .starts()
            .map(|start| (search.rules.lower_bound(start), start))
            .min_by_key(|&(bound, _)| bound)
        {
            self.best.push(start.clone());
            self.best_bound = bound;
        }
        self.passes.floor = if self.best_bound == DEAD_END { 0 } else { self.best_bound };
        self.start_pass(search);
    }

    fn advance(
        &mut self,
        search: &Search<R, S>,
        (): &mut (),
        slice: &mut Slice,
    ) -> Result<Poll<bool>, SearchError> {
        if !self.done && slice.open_ended && search.max_moves.is_none() && search.max_cost.is_none()
        {
            let blind = search.starts().all(|start| search.rules.lower_bound(start) == 0);
            let limit =
                if blind || self.memo.lookups > SHORT_PATIENCE { SHORT_PATIENCE } else { PATIENCE };
            if self.expansions >= limit {
                return Err(SearchError::OutOfExpansions { limit });
            }
        }
        while !self.done {
            // Twice the stack, because a vector doubles when it grows.
            slice.afford(self.bytes().saturating_mul(2) - self.memo.bytes())?;
            if self.path.len() > MAX_STATES {
                return Err(SearchError::TooManyStates { limit: MAX_STATES });
            }
            // States that own memory may grow fast, so they are weighed often.
            let pace = match self.path.last().map_or(0, heap_bytes) {
                0 if !std::mem::needs_drop::<S>() => u64::MAX,
                ..0x1000 => 12,
                _ => 1,
            };
            let (before, most) = (
                self.expansions,
                slice.left.min(pace).min(self.passes.abandon_at - self.expansions),
            );
            let emptied = self.dive(search, most, slice).is_ready();
            slice.left -= self.expansions - before;
            if self.done {
                break;
            } else if emptied {
                self.finish_pass(search);
            } else if self.expansions == self.passes.abandon_at {
                self.passes.stride /= 4;
                self.start_pass(search);
            } else if slice.left == 0 || self.expansions - before < most {
                return Ok(Poll::Pending);
            }
        }
        Ok(Poll::Ready(self.best_cost.is_some()))
    }

    fn best_route(&self, search: &Search<R, S>) -> Outcome<S, R::Move> {
        (!self.best.is_empty())
            .then(|| Solution::trace(&search.rules, self.best.clone()))
            .transpose()
    }

    fn stats(&self) -> Stats {
        let states = self.memo.len() + self.waiting.len() + self.path.len();
        Stats {
            expansions: 0,
            states,
            memory: self.bytes(),
            reached: self.passes.floor,
            cut_off: self.cut_off,
        }
    }
}
