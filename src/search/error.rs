//! Why a search gave up, and why a replay failed.

use std::time::Duration;

/// The search gave up. That says nothing about whether a solution exists.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named in each message")]
pub enum SearchError {
    /// The budget of expansions ran out.
    #[error("gave up after {limit} expansions; `max_expansions` allows more")]
    OutOfExpansions { limit: u64 },
    /// The time ran out.
    #[error("gave up when the timeout of {limit:?} ran out")]
    OutOfTime { limit: Duration },
    /// Going on would take more memory than the budget allows, or than the system gives.
    #[error(
        "gave up for lack of memory, under a budget of {limit} bytes; the puzzle may be endless, or need a higher `max_memory`"
    )]
    OutOfMemory { limit: usize },
    /// One search cannot hold more states, whatever the memory.
    #[error("gave up at the limit of {limit} states in one search")]
    TooManyStates { limit: usize },
    /// The cancel flag was set.
    #[error("the search was cancelled")]
    Cancelled,
    /// There is a solution, but its cost does not fit in a `u64`.
    #[error("the cost of the route does not fit in 64 bits")]
    CostOverflow,
    /// The method cannot keep this bound and stay exact.
    #[error(
        "`{method}` cannot keep a `{bound}` bound; the guide's page on engines lists what keeps which"
    )]
    UnsupportedBound { method: &'static str, bound: &'static str },
    /// Asked again about a state, the rules gave another answer.
    #[error("the rules gave different successors for the same state")]
    UnsteadyRules,
}

/// The moves given to [`Search::replay`](crate::Search::replay) are no solution.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named in each message")]
pub enum ReplayError {
    /// The move at `index`, counted from 0, is not on offer, or is illegal or loses.
    #[error("move {} (index {index}) is illegal", index + 1)]
    Illegal { index: usize },
    /// The move at `index`, counted from 0, goes beyond a bound or overflows the cost.
    #[error("move {} (index {index}) goes beyond the bound on moves or cost", index + 1)]
    BeyondBound { index: usize },
    /// The search has no start to play from.
    #[error("there is no start to play from")]
    NoStart,
    /// Every move is legal, but the last state is no goal.
    #[error("all {moves} moves are legal, but they do not end at a goal")]
    Unfinished { moves: usize },
}
