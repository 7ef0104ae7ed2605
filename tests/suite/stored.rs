//! The stored format. `stored.json` pins it: every later version must read that file as it is.

use gridseek::puzzles::marble::{Marbles, Tilt};
use gridseek::{BitGrid, Dir, Grid, Offset, Pos, Solution, Timed};
use serde_json::{Value, from_str};

type Fixture = (
    Grid<char>,
    BitGrid,
    Pos,
    [Dir; 4],
    Solution<Pos, Offset>,
    Solution<Marbles, Tilt>,
    Timed<Pos>,
);

#[test]
fn the_fixture_is_read_and_written_unchanged() {
    let grid: Grid<char> = "S.#\n..E".parse().unwrap();
    let (walls, pos) = (grid.mask(|&cell| cell == '#'), Pos::new(-1, 2));
    let route =
        Solution::new(vec![Pos::new(0, 0), Pos::new(0, 1)], vec![Offset::new(0, 1)], 1).unwrap();
    let marbles = [1, 2].map(|col| Marbles { red: Pos::new(0, col), blue: Pos::new(0, 0) });
    let tilts = Solution::new(marbles.to_vec(), vec![Tilt::Right], 1).unwrap();
    let values: Fixture = (grid, walls, pos, Dir::ALL, route, tilts, Timed { state: pos, tick: 7 });
    let text = include_str!("stored.json");
    assert_eq!(from_str::<Fixture>(text).unwrap(), values);
    assert_eq!(serde_json::to_value(values).unwrap(), from_str::<Value>(text).unwrap());
}

#[test]
fn reading_checks_sizes() {
    assert!(from_str::<Grid<u8>>(r#"{"rows": 2, "cols": 2, "cells": [1]}"#).is_err());
    assert!(
        from_str::<Grid<u8>>(r#"{"rows": 4294967296, "cols": 4294967296, "cells": []}"#).is_err()
    );
    assert!(from_str::<BitGrid>(r#"{"rows": 30000, "cols": 30000, "cells": "."}"#).is_err());
    assert!(from_str::<BitGrid>(r#"{"rows": 1, "cols": 2, "cells": "é"}"#).is_err());
    assert!(from_str::<Solution<u8, u8>>(r#"{"states": [], "moves": [], "cost": 0}"#).is_err());
}
