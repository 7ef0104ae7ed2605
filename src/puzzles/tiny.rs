//! A small, cleanly typed board as 128-bit numbers, straight from its text.
//!
//! Bit `i` stands for byte `i`, so comparing the text with a symbol gives that symbol's cells. The
//! line ends stay in as a spare column, which keeps a sideways shift from reaching another row.

use std::convert::identity;

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use crate::{BitGrid, Pos};

/// For each stride, a bit at every multiple of it.
static COLUMNS: [u128; 64] = {
    let mut columns = [0; 64];
    let mut i = 128;
    while i < 64 * 128 {
        let (stride, bit) = (i / 128, i % 128);
        columns[stride] |= ((bit % stride == 0) as u128) << bit;
        i += 1;
    }
    columns
};

/// For each stride, 2¹⁶ over it, rounded up. A multiplication by that divides any bit's number exactly.
static INVERSES: [u32; 64] = {
    let (mut inverses, mut stride) = ([0; 64], 1);
    while stride < 64 {
        inverses[stride] = (1_u32 << 16).div_ceil(stride as u32);
        stride += 1;
    }
    inverses
};

#[derive(Clone, Copy, Debug)]
pub(super) struct Tiny {
    pub rows: u32,
    /// One more than the columns, and below 64.
    stride: u32,
    pub cells: u128,
}

/// A number of one or two digits, and the text after the byte that ends it.
#[inline(always)]
fn number(text: &[u8], end: u8) -> Option<(u32, &[u8])> {
    let digit = |byte: u8| Some(u32::from(byte.wrapping_sub(b'0'))).filter(|&digit| digit < 10);
    let &[first, second, third] = text.first_chunk()?;
    let is_short = second == end;
    let (tens, units, last) = if is_short { (b'0', first, second) } else { (first, second, third) };
    let number = digit(tens)? * 10 + digit(units)?;
    (last == end).then(|| (number, &text[3 - usize::from(is_short)..]))
}

impl Tiny {
    /// The shape and each symbol's cells, if the text is such a board and holds nothing else but a
    /// plain size line. Every other text is left to [`Legend`](crate::Legend).
    #[inline(always)]
    pub fn read<S: Simd, const N: usize>(
        simd: S,
        text: &str,
        symbols: [u8; N],
    ) -> Option<(Self, [u128; N])> {
        let mut text = text.as_bytes();
        let mut size = None;
        if let Some((rows, rest)) = number(text, b' ') {
            let (cols, rest) = number(rest, b'\n')?;
            (size, text) = (Some((rows, cols + 1)), rest);
        }
        let text = text.trim_suffix(b"\n");
        let length = u32::try_from(text.len()).ok().filter(|length| (1..128).contains(length))?;
        // Two overlapping reads cover a text of 64 bytes or more; a shorter one is padded.
        let (head, tail) = match (text.first_chunk::<64>(), text.last_chunk::<64>()) {
            (Some(head), Some(tail)) => {
                (u8x64::load_array_ref(simd, head), u8x64::load_array_ref(simd, tail))
            }
            _ => {
                let mut padded = [0; 64];
                padded[..text.len()].copy_from_slice(text);
                (u8x64::load_array(simd, padded), u8x64::splat(simd, 0))
            }
        };
        let cells_of = identity(
            #[inline(always)]
            |symbol: u8| {
                u128::from(head.simd_eq(symbol).to_bitmask())
                    | u128::from(tail.simd_eq(symbol).to_bitmask()) << (length % 64)
            },
        );
        let (all, line_ends) = ((1 << length) - 1, cells_of(b'\n'));
        let (rows, stride) =
            (line_ends.count_ones() + 1, line_ends.trailing_zeros().min(length) + 1);
        let (mut masks, mut cells) = ([0; N], 0);
        for (mask, symbol) in masks.iter_mut().zip(symbols) {
            *mask = cells_of(symbol);
            cells |= *mask;
        }
        let is_clean = stride > 1
            && rows * stride == length + 1
            && line_ends == COLUMNS.get(stride as usize)? << (stride - 1) & all
            && cells | line_ends == all
            && size.is_none_or(|size| size == (rows, stride));
        is_clean.then_some((Self { rows, stride, cells }, masks))
    }

    /// The distance between the bits of a cell and the cell below it.
    #[inline(always)]
    pub fn stride(&self) -> u32 {
        self.stride % 64
    }

    #[inline]
    pub fn cols(&self) -> u32 {
        self.stride - 1
    }

    #[inline(always)]
    pub fn pos(&self, bit: u32) -> Pos {
        let row = (bit * INVERSES[self.stride() as usize]) >> 16;
        Pos::new(row as i32, (bit - row * self.stride) as i32)
    }

    #[inline(always)]
    pub fn bit(&self, pos: Pos) -> Option<u32> {
        let (row, col) = (pos.row as u32, pos.col as u32);
        (row < self.rows && col < self.cols()).then(|| (row * self.stride + col) % 128)
    }

    pub fn set(&self, cells: u128) -> BitGrid {
        let mut set = BitGrid::new(self.rows as usize, self.cols() as usize);
        let rest = std::iter::successors(Some(cells), |cells| Some(cells & cells.wrapping_sub(1)));
        set.extend(
            rest.take_while(|&cells| cells != 0).map(|cells| self.pos(cells.trailing_zeros())),
        );
        set
    }
}
