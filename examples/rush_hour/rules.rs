//! Rush Hour: slide the vehicles until car `A` touches the right edge.

use anyhow::{Context, Result, bail, ensure};
use gridseek::State;

/// For each vehicle, the cells it covers at each place in its lane, a bit a cell. A place beyond
/// the lane covers them all. Car `A` comes first.
pub struct Lot {
    lanes: Vec<[u64; 8]>,
    walls: u64,
}

/// Each vehicle's place in its lane, three bits apiece.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Traffic(u64);

impl Traffic {
    fn place(self, vehicle: usize) -> usize {
        (self.0 >> (3 * vehicle) & 7) as usize
    }
}

impl State<Lot> for Traffic {
    /// A vehicle and its new place.
    type Move = (usize, usize);

    fn moves(&self, lot: &Lot) -> impl IntoIterator<Item = (usize, usize)> {
        let (traffic, lanes) = (*self, lot.lanes.iter().enumerate());
        let taken = lanes
            .clone()
            .fold(lot.walls, |taken, (vehicle, lane)| taken | lane[traffic.place(vehicle)]);
        lanes.flat_map(move |(vehicle, lane)| {
            let now = traffic.place(vehicle);
            let is_free = |place: &usize| lane[*place] & taken & !lane[now] == 0;
            let (back, on) = (
                (0..now).rev().take_while(is_free).count(),
                (now + 1..8).take_while(is_free).count(),
            );
            (now - back..now + on).map(move |place| (vehicle, place + usize::from(place >= now)))
        })
    }

    fn apply(&self, _: &Lot, (vehicle, place): (usize, usize)) -> Option<Self> {
        Some(Self(self.0 & !(7 << (3 * vehicle)) | (place as u64) << (3 * vehicle)))
    }

    fn is_goal(&self, lot: &Lot) -> bool {
        const RIGHT_EDGE: u64 = 0o40_40_40_40_40_40;
        lot.lanes[0][self.place(0)] & RIGHT_EDGE != 0
    }
}

/// Reads 36 cells, row by row: `o` or `.` empty, `x` a wall, and a capital for each vehicle.
pub fn parse(line: &str) -> Result<(Lot, Traffic)> {
    if let Some((col, found)) =
        line.chars().enumerate().find(|&(_, cell)| !matches!(cell, 'o' | '.' | 'x' | 'A'..='Z'))
    {
        bail!("column {}: unexpected {found:?}; a board holds only o . x and capitals", col + 1);
    }
    ensure!(line.len() == 36, "found {} cells, expected 36", line.len());
    ensure!(line.contains('A'), "the board has no car 'A'");
    let cells =
        |symbol: char| line.match_indices(symbol).map(|(cell, _)| 1_u64 << cell).sum::<u64>();
    // Bit 36 is a wall that only a place beyond a lane runs into.
    let (mut lot, mut traffic) = (Lot { lanes: Vec::new(), walls: cells('x') | 1 << 36 }, 0);
    for symbol in ('A'..='Z').filter(|&symbol| line.contains(symbol)) {
        let (first, length) = (cells(symbol).trailing_zeros(), cells(symbol).count_ones());
        let lies_along = |&(step, place): &(u32, u32)| {
            length > 1
                && place + length <= 6
                && cells(symbol) == (0..length).map(|i| 1 << (first + i * step)).sum::<u64>()
        };
        let axes = [(1, first % 6), (6, first / 6)];
        let (step, place) = axes.into_iter().find(lies_along).with_context(|| {
            format!("vehicle '{symbol}' is not a straight line of two cells or more")
        })?;
        traffic |= u64::from(place) << (3 * lot.lanes.len());
        let home = cells(symbol) >> (place * step);
        lot.lanes.push(std::array::from_fn(|place| {
            if place as u32 + length <= 6 { home << (place as u32 * step) } else { u64::MAX }
        }));
    }
    Ok((lot, Traffic(traffic)))
}
