//! Earliest arrival in a world that changes: breadth-first search with a frame for each layer.
//!
//! A state is visited once for each tick of the cycle's lap, so a finite puzzle ends in an empty
//! layer.

use std::cell::RefCell;
use std::hash::Hash;
use std::task::Poll;

use super::layers::Layers;
use super::mark::First;
use super::{Clock, Engine, Frontier, Layer, Outcome, Search, SearchError, Slice, Solution, Stats};
use crate::rules::{Flow, Rules, Slot, Timed, TimedRules, Unrolled};

/// A frame with its folded tick.
type Framed<F> = (u64, F);

/// The frames at both ends of the step under way, kept so that each is made once.
#[derive(Debug)]
pub struct Frames<F> {
    /// The ticks that had gone by when the step began.
    elapsed: Option<u64>,
    from: Option<Framed<F>>,
    to: Option<Framed<F>>,
}

impl<F> Default for Frames<F> {
    #[inline]
    fn default() -> Self {
        Self { elapsed: None, from: None, to: None }
    }
}

/// The frame of a tick: the one kept, or a new one to keep.
#[inline]
fn frame_at<'a, S, R: TimedRules<S>>(
    rules: &R,
    kept: &'a mut Option<Framed<R::Frame>>,
    tick: u64,
) -> &'a R::Frame {
    kept.take_if(|kept| kept.0 != tick);
    &kept.get_or_insert_with(|| (tick, rules.frame(tick))).1
}

/// The rules that lead from one layer to the next.
pub(super) struct Step<'a, R, F> {
    pub rules: &'a R,
    pub from: &'a F,
    pub to: &'a F,
    /// Where layers of other ticks are held too: the tick of `from`, and a place for another frame.
    pub earlier: Option<(u64, &'a RefCell<Option<Framed<F>>>)>,
}

impl<S, R: TimedRules<S>> Rules<S> for Step<'_, R, R::Frame> {
    type Move = R::Move;
    const IS_SLOT_APART: bool = true;

    #[inline(always)]
    fn attempt<const ALL: bool>(
        &self,
        state: &S,
        _: Option<&R::Move>,
        visit: impl FnMut(R::Move, S, u64, bool) -> Flow,
    ) -> Flow {
        self.rules.attempt_in::<ALL>(self.from, state, visit)
    }

    #[inline(always)]
    fn is_goal(&self, next: &S) -> bool {
        self.rules.is_goal_in(self.to, next)
    }

    #[inline(always)]
    fn slot(&self, next: &S) -> Option<Slot> {
        self.rules.slot_in(self.to, next)
    }

    #[inline]
    fn slot_at(&self, tick: u64, state: &S) -> Option<Slot> {
        match self.earlier {
            None => self.slot(state),
            Some((from, _)) if from == tick => self.rules.slot_in(self.from, state),
            Some((_, other)) => {
                self.rules.slot_in(frame_at(self.rules, &mut other.borrow_mut(), tick), state)
            }
        }
    }
}

struct TimedFrontier<'a, S, R: TimedRules<S>> {
    layers: &'a mut Layers<S, First>,
    rules: &'a R,
    frames: &'a mut Frames<R::Frame>,
}

impl<S: Clone + Eq + Hash, R: TimedRules<S>> Frontier for TimedFrontier<'_, S, R> {
    #[inline]
    fn advance(&mut self, clock: &Clock, slice: &mut Slice) -> Result<Poll<Layer>, SearchError> {
        let (rules, Frames { elapsed, from, to }) = (self.rules, &mut *self.frames);
        let is_new = elapsed.replace(clock.elapsed()) != Some(clock.elapsed());
        if is_new {
            std::mem::swap(from, to);
        }
        let (from, to) =
            (frame_at(rules, from, clock.tick()), frame_at(rules, to, clock.next_tick()));
        let other = RefCell::new(None);
        let step = Step { rules, from, to, earlier: Some((clock.tick(), &other)) };
        if is_new {
            self.layers.store.start_layer(clock.next_tick(), &step);
        }
        self.layers.advance::<false>(&step, slice, 1)
    }
}

/// The engine behind [`Search::layered`], with its memory. See [`Search::run`].
#[derive(Clone, Debug)]
pub struct Layered<S> {
    layers: Layers<S, First>,
    clock: Clock,
}

impl<S> Layered<S> {
    /// The ticks that have been searched.
    pub(crate) fn elapsed(&self) -> u64 {
        self.clock.elapsed()
    }

    /// An engine that holds no memory yet.
    #[inline]
    #[must_use]
    pub fn new() -> Self {
        Self { layers: Layers::default(), clock: Clock::default() }
    }
}

impl<S> Default for Layered<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Clone + Eq + Hash, R: TimedRules<S>> Engine<R, S> for Layered<S> {
    type Move = R::Move;
    type Frames = Frames<R::Frame>;

    fn begin(&mut self, search: &Search<R, S>) {
        let (rules, cycle) = (&search.rules, search.rules.cycle());
        let tick = cycle.fold(search.tick);
        let frame = &rules.frame(tick);
        let step = Step { rules, from: frame, to: frame, earlier: None };
        let first = self.layers.begin(search.starts(), &step, Some((cycle, tick)));
        self.clock = Clock::new(cycle, tick, search.max_moves, first);
    }

    fn advance(
        &mut self,
        search: &Search<R, S>,
        frames: &mut Self::Frames,
        slice: &mut Slice,
    ) -> Result<Poll<bool>, SearchError> {
        search.refuse_cost_bound("layered")?;
        self.clock.drive(
            &mut TimedFrontier { layers: &mut self.layers, rules: &search.rules, frames },
            slice,
        )
    }

    fn release(&mut self) {
        *self = Self::new();
    }

    fn best_route(&self, search: &Search<R, S>) -> Outcome<S, R::Move> {
        let (rules, cycle, mut frame) = (&search.rules, self.clock.cycle(), None);
        let nearness = |number, state: &S| {
            rules.nearness_in(
                frame_at(rules, &mut frame, self.layers.store.index.ticks.of(number)),
                state,
            )
        };
        let Some(route) = self.layers.best_route(nearness) else { return Ok(None) };
        let mut tick = cycle.fold(search.tick);
        let timed = |state| {
            let next = cycle.next(tick);
            Timed { state, tick: std::mem::replace(&mut tick, next) }
        };
        let route = route.into_iter().map(timed).collect();
        Ok(Some(
            Solution::trace(&Unrolled::<R, _>::new(rules, cycle), route)?.map(|timed| timed.state),
        ))
    }

    fn stats(&self) -> Stats {
        self.layers.stats(&self.clock)
    }
}
