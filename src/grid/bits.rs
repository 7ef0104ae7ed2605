//! A set of cells, a bit each, in strips 64 columns wide.
//!
//! ```text
//!          columns 0-63   columns 64-127
//! row 0    word 0         word 3
//! row 1    word 1         word 4
//! row 2    word 2         word 5
//! ```
//!
//! A step up or down is the next word and a step sideways is a shift, whatever the width, so whole
//! strips go through vector registers. Bits beyond the last column are always clear.

use std::fmt;
use std::ops::{BitAndAssign, BitOrAssign, BitXorAssign, Not, SubAssign};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::{Coord, Dir, Grid, GridError, Pos, checked_area, off_grid};
use crate::rules::Slot;

/// A set of the cells of a grid of any size.
///
/// The operators `|=`, `&=`, `^=` and `-=` panic if the two sizes differ.
///
/// ```
/// use gridseek::{Dir, Grid, Pos};
///
/// let grid: Grid<char> = "..#\n#..".parse()?;
/// let mut walls = grid.mask(|&cell| cell == '#');
/// assert_eq!(walls.first_along(Pos::new(0, 0), Dir::Right), Some(Pos::new(0, 2)));
/// walls.insert(Pos::new(1, 1));
/// assert_eq!((!walls).len(), 3);
/// # Ok::<(), gridseek::ParseError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BitGrid {
    rows: usize,
    cols: usize,
    words: Vec<u64>,
}

/// A word with its lowest `count` bits set.
#[inline]
pub(crate) const fn low_bits(count: usize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// The places of a word's set bits, from the lowest.
#[inline]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        place
    })
}

/// Transposes a square of `N` words by `N` groups of bits, by swapping ever smaller quarters.
#[inline]
pub(crate) fn transpose_block<const N: usize>(block: &mut [u64; N]) {
    let (mut half, mut low) = (N / 2, u64::MAX >> 32);
    while half > 0 {
        let shift = half * (64 / N);
        swap_quarters(block, half, shift, low);
        (half, low) = (half / 2, low ^ low << (shift / 2));
    }
}

/// Swaps the `low` bits of each word with those `shift` higher in the word `half` before it.
#[inline(always)]
pub(crate) fn swap_quarters(block: &mut [u64], half: usize, shift: usize, low: u64) {
    for pair in block.chunks_exact_mut(2 * half) {
        let (upper, lower) = pair.split_at_mut(half);
        for (upper, lower) in upper.iter_mut().zip(lower) {
            let differ = (*upper >> shift ^ *lower) & low;
            (*upper, *lower) = (*upper ^ differ << shift, *lower ^ differ);
        }
    }
}

impl BitGrid {
    /// An empty set.
    ///
    /// # Panics
    /// If the size is beyond the limits. For a size from outside, use [`Self::try_new`].
    #[must_use]
    #[track_caller]
    pub fn new(rows: usize, cols: usize) -> Self {
        match Self::try_new(rows, cols) {
            Ok(set) => set,
            Err(error) => panic!("{error}"),
        }
    }

    /// An empty set.
    ///
    /// # Errors
    /// If the size is beyond the limits.
    pub fn try_new(rows: usize, cols: usize) -> Result<Self, GridError> {
        checked_area(rows, cols)?;
        Ok(Self { rows, cols, words: vec![0; rows * cols.div_ceil(64)] })
    }

    /// The cells that pass a test.
    ///
    /// # Panics
    /// If the size is beyond the limits.
    #[must_use]
    #[track_caller]
    pub fn from_fn(rows: usize, cols: usize, mut test: impl FnMut(Pos) -> bool) -> Self {
        let mut set = Self::new(rows, cols);
        for row in 0..rows {
            for col in 0..cols {
                set.words[col / 64 * rows + row] |=
                    u64::from(test(Pos::at(row, col))) << (col % 64);
            }
        }
        set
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

    /// The number of cells in the set.
    #[must_use]
    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether the set holds no cell.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// The word and bit of a cell.
    #[inline]
    fn place(&self, at: impl Coord) -> Option<(usize, u64)> {
        let (row, col) = at.row_col();
        (row < self.rows && col < self.cols).then(|| (col / 64 * self.rows + row, 1 << (col % 64)))
    }

    /// Whether the cell is in the set, or `None` off the grid.
    #[inline]
    #[must_use]
    pub fn get(&self, at: impl Coord) -> Option<bool> {
        self.place(at).map(|(word, bit)| self.words[word] & bit != 0)
    }

    /// Whether the cell is in the set. No cell off the grid is.
    #[inline]
    #[must_use]
    pub fn contains(&self, at: impl Coord) -> bool {
        self.get(at) == Some(true)
    }

    /// Adds a cell, and tells whether it is new.
    ///
    /// # Panics
    /// If the cell is off the grid.
    #[inline]
    #[track_caller]
    pub fn insert(&mut self, at: impl Coord) -> bool {
        let Some((word, bit)) = self.place(at) else { off_grid(at, self.rows, self.cols) };
        let new = self.words[word] & bit == 0;
        self.words[word] |= bit;
        new
    }

    /// Takes out a cell, and tells whether it was there.
    #[inline]
    pub fn remove(&mut self, at: impl Coord) -> bool {
        self.place(at).is_some_and(|(word, bit)| {
            let present = self.words[word] & bit != 0;
            self.words[word] &= !bit;
            present
        })
    }

    /// Takes out every cell.
    pub fn clear(&mut self) {
        self.words.fill(0);
    }

    /// The cell's number, as [`Grid::slot`] gives it.
    #[inline]
    pub fn slot(&self, at: impl Coord) -> Slot {
        let (row, col) = at.row_col();
        Slot::new(col, self.cols).and(row, self.rows)
    }

    /// The cells in the set, row by row.
    pub fn iter(&self) -> impl Iterator<Item = Pos> + Clone {
        (0..self.rows).flat_map(move |row| {
            (0..self.strips()).flat_map(move |strip| {
                ones(self.strip(strip)[row]).map(move |bit| Pos::at(row, strip * 64 + bit))
            })
        })
    }

    /// The first cell of the set beyond `from` in a straight line: what a sliding piece runs into.
    /// `None` if there is none before the edge, or `from` is off the grid.
    #[inline]
    #[must_use]
    pub fn first_along(&self, from: Pos, dir: Dir) -> Option<Pos> {
        let (_, bit) = self.place(from)?;
        let (row, col) = from.row_col();
        let (mut strip, words) = (col / 64, self.strip(col / 64));
        let hit = |word: &u64| word & bit != 0;
        match dir {
            Dir::Up => Some(Pos::at(words[..row].iter().rposition(hit)?, col)),
            Dir::Down => Some(Pos::at(row + 1 + words[row + 1..].iter().position(hit)?, col)),
            Dir::Left => {
                let mut word = words[row] & (bit - 1);
                while word == 0 {
                    strip = strip.checked_sub(1)?;
                    word = self.strip(strip)[row];
                }
                Some(Pos::at(row, strip * 64 + word.ilog2() as usize))
            }
            Dir::Right => {
                let mut word = words[row] & !(bit | (bit - 1));
                while word == 0 {
                    strip += 1;
                    word = *self.words.get(strip * self.rows + row)?;
                }
                Some(Pos::at(row, strip * 64 + word.trailing_zeros() as usize))
            }
        }
    }

    /// The set as a grid, with `true` for its cells.
    #[must_use]
    pub fn to_grid(&self) -> Grid<bool> {
        Grid::from_fn(self.rows, self.cols, |pos| self.contains(pos))
    }

    /// The set with a copy of itself below, to its right or both. It may be beyond the usual limits.
    pub(crate) fn doubled(&self, down: bool, across: bool) -> Self {
        let (rows, cols) = (self.rows << u32::from(down), self.cols << u32::from(across));
        let mut doubled = Self { rows, cols, words: vec![0; rows * cols.div_ceil(64)] };
        for left in (0..cols).step_by(self.cols.max(1)) {
            for strip in 0..self.strips() {
                let (first, shift) = (left / 64 + strip, left % 64);
                for part in first..doubled.strips().min(first + 2) {
                    let words = self.strip(strip).iter().cycle();
                    for (target, &word) in doubled.strip_mut(part).iter_mut().zip(words) {
                        *target |= (u128::from(word) << shift >> (64 * (part - first))) as u64;
                    }
                }
            }
        }
        doubled
    }

    /// The same set with rows and columns exchanged.
    pub(crate) fn transposed(&self) -> Self {
        let mut turned = Self::new(self.cols, self.rows);
        for strip in 0..self.strips() {
            for (band, words) in self.strip(strip).chunks(64).enumerate() {
                let mut block = [0; 64];
                block[..words.len()].copy_from_slice(words);
                transpose_block::<64>(&mut block);
                turned.strip_mut(band)[strip * 64..]
                    .iter_mut()
                    .zip(block)
                    .for_each(|(word, new)| *word = new);
            }
        }
        turned
    }

    #[inline]
    pub(crate) fn strips(&self) -> usize {
        self.cols.div_ceil(64)
    }

    /// The strips, one after another.
    #[inline]
    pub(crate) fn words(&self) -> &[u64] {
        &self.words
    }

    /// A word for each row: columns `64 * strip` and up, from the lowest bit.
    #[inline]
    pub(crate) fn strip(&self, strip: usize) -> &[u64] {
        &self.words[strip * self.rows..][..self.rows]
    }

    /// The caller keeps the bits beyond the last column clear.
    #[inline]
    pub(crate) fn strip_mut(&mut self, strip: usize) -> &mut [u64] {
        &mut self.words[strip * self.rows..][..self.rows]
    }

    #[track_caller]
    fn combine(&mut self, other: &Self, join: impl Fn(u64, u64) -> u64) {
        assert_eq!((self.rows, self.cols), (other.rows, other.cols), "the sets differ in size");
        for (word, &other) in self.words.iter_mut().zip(&other.words) {
            *word = join(*word, other);
        }
    }
}

impl<T> Grid<T> {
    /// The cells that pass a test, as a set.
    #[must_use]
    pub fn mask(&self, mut test: impl FnMut(&T) -> bool) -> BitGrid {
        let mut flat = vec![0; self.cells.len() / 64 + 2];
        dispatch!(Level::new(), simd => pack(simd, &self.cells, &mut test, &mut flat));
        let mut set = BitGrid::new(self.rows, self.cols);
        for strip in 0..set.strips() {
            let inside = low_bits(self.cols - strip * 64);
            for (row, word) in set.strip_mut(strip).iter_mut().enumerate() {
                let first = row * self.cols + strip * 64;
                let pair = u128::from(flat[first / 64]) | u128::from(flat[first / 64 + 1]) << 64;
                *word = (pair >> (first % 64)) as u64 & inside;
            }
        }
        set
    }
}

/// Tests 64 cells into as many bytes, which compiles to vector compares, and takes a bit of each.
#[inline(always)]
fn pack<S: Simd, T>(simd: S, cells: &[T], test: &mut impl FnMut(&T) -> bool, flat: &mut [u64]) {
    let (blocks, rest) = cells.as_chunks::<64>();
    for (word, block) in flat.iter_mut().zip(blocks) {
        let mut bytes = [0; 64];
        for (byte, cell) in bytes.iter_mut().zip(block) {
            *byte = u8::from(test(cell));
        }
        *word = !u8x64::from_slice(simd, &bytes).simd_eq(0).to_bitmask();
    }
    for (bit, cell) in rest.iter().enumerate() {
        flat[blocks.len()] |= u64::from(test(cell)) << bit;
    }
}

macro_rules! set_operator {
    ($name:ident, $method:ident, $join:expr) => {
        impl $name<&BitGrid> for BitGrid {
            #[track_caller]
            fn $method(&mut self, other: &BitGrid) {
                self.combine(other, $join);
            }
        }
    };
}
set_operator!(BitOrAssign, bitor_assign, |a, b| a | b);
set_operator!(BitAndAssign, bitand_assign, |a, b| a & b);
set_operator!(BitXorAssign, bitxor_assign, |a, b| a ^ b);
set_operator!(SubAssign, sub_assign, |a, b| a & !b);

/// The other cells of the grid.
impl Not for BitGrid {
    type Output = Self;

    fn not(mut self) -> Self {
        for strip in 0..self.strips() {
            let inside = low_bits(self.cols - strip * 64);
            self.strip_mut(strip).iter_mut().for_each(|word| *word ^= inside);
        }
        self
    }
}

/// Panics at a cell off the grid.
impl Extend<Pos> for BitGrid {
    fn extend<I: IntoIterator<Item = Pos>>(&mut self, cells: I) {
        for pos in cells {
            self.insert(pos);
        }
    }
}

/// `#` for a cell in the set and `.` for any other.
impl fmt::Display for BitGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_grid().map(|&inside| if inside { '#' } else { '.' }).fmt(f)
    }
}
