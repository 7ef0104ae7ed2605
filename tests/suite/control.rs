//! Budgets, statistics, progress, and searches that go wrong.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use gridseek::{Astar, Bfs, Dfs, Layered, ReplayError, Rules, Search, SearchError, Slot};

use crate::graphs::Graph;

fn endless() -> Search<impl Rules<u64, Move = usize>, u64> {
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
fn memory_that_states_own_is_counted() {
    let (limit, largest) = (8 << 20, Cell::new(0));
    let grow = |text: &Vec<u8>| {
        largest.set(largest.get().max(text.len()));
        [text.repeat(2)]
    };
    on_every_engine!(Search::from_successors(vec![1], grow, |_| false).max_memory(limit), |run| {
        assert_eq!(run.solve(), Err(SearchError::OutOfMemory { limit }));
        assert!(largest.get() <= limit);
    });
    on_every_engine!(
        Search::from_successors(vec![0_u32; 1000], |list| [vec![list[0] + 1; 1000]], |_| false)
            .max_memory(limit),
        |run| {
            assert_eq!(run.solve(), Err(SearchError::OutOfMemory { limit }));
            assert!(run.stats().reached * 4000 < limit as u64);
        }
    );
}

#[test]
fn a_search_resumes_with_more_memory() {
    let search = || Search::from_successors(0, |&n| [n + 1], |&n| n == 60_000).max_memory(100_000);
    on_every_engine!(search(), |run| {
        assert!(matches!(run.solve(), Err(SearchError::OutOfMemory { .. })));
        run.budget_mut().memory = 1 << 30;
        assert_eq!(run.solve().unwrap().unwrap().len(), 60_000);
    });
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
fn memory_is_counted_whichever_state_owns_it_and_however_many_successors_there_are() {
    let (limit, made) = (4 << 20, Cell::new(0));
    let uneven = |(n, _): &(u64, Vec<u8>)| {
        made.set(made.get() + 20_000);
        [(n.wrapping_mul(3), vec![0; 20_000]), (n.wrapping_mul(3) + 1, Vec::new())]
            .map(|next| (next, 0))
    };
    on_every_engine!(
        Search::from_weighted((1, Vec::new()), uneven, |_| false).max_memory(limit),
        |run| {
            made.set(0);
            assert_eq!(run.solve(), Err(SearchError::OutOfMemory { limit }));
            assert!(made.get() < 2 * limit);
        }
    );
    let bushy = |&n: &u64| (1..2000).map(move |more| (n + more, (more - 1).pow(2)));
    on_every_engine!(Search::from_weighted(0, bushy, |_| false).max_memory(limit / 16), |run| {
        assert!(matches!(run.solve(), Err(SearchError::OutOfMemory { .. })));
        assert!(run.stats().memory < limit / 4, "{:?}", run.stats());
    });
}

#[test]
fn a_full_table_grows_again_under_a_higher_budget() {
    let grid = gridseek::Grid::new(60, 60, ());
    let search = Search::from_successors(grid.top_left(), |&pos| grid.neighbours4(pos), |_| false);
    let mut run = search.max_memory(20_000).max_expansions(300_000).run(Dfs::new());
    assert!(run.solve().is_err());
    run.budget_mut().memory = 1 << 30;
    assert_eq!(run.solve(), Ok(None));
}

#[test]
fn memory_left_from_an_earlier_search_does_not_count() {
    let corridor = |length: u32| Search::from_successors(0, |&n| [n + 1], move |&n| n == length);
    let (mut dfs, mut astar) = (Dfs::new(), Astar::new());
    for (length, memory) in [(100_000, 1 << 30), (300, 1 << 18)] {
        assert!(corridor(length).max_memory(memory).run(&mut dfs).solve().is_ok());
        assert!(corridor(length).max_memory(memory).run(&mut astar).solve().is_ok());
    }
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
fn large_states_and_long_lists_of_moves_fit_a_small_stack() {
    let work = || {
        let next = |&n: &u64| std::array::from_fn::<_, 1024, _>(|i| if i == 0 { n + 1 } else { n });
        let search = Search::from_successors(0, next, |&n| n == 100).lower_bound(|&n| 100 - n);
        let cloned = Bfs::<[u8; 16384]>::new().clone();
        (search.dfs().unwrap().unwrap().len(), format!("{cloned:?}").is_empty())
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap();
    assert_eq!(thread.join().unwrap(), (100, false));
}

#[test]
fn dfs_keeps_its_budget_where_states_have_very_many_successors() {
    let made = Cell::new(0);
    let next = |&(depth, _): &(u64, u32)| {
        let width = if depth < 3 { 1 } else { 50_000 };
        (0..width).map(move |i| (depth + 1, i)).inspect(|_| made.set(made.get() + 1))
    };
    let search = Search::from_successors((0, 0), next, |state| state.0 == 40)
        .lower_bound(|state| 40 - state.0);
    let mut run = search.max_memory(1 << 20).run(Dfs::new());
    assert_eq!(run.solve(), Err(SearchError::OutOfMemory { limit: 1 << 20 }));
    assert!(made.get() <= 50_003);
    run.budget_mut().memory = 1 << 30;
    assert_eq!(run.solve().unwrap().unwrap().len(), 40);
}

#[test]
fn astar_holds_a_few_copies_of_each_state_however_often_it_is_reached_more_cheaply() {
    let next = |&from: &u64| (from + 1..=1000).map(move |to| (to, (to - from).pow(2)));
    for count in [1001, usize::MAX] {
        let search = Search::from_weighted(0, next, |&at| at == 1000);
        let (mut run, mut most) =
            (search.slots(|&at| Slot::new(at as usize, count)).run(Astar::new()), 0);
        run.budget_mut().expansions = Some(10);
        while run.solve().is_err() {
            most = most.max(run.stats().states);
        }
        assert_eq!(run.solve().unwrap().unwrap().cost(), 1000);
        assert!(most < 5000, "{most}");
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
fn clearing_out_beaten_ways_keeps_those_that_lead_to_another_state() {
    // State 1 leads to 3 before state 2 finds a cheaper way to it, and thousands to state 4.
    let next = |&at: &usize| match at {
        0 => vec![(1, 10), (2, 1)],
        1 => vec![(3, 1)],
        2 => (1..5000).rev().map(|cost| (4, cost)).chain([(1, 1)]).collect(),
        _ => Vec::new(),
    };
    let search = Search::from_weighted(0, next, |_| false).lower_bound(|&at| [1, 1, 20, 0, 50][at]);
    let mut run = search.max_expansions(4).run(Astar::new());
    assert!(run.solve().is_err());
    assert_eq!(run.stats().states, 6);
    assert_eq!(run.closest().unwrap().states(), [0, 1, 3]);
    assert_eq!(run.solve(), Ok(None));
    assert_eq!(run.closest().unwrap().states(), [0, 2, 1, 3]);
}

#[test]
fn a_table_of_many_megabytes_is_clear_when_its_engine_is_reused_or_cloned() {
    let search = |count: u32| {
        let onward = move |&n: &u32| [(2 * n) % count, (2 * n + 1) % count, n / 3];
        Search::from_successors(0, onward, |_| false)
    };
    let states_seen = |engine: &mut Bfs<u32>, count| {
        let mut run = search(count).run(engine);
        assert_eq!(run.solve(), Ok(None));
        run.stats().states
    };
    let mut engine = Bfs::new();
    for count in [400_000, 10, 100_000, 400_001] {
        assert_eq!(states_seen(&mut engine.clone(), count), count as usize);
        assert_eq!(states_seen(&mut engine, count), count as usize);
    }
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
fn a_hashed_search_gives_up_only_when_most_of_its_memory_is_used() {
    for limit in [1_000_000, 2_500_000, 4_000_000, 10_000_000] {
        let mut run = endless().max_memory(limit).run(Bfs::new());
        assert_eq!(run.solve(), Err(SearchError::OutOfMemory { limit }));
        assert!((limit / 4 * 3..=limit).contains(&run.stats().memory), "{:?}", run.stats());
    }
}
