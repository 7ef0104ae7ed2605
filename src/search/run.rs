//! A search under the caller's control: paused, resumed, watched, and run in reused memory.

use std::fmt;
use std::task::Poll;

use super::{Budget, Meter, Outcome, Search, SearchError, Slice, Solution};

/// What a search has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// States expanded, repeats counted. How many `astar` repeats can vary a little with pauses and slots.
    pub expansions: u64,
    /// States held. `astar` may hold one more than once, if it found a cheaper way to it.
    pub states: usize,
    /// Bytes held, as the memory budget counts them.
    pub memory: usize,
    /// How far the search has got, in what the engine minimises: moves, cost or ticks.
    pub reached: u64,
    /// Whether `within_moves` or `within_cost` left any state unexplored. If not, `Ok(None)` means
    /// that there is no solution at all.
    pub cut_off: bool,
}

/// An engine with its memory: [`Bfs`](crate::Bfs), [`Dfs`](crate::Dfs), [`Astar`](crate::Astar) or
/// [`Layered`](crate::Layered), or a mutable reference to one. See [`Search::run`].
pub trait Engine<R, S> {
    /// The puzzle's moves.
    type Move;

    /// What the engine keeps between slices that borrows from the rules.
    #[doc(hidden)]
    type Frames: Default;

    /// Drops all that is left of an earlier search, whatever state that ended in.
    #[doc(hidden)]
    fn begin(&mut self, search: &Search<R, S>);

    /// Gives back all memory.
    #[doc(hidden)]
    fn release(&mut self);

    /// Works until there is an answer or the slice is spent. Once ready, it stays so.
    #[doc(hidden)]
    fn advance(
        &mut self,
        search: &Search<R, S>,
        frames: &mut Self::Frames,
        slice: &mut Slice,
    ) -> Result<Poll<bool>, SearchError>;

    /// The route to the goal, if one was found, or else to the state that seems closest to one.
    #[doc(hidden)]
    fn best_route(&self, search: &Search<R, S>) -> Outcome<S, Self::Move>;

    /// All but the count of expansions, which the caller keeps.
    #[doc(hidden)]
    fn stats(&self) -> Stats;
}

impl<R, S, E: Engine<R, S>> Engine<R, S> for &mut E {
    type Move = E::Move;
    type Frames = E::Frames;

    fn begin(&mut self, search: &Search<R, S>) {
        E::begin(self, search);
    }

    fn release(&mut self) {
        E::release(self);
    }

    fn advance(
        &mut self,
        search: &Search<R, S>,
        frames: &mut E::Frames,
        slice: &mut Slice,
    ) -> Result<Poll<bool>, SearchError> {
        E::advance(self, search, frames, slice)
    }

    fn best_route(&self, search: &Search<R, S>) -> Outcome<S, E::Move> {
        E::best_route(self, search)
    }

    fn stats(&self) -> Stats {
        E::stats(self)
    }
}

impl<R, S> Search<R, S> {
    /// Hands the search to an engine, to be solved in steps or looked into afterwards.
    ///
    /// Pass `&mut engine` to run many searches in the same memory.
    ///
    /// ```
    /// use gridseek::{Astar, Search, SearchError};
    ///
    /// let mut engine = Astar::new();
    /// for goal in [500_u64, 700] {
    ///     let search = Search::from_successors(0_u64, |&n| [n + 1], |&n| n == goal);
    ///     let mut run = search.lower_bound(|&n| goal - n).max_expansions(100).run(&mut engine);
    ///     let solution = loop {
    ///         match run.solve() {
    ///             // One frame's work is done: show how far it got, and go on.
    ///             Err(SearchError::OutOfExpansions { .. }) => assert!(run.closest().is_some()),
    ///             outcome => break outcome?,
    ///         }
    ///     };
    ///     assert_eq!(solution.unwrap().cost(), goal);
    ///     assert_eq!(run.stats().expansions, goal);
    /// }
    /// # Ok::<(), SearchError>(())
    /// ```
    pub fn run<E: Engine<R, S>>(self, mut engine: E) -> Run<R, S, E> {
        // Memory left from an earlier search must not use up this one's budget.
        if engine.stats().memory > self.budget.memory / 2 {
            engine.release();
        }
        engine.begin(&self);
        Run {
            search: self,
            engine,
            frames: E::Frames::default(),
            expansions: 0,
            interrupted: false,
        }
    }

    #[inline]
    pub(crate) fn solve_once<E: Engine<R, S>>(&self, engine: &mut E) -> Outcome<S, E::Move> {
        engine.begin(self);
        let mut frames = E::Frames::default();
        let found = Meter::new(&self.budget)
            .unreported()
            .drive(|slice| engine.advance(self, &mut frames, slice))?;
        if found { engine.best_route(self) } else { Ok(None) }
    }
}

/// A search in the hands of an engine. See [`Search::run`].
#[must_use = "a run does nothing until `solve` is called"]
pub struct Run<R, S, E: Engine<R, S>> {
    search: Search<R, S>,
    engine: E,
    frames: E::Frames,
    expansions: u64,
    /// Set while the rules run. If they panic, the engine has lost work and must begin again.
    interrupted: bool,
}

impl<R, S, E: Engine<R, S>> Run<R, S, E> {
    /// Searches until there is an answer or a budget runs out.
    ///
    /// Calling it again resumes, with a fresh allowance of expansions and time, and ends with the
    /// solution that an unbroken search would give.
    ///
    /// # Errors
    /// If a budget runs out, the cost overflows, or the engine cannot keep a bound.
    pub fn solve(&mut self) -> Outcome<S, E::Move> {
        self.solve_with_progress(|_| {})
    }

    /// As [`Self::solve`], calling `progress` every few thousand expansions or sooner.
    ///
    /// # Errors
    /// As [`Self::solve`].
    pub fn solve_with_progress(&mut self, mut progress: impl FnMut(Stats)) -> Outcome<S, E::Move> {
        if std::mem::replace(&mut self.interrupted, true) {
            self.frames = E::Frames::default();
            self.engine.begin(&self.search);
        }
        let found = Meter::new(&self.search.budget).drive(|slice| {
            let granted = slice.left;
            let poll = self.engine.advance(&self.search, &mut self.frames, slice);
            self.expansions += granted - slice.left;
            progress(self.stats());
            poll
        });
        self.interrupted = false;
        if found? { self.engine.best_route(&self.search) } else { Ok(None) }
    }

    /// What the search has done so far.
    #[must_use]
    pub fn stats(&self) -> Stats {
        Stats { expansions: self.expansions, ..self.engine.stats() }
    }

    /// The route to the state seen with the least `lower_bound`, or the solution once there is one.
    ///
    /// `None` if there is no start, or the route's cost overflows.
    #[must_use]
    pub fn closest(&self) -> Option<Solution<S, E::Move>> {
        self.engine.best_route(&self.search).ok().flatten()
    }

    /// The budget for the next call of [`Self::solve`].
    pub fn budget_mut(&mut self) -> &mut Budget {
        &mut self.search.budget
    }
}

/// A [`Run`] whose type need not be written out, for a field of a struct.
///
/// ```
/// use gridseek::{Bfs, Resumable, Search};
///
/// struct Game {
///     thinking: Box<dyn Resumable<u32, usize>>,
/// }
///
/// let search = Search::from_successors(0, |&n| [n + 1], |&n| n == 250).max_expansions(100);
/// let mut game = Game { thinking: Box::new(search.run(Bfs::new())) };
/// assert_eq!((1..).find(|_| game.thinking.solve().is_ok()), Some(3));
/// ```
pub trait Resumable<S, M> {
    /// See [`Run::solve`].
    ///
    /// # Errors
    /// As there.
    fn solve(&mut self) -> Outcome<S, M>;

    /// See [`Run::stats`].
    fn stats(&self) -> Stats;

    /// See [`Run::closest`].
    fn closest(&self) -> Option<Solution<S, M>>;
}

impl<R, S, E: Engine<R, S>> Resumable<S, E::Move> for Run<R, S, E> {
    fn solve(&mut self) -> Outcome<S, E::Move> {
        Run::solve(self)
    }

    fn stats(&self) -> Stats {
        Run::stats(self)
    }

    fn closest(&self) -> Option<Solution<S, E::Move>> {
        Run::closest(self)
    }
}

impl<R, S, E: Engine<R, S>> fmt::Debug for Run<R, S, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run").field("stats", &self.stats()).finish_non_exhaustive()
    }
}
