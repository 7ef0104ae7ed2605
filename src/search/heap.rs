//! An estimate of the heap memory that states own, which `size_of` misses.
//!
//! A state hashes all that makes it what it is, so the bytes it hashes are about those it holds.

use std::hash::{Hash, Hasher};

struct ByteCount(usize);

impl Hasher for ByteCount {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0 += bytes.len();
    }

    fn finish(&self) -> u64 {
        self.0 as u64
    }
}

/// The heap bytes of one state, with something on top for spare capacity and the allocator.
#[inline]
pub(super) fn heap_bytes<S: Hash>(state: &S) -> usize {
    if !std::mem::needs_drop::<S>() {
        return 0;
    }
    let mut count = ByteCount(0);
    state.hash(&mut count);
    count.0 + count.0 / 2 + 16
}

/// The heap bytes of a growing list of states, from a sample of them.
#[derive(Clone, Debug, Default)]
pub(super) struct HeapEstimate {
    pub bytes: usize,
    counted: usize,
    largest: usize,
    pace: usize,
}

impl HeapEstimate {
    /// Takes the newest state as typical of those added since the last sample.
    pub fn sample<S: Hash>(&mut self, states: &[S]) {
        let each = states.last().map_or(0, heap_bytes);
        self.bytes = self.bytes.saturating_add(each.saturating_mul(states.len() - self.counted));
        self.counted = states.len();
        // States that are large, or growing fast, are watched one by one.
        let alarming = each > 1 << 16 || each > self.largest + self.largest / 4;
        self.pace = if alarming { 1 } else { (self.pace * 4).min((1 << 17) / each.max(128)) };
        self.largest = self.largest.max(each);
    }

    /// How many states may be added before the next sample.
    pub fn pace<S>(&self) -> usize {
        if std::mem::needs_drop::<S>() { self.pace } else { usize::MAX }
    }
}
