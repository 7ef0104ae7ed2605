//! The states in order of cost, under rules with no goal and no bound.
//!
//! With exact keys, each wave is handed out before it is expanded. With a coarser
//! [`grain`](super::grain), a state's cost is certain only once its whole list is expanded. So the states
//! are held until then, and sorted.

use std::hash::Hash;
use std::task::Poll;

use super::{Wave, Waves};
use crate::rules::Rules;
use crate::search::link::Link;
use crate::search::mark::NumberedCheapest;
use crate::search::{NONE, Search, SearchError, Slice, Visit};

pub(in crate::search) struct InOrder<S> {
    waves: Waves<S, NumberedCheapest>,
    /// The part of an exact wave that is yet to be handed out.
    unshown: Wave,
    /// The states that have been taken from the list in hand: the low half of each cost, then the number.
    held: Vec<u64>,
    /// How many of those have been handed out, once they are sorted.
    shown: Option<usize>,
    /// The cost of the last state that was handed out.
    reached: u64,
}

impl<S: Clone + Eq + Hash> InOrder<S> {
    pub fn new<R>(search: &Search<R, S>, rules: &impl Rules<S>) -> Box<Self> {
        let (waves, held) = (Waves::default(), Vec::new());
        let mut order =
            Box::new(Self { waves, unshown: Wave::OVER, held, shown: None, reached: 0 });
        order.waves.set_out(search, rules);
        order
    }

    /// The route to a state whose cost is certain.
    pub fn route_to(&self, state: &S, rules: &impl Rules<S>) -> Option<Vec<S>> {
        let (store, certain) = (&self.waves.store, self.reached.max(self.waves.floor()));
        let at = store.find(state, rules).filter(|&at| store.links[at].cost() <= certain)?;
        Some(store.route_to(at))
    }

    #[inline]
    pub fn advance(
        &mut self,
        rules: &impl Rules<S>,
        slice: &mut Slice,
    ) -> Result<Poll<Option<Visit<S>>>, SearchError> {
        loop {
            while let Some(at) = self.next_certain() {
                let store = &self.waves.store;
                if !store.is_beaten(at, rules) {
                    if self.waves.is_beyond_u64() {
                        return Err(SearchError::CostOverflow);
                    }
                    self.reached = store.links[at].cost();
                    let state = store.states[at].clone();
                    return Ok(Poll::Ready(Some(Visit { state, distance: self.reached })));
                }
            }
            let (waves, held) = (&mut self.waves, &mut self.held);
            if waves.finish_wave(rules, slice)?.is_pending() {
                return Ok(Poll::Pending);
            }
            if !held.is_empty() && waves.wave.next == NONE && waves.agenda.is_floor_empty() {
                held.sort_unstable();
                self.shown = Some(0);
                continue;
            }
            if waves.grain.is_due() && (held.is_empty() || waves.grain.is_too_coarse()) {
                // The grain changes under them, so they wait their turn once more.
                for at in held.drain(..).map(|entry| entry as u32 as usize) {
                    let way = &mut waves.store.links[at];
                    waves.agenda.push(waves.agenda.floor(), at, way);
                }
                if !waves.review_grain(rules, slice) {
                    return Ok(Poll::Pending);
                }
            }
            if !waves.start_wave(held.is_empty(), rules) {
                return Ok(Poll::Ready(None));
            }
            self.unshown = waves.wave;
            while waves.grain.shift > 0 && !self.unshown.is_over() {
                let at = self.unshown.pop(&waves.store.links);
                held.push(waves.store.links[at].cost() << 32 | at as u64);
            }
        }
    }

    /// The next state to hand out, unless it is beaten.
    #[inline(always)]
    fn next_certain(&mut self) -> Option<usize> {
        let Some(shown) = &mut self.shown else {
            return (!self.unshown.is_over()).then(|| self.unshown.pop(&self.waves.store.links));
        };
        let Some(&entry) = self.held.get(*shown) else {
            self.held.clear();
            self.shown = None;
            return None;
        };
        *shown += 1;
        Some(entry as u32 as usize)
    }
}
