//! `Grid` against the `grid` crate.

use std::hint::black_box;

use gridseek::{Grid, Pos};

use crate::maps;
use crate::table::Table;

type Peer = grid::Grid<u8>;

/// A number that depends on the order of the cells in a row and of the rows.
fn sample<'a>(cell: impl Fn(usize, usize) -> Option<&'a u8>) -> u64 {
    [(0, 1), (1, 0), (2, 7), (9, 3)]
        .into_iter()
        .fold(0, |sum, (row, col)| sum * 256 + u64::from(*cell(row, col).unwrap()))
}

pub fn race(table: &mut Table) {
    for side in [140, 1400] {
        let ours = maps::costs(&mut fastrand::Rng::with_seed(1), side);
        let theirs = Peer::from_vec(ours.cells().to_vec(), side);
        let text = ours.to_string();
        let mut race =
            |name: &str, ours: &mut dyn FnMut() -> u64, theirs: &mut dyn FnMut() -> u64| {
                table.race(format!("`Grid` {name} {side}²"), 1, ours, &mut [("grid", theirs)]);
            };
        race(
            "from text",
            &mut || black_box(text.parse::<Grid<char>>().unwrap()).rows() as u64,
            &mut || {
                let mut grid = grid::Grid::new(0, 0);
                text.lines().for_each(|line| grid.push_row(line.chars().collect()));
                black_box(grid).rows() as u64
            },
        );
        race(
            "cells with positions",
            &mut || {
                ours.iter()
                    .map(|(pos, &cell)| u64::from(cell) * u64::from((pos.row ^ pos.col) as u32))
                    .sum()
            },
            &mut || {
                theirs
                    .indexed_iter()
                    .map(|((row, col), &cell)| u64::from(cell) * u64::from((row ^ col) as u32))
                    .sum()
            },
        );
        let around = |pos: Pos| ours.neighbours4(pos).map(|to| u64::from(ours[to])).sum::<u64>();
        race("four neighbours", &mut || ours.positions().map(around).sum(), &mut || {
            let around = |row: i32, col: i32| {
                [(-1, 0), (0, 1), (1, 0), (0, -1)]
                    .iter()
                    .filter_map(|(down, right)| theirs.get(row + down, col + right))
                    .map(|&cell| u64::from(cell))
                    .sum::<u64>()
            };
            (0..side as i32).flat_map(|row| (0..side as i32).map(move |col| around(row, col))).sum()
        });
        // The peer turns a grid by changing its order in memory, so both sides then read it by rows.
        race(
            "rotate, then read",
            &mut || {
                let mut grid = ours.clone();
                grid.rotate_right();
                sample(|row, col| grid.get((row, col)))
                    + grid
                        .iter_rows()
                        .map(|row| row.iter().map(|&cell| u64::from(cell)).sum::<u64>())
                        .sum::<u64>()
            },
            &mut || {
                let mut grid = theirs.clone();
                grid.rotate_right();
                sample(|row, col| grid.get(row, col))
                    + grid
                        .iter_rows()
                        .map(|row| row.map(|&cell| u64::from(cell)).sum::<u64>())
                        .sum::<u64>()
            },
        );
        race(
            "insert and remove a column",
            &mut || {
                let mut grid = ours.clone();
                grid.insert_col(3, vec![0; side]).unwrap();
                grid.remove_col(1);
                sample(|row, col| grid.get((row, col)))
            },
            &mut || {
                let mut grid = theirs.clone();
                grid.insert_col(3, vec![0; side]);
                grid.remove_col(1);
                sample(|row, col| grid.get(row, col))
            },
        );
    }
    table.mean("`Grid`", &[1.0]);
}
