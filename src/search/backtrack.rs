//! Backtracking through every loop-free solution.
//!
//! Nothing is pruned for having been seen, or by `wasted_after`: either would lose solutions.

use std::hash::Hash;
use std::task::Poll;

use rustc_hash::FxHashSet;

use super::heap::stack_heap_bytes;
use super::store::MAX_STATES;
use super::trail::Trail;
use super::{Meter, Search, SearchError, Slice, Solution};
use crate::rules::{DEAD_END, Rules};

/// The stacks are weighed when they are higher than ever, and after this many expansions.
const UNWEIGHED: u32 = 16;

/// A state that is not on the route to it, and is still to be tried.
struct Branch<S, M> {
    state: S,
    hash: u32,
    by: Option<M>,
    /// `None` if it overflows.
    cost: Option<u64>,
    depth: usize,
}

/// The route under way, and the branches still to try.
struct Backtrack<S, M> {
    trail: Trail<S>,
    moves: Vec<M>,
    branches: Vec<Branch<S, M>>,
    /// The greatest height of both stacks together, and the expansions since they were weighed.
    highest: usize,
    unweighed: u32,
}

impl<S: Clone + Eq + Hash, M: Clone> Backtrack<S, M> {
    #[inline]
    fn weigh(&mut self, slice: &Slice) -> Result<(), SearchError> {
        let (stacked, depth) = (self.branches.len(), self.trail.states().len());
        self.unweighed += 1;
        if stacked + depth <= self.highest && self.unweighed < UNWEIGHED {
            return Ok(());
        }
        (self.highest, self.unweighed) = (self.highest.max(stacked + depth), 0);
        let waiting = self.branches.iter().rev().map(|branch| &branch.state);
        let owned = stack_heap_bytes(waiting, stacked)
            + stack_heap_bytes(self.trail.states().iter().rev(), depth);
        if depth >= MAX_STATES {
            return Err(SearchError::TooManyStates { limit: MAX_STATES });
        }
        let route = depth * (Trail::<S>::BYTES + 2 * size_of::<M>());
        slice.afford(owned + route + 2 * stacked * size_of::<Branch<S, M>>())
    }

    fn advance<R: Rules<S, Move = M>>(
        &mut self,
        search: &Search<R, S>,
        prune: &mut impl FnMut(&[S], &[M]) -> bool,
        slice: &mut Slice,
    ) -> Result<Poll<Option<Solution<S, M>>>, SearchError> {
        let rules = &search.rules;
        while let Some(branch) = self.branches.pop() {
            if slice.left == 0 && !rules.is_goal(&branch.state) {
                self.branches.push(branch);
                return Ok(Poll::Pending);
            }
            let Branch { state, hash, by, cost, depth } = branch;
            self.trail.truncate(depth);
            self.moves.truncate(depth.saturating_sub(1));
            let bound = rules.lower_bound(&state);
            let too_dear = |most| {
                cost.and_then(|cost| cost.checked_add(bound)).is_none_or(|least| least > most)
            };
            if bound == DEAD_END || search.max_cost.is_some_and(too_dear) {
                continue;
            }
            self.moves.extend(by);
            self.trail.push(state, hash);
            let states = self.trail.states();
            if prune(states, &self.moves) {
                continue;
            }
            if rules.is_goal(&states[depth]) {
                let cost = cost.ok_or(SearchError::CostOverflow)?;
                return Ok(Poll::Ready(Some(Solution::of(
                    states.to_vec(),
                    self.moves.clone(),
                    cost,
                ))));
            }
            if search.max_moves != Some(depth as u64) {
                self.weigh(slice)?;
                slice.left -= 1;
                let below = self.branches.len();
                rules.expand(
                    &self.trail.states()[depth],
                    None,
                    #[inline(always)]
                    |mv, state, step| {
                        if let Some(hash) = self.trail.admit(&state) {
                            let cost = cost.and_then(|cost| cost.checked_add(step));
                            self.branches.push(Branch {
                                state,
                                hash,
                                by: Some(mv),
                                cost,
                                depth: depth + 1,
                            });
                        }
                    },
                );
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
        let trail = Trail::new();
        let branch = |start: &S| {
            Some(Branch {
                state: start.clone(),
                hash: trail.admit(start)?,
                by: None,
                cost: Some(0),
                depth: 0,
            })
        };
        let mut branches: Vec<_> = starts.filter_map(branch).collect();
        branches.reverse();
        let mut backtrack =
            Backtrack { trail, moves: Vec::new(), branches, highest: 0, unweighed: 0 };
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
