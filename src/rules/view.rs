//! The engines' view of a puzzle.

use std::hint::select_unpredictable;
use std::ops::{ControlFlow, Deref};

use super::{Cycle, Move, Slot, State, Timeline};

/// Whether a visitor of moves wants more.
pub(crate) type Flow<T = ()> = ControlFlow<(), T>;

/// The rules that a [`Search`](crate::Search) holds: a `&` or an `Arc` of a world whose states are
/// `S`, or closures.
///
/// Name it in bounds; implement [`State`] instead.
#[diagnostic::on_unimplemented(
    message = "`{Self}` holds no rules for the state `{S}`",
    note = "a search holds its world as `&World` or `Arc<World>`",
    note = "a world that changes is searched by `.layered()`, or by `.timed()` and any other engine"
)]
pub trait Rules<S> {
    /// The puzzle's moves.
    type Move: Clone;

    /// Whether slots are best asked in a loop of their own, as they are of most other closures and
    /// frames than those of the moves. It changes only speed.
    #[doc(hidden)]
    const IS_SLOT_APART: bool = false;

    /// Visits each legal move that is not wasted after `previous`, with its result, its cost and
    /// `true`. With `ALL`, an illegal move may be visited too, with the state itself and `false`,
    /// so that the caller can sort them without a branch.
    #[doc(hidden)]
    fn attempt<const ALL: bool>(
        &self,
        state: &S,
        previous: Option<&Self::Move>,
        visit: impl FnMut(Self::Move, S, u64, bool) -> Flow,
    ) -> Flow;

    /// As `attempt`, for the legal moves alone.
    #[doc(hidden)]
    #[inline(always)]
    fn expand(
        &self,
        state: &S,
        previous: Option<&Self::Move>,
        mut visit: impl FnMut(Self::Move, S, u64),
    ) {
        _ = self.attempt::<false>(
            state,
            previous,
            #[inline(always)]
            |mv, next, cost, _| {
                visit(mv, next, cost);
                Flow::Continue(())
            },
        );
    }

    /// The result and cost of one move, if it is on offer and legal.
    #[doc(hidden)]
    fn play(&self, state: &S, wanted: &Self::Move) -> Option<(S, u64)>
    where
        Self::Move: PartialEq,
    {
        let mut played = None;
        self.expand(state, None, |mv, next, cost| {
            if played.is_none() && mv == *wanted {
                played = Some((next, cost));
            }
        });
        played
    }

    #[doc(hidden)]
    fn is_goal(&self, state: &S) -> bool;

    #[doc(hidden)]
    #[inline]
    fn lower_bound(&self, _state: &S) -> u64 {
        0
    }

    #[doc(hidden)]
    #[inline]
    fn slot(&self, _state: &S) -> Option<Slot> {
        None
    }

    /// The slot of a state that was found at an earlier folded tick.
    #[doc(hidden)]
    #[inline(always)]
    fn slot_at(&self, _tick: u64, state: &S) -> Option<Slot> {
        self.slot(state)
    }
}

/// Calls `take` for each move. A short list is unrolled however much work a move is, so that
/// what depends on the move alone is worked out when the program is compiled.
#[inline(always)]
pub(super) fn each_move<M, L: IntoIterator<Item = M>>(
    moves: L,
    mut take: impl FnMut(M) -> Flow,
) -> Flow {
    let mut moves = moves.into_iter();
    // A larger iterator is a nest of others, which runs fastest by its own loops.
    let is_list = size_of_val(&moves) <= 32 + 9 * size_of::<M>();
    if !cfg!(debug_assertions) && is_list && matches!(moves.size_hint(), (2..=9, Some(2..=9))) {
        macro_rules! take_each {
            ($($mv:ident)*) => {$(
                let Some($mv) = moves.next() else { return Flow::Continue(()) };
                take($mv)?;
            )*};
        }
        take_each!(first second third fourth fifth sixth seventh eighth ninth);
    }
    match const { is_folded_through_dyn::<L>() } {
        true => moves.try_for_each(&mut take as &mut dyn FnMut(M) -> Flow),
        false => moves.try_for_each(take),
    }
}

/// Adapters such as `map` and `flat_map` are compiled apart from their caller, and inlined only if they are
/// small. Behind `dyn`, a visitor adds nothing to their size, and once they are inlined the compiler sees
/// through it. A large nest of them would stay apart even so, and an array has no need.
const fn is_folded_through_dyn<L: IntoIterator>() -> bool {
    let is_array = size_of::<L>() < size_of::<L::IntoIter>() && !std::mem::needs_drop::<L>();
    !is_array && size_of::<L::IntoIter>() <= 96
}

/// Whether copying a state costs less than a wrong guess.
#[inline(always)]
pub(crate) const fn is_plain<S>() -> bool {
    !std::mem::needs_drop::<S>() && size_of::<S>() <= 32
}

/// Choosing between two larger states costs more than a wrong guess.
#[inline(always)]
pub(crate) const fn is_chosen_without_branch<S>() -> bool {
    size_of::<S>() <= 8 && !std::mem::needs_drop::<S>()
}

/// Visits the result of one move, as [`Rules::attempt`] does. `always` is a `true` that the caller may
/// hide from the compiler, as [`MoveList`](super::MoveList) does.
#[inline(always)]
pub(super) fn try_move<S: Clone, M: Clone, const ALL: bool>(
    state: &S,
    mv: M,
    apply: impl FnOnce(M) -> Option<S>,
    cost: impl FnOnce(&M, &S) -> u64,
    always: bool,
    visit: &mut impl FnMut(M, S, u64, bool) -> Flow,
) -> Flow {
    if ALL && is_chosen_without_branch::<S>() {
        let mut next = None;
        let (is_legal, cost) = apply_apart(mv.clone(), apply, cost, &mut next);
        let next = select_unpredictable(is_legal & always, next, Some(state.clone()));
        visit(mv, next.unwrap_or_else(|| state.clone()), cost, is_legal)
    } else if is_plain::<S>() {
        // Moved out instead, a state that holds an enum is packed into words and tested twice.
        let Some(next) = &apply(mv.clone()) else { return Flow::Continue(()) };
        let cost = cost(&mv, next);
        visit(mv, next.clone(), cost, true)
    } else if let Some(next) = apply(mv.clone()) {
        let cost = cost(&mv, &next);
        visit(mv, next, cost, true)
    } else {
        Flow::Continue(())
    }
}

/// The compiler tidies this function before it inlines it, and having seen no use of the answer,
/// computes it without a branch. `inline(always)` would undo that.
#[inline]
fn apply_apart<S, M: Clone>(
    mv: M,
    apply: impl FnOnce(M) -> Option<S>,
    cost: impl FnOnce(&M, &S) -> u64,
    result: &mut Option<S>,
) -> (bool, u64) {
    let next = apply(mv.clone());
    let answer = (next.is_some(), next.as_ref().map_or(0, |next| cost(&mv, next)));
    *result = next;
    answer
}

#[inline(always)]
pub(super) fn attempt_state<W: ?Sized, S: State<W>, const ALL: bool>(
    world: &W,
    state: &S,
    previous: Option<&S::Move>,
    mut visit: impl FnMut(S::Move, S, u64, bool) -> Flow,
) -> Flow {
    each_move(
        state.moves(world),
        #[inline(always)]
        |mv| {
            if previous.is_some_and(|previous| mv.wasted_after(previous)) {
                return Flow::Continue(());
            }
            try_move::<_, _, ALL>(
                state,
                mv,
                #[inline(always)]
                |mv| state.apply(world, mv),
                #[inline(always)]
                |mv, next| state.step_cost(world, mv, next),
                true,
                &mut visit,
            )
        },
    )
}

impl<W: Deref, S: State<W::Target>> Rules<S> for W {
    type Move = S::Move;

    #[inline(always)]
    fn attempt<const ALL: bool>(
        &self,
        state: &S,
        previous: Option<&S::Move>,
        visit: impl FnMut(S::Move, S, u64, bool) -> Flow,
    ) -> Flow {
        attempt_state::<_, _, ALL>(&**self, state, previous, visit)
    }

    #[inline]
    fn play(&self, state: &S, wanted: &S::Move) -> Option<(S, u64)>
    where
        S::Move: PartialEq,
    {
        let mv = state.moves(self).into_iter().find(|mv| mv == wanted)?;
        let next = state.apply(self, mv)?;
        let cost = state.step_cost(self, wanted, &next);
        Some((next, cost))
    }

    #[inline(always)]
    fn is_goal(&self, state: &S) -> bool {
        state.is_goal(self)
    }

    #[inline(always)]
    fn lower_bound(&self, state: &S) -> u64 {
        state.lower_bound(self)
    }

    #[inline(always)]
    fn slot(&self, state: &S) -> Option<Slot> {
        state.slot(self)
    }
}

/// [`Rules`] that change with the tick: a `&` or an `Arc` of a [`Timeline`] whose frames have the
/// states `S`, or closures.
///
/// Name it in bounds; implement [`Timeline`] and [`State`] instead.
#[diagnostic::on_unimplemented(
    message = "`{Self}` holds no changing rules for the state `{S}`",
    note = "a search holds its world as `&World` or `Arc<World>`",
    note = "if the world never changes, call `.still()` first"
)]
pub trait TimedRules<S> {
    /// The puzzle's moves.
    type Move: Clone;

    #[doc(hidden)]
    type Frame;

    #[doc(hidden)]
    fn cycle(&self) -> Cycle;

    #[doc(hidden)]
    fn frame(&self, tick: u64) -> Self::Frame;

    #[doc(hidden)]
    fn attempt_in<const ALL: bool>(
        &self,
        frame: &Self::Frame,
        state: &S,
        visit: impl FnMut(Self::Move, S, u64, bool) -> Flow,
    ) -> Flow;

    #[doc(hidden)]
    fn is_goal_in(&self, frame: &Self::Frame, state: &S) -> bool;

    /// A frame's lower bound does not hold over time, so it only picks the closest state.
    #[doc(hidden)]
    fn nearness_in(&self, _frame: &Self::Frame, _state: &S) -> u64 {
        0
    }

    #[doc(hidden)]
    #[inline]
    fn slot_in(&self, _frame: &Self::Frame, _state: &S) -> Option<Slot> {
        None
    }
}

impl<'w, W: Timeline + ?Sized, S: State<W::Frame<'w>>> TimedRules<S> for &'w W {
    type Move = S::Move;
    type Frame = W::Frame<'w>;

    fn cycle(&self) -> Cycle {
        W::cycle(self)
    }

    #[inline]
    fn frame(&self, tick: u64) -> Self::Frame {
        W::frame(self, tick)
    }

    #[inline(always)]
    fn attempt_in<const ALL: bool>(
        &self,
        frame: &Self::Frame,
        state: &S,
        visit: impl FnMut(S::Move, S, u64, bool) -> Flow,
    ) -> Flow {
        attempt_state::<_, _, ALL>(frame, state, None, visit)
    }

    #[inline(always)]
    fn is_goal_in(&self, frame: &Self::Frame, state: &S) -> bool {
        state.is_goal(frame)
    }

    fn nearness_in(&self, frame: &Self::Frame, state: &S) -> u64 {
        state.lower_bound(frame)
    }

    #[inline(always)]
    fn slot_in(&self, frame: &Self::Frame, state: &S) -> Option<Slot> {
        state.slot(frame)
    }
}
