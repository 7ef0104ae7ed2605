//! The two puzzles, from text to answer, against their classic solutions.

use fastrand::Rng;
use gridseek::puzzles::{marble, moving_maze};
use gridseek::{Grid, Search};

use crate::maps;
use crate::table::{Table, total};

fn walls(rng: &mut Rng, rows: usize, cols: usize) -> Grid<u8> {
    let percent = rng.u8(10..=30);
    Grid::from_fn(rows, cols, |_| if rng.u8(..100) < percent { b'#' } else { b'.' })
}

fn marble_text(rng: &mut Rng, rows: usize, cols: usize) -> String {
    let mut inside = walls(rng, rows - 2, cols - 2);
    inside.cells_mut()[..3].copy_from_slice(b"RBO");
    rng.shuffle(inside.cells_mut());
    format!("{rows} {cols}\n{}\n", maps::text(&inside.pad(1, b'#').unwrap()))
}

/// Depth first, rolling a cell at a time, with the usual pruning.
fn classic_marble(text: &str) -> Option<u64> {
    const STEPS: [isize; 4] = [-16, 1, 16, -1];
    fn roll(cells: &[u8; 256], mut at: u8, step: isize) -> (u8, u32) {
        let mut way = 0;
        while cells[usize::from(at)] != b'O'
            && cells[usize::from(at.wrapping_add(step as u8))] != b'#'
        {
            (at, way) = (at.wrapping_add(step as u8), way + 1);
        }
        (at, way)
    }
    fn search(cells: &[u8; 256], red: u8, blue: u8, tilts: u64, last: usize, best: &mut u64) {
        for (dir, step) in STEPS.into_iter().enumerate() {
            if tilts + 1 >= *best || tilts > 0 && dir % 2 == last % 2 {
                continue;
            }
            let ((mut new_red, red_way), (mut new_blue, blue_way)) =
                (roll(cells, red, step), roll(cells, blue, step));
            if cells[usize::from(new_blue)] == b'O' {
                continue;
            }
            if cells[usize::from(new_red)] == b'O' {
                *best = tilts + 1;
                return;
            }
            if new_red == new_blue {
                let behind = if red_way > blue_way { &mut new_red } else { &mut new_blue };
                *behind = behind.wrapping_sub(step as u8);
            }
            if (new_red, new_blue) != (red, blue) {
                search(cells, new_red, new_blue, tilts + 1, dir, best);
            }
        }
    }
    let (mut cells, mut red, mut blue, mut best) = ([b'#'; 256], 0, 0, 11);
    for (row, line) in text.lines().skip(1).enumerate() {
        for (col, cell) in line.bytes().enumerate() {
            cells[row * 16 + col] = cell;
            match cell {
                b'R' => red = (row * 16 + col) as u8,
                b'B' => blue = (row * 16 + col) as u8,
                _ => {}
            }
        }
    }
    search(&cells, red, blue, 0, 0, &mut best);
    (best <= 10).then_some(best)
}

/// Depth first with time as the depth, scanning the list of walls each second.
fn classic_maze(text: &str) -> bool {
    fn search(walls: &[(i32, i32)], row: i32, col: i32, second: i32) -> bool {
        let is_free = |row, col| {
            !walls.iter().any(|&(r, c)| c == col && (r + second == row || r + second + 1 == row))
        };
        let mut steps =
            (row - 1..=row + 1).flat_map(|row| (col - 1..=col + 1).map(move |col| (row, col)));
        second == 8
            || steps.any(|(row, col)| {
                (0..8).contains(&row)
                    && (0..8).contains(&col)
                    && is_free(row, col)
                    && search(walls, row, col, second + 1)
            })
    }
    let mut walls = Vec::with_capacity(64);
    for (line, row) in text.lines().zip(0..) {
        walls.extend(
            line.bytes().zip(0..).filter(|&(cell, _)| cell == b'#').map(|(_, col)| (row, col)),
        );
    }
    search(&walls, 7, 0, 0)
}

pub fn race(table: &mut Table) {
    let mut rng = Rng::with_seed(1);
    let full: Vec<_> = (0..5000).map(|_| marble_text(&mut rng, 10, 10)).collect();
    let mixed: Vec<_> = (0..5000)
        .map(|_| (rng.fork(), rng.usize(5..=10), rng.usize(5..=10)))
        .map(|(mut rng, rows, cols)| marble_text(&mut rng, rows, cols))
        .collect();
    for (name, boards) in [("marble 10x10", &full), ("marble, 5 to 10 a side", &mixed)] {
        let tuned =
            |text: &String| Some(marble::solve_within(&text.parse().unwrap(), 10).unwrap()?.cost());
        table.race(
            name,
            boards.len(),
            &mut || total(boards, tuned),
            &mut [("classic", &mut || total(boards, |text| classic_marble(text)))],
        );
    }
    table.mean("marble", &[10.0]);

    let mazes: Vec<_> = (0..5000)
        .map(|_| walls(&mut rng, 8, 8))
        .map(|mut grid| {
            grid[(7, 0)] = b'.';
            maps::text(&grid) + "\n"
        })
        .collect();
    let classic = &mut || total(&mazes, |text| classic_maze(text).then_some(0));
    let escapes = |text: &String| moving_maze::can_escape(&text.parse().unwrap()).then_some(0);
    table.race(
        "moving maze 8x8",
        mazes.len(),
        &mut || total(&mazes, escapes),
        &mut [("classic", classic)],
    );
    table.mean("moving maze", &[10.0]);

    let routed = |text: &String| moving_maze::solve(&text.parse().unwrap()).unwrap().map(|_| 0);
    table.race(
        "moving maze 8x8, with the earliest route",
        mazes.len(),
        &mut || total(&mazes, routed),
        &mut [("classic", classic)],
    );
    let general = |text: &String| {
        let board: marble::Board = text.parse().unwrap();
        Some(Search::new(&board, board.start()).within_moves(10).bfs().unwrap()?.cost())
    };
    table.race(
        "marble 10x10 through `State` and `bfs`",
        full.len(),
        &mut || total(&full, general),
        &mut [("classic", &mut || total(&full, |text| classic_marble(text)))],
    );
    table.mean("puzzles, other interfaces", &[]);
}
