//! Crossing a valley of blizzards, once and then three times.

#[path = "../common/mod.rs"]
mod common;
mod rules;

use clap::Parser;
use gridseek::Legend;

const VALLEY: &str = "#.#####\n#.>.<v#\n#<^..>#\n#>.v<.#\n#####.#";

/// Reads a valley and prints the minutes to cross it, then to cross, return and cross again, or -1.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    input: common::Input,
}

fn main() -> std::process::ExitCode {
    let args = Args::parse();
    common::run(|out| {
        let (valley, entrance, exit) =
            rules::valley(&Legend::new("a valley", "#.<>^v").read(&args.input.read(VALLEY)?)?)?;
        let once = valley.trip(entrance, exit)?.time()?;
        let thrice = valley.tour(entrance, [exit, entrance, exit])?.time()?;
        Ok(writeln!(out, "{}\n{}", common::or_minus_one(once), common::or_minus_one(thrice))?)
    })
}
