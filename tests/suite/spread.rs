//! Costs that are spread widely, where A* takes states of nearly equal keys together.

use fastrand::Rng;
use gridseek::{Astar, Count, Search};

use crate::batches::dijkstra;
use crate::graphs::{Graph, Slots};
use crate::{for_seeds, pick, resumed};

/// Each edge leads up to `reach` nodes on or back. The scale of the costs changes from stretch to stretch, and
/// some stretches have so few costs that many routes tie.
fn roads(rng: &mut Rng, count: usize, reach: usize, degree: usize) -> Graph {
    let mut stretch =
        || (pick(rng, &[9, 300, 100_000, 100_000, 1 << 40]), pick(rng, &[2, 1000, 1000, 1000]));
    let stretches = [(); 4].map(|()| stretch());
    let edges = |from: usize| {
        let (most, kinds): (u64, u64) = stretches[4 * from / count];
        let to = from.saturating_sub(reach / 2)..count.min(from + reach);
        let cost = |rng: &mut Rng| (rng.u64(1..=kinds) * most).div_ceil(kinds);
        (0..degree).map(|_| (rng.usize(to.clone()), cost(rng))).collect()
    };
    let edges = (0..count).map(edges).collect();
    let mut graph = Graph { edges, slots: Slots::random(rng, count), ..Graph::of(count, &[]) };
    (0..rng.usize(..9)).for_each(|_| graph.goals[rng.usize(count / 2..count)] = true);
    graph
}

/// The least costs from node 0 along these edges.
fn least(edges: &[Vec<(usize, u64)>]) -> Vec<Option<u64>> {
    let onward = |from: u32| edges[from as usize].iter().map(|&(to, cost)| (to as u32, cost));
    dijkstra(edges.len(), 0, |from| onward(from).collect())
}

/// The least cost of a goal, and how many routes have it.
fn best(graph: &Graph) -> Option<(u64, u128)> {
    let costs = least(&graph.edges);
    let mut nodes: Vec<_> = (0..costs.len()).filter_map(|at| Some((costs[at]?, at))).collect();
    nodes.sort();
    let best = nodes.iter().find(|node| graph.goals[node.1])?.0;
    let (mut routes, mut total) = (vec![0; costs.len()], 0);
    routes[0] = 1;
    for (cost, from) in nodes.into_iter().take_while(|node| node.0 <= best) {
        total += if graph.goals[from] { routes[from] } else { 0 };
        for &(to, step) in &graph.edges[from] {
            routes[to] += if costs[to] == Some(cost + step) { routes[from] } else { 0 };
        }
    }
    Some((best, total))
}

fn random(rng: &mut Rng) -> Graph {
    if rng.u8(..5) == 0 {
        return dense(rng);
    }
    let count = rng.usize(50..3000);
    let reach = pick(rng, &[8, 60, 400, count]);
    roads(rng, count, reach, 4)
}

/// Most successors are known, and there may be more than a batch holds.
fn dense(rng: &mut Rng) -> Graph {
    let (count, degree) = (rng.usize(30..500), pick(rng, &[23, 24, 60, 300]));
    roads(rng, count, 2 * count, degree)
}

#[test]
fn astar_is_exact_under_any_bound_and_any_pauses() {
    for_seeds(300, |rng| {
        let mut graph = random(rng);
        let best = best(&graph);
        // Node 0 leads to every goal, and the others follow it with their edges reversed.
        let mut back = vec![Vec::new(); graph.edges.len() + 1];
        for (from, edges) in graph.edges.iter().enumerate() {
            back[0].extend(graph.goals[from].then_some((from + 1, 0)));
            edges.iter().for_each(|&(to, cost)| back[to + 1].push((from + 1, cost)));
        }
        let (share, noise) = (rng.u64(..4), pick(rng, &[0, 0, 1000, u64::MAX]));
        let bound = |left: &Option<u64>| {
            let bound = left.map_or(0, |left| left / 4 * share);
            bound - rng.u64(..=bound.min(noise)) * u64::from(rng.u8(..20) == 0)
        };
        graph.bounds = least(&back)[1..].iter().map(bound).collect();

        let found = graph.search().astar().unwrap();
        assert_eq!(found.as_ref().map(|found| found.cost()), best.map(|best| best.0));
        found.iter().for_each(|found| graph.check_route(found));
        let all = graph.search().best_solutions().unwrap();
        let expected = best.map(|(cost, routes)| (cost, Count::Exactly(routes)));
        assert_eq!(all.map(|all| (all.cost(), all.count())), expected);

        graph.slots = Slots::random(rng, graph.edges.len());
        let (mut run, mut floor) =
            (graph.search().max_expansions(rng.u64(1..90)).run(Astar::new()), 0);
        let paused = resumed(|| {
            let outcome = run.solve();
            assert!(std::mem::replace(&mut floor, run.stats().reached) <= floor);
            outcome
        });
        assert!(best.is_none_or(|best| floor <= best.0));
        assert_eq!(paused, Ok(found));
        if let Some((cost, _)) = best {
            assert_eq!(graph.search().within_cost(cost - 1).astar(), Ok(None));
            assert_eq!(graph.search().within_cost(cost).astar().unwrap().unwrap().cost(), cost);
        }
    });
}

#[test]
fn dense_graphs_are_searched_whole_in_little_memory() {
    for_seeds(60, |rng| {
        let mut graph = Graph { slots: Slots::None, ..dense(rng) };
        graph.edges.iter_mut().flatten().for_each(|edge| edge.1 = 1);
        let (mut found, bytes) = (vec![None; graph.edges.len()], pick(rng, &[1 << 17, 1 << 30]));
        for visit in graph.search().max_memory(bytes).breadth_first().map(Result::unwrap) {
            assert_eq!(found[visit.state].replace(visit.distance), None);
        }
        assert_eq!(found, least(&graph.edges));
    });
}

#[test]
fn a_budget_of_just_the_expansions_needed_is_enough() {
    for goal in 0..300 {
        let search = Search::from_weighted(0, |&n| [(n + 1, 1000)], |&n| n == goal);
        assert_eq!(search.max_expansions(goal).astar().unwrap().unwrap().cost(), 1000 * goal);
    }
    let step = |to: u64| (to, 1_000_000 + Rng::with_seed(to).u64(..1_000_000));
    for goal in 1..400 {
        let search = || Search::from_weighted(1, |&n| [2 * n, 2 * n + 1].map(step), |&n| n == goal);
        let mut run = search().run(Astar::new());
        let found = run.solve();
        assert_eq!(search().max_expansions(run.stats().expansions).astar(), found);
    }
}

fn check_order_and_work(mut graph: Graph) {
    let costs = least(&graph.edges);
    let (mut walk, mut found, mut last) =
        (graph.search().cheapest_first(), vec![None; costs.len()], 0);
    while let Some(visit) = walk.next().map(Result::unwrap) {
        assert!(std::mem::replace(&mut last, visit.distance) <= visit.distance);
        assert_eq!(found[visit.state].replace(visit.distance), None);
        // Of the states ahead, only those whose cost is certain have a route.
        for node in
            [visit.state, (visit.state + 9) % costs.len()].into_iter().filter(|n| n % 16 == 0)
        {
            let cost = walk.route_to(&node).map(|route| route.cost());
            assert!(cost == costs[node] || cost.is_none() && found[node].is_none());
        }
    }
    assert_eq!(found, costs);

    graph.goals.fill(false);
    let mut run = graph.search().run(Astar::new());
    assert_eq!(run.solve(), Ok(None));
    assert!(run.stats().expansions <= costs.iter().flatten().count() as u64 * 3 / 2 + 300);
}

#[test]
fn states_come_in_order_of_cost_and_few_are_expanded_twice() {
    for_seeds(300, |rng| check_order_and_work(random(rng)));
}

#[test]
fn a_large_agenda_changes_its_grain_whole() {
    for_seeds(6, |rng| {
        let mut graph = roads(rng, 60_000, 60_000, 4);
        graph.edges.iter_mut().flatten().for_each(|edge| edge.1 = rng.u64(1 << 30..1 << 31));
        // Cheap edges appear only once most nodes are waiting.
        let mut late: Vec<_> = least(&graph.edges).into_iter().zip(0..).collect();
        late.sort();
        for &(_, node) in &late[25_000..] {
            graph.edges[node as usize].iter_mut().for_each(|edge| edge.1 >>= 20);
        }
        check_order_and_work(graph);
    });
}
