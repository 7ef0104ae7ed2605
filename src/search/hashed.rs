//! Adding states to the hash table, a batch at a time or, where there are few, as they are made.
//!
//! Whether a state is new cannot be guessed, but the first look at its bucket nearly always settles
//! it. For small states that look takes no branch, and the rest are probed in full.
//!
//! In a large table, the bucket and then the state that it names are two waits for memory. Both are
//! prefetched, so that the waits overlap the work on earlier states.

use std::convert::identity;
use std::hash::Hash;
use std::hint::black_box;

use prefetch_index::prefetch_index;

use super::batch::{Batch, Limits, Sources, keep_branch_free, onward};
use super::index::Ticks;
use super::link::{Link, Stored};
use super::mark::Mark;
use super::screen::Screen;
use super::table::{AHEAD, Bucket, Buckets, Entry};
use crate::rules::{Flow, Rules, is_plain, rarely};

/// How many states [`add_singly`] handles in one go, counting both sources and successors.
const SINGLES: usize = 64;

/// The page that new states go on. An equal state on another page is not the same.
#[derive(Clone, Copy)]
pub(super) struct Page<'a, const STILL: bool>(pub &'a Ticks);

impl<const STILL: bool> Page<'_, STILL> {
    #[inline(always)]
    fn holds(self, number: usize) -> bool {
        STILL || self.0.is_on_page(number)
    }
}

/// Whether a successor's source was beaten within its own batch. One by one, that source would not
/// have been expanded.
#[inline(always)]
pub(super) fn is_orphan<L: Link>(link: L, links: &[L]) -> bool {
    L::HAS_COST && links[link.parent() as usize].is_beaten()
}

/// Enters the number after those of `links` in the table, where a probe ended. `Err`: the state has
/// as good a way already, under this number.
#[inline(always)]
pub(super) fn claim<L: Link>(
    buckets: &mut Buckets<&mut [Bucket]>,
    probed: Result<Entry, usize>,
    hash: u64,
    link: L,
    links: &mut [L],
) -> Result<(), usize> {
    match probed {
        Err(place) => buckets.put(place, hash, links.len()),
        Ok(old) if L::HAS_COST && link.cost() < links[old.number].cost() => {
            links[old.number].beat();
            buckets.renumber(old, links.len());
        }
        Ok(old) => return Err(old.number),
    }
    Ok(())
}

/// Probes for a state, and tells whether it now has the number after those of `links`.
#[inline(always)]
pub(super) fn enter<S: Eq, L: Link, const STILL: bool>(
    buckets: &mut Buckets<&mut [Bucket]>,
    page: Page<'_, STILL>,
    (state, link, hash): (&S, L, u64),
    states: &[S],
    links: &mut [L],
) -> bool {
    let probed = buckets.find(hash, |number| states[number] == *state && page.holds(number));
    !is_orphan(link, links) && claim(buckets, probed, hash, link, links).is_ok()
}

/// Prefetches the bucket for a distant one of the coming `hashes`, and the likely state for a nearer one.
#[inline(always)]
fn look_ahead<S, L: Link>(
    buckets: &Buckets<&mut [Bucket]>,
    hashes: &[u64],
    states: &[S],
    links: &[L],
) {
    if let Some(&hash) = hashes.get(AHEAD) {
        buckets.prefetch(hash);
    }
    if let Some(&hash) = hashes.get(AHEAD / 3) {
        let number = buckets.glance(hash, 0).number;
        prefetch_index(states, number);
        if L::HAS_COST {
            prefetch_index(links, number);
        }
    }
}

/// Moves the new states of a batch into a store whose table has room for them all. Unless new
/// and known states are `is_mixed`, a branch is easily guessed, and cheaper.
#[inline(always)]
pub(super) fn add_batch<S: Clone + Eq, L: Link, const STILL: bool>(
    buckets: Buckets<&mut [Bucket]>,
    page: Page<'_, STILL>,
    batch: &mut Batch<S, L>,
    hashes: &[u64],
    is_mixed: bool,
    states: &mut Vec<S>,
    links: &mut Vec<L>,
) {
    let add = if buckets.is_large() { add::<S, L, STILL, true> } else { add::<S, L, STILL, false> };
    add(buckets, page, batch, hashes, is_mixed, states, links);
}

/// `IS_LARGE` is a constant, because testing it for each state slows a small search by a twentieth.
#[inline(never)]
fn add<S: Clone + Eq, L: Link, const STILL: bool, const IS_LARGE: bool>(
    mut buckets: Buckets<&mut [Bucket]>,
    page: Page<'_, STILL>,
    batch: &mut Batch<S, L>,
    hashes: &[u64],
    is_mixed: bool,
    states: &mut Vec<S>,
    links: &mut Vec<L>,
) {
    buckets.prefetch_all(hashes.iter().copied().take(if IS_LARGE { AHEAD } else { usize::MAX }));
    if size_of::<S>() <= 64 && is_mixed {
        let known = states.len();
        batch.append_to(states, links);
        let len = sift::<S, L, STILL, IS_LARGE>(buckets, page, hashes, known, states, links);
        states.truncate(len);
        return links.truncate(len);
    }
    batch.drain(
        #[inline(always)]
        |at, state, link| {
            if IS_LARGE {
                look_ahead(&buckets, &hashes[at..], states, links);
            }
            if enter(&mut buckets, page, (&state, link, hashes[at]), states, links) {
                states.push(state);
                links.push(link);
            }
        },
    );
}

/// Moves up the new ones among the states from `known` on, and returns where they end.
#[inline(never)]
fn sift<S: Clone + Eq, L: Link, const STILL: bool, const IS_LARGE: bool>(
    mut buckets: Buckets<&mut [Bucket]>,
    page: Page<'_, STILL>,
    hashes: &[u64],
    known: usize,
    states: &mut [S],
    links: &mut [L],
) -> usize {
    let (links, mut len, never) = (&mut links[..states.len()], known, black_box(usize::MAX));
    for (at, &hash) in (known..states.len()).zip(hashes) {
        if IS_LARGE {
            look_ahead(&buckets, &hashes[at - known..], states, links);
        }
        let (state, link) = (&states[at], links[at]);
        // With no likely match, a state is compared with itself, so that the answer is nearly
        // always the same.
        let glance = buckets.glance(hash, at);
        let is_new = if glance.is_enough
            && states[glance.number] == *state
            && page.holds(glance.number)
            && !(L::HAS_COST && link.cost() < links[glance.number].cost())
            && !is_orphan(link, links)
        {
            buckets.put_if_new(glance, hash, len)
        } else {
            rarely(enter(&mut buckets, page, (state, link, hash), states, &mut links[..len]))
        };
        if is_plain::<S>() {
            states[len] = states[at].clone()
        } else {
            states.swap(len, at)
        }
        links[len] = link;
        len += usize::from(is_new);
        keep_branch_free(at, never);
    }
    len
}

/// Expands a few plain sources with no batch or, if `SCREENED`, one. It returns how many successors the last had.
///
/// It stops before a source that would make more than `limits.states` in all or has a successor that is too
/// dear, though others of its successors may have been stored.
#[inline(never)]
pub(super) fn add_singly<S, L, M, const STILL: bool, const SCREENED: bool>(
    mut buckets: Buckets<&mut [Bucket]>,
    (page, screen): (Page<'_, STILL>, &Screen<S>),
    hash: impl Fn(&S) -> u64,
    rules: &impl Rules<S>,
    sources: &mut impl Sources<L>,
    limits: Limits,
    (states, links): (&mut Vec<S>, &mut Vec<L>),
) -> usize
where
    S: Clone + Eq + Hash,
    L: Link,
    M: Mark,
{
    let (mut rest, mut count, screen) = (*sources, 0, screen.places());
    let mut work = 0;
    while work < if SCREENED { 1 } else { SINGLES } {
        let Some(at) = rest.next::<S, M>(Stored::new(states, links), &[], rules) else { break };
        let (state, link) = (states[at].clone(), links[at]);
        let undone = states.get(link.parent() as usize).unwrap_or(&state).clone();
        let mut visit = identity(
            #[inline(always)]
            |next: S, link: L| {
                if states.len() >= limits.states {
                    return rarely(Flow::Break(()));
                }
                let hash = hash(&next);
                let probed = buckets.find(hash, |at| states[at] == next && page.holds(at));
                if claim(&mut buckets, probed, hash, link, links).is_ok() {
                    states.push(next);
                    links.push(link);
                }
                Flow::Continue(())
            },
        );
        count = 0;
        let flow = rules.attempt::<false>(
            &state,
            None,
            #[inline(always)]
            |_, next, step, _| {
                let link = onward(link, at, step, limits.cost)?;
                count += 1;
                match SCREENED {
                    true if !screen.stops(&next, link) => apart(&mut visit, next, link),
                    false if !STILL || next != undone => visit(next, link),
                    _ => Flow::Continue(()),
                }
            },
        );
        if flow.is_break() {
            return rarely(count);
        }
        rest.refill(states, rules);
        (*sources, work) = (rest, work + 1 + count);
    }
    *sources = rest;
    count
}

/// Keeps a visit from taking the registers of the loop round it.
#[cold]
#[inline(never)]
fn apart<S, L>(visit: &mut impl FnMut(S, L) -> Flow, state: S, link: L) -> Flow {
    visit(state, link)
}
