//! Backtracking through every loop-free solution.
//!
//! Nothing is pruned for having been seen, or by `wasted_after`: either would lose solutions.

use std::hash::Hash;
use std::task::Poll;

use rustc_hash::FxHashSet;

use super::heap::stack_heap_bytes;
use super::{Meter, Search, SearchError, Slice, Solution};
use crate::rules::{DEAD_END, Rules};

/// Looking at this many states of the route is quicker than keeping them in a set.
const SHALLOW: usize = 12;
/// The stacks are weighed when they are higher than ever, and after this many expansions.
const UNWEIGHED: u32 = 16;

/// The route under way, and the branches still to try.
struct Backtrack<S, M> {
    states: Vec<S>,
    moves: Vec<M>,
    /// The route's states from number [`SHALLOW`] on.
    deep: FxHashSet<S>,
    /// A state, the move to it, the cost so far (`None` if it overflows) and its depth.
    branches: Vec<(S, Option<M>, Option<u64>, usize)>,
    /// The greatest height of both stacks together, and the expansions since they were weighed.
    highest: usize,
    unweighed: u32,
}

impl<S: Clone + Eq + Hash, M: Clone> Backtrack<S, M> {
    /// Adds a state to the route, unless it is on it.
    #[inline]
    fn enter(&mut self, state: S) -> bool {
        let depth = self.states.len();
        let is_new = !self.states[..depth.min(SHALLOW)].contains(&state)
            && (depth < SHALLOW || self.deep.insert(state.clone()));
        self.states.extend(is_new.then_some(state));
        is_new
    }

    #[inline]
    fn weigh(&mut self, slice: &Slice) -> Result<(), SearchError> {
        let (stacked, depth) = (self.branches.len(), self.states.len());
        self.unweighed += 1;
        if stacked + depth <= self.highest && self.unweighed < UNWEIGHED {
            return Ok(());
        }
        (self.highest, self.unweighed) = (self.highest.max(stacked + depth), 0);
        let waiting = self.branches.iter().rev().map(|branch| &branch.0);
        let owned = stack_heap_bytes(waiting, stacked)
            + stack_heap_bytes(self.states.iter().rev(), 2 * depth);
        slice.afford(
            owned + 2 * (stacked + 2 * depth) * size_of::<(S, Option<M>, Option<u64>, usize)>(),
        )
    }

    fn advance<R: Rules<S, Move = M>>(
        &mut self,
        search: &Search<R, S>,
        prune: &mut impl FnMut(&[S], &[M]) -> bool,
        slice: &mut Slice,
    ) -> Result<Poll<Option<Solution<S, M>>>, SearchError> {
        let rules = &search.rules;
        while let Some((state, by, cost, depth)) = self.branches.pop() {
            if slice.left == 0 && !rules.is_goal(&state) {
                self.branches.push((state, by, cost, depth));
                return Ok(Poll::Pending);
            }
            for left in self.states.iter().skip(depth.max(SHALLOW)) {
                self.deep.remove(left);
            }
            self.states.truncate(depth);
            self.moves.truncate(depth.saturating_sub(1));
            let bound = rules.lower_bound(&state);
            let too_dear = |most| {
                cost.and_then(|cost| cost.checked_add(bound)).is_none_or(|least| least > most)
            };
            if bound == DEAD_END || search.max_cost.is_some_and(too_dear) || !self.enter(state) {
                continue;
            }
            self.moves.extend(by);
            let state = &self.states[depth];
            if prune(&self.states, &self.moves) {
                continue;
            }
            if rules.is_goal(state) {
                let cost = cost.ok_or(SearchError::CostOverflow)?;
                return Ok(Poll::Ready(Some(Solution::of(
                    self.states.clone(),
                    self.moves.clone(),
                    cost,
                ))));
            }
            if search.max_moves != Some(depth as u64) {
                self.weigh(slice)?;
                slice.left -= 1;
                let below = self.branches.len();
                rules.expand(&self.states[depth], None, |mv, next, step| {
                    self.branches.push((
                        next,
                        Some(mv),
                        cost.and_then(|cost| cost.checked_add(step)),
                        depth + 1,
                    ));
                });
                self.branches[below..].reverse();
            }
        }
        Ok(Poll::Ready(None))
    }
}

impl<R, S: Clone + Eq + Hash> Search<R, S> {
    /// Every solution within the bounds that visits no state twice, lazily, trying moves in their
    /// order. A solution ends at its first goal. If a budget runs out, the last item is that error.
    ///
    /// `prune` sees each route so far, as its states and moves, and returns `true` to drop it.
    ///
    /// ```
    /// let stairs = gridseek::Search::from_moves(0, [1, 2], |n, by| Some(n + by), |&n| n == 4);
    /// let no_two_leaps = stairs.within_moves(4).solutions(|_, moves| moves.ends_with(&[2, 2]));
    /// assert_eq!(no_two_leaps.collect::<Result<Vec<_>, _>>()?.len(), 4);
    /// # Ok::<(), gridseek::SearchError>(())
    /// ```
    pub fn solutions<M: Clone>(
        self,
        mut prune: impl FnMut(&[S], &[M]) -> bool,
    ) -> impl Iterator<Item = Result<Solution<S, M>, SearchError>>
    where
        R: Rules<S, Move = M>,
    {
        let mut seen = FxHashSet::default();
        let starts = self.starts().filter(|&start| seen.insert(start.clone()));
        let mut branches: Vec<_> = starts.map(|start| (start.clone(), None, Some(0), 0)).collect();
        branches.reverse();
        let mut backtrack = Backtrack {
            states: Vec::new(),
            moves: Vec::new(),
            deep: FxHashSet::default(),
            branches,
            highest: 0,
            unweighed: 0,
        };
        let mut meter = Meter::new(&self.budget);
        std::iter::from_fn(move || {
            if backtrack.branches.is_empty() {
                return None;
            }
            let item = meter.drive(|slice| backtrack.advance(&self, &mut prune, slice));
            item.inspect_err(|_| backtrack.branches.clear()).transpose()
        })
    }
}
