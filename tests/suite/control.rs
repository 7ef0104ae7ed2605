//! Budgets, statistics, progress, and searches that go wrong.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use fastrand::Rng;
use gridseek::{Astar, Bfs, Dfs, Layered, ReplayError, Rules, Search, SearchError, Slot};

use crate::graphs::Graph;
use crate::{for_seeds, pick, resumed};

pub fn endless() -> Search<impl Rules<u64, Move = usize>, u64> {
    Search::from_successors(0_u64, |&n| [n + 1], |_| false)
}

/// Runs the body with `$run` bound to a run of the search on each engine in turn.
macro_rules! on_every_engine {
    ($search:expr, |$run:ident| $body:expr) => {{
        on_every_engine!(@one $search.run(Bfs::new()), $run, $body);
        on_every_engine!(@one $search.run(Dfs::new()), $run, $body);
        on_every_engine!(@one $search.run(Astar::new()), $run, $body);
        on_every_engine!(@one $search.still().run(Layered::new()), $run, $body);
    }};
    (@one $start:expr, $run:ident, $body:expr) => {{
        let mut $run = $start;
        $body;
    }};
}

pub(crate) use on_every_engine;

#[test]
fn the_error_names_the_budget_that_ran_out() {
    on_every_engine!(endless().max_expansions(5000), |run| {
        assert_eq!(run.solve(), Err(SearchError::OutOfExpansions { limit: 5000 }));
        assert_eq!(run.stats().expansions, 5000);
    });
    let limit = Duration::from_millis(2);
    on_every_engine!(endless().timeout(limit), |run| assert_eq!(
        run.solve(),
        Err(SearchError::OutOfTime { limit })
    ));
    on_every_engine!(endless().max_memory(1 << 20), |run| {
        assert_eq!(run.solve(), Err(SearchError::OutOfMemory { limit: 1 << 20 }));
        assert!(run.stats().memory < 3 << 19, "{:?}", run.stats());
    });
}

#[test]
fn a_budget_that_is_just_enough_is_enough() {
    let search =
        |goal| Search::from_successors(0, |&n| (n < 5).then_some(n + 1), move |&n| n == goal);
    assert!(search(0).max_expansions(0).dfs().unwrap().is_some());
    assert!(search(5).max_expansions(5).bfs().unwrap().is_some());
    assert!(search(5).max_expansions(5).astar().unwrap().is_some());
    assert_eq!(search(9).max_expansions(6).bfs(), Ok(None));
    assert_eq!(search(9).max_expansions(6).astar(), Ok(None));
    assert!(search(9).max_expansions(5).bfs().is_err());
}

#[test]
fn resuming_gets_on_however_short_the_timeout() {
    on_every_engine!(
        Search::from_successors(0, |&n| [n + 1], |&n| n == 300).timeout(Duration::ZERO),
        |run| {
            assert_eq!((0..10_000).find_map(|_| run.solve().ok()).unwrap().unwrap().len(), 300);
        }
    );
}

#[test]
fn another_thread_cancels() {
    let flag = Arc::new(AtomicBool::new(false));
    on_every_engine!(endless().cancel_on(flag.clone()), |run| {
        flag.store(false, Ordering::Relaxed);
        let cancel =
            |_| std::thread::scope(|scope| _ = scope.spawn(|| flag.store(true, Ordering::Relaxed)));
        assert_eq!(run.solve_with_progress(cancel), Err(SearchError::Cancelled));
    });
}

#[test]
fn progress_is_reported_as_the_search_goes() {
    on_every_engine!(endless().max_expansions(50_000), |run| {
        let mut seen = Vec::new();
        assert!(run.solve_with_progress(|stats| seen.push(stats.expansions)).is_err());
        assert!(seen.len() > 10 && seen.is_sorted() && seen.last() == Some(&50_000));
    });
}

#[test]
fn the_closest_state_is_there_after_any_outcome() {
    let search = || {
        Search::from_successors(0_u64, |&n| (n < 30).then_some(n + 1), |_| false)
            .lower_bound(|&n| n.abs_diff(20) + 1)
    };
    on_every_engine!(search(), |run| {
        assert_eq!(run.closest().unwrap().states(), [0]);
        assert_eq!(run.solve(), Ok(None));
        assert_eq!(run.closest().unwrap().states(), Vec::from_iter(0..=20));
    });
    on_every_engine!(search().max_expansions(7), |run| {
        assert!(run.solve().is_err());
        assert_eq!(run.closest().unwrap().end(), &7);
    });
}

#[test]
fn statistics_tell_whether_a_bound_cut_anything_off() {
    let graph = Graph::of(5, &[(0, 1, 2), (1, 2, 2), (2, 3, 2)]);
    macro_rules! cut_off {
        ($search:expr, $engine:expr) => {{
            let mut run = $search.run($engine);
            assert_eq!(run.solve(), Ok(None));
            run.stats().cut_off
        }};
    }
    for (moves, cost, cut) in [(2, 5, true), (4, 6, false)] {
        assert_eq!(cut_off!(graph.search().within_moves(moves), Bfs::new()), cut);
        assert_eq!(cut_off!(graph.search().within_moves(moves).still(), Layered::new()), cut);
        assert_eq!(cut_off!(graph.search().within_moves(moves), Dfs::new()), cut);
        assert_eq!(cut_off!(graph.search().within_cost(cost), Dfs::new()), cut);
        assert_eq!(cut_off!(graph.search().within_cost(cost), Astar::new()), cut);
    }
}

#[test]
fn a_panic_in_the_rules_spoils_neither_the_run_nor_the_engine() {
    let armed = Cell::new(true);
    let next = |&n: &u32| {
        assert!(n != 700 || !armed.replace(false), "the user's bug");
        [n + 1, n + 2]
    };
    let search = || Search::from_successors(0, next, |&n| n == 1000);
    on_every_engine!(search(), |run| {
        armed.set(true);
        assert!(catch_unwind(AssertUnwindSafe(|| run.solve())).is_err());
        assert_eq!(run.solve().unwrap().unwrap().len(), 500);
    });
    let mut engine = Bfs::new();
    armed.set(true);
    assert!(catch_unwind(AssertUnwindSafe(|| search().run(&mut engine).solve())).is_err());
    assert_eq!(search().run(&mut engine).solve().unwrap().unwrap().len(), 500);
}

#[test]
fn rules_that_change_their_mind_are_an_error() {
    let calls = Cell::new(0);
    let search = Search::from_successors(0, |_| [calls.replace(calls.get() + 1) + 1], |&n| n == 1);
    assert_eq!(search.bfs(), Err(SearchError::UnsteadyRules));
}

#[test]
fn replay_names_the_first_fault() {
    let graph = Graph::of(3, &[(0, 1, 4), (1, 2, 4)]);
    assert_eq!(graph.search().replay(&[0, 0]).unwrap().cost(), 8);
    assert_eq!(graph.search().replay(&[0, 1, 0]), Err(ReplayError::Illegal { index: 1 }));
    assert_eq!(graph.search().replay(&[0]), Err(ReplayError::Unfinished { moves: 1 }));
    assert_eq!(
        graph.search().within_moves(1).replay(&[0, 0]),
        Err(ReplayError::BeyondBound { index: 1 })
    );
    assert_eq!(
        graph.search().within_cost(3).replay(&[0, 0]),
        Err(ReplayError::BeyondBound { index: 0 })
    );
    assert_eq!(graph.search().also_from([1]).replay(&[0]).unwrap().states(), [1, 2]);
}

#[test]
fn public_types_cross_threads_and_errors_fit_anyhow() {
    use gridseek::puzzles::{marble, moving_maze};
    use gridseek::{hazards, walk};
    fn shared<T: Send + Sync + std::fmt::Debug>() {}
    shared::<(
        marble::Board,
        moving_maze::Maze,
        walk::Map<'_>,
        hazards::Hazards<'_>,
        hazards::Trip<'_>,
        gridseek::render::Scene,
    )>();
    shared::<(
        gridseek::Run<&Graph, usize, Astar<usize>>,
        gridseek::Reachable<&Graph, usize>,
        gridseek::Analysis<&Graph, usize>,
    )>();
    let fail = || anyhow::Ok(endless().max_expansions(1).bfs()?);
    assert!(fail().unwrap_err().is::<SearchError>());
}

#[test]
fn a_run_can_own_its_world() {
    use gridseek::puzzles::{marble::Board, moving_maze::Maze};
    let (board, maze): (Board, Maze) = ("B#R\n#O.".parse().unwrap(), ".#".parse().unwrap());
    let (marbles, runner) = (board.start(), maze.start());
    let mut tilting = Search::shared(Arc::new(board), marbles).run(Bfs::new());
    let mut running = Search::shared(Arc::new(maze), runner).run(Layered::new());
    let lengths = std::thread::spawn(move || {
        (tilting.solve().unwrap().unwrap().len(), running.solve().unwrap().unwrap().len())
    });
    assert_eq!(lengths.join().unwrap(), (2, 2));
}

#[test]
fn the_closest_state_is_there_while_a_reused_array_is_cleared() {
    let mut engine = Astar::new();
    for _ in 0..2 {
        let search = Search::from_successors(0, |&n| [n + 1], |&n| n == 9000)
            .lower_bound(|&n| 9000 - n as u64)
            .slots(|&n| Slot::new(n, 500_000));
        let mut run = search.max_expansions(1).run(&mut engine);
        let mut before = 0;
        while run.solve().is_err() {
            // A call that expands nothing was spent on the index.
            if std::mem::replace(&mut before, run.stats().expansions) == before {
                assert_eq!(run.closest().unwrap().len() as u64, before);
            }
        }
    }
}

#[test]
fn astar_asks_for_bounds_and_slots_in_step_with_its_expansions() {
    let (bounds, slots) = (Cell::new(0), Cell::new(0));
    let count = |calls: &Cell<u64>| calls.set(calls.get() + 1);
    let next = |state: &Vec<u64>| [0, 1].map(|bit| vec![2 * state[0] + bit; 100]);
    let search = Search::from_successors(vec![1], next, |_| false)
        .lower_bound(|_| (count(&bounds), 0).1)
        .slots(|state| (count(&slots), Slot::new(state[0] as usize * 7919 % (1 << 20), 1 << 20)).1);
    let mut run = search.max_expansions(5).run(Astar::new());
    for _ in 0..3000 {
        bounds.set(0);
        assert!(run.solve().is_err() && bounds.get() <= 10);
    }
    assert!(slots.get() < 12 * run.stats().states as u64);
}

#[test]
fn a_panic_in_the_rules_leaves_only_real_states() {
    let next = |&n: &u32| {
        assert!(n != 20, "the user's bug");
        [2 * n + 1, 2 * n + 2]
    };
    let search = Search::from_successors(0, next, |_| false).slots(|&n| Slot::new(n as usize, 100));
    let mut run = search.lower_bound(|&n| n.abs_diff(10).into()).run(Bfs::new());
    assert!(catch_unwind(AssertUnwindSafe(|| run.solve())).is_err());
    assert!(run.stats().states <= 41);
    assert_eq!(run.closest().unwrap().states(), [0, 1, 4, 10]);
}

#[test]
fn dfs_retraces_its_best_route_before_it_takes_an_equal_goal_in_every_build() {
    let next = |&at: &u32| match at {
        0 => [(1000, 6)].into_iter().chain((1..200).map(|to| (to, 1))).collect(),
        1 => vec![(1001, 5)],
        _ => vec![],
    };
    let bound = |&at: &u32| match at {
        0 => 5,
        1000.. => 0,
        _ => 4,
    };
    let found = Search::from_weighted(0, next, |&at| at >= 1000).lower_bound(bound).dfs();
    assert_eq!(found.unwrap().unwrap().states(), [0, 1, 1001]);
}

#[test]
fn pausing_dfs_changes_no_statistic_where_costs_overflow() {
    for_seeds(3000, |rng| {
        let edge =
            |rng: &mut Rng| (rng.usize(..3), pick(rng, &[1, 1, 2, u64::MAX - 6, u64::MAX - 1]));
        let edges = [0; 3].map(|_| [0; 4].map(|_| edge(rng)));
        let (bounds, most) = ([0; 3].map(|_| rng.u64(..11)), rng.bool().then_some(u64::MAX - 1));
        let solved = |pause| {
            let search = Search::from_weighted(0, |&at: &usize| edges[at], |_| false);
            let search = search.lower_bound(|&at| bounds[at]).max_expansions(pause);
            let mut run = most.into_iter().fold(search, Search::within_cost).run(Dfs::new());
            assert_eq!(resumed(|| run.solve()), Ok(None));
            (run.stats().expansions, run.stats().cut_off)
        };
        assert_eq!(solved(1), solved(u64::MAX));
    });
}
