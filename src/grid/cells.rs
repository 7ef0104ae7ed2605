//! The grid: building it, and getting at its cells.

use std::fmt::Debug;
use std::ops::{Index, IndexMut};

use super::{GridError, Pos, checked_area, off_grid};
use crate::rules::{Slot, rarely};

/// A way to name a cell: a [`Pos`], or `(row, col)` as `usize`s.
pub trait Coord: Copy + Debug {
    /// The row and column. Negative ones come out beyond every grid.
    fn row_col(self) -> (usize, usize);
}

impl Coord for Pos {
    #[inline]
    fn row_col(self) -> (usize, usize) {
        (self.row as u32 as usize, self.col as u32 as usize)
    }
}

impl Coord for &Pos {
    #[inline]
    fn row_col(self) -> (usize, usize) {
        (*self).row_col()
    }
}

impl Coord for (usize, usize) {
    #[inline]
    fn row_col(self) -> (usize, usize) {
        self
    }
}

/// A rectangle of cells, stored row by row.
///
/// Indexing panics off the grid; [`get`](Self::get) does not.
///
/// ```
/// use gridseek::{Grid, Pos};
///
/// let mut grid: Grid<char> = "S.#\n..E".parse()?;
/// let start = grid.find(&'S').unwrap();
/// grid[start] = '.';
/// assert_eq!(grid[(1, 2)], 'E');
/// assert_eq!(grid.get(Pos::new(-1, 0)), None);
/// assert_eq!(grid.neighbours4(start).count(), 2);
/// assert_eq!(grid.to_string(), "..#\n..E");
/// # Ok::<(), gridseek::ParseError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Grid<T> {
    pub(super) rows: usize,
    pub(super) cols: usize,
    pub(super) cells: Vec<T>,
}

impl<T> Default for Grid<T> {
    fn default() -> Self {
        Self { rows: 0, cols: 0, cells: Vec::new() }
    }
}

/// An empty vector with room for a grid of this size.
pub(super) fn room_for<T>(rows: usize, cols: usize) -> Result<Vec<T>, GridError> {
    let mut cells = Vec::new();
    let refused = |_| GridError::OutOfMemory { rows, cols };
    cells.try_reserve_exact(checked_area(rows, cols)?).map_err(refused)?;
    Ok(cells)
}

impl<T> Grid<T> {
    /// A grid with `value` in every cell.
    ///
    /// # Panics
    /// If the size is beyond the limits. For a size from outside, use [`Self::try_from_fn`].
    #[must_use]
    #[track_caller]
    pub fn new(rows: usize, cols: usize, value: T) -> Self
    where
        T: Clone,
    {
        match checked_area(rows, cols) {
            Ok(area) => Self { rows, cols, cells: vec![value; area] },
            Err(error) => panic!("{error}"),
        }
    }

    /// A grid whose cells come from a function, called row by row.
    ///
    /// # Panics
    /// If the size is beyond the limits. For a size from outside, use [`Self::try_from_fn`].
    #[must_use]
    #[track_caller]
    pub fn from_fn(rows: usize, cols: usize, cell: impl FnMut(Pos) -> T) -> Self {
        match Self::try_from_fn(rows, cols, cell) {
            Ok(grid) => grid,
            Err(error) => panic!("{error}"),
        }
    }

    /// As [`Self::from_fn`].
    ///
    /// # Errors
    /// If the size is beyond the limits, or the system refuses the memory.
    pub fn try_from_fn(
        rows: usize,
        cols: usize,
        mut cell: impl FnMut(Pos) -> T,
    ) -> Result<Self, GridError> {
        let mut cells = room_for(rows, cols)?;
        for row in 0..rows {
            cells.extend((0..cols).map(|col| cell(Pos::at(row, col))));
        }
        Ok(Self { rows, cols, cells })
    }

    /// A grid of these cells, taken row by row.
    ///
    /// # Errors
    /// If the size is beyond the limits, or is not the number of cells.
    pub fn from_vec(rows: usize, cols: usize, cells: Vec<T>) -> Result<Self, GridError> {
        let expected = checked_area(rows, cols)?;
        if cells.len() != expected {
            return Err(GridError::CellCount { found: cells.len(), expected });
        }
        Ok(Self { rows, cols, cells })
    }

    /// A grid of these rows.
    ///
    /// # Errors
    /// If the rows differ in length, or the size is beyond the limits.
    pub fn from_rows(
        rows: impl IntoIterator<Item: IntoIterator<Item = T>>,
    ) -> Result<Self, GridError> {
        let mut grid = Self::default();
        for (row, cells) in rows.into_iter().enumerate() {
            let before = grid.cells.len();
            grid.cells.extend(cells);
            let found = grid.cells.len() - before;
            if row > 0 && found != grid.cols {
                return Err(GridError::Ragged { row, found, expected: grid.cols });
            }
            checked_area(row + 1, found)?;
            (grid.rows, grid.cols) = (row + 1, found);
        }
        Ok(grid)
    }

    /// The number of rows.
    #[inline]
    #[must_use]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    #[inline]
    #[must_use]
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// Whether the grid has no cell.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    #[inline]
    pub(super) fn place(&self, at: impl Coord) -> Option<usize> {
        // A row beyond the last gives a place beyond the last, so one test serves for both.
        let (row, col) = at.row_col();
        if col >= self.cols || row > u32::MAX as usize {
            rarely(());
            return None;
        }
        let place = row as u64 * self.cols as u64 + col as u64;
        if place >= self.cells.len() as u64 {
            rarely(());
            return None;
        }
        Some(place as usize)
    }

    #[inline]
    #[track_caller]
    pub(super) fn place_or_panic(&self, at: impl Coord) -> usize {
        match self.place(at) {
            Some(place) => place,
            None => off_grid(at, self.rows, self.cols),
        }
    }

    /// Whether the position is on the grid.
    #[inline]
    #[must_use]
    pub fn contains(&self, at: impl Coord) -> bool {
        self.place(at).is_some()
    }

    /// The cell, or `None` off the grid.
    #[inline]
    #[must_use]
    pub fn get(&self, at: impl Coord) -> Option<&T> {
        self.cells.get(self.place(at)?)
    }

    /// The cell to change, or `None` off the grid.
    #[inline]
    #[must_use]
    pub fn get_mut(&mut self, at: impl Coord) -> Option<&mut T> {
        self.place(at).and_then(|place| self.cells.get_mut(place))
    }

    /// The cell's number, for [`State::slot`](crate::State::slot). It is void off the grid.
    #[inline]
    pub fn slot(&self, at: impl Coord) -> Slot {
        Slot::new(self.place(at).unwrap_or(usize::MAX), self.cells.len())
    }

    /// `(0, 0)`. Like the other corners, it is off an empty grid.
    #[must_use]
    pub fn top_left(&self) -> Pos {
        Pos::new(0, 0)
    }

    /// The last cell of the first row.
    #[must_use]
    pub fn top_right(&self) -> Pos {
        Pos::new(0, self.cols as i32 - 1)
    }

    /// The first cell of the last row.
    #[must_use]
    pub fn bottom_left(&self) -> Pos {
        Pos::new(self.rows as i32 - 1, 0)
    }

    /// The last cell of the last row.
    #[must_use]
    pub fn bottom_right(&self) -> Pos {
        Pos::new(self.rows as i32 - 1, self.cols as i32 - 1)
    }

    /// The cell at `pos` if the grid tiled the plane. An empty grid gives `pos` back.
    #[inline]
    #[must_use]
    pub fn wrap(&self, pos: Pos) -> Pos {
        if self.contains(pos) || self.is_empty() {
            return pos;
        }
        Pos::new(pos.row.rem_euclid(self.rows as i32), pos.col.rem_euclid(self.cols as i32))
    }

    /// The cells, row by row.
    #[must_use]
    pub fn cells(&self) -> &[T] {
        &self.cells
    }

    /// The cells to change, row by row.
    #[must_use]
    pub fn cells_mut(&mut self) -> &mut [T] {
        &mut self.cells
    }

    /// The cells as a vector, row by row.
    #[must_use]
    pub fn into_vec(self) -> Vec<T> {
        self.cells
    }
}

impl<T, C: Coord> Index<C> for Grid<T> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, at: C) -> &T {
        &self.cells[self.place_or_panic(at)]
    }
}

impl<T, C: Coord> IndexMut<C> for Grid<T> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, at: C) -> &mut T {
        let place = self.place_or_panic(at);
        &mut self.cells[place]
    }
}
