//! Searches wide enough to be expanded in batches, with every kind of state that is treated apart.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt::Debug;
use std::hash::Hash;

use fastrand::Rng;
use gridseek::{Astar, Bfs, Cycle, Rules, Search, Slot, State, Timeline};

use crate::graphs::Slots;
use crate::{for_seeds, pick, resumed};

/// A graph whose edges may be illegal, always or at one tick in three.
#[derive(Clone)]
struct Web {
    edges: Vec<Vec<Option<(u32, u64)>>>,
    goal: u32,
    bounds: Vec<u64>,
    slots: Slots,
}

/// A node, with some ballast that decides how the engines copy it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Node<B>(u32, B);

trait Ballast: Clone + Debug + Default + Eq + Hash {}
impl<B: Clone + Debug + Default + Eq + Hash> Ballast for B {}

impl<B: Ballast> State<Web> for Node<B> {
    type Move = usize;

    fn moves(&self, web: &Web) -> impl IntoIterator<Item = usize> {
        0..web.edges[self.0 as usize].len()
    }

    fn apply(&self, web: &Web, edge: usize) -> Option<Self> {
        Some(Self(web.edges[self.0 as usize][edge]?.0, B::default()))
    }

    fn is_goal(&self, web: &Web) -> bool {
        self.0 == web.goal
    }

    fn step_cost(&self, web: &Web, &edge: &usize, _: &Self) -> u64 {
        web.edges[self.0 as usize][edge].expect("only a legal move has a cost").1
    }

    fn lower_bound(&self, web: &Web) -> u64 {
        web.bounds[self.0 as usize]
    }

    fn slot(&self, web: &Web) -> Option<Slot> {
        web.slots.of(self.0 as usize)
    }
}

struct Moment<'a>(&'a Web, u32);

impl Timeline for Web {
    type Frame<'a> = Moment<'a>;

    fn frame(&self, tick: u64) -> Moment<'_> {
        Moment(self, tick as u32)
    }

    fn cycle(&self) -> Cycle {
        Cycle::every(3)
    }
}

impl<B: Ballast> State<Moment<'_>> for Node<B> {
    type Move = usize;

    fn moves(&self, moment: &Moment<'_>) -> impl IntoIterator<Item = usize> {
        self.moves(moment.0)
    }

    fn apply(&self, moment: &Moment<'_>, edge: usize) -> Option<Self> {
        self.apply(moment.0, edge).filter(|next| next.0 % 3 != moment.1)
    }

    fn is_goal(&self, moment: &Moment<'_>) -> bool {
        self.is_goal(moment.0)
    }

    fn slot(&self, moment: &Moment<'_>) -> Option<Slot> {
        assert_ne!((self.0 + 1) % 3, moment.1, "a frame is asked only about states that it holds");
        self.slot(moment.0)
    }
}

/// The least cost from `start` to each of `count` nodes.
pub fn dijkstra(
    count: usize,
    start: u32,
    edges: impl Fn(u32) -> Vec<(u32, u64)>,
) -> Vec<Option<u64>> {
    let (mut costs, mut heap) = (vec![None; count], BinaryHeap::from([Reverse((0, start))]));
    while let Some(Reverse((cost, node))) = heap.pop() {
        if costs[node as usize].is_none() {
            costs[node as usize] = Some(cost);
            heap.extend(edges(node).into_iter().map(|(to, step)| Reverse((cost + step, to))));
        }
    }
    costs
}

impl Web {
    /// The scales of cost straddle what the queue keeps near and what the array of slots can hold.
    fn random(rng: &mut Rng) -> Self {
        let (count, degree) = (rng.u32(30..900), pick(rng, &[3, 5, 9]));
        let (most, unit) = (pick(rng, &[1, 3, 9, 9000]), pick(rng, &[1, 1, 1, 1350, 1 << 29]));
        let edge = |rng: &mut Rng| {
            (rng.u8(..4) > 0)
                .then(|| (rng.u32(..count), rng.u64(u64::from(most != 3)..=most) * unit))
        };
        let edges = (0..count).map(|node| {
            let degree = if node % 97 == 5 { rng.usize(100..700) } else { degree };
            (0..degree).map(|_| edge(rng)).collect()
        });
        let (mut edges, count): (Vec<Vec<_>>, _) = (edges.collect(), count as usize);
        // Each state then offers a cheaper way to the next fifty, and A* must clear out the old ones.
        if rng.u8(..4) == 0 {
            for (from, edges) in (0..).zip(&mut edges) {
                edges.truncate(2);
                edges.iter_mut().flatten().for_each(|edge| edge.1 += 500 * unit);
                let ahead = (from + 1..count as u32).take(50);
                edges.extend(ahead.map(|to| Some((to, u64::from(to - from).pow(2) * unit))));
            }
        }
        let (goal, slots) = (rng.u32(..count as u32), Slots::random(rng, count));
        let mut web = Self { edges, goal, bounds: vec![0; count], slots };
        if rng.bool() {
            let mut into = vec![Vec::new(); count];
            for from in 0..count as u32 {
                web.legal(from).for_each(|(to, cost)| into[to as usize].push((from, cost)));
            }
            let left = dijkstra(count, goal, |to| into[to as usize].clone());
            let bound = |left: u64| pick(rng, &[0, left / 2, left.saturating_sub(unit), left]);
            web.bounds = left.into_iter().map(|left| left.unwrap_or(u64::MAX)).map(bound).collect();
        }
        web
    }

    fn legal(&self, from: u32) -> impl Iterator<Item = (u32, u64)> {
        self.edges[from as usize].iter().flatten().copied()
    }

    fn least(&self, cost: impl Fn(u64) -> u64) -> Option<u64> {
        let edges = |from| self.legal(from).map(|(to, step)| (to, cost(step))).collect();
        dijkstra(self.edges.len(), 0, edges)[self.goal as usize]
    }

    fn earliest(&self) -> Option<u64> {
        let edges = |from: u32| {
            let open = self.legal(from / 3).filter(|(to, _)| to % 3 != from % 3);
            open.map(|(to, _)| (to * 3 + (from + 1) % 3, 1)).collect()
        };
        let ticks = dijkstra(self.edges.len() * 3, 0, edges);
        ticks[self.goal as usize * 3..][..3].iter().flatten().copied().min()
    }
}

/// Checks each engine's answer, and returns the moves of its solution and how many states A* stored.
fn solve<B: Ballast>(web: &Web, pause: u64) -> ([Option<Vec<usize>>; 4], usize) {
    let search = || Search::new(web, Node::<B>::default()).max_expansions(pause);
    let (mut bfs, mut astar) = (search().run(Bfs::new()), search().run(Astar::new()));
    let mut layered = search().run(gridseek::Layered::new());
    let least = web.least(|cost| cost);
    let mut bounded = search().within_cost(least.unwrap_or(0)).run(Astar::new());
    let found = [
        resumed(|| bfs.solve()),
        resumed(|| layered.solve()),
        resumed(|| astar.solve()),
        resumed(|| bounded.solve()),
    ]
    .map(Result::unwrap);
    let length = |engine: usize| found[engine].as_ref().map(|found| found.len() as u64);
    let cost = |engine: usize| found[engine].as_ref().map(|found| found.cost());
    assert_eq!((length(0), length(1)), (web.least(|_| 1), web.earliest()));
    assert_eq!((cost(2), cost(3)), (least, least));
    (found.map(|found| Some(found?.into_parts().1)), astar.stats().states)
}

#[test]
fn neither_slots_nor_pauses_nor_the_size_of_a_state_change_a_solution() {
    for_seeds(250, |rng| {
        let web = Web::random(rng);
        let plain = solve::<()>(&Web { slots: Slots::None, ..web.clone() }, u64::MAX);
        assert_eq!(solve::<()>(&web, u64::MAX), plain);
        assert_eq!(solve::<()>(&web, rng.u64(1..40)), plain);
        let (web, pause) = (Web { slots: Slots::random(rng, 900), ..web }, rng.u64(1..400));
        assert_eq!(solve::<u64>(&web, pause), plain);
        assert_eq!(solve::<[u64; 8]>(&web, pause), plain);
        assert_eq!(solve::<String>(&web, pause), plain);
    });
}

/// Legal moves alone, with a slot for each node, and nodes that must not be expanded.
struct Ladder {
    edges: Vec<[u32; 4]>,
    goal: u32,
    is_beyond: Vec<bool>,
}

impl State<Ladder> for u32 {
    type Move = u32;

    fn moves(&self, ladder: &Ladder) -> impl IntoIterator<Item = u32> {
        assert!(!ladder.is_beyond[*self as usize]);
        ladder.edges[*self as usize]
    }

    fn apply(&self, _: &Ladder, to: u32) -> Option<u32> {
        Some(to)
    }

    fn is_goal(&self, ladder: &Ladder) -> bool {
        *self == ladder.goal
    }

    fn slot(&self, ladder: &Ladder) -> Option<Slot> {
        Some(Slot::new(*self as usize, ladder.edges.len()))
    }
}

#[test]
fn bfs_counts_its_layers_and_expands_none_beyond_the_goal_or_the_bound() {
    fn outcome<R: Rules<u32>>(
        search: Search<R, u32>,
        most: u64,
        pause: u64,
    ) -> (Option<u64>, u64, bool) {
        let mut run = search.within_moves(most).max_expansions(pause).run(Bfs::new());
        let found = resumed(|| run.solve()).unwrap().map(|found| found.len() as u64);
        (found, run.stats().reached, run.stats().cut_off)
    }
    for_seeds(400, |rng| {
        let (count, reach) = (rng.u32(2..3000), pick(rng, &[2, 5, 40]));
        let edges = |from: u32| {
            let steps = [rng.u32(..reach), rng.u32(..reach), rng.u32(..reach), 2];
            steps.map(|step| (from + step).saturating_sub(1) % count)
        };
        let edges: Vec<_> = (0..count).map(edges).collect();
        let depths = dijkstra(edges.len(), 0, |from| edges[from as usize].map(|to| (to, 1)).into());
        let (goal, depth) = (rng.u32(..count), |node: u32| depths[node as usize].unwrap());
        let most =
            pick(rng, &[depth(goal) / 2, depth(goal).saturating_sub(1), depth(goal), u64::MAX]);
        let (last, pause) = (depth(goal).min(most), pick(rng, &[1, 7, 300, u64::MAX]));
        let is_beyond = (0..count).map(|node| depth(node) >= last).collect();
        let ladder = &Ladder { edges, goal, is_beyond };
        let onward = |from: &u32| Vec::from_iter(from.moves(ladder));
        let hashed = || Search::from_successors(0, onward, |&node| node == goal);
        let by_closures = hashed().slots(|node| node.slot(ladder).unwrap());
        let expected = (Some(depth(goal)).filter(|&depth| depth <= most), last, depth(goal) > most);
        assert_eq!(outcome(Search::new(ladder, 0), most, pause), expected);
        assert_eq!(outcome(by_closures, most, pause), expected);
        assert_eq!(outcome(hashed(), most, pause), expected);
    });
}

/// The store grows now and then, which cuts an expansion short at every place in a layer.
#[test]
fn narrow_layers_keep_their_count_while_the_store_grows() {
    for (goal, steps) in (1..1500_u32).flat_map(|goal| [(goal, [2, 1]), (goal, [1, 2])]) {
        let search = Search::from_successors(0, |&at| steps.map(|by| at + by), |&at| at == goal);
        let least = u64::from(goal.div_ceil(2));
        assert_eq!(search.clone().within_moves(least - 1).bfs(), Ok(None));
        assert_eq!(search.within_moves(least).bfs().unwrap().unwrap().len() as u64, least);
    }
}

#[test]
fn the_closest_route_holds_at_every_pause() {
    for_seeds(150, |rng| {
        let web = Web::random(rng);
        let mut run = Search::new(&web, Node(0, ())).max_expansions(20).run(Astar::new());
        while run.solve().is_err() {
            let route = run.closest().unwrap();
            assert_eq!(Search::new(&web, Node(0, ())).play(route.moves()), Ok(route));
        }
    });
}

#[test]
fn every_least_cost_is_found_and_traced() {
    for_seeds(150, |rng| {
        let web = Web::random(rng);
        let expected = dijkstra(web.edges.len(), 0, |from| web.legal(from).collect());
        let (mut walk, mut found) =
            (Search::new(&web, Node(0, ())).cheapest_first(), vec![None; expected.len()]);
        while let Some(visit) = walk.next() {
            let visit = visit.unwrap();
            assert_eq!(found[visit.state.0 as usize].replace(visit.distance), None);
            assert_eq!(walk.route_to(&visit.state).unwrap().cost(), visit.distance);
        }
        assert_eq!(found, expected);
    });
}

#[test]
fn bfs_finds_the_same_route_however_sparse_the_slots_are() {
    let mut engine = Bfs::new();
    for_seeds(60, |rng| {
        let count = pick(rng, &[20, 300, 300, 5000, 5000, 90_000]);
        let degree = pick(rng, &[1, 3, 11]);
        let edges = |from: u32| {
            let others = (0..degree).map(|_| rng.u32(..count));
            others.chain([(from + 1) % count]).collect()
        };
        let edges: Vec<Vec<_>> = (0..count).map(edges).collect();
        let onward = |from: u32| edges[from as usize].iter().map(|&to| (to, 1)).collect();
        let depths = dijkstra(edges.len(), 0, onward);
        let goal = (0..count).max_by_key(|&node| depths[node as usize]).unwrap();
        let search = || {
            Search::from_successors(
                0,
                |&at: &u32| edges[at as usize].iter().copied(),
                |&at| at == goal,
            )
        };
        let plain = search().bfs().unwrap().unwrap();
        assert_eq!(Some(plain.cost()), depths[goal as usize]);

        // The counts straddle what an array pays for and what the set of slots can tell apart.
        let slots = pick(rng, &[1_u64 << 17, 1 << 24, (1 << 37) - 33, 1 << 37, 1 << 50]);
        let slots = usize::try_from(slots).unwrap_or(usize::MAX);
        let stride = pick(rng, &[1, 31, 4096, usize::MAX]).min(slots / count as usize);
        let void = pick(rng, &[0, 1, count / 2, count, count]);
        let slot = |&at: &u32| {
            Slot::new(if at == void { slots } else { slots - 1 - at as usize * stride }, slots)
        };
        let search = search().slots(slot).max_memory(pick(rng, &[8 << 20, 1 << 30]));
        let mut run = search.max_expansions(pick(rng, &[1, 50, u64::MAX])).run(&mut engine);
        assert_eq!(resumed(|| run.solve()), Ok(Some(plain)));
        assert!(run.stats().states <= count as usize);
    });
}

#[test]
fn successors_without_slots_cost_few_repeated_expansions() {
    const STATES: u32 = 100_001;
    for void_every in [1, 7, 100, 5000] {
        let calls = Cell::new(0);
        let onward = |&from: &u32| {
            calls.set(calls.get() + 1);
            if from == 0 { 1..1001 } else { from + 1000..STATES.min(from + 1001) }
        };
        let slot = |&at: &u32| {
            let is_void = at > 0 && at.is_multiple_of(void_every);
            Slot::new(if is_void { STATES } else { at } as usize, STATES as usize)
        };
        let mut run = Search::from_successors(0, onward, |_| false).slots(slot).run(Bfs::new());
        assert_eq!((run.solve(), run.stats().states), (Ok(None), STATES as usize));
        assert!(calls.get() < STATES + STATES / 4, "{} calls", calls.get());
    }
}

/// From about 250,000 states, a batch is added by loops that look ahead.
#[test]
fn a_large_table_keeps_every_state_at_its_least_distance() {
    const COUNT: u32 = 400_000;
    fn check<B: Ballast>(edges: &[[(u32, u64); 4]], least: &[Vec<Option<u64>>]) {
        let onward = |from: &Node<B>| {
            edges[from.0 as usize].map(|(to, step)| (Node(to, B::default()), step))
        };
        let search = || Search::from_weighted(Node::default(), onward, |_| false);
        for (walk, least) in
            [search().breadth_first(), search().cheapest_first()].into_iter().zip(least)
        {
            let mut found = vec![None; edges.len()];
            for visit in walk.map(Result::unwrap) {
                assert_eq!(found[visit.state.0 as usize].replace(visit.distance), None);
            }
            assert!(found == *least);
        }
    }
    let mut rng = Rng::with_seed(1);
    let edges: Vec<_> =
        (0..COUNT).map(|_| [0; 4].map(|_| (rng.u32(..COUNT), rng.u64(1..=9)))).collect();
    let least = [1, u64::MAX].map(|most| {
        let capped = |from| edges[from as usize].map(|(to, step)| (to, step.min(most))).to_vec();
        dijkstra(edges.len(), 0, capped)
    });
    check::<()>(&edges, &least);
    check::<Vec<u8>>(&edges, &least);
}
