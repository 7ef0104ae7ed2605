//! Rush Hour by breadth-first search, with many searches in the same memory.

#[path = "../common/mod.rs"]
mod common;
mod rules;

use clap::Parser;
use gridseek::{Bfs, Search};

/// Reads a board a line (36 cells) and prints the fewest moves that free car A, or -1.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    input: common::Input,
}

fn main() -> std::process::ExitCode {
    let args = Args::parse();
    common::run(|out| {
        let mut engine = Bfs::new();
        for (lot, start) in common::parse_lines(
            &args.input.read("BB.C..D..C.EDAAC.E..FFF...G..x..GHH.")?,
            rules::parse,
        )? {
            let solution = Search::new(&lot, start).run(&mut engine).solve()?;
            writeln!(out, "{}", common::or_minus_one(solution.map(|solution| solution.len())))?;
        }
        Ok(())
    })
}
