//! How many keys share a list of the [`Agenda`].
//!
//! Where costs are spread widely, as distances and travel times are, few states have the same key. Each
//! would be a wave of its own, and wait among the far keys. So A* drops the keys' lowest bits, up to a
//! grain that is finer than nearly every step, much as delta-stepping does (Meyer and Sanders).
//!
//! The states of a list then go in no order of cost, and now and then one is expanded again by a cheaper
//! way. Only a state that joined the list in hand can be such a repeat, so once many do, keys are exact
//! again. They are exact from the first goal on too, so the answer is optimal.

use super::agenda::Agenda;
use crate::rules::Rules;
use crate::search::link::{Link, Stored, Way};
use crate::search::mark::Mark;
use crate::search::{NONE, Slice};

/// The grain is chosen after this many states, and again whenever they have doubled.
const FIRST_REVIEW: u64 = 32;
/// A grain that puts more states on a list gains nothing.
const PER_LIST: u64 = 64;
/// The low half of a key tells its order within a list.
const COARSEST: u64 = 1 << 32;
/// How many of the latest steps are looked at.
const SAMPLE: usize = 16;
/// The most that good waves can make up for later bad ones.
const SLACK: i64 = 256;
/// The most states that change their agenda in one go.
const CARRIED: u64 = 1 << 13;

/// What A* orders states by.
#[inline(always)]
fn key_of<S>(state: &S, way: Way, rules: &impl Rules<S>) -> u64 {
    way.cost().saturating_add(rules.lower_bound(state))
}

/// An agenda of another grain, whose states are yet to be carried over.
#[derive(Clone, Debug)]
struct Old {
    agenda: Agenda,
    /// Its far states, where all are carried over and so need not be sorted.
    far: Vec<u128>,
    /// The rest of the list in hand.
    next: u32,
    /// The lists beyond this key are dropped.
    last: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Grain {
    /// How many bits are dropped.
    pub shift: u32,
    /// The floor at the last review, in whole keys.
    floor: u64,
    /// How many states have been taken, and at how many the next review is due.
    taken: u64,
    review_at: u64,
    /// Below 0 if over a third of the latest states have brought another to their own list.
    slack: i64,
    old: Option<Box<Old>>,
    has_met_goal: bool,
}

impl Grain {
    /// Exact keys, from this floor.
    #[inline]
    pub fn new(floor: u64) -> Self {
        let (review_at, slack) = (FIRST_REVIEW, SLACK);
        Self { shift: 0, floor, taken: 0, review_at, slack, old: None, has_met_goal: false }
    }

    /// An agenda's floor in whole keys.
    #[inline]
    pub fn floor_of(&self, agenda: &Agenda) -> u64 {
        self.floor.max(agenda.floor() << self.shift)
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.old
            .as_ref()
            .map_or(0, |old| old.agenda.bytes() + old.far.capacity() * size_of::<u128>())
    }

    /// Notes how many states a wave has taken, and how many they have queued on its own list.
    #[inline(always)]
    pub fn note(&mut self, taken: usize, level: usize) {
        self.taken += taken as u64;
        if self.shift > 0 {
            self.slack = (self.slack + taken as i64 - 3 * level as i64).min(SLACK);
        }
    }

    /// Whether too many states are joining the list in hand.
    #[inline(always)]
    pub fn is_too_coarse(&self) -> bool {
        self.slack < 0
    }

    /// Whether [`Self::review`] must come before the next wave.
    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.taken >= self.review_at || self.is_too_coarse() || self.old.is_some()
    }

    /// Makes keys exact for good, because the list that was last in hand holds a goal. No later list can
    /// matter.
    #[cold]
    pub fn meet_goal(&mut self, agenda: &mut Agenda) {
        self.has_met_goal = true;
        self.change(0, agenda.floor(), agenda);
    }

    /// Chooses the grain anew, with no list in hand. `false`: not done yet, call again before any other use.
    #[inline(never)]
    pub fn review<S, M: Mark>(
        &mut self,
        agenda: &mut Agenda,
        states: &[S],
        ways: &mut [Way],
        marks: &[M],
        rules: &impl Rules<S>,
        slice: &Slice,
    ) -> bool {
        // Each state takes a bound, so a slice has time for as many as it has expansions. But a search
        // whose budget is spent may need no more of those, and must get to its answer.
        let is_under_way = self.old.is_some();
        let most = if is_under_way && slice.left == 0 { u64::MAX } else { slice.left.min(CARRIED) };
        if !is_under_way && self.is_too_coarse() {
            self.change(0, u64::MAX, agenda);
        } else if !is_under_way {
            let floor = self.floor_of(agenda);
            let ample = (floor - self.floor).saturating_mul(2 * PER_LIST) / self.taken;
            (self.floor, self.review_at) = (floor, 2 * self.taken);
            // Small costs settle it, and the bounds may be dear.
            let mut grain = ample.min(COARSEST).min(small_rise(ways, |at| ways[at].cost()));
            if grain >= 4 {
                grain = grain.min(small_rise(ways, |at| key_of(&states[at], ways[at], rules)));
            }
            let shift = if self.has_met_goal { 0 } else { grain.max(1).ilog2() };
            // Carrying every state over does not pay for a small change.
            if shift >= self.shift + 2 || shift + 6 <= self.shift {
                self.change(shift, u64::MAX, agenda);
            }
        }
        let Some(old) = &mut self.old else { return true };
        for _ in 0..most {
            let at = match old.far.pop() {
                Some(entry) => entry as u32 as usize,
                None => {
                    if old.next == NONE {
                        let head = old.agenda.take(ways).filter(|_| old.agenda.floor() <= old.last);
                        let Some(head) = head else { return self.old.take().is_some() };
                        old.next = head;
                    }
                    let at = old.next as usize;
                    old.next = ways[at].next;
                    at
                }
            };
            if !Stored::new(states, ways).is_beaten(at, marks, rules) {
                agenda.push(key_of(&states[at], ways[at], rules) >> self.shift, at, &mut ways[at]);
            }
        }
        false
    }

    fn change(&mut self, shift: u32, last: u64, agenda: &mut Agenda) {
        (self.floor, self.shift, self.slack) = (self.floor_of(agenda), shift, SLACK);
        let far = if last == u64::MAX { agenda.take_all_far() } else { Vec::new() };
        self.old = Some(Box::new(Old { agenda: std::mem::take(agenda), far, next: NONE, last }));
        agenda.reset(self.floor >> shift);
    }
}

/// A rise in `value`, from parent to state, that few of the latest states fall short of.
fn small_rise(ways: &[Way], value: impl Fn(usize) -> u64) -> u64 {
    let (mut least, mut second) = (u64::MAX, u64::MAX);
    for (at, way) in ways.iter().enumerate().rev().take(SAMPLE) {
        let rise = match way.parent() {
            NONE => 0,
            parent => value(at).saturating_sub(value(parent as usize)),
        };
        (least, second) = (least.min(rise), second.min(rise.max(least)));
    }
    second
}
