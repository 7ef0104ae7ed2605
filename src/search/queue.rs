//! A priority queue for keys that never fall below the last one taken: a radix heap in base 64.
//!
//! An item waits at the level of the highest base-64 digit in which its key differs from the last
//! key taken, in the bucket of that digit. Level 0 is thus a plain bucket queue, which is all that
//! small costs need, and an item with a huge cost moves down at most ten times. Among equal keys
//! the newest comes first.

use super::NONE;

const LEVELS: usize = 11;

#[derive(Clone, Copy, Debug)]
struct Item {
    key: u64,
    value: u32,
    next: u32,
}

/// How many items of equal key to take at once.
///
/// Many at once is much faster. But where each item brings another of the same key, the search is
/// running straight at the goal, and the others would be wasted work.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Width {
    doublings: u32,
}

impl Width {
    pub const MOST: usize = 64;

    #[inline]
    pub fn get(self) -> usize {
        1 << self.doublings
    }

    /// Adapts to the number of items `taken` and of those that they queued at the same key.
    #[inline]
    pub fn adapt(&mut self, taken: usize, level: usize) {
        self.doublings = if 4 * level > 3 * taken {
            self.doublings.saturating_sub(2)
        } else {
            (self.doublings + 1).min(Self::MOST.ilog2())
        };
    }

    /// Narrows, unless the work it may waste is a small share of a search of this many states.
    #[inline]
    pub fn keep_below(&mut self, states: usize) {
        let is_too_wide = 8 << (2 * self.doublings) > states;
        self.doublings = self.doublings.saturating_sub(is_too_wide.into());
    }
}

#[derive(Clone, Debug)]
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

impl Default for Queue {
    #[inline]
    fn default() -> Self {
        Self { floor: 0, filled: [0; LEVELS], heads: Vec::new(), items: Vec::new(), free: NONE }
    }
}

impl Queue {
    /// Empties the queue but keeps its memory.
    #[inline]
    pub fn reset(&mut self) {
        (self.floor, self.filled, self.free) = (0, [0; LEVELS], NONE);
        self.heads.fill([NONE; 64]);
        self.items.clear();
    }

    #[inline]
    pub fn floor(&self) -> u64 {
        self.floor
    }

    /// `key` must not be below [`Self::floor`].
    #[inline(always)]
    pub fn push(&mut self, key: u64, value: u32) {
        debug_assert!(key >= self.floor);
        if self.free == NONE {
            self.add_items();
        }
        let at = self.free;
        let next = self.enter(key, at);
        self.free = std::mem::replace(&mut self.items[at as usize], Item { key, value, next }).next;
    }

    #[cold]
    fn add_items(&mut self) {
        self.free = self.items.len() as u32;
        let end = self.free + (self.free / 2).clamp(16, 1024);
        self.items.extend((self.free + 1..=end).map(|next| Item {
            key: 0,
            value: 0,
            next: if next == end { NONE } else { next },
        }));
    }

    /// Makes item `at` the head of its bucket, and returns the head before it.
    #[inline(always)]
    fn enter(&mut self, key: u64, at: u32) -> u32 {
        // A bit scan is slow on some processors, and small costs need none.
        let level = match key ^ self.floor {
            differ @ ..4096 => usize::from(differ >= 64),
            differ => differ.ilog2() as usize / 6,
        };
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
        let mut taken = 0;
        self.pop_some(1, |value| taken = value)?;
        Some(taken)
    }

    /// Takes up to `most` values with the least key, which becomes the floor. `None` if it is empty.
    #[inline(always)]
    pub fn pop_some(&mut self, most: usize, mut take: impl FnMut(u32)) -> Option<()> {
        if self.filled[0] == 0 {
            self.spill()?;
        }
        let (bucket, items) = (self.filled[0].trailing_zeros() as usize % 64, &mut self.items[..]);
        let first = self.heads[0][bucket];
        let (mut item, mut left) = (&mut items[first as usize], most);
        self.floor = item.key;
        loop {
            take(item.value);
            left -= 1;
            let next = item.next;
            if next == NONE || left == 0 {
                item.next = std::mem::replace(&mut self.free, first);
                self.heads[0][bucket] = next;
                self.filled[0] ^= u64::from(next == NONE) << bucket;
                return Some(());
            }
            item = &mut items[next as usize];
        }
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
