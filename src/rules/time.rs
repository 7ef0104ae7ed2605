//! Worlds that change, and the promise that lets a search of them end.
//!
//! ```text
//! tick    0 1 2 3 4 5 6 7 8      Cycle::new(2, 3)
//! folded  0 1 2 3 4 2 3 4 2
//! ```

/// A world that changes. The state implements `State<Frame>` and carries no time itself.
///
/// See [the guide](crate::guide::changing_worlds) for an example.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a world that changes",
    note = "write `impl Timeline for {Self}`; if the world never changes, call `.still()` first"
)]
pub trait Timeline {
    /// The world during one tick.
    type Frame<'a>
    where
        Self: 'a;

    /// The rules of one tick: all that the move from `tick` to `tick + 1` depends on (so usually
    /// the obstacles at both ends of it), and the goal test at `tick`.
    ///
    /// `tick` is always [folded](Cycle::fold).
    fn frame(&self, tick: u64) -> Self::Frame<'_>;

    /// When the frames repeat. This is what lets a search prove "never".
    fn cycle(&self) -> Cycle;
}

/// When a [`Timeline`] repeats itself.
///
/// ```
/// use gridseek::Cycle;
///
/// assert_eq!(Cycle::new(2, 3).fold(8), 2);
/// assert_eq!(Cycle::every(4).and(Cycle::new(5, 6)), Cycle::new(5, 12));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Cycle {
    from_tick: u64,
    period: u64,
}

impl Cycle {
    /// From `from_tick` on, the frames repeat every `period` ticks.
    ///
    /// A period of 0 promises nothing, nor does a first lap that ends beyond `u64::MAX`: both give
    /// [`Cycle::never`].
    pub const fn new(from_tick: u64, period: u64) -> Self {
        match from_tick.checked_add(period) {
            Some(_) if period > 0 => Self { from_tick, period },
            _ => Self::never(),
        }
    }

    /// The frames repeat every `period` ticks from the beginning.
    pub const fn every(period: u64) -> Self {
        Self::new(0, period)
    }

    /// Nothing changes from `tick` on.
    pub const fn still_from(tick: u64) -> Self {
        Self::new(tick, 1)
    }

    /// The frames never repeat. A search then ends at a goal, a bound, a budget or an empty layer.
    pub const fn never() -> Self {
        Self { from_tick: u64::MAX, period: 1 }
    }

    /// The cycle of a world made of two parts with these cycles.
    pub fn and(self, other: Self) -> Self {
        let period = (self.period / gcd(self.period, other.period)).checked_mul(other.period);
        Self::new(self.from_tick.max(other.from_tick), period.unwrap_or(0))
    }

    /// The earliest tick with the same frame as `tick`.
    #[inline]
    #[must_use]
    pub const fn fold(self, tick: u64) -> u64 {
        match tick.checked_sub(self.from_tick) {
            Some(since) if since >= self.period => self.from_tick + since % self.period,
            _ => tick,
        }
    }

    /// The cycle of something that moves `stride` places a tick round a ring of `length`.
    pub(crate) fn of_ring(length: u64, stride: u64) -> Self {
        Self::every(length / gcd(length, stride))
    }

    /// The folded tick after a folded tick.
    #[inline]
    pub(crate) const fn next(self, tick: u64) -> u64 {
        if tick == self.last_tick() { self.from_tick } else { tick + 1 }
    }

    /// The folded tick `elapsed` ticks after `start`.
    pub(crate) fn after(self, start: u64, elapsed: u64) -> u64 {
        let start = self.fold(start);
        match elapsed.checked_sub(self.last_tick() - start) {
            None | Some(0) => start + elapsed,
            Some(beyond) => self.from_tick + (beyond - 1) % self.period,
        }
    }

    /// The highest folded tick.
    #[inline]
    pub(crate) const fn last_tick(self) -> u64 {
        self.from_tick + (self.period - 1)
    }

    /// Whether a folded tick comes round again.
    #[inline]
    pub(crate) const fn recurs(self, tick: u64) -> bool {
        tick >= self.from_tick
    }

    /// How far into its lap a folded tick is, or 0 before the first lap.
    #[inline]
    pub(crate) const fn phase(self, tick: u64) -> u64 {
        tick.saturating_sub(self.from_tick)
    }

    #[inline]
    pub(crate) const fn period(self) -> u64 {
        self.period
    }
}

fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// A state with its tick: what [`Search::timed`](crate::Search::timed) searches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Timed<S> {
    /// The state.
    pub state: S,
    /// The tick, [folded](Cycle::fold) into the timeline's cycle.
    pub tick: u64,
}
