//! The successors of many states, made before any is stored.
//!
//! Whether a move is legal and whether its result is new are the two branches that a processor
//! cannot guess, and they cost more than all the rest of a search. For states that are cheap to copy,
//! neither is taken: each candidate is written to the next free place, and only then is the count
//! raised, by one or by nothing.

use std::hash::Hash;
use std::hint::black_box;

use super::index::place_among;
use super::link::{Link, Stored};
use super::mark::Mark;
use super::recent::{is_fresh, keeps_recent};
use crate::rules::{Flow, Rules, is_chosen_without_branch, is_plain, rarely};

/// The places kept ready for plain states. A batch ends once half are filled.
pub(super) const PLACES: usize = 256;
const CHUNK: usize = 16;

/// An engine's choice of the stored states to expand. A copy remembers how far it had got.
pub(super) trait Sources<L>: Copy {
    /// Takes on more states, if these are used up. That stands even if the next one's expansion is cut short.
    #[inline(always)]
    fn refill<S>(&mut self, _states: &[S], _rules: &impl Rules<S>) {}

    /// The number of the next one. `marks` is the array of slots, or empty.
    fn next<S, M: Mark>(
        &mut self,
        stored: Stored<'_, S, L>,
        marks: &[M],
        rules: &impl Rules<S>,
    ) -> Option<usize>;
}

/// What a batch may hold.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// It ends after about this many states.
    pub states: usize,
    /// It ends before a source with a successor that costs this much.
    pub cost: u64,
}

#[derive(Debug)]
struct Places<S, L> {
    states: [S; PLACES],
    links: [L; PLACES],
}

/// Plain states are the first `len` of `places`. Others fill the two vectors.
#[derive(Debug)]
pub(super) struct Batch<S, L> {
    places: Option<Box<Places<S, L>>>,
    len: usize,
    states: Vec<S>,
    links: Vec<L>,
}

impl<S, L> Default for Batch<S, L> {
    #[inline]
    fn default() -> Self {
        Self { places: None, len: 0, states: Vec::new(), links: Vec::new() }
    }
}

/// A batch holds nothing between expansions, and places for large states might not fit on the stack.
impl<S, L> Clone for Batch<S, L> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<S: Clone, L: Link> Places<S, L> {
    #[cold]
    #[inline(never)]
    fn new(filler: &S) -> Box<Self> {
        Box::new(Self { states: std::array::repeat(filler.clone()), links: [L::default(); PLACES] })
    }
}

impl<S: Clone + Eq, L: Link> Batch<S, L> {
    #[inline(always)]
    pub fn get(&self) -> Stored<'_, S, L> {
        match &self.places {
            Some(places) if is_plain::<S>() => {
                Stored::new(&places.states[..self.len], &places.links)
            }
            _ => Stored::new(&self.states, &self.links),
        }
    }

    /// Makes the plain successors that win their slots in `marks`, and marks them.
    ///
    /// It stops before a source that is beyond a batch, though some of its successors may be in this
    /// one.
    #[inline(always)]
    pub fn contest<M: Mark>(
        &mut self,
        rules: &impl Rules<S>,
        stored: Stored<'_, S, L>,
        sources: &mut impl Sources<L>,
        limits: Limits,
        marks: &mut [M],
    ) {
        let places = self.places.get_or_insert_with(|| Places::new(&stored.states[0]));
        self.len = contest(rules, stored, sources, limits, marks, places);
    }

    /// Makes all the successors, known or not. If the rules are `STILL`, it drops those that only lead
    /// back to their source's parent: most puzzles can undo a move, and comparing is cheaper than hashing.
    /// It drops those among the [`recent`](super::recent) states too.
    ///
    /// It stops before a source that is beyond a batch.
    #[inline(always)]
    pub fn gather<M: Mark, const STILL: bool>(
        &mut self,
        rules: &impl Rules<S>,
        stored: Stored<'_, S, L>,
        sources: &mut impl Sources<L>,
        limits: Limits,
        recent: &mut [S],
    ) where
        S: Hash,
    {
        let undone = move |link: L| stored.states.get(link.parent() as usize).filter(|_| STILL);
        if is_plain::<S>() {
            let places = self.places.get_or_insert_with(|| Places::new(&stored.states[0]));
            self.len =
                fill::<_, _, M, STILL>(rules, stored, sources, limits, undone, recent, places);
            return;
        }
        self.states.clear();
        self.links.clear();
        while self.states.len() < limits.states.min(PLACES / 2) {
            let (before, len) = (*sources, self.states.len());
            let Some(at) = sources.next::<S, M>(stored, &[], rules) else { break };
            let link = stored.links[at];
            // Comparing a large state that has just been written stalls, which only sparing the heap repays.
            let undone = undone(link).filter(|_| std::mem::needs_drop::<S>());
            let flow = rules.attempt::<false>(
                &stored.states[at],
                None,
                #[inline(always)]
                |_, next, step, _| {
                    let link = onward(link, at, step, limits.cost)?;
                    if Some(&next) != undone {
                        self.states.push(next);
                        self.links.push(link);
                    }
                    Flow::Continue(())
                },
            );
            if flow.is_break() {
                self.states.truncate(len);
                *sources = before;
                break;
            }
        }
    }

    /// Moves the states to the ends of these vectors.
    #[inline(always)]
    pub fn append_to(&mut self, states: &mut Vec<S>, links: &mut Vec<L>) {
        let Some(places) = self.places.as_ref().filter(|_| is_plain::<S>()) else {
            links.extend_from_slice(&self.links[..self.states.len()]);
            return states.append(&mut self.states);
        };
        // Most batches are short. Copying a fixed number and cutting back takes no call and no guess.
        let end = states.len() + self.len;
        let chunks =
            places.states.as_chunks::<CHUNK>().0.iter().zip(places.links.as_chunks::<CHUNK>().0);
        for chunk in chunks.take(self.len.div_ceil(CHUNK)) {
            states.extend_from_slice(chunk.0);
            links.extend_from_slice(chunk.1);
        }
        states.truncate(end);
        links.truncate(end);
        self.len = 0;
    }

    /// Hands over each state with its place.
    #[inline(always)]
    pub fn drain(&mut self, mut take: impl FnMut(usize, S, L)) {
        if is_plain::<S>() {
            let Stored { states, links } = self.get();
            for (place, (state, &link)) in states.iter().zip(links).enumerate() {
                take(place, state.clone(), link);
            }
            self.len = 0;
        } else {
            for (place, (state, &link)) in self.states.drain(..).zip(&self.links).enumerate() {
                take(place, state, link);
            }
        }
    }
}

/// The link of a successor, unless it costs `limit` or more.
#[inline(always)]
pub(super) fn onward<L: Link>(link: L, at: usize, step: u64, limit: u64) -> Flow<L> {
    match link.cost().checked_add(step) {
        _ if !L::HAS_COST => Flow::Continue(link.onward(at, step)),
        Some(cost) if cost < limit => Flow::Continue(link.onward(at, step)),
        _ => rarely(Flow::Break(())),
    }
}

/// The loop behind [`Batch::contest`]. As arguments of its own, what it writes is known to overlap
/// nothing that it reads.
#[inline(never)]
fn contest<S: Clone, L: Link, M: Mark>(
    rules: &impl Rules<S>,
    stored: Stored<'_, S, L>,
    sources: &mut impl Sources<L>,
    limits: Limits,
    marks: &mut [M],
    places: &mut Places<S, L>,
) -> usize {
    let stored = Stored::new(stored.states, stored.links);
    let (most, limit) = (limits.states.min(PLACES / 2), limits.cost.min(M::COSTS));
    let (mut rest, mut len, never) = (*sources, 0, black_box(usize::MAX));
    // Asking once here lets the compiler keep in registers what slots need of the world.
    if place_among(marks.len(), stored.states.last().and_then(|last| rules.slot(last))).is_none() {
        return rarely(0);
    }
    loop {
        *sources = rest;
        if len >= most {
            return rarely(len);
        }
        let Some(at) = rest.next(stored, marks, rules) else { break rarely(()) };
        let (state, link) = (stored.states[at].clone(), stored.links[at]);
        // What a move costs can be asked only of a legal one, so here that branch stays.
        let flow = rules.attempt::<false>(
            &state,
            None,
            #[inline(always)]
            |_, next, step, _| {
                let link = onward(link, at, step, limit)?;
                let Some(place) = place_among(marks.len(), rules.slot(&next)) else {
                    return rarely(Flow::Break(()));
                };
                if len >= PLACES {
                    return rarely(Flow::Break(()));
                }
                let wins = marks[place].raise(M::of(stored.states.len() + len, link.cost()));
                (places.states[len], places.links[len]) = (next, link);
                len += usize::from(wins);
                Flow::Continue(())
            },
        );
        if flow.is_break() {
            return rarely(len);
        }
        keep_branch_free(at, never);
    }
    *sources = rest;
    len
}

/// The loop behind [`Batch::gather`] for plain states.
#[inline(never)]
fn fill<'a, S: Clone + Eq + Hash, L: Link, M: Mark, const STILL: bool>(
    rules: &impl Rules<S>,
    stored: Stored<'a, S, L>,
    sources: &mut impl Sources<L>,
    limits: Limits,
    undone: impl Fn(L) -> Option<&'a S>,
    recent: &mut [S],
    places: &mut Places<S, L>,
) -> usize {
    let stored = Stored::new(stored.states, stored.links);
    let (mut rest, mut len, never) = (*sources, 0, black_box(usize::MAX));
    let mut expanded = 0;
    loop {
        *sources = rest;
        if len >= limits.states.min(PLACES / 2) {
            return rarely(len);
        }
        let Some(at) = rest.next::<S, M>(stored, &[], rules) else { break rarely(()) };
        let (link, mut end) = (stored.links[at], len);
        // Among many successors, dropping one does not repay comparing them all.
        let undone =
            undone(link).filter(|_| is_chosen_without_branch::<S>() || len <= 6 * expanded);
        expanded += 1;
        if let Some(undone) = undone.filter(|_| keeps_recent::<S, L>()) {
            is_fresh(recent, undone, true);
        }
        // Where the user's iterator is not inlined, what is moved in here stays in registers.
        let (met, places, count) = (&mut *recent, &mut *places, &mut end);
        let flow = rules.attempt::<true>(
            &stored.states[at],
            None,
            #[inline(always)]
            move |_, next, step, is_legal| {
                let (link, end) = (onward(link, at, step, limits.cost)?, *count);
                if end >= PLACES {
                    return rarely(Flow::Break(()));
                }
                let may_be_new = match keeps_recent::<S, L>() {
                    // An illegal move gives the source, which is stored, but only at its own tick.
                    true => is_fresh(met, &next, is_legal | STILL),
                    false => Some(&next) != undone,
                };
                (places.states[end], places.links[end]) = (next, link);
                *count = end + usize::from(is_legal & may_be_new);
                Flow::Continue(())
            },
        );
        if flow.is_break() {
            // This source's successors have been met, but stay out of the batch.
            recent.fill(stored.states[stored.states.len() - 1].clone());
            return rarely(len);
        }
        len = end;
        keep_branch_free(at, never);
    }
    *sources = rest;
    len
}

/// A loop that never runs. In an innermost loop, the x86 compiler turns conditional moves back into
/// branches, which doubles the time of a search. A loop that holds this one is not innermost.
#[inline(always)]
pub(crate) fn keep_branch_free(mut number: usize, never: usize) {
    while number >= never {
        number = number.wrapping_mul(3);
    }
}
