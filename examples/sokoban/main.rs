//! Sokoban by breadth-first search, with a state that owns a `Vec`.

#[path = "../common/mod.rs"]
mod common;
mod rules;

use clap::Parser;
use gridseek::Search;

const LEVEL: &str = "#######\n#  .  #\n# $#$ #\n#. @  #\n#######";

/// Reads one level in XSB text and prints the fewest moves of the player, or -1.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    input: common::Input,
}

fn main() -> std::process::ExitCode {
    let args = Args::parse();
    common::run(|out| {
        let (warehouse, start) = rules::parse(&args.input.read(LEVEL)?)?;
        let solution = Search::new(&warehouse, start).bfs()?;
        Ok(writeln!(out, "{}", common::or_minus_one(solution.map(|solution| solution.len())))?)
    })
}
