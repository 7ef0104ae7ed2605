//! The visited states, in the order they were found. One vector is the queue, the parent table and,
//! with its [`Index`], the set.
//!
//! Growing happens in [`Store::upkeep`], between expansions, where it can be refused, cut into
//! slices and resumed.

mod expand;

use std::hash::Hash;

use super::hashed::claim;
use super::heap::HeapEstimate;
use super::index::{Index, place_among};
use super::link::{Link, SIBLING, Stored, Way};
use super::mark::Mark;
use super::screen::Screen;
use super::{FIRST_BYTES, NONE, SearchError, Slice};
use crate::rules::{Cycle, Rules, Slot};

/// The most states that one search can hold.
pub(super) const MAX_STATES: usize = 1 << 30;
/// How many states one call of `upkeep` indexes.
const UPKEEP_STATES: usize = 1 << 13;
/// Allocators copy a block of up to about this size to grow it. A larger one has pages of its own.
const COPIED_BYTES: usize = 30 << 20;

/// Whether a state was stored just now, with its number.
pub(super) enum Found {
    New(usize),
    /// The number means nothing if the store's marks hold none.
    Old(usize),
}

#[derive(Clone, Debug)]
pub(super) struct Store<S, L, M> {
    pub states: Vec<S>,
    pub links: Vec<L>,
    pub index: Index<M>,
    /// At this many states, `upkeep` is due.
    due: usize,
    heap: HeapEstimate,
    hashes: Vec<u64>,
    /// Whether the last hashed batch held many new states and many known ones.
    is_mixed: bool,
    /// Whether the last state may have had more successors than a batch can hold, or enough for the screen.
    is_wide: bool,
    /// The places of the [`recent`](super::recent) states.
    recent: Vec<S>,
    screen: Screen<S>,
}

impl<S, L, M> Default for Store<S, L, M> {
    #[inline]
    fn default() -> Self {
        Self {
            states: Vec::new(),
            links: Vec::new(),
            index: Index::default(),
            due: 0,
            heap: HeapEstimate::default(),
            hashes: Vec::new(),
            is_mixed: true,
            is_wide: false,
            recent: Vec::new(),
            screen: Screen::default(),
        }
    }
}

impl<S, L, M: Mark> Store<S, L, M> {
    #[inline]
    pub fn len(&self) -> usize {
        self.states.len()
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        (self.states.capacity() + self.recent.capacity()) * size_of::<S>()
            + self.links.capacity() * size_of::<L>()
            + self.index.bytes()
            + self.screen.bytes()
            + self.heap.bytes
    }

    /// How many more states may come before [`Self::upkeep`] is due.
    #[inline]
    pub fn room(&self) -> usize {
        self.due.saturating_sub(self.len())
    }
}

impl<S: Clone + Eq + Hash, L: Link, M: Mark> Store<S, L, M> {
    /// Empties the store but keeps its memory. `slot` is that of a typical state.
    #[inline]
    pub fn reset(&mut self, slot: Option<Slot>) {
        self.reset_for(slot, Cycle::every(1));
    }

    /// As [`Self::reset`], for a world that changes.
    #[inline]
    pub fn reset_for(&mut self, slot: Option<Slot>, cycle: Cycle) {
        self.clear(slot, cycle);
        let room = (FIRST_BYTES / size_of::<S>().max(size_of::<L>())).clamp(1, 120);
        self.states.reserve(room);
        self.links.reserve(room);
        self.due = if std::mem::needs_drop::<S>() { 2 } else { room - room / 4 };
    }

    /// As [`Self::reset_for`], but it makes no room until [`Self::upkeep`].
    #[inline]
    pub fn clear(&mut self, slot: Option<Slot>, cycle: Cycle) {
        self.states.clear();
        self.links.clear();
        self.recent.clear();
        self.screen.clear();
        self.index.reset(slot, cycle);
        (self.heap, self.due) = (HeapEstimate::default(), 0);
    }

    /// Starts the layer of a folded tick.
    #[inline]
    pub fn start_layer(&mut self, tick: u64, rules: &impl Rules<S>) {
        self.index.start_layer(tick, &self.states, rules);
        self.recent.clear();
    }

    /// Adds a state unless it is there already, by a way that is no dearer.
    #[inline(always)]
    pub fn visit(&mut self, state: S, link: L, rules: &impl Rules<S>) -> Found {
        let marks = self.index.page_mut();
        let Some(place) = place_among(marks.len(), rules.slot(&state)) else {
            return self.visit_aside(state, link, rules);
        };
        let (old, mark) = (marks[place], M::of(self.states.len(), link.cost()));
        debug_assert!(
            old.number().is_none_or(|old| self.states[old] == state),
            "two different states have the same slot"
        );
        match link.is_beyond(M::COSTS) {
            true if old == M::default() => self.visit_aside(state, link, rules),
            false if marks[place].raise(mark) => self.push(state, link),
            _ => Found::Old(old.number().unwrap_or(0)),
        }
    }

    /// As [`Self::visit`], with hashing inlined too, for a caller that is in no inner loop.
    #[inline(always)]
    pub fn visit_inlined(&mut self, state: &S, link: L, rules: &impl Rules<S>) -> Found {
        if self.index.dense || self.index.is_bare() {
            return self.visit(state.clone(), link, rules);
        }
        self.visit_hashed(self.index.hash(state, rules), state.clone(), link, rules)
    }

    /// Hashing stays out of line here, or it would crowd the inner loops that call [`Self::visit`].
    #[inline(never)]
    fn visit_table(&mut self, state: S, link: L, rules: &impl Rules<S>) -> Found {
        self.visit_hashed(self.index.hash(&state, rules), state, link, rules)
    }

    #[inline(always)]
    fn visit_aside(&mut self, state: S, link: L, rules: &impl Rules<S>) -> Found {
        if !self.index.is_unindexed(&self.states) {
            return self.visit_table(state, link, rules);
        }
        match self.index.scan(&state, &self.states) {
            Some(old) if link.cost() >= self.links[old].cost() => return Found::Old(old),
            Some(old) => self.links[old].beat(),
            None => {}
        }
        self.push(state, link)
    }

    #[inline(always)]
    fn visit_hashed(&mut self, hash: u64, state: S, link: L, rules: &impl Rules<S>) -> Found {
        if self.index.is_crowded(self.len()) {
            self.index.grow_at_once(Stored::new(&self.states, &self.links), rules);
            self.due = self.due.min(self.index.comfortable_until());
        }
        let entry = self.index.probe(hash, &state, &self.states, rules);
        match claim(&mut self.index.table.buckets_mut(), entry, hash, link, &mut self.links) {
            Ok(()) => self.push(state, link),
            Err(old) => Found::Old(old),
        }
    }

    #[inline(always)]
    fn push(&mut self, state: S, link: L) -> Found {
        self.states.push(state);
        self.links.push(link);
        Found::New(self.len() - 1)
    }

    #[inline(always)]
    pub fn stored(&self) -> Stored<'_, S, L> {
        Stored::new(&self.states, &self.links)
    }

    /// Whether a cheaper way to this state has been stored.
    #[inline(always)]
    pub fn is_beaten(&self, at: usize, rules: &impl Rules<S>) -> bool {
        self.stored().is_beaten(at, self.index.page(), rules)
    }

    /// Whether a state is stored, in a store without costs whose index is whole.
    #[inline(always)]
    pub fn contains(&self, state: &S, rules: &impl Rules<S>) -> bool {
        let marks = self.index.page();
        match place_among(marks.len(), rules.slot(state)) {
            Some(place) if !cfg!(debug_assertions) => marks[place] != M::default(),
            _ => self.find(state, rules).is_some(),
        }
    }

    /// The number of a state, by its best way. The store's marks must hold numbers.
    #[inline]
    pub fn find(&self, state: &S, rules: &impl Rules<S>) -> Option<usize> {
        let index = &self.index;
        if !index.is_whole() {
            return self.states.iter().rposition(|old| old == state);
        }
        let marks = index.page();
        match place_among(marks.len(), rules.slot(state)).and_then(|place| marks[place].number()) {
            Some(old) => (self.states[old] == *state).then_some(old),
            None if index.table.size() == 0 && index.dense => None,
            None if index.table.size() == 0 => index.scan(state, &self.states),
            None => {
                Some(index.probe(index.hash(state, rules), state, &self.states, rules).ok()?.number)
            }
        }
    }

    /// The states from a start to this one.
    pub fn route_to(&self, end: usize) -> Vec<S> {
        let parent = |&at: &usize| {
            let mut parents = self.links[..=at].iter().rev().map(|link| link.parent());
            let parent = parents.find(|&parent| parent != SIBLING)?;
            (parent != NONE).then_some(parent as usize)
        };
        let mut route = Vec::with_capacity((end + 1).min(FIRST_BYTES / size_of::<S>().max(1)));
        route.extend(std::iter::successors(Some(end), parent).map(|at| self.states[at].clone()));
        route.reverse();
        route
    }

    /// The first state with the least `distance`, which is given its number too.
    pub fn nearest<D: Ord>(&self, mut distance: impl FnMut(usize, &S) -> D) -> Option<usize> {
        (0..self.len()).min_by_key(|&number| distance(number, &self.states[number]))
    }

    /// Makes room for more states, if that is due. `false`: not done yet, call again before any
    /// other use.
    #[inline(always)]
    pub fn upkeep(&mut self, slice: &Slice, rules: &impl Rules<S>) -> Result<bool, SearchError> {
        if self.len() < self.due { Ok(true) } else { self.make_room(slice, rules) }
    }

    #[inline(never)]
    fn make_room(&mut self, slice: &Slice, rules: &impl Rules<S>) -> Result<bool, SearchError> {
        if self.index.is_whole() {
            self.heap.count(&self.states);
            let free = slice.memory.saturating_sub(self.bytes() - self.screen.bytes());
            self.screen.keep_within(free, self.states.len());
            slice.afford(self.bytes())?;
            self.grow_vectors(slice)?;
            self.index.grow(&self.states, rules, self.bytes(), slice)?;
        }
        if !self.index.rebuild(UPKEEP_STATES, Stored::new(&self.states, &self.links), rules) {
            return Ok(false);
        }
        // Due a little early, so that the expansion under way still fits.
        let spare = self.spare() - self.spare() / 8;
        self.due = self.index.due(self.len()).min(self.len() + spare.min(self.heap.pace::<S>()));
        Ok(true)
    }

    fn spare(&self) -> usize {
        self.states.capacity().min(self.links.capacity()) - self.len()
    }

    /// A size for the vectors, once the array of slots tells how many states there can be. Growing
    /// eightfold towards that copies little, and room that stays unused is never touched.
    fn leap_beyond(&self, least: usize) -> Option<usize> {
        // With costs, a state may be stored more than once.
        let most = self.index.places() + self.index.places() / if L::HAS_COST { 2 } else { 6 };
        let most = most.min(COPIED_BYTES / size_of::<S>().max(size_of::<L>()));
        let sizes = std::iter::successors(Some(most), |size| Some(size / 8));
        sizes.take_while(|&size| size > least).last()
    }

    fn grow_vectors(&mut self, slice: &Slice) -> Result<(), SearchError> {
        let (len, each) = (self.len(), size_of::<S>() + size_of::<L>());
        if len >= MAX_STATES {
            return Err(SearchError::TooManyStates { limit: MAX_STATES });
        }
        if self.spare() > len / 3 || self.spare() > len / 8 && len > 1000 {
            return Ok(());
        }
        let wish = match len * each {
            ..0x8000 => len * 4 + 64,
            0x8000..0x100_0000 => len,
            _ => len / 3,
        };
        let affordable =
            (self.spare() + (slice.memory - self.bytes()) / each).min(MAX_STATES - len);
        let leap = self.leap_beyond(len + wish / 2).map(|size| size - len);
        let more = leap.filter(|&more| more <= affordable / 4).unwrap_or(wish.min(affordable));
        if more <= (wish / 16).min(MAX_STATES - len - 1) {
            return Err(slice.out_of_memory());
        }
        self.states.try_reserve_exact(more).map_err(|_| slice.out_of_memory())?;
        self.links.try_reserve_exact(more).map_err(|_| slice.out_of_memory())
    }
}

impl<S: Clone + Eq + Hash, M: Mark> Store<S, Way, M> {
    /// The number that each state would have without the beaten ones, which get [`NONE`]. Those on the
    /// route to another survive.
    pub fn survivors(&self, rules: &impl Rules<S>) -> Vec<u32> {
        let mut numbers = vec![NONE; self.len()];
        for at in (0..self.len()).rev() {
            if numbers[at] != NONE || !self.is_beaten(at, rules) {
                numbers[at] = 0;
                if let Some(parent) = numbers.get_mut(self.links[at].parent() as usize) {
                    *parent = 0;
                }
            }
        }
        numbers
            .iter_mut()
            .filter(|number| **number != NONE)
            .zip(0..)
            .for_each(|(number, new)| *number = new);
        numbers
    }

    /// Keeps only the [`Self::survivors`].
    pub fn renumber(&mut self, numbers: &[u32], rules: &impl Rules<S>) {
        let (mut for_states, mut for_links) = (numbers.iter(), numbers.iter());
        self.states.retain(|_| for_states.next() != Some(&NONE));
        self.links.retain(|_| for_links.next() != Some(&NONE));
        for way in &mut self.links {
            *way = way.with_parent(*numbers.get(way.parent() as usize).unwrap_or(&NONE));
        }
        self.screen.renumber(numbers);
        self.index.renumber(Stored::new(&self.states, &self.links), rules);
        (self.heap, self.due) = (HeapEstimate::default(), 0);
    }
}
