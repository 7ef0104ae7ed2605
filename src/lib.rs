//! x
mod grid;
mod rules;
pub use grid::*;
pub use rules::*;
