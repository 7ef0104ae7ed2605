//! What searches hold, on the heap and on the stack, and the budget for it.

use std::assert_matches;
use std::cell::Cell;

use gridseek::{Astar, Bfs, Dfs, Layered, Search, SearchError, Slot};

use crate::control::{endless, on_every_engine};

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
        assert_matches!(run.solve(), Err(SearchError::OutOfMemory { .. }));
        run.budget_mut().memory = 1 << 30;
        assert_eq!(run.solve().unwrap().unwrap().len(), 60_000);
    });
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
        assert_matches!(run.solve(), Err(SearchError::OutOfMemory { .. }));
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
    // Pausing on the way leaves all the other successors waiting.
    let mut run = search.max_memory(1 << 20).max_expansions(30).run(Dfs::new());
    assert_eq!(run.solve(), Err(SearchError::OutOfMemory { limit: 1 << 20 }));
    assert!(made.get() <= 50_003);
    (run.budget_mut().memory, run.budget_mut().expansions) = (1 << 30, None);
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
fn a_hashed_search_gives_up_only_when_most_of_its_memory_is_used() {
    for limit in [1_000_000, 2_500_000, 4_000_000, 10_000_000] {
        let mut run = endless().max_memory(limit).run(Bfs::new());
        assert_eq!(run.solve(), Err(SearchError::OutOfMemory { limit }));
        assert!((limit / 4 * 3..=limit).contains(&run.stats().memory), "{:?}", run.stats());
    }
}
