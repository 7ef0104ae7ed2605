//! About how long the parts of each method take. The unit is the time to sweep one word.

use super::Hazards;
use super::sheet::Steps;
use super::timetable::{Stretch, TICKS};
use super::visits::Visit;

/// Beginning a tick of sweeps.
const TICK: u64 = 192;
/// Going from vectors to single cells and back, in a tick of sweeps.
const SINGLES: u64 = 256;
/// Moving a guard.
const GUARD: u64 = 12;
/// Asking a user's function about a cell of a sheet.
pub(super) const ASK: u64 = 24;
/// Trying a step from one cell in the general search.
const STEP: u64 = 96;
/// Trying a step from one cell with all the ticks of a stretch.
const SPAN: u64 = 24;

/// One tick of sweeps over this many words, but for the [questions](ASK) to the user's functions.
pub(super) fn of_sweep(hazards: &Hazards<'_>, words: usize) -> u64 {
    let singles = if hazards.has_singles() { SINGLES } else { 0 };
    (words as u64)
        .saturating_mul(Steps::of(&hazards.steps).passes())
        .saturating_add(TICK + singles + GUARD * hazards.patrols.len() as u64)
}

/// One cell at one tick in the general search.
pub(super) fn of_expansion(hazards: &Hazards<'_>) -> u64 {
    STEP * hazards.steps.len().max(1) as u64
}

/// Drawing timetables with this many bytes in all.
pub(super) fn of_timetables(hazards: &Hazards<'_>, bytes: usize) -> u64 {
    let patterns = (hazards.drifts.len() + hazards.films.len()) as u64;
    let area = (hazards.walls.rows() * hazards.walls.cols()) as u64;
    let tick = GUARD * hazards.patrols.len() as u64 + patterns * area / 4;
    tick.saturating_mul(hazards.cycle().last_tick().saturating_add(1))
        .saturating_add(bytes as u64 / 4)
        .saturating_add(16 * TICK)
}

/// One visit to a cell by spans.
fn of_visit(hazards: &Hazards<'_>) -> u64 {
    SPAN * hazards.steps.len() as u64
}

/// All the visits to one cell, and the questions about it.
pub(super) fn of_cell(hazards: &Hazards<'_>) -> u64 {
    let (stretches, ticks) = (Stretch::count(hazards.cycle()) as u64, hazards.cycle().last_tick());
    let visits = if hazards.may_wait() { stretches } else { ticks / 2 + 1 };
    let questions = stretches.saturating_mul(4).saturating_add(ticks / 2);
    (visits.saturating_mul(of_visit(hazards)))
        .saturating_add(questions.saturating_mul(ASK * hazards.tests.len() as u64))
}

/// The work of a search by spans, beside what sweeps would have taken to come as far.
pub(super) struct Race {
    pub spans: u64,
    sweeps: u64,
    per_visit: u64,
    per_tick: u64,
    /// For each tick of a visit, the questions that sweeps take longer over than spans.
    per_arrival: u64,
}

impl Race {
    /// The sweeps go through this many words, and the spans may fall behind by `allowance`.
    pub fn new(hazards: &Hazards<'_>, words: usize, allowance: u64) -> Self {
        let (per_visit, per_tick) = (of_visit(hazards), of_sweep(hazards, words));
        let per_arrival = ASK / 2 * hazards.tests.len() as u64;
        Self { spans: 0, sweeps: allowance, per_visit, per_tick, per_arrival }
    }

    #[inline]
    pub fn add_ticks(&mut self, ticks: u32) {
        self.sweeps = self.sweeps.saturating_add(self.per_tick.saturating_mul(ticks.into()));
    }

    #[inline]
    pub fn add_visits(&mut self, visits: &[Visit]) {
        self.spans += self.per_visit * visits.len() as u64;
        if self.per_arrival > 0 {
            let arrivals: u32 = visits.iter().map(|visit| (visit.ticks & TICKS).count_ones()).sum();
            self.sweeps = self.sweeps.saturating_add(self.per_arrival * u64::from(arrivals));
        }
    }

    #[inline]
    pub fn is_lost(&self) -> bool {
        self.spans > self.sweeps
    }
}
