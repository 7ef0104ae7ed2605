//! The general engines with slots, against `pathfinding`.

use fastrand::Rng;
use gridseek::walk::Map;
use gridseek::{Dir, Grid, Pos, Search, State, Timeline};
use pathfinding::prelude as peer;

use crate::maps::{self, is_open, several};
use crate::table::{Table, total};
use crate::worlds::{
    Adjacent, Crossing, Schedule, Sifted, Terrain, Vault, lazily, peer_astar, peer_bfs,
};

const CORNER: Pos = Pos::new(0, 0);

/// Races `bfs` on worlds with their starts. The peer gets the successors from `onward`.
pub fn race_bfs<'w, W, S: State<W>, I: IntoIterator<Item = (S, u64)>>(
    table: &mut Table,
    name: &str,
    cases: &'w [(W, S)],
    onward: impl Fn(&'w W, &S) -> I,
) {
    let ours = |(world, start): &(W, S)| {
        Some(Search::new(world, start.clone()).bfs().unwrap()?.len() as u64)
    };
    let theirs = |(world, start): &'w (W, S)| peer_bfs(world, start, |state| onward(world, state));
    table.race(
        name,
        cases.len(),
        &mut || total(cases, ours),
        &mut [("pathfinding", &mut || total(cases, theirs))],
    );
}

/// As [`race_bfs`], for `astar`.
pub fn race_astar<'w, W, S: State<W>, I: IntoIterator<Item = (S, u64)>>(
    table: &mut Table,
    name: &str,
    cases: &'w [(W, S)],
    onward: impl Fn(&'w W, &S) -> I,
) {
    let ours =
        |(world, start): &(W, S)| Some(Search::new(world, start.clone()).astar().unwrap()?.cost());
    let theirs =
        |(world, start): &'w (W, S)| peer_astar(world, start, |state| onward(world, state));
    table.race(
        name,
        cases.len(),
        &mut || total(cases, ours),
        &mut [("pathfinding", &mut || total(cases, theirs))],
    );
}

pub fn bfs(table: &mut Table) {
    for side in [40, 200, 1000] {
        let grids = several(side, 400_000, |rng| maps::scattered(rng, side, 20));
        let cases: Vec<_> =
            grids.iter().map(|grid| (Terrain(grid, grid.bottom_right()), CORNER)).collect();
        race_bfs(table, &format!("`bfs` terrain {side}²"), &cases, lazily::<_, _, 4>);
    }
    for side in [20, 60, 200] {
        let vault = |rng: &mut Rng| {
            let mut grid = maps::scattered(rng, side, 20);
            b"ABCDEFABCDEFabcdef".iter().for_each(|&cell| grid[maps::random_pos(rng, side)] = cell);
            (Vault(grid), (CORNER, 0))
        };
        race_bfs(
            table,
            &format!("`bfs` keys and doors {side}²"),
            &several(side, 15_000, vault),
            lazily::<_, _, 4>,
        );
    }
    table.mean("`bfs` with slots", &[7.0]);

    let grids = several(200, 400_000, |rng| maps::scattered(rng, 200, 20));
    let onward = |grid, pos| {
        Dir::ALL.into_iter().map(move |dir| pos + dir).filter(move |&to| is_open(grid, to))
    };
    let theirs = &mut || {
        grids
            .iter()
            .filter_map(|grid| {
                peer::bfs(&CORNER, |&pos| onward(grid, pos), |&pos| pos == grid.bottom_right())
            })
            .map(|route| route.len() as u64)
            .sum()
    };
    let listed = |grid: &Grid<u8>| {
        let search = Search::from_moves(
            CORNER,
            Dir::ALL,
            |&pos, dir| is_open(grid, pos + dir).then_some(pos + dir),
            |&pos| pos == grid.bottom_right(),
        );
        Some(search.slots(|pos| grid.slot(pos)).bfs().unwrap()?.cost())
    };
    table.race(
        "`bfs` terrain 200², `from_moves`",
        grids.len(),
        &mut || total(&grids, listed),
        &mut [("pathfinding", theirs)],
    );
    let search = |grid| {
        Search::from_successors(
            CORNER,
            move |&pos| onward(grid, pos),
            move |&pos| pos == Grid::bottom_right(grid),
        )
    };
    let slotted = &mut || {
        grids
            .iter()
            .filter_map(|grid| search(grid).slots(|pos| grid.slot(pos)).bfs().unwrap())
            .map(|found| found.cost() + 1)
            .sum()
    };
    table.race(
        "`bfs` terrain 200², `from_successors`",
        grids.len(),
        slotted,
        &mut [("pathfinding", theirs)],
    );
    let hashed = &mut || {
        grids
            .iter()
            .filter_map(|grid| search(grid).bfs().unwrap())
            .map(|found| found.cost() + 1)
            .sum()
    };
    table.race("the same without slots", grids.len(), hashed, &mut [("pathfinding", theirs)]);
    table.mean("`bfs` by closures", &[]);
    bfs_written_otherwise(table, &grids);
}

/// Ways to write a `State` that the compiler finds harder than an array of moves and plain numbers.
fn bfs_written_otherwise(table: &mut Table, grids: &[Grid<u8>]) {
    let terrains = || grids.iter().map(|grid| Terrain(grid, grid.bottom_right()));
    let cases: Vec<_> = terrains().map(|terrain| (Sifted(terrain), CORNER)).collect();
    let name = "`bfs` terrain 200², moves by `map` and `filter`";
    race_bfs(table, name, &cases, |world, pos| lazily::<_, _, 4>(&world.0, pos));
    let cases: Vec<_> = terrains().map(|terrain| (Adjacent(terrain), CORNER)).collect();
    let name = "`bfs` terrain 200², moves by `neighbours4`";
    race_bfs(table, name, &cases, |world, pos| lazily::<_, _, 4>(&world.0, pos));
    let cases: Vec<_> =
        grids.iter().map(|grid| (Crossing::<false>(grid), (CORNER, Dir::Right))).collect();
    race_bfs(table, "`bfs` terrain 200², a `Dir` in the state", &cases, lazily::<_, _, 3>);
    table.mean("`bfs` with slots, written otherwise", &[]);
}

pub fn astar(table: &mut Table) {
    fn with_and_without<S, const N: usize>(
        table: &mut Table,
        name: &str,
        grids: &[Grid<u8>],
        start: S,
    ) where
        S: Copy + for<'a> State<Crossing<'a, false>> + for<'a> State<Crossing<'a, true>>,
    {
        let name = format!("`astar` {name} {}²", grids[0].rows());
        race_astar(
            table,
            &name,
            &grids.iter().map(|grid| (Crossing::<false>(grid), start)).collect::<Vec<_>>(),
            lazily::<_, _, N>,
        );
        race_astar(
            table,
            &format!("{name}, bound"),
            &grids.iter().map(|grid| (Crossing::<true>(grid), start)).collect::<Vec<_>>(),
            lazily::<_, _, N>,
        );
    }
    for side in [40, 200, 1000] {
        with_and_without::<_, 4>(
            table,
            "costs 1-9",
            &several(side, 200_000, |rng| maps::costs(rng, side)),
            CORNER,
        );
    }
    for side in [30, 140, 500] {
        with_and_without::<_, 3>(
            table,
            "turn costs",
            &several(side, 60_000, |rng| maps::scattered(rng, side, 20)),
            (CORNER, Dir::Right),
        );
    }
    for side in [20, 140, 300] {
        with_and_without::<_, 3>(
            table,
            "straight runs",
            &several(side, 20_000, |rng| maps::costs(rng, side)),
            (CORNER, Dir::Right, 0),
        );
    }
    table.mean("`astar` with slots", &[5.0]);
}

fn blinking(rng: &mut Rng, side: usize) -> Schedule {
    let walls = maps::scattered(rng, side, 10);
    let cell = |&cell: &u8| match rng.u8(..3) {
        _ if cell == b'#' => u32::MAX,
        0 => 0x1f_c07f >> rng.u8(..14) & 0x3fff,
        _ => 0,
    };
    Schedule { blocked: walls.map(cell), period: 14 }
}

fn patrolled(rng: &mut Rng, side: usize) -> Schedule {
    let mut blocked =
        maps::scattered(rng, side, 10).map(|&cell| if cell == b'#' { u32::MAX } else { 0 });
    for _ in 0..side * side / 10 {
        let (post, dir, beat) =
            (maps::random_pos(rng, side), Dir::ALL[rng.usize(..4)], [2, 3, 4, 6][rng.usize(..4)]);
        for tick in 0..24_i32 {
            let pos = blocked.wrap(post + dir * (tick % (2 * beat) - beat).abs());
            blocked[pos] |= 1 << tick;
        }
    }
    Schedule { blocked, period: 24 }
}

pub fn layered(table: &mut Table) {
    let ours = |world: &Schedule| Some(Search::new(world, CORNER).layered().unwrap()?.cost());
    let theirs = |world: &Schedule| {
        let frames: Vec<_> = (0..world.period).map(|tick| world.frame(tick)).collect();
        let onward = |&(pos, tick): &(Pos, u32)| {
            let later = if u64::from(tick) + 1 == world.period { 0 } else { tick + 1 };
            lazily::<_, _, 5>(&frames[tick as usize], &pos).map(move |(next, _)| (next, later))
        };
        Some(
            peer::bfs(&(CORNER, 0), onward, |&(pos, _)| pos == world.blocked.bottom_right())?.len()
                as u64
                - 1,
        )
    };
    for (name, make) in
        [("blinking cells", blinking as fn(&mut Rng, usize) -> _), ("patrols", patrolled)]
    {
        for side in [30, 100, 300] {
            let worlds = several(side, 40_000, |rng| make(rng, side));
            table.race(
                format!("`layered` {name} {side}²"),
                worlds.len(),
                &mut || total(&worlds, ours),
                &mut [("pathfinding", &mut || total(&worlds, theirs))],
            );
        }
    }
    table.mean("`layered` with slots", &[5.0]);
}

/// Searches so short that setting up is most of the work.
pub fn short(table: &mut Table) {
    let goals = [9_u32; 1000];
    let (next, weighted) = (|&n: &u32| [n + 1, n / 2], |&n: &u32| [(n + 1, 2_u64), (n / 2, 1)]);
    let ours =
        |&goal: &u32| Some(Search::from_successors(0, next, |&n| n == goal).bfs().unwrap()?.cost());
    let theirs = |&goal: &u32| Some(peer::bfs(&0, next, |&n| n == goal)?.len() as u64 - 1);
    table.race(
        "`bfs` ten states",
        goals.len(),
        &mut || total(&goals, ours),
        &mut [("pathfinding", &mut || total(&goals, theirs))],
    );
    let ours = |&goal: &u32| {
        Some(Search::from_weighted(0, weighted, |&n| n == goal).astar().unwrap()?.cost())
    };
    let theirs = |&goal: &u32| Some(peer::dijkstra(&0, weighted, |&n| n == goal)?.1);
    table.race(
        "`astar` ten states",
        goals.len(),
        &mut || total(&goals, ours),
        &mut [("pathfinding", &mut || total(&goals, theirs))],
    );
    let ours = |&goal: &u32| {
        Some(Search::from_weighted(0, weighted, |&n| n == goal).dfs().unwrap()?.cost())
    };
    let theirs = |&goal: &u32| Some(peer::idastar(&0, weighted, |_| 0, |&n| n == goal)?.1);
    table.race(
        "`dfs` ten states",
        goals.len(),
        &mut || total(&goals, ours),
        &mut [("pathfinding", &mut || total(&goals, theirs))],
    );
    let ours = |&goal: &u32| {
        Some(
            Search::from_ticks(0, gridseek::Cycle::every(1), |n, _| next(n), |&n| n == goal)
                .layered()
                .unwrap()?
                .cost(),
        )
    };
    let theirs = |&goal: &u32| {
        Some(
            peer::bfs(&(0, 0_u32), |(n, tick)| next(n).map(|n| (n, *tick)), |&(n, _)| n == goal)?
                .len() as u64
                - 1,
        )
    };
    table.race(
        "`layered` ten states",
        goals.len(),
        &mut || total(&goals, ours),
        &mut [("pathfinding", &mut || total(&goals, theirs))],
    );

    let mut rng = Rng::with_seed(1);
    let grid = maps::scattered(&mut rng, 4096, 10);
    let pairs = std::iter::repeat_with(|| maps::random_pos(&mut rng, 4000))
        .map(|from| (from, from + Dir::Down * 6 + Dir::Right * 5));
    let is_clear = |pos| grid.neighbours8(pos).chain([pos]).all(|pos| is_open(&grid, pos));
    let queries: Vec<_> =
        pairs.filter(|&(from, to)| is_clear(from) && is_clear(to)).take(1000).collect();
    let cases: Vec<_> = queries.iter().map(|&(from, to)| (Terrain(&grid, to), from)).collect();
    race_bfs(table, "`bfs` 11 steps on 4096²", &cases, lazily::<_, _, 4>);
    let map = Map::new(&grid, |&cell| cell != b'#');
    let ours = &mut || total(&queries, |&(from, to)| Some(map.route(from, to).unwrap()?.cost()));
    let theirs = |(world, from): &(Terrain<'_>, Pos)| {
        let onward = |pos: &Pos| lazily::<_, _, 4>(world, pos);
        Some(peer::astar(from, onward, |pos| pos.manhattan(world.1), |&pos| pos == world.1)?.1)
    };
    table.race(
        "`walk` 11 steps on a prepared 4096²",
        queries.len(),
        ours,
        &mut [("pathfinding", &mut || total(&cases, theirs))],
    );
    let map = map.octile();
    let ours = &mut || {
        total(&queries, |&(from, to)| {
            Some(crate::walking::rounded(map.route(from, to).unwrap()?.cost()))
        })
    };
    let theirs =
        &mut || total(&queries, |&(from, to)| crate::walking::peer_octile(&grid, from, to, false));
    table.race("the same, eight ways", queries.len(), ours, &mut [("pathfinding", theirs)]);
    table.mean("short searches", &[1.0]);
}
