//! The questions asked of moving obstacles.

use super::frontier::BitFrontier;
use super::leg::{Arrival, Leg};
use super::{HazardError, Hazards};
use crate::grid::{BitGrid, Offset, Pos};
use crate::search::{Budget, Clock, Layer, Meter, Outcome, SearchError, Solution};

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
        if starts.is_empty() {
            return Ok(BitGrid::new(self.walls.rows(), self.walls.cols()));
        }
        let mut frontier = BitFrontier::new(self, starts, &[], false);
        Clock::new(self.cycle(), tick, Some(ticks), Layer::Open)
            .fast_forward(&mut frontier, &mut Meter::new(&Budget::default()))?;
        Ok(frontier.cells())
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

    /// Sets the budget. A tick counts as one expansion, but on a large board a trip may begin by counting each
    /// cell at each tick.
    ///
    /// With no limit on expansions or time, a trip among obstacles whose cycle is endless or
    /// immense gives up after sweeping 2³⁶ words of cells, which takes some seconds. If it
    /// touches little of a large board, it may fill the memory budget first.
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
                Leg { hazards, starts, stops, tick, limit, traced, has_looked: false.into() }
                    .search(&mut meter)?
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
