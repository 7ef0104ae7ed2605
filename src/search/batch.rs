//! The successors of many states, made before any is looked up.
//!
//! Whether a move is legal and whether its result is new are the two branches that a processor
//! cannot guess, and they cost more than all the rest of a search. For states that are cheap to copy,
//! neither is taken: each candidate is written to the next free place, and only then is the count
//! raised, by one or by nothing.

use std::hint::select_unpredictable;

use crate::rules::Rules;

/// The most states to expand into one batch.
pub(super) const SOURCES: usize = 32;
/// Fewer states than this are quicker expanded one by one.
pub(super) const FEW: usize = 3;
/// The places kept ready for plain states. A batch ends once half are filled.
const PLACES: usize = 256;

/// Whether copying a state costs less than a wrong guess.
#[inline(always)]
pub(super) const fn is_plain<S>() -> bool {
    !std::mem::needs_drop::<S>() && size_of::<S>() <= 16
}

/// The batch is the first `len` of both vectors. With plain states, they keep their length.
#[derive(Clone, Debug)]
pub(super) struct Batch<S, L> {
    states: Vec<S>,
    links: Vec<L>,
    len: usize,
}

impl<S, L> Default for Batch<S, L> {
    #[inline]
    fn default() -> Self {
        Self { states: Vec::new(), links: Vec::new(), len: 0 }
    }
}

impl<S: Clone + Eq, L: Copy + Default> Batch<S, L> {
    #[inline]
    pub fn states(&self) -> &[S] {
        &self.states[..self.len]
    }

    #[inline]
    pub fn links(&self) -> &[L] {
        &self.links[..self.len]
    }

    /// Makes about `most` successors from the first few `sources`, and tells from how many.
    ///
    /// A source's label and a move's cost make the successor's link. `undone` gives the state that a
    /// source was reached from, if that is worth dropping here: most puzzles can undo a move, and
    /// one comparison is cheaper than hashing.
    #[inline(always)]
    pub fn gather<'a, T: Copy>(
        &mut self,
        rules: &impl Rules<S>,
        sources: impl Iterator<Item = Option<(&'a S, T)>> + Clone,
        most: usize,
        link: impl Fn(T, u64) -> L,
        undone: impl Fn(T) -> Option<&'a S>,
    ) -> usize
    where
        S: 'a,
    {
        let most = most.min(PLACES / 2);
        self.len = 0;
        if is_plain::<S>() {
            if self.states.len() < PLACES {
                let Some((filler, _)) = sources.clone().flatten().next() else {
                    return sources.count();
                };
                self.states.resize(PLACES, filler.clone());
                self.links.resize(PLACES, L::default());
            }
            let (states, links) =
                (&mut self.states.as_chunks_mut().0[0], &mut self.links.as_chunks_mut().0[0]);
            let expanded;
            (expanded, self.len) =
                fill(rules, sources.clone(), most, (&link, &undone), states, links);
            if expanded > 0 {
                return expanded;
            }
        }
        self.states.clear();
        self.links.clear();
        let mut expanded = 0;
        for source in sources {
            if let Some((state, label)) = source {
                let undone = undone(label);
                rules.expand(
                    state,
                    None,
                    #[inline(always)]
                    |_, next, cost| {
                        if Some(&next) != undone {
                            self.states.push(next);
                            self.links.push(link(label, cost));
                        }
                    },
                );
            }
            expanded += 1;
            if self.states.len() >= most {
                break;
            }
        }
        self.len = self.states.len();
        expanded
    }

    /// Keeps the plain states that `keep` wants. If it cannot tell
    /// for one, that and the rest stay. Returns how many were kept before that.
    #[inline(always)]
    pub fn sift(
        &mut self,
        array: &mut [u32],
        keep: impl Fn(&mut [u32], &S, L) -> Option<bool>,
    ) -> usize {
        let (Some(states), Some(links), true) =
            (self.states.first_chunk_mut(), self.links.first_chunk_mut(), self.len <= PLACES)
        else {
            return 0;
        };
        let (kept, sifted) = sift(states, links, self.len, array, keep);
        self.remove(kept, sifted - kept);
        kept
    }

    #[inline(always)]
    fn remove(&mut self, from: usize, count: usize) {
        if from + count < self.len {
            self.states[from..self.len].rotate_left(count);
            self.links[from..self.len].rotate_left(count);
        }
        self.len -= count;
    }

    /// Moves the first `count` plain states to the ends of these vectors.
    #[inline(always)]
    pub fn move_front(&mut self, count: usize, states: &mut Vec<S>, links: &mut Vec<L>) {
        states.extend_from_slice(&self.states[..count]);
        links.extend_from_slice(&self.links[..count]);
        self.remove(0, count);
    }

    /// Hands over each state with its place.
    #[inline(always)]
    pub fn drain(&mut self, mut take: impl FnMut(usize, S, L)) {
        let len = std::mem::take(&mut self.len);
        let links = self.links[..len].iter().copied().enumerate();
        if is_plain::<S>() {
            for ((place, link), state) in links.zip(&self.states[..len]) {
                take(place, state.clone(), link);
            }
        } else {
            for ((place, link), state) in links.zip(self.states.drain(..)) {
                take(place, state, link);
            }
        }
    }
}

/// Returns how many sources it expanded, and how many successors they have. It stops before a source
/// whose successors do not fit.
#[inline(never)]
fn fill<'a, S: Clone + Eq + 'a, T: Copy, L>(
    rules: &impl Rules<S>,
    sources: impl Iterator<Item = Option<(&'a S, T)>>,
    most: usize,
    (link, undone): (impl Fn(T, u64) -> L, impl Fn(T) -> Option<&'a S>),
    states: &mut [S; PLACES],
    links: &mut [L; PLACES],
) -> (usize, usize) {
    let (mut expanded, mut filled) = (0, 0);
    for source in sources {
        let mut end = filled;
        if let Some((state, label)) = source {
            let undone = undone(label);
            rules.attempt(
                state,
                None,
                #[inline(always)]
                |step| {
                    let (is_legal, place) = (step.is_some(), end.min(PLACES - 1));
                    let (next, cost) = step.map_or((None, 0), |(_, next, cost)| (Some(next), cost));
                    // The hint stops the compiler from bringing the branch back. On a larger state it
                    // would copy the padding too, at more cost than it saves.
                    let next = if size_of::<S>() <= 8 {
                        select_unpredictable(is_legal, next, Some(state.clone()))
                    } else {
                        next
                    };
                    let next = next.unwrap_or_else(|| state.clone());
                    end += usize::from(is_legal & (Some(&next) != undone));
                    (states[place], links[place]) = (next, link(label, cost));
                },
            );
        }
        if end >= most {
            return if end < PLACES { (expanded + 1, end) } else { (expanded, filled) };
        }
        (expanded, filled) = (expanded + 1, end);
    }
    (expanded, filled)
}

/// Returns how many it kept, and how many it went through.
#[inline(never)]
fn sift<S: Clone, L: Copy>(
    states: &mut [S; PLACES],
    links: &mut [L; PLACES],
    len: usize,
    array: &mut [u32],
    keep: impl Fn(&mut [u32], &S, L) -> Option<bool>,
) -> (usize, usize) {
    // Two loops, so that no read of the array waits to learn where an earlier state is written.
    let (mut flags, mut sifted) = ([false; PLACES], 0);
    while sifted < len.min(PLACES)
        && let Some(keep) = keep(array, &states[sifted], links[sifted])
    {
        (flags[sifted], sifted) = (keep, sifted + 1);
    }
    let mut kept = 0;
    for place in 0..sifted {
        (states[kept % PLACES], links[kept % PLACES]) = (states[place].clone(), links[place]);
        kept += usize::from(flags[place]);
    }
    (kept, sifted)
}
