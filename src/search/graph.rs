//! The moves between stored states, for the analyses that must go backwards.

use super::NONE;

#[derive(Clone, Debug)]
pub(super) struct Edge<T> {
    pub from: u32,
    pub label: T,
    /// The edge before this one that ends at the same state.
    sibling: u32,
}

/// Edges in the order they were added, each threaded onto a list of those into its state.
#[derive(Clone, Debug)]
pub(super) struct Graph<T> {
    edges: Vec<Edge<T>>,
    latest_into: Vec<u32>,
}

impl<T> Graph<T> {
    pub fn new() -> Self {
        Self { edges: Vec::new(), latest_into: Vec::new() }
    }

    /// The memory held, and that which the next doubling will take. Too many edges count as too
    /// much memory.
    pub fn bytes(&self) -> usize {
        let edges = self.edges.capacity().max(self.edges.len() / 2 * 3);
        if edges >= NONE as usize {
            usize::MAX
        } else {
            edges * size_of::<Edge<T>>() + self.latest_into.capacity() * 4
        }
    }

    #[inline]
    pub fn add(&mut self, from: usize, to: usize, label: T) {
        if to >= self.latest_into.len() {
            self.latest_into.resize((to + 1).next_multiple_of(64), NONE);
        }
        let sibling = std::mem::replace(&mut self.latest_into[to], self.edges.len() as u32);
        self.edges.push(Edge { from: from as u32, label, sibling });
    }

    #[inline]
    pub fn first_into(&self, state: usize) -> Option<&Edge<T>> {
        self.edges.get(*self.latest_into.get(state)? as usize)
    }

    #[inline]
    pub fn sibling(&self, edge: &Edge<T>) -> Option<&Edge<T>> {
        self.edges.get(edge.sibling as usize)
    }

    #[inline]
    pub fn edges_into(&self, state: usize) -> impl Iterator<Item = &Edge<T>> {
        std::iter::successors(self.first_into(state), |edge| self.sibling(edge))
    }
}
