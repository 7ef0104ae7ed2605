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
    pub(super) cells: BitGrid,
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
        Self { cells, velocity: velocity.into(), corner: Pos::new(0, 0), wraps: false }
    }

    /// Obstacles that leave the pattern's own rectangle at one edge and come back at the other.
    pub fn wrapping(cells: BitGrid, velocity: impl Into<Offset>) -> Self {
        let wraps = cells.rows() > 0 && cells.cols() > 0;
        Self { wraps, ..Self::leaving(cells, velocity) }
    }

    /// Puts the pattern's top left cell here at tick 0, instead of at the board's.
    pub fn at(self, corner: Pos) -> Self {
        Self { corner, ..self }
    }

    /// For rows and then columns: the corner, the size and the velocity.
    #[inline]
    fn axes(&self) -> [(i64, i64, i64); 2] {
        [
            (self.corner.row.into(), self.cells.rows() as i64, self.velocity.row.into()),
            (self.corner.col.into(), self.cells.cols() as i64, self.velocity.col.into()),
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

    /// How far the pattern has moved. `tick` is folded into the drift's own cycle.
    #[inline]
    fn moved(&self, tick: u64) -> [i64; 2] {
        self.axes().map(|(_, size, speed)| match speed {
            0 => 0,
            _ if !self.wraps => speed * tick as i64,
            1 if tick < size as u64 => tick as i64,
            -1 if tick <= size as u64 && tick > 0 => size - tick as i64,
            _ => (speed * (tick % size as u64) as i64).rem_euclid(size),
        })
    }

    /// Whether an obstacle is on a cell, at a tick folded into the drift's own cycle.
    #[inline]
    pub(super) fn covers(&self, pos: Pos, tick: u64) -> bool {
        let ([rows, cols], [down, right]) = (self.axes(), self.moved(tick));
        let back = |at: i32, (corner, size, _): (i64, i64, i64), moved: i64| {
            let within = i64::from(at) - corner;
            match within - moved {
                _ if self.wraps && !(0..size).contains(&within) => usize::MAX,
                back if self.wraps && back < 0 => (back + size) as usize,
                back => usize::try_from(back).unwrap_or(usize::MAX),
            }
        };
        self.cells.contains((back(pos.row, rows, down), back(pos.col, cols, right)))
    }

    /// Whether an obstacle might ever be on a cell.
    pub(super) fn may_cover(&self, pos: Pos) -> bool {
        let within = |at: i32, (corner, size, speed): (i64, i64, i64)| {
            speed != 0 && !self.wraps || (corner..corner + size).contains(&at.into())
        };
        let [rows, cols] = self.axes();
        within(pos.row, rows) && within(pos.col, cols)
    }

    /// Visits the rectangles that make up the pattern, at a tick folded into the drift's own cycle.
    #[inline(always)]
    pub(super) fn patches(&self, tick: u64, mut visit: impl FnMut(Patch)) {
        let ([rows, cols], [down, right]) = (self.axes(), self.moved(tick));
        let parts = |(corner, size, _): (i64, i64, i64), moved: i64| {
            let wrapped = if self.wraps { moved } else { 0 };
            [(0, size - wrapped, corner + moved), (size - wrapped, wrapped, corner)]
        };
        for rows in parts(rows, down) {
            for cols in parts(cols, right) {
                if rows.1 > 0 && cols.1 > 0 {
                    visit(Patch {
                        from: (rows.0, cols.0),
                        size: (rows.1, cols.1),
                        to: (rows.2, cols.2),
                    });
                }
            }
        }
    }
}
