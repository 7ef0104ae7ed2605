//! Breadth-first search. The store's vector is the queue, and a layer is a range of it.
//!
//! ```text
//! | earlier layers | expanded  ·  waiting | the next layer
//!                              ^ next     ^ layer_end
//! ```

use std::hash::Hash;
use std::task::Poll;

use super::batch::{Batch, Sources, is_plain};
use super::link::Stored;
use super::mark::{First, Mark};
use super::store::Store;
use super::{
    Clock, Engine, Frontier, Layer, NONE, Outcome, Search, SearchError, Slice, Solution, Stats,
};
use crate::rules::{Cycle, DEAD_END, Rules, rarely};

/// Fewer states than this are quicker expanded one by one.
const FEW: usize = 3;

/// A range of the queue, but for its dead ends.
#[derive(Clone, Copy)]
struct Waiting {
    next: usize,
    end: usize,
}

impl Sources<u32> for Waiting {
    #[inline(always)]
    fn next<S, M>(
        &mut self,
        stored: Stored<'_, S, u32>,
        _: &[M],
        rules: &impl Rules<S>,
    ) -> Option<usize> {
        while self.next < self.end.min(stored.states.len()) {
            self.next += 1;
            if rules.lower_bound(&stored.states[self.next - 1]) != DEAD_END {
                return Some(self.next - 1);
            }
        }
        rarely(None)
    }
}

/// Layers of states, each made from the one before. It serves `bfs`, `layered` and the walks.
#[derive(Clone, Debug)]
pub(super) struct Layers<S, M> {
    pub store: Store<S, u32, M>,
    batch: Batch<S, u32>,
    next: usize,
    pub layer_end: usize,
    pub goal: Option<usize>,
}

impl<S, M> Default for Layers<S, M> {
    #[inline]
    fn default() -> Self {
        Self { store: Store::default(), batch: Batch::default(), next: 0, layer_end: 0, goal: None }
    }
}

impl<S: Clone + Eq + Hash, M: Mark> Layers<S, M> {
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
            let until = self.layer_end.min(from + slice.left.min(1 << 16) as usize);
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
        let (store, mut waiting) = (&mut self.store, Waiting { next: self.next, end: until });
        if !is_plain::<S>() || until - self.next >= FEW {
            store.expand_many(&mut self.batch, rules, &mut waiting, u64::MAX);
        }
        if waiting.next == self.next
            && let Some(at) = waiting.next(store.stored(), store.index.page(), rules)
        {
            rules.expand(
                &store.states[at].clone(),
                None,
                #[inline(always)]
                |_, next, _| _ = store.visit(next, at as u32, rules),
            );
        }
        self.next = waiting.next;
    }

    /// The states from a start to the goal or, without one, to the nearest state.
    pub fn best_route(&self, distance: impl FnMut(usize, &S) -> u64) -> Option<Vec<S>> {
        Some(self.store.route_to(self.goal.or_else(|| self.store.nearest(distance))?))
    }
}

impl<S, M: Mark> Layers<S, M> {
    pub fn stats(&self, clock: &Clock) -> Stats {
        let (states, memory) = (self.store.len(), self.store.bytes());
        Stats { expansions: 0, states, memory, reached: clock.elapsed(), cut_off: clock.cut_off() }
    }
}

/// Layers under rules that never change.
pub(super) struct StillFrontier<'a, S, R, M>(pub &'a mut Layers<S, M>, pub &'a R);

impl<S: Clone + Eq + Hash, R: Rules<S>, M: Mark> Frontier for StillFrontier<'_, S, R, M> {
    #[inline]
    fn advance(&mut self, _: &Clock, slice: &mut Slice) -> Result<Poll<Layer>, SearchError> {
        self.0.advance(self.1, slice)
    }
}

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
