//! A solution, and the one way that every engine turns a route of states into one.

use super::SearchError;
use crate::rules::Rules;

/// The moves from a start to a goal, and the states they pass through.
///
/// ```
/// use gridseek::Search;
///
/// let solution = Search::from_moves(1, [2, 3], |n, by| Some(n * by), |&n| n == 12).bfs()?.unwrap();
/// assert_eq!(solution.moves(), [2, 2, 3]);
/// assert_eq!(solution.states(), [1, 2, 4, 12]);
/// assert_eq!((solution.len(), solution.cost()), (3, 3));
/// # Ok::<(), gridseek::SearchError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Solution<S, M> {
    states: Vec<S>,
    moves: Vec<M>,
    cost: u64,
}

impl<S, M> Solution<S, M> {
    /// A solution that a solver of your own found. `None` unless there is one state more than
    /// there are moves.
    #[inline]
    #[must_use]
    pub fn new(states: Vec<S>, moves: Vec<M>, cost: u64) -> Option<Self> {
        (states.len() == moves.len() + 1).then_some(Self { states, moves, cost })
    }

    /// The caller gives one state more than moves.
    pub(crate) fn of(states: Vec<S>, moves: Vec<M>, cost: u64) -> Self {
        Self { states, moves, cost }
    }

    /// A solution whose moves follow from its states, of which there is at least one.
    pub(crate) fn through(states: Vec<S>, cost: u64, step: impl Fn(&S, &S) -> M) -> Self {
        let moves = states.array_windows().map(|[from, to]| step(from, to)).collect();
        Self { states, moves, cost }
    }

    /// Finds the cheapest move between each state of a route and the next.
    ///
    /// Asking the rules again here is far cheaper than storing a move with every visited state.
    pub(crate) fn trace<R: Rules<S, Move = M>>(
        rules: &R,
        states: Vec<S>,
    ) -> Result<Self, SearchError>
    where
        S: Eq,
    {
        let (mut moves, mut total) = (Vec::with_capacity(states.len() - 1), 0_u64);
        for [from, to] in states.array_windows() {
            let mut best = None;
            rules.expand(from, None, |mv, next, cost| {
                if next == *to && best.as_ref().is_none_or(|&(_, least)| cost < least) {
                    best = Some((mv, cost));
                }
            });
            let (mv, cost) = best.ok_or(SearchError::UnsteadyRules)?;
            total = total.checked_add(cost).ok_or(SearchError::CostOverflow)?;
            moves.push(mv);
        }
        Ok(Self { states, moves, cost: total })
    }

    /// The number of moves.
    #[must_use]
    pub fn len(&self) -> usize {
        self.moves.len()
    }

    /// Whether it takes no move, because the start is the end.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.moves.is_empty()
    }

    /// The sum of the moves' costs.
    #[must_use]
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// The moves, in order.
    #[must_use]
    pub fn moves(&self) -> &[M] {
        &self.moves
    }

    /// The states, start and goal included.
    #[must_use]
    pub fn states(&self) -> &[S] {
        &self.states
    }

    /// The first state.
    #[must_use]
    pub fn start(&self) -> &S {
        &self.states[0]
    }

    /// The last state.
    #[must_use]
    pub fn end(&self) -> &S {
        &self.states[self.moves.len()]
    }

    /// The same solution with each state converted.
    #[must_use]
    pub fn map<T>(self, convert: impl FnMut(S) -> T) -> Solution<T, M> {
        Solution {
            states: self.states.into_iter().map(convert).collect(),
            moves: self.moves,
            cost: self.cost,
        }
    }

    /// The states and the moves.
    #[must_use]
    pub fn into_parts(self) -> (Vec<S>, Vec<M>) {
        (self.states, self.moves)
    }
}

#[cfg(feature = "serde")]
impl<'de, S: serde::Deserialize<'de>, M: serde::Deserialize<'de>> serde::Deserialize<'de>
    for Solution<S, M>
{
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(rename = "Solution")]
        struct Stored<S, M> {
            states: Vec<S>,
            moves: Vec<M>,
            cost: u64,
        }
        let Stored { states, moves, cost } = Stored::deserialize(deserializer)?;
        Self::new(states, moves, cost).ok_or_else(|| {
            serde::de::Error::custom("a solution has one state more than it has moves")
        })
    }
}
