//! Kinds of work that no target names: other costs and shapes for the engines, and other rules for a map.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use fastrand::Rng;
use gridseek::walk::Map;
use gridseek::{Dir, Grid, Offset, Pos, Search, Slot, State};
use pathfinding::prelude as peer;

use crate::engines::race_astar;
use crate::maps::{self, several};
use crate::table::{Table, total};
use crate::walking::bordered;
use crate::worlds::lazily;

const CORNER: Pos = Pos::new(0, 0);

/// Each cell costs its number to enter, or is a wall at 0.
struct Tolls<const SLOTS: bool, const BOUND: bool>(Grid<u32>);

impl<const SLOTS: bool, const BOUND: bool> State<Tolls<SLOTS, BOUND>> for Pos {
    type Move = Dir;

    fn moves(&self, _: &Tolls<SLOTS, BOUND>) -> impl IntoIterator<Item = Dir> {
        Dir::ALL
    }

    fn apply(&self, tolls: &Tolls<SLOTS, BOUND>, dir: Dir) -> Option<Pos> {
        (*tolls.0.get(*self + dir)? > 0).then_some(*self + dir)
    }

    fn is_goal(&self, tolls: &Tolls<SLOTS, BOUND>) -> bool {
        *self == tolls.0.bottom_right()
    }

    fn step_cost(&self, tolls: &Tolls<SLOTS, BOUND>, _: &Dir, next: &Pos) -> u64 {
        tolls.0[*next].into()
    }

    fn lower_bound(&self, tolls: &Tolls<SLOTS, BOUND>) -> u64 {
        if BOUND { self.manhattan(tolls.0.bottom_right()) } else { 0 }
    }

    fn slot(&self, tolls: &Tolls<SLOTS, BOUND>) -> Option<Slot> {
        SLOTS.then(|| tolls.0.slot(*self))
    }
}

fn race_tolls<const SLOTS: bool, const BOUND: bool>(
    table: &mut Table,
    name: &str,
    grids: &[Grid<u32>],
) {
    let cases: Vec<_> =
        grids.iter().map(|grid| (Tolls::<SLOTS, BOUND>(grid.clone()), CORNER)).collect();
    let name = format!("`astar` {name}, {}", if SLOTS { "slots" } else { "hashed" });
    race_astar(table, &name, &cases, lazily::<_, _, 4>);
}

fn wide_costs(rng: &mut Rng, side: usize) -> Grid<u32> {
    Grid::from_fn(side, side, |_| rng.u32(1..=1_000_000))
}

pub fn engines(table: &mut Table) {
    let wide = several(140, 100_000, |rng| wide_costs(rng, 140));
    race_tolls::<true, false>(table, "costs to 10⁶ 140²", &wide);
    race_tolls::<false, false>(table, "costs to 10⁶ 140²", &wide);
    let units = |grid: Grid<u8>| grid.map(|&cell| u32::from(cell != b'#'));
    let open = several(140, 400_000, |rng| units(maps::scattered(rng, 140, 20)));
    race_tolls::<true, true>(table, "terrain 140², bound", &open);
    race_tolls::<false, true>(table, "terrain 140², bound", &open);
    let mazes = several(141, 400_000, |rng| units(maps::maze(rng, 141, 1)));
    race_tolls::<true, true>(table, "maze 141², bound", &mazes);
    race_tolls::<false, true>(table, "maze 141², bound", &mazes);

    let worlds: Vec<_> = wide.into_iter().map(Tolls::<true, false>).collect();
    let ours = |world: &Tolls<true, false>| {
        Some(Search::new(world, CORNER).cheapest_first().last()?.unwrap().distance)
    };
    let theirs = |world: &Tolls<true, false>| {
        Some(peer::dijkstra_reach(&CORNER, |pos| lazily::<_, _, 4>(world, pos)).last()?.total_cost)
    };
    table.race(
        "`cheapest_first` costs to 10⁶ 140², slots",
        worlds.len(),
        &mut || total(&worlds, ours),
        &mut [("pathfinding", &mut || total(&worlds, theirs))],
    );

    let fares = wide_costs(&mut Rng::with_seed(1), 600);
    let onward = |&from: &usize| fares.row(from).iter().map(|&fare| u64::from(fare)).enumerate();
    let search = || Search::from_weighted(0, onward, |&town| town == 599);
    let theirs = &mut || peer::dijkstra(&0, onward, |&town| town == 599).unwrap().1;
    table.race(
        "`astar` 600 towns, all linked, hashed",
        1,
        &mut || search().astar().unwrap().unwrap().cost(),
        &mut [("pathfinding", theirs)],
    );
    table.race(
        "the same with slots",
        1,
        &mut || search().slots(|&town| Slot::new(town, 600)).astar().unwrap().unwrap().cost(),
        &mut [("pathfinding", theirs)],
    );
    table.mean("other costs and shapes", &[1.0]);
}

/// The steps from the top left to the bottom right, by a queue that gives every cell its own unless it `STOPS`.
fn queue_distances<const N: usize, const STOPS: bool>(
    grid: &Grid<u8>,
    steps: [Offset; N],
    passable: impl Fn(u8, u8) -> bool,
) -> Option<u64> {
    let (cells, width) = bordered(grid, b'#', |cell| cell);
    let strides = steps.map(|step| step.row as isize * width as isize + step.col as isize);
    let (mut distances, mut queue) = (vec![u32::MAX; cells.len()], VecDeque::from([width + 1]));
    distances[width + 1] = 0;
    while let Some(at) = queue.pop_front() {
        if STOPS && at == cells.len() - width - 2 {
            break;
        }
        for to in strides.map(|stride| at.wrapping_add_signed(stride)) {
            if distances[to] == u32::MAX && cells[to] != b'#' && passable(cells[at], cells[to]) {
                distances[to] = distances[at] + 1;
                queue.push_back(to);
            }
        }
    }
    Some(distances[cells.len() - width - 2]).filter(|&steps| steps != u32::MAX).map(u64::from)
}

/// The least cost from the top left to the bottom right, by a binary heap over a flat array.
fn heap_distance(grid: &Grid<u8>, cost: impl Fn(u8, u8) -> u32) -> Option<u64> {
    let ((cells, width), (mut best, _)) =
        (bordered(grid, 0, |cell| cell), bordered(grid, 0, |_| u64::MAX));
    let mut heap = BinaryHeap::from([Reverse(width as u64 + 1)]);
    best[width + 1] = 0;
    while let Some(Reverse(entry)) = heap.pop() {
        let (so_far, at) = (entry >> 24, entry as usize % (1 << 24));
        if at == cells.len() - width - 2 {
            return Some(so_far);
        }
        if so_far > best[at] {
            continue;
        }
        for to in [at - width, at + 1, at + width, at - 1] {
            let offer = so_far + u64::from(cost(cells[at], cells[to]));
            if offer < best[to] {
                best[to] = offer;
                heap.push(Reverse(offer << 24 | to as u64));
            }
        }
    }
    None
}

/// How many patches of equal cells there are.
fn count_patches(grid: &Grid<u8>) -> Option<u64> {
    let ((mut cells, width), mut stack, mut count) =
        (bordered(grid, 0, |cell| cell), Vec::new(), 0);
    for first in 0..cells.len() {
        let kind = std::mem::take(&mut cells[first]);
        stack.extend((kind != 0).then_some(first));
        count += u64::from(kind != 0);
        while let Some(at) = stack.pop() {
            for to in [at - width, at + 1, at + width, at - 1] {
                if cells[to] == kind {
                    cells[to] = 0;
                    stack.push(to);
                }
            }
        }
    }
    Some(count)
}

/// A cell's four neighbours on a square map whose opposite edges are joined.
#[inline(always)]
fn round(side: usize, (row, col): (usize, usize)) -> [(usize, usize); 4] {
    let back = |at: usize| if at == 0 { side - 1 } else { at - 1 };
    let on = |at: usize| if at == side - 1 { 0 } else { at + 1 };
    [(back(row), col), (row, on(col)), (on(row), col), (row, back(col))]
}

/// The size of the top left region on such a map.
fn flood_round(grid: &Grid<u8>) -> Option<u64> {
    let (side, mut stack, mut size) = (grid.rows(), vec![(0, 0)], 0);
    let mut is_shut: Vec<bool> = grid.cells().iter().map(|&cell| cell == b'#').collect();
    is_shut[0] = true;
    while let Some(at) = stack.pop() {
        size += 1;
        for (row, col) in round(side, at) {
            if !is_shut[row * side + col] {
                is_shut[row * side + col] = true;
                stack.push((row, col));
            }
        }
    }
    Some(size)
}

/// The steps from the top left to the middle of such a map, once a queue has given every cell its own.
fn distances_round(grid: &Grid<u8>) -> Option<u64> {
    let (side, cells, mut queue) = (grid.rows(), grid.cells(), VecDeque::from([(0, 0)]));
    let mut distances = vec![u32::MAX; cells.len()];
    distances[0] = 0;
    while let Some(at) = queue.pop_front() {
        let further = distances[at.0 * side + at.1] + 1;
        for (row, col) in round(side, at) {
            if distances[row * side + col] == u32::MAX && cells[row * side + col] != b'#' {
                distances[row * side + col] = further;
                queue.push_back((row, col));
            }
        }
    }
    Some(distances[side / 2 * (side + 1)]).filter(|&steps| steps != u32::MAX).map(u64::from)
}

pub fn maps(table: &mut Table) {
    type Answer<'a> = &'a dyn Fn(&Grid<u8>) -> Option<u64>;
    let mut race = |name: &str, grids: &[Grid<u8>], ours: Answer<'_>, theirs: Answer<'_>| {
        table.race(
            format!("`walk` {name} {}²", grids[0].rows()),
            grids.len(),
            &mut || total(grids, ours),
            &mut [("hand-written", &mut || total(grids, theirs))],
        );
    };
    let far = |map: Map<'_>, grid: &Grid<u8>| {
        map.distances_from(CORNER).unwrap().get(grid.bottom_right())
    };
    let across = |map: Map<'_>, grid: &Grid<u8>| map.distance(CORNER, grid.bottom_right()).unwrap();
    let field = |grid: &Grid<u8>| Map::new(grid, |_| true);

    let terrain = several(200, 200_000, |rng| maps::scattered(rng, 200, 20));
    race(
        "distance map, eight ways",
        &terrain,
        &|grid| far(Map::new(grid, |&cell| cell != b'#').eight_ways().cut_corners(), grid),
        &|grid| queue_distances::<_, false>(grid, Offset::KING, |_, _| true),
    );
    race(
        "flood fill, wrapping",
        &terrain,
        &|grid| {
            Some(Map::new(grid, |&cell| cell != b'#').wrapping().flood(CORNER).unwrap().len() as u64)
        },
        &flood_round,
    );
    race(
        "distance map, wrapping",
        &terrain,
        &|grid| {
            let map = Map::new(grid, |&cell| cell != b'#').wrapping();
            map.distances_from(CORNER).unwrap().get(Pos::new(100, 100))
        },
        &distances_round,
    );
    let heights = several(200, 200_000, |rng| maps::costs(rng, 200));
    let climbs = |from: u8, to: u8| to <= from + 6;
    race(
        "distance map, `passable`",
        &heights,
        &|grid| far(field(grid).passable(|from, to| climbs(grid[from], grid[to])), grid),
        &|grid| queue_distances::<_, false>(grid, Offset::ORTHOGONAL, climbs),
    );
    race(
        "`passable` through a maze",
        &several(201, 200_000, |rng| maps::maze(rng, 201, 1)),
        &|grid| {
            let map = Map::new(grid, |&cell| cell != b'#');
            across(map.passable(|from, to| climbs(grid[from], grid[to])), grid)
        },
        &|grid| queue_distances::<_, true>(grid, Offset::ORTHOGONAL, climbs),
    );
    let weight = |cell: u8| u32::from(cell).pow(6);
    race(
        "weights to 9⁶,",
        &heights,
        &|grid| across(field(grid).weights(|pos| weight(grid[pos])), grid),
        &|grid| heap_distance(grid, |_, to| weight(to)),
    );
    let effort = |from: u8, to: u8| 1 + u32::from(from.abs_diff(to));
    race(
        "`step_cost`",
        &heights,
        &|grid| across(field(grid).step_cost(|from, to| effort(grid[from], grid[to])), grid),
        &|grid| heap_distance(grid, effort),
    );
    race(
        "regions of equal cells",
        &several(200, 200_000, |rng| Grid::from_fn(200, 200, |_| rng.u8(1..=2))),
        &|grid| {
            Some(field(grid).passable(|from, to| grid[from] == grid[to]).regions().count() as u64)
        },
        &count_patches,
    );
    table.mean("maps under other rules", &[1.0]);
}
