//! Crossing a valley of blizzards, once and then three times.

#[path = "../common/mod.rs"]
mod common;
mod rules;

use gridseek::Legend;

const ABOUT: &str = "Reads a valley and prints the minutes to cross it, then to cross, return and cross again, or -1.";
const VALLEY: &str = "#.#####\n#.>.<v#\n#<^..>#\n#>.v<.#\n#####.#";

fn main() -> std::process::ExitCode {
    common::run_on_input(ABOUT, VALLEY, |text, out| {
        let (valley, entrance, exit) =
            rules::valley(&Legend::new("a valley", "#.<>^v").read(text)?)?;
        let once = valley.trip(entrance, exit)?.time()?;
        let thrice = valley.tour(entrance, [exit, entrance, exit])?.time()?;
        Ok(writeln!(out, "{}\n{}", common::or_minus_one(once), common::or_minus_one(thrice))?)
    })
}
