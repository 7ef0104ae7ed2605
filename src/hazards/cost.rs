//! About how long the parts of each method take. The unit is the time to sweep one word.
//!
//! Sweeps and spans ask a user's functions about as often, so only the search for cells to ask about is counted.

use super::Hazards;
use super::rota::Rota;
use super::sheet::Steps;
use super::timetable::Stretch;

/// Beginning a tick of sweeps.
const TICK: u64 = 192;
/// Going from vectors to single cells and back, in a tick of sweeps.
const SINGLES: u64 = 256;
/// Moving a guard.
const GUARD: u64 = 12;
/// Trying a step from one cell in the general search.
const STEP: u64 = 96;
/// Trying a step from one cell with all the ticks of a stretch.
const SPAN: u64 = 24;

/// One tick of sweeps over this many words.
pub(super) fn of_sweep(hazards: &Hazards<'_>, words: usize) -> u64 {
    let singles = if hazards.has_singles() { SINGLES } else { 0 };
    let (passes, guards) = if Rota::suits(hazards) { (2, 0) } else { (0, of_guards(hazards)) };
    let quarters = 4 * (Steps::of(&hazards.steps).passes() + passes) + hazards.tests.len() as u64;
    ((words as u64).saturating_mul(quarters) / 4).saturating_add(TICK + singles + guards)
}

/// Moving all the guards, one by one.
pub(super) fn of_guards(hazards: &Hazards<'_>) -> u64 {
    GUARD * hazards.patrols.len() as u64
}

/// One cell at one tick in the general search.
pub(super) fn of_expansion(hazards: &Hazards<'_>) -> u64 {
    STEP * hazards.steps.len().max(1) as u64
}

/// Drawing timetables with this many bytes in all.
pub(super) fn of_timetables(hazards: &Hazards<'_>, bytes: usize) -> u64 {
    let patterns = (hazards.drifts.len() + hazards.films.len()) as u64;
    let area = (hazards.walls.rows() * hazards.walls.cols()) as u64;
    let tick = of_guards(hazards) + patterns * area / 4;
    tick.saturating_mul(hazards.cycle().last_tick().saturating_add(1))
        .saturating_add(bytes as u64 / 4)
        .saturating_add(16 * TICK)
}

/// One visit to a cell by spans.
fn of_visit(hazards: &Hazards<'_>) -> u64 {
    SPAN * hazards.steps.len() as u64
}

/// All the visits to one cell.
pub(super) fn of_cell(hazards: &Hazards<'_>) -> u64 {
    let cycle = hazards.cycle();
    let visits =
        if hazards.may_wait() { Stretch::count(cycle) as u64 } else { cycle.last_tick() / 2 + 1 };
    visits.saturating_mul(of_visit(hazards))
}

/// The work of a search by spans, beside what sweeps would have taken to come as far.
pub(super) struct Race {
    pub spans: u64,
    sweeps: u64,
    per_visit: u64,
    per_tick: u64,
}

impl Race {
    /// The spans may fall behind by `allowance`.
    pub fn new(hazards: &Hazards<'_>, per_tick: u64, allowance: u64) -> Self {
        Self { spans: 0, sweeps: allowance, per_visit: of_visit(hazards), per_tick }
    }

    #[inline]
    pub fn add_ticks(&mut self, ticks: u32) {
        self.sweeps = self.sweeps.saturating_add(self.per_tick.saturating_mul(ticks.into()));
    }

    #[inline]
    pub fn add_visits(&mut self, visits: usize) {
        self.spans += self.per_visit * visits as u64;
    }

    #[inline]
    pub fn is_lost(&self) -> bool {
        self.spans > self.sweeps
    }
}
