//! Rush Hour by breadth-first search, with many searches in the same memory.

#[path = "../common/mod.rs"]
mod common;
mod rules;

use gridseek::{Bfs, Search};

const ABOUT: &str =
    "Reads a board a line (36 cells) and prints the fewest moves that free car A, or -1.";
const BOARD: &str = "BB.C..D..C.EDAAC.E..FFF...G..x..GHH.";

fn main() -> std::process::ExitCode {
    common::run_on_input(ABOUT, BOARD, |text, out| {
        let mut engine = Bfs::new();
        for (lot, start) in common::parse_lines(text, rules::parse)? {
            let solution = Search::new(&lot, start).run(&mut engine).solve()?;
            writeln!(out, "{}", common::or_minus_one(solution.map(|solution| solution.len())))?;
        }
        Ok(())
    })
}
