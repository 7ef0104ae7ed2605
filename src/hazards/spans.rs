//! A trip by cells, with all the ticks of a [stretch](Stretch) at once.
//!
//! A sweep advances every cell by one tick, which is wasted in a maze, where the walker can be on only
//! a few. Here one [`Visit`] to a cell covers many ticks.

use std::task::Poll;

use super::Hazards;
use super::cost::Race;
use super::leg::Leg;
use super::timetable::{Floor, Stretch, TICKS, Timetable};
use super::visits::{Turn, Visit, Visitor};
use crate::grid::Pos;
use crate::search::{Clock, Frontier, Layer, SearchError, Slice, can_allocate};

/// How many steps are tried between two looks at the budget.
const SLICE: usize = 1 << 14;

pub(super) struct Spans<'h> {
    hazards: &'h Hazards<'h>,
    floor: Floor,
    strides: Vec<u32>,
    starts: &'h [Pos],
    stops: &'h [Pos],
    /// By stretch, and empty until it is reached.
    timetables: Vec<Timetable>,
    /// The bytes that they will all take.
    reserved: usize,
    /// All visits if a route is wanted, and otherwise only those of the latest stretch.
    visits: Vec<Visit>,
    traced: bool,
    /// The first visit of the latest stretch, and the bit of that stretch's last tick.
    latest: (usize, u32),
    /// `None` once the latest stretch is done.
    turn: Option<Turn>,
    /// The ticks that the stretches so far have covered.
    covered: u64,
    /// The ticks to the goal, and the visit there.
    arrival: Option<(u64, usize)>,
    /// Whether no visit lasts to the end of the latest stretch.
    is_over: bool,
    pub race: Race,
}

impl<'h> Spans<'h> {
    /// The bytes in all timetables, or `None` if one is too large to number.
    pub fn bytes(hazards: &Hazards<'_>, stops: usize) -> Option<usize> {
        let words = u32::try_from(Floor::of(hazards).area.checked_mul(stops)?).ok()? as usize;
        let bytes = words.checked_mul(4)?.checked_add(Timetable::SPARE_BYTES)?;
        bytes.checked_mul(Stretch::count(hazards.cycle()))
    }

    /// `reserved` is what [`Self::bytes`] gave.
    pub fn new(
        &Leg { hazards, starts, stops, traced, .. }: &Leg<'h>,
        reserved: usize,
        race: Race,
    ) -> Self {
        let (floor, stretches) = (Floor::of(hazards), Stretch::count(hazards.cycle()));
        Self {
            hazards,
            floor,
            strides: hazards.moves_on_board().map(|step| floor.stride(step)).collect(),
            starts,
            stops,
            timetables: (0..stretches).map(|_| Timetable::default()).collect(),
            reserved,
            visits: Vec::new(),
            traced,
            latest: (0, 0),
            turn: None,
            covered: 0,
            arrival: None,
            is_over: false,
            race,
        }
    }

    /// Makes some of the visits from a folded tick to the end of its stretch.
    #[inline(never)]
    fn cover(&mut self, tick: u64, slice: &Slice) -> Result<(), SearchError> {
        let (hazards, floor, stretches) = (self.hazards, self.floor, self.timetables.len());
        let stretch = Stretch::at(hazards.cycle(), tick);
        let (now, timetable) =
            ((tick - stretch.first) as u32, &mut self.timetables[stretch.number]);
        if timetable.words.is_empty() {
            if !can_allocate(self.reserved / stretches) {
                return Err(slice.out_of_memory());
            }
            *timetable = Timetable::new(hazards, &floor, stretch, self.stops);
        }
        let (mut visitor, visits) =
            (Visitor::new(hazards, floor, stretch, timetable), &mut self.visits);
        let turn = self.turn.get_or_insert_with(|| {
            let ((earlier, end), mut first) = (self.latest, visits.len());
            if self.covered == 0 {
                let starts = self.starts.iter().map(|&start| floor.word(start) as u32);
                visits
                    .extend((0..).zip(starts).map(|(after, word)| visitor.begin(word, now, after)));
            }
            for after in earlier..first {
                if visits[after].ticks & end != 0 {
                    visits.push(visitor.begin(visits[after].word, 0, after as u32));
                }
            }
            if !self.traced {
                visits.drain(..std::mem::take(&mut first));
            }
            self.latest = (first, 1 << stretch.len);
            self.race.add_ticks(stretch.len - now);
            Turn { at: first, due: 1 << now, end_of_tick: visits.len() }
        });
        let (from, until) = (turn.at, turn.at + SLICE / (self.strides.len() + 1) + 1);
        let is_at_goal = match <[u32; 4]>::try_from(&self.strides[..]) {
            Ok(strides) => visitor.walk(visits, turn, until, strides),
            Err(_) => visitor.walk(visits, turn, until, &self.strides),
        };
        if is_at_goal {
            self.arrival = Some((self.covered + u64::from(turn.due.ilog2() - now), turn.at));
        } else {
            self.race.add_visits(turn.at - from);
        }
        if is_at_goal || turn.at == visits.len() {
            let ((first, end), mut all) = (self.latest, 0);
            for visit in &visits[first..] {
                all |= visit.ticks;
                if stretch.lap < stretch.len {
                    visitor.strike_earlier_laps(visit);
                }
            }
            (self.turn, self.is_over) = (None, !is_at_goal && all & end == 0);
            self.covered += u64::from(stretch.len - now);
        }
        if visits.len() > 1 << 30 {
            return Err(slice.out_of_memory());
        }
        slice.afford(
            self.reserved.saturating_add(visits.len().saturating_mul(2 * size_of::<Visit>())),
        )
    }

    /// Whether the search ended because sweeps would be quicker.
    pub fn gave_way(&self) -> bool {
        !self.is_over && self.arrival.is_none() && self.race.is_lost()
    }

    /// The cells of a route to the goal, which has been reached after at least one tick.
    pub fn trace(&self) -> Vec<Pos> {
        let (ticks, mut at) = self.arrival.unwrap_or_default();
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
                return route;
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
        if clock.elapsed() == self.covered {
            self.cover(clock.tick(), slice)?;
            if self.is_over || self.gave_way() {
                return Ok(Poll::Ready(Layer::Empty));
            }
            if self.turn.is_some() {
                return Ok(Poll::Pending);
            }
        }
        slice.left -= 1;
        let at_goal = self.arrival.is_some_and(|(ticks, _)| ticks == clock.elapsed() + 1);
        Ok(Poll::Ready(Layer::of(at_goal, false)))
    }
}
