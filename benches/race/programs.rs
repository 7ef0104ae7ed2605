//! The example programs as whole processes, on a usual input and on ten times as much.

use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use gridseek::{Grid, Pos};

use crate::table::Table;
use crate::{blizzards, hashed, maps};

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

/// Saves a text, and returns the argument that names it.
fn file(name: &str, text: String) -> String {
    let path = Path::new(SCRATCH).join(name);
    std::fs::write(&path, text).unwrap();
    path.display().to_string()
}

/// Scattered walls, with these pieces spread along the diagonal.
fn board(rng: &mut Rng, side: usize, percent: u8, pieces: &[u8]) -> Grid<u8> {
    let mut grid = maps::scattered(rng, side, percent);
    for (i, &piece) in pieces.iter().enumerate() {
        let at = 1 + i * (side - 3) / (pieces.len() - 1);
        grid[(at, at)] = piece;
    }
    grid
}

fn scenario(rng: &mut Rng, grid: &Grid<u8>) -> String {
    let side = grid.rows();
    let open = std::iter::repeat_with(|| maps::random_pos(rng, side));
    let ends: Vec<Pos> = open.filter(|&pos| maps::is_open(grid, pos)).take(2000).collect();
    let query = |[from, to]: &[Pos; 2]| {
        format!("0 map {side} {side} {} {} {} {} 0\n", from.col, from.row, to.col, to.row)
    };
    ends.as_chunks().0.iter().map(query).collect()
}

/// An example's arguments at a scale of 1 or 10, and how to describe them.
fn job(example: &str, scale: usize) -> (String, Vec<String>) {
    let rng = &mut Rng::with_seed(scale as u64);
    let side = |usual: usize| (usual * usual * scale).isqrt();
    let input = |text| vec![file("input", text)];
    let square = |grid: Grid<u8>| (format!("{}²", grid.rows()), input(maps::text(&grid)));
    match example {
        "marble" => square(board(rng, side(100), 20, b"ROB")),
        "moving_maze" => {
            let mut grid = maps::scattered(rng, side(100), 10);
            grid.row_mut(side(100) - 1).fill(b'.');
            square(grid)
        }
        "best_paths" => square(board(rng, side(141), 20, b"SE")),
        // The states are pairs of cells, so this is ten times the states.
        "sokoban" => {
            let side = if scale == 1 { 12 } else { 21 };
            let mut room = Grid::new(side, side, b' ');
            (room[(0, 0)], room[(1, 1)], room[(side - 1, side - 1)]) = (b'@', b'$', b'.');
            square(room.pad(1, b'#').unwrap())
        }
        "fifteen" => {
            let lines = hashed::scrambled_lines(40, 100 * scale);
            (format!("{} positions", lines.len()), input(lines.join("\n")))
        }
        "rush_hour" => {
            let lines: Vec<_> = (0..100 * scale).map(|_| hashed::traffic_text(rng)).collect();
            (format!("{} boards", lines.len()), input(lines.join("\n")))
        }
        "ricochet" => {
            let (side, floor) = (side(16), maps::text(&board(rng, side(16), 8, b"12X34")));
            let text = format!("4 {side} {side} 7\n{}", floor.replace('#', "W"));
            (format!("{side}²"), input(text))
        }
        "blizzard" => {
            let (rows, cols) = (side(25), side(120));
            (format!("{rows}x{cols}"), input(blizzards::valley_text(rng, rows, cols)))
        }
        "movingai" => {
            let (side, grid) = (side(256), maps::country(rng, side(256)));
            let rows = maps::text(&grid).replace('#', "@");
            let map = file("map", format!("height {side}\nwidth {side}\nmap\n{rows}"));
            (format!("{side}², 1000 queries"), vec![map, file("input", scenario(rng, &grid))])
        }
        _ => (format!("{} tries", 20_000 * scale), vec![format!("--tries={}", 20_000 * scale)]),
    }
}

pub fn time(table: &mut Table) {
    if table.is_weighing() {
        return;
    }
    let build =
        Command::new(env!("CARGO")).args(["build", "-q", "--release", "--examples"]).status();
    assert!(build.unwrap().success());
    let built = Path::new(SCRATCH).with_file_name("release").join("examples");
    for example in [
        "marble",
        "moving_maze",
        "best_paths",
        "sokoban",
        "fifteen",
        "rush_hour",
        "ricochet",
        "blizzard",
        "movingai",
        "level_design",
    ] {
        for scale in [1, 10] {
            let (size, args) = job(example, scale);
            let run = &mut || {
                let output = Command::new(built.join(example)).args(&args).output().unwrap();
                assert!(output.status.success(), "{}", output.stderr.escape_ascii());
                output.stdout.len() as u64
            };
            table.race(format!("example `{example}`, {size}"), 1, run, &mut []);
        }
    }
}
