//! A trip by cells, with all the ticks of a [stretch](Stretch) at once.
//!
//! A sweep advances every cell by one tick, which is wasted in a maze, where the walker can be on only
//! a few. Here one visit to a cell covers many ticks: a step is a shift of their bits, and waiting is a
//! carry. Each arrival is struck from the [`Timetable`], so a later lap does not repeat it.

use std::hint::select_unpredictable;
use std::task::Poll;

use super::leg::Leg;
use super::timetable::{Floor, GUARDED, Questions, STOP, Stretch, TICKS, Timetable, UNASKED};
use super::{Hazards, cost};
use crate::grid::{Pos, ones};
use crate::search::{Clock, Frontier, Layer, Meter, SearchError, Slice, can_allocate};

/// Some ticks at which the walker can be on a cell.
#[derive(Clone, Copy)]
struct Visit {
    word: u32,
    /// With the flags of the cell's word.
    ticks: u32,
    /// The visit that it follows, or itself at a start.
    after: u32,
}

/// The sweeps, which the spans must keep ahead of.
pub(super) struct Rival {
    /// The ticks that they have been charged for.
    pub paid: u64,
    pub tick_cost: u64,
    /// The work by which the spans may fall behind.
    pub head_start: u64,
}

pub(super) struct Spans<'h> {
    hazards: &'h Hazards<'h>,
    floor: Floor,
    strides: Vec<u32>,
    starts: &'h [Pos],
    stops: &'h [Pos],
    /// By stretch, and empty until it is reached.
    timetables: Vec<Timetable>,
    /// All visits if a route is wanted, and otherwise only the latest.
    visits: Vec<Visit>,
    traced: bool,
    /// The first visit of the latest stretch, and the bit of that stretch's last tick.
    latest: (usize, u32),
    /// The ticks that the stretches so far have covered.
    covered: u64,
    /// The visits in those stretches.
    made: u64,
    rival: Rival,
    /// Whether the search ended because sweeps would be quicker.
    pub gave_way: bool,
    /// The ticks to the goal, and the visit there.
    arrival: Option<(u64, usize)>,
}

impl<'h> Spans<'h> {
    /// The words in all timetables, or `None` if one is too large to number.
    pub fn size(hazards: &Hazards<'_>, stops: usize) -> Option<usize> {
        let words = u32::try_from(Floor::of(hazards).area.checked_mul(stops)?).ok()?;
        (words as usize + size_of::<Timetable>()).checked_mul(Stretch::count(hazards.cycle()))
    }

    pub fn new(&Leg { hazards, starts, stops, traced, .. }: &Leg<'h>, rival: Rival) -> Self {
        let floor = Floor::of(hazards);
        Self {
            hazards,
            floor,
            strides: hazards.moves_on_board().map(|step| floor.stride(step)).collect(),
            starts,
            stops,
            timetables: (0..Stretch::count(hazards.cycle()))
                .map(|_| Timetable::default())
                .collect(),
            visits: Vec::new(),
            traced,
            latest: (0, 0),
            covered: 0,
            made: 0,
            rival,
            gave_way: false,
            arrival: None,
        }
    }

    pub fn work(&self) -> u64 {
        self.made.saturating_mul(cost::of_visit(self.hazards))
    }

    /// With functions to ask, sweeps too pay for each cell, and never pull far ahead.
    fn is_behind(&self) -> bool {
        let sweeps = self.covered.saturating_mul(self.rival.tick_cost);
        self.hazards.tests.is_empty() && self.work() > sweeps.saturating_add(self.rival.head_start)
    }

    /// The most visits that the memory budget allows.
    fn room(&self, slice: &Slice) -> usize {
        let tables = 4 * self.floor.area * self.stops.len() * self.timetables.len();
        (slice.memory.saturating_sub(tables) / (2 * size_of::<Visit>())).min(i32::MAX as usize)
    }

    /// Makes all the visits from a folded tick to the end of its stretch.
    #[inline(never)]
    fn cover(&mut self, tick: u64, slice: &Slice) -> Result<(), SearchError> {
        let (hazards, floor, room) = (self.hazards, self.floor, self.room(slice));
        let stretch = Stretch::at(hazards.cycle(), tick);
        let (now, timetable) =
            ((tick - stretch.first) as u32, &mut self.timetables[stretch.number]);
        if timetable.words.is_empty() {
            if !can_allocate(4 * floor.area * self.stops.len()) {
                return Err(slice.out_of_memory());
            }
            *timetable = Timetable::new(hazards, &floor, stretch, self.stops);
        }
        let mut hall = Hall {
            hazards,
            floor,
            words: &mut timetable.words,
            questions: &timetable.questions,
            laps: stretch.laps(),
            stretch,
            waits: if hazards.may_wait() { TICKS } else { 0 },
        };
        let (visits, (earlier, end)) = (&mut self.visits, self.latest);
        let mut first = visits.len();
        if self.covered == 0 {
            let starts = self.starts.iter().map(|&start| floor.word(start) as u32);
            visits.extend((0..).zip(starts).map(|(after, word)| hall.begin(word, now, after)));
        }
        for after in earlier..first {
            if visits[after].ticks & end != 0 {
                visits.push(hall.begin(visits[after].word, 0, after as u32));
            }
        }
        if !self.traced {
            visits.drain(..std::mem::take(&mut first));
        }
        let arrival = match <[u32; 4]>::try_from(&self.strides[..]) {
            Ok(strides) => hall.walk(visits, first, now, strides),
            Err(_) => hall.walk(visits, first, now, &self.strides),
        };
        if visits.len() > room {
            return Err(slice.out_of_memory());
        }
        self.arrival = arrival.map(|(bit, at)| (self.covered + u64::from(bit - now), at));
        if stretch.lap < stretch.len {
            visits[first..].iter().for_each(|visit| hall.strike_earlier_laps(visit));
        }
        self.made += (visits.len() - first) as u64;
        self.latest = (first, 1 << stretch.len);
        self.covered += u64::from(stretch.len - now);
        Ok(())
    }

    /// The cells of a route to the goal, which has been reached after at least one tick.
    pub fn trace(&self, meter: &mut Meter) -> Result<Vec<Pos>, SearchError> {
        let (ticks, mut at) = self.arrival.unwrap_or_default();
        // The cells, and then the steps between them.
        meter.check((ticks as usize).saturating_mul(2 * size_of::<Pos>()))?;
        let mut route = Vec::with_capacity(ticks as usize + 1);
        let mut bit = self.visits[at].ticks.trailing_zeros();
        route.push(self.floor.pos(self.visits[at].word));
        loop {
            let (visit, pos) = (self.visits[at], route[route.len() - 1]);
            while self.hazards.may_wait() && visit.ticks << 1 >> bit & 1 == 1 {
                route.push(pos);
                bit -= 1;
            }
            if visit.after as usize == at {
                route.reverse();
                return Ok(route);
            }
            at = visit.after as usize;
            let before = self.visits[at];
            if bit == 0 {
                bit = (before.ticks & TICKS).ilog2();
            } else {
                route.push(self.floor.pos(before.word));
                bit -= 1;
            }
        }
    }
}

/// Moves a visit that is not due yet to the end.
#[inline(never)]
fn put_off(visits: &mut Vec<Visit>, at: usize) {
    visits.push(visits[at]);
    visits[at].ticks = 0;
}

/// The rules during one stretch.
struct Hall<'a> {
    hazards: &'a Hazards<'a>,
    floor: Floor,
    words: &'a mut [u32],
    questions: &'a Questions,
    laps: u32,
    stretch: Stretch,
    /// The ticks at which the walker may wait.
    waits: u32,
}

impl Hall<'_> {
    /// Makes all the visits that follow those from `at` on, which begin at the tick of `bit`. Returns the bit
    /// and the visit of the first arrival at the goal.
    ///
    /// They are taken in the order of their first ticks, so that no late one is followed in vain.
    #[inline(never)]
    fn walk(
        &mut self,
        visits: &mut Vec<Visit>,
        mut at: usize,
        bit: u32,
        strides: impl AsRef<[u32]>,
    ) -> Option<(u32, usize)> {
        let (mut due, mut end_of_tick, arrivals) =
            (1 << bit, visits.len(), self.stretch.arrivals());
        while let Some(&Visit { word, ticks, .. }) = visits.get(at) {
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
                    return Some((due.ilog2(), at));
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
        None
    }

    /// Moves a visit to a stop onto the next sheet, if there is one.
    #[cold]
    fn pass_stop(&self, visit: &mut Visit) -> bool {
        let word = visit.word as usize + self.floor.area;
        let Some(open) = self.words.get(word) else { return false };
        (visit.word, visit.ticks) = (word as u32, visit.ticks & TICKS | open & !TICKS);
        true
    }

    /// Strikes out and returns those of `ticks` that are open on a cell, and all that waiting there leads to.
    #[inline(always)]
    fn enter(&mut self, word: u32, mut open: u32, ticks: u32) -> u32 {
        if open & UNASKED != 0 {
            open &= !(UNASKED
                | (self.questions.blocked(self.hazards, self.floor.pos(word)) * self.laps) << 1);
        }
        let (arrivals, runs) = (open & ticks, open & self.waits);
        let one_lap = ((arrivals & arrivals.wrapping_neg()) << self.stretch.lap).wrapping_sub(1);
        let held = (arrivals | runs & !(runs + arrivals)) & one_lap;
        self.words[word as usize] = open & !(held.wrapping_mul(self.laps) & TICKS);
        held | open & !TICKS
    }

    /// Once the stretch is over, a visit also rules out the same ticks of its earlier laps.
    #[inline(always)]
    fn strike_earlier_laps(&mut self, visit: &Visit) {
        let (ticks, Stretch { len, lap, .. }) = (visit.ticks & TICKS, self.stretch);
        let struck = u64::from(ticks & !(ticks >> lap)) * u64::from(self.laps);
        self.words[visit.word as usize] &= !(struck >> (len - lap)) as u32;
    }

    /// The visit of a walker who is on a cell at the tick of this bit.
    #[inline(always)]
    fn begin(&mut self, word: u32, bit: u32, after: u32) -> Visit {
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

/// An expansion is one tick, as in a sweep.
impl Frontier for Spans<'_> {
    #[inline]
    fn advance(&mut self, clock: &Clock, slice: &mut Slice) -> Result<Poll<Layer>, SearchError> {
        if slice.left == 0 {
            return Ok(Poll::Pending);
        }
        slice.left -= u64::from(clock.elapsed() >= self.rival.paid);
        if clock.elapsed() == self.covered {
            self.gave_way = self.is_behind();
            if self.gave_way {
                return Ok(Poll::Ready(Layer::Empty));
            }
            self.cover(clock.tick(), slice)?;
        }
        let at_goal = self.arrival.is_some_and(|(ticks, _)| ticks == clock.elapsed() + 1);
        Ok(Poll::Ready(Layer::of(at_goal, self.latest.0 == self.visits.len())))
    }
}
