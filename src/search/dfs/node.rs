//! A state with the way to it, as depth-first search holds one: waiting, or being expanded.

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

/// A state in the hands of a descent. It lies on the thread's own stack.
pub(super) struct Node<'a, R, S, M> {
    /// Kept here so that the recursion takes just two references.
    pub rules: &'a R,
    pub state: S,
    pub by: Option<M>,
    /// What the ceiling leaves after the way here. It is used far more often than the cost.
    pub room: u64,
    pub depth: u32,
    /// The state before it. A start has any start here, as a move to one is never worth making.
    pub before: &'a S,
    /// `None` where the descent began.
    pub parent: Option<&'a Self>,
}

impl<R, S: Clone + Eq, M> Node<'_, R, S, M> {
    #[inline(always)]
    pub fn child(&self, by: M, state: S, step: u64) -> Node<'_, R, S, M> {
        Node {
            rules: self.rules,
            state,
            by: Some(by),
            room: self.room.wrapping_sub(step),
            depth: self.depth + 1,
            before: &self.state,
            parent: Some(self),
        }
    }

    /// Whether a move to `next` stays put or goes straight back.
    #[inline(always)]
    pub fn has_just_seen(&self, next: &S) -> bool {
        *next == self.state || next == self.before
    }

    /// Replaces `route` by the states from this one back, short of where the descent began.
    pub fn trace_into(&self, route: &mut Vec<S>) {
        route.clear();
        let mut node = self;
        while let Some(parent) = node.parent {
            route.push(node.state.clone());
            node = parent;
        }
    }
}

/// What a descent leaves behind, from [`Node::trace_into`].
#[derive(Clone, Debug)]
pub(super) struct Unwound<S> {
    /// The end of the path, if it stopped.
    pub path: Vec<S>,
    /// The route to the closest state, if it entered one.
    pub closest: Vec<S>,
}
