//! Both puzzles, solved step by step. It takes no input.

mod common;

use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;
use gridseek::puzzles::{marble, moving_maze};

/// Shows both puzzles solved step by step.
#[derive(Parser)]
struct Args {
    /// Also write marble.svg and moving_maze.svg to this folder.
    #[arg(long, value_name = "FOLDER")]
    pictures: Option<PathBuf>,
}

fn main() -> std::process::ExitCode {
    let args = Args::parse();
    common::run(|out| {
        let board: marble::Board = include_str!("common/marble.txt").parse()?;
        let maze: moving_maze::Maze = include_str!("common/moving_maze.txt").parse()?;
        let scenes = [
            (
                "marble",
                board
                    .scene(marble::solve(&board)?.as_ref())
                    .title("Marble escape: drop red, not blue"),
            ),
            (
                "moving_maze",
                maze.scene(moving_maze::solve(&maze)?.as_ref())
                    .title("Moving maze: reach the top right"),
            ),
        ];
        for (name, scene) in scenes {
            if let Some(folder) = &args.pictures {
                let path = folder.join(name).with_extension("svg");
                std::fs::write(&path, scene.svg())
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
            writeln!(out, "{}\n", scene.coloured(common::wants_colour()))?;
        }
        Ok(())
    })
}
