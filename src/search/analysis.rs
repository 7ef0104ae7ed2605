//! A level designer's view: how far every reachable state is from a goal.
//!
//! The rules only go forwards, so every move is recorded on the way out, and Dijkstra's algorithm
//! then runs back along the record from the goals.

use std::fmt;
use std::hash::Hash;
use std::task::Poll;

use super::graph::Graph;
use super::mark::NumberedFirst;
use super::store::{Found, Store};
use super::{Meter, NONE, Queue, Search, SearchError, Solution};
use crate::rules::Rules;

/// The way from a state to its nearest goal.
#[derive(Clone, Copy)]
struct Onward {
    cost: u64,
    /// The next state, the state itself at a goal, or [`NONE`] at a dead end.
    next: u32,
}

/// Every reachable state with its least cost to a goal. See [`Search::analyse`].
pub struct Analysis<R, S> {
    rules: R,
    store: Store<S, u32, NumberedFirst>,
    onward: Vec<Onward>,
}

impl<R, S: Clone + Eq + Hash> Search<R, S> {
    /// Explores every reachable state, beyond goals too, and finds its way to the nearest goal.
    ///
    /// ```
    /// // Take 3 or 4 from the heap until none is left.
    /// let game = gridseek::Search::from_moves(10_u8, [3, 4], |n, take| n.checked_sub(take), |&n| n == 0);
    /// let level = game.analyse()?;
    /// assert_eq!(level.distance(&7), Some(2));
    /// assert_eq!(level.hint(&6), Some(3));
    /// assert_eq!(level.dead_ends().collect::<Vec<_>>(), [&2, &1]);
    /// assert_eq!(level.hardest(), Some((&10, 3)));
    /// # Ok::<(), gridseek::SearchError>(())
    /// ```
    ///
    /// # Errors
    /// If a budget runs out, a distance overflows, or a bound was set.
    pub fn analyse<M>(self) -> Result<Analysis<R, S>, SearchError>
    where
        R: Rules<S, Move = M>,
    {
        self.refuse_move_bound("analyse")?;
        self.refuse_cost_bound("analyse")?;
        let (rules, mut meter) = (&self.rules, Meter::new(&self.budget));
        let (mut store, mut graph, mut from) =
            (Store::<S, u32, NumberedFirst>::default(), Graph::new(), 0);
        store.reset(self.first_slot(rules));
        for start in self.starts() {
            store.visit(start.clone(), NONE, rules);
        }
        meter.drive(|slice| {
            while from < store.len() {
                let held = graph.bytes().saturating_add(store.len() * size_of::<Onward>());
                slice.afford(store.bytes().saturating_add(held))?;
                if slice.left == 0 || !slice.holding(held, |slice| store.upkeep(slice, rules))? {
                    return Ok(Poll::Pending);
                }
                rules.expand(&store.states[from].clone(), None, |_, next, cost| {
                    let (Found::New(to) | Found::Old(to)) = store.visit(next, from as u32, rules);
                    graph.add(from, to, cost);
                });
                (from, slice.left) = (from + 1, slice.left - 1);
            }
            Ok(Poll::Ready(()))
        })?;

        let mut queue = Queue::default();
        let mut onward = vec![Onward { cost: u64::MAX, next: NONE }; store.len()];
        for goal in (0..store.len()).filter(|&at| rules.is_goal(&store.states[at])) {
            onward[goal] = Onward { cost: 0, next: goal as u32 };
            queue.push(0, goal as u32);
        }
        let mut overflowed = Vec::new();
        meter.without_expansions().drive(|slice| {
            for _ in 0..slice.left {
                let Some(to) = queue.pop() else { return Ok(Poll::Ready(())) };
                let so_far = queue.floor();
                if so_far > onward[to as usize].cost {
                    continue;
                }
                for edge in graph.edges_into(to as usize) {
                    let way = &mut onward[edge.from as usize];
                    match so_far.checked_add(edge.label) {
                        Some(cost) if cost < way.cost || way.next == NONE => {
                            *way = Onward { cost, next: to };
                            queue.push(cost, edge.from);
                        }
                        Some(_) => {}
                        None => overflowed.push(edge.from),
                    }
                }
            }
            Ok(Poll::Pending)
        })?;
        if overflowed.iter().any(|&at| onward[at as usize].next == NONE) {
            return Err(SearchError::CostOverflow);
        }
        Ok(Analysis { rules: self.rules, store, onward })
    }
}

impl<R: Rules<S>, S: Clone + Eq + Hash> Analysis<R, S> {
    /// Every reachable state, with its least cost to a goal if it has one.
    pub fn states(&self) -> impl ExactSizeIterator<Item = (&S, Option<u64>)> {
        self.store
            .states
            .iter()
            .zip(&self.onward)
            .map(|(state, way)| (state, (way.next != NONE).then_some(way.cost)))
    }

    /// The number of a state from which a goal can be reached.
    fn alive(&self, state: &S) -> Option<usize> {
        self.store.find(state, &self.rules).filter(|&at| self.onward[at].next != NONE)
    }

    /// The least cost from `state` to a goal. `None` at a dead end or a state that is not reachable.
    pub fn distance(&self, state: &S) -> Option<u64> {
        Some(self.onward[self.alive(state)?].cost)
    }

    /// A best next move. `None` at a goal, and where [`Self::distance`] is.
    pub fn hint(&self, state: &S) -> Option<R::Move> {
        self.follow(state, 1)?.into_parts().1.pop()
    }

    /// A best solution from `state`. `None` where [`Self::distance`] is.
    pub fn solution_from(&self, state: &S) -> Option<Solution<S, R::Move>> {
        self.follow(state, usize::MAX - 1)
    }

    fn follow(&self, state: &S, moves: usize) -> Option<Solution<S, R::Move>> {
        let route = std::iter::successors(Some(self.alive(state)?), |&at| {
            Some(self.onward[at].next as usize).filter(|&next| next != at)
        });
        Solution::trace(
            &self.rules,
            route.take(moves + 1).map(|at| self.store.states[at].clone()).collect(),
        )
        .ok()
    }

    /// The reachable states from which no goal can be reached.
    pub fn dead_ends(&self) -> impl Iterator<Item = &S> {
        self.states().filter(|(_, distance)| distance.is_none()).map(|(state, _)| state)
    }

    /// The solvable state furthest from a goal, with its distance: the hardest place to start.
    pub fn hardest(&self) -> Option<(&S, u64)> {
        self.states()
            .filter_map(|(state, distance)| Some((state, distance?)))
            .min_by_key(|&(_, distance)| std::cmp::Reverse(distance))
    }
}

impl<R, S> fmt::Debug for Analysis<R, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Analysis").field("states", &self.store.len()).finish_non_exhaustive()
    }
}
