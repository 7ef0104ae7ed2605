//! Starting a search from closures.

use std::convert::identity;

use super::Search;
use crate::rules::{Cycle, Move, MoveList, Successors, TickSuccessors};

/// Searches made of closures. They run in the same loops as a [`State`](crate::State), with no
/// call through a pointer.
#[allow(
    clippy::type_complexity,
    reason = "named types keep a search `Clone` where its closures are"
)]
impl<S> Search<(), S> {
    /// A search in which `successors` lists the next states, each one move away at cost 1.
    ///
    /// A move is a successor's place in that list.
    #[inline]
    pub fn from_successors<I, F, G>(
        start: S,
        successors: F,
        is_goal: G,
    ) -> Search<Successors<F, G, impl Fn(S) -> (S, u64) + Copy>, S>
    where
        I: IntoIterator<Item = S>,
        F: Fn(&S) -> I,
        G: Fn(&S) -> bool,
    {
        Search::with_rules(
            Successors { successors, is_goal, priced: |next| (next, 1) },
            Some(start),
        )
    }

    /// As [`Self::from_successors`], with a cost beside each successor.
    ///
    /// ```
    /// let search = gridseek::Search::from_weighted(0, |&n| [(n + 1, 2), (n + 5, 7)], |&n| n == 11);
    /// assert_eq!(search.astar()?.unwrap().cost(), 16);
    /// # Ok::<(), gridseek::SearchError>(())
    /// ```
    #[inline]
    pub fn from_weighted<I, F, G>(
        start: S,
        successors: F,
        is_goal: G,
    ) -> Search<Successors<F, G, impl Fn(I::Item) -> I::Item + Copy>, S>
    where
        I: IntoIterator<Item = (S, u64)>,
        F: Fn(&S) -> I,
        G: Fn(&S) -> bool,
    {
        Search::with_rules(Successors { successors, is_goal, priced: identity }, Some(start))
    }

    /// A search in which each of `moves` is tried in every state. `apply` gives `None` for one that
    /// is illegal.
    ///
    /// The list is cloned for each state, so pass an array, a range or `slice.iter().copied()`.
    ///
    /// ```
    /// use gridseek::{Dir, Grid, Search};
    ///
    /// let grid: Grid<char> = "S#E\n...".parse()?;
    /// let step = |&pos: &_, dir| Some(pos + dir).filter(|&to| grid.get(to).is_some_and(|&c| c != '#'));
    /// let search = Search::from_moves(grid.top_left(), Dir::ALL, step, |pos| grid[pos] == 'E');
    /// assert_eq!(search.slots(|pos| grid.slot(pos)).bfs()?.unwrap().len(), 4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn from_moves<L, F, G>(
        start: S,
        moves: L,
        apply: F,
        is_goal: G,
    ) -> Search<MoveList<L, F, G>, S>
    where
        L: IntoIterator<Item: Move> + Clone,
        F: Fn(&S, L::Item) -> Option<S>,
        G: Fn(&S) -> bool,
    {
        Search::with_rules(MoveList { moves, apply, is_goal, always: true }, Some(start))
    }

    /// A search of a world that changes, in which `successors` lists where a state at a
    /// [folded](Cycle::fold) tick can be one tick later.
    ///
    /// ```
    /// use gridseek::{Cycle, Search};
    ///
    /// // The gate between 1 and 2 opens every fourth tick.
    /// let next = |&at: &u8, tick| if at != 1 || tick == 3 { vec![at, at + 1] } else { vec![at] };
    /// let search = Search::from_ticks(0, Cycle::every(4), next, |&at| at == 2);
    /// assert_eq!(search.layered()?.unwrap().len(), 4);
    /// # Ok::<(), gridseek::SearchError>(())
    /// ```
    #[inline]
    pub fn from_ticks<I, F, G>(
        start: S,
        cycle: Cycle,
        successors: F,
        is_goal: G,
    ) -> Search<TickSuccessors<F, G>, S>
    where
        I: IntoIterator<Item = S>,
        F: Fn(&S, u64) -> I,
        G: Fn(&S) -> bool,
    {
        Search::with_rules(TickSuccessors { cycle, successors, is_goal }, Some(start))
    }
}
