//! Earliest arrival in a world that changes: breadth-first search with a frame for each layer.
//!
//! A state is visited once for each tick of the cycle's lap, so a finite puzzle ends in an empty
//! layer. A tick before the first lap never comes again, so its layer is forgotten straight away.

use std::cell::RefCell;
use std::hash::Hash;
use std::task::Poll;

use super::bfs::Layers;
use super::{Clock, Engine, Frontier, Layer, Outcome, Search, SearchError, Slice, Solution, Stats};
use crate::rules::{Cycle, Rules, Slot, Timed, TimedRules, Unrolled};

/// A frame with its folded tick.
type Framed<F> = (u64, F);

/// Asks about states of any tick, mostly in order, and makes each frame once for a run of them.
struct AnyTick<'r, R, F>(&'r R, RefCell<Option<Framed<F>>>);

impl<R, F> AnyTick<'_, R, F> {
    #[cold]
    fn ask<S, T>(&self, tick: u64, question: impl FnOnce(&F) -> T) -> T
    where
        R: TimedRules<S, Frame = F>,
    {
        let mut kept = self.1.borrow_mut();
        kept.take_if(|(kept, _)| *kept != tick);
        question(&kept.get_or_insert_with(|| (tick, self.0.frame(tick))).1)
    }
}

/// The rules that lead from one layer to the next.
struct Step<'a, R, F> {
    any_tick: AnyTick<'a, R, F>,
    cycle: Cycle,
    from: &'a F,
    to: &'a F,
    to_tick: u64,
}

impl<S, R: TimedRules<S>> Rules<Timed<S>> for Step<'_, R, R::Frame> {
    type Move = R::Move;

    #[inline(always)]
    fn expand(
        &self,
        now: &Timed<S>,
        _: Option<&R::Move>,
        mut visit: impl FnMut(R::Move, Timed<S>, u64),
    ) {
        let tick = self.to_tick;
        self.any_tick.0.expand_in(
            self.from,
            &now.state,
            #[inline(always)]
            |mv, state, cost| visit(mv, Timed { state, tick }, cost),
        );
    }

    #[inline(always)]
    fn is_goal(&self, next: &Timed<S>) -> bool {
        self.any_tick.0.is_goal_in(self.to, &next.state)
    }

    #[inline(always)]
    fn slot(&self, timed: &Timed<S>) -> Option<Slot> {
        let rules = self.any_tick.0;
        let slot = if timed.tick == self.to_tick {
            rules.slot_in(self.to, &timed.state)
        } else {
            self.any_tick.ask(timed.tick, |frame| rules.slot_in(frame, &timed.state))
        };
        self.cycle.lap_slot(timed.tick, slot?)
    }
}

/// The frames at both ends of the step under way, kept so that each is made once.
#[derive(Debug)]
pub struct Frames<F> {
    from: Option<Framed<F>>,
    to: Option<Framed<F>>,
}

impl<F> Default for Frames<F> {
    fn default() -> Self {
        Self { from: None, to: None }
    }
}

struct TimedFrontier<'a, S, R: TimedRules<S>> {
    layers: &'a mut Layers<Timed<S>, false>,
    rules: &'a R,
    frames: &'a mut Frames<R::Frame>,
}

impl<S: Clone + Eq + Hash, R: TimedRules<S>> Frontier for TimedFrontier<'_, S, R> {
    #[inline]
    fn advance(&mut self, clock: &Clock, slice: &mut Slice) -> Result<Poll<Layer>, SearchError> {
        let (rules, Frames { from, to }) = (self.rules, &mut *self.frames);
        let (tick, to_tick, cycle) = (clock.tick(), clock.next_tick(), clock.cycle());
        if to.as_ref().is_some_and(|(kept, _)| *kept != to_tick) {
            *from = to.take();
        }
        from.take_if(|(kept, _)| *kept != tick);
        let from = &from.get_or_insert_with(|| (tick, rules.frame(tick))).1;
        let to = &to.get_or_insert_with(|| (to_tick, rules.frame(to_tick))).1;
        let step = Step { any_tick: AnyTick(rules, RefCell::new(None)), cycle, from, to, to_tick };
        let layer = self.layers.advance(&step, slice)?;
        if layer == Poll::Ready(Layer::Open) && !cycle.recurs(to_tick) {
            self.layers.store.forget(&step);
        }
        Ok(layer)
    }
}

/// The engine behind [`Search::layered`], with its memory. See [`Search::run`].
#[derive(Clone, Debug)]
pub struct Layered<S> {
    layers: Layers<Timed<S>, false>,
    clock: Clock,
}

impl<S> Layered<S> {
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
        let cycle = search.rules.cycle();
        let tick = cycle.fold(search.tick);
        let frame = &search.rules.frame(tick);
        let step = Step {
            any_tick: AnyTick(&search.rules, RefCell::new(None)),
            cycle,
            from: frame,
            to: frame,
            to_tick: tick,
        };
        let first = self
            .layers
            .begin(search.starts().map(|start| Timed { state: start.clone(), tick }), &step);
        if !cycle.recurs(tick) {
            self.layers.store.forget(&step);
        }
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

    fn best_route(&self, search: &Search<R, S>) -> Outcome<S, R::Move> {
        let (rules, any_tick) = (&search.rules, AnyTick(&search.rules, RefCell::new(None)));
        let nearness = |timed: &Timed<S>| {
            any_tick.ask(timed.tick, |frame| rules.nearness_in(frame, &timed.state))
        };
        let Some(route) = self.layers.best_route(nearness) else { return Ok(None) };
        let solution = Solution::trace(&Unrolled::<R, _>::new(rules, self.clock.cycle()), route)?;
        Ok(Some(solution.map(|timed| timed.state)))
    }

    fn stats(&self) -> Stats {
        self.layers.stats(&self.clock)
    }
}
