//! A*, which is Dijkstra's algorithm when there is no lower bound.
//!
//! States wait in a radix queue under cost plus bound, and those of equal key are expanded as a
//! batch. An inconsistent bound can give a key below the last one taken. Such states go first,
//! cheapest first (Martelli's rule), which keeps the answer optimal and the re-expansions polynomial.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::convert::identity;
use std::hash::Hash;
use std::task::Poll;

use super::batch::{Batch, FEW, SOURCES, is_plain};
use super::store::{Link, Seen, Store};
use super::{Engine, NONE, Outcome, Queue, Search, SearchError, Slice, Solution, Stats, Width};
use crate::rules::{DEAD_END, Rules};

/// The cheapest known way to a state, in twelve bytes.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, packed(4))]
pub(super) struct Way {
    cost: u64,
    /// The parent plus 1, and [`Way::TAKEN`].
    from: u32,
}

impl Way {
    /// The state has been taken from the queue at this cost.
    const TAKEN: u32 = 1 << 31;

    #[inline(always)]
    fn new(cost: u64, parent: u32) -> Self {
        Self { cost, from: parent.wrapping_add(1) }
    }

    #[inline(always)]
    pub fn cost(self) -> u64 {
        self.cost
    }

    #[inline(always)]
    pub fn is_taken(self) -> bool {
        self.from & Self::TAKEN != 0
    }
}

impl Link for Way {
    #[inline(always)]
    fn parent(self) -> u32 {
        (self.from & !Self::TAKEN).wrapping_sub(1)
    }
}

/// The states that wait to be expanded.
#[derive(Clone, Debug, Default)]
struct Open {
    queue: Queue,
    /// States whose key is below the queue's floor, by cost.
    early: BinaryHeap<Reverse<(u64, u32)>>,
    /// How many were queued at the floor since the last batch was taken.
    level: usize,
    /// How many states there were when the floor last rose.
    states_before: usize,
    /// Whether the start has a lower bound. Without one, equal keys are equal costs.
    is_informed: bool,
    ranked: Vec<(u64, u32)>,
    max_cost: u64,
    cut_off: bool,
}

impl Open {
    /// Queues a state that is new, or reached more cheaply than before.
    #[inline(always)]
    fn relax<S>(
        &mut self,
        store: &mut Store<S, Way, true>,
        seen: Seen,
        way: Way,
        rules: &impl Rules<S>,
    ) {
        let at = match seen {
            Seen::New(at) => at,
            Seen::Old(at) if way.cost < store.links[at].cost => {
                store.links[at] = way;
                at
            }
            Seen::Old(_) => return,
        };
        let bound = rules.lower_bound(&store.states[at]);
        let key = way.cost.saturating_add(bound);
        if bound == DEAD_END || key > self.max_cost {
            self.cut_off |= bound != DEAD_END;
        } else if key < self.queue.floor() {
            self.queue_early(way.cost, at);
        } else {
            self.level += usize::from(key == self.queue.floor());
            self.queue.push(key, at as u32);
        }
    }

    #[cold]
    fn queue_early(&mut self, cost: u64, at: usize) {
        self.early.push(Reverse((cost, at as u32)));
    }
}

/// The engine behind [`Search::astar`], with its memory. See [`Search::run`].
#[derive(Clone, Debug)]
pub struct Astar<S> {
    pub(super) store: Store<S, Way, true>,
    open: Open,
    width: Width,
    /// The states last taken, with their costs then. Of these `count`, the caller has been shown
    /// the first `shown`, and the first `expanded` are expanded.
    taken: [(u32, u64); SOURCES],
    count: usize,
    shown: usize,
    expanded: usize,
    batch: Batch<S, Way>,
    is_bounded: bool,
    /// States reached at a cost that overflows, with their parents. They wait for all others.
    overflowed: Vec<(S, u32)>,
    /// Whether every route that fits has been tried.
    beyond_u64: bool,
    goal: Option<usize>,
}

impl<S> Astar<S> {
    /// An engine that holds no memory yet.
    #[inline]
    #[must_use]
    pub fn new() -> Self {
        Self {
            store: Store::default(),
            open: Open::default(),
            width: Width::default(),
            taken: [(0, 0); SOURCES],
            count: 0,
            shown: 0,
            expanded: 0,
            batch: Batch::default(),
            is_bounded: false,
            overflowed: Vec::new(),
            beyond_u64: false,
            goal: None,
        }
    }

    /// No state still to be taken lies on a route cheaper than this.
    pub(super) fn floor(&self) -> u64 {
        self.open.queue.floor()
    }

    pub(super) fn is_beyond_u64(&self) -> bool {
        self.beyond_u64
    }

    /// Leaves the state last shown unexpanded, and from now on drops every dearer route.
    pub(super) fn end_here(&mut self) {
        (self.open.max_cost, self.is_bounded) = (self.taken[self.shown - 1].1, true);
        self.overflowed.clear();
        self.taken.copy_within(self.shown.., self.shown - 1);
        (self.shown, self.count) = (self.shown - 1, self.count - 1);
    }

    fn queue_bytes(&self) -> usize {
        self.open.queue.bytes()
            + (self.open.early.capacity() + self.open.ranked.capacity()) * size_of::<(u64, u32)>()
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
        self.store.reset(search.first_slot(rules));
        self.open.queue.reset();
        self.open.early.clear();
        self.overflowed.clear();
        (self.open.max_cost, self.is_bounded) =
            (search.max_cost.unwrap_or(u64::MAX), search.max_cost.is_some());
        (self.count, self.shown, self.expanded, self.width) = (0, 0, 0, Width::default());
        (self.beyond_u64, self.goal, self.open.cut_off) = (false, None, false);
        self.open.states_before = 0;
        self.open.is_informed = search.starts().any(|start| rules.lower_bound(start) > 0);
        for start in search.starts() {
            self.offer(start.clone(), Way::new(0, NONE), rules);
        }
    }

    #[inline(always)]
    fn offer(&mut self, state: S, way: Way, rules: &impl Rules<S>) {
        let seen = self.store.visit(state, way, rules);
        self.open.relax(&mut self.store, seen, way, rules);
    }

    /// Takes the next few waiting states of equal key. `None` if there are none.
    #[inline(always)]
    fn take(&mut self, rules: &impl Rules<S>) -> Option<()> {
        self.width.adapt(self.count, std::mem::take(&mut self.open.level));
        (self.count, self.shown, self.expanded) = (0, 0, 0);
        if self.open.queue.is_floor_empty() && self.open.early.is_empty() {
            self.rank_next_key();
        }
        while self.count == 0 {
            let (links, taken, mut count) = (&mut self.store.links[..], &mut self.taken, 0);
            // A state that was queued again more cheaply has been taken already, and is not counted.
            let mut take = identity(
                #[inline(always)]
                |at: u32| {
                    let way = &mut links[at as usize];
                    taken[count % SOURCES] = (at, way.cost);
                    count += usize::from(!way.is_taken());
                    way.from |= Way::TAKEN;
                },
            );
            if let Some(Reverse((_, at))) = self.open.early.pop() {
                take(at);
            } else if self.open.queue.pop_some(self.width.get(), take).is_none() {
                self.offer_overflowed(rules)?;
            }
            self.count = count;
        }
        Some(())
    }

    /// Where states multiply with each key, the last key is most of the search, and it ends sooner
    /// if the states that have come furthest go first. Elsewhere sorting would not pay.
    #[inline(always)]
    fn rank_next_key(&mut self) {
        let (states, links, open) = (&self.store.states, &self.store.links, &mut self.open);
        if states.len() > 2 * std::mem::replace(&mut open.states_before, states.len()) + 32
            && open.is_informed
        {
            open.queue.rank_least(&mut open.ranked, |at| links[at as usize].cost);
        }
    }

    #[cold]
    fn offer_overflowed(&mut self, rules: &impl Rules<S>) -> Option<()> {
        self.overflowed.first()?;
        self.beyond_u64 = true;
        for (state, parent) in std::mem::take(&mut self.overflowed) {
            self.offer(state, Way::new(u64::MAX, parent), rules);
        }
        Some(())
    }

    /// Expands states, best first, until one is `wanted` or none is left. `wanted` also gets the
    /// floor, and sees each state once, before it is expanded.
    #[inline]
    pub(super) fn seek(
        &mut self,
        rules: &impl Rules<S>,
        slice: &mut Slice,
        wanted: impl Fn(&S, u64) -> bool,
    ) -> Result<Poll<Option<usize>>, SearchError> {
        loop {
            if self.expanded == self.count && self.take(rules).is_none() {
                return Ok(Poll::Ready(None));
            }
            let is_wanted =
                |&(at, _): &(u32, u64)| wanted(&self.store.states[at as usize], self.floor());
            if let Some(place) = self.taken[self.shown..self.count].iter().position(is_wanted) {
                self.shown += place + 1;
                return Ok(Poll::Ready(Some(self.taken[self.shown - 1].0 as usize)));
            }
            self.shown = self.count;
            if slice.left == 0 {
                return Ok(Poll::Pending);
            }
            slice.afford(self.store.bytes() + self.queue_bytes())?;
            if self.store.room() == 0
                && !slice.holding(self.queue_bytes(), |slice| self.store.upkeep(slice, rules))?
            {
                return Ok(Poll::Pending);
            }
            let expanded =
                self.expand(slice.left.min((self.count - self.expanded) as u64) as usize, rules);
            (self.expanded, slice.left) = (self.expanded + expanded, slice.left - expanded as u64);
        }
    }

    /// Expands up to `most` of the states taken, and tells how many.
    #[inline(always)]
    fn expand(&mut self, most: usize, rules: &impl Rules<S>) -> usize {
        if !is_plain::<S>() || most >= FEW {
            let store = &self.store;
            let states = &store.states[..];
            let sources = self.taken[self.expanded..][..most]
                .iter()
                .map(move |&(at, cost)| Some((&states[at as usize], Way::new(cost, at))));
            let extended = |way: Way, step: u64| Way { cost: way.cost.saturating_add(step), ..way };
            let expanded = store.gather(&mut self.batch, rules, sources, extended);
            // A batch that touches the bound, or the end of `u64`, is done again one by one.
            if self.batch.links().iter().all(|way| way.cost() < self.open.max_cost) {
                let beats = |old: Way, new: Way| old.cost <= new.cost;
                self.store.visit_batch(
                    &mut self.batch,
                    rules,
                    beats,
                    #[inline(always)]
                    |store, seen, way| self.open.relax(store, seen, way, rules),
                );
                return expanded;
            }
            (self.expanded..self.expanded + expanded)
                .for_each(|place| self.expand_one(place, rules));
            return expanded;
        }
        self.expand_one(self.expanded, rules);
        1
    }

    #[inline(never)]
    fn expand_one(&mut self, place: usize, rules: &impl Rules<S>) {
        let (at, so_far) = self.taken[place];
        rules.expand(
            &self.store.states[at as usize].clone(),
            None,
            #[inline(always)]
            |_, next, step| {
                let cost = match so_far.checked_add(step) {
                    Some(cost) if cost <= self.open.max_cost => cost,
                    _ if self.is_bounded => return self.open.cut_off = true,
                    _ if self.beyond_u64 => u64::MAX,
                    _ => return self.overflowed.push((next, at)),
                };
                self.offer(next, Way::new(cost, at), rules);
            },
        );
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
        if self.goal.is_none() {
            let Poll::Ready(goal) =
                self.seek(&search.rules, slice, |state, _| search.rules.is_goal(state))?
            else {
                return Ok(Poll::Pending);
            };
            self.goal = goal;
        }
        Ok(Poll::Ready(self.goal.is_some()))
    }

    fn release(&mut self) {
        *self = Self::new();
    }

    fn best_route(&self, search: &Search<R, S>) -> Outcome<S, R::Move> {
        let end =
            self.goal.or_else(|| self.store.nearest(|_, state| search.rules.lower_bound(state)));
        end.map(|end| Solution::trace(&search.rules, self.store.route_to(end))).transpose()
    }

    fn stats(&self) -> Stats {
        let (states, memory) = (self.store.len(), self.store.bytes() + self.queue_bytes());
        Stats { expansions: 0, states, memory, reached: self.floor(), cut_off: self.open.cut_off }
    }
}
