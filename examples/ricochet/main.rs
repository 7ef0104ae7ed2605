//! Ricochet Robots by breadth-first search under a move limit.

#[path = "../common/mod.rs"]
mod common;
mod rules;

use clap::Parser;
use gridseek::Search;

const FLOOR: &str = "2 6 4 10\n1..W..\n......\n.WX...\n....2.";

/// Reads `robots width height limit` and rows of `. W X 1-4`, and prints the fewest moves.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    input: common::Input,
}

fn main() -> std::process::ExitCode {
    let args = Args::parse();
    common::run(|out| {
        let (floor, start, limit) = rules::parse(&args.input.read(FLOOR)?)?;
        Ok(match Search::new(&floor, start).within_moves(limit).bfs()? {
            Some(solution) => writeln!(out, "{}", solution.len()),
            None => writeln!(out, "NO SOLUTION"),
        }?)
    })
}
