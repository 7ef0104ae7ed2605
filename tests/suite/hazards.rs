//! Moving obstacles against a simulation of every tick.

use std::assert_matches;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use fastrand::Rng;
use gridseek::hazards::{Drift, HazardError, Hazards};
use gridseek::{BitGrid, Budget, Cycle, Dir, Grid, Offset, Pos, Search, SearchError};

use crate::{for_seeds, pick, random_pos, random_size};

struct World {
    walls: Grid<bool>,
    /// The pattern, its corner, its velocity and whether it wraps.
    drifts: Vec<(Grid<bool>, Pos, Offset, bool)>,
    frames: Vec<Grid<bool>>,
    patrols: Vec<Vec<Pos>>,
    /// Guards who stand in the top left cell, which must then be a wall, and functions that block nothing.
    idlers: (usize, usize),
    blinks: bool,
    steps: Vec<Offset>,
    on_entry: bool,
    swaps: bool,
}

fn blinks(pos: Pos, tick: u64) -> bool {
    (pos.row as u64 * 2 + pos.col as u64 + tick).is_multiple_of(5)
}

impl World {
    fn random(rng: &mut Rng, (rows, cols): (usize, usize)) -> Self {
        let sprinkle = |rng: &mut Rng, rows, cols| Grid::from_fn(rows, cols, |_| rng.u8(..100) < 9);
        let drift = |rng: &mut Rng| {
            let (size, corner) = if rng.bool() {
                ((rows, cols), Pos::new(0, 0))
            } else {
                (random_size(rng), Pos::new(rng.i32(-3..4), rng.i32(-70..70) / rng.i32(1..30)))
            };
            let velocity = if rng.bool() {
                pick(rng, &Offset::KING)
            } else {
                Offset::new(rng.i32(-3..4), rng.i32(-3..4) * pick(rng, &[1, 1, 33]))
            };
            (sprinkle(rng, size.0, size.1), corner, velocity, rng.bool())
        };
        let patrol = |rng: &mut Rng| {
            let (first, length) = (random_pos(rng, rows, cols), rng.usize(1..5));
            let step =
                |pos: &Pos| Some(Grid::new(rows, cols, ()).wrap(*pos + pick(rng, &Dir::ALL)));
            let out: Vec<_> = std::iter::successors(Some(first), step).take(length).collect();
            out.iter()
                .chain(out.iter().rev().skip(1).take(length.saturating_sub(2)))
                .copied()
                .collect()
        };
        let far =
            |rng: &mut Rng| pick(rng, &[1, 2, 7, 8, 63, 64, 65, 128, i32::MAX]) * rng.i32(-1..2);
        let mut leaps = [(); 6].map(|()| Offset::new(far(rng) % 9, far(rng)));
        leaps[..2].copy_from_slice(&[Offset::new(1, -1), Offset::new(i32::MIN, 1)]);
        leaps.iter_mut().filter(|step| **step == Offset::STAY).for_each(|step| step.col = 1);
        let mut steps = pick(
            rng,
            &[
                &Offset::ORTHOGONAL[..],
                &Offset::ORTHOGONAL,
                &Offset::KING,
                &Offset::KING[1..6],
                &Offset::KNIGHT,
                &leaps,
            ],
        )
        .to_vec();
        steps.extend((rng.u8(..4) > 0).then_some(Offset::STAY));
        Self {
            walls: sprinkle(rng, rows, cols),
            drifts: (0..rng.u8(..4)).map(|_| drift(rng)).collect(),
            frames: (0..pick(rng, &[0, 0, 1, 3])).map(|_| sprinkle(rng, rows, cols)).collect(),
            patrols: (0..pick(rng, &[0, 0, 1, 4, 30])).map(|_| patrol(rng)).collect(),
            idlers: (0, 0),
            blinks: rng.u8(..5) == 0,
            on_entry: rng.u8(..3) == 0,
            swaps: rng.bool(),
            steps,
        }
    }

    fn build(&self) -> Hazards<'static> {
        let bits = |grid: &Grid<bool>| grid.mask(|&cell| cell);
        let mut hazards = Hazards::new(bits(&self.walls))
            .waiting(false)
            .steps(self.steps.clone())
            .free_on_entry(self.on_entry)
            .swapping(self.swaps);
        for (cells, corner, velocity, wraps) in &self.drifts {
            hazards = hazards.drift(
                if *wraps {
                    Drift::wrapping(bits(cells), *velocity)
                } else {
                    Drift::leaving(bits(cells), *velocity)
                }
                .at(*corner),
            );
        }
        hazards = if self.frames.is_empty() {
            hazards
        } else {
            hazards.frames(self.frames.iter().map(bits)).unwrap()
        };
        hazards = if self.blinks { hazards.blocked_when(Cycle::every(5), blinks) } else { hazards };
        for _ in 0..self.idlers.1 {
            hazards = hazards.blocked_when(Cycle::every(1), |_, _| false);
        }
        let idlers = std::iter::repeat_n(vec![Pos::new(0, 0)], self.idlers.0);
        let patrols = self.patrols.iter().cloned().chain(idlers);
        patrols.fold(hazards, |hazards, route| hazards.patrol(route).unwrap())
    }

    fn is_blocked(&self, pos: Pos, tick: usize) -> bool {
        let covers = |(cells, corner, velocity, wraps): &(Grid<bool>, Pos, Offset, bool)| {
            let within = Pos::new(0, 0) + (pos - *corner);
            let source = within - *velocity * tick as i32;
            if *wraps {
                cells.contains(within) && cells[cells.wrap(source)]
            } else {
                cells.get(source) == Some(&true)
            }
        };
        self.walls.get(pos) != Some(&false)
            || self.drifts.iter().any(covers)
            || !self.frames.is_empty() && self.frames[tick % self.frames.len()][pos]
            || self.patrols.iter().any(|route| route[tick % route.len()] == pos)
            || self.blinks && blinks(pos, tick as u64)
    }

    fn allows(&self, from: Pos, to: Pos, tick: usize) -> bool {
        let swaps = self.patrols.iter().any(|route| {
            (route[tick % route.len()], route[(tick + 1) % route.len()]) == (to, from)
        });
        !(self.is_blocked(to, tick + 1)
            || self.on_entry && self.is_blocked(to, tick)
            || swaps && !self.swaps)
    }

    /// The cells at each tick, each with the number of stops it has behind it.
    fn layers<'a>(
        &'a self,
        starts: &[Pos],
        stops: &'a [Pos],
        tick: usize,
    ) -> impl Iterator<Item = BTreeSet<(Pos, usize)>> + use<'a> {
        let arrive = |pos: Pos, done: usize| {
            (pos, done + stops[done..].iter().take_while(|&&stop| stop == pos).count())
        };
        let next = move |(tick, layer): &(usize, BTreeSet<(Pos, usize)>)| {
            let moves = layer.iter().flat_map(|&(from, done)| {
                self.steps.iter().map(move |&step| (from, from + step, done))
            });
            Some((
                tick + 1,
                moves
                    .filter(|&(from, to, _)| self.allows(from, to, *tick))
                    .map(|(_, to, done)| arrive(to, done))
                    .collect(),
            ))
        };
        std::iter::successors(
            Some((tick, starts.iter().map(|&start| arrive(start, 0)).collect())),
            next,
        )
        .map(|(_, layer)| layer)
    }
}

/// Checks the time and the route of a tour, up to `limit` ticks by the simulation and beyond it by `layered`.
fn check_tour(world: &World, starts: &[Pos], stops: &[Pos], tick: usize, limit: usize) {
    let hazards = world.build();
    let earliest = world
        .layers(starts, stops, tick)
        .take(limit + 1)
        .position(|layer| layer.iter().any(|cell| cell.1 == stops.len()));
    let trip = hazards.tour(starts, stops.to_vec()).unwrap().starting_at(tick as u64);
    let bounded = trip.clone().within_moves(limit as u64);
    assert_eq!(bounded.time(), Ok(earliest.map(|ticks| ticks as u64)));
    let route = bounded.route().unwrap();
    assert_eq!(route.as_ref().map(|route| route.len()), earliest);
    if let Some(route) = route {
        assert!(
            starts.contains(route.start())
                && route.moves().iter().all(|step| world.steps.contains(step))
        );
        assert!(
            route
                .states()
                .array_windows()
                .zip(tick..)
                .all(|(&[from, to], tick)| world.allows(from, to, tick))
        );
        let mut cells = route.states().iter().peekable();
        assert!(
            stops
                .iter()
                .all(|stop| std::iter::from_fn(|| cells.next_if(|&cell| cell != stop)).count()
                    <= route.len()
                    && cells.peek().is_some())
        );
    }
    if hazards.cycle().fold(600) < 600 && stops.len() == 1 {
        let general = Search::from_any(&hazards.towards(stops[0]).unwrap(), starts.to_vec())
            .starting_at(tick as u64)
            .layered()
            .unwrap();
        assert_eq!(
            trip.route().unwrap().map(|route| route.len()),
            general.map(|route| route.len())
        );
    }
}

#[test]
fn random_worlds_agree_with_the_simulation() {
    for_seeds(1500, |rng| {
        let (rows, cols) = random_size(rng);
        let (world, tick) = (World::random(rng, (rows, cols)), rng.usize(..30));
        let [starts, stops] = [(); 2].map(|()| {
            (0..pick(rng, &[1, 1, 3])).map(|_| random_pos(rng, rows, cols)).collect::<Vec<_>>()
        });
        check_tour(&world, &starts, &stops, tick, 40.max(cols));
        let hazards = world.build();
        let ticks = rng.usize(..40);
        let cells = world.layers(&starts, &[], tick).nth(ticks).unwrap();
        assert!(
            hazards
                .reachable(&starts, tick as u64, ticks as u64)
                .unwrap()
                .iter()
                .eq(cells.into_iter().map(|cell| cell.0))
        );
    });
}

/// Idlers make each sweep dear, so most of these trips go by many ticks at a time.
#[test]
fn long_ways_past_guards_agree_with_the_simulation() {
    for_seeds(200, |rng| {
        let (rows, cols) = (rng.usize(3..7), rng.usize(30..140));
        let (mut world, tick) = (World::random(rng, (rows, cols)), rng.usize(..30));
        (world.walls[(0, 0)], world.idlers) = (true, pick(rng, &[(500, 0), (0, 300)]));
        world.drifts.retain(|&(_, _, velocity, wraps)| !wraps && velocity.row != 0);
        let longest = pick(rng, &[1, 2, 3, 5, 7]);
        let beat = |_| {
            let (post, dir) = (random_pos(rng, rows, cols), pick(rng, &Dir::ALL));
            let reach = pick(rng, &[1, 3.min(longest), longest]);
            let cell = |tick: i32| world.walls.wrap(post + dir * (tick - reach).abs());
            (0..2 * reach).map(cell).collect()
        };
        world.patrols = (0..10).map(beat).collect();
        let mut near = |col: usize| random_pos(rng, rows, 8) + Offset::new(0, col as i32);
        let (starts, stops) =
            ([near(0), near(0)], [near(cols / 2), near(cols / 3), near(cols - 8)]);
        // A stop that a guard comes to does not end a leg.
        world.patrols.extend(stops[..2].iter().map(|&stop| vec![stop, Pos::new(0, 0)]));
        check_tour(&world, &starts, &stops[pick(rng, &[0, 2])..], tick, 3 * cols / 2);
    });
}

/// Their joint period may be short, so that they move as one sheet, or too long for any number.
#[test]
fn crowds_of_guards_agree_with_the_simulation() {
    const PRIMES: [i32; 16] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53];
    for_seeds(120, |rng| {
        let (rows, cols) = pick(rng, &[(12, 14), (4, 70), (20, 6)]);
        let mut world = World::random(rng, (rows, cols));
        let reaches: &[i32] = pick(rng, &[&[1], &[1, 3], &[1, 3], &PRIMES]);
        let beat = |&reach: &i32| {
            let (post, dir) = (random_pos(rng, rows, cols), pick(rng, &Dir::ALL));
            let cell = |tick: i32| world.walls.wrap(post + dir * (tick - reach).abs());
            (0..2 * reach).map(cell).collect()
        };
        world.patrols = reaches.iter().cycle().take(32).map(beat).collect();
        world.drifts.clear();
        let [start, stops @ ..] = [(); 3].map(|()| random_pos(rng, rows, cols));
        check_tour(&world, &[start], &stops[rng.usize(..2)..], rng.usize(..30), 80);
    });
}

#[test]
fn reaching_a_stop_early_can_be_a_trap() {
    // At tick 3 the stop is swept, together with every cell round it.
    let hall = Hazards::new(BitGrid::new(1, 5))
        .blocked_when(Cycle::still_from(4), |pos, tick| pos.col < 4 && tick == 3);
    assert_eq!(hall.trip(Pos::new(0, 4), Pos::new(0, 2)).unwrap().time(), Ok(Some(2)));
    assert_eq!(
        hall.tour(Pos::new(0, 4), [Pos::new(0, 2), Pos::new(0, 0)]).unwrap().time(),
        Ok(Some(7))
    );
}

#[test]
fn a_period_of_101_by_103_ends_in_a_proof() {
    let (ring, mut rng) =
        (BitGrid::from_fn(101, 103, |pos| pos.chebyshev(Pos::new(90, 90)) == 1), Rng::with_seed(2));
    let dust =
        Drift::wrapping(BitGrid::from_fn(101, 103, |_| rng.u8(..50) == 0), Offset::new(1, 1));
    let hazards = Hazards::new(ring).drift(dust);
    assert_eq!(hazards.cycle(), Cycle::every(101 * 103));
    assert_eq!(hazards.trip(Pos::new(0, 0), Pos::new(90, 90)).unwrap().route(), Ok(None));
}

#[test]
fn without_a_cycle_walls_still_prove_and_budgets_still_end() {
    let (start, goal) = (Pos::new(0, 0), Pos::new(0, 2));
    let walled = Hazards::new(BitGrid::from_fn(1, 3, |pos| pos.col == 1))
        .blocked_when(Cycle::never(), |_, _| false);
    assert_eq!(walled.trip(start, goal).unwrap().time(), Ok(None));
    let mut budget = Budget::default();
    budget.expansions = Some(1000);
    let barred =
        Hazards::new(BitGrid::new(1, 3)).blocked_when(Cycle::never(), |pos, _| pos.col == 1);
    assert_eq!(
        barred.trip(start, goal).unwrap().budget(budget).time(),
        Err(SearchError::OutOfExpansions { limit: 1000 })
    );
}

/// Walls that leave one way, to and fro along every other row.
fn winding(rows: usize, cols: usize) -> BitGrid {
    BitGrid::from_fn(rows, cols, |pos| {
        pos.row % 2 == 1 && pos.col != if pos.row % 4 == 1 { cols as i32 - 1 } else { 0 }
    })
}

#[test]
fn a_long_winding_way_on_a_large_board() {
    let (hazards, start) = (Hazards::new(winding(199, 200)), Pos::new(0, 0));
    assert_eq!(
        hazards.trip(start, Pos::new(198, 0)).unwrap().route().unwrap().unwrap().len(),
        100 * 199 + 198
    );
    assert_eq!(hazards.trip(start, Pos::new(0, 2)).unwrap().time(), Ok(Some(2)));
}

#[test]
fn a_route_that_fits_the_memory_by_any_method_is_found() {
    let (shaft, mut budget) = (Hazards::new(BitGrid::new(1000, 1)), Budget::default());
    for memory in [100_000, 160_000, 262_144, 1 << 20] {
        budget.memory = memory;
        let trip = shaft.trip(Pos::new(0, 0), Pos::new(999, 0)).unwrap().budget(budget.clone());
        assert_eq!(trip.route().unwrap().unwrap().len(), 999);
    }
}

#[test]
fn a_cancelled_trip_ends_at_once_by_any_method() {
    for patience in [100, 3000, 20_000, 40_000] {
        let (asked, flag) = (AtomicU64::new(0), Arc::new(AtomicBool::new(false)));
        let hazards = Hazards::new(winding(99, 100)).blocked_when(Cycle::every(12), |_, _| {
            flag.store(asked.fetch_add(1, Relaxed) >= patience, Relaxed);
            false
        });
        let mut budget = Budget::default();
        budget.cancel = Some(flag.clone());
        let trip = hazards.trip(Pos::new(0, 0), Pos::new(98, 0)).unwrap().budget(budget);
        assert_eq!(trip.time(), Err(SearchError::Cancelled));
        assert!(asked.load(Relaxed) < patience + 5000);
    }
}

#[test]
fn a_walker_with_little_room_pays_nothing_for_a_large_board() {
    let (start, goal) = (Pos::new(0, 0), Pos::new(3, 3));
    let room = |side| BitGrid::from_fn(side, side, |pos| pos.row > 3 || pos.col > 3);
    let mut budget = Budget::default();
    (budget.memory, budget.expansions) = (4 << 20, Some(1 << 20));
    for steps in [&Offset::KNIGHT[..], &Offset::ORTHOGONAL] {
        let gate = |pos, tick| tick < 3000 && pos == goal;
        let late =
            Hazards::new(room(4000)).steps(steps.to_vec()).blocked_when(Cycle::never(), gate);
        assert_eq!(late.trip(start, goal).unwrap().budget(budget.clone()).time(), Ok(Some(3000)));
        let shut =
            Hazards::new(room(1000)).steps(steps.to_vec()).blocked_when(Cycle::never(), gate);
        assert_eq!(shut.trip(start, Pos::new(9, 9)).unwrap().time(), Ok(None));
    }
}

#[test]
fn what_does_not_fit_the_board_is_an_error() {
    let (board, off) = (|| Hazards::new(BitGrid::new(2, 2)), Pos::new(0, i32::MAX));
    assert_eq!(
        board().frames([BitGrid::new(2, 3)]).unwrap_err().to_string(),
        "frame 0 is 2x3, but the board is 2x2"
    );
    assert_matches!(board().frames([]), Err(HazardError::Empty { .. }));
    assert!(board().patrol([]).is_err() && board().patrol([off]).is_err());
    assert!(
        board().trip(off, Pos::new(0, 0)).is_err() && board().tour(Pos::new(0, 0), []).is_err()
    );
    assert!(Hazards::new(BitGrid::new(0, 0)).trip(Pos::new(0, 0), Pos::new(0, 0)).is_err());
}

#[test]
fn extreme_drifts_are_harmless() {
    for far in [i32::MIN, -1, i32::MAX] {
        for (speed, size) in [(i32::MIN, 3), (i32::MAX, 3), (1, 3), (1, 0)] {
            let (cells, velocity) = (!BitGrid::new(size, size), Offset::new(speed, speed));
            for drift in [Drift::leaving(cells.clone(), velocity), Drift::wrapping(cells, velocity)]
            {
                let hazards =
                    Hazards::new(BitGrid::new(2, 2)).drift(drift.at(Pos::new(far, 1 << 20)));
                assert_eq!(
                    hazards
                        .trip(Pos::new(0, 0), Pos::new(1, 1))
                        .unwrap()
                        .starting_at(u64::MAX)
                        .time(),
                    Ok(Some(2))
                );
            }
        }
    }
}

#[test]
fn every_part_of_a_search_keeps_the_budget() {
    let mut budget = Budget::default();
    budget.memory = 100_000;
    let plain = Hazards::new(BitGrid::new(2000, 2000)).blocked_when(Cycle::never(), |_, _| false);
    let trip = plain.trip(Pos::new(0, 0), Pos::new(1999, 1999)).unwrap();
    assert_eq!(trip.budget(budget).time(), Err(SearchError::OutOfMemory { limit: 100_000 }));
    assert_eq!(plain.trip([], Pos::new(0, 0)).unwrap().time(), Ok(None));
    assert_eq!(
        Hazards::new(BitGrid::new(1, 1)).trip([], Pos::new(0, 0)).unwrap().route(),
        Ok(None)
    );
}
