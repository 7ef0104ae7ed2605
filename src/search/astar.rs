//! A*, which is Dijkstra's algorithm when there is no lower bound.

use std::hash::Hash;
use std::task::Poll;

use super::link::Link;
use super::mark::Cheapest;
use super::waves::Waves;
use super::{Engine, Outcome, Search, SearchError, Slice, Solution, Stats};
use crate::rules::Rules;

/// The engine behind [`Search::astar`], with its memory. See [`Search::run`].
#[derive(Clone, Debug)]
pub struct Astar<S> {
    waves: Waves<S, Cheapest>,
    goal: Option<usize>,
}

impl<S> Astar<S> {
    /// An engine that holds no memory yet.
    #[inline]
    #[must_use]
    pub fn new() -> Self {
        Self { waves: Waves::default(), goal: None }
    }
}

impl<S> Default for Astar<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Clone + Eq + Hash, R: Rules<S>> Engine<R, S> for Astar<S> {
    type Move = R::Move;
    type Frames = ();

    #[inline]
    fn begin(&mut self, search: &Search<R, S>) {
        self.waves.set_out(search, &search.rules);
        self.goal = None;
    }

    fn advance(
        &mut self,
        search: &Search<R, S>,
        (): &mut (),
        slice: &mut Slice,
    ) -> Result<Poll<bool>, SearchError> {
        search.refuse_move_bound("astar")?;
        if self.goal.is_none() {
            let Poll::Ready(goal) = self.waves.seek(&search.rules, slice)? else {
                return Ok(Poll::Pending);
            };
            self.goal = goal;
        }
        Ok(Poll::Ready(self.goal.is_some()))
    }

    fn release(&mut self) {
        *self = Self::new();
    }

    fn best_route(&self, search: &Search<R, S>) -> Outcome<S, R::Move> {
        let (store, rules) = (&self.waves.store, &search.rules);
        let nearness = |at: usize, state: &S| (rules.lower_bound(state), store.links[at].cost());
        let end = self.goal.or_else(|| store.nearest(nearness));
        end.map(|end| Solution::trace(rules, store.route_to(end))).transpose()
    }

    fn stats(&self) -> Stats {
        self.waves.stats()
    }
}
