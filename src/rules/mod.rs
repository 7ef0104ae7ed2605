//! How a puzzle describes itself to the engines.
//!
//! Users implement [`State`], [`Move`] and [`Timeline`], or pass closures. The engines see all of
//! these through [`Rules`] and [`TimedRules`], so each engine is written once.

mod adapters;
mod closures;
mod slot;
mod state;
mod time;
mod view;

pub(crate) use adapters::{Roaming, Still, Unrolled};
pub(crate) use closures::{MoveList, Successors, TickSuccessors, WithBound, WithSlots};
pub use slot::Slot;
pub use state::{Move, State};
pub use time::{Cycle, Timed, Timeline};
pub(crate) use view::{Flow, is_chosen_without_branch, is_plain};
pub use view::{Rules, TimedRules};

/// The lower bound of a state from which no goal can be reached.
pub(crate) const DEAD_END: u64 = u64::MAX;

/// Marks the way here as rare, so that the usual case is a few branches that are never taken.
///
/// A `None` that the caller tests at once must not pass through here. Some builds inline this too late,
/// and keep both tests.
///
/// With [`std::hint::cold_path`] in its place, users' methods are not inlined, and `astar` takes up to
/// twice as long.
#[cold]
#[inline]
pub(crate) fn rarely<T>(value: T) -> T {
    value
}
