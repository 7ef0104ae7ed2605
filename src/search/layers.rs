//! Layers of states, each made from the one before. The store's vector is the queue, and a layer is a
//! range of it.
//!
//! ```text
//! | earlier layers | expanded  ·  waiting | the next layer
//!                              ^ next     ^ layer_end
//! ```

use std::hash::Hash;
use std::task::Poll;

use super::batch::{Batch, Sources};
use super::link::Stored;
use super::mark::Mark;
use super::marking::{InArray, InSet};
use super::store::Store;
use super::sweep::{Front, first_goal, sweep};
use super::{Clock, Frontier, Layer, NONE, SearchError, Slice, Stats};
use crate::rules::{Cycle, DEAD_END, Rules, is_plain, rarely};

/// Fewer states than this are quicker expanded one by one, with the array of slots and without it.
const FEW: usize = 3;
const FEW_HASHED: usize = 8;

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
        rarely(());
        None
    }
}

/// The rest of a narrow layer, and then the layers after it while they are narrow and hold no goal.
#[derive(Clone, Copy)]
struct Narrow {
    layer: Waiting,
    until: usize,
    /// How many layers have been finished.
    finished: u64,
}

impl Sources<u32> for Narrow {
    #[inline(always)]
    fn refill<S>(&mut self, states: &[S], rules: &impl Rules<S>) {
        let end = self.layer.end;
        if self.layer.next == end
            && (end + 1..(end + FEW_HASHED).min(self.until)).contains(&states.len())
            && !states[end..].iter().any(|state| rules.is_goal(state))
        {
            (self.layer.end, self.finished) = (states.len(), self.finished + 1);
        }
    }

    #[inline(always)]
    fn next<S, M: Mark>(
        &mut self,
        stored: Stored<'_, S, u32>,
        marks: &[M],
        rules: &impl Rules<S>,
    ) -> Option<usize> {
        self.layer.next(stored, marks, rules)
    }
}

/// It serves `bfs`, `layered` and the walks.
#[derive(Clone, Debug)]
pub(super) struct Layers<S, M> {
    pub store: Store<S, u32, M>,
    batch: Batch<S, u32>,
    pub front: Front,
    pub goal: Option<usize>,
}

impl<S, M> Default for Layers<S, M> {
    #[inline]
    fn default() -> Self {
        Self {
            store: Store::default(),
            batch: Batch::default(),
            front: Front::default(),
            goal: None,
        }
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
            self.store.start_layer(tick, rules);
        }
        for start in starts {
            self.store.visit(start.clone(), NONE, rules);
        }
        self.front = Front::new(self.store.len());
        self.goal = self.store.states.iter().position(|state| rules.is_goal(state));
        Layer::of(self.goal.is_some(), self.store.len() == 0)
    }

    /// Works on the next layer. If the rules are `STILL`, it may run on, up to `most` layers in all.
    #[inline]
    pub fn advance<const STILL: bool>(
        &mut self,
        rules: &impl Rules<S>,
        slice: &mut Slice,
        most: u64,
    ) -> Result<Poll<Layer>, SearchError> {
        while self.front.unreported == 0 && self.goal.is_none() {
            let Front { next: from, layer_end, .. } = self.front;
            if from == layer_end {
                self.front.layer_end = self.store.len();
                return Ok(Poll::Ready(Layer::of(false, from == self.store.len())));
            }
            if slice.left == 0 || !self.store.upkeep(slice, rules)? {
                return Ok(Poll::Pending);
            }
            let known = self.store.len();
            // A layer holds at least one state.
            let count = ((layer_end - from) as u64).saturating_add(most - 1).min(slice.left);
            self.expand::<STILL>(from + count.min(1 << 16) as usize, rules, slice.memory);
            slice.left -= (self.front.next - from) as u64;
            let untested = known.max(self.front.layer_end);
            let goal = first_goal(&self.store.states[untested..], rules);
            self.goal = goal.map(|place| untested + place);
        }
        let has_goal = self.front.unreported == 0;
        self.front.unreported -= u64::from(!has_goal);
        Ok(Poll::Ready(Layer::of(has_goal, false)))
    }

    /// Expands some of the states before `until`.
    #[inline(always)]
    fn expand<const STILL: bool>(&mut self, until: usize, rules: &impl Rules<S>, memory: usize) {
        let fits_set = STILL && is_plain::<S>() && M::of(0, 0).number().is_none();
        let index = &self.store.index;
        if fits_set && index.slots > 0 && index.is_bare() && self.sweep_set(until, rules, memory) {
            return;
        }
        let (store, Front { next, layer_end, sweep_from, .. }) = (&mut self.store, self.front);
        let mut waiting = Waiting { next, end: until.min(layer_end) };
        if !store.index.dense {
            let are_few = waiting.end - next < FEW_HASHED;
            if STILL && is_plain::<S>() && are_few && layer_end < until {
                let mut narrow = Narrow { layer: waiting, until, finished: 0 };
                store.expand_few::<STILL>(rules, &mut narrow, u64::MAX);
                waiting = narrow.layer;
                (self.front.layer_end, self.front.unreported) = (waiting.end, narrow.finished);
            } else {
                store.expand_many::<STILL>(&mut self.batch, rules, &mut waiting, u64::MAX, are_few);
            }
        } else if is_plain::<S>()
            && !cfg!(debug_assertions)
            && until - next >= FEW
            && next >= sweep_from
        {
            sweep(store, InArray, rules, &mut self.front, until);
            if self.front.next > next {
                return;
            }
        }
        if waiting.next == next
            && let Some(at) = waiting.next(store.stored(), store.index.page(), rules)
        {
            rules.expand(
                &store.states[at].clone(),
                None,
                #[inline(always)]
                |_, next, _| _ = store.visit(next, at as u32, rules),
            );
        }
        self.front.next = waiting.next;
    }

    /// Expands some of the states before `until` by the set of slots, if that can be done.
    #[inline(always)]
    fn sweep_set(&mut self, until: usize, rules: &impl Rules<S>, memory: usize) -> bool {
        let (Store { states, index, .. }, next) = (&mut self.store, self.front.next);
        let slots = index.slots;
        if index.set.reserve(states, self.front.reach(), slots, rules, memory).is_some() {
            sweep(&mut self.store, InSet { slots }, rules, &mut self.front, until);
        }
        if self.front.next == next {
            self.store.index.set.clear();
        }
        self.front.next > next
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
    fn advance(&mut self, clock: &Clock, slice: &mut Slice) -> Result<Poll<Layer>, SearchError> {
        self.0.advance::<true>(self.1, slice, clock.left())
    }
}
