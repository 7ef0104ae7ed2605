//! The reachable states, one at a time, in one of three orders.

use std::fmt;
use std::hash::Hash;
use std::iter::FusedIterator;
use std::task::Poll;

use super::layers::{Layers, StillFrontier};
use super::mark::NumberedFirst;
use super::preorder::Preorder;
use super::waves::InOrder;
use super::{Clock, Meter, Search, SearchError, Slice, Solution};
use crate::rules::{Cycle, Roaming, Rules};

/// A state that [`Reachable`] has reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Visit<S> {
    /// The state.
    pub state: S,
    /// Breadth first, the fewest moves to it. Cheapest first, the least cost. Depth first, the
    /// moves on the route that found it.
    pub distance: u64,
}

enum Order<S> {
    Breadth {
        layers: Layers<S, NumberedFirst>,
        clock: Clock,
        /// The next state to hand out.
        next: usize,
    },
    Depth(Preorder<S>),
    Cheapest(Box<InOrder<S>>),
}

/// A lazy walk through every reachable state, each once. Goals and lower bounds play no part.
///
/// For speed it expands some states ahead of those it has handed out and, cheapest first, a few twice.
/// If a budget runs out, the last item is that error.
///
/// ```
/// let mut walk = gridseek::Search::from_successors(1, |&n| [n + 1, n * 3], |_| false).breadth_first();
/// for visit in walk.by_ref() {
///     if visit?.distance == 3 {
///         break;
///     }
/// }
/// assert_eq!(walk.route_to(&9).unwrap().states(), [1, 3, 9]);
/// # Ok::<(), gridseek::SearchError>(())
/// ```
#[must_use = "the walk is lazy"]
pub struct Reachable<R, S> {
    search: Search<R, S>,
    order: Order<S>,
    meter: Meter,
    ended: bool,
}

impl<R, S: Clone + Eq + Hash> Search<R, S> {
    /// The reachable states, in order of fewest moves. It keeps `within_moves` and refuses
    /// `within_cost`. See [`Reachable`] for an example.
    pub fn breadth_first<M>(self) -> Reachable<R, S>
    where
        R: Rules<S, Move = M>,
    {
        let mut layers = Layers::default();
        let first = layers.begin(self.starts(), &Roaming(&self.rules), None);
        let clock = Clock::new(Cycle::every(1), 0, self.max_moves, first);
        self.walk(Order::Breadth { layers, clock, next: 0 })
    }

    /// The reachable states, depth first, trying moves in their order. It refuses both bounds.
    /// See [`Reachable`] for an example.
    pub fn depth_first<M>(self) -> Reachable<R, S>
    where
        R: Rules<S, Move = M>,
    {
        let preorder = Preorder::new(&self);
        self.walk(Order::Depth(preorder))
    }

    /// The reachable states, in order of least cost. It keeps `within_cost` and refuses
    /// `within_moves`. See [`Reachable`] for an example.
    pub fn cheapest_first<M>(self) -> Reachable<R, S>
    where
        R: Rules<S, Move = M>,
    {
        let order = InOrder::new(&self, &Roaming(&self.rules));
        self.walk(Order::Cheapest(order))
    }

    fn walk(self, order: Order<S>) -> Reachable<R, S> {
        Reachable { meter: Meter::new(&self.budget), search: self, order, ended: false }
    }
}

impl<R: Rules<S>, S: Clone + Eq + Hash> Reachable<R, S> {
    /// The route to a state that the walk has handed out, or is about to. `None` for any other, or
    /// if the route's cost overflows.
    pub fn route_to(&self, state: &S) -> Option<Solution<S, R::Move>> {
        let rules = &self.search.rules;
        let states = match &self.order {
            Order::Breadth { layers, next, .. } => {
                layers.store.route_to(layers.store.find(state, rules).filter(|at| at < next)?)
            }
            Order::Depth(Preorder { store, .. }) => store.route_to(store.find(state, rules)?),
            Order::Cheapest(order) => order.route_to(state, rules)?,
        };
        Solution::trace(rules, states).ok()
    }
}

impl<S: Clone + Eq + Hash> Order<S> {
    #[inline]
    fn advance<R: Rules<S>>(
        &mut self,
        search: &Search<R, S>,
        slice: &mut Slice,
    ) -> Result<Poll<Option<Visit<S>>>, SearchError> {
        let rules = &Roaming(&search.rules);
        match self {
            Self::Breadth { layers, clock, next } => {
                search.refuse_cost_bound("breadth_first")?;
                if *next == layers.store.len() {
                    let ended = clock.step(
                        &mut StillFrontier(layers, rules),
                        slice,
                        *next as u64 / 4 + 1,
                    )?;
                    if *next == layers.store.len() {
                        return Ok(ended.map(|_| None));
                    }
                }
                let distance = clock.elapsed() + u64::from(*next >= layers.front.layer_end);
                *next += 1;
                Ok(Poll::Ready(Some(Visit {
                    state: layers.store.states[*next - 1].clone(),
                    distance,
                })))
            }
            Self::Depth(preorder) => {
                search.refuse_cost_bound("depth_first")?;
                search.refuse_move_bound("depth_first")?;
                preorder.advance(rules, slice)
            }
            Self::Cheapest(order) => {
                search.refuse_move_bound("cheapest_first")?;
                order.advance(rules, slice)
            }
        }
    }
}

impl<R: Rules<S>, S: Clone + Eq + Hash> Iterator for Reachable<R, S> {
    type Item = Result<Visit<S>, SearchError>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        self.ended = true;
        let item = self.meter.drive(|slice| self.order.advance(&self.search, slice)).transpose();
        self.ended = !matches!(item, Some(Ok(_)));
        item
    }
}

impl<R: Rules<S>, S: Clone + Eq + Hash> FusedIterator for Reachable<R, S> {}

impl<R, S: fmt::Debug> fmt::Debug for Reachable<R, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reachable").field("search", &self.search).finish_non_exhaustive()
    }
}
