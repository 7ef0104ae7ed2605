//! Random graphs as puzzles, and brute force to check the engines against.

use fastrand::Rng;
use gridseek::{Outcome, Search, Slot, Solution, State};

use crate::pick;

#[derive(Clone, Copy, Debug)]
pub enum Slots {
    None,
    /// Every state has one, among this many.
    All(usize),
    /// Every third state has none, and every fifth a void one.
    Some(usize),
}

#[derive(Clone, Debug)]
pub struct Graph {
    pub edges: Vec<Vec<(usize, u64)>>,
    pub goals: Vec<bool>,
    pub starts: Vec<usize>,
    pub bounds: Vec<u64>,
    pub slots: Slots,
}

impl State<Graph> for usize {
    type Move = usize;

    fn moves(&self, graph: &Graph) -> impl IntoIterator<Item = usize> {
        0..graph.edges[*self].len()
    }

    fn apply(&self, graph: &Graph, edge: usize) -> Option<usize> {
        Some(graph.edges[*self][edge].0)
    }

    fn is_goal(&self, graph: &Graph) -> bool {
        graph.goals[*self]
    }

    fn step_cost(&self, graph: &Graph, &edge: &usize, _: &usize) -> u64 {
        graph.edges[*self][edge].1
    }

    fn lower_bound(&self, graph: &Graph) -> u64 {
        graph.bounds[*self]
    }

    fn slot(&self, graph: &Graph) -> Option<Slot> {
        graph.slots.of(*self)
    }
}

impl Slots {
    pub fn random(rng: &mut Rng, states: usize) -> Self {
        let count = pick(rng, &[states, states + 1500, states * 40 + 40_000, usize::MAX]);
        pick(rng, &[Self::None, Self::All(count), Self::Some(count)])
    }

    pub fn of(self, state: usize) -> Option<Slot> {
        match self {
            Self::None => None,
            Self::Some(_) if state % 3 == 2 => None,
            Self::Some(count) if state % 5 == 4 => Some(Slot::new(count, count)),
            Self::All(count) | Self::Some(count) => Some(Slot::new(state, count)),
        }
    }
}

impl Graph {
    /// A graph with one start, 0, and one goal, the last state.
    pub fn of(states: usize, edges: &[(usize, usize, u64)]) -> Self {
        let from = |state| {
            edges.iter().filter(|edge| edge.0 == state).map(|edge| (edge.1, edge.2)).collect()
        };
        let goals = (0..states).map(|state| state + 1 == states).collect();
        Self {
            edges: (0..states).map(from).collect(),
            goals,
            starts: vec![0],
            bounds: vec![0; states],
            slots: Slots::None,
        }
    }

    /// Costs may be zero or huge, and the bounds are admissible but seldom consistent.
    pub fn random(rng: &mut Rng, most_states: usize) -> Self {
        let states = rng.usize(1..=most_states);
        let (kind, reach) = (rng.u8(..6), pick(rng, &[states, states, 4]));
        let cost = |rng: &mut Rng| match kind {
            0 => 1,
            1 => rng.u64(..3),
            2 => rng.u64(1..10),
            3 => rng.u64(..1_000_000),
            4 => rng.u64(..) >> rng.u32(..64),
            _ => pick(rng, &[0, 1, u64::MAX / 2, u64::MAX / 2 + 1, u64::MAX - 1, u64::MAX]),
        };
        let edges = (0..states)
            .map(|from| {
                (0..rng.usize(..5))
                    .map(|_| ((from + states - 1 + rng.usize(..reach)) % states, cost(rng)))
                    .collect()
            })
            .collect();
        let mut graph = Self {
            edges,
            goals: vec![false; states],
            starts: Vec::new(),
            bounds: vec![0; states],
            slots: Slots::random(rng, states),
        };
        (0..rng.usize(..4)).for_each(|_| graph.goals[rng.usize(..states)] = true);
        graph.starts = (0..pick(rng, &[1, 1, 1, 2, 3])).map(|_| rng.usize(..states)).collect();
        if rng.bool() {
            let bound = |left: Option<u128>| match left
                .map(|left| left.min(u128::from(u64::MAX - 1)) as u64)
            {
                Some(left) => pick(&mut rng.fork(), &[0, left, left, rng.u64(..=left)]),
                None => pick(rng, &[0, 7, u64::MAX]),
            };
            graph.bounds = graph.costs_to_goal().into_iter().map(bound).collect();
        }
        graph
    }

    pub fn search(&self) -> Search<&Self, usize> {
        Search::from_any(self, self.starts.iter().copied())
    }

    fn all_edges(&self) -> impl Iterator<Item = (usize, usize, u128)> {
        self.edges
            .iter()
            .enumerate()
            .flat_map(|(from, edges)| edges.iter().map(move |&(to, cost)| (from, to, cost.into())))
    }

    /// Bellman and Ford's method: entry `n` has the least cost of each state in at most `n` moves.
    fn rounds(first: Vec<Option<u128>>, edges: &[(usize, usize, u128)]) -> Vec<Vec<Option<u128>>> {
        let round = |last: &Vec<Option<u128>>| {
            let mut next = last.clone();
            for &(from, to, cost) in edges {
                next[to] = next[to].into_iter().chain(last[from].map(|so_far| so_far + cost)).min();
            }
            (next != *last).then_some(next)
        };
        std::iter::successors(Some(first), round).collect()
    }

    pub fn costs_by_moves(&self) -> Vec<Vec<Option<u128>>> {
        let first =
            (0..self.edges.len()).map(|state| self.starts.contains(&state).then_some(0)).collect();
        Self::rounds(first, &self.all_edges().collect::<Vec<_>>())
    }

    pub fn costs_to_goal(&self) -> Vec<Option<u128>> {
        let reversed: Vec<_> = self.all_edges().map(|(from, to, cost)| (to, from, cost)).collect();
        Self::rounds(self.goals.iter().map(|&goal| goal.then_some(0)).collect(), &reversed)
            .pop()
            .unwrap()
    }

    /// Entry `n` is the least cost of a solution of at most `n` moves; the last holds for any more.
    pub fn best_by_moves(&self) -> Vec<Option<u128>> {
        let best = |costs: Vec<Option<u128>>| {
            costs
                .into_iter()
                .zip(&self.goals)
                .filter_map(|(cost, &goal)| cost.filter(|_| goal))
                .min()
        };
        self.costs_by_moves().into_iter().map(best).collect()
    }

    /// Every loop-free solution, as its start, its moves and its cost.
    pub fn all_solutions(&self) -> Vec<(usize, Vec<usize>, u128)> {
        let starts: std::collections::BTreeSet<_> = self.starts.iter().collect();
        let mut routes: Vec<_> =
            starts.into_iter().map(|&start| (vec![start], Vec::new(), 0)).collect();
        let mut solutions = Vec::new();
        while let Some((states, moves, cost)) = routes.pop() {
            let last = states[moves.len()];
            if self.goals[last] {
                solutions.push((states[0], moves, cost));
                continue;
            }
            for (edge, &(to, step)) in
                self.edges[last].iter().enumerate().filter(|(_, edge)| !states.contains(&edge.0))
            {
                routes.push((
                    [&states[..], &[to]].concat(),
                    [&moves[..], &[edge]].concat(),
                    cost + u128::from(step),
                ));
            }
        }
        solutions.sort();
        solutions
    }

    /// Checks that the moves lead from a start through the states, at the cost stated.
    pub fn check_route(&self, route: &Solution<usize, usize>) {
        assert!(self.starts.contains(route.start()));
        let steps: Vec<_> = route
            .states()
            .iter()
            .zip(route.moves())
            .map(|(&from, &edge)| self.edges[from][edge])
            .collect();
        assert!(steps.iter().map(|step| &step.0).eq(&route.states()[1..]));
        assert_eq!(steps.iter().map(|step| step.1).sum::<u64>(), route.cost());
    }
}

pub type Engine = fn(Search<&Graph, usize>) -> Outcome<usize, usize>;

pub const BY_MOVES: [Engine; 2] = [|search| search.bfs(), |search| search.still().layered()];
pub const BY_COST: [Engine; 2] = [|search| search.dfs(), |search| search.astar()];

pub fn every_engine() -> impl Iterator<Item = Engine> {
    BY_MOVES.into_iter().chain(BY_COST)
}
