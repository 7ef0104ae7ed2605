//! Still maps, with preparation counted, against `pathfinding`, `grid_pathfinding` and loops written
//! by hand.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;
use grid_pathfinding::PathingGrid;
use grid_util::grid::ValueGrid;
use grid_util::point::Point;
use gridseek::walk::Map;
use gridseek::{Grid, Offset, Pos};

use crate::maps::{self, is_open, several};
use crate::movingai;
use crate::table::{Table, total};
use crate::worlds::{Crossing, Terrain, lazily, peer_astar, peer_bfs};

/// A flat copy of a grid with a border, so that no step needs a bounds test. Also its row length.
pub fn bordered<T: Copy>(grid: &Grid<u8>, border: T, cell: impl Fn(u8) -> T) -> (Vec<T>, usize) {
    let width = grid.cols() + 2;
    let mut cells = vec![border; (grid.rows() + 2) * width];
    for (row, target) in grid.iter_rows().zip(cells.chunks_exact_mut(width).skip(1)) {
        target[1..].iter_mut().zip(row).for_each(|(target, &source)| *target = cell(source));
    }
    (cells, width)
}

fn place(pos: Pos, width: usize) -> usize {
    (pos.row as usize + 1) * width + pos.col as usize + 1
}

/// A queue over a flat array, layer by layer.
fn queue_distance(grid: &Grid<u8>, from: Pos, to: Pos) -> Option<u64> {
    let (mut free, width) = bordered(grid, false, |cell| cell != b'#');
    let (goal, mut layer, mut next) =
        (place(to, width), vec![place(from, width) as u32], Vec::new());
    free[place(from, width)] = false;
    for distance in 0.. {
        for at in layer.drain(..).map(|at| at as usize) {
            if at == goal {
                return Some(distance);
            }
            for to in [at - width, at + 1, at + width, at - 1] {
                if free[to] {
                    free[to] = false;
                    next.push(to as u32);
                }
            }
        }
        if next.is_empty() {
            break;
        }
        std::mem::swap(&mut layer, &mut next);
    }
    None
}

/// Dijkstra's algorithm with a binary heap over a flat array.
fn heap_distance(grid: &Grid<u8>) -> Option<u64> {
    let ((weights, width), (mut best, _)) =
        (bordered(grid, 0, |cell| cell), bordered(grid, 0, |_| u32::MAX));
    let (start, goal) = (place(grid.top_left(), width), place(grid.bottom_right(), width));
    let mut heap = BinaryHeap::from([Reverse(start as u64)]);
    best[start] = 0;
    while let Some(Reverse(entry)) = heap.pop() {
        let (cost, at) = ((entry >> 32) as u32, entry as u32 as usize);
        if at == goal {
            return Some(cost.into());
        }
        if cost > best[at] {
            continue;
        }
        for to in [at - width, at + 1, at + width, at - 1] {
            let cost = cost + u32::from(weights[to]);
            if cost < best[to] {
                best[to] = cost;
                heap.push(Reverse(u64::from(cost) << 32 | to as u64));
            }
        }
    }
    None
}

fn open_pos(rng: &mut Rng, grid: &Grid<u8>) -> Pos {
    std::iter::repeat_with(|| maps::random_pos(rng, grid.rows()))
        .find(|&pos| is_open(grid, pos))
        .unwrap()
}

pub fn four_ways(table: &mut Table) {
    let mut race = |name: &str,
                    side: usize,
                    make: &dyn Fn(&mut Rng) -> Grid<u8>,
                    mean: Option<(&str, [f64; 2])>| {
        // Every other query is between random cells, and the rest from corner to corner.
        let grids = several(side, 1_000_000, |rng| {
            let grid = make(rng);
            let ends = [
                (grid.top_left(), grid.bottom_right()),
                (open_pos(rng, &grid), open_pos(rng, &grid)),
            ];
            (grid, ends)
        });
        let cases: Vec<_> =
            grids.iter().flat_map(|(grid, ends)| ends.map(|(from, to)| (grid, from, to))).collect();
        table.race(
            format!("`walk` {name} {side}²"),
            cases.len(),
            &mut || {
                total(&cases, |&(grid, from, to)| {
                    Map::new(grid, |&cell| cell != b'#').distance(from, to).unwrap()
                })
            },
            &mut [
                ("pathfinding", &mut || {
                    total(&cases, |(grid, from, to)| {
                        let world = &Terrain(grid, *to);
                        peer_bfs(world, from, |pos| lazily::<_, _, 4>(world, pos))
                    })
                }),
                ("hand-written queue", &mut || {
                    total(&cases, |&(grid, from, to)| queue_distance(grid, from, to))
                }),
            ],
        );
        mean.inspect(|(title, targets)| table.mean(title, targets));
    };
    for side in [64, 512, 2048] {
        race("open", side, &|rng| maps::scattered(rng, side, 0), None);
        race(
            "25% walls",
            side,
            &|rng| maps::scattered(rng, side, 25),
            (side == 2048).then_some(("four ways", [25.0, 4.0])),
        );
    }
    for side in [64, 512, 2048] {
        race(
            "maze",
            side,
            &|rng| maps::maze(rng, side, 1),
            (side == 2048).then_some(("mazes", [4.0, 1.0])),
        );
    }
}

/// A length as a whole number on which the sides can agree.
pub fn rounded(length: f64) -> u64 {
    (length * 100.0).round() as u64
}

pub fn peer_octile(grid: &Grid<u8>, from: Pos, to: Pos, cuts_corners: bool) -> Option<u64> {
    const COSTS: [u64; 2] = [470_832, 665_857];
    let onward = |&pos: &Pos| {
        let clears = move |step: &Offset| {
            is_open(grid, pos + Offset::new(step.row, 0))
                && is_open(grid, pos + Offset::new(0, step.col))
        };
        let steps = Offset::KING.into_iter().zip(0..).filter(move |(step, i)| {
            is_open(grid, pos + *step) && (*i < 4 || cuts_corners || clears(step))
        });
        steps.map(move |(step, i)| (pos + step, COSTS[i / 4]))
    };
    let bound = |pos: &Pos| {
        pos.chebyshev(to) * COSTS[0]
            + (pos.manhattan(to) - pos.chebyshev(to)) * (COSTS[1] - COSTS[0])
    };
    Some(rounded(
        pathfinding::prelude::astar(&from, onward, bound, |&pos| pos == to)?.1 as f64
            / COSTS[0] as f64,
    ))
}

fn race_eight_ways(table: &mut Table, name: &str, grid: &Grid<u8>, queries: &[(Pos, Pos)]) {
    let prepared = || Map::new(grid, |&cell| cell != b'#').octile();
    let ours = &mut || {
        let map = prepared();
        total(queries, |&(from, to)| Some(rounded(map.route(from, to).unwrap()?.cost())))
    };
    let theirs = &mut || total(queries, |&(from, to)| peer_octile(grid, from, to, false));
    table.race(
        format!("`walk` eight ways, {name}"),
        queries.len(),
        ours,
        &mut [("pathfinding", theirs)],
    );

    // `grid_pathfinding` always cuts corners. Now and then its route is not the shortest, and those
    // queries are left out. Its further pruning would make that more common, and is slower here.
    let peer_map = || {
        let mut map = PathingGrid::new(grid.cols(), grid.rows(), false);
        map.improved_pruning = false;
        grid.find_all(&b'#').for_each(|pos| map.set(pos.col, pos.row, true));
        map.generate_components();
        map
    };
    let peer_length = |map: &PathingGrid, &(from, to): &(Pos, Pos)| {
        let route = map.get_path_single_goal(
            Point::new(from.col, from.row),
            Point::new(to.col, to.row),
            false,
        )?;
        let step =
            |pair: &[Point]| f64::from(pair[1].y - pair[0].y).hypot((pair[1].x - pair[0].x).into());
        Some(rounded(route.windows(2).map(step).sum()))
    };
    let map = peer_map();
    let queries: Vec<_> = queries
        .iter()
        .copied()
        .filter(|query| peer_length(&map, query) == peer_octile(grid, query.0, query.1, true))
        .collect();
    let ours = &mut || {
        let map = prepared().cut_corners();
        total(&queries, |&(from, to)| Some(rounded(map.route(from, to).unwrap()?.cost())))
    };
    let theirs = &mut || {
        let map = peer_map();
        total(&queries, |query| peer_length(&map, query))
    };
    table.race(
        format!("`walk` cutting corners, {name}"),
        queries.len(),
        ours,
        &mut [("grid_pathfinding", theirs)],
    );
}

pub fn eight_ways(table: &mut Table) {
    let rng = &mut Rng::with_seed(8);
    for (name, grid) in [
        ("game 512²", maps::country(rng, 512)),
        ("rooms of 16, 512²", maps::rooms(rng, 512, 16)),
        ("rooms of 8, 512²", maps::rooms(rng, 512, 8)),
        ("maze 512²", maps::maze(rng, 512, 8)),
    ] {
        let map = Map::new(&grid, |&cell| cell != b'#');
        let pairs = std::iter::repeat_with(|| (open_pos(rng, &grid), open_pos(rng, &grid)));
        let queries: Vec<_> = pairs
            .filter(|(from, to)| map.regions().of(from) == map.regions().of(to))
            .take(100)
            .collect();
        race_eight_ways(table, name, &grid, &queries);
    }
    table.mean("eight ways", &[20.0, 2.0]);

    let Some(folder) = std::env::var_os("GRIDSEEK_MOVINGAI") else { return };
    let mut paths: Vec<_> =
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    for path in paths.iter().filter(|path| path.extension().is_some_and(|kind| kind == "map")) {
        let read = |path| std::fs::read_to_string(path).unwrap();
        let grid = movingai::parse_map(&read(path.clone()))
            .unwrap()
            .map(|&open| if open { b'.' } else { b'#' });
        let all = movingai::parse_queries(&read(path.with_extension("map.scen"))).unwrap();
        let queries: Vec<_> =
            all.iter().step_by(all.len().div_ceil(100)).map(|&(_, from, to)| (from, to)).collect();
        race_eight_ways(table, &path.file_stem().unwrap().to_string_lossy(), &grid, &queries);
    }
    table.mean("Moving AI maps", &[20.0, 2.0]);
}

pub fn weights(table: &mut Table) {
    for side in [128, 400, 1024] {
        let grids = several(side, 400_000, |rng| maps::costs(rng, side));
        let ours = |grid: &Grid<u8>| {
            Map::new(grid, |_| true)
                .weights(|pos| grid[pos].into())
                .distance(grid.top_left(), grid.bottom_right())
                .unwrap()
        };
        table.race(
            format!("`walk` weights 1-9, {side}²"),
            grids.len(),
            &mut || total(&grids, ours),
            &mut [
                ("pathfinding", &mut || {
                    total(&grids, |grid| {
                        let world = &Crossing::<false>(grid);
                        peer_astar(world, &grid.top_left(), |pos| lazily::<_, _, 4>(world, pos))
                    })
                }),
                ("hand-written heap", &mut || total(&grids, heap_distance)),
            ],
        );
    }
    table.mean("weights", &[6.0, 1.5]);
}
