//! Fewest moves: breadth-first search under rules that never change.

use std::hash::Hash;
use std::task::Poll;

use super::layers::{Layers, StillFrontier};
use super::mark::First;
use super::{Clock, Engine, Outcome, Search, SearchError, Slice, Solution, Stats};
use crate::rules::{Cycle, Rules};

/// The engine behind [`Search::bfs`], with its memory. See [`Search::run`].
#[derive(Clone, Debug)]
pub struct Bfs<S> {
    layers: Layers<S, First>,
    clock: Clock,
}

impl<S> Bfs<S> {
    /// An engine that holds no memory yet.
    #[inline]
    #[must_use]
    pub fn new() -> Self {
        Self { layers: Layers::default(), clock: Clock::default() }
    }
}

impl<S> Default for Bfs<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Clone + Eq + Hash, R: Rules<S>> Engine<R, S> for Bfs<S> {
    type Move = R::Move;
    type Frames = ();

    #[inline]
    fn begin(&mut self, search: &Search<R, S>) {
        let first = self.layers.begin(search.starts(), &search.rules, None);
        self.clock = Clock::new(Cycle::every(1), 0, search.max_moves, first);
    }

    #[inline]
    fn advance(
        &mut self,
        search: &Search<R, S>,
        (): &mut (),
        slice: &mut Slice,
    ) -> Result<Poll<bool>, SearchError> {
        search.refuse_cost_bound("bfs")?;
        self.clock.drive(&mut StillFrontier(&mut self.layers, &search.rules), slice)
    }

    fn release(&mut self) {
        *self = Self::new();
    }

    fn best_route(&self, search: &Search<R, S>) -> Outcome<S, R::Move> {
        let route = self.layers.best_route(|_, state| search.rules.lower_bound(state));
        route.map(|states| Solution::trace(&search.rules, states)).transpose()
    }

    fn stats(&self) -> Stats {
        self.layers.stats(&self.clock)
    }
}
