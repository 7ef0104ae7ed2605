//! The other features at a usual size and at ten times the cells, and the largest jobs.

use std::collections::{HashMap, VecDeque};
use std::hint::black_box;

use fastrand::Rng;
use gridseek::puzzles::{marble, moving_maze};
use gridseek::render::{Colour, Scene, Style};
use gridseek::walk::Map;
use gridseek::{Dir, Grid, Legend, Pos, Search, State};
use pathfinding::prelude as peer;

use crate::maps::{self, is_open};
use crate::table::{Table, total};
use crate::walking::bordered;
use crate::worlds::{Crossing, Terrain, lazily};

const CORNER: Pos = Pos::new(0, 0);

/// Fills the region round `from` with distances by a queue, and returns its size.
fn fill(steps: &mut [u32], width: usize, from: usize) -> u64 {
    let (mut queue, mut size) = (VecDeque::from([from]), 0);
    steps[from] = 0;
    while let Some(at) = queue.pop_front() {
        size += 1;
        for to in [at - width, at + 1, at + width, at - 1] {
            if steps[to] == u32::MAX {
                steps[to] = steps[at] + 1;
                queue.push_back(to);
            }
        }
    }
    size
}

fn on_maps(table: &mut Table, side: usize, grids: &[Grid<u8>]) {
    let mut race = |name: &str,
                    ours: &dyn Fn(&Grid<u8>) -> u64,
                    theirs: &dyn Fn(&Grid<u8>) -> u64| {
        let (ours, theirs) = (&mut || total(grids, |grid| Some(ours(grid))), &mut || {
            total(grids, |grid| Some(theirs(grid)))
        });
        table.race(format!("{name} {side}²"), grids.len(), ours, &mut [("hand-written", theirs)]);
    };
    let map = |grid: &Grid<u8>| Map::new(grid, |&cell| cell != b'#');
    let unfilled =
        |grid: &Grid<u8>| bordered(grid, 0, |cell| if cell == b'#' { 0 } else { u32::MAX });
    race(
        "distance map",
        &|grid| {
            map(grid)
                .distances_from(CORNER)
                .unwrap()
                .get(grid.bottom_right())
                .unwrap_or(u32::MAX.into())
        },
        &|grid| {
            let (mut steps, width) = unfilled(grid);
            fill(&mut steps, width, width + 1);
            steps[steps.len() - width - 2].into()
        },
    );
    race("flood fill", &|grid| map(grid).flood(CORNER).unwrap().len() as u64, &|grid| {
        let (mut steps, width) = unfilled(grid);
        fill(&mut steps, width, width + 1)
    });
    race("regions", &|grid| map(grid).regions().count() as u64, &|grid| {
        let (mut steps, width) = unfilled(grid);
        (0..steps.len())
            .filter(|&at| steps[at] == u32::MAX && fill(&mut steps, width, at) > 0)
            .count() as u64
    });
}

fn on_rules(table: &mut Table, side: usize, grid: &Grid<u8>) {
    let world = Terrain(grid, grid.bottom_right());
    let (search, onward) = (
        || Search::new(&world, CORNER),
        |pos: &Pos| lazily::<_, _, 4>(&world, pos).map(|step| step.0),
    );
    let mut race = |name: &str, ours: &mut dyn FnMut() -> u64, theirs: &mut dyn FnMut() -> u64| {
        table.race(format!("{name} {side}²"), 1, ours, &mut [("pathfinding", theirs)])
    };
    race("`breadth_first`", &mut || search().breadth_first().count() as u64, &mut || {
        peer::bfs_reach(CORNER, onward).count() as u64
    });
    race("`depth_first`", &mut || search().depth_first().count() as u64, &mut || {
        peer::dfs_reach(CORNER, onward).count() as u64
    });
    let weighted = |pos: &Pos| onward(pos).map(|to| (to, 1_u64));
    race("`cheapest_first`", &mut || search().cheapest_first().count() as u64, &mut || {
        peer::dijkstra_reach(&CORNER, weighted).count() as u64
    });

    let theirs = &mut || {
        (0..side / 2)
            .fold(std::collections::HashSet::from([CORNER]), |layer, _| {
                layer.iter().flat_map(onward).collect()
            })
            .len() as u64
    };
    table.race(
        format!("`states_after` {side}²"),
        1,
        &mut || search().still().states_after(side as u64 / 2).unwrap().len() as u64,
        &mut [("hand-written", theirs)],
    );
    let solution = search().bfs().unwrap().unwrap();
    table.race(
        format!("replay {side}²"),
        1,
        &mut || search().replay(solution.moves()).unwrap().cost(),
        &mut [],
    );
    let text = maps::text(grid);
    table.race(
        format!("`Legend` from text {side}²"),
        1,
        &mut || Legend::new("a map", "#.").read(&text).unwrap().rows() as u64,
        &mut [],
    );
    let style = |&cell: &u8| {
        if cell == b'#' { Style::square('#', Colour::SLATE) } else { Style::blank('.') }
    };
    table.race(
        format!("SVG of a route {side}²"),
        1,
        &mut || Scene::new(grid, style).route(solution.states()).svg().len() as u64,
        &mut [],
    );
}

/// Counts the cells of every loop-free way from the end of `route` to the bottom right.
fn all_ways(grid: &Grid<u8>, route: &mut Vec<Pos>) -> u64 {
    let at = route[route.len() - 1];
    if at == grid.bottom_right() {
        return black_box(route.clone()).len() as u64;
    }
    let mut cells = 0;
    for to in Dir::ALL.map(|dir| at + dir) {
        if is_open(grid, to) && !route.contains(&to) {
            route.push(to);
            cells += all_ways(grid, route);
            route.pop();
        }
    }
    cells
}

fn backtracking(table: &mut Table) {
    let grid = Grid::new(5, 5, b'.');
    let world = Terrain(&grid, grid.bottom_right());
    let ways = || Search::new(&world, CORNER).solutions(|_, _| false);
    table.race(
        "`solutions` 5²",
        1,
        &mut || ways().map(|way| way.unwrap().states().len() as u64).sum(),
        &mut [("hand-written", &mut || all_ways(&grid, &mut vec![CORNER]))],
    );
}

fn analyses(table: &mut Table, side: usize, grid: &Grid<u8>) {
    let (world, start) = (Crossing::<true>(grid), (CORNER, Dir::Right));
    let theirs = &mut || {
        let onward = |state: &(Pos, Dir)| lazily::<_, _, 3>(&world, state);
        peer::astar_bag(
            &start,
            onward,
            |state| state.lower_bound(&world),
            |state| state.is_goal(&world),
        )
        .unwrap()
        .1
    };
    table.race(
        format!("best solutions {side}²"),
        1,
        &mut || Search::new(&world, start).best_solutions().unwrap().unwrap().cost(),
        &mut [("pathfinding", theirs)],
    );

    table.race(
        format!("level analysis {side}²"),
        1,
        &mut || {
            Search::new(&Terrain(grid, grid.bottom_right()), CORNER)
                .analyse()
                .unwrap()
                .hardest()
                .map_or(0, |hardest| hardest.1)
        },
        &mut [("hand-written", &mut || {
            let (mut sources, mut pending) = (HashMap::from([(CORNER, Vec::new())]), vec![CORNER]);
            while let Some(from) = pending.pop() {
                for to in Dir::ALL.map(|dir| from + dir).into_iter().filter(|&to| is_open(grid, to))
                {
                    sources
                        .entry(to)
                        .or_insert_with(|| {
                            pending.push(to);
                            Vec::new()
                        })
                        .push(from);
                }
            }
            let back = peer::dijkstra_all(&grid.bottom_right(), |to| {
                sources.get(to).into_iter().flatten().map(|&from| (from, 1_u64))
            });
            back.values().map(|way| way.1).max().unwrap_or(0)
        })],
    );
}

pub fn race(table: &mut Table) {
    for side in [140, 443] {
        let grids = maps::several(side, 400_000, |rng| maps::scattered(rng, side, 20));
        on_maps(table, side, &grids);
        on_rules(table, side, &grids[0]);
    }
    // These go last, because the heap that they leave behind would hide what others use.
    for side in [140, 443] {
        analyses(table, side, &maps::scattered(&mut Rng::with_seed(side as u64), side, 20));
    }
    backtracking(table);
    table.mean("other features", &[1.0, 1.0]);
}

pub fn limits(table: &mut Table) {
    let mut alone = |name: &str, work: &mut dyn FnMut() -> u64| table.race(name, 1, work, &mut []);
    let mut grid = maps::scattered(&mut Rng::with_seed(1), 1000, 20);
    (990..1000).for_each(|row| grid.row_mut(row).fill(b'.'));
    for (name, is_solvable) in
        [("moving maze 1000², text to route", true), ("the same, unsolvable", false)]
    {
        if !is_solvable {
            grid.row_mut(0).fill(b'#');
        }
        let text = maps::text(&grid);
        alone(name, &mut || {
            assert_eq!(
                black_box(moving_maze::solve(&text.parse().unwrap()).unwrap()).is_some(),
                is_solvable
            );
            0
        });
    }
    (grid[(300, 300)], grid[(320, 310)], grid[(700, 700)]) = (b'R', b'O', b'B');
    let text = maps::text(&grid);
    alone("marble 1000², text to answer within 20", &mut || {
        marble::solve_within(&text.parse().unwrap(), 20).unwrap().map_or(0, |found| found.cost())
    });

    let corridor = || {
        Search::from_successors(0_u32, |&at| [at + 1, at.saturating_sub(1)], |&at| at == 1_000_000)
    };
    alone("`dfs` along a million cells", &mut || corridor().dfs().unwrap().unwrap().cost());
    let slide = |tiles: &[u8; 8], dir: Dir| {
        let (blank, mut tiles) = (tiles.iter().position(|&tile| tile == 0)?, *tiles);
        let to = Pos::new(blank as i32 / 4, blank as i32 % 4) + dir;
        ((0..2).contains(&to.row) && (0..4).contains(&to.col))
            .then(|| tiles.swap(blank, (to.row * 4 + to.col) as usize))
            .map(|()| tiles)
    };
    let unsolvable =
        || Search::from_moves([0, 2, 1, 3, 4, 5, 6, 7], Dir::ALL, slide, |tiles| tiles.is_sorted());
    alone("`dfs` proves 2x4 tiles unsolvable", &mut || {
        unsolvable().dfs().unwrap().map_or(0, |found| found.cost())
    });
    let tree = || Search::from_successors(1_u64, |&n| [2 * n, 2 * n + 1], |&n| n == 20_000_000);
    alone("`bfs` holds 20 million 8-byte states", &mut || tree().bfs().unwrap().unwrap().cost());
}
