//! Fast, exact search on grids.
//!
//! Write a puzzle's rules once, as a [`State`] or as closures. Every engine then solves it, returns
//! the moves, and tells "there is no solution" from "I gave up".
//!
//! ```
//! use gridseek::{Grid, Search};
//!
//! let grid: Grid<char> = "S.#\n#..\n#.E".parse()?;
//! let open = |&pos: &_| grid.neighbours4(pos).filter(|to| grid[to] != '#');
//! let search = Search::from_successors(grid.top_left(), open, |pos| grid[pos] == 'E');
//! assert_eq!(search.bfs()?.unwrap().len(), 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | to | see |
//! | --- | --- |
//! | learn the crate | the [`guide`] |
//! | hold and read cells | [`Grid`], [`BitGrid`], [`Pos`], [`Legend`] |
//! | solve a puzzle of your own | [`State`], [`Search`] |
//! | walk round walls | [`walk`] |
//! | dodge moving obstacles | [`hazards`] |
//! | draw a route or a solution | [`render`] |
//! | solve marble escape or the moving maze | [`puzzles`] |
//!
//! The `serde` feature stores and reads grids, sets of cells, positions, directions and solutions.
#![warn(missing_debug_implementations)]

mod grid;
pub mod guide;
pub mod hazards;
pub mod puzzles;
pub mod render;
mod rules;
mod search;
pub mod walk;

pub use grid::{
    BitGrid, Coord, Dir, Grid, GridError, Legend, MAX_CELLS, MAX_SIDE, Offset, ParseError,
    ParseErrorKind, Pos,
};
pub use rules::{Cycle, Move, Rules, Slot, State, Timed, TimedRules, Timeline};
pub use search::{
    Analysis, Astar, BestSolutions, Bfs, Budget, Count, Dfs, Engine, Layered, Outcome, Reachable,
    ReplayError, Resumable, Run, Search, SearchError, Solution, Stats, Visit,
};
