//! The choice of method for a part of a trip.

use super::Hazards;
use super::frontier::BitFrontier;
use super::sheet::Shape;
use crate::grid::Pos;
use crate::search::{Clock, Engine, Layer, Layered, Meter, Search, SearchError};

/// On a board of more words than this, going a cell at a time can beat sweeping them all.
const LARGE: usize = 512;
/// Moving a guard takes about as long as sweeping this many words.
const GUARD: usize = 12;

/// A part of a trip that can be searched on its own.
pub(super) struct Leg<'a> {
    pub hazards: &'a Hazards<'a>,
    pub starts: &'a [Pos],
    pub stops: &'a [Pos],
    pub tick: u64,
    pub limit: Option<u64>,
    pub traced: bool,
}

/// The ticks that a leg takes and, if they were asked for, its cells.
pub(super) type Arrival = Option<(u64, Vec<Pos>)>;

impl Leg<'_> {
    pub fn search(&self, meter: &mut Meter) -> Result<Arrival, SearchError> {
        let (hazards, cycle) = (self.hazards, self.hazards.cycle());
        let size = BitFrontier::size(&Shape::of(&hazards.walls), self.stops.len());
        // A short trip is over before the sheets of a large board would be ready.
        if size > LARGE
            && let Some(arrival) = self.cell_by_cell(meter, size as u64 / 64)?
        {
            return Ok(arrival);
        }
        // After this many ticks, the sweeps have cost what visiting every cell at every tick would.
        let laps = if size > LARGE {
            let ticks = 2048 * size as u64 / (size + GUARD * hazards.patrols.len()) as u64;
            cycle.last_tick().saturating_add(1).saturating_mul(ticks.max(1))
        } else {
            u64::MAX
        };
        let limit = self.limit.unwrap_or(u64::MAX);
        meter.check(size.saturating_mul(6 * 8))?;
        let mut frontier = BitFrontier::new(hazards, self.starts, self.stops, self.traced);
        let mut clock = Clock::new(
            cycle,
            self.tick,
            Some(limit.min(laps)),
            Layer::of(frontier.at_goal(), false),
        );
        let a_long_way = 4 * (hazards.walls.rows() + hazards.walls.cols()) as u64;
        let found =
            match meter.drive_at_most(a_long_way, |slice| frontier.drive(&mut clock, slice))? {
                Some(found) => found,
                None if self.is_walled_off(meter)? => return Ok(None),
                None => meter.drive(|slice| frontier.drive(&mut clock, slice))?,
            };
        if found {
            return Ok(Some((
                clock.elapsed(),
                if self.traced { frontier.trace(&clock, meter)? } else { Vec::new() },
            )));
        }
        Ok(if clock.cut_off() && laps < limit {
            self.cell_by_cell(meter, u64::MAX)?.flatten()
        } else {
            None
        })
    }

    /// Where the cycle is too long to prove anything: whether the fixed walls alone forbid the leg.
    fn is_walled_off(&self, meter: &mut Meter) -> Result<bool, SearchError> {
        if self.hazards.cycle().last_tick() < 1 << 16 {
            return Ok(false);
        }
        let hazards =
            &Hazards::new(self.hazards.walls.clone()).steps(self.hazards.steps.iter().copied());
        Ok(Leg { hazards, traced: false, ..*self }.search(meter)?.is_none())
    }

    /// The number of stops behind a walker who had `done` behind it, and arrives at `pos`.
    fn arrive(&self, done: usize, pos: Pos) -> (Pos, usize) {
        (pos, done + self.stops[done..].iter().take_while(|&&stop| stop == pos).count())
    }

    /// The general layered search. `None` if it takes more than `most` expansions.
    fn cell_by_cell(&self, meter: &mut Meter, most: u64) -> Result<Option<Arrival>, SearchError> {
        let (hazards, cycle) = (self.hazards, self.hazards.cycle());
        let mut starts = self.starts.iter().map(|&start| self.arrive(0, start));
        let Some(start) = starts.next() else { return Ok(Some(None)) };
        let onward = |&(from, done): &(Pos, usize), tick| {
            let cells = hazards.steps.iter().map(move |&step| from + step);
            cells
                .filter(move |&to| hazards.allows(from, to, tick, cycle.next(tick)))
                .map(move |to| self.arrive(done, to))
        };
        let search = Search::from_ticks(start, cycle, onward, |state| state.1 == self.stops.len())
            .also_from(starts)
            .slots(|&(pos, done)| hazards.walls.slot(pos).and(done, self.stops.len()))
            .starting_at(self.tick)
            .within_moves(self.limit.unwrap_or(u64::MAX));
        let (mut engine, mut frames) = (Layered::new(), Default::default());
        engine.begin(&search);
        let Some(found) =
            meter.drive_at_most(most, |slice| engine.advance(&search, &mut frames, slice))?
        else {
            return Ok(None);
        };
        let solution = if found { engine.best_route(&search)? } else { None };
        Ok(Some(
            solution.map(|solution| {
                (solution.len() as u64, solution.map(|(pos, _)| pos).into_parts().0)
            }),
        ))
    }
}
