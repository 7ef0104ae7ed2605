//! Changing a grid as a whole: its cells, its size and its orientation.

use super::cells::room_for;
use super::{Coord, Grid, GridError, Pos, checked_area};

impl<T> Grid<T> {
    /// A grid of the same size, with each cell made from this one's.
    #[must_use]
    pub fn map<U>(&self, cell: impl FnMut(&T) -> U) -> Grid<U> {
        Grid { rows: self.rows, cols: self.cols, cells: self.cells.iter().map(cell).collect() }
    }

    /// Exchanges two cells.
    ///
    /// # Panics
    /// If either is off the grid.
    #[track_caller]
    pub fn swap(&mut self, a: impl Coord, b: impl Coord) {
        let (a, b) = (self.place_or_panic(a), self.place_or_panic(b));
        self.cells.swap(a, b);
    }

    /// Puts a row above row `at`; `at == rows()` appends it. A 0x0 grid takes any length.
    ///
    /// # Errors
    /// If the row has the wrong length, or the grid would be too large. The grid is then unchanged.
    ///
    /// # Panics
    /// If `at > rows()`.
    #[track_caller]
    pub fn insert_row(
        &mut self,
        at: usize,
        row: impl IntoIterator<Item = T>,
    ) -> Result<(), GridError> {
        let row = new_line(at, row, self.rows, self.cols)?;
        checked_area(self.rows + 1, row.len())?;
        (self.rows, self.cols) = (self.rows + 1, row.len());
        self.cells.splice(at * self.cols..at * self.cols, row);
        Ok(())
    }

    /// Takes out a row, if there is such a row.
    pub fn remove_row(&mut self, at: usize) -> Option<Vec<T>> {
        (at < self.rows).then(|| {
            self.rows -= 1;
            self.cells.drain(at * self.cols..(at + 1) * self.cols).collect()
        })
    }

    /// Mirrors the grid, so that its left edge becomes its right.
    pub fn flip_left_right(&mut self) {
        self.cells.chunks_exact_mut(self.cols.max(1)).for_each(<[T]>::reverse);
    }

    /// Mirrors the grid, so that its top edge becomes its bottom.
    pub fn flip_up_down(&mut self) {
        let mut rows = self.cells.chunks_exact_mut(self.cols.max(1));
        while let (Some(upper), Some(lower)) = (rows.next(), rows.next_back()) {
            upper.swap_with_slice(lower);
        }
    }

    /// Turns the grid half way round.
    pub fn rotate_half(&mut self) {
        self.cells.reverse();
    }
}

/// Transposing this many rows at a time keeps both the reads and the writes in the cache.
const BAND: usize = 8;

/// Turns the rows of a grid, which has a band of them or more, into the columns of `cells`. Three perfect shuffles
/// transpose a band, and for bytes each is a few vector instructions.
fn weave<T: Clone, const FROM_BOTTOM: bool>(grid: &Grid<T>, cells: &mut [T]) {
    let (rows, cols) = (grid.rows, grid.cols);
    let mut scratch = [&grid.cells[..BAND * cols]; 2].concat();
    let (odd, even) = scratch.split_at_mut(BAND * cols);
    // The last band overlaps the one before.
    for top in (0..rows).step_by(BAND).map(|top| top.min(rows - BAND)) {
        shuffle(&grid.cells[top * cols..][..BAND * cols], odd);
        shuffle(odd, even);
        shuffle(even, odd);
        let left = if FROM_BOTTOM { rows - BAND - top } else { top };
        for (target, part) in cells.chunks_exact_mut(rows).zip(odd.as_chunks::<BAND>().0) {
            let mut part = part.clone();
            if FROM_BOTTOM {
                part.reverse();
            }
            target[left..left + BAND].clone_from_slice(&part);
        }
    }
}

/// As [`weave`], for any grid.
fn gather<T: Clone, const FROM_BOTTOM: bool>(grid: &Grid<T>, cells: &mut [T]) {
    let (rows, cols) = (grid.rows, grid.cols);
    for left in (0..rows).step_by(BAND) {
        let band: [&[T]; BAND] = std::array::from_fn(|at| {
            let at = (left + at).min(rows - 1);
            grid.row(if FROM_BOTTOM { rows - 1 - at } else { at })
        });
        for (col, target) in (0..cols).zip(cells.chunks_exact_mut(rows)) {
            let copy = |(cell, row): (&mut T, &[T])| cell.clone_from(&row[col]);
            match target[left..].first_chunk_mut::<BAND>() {
                Some(whole) => whole.iter_mut().zip(band).for_each(copy),
                None => target[left..].iter_mut().zip(band).for_each(copy),
            }
        }
    }
}

/// Deals out the two halves of `from` in turn. Kept apart, it is known not to overlap, and vectorises.
#[inline(never)]
fn shuffle<T: Clone>(from: &[T], to: &mut [T]) {
    let (upper, lower) = from.split_at(from.len() / 2);
    for (([first, second], upper), lower) in to.as_chunks_mut().0.iter_mut().zip(upper).zip(lower) {
        first.clone_from(upper);
        second.clone_from(lower);
    }
}

/// Collects a row or column that is to go before number `at` of `count`, each `length` long.
#[track_caller]
fn new_line<T>(
    at: usize,
    line: impl IntoIterator<Item = T>,
    count: usize,
    length: usize,
) -> Result<Vec<T>, GridError> {
    assert!(at <= count, "cannot insert at {at} among {count}");
    let line: Vec<T> = line.into_iter().collect();
    if line.len() != length && (count, length) != (0, 0) {
        return Err(GridError::CellCount { found: line.len(), expected: length });
    }
    Ok(line)
}

impl<T: Clone> Grid<T> {
    /// Puts `value` in every cell.
    pub fn fill(&mut self, value: T) {
        self.cells.fill(value);
    }

    /// Puts a column left of column `at`; `at == cols()` appends it. A 0x0 grid takes any length.
    ///
    /// # Errors
    /// If the column has the wrong length, or the grid would be too large. The grid is then
    /// unchanged.
    ///
    /// # Panics
    /// If `at > cols()`.
    #[track_caller]
    pub fn insert_col(
        &mut self,
        at: usize,
        col: impl IntoIterator<Item = T>,
    ) -> Result<(), GridError> {
        let col = new_line(at, col, self.cols, self.rows)?;
        let (rows, cols) = (col.len(), self.cols + 1);
        let mut cells = room_for(rows, cols)?;
        for (row, cell) in col.into_iter().enumerate() {
            let (left, right) = self.cells[row * self.cols..][..self.cols].split_at(at);
            cells.extend_from_slice(left);
            cells.push(cell);
            cells.extend_from_slice(right);
        }
        *self = Self { rows, cols, cells };
        Ok(())
    }

    /// Takes out a column, if there is such a column.
    pub fn remove_col(&mut self, at: usize) -> Option<Vec<T>> {
        (at < self.cols).then(|| {
            let (col, mut cells) =
                (self.col(at).cloned().collect(), Vec::with_capacity(self.cells.len()));
            for row in self.iter_rows() {
                cells.extend_from_slice(&row[..at]);
                cells.extend_from_slice(&row[at + 1..]);
            }
            (self.cols, self.cells) = (self.cols - 1, cells);
            col
        })
    }

    /// A copy of the rectangle whose top left cell is `corner`.
    ///
    /// ```
    /// # use gridseek::{Grid, Pos};
    /// let grid: Grid<char> = "ab\ncd".parse()?;
    /// let framed = grid.pad(1, '#')?;
    /// assert_eq!(framed.crop(Pos::new(1, 1), 2, 2)?, grid);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the rectangle does not lie within the grid.
    pub fn crop(&self, corner: Pos, rows: usize, cols: usize) -> Result<Self, GridError> {
        let (top, left) = corner.row_col();
        if top.saturating_add(rows) > self.rows || left.saturating_add(cols) > self.cols {
            return Err(GridError::Outside { corner, rows, cols });
        }
        let mut cells = room_for(rows, cols)?;
        for row in top..top + rows {
            cells.extend_from_slice(&self.row(row)[left..left + cols]);
        }
        Ok(Self { rows, cols, cells })
    }

    /// A copy with a border of `value`, `width` cells wide, on every side.
    ///
    /// # Errors
    /// If the copy would be too large.
    pub fn pad(&self, width: usize, value: T) -> Result<Self, GridError> {
        let grown = |side: usize| side.saturating_add(width.saturating_mul(2));
        let (rows, cols) = (grown(self.rows), grown(self.cols));
        let mut cells = room_for(rows, cols)?;
        for (i, row) in self.iter_rows().enumerate() {
            cells.resize((width + i) * cols + width, value.clone());
            cells.extend_from_slice(row);
        }
        cells.resize(rows * cols, value);
        Ok(Self { rows, cols, cells })
    }

    /// Turns rows into columns.
    pub fn transpose(&mut self) {
        self.turn::<false>();
    }

    /// Makes the rows the columns, from the top row on or else from the bottom one.
    fn turn<const FROM_BOTTOM: bool>(&mut self) {
        let mut cells = self.cells.clone();
        match size_of::<T>() == 1 && self.rows >= BAND {
            true => weave::<T, FROM_BOTTOM>(self, &mut cells),
            false => gather::<T, FROM_BOTTOM>(self, &mut cells),
        }
        *self = Self { rows: self.cols, cols: self.rows, cells };
    }

    /// Turns the grid a quarter clockwise.
    ///
    /// ```
    /// let mut grid: gridseek::Grid<char> = "ab\ncd".parse()?;
    /// grid.rotate_right();
    /// assert_eq!(grid.to_string(), "ca\ndb");
    /// # Ok::<(), gridseek::ParseError>(())
    /// ```
    pub fn rotate_right(&mut self) {
        self.turn::<true>();
    }

    /// Turns the grid a quarter anticlockwise.
    pub fn rotate_left(&mut self) {
        self.transpose();
        self.flip_up_down();
    }
}
