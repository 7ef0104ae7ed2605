//! Budgets, kept outside the engines.
//!
//! An engine works in slices of some thousands of expansions and knows nothing of clocks or flags.
//! The meter looks at those between slices, so a setting that is off costs nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;
use std::time::{Duration, Instant};

use super::SearchError;

/// How much a search may spend before it gives up.
///
/// [`Search`](crate::Search) has a method to set each field.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Budget {
    /// The most states to expand, repeats counted.
    pub expansions: Option<u64>,
    /// The longest time to take. The clock is read only if this is set.
    pub time: Option<Duration>,
    /// The most bytes to hold: 3 GiB by default, or 1 GiB on a 32-bit target. The heap memory that
    /// states own is estimated from the bytes that they hash.
    pub memory: usize,
    /// A flag that any thread may set to stop the search.
    pub cancel: Option<Arc<AtomicBool>>,
}

impl Budget {
    /// Whether there is a clock or a flag to look at between slices.
    #[inline]
    fn is_watched(&self) -> bool {
        self.time.is_some() || self.cancel.is_some()
    }
}

impl Default for Budget {
    #[inline]
    fn default() -> Self {
        let memory = if usize::BITS > 32 { 3 << 30 } else { 1 << 30 };
        Self { expansions: None, time: None, memory, cancel: None }
    }
}

/// What an engine may spend before it reports back.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slice {
    /// Expansions left. The engine counts them down.
    pub(crate) left: u64,
    /// The memory budget.
    pub(crate) memory: usize,
    /// Whether no budget of expansions or time will ever stop the search.
    pub(crate) open_ended: bool,
    /// Whether the timeout is so short that a wait of some milliseconds would show.
    pub(crate) is_hurried: bool,
}

impl Slice {
    /// Refuses if `bytes` is beyond the memory budget.
    #[inline]
    pub(crate) fn afford(&self, bytes: usize) -> Result<(), SearchError> {
        if bytes > self.memory { Err(self.out_of_memory()) } else { Ok(()) }
    }

    pub(crate) fn out_of_memory(&self) -> SearchError {
        SearchError::OutOfMemory { limit: self.memory }
    }

    /// Runs `work` with no more than `most` of the expansions, and tells how many it took.
    #[inline]
    pub(crate) fn at_most<T>(&mut self, most: u64, work: impl FnOnce(&mut Self) -> T) -> (T, u64) {
        let (before, granted) = (self.left, self.left.min(most));
        self.left = granted;
        let result = work(self);
        let spent = granted - self.left;
        self.left = before - spent;
        (result, spent)
    }

    /// Runs `work` with `bytes` of the memory budget set aside.
    #[inline]
    pub(crate) fn holding<T>(
        &mut self,
        bytes: usize,
        work: impl FnOnce(&mut Self) -> Result<T, SearchError>,
    ) -> Result<T, SearchError> {
        let memory = self.memory;
        self.memory = memory.saturating_sub(bytes);
        let result = work(self);
        self.memory = memory;
        result.map_err(|error| match error {
            SearchError::OutOfMemory { .. } => self.out_of_memory(),
            other => other,
        })
    }
}

/// Hands out a budget in slices.
#[derive(Clone, Debug)]
pub(crate) struct Meter {
    budget: Budget,
    spent: u64,
    slice: u64,
    /// When the first slice began, and the latest.
    clock: Option<(Instant, Instant)>,
}

impl Meter {
    const LONG_SLICE: u64 = 4096;
    /// The longest slice while a clock or a flag is watched.
    const WATCHED_SLICE: u64 = 128;
    /// Slices shorten when one takes longer than this.
    const SLOW: Duration = Duration::from_micros(250);

    #[inline]
    pub fn new(budget: &Budget) -> Self {
        let slice = if budget.is_watched() { 1 } else { Self::LONG_SLICE };
        Self { budget: budget.clone(), spent: 0, slice, clock: None }
    }

    /// The same meter, for a search whose progress is not reported, and which can pause less often.
    #[inline]
    pub fn unreported(mut self) -> Self {
        self.slice *= if self.budget.is_watched() { 1 } else { 16 };
        self
    }

    /// The same meter, for work that only the clock and the flag should stop.
    pub fn without_expansions(mut self) -> Self {
        self.budget.expansions = None;
        self
    }

    /// A copy for work that repeats `expansions` of those spent, which are not counted twice.
    pub fn refunded(&self, expansions: u64) -> Self {
        Self { spent: self.spent - expansions, ..self.clone() }
    }

    /// Calls `work` with slice after slice until it is ready or the budget is gone.
    #[inline]
    pub fn drive<T>(
        &mut self,
        mut work: impl FnMut(&mut Slice) -> Result<Poll<T>, SearchError>,
    ) -> Result<T, SearchError> {
        let limit = self.budget.expansions.unwrap_or(u64::MAX);
        let open_ended = self.budget.expansions.is_none() && self.budget.time.is_none();
        let is_hurried = self.budget.time.is_some_and(|time| time < Duration::from_secs(1));
        loop {
            if self.budget.is_watched() {
                self.watch()?;
            }
            let granted = self.slice.min(limit - self.spent);
            let mut slice =
                Slice { left: granted, memory: self.budget.memory, open_ended, is_hurried };
            let result = work(&mut slice);
            self.spent += granted - slice.left;
            match result? {
                Poll::Ready(answer) => return Ok(answer),
                Poll::Pending if granted == 0 => {
                    return Err(SearchError::OutOfExpansions { limit });
                }
                Poll::Pending => {}
            }
        }
    }

    /// As [`Self::drive`], but `None` once `most` expansions have not been enough.
    pub fn drive_at_most<T>(
        &mut self,
        mut most: u64,
        mut work: impl FnMut(&mut Slice) -> Result<Poll<T>, SearchError>,
    ) -> Result<Option<T>, SearchError> {
        self.drive(|slice| {
            let (poll, spent) = slice.at_most(most, &mut work);
            most -= spent;
            Ok(match poll? {
                Poll::Pending if most == 0 => Poll::Ready(None),
                poll => poll.map(Some),
            })
        })
    }

    /// For work outside any engine: fails if the search is cancelled, out of time, or may not hold
    /// this many bytes.
    pub fn check(&mut self, bytes: usize) -> Result<(), SearchError> {
        self.drive(|slice| slice.afford(bytes).map(Poll::Ready))
    }

    /// Looks at the flag and the clock, and sizes the next slice. The first slice always runs, so
    /// that resuming makes progress however short the timeout.
    fn watch(&mut self) -> Result<(), SearchError> {
        if self.budget.cancel.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Err(SearchError::Cancelled);
        }
        let mut slow = false;
        if let Some(limit) = self.budget.time {
            let now = Instant::now();
            let Some((began, latest)) = &mut self.clock else {
                self.clock = Some((now, now));
                return Ok(());
            };
            if now - *began >= limit {
                return Err(SearchError::OutOfTime { limit });
            }
            slow = now - std::mem::replace(latest, now) > Self::SLOW;
        }
        self.slice =
            if slow { self.slice.div_ceil(4) } else { Self::WATCHED_SLICE.min(self.slice * 2) };
        Ok(())
    }
}

/// Whether the system would give this many bytes. Zeroed memory cannot be asked for in a way that may
/// fail, so this comes first.
pub(crate) fn can_allocate(bytes: usize) -> bool {
    std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok()
}
