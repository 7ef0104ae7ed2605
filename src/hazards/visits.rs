//! Going from cell to cell with many ticks at once.
//!
//! ```text
//! on a cell      . x x x . . . .
//! a step         . . x x x . . .     is a shift
//! the next cell  x x . x x x x .     is open at these ticks
//! and waiting    . . . x x x x .     is a carry
//! ```
//!
//! Each arrival is struck from the [`Timetable`], so a later lap does not repeat it.

use std::hint::select_unpredictable;

use super::Hazards;
use super::timetable::{Floor, GUARDED, Questions, STOP, Stretch, TICKS, Timetable, UNASKED};
use crate::grid::ones;

/// Some ticks at which the walker can be on a cell.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub word: u32,
    /// With the flags of the cell's word.
    pub ticks: u32,
    /// The visit that it follows, or itself at a start.
    pub after: u32,
}

/// How far the visits have been followed.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub at: usize,
    /// The bit of the tick in hand, and the first visit that is left for the next.
    pub due: u32,
    pub end_of_tick: usize,
}

/// Moves a visit that is not due yet to the end.
#[inline(never)]
fn put_off(visits: &mut Vec<Visit>, at: usize) {
    visits.push(visits[at]);
    visits[at].ticks = 0;
}

/// Makes visits by the rules of one stretch.
pub(super) struct Visitor<'a> {
    hazards: &'a Hazards<'a>,
    floor: Floor,
    words: &'a mut [u32],
    questions: &'a Questions,
    laps: u32,
    stretch: Stretch,
    /// The ticks at which the walker may wait.
    waits: u32,
}

impl<'a> Visitor<'a> {
    pub fn new(
        hazards: &'a Hazards<'a>,
        floor: Floor,
        stretch: Stretch,
        timetable: &'a mut Timetable,
    ) -> Self {
        let Timetable { words, questions } = timetable;
        let waits = if hazards.may_wait() { TICKS } else { 0 };
        Self { hazards, floor, words, questions, laps: stretch.laps(), stretch, waits }
    }

    /// Follows the visits before `until`, or stops at the first that is on the goal and returns `true`.
    ///
    /// They are taken in the order of their first ticks, so that no late one is followed in vain.
    #[inline(never)]
    pub fn walk(
        &mut self,
        visits: &mut Vec<Visit>,
        turn: &mut Turn,
        until: usize,
        strides: impl AsRef<[u32]>,
    ) -> bool {
        let (Turn { mut at, mut due, mut end_of_tick }, arrivals) =
            (*turn, self.stretch.arrivals());
        while at < until
            && let Some(&Visit { word, ticks, .. }) = visits.get(at)
        {
            (due, end_of_tick) = select_unpredictable(
                at == end_of_tick,
                (due << 1, visits.len()),
                (due, end_of_tick),
            );
            if ticks & (STOP | due) != due {
                if ticks & due == 0 {
                    put_off(visits, at);
                    at += 1;
                } else if !self.pass_stop(&mut visits[at]) {
                    break;
                }
                continue;
            }
            let onward = ticks << 1 & arrivals;
            for strides in strides.as_ref().chunks(64) {
                // Which ways are open cannot be guessed, so they are found without a branch.
                let is_open =
                    |stride: &u32| self.words[word.wrapping_add(*stride) as usize] & onward != 0;
                let ways = strides
                    .iter()
                    .rev()
                    .fold(0, |ways, stride| 2 * ways + u64::from(is_open(stride)));
                for to in ones(ways).map(|way| word.wrapping_add(strides[way])) {
                    let open = self.words[to as usize];
                    let onward = if ticks & open & GUARDED == 0 {
                        onward
                    } else {
                        self.without_swaps(word, to, ticks, onward)
                    };
                    let ticks = self.enter(to, open, onward);
                    if ticks & TICKS != 0 {
                        visits.push(Visit { word: to, ticks, after: at as u32 });
                    }
                }
            }
            at += 1;
        }
        *turn = Turn { at, due, end_of_tick };
        at < until.min(visits.len())
    }

    /// Moves a visit to a stop onto the next sheet, if there is one.
    #[cold]
    fn pass_stop(&self, visit: &mut Visit) -> bool {
        let word = visit.word as usize + self.floor.area;
        let Some(open) = self.words.get(word) else { return false };
        (visit.word, visit.ticks) = (word as u32, visit.ticks & TICKS | open & !TICKS);
        true
    }

    /// Strikes out and returns those of `ticks` that are open on a cell, and all that waiting there leads to
    /// within a lap.
    #[inline(always)]
    fn enter(&mut self, word: u32, mut open: u32, ticks: u32) -> u32 {
        if open & UNASKED != 0 {
            let blocked = self.questions.blocked(self.hazards, self.floor.pos(word));
            open &= !(UNASKED | (blocked * self.laps) << 1);
        }
        let (arrivals, runs) = (open & ticks, open & self.waits);
        let one_lap = (arrivals.isolate_lowest_one() << self.stretch.lap).wrapping_sub(1);
        let held = (arrivals | runs & !(runs + arrivals)) & one_lap;
        self.words[word as usize] = open & !(held.wrapping_mul(self.laps) & TICKS);
        held | open & !TICKS
    }

    /// Once the stretch is over, a visit also rules out the same ticks of its earlier laps.
    #[inline(always)]
    pub fn strike_earlier_laps(&mut self, visit: &Visit) {
        let (ticks, Stretch { len, lap, .. }) = (visit.ticks & TICKS, self.stretch);
        let struck = u64::from(ticks & !(ticks >> lap)) * u64::from(self.laps);
        self.words[visit.word as usize] &= !(struck >> (len - lap)) as u32;
    }

    /// The visit of a walker who is on a cell at the tick of this bit.
    #[inline(always)]
    pub fn begin(&mut self, word: u32, bit: u32, after: u32) -> Visit {
        let (open, stay) = (self.words[word as usize], 2 << bit & self.waits);
        let ticks = if open & stay != 0 { self.enter(word, open, stay) } else { open & !TICKS };
        Visit { word, ticks: ticks | 1 << bit, after }
    }

    /// Those of the `onward` ticks at which a walker with these `ticks` on a cell meets no guard on the way.
    #[inline(never)]
    fn without_swaps(&self, from: u32, to: u32, ticks: u32, onward: u32) -> u32 {
        let open = self.words[to as usize];
        // A guard would have to leave the one cell, and enter the other.
        let doubtful = onward & open & !(open << 1) & !ticks;
        ones(doubtful.into()).fold(onward, |onward, bit| {
            let tick = self.stretch.first + u64::from((bit as u32 - 1) % self.stretch.lap);
            let (from, to, next_tick) =
                (self.floor.pos(from), self.floor.pos(to), self.hazards.cycle().next(tick));
            onward ^ u32::from(self.hazards.swaps(from, to, tick, next_tick)) << bit
        })
    }
}
