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
fn heap_bytes<S: Hash>(state: &S) -> usize {
    if !std::mem::needs_drop::<S>() {
        return 0;
    }
    let mut count = ByteCount(0);
    state.hash(&mut count);
    count.0 + count.0 / 2 + 16
}

/// The heap bytes of a stack of `len` states, going by the few on `top`.
pub(super) fn stack_heap_bytes<'a, S: Hash + 'a>(
    top: impl Iterator<Item = &'a S>,
    len: usize,
) -> usize {
    top.take(8).map(heap_bytes).max().unwrap_or(0).saturating_mul(len)
}

/// The heap bytes of a growing list of states.
#[derive(Clone, Debug, Default)]
pub(super) struct HeapEstimate {
    pub bytes: usize,
    counted: usize,
    largest: usize,
    pace: usize,
}

impl HeapEstimate {
    /// Counts the states added since the last time.
    pub fn count<S: Hash>(&mut self, states: &[S]) {
        let mut each = 0;
        for bytes in states[self.counted..].iter().map(heap_bytes) {
            (self.bytes, each) = (self.bytes.saturating_add(bytes), each.max(bytes));
        }
        self.counted = states.len();
        // States that are large, or growing fast, are watched one by one.
        let alarming = each > 1 << 16 || each > self.largest + self.largest / 4;
        self.pace = if alarming { 1 } else { (self.pace * 4).min((1 << 17) / each.max(128)) };
        self.largest = self.largest.max(each);
    }

    /// How many states may be added before the next count.
    pub fn pace<S>(&self) -> usize {
        if std::mem::needs_drop::<S>() { self.pace } else { usize::MAX }
    }
}
