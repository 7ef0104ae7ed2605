//! The tests, as one program so that they build quickly. Every random case is seeded.

mod answers;
mod batches;
mod bushy;
mod control;
mod costs;
mod engines;
mod graphs;
mod grid;
mod hazards;
mod marble;
mod memory;
mod moving_maze;
mod pasted;
mod render;
mod spread;
#[cfg(feature = "serde")]
mod stored;
mod timelines;
mod walk;

use std::mem::DropGuard;

use fastrand::Rng;
use gridseek::{Outcome, SearchError};

/// Runs a check with a generator for each seed, and names the seed that fails.
fn for_seeds(count: u64, mut check: impl FnMut(&mut Rng)) {
    for seed in 0..count {
        let _report = DropGuard::new(seed, |seed| {
            if std::thread::panicking() {
                eprintln!("the failing seed is {seed}");
            }
        });
        check(&mut Rng::with_seed(seed));
    }
}

/// Solves again after each pause, to the end.
fn resumed<S, M>(solve: impl FnMut() -> Outcome<S, M>) -> Outcome<S, M> {
    std::iter::repeat_with(solve)
        .find(|outcome| !matches!(outcome, Err(SearchError::OutOfExpansions { .. })))
        .unwrap()
}

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

/// Rows and columns: mostly small, and now and then round a multiple of 64 in one of them.
fn random_size(rng: &mut Rng) -> (usize, usize) {
    let long = pick(rng, &[63, 64, 65, 127, 128, 129]);
    match rng.u8(..10) {
        0 | 1 => (rng.usize(1..6), long),
        2 => (long, rng.usize(1..6)),
        3 => (rng.usize(1..26), rng.usize(1..26)),
        _ => (rng.usize(1..12), rng.usize(1..12)),
    }
}

fn random_pos(rng: &mut Rng, rows: usize, cols: usize) -> gridseek::Pos {
    gridseek::Pos::new(rng.i32(0..rows as i32), rng.i32(0..cols as i32))
}
