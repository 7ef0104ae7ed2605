//! The choice of method for a part of a trip.

use super::Hazards;
use super::frontier::BitFrontier;
use super::sheet::{Shape, Steps};
use crate::grid::Pos;
use crate::search::{Clock, Engine, Layer, Layered, Meter, Search, SearchError};

/// On a board of more words than this, going a cell at a time can beat sweeping them all.
const LARGE: usize = 512;
/// Moving a guard takes about as long as sweeping this many words.
const GUARD: u64 = 12;
/// Trying a step from one cell takes about as long as sweeping this many.
const STEP: u64 = 64;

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
        // Where the sheets do not fit, there is no choice.
        if meter.check(size.saturating_mul(6 * 8)).is_err() {
            return Ok(self.cell_by_cell(meter, u64::MAX, 0)?.flatten());
        }
        let passes = Steps::of(&hazards.steps).passes();
        let tick_cost = (size as u64)
            .saturating_mul(passes)
            .saturating_add(GUARD * hazards.patrols.len() as u64);
        if size > LARGE {
            let per_tick = tick_cost / (STEP * hazards.steps.len().max(1) as u64);
            match self.cell_by_cell(meter, size as u64 / 64, per_tick) {
                Ok(Some(arrival)) => return Ok(arrival),
                Ok(None) | Err(SearchError::OutOfMemory { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        // After this many ticks, the sweeps have cost what visiting every cell at every tick would.
        let laps = if size > LARGE {
            let ticks = (size as u64).saturating_mul(2048 * passes) / tick_cost;
            cycle.last_tick().saturating_add(1).saturating_mul(ticks.max(1))
        } else {
            u64::MAX
        };
        let limit = self.limit.unwrap_or(u64::MAX);
        let mut frontier = BitFrontier::new(hazards, self.starts, self.stops, self.traced);
        let mut clock = Clock::new(
            cycle,
            self.tick,
            Some(limit.min(laps)),
            Layer::of(frontier.at_goal(), false),
        );
        let found = match meter
            .drive_at_most(self.a_long_way(), |slice| frontier.drive(&mut clock, slice))?
        {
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
            self.cell_by_cell(meter, u64::MAX, 0)?.flatten()
        } else {
            None
        })
    }

    /// The ticks after which it is worth asking whether the leg [is walled off](Self::is_walled_off).
    fn a_long_way(&self) -> u64 {
        4 * (self.hazards.walls.rows() + self.hazards.walls.cols()) as u64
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

    /// The general layered search. `None` once it has used up its `credit` of expansions, which grows by
    /// `per_tick`. So it ends a short trip before the sheets would be ready, and goes on while it is the quicker.
    fn cell_by_cell(
        &self,
        meter: &mut Meter,
        mut credit: u64,
        per_tick: u64,
    ) -> Result<Option<Arrival>, SearchError> {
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
        let mut ticks = 0;
        let found = loop {
            let most = credit.min(1 << 16);
            match meter.drive_at_most(most, |slice| engine.advance(&search, &mut frames, slice))? {
                Some(found) => break found,
                None if most == 0 => return Ok(None),
                None => {}
            }
            let before = std::mem::replace(&mut ticks, engine.elapsed());
            if (before..ticks).contains(&self.a_long_way()) && self.is_walled_off(meter)? {
                return Ok(Some(None));
            }
            credit = (credit - most).saturating_add((ticks - before).saturating_mul(per_tick));
        };
        let solution = if found { engine.best_route(&search)? } else { None };
        Ok(Some(
            solution.map(|solution| {
                (solution.len() as u64, solution.map(|(pos, _)| pos).into_parts().0)
            }),
        ))
    }
}
