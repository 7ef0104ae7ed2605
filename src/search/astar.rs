//! A*, which is Dijkstra's algorithm when there is no lower bound.
//!
//! States wait in a radix queue under cost plus bound. An inconsistent bound can give a key below
//! the last one taken. Such states go first, cheapest first (Martelli's rule), which keeps the
//! answer optimal and the re-expansions polynomial.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;
use std::task::Poll;

use super::store::{Link, Seen, Store};
use super::{Engine, NONE, Outcome, Queue, Search, SearchError, Slice, Solution, Stats};
use crate::rules::{DEAD_END, Rules};

/// The cheapest known way to a state.
#[derive(Clone, Copy, Debug)]
pub(super) struct Way {
    pub cost: u64,
    parent: u32,
    /// Whether the state has been taken from the queue at this cost.
    pub taken: bool,
}

impl Link for Way {
    #[inline]
    fn parent(self) -> u32 {
        self.parent
    }
}

/// The engine behind [`Search::astar`], with its memory. See [`Search::run`].
#[derive(Clone, Debug)]
pub struct Astar<S> {
    pub(super) store: Store<S, Way, true>,
    queue: Queue,
    /// States whose key is below the queue's floor, by cost.
    early: BinaryHeap<Reverse<(u64, u32)>>,
    batch: Vec<(S, u64, u64)>,
    /// States reached at a cost that overflows, with their parents. They wait for all others.
    overflowed: Vec<(S, u32)>,
    /// Whether every route that fits has been tried.
    pub(super) beyond_u64: bool,
    /// A state taken from the queue and not yet expanded.
    pub(super) current: Option<usize>,
    max_cost: Option<u64>,
    cut_off: bool,
}

impl<S> Astar<S> {
    /// An engine that holds no memory yet.
    #[inline]
    #[must_use]
    pub fn new() -> Self {
        Self {
            store: Store::default(),
            queue: Queue::default(),
            early: BinaryHeap::new(),
            batch: Vec::new(),
            overflowed: Vec::new(),
            beyond_u64: false,
            current: None,
            max_cost: None,
            cut_off: false,
        }
    }

    /// No state still to be taken lies on a route cheaper than this.
    pub(super) fn floor(&self) -> u64 {
        self.queue.floor()
    }

    /// From now on, drops every route that costs more than `most`.
    pub(super) fn cap_cost(&mut self, most: u64) {
        self.max_cost = Some(most);
        self.overflowed.clear();
    }

    fn queue_bytes(&self) -> usize {
        self.queue.bytes()
            + self.early.capacity() * size_of::<(u64, u32)>()
            + self.overflowed.capacity() * size_of::<(S, u32)>()
    }
}

impl<S> Default for Astar<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Clone + Eq + Hash> Astar<S> {
    #[inline]
    pub(super) fn set_out<R>(&mut self, search: &Search<R, S>, rules: &impl Rules<S>) {
        self.store.reset(search.starts().next().and_then(|start| rules.slot(start)));
        self.queue.reset();
        self.early.clear();
        self.batch.clear();
        self.overflowed.clear();
        (self.beyond_u64, self.current, self.max_cost, self.cut_off) =
            (false, None, search.max_cost, false);
        for start in search.starts() {
            self.offer(start.clone(), 0, NONE, rules);
        }
    }

    #[inline(always)]
    fn offer(&mut self, state: S, cost: u64, parent: u32, rules: &impl Rules<S>) {
        let way = Way { cost, parent, taken: false };
        let seen = self.store.visit(state, way, rules);
        self.relax(seen, way, rules);
    }

    /// Queues a state that is new, or reached more cheaply than before.
    #[inline(always)]
    fn relax(&mut self, seen: Seen, way: Way, rules: &impl Rules<S>) {
        let at = match seen {
            Seen::New(at) => at,
            Seen::Old(at) if way.cost < self.store.links[at].cost => {
                self.store.links[at] = way;
                at
            }
            Seen::Old(_) => return,
        };
        let bound = rules.lower_bound(&self.store.states[at]);
        let key = way.cost.saturating_add(bound);
        if bound == DEAD_END || self.max_cost.is_some_and(|most| key > most) {
            self.cut_off |= bound != DEAD_END;
        } else if key < self.queue.floor() {
            self.queue_early(way.cost, at);
        } else {
            self.queue.push(key, at as u32);
        }
    }

    #[cold]
    fn queue_early(&mut self, cost: u64, at: usize) {
        self.early.push(Reverse((cost, at as u32)));
    }

    /// The cost of a route with one more step, if that may be followed now.
    #[inline(always)]
    fn extend(&mut self, cost: u64, step: u64, next: S, parent: usize) -> Option<(S, u64)> {
        match cost.checked_add(step) {
            Some(cost) if self.max_cost.is_none_or(|most| cost <= most) => Some((next, cost)),
            _ => self.extend_too_far(next, parent),
        }
    }

    #[cold]
    fn extend_too_far(&mut self, next: S, parent: usize) -> Option<(S, u64)> {
        if self.max_cost.is_some() {
            self.cut_off = true;
        } else if self.beyond_u64 {
            return Some((next, u64::MAX));
        } else {
            self.overflowed.push((next, parent as u32));
        }
        None
    }

    /// Takes the best waiting state.
    #[inline(always)]
    fn take(&mut self, rules: &impl Rules<S>) -> Option<usize> {
        loop {
            let next = if self.early.is_empty() { self.queue.pop() } else { None };
            let at = next.or_else(|| self.take_aside(rules))? as usize;
            if !std::mem::replace(&mut self.store.links[at].taken, true) {
                return Some(at);
            }
        }
    }

    #[cold]
    fn take_aside(&mut self, rules: &impl Rules<S>) -> Option<u32> {
        if self.early.is_empty() && !self.overflowed.is_empty() {
            self.beyond_u64 = true;
            for (state, parent) in std::mem::take(&mut self.overflowed) {
                self.offer(state, u64::MAX, parent, rules);
            }
        }
        self.early.pop().map(|Reverse((_, at))| at).or_else(|| self.queue.pop())
    }

    /// Expands states, best first, until one is `wanted` (it is then `current`) or none is left.
    #[inline]
    pub(super) fn seek(
        &mut self,
        rules: &impl Rules<S>,
        slice: &mut Slice,
        mut wanted: impl FnMut(&Self, usize) -> bool,
    ) -> Result<Poll<bool>, SearchError> {
        let Some(mut at) = self.current.or_else(|| self.take(rules)) else {
            return Ok(Poll::Ready(false));
        };
        self.current = Some(at);
        slice.afford(self.store.bytes() + self.queue_bytes())?;
        let mut left = slice.left;
        let result = loop {
            if wanted(self, at) {
                break Ok(Poll::Ready(true));
            }
            if left == 0 {
                break Ok(Poll::Pending);
            }
            if self.store.room() == 0 {
                match slice.holding(self.queue_bytes(), |slice| self.store.upkeep(slice, rules)) {
                    Ok(true) => {}
                    other => break other.map(|_| Poll::Pending),
                }
            }
            left -= 1;
            if self.store.is_dense() {
                self.expand_slotted(at, rules);
            } else {
                self.expand_hashed(at, rules);
            }
            match self.take(rules) {
                Some(next) => at = next,
                None => break Ok(Poll::Ready(false)),
            }
        };
        slice.left = left;
        self.current = (result != Ok(Poll::Ready(false))).then_some(at);
        result
    }

    #[inline(always)]
    fn expand_slotted(&mut self, at: usize, rules: &impl Rules<S>) {
        let (state, cost) = (self.store.states[at].clone(), self.store.links[at].cost);
        rules.expand(
            &state,
            None,
            #[inline(always)]
            |_, next, step| {
                if let Some((next, cost)) = self.extend(cost, step, next, at) {
                    self.offer(next, cost, at as u32, rules);
                }
            },
        );
    }

    #[inline(never)]
    fn expand_hashed(&mut self, at: usize, rules: &impl Rules<S>) {
        let (store, mut batch) = (&self.store, std::mem::take(&mut self.batch));
        let (state, way) = (&store.states[at], store.links[at]);
        // Going straight back is never cheaper, and one comparison is cheaper than a lookup.
        let before = store.states.get(way.parent as usize).unwrap_or(state);
        rules.expand(
            state,
            None,
            #[inline(always)]
            |_, next, step| {
                if next != *before {
                    let hash = store.hash(&next, rules);
                    batch.push((next, hash, step));
                }
            },
        );
        store.prefetch(batch.iter().map(|&(_, hash, _)| hash));
        for (next, hash, step) in batch.drain(..) {
            if let Some((next, cost)) = self.extend(way.cost, step, next, at) {
                let way = Way { cost, parent: at as u32, taken: false };
                let seen = self.store.visit_hashed(hash, next, way, rules);
                self.relax(seen, way, rules);
            }
        }
        self.batch = batch;
    }
}

impl<S: Clone + Eq + Hash, R: Rules<S>> Engine<R, S> for Astar<S> {
    type Move = R::Move;
    type Frames = ();

    #[inline]
    fn begin(&mut self, search: &Search<R, S>) {
        self.set_out(search, &search.rules);
    }

    fn advance(
        &mut self,
        search: &Search<R, S>,
        (): &mut (),
        slice: &mut Slice,
    ) -> Result<Poll<bool>, SearchError> {
        search.refuse_move_bound("astar")?;
        self.seek(
            &search.rules,
            slice,
            #[inline(always)]
            |engine, at| search.rules.is_goal(&engine.store.states[at]),
        )
    }

    fn best_route(&self, search: &Search<R, S>) -> Outcome<S, R::Move> {
        let goal = self.current.filter(|&at| search.rules.is_goal(&self.store.states[at]));
        let end = goal.or_else(|| self.store.nearest(|state| search.rules.lower_bound(state)));
        end.map(|end| Solution::trace(&search.rules, self.store.route_to(end))).transpose()
    }

    fn stats(&self) -> Stats {
        let (states, memory) = (self.store.len(), self.store.bytes() + self.queue_bytes());
        Stats { expansions: 0, states, memory, reached: self.floor(), cut_off: self.cut_off }
    }
}
