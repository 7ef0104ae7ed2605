//! The 15-puzzle by depth-first search with a lower bound, and a progress bar.

#[path = "../common/mod.rs"]
mod common;
mod rules;

use gridseek::{Dfs, Search};
use indicatif::{ProgressBar, ProgressStyle};
use rules::{Bounds, Tiles};

const ABOUT: &str = "Reads a position a line (16 numbers, 0 the blank) and prints the fewest moves to 0 1 ... 15, or -1.";
const BOARD: &str = "5 9 2 7 1 13 3 6 8 4 0 11 12 14 10 15";

fn main() -> std::process::ExitCode {
    common::run_on_input(ABOUT, BOARD, |text, out| {
        let positions = common::parse_lines(text, Tiles::parse)?;
        let (bounds, mut engine) = (Bounds::new(), Dfs::new());
        // The bar draws itself on standard error, and only if that is a terminal.
        let bar = ProgressBar::new(positions.len() as u64)
            .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}")?);
        for start in bar.wrap_iter(positions.into_iter()) {
            // No position needs more than 80 moves. Half of them cannot be solved at all.
            let mut run = Search::new(&bounds, start).within_cost(80).run(&mut engine);
            let report = |stats: gridseek::Stats| {
                bar.set_message(format!(
                    "at least {} moves, {} states",
                    stats.reached, stats.expansions
                ))
            };
            let solution =
                if start.is_solvable() { run.solve_with_progress(report)? } else { None };
            bar.suspend(|| {
                writeln!(out, "{}", common::or_minus_one(solution.map(|solution| solution.len())))
            })?;
        }
        bar.finish_and_clear();
        Ok(())
    })
}
