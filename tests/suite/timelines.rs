//! Random timelines against a simulation of every tick.

use std::cell::Cell;
use std::collections::BTreeSet;

use gridseek::{Cycle, Layered, Move, Search, SearchError, Slot, State, Timeline};

use crate::graphs::{Graph, Slots};
use crate::{for_seeds, pick};

/// A graph for each tick before the cycle and in its first lap.
struct Film {
    frames: Vec<Graph>,
    from_tick: usize,
    made: Cell<u64>,
}

struct Frame<'a>(&'a Graph);

/// A move that claims to be wasted, which no search over time may believe.
#[derive(Clone, Debug, PartialEq)]
struct Edge(usize);

impl Move for Edge {
    fn wasted_after(&self, _: &Self) -> bool {
        true
    }
}

impl Timeline for Film {
    type Frame<'a> = Frame<'a>;

    fn frame(&self, tick: u64) -> Frame<'_> {
        self.made.set(self.made.get() + 1);
        Frame(&self.frames[tick as usize])
    }

    fn cycle(&self) -> Cycle {
        Cycle::new(self.from_tick as u64, (self.frames.len() - self.from_tick) as u64)
    }
}

impl State<Frame<'_>> for usize {
    type Move = Edge;

    fn moves(&self, frame: &Frame<'_>) -> impl IntoIterator<Item = Edge> {
        // The last move is illegal.
        (0..=frame.0.edges[*self].len()).map(Edge)
    }

    fn apply(&self, frame: &Frame<'_>, Edge(edge): Edge) -> Option<usize> {
        Some(frame.0.edges[*self].get(edge)?.0)
    }

    fn is_goal(&self, frame: &Frame<'_>) -> bool {
        frame.0.goals[*self]
    }

    fn lower_bound(&self, _: &Frame<'_>) -> u64 {
        u64::MAX
    }

    /// Each frame numbers the states in its own way.
    fn slot(&self, frame: &Frame<'_>) -> Option<Slot> {
        frame.0.slots.of((self + frame.0.starts[0]) % frame.0.edges.len())
    }
}

impl Film {
    fn random(rng: &mut fastrand::Rng, states: usize) -> Self {
        let (from_tick, slots) = (pick(rng, &[0, 0, 1, 3, 12]), Slots::random(rng, states));
        let frame = |_| Graph {
            edges: (0..states)
                .map(|_| (0..rng.usize(..4)).map(|_| (rng.usize(..states), 1)).collect())
                .collect(),
            goals: (0..states).map(|_| rng.usize(..states * 5) == 0).collect(),
            starts: vec![rng.usize(..states)],
            bounds: Vec::new(),
            slots,
        };
        Self {
            frames: (0..from_tick + 1 + states % 5).map(frame).collect(),
            from_tick,
            made: Cell::new(0),
        }
    }

    fn at(&self, tick: usize) -> &Graph {
        &self.frames[tick
            .checked_sub(self.from_tick)
            .map_or(tick, |since| self.from_tick + since % (self.frames.len() - self.from_tick))]
    }

    fn layers(&self, start_tick: usize) -> impl Iterator<Item = (usize, BTreeSet<usize>)> {
        std::iter::successors(Some((start_tick, BTreeSet::from([0]))), |(tick, layer)| {
            Some((
                tick + 1,
                layer
                    .iter()
                    .flat_map(|&state| &self.at(*tick).edges[state])
                    .map(|edge| edge.0)
                    .collect(),
            ))
        })
    }
}

#[test]
fn random_timelines_agree_with_simulation() {
    for_seeds(2500, |rng| {
        let most = pick(rng, &[8, 8, 8, 8, 8, 8, 8, 200]);
        let (states, tick, limit) = (rng.usize(1..most), rng.usize(..20), rng.u64(..6));
        let film = Film::random(rng, states);
        let has_goal = |(tick, layer): (usize, BTreeSet<usize>)| {
            layer.iter().any(|&state| film.at(tick).goals[state])
        };
        let earliest = film.layers(tick).take(states * 5 + 20).position(has_goal);
        let search = || Search::new(&film, 0_usize).starting_at(tick as u64);
        let found = search().layered().unwrap();
        assert_eq!(found.as_ref().map(|found| found.len()), earliest);
        for timed in [search().timed().bfs(), search().timed().dfs(), search().timed().astar()] {
            assert_eq!(timed.unwrap().map(|found| found.len()), earliest);
        }
        if let Some(found) = &found {
            assert_eq!(
                &search().timed().replay(found.moves()).unwrap().map(|timed| timed.state),
                found
            );
        }
        assert_eq!(
            search().within_moves(limit).layered().unwrap().is_some(),
            earliest.is_some_and(|ticks| ticks as u64 <= limit)
        );

        let mut run = search().max_expansions(3).run(Layered::new());
        assert_eq!(std::iter::repeat_with(|| run.solve()).find_map(Result::ok).unwrap(), found);

        let ticks = pick(rng, &[0, 1, 7, 30, 211]);
        let mut after = search().states_after(ticks as u64).unwrap();
        after.sort();
        assert_eq!(after, Vec::from_iter(film.layers(tick).nth(ticks).unwrap().1));
    });
}

#[test]
fn wide_layers_hold_each_state_once_for_each_tick_of_the_lap() {
    for_seeds(60, |rng| {
        let (states, from_tick, period) = (rng.usize(100..2000), rng.usize(..9), rng.usize(1..9));
        let mut film = Film::random(rng, states);
        let hub = rng.usize(..states);
        let edges = |state| {
            let count = if state == hub { 300 } else { rng.usize(..5) + usize::from(state == 0) };
            (0..count).map(|_| ((state + rng.usize(..40)) % states, 1)).collect()
        };
        let mut edges = (0..states).cycle().map(edges);
        film.frames[0].goals.fill(false);
        let frame =
            |_| Graph { edges: edges.by_ref().take(states).collect(), ..film.frames[0].clone() };
        (film.frames, film.from_tick) = ((0..from_tick + period).map(frame).collect(), from_tick);

        let (mut seen, mut waiting) = (BTreeSet::from([(0, 0)]), vec![(0, 0)]);
        while let Some((tick, state)) = waiting.pop() {
            let later = if tick + 1 == from_tick + period { from_tick } else { tick + 1 };
            let onward = film.frames[tick].edges[state].iter().map(|edge| (later, edge.0));
            waiting.extend(onward.filter(|&next| seen.insert(next)));
        }
        let mut run = Search::new(&film, 0_usize).run(Layered::new());
        assert_eq!((run.solve(), run.stats().states), (Ok(None), seen.len()));
    });
}

#[test]
fn frames_are_made_a_few_times_a_tick_however_wide_the_layers() {
    let mut film = Film::random(&mut fastrand::Rng::with_seed(3), 20_004);
    film.frames.iter_mut().for_each(|frame| {
        (frame.goals, frame.edges[0]) = (vec![false; 20_004], (0..99).map(|to| (to, 1)).collect())
    });
    let mut run = Search::new(&film, 0_usize).run(Layered::new());
    assert_eq!(run.solve(), Ok(None));
    assert!(run.stats().states > 20_000 && film.made.get() < 8 * run.stats().reached);
}

#[test]
fn time_without_a_cycle_ends_in_an_empty_layer_or_an_error() {
    let doomed =
        Search::from_ticks(0, Cycle::never(), |&at, tick| (tick < 50).then_some(at), |_| false);
    assert_eq!(doomed.layered(), Ok(None));
    let waiting = Search::from_ticks(0, Cycle::never(), |&at, _| [at], |_| false);
    assert_eq!(
        waiting.max_memory(1 << 20).layered(),
        Err(SearchError::OutOfMemory { limit: 1 << 20 })
    );
}

#[test]
fn cycles_at_the_ends_of_u64() {
    assert_eq!(
        [Cycle::every(0), Cycle::new(u64::MAX, 2), Cycle::every(u64::MAX).and(Cycle::every(2))],
        [Cycle::never(); 3]
    );
    for cycle in
        [Cycle::never(), Cycle::every(u64::MAX), Cycle::still_from(u64::MAX - 1), Cycle::every(7)]
    {
        let search = Search::from_ticks(0, cycle, |&at, _| [at + 1], |&at| at == 3);
        assert_eq!(search.starting_at(u64::MAX - 1).layered().unwrap().unwrap().len(), 3);
    }
}
