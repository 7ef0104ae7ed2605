//! Checking moves that someone else gives.

use super::{ReplayError, Search, Solution};
use crate::rules::Rules;

impl<R, S: Clone> Search<R, S> {
    /// Plays `moves` from the start, and returns them as a solution if they are one.
    ///
    /// With several starts, any will do; the error is that of the start that gets furthest. For a
    /// world that changes, call [`Self::timed`] first.
    ///
    /// ```
    /// use gridseek::{ReplayError, Search};
    ///
    /// let search = Search::from_moves(10_u8, [3, 4], |n, take| n.checked_sub(take), |&n| n == 0);
    /// assert_eq!(search.replay(&[3, 4, 3])?.states(), [10, 7, 3, 0]);
    /// assert_eq!(search.replay(&[4, 4, 3]), Err(ReplayError::Illegal { index: 2 }));
    /// # Ok::<(), ReplayError>(())
    /// ```
    ///
    /// # Errors
    /// At the first move that is illegal or beyond a bound, or if the last state is no goal.
    pub fn replay<M: Clone + PartialEq>(&self, moves: &[M]) -> Result<Solution<S, M>, ReplayError>
    where
        R: Rules<S, Move = M>,
    {
        self.play_until(moves, |end| self.rules.is_goal(end))
    }

    /// As [`Self::replay`], for a game in progress: the moves need not end at a goal.
    ///
    /// ```
    /// let game = gridseek::Search::from_moves(10_u8, [3, 4], |n, take| n.checked_sub(take), |&n| n == 0);
    /// assert_eq!(game.play(&[3])?.end(), &7);
    /// # Ok::<(), gridseek::ReplayError>(())
    /// ```
    ///
    /// # Errors
    /// At the first move that is illegal or beyond a bound.
    pub fn play<M: Clone + PartialEq>(&self, moves: &[M]) -> Result<Solution<S, M>, ReplayError>
    where
        R: Rules<S, Move = M>,
    {
        self.play_until(moves, |_| true)
    }

    fn play_until<M: Clone + PartialEq>(
        &self,
        moves: &[M],
        may_end: impl Fn(&S) -> bool,
    ) -> Result<Solution<S, M>, ReplayError>
    where
        R: Rules<S, Move = M>,
    {
        let mut furthest = None;
        for start in self.starts() {
            let mut states = Vec::with_capacity(moves.len() + 1);
            states.push(start.clone());
            let unfinished = ReplayError::Unfinished { moves: moves.len() };
            let cost = self.follow(moves, &mut states);
            match cost
                .and_then(|cost| may_end(&states[moves.len()]).then_some(cost).ok_or(unfinished))
            {
                Ok(cost) => return Ok(Solution::of(states, moves.to_vec(), cost)),
                Err(error) if furthest.as_ref().is_none_or(|&(most, _)| states.len() > most) => {
                    furthest = Some((states.len(), error))
                }
                Err(_) => {}
            }
        }
        Err(furthest.map_or(ReplayError::NoStart, |(_, error)| error))
    }

    /// Adds the state after each move, and returns the cost.
    fn follow<M: PartialEq>(&self, moves: &[M], states: &mut Vec<S>) -> Result<u64, ReplayError>
    where
        R: Rules<S, Move = M>,
    {
        let mut cost = 0_u64;
        for (index, wanted) in moves.iter().enumerate() {
            let (next, step) =
                self.rules.play(&states[index], wanted).ok_or(ReplayError::Illegal { index })?;
            let within = |&cost: &u64| {
                self.max_cost.is_none_or(|most| cost <= most)
                    && self.max_moves != Some(index as u64)
            };
            cost =
                cost.checked_add(step).filter(within).ok_or(ReplayError::BeyondBound { index })?;
            states.push(next);
        }
        Ok(cost)
    }
}
