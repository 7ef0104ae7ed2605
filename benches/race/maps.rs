//! Seeded maps. Small sizes come in numbers, so that the processor cannot learn one by heart.

use fastrand::Rng;
use gridseek::{Dir, Grid, Pos};

/// Enough different inputs of this side to hold about `cells` cells.
pub fn several<T>(side: usize, cells: usize, mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    let mut rng = Rng::with_seed(side as u64);
    (0..(cells / (side * side)).max(1)).map(|_| make(&mut rng)).collect()
}

pub fn random_pos(rng: &mut Rng, side: usize) -> Pos {
    Pos::new(rng.i32(0..side as i32), rng.i32(0..side as i32))
}

/// Scattered walls, but none near the top left and bottom right corners.
pub fn scattered(rng: &mut Rng, side: usize, percent: u8) -> Grid<u8> {
    let near_corner = |pos: Pos| pos.row + pos.col < 6 || pos.row + pos.col > 2 * side as i32 - 8;
    Grid::from_fn(side, side, |pos| {
        if rng.u8(..100) < percent && !near_corner(pos) { b'#' } else { b'.' }
    })
}

/// A perfect maze, dug depth first, with corridors `width` wide. Both corners are open.
pub fn maze(rng: &mut Rng, side: usize, width: usize) -> Grid<u8> {
    let (pitch, rooms) = (width as i32 + 1, (side + 1) / (width + 1));
    let mut dug = Grid::new(2 * rooms - 1, 2 * rooms - 1, false);
    let mut trail = vec![Pos::new(0, 0)];
    dug[(0, 0)] = true;
    while let Some(&at) = trail.last() {
        let ways: Vec<Dir> =
            Dir::ALL.into_iter().filter(|&dir| dug.get(at + dir * 2) == Some(&false)).collect();
        match rng.choice(ways) {
            Some(dir) => {
                (dug[at + dir], dug[at + dir * 2]) = (true, true);
                trail.push(at + dir * 2);
            }
            None => _ = trail.pop(),
        }
    }
    let (side, shrink) =
        (rooms * (width + 1) - 1, |at: i32| at / pitch * 2 + i32::from(at % pitch == pitch - 1));
    Grid::from_fn(side, side, |pos| {
        if dug[Pos::new(shrink(pos.row), shrink(pos.col))] { b'.' } else { b'#' }
    })
}

/// Square rooms, most of whose walls have a door.
pub fn rooms(rng: &mut Rng, side: usize, room: i32) -> Grid<u8> {
    let doors = Grid::from_fn(side, side, |_| {
        [(); 2].map(|()| if rng.u8(..10) < 8 { rng.i32(1..room) } else { -1 })
    });
    Grid::from_fn(side, side, |pos| {
        let [top, left] = doors[Pos::new(pos.row / room, pos.col / room)];
        let (row, col) = (pos.row % room, pos.col % room);
        if row == 0 && col != top || col == 0 && row != left { b'#' } else { b'.' }
    })
}

/// Open country with lakes and cliffs, like a strategy game's.
pub fn country(rng: &mut Rng, side: usize) -> Grid<u8> {
    let octaves = [(48, 1.0), (16, 0.45), (5, 0.12)].map(|(scale, weight)| {
        (scale, Grid::from_fn(side / scale + 2, side / scale + 2, |_| (rng.f64() - 0.5) * weight))
    });
    let height = |pos: Pos, (scale, knots): &(usize, Grid<f64>)| {
        let (row, col) = (f64::from(pos.row) / *scale as f64, f64::from(pos.col) / *scale as f64);
        let along = |row: usize| {
            knots[(row, col as usize)] * (1.0 - col.fract())
                + knots[(row, col as usize + 1)] * col.fract()
        };
        along(row as usize) * (1.0 - row.fract()) + along(row as usize + 1) * row.fract()
    };
    Grid::from_fn(side, side, |pos| {
        if octaves.iter().map(|octave| height(pos, octave)).sum::<f64>() > 0.1 {
            b'#'
        } else {
            b'.'
        }
    })
}

pub fn costs(rng: &mut Rng, side: usize) -> Grid<u8> {
    Grid::from_fn(side, side, |_| rng.u8(1..=9))
}

pub fn is_open(grid: &Grid<u8>, pos: Pos) -> bool {
    grid.get(pos).is_some_and(|&cell| cell != b'#')
}

pub fn text(grid: &Grid<u8>) -> String {
    grid.map(|&cell| char::from(cell)).to_string()
}
