//! Two finished puzzles, written only with what any user of the crate can call.

pub mod marble;
pub mod moving_maze;
mod tiny;
