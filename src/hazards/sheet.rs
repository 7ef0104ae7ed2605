//! Every cell the walker could be on, advanced at once.
//!
//! ```text
//! . . .      x x x      x # x
//! . x .  ->  x x x  ->  x x x     spread by the allowed steps, then mask out the obstacles
//! . . .      x x x      # x x
//! ```
//!
//! A sheet is a [`BitGrid`] whose strips are padded to whole vectors, with at least one blocked row
//! below each. The cells above, below, left and right of any vector are then at fixed distances, and
//! one loop goes through the whole board.

use std::convert::identity;
use std::ops::{Deref, DerefMut};

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

use super::drift::Patch;
use crate::grid::{BitGrid, Offset, Pos, low_bits};

/// Zeroed words that start on a cache line.
#[derive(Clone, Debug, Default)]
pub(super) struct Words {
    words: Vec<u64>,
    start: usize,
}

impl Words {
    pub fn new(count: usize) -> Self {
        let mut words = vec![0; count + 7];
        let start = words.as_ptr().addr().wrapping_neg() % 64 / 8;
        words.truncate(start + count);
        Self { words, start }
    }
}

impl Deref for Words {
    type Target = [u64];

    #[inline(always)]
    fn deref(&self) -> &[u64] {
        &self.words[self.start..]
    }
}

impl DerefMut for Words {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u64] {
        &mut self.words[self.start..]
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    rows: usize,
    cols: usize,
    /// The words in a strip.
    pub height: usize,
    /// The words in a sheet.
    pub words: usize,
}

impl Shape {
    pub fn of(board: &BitGrid) -> Self {
        let height = (board.rows() + 1).next_multiple_of(8);
        Self { rows: board.rows(), cols: board.cols(), height, words: height * board.strips() }
    }

    /// The word and bit of a cell, if it is on the board.
    #[inline(always)]
    pub fn locate(&self, pos: Pos) -> Option<(usize, u64)> {
        let (row, col) = (pos.row as usize, pos.col as usize);
        (row < self.rows && col < self.cols)
            .then(|| (col / 64 * self.height + row, 1 << (col % 64)))
    }

    /// The cell of a word's lowest bit.
    #[inline]
    pub fn pos(&self, word: usize) -> Pos {
        Pos::at(word % self.height, word / self.height * 64)
    }

    /// Takes a cell of the board out of a sheet.
    #[inline(always)]
    pub fn remove(&self, sheet: &mut [u64], pos: Pos) {
        let (row, col) = (pos.row as usize, pos.col as usize);
        sheet[col / 64 * self.height + row] &= !(1 << (col % 64));
    }

    /// Sets `sheet` to the walls and all that is off the board.
    pub fn enclose(&self, walls: &BitGrid, sheet: &mut [u64]) {
        for (strip, words) in sheet.chunks_exact_mut(self.height).enumerate() {
            let outside = !low_bits(self.cols - strip * 64);
            words.fill(u64::MAX);
            words
                .iter_mut()
                .zip(walls.strip(strip))
                .for_each(|(word, walls)| *word = walls | outside);
        }
    }

    /// Adds the part of a patch of `cells` that falls on the board.
    #[inline(always)]
    pub fn stamp<S: Simd>(&self, simd: S, cells: &BitGrid, patch: Patch, sheet: &mut [u64]) {
        let (top, bottom) = (patch.to.0.max(0), (patch.to.0 + patch.size.0).min(self.rows as i64));
        let (left, right) = (patch.to.1.max(0), (patch.to.1 + patch.size.1).min(self.cols as i64));
        if top >= bottom || left >= right {
            return;
        }
        let (rows, from_row) =
            ((bottom - top) as usize, (top - patch.to.0 + patch.from.0) as usize);
        let (left, right, last) = (left as usize, right as usize, cells.strips() as i64 - 1);
        for strip in left / 64..right.div_ceil(64) {
            let inside = low_bits(right - strip * 64) & !low_bits(left.saturating_sub(strip * 64));
            let from_col = strip as i64 * 64 - patch.to.1 + patch.from.1;
            // A strip beyond the pattern gives only bits outside the patch, so any strip will do.
            let source =
                |strip: i64| &cells.strip(strip.clamp(0, last) as usize)[from_row..][..rows];
            let (low, high, shift) =
                (source(from_col >> 6), source((from_col + 63) >> 6), (from_col & 63) as u32);
            let target = &mut sheet[strip * self.height + top as usize..][..rows];
            let (vectors, rest) = target.as_chunks_mut::<8>();
            let ((lows, low_rest), (highs, high_rest)) =
                (low.as_chunks::<8>(), high.as_chunks::<8>());
            for ((target, low), high) in vectors.iter_mut().zip(lows).zip(highs) {
                let window = load(simd, low) >> shift | load(simd, high) << ((64 - shift) % 64);
                (load(simd, target) | window & inside).store_array(target);
            }
            for row in 0..7 {
                let (Some(target), Some(low), Some(high)) =
                    (rest.get_mut(row), low_rest.get(row), high_rest.get(row))
                else {
                    break;
                };
                *target |= (low >> shift | high << ((64 - shift) % 64)) & inside;
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, words: &[u64; 8]) -> u64x8<S> {
    u64x8::load_array_ref(simd, words)
}

/// A walker's steps.
#[derive(Clone, Copy, Debug)]
pub(super) enum Steps<'h> {
    /// None is longer than a king's. A bit for each, row by row from up and left.
    Near(u16),
    Far(&'h [Offset]),
}

impl<'h> Steps<'h> {
    const CROSS: u16 = 0b010_111_010;
    const SQUARE: u16 = 0b111_111_111;
    /// The cross for a walker who may not wait.
    const DIAMOND: u16 = 0b010_101_010;

    pub fn of(steps: &'h [Offset]) -> Self {
        let bit =
            |step: &Offset| (*step == step.signum()).then(|| 1 << (3 * step.row + step.col + 4));
        steps
            .iter()
            .try_fold(0, |all, step| Some(all | bit(step)?))
            .map_or(Self::Far(steps), Self::Near)
    }

    /// How many times a tick goes through a sheet.
    #[inline(always)]
    pub fn passes(self) -> u64 {
        if let Self::Far(steps) = self { steps.len() as u64 } else { 1 }
    }

    /// Sets `to` to the cells one step on from `from` that neither mask blocks, and tells whether
    /// there are any. `from` is a sheet with a blank strip before and after it.
    #[inline(always)]
    pub fn spread<S: Simd>(
        self,
        simd: S,
        height: usize,
        from: &[u64],
        masks: [&[u64]; 2],
        to: &mut [u64],
    ) -> bool {
        // The usual sets are spelt out, so that the compiler drops the tests for each step.
        match self {
            Self::Near(Self::CROSS) => spread(simd, Self::CROSS, height, from, masks, to),
            Self::Near(Self::DIAMOND) => spread(simd, Self::DIAMOND, height, from, masks, to),
            Self::Near(Self::SQUARE) => spread(simd, Self::SQUARE, height, from, masks, to),
            Self::Near(steps) => spread(simd, steps, height, from, masks, to),
            Self::Far(steps) => simd.vectorize(
                #[inline(always)]
                || leap(steps, height, from, masks, to),
            ),
        }
    }
}

/// [`Steps::spread`], one step at a time.
#[inline(always)]
fn leap(steps: &[Offset], height: usize, from: &[u64], masks: [&[u64]; 2], to: &mut [u64]) -> bool {
    let strips = (to.len() / height) as i64;
    for (strip, to) in (0..).zip(to.chunks_exact_mut(height)) {
        to.fill(0);
        for step in steps {
            let (rows, col) = (step.row.unsigned_abs() as usize, 64 * strip - i64::from(step.col));
            if rows >= height || !(-1..strips).contains(&(col >> 6)) {
                continue;
            }
            let (first_from, first_to) = if step.row < 0 { (rows, 0) } else { (0, rows) };
            let source =
                |strip: i64| &from[(strip + 1) as usize * height..][..height][first_from..];
            let (low, high, shift) = (source(col >> 6), source((col + 63) >> 6), (col & 63) as u32);
            for ((to, low), high) in to[first_to..].iter_mut().zip(low).zip(high) {
                *to |= low >> shift | high << ((64 - shift) % 64);
            }
        }
    }
    let mut any = 0;
    for ((to, first), second) in to.iter_mut().zip(masks[0]).zip(masks[1]) {
        *to &= !(first | second);
        any |= *to;
    }
    any != 0
}

#[inline(always)]
fn spread<S: Simd>(
    simd: S,
    steps: u16,
    height: usize,
    from: &[u64],
    masks: [&[u64]; 2],
    to: &mut [u64],
) -> bool {
    let (to, zero) = (to.as_chunks_mut::<8>().0, u64x8::splat(simd, 0));
    let count = to.len();
    let vectors = |first: usize| &from[first..].as_chunks::<8>().0[..count];
    let (left, middle, right) = (vectors(0), vectors(height), vectors(2 * height));
    // Where a vector takes several registers, shifts and slides are dear. There the blank strips are
    // skipped, and the rows above and below are read again if they need no shift.
    let is_split = S::u64s::LEN < 8;
    let rereads = is_split && matches!(steps, Steps::CROSS | Steps::DIAMOND);
    let masks = [&masks[0].as_chunks::<8>().0[..count], &masks[1].as_chunks::<8>().0[..count]];
    // The cells after the sideways part of the steps that go up, that stay level and that go down.
    let sideways = identity(
        #[inline(always)]
        |i: usize| {
            let here = load(simd, &middle[i]);
            let mut moved = [here >> 1, here, here << 1];
            if !is_split || i + height / 8 < count {
                moved[0] |= load(simd, &right[i]) << 63;
            }
            if !is_split || i >= height / 8 {
                moved[2] |= load(simd, &left[i]) >> 63;
            }
            let part = identity(
                #[inline(always)]
                |row: u16| {
                    let allowed = |col: u16| u64::from(steps >> (3 * row + col) & 1).wrapping_neg();
                    moved[0] & allowed(0) | moved[1] & allowed(1) | moved[2] & allowed(2)
                },
            );
            (part(0), part(1), part(2))
        },
    );
    let (mut any, mut falling, mut now) = (zero, zero, sideways(0));
    let mut finish = identity(
        #[inline(always)]
        |i: usize, next: (u64x8<S>, u64x8<S>, u64x8<S>)| {
            let vertical = match rereads {
                true => load(simd, &vectors(height + 1)[i]) | load(simd, &vectors(height - 1)[i]),
                false => now.0.slide::<1>(next.0) | falling.slide::<7>(now.2),
            };
            let free = (vertical | now.1) & !(load(simd, &masks[0][i]) | load(simd, &masks[1][i]));
            free.store_array(&mut to[i]);
            (any, falling, now) = (any | free, now.2, next);
        },
    );
    for i in 1..count {
        finish(i - 1, sideways(i));
    }
    finish(count - 1, (zero, zero, zero));
    !any.simd_eq(0).all_true()
}
