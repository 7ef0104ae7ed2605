//! Walking a map that stands still.
//!
//! ```
//! use gridseek::{Grid, walk::Map};
//!
//! let grid: Grid<char> = "S.#.\n.##.\n...E".parse()?;
//! let map = Map::new(&grid, |&cell| cell != '#');
//! let route = map.route(grid.top_left(), grid.bottom_right())?.unwrap();
//! assert_eq!(route.cost(), 5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each query takes the fastest exact method that the map's rules allow:
//!
//! | rules | method |
//! | --- | --- |
//! | four ways, every step alike | breadth first, 64 cells to a word |
//! | the same, or under `passable`, in a maze of one-cell corridors with few loops | breadth first, with no branch and no mark along a corridor |
//! | four ways to every cell, or far under `passable` or `wrapping` | breadth first without branches, about one step tried for each cell |
//! | eight ways, every step alike, one goal | jump-point search on rows of bits |
//! | four ways to given cells, open cells weighing 1 to 255, no other rule | A* without branches, a word to a cell |
//! | other steps that all cost 1, where no bound helps | breadth first without branches, a byte to a cell |
//! | other costs | A* without branches, many cells at a time |
//! | very many or very long steps, very thin maps, `route_where` with costs | plain A* over a flat array |

mod calendar;
mod corridors;
mod exits;
mod field;
mod ground;
mod jump;
mod layout;
mod map;
mod method;
mod offers;
mod passable;
mod plane;
mod query;
mod regions;
mod relax;
mod results;
mod ripple;
mod spread;
mod tiles;
mod towards;
mod walker;
mod weighted;

pub use map::Map;
pub use regions::Regions;
pub use results::{Cost, Distances, Route};
pub use towards::Towards;

use crate::grid::Pos;

/// What a straight step costs in the [`Towards`] of an [octile](Map::octile) map, whose costs must
/// be integers. A diagonal costs 665,857: √2 times as much, to twelve digits.
pub const OCTILE_UNIT: u64 = 470_832;

/// A query of a [`Map`] failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named in each message")]
pub enum WalkError {
    /// A start or a goal is not on the map.
    #[error("the {role} {pos} is off the {rows}x{cols} map")]
    OffMap { role: &'static str, pos: Pos, rows: usize, cols: usize },
    /// The system refused the memory that queries of a map this large need.
    #[error("there is not enough memory for this query, which needs {bytes} bytes")]
    OutOfMemory { bytes: usize },
    /// The costs add up to more than fits.
    #[error("the cost of the route does not fit in 64 bits")]
    CostOverflow,
}
