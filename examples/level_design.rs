//! Searches random marble boards for a hard one with a unique solution, and describes it.

mod common;

use anyhow::{Context, Result};
use clap::Parser;
use gridseek::puzzles::marble::{self, Board};
use gridseek::{Grid, Search};

/// Prints the hardest marble board with a unique solution among random ones.
#[derive(Parser)]
struct Args {
    /// The same seed gives the same board.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The cells a side, inside the outer wall.
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u8).range(2..=100))]
    size: u8,
    /// How many boards to try.
    #[arg(long, default_value_t = 20_000)]
    tries: u64,
}

fn random_board(rng: &mut fastrand::Rng, size: usize) -> Result<Board> {
    let mut grid = Grid::from_fn(size, size, |_| if rng.u8(..100) < 25 { '#' } else { '.' });
    grid.cells_mut()[..3].copy_from_slice(&['R', 'B', 'O']);
    rng.shuffle(grid.cells_mut());
    Ok(grid.pad(1, '#')?.to_string().parse()?)
}

fn main() -> std::process::ExitCode {
    let args = Args::parse();
    common::run(|out| {
        let (mut rng, mut hardest, mut most) = (fastrand::Rng::with_seed(args.seed), None, 0);
        for _ in 0..args.tries {
            let board = random_board(&mut rng, args.size.into())?;
            let Some(solution) = marble::solve(&board)?.filter(|solution| solution.len() > most)
            else {
                continue;
            };
            if Search::new(&board, board.start())
                .best_solutions()?
                .is_some_and(|best| best.is_unique())
            {
                (most, hardest) = (solution.len(), Some((board, solution)));
            }
        }
        let (board, solution) =
            hardest.context("no board had a unique solution; allow more --tries")?;
        let level = Search::new(&board, board.start()).analyse()?;
        let tilts: String = solution.moves().iter().map(ToString::to_string).collect();
        writeln!(out, "{board}\nthe only best solution has {most} tilts: {tilts}")?;
        writeln!(
            out,
            "{} positions can be reached, and {} of them are dead ends",
            level.states().len(),
            level.dead_ends().count()
        )?;
        if let Some((start, tilts)) = level.hardest() {
            writeln!(
                out,
                "the hardest of them takes {tilts} tilts: red at {}, blue at {}",
                start.red, start.blue
            )?;
        }
        Ok(())
    })
}
