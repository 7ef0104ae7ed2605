//! What the example programs share: reading the input, and ending cleanly.
#![allow(dead_code, reason = "each example uses a part")]

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, FromArgMatches};
use gridseek::render::Scene;

/// The input file.
#[derive(Args)]
pub struct Input {
    /// The file to read. Without it: standard input or, on a terminal, a built-in puzzle.
    file: Option<PathBuf>,
}

impl Input {
    pub fn read(&self, built_in: &str) -> Result<String> {
        match &self.file {
            Some(path) => read_file(path),
            None if io::stdin().is_terminal() => Ok(built_in.into()),
            None => io::read_to_string(io::stdin()).context("cannot read standard input"),
        }
    }
}

pub fn read_file(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// The lines that are not blank, trimmed, each with its number.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines.map(str::trim)).filter(|(_, line)| !line.is_empty())
}

/// Reads a puzzle from each line that is not blank. An error names its line.
pub fn parse_lines<T>(text: &str, parse: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
    anyhow::ensure!(lines(text).next().is_some(), "the input is empty");
    lines(text)
        .map(|(number, line)| parse(line).with_context(|| format!("line {number}")))
        .collect()
}

/// The judges' way to write a count that may not exist.
pub fn or_minus_one(count: Option<impl ToString>) -> String {
    count.map_or("-1".into(), |count| count.to_string())
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Engine {
    Bfs,
    Dfs,
    Astar,
    Layered,
}

/// The ways to see a solution.
#[derive(Args)]
pub struct Pictures {
    /// Also print the solution step by step.
    #[arg(long)]
    show: bool,
    /// Also write the solution as an animation.
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

impl Pictures {
    pub fn wanted(&self) -> bool {
        self.show || self.svg.is_some()
    }

    pub fn draw(&self, out: &mut dyn Write, scene: impl FnOnce() -> Scene) -> Result<()> {
        if !self.wanted() {
            return Ok(());
        }
        let scene = scene().coloured(wants_colour());
        if let Some(path) = &self.svg {
            std::fs::write(path, scene.svg())
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        if self.show {
            writeln!(out, "{scene}\n")?;
        }
        Ok(())
    }
}

pub fn wants_colour() -> bool {
    io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Runs a program whose only argument is its input file.
pub fn run_on_input(
    about: &'static str,
    built_in: &str,
    program: impl FnOnce(&str, &mut dyn Write) -> Result<()>,
) -> ExitCode {
    let arguments = Input::augment_args(clap::Command::new(env!("CARGO_CRATE_NAME")))
        .about(about)
        .get_matches();
    run(|out| program(&Input::from_arg_matches(&arguments)?.read(built_in)?, out))
}

/// Runs a program that writes to standard output. A reader that stops early is no error.
pub fn run(program: impl FnOnce(&mut dyn Write) -> Result<()>) -> ExitCode {
    match program(&mut io::stdout().lock()) {
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) =>
        {
            _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
