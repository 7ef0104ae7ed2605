//! Puzzles with no slots, against `pathfinding`.

use fastrand::Rng;
use gridseek::{Dir, Grid, Pos, Search, State};

use crate::engines::{race_astar, race_bfs};
use crate::table::{Table, total};
use crate::worlds::{gathered, lazily};
use crate::{fifteen, maps, ricochet, rush_hour, sokoban};

/// The 15-puzzle as most people first write it: an array of tiles, and Manhattan distance.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Tiles([u8; 16]);

impl State for Tiles {
    type Move = Dir;

    fn moves(&self, (): &()) -> impl IntoIterator<Item = Dir> {
        Dir::ALL
    }

    fn apply(&self, (): &(), dir: Dir) -> Option<Self> {
        let (blank, mut tiles) = (self.0.iter().position(|&tile| tile == 0)?, self.0);
        let to = Pos::new(blank as i32 / 4, blank as i32 % 4) + dir;
        ((0..4).contains(&to.row) && (0..4).contains(&to.col))
            .then(|| tiles.swap(blank, (to.row * 4 + to.col) as usize))?;
        Some(Self(tiles))
    }

    fn is_goal(&self, (): &()) -> bool {
        self.0 == std::array::from_fn(|cell| cell as u8)
    }

    fn lower_bound(&self, (): &()) -> u64 {
        let away = |(&tile, cell): (&u8, u8)| {
            if tile == 0 {
                0
            } else {
                (tile / 4).abs_diff(cell / 4) + (tile % 4).abs_diff(cell % 4)
            }
        };
        self.0.iter().zip(0..).map(away).sum::<u8>().into()
    }
}

/// A position that many moves from the goal, along a random route that never turns back.
fn scramble(rng: &mut Rng, moves: usize) -> ((), Tiles) {
    let mut route = vec![Tiles(std::array::from_fn(|cell| cell as u8))];
    while route.len() <= moves {
        let next = route[route.len() - 1].apply(&(), Dir::ALL[rng.usize(..4)]);
        route.extend(next.filter(|next| route.len() < 2 || *next != route[route.len() - 2]));
    }
    ((), route[moves])
}

fn scrambles(moves: usize, count: usize) -> Vec<((), Tiles)> {
    let mut rng = Rng::with_seed(moves as u64);
    (0..count).map(|_| scramble(&mut rng, moves)).collect()
}

pub fn scrambled_lines(moves: usize, count: usize) -> Vec<String> {
    let line = |(_, tiles): ((), Tiles)| tiles.0.map(|tile| tile.to_string()).join(" ");
    scrambles(moves, count).into_iter().map(line).collect()
}

/// Random puzzles, of those that `bfs` ends within this range of states.
fn sized<W, S: State<W>>(
    states: std::ops::Range<usize>,
    count: usize,
    mut make: impl FnMut(&mut Rng) -> Option<(W, S)>,
) -> Vec<(W, S)> {
    let mut rng = Rng::with_seed(states.start as u64);
    let fits = |(world, start): &(W, S)| {
        let mut run = Search::new(world, start.clone())
            .max_expansions(states.end as u64)
            .run(gridseek::Bfs::new());
        run.solve().is_ok() && states.contains(&run.stats().states)
    };
    std::iter::repeat_with(|| make(&mut rng)).flatten().filter(fits).take(count).collect()
}

fn sprinkled(rng: &mut Rng, side: usize, pieces: &str) -> Grid<u8> {
    let mut grid = Grid::new(side, side, b' ');
    grid.cells_mut()[..pieces.len()].copy_from_slice(pieces.as_bytes());
    rng.shuffle(grid.cells_mut());
    grid
}

fn robots(rng: &mut Rng, side: usize) -> Option<(ricochet::Floor, ricochet::Robots)> {
    let floor = sprinkled(rng, side, &("1234X".to_string() + &"W".repeat(side * side / 12)));
    let (floor, start, _) =
        ricochet::parse(&format!("4 {side} {side} 0\n{}", maps::text(&floor).replace(' ', ".")))
            .ok()?;
    Some((floor, start))
}

pub fn traffic_text(rng: &mut Rng) -> String {
    let mut cells = *b"............AA...x..................";
    for vehicle in b'B'..=b'P' {
        let (step, first) = ([1, 6][rng.usize(..2)], rng.usize(..30));
        if (step == 6 || first % 6 < 5) && cells[first] == b'.' && cells[first + step] == b'.' {
            (cells[first], cells[first + step]) = (vehicle, vehicle);
        }
    }
    cells.map(char::from).iter().collect()
}

fn traffic(rng: &mut Rng) -> Option<(rush_hour::Lot, rush_hour::Traffic)> {
    rush_hour::parse(&traffic_text(rng)).ok()
}

fn warehouse(
    rng: &mut Rng,
    side: usize,
    boxes: usize,
) -> Option<(sokoban::Warehouse, sokoban::Position)> {
    let floor =
        sprinkled(rng, side, &("@".to_string() + &"$.".repeat(boxes) + &"#".repeat(side / 2)));
    sokoban::parse(&maps::text(&floor.pad(1, b' ').ok()?)).ok()
}

pub fn race(table: &mut Table) {
    for (name, states, moves, count) in [
        ("10⁴", 7_000..20_000, 12, 10),
        ("10⁶", 700_000..2_000_000, 19, 1),
        ("10⁷", 7_000_000..14_000_000, 22, 1),
    ] {
        let cases = sized(states, count, |rng| Some(scramble(rng, moves)));
        race_bfs(
            table,
            &format!("`bfs` sliding tiles, {name} states"),
            &cases,
            gathered::<_, _, 4>,
        );
    }
    for (moves, count) in [(32, 50), (56, 10)] {
        race_astar(
            table,
            &format!("`astar` sliding tiles, {moves} moves deep"),
            &scrambles(moves, count),
            gathered::<_, _, 4>,
        );
    }
    race_bfs(
        table,
        "`bfs` sliding robots, 10⁴ states",
        &sized(7_000..20_000, 10, |rng| robots(rng, 10)),
        gathered::<_, _, 16>,
    );
    race_bfs(
        table,
        "`bfs` sliding robots, 10⁶ states",
        &sized(500_000..2_000_000, 1, |rng| robots(rng, 20)),
        gathered::<_, _, 16>,
    );
    race_bfs(
        table,
        "`bfs` Rush Hour, 10⁴ states",
        &sized(7_000..20_000, 10, traffic),
        gathered::<_, _, 48>,
    );
    race_astar(
        table,
        "`astar` Rush Hour, 10⁵ states",
        &sized(50_000..200_000, 2, traffic),
        gathered::<_, _, 48>,
    );
    race_bfs(
        table,
        "`bfs` Sokoban, 10⁴ states",
        &sized(5_000..20_000, 10, |rng| warehouse(rng, 5, 2)),
        gathered::<_, _, 4>,
    );
    let large = sized(500_000..3_000_000, 1, |rng| warehouse(rng, 6, 4));
    race_bfs(table, "`bfs` Sokoban, 10⁶ states", &large, gathered::<_, _, 4>);
    race_astar(table, "`astar` Sokoban, 10⁶ states", &large, gathered::<_, _, 4>);
    table.mean("hashed", &[2.0]);
}

/// Races `dfs` on a sliding puzzle.
fn race_dfs<W, S: State<W> + Copy>(table: &mut Table, name: &str, world: &W, starts: &[S]) {
    let ours = |&start: &S| Some(Search::new(world, start).dfs().unwrap()?.cost());
    let theirs = |start: &S| {
        let found = pathfinding::prelude::idastar(
            start,
            |state| lazily::<_, _, 4>(world, state),
            |state| state.lower_bound(world),
            |state| state.is_goal(world),
        );
        Some(found?.1)
    };
    table.race(
        name,
        starts.len(),
        &mut || total(starts, ours),
        &mut [("pathfinding", &mut || total(starts, theirs))],
    );
}

pub fn dfs(table: &mut Table) {
    let bounds = fifteen::Bounds::new();
    for (moves, count) in [(24, 1000), (44, 200), (70, 50)] {
        let lines = scrambled_lines(moves, count);
        let starts: Vec<_> =
            lines.iter().map(|line| fifteen::Tiles::parse(line).unwrap()).collect();
        race_dfs(table, &format!("`dfs` 15-puzzle, {moves} moves deep"), &bounds, &starts);
    }
    table.mean("`dfs`", &[10.0]);
    for (moves, count) in [(24, 300), (44, 40)] {
        let starts: Vec<_> = scrambles(moves, count).into_iter().map(|((), tiles)| tiles).collect();
        race_dfs(table, &format!("`dfs` tiles in an array, {moves} moves deep"), &(), &starts);
    }
    table.mean("`dfs` without `wasted_after`", &[]);
}
