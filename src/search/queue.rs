//! A priority queue for keys that never fall below the last one taken: a radix heap in base 64.
//!
//! An item waits at the level of the highest base-64 digit in which its key differs from the last
//! key taken, in the bucket of that digit. Level 0 is thus a plain bucket queue, which is all that
//! small costs need, and an item with a huge cost moves down at most ten times. Among equal keys
//! the newest comes first, which sends A* straight across open ground.

use super::NONE;

const LEVELS: usize = 11;

#[derive(Clone, Copy, Debug)]
struct Item {
    key: u64,
    value: u32,
    next: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Queue {
    /// The last key taken.
    floor: u64,
    /// A bit for each bucket that holds items.
    filled: [u64; LEVELS],
    /// The first item of each bucket, for the levels used so far.
    heads: Vec<[u32; 64]>,
    items: Vec<Item>,
    /// The first item that is free for reuse.
    free: u32,
}

impl Queue {
    /// Empties the queue. A new queue needs this too.
    #[inline]
    pub fn reset(&mut self) {
        (self.floor, self.filled, self.free) = (0, [0; LEVELS], NONE);
        self.heads.clear();
        self.heads.resize(2, [NONE; 64]);
        self.items.clear();
        self.items.reserve(32);
    }

    #[inline]
    pub fn floor(&self) -> u64 {
        self.floor
    }

    /// The memory held, and that which the next doubling will take.
    pub fn bytes(&self) -> usize {
        self.items.capacity().max(self.items.len() / 2 * 3) * size_of::<Item>()
    }

    /// `key` must not be below [`Self::floor`].
    #[inline(always)]
    pub fn push(&mut self, key: u64, value: u32) {
        debug_assert!(key >= self.floor);
        let mut at = self.free;
        let next = if at == NONE {
            at = self.items.len() as u32;
            self.enter(key, at)
        } else {
            self.free = self.items[at as usize].next;
            let next = self.enter(key, at);
            self.items[at as usize] = Item { key, value, next };
            return;
        };
        self.items.push(Item { key, value, next });
    }

    /// Makes item `at` the head of its bucket, and returns the head before it.
    #[inline(always)]
    fn enter(&mut self, key: u64, at: u32) -> u32 {
        let level = ((key ^ self.floor) | 1).ilog2() as usize / 6;
        let bucket = (key >> (6 * level)) as usize % 64;
        if level >= self.heads.len() {
            self.add_levels(level);
        }
        self.filled[level] |= 1 << bucket;
        std::mem::replace(&mut self.heads[level][bucket], at)
    }

    #[cold]
    fn add_levels(&mut self, level: usize) {
        self.heads.resize(level + 1, [NONE; 64]);
    }

    /// Takes a value with the least key, which becomes the floor.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<u32> {
        if self.filled[0] == 0 {
            self.spill()?;
        }
        let bucket = self.filled[0].trailing_zeros() as usize % 64;
        let at = self.heads[0][bucket];
        let item = &mut self.items[at as usize];
        let next = std::mem::replace(&mut item.next, self.free);
        self.heads[0][bucket] = next;
        self.filled[0] ^= u64::from(next == NONE) << bucket;
        (self.free, self.floor) = (at, item.key);
        Some(item.value)
    }

    /// Spreads the lowest bucket over the levels below it.
    #[inline(never)]
    fn spill(&mut self) -> Option<()> {
        let level = self.filled.iter().position(|&filled| filled != 0)?;
        let bucket = self.filled[level].trailing_zeros() as usize;
        self.filled[level] ^= 1 << bucket;
        // Reversing the list here keeps the newest first after it is spread.
        let (mut at, mut reversed) =
            (std::mem::replace(&mut self.heads[level][bucket], NONE), NONE);
        self.floor = u64::MAX;
        while at != NONE {
            let item = &mut self.items[at as usize];
            self.floor = self.floor.min(item.key);
            (at, reversed) = (std::mem::replace(&mut item.next, reversed), at);
        }
        while reversed != NONE {
            let Item { key, next, .. } = self.items[reversed as usize];
            self.items[reversed as usize].next = self.enter(key, reversed);
            reversed = next;
        }
        Some(())
    }
}
