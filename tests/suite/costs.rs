//! Maps whose costs are spread in awkward ways, against Dijkstra's method. The answers must be exact, and the
//! work in proportion.

use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use gridseek::walk::Map;
use gridseek::{Grid, Offset, Pos};
use pathfinding::prelude::dijkstra_reach;

use crate::{for_seeds, pick, random_pos};

fn awkward_weights(rng: &mut Rng, side: usize) -> Grid<u32> {
    let (kind, share) = (rng.u8(..6), pick(rng, &[2, 20, 45, 70]));
    Grid::from_fn(side, side, |pos| match kind {
        0 => 1 << rng.u32(..32),
        1 if rng.u8(..100) < share => rng.u32(1 << 20..),
        1 => rng.u32(1..10),
        2 => 1000 * u32::from(rng.u8(..100) < share),
        3 => 1000 + u32::from(rng.u8(..100) < share),
        4 if pos.row % 20 == 9 || pos.col % 20 == 9 => 1_000_000,
        4 => rng.u32(1..4),
        _ => rng.u32(1..=1 << (pos.col % 31)),
    })
}

#[test]
fn awkward_weights_give_exact_costs() {
    for_seeds(120, |rng| {
        let side = rng.usize(40..110);
        let weights = awkward_weights(rng, side);
        let steps: &[Offset] = pick(rng, &[&Offset::ORTHOGONAL, &Offset::KING, &Offset::KNIGHT]);
        let [starts, goals] = [(); 2].map(|()| {
            (0..pick(rng, &[1, 1, 300])).map(|_| random_pos(rng, side, side)).collect::<Vec<_>>()
        });
        let onward = |from: &Option<Pos>| match *from {
            None => starts.iter().map(|&start| (Some(start), 0)).collect::<Vec<_>>(),
            Some(from) => steps
                .iter()
                .filter_map(|&step| {
                    Some((Some(from + step), u64::from(*weights.get(from + step)?)))
                })
                .collect(),
        };
        let mut costs = weights.map(|_| None);
        for item in dijkstra_reach(&None, onward) {
            item.node.inspect(|&pos| costs[pos] = Some(item.total_cost));
        }
        let map = Map::new(&weights, |_| true).steps(steps.iter().copied());
        for map in [map.clone().weights(|pos| weights[pos]), map.step_cost(|_, to| weights[to])] {
            assert_eq!(map.distances_from(&starts).unwrap().to_grid(), costs);
            let route = map.route(&starts, &goals).unwrap().unwrap();
            assert_eq!(Some(route.cost()), goals.iter().filter_map(|goal| costs[goal]).min());
            assert_eq!(
                route.cells()[1..].iter().map(|pos| u64::from(weights[pos])).sum::<u64>(),
                route.cost()
            );
        }
    });
}

#[test]
fn the_nearest_of_many_goals_is_found() {
    let (tolls, row) = ([7, 3, 5, 4, 6, 7, 6], Grid::new(1, 7, ()));
    let map = Map::new(&row, |_| true).step_cost(|_, to| tolls[to.col as usize]);
    assert_eq!(map.distance(Pos::new(0, 4), [0, 1, 6].map(|col| Pos::new(0, col))), Ok(Some(12)));
    for_seeds(3000, |rng| {
        let weights = Grid::from_fn(10, 10, |_| rng.u32(300..3000));
        let (map, start) =
            (Map::new(&weights, |_| true).weights(|pos| weights[pos]), Pos::new(0, 0));
        // Repeats make a long list of few cells.
        let goals = [(); 4].map(|()| random_pos(rng, 10, 10)).repeat(rng.usize(1..100));
        let costs = map.distances_from(start).unwrap();
        assert_eq!(
            map.distance(start, &goals),
            Ok(goals.iter().filter_map(|&goal| costs.get(goal)).min())
        );
    });
}

#[test]
fn awkward_weights_take_few_steps_twice() {
    for_seeds(60, |rng| {
        let (weights, asked) = (awkward_weights(rng, 150), AtomicUsize::new(0));
        let map = Map::new(&weights, |_| true).step_cost(|_, to| {
            asked.fetch_add(1, Ordering::Relaxed);
            weights[to]
        });
        map.distances_from(random_pos(rng, 150, 150)).unwrap();
        let asked = asked.load(Ordering::Relaxed);
        assert!(asked < 4 * 150 * 150, "{asked} steps");
    });
}

#[test]
fn a_route_over_even_ground_heads_straight_for_its_goal() {
    for weight in [1, 1000, 1 << 29] {
        let (grid, asked) = (Grid::new(300, 300, ()), AtomicUsize::new(0));
        let map = Map::new(&grid, |_| true).weights(|_| weight).passable(|_, _| {
            asked.fetch_add(1, Ordering::Relaxed);
            true
        });
        let cost = map.distance(grid.top_left(), grid.bottom_right()).unwrap();
        assert_eq!(cost, Some(598 * u64::from(weight)));
        assert!(asked.load(Ordering::Relaxed) < 4 * 598);
    }
}
