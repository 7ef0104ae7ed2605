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
    pub passes: Passes,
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
    pub overflowed: bool,
    pub waiting: &'a mut Vec<Waiting<S, M>>,
    pub unwound: &'a mut Unwound<S>,
}

impl<S: Clone + Eq, M: Clone, R: Rules<S, Move = M>> Descent<'_, R, S, M> {
    /// Expands a state and those below it.
    #[inline(never)]
    pub fn descend(&mut self, state: &S, parent: &S, by: Option<&M>, so_far: u64, depth: u32) {
        let rules = self.rules;
        _ = rules.attempt::<false>(
            state,
            by,
            #[inline(always)]
            |mv, next, step, _| {
                let bound = rules.lower_bound(&next);
                let least = so_far.checked_add(step).and_then(|cost| cost.checked_add(bound));
                let is_admitted = match least {
                    Some(least) if least < u64::MAX => self.passes.admits(least),
                    _ => bound != DEAD_END && self.admits_dearest(so_far, step),
                };
                if !is_admitted {
                    return Flow::Continue(());
                }
                if next == *state || next == *parent {
                    return rarely(Flow::Continue(()));
                }
                let (cost, depth) = (so_far.saturating_add(step), depth + 1);
                // Debug builds enter nothing, so that the slot of every state is checked.
                if cfg!(debug_assertions)
                    || self.left == 0
                    || depth >= self.too_deep
                    || (&raw const next).addr().abs_diff(self.first_address) >= STACK
                    || step == 0
                    || cost.wrapping_add(bound) < self.passes.near_root
                    || rules.is_goal(&next)
                {
                    let (by, is_free) = (Some(mv), step == 0);
                    return self.stop(Waiting { state: next, by, cost, bound, depth, is_free });
                }
                if bound < self.closest_bound {
                    self.unwound.closest.clear();
                    (self.closest_bound, self.closest_depth) = rarely((bound, depth));
                }
                self.left -= 1;
                self.descend(&next, state, Some(&mv), cost, depth);
                Flow::Continue(())
            },
        );
        if self.spare.is_some() || depth == self.closest_depth {
            self.leave(state, depth);
        }
    }

    #[cold]
    #[inline(never)]
    fn stop(&mut self, node: Waiting<S, M>) -> Flow {
        self.spare = self.spare.or(Some(std::mem::take(&mut self.left)));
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

    /// For a route whose cost and bound add up to all of `u64`, or more.
    #[cold]
    #[inline(never)]
    fn admits_dearest(&mut self, so_far: u64, step: u64) -> bool {
        let fits = so_far.checked_add(step).is_some();
        self.overflowed |= !fits;
        self.beyond_u64 || fits && self.passes.admits(u64::MAX)
    }
}
