//! A queue that gives out cells many at a time, in nearly the order of their keys.
//!
//! Cells wait in buckets of equal span, and within a bucket the newest comes first:
//!
//! ```text
//! | base | base + span | ... | later |      and a heap for the distant
//! ```
//!
//! Once the buckets are used up, or one proves crowded, they are laid out again to suit the keys that wait.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// One less than a power of two.
const BUCKETS: usize = 63;
/// The keys that wait `later` span at most this many buckets, so that none is sorted through often.
const NEAR: u64 = 8 * BUCKETS as u64;
/// How many cells a bucket should hold. More would be no faster, and in worse order.
const FULL: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    key: u64,
    place: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Calendar {
    /// The least key of the first bucket.
    base: u64,
    /// A bucket spans two to this power.
    shift: u32,
    /// The bucket in hand, and how many more cells it may give before it is crowded.
    now: usize,
    left: usize,
    quota: usize,
    /// The last is for later.
    buckets: Box<[Vec<Entry>; BUCKETS + 1]>,
    distant: BinaryHeap<Reverse<Entry>>,
    spare: Vec<Entry>,
}

impl Default for Calendar {
    fn default() -> Self {
        let buckets = Box::new([const { Vec::new() }; BUCKETS + 1]);
        let (distant, spare) = Default::default();
        Self { base: 0, shift: 0, now: 0, left: 0, quota: 0, buckets, distant, spare }
    }
}

impl Calendar {
    /// Empties the queue, for keys from `least` on.
    pub fn reset(&mut self, least: u64) {
        self.buckets[self.now..].iter_mut().for_each(Vec::clear);
        self.distant.clear();
        (self.base, self.shift, self.now) = (least, 0, 0);
    }

    /// No key that waits is less.
    #[inline]
    pub fn floor(&self) -> u64 {
        self.base + ((self.now as u64) << self.shift)
    }

    /// Queues places by their keys, none below the [floor](Self::floor). It tells how many are surely at the floor.
    #[inline(always)]
    pub fn extend(&mut self, cells: impl Iterator<Item = (u64, u32)>) -> usize {
        let (base, shift, buckets) = (self.base, self.shift, &mut *self.buckets);
        let before = buckets[self.now].len();
        for (key, place) in cells {
            // The lesser of two would be compiled to a branch.
            let ahead = ((key - base) >> shift) as i64;
            let bucket = &mut buckets[(ahead | (BUCKETS as i64 - ahead) >> 63) as usize & BUCKETS];
            match bucket.len() == bucket.capacity() {
                true => grow(bucket, key, place),
                false => bucket.push(Entry { key, place }),
            }
        }
        if shift == 0 { buckets[self.now].len() - before } else { 0 }
    }

    /// Takes up to `most` places from the first bucket, and tells how many. `None` if there are none.
    #[inline(always)]
    pub fn take(&mut self, most: usize, mut take: impl FnMut(u32)) -> Option<usize> {
        while self.buckets[self.now].is_empty() {
            self.move_on()?;
        }
        if self.left < most && self.shift > 0 {
            self.lay_out(None, self.shift - 1);
        }
        let bucket = &mut self.buckets[self.now];
        let taken = bucket.len().min(most);
        self.left = self.left.saturating_sub(taken);
        let rest = bucket.len() - taken;
        bucket[rest..].iter().for_each(|entry| take(entry.place));
        bucket.truncate(rest);
        Some(taken)
    }

    /// Leaves the bucket in hand, which is empty.
    #[inline]
    fn move_on(&mut self) -> Option<()> {
        // Its memory goes to a bucket that will soon need some.
        let (memory, soon) =
            (std::mem::take(&mut self.buckets[self.now]), (self.now + 8) % BUCKETS);
        if memory.capacity() <= 16 * FULL {
            let heir = if self.buckets[soon].capacity() == 0 { soon } else { self.now };
            self.buckets[heir] = memory;
        }
        self.left = self.quota;
        match self.buckets[self.now..BUCKETS].iter().position(|bucket| !bucket.is_empty()) {
            Some(ahead) => self.now += ahead,
            None => {
                if self.buckets[BUCKETS].is_empty() {
                    self.buckets[BUCKETS].push(self.distant.pop()?.0);
                }
                self.lay_out(Some(self.floor()), u64::BITS);
            }
        }
        Some(())
    }

    /// Starts the buckets at the least key, with a span that takes in the first few cells. It is measured `from` the
    /// last key taken, if there was no crowd. Some cell is not distant.
    #[inline(never)]
    fn lay_out(&mut self, from: Option<u64>, most_shift: u32) {
        let spare = std::mem::take(&mut self.spare);
        let mut waiting = std::mem::replace(&mut self.buckets[BUCKETS], spare);
        self.buckets[self.now..].iter_mut().for_each(|bucket| waiting.append(bucket));
        waiting.extend(self.distant.pop().map(|first| first.0));
        let few = (waiting.len() / 2).min(FULL).max(waiting.len() / BUCKETS);
        let (first, last, _) = waiting.select_nth_unstable_by_key(few, |entry| entry.key);
        let least = first.iter().map(|entry| entry.key).fold(last.key, u64::min);
        let span = last.key - from.unwrap_or(least).min(least);
        (self.base, self.shift, self.now) = (least, (span | 1).ilog2().min(most_shift), 0);
        self.quota = 4 * few.max(FULL);
        self.left = self.quota;

        let shift = self.shift;
        let ahead = |entry: &Entry| (entry.key - least) >> shift;
        while self.distant.peek().is_some_and(|first| ahead(&first.0) < BUCKETS as u64) {
            waiting.extend(self.distant.pop().map(|first| first.0));
        }
        self.distant.extend(waiting.extract_if(.., |entry| ahead(entry) >= NEAR).map(Reverse));
        self.extend(waiting.drain(..).map(|Entry { key, place }| (key, place)));
        self.spare = waiting;
    }
}

#[cold]
fn grow(bucket: &mut Vec<Entry>, key: u64, place: u32) {
    bucket.reserve(FULL / 2);
    bucket.push(Entry { key, place });
}
