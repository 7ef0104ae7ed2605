//! The obstacles and the rules, stated once and plainly, a cell at a time.

use std::fmt;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::masks::Reels;
use super::{Drift, HazardError};
use crate::grid::{BitGrid, Offset, Pos, ones};
use crate::rules::Cycle;

/// A user's test of whether a cell is blocked at a tick.
pub(super) trait Test: Fn(Pos, u64) -> bool + Send + Sync {
    /// Takes the blocked cells out of a sheet with strips of this height, and tells how many it asked about.
    /// Here the test is inlined.
    fn remove_blocked(&self, sheet: &mut [u64], height: usize, tick: u64) -> u64;

    /// A bit for each of `ticks` at which a cell is blocked.
    fn blocked_ticks(&self, pos: Pos, ticks: &[u64]) -> u32;
}

impl<F: Fn(Pos, u64) -> bool + Send + Sync> Test for F {
    fn remove_blocked(&self, sheet: &mut [u64], height: usize, tick: u64) -> u64 {
        let mut asked = 0;
        for (strip, words) in sheet.chunks_exact_mut(height).enumerate() {
            for (block, words) in words.as_chunks_mut::<8>().0.iter_mut().enumerate() {
                if words.iter().fold(0, |any, word| any | word) == 0 {
                    continue;
                }
                for (row, word) in (8 * block..).zip(words) {
                    for bit in ones(*word) {
                        *word ^= u64::from(self(Pos::at(row, strip * 64 + bit), tick)) << bit;
                        asked += 1;
                    }
                }
            }
        }
        asked
    }

    fn blocked_ticks(&self, pos: Pos, ticks: &[u64]) -> u32 {
        ticks.iter().rev().fold(0, |bits, &tick| 2 * bits + u32::from(self(pos, tick)))
    }
}

/// A board with fixed walls and moving obstacles, and the rules for a walker among them.
///
/// | rule | default | to change it |
/// | --- | --- | --- |
/// | the steps | the four straight ones | [`steps`](Self::steps) |
/// | the walker may wait | yes | [`waiting`](Self::waiting) |
/// | a cell must be free as it is entered, as well as after the obstacles move | no | [`free_on_entry`](Self::free_on_entry) |
/// | the walker may swap places with a patrol | no | [`swapping`](Self::swapping) |
///
/// A start on a blocked cell may step off it. The cycle is derived from the obstacles. The lifetime
/// is that of what a closure given to [`blocked_when`](Self::blocked_when) borrows. See
/// [the module](crate::hazards) for an example.
#[derive(Clone)]
#[must_use]
pub struct Hazards<'r> {
    pub(super) walls: BitGrid,
    pub(super) drifts: Vec<(Drift, Cycle)>,
    pub(super) films: Vec<Vec<BitGrid>>,
    pub(super) patrols: Vec<Vec<Pos>>,
    /// The cycle of the patrols alone.
    pub(super) rounds: Cycle,
    /// For each cell of a patrol, its last entry in `visits`.
    last_visits: FxHashMap<Pos, usize>,
    /// A patrol that visits a cell, and the cell's entry before this one.
    visits: Vec<(usize, Option<usize>)>,
    pub(super) tests: Vec<(Arc<dyn Test + 'r>, Cycle)>,
    /// Ends with [`Offset::STAY`] if the walker may wait.
    pub(super) steps: Vec<Offset>,
    pub(super) free_on_entry: bool,
    pub(super) swapping: bool,
    cycle: Cycle,
    pub(super) reels: OnceLock<Reels>,
}

impl<'r> Hazards<'r> {
    /// A board of the size of `walls`, with no moving obstacle yet.
    pub fn new(walls: BitGrid) -> Self {
        Self {
            walls,
            drifts: Vec::new(),
            films: Vec::new(),
            patrols: Vec::new(),
            rounds: Cycle::every(1),
            last_visits: FxHashMap::default(),
            visits: Vec::new(),
            tests: Vec::new(),
            steps: Offset::ORTHOGONAL.into_iter().chain([Offset::STAY]).collect(),
            free_on_entry: false,
            swapping: false,
            cycle: Cycle::every(1),
            reels: OnceLock::new(),
        }
    }

    fn with_cycle(self, cycle: Cycle) -> Self {
        Self { cycle: self.cycle.and(cycle), reels: OnceLock::new(), ..self }
    }

    /// Adds obstacles that slide.
    pub fn drift(mut self, drift: Drift) -> Self {
        let cycle = drift.cycle(&self.walls);
        self.drifts.push((drift, cycle));
        self.with_cycle(cycle)
    }

    /// Adds obstacles that go through these frames, one a tick, again and again.
    ///
    /// # Errors
    /// If there is no frame, or one is not the size of the board.
    pub fn frames(
        mut self,
        frames: impl IntoIterator<Item = BitGrid>,
    ) -> Result<Self, HazardError> {
        let frames: Vec<BitGrid> = frames.into_iter().collect();
        let (size, period) = (|cells: &BitGrid| (cells.rows(), cells.cols()), frames.len() as u64);
        if let Some(frame) = frames.iter().position(|frame| size(frame) != size(&self.walls)) {
            return Err(HazardError::FrameSize {
                frame,
                found: size(&frames[frame]),
                expected: size(&self.walls),
            });
        }
        if frames.is_empty() {
            return Err(HazardError::Empty { what: "frames" });
        }
        self.films.push(frames);
        Ok(self.with_cycle(Cycle::every(period)))
    }

    /// Adds a guard who is on each cell of `route` in turn, one a tick, and then starts again.
    /// List every cell, there and back: the guard is nowhere between two that are far apart.
    ///
    /// ```
    /// use gridseek::{BitGrid, Pos, hazards::Hazards};
    ///
    /// let beat = [1, 2, 3, 2].map(|col| Pos::new(0, col));
    /// let corridor = Hazards::new(BitGrid::new(1, 5)).patrol(beat)?;
    /// assert_eq!(corridor.trip(Pos::new(0, 0), Pos::new(0, 4))?.time()?, None);
    /// assert!(corridor.swapping(true).trip(Pos::new(0, 0), Pos::new(0, 4))?.time()?.is_some());
    /// # Ok::<(), gridseek::hazards::HazardError>(())
    /// ```
    ///
    /// # Errors
    /// If the route is empty or leaves the board.
    pub fn patrol(mut self, route: impl IntoIterator<Item = Pos>) -> Result<Self, HazardError> {
        let route: Vec<Pos> = route.into_iter().collect();
        self.check("patrol cell", &route)?;
        if route.is_empty() {
            return Err(HazardError::Empty { what: "patrol cells" });
        }
        for &pos in &route {
            let before = self.last_visits.get(&pos).copied();
            if before.is_none_or(|before| self.visits[before].0 != self.patrols.len()) {
                self.last_visits.insert(pos, self.visits.len());
                self.visits.push((self.patrols.len(), before));
            }
        }
        let cycle = Cycle::every(route.len() as u64);
        self.patrols.push(route);
        self.rounds = self.rounds.and(cycle);
        Ok(self.with_cycle(cycle))
    }

    /// Blocks each cell at the ticks when `blocked(cell, tick)` holds. The function is given ticks
    /// folded into `cycle`. It is asked only about cells the walker could reach, but then perhaps about any tick.
    pub fn blocked_when(
        mut self,
        cycle: Cycle,
        blocked: impl Fn(Pos, u64) -> bool + Send + Sync + 'r,
    ) -> Self {
        self.tests.push((Arc::new(blocked), cycle));
        self.with_cycle(cycle)
    }

    /// Allows just these steps, besides waiting. Only the cell that a step ends on must be free.
    pub fn steps(mut self, steps: impl IntoIterator<Item: Into<Offset>>) -> Self {
        let waiting = self.may_wait();
        self.steps = steps.into_iter().map(Into::into).collect();
        let waiting = waiting || self.steps.contains(&Offset::STAY);
        self.waiting(waiting)
    }

    /// Whether the walker may stay where it is for a tick.
    pub fn waiting(mut self, allowed: bool) -> Self {
        self.steps.retain(|&step| step != Offset::STAY);
        self.steps.extend(allowed.then_some(Offset::STAY));
        self
    }

    /// Whether a cell must be free as the walker enters it, as in the moving maze, or only after the
    /// obstacles have moved, as among blizzards.
    pub fn free_on_entry(mut self, required: bool) -> Self {
        self.free_on_entry = required;
        self
    }

    /// Whether the walker may pass through a patrol that comes the other way.
    pub fn swapping(mut self, allowed: bool) -> Self {
        self.swapping = allowed;
        self
    }

    /// When the obstacles repeat.
    pub fn cycle(&self) -> Cycle {
        self.cycle
    }

    /// Whether a cell holds a wall or an obstacle at a tick, or is off the board.
    #[inline]
    #[must_use]
    pub fn is_blocked(&self, pos: Pos, tick: u64) -> bool {
        self.walls.get(pos) != Some(false)
            || self.drifts.iter().any(|(drift, cycle)| drift.covers(pos, cycle.fold(tick)))
            || self.films.iter().any(|film| in_turn(film, tick).contains(pos))
            || self.guards_on(pos, tick).next().is_some()
            || self.tests.iter().any(|(blocked, cycle)| blocked(pos, cycle.fold(tick)))
    }

    /// The routes of the patrols that are on a cell.
    #[inline]
    fn guards_on(&self, pos: Pos, tick: u64) -> impl Iterator<Item = &[Pos]> {
        std::iter::successors(self.last_visits.get(&pos).copied(), |&visit| self.visits[visit].1)
            .map(|visit| &self.patrols[self.visits[visit].0][..])
            .filter(move |route| *in_turn(route, tick) == pos)
    }

    /// Whether the walker may go between two cells from one tick to the next.
    #[inline]
    pub(super) fn allows(&self, from: Pos, to: Pos, tick: u64, next_tick: u64) -> bool {
        !(self.is_blocked(to, next_tick)
            || self.free_on_entry && self.is_blocked(to, tick)
            || !self.swapping && self.swaps(from, to, tick, next_tick))
    }

    /// Whether a guard makes the opposite move.
    #[inline]
    pub(super) fn swaps(&self, from: Pos, to: Pos, tick: u64, next_tick: u64) -> bool {
        self.guards_on(to, tick).any(|route| *in_turn(route, next_tick) == from)
    }

    /// The steps that can lead from one cell of the board to another.
    pub(super) fn moves_on_board(&self) -> impl Iterator<Item = Offset> {
        self.steps.iter().copied().filter(|&step| {
            step != Offset::STAY
                && (step.row.unsigned_abs() as usize) < self.walls.rows()
                && (step.col.unsigned_abs() as usize) < self.walls.cols()
        })
    }

    /// Whether some obstacles can be looked up only a cell at a time.
    #[inline]
    pub(super) fn has_singles(&self) -> bool {
        !(self.patrols.is_empty() && self.tests.is_empty())
    }

    pub(super) fn may_wait(&self) -> bool {
        self.steps.last() == Some(&Offset::STAY)
    }

    /// Whether the walker can surely wait on a cell for ever.
    pub(super) fn is_haven(&self, pos: Pos) -> bool {
        self.may_wait()
            && !self.walls.contains(pos)
            && !self.drifts.iter().any(|(drift, _)| drift.may_cover(pos))
            && !self.films.iter().flatten().any(|frame| frame.contains(pos))
            && !self.last_visits.contains_key(&pos)
            && self.tests.is_empty()
    }

    pub(super) fn check(&self, role: &'static str, cells: &[Pos]) -> Result<(), HazardError> {
        let off_board = |&pos: &Pos| HazardError::OffBoard {
            role,
            pos,
            rows: self.walls.rows(),
            cols: self.walls.cols(),
        };
        cells.iter().find(|pos| self.walls.get(*pos).is_none()).map(off_board).map_or(Ok(()), Err)
    }
}

/// The item of a repeating list whose turn it is.
#[inline]
pub(super) fn in_turn<T>(items: &[T], tick: u64) -> &T {
    &items[(tick % items.len() as u64) as usize]
}

impl fmt::Debug for Hazards<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hazards")
            .field("size", &(self.walls.rows(), self.walls.cols()))
            .field("cycle", &self.cycle)
            .finish_non_exhaustive()
    }
}
