//! A hash index into a vector of states: four bytes an entry.
//!
//! ```text
//! | tag: spare bits of the hash | the state's number + 1 |      0 is an empty entry
//! ```
//!
//! A new state costs one cache miss, which a batch of states can overlap. The index holds nothing
//! that the vector does not, so it grows by starting again, in place and a slice at a time.

use std::collections::TryReserveError;
use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

#[inline(always)]
pub(super) fn hash_of<T: Hash + ?Sized>(value: &T) -> u64 {
    // The multiplication carries every bit of the hash up into those that choose the entry.
    FixedState::with_seed(0).hash_one(value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[derive(Clone, Debug, Default)]
pub(super) struct Table {
    entries: Vec<u32>,
    /// The size less one: it masks both a place and the number in an entry.
    mask: u32,
}

impl Table {
    pub const MAX_SIZE: usize = 1 << 31;

    /// The size that suits an index which has outgrown `count` states.
    pub fn size_for(count: usize) -> usize {
        let spread = if count < 1 << 12 { 6 } else { 2 };
        count.saturating_mul(spread).clamp(128, Self::MAX_SIZE).next_power_of_two()
    }

    /// 0 while there is no table.
    #[inline]
    pub fn size(&self) -> usize {
        if self.mask == 0 { 0 } else { self.mask as usize + 1 }
    }

    /// The load at which to grow. Large tables run fuller, because memory is then what counts.
    #[inline]
    pub fn comfortable(&self) -> usize {
        if self.size() < 1 << 22 { self.size() / 2 } else { self.size() / 8 * 5 }
    }

    /// The load at which growing cannot wait.
    #[inline]
    pub fn crowded(&self) -> usize {
        self.size() / 8 * 7
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.entries.capacity() * size_of::<u32>()
    }

    #[inline]
    pub fn discard(&mut self) {
        self.entries.clear();
        self.mask = 0;
    }

    /// Starts again at `size`, a power of two. It is ready once [`Self::wipe`] says so.
    pub fn restart(&mut self, size: usize) -> Result<(), TryReserveError> {
        self.entries.try_reserve_exact(size.saturating_sub(self.entries.len()))?;
        self.entries.clear();
        self.mask = (size - 1) as u32;
        Ok(())
    }

    /// Clears up to `most` more entries, and tells whether all are clear.
    pub fn wipe(&mut self, most: usize) -> bool {
        self.entries.resize(self.size().min(self.entries.len().saturating_add(most)), 0);
        self.entries.len() == self.size()
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (((hash >> 32) * (u64::from(self.mask) + 1)) >> 32) as usize
    }

    /// Reads the entries where these hashes belong. The reads do not wait for each other.
    #[inline]
    pub fn prefetch(&self, hashes: impl Iterator<Item = u64>) {
        if self.entries.len() > 1 << 16 {
            std::hint::black_box(hashes.fold(0, |all, hash| all ^ self.entries[self.home(hash)]));
        }
    }

    /// The number of the state that `matches`, or else the place where it belongs.
    #[inline(always)]
    pub fn find(&self, hash: u64, mut matches: impl FnMut(usize) -> bool) -> Result<usize, usize> {
        let mut place = self.home(hash);
        loop {
            let entry = self.entries[place];
            if entry == 0 {
                return Err(place);
            }
            if (entry ^ hash as u32) <= self.mask && matches((entry & self.mask) as usize - 1) {
                return Ok((entry & self.mask) as usize - 1);
            }
            place = (place + 1) & self.mask as usize;
        }
    }

    /// Fills a place that [`Self::find`] gave. `number` is below [`Self::crowded`].
    #[inline(always)]
    pub fn put(&mut self, place: usize, hash: u64, number: usize) {
        self.entries[place] = hash as u32 & !self.mask | (number as u32 + 1);
    }
}
