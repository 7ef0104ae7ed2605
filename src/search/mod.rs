//! The engines, and what they share: the question, budgets, visited states and route tracing.

mod after;
mod analysis;
mod astar;
mod backtrack;
mod batch;
mod best;
mod bfs;
mod budget;
mod builder;
mod clock;
mod closures;
mod dfs;
mod error;
mod graph;
mod hashed;
mod heap;
mod index;
mod layered;
mod layers;
mod link;
mod mark;
mod marking;
mod pages;
mod preorder;
mod queue;
mod reachable;
mod recent;
mod replay;
mod run;
mod screen;
mod seen;
mod slot_set;
mod solution;
mod store;
mod sweep;
mod table;
mod trail;
mod waves;

pub use analysis::Analysis;
pub use astar::Astar;
pub(crate) use batch::keep_branch_free;
pub use best::{BestSolutions, Count};
pub use bfs::Bfs;
pub use budget::Budget;
pub(crate) use budget::{Meter, Slice, can_allocate};
pub use builder::Search;
pub(crate) use clock::{Clock, Frontier, Layer, Repeating};
pub use dfs::Dfs;
pub use error::{ReplayError, SearchError};
pub use layered::Layered;
pub(crate) use queue::{Queue, Width};
pub use reachable::{Reachable, Visit};
pub use run::{Engine, Resumable, Run, Stats};
pub use solution::Solution;

/// What every engine returns: a solution, a proof that there is none within the bounds
/// (`Ok(None)`), or the reason it gave up.
pub type Outcome<S, M> = Result<Option<Solution<S, M>>, SearchError>;

/// The parent of a start, and the end of a list.
const NONE: u32 = u32::MAX;
/// The bytes that a vector starts with. Allocators keep blocks of up to about this size at hand.
const FIRST_BYTES: usize = 1000;
