//! The inner loop of depth-first search: a shallow recursion that can stop anywhere.
//!
//! Recursion is a fifth faster than a stack of waiting states. It needs no path, and the processor
//! guesses its branches from the moves that led there. But it is only for the ordinary case. At the
//! first state that needs anything more, it unwinds, and leaves the two stacks just as if every state
//! had been expanded from them:
//!
//! ```text
//!     a            path:    a b
//!   b   c d        waiting: d c g f      e is done, and f was not entered
//! e f g
//! ```

use std::hash::Hash;

use super::memo::Memo;
use super::passes::Passes;
use crate::rules::{DEAD_END, Flow, Rules, rarely};

/// A state that waits its turn on the stack.
#[derive(Clone, Debug)]
pub(super) struct Waiting<S, M> {
    pub state: S,
    pub by: Option<M>,
    pub cost: u64,
    pub bound: u64,
    pub depth: u32,
    /// Whether the move to it cost nothing.
    pub is_free: bool,
}

/// How many bytes of the thread's stack a descent may take, and then one level more.
const STACK: usize = 16 << 10;

/// What a descent leaves behind, deepest first and without the state that it began at.
#[derive(Clone, Debug)]
pub(super) struct Unwound<S> {
    /// The end of the path, if it stopped.
    pub path: Vec<S>,
    /// The route to the closest state, if it entered one.
    pub closest: Vec<S>,
}

pub(super) struct Descent<'a, R, S, M> {
    pub rules: &'a R,
    pub passes: &'a mut Passes,
    /// [`Passes::window`], kept at hand.
    pub window: u64,
    /// How many more states may be entered, and how many might have been when it stopped.
    pub left: u64,
    pub spare: Option<u64>,
    /// The depth that it begins at, and the first that it does not enter.
    pub first_depth: u32,
    pub too_deep: u32,
    /// An address on the thread's stack where it begins.
    pub first_address: usize,
    /// The most states that may wait. Beyond that they are lost, and so is the pass.
    pub most_waiting: usize,
    /// The least lower bound so far.
    pub closest_bound: u64,
    /// The depth of the next state to add to the closest route.
    pub closest_depth: u32,
    /// Whether costs no longer count.
    pub beyond_u64: bool,
    pub overflowed: &'a mut bool,
    pub memo: &'a mut Memo<S>,
    /// A state is looked up in it if its cost and bound add up to no more than this.
    pub looks_up_to: u64,
    /// Whether that holds only while the table has credit.
    pub on_credit: bool,
    pub waiting: &'a mut Vec<Waiting<S, M>>,
    pub unwound: &'a mut Unwound<S>,
}

impl<S: Clone + Eq + Hash, M: Clone, R: Rules<S, Move = M>> Descent<'_, R, S, M> {
    /// Expands a state and those below it.
    #[inline(never)]
    pub fn descend(&mut self, state: &S, parent: &S, by: Option<&M>, so_far: u64, depth: u32) {
        let (rules, room) = (self.rules, self.passes.ceiling.saturating_sub(so_far));
        let taken = (&raw const rules).addr().abs_diff(self.first_address);
        // Debug builds enter nothing, so that the slot of every state is checked.
        if cfg!(debug_assertions) || depth + 1 >= self.too_deep || taken >= STACK {
            self.halt();
        }
        _ = rules.attempt::<false>(
            state,
            by,
            #[inline(always)]
            |mv, next, step, _| {
                let bound = rules.lower_bound(&next);
                let ahead = step.saturating_add(bound);
                if (ahead > room || ahead == u64::MAX)
                    && (ahead - room > self.window && bound >= self.passes.scouts.below
                        || !self.weigh(so_far, step, bound))
                {
                    return Flow::Continue(());
                }
                if next == *state || next == *parent {
                    return rarely(Flow::Continue(()));
                }
                // A state whose cost overflows is not entered.
                let (cost, depth) = (so_far.wrapping_add(step), depth + 1);
                let looks_up = so_far.saturating_add(ahead) <= self.looks_up_to;
                if self.left == 0
                    || step == 0
                    || rules.is_goal(&next)
                    || looks_up && !self.can_look_up()
                {
                    let (by, is_free) = (Some(mv), step == 0);
                    return self.stop(Waiting {
                        state: next,
                        by,
                        cost: so_far.saturating_add(step),
                        bound,
                        depth,
                        is_free,
                    });
                }
                // Moved, they are written to memory only on this path.
                let (next, mv) = (next, mv);
                if looks_up && !self.look_up(&next, cost, depth) {
                    return Flow::Continue(());
                }
                self.left -= 1;
                if ahead > room {
                    self.passes.scouts.pay();
                }
                if bound < self.closest_bound {
                    self.unwound.closest.clear();
                    (self.closest_bound, self.closest_depth) = rarely((bound, depth));
                }
                self.descend(&next, state, Some(&mv), cost, depth);
                Flow::Continue(())
            },
        );
        if self.spare.is_some() || depth == self.closest_depth {
            self.leave(state, depth);
        }
    }

    #[inline(always)]
    fn can_look_up(&self) -> bool {
        self.memo.is_ready() && (!self.on_credit || self.memo.has_credit())
    }

    #[inline(never)]
    fn look_up(&mut self, state: &S, cost: u64, depth: u32) -> bool {
        self.memo.admit(state, self.passes.label(cost, depth), self.rules)
    }

    /// Enters no more states.
    #[cold]
    fn halt(&mut self) {
        self.spare = self.spare.or(Some(std::mem::take(&mut self.left)));
    }

    #[cold]
    #[inline(never)]
    fn stop(&mut self, node: Waiting<S, M>) -> Flow {
        self.halt();
        self.waiting.push(node);
        if self.waiting.len() > self.most_waiting { Flow::Break(()) } else { Flow::Continue(()) }
    }

    #[cold]
    #[inline(never)]
    fn leave(&mut self, state: &S, depth: u32) {
        if depth == self.first_depth {
            return;
        }
        if depth == self.closest_depth {
            self.unwound.closest.push(state.clone());
            self.closest_depth = depth - 1;
        }
        if self.spare.is_some() {
            self.unwound.path.push(state.clone());
        }
    }

    /// Whether a route goes on, if it may be the least cut off, a scout's, or add up to all of `u64`.
    #[cold]
    #[inline(never)]
    fn weigh(&mut self, so_far: u64, step: u64, bound: u64) -> bool {
        if bound == DEAD_END {
            return false;
        }
        let fits = so_far.checked_add(step).is_some();
        *self.overflowed |= !fits;
        if !fits && !self.beyond_u64 {
            return false;
        }
        let least = so_far.saturating_add(step).saturating_add(bound);
        if self.passes.admits(least) {
            self.halt();
        }
        self.window = self.passes.window();
        self.passes.allows(least, bound)
    }
}
