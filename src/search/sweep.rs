//! The inner loop of breadth-first search, for plain states with slots.
//!
//! It takes no branch on whether a move is legal or its result new (see [`batch`](super::batch)). The
//! store's own vectors are padded to take the candidates, so nothing is copied afterwards, and under
//! rules that never change the loop runs on from one layer into the next:
//!
//! ```text
//! | expanded | waiting | the next layer | window · padding |
//!             ^ next    ^ layer_end      ^ len
//! ```
//!
//! Only a state's first new successor is given its parent. The others keep the padding's [`SIBLING`].
//!
//! Where slots are asked of another closure or frame than moves, one loop for both runs out of registers.
//! There it keeps every legal successor, each with its parent, and [`Marking::sift`] picks the new ones.

use std::hint::black_box;
use std::mem::DropGuard;
use std::ops::Range;

use super::batch::keep_branch_free;
use super::index::place_among;
use super::link::SIBLING;
use super::marking::{Marking, Sifted};
use super::store::Store;
use crate::rules::{DEAD_END, Flow, Rules, is_chosen_without_branch, rarely};

/// The places made ready for one state's successors at a time.
const WINDOW: usize = 8;
/// The most padding, which should stay in the processor's first cache.
const PADDING: usize = 1024;
/// The least padding that is worth filling again after sifting.
const REFILL: usize = 128;

/// How far the queue has been worked.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Front {
    pub next: usize,
    pub layer_end: usize,
    /// How many layers have been finished on the way, and not yet reported.
    pub unreported: u64,
    /// The states before this one are expanded one by one.
    pub sweep_from: usize,
    /// How much padding the next sweep is likely to use.
    pace: usize,
    /// Whether one window has proved too few. The loop that can take more is a little slower.
    is_wide: bool,
}

impl Front {
    /// Before a first layer of this many states.
    #[inline]
    pub fn new(starts: usize) -> Self {
        Self { next: 0, layer_end: starts, unreported: 0, sweep_from: 0, pace: 64, is_wide: false }
    }

    /// The most states that the next sweep can add.
    #[inline]
    pub fn reach(&self) -> usize {
        self.pace + WINDOW
    }
}

/// Adds as much of the padding as the vectors have room for.
#[inline(always)]
fn pad<S: Clone>(states: &mut Vec<S>, parents: &mut Vec<u32>, padding: usize) {
    let end = (states.len() + padding).min(states.capacity()).min(parents.capacity());
    // Any states will do, and a block of them is copied faster than one is repeated.
    while let more @ 1.. = (end - states.len()).min(states.len()).min(128) {
        states.extend_from_within(..more);
    }
    parents.resize(end, SIBLING);
}

/// The place of the first goal. There is seldom one, so all are tested first without a branch.
#[inline(always)]
pub(super) fn first_goal<S>(states: &[S], rules: &impl Rules<S>) -> Option<usize> {
    let has_goal = states.iter().fold(false, |has_goal, state| has_goal | rules.is_goal(state));
    if has_goal { rarely(states.iter().position(|state| rules.is_goal(state))) } else { None }
}

/// Expands some of the states before `until`, and goes on to no layer that holds a goal.
///
/// It stops before a state with a successor that has no slot or finds no room, though others may
/// have been stored. Only under rules that never change may `until` lie beyond the layer.
#[inline(always)]
pub(super) fn sweep<S: Clone, M, K: Marking<M>, R: Rules<S>>(
    store: &mut Store<S, u32, M>,
    marking: K,
    rules: &R,
    front: &mut Front,
    until: usize,
) {
    let (known, marks) = (store.states.len(), K::cells(&mut store.index));
    // The padding after `len` is cut off again, even if the rules panic.
    let mut padded =
        DropGuard::new((&mut store.states, &mut store.links, known), |(states, parents, len)| {
            states.truncate(len);
            parents.truncate(len);
        });
    let (states, parents, len) = &mut *padded;
    pad(states, parents, front.reach());
    let mut all_kept = 0;
    loop {
        let ((old, spare), end) = (states.split_at_mut(*len), front.layer_end.min(until));
        let (sources, parents) = (front.next..end, &mut parents[*len..]);
        let (done, kept) = match front.is_wide {
            false => run::<S, M, K, R, false>(rules, old, sources, spare, parents, marks, marking),
            true => run::<S, M, K, R, true>(rules, old, sources, spare, parents, marks, marking),
        };
        let is_full = kept + WINDOW > spare.len();
        front.is_wide |= front.next + done < end && kept >= WINDOW && !is_full;
        let Sifted { seen, new } = match R::IS_SLOT_APART {
            true => marking.sift(marks, rules, &mut spare[..kept], parents, *len),
            false => Sifted { seen: kept, new: kept },
        };
        front.next += done;
        if seen < kept {
            // The work from a successor without a slot on is lost. Such losses must stay a small share.
            let (from, lost) = (parents[seen] as usize, front.next + 1 - parents[seen] as usize);
            (front.next, front.sweep_from) = rarely((from, from + 8 * lost));
        }
        (*len, all_kept) = (*len + new, all_kept + seen);
        // A state whose successors fill all the padding would do so again.
        let can_refill = is_full && done > 0 && seen == kept && *len + REFILL <= states.len();
        if can_refill && front.next < end {
            continue;
        }
        let goes_on = front.next == end && end < until.min(*len);
        if !goes_on || first_goal(&states[end.max(known)..*len], rules).is_some() {
            break;
        }
        (front.layer_end, front.unreported) = (*len, front.unreported + 1);
    }
    front.pace = (all_kept + *len - known + WINDOW).max(front.pace / 2).min(PADDING);
}

/// Expands `sources` among the `old` states, and tells how many it did and how many successors it kept.
///
/// As arguments of its own, what it writes is known to overlap nothing that it reads.
#[inline(never)]
fn run<S: Clone, M, K: Marking<M>, R: Rules<S>, const WIDE: bool>(
    rules: &R,
    old: &[S],
    sources: Range<usize>,
    states: &mut [S],
    parents: &mut [u32],
    marks: &mut [K::Cell],
    marking: K,
) -> (usize, usize) {
    let (first, end) = (sources.start, sources.end.min(old.len()));
    let (parents, never) = (&mut parents[..states.len()], black_box(usize::MAX));
    // Asking once here lets the compiler keep in registers what slots need of the world.
    let count = marking.count(marks);
    let slot = || old.get(first).and_then(|state| rules.slot(state));
    if !R::IS_SLOT_APART && place_among(count, slot()).is_none() {
        return rarely((0, 0));
    }
    let Some(last_window) = states.len().checked_sub(WINDOW) else { return rarely((0, 0)) };
    let mut len = 0;
    for at in first..end {
        let state = old[at].clone();
        if len > last_window {
            return rarely((at - first, len));
        }
        let (mut window, mut rest) = states[len..].split_at_mut(WINDOW);
        if rules.lower_bound(&state) != DEAD_END {
            parents[len..][..if R::IS_SLOT_APART { WINDOW } else { 1 }].fill(at as u32);
            let mut new = 0;
            let flow = rules.attempt::<true>(
                &state,
                None,
                #[inline(always)]
                |_, next, _, is_legal| {
                    let place = match R::IS_SLOT_APART {
                        true => Some(0),
                        false => place_among(count, rules.slot(&next)),
                    };
                    let Some(place) = place.filter(|_| WIDE || new < WINDOW) else {
                        return rarely(Flow::Break(()));
                    };
                    if WIDE && new >= WINDOW {
                        let Some(more) = std::mem::take(&mut rest).split_at_mut_checked(WINDOW)
                        else {
                            return rarely(Flow::Break(()));
                        };
                        ((window, rest), len, new) = rarely((more, len + WINDOW, 0));
                        if R::IS_SLOT_APART {
                            parents[len..][..WINDOW].fill(at as u32);
                        }
                    }
                    // The mark is read first, or it would wait until the place in the window is known.
                    let is_kept = match R::IS_SLOT_APART {
                        true => is_legal,
                        false => K::claim(marks, place, old.len() + len + new),
                    };
                    window[new] = next;
                    new += usize::from(is_kept);
                    Flow::Continue(())
                },
            );
            len += new;
            if flow.is_break() {
                return rarely((at - first, len));
            }
        }
        if is_chosen_without_branch::<S>() {
            keep_branch_free(at, never);
        }
    }
    (end - first, len)
}
