//! For each cell, the ticks of one stretch of the cycle at which the walker may arrive there.
//!
//! ```text
//! tick     8 9 10 11 12
//! guard    . . x  .  .
//! bit      0 1 2  3  4      the word is 0b11010
//! ```
//!
//! Bit 0 is the tick at which the stretch begins, which is the last of the stretch before. There is a
//! sheet of cells for each stop, with a border so wide that no step leaves it.

use fearless_simd::{Level, dispatch};

use super::Hazards;
use super::beats::Beats;
use super::masks::Masks;
use super::sheet::Shape;
use crate::grid::{Offset, Pos, ones};
use crate::rules::Cycle;

/// The most ticks in a stretch.
const LONGEST: u64 = 28;
/// The bits of a word that are ticks.
pub(super) const TICKS: u32 = (2 << LONGEST) - 1;
/// The cell is the stop of its sheet.
pub(super) const STOP: u32 = 1 << 29;
/// A guard comes here, with whom the walker may not swap places.
pub(super) const GUARDED: u32 = 1 << 30;
/// The user's functions have yet to be asked about the cell.
pub(super) const UNASKED: u32 = 1 << 31;

/// Some folded ticks in a row, all in the lead-in or all in the lap.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub number: usize,
    pub first: u64,
    pub len: u32,
    /// The ticks after which a short lap repeats within the stretch, or else `len`.
    pub lap: u32,
}

impl Stretch {
    /// The stretch that holds a folded tick.
    #[inline]
    pub fn at(cycle: Cycle, tick: u64) -> Self {
        let lead_in = cycle.last_tick() - (cycle.period() - 1);
        let (before, begin, end) = if cycle.recurs(tick) {
            (lead_in.div_ceil(LONGEST), lead_in, cycle.last_tick())
        } else {
            (0, 0, lead_in - 1)
        };
        let within = (tick - begin) / LONGEST;
        let first = begin + within * LONGEST;
        let number = usize::try_from(before + within).unwrap_or(usize::MAX);
        let lap = (end - first).min(LONGEST - 1) as u32 + 1;
        let repeats = cycle.recurs(tick) && cycle.period() <= LONGEST;
        Self { number, first, lap, len: if repeats { LONGEST as u32 / lap * lap } else { lap } }
    }

    pub fn count(cycle: Cycle) -> usize {
        Self::at(cycle, cycle.last_tick()).number.saturating_add(1)
    }

    /// The bits of the ticks at which the walker can arrive.
    #[inline]
    pub fn arrivals(self) -> u32 {
        (2 << self.len) - 2
    }

    /// Multiplying the bits of one lap by this repeats them in every later lap.
    #[inline]
    pub fn laps(self) -> u32 {
        ((1 << self.len) - 1) / ((1 << self.lap) - 1)
    }
}

/// Where each cell's word is.
#[derive(Clone, Copy)]
pub(super) struct Floor {
    width: usize,
    /// The word of the top left cell.
    corner: usize,
    /// The words in a sheet.
    pub area: usize,
}

impl Floor {
    pub fn of(hazards: &Hazards<'_>) -> Self {
        let reach = |along: fn(Offset) -> i32| {
            let ways = hazards.moves_on_board().map(|step| along(step).unsigned_abs() as usize);
            ways.max().unwrap_or(0)
        };
        let (down, across) = (reach(|step| step.row), reach(|step| step.col));
        let width = hazards.walls.cols() + across;
        let corner = down * width + across;
        Self { width, corner, area: (hazards.walls.rows() * width).saturating_add(2 * corner) }
    }

    #[inline]
    pub fn word(&self, pos: Pos) -> usize {
        self.corner + pos.row as usize * self.width + pos.col as usize
    }

    #[inline]
    pub fn pos(&self, word: u32) -> Pos {
        let word = if word < self.area as u32 { word } else { word % self.area as u32 };
        let (cell, width) = (word - self.corner as u32, self.width as u32);
        Pos::at((cell / width) as usize, (cell % width) as usize)
    }

    /// What a step adds to a word's number, wrapping.
    pub fn stride(&self, step: Offset) -> u32 {
        step.row.wrapping_mul(self.width as i32).wrapping_add(step.col) as u32
    }
}

#[derive(Default)]
pub(super) struct Timetable {
    pub words: Vec<u32>,
    pub questions: Questions,
}

impl Timetable {
    /// About what it takes beside its words.
    pub const SPARE_BYTES: usize = 400;

    pub fn new(hazards: &Hazards<'_>, floor: &Floor, stretch: Stretch, stops: &[Pos]) -> Self {
        let (cycle, laps) = (hazards.cycle(), stretch.laps());
        let ticks: Vec<u64> =
            std::iter::successors(Some(stretch.first), |&tick| Some(cycle.next(tick)))
                .take(stretch.lap as usize + 1)
                .collect();
        let mut words = vec![0; floor.area * stops.len()];
        let unasked = if hazards.tests.is_empty() { 0 } else { UNASKED };
        draw_floor(hazards, floor, stretch.arrivals() | unasked, &mut words);
        if !(hazards.drifts.is_empty() && hazards.films.is_empty()) {
            draw_patterns(hazards, floor, &ticks, laps, &mut words);
        }
        draw_guards(hazards, floor, &ticks, laps, &mut words);
        for (sheet, &stop) in stops.iter().enumerate().rev() {
            if sheet > 0 {
                words.copy_within(..floor.area, sheet * floor.area);
            }
            words[sheet * floor.area + floor.word(stop)] |= STOP;
        }
        let folded = |cycle: Cycle| ticks.iter().map(|&tick| cycle.fold(tick)).collect();
        let ticks = hazards.tests.iter().map(|test| folded(test.1)).collect();
        Self { words, questions: Questions { ticks } }
    }
}

/// What to ask the user's functions about a cell, once the walker comes to it.
#[derive(Default)]
pub(super) struct Questions {
    /// For each function, the tick of each bit of the first lap, folded into its own cycle.
    ticks: Vec<Vec<u64>>,
}

impl Questions {
    /// The arrivals of the first lap that are blocked, from bit 0.
    #[inline(always)]
    pub fn blocked(&self, hazards: &Hazards<'_>, pos: Pos) -> u32 {
        let mut all = 0;
        for ((test, _), ticks) in hazards.tests.iter().zip(&self.ticks) {
            let blocked = test.blocked_ticks(pos, &ticks[1..]);
            all |= blocked;
            if hazards.free_on_entry {
                all |= (blocked << 1 | test.blocked_ticks(pos, &ticks[..1]))
                    & !(1 << (ticks.len() - 1));
            }
        }
        all
    }
}

/// Gives each cell that is no wall the word `open`.
fn draw_floor(hazards: &Hazards<'_>, floor: &Floor, open: u32, words: &mut [u32]) {
    let walls = &hazards.walls;
    let nibbles: [[u32; 4]; 16] = std::array::from_fn(|nibble| {
        std::array::from_fn(|bit| if nibble >> bit & 1 == 0 { open } else { 0 })
    });
    for row in 0..walls.rows() {
        let cells = &mut words[floor.word(Pos::at(row, 0))..][..walls.cols()];
        for (strip, cells) in cells.chunks_mut(64).enumerate() {
            let (mut bits, (fours, rest)) = (walls.strip(strip)[row], cells.as_chunks_mut::<4>());
            for four in fours {
                (*four, bits) = (nibbles[bits as usize % 16], bits >> 4);
            }
            rest.iter_mut().zip(nibbles[bits as usize % 16]).for_each(|(cell, new)| *cell = new);
        }
    }
}

/// Takes out what drifts and frames block.
fn draw_patterns(
    hazards: &Hazards<'_>,
    floor: &Floor,
    ticks: &[u64],
    laps: u32,
    words: &mut [u32],
) {
    let (walls, shape, mut masks) =
        (&hazards.walls, Shape::of(&hazards.walls), Masks::new(hazards));
    let open = !walls.clone();
    for (bit, &[tick, next_tick]) in (1..).zip(ticks.array_windows()) {
        let [first, second] =
            dispatch!(Level::new(), simd => masks.blocked(simd, &shape, tick, next_tick));
        for strip in 0..walls.strips() {
            for (row, open) in open.strip(strip).iter().enumerate() {
                let (at, left) = (strip * shape.height + row, floor.word(Pos::at(row, strip * 64)));
                ones((first[at] | second[at]) & open)
                    .for_each(|col| words[left + col] &= !(laps << bit));
            }
        }
    }
}

fn draw_guards(hazards: &Hazards<'_>, floor: &Floor, ticks: &[u64], laps: u32, words: &mut [u32]) {
    let mut beats = Beats::default();
    let guarded = if hazards.free_on_entry || hazards.swapping { 0 } else { GUARDED };
    for (bit, &[tick, next_tick]) in (1..).zip(ticks.array_windows()) {
        beats.advance(&hazards.patrols, tick, next_tick);
        let on_entry = if hazards.free_on_entry { laps << bit } else { 0 };
        for &(left, entered) in &beats.steps {
            let (left, entered) = (floor.word(left), floor.word(entered));
            words[entered] = words[entered] & !(laps << bit) | guarded;
            words[left] = words[left] & !on_entry | guarded;
        }
    }
}
