//! A queue that gives out cells many at a time, in nearly the order of their keys.
//!
//! Cells wait in buckets of equal span, and within a bucket the newest comes first:
//!
//! ```text
//! | base | base + span | ... | later |      and a heap for the distant
//! ```
//!
//! Once the buckets are used up, or one proves crowded, they are laid out again to suit the keys that wait.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// One less than a power of two.
const BUCKETS: usize = 63;
/// The keys that wait `later` span at most this many buckets, so that none is sorted through often.
const NEAR: u64 = 8 * BUCKETS as u64;
/// How many cells a bucket should hold. More would be no faster, and in worse order.
const FULL: usize = 64;
/// The most room that is kept for cells that have gone.
const KEPT: usize = 4096;

/// The one with the lesser key is the greater, as a heap gives that first.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(4))]
struct Entry {
    key: u64,
    place: u32,
}

impl Ord for Entry {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        { other.key }.cmp(&{ self.key })
    }
}

impl PartialOrd for Entry {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Entry {}

#[derive(Clone, Debug)]
pub(super) struct Calendar {
    /// The least key of bucket 0.
    base: u64,
    /// A bucket spans two to this power.
    shift: u32,
    /// The bucket in hand, how many cells it has given, and how many make it crowded.
    now: usize,
    given: usize,
    quota: usize,
    /// The last is for later.
    buckets: Box<[Vec<Entry>; BUCKETS + 1]>,
    distant: BinaryHeap<Entry>,
    spare: Vec<Entry>,
}

impl Default for Calendar {
    fn default() -> Self {
        let buckets = Box::new([const { Vec::new() }; BUCKETS + 1]);
        let (distant, spare) = Default::default();
        Self { base: 0, shift: 0, now: 0, given: 0, quota: 0, buckets, distant, spare }
    }
}

impl Calendar {
    /// Empties the queue, for keys from `least` on.
    pub fn reset(&mut self, least: u64) {
        for bucket in &mut self.buckets[self.now..] {
            bucket.clear();
            bucket.shrink_to(KEPT);
        }
        self.distant.clear();
        self.distant.shrink_to(KEPT);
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
            // `min` would be compiled to a branch that cannot be guessed.
            let ahead = ((key - base) >> shift) as i64;
            let bucket = &mut buckets[(ahead | (BUCKETS as i64 - ahead) >> 63) as usize & BUCKETS];
            match bucket.len() == bucket.capacity() {
                true => grow(bucket, key, place),
                false => bucket.push(Entry { key, place }),
            }
        }
        if shift == 0 { buckets[self.now].len() - before } else { 0 }
    }

    /// Takes up to `most` places from the earliest bucket that has any, and tells how many. `None` if none has.
    #[inline(always)]
    pub fn take(&mut self, most: usize, mut take: impl FnMut(u32)) -> Option<usize> {
        while self.buckets[self.now].is_empty() {
            self.move_on()?;
        }
        if self.given > self.quota && self.shift > 0 {
            self.lay_out(self.now);
        }
        let bucket = &mut self.buckets[self.now];
        let rest = bucket.len().saturating_sub(most);
        let taken = bucket.len() - rest;
        bucket[rest..].iter().for_each(|entry| take(entry.place));
        bucket.truncate(rest);
        self.given += taken;
        Some(taken)
    }

    /// Leaves the bucket in hand, which is empty.
    #[inline]
    fn move_on(&mut self) -> Option<()> {
        // Its memory goes to a bucket that will soon need some.
        let (memory, soon) =
            (std::mem::take(&mut self.buckets[self.now]), (self.now + 8) % BUCKETS);
        if memory.capacity() <= KEPT / 4 {
            let heir = if self.buckets[soon].capacity() == 0 { soon } else { self.now };
            self.buckets[heir] = memory;
        }
        self.given = 0;
        match self.buckets[self.now..BUCKETS].iter().position(|bucket| !bucket.is_empty()) {
            Some(ahead) => self.now += ahead,
            None => {
                if self.buckets[BUCKETS].is_empty() {
                    self.buckets[BUCKETS].push(self.distant.pop()?);
                }
                self.lay_out(BUCKETS);
            }
        }
        Some(())
    }

    /// Starts the buckets again at the least key, each as wide as the first few keys of the `earliest` bucket that
    /// has any. That is the one in hand, which is crowded, or else the one for later.
    #[inline(never)]
    fn lay_out(&mut self, earliest: usize) {
        let (floor, spare) = (self.floor(), std::mem::take(&mut self.spare));
        let mut waiting = std::mem::replace(&mut self.buckets[earliest], spare);
        let few = (waiting.len() / 2).min(FULL).max(waiting.len() / BUCKETS);
        let (first, &mut last, _) = waiting.select_nth_unstable_by_key(few, |entry| entry.key);
        let top = self.distant.peek();
        let least = first.iter().chain(top).map(|entry| entry.key).fold(last.key, u64::min);
        let shift = match earliest {
            BUCKETS => ((last.key - floor) | 1).ilog2(),
            _ => ((last.key - least) | 1).ilog2().min(self.shift - 1),
        };
        self.buckets[self.now..].iter_mut().for_each(|bucket| waiting.append(bucket));
        (self.base, self.shift, self.now) = (least, shift, 0);
        (self.given, self.quota) = (0, 4 * few.max(FULL));
        self.draw_in(&mut waiting);
        let shift = self.shift;
        let is_distant = |entry: &mut Entry| (entry.key - least) >> shift >= NEAR;
        self.distant.extend(waiting.extract_if(.., is_distant));
        self.extend(waiting.drain(..).map(|Entry { key, place }| (key, place)));
        waiting.shrink_to(KEPT);
        self.spare = waiting;
    }

    /// Adds the distant cells that the buckets now cover. Where those are many, the buckets narrow instead, or a crowd
    /// of new cells would soon send them all back.
    fn draw_in(&mut self, waiting: &mut Vec<Entry>) {
        let most = waiting.len() + waiting.len().max(FULL / 4);
        while let Some(&first) = self.distant.peek()
            && (first.key - self.base) >> self.shift < BUCKETS as u64
        {
            match waiting.len() >= most && self.shift > 0 {
                true => self.shift -= 1,
                false => waiting.extend(self.distant.pop()),
            }
        }
    }
}

#[cold]
fn grow(bucket: &mut Vec<Entry>, key: u64, place: u32) {
    bucket.reserve(FULL / 2);
    bucket.push(Entry { key, place });
}
