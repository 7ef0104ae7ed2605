//! Breadth-first search. The store's vector is the queue, and a layer is a range of it.
//!
//! ```text
//! | earlier layers | expanded  ·  waiting | the next layer
//!                              ^ next     ^ layer_end
//! ```

use std::hash::Hash;
use std::task::Poll;

use super::batch::{Batch, FEW, SOURCES, is_plain};
use super::store::Store;
use super::{
    Clock, Engine, Frontier, Layer, NONE, Outcome, Search, SearchError, Slice, Solution, Stats,
};
use crate::rules::{Cycle, DEAD_END, Rules};

/// Layers of states, each made from the one before. It serves `bfs`, `layered` and the walks.
#[derive(Clone, Debug)]
pub(super) struct Layers<S, const NUMBERED: bool> {
    pub store: Store<S, u32, NUMBERED>,
    batch: Batch<S, u32>,
    next: usize,
    pub layer_end: usize,
    pub goal: Option<usize>,
}

impl<S, const NUMBERED: bool> Default for Layers<S, NUMBERED> {
    #[inline]
    fn default() -> Self {
        Self { store: Store::default(), batch: Batch::default(), next: 0, layer_end: 0, goal: None }
    }
}

impl<S: Clone + Eq + Hash, const NUMBERED: bool> Layers<S, NUMBERED> {
    /// Makes the starts the first layer. A world that changes gives its cycle and the folded tick.
    #[inline]
    pub fn begin<'s>(
        &mut self,
        starts: impl Iterator<Item = &'s S> + Clone,
        rules: &impl Rules<S>,
        time: Option<(Cycle, u64)>,
    ) -> Layer
    where
        S: 's,
    {
        let slot = starts.clone().next().and_then(|start| rules.slot(start));
        self.store.reset_for(slot, time.map_or(Cycle::every(1), |(cycle, _)| cycle));
        if let Some((_, tick)) = time {
            self.store.index.start_layer(tick, &[], rules);
        }
        for start in starts {
            self.store.visit(start.clone(), NONE, rules);
        }
        (self.next, self.layer_end) = (0, self.store.len());
        self.goal = self.store.states.iter().position(|state| rules.is_goal(state));
        Layer::of(self.goal.is_some(), self.layer_end == 0)
    }

    /// Works on the next layer.
    #[inline]
    pub fn advance(
        &mut self,
        rules: &impl Rules<S>,
        slice: &mut Slice,
    ) -> Result<Poll<Layer>, SearchError> {
        while self.next < self.layer_end {
            if slice.left == 0 || !self.store.upkeep(slice, rules)? {
                return Ok(Poll::Pending);
            }
            let (from, known) = (self.next, self.store.len());
            let until = self.layer_end.min(from + (SOURCES as u64).min(slice.left) as usize);
            self.expand(until, rules);
            slice.left -= (self.next - from) as u64;
            if let Some(place) =
                self.store.states[known..].iter().position(|state| rules.is_goal(state))
            {
                self.goal = Some(known + place);
                return Ok(Poll::Ready(Layer::Goal));
            }
        }
        self.layer_end = self.store.len();
        Ok(Poll::Ready(Layer::of(false, self.next == self.layer_end)))
    }

    /// Expands some of the states before `until`.
    #[inline(always)]
    fn expand(&mut self, until: usize, rules: &impl Rules<S>) {
        let (store, at) = (&mut self.store, self.next);
        if is_plain::<S>() && until - at < FEW {
            let state = store.states[at].clone();
            if rules.lower_bound(&state) != DEAD_END {
                rules.expand(
                    &state,
                    None,
                    #[inline(always)]
                    |_, next, _| _ = store.visit(next, at as u32, rules),
                );
            }
            self.next += 1;
        } else {
            let sources = store.states[at..until].iter().zip(at as u32..);
            let sources =
                sources.map(|source| (rules.lower_bound(source.0) != DEAD_END).then_some(source));
            self.next += store.gather(&mut self.batch, rules, sources, |parent, _| parent);
            store.visit_batch(&mut self.batch, rules, |_, _| true, |_, _, _| {});
        }
    }

    /// The states from a start to the goal or, without one, to the nearest state.
    pub fn best_route(&self, distance: impl FnMut(usize, &S) -> u64) -> Option<Vec<S>> {
        Some(self.store.route_to(self.goal.or_else(|| self.store.nearest(distance))?))
    }
}

impl<S, const NUMBERED: bool> Layers<S, NUMBERED> {
    pub fn stats(&self, clock: &Clock) -> Stats {
        let (states, memory) = (self.store.len(), self.store.bytes());
        Stats { expansions: 0, states, memory, reached: clock.elapsed(), cut_off: clock.cut_off() }
    }
}

/// Layers under rules that never change.
pub(super) struct StillFrontier<'a, S, R, const NUMBERED: bool>(
    pub &'a mut Layers<S, NUMBERED>,
    pub &'a R,
);

impl<S: Clone + Eq + Hash, R: Rules<S>, const NUMBERED: bool> Frontier
    for StillFrontier<'_, S, R, NUMBERED>
{
    #[inline]
    fn advance(&mut self, _: &Clock, slice: &mut Slice) -> Result<Poll<Layer>, SearchError> {
        self.0.advance(self.1, slice)
    }
}

/// The engine behind [`Search::bfs`], with its memory. See [`Search::run`].
#[derive(Clone, Debug)]
pub struct Bfs<S> {
    layers: Layers<S, false>,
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
