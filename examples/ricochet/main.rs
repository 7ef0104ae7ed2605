//! Ricochet Robots by breadth-first search under a move limit.

#[path = "../common/mod.rs"]
mod common;
mod rules;

use gridseek::Search;

const ABOUT: &str =
    "Reads `robots width height limit` and rows of `. W X 1-4`, and prints the fewest moves.";
const FLOOR: &str = "2 6 4 10\n1..W..\n......\n.WX...\n....2.";

fn main() -> std::process::ExitCode {
    common::run_on_input(ABOUT, FLOOR, |text, out| {
        let (floor, start, limit) = rules::parse(text)?;
        Ok(match Search::new(&floor, start).within_moves(limit).bfs()? {
            Some(solution) => writeln!(out, "{}", solution.len()),
            None => writeln!(out, "NO SOLUTION"),
        }?)
    })
}
