//! A hash index into a vector of states. A bucket is half a cache line:
//!
//! ```text
//! | six tags, a byte of the hash each | - | how many | six numbers of states, four bytes each |
//! ```
//!
//! So a new state costs one cache miss, where a general hash table takes two, and a batch of states
//! can overlap those. The index holds nothing that the vector does not, so it grows by starting
//! again, a slice at a time, and a timeout never waits for it.

use std::hash::{BuildHasher, Hash};
use std::hint::select_unpredictable;
use std::ops::Deref;

use prefetch_index::prefetch_index;
use rustc_hash::FxBuildHasher;

use super::pages::{HUGE, Pages};

/// The bytes in a bucket.
pub(super) const BUCKET: usize = 32;
pub(super) type Bucket = [u8; BUCKET];
const ENTRIES: usize = 6;
/// How many states ahead of its turn a bucket is asked for.
pub(super) const AHEAD: usize = 32;
/// A one in each tag.
const ONES: u64 = 0x0101_0101_0101;

#[inline(always)]
pub(super) fn hash_of<T: Hash + ?Sized>(value: &T, page: u64) -> u64 {
    // The multiplication carries every bit of the hash up into those that are used.
    FxBuildHasher.hash_one(value).wrapping_add(page).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Where a hash belongs among this many places.
#[inline(always)]
pub(super) fn home_among(count: usize, hash: u64) -> usize {
    (((hash >> 32) * count as u64) >> 32) as usize
}

/// Never 0, which an empty entry is, nor 1, which [`hits_in`] could take an empty entry for.
#[inline(always)]
fn tag_of(hash: u64) -> u64 {
    (hash >> 24 & 0xff).max(2)
}

#[inline(always)]
fn head_of(bucket: &Bucket) -> u64 {
    u64::from_le_bytes(bucket.as_chunks().0[0])
}

/// The top bit of each tag that fits the hash, and now and then of a tag after one.
#[inline(always)]
fn hits_in(head: u64, hash: u64) -> u64 {
    let differ = head ^ (tag_of(hash) * ONES);
    differ.wrapping_sub(ONES) & !differ & ONES << 7
}

/// Which four bytes of a bucket hold the number for the first hit.
#[inline(always)]
fn word_of(hits: u64) -> usize {
    (2 + hits.trailing_zeros() as usize / 8) % 8
}

#[inline(always)]
fn number_in(bucket: &Bucket, word: usize) -> usize {
    u32::from_le_bytes(bucket.as_chunks().0[word]) as usize
}

#[inline(always)]
fn count_in(head: u64) -> usize {
    (head >> 56) as usize
}

#[derive(Clone, Debug, Default)]
pub(super) struct Table {
    pages: Pages,
    /// Where the first bucket starts, so that none lies across two cache lines.
    start: usize,
    /// The number of buckets.
    size: usize,
}

impl Table {
    /// The size that suits an index which has outgrown `count` states. Small ones grow in leaps,
    /// because indexing again is then what counts, and not memory. But beside making states that own
    /// memory, indexing them again counts for little while they are in the cache.
    pub fn size_for<S>(count: usize) -> usize {
        let size = match count {
            ..8 => 16,
            0x400..0x8000 if std::mem::needs_drop::<S>() => count / 2,
            8..0x1000 => (2 * count).max(128),
            0x1000..0x40_0000 => count / 4 * 3,
            _ => count / 2,
        };
        // A large one fills whole pages, but for the bucket that aligning it may take.
        match (size + HUGE / BUCKET / 2) / (HUGE / BUCKET) {
            0 => size,
            pages => pages * (HUGE / BUCKET) - 1,
        }
    }

    /// The least size that is worth growing to.
    pub fn least_for(count: usize) -> usize {
        count / 3 + 1
    }

    /// 0 while there is no table.
    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    /// The load at which to grow.
    #[inline]
    pub fn comfortable(&self) -> usize {
        self.size * 15 / 4
    }

    /// The load at which growing cannot wait.
    #[inline]
    pub fn crowded(&self) -> usize {
        self.size * 5
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.pages.capacity()
    }

    #[inline]
    pub fn discard(&mut self) {
        self.pages.discard();
        (self.start, self.size) = (0, 0);
    }

    /// Starts again with `size` buckets, if the system has the memory. It is ready once [`Self::wipe`]
    /// says so.
    pub fn restart(&mut self, size: usize, is_hurried: bool) -> Option<()> {
        self.pages.restart((size + 1).saturating_mul(BUCKET), is_hurried).map(|()| {
            (self.start, self.size) =
                (self.pages.bytes().as_ptr().addr().wrapping_neg() % BUCKET, size);
        })
    }

    /// Clears up to `most` more bytes, and tells whether all are clear.
    pub fn wipe(&mut self, most: usize) -> bool {
        let end = self.start + self.size * BUCKET;
        self.pages.extend_to(end.min(self.pages.bytes().len().saturating_add(most)));
        self.pages.bytes().len() == end
    }

    #[inline(always)]
    pub fn buckets(&self) -> Buckets<&[Bucket]> {
        Buckets(self.pages.bytes()[self.start..].as_chunks().0)
    }

    #[inline(always)]
    pub fn buckets_mut(&mut self) -> Buckets<&mut [Bucket]> {
        Buckets(self.pages.bytes_mut()[self.start..].as_chunks_mut().0)
    }
}

/// The number of a state, and where the table keeps it.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub number: usize,
    place: usize,
    word: usize,
}

/// What the first look at a hash's bucket tells.
#[derive(Clone, Copy)]
pub(super) struct Glance {
    /// The first state whose tag fits.
    pub number: usize,
    /// Whether there is such a state, or else room for one.
    pub is_enough: bool,
    is_new: bool,
    place: usize,
}

/// The buckets of a table that is ready. Held for a whole batch, they stay in registers.
pub(super) struct Buckets<B>(B);

impl<B: Deref<Target = [Bucket]>> Buckets<B> {
    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        home_among(self.0.len(), hash)
    }

    #[inline(always)]
    fn after(&self, place: usize) -> usize {
        if place + 1 == self.0.len() { 0 } else { place + 1 }
    }

    /// Whether the buckets and their states have outgrown the processor's own caches by far.
    #[inline(always)]
    pub fn is_large(&self) -> bool {
        self.0.len() > 1 << 16
    }

    /// Asks for the bucket where a hash belongs, and does not wait for it.
    #[inline(always)]
    pub fn prefetch(&self, hash: u64) {
        prefetch_index(&*self.0, self.home(hash));
    }

    /// Asks for many buckets, unless there are so few that they are at hand.
    #[inline]
    pub fn prefetch_all(&self, hashes: impl Iterator<Item = u64>) {
        if self.0.len() > 1 << 12 {
            hashes.for_each(|hash| self.prefetch(hash));
        }
    }

    /// Looks at one bucket without a branch. Where no tag fits, the number is `otherwise`.
    #[inline(always)]
    pub fn glance(&self, hash: u64, otherwise: usize) -> Glance {
        let place = self.home(hash);
        let bucket = &self.0[place];
        let hits = hits_in(head_of(bucket), hash);
        let number = select_unpredictable(hits == 0, otherwise, number_in(bucket, word_of(hits)));
        let is_enough = hits | (count_in(head_of(bucket)) ^ ENTRIES) as u64 != 0;
        Glance { number, is_enough, is_new: hits == 0, place }
    }

    /// The entry of the state that `matches`, or else the place where it belongs.
    #[inline(always)]
    pub fn find(&self, hash: u64, mut matches: impl FnMut(usize) -> bool) -> Result<Entry, usize> {
        let mut place = self.home(hash);
        loop {
            let bucket = &self.0[place];
            let mut hits = hits_in(head_of(bucket), hash);
            while hits != 0 {
                let word = word_of(hits);
                let number = number_in(bucket, word);
                if matches(number) {
                    return Ok(Entry { number, place, word });
                }
                hits &= hits - 1;
            }
            if count_in(head_of(bucket)) < ENTRIES {
                return Err(place);
            }
            place = self.after(place);
        }
    }
}

impl Buckets<&mut [Bucket]> {
    /// Fills a place that [`Self::find`] gave.
    #[inline(always)]
    pub fn put(&mut self, place: usize, hash: u64, number: usize) {
        self.put_if(true, place, hash, number);
    }

    /// Adds a state if a glance that was enough found none, and tells whether it did.
    #[inline(always)]
    pub fn put_if_new(&mut self, glance: Glance, hash: u64, number: usize) -> bool {
        self.put_if(glance.is_new, glance.place, hash, number);
        glance.is_new
    }

    /// The number is written anyway: beyond the entries or, in a full bucket, under the head.
    #[inline(always)]
    fn put_if(&mut self, is_new: bool, place: usize, hash: u64, number: usize) {
        let bucket = &mut self.0[place];
        let (head, count) = (head_of(bucket), count_in(head_of(bucket)) % 8);
        let filled = head + (1 << 56) + (tag_of(hash) << (8 * count));
        bucket.as_chunks_mut().0[(2 + count) % 8] = (number as u32).to_le_bytes();
        bucket.as_chunks_mut().0[0] = select_unpredictable(is_new, filled, head).to_le_bytes();
    }

    /// Gives an entry's state a new number.
    #[inline(always)]
    pub fn renumber(&mut self, entry: Entry, number: usize) {
        self.0[entry.place].as_chunks_mut().0[entry.word] = (number as u32).to_le_bytes();
    }

    /// Adds a state that is known to be new.
    #[inline(always)]
    pub fn add(&mut self, hash: u64, number: usize) {
        let mut place = self.home(hash);
        while count_in(head_of(&self.0[place])) == ENTRIES {
            place = self.after(place);
        }
        self.put(place, hash, number);
    }
}
