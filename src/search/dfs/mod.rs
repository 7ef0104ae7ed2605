//! Least cost, depth first: passes of branch and bound under a rising bound on cost.

mod descent;
mod dive;
mod memo;
mod node;
mod passes;
mod processor;
mod route;
mod scout;

use std::hash::Hash;
use std::task::Poll;

use self::descent::Descent;
use self::memo::Memo;
use self::node::{Unwound, Waiting};
use self::passes::Passes;
use self::route::BestRoute;
use self::scout::Scouts;
use super::heap::stack_heap_bytes;
use super::store::MAX_STATES;
use super::{Engine, FIRST_BYTES, Outcome, Search, SearchError, Slice, Solution, Stats};
use crate::rules::{DEAD_END, Rules};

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
    descent: Descent,
    unwound: Unwound<S>,
    memo: Memo<S>,
    passes: Passes,
    best: BestRoute<S>,
    best_cost: Option<u64>,
    expansions: u64,
    /// Whether the table must not rest, because only it can catch a cycle of free moves.
    free_moves: bool,
    /// Whether a cost has overflowed in this pass. It is sure to be seen only if nothing is cut off.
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
            descent: Descent::default(),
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
        self.overflowed = false;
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
                self.cut_off |=
                    self.overflowed && search.max_cost.is_some() && self.best_cost.is_none();
                self.done = true;
                return;
            }
        }
        self.start_pass(search);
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
            list.reserve(FIRST_BYTES / size_of::<S>().max(24));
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
        self.passes.scouts = Scouts::new(self.passes.floor);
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
            reached: self.best_cost.filter(|_| self.done).unwrap_or(self.passes.floor),
            cut_off: self.cut_off,
        }
    }
}
