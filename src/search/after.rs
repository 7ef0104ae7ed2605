//! The states after an exact number of ticks.

use std::hash::Hash;
use std::task::Poll;

use super::layered::Step;
use super::mark::NumberedFirst;
use super::store::Store;
use super::{Clock, Frontier, Layer, Meter, NONE, Repeating, Search, SearchError, Slice};
use crate::rules::{Rules, TimedRules};

/// The whole layer at each tick, with nothing dropped for having been seen before.
struct WholeLayer<'r, S, R: TimedRules<S>> {
    rules: &'r R,
    now: Store<S, u32, NumberedFirst>,
    next: Store<S, u32, NumberedFirst>,
    /// How many of `now` are expanded, and the frame that `next` is indexed under.
    under_way: Option<(usize, R::Frame)>,
    /// The frame that `now` is indexed under.
    frame: R::Frame,
    remembered: Vec<S>,
}

/// One frame as still rules.
fn in_frame<'a, R, F>(rules: &'a R, frame: &'a F) -> Step<'a, R, F> {
    Step { rules, from: frame, to: frame, earlier: None }
}

impl<S: Clone + Eq + Hash, R: TimedRules<S>> Frontier for WholeLayer<'_, S, R> {
    fn advance(&mut self, clock: &Clock, slice: &mut Slice) -> Result<Poll<Layer>, SearchError> {
        let (rules, now, next) = (self.rules, &self.now, &mut self.next);
        let (mut done, to) = self.under_way.take().unwrap_or_else(|| {
            next.reset(now.states.first().and_then(|state| rules.slot_in(&self.frame, state)));
            (0, rules.frame(clock.next_tick()))
        });
        while let Some(state) = now.states.get(done) {
            let arrival = in_frame(rules, &to);
            if slice.left == 0
                || !slice.holding(now.bytes() * 2, |slice| next.upkeep(slice, &arrival))?
            {
                self.under_way = Some((done, to));
                return Ok(Poll::Pending);
            }
            in_frame(rules, &self.frame).expand(state, None, |_, state, _| {
                next.visit(state, NONE, &arrival);
            });
            (done, slice.left) = (done + 1, slice.left - 1);
        }
        std::mem::swap(&mut self.now, &mut self.next);
        self.frame = to;
        Ok(Poll::Ready(Layer::of(false, self.now.len() == 0)))
    }
}

impl<S: Clone + Eq + Hash, R: TimedRules<S>> Repeating for WholeLayer<'_, S, R> {
    fn remember(&mut self) {
        self.remembered.clone_from(&self.now.states);
    }

    fn is_as_remembered(&self) -> bool {
        let rules = in_frame(self.rules, &self.frame);
        self.remembered.len() == self.now.len()
            && self.remembered.iter().all(|state| self.now.find(state, &rules).is_some())
    }
}

impl<R, S: Clone + Eq + Hash> Search<R, S> {
    /// Every state that can be reached in exactly `ticks` moves, each once. Goals do not stop it.
    ///
    /// Once the sets repeat, the rest is skipped, so `ticks` may be huge.
    ///
    /// ```
    /// let hop = gridseek::Search::from_successors(0, |&n| [(n + 1) % 4, (n + 3) % 4], |_| false);
    /// let mut states = hop.still().states_after(1_000_000_000_001)?;
    /// states.sort();
    /// assert_eq!(states, [1, 3]);
    /// # Ok::<(), gridseek::SearchError>(())
    /// ```
    ///
    /// # Errors
    /// If a budget runs out or `within_cost` was set.
    pub fn states_after<M>(self, ticks: u64) -> Result<Vec<S>, SearchError>
    where
        R: TimedRules<S, Move = M>,
    {
        self.refuse_cost_bound("states_after")?;
        if self.max_moves.is_some_and(|most| most < ticks) {
            return Ok(Vec::new());
        }
        let (rules, cycle) = (&self.rules, self.rules.cycle());
        let (frame, mut now) = (rules.frame(cycle.fold(self.tick)), Store::default());
        now.reset(self.starts().next().and_then(|start| rules.slot_in(&frame, start)));
        for start in self.starts() {
            now.visit(start.clone(), NONE, &in_frame(rules, &frame));
        }
        let clock = Clock::new(cycle, self.tick, Some(ticks), Layer::of(false, now.len() == 0));
        let mut layer = WholeLayer {
            rules,
            now,
            next: Store::default(),
            under_way: None,
            frame,
            remembered: Vec::new(),
        };
        clock.fast_forward(&mut layer, &mut Meter::new(&self.budget))?;
        Ok(layer.now.states)
    }
}
