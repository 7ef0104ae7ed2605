//! The choice of method for a part of a trip.

use std::cell::Cell;

use super::Hazards;
use super::cost::{self, Race};
use super::frontier::BitFrontier;
use super::sheet::Shape;
use super::spans::Spans;
use crate::grid::Pos;
use crate::search::{Clock, Engine, Layer, Layered, Meter, Search, SearchError};

/// On a board of more words than this, going a cell at a time can beat sweeping them all.
const LARGE: usize = 512;

/// A part of a trip that can be searched on its own.
pub(super) struct Leg<'a> {
    pub hazards: &'a Hazards<'a>,
    pub starts: &'a [Pos],
    pub stops: &'a [Pos],
    pub tick: u64,
    pub limit: Option<u64>,
    pub traced: bool,
    /// Whether [`Self::is_walled_off`] has been settled.
    pub has_looked: Cell<bool>,
}

/// The ticks that a leg takes and, if they were asked for, its cells.
pub(super) type Arrival = Option<(u64, Vec<Pos>)>;

/// The expansions that the search cell by cell may still take.
struct Credit {
    now: u64,
    /// What each tick adds to `now`.
    per_tick: u64,
    /// The most in all, whatever the ticks add.
    most: u64,
}

impl Leg<'_> {
    /// Each method goes on until another looks quicker.
    pub fn search(&self, meter: &mut Meter) -> Result<Arrival, SearchError> {
        let hazards = self.hazards;
        let size = BitFrontier::size(&Shape::of(&hazards.walls), self.stops.len());
        // Where the sheets do not fit, there is no choice.
        if meter.check(size.saturating_mul(6 * 8)).is_err() {
            return self.only_cell_by_cell(meter);
        }
        let (tick, expansion) = (cost::of_sweep(hazards, size), cost::of_expansion(hazards));
        let bytes =
            Spans::bytes(hazards, self.stops.len()).filter(|&bytes| meter.check(bytes).is_ok());
        let mut setup = bytes.map_or(u64::MAX, |bytes| cost::of_timetables(hazards, bytes));
        if size > LARGE {
            let (now, most) = (size as u64 / 64, setup / expansion);
            let mut credit = Credit { now, per_tick: tick / expansion, most };
            match self.cell_by_cell(meter, &mut credit) {
                Ok(Some(arrival)) => return Ok(arrival),
                Ok(None) | Err(SearchError::OutOfMemory { .. }) => setup = credit.most * expansion,
                Err(error) => return Err(error),
            }
        }
        match self.by_sweeps(meter, tick, bytes, setup) {
            Err(SearchError::OutOfMemory { .. }) if size > LARGE => self.only_cell_by_cell(meter),
            arrival => arrival,
        }
    }

    /// The search by sweeps. Ever less often, it looks whether [`Spans`] would have
    /// come as far for less, their `setup` included, and if so tries them. They take `bytes`, if they fit.
    fn by_sweeps(
        &self,
        meter: &mut Meter,
        per_tick: u64,
        mut bytes: Option<usize>,
        mut setup: u64,
    ) -> Result<Arrival, SearchError> {
        let hazards = self.hazards;
        let mut ticks = (setup / per_tick).clamp(4, self.a_long_way());
        let mut frontier = BitFrontier::new(hazards, self.starts, self.stops, self.traced);
        let mut clock = self.clock(Layer::of(frontier.at_goal(), false));
        let found = loop {
            if let Some(found) =
                meter.drive_at_most(ticks, |slice| frontier.drive(&mut clock, slice))?
            {
                break found;
            }
            ticks = clock.elapsed();
            if self.is_walled_off(meter, ticks)? {
                return Ok(None);
            }
            let work = ticks.saturating_mul(per_tick);
            let visits = || frontier.explored().saturating_mul(cost::of_cell(hazards));
            if let Some(reserved) = bytes
                && work > setup
                && (work - setup) / 3 > visits() / 2
            {
                let race = Race::new(hazards, per_tick, cost::of_timetables(hazards, reserved));
                let (mut spans, mut trial) =
                    (Spans::new(self, reserved, race), meter.refunded(ticks));
                match self.by_spans(&mut trial, &mut spans) {
                    Ok(_) if spans.gave_way() => {
                        setup = spans.race.spans.max(work).saturating_mul(2)
                    }
                    Err(SearchError::OutOfMemory { .. }) => bytes = None,
                    arrival => {
                        *meter = trial;
                        return arrival;
                    }
                }
            }
        };
        self.arrival(meter, found.then_some(clock.elapsed()), |meter| frontier.trace(&clock, meter))
    }

    /// The arrival after these ticks, if any, with its cells if they are wanted and fit the memory.
    fn arrival(
        &self,
        meter: &mut Meter,
        ticks: Option<u64>,
        trace: impl FnOnce(&mut Meter) -> Result<Vec<Pos>, SearchError>,
    ) -> Result<Arrival, SearchError> {
        let Some(ticks) = ticks else { return Ok(None) };
        if !self.traced {
            return Ok(Some((ticks, Vec::new())));
        }
        // The cells, and then the steps between them.
        meter.check(
            usize::try_from(ticks).unwrap_or(usize::MAX).saturating_mul(2 * size_of::<Pos>()),
        )?;
        Ok(Some((ticks, trace(meter)?)))
    }

    fn only_cell_by_cell(&self, meter: &mut Meter) -> Result<Arrival, SearchError> {
        let mut credit = Credit { now: u64::MAX, per_tick: 0, most: u64::MAX };
        Ok(self.cell_by_cell(meter, &mut credit)?.flatten())
    }

    fn clock(&self, first: Layer) -> Clock {
        Clock::new(self.hazards.cycle(), self.tick, self.limit, first)
    }

    fn by_spans(&self, meter: &mut Meter, spans: &mut Spans<'_>) -> Result<Arrival, SearchError> {
        let mut clock = self.clock(Layer::Open);
        let found = meter.drive(|slice| clock.drive(spans, slice))?;
        self.arrival(meter, found.then_some(clock.elapsed()), |_| Ok(spans.trace()))
    }

    /// The ticks after which it is worth asking whether the leg [is walled off](Self::is_walled_off).
    fn a_long_way(&self) -> u64 {
        4 * (self.hazards.walls.rows() + self.hazards.walls.cols()) as u64
    }

    /// Whether the fixed walls alone forbid the leg. This is looked at once, when the search has gone
    /// [a long way](Self::a_long_way) and the cycle is too long to prove anything.
    fn is_walled_off(&self, meter: &mut Meter, ticks: u64) -> Result<bool, SearchError> {
        if self.hazards.cycle().last_tick() < 1 << 16
            || ticks < self.a_long_way()
            || self.has_looked.replace(true)
        {
            return Ok(false);
        }
        let hazards =
            &Hazards::new(self.hazards.walls.clone()).steps(self.hazards.steps.iter().copied());
        Ok(Leg { hazards, traced: false, has_looked: Cell::new(true), ..*self }
            .search(meter)?
            .is_none())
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
        credit: &mut Credit,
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
            let most = credit.now.min(credit.most).min(1 << 16);
            match meter.drive_at_most(most, |slice| engine.advance(&search, &mut frames, slice))? {
                Some(found) => break found,
                None if most == 0 => return Ok(None),
                None => {}
            }
            let before = std::mem::replace(&mut ticks, engine.elapsed());
            if self.is_walled_off(meter, ticks)? {
                return Ok(Some(None));
            }
            credit.now = (credit.now - most)
                .saturating_add((ticks - before).saturating_mul(credit.per_tick));
            credit.most -= most;
        };
        let solution = if found { engine.best_route(&search)? } else { None };
        Ok(Some(
            solution.map(|solution| {
                (solution.len() as u64, solution.map(|(pos, _)| pos).into_parts().0)
            }),
        ))
    }
}
