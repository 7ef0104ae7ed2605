//! Going through a grid: cells, rows, columns, neighbours and rays. Nothing here allocates.

use super::{Grid, Offset, Pos};

impl<T> Grid<T> {
    /// Every position, row by row. The iterator does not borrow the grid.
    pub fn positions(&self) -> impl Iterator<Item = Pos> + Clone + use<T> {
        let cols = self.cols;
        (0..self.rows).flat_map(move |row| (0..cols).map(move |col| Pos::at(row, col)))
    }

    /// Every cell with its position, row by row.
    pub fn iter(&self) -> impl Iterator<Item = (Pos, &T)> + Clone {
        let rows = self.cells.chunks_exact(self.cols.max(1)).enumerate();
        rows.flat_map(|(row, cells)| {
            cells.iter().enumerate().map(move |(col, cell)| (Pos::at(row, col), cell))
        })
    }

    /// Every cell to change with its position, row by row.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Pos, &mut T)> {
        let rows = self.cells.chunks_exact_mut(self.cols.max(1)).zip(0..);
        rows.flat_map(|(cells, row)| {
            cells.iter_mut().zip(0..).map(move |(cell, col)| (Pos::new(row, col), cell))
        })
    }

    /// One row.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    #[must_use]
    #[track_caller]
    pub fn row(&self, row: usize) -> &[T] {
        assert!(row < self.rows, "there is no row {row} among {}", self.rows);
        &self.cells[row * self.cols..][..self.cols]
    }

    /// One row to change.
    ///
    /// # Panics
    /// If there is no such row.
    #[must_use]
    #[track_caller]
    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        assert!(row < self.rows, "there is no row {row} among {}", self.rows);
        &mut self.cells[row * self.cols..][..self.cols]
    }

    /// One column, from the top.
    ///
    /// # Panics
    /// If there is no such column.
    #[track_caller]
    pub fn col(
        &self,
        col: usize,
    ) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        assert!(col < self.cols, "there is no column {col} among {}", self.cols);
        self.cells.chunks_exact(self.cols).map(move |row| &row[col])
    }

    /// One column to change, from the top.
    ///
    /// # Panics
    /// If there is no such column.
    #[track_caller]
    pub fn col_mut(
        &mut self,
        col: usize,
    ) -> impl DoubleEndedIterator<Item = &mut T> + ExactSizeIterator {
        assert!(col < self.cols, "there is no column {col} among {}", self.cols);
        self.cells.chunks_exact_mut(self.cols).map(move |row| &mut row[col])
    }

    /// The rows, from the top.
    pub fn iter_rows(&self) -> impl DoubleEndedIterator<Item = &[T]> + ExactSizeIterator + Clone {
        (0..self.rows).map(|row| self.row(row))
    }

    /// The columns, from the left.
    pub fn iter_cols(
        &self,
    ) -> impl DoubleEndedIterator<Item = impl DoubleEndedIterator<Item = &T>> + ExactSizeIterator
    {
        (0..self.cols).map(|col| self.col(col))
    }

    /// Where `marker` first stands, row by row.
    #[must_use]
    pub fn find(&self, marker: &T) -> Option<Pos>
    where
        T: PartialEq,
    {
        // `contains` compares many plain cells at once, which `position` cannot.
        const BLOCK: usize = 256;
        let block = self.cells.chunks(BLOCK).position(|block| block.contains(marker))? * BLOCK;
        let place = block + self.cells[block..].iter().position(|cell| cell == marker)?;
        Some(Pos::at(place / self.cols, place % self.cols))
    }

    /// Everywhere that `marker` stands, row by row.
    pub fn find_all(&self, marker: &T) -> impl Iterator<Item = Pos>
    where
        T: PartialEq,
    {
        self.iter().filter(move |&(_, cell)| cell == marker).map(|(pos, _)| pos)
    }

    /// The positions on the grid that are one straight step from `pos`.
    #[inline]
    pub fn neighbours4(&self, pos: Pos) -> impl Iterator<Item = Pos> + Clone + use<T> {
        self.around(pos, Offset::ORTHOGONAL)
    }

    /// The positions on the grid that are one straight or diagonal step from `pos`.
    #[inline]
    pub fn neighbours8(&self, pos: Pos) -> impl Iterator<Item = Pos> + Clone + use<T> {
        self.around(pos, Offset::KING)
    }

    #[inline]
    fn around<const N: usize>(
        &self,
        pos: Pos,
        steps: [Offset; N],
    ) -> impl Iterator<Item = Pos> + Clone + use<T, N> {
        let (rows, cols) = (self.rows as u32, self.cols as u32);
        // Both an array's `map` and a fold over a mapped iterator are often not inlined.
        let mut all = [pos; N];
        for at in 0..N {
            all[at] = pos.wrapping_add(steps[at]);
        }
        all.into_iter().filter(move |to| (to.row as u32) < rows && (to.col as u32) < cols)
    }

    /// The positions after `from`, step by step, to the edge. A step of nothing gives none.
    pub fn ray(&self, from: Pos, step: impl Into<Offset>) -> impl Iterator<Item = Pos> + Clone {
        let step = step.into();
        let mut next = if step == Offset::STAY { Pos::new(-1, -1) } else { from + step };
        std::iter::from_fn(move || {
            let pos = Some(next).filter(|&pos| self.contains(pos))?;
            next = pos.wrapping_add(step);
            Some(pos)
        })
    }
}
