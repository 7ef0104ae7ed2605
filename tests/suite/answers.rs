//! More than one answer: walks, best solutions, backtracking and level analysis.

use std::collections::BTreeSet;

use gridseek::{Count, Search, SearchError};

use crate::for_seeds;
use crate::graphs::Graph;

fn fits(cost: u128) -> bool {
    cost <= u64::MAX.into()
}

#[test]
fn walks_visit_each_reachable_state_once_at_its_distance() {
    for_seeds(1500, |rng| {
        let most = crate::pick(rng, &[12, 12, 400]);
        let (graph, limit) = (Graph::random(rng, most), rng.u64(..8));
        let rounds = graph.costs_by_moves();
        let costs = rounds.last().unwrap();
        let reachable: Vec<usize> =
            (0..costs.len()).filter(|&state| costs[state].is_some()).collect();
        let moves =
            |state: usize| rounds.iter().position(|round| round[state].is_some()).unwrap() as u64;
        let walks = [
            graph.search().breadth_first(),
            graph.search().depth_first(),
            graph.search().cheapest_first(),
        ];
        for (order, mut walk) in walks.into_iter().enumerate() {
            let Ok(visits) = walk.by_ref().collect::<Result<Vec<_>, _>>() else {
                assert!(order == 2 && !costs.iter().flatten().copied().all(fits));
                continue;
            };
            let mut states: Vec<_> = visits.iter().map(|visit| visit.state).collect();
            states.sort();
            assert_eq!(states, reachable);
            assert!(order == 1 || visits.is_sorted_by_key(|visit| visit.distance));
            for visit in visits {
                assert!(order != 0 || visit.distance == moves(visit.state));
                assert!(order != 2 || Some(visit.distance.into()) == costs[visit.state]);
                let Some(route) = walk.route_to(&visit.state) else { continue };
                graph.check_route(&route);
                assert_eq!(
                    (*route.end(), if order == 2 { route.cost() } else { route.len() as u64 }),
                    (visit.state, visit.distance)
                );
            }
        }
        let near = reachable.iter().filter(|&&state| moves(state) <= limit).count();
        assert_eq!(
            graph.search().within_moves(limit).breadth_first().map(Result::unwrap).count(),
            near
        );
        let cheap = costs.iter().flatten().filter(|&&cost| cost <= limit.into()).count();
        assert_eq!(
            graph.search().within_cost(limit).cheapest_first().map(Result::unwrap).count(),
            cheap
        );
    });
}

#[test]
fn walks_are_lazy_and_end_in_their_error() {
    let tree =
        || Search::from_successors(1_u64, |&n| [2 * n, 2 * n + 1], |_| false).max_expansions(20);
    let first = |walk: gridseek::Reachable<_, u64>| {
        walk.take(4).map(|visit| visit.unwrap().state).collect::<Vec<_>>()
    };
    assert_eq!(first(tree().breadth_first()), [1, 2, 3, 4]);
    assert_eq!(first(tree().depth_first()), [1, 2, 4, 8]);
    for walk in [tree().breadth_first(), tree().depth_first(), tree().cheapest_first()] {
        assert_eq!(walk.last(), Some(Err(SearchError::OutOfExpansions { limit: 20 })));
    }
    assert_eq!(
        tree().solutions(|_, _| false).last(),
        Some(Err(SearchError::OutOfExpansions { limit: 20 }))
    );
}

#[test]
fn backtracking_finds_every_loop_free_solution() {
    for_seeds(3000, |rng| {
        let (graph, moves, cost, banned) =
            (Graph::random(rng, 8), rng.usize(..8), rng.u64(..) >> rng.u32(..64), rng.usize(..5));
        let mut expected = graph.all_solutions();
        expected.retain(|found| {
            found.1.len() <= moves && found.2 <= cost.into() && !found.1.contains(&banned)
        });
        let search = graph.search().within_moves(moves as u64).within_cost(cost);
        let found = search
            .solutions(|_, moves| moves.last() == Some(&banned))
            .map(Result::unwrap)
            .inspect(|found| graph.check_route(found));
        let mut found: Vec<_> = found
            .map(|found| (*found.start(), found.moves().to_vec(), found.cost().into()))
            .collect();
        found.sort();
        assert_eq!(found, expected);
    });
}

#[test]
fn backtracking_avoids_loops_on_long_routes() {
    for_seeds(300, |rng| {
        let count = rng.usize(10..300);
        let onward = (1..count).map(|to| (to - 1, to, 1));
        let others = (0..14).map(|_| (rng.usize(..count), rng.usize(..count), 1));
        let edges = Vec::from_iter(onward.chain(others));
        let graph = Graph::of(count, &edges);
        let found = graph.search().solutions(|_, _| false).map(Result::unwrap);
        let found = found.map(|found| (0, found.moves().to_vec(), found.cost().into()));
        assert_eq!(Vec::from_iter(found), graph.all_solutions());
        // States that own memory are compared at first, and hashed only further on.
        let plain =
            graph.search().solutions(|_, _| false).map(|found| found.unwrap().into_parts().0);
        let onward = |at: &Vec<usize>| {
            Vec::from_iter(edges.iter().filter(|edge| edge.0 == at[0]).map(|edge| vec![edge.1]))
        };
        let owning = Search::from_successors(vec![0], onward, |at| at[0] == count - 1);
        assert!(
            owning.solutions(|_, _| false).map(|found| found.unwrap().states().concat()).eq(plain)
        );
    });
}

#[test]
fn best_solutions_agree_with_enumeration() {
    for_seeds(6000, |rng| {
        let graph = Graph::random(rng, 8);
        let mut expected = graph.all_solutions();
        let least = expected.iter().map(|found| found.2).min();
        expected.retain(|found| Some(found.2) == least);
        let best = match graph.search().best_solutions() {
            Ok(Some(best)) => best,
            Ok(None) => return assert_eq!(least, None),
            Err(error) => {
                return assert!(error == SearchError::CostOverflow && !fits(least.unwrap()));
            }
        };
        let mut found: Vec<_> = best
            .iter()
            .map(|found| (*found.start(), found.moves().to_vec(), found.cost().into()))
            .collect();
        found.sort();
        assert_eq!(found, expected);
        let on_routes: BTreeSet<usize> = best
            .iter()
            .inspect(|found| graph.check_route(found))
            .flat_map(|found| found.into_parts().0)
            .collect();
        if best.count() == Count::Endless {
            assert!(graph.edges.iter().flatten().any(|edge| edge.1 == 0));
        } else {
            assert_eq!(
                (best.count(), best.is_unique()),
                (Count::Exactly(found.len() as u128), found.len() == 1)
            );
            assert_eq!(best.states().copied().collect::<BTreeSet<_>>(), on_routes);
        }
    });
}

#[test]
fn counts_never_wrap() {
    let count = |forks| {
        let fork = |&(at, side): &(u32, u8)| {
            if side == 0 { vec![(at, 1), (at, 2)] } else { vec![(at + 1, 0)] }
        };
        Search::from_successors((0, 0), fork, |&(at, _)| at == forks)
            .best_solutions()
            .unwrap()
            .unwrap()
            .count()
    };
    assert_eq!(
        [count(30), count(127), count(128)],
        [Count::Exactly(1 << 30), Count::Exactly(1 << 127), Count::TooMany]
    );
    let free_loop = Graph::of(3, &[(0, 1, 0), (1, 0, 0), (1, 2, 1)]);
    assert_eq!(free_loop.search().best_solutions().unwrap().unwrap().count(), Count::Endless);
}

#[test]
fn analysis_agrees_with_brute_force() {
    for_seeds(2000, |rng| {
        let graph = Graph::random(rng, 40);
        let (reached, left) = (graph.costs_by_moves().pop().unwrap(), graph.costs_to_goal());
        let reachable = || (0..left.len()).filter(|&state| reached[state].is_some());
        let Ok(level) = graph.search().analyse() else {
            return assert!(!reachable().filter_map(|state| left[state]).all(fits));
        };
        assert_eq!(level.states().len(), reachable().count());
        assert_eq!(
            level.dead_ends().count(),
            reachable().filter(|&state| left[state].is_none()).count()
        );
        assert_eq!(
            level.hardest().map(|(_, cost)| cost.into()),
            reachable().filter_map(|state| left[state]).max()
        );
        for start in reachable() {
            assert_eq!(level.distance(&start).map(u128::from), left[start]);
            let (mut at, mut cost) = (start, 0);
            while let Some(edge) = level.hint(&at) {
                (at, cost) = (graph.edges[at][edge].0, cost + graph.edges[at][edge].1);
            }
            assert_eq!(graph.goals[at].then_some(cost), level.distance(&start));
            assert_eq!(
                level.solution_from(&start).map(|solution| solution.cost()),
                level.distance(&start)
            );
        }
    });
}

#[test]
fn best_solutions_are_listed_at_once_beside_a_knot_of_free_moves() {
    let knot = (1..40).flat_map(|from| (1..40).map(move |to| (from, to, 0)));
    let graph = Graph::of(41, &knot.chain([(0, 1, 1), (1, 40, 1)]).collect::<Vec<_>>());
    let best = graph.search().best_solutions().unwrap().unwrap();
    assert_eq!(best.iter().map(|found| found.into_parts().0).collect::<Vec<_>>(), [[0, 1, 40]]);
}
