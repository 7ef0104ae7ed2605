//! Sokoban by breadth-first search, with a state that owns a `Vec`.

#[path = "../common/mod.rs"]
mod common;
mod rules;

use gridseek::Search;

const ABOUT: &str = "Reads one level in XSB text and prints the fewest moves of the player, or -1.";
const LEVEL: &str = "#######\n#  .  #\n# $#$ #\n#. @  #\n#######";

fn main() -> std::process::ExitCode {
    common::run_on_input(ABOUT, LEVEL, |text, out| {
        let (warehouse, start) = rules::parse(text)?;
        let solution = Search::new(&warehouse, start).bfs()?;
        Ok(writeln!(out, "{}", common::or_minus_one(solution.map(|solution| solution.len())))?)
    })
}
