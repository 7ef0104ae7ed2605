//! A pattern of obstacles that slides as one.

use crate::grid::{BitGrid, Offset, Pos};
use crate::rules::Cycle;

/// A pattern of obstacles that moves by the same offset each tick.
///
/// The pattern need not be the size of the board, nor lie wholly on it. See
/// [the module](crate::hazards) for an example.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Drift {
    /// A pattern that wraps stands here twice along each way that it moves, so that what shows at any tick
    /// is one rectangle.
    pub(super) cells: BitGrid,
    /// The pattern's own rows and columns.
    size: (i64, i64),
    velocity: Offset,
    corner: Pos,
    wraps: bool,
}

/// A rectangle of a pattern, and where on the board its top left cell lies. Each is (row, column).
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub from: (i64, i64),
    pub size: (i64, i64),
    pub to: (i64, i64),
}

impl Drift {
    /// Obstacles that leave the board and never come back.
    pub fn leaving(cells: BitGrid, velocity: impl Into<Offset>) -> Self {
        let size = (cells.rows() as i64, cells.cols() as i64);
        Self { cells, size, velocity: velocity.into(), corner: Pos::new(0, 0), wraps: false }
    }

    /// Obstacles that leave the pattern's own rectangle at one edge and come back at the other.
    ///
    /// The drift takes up to twice the pattern's memory, or four times if it moves diagonally.
    pub fn wrapping(cells: BitGrid, velocity: impl Into<Offset>) -> Self {
        let wraps = cells.rows() > 0 && cells.cols() > 0;
        let drift = Self::leaving(cells, velocity);
        let cells = drift.cells.doubled(drift.velocity.row != 0, drift.velocity.col != 0);
        Self { cells, wraps, ..drift }
    }

    /// Puts the pattern's top left cell here at tick 0, instead of at the board's.
    pub fn at(self, corner: Pos) -> Self {
        Self { corner, ..self }
    }

    /// For rows and then columns: the corner, the size and the velocity.
    #[inline]
    fn axes(&self) -> [(i64, i64, i64); 2] {
        [
            (self.corner.row.into(), self.size.0, self.velocity.row.into()),
            (self.corner.col.into(), self.size.1, self.velocity.col.into()),
        ]
    }

    pub(super) fn cycle(&self, board: &BitGrid) -> Cycle {
        let [rows, cols] = self.axes();
        if self.wraps {
            let ring = |(_, size, speed): (i64, i64, i64)| {
                Cycle::of_ring(size as u64, speed.unsigned_abs())
            };
            return ring(rows).and(ring(cols));
        }
        let gone = |(corner, size, speed): (i64, i64, i64), side: usize| {
            let way = if speed > 0 { side as i64 - corner } else { corner + size };
            (speed != 0).then(|| (way.max(0) as u64).div_ceil(speed.unsigned_abs()))
        };
        Cycle::still_from(
            [gone(rows, board.rows()), gone(cols, board.cols())]
                .into_iter()
                .flatten()
                .min()
                .unwrap_or(0),
        )
    }

    /// Whether an obstacle is on a cell, at a tick folded into the drift's own cycle.
    #[inline]
    pub(super) fn covers(&self, pos: Pos, tick: u64) -> bool {
        let Patch { from, size, to } = self.patch(tick);
        let (row, col) = (i64::from(pos.row) - to.0, i64::from(pos.col) - to.1);
        (0..size.0).contains(&row)
            && (0..size.1).contains(&col)
            && self.cells.contains(((from.0 + row) as usize, (from.1 + col) as usize))
    }

    /// Whether an obstacle might ever be on a cell.
    pub(super) fn may_cover(&self, pos: Pos) -> bool {
        let within = |at: i32, (corner, size, speed): (i64, i64, i64)| {
            speed != 0 && !self.wraps || (corner..corner + size).contains(&at.into())
        };
        let [rows, cols] = self.axes();
        within(pos.row, rows) && within(pos.col, cols)
    }

    /// What shows of the pattern, and where, at a tick folded into the drift's own cycle.
    #[inline(always)]
    pub(super) fn patch(&self, tick: u64) -> Patch {
        let along = |(corner, size, speed): (i64, i64, i64)| match speed {
            0 => (0, corner),
            _ if !self.wraps => (0, corner + speed * tick as i64),
            1 if tick < size as u64 => (size - tick as i64, corner),
            -1 if tick < size as u64 => (tick as i64, corner),
            _ => ((-speed * (tick % size as u64) as i64).rem_euclid(size), corner),
        };
        let [rows, cols] = self.axes();
        let (down, right) = (along(rows), along(cols));
        Patch { from: (down.0, right.0), size: self.size, to: (down.1, right.1) }
    }
}
