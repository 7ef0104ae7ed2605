//! Marble escape: prints the fewest tilts that drop red and not blue, or -1.

mod common;

use clap::Parser;
use common::{Engine, Input, Pictures};
use gridseek::Search;
use gridseek::puzzles::marble::{self, Board};

/// Prints the fewest tilts that drop the red marble and not the blue one, or -1.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    input: Input,
    /// The most tilts allowed.
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: u64,
    /// Allow any number of tilts.
    #[arg(long, conflicts_with = "limit")]
    no_limit: bool,
    /// Also print the tilts, as letters UDLR.
    #[arg(long)]
    moves: bool,
    /// Print only 1 if it can be done, or 0.
    #[arg(long, conflicts_with = "moves")]
    yes_no: bool,
    /// Use a general engine instead of the tuned solver.
    #[arg(long)]
    engine: Option<Engine>,
    #[command(flatten)]
    pictures: Pictures,
}

fn main() -> std::process::ExitCode {
    let args = Args::parse();
    common::run(|out| {
        let board: Board = args.input.read(include_str!("common/marble.txt"))?.parse()?;
        let limit = if args.no_limit { u64::MAX } else { args.limit };
        let search = Search::new(&board, board.start());
        // Each tilt costs 1, so the limit is a bound on cost as well as on moves.
        let solution = match args.engine {
            None => marble::solve_within(&board, limit),
            Some(Engine::Bfs) => search.within_moves(limit).bfs(),
            Some(Engine::Dfs) => search.within_cost(limit).dfs(),
            Some(Engine::Astar) => search.within_cost(limit).astar(),
            Some(Engine::Layered) => search.within_moves(limit).still().layered(),
        }?;
        args.pictures.draw(out, || board.scene(solution.as_ref()).title("Marble escape"))?;
        match solution {
            _ if args.yes_no => writeln!(out, "{}", u8::from(solution.is_some())),
            Some(solution) if args.moves => {
                let letters: String = solution.moves().iter().map(ToString::to_string).collect();
                writeln!(out, "{}\n{letters}", solution.len())
            }
            _ => writeln!(out, "{}", common::or_minus_one(solution.map(|solution| solution.len()))),
        }?;
        Ok(())
    })
}
