//! The four engines against a table of cases, brute force, and the traps of their design.

use gridseek::{Astar, Bfs, Dfs, Dir, Grid, Layered, Move, Pos, Search, SearchError, Slot, State};

use crate::graphs::{BY_COST, BY_MOVES, Graph, Slots, every_engine};
use crate::{for_seeds, pick};

const MAX: u64 = u64::MAX;

#[test]
fn table_of_cases_on_every_engine() {
    // The graph, its fewest moves and its least cost.
    let cases = [
        ("start is the goal", Graph::of(1, &[]), Some((0, 0))),
        ("no way", Graph::of(3, &[(0, 1, 1), (1, 0, 1)]), None),
        ("a loop of free moves", Graph::of(4, &[(0, 1, 0), (1, 2, 0), (2, 0, 0)]), None),
        ("free moves to the goal", Graph::of(3, &[(0, 0, 0), (0, 1, 0), (1, 2, 0)]), Some((2, 0))),
        ("short is dear", Graph::of(3, &[(0, 2, 9), (0, 1, 1), (1, 2, 1)]), Some((1, 2))),
        ("two moves, one result", Graph::of(2, &[(0, 1, 5), (0, 1, 3)]), Some((1, 3))),
        (
            "the dearest cost that fits",
            Graph::of(4, &[(0, 1, MAX), (1, 2, 1), (2, 3, 0), (0, 3, MAX)]),
            Some((1, MAX)),
        ),
        (
            "an overflow that leads nowhere",
            Graph::of(4, &[(0, 1, MAX), (1, 2, MAX), (2, 0, 1)]),
            None,
        ),
        ("no start", Graph { starts: vec![], ..Graph::of(1, &[]) }, None),
        (
            "the second start is nearer",
            Graph { starts: vec![0, 1], ..Graph::of(3, &[(0, 1, 1), (1, 2, 1)]) },
            Some((1, 1)),
        ),
        (
            "an inconsistent bound",
            Graph {
                bounds: vec![0, 4, 0, 0],
                ..Graph::of(4, &[(0, 1, 1), (0, 2, 3), (1, 2, 1), (2, 3, 3)])
            },
            Some((2, 5)),
        ),
    ];
    for (name, mut graph, expected) in cases {
        for slots in [Slots::None, Slots::All(4), Slots::Some(4), Slots::All(usize::MAX)] {
            graph.slots = slots;
            for engine in BY_MOVES {
                assert_eq!(
                    engine(graph.search()).unwrap().map(|found| found.len()),
                    expected.map(|both| both.0),
                    "{name}"
                );
            }
            for engine in BY_COST {
                assert_eq!(
                    engine(graph.search()).unwrap().map(|found| found.cost()),
                    expected.map(|both| both.1),
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn a_cost_that_does_not_fit_is_an_error() {
    let graph = Graph::of(3, &[(0, 1, MAX), (1, 2, 1)]);
    for engine in every_engine() {
        assert_eq!(engine(graph.search()), Err(SearchError::CostOverflow));
    }
    for engine in BY_COST {
        assert_eq!(engine(graph.search().within_cost(MAX)), Ok(None));
    }
}

fn check_against_brute_force(graph: &Graph, moves: Option<u64>, cost: Option<u64>) {
    let search = || {
        let search = moves.into_iter().fold(graph.search(), Search::within_moves);
        cost.into_iter().fold(search, Search::within_cost)
    };
    let mut by_moves = graph.best_by_moves();
    by_moves.truncate(moves.map_or(usize::MAX, |moves| moves as usize + 1));
    let fewest = by_moves.iter().position(Option::is_some);
    let least =
        by_moves.pop().unwrap().filter(|&least| cost.is_none_or(|cost| least <= cost.into()));
    for (number, engine) in every_engine().enumerate() {
        let (counts_moves, is_astar) = (number < 2, number == 3);
        match engine(search()) {
            Err(SearchError::UnsupportedBound { .. }) => {
                assert!(counts_moves && cost.is_some() || is_astar && moves.is_some())
            }
            Err(SearchError::CostOverflow) if counts_moves => assert!(fewest > Some(1)),
            Err(error) => {
                assert!(error == SearchError::CostOverflow && least > Some(MAX.into()), "{error}")
            }
            Ok(found) => {
                if counts_moves {
                    assert_eq!(found.as_ref().map(|found| found.len()), fewest);
                } else {
                    assert_eq!(
                        found.as_ref().map(|found| found.cost().into()),
                        least,
                        "engine {number}"
                    );
                }
                if let Some(found) = found {
                    graph.check_route(&found);
                    assert_eq!(search().replay(found.moves()).map(|_| ()), Ok(()));
                }
            }
        }
    }
}

#[test]
fn small_random_graphs_agree_with_brute_force() {
    for_seeds(12_000, |rng| {
        let graph = Graph::random(rng, 14);
        let least =
            graph.best_by_moves().pop().unwrap().map_or(5, |least| least.min(MAX.into()) as u64);
        let cost = pick(rng, &[0, least.saturating_sub(1), least, least.saturating_add(3), MAX]);
        for moves in [None, Some(rng.u64(..6))] {
            check_against_brute_force(&graph, moves, None);
            check_against_brute_force(&graph, moves, Some(cost));
        }
    });
}

#[test]
fn large_random_graphs_agree_with_brute_force() {
    for_seeds(150, |rng| {
        let graph = Graph::random(rng, 1500);
        check_against_brute_force(&graph, None, None);
        check_against_brute_force(&graph, Some(rng.u64(..30)), None);
    });
}

#[test]
fn pausing_and_reusing_memory_change_no_solution() {
    let mut engines = (Bfs::new(), Dfs::new(), Astar::new(), Layered::new());
    for_seeds(600, |rng| {
        let (most, step) = (pick(rng, &[20, 20, 900]), rng.u64(1..9));
        let graph = Graph::random(rng, most);
        macro_rules! resumed {
            ($search:expr, $engine:expr) => {{
                let mut run = $search.max_expansions(step).run($engine);
                std::iter::repeat_with(|| run.solve())
                    .find(|outcome| !matches!(outcome, Err(SearchError::OutOfExpansions { .. })))
                    .unwrap()
            }};
        }
        assert_eq!(resumed!(graph.search(), &mut engines.0), graph.search().bfs());
        assert_eq!(resumed!(graph.search(), &mut engines.1), graph.search().dfs());
        assert_eq!(resumed!(graph.search(), &mut engines.2), graph.search().astar());
        assert_eq!(
            resumed!(graph.search().still(), &mut engines.3),
            graph.search().still().layered()
        );
    });
}

#[test]
fn slots_that_differ_in_a_shared_part_differ_however_the_rest_is_split() {
    for_seeds(200, |rng| {
        let [cells, a, b] = [(); 3].map(|()| rng.usize(1..20));
        let mut indices = Vec::new();
        for (cell, rest) in (0..cells).flat_map(|cell| (0..a * b).map(move |rest| (cell, rest))) {
            let cell = Slot::new(cell, cells);
            let whole = cell.and(0, 2).and(rest, a * b);
            let split = cell.and(1, 2).and(rest / b, a).and(rest % b, b);
            assert_eq!(whole.count(), split.count());
            indices.extend([whole.index(), split.index()]);
        }
        indices.sort_unstable();
        assert!(indices.into_iter().eq((0..cells * 2 * a * b).map(Some)));
    });
}

#[test]
fn slots_change_no_solution() {
    for_seeds(300, |rng| {
        let graph = Graph::random(rng, 600);
        let hashed = Graph { slots: Slots::None, ..graph.clone() };
        every_engine()
            .for_each(|engine| assert_eq!(engine(graph.search()), engine(hashed.search())));
    });
}

#[test]
fn closures_give_what_the_trait_gives() {
    for_seeds(500, |rng| {
        let graph = Graph::random(rng, 30);
        let (first, rest, is_goal) =
            (graph.starts[0], || graph.starts[1..].iter().copied(), |&at: &usize| graph.goals[at]);
        let weighted = || {
            Search::from_weighted(first, |&at| graph.edges[at].clone(), is_goal)
                .also_from(rest())
                .lower_bound(|&at| graph.bounds[at])
        };
        assert_eq!(weighted().slots(|&at| Slot::new(at, 30)).astar(), graph.search().astar());
        assert_eq!(weighted().dfs(), graph.search().dfs());
        let fewest = graph.best_by_moves().iter().position(Option::is_some);
        let plain = Search::from_successors(
            first,
            |&at| graph.edges[at].iter().map(|edge| edge.0),
            is_goal,
        );
        assert_eq!(plain.also_from(rest()).bfs().unwrap().map(|found| found.len()), fewest);
        let listed = Search::from_moves(
            first,
            0..5_usize,
            |&at, edge| Some(graph.edges[at].get(edge)?.0),
            is_goal,
        );
        assert_eq!(listed.also_from(rest()).dfs().unwrap().map(|found| found.len()), fewest);
    });
}

#[test]
fn dfs_crosses_a_long_corridor_in_linear_work() {
    let length = 200_000;
    for cost in [|_| 1, |at: u64| 1 + at * at % 1009] {
        let step = |&at: &u64| [(at + 1, cost(at)), (at.saturating_sub(1), 1)];
        let mut run = Search::from_weighted(0, step, |&at| at == length).run(Dfs::new());
        assert_eq!(run.solve().unwrap().unwrap().len() as u64, length);
        assert!(run.stats().expansions < 6 * length, "{:?}", run.stats());
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Slide(Dir);

impl Move for Slide {
    fn wasted_after(&self, previous: &Self) -> bool {
        self.0 == previous.0.opposite()
    }
}

#[test]
fn dfs_proves_the_two_by_four_sliding_puzzle_unsolvable() {
    let start = Grid::from_vec(2, 4, vec![0, 2, 1, 3, 4, 5, 6, 7]).unwrap();
    let slide = |tiles: &Grid<i32>, Slide(dir)| {
        let (blank, mut tiles) = (tiles.find(&0)?, tiles.clone());
        tiles.contains(blank + dir).then(|| tiles.swap(blank, blank + dir)).map(|()| tiles)
    };
    let manhattan = |tiles: &Grid<i32>| {
        tiles
            .iter()
            .filter(|(_, tile)| **tile > 0)
            .map(|(pos, tile)| pos.manhattan(Pos::new(tile / 4, tile % 4)))
            .sum()
    };
    let search = || {
        Search::from_moves(start.clone(), Dir::ALL.map(Slide), slide, |tiles| {
            tiles.cells().is_sorted()
        })
        .max_expansions(3_000_000)
    };
    assert_eq!(search().dfs(), Ok(None));
    assert_eq!(search().lower_bound(manhattan).dfs(), Ok(None));
}

#[test]
fn dfs_is_not_exponential_on_open_ground_with_a_walled_in_goal() {
    let grid = Grid::from_fn(40, 40, |pos| pos.chebyshev(Pos::new(35, 35)) != 1);
    let step = |&pos: &Pos, dir| Some(pos + dir).filter(|to| grid.get(to) == Some(&true));
    let search = Search::from_moves(Pos::new(0, 0), Dir::ALL, step, |&pos| pos == Pos::new(35, 35));
    assert_eq!(
        search.lower_bound(|pos| pos.manhattan(Pos::new(35, 35))).max_expansions(300_000).dfs(),
        Ok(None)
    );
}

#[test]
fn a_full_table_never_becomes_a_proof() {
    let ring = || {
        Search::from_successors(
            0_u32,
            |&at| [(at + 1) % 50_000, (at * 7) % 50_000],
            |&at| at == 49_999,
        )
    };
    let least = ring().bfs().unwrap().unwrap().cost();
    assert_eq!(ring().max_memory(20_000).dfs().unwrap().unwrap().cost(), least);
    assert_eq!(ring().max_memory(20_000).bfs(), Err(SearchError::OutOfMemory { limit: 20_000 }));
}

#[test]
fn reversing_a_step_is_not_pruned() {
    // The key is one step behind the start.
    let step =
        |&(col, key): &(i32, bool), dir: Dir| Some((col + dir.offset().col, key || col == -1));
    let search =
        Search::from_moves((0, false), [Dir::Left, Dir::Right], step, |&state| state == (1, true));
    assert_eq!(search.dfs().unwrap().unwrap().moves(), [Dir::Left, Dir::Right, Dir::Right]);
}

#[test]
fn a_state_with_a_vast_number_of_successors() {
    let fan = || {
        Search::from_successors(
            0_u32,
            |&at| if at == 0 { 1..100_000 } else { at + 1..(at + 2).min(100_001) },
            |&at| at == 100_000,
        )
    };
    for outcome in [
        fan().bfs(),
        fan().astar(),
        fan().dfs(),
        fan().slots(|&at| Slot::new(at as usize, 100_001)).bfs(),
    ] {
        assert_eq!(outcome.unwrap().unwrap().states(), [0, 99_999, 100_000]);
    }
}

struct Plain(Grid<()>);

impl State<Plain> for Pos {
    type Move = Dir;

    fn moves(&self, _: &Plain) -> impl IntoIterator<Item = Dir> {
        Dir::ALL
    }

    fn apply(&self, _: &Plain, dir: Dir) -> Option<Pos> {
        Some(*self + dir)
    }

    fn is_goal(&self, _: &Plain) -> bool {
        *self == Pos::new(-2, 4)
    }

    fn slot(&self, plain: &Plain) -> Option<Slot> {
        Some(plain.0.slot(self))
    }
}

#[test]
fn positions_off_the_grid_share_no_slot_and_big_maps_cost_what_is_visited() {
    for side in [3, 30_000] {
        let plain = Plain(Grid::new(side, side, ()));
        let mut run = Search::new(&plain, Pos::new(1, 1)).run(Bfs::new());
        assert_eq!(run.solve().unwrap().unwrap().len(), 6);
        assert!(run.stats().memory < 20_000);
    }
}

#[test]
#[cfg(debug_assertions)]
fn debug_builds_catch_two_states_in_one_slot() {
    use std::panic::catch_unwind;
    for count in [10, usize::MAX] {
        let search = || {
            Search::from_successors(0, |&n| [n + 1], |&n| n == 9)
                .slots(move |&n| Slot::new(n / 2, count))
        };
        assert!(
            catch_unwind(|| search().bfs()).is_err() && catch_unwind(|| search().dfs()).is_err()
        );
        assert!(
            catch_unwind(|| search().astar()).is_err()
                && catch_unwind(|| search().still().layered()).is_err()
        );
    }
}

#[test]
fn a_bound_on_moves_that_is_never_met_costs_dfs_nothing() {
    let mut rng = fastrand::Rng::with_seed(1);
    let grid = Grid::from_fn(30, 30, |_| rng.u64(1..10));
    let onward = |&pos: &Pos| grid.neighbours4(pos).map(|to| (to, grid[to]));
    let search = Search::from_weighted(grid.top_left(), onward, |&pos| pos == grid.bottom_right());
    let [free, bounded] = [search.clone(), search.within_moves(1000)].map(|search| {
        let mut run = search.run(Dfs::new());
        (run.solve(), run.stats().expansions)
    });
    assert_eq!(free, bounded);
}
