//! Crossing a board among obstacles that move.
//!
//! ```
//! use gridseek::hazards::{Drift, Hazards};
//! use gridseek::{Dir, Grid};
//!
//! let road: Grid<char> = "#.##\n>>.>\n#.##".parse()?;
//! let cars = Drift::wrapping(road.mask(|&cell| cell == '>'), Dir::Right);
//! let hazards = Hazards::new(road.mask(|&cell| cell == '#')).drift(cars);
//! let route = hazards.trip(road.top_left() + Dir::Right, road.bottom_left() + Dir::Right)?.route()?;
//! assert_eq!(route.unwrap().len(), 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each tick the walker steps or waits, and then the obstacles move. All the cells that the walker
//! could be on advance at once, in vector registers chosen at run time. Where those cells are few, as in
//! a maze, a trip goes from cell to cell instead, with many ticks at once. A short trip on a large board
//! goes by [`Search::layered`](crate::Search::layered).

mod beats;
mod board;
mod cost;
mod course;
mod drift;
mod frontier;
mod leg;
mod masks;
mod rota;
mod sheet;
mod singles;
mod spans;
mod timetable;
mod trip;
mod visits;

pub use board::Hazards;
pub use course::{Course, Frame};
pub use drift::Drift;
pub use trip::Trip;

use crate::grid::Pos;
use crate::search::SearchError;

/// An obstacle or a trip does not fit the board, or a search gave up.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named in each message")]
pub enum HazardError {
    /// A start, a stop or a cell of a patrol is not on the board.
    #[error("the {role} {pos} is off the {rows}x{cols} board")]
    OffBoard { role: &'static str, pos: Pos, rows: usize, cols: usize },
    /// A frame, counted from 0, is not the size of the board.
    #[error("frame {frame} is {}x{}, but the board is {}x{}", found.0, found.1, expected.0, expected.1)]
    FrameSize { frame: usize, found: (usize, usize), expected: (usize, usize) },
    /// A list of frames, patrol cells or stops is empty.
    #[error("the list of {what} is empty")]
    Empty { what: &'static str },
    /// The search gave up.
    #[error(transparent)]
    Search(#[from] SearchError),
}
