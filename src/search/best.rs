//! All best solutions, as a graph.
//!
//! A* goes on until nothing as cheap as the best solution is left. A move then lies on a best route
//! to its state exactly if it costs the difference between the two ends, and the states on a best
//! solution are those that such moves lead back to from a goal.

use std::fmt;
use std::hash::Hash;
use std::task::Poll;

use super::graph::{Edge, Graph};
use super::link::Link;
use super::mark::NumberedCheapest;
use super::waves::Waves;
use super::{Meter, Search, SearchError, Solution};
use crate::rules::Rules;

/// How many best solutions there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Count {
    /// This many.
    Exactly(u128),
    /// More than `u128::MAX`.
    TooMany,
    /// No end of them, because a loop of free moves lies on one.
    Endless,
}

impl Count {
    fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Exactly(a), Self::Exactly(b)) => {
                a.checked_add(b).map_or(Self::TooMany, Self::Exactly)
            }
            _ => self.max(other),
        }
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exactly(count) => count.fmt(f),
            Self::TooMany => write!(f, "more than {}", u128::MAX),
            Self::Endless => f.pad("endless"),
        }
    }
}

/// Every solution of least cost. See [`Search::best_solutions`].
///
/// A solution ends at its first goal. Two moves with the same result make two solutions; a move
/// that changes nothing makes none.
#[derive(Clone, Debug)]
pub struct BestSolutions<S, M> {
    cost: u64,
    count: Count,
    states: Vec<S>,
    roles: Vec<Role>,
    goals: Vec<usize>,
    graph: Graph<M>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Role {
    is_start: bool,
    on_best: bool,
}

impl<R, S: Clone + Eq + Hash> Search<R, S> {
    /// All solutions of least cost, as a graph: the work does not depend on how many there are.
    /// `None` is a proof that there is none.
    ///
    /// ```
    /// use gridseek::{Count, Search};
    ///
    /// let forks = Search::from_moves(0, ['a', 'b'], |n, _| Some(n + 1), |&n| n == 100);
    /// let best = forks.best_solutions()?.unwrap();
    /// assert_eq!(best.count(), Count::Exactly(1 << 100));
    /// assert_eq!(best.states().count(), 101);
    /// assert_eq!(best.iter().next().unwrap().len(), 100);
    /// # Ok::<(), gridseek::SearchError>(())
    /// ```
    ///
    /// # Errors
    /// If a budget runs out, the cost overflows, or `within_moves` was set.
    pub fn best_solutions<M>(self) -> Result<Option<BestSolutions<S, M>>, SearchError>
    where
        R: Rules<S, Move = M>,
    {
        self.refuse_move_bound("best_solutions")?;
        let (rules, mut meter, mut engine) =
            (&self.rules, Meter::new(&self.budget), Waves::<S, NumberedCheapest>::default());
        engine.set_out(&self, rules);
        let (mut goals, mut cost) = (Vec::new(), u64::MAX);
        meter.drive(|slice| {
            loop {
                let Poll::Ready(found) = engine.seek(rules, slice)? else {
                    return Ok(Poll::Pending);
                };
                match found {
                    Some(_) if engine.is_beyond_u64() => return Err(SearchError::CostOverflow),
                    Some(goal) => {
                        cost = engine.store.links[goal].cost();
                        engine.end_here();
                        goals.push(goal);
                    }
                    None => return Ok(Poll::Ready(())),
                }
            }
        })?;
        if goals.is_empty() {
            return Ok(None);
        }

        let (store, mut graph, mut from) = (engine.store, Graph::new(), 0);
        meter.drive(|slice| {
            while let Some(state) = store.states.get(from) {
                let way = store.links[from];
                if way.cost().saturating_add(rules.lower_bound(state)) <= cost
                    && !rules.is_goal(state)
                    && !store.is_beaten(from, rules)
                {
                    let Some(left) = slice.left.checked_sub(1) else { return Ok(Poll::Pending) };
                    slice.afford(store.bytes().saturating_add(graph.bytes()))?;
                    slice.left = left;
                    rules.expand(state, None, |mv, next, step| {
                        let tight = |&to: &usize| {
                            to != from
                                && way.cost().checked_add(step) == Some(store.links[to].cost())
                        };
                        if let Some(to) = store.find(&next, rules).filter(tight) {
                            graph.add(from, to, mv);
                        }
                    });
                }
                from += 1;
            }
            Ok(Poll::Ready(()))
        })?;

        let mut roles = vec![Role::default(); store.len()];
        for start in self.starts().filter_map(|start| store.find(start, rules)) {
            roles[start].is_start = true;
        }
        let count = mark_and_count(&graph, &goals, &mut roles);
        Ok(Some(BestSolutions { cost, count, states: store.states, roles, goals, graph }))
    }
}

/// Goes back from the goals depth first, marking states and summing the routes to each.
fn mark_and_count<M>(graph: &Graph<M>, goals: &[usize], roles: &mut [Role]) -> Count {
    // A state's count reads as endless while it is on the stack, which is just right for a loop.
    let mut counts = vec![Count::Endless; roles.len()];
    let mut stack = Vec::new();
    for &goal in goals {
        roles[goal].on_best = true;
        stack.push((goal, graph.first_into(goal)));
        while let Some((at, edge)) = stack.pop() {
            if let Some(edge) = edge {
                stack.push((at, graph.sibling(edge)));
                let from = edge.from as usize;
                if !std::mem::replace(&mut roles[from].on_best, true) {
                    stack.push((from, graph.first_into(from)));
                }
            } else {
                let own = Count::Exactly(roles[at].is_start.into());
                counts[at] = graph
                    .edges_into(at)
                    .fold(own, |sum, edge| sum.plus(counts[edge.from as usize]));
            }
        }
    }
    goals.iter().fold(Count::Exactly(0), |sum, &goal| sum.plus(counts[goal]))
}

impl<S, M> BestSolutions<S, M> {
    /// What each of them costs.
    #[must_use]
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// How many there are.
    #[must_use]
    pub fn count(&self) -> Count {
        self.count
    }

    /// Whether there is just one.
    #[must_use]
    pub fn is_unique(&self) -> bool {
        self.count == Count::Exactly(1)
    }

    /// The states that lie on at least one of them, each once.
    pub fn states(&self) -> impl Iterator<Item = &S> {
        self.states.iter().zip(&self.roles).filter(|(_, role)| role.on_best).map(|(state, _)| state)
    }

    /// The solutions, lazily. Where they are endless, those that visit no state twice.
    pub fn iter(&self) -> impl Iterator<Item = Solution<S, M>>
    where
        S: Clone,
        M: Clone,
    {
        let (mut goals, mut blocked) = (self.goals.iter(), vec![false; self.states.len()]);
        // From a goal backwards: a state, the edge it is left by, and the next edge into it to try.
        type Stop<'a, M> = (usize, Option<&'a Edge<M>>, Option<&'a Edge<M>>);
        let mut route: Vec<Stop<'_, M>> = Vec::new();
        // The first `fruitful` stops lie on a solution. A state that led to none stays blocked until
        // one of those is left, or a loop of free moves would be searched again and again.
        let (mut fruitful, mut barren) = (0, Vec::new());
        std::iter::from_fn(move || {
            loop {
                let (at, left_by) = match route.last_mut() {
                    None => (*goals.next()?, None),
                    Some((at, _, None)) => {
                        barren.push(*at);
                        route.pop();
                        if route.len() < fruitful {
                            barren.drain(..).for_each(|at| blocked[at] = false);
                            fruitful = route.len();
                        }
                        continue;
                    }
                    Some((_, _, untried @ Some(_))) => {
                        let edge = (*untried)?;
                        *untried = self.graph.sibling(edge);
                        (edge.from as usize, Some(edge))
                    }
                };
                if std::mem::replace(&mut blocked[at], true) {
                    continue;
                }
                route.push((at, left_by, self.graph.first_into(at)));
                if self.roles[at].is_start {
                    fruitful = route.len();
                    let states =
                        route.iter().rev().map(|stop| self.states[stop.0].clone()).collect();
                    let moves =
                        route.iter().rev().filter_map(|stop| Some(stop.1?.label.clone())).collect();
                    return Some(Solution::of(states, moves, self.cost));
                }
            }
        })
    }
}
