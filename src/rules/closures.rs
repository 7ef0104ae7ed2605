//! Rules made of closures. They wrap no state, so results hold the user's own type.

use super::view::{each_move, try_move};
use super::{Cycle, Flow, Move, Rules, Slot, TimedRules};

/// A closure that lists successors. A move is a place in that list.
#[derive(Clone, Copy, Debug)]
pub struct Successors<F, G, H> {
    pub(crate) successors: F,
    pub(crate) is_goal: G,
    /// Takes a state and its cost from an item of the list.
    pub(crate) priced: H,
}

impl<S, I, F, G, H> Rules<S> for Successors<F, G, H>
where
    I: IntoIterator,
    H: Fn(I::Item) -> (S, u64),
    F: Fn(&S) -> I,
    G: Fn(&S) -> bool,
{
    type Move = usize;

    #[inline(always)]
    fn attempt<const ALL: bool>(
        &self,
        state: &S,
        _: Option<&usize>,
        mut visit: impl FnMut(usize, S, u64, bool) -> Flow,
    ) -> Flow {
        let successors = (self.successors)(state).into_iter().map(&self.priced).enumerate();
        for (place, (next, cost)) in successors {
            visit(place, next, cost, true)?;
        }
        Flow::Continue(())
    }

    #[inline(always)]
    fn is_goal(&self, state: &S) -> bool {
        (self.is_goal)(state)
    }
}

/// A fixed list of moves and a closure that applies one.
#[derive(Clone, Copy, Debug)]
pub struct MoveList<L, F, G> {
    pub(crate) moves: L,
    pub(crate) apply: F,
    pub(crate) is_goal: G,
    /// A `true` that the compiler cannot see. With moves that it cannot see either, it would
    /// otherwise branch on whether each is legal.
    pub(crate) always: bool,
}

impl<S: Clone, L, F, G> Rules<S> for MoveList<L, F, G>
where
    L: IntoIterator<Item: Move> + Clone,
    F: Fn(&S, L::Item) -> Option<S>,
    G: Fn(&S) -> bool,
{
    type Move = L::Item;

    #[inline(always)]
    fn attempt<const ALL: bool>(
        &self,
        state: &S,
        previous: Option<&L::Item>,
        mut visit: impl FnMut(L::Item, S, u64, bool) -> Flow,
    ) -> Flow {
        each_move(
            self.moves.clone(),
            #[inline(always)]
            |mv: L::Item| {
                if previous.is_some_and(|previous| mv.wasted_after(previous)) {
                    return Flow::Continue(());
                }
                let apply = |mv| (self.apply)(state, mv);
                try_move::<_, _, ALL>(state, mv, apply, |mv, _| mv.cost(), self.always, &mut visit)
            },
        )
    }

    #[inline(always)]
    fn is_goal(&self, state: &S) -> bool {
        (self.is_goal)(state)
    }
}

/// A closure that lists the successors of a state at a tick.
#[derive(Clone, Copy, Debug)]
pub struct TickSuccessors<F, G> {
    pub(crate) cycle: Cycle,
    pub(crate) successors: F,
    pub(crate) is_goal: G,
}

impl<S, I, F, G> TimedRules<S> for TickSuccessors<F, G>
where
    I: IntoIterator<Item = S>,
    F: Fn(&S, u64) -> I,
    G: Fn(&S) -> bool,
{
    type Move = usize;
    type Frame = u64;

    fn cycle(&self) -> Cycle {
        self.cycle
    }

    fn frame(&self, tick: u64) -> u64 {
        tick
    }

    #[inline(always)]
    fn attempt_in<const ALL: bool>(
        &self,
        &tick: &u64,
        state: &S,
        mut visit: impl FnMut(usize, S, u64, bool) -> Flow,
    ) -> Flow {
        let successors = (self.successors)(state, tick).into_iter().enumerate();
        for (place, next) in successors {
            visit(place, next, 1, true)?;
        }
        Flow::Continue(())
    }

    #[inline(always)]
    fn is_goal_in(&self, _: &u64, state: &S) -> bool {
        (self.is_goal)(state)
    }
}

/// Other rules with a closure for the lower bound.
#[derive(Clone, Copy, Debug)]
pub struct WithBound<R, F>(pub(crate) R, pub(crate) F);

impl<S, R: Rules<S>, F: Fn(&S) -> u64> Rules<S> for WithBound<R, F> {
    type Move = R::Move;
    const IS_SLOT_APART: bool = R::IS_SLOT_APART;

    #[inline(always)]
    fn attempt<const ALL: bool>(
        &self,
        state: &S,
        previous: Option<&R::Move>,
        visit: impl FnMut(R::Move, S, u64, bool) -> Flow,
    ) -> Flow {
        self.0.attempt::<ALL>(state, previous, visit)
    }

    #[inline(always)]
    fn is_goal(&self, state: &S) -> bool {
        self.0.is_goal(state)
    }

    #[inline(always)]
    fn lower_bound(&self, state: &S) -> u64 {
        self.1(state)
    }

    #[inline(always)]
    fn slot(&self, state: &S) -> Option<Slot> {
        self.0.slot(state)
    }
}

/// Other rules, still or changing, with a closure for the slot.
#[derive(Clone, Copy, Debug)]
pub struct WithSlots<R, F>(pub(crate) R, pub(crate) F);

impl<S, R: Rules<S>, F: Fn(&S) -> Slot> Rules<S> for WithSlots<R, F> {
    type Move = R::Move;
    const IS_SLOT_APART: bool = true;

    #[inline(always)]
    fn attempt<const ALL: bool>(
        &self,
        state: &S,
        previous: Option<&R::Move>,
        visit: impl FnMut(R::Move, S, u64, bool) -> Flow,
    ) -> Flow {
        self.0.attempt::<ALL>(state, previous, visit)
    }

    #[inline(always)]
    fn is_goal(&self, state: &S) -> bool {
        self.0.is_goal(state)
    }

    #[inline(always)]
    fn lower_bound(&self, state: &S) -> u64 {
        self.0.lower_bound(state)
    }

    #[inline(always)]
    fn slot(&self, state: &S) -> Option<Slot> {
        Some(self.1(state))
    }
}

impl<S, R: TimedRules<S>, F: Fn(&S) -> Slot> TimedRules<S> for WithSlots<R, F> {
    type Move = R::Move;
    type Frame = R::Frame;

    fn cycle(&self) -> Cycle {
        self.0.cycle()
    }

    #[inline]
    fn frame(&self, tick: u64) -> R::Frame {
        self.0.frame(tick)
    }

    #[inline(always)]
    fn attempt_in<const ALL: bool>(
        &self,
        frame: &R::Frame,
        state: &S,
        visit: impl FnMut(R::Move, S, u64, bool) -> Flow,
    ) -> Flow {
        self.0.attempt_in::<ALL>(frame, state, visit)
    }

    #[inline(always)]
    fn is_goal_in(&self, frame: &R::Frame, state: &S) -> bool {
        self.0.is_goal_in(frame, state)
    }

    fn nearness_in(&self, frame: &R::Frame, state: &S) -> u64 {
        self.0.nearness_in(frame, state)
    }

    #[inline(always)]
    fn slot_in(&self, _: &R::Frame, state: &S) -> Option<Slot> {
        Some(self.1(state))
    }
}
