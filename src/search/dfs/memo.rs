//! Depth-first search's bounded table of visited states.
//!
//! The table is what ends a search of a puzzle with cycles, and what tames a grid. On a puzzle that
//! is nearly a tree it only costs time. So it runs on credit: a lookup costs one and a hit earns
//! several. Out of credit it rests until the search has doubled, then gets a share of all the work
//! so far. That share grows without end, so a table that is needed always ends up in use.
//! The few states near the root of a bushy tree are looked up regardless. That catches the repeats that
//! matter most, so there the share is smaller.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::rules::{Cycle, Rules, Slot};
use crate::search::link::Link;
use crate::search::mark::NumberedFirst;
use crate::search::store::{Found, Store};
use crate::search::{NONE, SearchError, Slice};

const CREDIT_PER_HIT: u64 = 6;

/// The credit that the table gets on waking: a share of the expansions so far, and a smaller one of
/// very many, where it would cost memory too.
fn share_of(expansions: u64) -> u64 {
    (expansions / 64 + 8).min(expansions / 1024 + (1 << 16))
}

/// One way to a state.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Label {
    pub cost: u64,
    /// 0 unless moves are bounded.
    pub moves: u32,
    /// The pass that last expanded it.
    pub pass: u32,
}

impl Label {
    fn is_as_good_as(self, other: Self) -> bool {
        self.cost <= other.cost && self.moves <= other.moves
    }

    /// Whether this way makes a new one useless: it is better, and the pass tries it too, or it is as
    /// good and the pass has tried it.
    #[inline]
    pub fn covers(self, new: Self) -> bool {
        self.is_as_good_as(new) && (self.pass == new.pass || !new.is_as_good_as(self))
    }
}

/// A way that no other known way beats.
#[derive(Clone, Copy, Debug, Default)]
struct Known {
    label: Label,
    /// The state's next such way, among `rivals`.
    rival: u32,
}

impl Link for Known {
    fn parent(self) -> u32 {
        NONE
    }

    fn onward(self, _: usize, _: u64) -> Self {
        self
    }
}

#[derive(Clone, Debug)]
pub(super) struct Memo<S> {
    store: Store<S, Known, NumberedFirst>,
    /// Under a bound on moves, a dearer way with fewer moves is worth keeping too.
    rivals: Vec<Known>,
    /// In debug builds, the first states by slot, so that even a short search catches two in one.
    owners: FxHashMap<Slot, S>,
    /// The memory budget under which it is full, if it is.
    full_under: Option<usize>,
    credit: u64,
    /// The count of expansions at which a resting table wakes.
    pub wake_at: u64,
    pub lookups: u64,
    /// How often a state was expanded again in the same pass.
    pub repeats: u64,
}

impl<S> Default for Memo<S> {
    fn default() -> Self {
        Self {
            store: Store::default(),
            rivals: Vec::new(),
            owners: FxHashMap::default(),
            full_under: None,
            credit: 0,
            wake_at: 0,
            lookups: 0,
            repeats: 0,
        }
    }
}

impl<S> Memo<S> {
    pub fn len(&self) -> usize {
        self.store.len()
    }

    pub fn bytes(&self) -> usize {
        self.store.bytes() + self.rivals.capacity() * size_of::<Known>()
    }
}

impl<S: Clone + Eq + Hash> Memo<S> {
    pub fn reset(&mut self, slot: Option<Slot>) {
        self.store.clear(slot, Cycle::every(1));
        self.rivals.clear();
        self.owners.clear();
        (self.full_under, self.credit, self.wake_at) = (None, 0, 256);
        (self.lookups, self.repeats) = (0, 0);
    }

    #[inline(always)]
    pub fn check_slot(&mut self, state: &S, rules: &impl Rules<S>) {
        if cfg!(debug_assertions)
            && self.owners.len() < 1024
            && let Some(slot) = rules.slot(state).filter(|slot| slot.index().is_some())
        {
            let owner = self.owners.entry(slot).or_insert_with(|| state.clone());
            assert!(owner == state, "two different states have the same slot");
        }
    }

    /// Gives the table its share if that is due, and tells whether it was.
    #[inline(always)]
    pub fn wake(&mut self, expansions: u64, is_bushy: bool) -> bool {
        let is_due = expansions >= self.wake_at;
        if is_due {
            self.credit += share_of(expansions) / if is_bushy { 8 } else { 1 };
            self.wake_at = expansions * 2;
        }
        is_due
    }

    #[inline(always)]
    pub fn has_credit(&self) -> bool {
        self.credit > 0
    }

    /// Makes room within half of the memory budget, or else stops taking states. `false`: not done
    /// yet, call again.
    #[inline(always)]
    pub fn upkeep(&mut self, slice: &Slice, rules: &impl Rules<S>) -> bool {
        let has_room = self.store.room() > 0 && self.rivals.is_empty();
        self.full_under.map_or(has_room, |memory| slice.memory <= memory)
            || self.make_room(*slice, rules)
    }

    #[inline(never)]
    fn make_room(&mut self, mut slice: Slice, rules: &impl Rules<S>) -> bool {
        let held = slice.memory / 2 + self.rivals.capacity() * size_of::<Known>();
        let ready = slice.holding(held, |slice| match self.store.upkeep(slice, rules)? {
            true => slice.afford(self.store.bytes()).map(|()| true),
            false => Ok::<_, SearchError>(false),
        });
        self.full_under = ready.is_err().then_some(slice.memory);
        ready.unwrap_or(true)
    }

    /// Whether a state reached this way is worth expanding. If so, the way is noted.
    #[inline]
    pub fn admit(&mut self, state: &S, label: Label, rules: &impl Rules<S>) -> bool {
        let is_admitted = self.note(state, label, rules);
        self.lookups += 1;
        if self.has_credit() {
            self.credit = self.credit - 1 + u64::from(!is_admitted) * CREDIT_PER_HIT;
        }
        is_admitted
    }

    /// [`Self::admit`] without the accounts.
    #[inline(always)]
    fn note(&mut self, state: &S, label: Label, rules: &impl Rules<S>) -> bool {
        let at = if self.full_under.is_some() {
            self.store.find(state, rules)
        } else {
            match self.store.visit_inlined(state, Known { label, rival: NONE }, rules) {
                Found::Old(at) => Some(at),
                Found::New(_) => None,
            }
        };
        let Some(at) = at else { return true };

        let (mut old, mut place, mut beaten) = (self.store.links[at], NONE, None);
        loop {
            if old.label.covers(label) {
                return false;
            }
            if label.is_as_good_as(old.label) {
                beaten = beaten.or(Some(place));
            }
            let Some(&rival) = self.rivals.get(old.rival as usize) else { break };
            (old, place) = (rival, old.rival);
        }
        let first = &mut self.store.links[at];
        if let Some(place) = beaten {
            let old = self.rivals.get_mut(place as usize).unwrap_or(first);
            self.repeats += u64::from(old.label.pass == label.pass);
            old.label = label;
        } else if self.full_under.is_none() && self.rivals.len() < NONE as usize {
            let rival = std::mem::replace(&mut first.rival, self.rivals.len() as u32);
            self.rivals.push(Known { label, rival });
        }
        true
    }
}
