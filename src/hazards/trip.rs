//! The questions asked of moving obstacles, and the choice of method for each.

use std::task::Poll;

use super::frontier::BitFrontier;
use super::sheet::{NearSteps, Shape};
use super::{HazardError, Hazards};
use crate::grid::{BitGrid, Offset, Pos};
use crate::rules::Slot;
use crate::search::{
    Budget, Clock, Engine, Layer, Layered, Meter, Outcome, Search, SearchError, Solution,
};

/// On a board of more words than this, going a cell at a time can beat sweeping them all.
const LARGE: usize = 512;

/// A walker's trip among [`Hazards`]. See [`Hazards::trip`].
#[derive(Clone, Debug)]
#[must_use = "a trip is not searched until `route` or `time` is called"]
pub struct Trip<'h> {
    hazards: &'h Hazards<'h>,
    starts: Vec<Pos>,
    stops: Vec<Pos>,
    tick: u64,
    limit: Option<u64>,
    budget: Budget,
}

/// A part of a trip that can be searched on its own.
struct Leg<'a> {
    hazards: &'a Hazards<'a>,
    starts: &'a [Pos],
    stops: &'a [Pos],
    tick: u64,
    limit: Option<u64>,
    traced: bool,
}

/// The ticks that a leg takes and, if they were asked for, its cells.
type Arrival = Option<(u64, Vec<Pos>)>;

impl Hazards<'_> {
    /// The trip to `goal` from one position, or from the best of a list of them.
    ///
    /// See [the module](crate::hazards) for an example.
    ///
    /// # Errors
    /// If a start or the goal is off the board.
    pub fn trip(&self, from: impl AsRef<[Pos]>, goal: Pos) -> Result<Trip<'_>, HazardError> {
        self.tour(from, [goal])
    }

    /// The trip through each of `stops` in order. It is the earliest as a whole, even where that
    /// means reaching a stop later than one could.
    ///
    /// ```
    /// use gridseek::{BitGrid, Pos, hazards::Hazards};
    ///
    /// let (home, shop) = (Pos::new(0, 0), Pos::new(0, 3));
    /// let street = Hazards::new(BitGrid::new(1, 4));
    /// assert_eq!(street.tour(home, [shop, home])?.time()?, Some(6));
    /// # Ok::<(), gridseek::hazards::HazardError>(())
    /// ```
    ///
    /// # Errors
    /// If there is no stop, or a start or stop is off the board.
    pub fn tour(
        &self,
        from: impl AsRef<[Pos]>,
        stops: impl IntoIterator<Item = Pos>,
    ) -> Result<Trip<'_>, HazardError> {
        let (starts, stops): (_, Vec<Pos>) = (from.as_ref().to_vec(), stops.into_iter().collect());
        self.check("start", &starts)?;
        self.check("goal", &stops)?;
        if stops.is_empty() {
            return Err(HazardError::Empty { what: "stops" });
        }
        Ok(Trip { hazards: self, starts, stops, tick: 0, limit: None, budget: Budget::default() })
    }

    /// The cells that a walker who sets out at `tick` can be on exactly `ticks` later.
    ///
    /// ```
    /// use gridseek::{BitGrid, Pos, hazards::Hazards};
    ///
    /// let restless = Hazards::new(BitGrid::new(1, 5)).waiting(false);
    /// assert_eq!(restless.reachable(Pos::new(0, 0), 0, 1_000_000_001)?.to_string(), ".#.#.");
    /// # Ok::<(), gridseek::hazards::HazardError>(())
    /// ```
    ///
    /// # Errors
    /// If a start is off the board, or the sets neither end nor repeat within the default budget.
    pub fn reachable(
        &self,
        from: impl AsRef<[Pos]>,
        tick: u64,
        ticks: u64,
    ) -> Result<BitGrid, HazardError> {
        let starts = from.as_ref();
        self.check("start", starts)?;
        let mut cells = BitGrid::new(self.walls.rows(), self.walls.cols());
        let Some(&first) = starts.first() else { return Ok(cells) };
        if let Some(steps) = NearSteps::of(&self.steps) {
            let mut frontier = BitFrontier::new(self, steps, starts, &[], false, false);
            Clock::new(self.cycle(), tick, Some(ticks), Layer::Open)
                .fast_forward(&mut frontier, &mut Meter::new(&Budget::default()))?;
            return Ok(frontier.cells());
        }
        cells.extend(
            Search::from_any(&self.towards(first)?, starts.iter().copied())
                .starting_at(tick)
                .states_after(ticks)?,
        );
        Ok(cells)
    }
}

impl Trip<'_> {
    /// Sets out at this tick instead of tick 0.
    pub fn starting_at(self, tick: u64) -> Self {
        Self { tick, ..self }
    }

    /// Counts only trips of at most this many ticks.
    pub fn within_moves(self, ticks: u64) -> Self {
        Self { limit: Some(ticks), ..self }
    }

    /// Sets the budget. Where the whole board advances at once, a tick counts as one expansion.
    ///
    /// With no bound and the default budget, a trip among obstacles whose cycle is endless or
    /// immense gives up after sweeping 2³⁶ words of cells, which takes some seconds.
    pub fn budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// The earliest arrival, with a step or a wait for each tick. `None` is a proof that there is
    /// none.
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn route(&self) -> Outcome<Pos, Offset> {
        Ok(self
            .search(true)?
            .map(|(ticks, cells)| Solution::through(cells, ticks, |&from, &to| to - from)))
    }

    /// The ticks that [`Self::route`] takes, without the work of tracing it.
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn time(&self) -> Result<Option<u64>, SearchError> {
        Ok(self.search(false)?.map(|(ticks, _)| ticks))
    }

    /// A walker who can wait at a stop loses nothing by reaching it early, so such stops end a leg.
    fn search(&self, traced: bool) -> Result<Arrival, SearchError> {
        let (hazards, mut meter) = (self.hazards, Meter::new(&self.budget));
        let (mut starts, mut elapsed, mut route) = (&self.starts[..], 0, Vec::new());
        for stops in self.stops.split_inclusive(|&stop| hazards.is_haven(stop)) {
            let (tick, limit) = (
                hazards.cycle().after(self.tick, elapsed),
                self.limit.map(|limit| limit - elapsed),
            );
            let Some((ticks, cells)) =
                Leg { hazards, starts, stops, tick, limit, traced }.search(&mut meter)?
            else {
                return Ok(None);
            };
            route.pop();
            route.extend(cells);
            (starts, elapsed) = (&stops[stops.len() - 1..], elapsed + ticks);
        }
        Ok(Some((elapsed, route)))
    }
}

impl Leg<'_> {
    fn search(&self, meter: &mut Meter) -> Result<Arrival, SearchError> {
        let (hazards, cycle) = (self.hazards, self.hazards.cycle());
        if self.starts.is_empty()
            || cycle.last_tick() > 1 << 16 && self.limit.is_none() && self.is_walled_off()?
        {
            return Ok(None);
        }
        let size = BitFrontier::size(&Shape::of(&hazards.walls), self.stops.len());
        let Some(steps) = NearSteps::of(&hazards.steps) else {
            return Ok(self.cell_by_cell(meter, u64::MAX)?.flatten());
        };
        // A short trip is over before the sheets of a large board would be ready.
        if size > LARGE
            && let Some(arrival) = self.cell_by_cell(meter, size as u64 / 64)?
        {
            return Ok(arrival);
        }
        // After this many ticks, the sweeps have cost what visiting every cell at every tick would.
        let laps = if size > LARGE {
            cycle.last_tick().saturating_add(1).saturating_mul(2048)
        } else {
            u64::MAX
        };
        meter.drive(|slice| slice.afford(size.saturating_mul(6 * 8)).map(Poll::Ready))?;
        let mut frontier = BitFrontier::new(
            hazards,
            steps,
            self.starts,
            self.stops,
            self.traced,
            self.limit.is_some(),
        );
        let limit = self.limit.unwrap_or(u64::MAX);
        let mut clock = Clock::new(
            cycle,
            self.tick,
            Some(limit.min(laps)),
            Layer::of(frontier.at_goal(), false),
        );
        if meter.drive(|slice| frontier.drive(&mut clock, slice))? {
            return Ok(Some((
                clock.elapsed(),
                if self.traced { frontier.trace(&clock)? } else { Vec::new() },
            )));
        }
        Ok(if clock.cut_off() && laps < limit {
            self.cell_by_cell(meter, u64::MAX)?.flatten()
        } else {
            None
        })
    }

    /// The sheet that a walker heading for stop number `sheet` is on after arriving at `pos`.
    fn sheet_at(&self, sheet: usize, pos: Pos) -> usize {
        sheet + self.stops[sheet..].iter().take_while(|&&stop| stop == pos).count()
    }

    /// The states one step on, among the steps that `allows`.
    fn onward(
        &self,
        (from, sheet): (Pos, usize),
        allows: impl Fn(Pos) -> bool,
    ) -> impl Iterator<Item = (Pos, usize)> {
        let cells = self.hazards.steps.iter().map(move |&step| from + step);
        cells.filter(move |&to| allows(to)).map(move |to| (to, self.sheet_at(sheet, to)))
    }

    fn slot(&self, &(pos, sheet): &(Pos, usize)) -> Slot {
        self.hazards.walls.slot(pos).and(sheet, self.stops.len())
    }

    /// Whether the fixed walls alone forbid the leg: a proof that needs no cycle.
    fn is_walled_off(&self) -> Result<bool, SearchError> {
        let mut starts = self.starts.iter().map(|&start| (start, self.sheet_at(0, start)));
        let Some(start) = starts.next() else { return Ok(true) };
        let onward =
            |&state: &_| self.onward(state, |to| self.hazards.walls.get(to) == Some(false));
        let search = Search::from_successors(start, onward, |state| state.1 == self.stops.len());
        Ok(search.also_from(starts).slots(|state| self.slot(state)).bfs()?.is_none())
    }

    /// The general layered search. `None` if it takes more than about `most` expansions.
    fn cell_by_cell(
        &self,
        meter: &mut Meter,
        mut most: u64,
    ) -> Result<Option<Arrival>, SearchError> {
        let (hazards, cycle) = (self.hazards, self.hazards.cycle());
        let mut starts = self.starts.iter().map(|&start| (start, self.sheet_at(0, start)));
        let Some(start) = starts.next() else { return Ok(Some(None)) };
        let onward = |&state: &(Pos, usize), tick| {
            self.onward(state, move |to| hazards.allows(state.0, to, tick, cycle.next(tick)))
        };
        let search = Search::from_ticks(start, cycle, onward, |state| state.1 == self.stops.len());
        let search = search
            .also_from(starts)
            .slots(|state| self.slot(state))
            .starting_at(self.tick)
            .within_moves(self.limit.unwrap_or(u64::MAX));
        let (mut engine, mut frames) = (Layered::new(), Default::default());
        engine.begin(&search);
        let found = meter.drive(|slice| {
            let (poll, spent) =
                slice.at_most(most, |slice| engine.advance(&search, &mut frames, slice));
            most -= spent;
            Ok(match poll? {
                Poll::Pending if most == 0 => Poll::Ready(None),
                poll => poll.map(Some),
            })
        })?;
        let Some(found) = found else { return Ok(None) };
        let solution = if found { engine.best_route(&search)? } else { None };
        Ok(Some(
            solution.map(|solution| {
                (solution.len() as u64, solution.map(|(pos, _)| pos).into_parts().0)
            }),
        ))
    }
}
