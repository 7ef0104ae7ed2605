//! Adapters between still and changing worlds.

use std::borrow::Borrow;
use std::marker::PhantomData;
use std::sync::Arc;

use super::view::attempt_state;
use super::{Cycle, Flow, Rules, Slot, State, Timed, TimedRules, Timeline};

/// A shared timeline cannot lend a frame for longer than a call, so each call makes its own.
impl<W, S, M> TimedRules<S> for Arc<W>
where
    W: Timeline + ?Sized + 'static,
    S: for<'a> State<W::Frame<'a>, Move = M>,
    M: Clone,
{
    type Move = M;
    type Frame = u64;

    fn cycle(&self) -> Cycle {
        W::cycle(self)
    }

    fn frame(&self, tick: u64) -> u64 {
        tick
    }

    #[inline(always)]
    fn attempt_in<const ALL: bool>(
        &self,
        &tick: &u64,
        state: &S,
        visit: impl FnMut(M, S, u64, bool) -> Flow,
    ) -> Flow {
        attempt_state::<_, _, ALL>(&W::frame(self, tick), state, None, visit)
    }

    #[inline(always)]
    fn is_goal_in(&self, &tick: &u64, state: &S) -> bool {
        state.is_goal(&W::frame(self, tick))
    }

    fn nearness_in(&self, &tick: &u64, state: &S) -> u64 {
        state.lower_bound(&W::frame(self, tick))
    }

    #[inline(always)]
    fn slot_in(&self, &tick: &u64, state: &S) -> Option<Slot> {
        state.slot(&W::frame(self, tick))
    }
}

/// A still world as a timeline.
#[derive(Clone, Copy, Debug)]
pub struct Still<R>(pub(crate) R);

impl<S, R: Rules<S>> TimedRules<S> for Still<R> {
    type Move = R::Move;
    type Frame = ();

    fn cycle(&self) -> Cycle {
        Cycle::every(1)
    }

    fn frame(&self, _: u64) {}

    #[inline(always)]
    fn attempt_in<const ALL: bool>(
        &self,
        (): &(),
        state: &S,
        visit: impl FnMut(R::Move, S, u64, bool) -> Flow,
    ) -> Flow {
        self.0.attempt::<ALL>(state, None, visit)
    }

    #[inline(always)]
    fn is_goal_in(&self, (): &(), state: &S) -> bool {
        self.0.is_goal(state)
    }

    fn nearness_in(&self, (): &(), state: &S) -> u64 {
        self.0.lower_bound(state)
    }

    #[inline(always)]
    fn slot_in(&self, (): &(), state: &S) -> Option<Slot> {
        self.0.slot(state)
    }
}

/// A timeline as a still world, with the tick in the state.
#[derive(Clone, Copy, Debug)]
pub struct Unrolled<R, B = R> {
    /// The rules, or a reference to them.
    rules: B,
    cycle: Cycle,
    kind: PhantomData<fn() -> R>,
}

impl<R, B> Unrolled<R, B> {
    pub(crate) fn new(rules: B, cycle: Cycle) -> Self {
        Self { rules, cycle, kind: PhantomData }
    }
}

impl<S, R: TimedRules<S>, B: Borrow<R>> Rules<Timed<S>> for Unrolled<R, B> {
    type Move = R::Move;

    #[inline(always)]
    fn attempt<const ALL: bool>(
        &self,
        now: &Timed<S>,
        _: Option<&R::Move>,
        mut visit: impl FnMut(R::Move, Timed<S>, u64, bool) -> Flow,
    ) -> Flow {
        let (frame, tick) = (self.rules.borrow().frame(now.tick), self.cycle.next(now.tick));
        self.rules.borrow().attempt_in::<ALL>(
            &frame,
            &now.state,
            #[inline(always)]
            |mv, state, cost, is_legal| {
                let tick = std::hint::select_unpredictable(is_legal, tick, now.tick);
                visit(mv, Timed { state, tick }, cost, is_legal)
            },
        )
    }

    #[inline]
    fn is_goal(&self, now: &Timed<S>) -> bool {
        self.rules.borrow().is_goal_in(&self.rules.borrow().frame(now.tick), &now.state)
    }

    #[inline]
    fn slot(&self, now: &Timed<S>) -> Option<Slot> {
        let slot = self.rules.borrow().slot_in(&self.rules.borrow().frame(now.tick), &now.state)?;
        let ticks = usize::try_from(self.cycle.last_tick()).ok()?.checked_add(1)?;
        Some(slot.and(now.tick as usize, ticks))
    }
}

/// The same moves with no goal and no lower bound, to reach every state.
pub(crate) struct Roaming<'r, R>(pub &'r R);

impl<S, R: Rules<S>> Rules<S> for Roaming<'_, R> {
    type Move = R::Move;
    const IS_SLOT_APART: bool = R::IS_SLOT_APART;

    #[inline(always)]
    fn attempt<const ALL: bool>(
        &self,
        state: &S,
        _: Option<&R::Move>,
        visit: impl FnMut(R::Move, S, u64, bool) -> Flow,
    ) -> Flow {
        self.0.attempt::<ALL>(state, None, visit)
    }

    #[inline(always)]
    fn is_goal(&self, _: &S) -> bool {
        false
    }

    #[inline(always)]
    fn slot(&self, state: &S) -> Option<Slot> {
        self.0.slot(state)
    }
}
