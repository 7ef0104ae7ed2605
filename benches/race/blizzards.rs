//! Three crossings of a valley of blizzards, from text to the time taken.

use fastrand::Rng;
use gridseek::Grid;

use crate::table::{Table, total};
use crate::{maps, valley};

/// Nine cells in ten hold a blizzard. None blows into a gap.
pub fn valley_text(rng: &mut Rng, rows: usize, cols: usize) -> String {
    let inside = Grid::from_fn(rows, cols, |pos| match rng.u8(..10) {
        0 => b'.',
        _ if pos.col == 0 || pos.col == cols as i32 - 1 => b"<>"[rng.usize(..2)],
        _ => b"<>^v"[rng.usize(..4)],
    });
    let mut grid = inside.pad(1, b'#').unwrap();
    (grid[(0, 1)], grid[(rows + 1, cols)]) = (b'.', b'.');
    maps::text(&grid)
}

fn ours(text: &str) -> Option<u64> {
    let (hazards, entrance, exit) = valley::valley(&text.parse().unwrap()).unwrap();
    hazards.tour(entrance, [exit, entrance, exit]).unwrap().time().unwrap()
}

/// Breadth first with the time in the state. A blizzard is found by looking back along its lane.
fn with_pathfinding(text: &str) -> Option<u64> {
    let lines: Vec<&[u8]> = text.lines().map(str::as_bytes).collect();
    let (rows, cols) = (lines.len() as i32 - 2, lines[0].len() as i32 - 2);
    let period = (1..).map(|laps| laps * cols).find(|ticks| ticks % rows == 0)?;
    let (entrance, exit) = ((-1, 0), (rows, cols - 1));
    let holds = |row: i32, col: i32, arrow| {
        lines[row.rem_euclid(rows) as usize + 1][col.rem_euclid(cols) as usize + 1] == arrow
    };
    let is_free = |&((row, col), t): &((i32, i32), i32)| {
        let is_hit = || {
            holds(row, col - t, b'>')
                || holds(row, col + t, b'<')
                || holds(row - t, col, b'v')
                || holds(row + t, col, b'^')
        };
        (row, col) == entrance
            || (row, col) == exit
            || (0..rows).contains(&row) && (0..cols).contains(&col) && !is_hit()
    };
    let onward = |&((row, col), t): &((i32, i32), i32)| {
        let cells = [(row, col), (row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)];
        cells.map(|cell| (cell, (t + 1) % period)).into_iter().filter(is_free)
    };
    let cross = |time: i32, (from, to)| {
        Some(
            time + pathfinding::prelude::bfs(&(from, time % period), onward, |state| state.0 == to)?
                .len() as i32
                - 1,
        )
    };
    [(entrance, exit), (exit, entrance), (entrance, exit)]
        .into_iter()
        .try_fold(0, cross)
        .map(|time| time as u64)
}

/// One `u128` a row, with the horizontal and vertical masks worked out for each phase beforehand.
fn with_wide_rows(text: &str) -> Option<u64> {
    let lines: Vec<&[u8]> = text.lines().map(str::as_bytes).collect();
    let (rows, cols) = (lines.len() - 2, lines[0].len() - 2);
    let bits = |line: &[u8], arrow: u8| {
        line[1..=cols]
            .iter()
            .rev()
            .fold(0_u128, |bits, &cell| bits << 1 | u128::from(cell == arrow))
    };
    let [left, right, up, down] = b"<>^v"
        .map(|arrow| lines[1..=rows].iter().map(|line| bits(line, arrow)).collect::<Vec<_>>());
    let inside = (1 << cols) - 1;
    let (mut horizontal, mut vertical) =
        (Vec::with_capacity(rows * cols), Vec::with_capacity(rows * rows));
    for t in 0..cols {
        horizontal.extend(left.iter().zip(&right).map(|(left, right)| {
            inside & !(left >> t | left << (cols - t) | right << t | right >> (cols - t))
        }));
    }
    for t in 0..rows {
        let (ups, downs) = (up[t..].iter().chain(&up), down[rows - t..].iter().chain(&down));
        vertical.extend(ups.zip(downs).take(rows).map(|(up, down)| !(up | down)));
    }
    let (ends, mut time) = ([(0, 1_u128), (rows - 1, 1 << (cols - 1))], 0);
    for leg in 0..3 {
        let ((from_row, from), (to_row, to)) = (ends[leg % 2], ends[1 - leg % 2]);
        let mut cells = vec![0; rows + 1];
        while cells[to_row] & to == 0 {
            time += 1;
            let (horizontal, vertical) = (
                &horizontal[time % cols * rows..][..rows],
                &vertical[time % rows * rows..][..rows],
            );
            let (mut above, mut here) = (0, cells[0]);
            for row in 0..rows {
                let below = cells[row + 1];
                cells[row] = (here | here << 1 | here >> 1 | above | below)
                    & horizontal[row]
                    & vertical[row];
                (above, here) = (here, below);
            }
            cells[from_row] |= from & horizontal[from_row] & vertical[from_row];
        }
        time += 1;
    }
    Some(time as u64)
}

pub fn race(table: &mut Table) {
    for (rows, cols, count) in [(25, 120, 8), (120, 120, 2)] {
        let mut rng = Rng::with_seed(rows as u64);
        let valleys = std::iter::repeat_with(|| valley_text(&mut rng, rows, cols));
        let texts: Vec<_> = valleys.filter(|text| ours(text).is_some()).take(count).collect();
        table.race(
            format!("`hazards` blizzards {rows}x{cols}"),
            count,
            &mut || total(&texts, |text| ours(text)),
            &mut [
                ("pathfinding", &mut || total(&texts, |text| with_pathfinding(text))),
                ("a `u128` a row", &mut || total(&texts, |text| with_wide_rows(text))),
            ],
        );
    }
    table.mean("blizzards", &[1000.0, 2.0]);
}
