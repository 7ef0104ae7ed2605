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

use std::hint::black_box;
use std::ops::Range;

use super::batch::keep_branch_free;
use super::index::place_among;
use super::mark::Mark;
use super::store::Store;
use crate::rules::{DEAD_END, Flow, Rules, rarely};

/// The most new successors of one state.
const WINDOW: usize = 8;
/// The most padding, which should stay in the processor's first cache.
const PADDING: usize = 1024;

/// How far the queue has been worked.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Front {
    pub next: usize,
    pub layer_end: usize,
    /// How many layers have been finished on the way, and not yet reported.
    pub unreported: u64,
}

/// Expands some of the states before `until`, and goes on to no layer that holds a goal.
///
/// It stops before a state with a successor that has no slot, or with too many, though some of them
/// may have been stored. Only if the rules are `STILL` may `until` lie beyond the layer.
#[inline(always)]
pub(super) fn sweep<S: Clone, M: Mark, const STILL: bool>(
    store: &mut Store<S, u32, M>,
    rules: &impl Rules<S>,
    front: &mut Front,
    until: usize,
) {
    let (Store { states, links, index, .. }, count) = (store, until - front.next);
    let (mut len, marks) = (states.len(), index.page_mut());
    let padding = (2 * count).min(4 * len + 64).min(PADDING) + WINDOW;
    let (known, padded) = (len, (len + padding).min(states.capacity()).min(links.capacity()));
    while states.len() < padded {
        states.extend_from_within(..states.len().min(padded - states.len()));
    }
    links.resize(padded, 0);
    loop {
        let ((old, spare), end) = (states.split_at_mut(len), front.layer_end.min(until));
        let (done, new) =
            run::<S, M, STILL>(rules, old, front.next..end, spare, &mut links[len..], marks);
        (front.next, len) = (front.next + done, len + new);
        let goes_on = STILL && front.next == end && end < until.min(len);
        if !goes_on || states[end.max(known)..len].iter().any(|state| rules.is_goal(state)) {
            break;
        }
        (front.layer_end, front.unreported) = (len, front.unreported + 1);
    }
    states.truncate(len);
    links.truncate(len);
}

/// Expands `sources` among the `old` states, and tells how many it did and how many are new.
///
/// As arguments of its own, what it writes is known to overlap nothing that it reads.
#[inline(never)]
fn run<S: Clone, M: Mark, const STILL: bool>(
    rules: &impl Rules<S>,
    old: &[S],
    sources: Range<usize>,
    states: &mut [S],
    parents: &mut [u32],
    marks: &mut [M],
) -> (usize, usize) {
    let (first, sources) = (sources.start, &old[sources]);
    let (parents, never) = (&mut parents[..states.len()], black_box(usize::MAX));
    // Asking once here lets the compiler keep in registers what slots need of the world.
    if place_among(marks.len(), sources.first().and_then(|state| rules.slot(state))).is_none() {
        return rarely((0, 0));
    }
    let mut len = 0;
    for (done, state) in sources.iter().enumerate() {
        let state = state.clone();
        let Some(window) = states[len..].first_chunk_mut::<WINDOW>() else {
            return rarely((done, len));
        };
        if rules.lower_bound(&state) != DEAD_END {
            parents[len..len + WINDOW].fill((first + done) as u32);
            let mut new = 0;
            let flow = rules.attempt::<true>(
                &state,
                None,
                #[inline(always)]
                |_, next, _, is_legal| {
                    let place = place_among(marks.len(), rules.slot(&next));
                    let Some(place) = place.filter(|_| new < WINDOW) else {
                        return rarely(Flow::Break(()));
                    };
                    let mark = M::of(old.len() + len + new, 0);
                    window[new] = next;
                    // An illegal move gives the state itself. That is marked, but only for its own tick.
                    new += usize::from(match STILL {
                        true => marks[place].fill(mark),
                        false => marks[place].raise(if is_legal { mark } else { M::default() }),
                    });
                    Flow::Continue(())
                },
            );
            len += new;
            if flow.is_break() {
                return rarely((done, len));
            }
        }
        keep_branch_free(done, never);
    }
    (sources.len(), len)
}
