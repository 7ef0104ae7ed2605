//! Positions, grids of cells and sets of cells, and reading them from text.

mod bits;
mod cells;
mod error;
mod iterate;
mod legend;
mod pos;
mod reshape;
#[cfg(feature = "serde")]
mod stored;
mod text;

pub use bits::BitGrid;
pub(crate) use bits::{low_bits, ones, swap_quarters, transpose_block};
pub use cells::{Coord, Grid};
pub use error::{GridError, ParseError, ParseErrorKind};
pub use legend::Legend;
pub use pos::{Dir, Offset, Pos};

/// The most rows or columns that a grid may have: 16,777,216.
pub const MAX_SIDE: usize = 1 << 24;

/// The most cells that a grid may have: 1,073,741,824, or 32,768 squared.
pub const MAX_CELLS: usize = 1 << 30;

/// The number of cells, if the size is within the limits.
#[inline]
fn checked_area(rows: usize, cols: usize) -> Result<usize, GridError> {
    rows.checked_mul(cols)
        .filter(|&cells| cells <= MAX_CELLS && rows.max(cols) <= MAX_SIDE)
        .ok_or(GridError::TooLarge { rows, cols })
}

/// Ends a call whose caller passed a position that is off the grid.
#[cold]
#[track_caller]
fn off_grid(at: impl Coord, rows: usize, cols: usize) -> ! {
    panic!("{at:?} is off the {rows}x{cols} grid")
}
