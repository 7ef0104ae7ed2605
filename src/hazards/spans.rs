//! A trip by cells, with all the ticks of a [stretch](Stretch) at once.
//!
//! A sweep advances every cell by one tick, which is wasted in a maze, where the walker can be on only
//! a few. Here one [`Visit`] to a cell covers many ticks.

use std::task::Poll;

use super::leg::Leg;
use super::timetable::{Floor, Stretch, TICKS, Timetable};
use super::visits::{Visit, Visitor};
use super::{Hazards, cost};
use crate::grid::Pos;
use crate::search::{Clock, Frontier, Layer, Meter, SearchError, Slice, can_allocate};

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
        let mut visitor = Visitor::new(hazards, floor, stretch, timetable);
        let (visits, (earlier, end)) = (&mut self.visits, self.latest);
        let mut first = visits.len();
        if self.covered == 0 {
            let starts = self.starts.iter().map(|&start| floor.word(start) as u32);
            visits.extend((0..).zip(starts).map(|(after, word)| visitor.begin(word, now, after)));
        }
        for after in earlier..first {
            if visits[after].ticks & end != 0 {
                visits.push(visitor.begin(visits[after].word, 0, after as u32));
            }
        }
        if !self.traced {
            visits.drain(..std::mem::take(&mut first));
        }
        let arrival = match <[u32; 4]>::try_from(&self.strides[..]) {
            Ok(strides) => visitor.walk(visits, first, now, strides),
            Err(_) => visitor.walk(visits, first, now, &self.strides),
        };
        if visits.len() > room {
            return Err(slice.out_of_memory());
        }
        self.arrival = arrival.map(|(bit, at)| (self.covered + u64::from(bit - now), at));
        if stretch.lap < stretch.len {
            visits[first..].iter().for_each(|visit| visitor.strike_earlier_laps(visit));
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
