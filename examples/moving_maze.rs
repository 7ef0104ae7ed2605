//! The moving maze: prints 1 if the runner can escape the falling walls, or 0.

mod common;

use clap::Parser;
use common::{Engine, Input, Pictures};
use gridseek::puzzles::moving_maze::{self, Maze};
use gridseek::{Offset, Outcome, Pos, Search};

/// Prints 1 if the runner can get from bottom left to top right as the walls fall, or 0.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    input: Input,
    /// Print the earliest second and then the steps, or -1.
    #[arg(long)]
    moves: bool,
    /// Use a general engine instead of the tuned solver.
    #[arg(long)]
    engine: Option<Engine>,
    #[command(flatten)]
    pictures: Pictures,
}

fn solve(maze: &Maze, engine: Option<Engine>) -> Outcome<Pos, Offset> {
    let search = Search::new(maze, maze.start());
    let timed = match engine {
        None => return moving_maze::solve(maze),
        Some(Engine::Layered) => return search.layered(),
        Some(Engine::Bfs) => search.timed().bfs(),
        Some(Engine::Dfs) => search.timed().lower_bound(|at| at.state.chebyshev(maze.goal())).dfs(),
        Some(Engine::Astar) => {
            search.timed().lower_bound(|at| at.state.chebyshev(maze.goal())).astar()
        }
    };
    Ok(timed?.map(|solution| solution.map(|at| at.state)))
}

fn main() -> std::process::ExitCode {
    let args = Args::parse();
    common::run(|out| {
        let maze: Maze = args.input.read(include_str!("common/moving_maze.txt"))?.parse()?;
        if !args.moves && args.engine.is_none() && !args.pictures.wanted() {
            return Ok(writeln!(out, "{}", u8::from(moving_maze::can_escape(&maze)))?);
        }
        let solution = solve(&maze, args.engine)?;
        args.pictures.draw(out, || maze.scene(solution.as_ref()).title("Moving maze"))?;
        match solution {
            _ if !args.moves => writeln!(out, "{}", u8::from(solution.is_some())),
            None => writeln!(out, "-1"),
            Some(solution) => {
                let steps: Vec<String> = solution.moves().iter().map(ToString::to_string).collect();
                writeln!(out, "{}\n{}", solution.len(), steps.join(" "))
            }
        }?;
        Ok(())
    })
}
