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

use super::Dfs;
use super::node::{Node, Waiting};
use super::processor::{self, Baseline, Processor};
use crate::rules::{DEAD_END, Flow, Rules, rarely};
use crate::search::Slice;

/// How many bytes of the thread's stack a descent may take, and then one level more.
const STACK: isize = 16 << 10;
/// A tree this deep cannot be bushy, so the table is cheap here, and cycles are likely.
const DEEP: u32 = 128;

/// Where a descent must stop.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Limits {
    /// A count of expansions.
    pub stop_at: u64,
    /// The first depth that it does not enter.
    pub too_deep: u32,
    /// The most states that may wait. Beyond that they are lost, and so is the pass.
    pub most_waiting: usize,
    /// What the table may take to make room.
    pub slice: Slice,
}

/// What tells an ordinary state from one that needs a closer look.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Descent {
    /// The pass's exact ceiling.
    ceiling: u64,
    /// The sum of any node's cost and room: the ceiling, unless the root is a scout that costs more.
    whole: u64,
    /// A successor needs no look if it is more than `window` above the ceiling, and its bound is at
    /// least `dropped_from`.
    window: u64,
    dropped_from: u64,
    /// A state that stays at least this far below the ceiling is looked up in the table.
    looks_up_from: u64,
    /// The count of expansions at which it stops, or the table wakes.
    pause_at: u64,
    /// The address on the thread's stack where it begins.
    first_address: usize,
    limits: Limits,
    is_halted: bool,
}

impl<S: Clone + Eq + Hash, M: Clone> Dfs<S, M> {
    /// Whether to ask the table about a state on a route that must cost `least`.
    #[inline(always)]
    pub(super) fn wants_table(&self, least: u64, depth: u32) -> bool {
        self.always_wants_table(depth) || least < self.passes.near_root
    }

    #[inline(always)]
    fn cost_of<R>(&self, node: &Node<'_, R, S, M>) -> u64 {
        self.descent.whole - node.room
    }

    #[inline(always)]
    fn always_wants_table(&self, depth: u32) -> bool {
        self.memo.has_credit() || self.free_moves || depth > DEEP
    }

    /// Works out which states need the table, among those at this depth and below, and until when.
    #[inline(always)]
    fn plan(&mut self, depth: u32) {
        let (descent, always) = (self.descent, self.always_wants_table(depth));
        self.descent.pause_at = descent.limits.stop_at.min(self.memo.wake_at);
        self.descent.looks_up_from =
            if always { 0 } else { (descent.ceiling + 1).saturating_sub(self.passes.near_root) };
    }

    /// Until the pass has cut off a cost that is safe to add to, it drops only dead ends unseen.
    #[inline(always)]
    fn plan_cuts(&mut self) {
        (self.descent.window, self.descent.dropped_from) = match self.passes.below_cut {
            ..0x8000_0000_0000_0000 => (self.passes.window(), self.passes.scouts.below),
            _ => (0, DEAD_END),
        };
    }

    /// Expands a state that has been taken off the stack at this cost, and as many below it as it can.
    #[inline(always)]
    pub(super) fn descend_from<R: Rules<S, Move = M>>(
        &mut self,
        root: &Node<'_, R, S, M>,
        cost: u64,
        mut limits: Limits,
    ) {
        if root.depth < DEEP {
            limits.too_deep = limits.too_deep.min(DEEP + 1);
        }
        self.descent = Descent {
            ceiling: self.passes.exact_ceiling(),
            whole: cost + root.room,
            first_address: std::ptr::from_ref(root).addr(),
            limits,
            ..Descent::default()
        };
        self.plan(root.depth + 1);
        self.plan_cuts();
        _ = match processor::better() {
            Some(cpu) => self.enter(cpu, root),
            None => self.enter(Baseline, root),
        };
    }

    /// Expands a state that may lie on the best route. No ordinary successor does.
    #[inline(always)]
    fn enter<R: Rules<S, Move = M>>(
        &mut self,
        cpu: impl Processor,
        node: &Node<'_, R, S, M>,
    ) -> Flow {
        match self.best.leads_on_from(&node.state, node.depth as usize) {
            true => self.retrace(cpu, node),
            false => self.descend(cpu, node),
        }
    }

    /// As [`Self::descend`], but it takes the best route's next step first.
    #[inline(never)]
    fn retrace<R: Rules<S, Move = M>>(
        &mut self,
        cpu: impl Processor,
        node: &Node<'_, R, S, M>,
    ) -> Flow {
        self.count(node);
        [true, false].into_iter().try_for_each(|is_on_route| {
            node.rules.attempt::<false>(
                &node.state,
                node.by.as_ref(),
                #[inline(always)]
                |mv, next, step, _| {
                    if (next == self.best.states[node.depth as usize + 1]) != is_on_route {
                        return Flow::Continue(());
                    }
                    let bound = node.rules.lower_bound(&next);
                    self.examine(cpu, node, node.child(mv, next, step), step, bound)
                },
            )
        })
    }

    /// Counts an expansion, and halts if the successors lie too deep.
    #[inline(always)]
    fn count<R>(&mut self, node: &Node<'_, R, S, M>) {
        self.expansions += 1;
        let taken = self.descent.first_address.wrapping_sub(std::ptr::from_ref(node).addr());
        // Debug builds enter nothing, so that the slot of every state is checked.
        if cfg!(debug_assertions)
            || node.depth + 1 >= self.descent.limits.too_deep
            || taken.cast_signed() >= STACK
        {
            self.halt(node);
        }
    }

    /// Expands a state and those below it. A `Break` drops the rest of the pass.
    #[inline(always)]
    fn descend<R: Rules<S, Move = M>>(
        &mut self,
        cpu: impl Processor,
        node: &Node<'_, R, S, M>,
    ) -> Flow {
        cpu.call(
            #[inline(always)]
            move || {
                self.count(node);
                node.rules.attempt::<false>(
                    &node.state,
                    node.by.as_ref(),
                    #[inline(always)]
                    |mv, next, step, _| self.try_step(cpu, node, mv, next, step),
                )
            },
        )
    }

    /// Cuts off or enters an ordinary successor.
    #[inline(always)]
    fn try_step<R: Rules<S, Move = M>>(
        &mut self,
        cpu: impl Processor,
        parent: &Node<'_, R, S, M>,
        mv: M,
        next: S,
        step: u64,
    ) -> Flow {
        // Each way out builds its own node. A shared one would be written to memory before the tests.
        let bound = parent.rules.lower_bound(&next);
        let (ahead, room) = (step.saturating_add(bound), parent.room);
        if ahead > room + self.descent.window {
            if bound >= self.descent.dropped_from {
                return Flow::Continue(());
            }
            return self.examine(cpu, parent, parent.child(mv, next, step), step, bound);
        }
        if parent.has_just_seen(&next) {
            return rarely(Flow::Continue(()));
        }
        if bound < self.best.bound
            || step == 0
            || self.expansions >= self.descent.pause_at
            || parent.rules.is_goal(&next)
        {
            return self.examine(cpu, parent, parent.child(mv, next, step), step, bound);
        }
        let node = parent.child(mv, next, step);
        // Within the window this wraps, and so one test serves for both.
        if room.wrapping_sub(ahead) >= self.descent.looks_up_from {
            if ahead > room {
                return self.examine(cpu, parent, node, step, bound);
            }
            match rarely(self.ask_table(&node)) {
                Some(true) => {}
                Some(false) => return Flow::Continue(()),
                None => return self.stop(parent, node, step, bound),
            }
        }
        self.descend(cpu, &node).map_break(rarely)
    }

    /// Deals with any successor at all. [`Self::try_step`] is only a short cut.
    #[cold]
    #[inline(never)]
    fn examine<R: Rules<S, Move = M>>(
        &mut self,
        cpu: impl Processor,
        parent: &Node<'_, R, S, M>,
        node: Node<'_, R, S, M>,
        step: u64,
        bound: u64,
    ) -> Flow {
        let least = self.cost_of(parent).saturating_add(step).saturating_add(bound);
        if parent.has_just_seen(&node.state)
            || least > self.descent.ceiling && !self.weigh(parent, step, bound, least)
        {
            return Flow::Continue(());
        }
        let is_spent = self.expansions >= self.descent.limits.stop_at;
        if is_spent || step == 0 || step > parent.room || node.rules.is_goal(&node.state) {
            return self.stop(parent, node, step, bound);
        }
        if self.memo.wake(self.expansions, self.passes.is_bushy()) {
            self.plan(node.depth);
        }
        if self.wants_table(least, node.depth) {
            match self.ask_table(&node) {
                Some(true) => {}
                Some(false) => return Flow::Continue(()),
                None => return self.stop(parent, node, step, bound),
            }
        }
        if least > self.passes.ceiling {
            self.passes.scouts.pay();
        }
        // The route is copied only from the last of a run of ever closer states.
        let is_closer = bound < self.best.bound;
        self.best.bound = self.best.bound.min(bound);
        let flow = self.enter(cpu, &node);
        if is_closer && self.best.bound == bound {
            node.trace_into(&mut self.unwound.closest);
        }
        flow
    }

    /// Whether a state is worth expanding. `None`: the table needs more time to make room.
    #[inline(never)]
    fn ask_table<R: Rules<S>>(&mut self, node: &Node<'_, R, S, M>) -> Option<bool> {
        if !self.memo.upkeep(&self.descent.limits.slice, node.rules) {
            return rarely(None);
        }
        let (had_credit, label) =
            (self.memo.has_credit(), self.passes.label(self.cost_of(node), node.depth));
        let is_admitted = self.memo.admit(&node.state, label, node.rules);
        if had_credit != self.memo.has_credit() {
            self.plan(node.depth);
        }
        Some(is_admitted)
    }

    /// Whether a route goes on, if it may be the least cut off, a scout's, or add up to all of `u64`.
    #[inline(always)]
    fn weigh<R>(&mut self, parent: &Node<'_, R, S, M>, step: u64, bound: u64, least: u64) -> bool {
        if bound == DEAD_END {
            return false;
        }
        let fits = self.cost_of(parent).checked_add(step).is_some();
        self.overflowed |= !fits;
        if !fits && !self.beyond_u64 {
            return false;
        }
        if self.passes.admits(least) {
            self.halt(parent);
        }
        self.plan_cuts();
        self.passes.allows(least, bound)
    }

    /// Leaves a state on the stack. Nothing need wait behind a goal that is next and cannot be beaten.
    #[cold]
    #[inline(never)]
    fn stop<R: Rules<S>>(
        &mut self,
        parent: &Node<'_, R, S, M>,
        node: Node<'_, R, S, M>,
        step: u64,
        bound: u64,
    ) -> Flow {
        let Node { rules, state, by, depth, .. } = node;
        let cost = self.cost_of(parent).saturating_add(step);
        let ends_search =
            !self.descent.is_halted && cost <= self.passes.floor && rules.is_goal(&state);
        self.halt(parent);
        self.waiting.push(Waiting { state, by, cost, bound, depth, is_free: step == 0 });
        if ends_search || self.waiting.len() > self.descent.limits.most_waiting {
            return Flow::Break(());
        }
        Flow::Continue(())
    }

    /// Enters no more states. The path ends at this one.
    #[cold]
    fn halt<R>(&mut self, node: &Node<'_, R, S, M>) {
        if !std::mem::replace(&mut self.descent.is_halted, true) {
            (self.descent.limits.stop_at, self.descent.pause_at) = (0, 0);
            node.trace_into(&mut self.unwound.path);
        }
    }
}
