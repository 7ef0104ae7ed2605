//! The driver of every search by layers: it counts ticks, folds them into the cycle and keeps the
//! bound, whether a layer is a set of arbitrary states or a set of bits.

use std::task::Poll;

use super::{Meter, SearchError, Slice};
use crate::rules::Cycle;

/// What a finished layer holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layer {
    Goal,
    /// Nothing new, which proves that no later layer holds a goal.
    Empty,
    Open,
}

impl Layer {
    #[inline]
    pub fn of(has_goal: bool, is_empty: bool) -> Self {
        match (has_goal, is_empty) {
            (true, _) => Self::Goal,
            (_, true) => Self::Empty,
            _ => Self::Open,
        }
    }
}

/// All that can be reached at one tick.
pub(crate) trait Frontier {
    /// Works on the layer for [`Clock::next_tick`]. A call after `Pending` or an error resumes.
    fn advance(&mut self, clock: &Clock, slice: &mut Slice) -> Result<Poll<Layer>, SearchError>;
}

/// A frontier that can tell when it is as it was.
pub(crate) trait Repeating: Frontier {
    fn remember(&mut self);
    fn is_as_remembered(&self) -> bool;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    cycle: Cycle,
    start: u64,
    /// The folded tick of the latest layer.
    tick: u64,
    elapsed: u64,
    limit: u64,
    latest: Layer,
}

impl Default for Clock {
    #[inline]
    fn default() -> Self {
        Self::new(Cycle::never(), 0, None, Layer::Empty)
    }
}

impl Clock {
    #[inline]
    pub fn new(cycle: Cycle, start: u64, limit: Option<u64>, first: Layer) -> Self {
        Self {
            cycle,
            start,
            tick: cycle.fold(start),
            elapsed: 0,
            limit: limit.unwrap_or(u64::MAX),
            latest: first,
        }
    }

    #[inline]
    pub fn cycle(&self) -> Cycle {
        self.cycle
    }

    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick
    }

    #[inline]
    pub fn next_tick(&self) -> u64 {
        self.cycle.next(self.tick)
    }

    #[inline]
    pub fn elapsed(&self) -> u64 {
        self.elapsed
    }

    /// How many more layers may be made.
    #[inline]
    pub fn left(&self) -> u64 {
        self.limit - self.elapsed
    }

    /// The clock as it stood after `elapsed` ticks, for tracing a route back.
    pub fn rewound_to(&self, elapsed: u64) -> Self {
        Self { tick: self.cycle.after(self.start, elapsed), elapsed, ..*self }
    }

    pub fn cut_off(&self) -> bool {
        self.latest == Layer::Open && self.elapsed == self.limit
    }

    /// Advances the frontier until it holds a goal (`true`), is empty or reaches the limit.
    #[inline(always)]
    pub fn drive(
        &mut self,
        frontier: &mut impl Frontier,
        slice: &mut Slice,
    ) -> Result<Poll<bool>, SearchError> {
        while self.latest == Layer::Open && self.elapsed < self.limit {
            let Poll::Ready(layer) = frontier.advance(self, slice)? else {
                return Ok(Poll::Pending);
            };
            (self.tick, self.elapsed, self.latest) = (self.next_tick(), self.elapsed + 1, layer);
        }
        Ok(Poll::Ready(self.latest == Layer::Goal))
    }

    /// As [`Self::drive`], but it stops after one layer or `most` expansions.
    pub fn step(
        &mut self,
        frontier: &mut impl Frontier,
        slice: &mut Slice,
        most: u64,
    ) -> Result<Poll<bool>, SearchError> {
        let limit = self.limit;
        self.limit = limit.min(self.elapsed + 1);
        let (poll, _) = slice.at_most(most, |slice| self.drive(frontier, slice));
        self.limit = limit;
        Ok(if self.latest == Layer::Open && self.elapsed < limit {
            poll.map(|_| Poll::Pending)?
        } else {
            poll?
        })
    }

    /// Advances a frontier with no goal to the limit.
    ///
    /// Once the frontier is the same at the same point of two laps, it repeats for ever, and whole
    /// repeats are skipped. Remembering it at doubling intervals finds that (Brent's method).
    pub fn fast_forward(
        mut self,
        frontier: &mut impl Repeating,
        meter: &mut Meter,
    ) -> Result<(), SearchError> {
        let (mut end, mut remembered, mut interval) = (self.limit, None::<u64>, 1_u64);
        while self.latest == Layer::Open && self.elapsed < end {
            self.limit =
                end.min(self.elapsed.saturating_add((self.cycle.last_tick() - self.tick).max(1)));
            meter.drive(|slice| self.drive(frontier, slice))?;
            if self.tick != self.cycle.last_tick() {
                continue;
            }
            match remembered.map(|then| self.elapsed - then) {
                Some(since) if frontier.is_as_remembered() => {
                    end = self.elapsed + (end - self.elapsed) % since
                }
                Some(since) if since < interval => {}
                since => {
                    frontier.remember();
                    (remembered, interval) =
                        (Some(self.elapsed), since.map_or(1, |since| since.saturating_mul(2)));
                }
            }
        }
        Ok(())
    }
}
