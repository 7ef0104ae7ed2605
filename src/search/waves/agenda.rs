//! The order in which A* takes stored states: by key, and among equal keys the newest first,
//! which sends it straight across open ground.
//!
//! Each of the next few thousand keys has a list, threaded through the states' own links, and a bit
//! that says whether the list holds any. Keys further off wait in a heap, as do those whose lists a
//! search of only a few states would not repay clearing.
//!
//! ```text
//!        floor                                   floor + NEAR
//! early    | 7 -> 3 |   | 9 -> 8 -> 4 |   | ...      |    far
//! ```
//!
//! An inconsistent bound can give a key below the floor. Such states go first, cheapest first
//! (Martelli's rule), which keeps the answer optimal and the re-expansions polynomial.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::search::NONE;
use crate::search::link::{Link, Way};

/// The lists, which go round as a ring.
const RING: usize = 64 * 64;
/// A word of bits short of the ring, so that its two ends never share one.
const NEAR: u64 = RING as u64 - 64;
/// The ring grows by no more lists than this for each stored state.
const LISTS_PER_STATE: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Agenda {
    /// The least key that a list can have.
    floor: u64,
    /// The key of the first list in the ring's first round.
    origin: u64,
    /// The first state of each list, as far as lists have been used.
    heads: Vec<u32>,
    filled: [u64; 64],
    /// A bit for each word of `filled` that is not 0.
    words: u64,
    /// Each key, with its bits flipped, above the state's number.
    far: BinaryHeap<u128>,
    early: BinaryHeap<Reverse<(u64, u32)>>,
}

impl Default for Agenda {
    #[inline]
    fn default() -> Self {
        Self {
            floor: 0,
            origin: 0,
            heads: Vec::new(),
            filled: [0; 64],
            words: 0,
            far: BinaryHeap::new(),
            early: BinaryHeap::new(),
        }
    }
}

impl Agenda {
    /// Empties the agenda but keeps its memory.
    #[inline]
    pub fn reset(&mut self, floor: u64) {
        if std::mem::take(&mut self.words) != 0 {
            self.filled = [0; 64];
        }
        (self.floor, self.origin) = (floor, floor);
        self.heads.clear();
        self.heads.resize(64, NONE);
        self.far.clear();
        self.early.clear();
    }

    #[inline]
    pub fn floor(&self) -> u64 {
        self.floor
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.heads.capacity() * size_of::<u32>()
            + self.far.capacity().max(self.far.len() / 2 * 3) * size_of::<u128>()
            + self.early.capacity() * size_of::<(u64, u32)>()
    }

    #[inline(always)]
    fn list_of(&self, key: u64) -> usize {
        key.wrapping_sub(self.origin) as usize % RING
    }

    /// Adds the state with this number and link.
    #[inline(always)]
    pub fn push(&mut self, key: u64, at: usize, way: &mut Way) {
        let list = self.list_of(key);
        if key >= self.floor && key - self.floor < NEAR && list < self.heads.len() {
            way.next = self.enter(list, at as u32);
        } else {
            self.push_elsewhere(key, at as u32, way);
        }
    }

    /// Makes a state the head of a list, and returns the head before it.
    #[inline(always)]
    fn enter(&mut self, list: usize, at: u32) -> u32 {
        let next = std::mem::replace(&mut self.heads[list], at);
        self.filled[list / 64] |= 1 << (list % 64);
        self.words |= 1 << (list / 64);
        next
    }

    #[cold]
    fn push_elsewhere(&mut self, key: u64, at: u32, way: &mut Way) {
        way.next = NONE;
        match key.checked_sub(self.floor) {
            None => self.early.push(Reverse((way.cost(), at))),
            Some(..NEAR) if self.list_of(key) / LISTS_PER_STATE <= at as usize => {
                let list = self.open(key);
                way.next = self.enter(list, at);
            }
            Some(_) => {
                self.far.reserve(if self.far.is_empty() { 32 } else { 1 });
                self.far.push(u128::from(!key) << 64 | u128::from(at));
            }
        }
    }

    /// The list of a near key, which is made if need be.
    #[inline]
    fn open(&mut self, key: u64) -> usize {
        let list = self.list_of(key);
        if list >= self.heads.len() {
            self.heads.resize((list + 1).next_power_of_two(), NONE);
        }
        list
    }

    /// Hands over the list that goes first. What is left of it comes back by [`Self::put_back`].
    #[inline(always)]
    pub fn take(&mut self, ways: &mut [Way]) -> Option<u32> {
        if !self.early.is_empty() {
            return self.take_early();
        }
        if self.words == 0 {
            let head = self.take_far(ways);
            self.origin = self.floor;
            return head;
        }
        let list = self.list_of(self.floor);
        let mut ahead = (self.filled[list / 64] >> (list % 64)).trailing_zeros() as usize;
        if ahead == 64 {
            let words = self.words.rotate_right(list as u32 / 64).trailing_zeros() as usize;
            ahead = 64 * words - list % 64
                + self.filled[(list / 64 + words) % 64].trailing_zeros() as usize;
        }
        if self.least_far().is_some_and(|key| key < self.floor + ahead as u64) {
            return self.take_far(ways);
        }
        self.floor += ahead as u64;
        Some(self.detach((list + ahead) % RING))
    }

    #[inline(always)]
    fn detach(&mut self, list: usize) -> u32 {
        self.filled[list / 64] &= !(1 << (list % 64));
        self.words &= !(u64::from(self.filled[list / 64] == 0) << (list / 64));
        std::mem::replace(&mut self.heads[list], NONE)
    }

    #[cold]
    fn take_early(&mut self) -> Option<u32> {
        self.early.pop().map(|Reverse((_, at))| at)
    }

    #[inline(always)]
    fn least_far(&self) -> Option<u64> {
        self.far.peek().map(|entry| !(entry >> 64) as u64)
    }

    /// Makes a list of the states with the least far key, which becomes the floor.
    #[inline(never)]
    fn take_far(&mut self, ways: &mut [Way]) -> Option<u32> {
        self.floor = self.least_far()?;
        let head = self.far.pop()? as u32;
        let mut last = head;
        while self.least_far() == Some(self.floor) {
            let at = self.far.pop()? as u32;
            (ways[last as usize].next, last) = (at, at);
        }
        Some(head)
    }

    /// Hands over the states with far keys, in no useful order. The low bits of each entry are its number.
    pub fn take_all_far(&mut self) -> Vec<u128> {
        std::mem::take(&mut self.far).into_vec()
    }

    /// Whether no state waits at the floor.
    #[inline]
    pub fn is_floor_empty(&self) -> bool {
        self.heads.get(self.list_of(self.floor)).is_none_or(|&head| head == NONE)
            && self.least_far() != Some(self.floor)
    }

    /// Takes back the rest of the list in hand, if any, behind what has joined its key since.
    #[inline(always)]
    pub fn put_back(&mut self, rest: u32, ways: &mut [Way]) {
        if rest != NONE {
            let list = self.open(self.floor);
            match members(self.heads[list], ways).last() {
                Some(last) => ways[last as usize].next = rest,
                None => _ = self.enter(list, rest),
            }
        }
    }

    /// Gives each waiting state its new number, and drops those whose number is [`NONE`]. No list may
    /// be in hand, and the links are still in their old places.
    pub fn renumber(&mut self, numbers: &[u32], ways: &mut [Way]) {
        let new = |at: u32| Some(numbers[at as usize]).filter(|&number| number != NONE);
        let mut kept = Vec::new();
        for list in 0..self.heads.len() {
            kept.extend(members(self.detach(list), ways).filter(|&at| new(at).is_some()));
            while let Some(at) = kept.pop() {
                ways[at as usize].next = self.enter(list, numbers[at as usize]);
            }
        }
        let far = std::mem::take(&mut self.far).into_iter();
        self.far = far
            .filter_map(|entry| Some(entry >> 64 << 64 | u128::from(new(entry as u32)?)))
            .collect();
        let early = std::mem::take(&mut self.early).into_iter();
        self.early =
            early.filter_map(|Reverse((cost, at))| Some(Reverse((cost, new(at)?)))).collect();
    }

    /// Reorders the list in hand, dearest first, and returns its new head. Costs that differ by less
    /// than about a hundredth of the floor may keep their order.
    pub fn rank(&self, head: u32, ways: &mut [Way]) -> u32 {
        const RANKS: usize = 256;
        let shift = (self.floor / RANKS as u64).bit_width();
        let (mut ends, mut at) = ([(NONE, NONE); RANKS], head);
        while let Some(&way) = ways.get(at as usize) {
            let (first, last) = &mut ends[(way.cost() >> shift) as usize];
            *ways.get_mut(*last as usize).map_or(first, |way| &mut way.next) = at;
            (*last, at) = (at, way.next);
        }
        ends.into_iter().filter(|&(first, _)| first != NONE).fold(NONE, |rest, (first, last)| {
            ways[last as usize].next = rest;
            first
        })
    }
}

#[inline(always)]
pub(super) fn members(mut next: u32, ways: &[Way]) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let after = ways.get(next as usize)?.next;
        Some(std::mem::replace(&mut next, after))
    })
}
