#![doc = include_str!("guide/overview.md")]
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
    ReplayError, Run, Search, SearchError, Solution, Stats, Visit,
};
