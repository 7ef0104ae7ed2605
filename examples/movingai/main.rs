//! Eight-way routes on a game map: one prepared map, many queries.

#[path = "../common/mod.rs"]
mod common;
mod format;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use gridseek::walk::Map;

const MAP: &str = "type octile\nheight 3\nwidth 5\nmap\n..@..\n..@..\n.....";
const SCENARIO: &str = "version 1\n0 built-in 5 3 0 0 4 0 6.82843";

/// Prints the length of each query's shortest route, or -1. With no files it uses a built-in map.
#[derive(Parser)]
struct Args {
    /// A Moving AI map.
    #[arg(requires = "scenario")]
    map: Option<PathBuf>,
    /// Its scenario file.
    scenario: Option<PathBuf>,
}

fn main() -> std::process::ExitCode {
    let args = Args::parse();
    common::run(|out| {
        let read = |path: &Option<PathBuf>, built_in: &str| {
            path.as_deref().map_or(Ok(built_in.into()), common::read_file)
        };
        let grid = format::parse_map(&read(&args.map, MAP)?).context("in the map")?;
        let queries =
            format::parse_queries(&read(&args.scenario, SCENARIO)?).context("in the scenario")?;
        let map = Map::new(&grid, |&open| open).octile();
        let answer = |(line, start, goal)| {
            let length = map
                .distance(start, goal)
                .with_context(|| format!("in the scenario: line {line}"))?;
            Ok(common::or_minus_one(length.map(|length| format!("{length:.6}"))) + "\n")
        };
        Ok(out.write_all(queries.into_iter().map(answer).collect::<Result<String>>()?.as_bytes())?)
    })
}
