//! The search behind A*.
//!
//! States wait on the [`Agenda`] under cost plus bound, and are expanded in waves of equal key, to
//! within the [`Grain`]. A wave is fixed before it starts, so a pause within it changes no result.
//!
//! A cheaper way to a state is stored anew, which is quicker than finding the old one. Where that
//! happens often, the beaten ways are cleared out from time to time.

mod agenda;
mod grain;
mod in_order;

use std::hash::Hash;
use std::task::Poll;

use self::agenda::{Agenda, members};
use self::grain::Grain;
pub(super) use self::in_order::InOrder;
use super::batch::{Batch, Sources};
use super::link::{Link, Stored, Way};
use super::mark::Mark;
use super::store::Store;
use super::{NONE, Search, SearchError, Slice, Stats, Width};
use crate::rules::{DEAD_END, Rules, rarely};

const FIRST_TIDY: usize = 1000;
/// Up to this many states are quicker expanded one by one, with the array of slots and with a small table.
const FEW: u32 = 1;
const FEW_HASHED: u32 = 4;

/// The part of a list that is being expanded.
#[derive(Clone, Copy, Debug)]
struct Wave {
    next: u32,
    /// How many more of the list belong to the wave.
    left: u32,
}

impl Wave {
    const OVER: Self = Self { next: NONE, left: 0 };

    #[inline(always)]
    fn is_over(self) -> bool {
        self.next == NONE || self.left == 0
    }

    #[inline(always)]
    fn has_more_than(self, count: u32, ways: &[Way]) -> bool {
        self.left > count && members(self.next, ways).nth(count as usize).is_some()
    }

    #[inline(always)]
    fn pop(&mut self, ways: &[Way]) -> usize {
        let at = self.next as usize;
        (self.next, self.left) = (ways[at].next, self.left - 1);
        at
    }
}

/// The states of a wave, up to a goal.
#[derive(Clone, Copy)]
struct UpToGoal {
    wave: Wave,
    /// How many were passed over, because a cheaper way to them is known.
    beaten: u32,
}

impl Sources<Way> for UpToGoal {
    #[inline(always)]
    fn next<S, M: Mark>(
        &mut self,
        stored: Stored<'_, S, Way>,
        marks: &[M],
        rules: &impl Rules<S>,
    ) -> Option<usize> {
        while self.wave.left > 0 {
            let at = self.wave.next as usize;
            let Some(state) = stored.states.get(at) else {
                rarely(());
                return None;
            };
            let is_beaten = stored.is_beaten(at, marks, rules);
            if !is_beaten && rules.is_goal(state) {
                rarely(());
                return None;
            }
            self.wave.pop(stored.links);
            if !is_beaten {
                return Some(at);
            }
            self.beaten += rarely(1);
        }
        rarely(());
        None
    }
}

/// It serves `astar`, `best_solutions` and `cheapest_first`.
#[derive(Clone, Debug)]
pub(super) struct Waves<S, M> {
    pub store: Store<S, Way, M>,
    batch: Batch<S, Way>,
    agenda: Agenda,
    grain: Grain,
    wave: Wave,
    width: Width,
    /// How many states the wave has queued at its own key.
    level: usize,
    /// Above 0 if most states so far have queued one at their own key. Such a search tends to end in a
    /// dash for the goal, and all that is expanded beside the dash is wasted.
    dash: i64,
    /// At this many states, the beaten ones are counted.
    tidy_at: usize,
    /// How many states there were when the floor last rose.
    states_before: usize,
    /// Whether a start has a lower bound. Without one, equal keys are equal costs.
    is_informed: bool,
    max_cost: u64,
    is_bounded: bool,
    cut_off: bool,
    /// States reached at a cost that overflows, with their parents. They wait for all others.
    overflowed: Vec<(S, u32)>,
    /// Whether every route that fits has been tried.
    beyond_u64: bool,
}

impl<S, M> Default for Waves<S, M> {
    #[inline]
    fn default() -> Self {
        Self {
            store: Store::default(),
            batch: Batch::default(),
            agenda: Agenda::default(),
            grain: Grain::new(0),
            wave: Wave::OVER,
            width: Width::default(),
            level: 0,
            dash: 0,
            tidy_at: FIRST_TIDY,
            states_before: 0,
            is_informed: false,
            max_cost: u64::MAX,
            is_bounded: false,
            cut_off: false,
            overflowed: Vec::new(),
            beyond_u64: false,
        }
    }
}

impl<S, M: Mark> Waves<S, M> {
    /// No state still to be taken lies on a route cheaper than this.
    #[inline]
    pub fn floor(&self) -> u64 {
        self.grain.floor_of(&self.agenda)
    }

    pub fn is_beyond_u64(&self) -> bool {
        self.beyond_u64
    }

    /// Leaves the goal just found unexpanded, and from now on drops every dearer route and keeps
    /// every state's number.
    pub fn end_here(&mut self) {
        let goal = self.wave.pop(&self.store.links);
        (self.max_cost, self.is_bounded) = (self.store.links[goal].cost(), true);
        self.overflowed.clear();
        self.tidy_at = usize::MAX;
    }

    pub fn stats(&self) -> Stats {
        let (states, memory) = (self.store.len(), self.store.bytes() + self.waiting_bytes());
        Stats { expansions: 0, states, memory, reached: self.floor(), cut_off: self.cut_off }
    }

    #[inline]
    fn waiting_bytes(&self) -> usize {
        self.agenda.bytes()
            + self.grain.bytes()
            + self.overflowed.capacity() * size_of::<(S, u32)>()
    }
}

impl<S: Clone + Eq + Hash, M: Mark> Waves<S, M> {
    #[inline]
    pub fn set_out<R>(&mut self, search: &Search<R, S>, rules: &impl Rules<S>) {
        self.store.reset(search.first_slot(rules));
        let (mut least, mut most) = (DEAD_END, 0);
        for start in search.starts() {
            let bound = rules.lower_bound(start);
            (least, most) = (least.min(bound), most.max(bound));
            self.store.visit(start.clone(), Way::new(0, NONE), rules);
        }
        (self.max_cost, self.is_bounded) =
            (search.max_cost.unwrap_or(u64::MAX), search.max_cost.is_some());
        self.agenda.reset(if least == DEAD_END { 0 } else { least.min(self.max_cost) });
        self.grain = Grain::new(self.agenda.floor());
        self.overflowed.clear();
        (self.wave, self.width) = (Wave::OVER, Width::default());
        (self.states_before, self.is_informed) = (0, most > 0);
        (self.beyond_u64, self.cut_off) = (false, false);
        (self.level, self.dash, self.tidy_at) = (0, 0, FIRST_TIDY);
        self.queue(0, rules);
    }

    /// Puts the stored states, from number `from`, on the agenda.
    #[inline(always)]
    fn queue(&mut self, from: usize, rules: &impl Rules<S>) {
        let (floor, shift) = (self.agenda.floor(), self.grain.shift);
        let (states, ways, mut level) =
            (&self.store.states[from..], &mut self.store.links[from..], 0);
        for ((state, way), at) in states.iter().zip(ways).zip(from..) {
            let bound = rules.lower_bound(state);
            let key = way.cost().saturating_add(bound);
            if bound == DEAD_END || key > self.max_cost {
                self.cut_off |= bound != DEAD_END;
            } else {
                level += usize::from(key >> shift == floor);
                self.agenda.push(key >> shift, at, way);
            }
        }
        self.level += level;
    }

    /// Drops the beaten ways, if a sample says that they are most of the store.
    #[inline(never)]
    fn tidy(&mut self, rules: &impl Rules<S>) {
        let len = self.store.len();
        let beaten = (0..len).step_by(len / 64).filter(|&at| self.store.is_beaten(at, rules));
        if beaten.count() >= 40 && self.overflowed.is_empty() {
            let numbers = self.store.survivors(rules);
            self.agenda.renumber(&numbers, &mut self.store.links);
            self.store.renumber(&numbers, rules);
        }
        self.tidy_at = (self.store.len() / 2 * 3).max(FIRST_TIDY);
    }

    /// Starts the next wave. `None` if no state waits.
    #[inline(always)]
    fn next_wave(&mut self, may_renumber: bool, rules: &impl Rules<S>) -> Option<()> {
        self.put_back();
        let left = std::mem::take(&mut self.wave.left);
        let (taken, level) = (self.width.get() - left as usize, std::mem::take(&mut self.level));
        self.width.adapt(taken, level);
        self.grain.note(taken, level);
        self.dash += 2 * level as i64 - taken as i64;
        if self.dash > 0 {
            self.width.keep_below(self.store.len());
        }
        if self.store.len() >= self.tidy_at && may_renumber {
            self.tidy(rules);
        }
        let (floor, ways) = (self.agenda.floor(), &mut self.store.links[..]);
        let mut next = self.agenda.take(ways)?;
        // Where states multiply with each key, the last key is most of the search, and it ends sooner
        // if the states that have come furthest go first. Elsewhere sorting would not pay.
        if self.is_informed
            && self.grain.shift == 0
            && self.agenda.floor() > floor
            && ways.len() > 2 * std::mem::replace(&mut self.states_before, ways.len()) + 32
        {
            next = self.agenda.rank(next, ways);
        }
        self.wave = Wave { next, left: self.width.get() as u32 };
        Some(())
    }

    /// `false` if there are none.
    #[cold]
    fn store_overflowed(&mut self, rules: &impl Rules<S>) -> bool {
        let overflowed = std::mem::take(&mut self.overflowed);
        let (is_any, known) = (!overflowed.is_empty(), self.store.len());
        self.beyond_u64 |= is_any;
        for (state, parent) in overflowed {
            self.store.visit(state, Way::new(u64::MAX, parent), rules);
        }
        self.queue(known, rules);
        is_any
    }

    /// Starts the next wave. `false` if no state is left.
    #[inline(always)]
    fn start_wave(&mut self, may_renumber: bool, rules: &impl Rules<S>) -> bool {
        while self.next_wave(may_renumber, rules).is_none() {
            if !self.store_overflowed(rules) {
                return false;
            }
        }
        !self.is_bounded || self.floor() <= self.max_cost
    }

    /// Expands states, best first, until the next is a goal or none is left.
    #[inline]
    pub fn seek(
        &mut self,
        rules: &impl Rules<S>,
        slice: &mut Slice,
    ) -> Result<Poll<Option<usize>>, SearchError> {
        loop {
            if self.wave.is_over() {
                if self.grain.is_due() && !rarely(self.review_grain(rules, slice)) {
                    return Ok(Poll::Pending);
                }
                if !self.start_wave(true, rules) {
                    return Ok(Poll::Ready(None));
                }
            }
            match self.finish_wave(rules, slice)? {
                Poll::Ready(None) => {}
                Poll::Ready(Some(_)) if self.grain.shift > 0 => {
                    self.put_back();
                    self.grain.meet_goal(&mut self.agenda);
                }
                poll => return Ok(poll),
            }
        }
    }

    /// Ends the wave, and gives the rest of its list back.
    #[inline(always)]
    fn put_back(&mut self) {
        self.agenda.put_back(std::mem::replace(&mut self.wave.next, NONE), &mut self.store.links);
    }

    #[inline(always)]
    fn review_grain(&mut self, rules: &impl Rules<S>, slice: &Slice) -> bool {
        self.put_back();
        let Store { states, links, index, .. } = &mut self.store;
        self.grain.review(&mut self.agenda, states, links, index.page(), rules, slice)
    }

    /// Expands the rest of the wave, or as far as a goal.
    #[inline(always)]
    fn finish_wave(
        &mut self,
        rules: &impl Rules<S>,
        slice: &mut Slice,
    ) -> Result<Poll<Option<usize>>, SearchError> {
        while !self.wave.is_over() {
            if self.store.room() == 0 || !self.overflowed.is_empty() {
                let waiting = self.waiting_bytes();
                slice.afford(self.store.bytes() + waiting)?;
                if !slice.holding(waiting, |slice| self.store.upkeep(slice, rules))? {
                    return Ok(Poll::Pending);
                }
            }
            let known = self.store.len();
            if self.store.is_tiny() || self.expand_many(rules, slice) == 0 {
                let at = self.wave.next as usize;
                if !self.store.is_beaten(at, rules) {
                    if rules.is_goal(&self.store.states[at]) {
                        return Ok(Poll::Ready(Some(at)));
                    }
                    if slice.left == 0 {
                        return Ok(Poll::Pending);
                    }
                    slice.left -= 1;
                    self.expand_one(at, rules);
                }
                self.wave.pop(&self.store.links);
            }
            self.queue(known, rules);
        }
        Ok(Poll::Ready(None))
    }

    /// Takes as many of the wave's states as the store's loops can, and tells how many.
    #[inline(always)]
    fn expand_many(&mut self, rules: &impl Rules<S>, slice: &mut Slice) -> u32 {
        let (store, left) = (&mut self.store, slice.left.min(self.wave.left.into()) as u32);
        let mut sources = UpToGoal { wave: Wave { left, ..self.wave }, beaten: 0 };
        let few = if store.index.dense { FEW } else { FEW_HASHED };
        let are_few = store.index.is_small() && !sources.wave.has_more_than(few, &store.links);
        store.expand_many::<true>(&mut self.batch, rules, &mut sources, self.max_cost, are_few);
        let taken = left - sources.wave.left;
        self.wave = Wave { next: sources.wave.next, left: self.wave.left - taken };
        slice.left -= u64::from(taken - sources.beaten);
        taken
    }

    #[inline(never)]
    fn expand_one(&mut self, at: usize, rules: &impl Rules<S>) {
        let so_far = self.store.links[at].cost();
        rules.expand(
            &self.store.states[at].clone(),
            None,
            #[inline(always)]
            |_, next, step| {
                let cost = match so_far.checked_add(step) {
                    Some(cost) if cost <= self.max_cost => cost,
                    _ if self.is_bounded => return self.cut_off = true,
                    _ if self.beyond_u64 => u64::MAX,
                    _ => return self.overflowed.push((next, at as u32)),
                };
                self.store.visit(next, Way::new(cost, at as u32), rules);
            },
        );
    }
}
