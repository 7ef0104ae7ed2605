//! The slots that a short breadth-first search has seen, while an array for all would not yet pay.
//!
//! No state is hashed or compared, and the [`sweep`](super::sweep) uses the set much as it would the
//! array. Neighbours tend to share a cell, so few are in use and a first probe is nearly always right:
//!
//! ```text
//! | which run of 32 slots, counted from 1 | a bit for each |      or 0
//! ```
//!
//! Meanwhile the rest of the index stays empty. It catches up by itself when it is next asked.

use super::index::place_among;
use super::table::{hash_of, home_among};
use crate::rules::{Rules, rarely};

/// Beyond this many states, the index could not catch up without a long pause.
const MOST_STATES: usize = 1 << 16;
/// The memory budget for each state, under which neither the set nor catching up comes near it.
const AMPLE: usize = 2048;
/// How many cells an emptied set keeps for the next search.
const KEPT: usize = 1 << 13;

#[derive(Clone, Debug, Default)]
pub(super) struct SlotSet {
    pub cells: Vec<u64>,
    /// So many states leave a quarter of the cells free, even if each new one takes its own.
    capacity: usize,
}

impl SlotSet {
    #[inline]
    pub fn clear(&mut self) {
        self.capacity = 0;
        self.cells.clear();
        self.cells.shrink_to(KEPT);
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.cells.capacity() * size_of::<u64>()
    }

    /// Makes sure that it holds these states and has room for `more`. Unless it is empty, it must
    /// hold them already. `None` if they or the `slots` are too many, or a state has no slot.
    #[inline]
    pub fn reserve<S>(
        &mut self,
        states: &[S],
        more: usize,
        slots: usize,
        rules: &impl Rules<S>,
        memory: usize,
    ) -> Option<()> {
        if states.len() + more > MOST_STATES.min(memory / AMPLE) || slots / 32 >= u32::MAX as usize
        {
            return None;
        }
        if states.len() + more > self.capacity {
            let used = match self.capacity {
                0 => states.len(),
                _ => self.cells.iter().filter(|&&cell| cell != 0).count(),
            };
            if self.cells.len() < 4 * used + 2 * more {
                self.cells.clear();
                self.cells.resize(8 * used + 4 * more, 0);
                for state in states {
                    insert(&mut self.cells, place_among(slots, rules.slot(state))?);
                }
            }
            self.capacity = states.len() + self.cells.len() / 4 * 3 - used;
        }
        Some(())
    }
}

/// Adds a place to cells that have room, and tells whether it is new.
#[inline(always)]
pub(super) fn insert(cells: &mut [u64], place: usize) -> bool {
    let (run, bit) = (place as u64 / 32 + 1, 1 << (place % 32));
    let mut at = home_among(cells.len(), hash_of(&run, 0));
    // One test for the run's cell and for a free one, because they cannot be guessed apart.
    while (cells[at] >> 32).min(cells[at] >> 32 ^ run) != 0 {
        at = rarely(if at + 1 == cells.len() { 0 } else { at + 1 });
    }
    let old = cells[at];
    cells[at] = old | run << 32 | bit;
    old & bit == 0
}
