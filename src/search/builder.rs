//! The question to be answered: rules, starts, bounds and a budget.

use std::fmt;
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::{Astar, Bfs, Budget, Dfs, Layered, Outcome, SearchError};
use crate::rules::{Rules, Slot, Still, Timed, TimedRules, Unrolled, WithBound, WithSlots};

/// A question about a puzzle. Set its bounds and budgets, then call an engine.
///
/// Each engine returns an [`Outcome`]: `Ok(None)` is a proof that no solution exists within the
/// bounds, and giving up is an `Err`. The same question gives the same solution on every run.
/// An engine consumes the search; clone it to ask again.
///
/// ```
/// use gridseek::Search;
///
/// let double_or_add = || Search::from_successors(1_u32, |&n| [n + 1, n * 2], |&n| n == 100);
/// assert_eq!(double_or_add().bfs()?.unwrap().len(), 8);
/// assert_eq!(double_or_add().within_moves(7).dfs()?, None);
/// assert!(double_or_add().max_expansions(5).astar().is_err());
/// # Ok::<(), gridseek::SearchError>(())
/// ```
///
/// | to get | call |
/// | --- | --- |
/// | one best solution | [`bfs`](Self::bfs), [`astar`](Self::astar), [`dfs`](Self::dfs), [`layered`](Self::layered) |
/// | statistics, pausing, progress, reused memory | [`run`](Self::run) |
/// | the reachable states | [`breadth_first`](Self::breadth_first), [`depth_first`](Self::depth_first), [`cheapest_first`](Self::cheapest_first), [`states_after`](Self::states_after) |
/// | many solutions | [`best_solutions`](Self::best_solutions), [`solutions`](Self::solutions) |
/// | hints, dead ends, the hardest start | [`analyse`](Self::analyse) |
/// | a check of given moves | [`replay`](Self::replay) |
#[derive(Clone)]
#[must_use = "a search does nothing until an engine is called"]
pub struct Search<R, S> {
    pub(super) rules: R,
    /// Kept apart from the others, so that a single start takes no allocation.
    first_start: Option<S>,
    other_starts: Vec<S>,
    pub(super) max_moves: Option<u64>,
    pub(super) max_cost: Option<u64>,
    pub(super) tick: u64,
    pub(super) budget: Budget,
}

impl<R, S: fmt::Debug> fmt::Debug for Search<R, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Search")
            .field("starts", &self.starts().collect::<Vec<_>>())
            .field("within_moves", &self.max_moves)
            .field("within_cost", &self.max_cost)
            .field("budget", &self.budget)
            .finish_non_exhaustive()
    }
}

impl<'w, W: ?Sized, S> Search<&'w W, S> {
    /// A search of `world` from `start`, which implements [`State`](crate::State).
    #[inline]
    pub fn new(world: &'w W, start: S) -> Self {
        Self::with_rules(world, Some(start))
    }

    /// A search of `world` from whichever of `starts` is best. With none there is no solution.
    pub fn from_any(world: &'w W, starts: impl IntoIterator<Item = S>) -> Self {
        Self::with_rules(world, None).also_from(starts)
    }
}

impl<W: ?Sized, S> Search<Arc<W>, S> {
    /// As [`Search::new`], for a search that must outlive the caller, such as a [`Run`](crate::Run)
    /// in a struct beside its level. A timeline's frames are then made often, and should be cheap.
    pub fn shared(world: Arc<W>, start: S) -> Self {
        Self::with_rules(world, Some(start))
    }
}

impl<R, S> Search<R, S> {
    #[inline]
    pub(crate) fn with_rules(rules: R, first_start: Option<S>) -> Self {
        let budget = Budget::default();
        Self {
            rules,
            first_start,
            other_starts: Vec::new(),
            max_moves: None,
            max_cost: None,
            tick: 0,
            budget,
        }
    }

    /// The same question under other rules, with the starts converted.
    #[inline]
    fn adapt<Q, T>(
        self,
        rules: impl FnOnce(R) -> Q,
        mut start: impl FnMut(S) -> T,
    ) -> Search<Q, T> {
        Search {
            rules: rules(self.rules),
            first_start: self.first_start.map(&mut start),
            other_starts: self.other_starts.into_iter().map(start).collect(),
            max_moves: self.max_moves,
            max_cost: self.max_cost,
            tick: self.tick,
            budget: self.budget,
        }
    }

    #[inline]
    pub(super) fn starts(&self) -> impl DoubleEndedIterator<Item = &S> + Clone {
        self.first_start.iter().chain(&self.other_starts)
    }

    /// The slot of the first start, by which a search chooses and sizes its visited set.
    #[inline]
    pub(super) fn first_slot(&self, rules: &impl Rules<S>) -> Option<Slot> {
        self.starts().next().and_then(|start| rules.slot(start))
    }

    #[inline]
    pub(super) fn refuse_move_bound(&self, method: &'static str) -> Result<(), SearchError> {
        self.max_moves.map_or(Ok(()), |_| {
            Err(SearchError::UnsupportedBound { method, bound: "within_moves" })
        })
    }

    #[inline]
    pub(super) fn refuse_cost_bound(&self, method: &'static str) -> Result<(), SearchError> {
        self.max_cost
            .map_or(Ok(()), |_| Err(SearchError::UnsupportedBound { method, bound: "within_cost" }))
    }

    /// Adds more starts. The solution sets out from whichever is best.
    pub fn also_from(mut self, starts: impl IntoIterator<Item = S>) -> Self {
        self.other_starts.extend(starts);
        self
    }

    /// Counts only solutions of at most this many moves. `astar` refuses this bound.
    pub fn within_moves(mut self, moves: u64) -> Self {
        self.max_moves = Some(moves);
        self
    }

    /// Counts only solutions of at most this cost. `bfs` and `layered` refuse this bound.
    pub fn within_cost(mut self, cost: u64) -> Self {
        self.max_cost = Some(cost);
        self
    }

    /// Gives up after expanding this many states, repeats counted.
    pub fn max_expansions(mut self, expansions: u64) -> Self {
        self.budget.expansions = Some(expansions);
        self
    }

    /// Gives up after this long, within milliseconds. Freeing the visited states comes on top,
    /// unless a [`Run`](crate::Run) keeps them. So can one pass over them, where `astar` keeps finding
    /// cheaper ways to the same states.
    pub fn timeout(mut self, time: Duration) -> Self {
        self.budget.time = Some(time);
        self
    }

    /// Gives up rather than hold more than about this many bytes. See [`Budget::memory`].
    pub fn max_memory(mut self, bytes: usize) -> Self {
        self.budget.memory = bytes;
        self
    }

    /// Gives up once any thread sets `flag`.
    pub fn cancel_on(mut self, flag: Arc<AtomicBool>) -> Self {
        self.budget.cancel = Some(flag);
        self
    }

    /// Sets the whole budget at once.
    pub fn budget(mut self, budget: Budget) -> Self {
        self.budget = budget;
        self
    }

    /// Numbers the states with a closure, as [`State::slot`](crate::State::slot) does.
    #[inline]
    pub fn slots<F: Fn(&S) -> Slot>(self, slot: F) -> Search<WithSlots<R, F>, S> {
        self.adapt(|rules| WithSlots(rules, slot), |start| start)
    }
}

impl<R, S: Clone + Eq + Hash> Search<R, S> {
    /// Bounds the remaining cost with a closure, as
    /// [`State::lower_bound`](crate::State::lower_bound) does.
    #[inline]
    pub fn lower_bound<F: Fn(&S) -> u64>(self, bound: F) -> Search<WithBound<R, F>, S> {
        self.adapt(|rules| WithBound(rules, bound), |start| start)
    }

    /// Sets out at this tick of the timeline instead of tick 0.
    pub fn starting_at<M>(mut self, tick: u64) -> Self
    where
        R: TimedRules<S, Move = M>,
    {
        self.tick = tick;
        self
    }

    /// Opens a world that changes to every other engine and analysis, by putting the tick in the
    /// state. The frames' `lower_bound` and `wasted_after` do not hold over time, so are not used.
    ///
    /// ```
    /// use gridseek::{Search, puzzles::moving_maze::Maze};
    ///
    /// let maze: Maze = "#..\n...\n...".parse()?;
    /// let solution = Search::new(&maze, maze.start()).timed().astar()?.unwrap();
    /// assert_eq!(solution.map(|timed| timed.state).end(), &maze.goal());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn timed<M>(self) -> Search<Unrolled<R>, Timed<S>>
    where
        R: TimedRules<S, Move = M>,
    {
        let cycle = self.rules.cycle();
        let tick = cycle.fold(self.tick);
        self.adapt(|rules| Unrolled::<R>::new(rules, cycle), |state| Timed { state, tick })
    }

    /// Opens a world that never changes to [`Self::layered`] and [`Self::states_after`].
    pub fn still<M>(self) -> Search<Still<R>, S>
    where
        R: Rules<S, Move = M>,
    {
        self.adapt(Still, |start| start)
    }

    /// A solution with the fewest moves, found breadth first.
    ///
    /// ```
    /// let fares = gridseek::Search::from_weighted(0, |&n| [(n + 1, 1), (n + 3, 5)], |&n| n == 3);
    /// assert_eq!(fares.bfs()?.unwrap().states(), [0, 3]);
    /// # Ok::<(), gridseek::SearchError>(())
    /// ```
    ///
    /// # Errors
    /// If a budget runs out, the cost overflows, or `within_cost` was set.
    #[inline]
    pub fn bfs<M>(self) -> Outcome<S, M>
    where
        R: Rules<S, Move = M>,
    {
        self.solve_once(&mut Bfs::new())
    }

    /// A solution of least cost, found depth first in little memory.
    ///
    /// With no timeout and no `max_expansions`, it gives up after 2³⁴ expansions, or 2²⁸ if states
    /// keep recurring or there is no bound of any kind. That is what ends an endless puzzle.
    ///
    /// ```
    /// let fares = gridseek::Search::from_weighted(0, |&n| [(n + 1, 1), (n + 3, 5)], |&n| n == 3);
    /// assert_eq!(fares.clone().dfs()?.unwrap().cost(), 3);
    /// assert_eq!(fares.within_moves(2).dfs()?.unwrap().cost(), 5);
    /// # Ok::<(), gridseek::SearchError>(())
    /// ```
    ///
    /// # Errors
    /// If a budget runs out or the cost overflows.
    #[inline]
    pub fn dfs<M: Clone>(self) -> Outcome<S, M>
    where
        R: Rules<S, Move = M>,
    {
        self.solve_once(&mut Dfs::new())
    }

    /// A solution of least cost, by A*. With no lower bound this is Dijkstra's algorithm.
    ///
    /// ```
    /// let fares = gridseek::Search::from_weighted(0, |&n| [(n + 1, 1), (n + 3, 5)], |&n| n == 3);
    /// assert_eq!(fares.astar()?.unwrap().states(), [0, 1, 2, 3]);
    /// # Ok::<(), gridseek::SearchError>(())
    /// ```
    ///
    /// # Errors
    /// If a budget runs out, the cost overflows, or `within_moves` was set.
    #[inline]
    pub fn astar<M>(self) -> Outcome<S, M>
    where
        R: Rules<S, Move = M>,
    {
        self.solve_once(&mut Astar::new())
    }

    /// The earliest arrival in a world that changes: a solution with the fewest ticks.
    ///
    /// ```
    /// use gridseek::{Cycle, Search};
    ///
    /// // The ferry takes you on only at even ticks.
    /// let next = |&at: &u8, tick: u64| [at + u8::from(tick % 2 == 0)];
    /// let ferry = Search::from_ticks(0, Cycle::every(2), next, |&at| at == 2);
    /// assert_eq!(ferry.layered()?.unwrap().states(), [0, 1, 1, 2]);
    /// # Ok::<(), gridseek::SearchError>(())
    /// ```
    ///
    /// # Errors
    /// If a budget runs out, the cost overflows, or `within_cost` was set.
    #[inline]
    pub fn layered<M>(self) -> Outcome<S, M>
    where
        R: TimedRules<S, Move = M>,
    {
        self.solve_once(&mut Layered::new())
    }
}
