//! A user's test of a step, put to a row of steps at once. There it is inlined and, if it only compares
//! cells, compiled to vector code.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use crate::grid::{MAX_SIDE, Offset, Pos, ones};

/// How many words of a row are asked about together.
const WORDS: usize = 8;
/// A run of more steps than this is worth a loop of its own.
const LONG: usize = 16;

pub(super) trait Passable: Fn(Pos, Pos) -> bool + Send + Sync {
    /// Clears the steps that fail the test. Bit `i` is the step between the cells `i` columns on from `ends`.
    fn sift(&self, ends: (Pos, Pos), steps: &mut [u64]);
}

impl<F: Fn(Pos, Pos) -> bool + Send + Sync> Passable for F {
    fn sift(&self, ends: (Pos, Pos), steps: &mut [u64]) {
        let mut at = 0;
        while let Some(&word) = steps.get(at) {
            let (ends, start) = (along(ends, 64 * at), word.trailing_zeros() as usize);
            let (words, end) = match run_in(&steps[at..]) {
                Some(end) => (end.div_ceil(64), end),
                None => {
                    steps[at] = ask_each(self, ends, word);
                    at += 1;
                    continue;
                }
            };
            let mut answers = [[0; 64]; WORDS];
            ask_run(self, along(ends, start), &mut answers.as_flattened_mut()[start..end]);
            pack(&answers, &mut steps[at..at + words]);
            at += words;
        }
    }
}

/// The end of a long run of ones that the first words hold, with nothing else.
#[inline]
fn run_in(words: &[u64]) -> Option<usize> {
    let is_low_run = |word: u64| word & word.wrapping_add(1) == 0;
    let (mut last, mut count) = (words[0] | words[0].wrapping_sub(1), 1);
    if words[0] == 0 || !is_low_run(last) {
        return None;
    }
    while last == u64::MAX
        && count < WORDS
        && let Some(&word) = words.get(count).filter(|&&word| is_low_run(word))
    {
        (last, count) = (word, count + 1);
    }
    let end = 64 * count - last.leading_zeros() as usize;
    (end > LONG + words[0].trailing_zeros() as usize).then_some(end)
}

#[inline(always)]
fn along((from, to): (Pos, Pos), cols: usize) -> (Pos, Pos) {
    let by = Offset::new(0, cols as i32);
    (from.wrapping_add(by), to.wrapping_add(by))
}

/// Sets a bit for each byte that is not 0.
fn pack(bytes: &[[u8; 64]], words: &mut [u64]) {
    dispatch!(Level::new(), simd => for (word, bytes) in words.iter_mut().zip(bytes) {
        *word = !u8x64::from_slice(simd, bytes).simd_eq(0).to_bitmask();
    });
}

/// To use vectors, the compiler must see that no column wraps round, and have read what the test borrows
/// before the loop. So the last step goes first.
#[inline(never)]
fn ask_run(test: &impl Fn(Pos, Pos) -> bool, (from, to): (Pos, Pos), answers: &mut [u8]) {
    let small = |pos: Pos| Pos::at(pos.row as usize % MAX_SIDE, pos.col as usize % MAX_SIDE);
    let ask = |col: usize| {
        let (from, to) = along((small(from), small(to)), col);
        u8::from(test(from, to))
    };
    let last = (answers.len() - 1) % MAX_SIDE;
    answers[last] = ask(last);
    for (col, answer) in answers[..last].iter_mut().enumerate() {
        *answer = ask(col);
    }
}

#[inline(always)]
fn ask_each(test: &impl Fn(Pos, Pos) -> bool, ends: (Pos, Pos), steps: u64) -> u64 {
    ones(steps).fold(0, |passed, bit| {
        let (from, to) = along(ends, bit);
        passed | u64::from(test(from, to)) << bit
    })
}
