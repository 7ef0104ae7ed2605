//! The best route that depth-first search has found: to a goal or, without one, to the closest state.

use super::node::Waiting;
use crate::rules::DEAD_END;

#[derive(Clone, Debug)]
pub(super) struct BestRoute<S> {
    pub states: Vec<S>,
    /// The lower bound at its end.
    pub bound: u64,
    /// How much of it is still the start of the search's path, and need not be copied again.
    shared: usize,
    /// Whether the pass is still following it. A pass goes that way first, because a goal is likelier
    /// near the closest state than anywhere else.
    is_retraced: bool,
}

impl<S> BestRoute<S> {
    /// No route yet, in the memory of an empty vector.
    pub fn new(states: Vec<S>) -> Self {
        Self { states, bound: DEAD_END, shared: 0, is_retraced: false }
    }
}

impl<S: Clone + Eq> BestRoute<S> {
    /// Notes that the path has been cut back to this length.
    #[inline(always)]
    pub fn leave_at(&mut self, depth: usize) {
        self.shared = self.shared.min(depth);
    }

    /// Becomes the path and then `rest`, which ends at this bound.
    #[inline(never)]
    pub fn keep(&mut self, path: &[S], rest: impl IntoIterator<Item = S>, bound: u64) {
        self.states.truncate(self.shared);
        self.states.extend_from_slice(&path[self.shared..]);
        self.states.extend(rest);
        (self.shared, self.bound) = (path.len(), bound);
    }

    /// Has a pass follow the route from among these starts.
    pub fn retrace_from<M>(&mut self, starts: &mut [Waiting<S, M>]) {
        let place = starts.iter().rposition(|node| node.state == self.states[0]);
        self.is_retraced = place.map(|place| starts[place..].rotate_left(1)).is_some();
    }

    /// Whether the pass has followed the route to this state, and the route goes on from it.
    #[inline(always)]
    pub fn leads_on_from(&mut self, state: &S, depth: usize) -> bool {
        self.is_retraced &= depth + 1 < self.states.len() && self.states[depth] == *state;
        self.is_retraced
    }
}
