//! Still maps against Bellman and Ford's method on rules written out afresh.

use std::assert_matches;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use gridseek::walk::{Cost, Map, OCTILE_UNIT, WalkError};
use gridseek::{BitGrid, Grid, Offset, Pos, Search, Solution};

use crate::{for_seeds, pick, random_pos, random_size};

#[derive(Clone)]
struct Rules {
    open: Grid<bool>,
    steps: Vec<Offset>,
    octile: bool,
    cuts: bool,
    wraps: bool,
    weights: Option<Grid<u32>>,
    slopes: Option<Grid<u8>>,
    tolls: bool,
}

fn toll(from: Pos, to: Pos) -> u32 {
    (from.row * 3 + to.col) as u32 % 4
}

impl Rules {
    fn random(rng: &mut Rng, plain: bool) -> Self {
        let (rows, cols) = if rng.u8(..12) == 0 {
            (rng.usize(30..90), rng.usize(30..150))
        } else {
            random_size(rng)
        };
        let walls = pick(rng, &[0, 3, 10, 25, 40]);
        let mut odd = || !plain && rng.u8(..3) == 0;
        let (wraps, weighted, sloped, tolls, other) = (odd(), odd(), odd(), odd(), odd());
        let (least, octile) = (rng.u32(..3), rng.u8(..3) == 0);
        let most = pick(rng, &[10, 10, 5000, u32::MAX]);
        let [near, far] = [8, 9].map(|far| {
            [(0, 1), (-1, 0), (far, -3), (-2, -far), (0, 0)].map(|(row, col)| Offset::new(row, col))
        });
        let steps: &[Offset] = match () {
            () if other => {
                pick(rng, &[&Offset::KNIGHT, &Offset::KING[1..6], &Offset::DIAGONAL, &near, &far])
            }
            () => pick(rng, &[&Offset::ORTHOGONAL, &Offset::KING]),
        };
        Self {
            open: Grid::from_fn(rows, cols, |_| rng.u8(..100) >= walls),
            weights: weighted.then(|| Grid::from_fn(rows, cols, |_| rng.u32(least..most))),
            slopes: sloped.then(|| Grid::from_fn(rows, cols, |_| rng.u8(..4))),
            cuts: rng.bool(),
            steps: steps.to_vec(),
            octile,
            wraps,
            tolls: tolls && !weighted,
        }
    }

    fn build<C>(&self, map: Map<'static, C>) -> Map<'static, C> {
        let mut map = map.steps(self.steps.clone());
        map = if self.cuts { map.cut_corners() } else { map };
        map = if self.wraps { map.wrapping() } else { map };
        map = if self.tolls { map.step_cost(toll) } else { map };
        map = self.weights.iter().fold(map, |map, weights| map.weights(|pos| weights[pos]));
        self.slopes
            .clone()
            .into_iter()
            .fold(map, |map, slopes| map.passable(move |from, to| slopes[to] <= slopes[from] + 1))
    }

    fn step(&self, from: Pos, step: Offset) -> Option<(Pos, f64)> {
        let at = |row, col| {
            if self.wraps {
                self.open.wrap(from + Offset::new(row, col))
            } else {
                from + Offset::new(row, col)
            }
        };
        let (to, open) = (at(step.row, step.col), |pos| self.open.get(pos) == Some(&true));
        let cuts =
            Offset::DIAGONAL.contains(&step) && !(open(at(step.row, 0)) && open(at(0, step.col)));
        if !open(to)
            || cuts && !self.cuts
            || self.slopes.as_ref().is_some_and(|slopes| slopes[to] > slopes[from] + 1)
        {
            return None;
        }
        let length = if self.octile { from.euclidean(from + step) } else { 1.0 };
        Some((
            to,
            length
                * self.weights.as_ref().map_or(1.0, |weights| weights[to].into())
                * if self.tolls { toll(from, to) as f64 } else { 1.0 },
        ))
    }

    fn distances(&self, starts: &[Pos]) -> Grid<Option<f64>> {
        let mut costs = Grid::from_fn(self.open.rows(), self.open.cols(), |pos| {
            starts.contains(&pos).then_some(0.0)
        });
        let mut pending = std::collections::VecDeque::from(starts.to_vec());
        while let Some(from) = pending.pop_front() {
            for (to, cost) in self.steps.iter().filter_map(|&step| self.step(from, step)) {
                let cost = cost + costs[from].unwrap();
                if costs[to].is_none_or(|old| cost < old - 1e-9) {
                    costs[to] = Some(cost);
                    pending.push_back(to);
                }
            }
        }
        costs
    }

    fn cost_of(&self, route: &Solution<Pos, Offset>) -> f64 {
        let step = |(cells, step): (&[Pos], &Offset)| {
            self.step(cells[0], *step)
                .filter(|step_to| step_to.0 == cells[1] && self.steps.contains(step))
                .unwrap()
                .1
        };
        route.states().windows(2).zip(route.moves()).map(step).sum()
    }
}

#[track_caller]
fn assert_close(found: Option<f64>, expected: Option<f64>) {
    assert!(
        found.zip(expected).map_or(found == expected, |(a, b)| (a - b).abs() <= 1e-6 * b.max(1.0)),
        "{found:?} is not {expected:?}"
    );
}

fn check_queries<C: Cost>(
    rng: &mut Rng,
    mut rules: Rules,
    mut map: Map<'_, C>,
    number: fn(C) -> f64,
) {
    let (rows, cols) = (rules.open.rows(), rules.open.cols());
    for _ in 0..5 {
        let [starts, goals] = [(); 2].map(|()| {
            (0..pick(rng, &[1, 1, 1, 3])).map(|_| random_pos(rng, rows, cols)).collect::<Vec<_>>()
        });
        let costs = rules.distances(&starts);
        let least = goals.iter().filter_map(|goal| costs[goal]).min_by(f64::total_cmp);
        assert_close(map.distance(&starts, &goals).unwrap().map(number), least);
        // A clone knows nothing of earlier queries and changes.
        let cells = |map: &Map<'_, C>| Some(map.route(&starts, &goals).unwrap()?.cells().to_vec());
        assert_eq!(cells(&map), cells(&map.clone()));
        for route in
            [map.route(&starts, &goals), map.route_where(&starts, |pos| goals.contains(&pos))]
                .map(Result::unwrap)
        {
            assert_close(route.as_ref().map(|route| number(route.cost())), least);
            let Some(route) = route else { continue };
            assert!(starts.contains(&route.cells()[0]) && goals.contains(&route.end()));
            assert_close(Some(rules.cost_of(&route.into())), least);
        }
        let general =
            Search::from_any(&map.towards(&goals).unwrap(), starts.clone()).astar().unwrap();
        assert_close(
            general.map(|found| {
                found.cost() as f64 / if rules.octile { OCTILE_UNIT as f64 } else { 1.0 }
            }),
            least,
        );

        let (outward, inward) =
            (map.distances_from(&starts).unwrap(), map.distances_to(&goals).unwrap());
        costs.iter().for_each(|(pos, &cost)| assert_close(outward.get(pos).map(number), cost));
        assert_eq!(map.flood(&starts).unwrap(), costs.mask(Option::is_some));
        if let &[start] = &starts[..] {
            if rules.open[start] {
                assert_close(inward.get(start).map(number), least);
                let downhill: Vec<_> =
                    std::iter::successors(Some(start), |&pos| inward.downhill(pos)).collect();
                let step = |pair: &[Pos]| {
                    rules
                        .steps
                        .iter()
                        .filter_map(|&step| rules.step(pair[0], step))
                        .filter(|to| to.0 == pair[1])
                        .map(|to| to.1)
                        .fold(f64::MAX, f64::min)
                };
                assert_close(
                    goals
                        .contains(downhill.last().unwrap())
                        .then(|| downhill.windows(2).map(step).sum()),
                    least,
                );
            }
            let end = map.approach(start, goals[0]).unwrap().end();
            assert!(
                rules.wraps
                    || costs.iter().all(|(pos, cost)| cost.is_none()
                        || pos.euclidean(goals[0]) >= end.euclidean(goals[0]) - 1e-9)
            );
        }
        if rng.bool() {
            check_regions(&rules, &map);
        }
        for _ in 0..rng.usize(..6) {
            let (pos, open) = (random_pos(rng, rows, cols), rng.bool());
            rules.open[pos] = open;
            map.set_open(pos, open).unwrap();
        }
    }
}

fn check_regions<C>(rules: &Rules, map: &Map<'_, C>) {
    let mut links = rules.open.map(|_| Vec::new());
    for from in rules.open.find_all(&true) {
        for (to, _) in rules.steps.iter().filter_map(|&step| rules.step(from, step)) {
            links[from].push(to);
            links[to].push(from);
        }
    }
    let (mut labels, mut sizes) = (rules.open.map(|_| None), Vec::new());
    for first in rules.open.find_all(&true) {
        let (mut pending, mut size) = (vec![first], 0);
        while let Some(pos) = pending.pop() {
            if labels[pos].is_none() {
                (labels[pos], size) = (Some(sizes.len()), size + 1);
                pending.extend(&links[pos]);
            }
        }
        sizes.extend((size > 0).then_some(size));
    }
    assert_eq!((map.regions().sizes(), map.regions().count()), (&sizes[..], sizes.len()));
    assert!(labels.iter().all(|(pos, &label)| map.regions().of(pos) == label));
}

fn check_rules(rng: &mut Rng, rules: Rules) {
    let map = Map::new(&rules.open, |&open| open);
    if rules.octile {
        check_queries(rng, rules.clone(), rules.build(map.octile()), |cost| cost);
    } else {
        check_queries(rng, rules.clone(), rules.build(map), |cost| cost as f64);
    }
}

fn check_random_map(rng: &mut Rng, plain: bool) {
    let rules = Rules::random(rng, plain);
    check_rules(rng, rules);
}

#[test]
fn tiles_and_jumps_agree_with_the_reference() {
    for_seeds(1500, |rng| check_random_map(rng, true));
}

#[test]
fn mazes_and_small_weights_agree_with_the_reference() {
    for_seeds(600, |rng| {
        let mut rules =
            Rules { steps: Offset::ORTHOGONAL.to_vec(), octile: false, ..Rules::random(rng, true) };
        let heaviest = pick(rng, &[1, 9, 255]);
        if rng.bool() {
            // Closed cells may have any weight, and are opened later.
            let wall = pick(rng, &[1, 0, 256, u32::MAX]);
            rules.weights =
                Some(rules.open.map(|&open| if open { rng.u32(1..=heaviest) } else { wall }));
        } else {
            rules
                .open
                .iter_mut()
                .for_each(|(pos, open)| *open &= pos.row % 2 == 0 || pos.col % 2 == 0);
        }
        check_rules(rng, rules);
    });
}

/// Winding corridors on no lattice: each new cell touches one old one or, now and then, more.
fn burrow(rng: &mut Rng) -> Grid<bool> {
    let (rows, cols) = (pick(rng, &[1, 3, 17, 40]), pick(rng, &[2, 24, 56, 63, 64, 65, 130]));
    let (mut open, joins) = (Grid::new(rows, cols, false), pick(rng, &[0, 1, 3]));
    let mut pending = vec![random_pos(rng, rows, cols)];
    while let Some(pos) = pending.pop() {
        let mut near: Vec<_> = open.neighbours4(pos).filter(|near| !open[near]).collect();
        if !open[pos] && (open.neighbours4(pos).count() <= near.len() + 1 || rng.u8(..50) < joins) {
            open[pos] = true;
            rng.shuffle(&mut near);
            pending.extend(near);
        }
    }
    open
}

fn check_four_ways(rng: &mut Rng, open: Grid<bool>) {
    let steps = Offset::ORTHOGONAL.to_vec();
    let rules = Rules { open, steps, octile: false, ..Rules::random(rng, true) };
    check_rules(rng, rules);
}

#[test]
fn winding_corridors_agree_with_the_reference() {
    for_seeds(200, |rng| {
        let open = burrow(rng);
        check_four_ways(rng, open);
    });
}

#[test]
fn one_way_corridors_agree_with_the_reference() {
    for_seeds(400, |rng| {
        let (open, rarity) = (burrow(rng), pick(rng, &[4, 20, 100]));
        let slopes = Some(open.map(|_| if rng.u8(..rarity) == 0 { rng.u8(..4) } else { 2 }));
        let steps = Offset::ORTHOGONAL.to_vec();
        let rules = Rules { open, slopes, steps, octile: false, ..Rules::random(rng, true) };
        check_rules(rng, rules);
    });
}

#[test]
fn a_ring_without_forks_is_not_walked_for_ever() {
    for_seeds(100, |rng| {
        let (middle, reach) = (Pos::new(12, 12), rng.u64(8..12));
        check_four_ways(rng, Grid::from_fn(25, 25, |pos| pos.chebyshev(middle) == reach));
    });
}

#[test]
fn small_weights_may_add_up_beyond_24_bits() {
    let map = Map::from(!BitGrid::new(1, 70_000)).weights(|_| 255);
    for col in [69_999, 65_793, 65_792, 65_791, 9] {
        assert_eq!(map.distance(Pos::new(0, 0), Pos::new(0, col)), Ok(Some(255 * col as u64)));
    }
}

#[test]
fn every_mix_of_rules_agrees_with_the_reference() {
    for_seeds(800, |rng| check_random_map(rng, false));
}

#[test]
fn four_ways_round_the_edges_agree_with_the_reference() {
    for_seeds(400, |rng| {
        let mut rules = Rules::random(rng, true);
        (rules.steps, rules.octile, rules.wraps) = (Offset::ORTHOGONAL.to_vec(), false, true);
        if rng.u8(..4) == 0 {
            rules.open = burrow(rng);
        }
        rules.slopes = rng.bool().then(|| rules.open.map(|_| rng.u8(..3)));
        check_rules(rng, rules);
    });
}

#[test]
fn slopes_on_wide_maps_agree_with_the_reference() {
    for_seeds(120, |rng| {
        let (rows, cols) =
            (pick(rng, &[1, 2, 9, 30]), pick(rng, &[17, 64, 65, 128, 200, 512, 600]));
        let (walls, steepest) = (pick(rng, &[0, 1, 10, 150]), pick(rng, &[2, 3, 5]));
        let open = match rng.u8(..5) {
            0 => burrow(rng),
            _ => Grid::from_fn(rows, cols, |_| rng.u32(..1000) >= walls),
        };
        let rules = Rules {
            slopes: Some(open.map(|_| if rng.u8(..4) == 0 { rng.u8(..steepest) } else { 1 })),
            steps: pick(rng, &[&Offset::ORTHOGONAL[..], &Offset::ORTHOGONAL, &Offset::KING])
                .to_vec(),
            octile: false,
            open,
            ..Rules::random(rng, true)
        };
        check_rules(rng, rules);
    });
}

#[test]
fn passable_is_asked_only_about_steps_between_open_cells() {
    for_seeds(60, |rng| {
        let (cols, walls) = (rng.usize(1..700), pick(rng, &[0, 1, 30]));
        let open = Grid::from_fn(5, cols, |_| rng.u8(..100) >= walls);
        let map = Map::new(&open, |&open| open).passable(|from, to| {
            assert!(open[from] && open[to] && from.manhattan(to) == 1);
            true
        });
        let (plain, ends) = (Map::new(&open, |&open| open), Vec::from_iter(open.find(&true)));
        let expected = plain.distances_from(&ends).unwrap().to_grid();
        assert_eq!(map.distances_from(&ends).unwrap().to_grid(), expected);
        assert_eq!(map.distances_to(&ends).unwrap().to_grid(), expected);
        assert_eq!(map.regions().sizes(), plain.regions().sizes());
    });
}

#[test]
fn a_door_is_opened_without_asking_about_the_whole_map_again() {
    let asked = AtomicUsize::new(0);
    let (start, door, goal) = (Pos::new(0, 0), Pos::new(50, 0), Pos::new(99, 0));
    let mut map = Map::from(BitGrid::from_fn(100, 100, |pos| pos.row != 50))
        .passable(|_, _| asked.fetch_add(1, Ordering::Relaxed) < usize::MAX);
    assert_eq!(map.distances_from(start).unwrap().get(goal), None);
    asked.store(0, Ordering::Relaxed);
    map.set_open(door, true).unwrap();
    assert_eq!(asked.load(Ordering::Relaxed), 0);
    assert_eq!(map.distances_from(start).unwrap().get(goal), Some(99));
    assert!(asked.load(Ordering::Relaxed) < 50);
}

#[test]
fn a_short_route_on_a_thin_map_asks_about_few_steps() {
    for wraps in [false, true] {
        let asked = AtomicUsize::new(0);
        let map = Map::from(!BitGrid::new(3, 20_000))
            .passable(|_, _| asked.fetch_add(1, Ordering::Relaxed) < usize::MAX);
        let map = if wraps { map.wrapping() } else { map };
        assert_eq!(map.distance(Pos::new(0, 9), Pos::new(1, 11)), Ok(Some(3)));
        assert!(asked.load(Ordering::Relaxed) < 200);
    }
}

#[test]
fn jumps_that_are_cut_short_stay_exact() {
    for_seeds(60, |rng| {
        let mut rules = Rules {
            open: Grid::new(40, 700, true),
            steps: Offset::KING.to_vec(),
            octile: true,
            ..Rules::random(rng, true)
        };
        (5..rng.usize(300..695)).for_each(|col| rules.open[(20, col)] = false);
        (0..rng.usize(..20)).for_each(|_| rules.open[random_pos(rng, 40, 700)] = false);
        let (map, start) =
            (rules.build(Map::new(&rules.open, |&open| open).octile()), Pos::new(18, 250));
        let costs = rules.distances(&[start]);
        for goal in [Pos::new(22, 250), Pos::new(30, 260), random_pos(rng, 40, 700)] {
            assert_close(map.distance(start, goal).unwrap(), costs[goal]);
        }
    });
}

#[test]
fn a_start_or_goal_off_the_map_is_an_error() {
    let (mut map, on, off) =
        (Map::from(!BitGrid::new(2, 2)), Pos::new(0, 0), Pos::new(i32::MIN, 2));
    assert_eq!(
        map.route(off, on).unwrap_err().to_string(),
        "the start (-2147483648, 2) is off the 2x2 map"
    );
    assert_matches!(map.distance(on, [on, off]), Err(WalkError::OffMap { role: "goal", .. }));
    assert!(
        map.flood(off).is_err()
            && map.distances_to(off).is_err()
            && map.set_open(off, true).is_err()
    );
    let empty = Map::from(BitGrid::new(0, 0));
    assert!(
        empty.route(on, on).is_err()
            && empty.regions().count() == 0
            && empty.flood([]).unwrap().is_empty()
    );
    assert_eq!(empty.distances_from([]).unwrap().get(on), None);
}

#[test]
fn a_cost_that_does_not_fit_is_an_error() {
    let map = Map::from(!BitGrid::new(1, 10_000)).octile().step_cost(|_, _| u32::MAX);
    assert_close(
        map.distance(Pos::new(0, 0), Pos::new(0, 9000)).unwrap(),
        Some(9000.0 * f64::from(u32::MAX)),
    );
    assert_eq!(map.distance(Pos::new(0, 0), Pos::new(0, 9999)), Err(WalkError::CostOverflow));
}

#[test]
fn threads_share_one_map() {
    let map = Map::from(!BitGrid::new(90, 90));
    let query = |n: i32| {
        assert_eq!(
            map.distance(Pos::new(0, 0), Pos::new(n % 90, n / 90)),
            Ok(Some((n % 90 + n / 90) as u64))
        )
    };
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| (0..2000).for_each(query))));
}
