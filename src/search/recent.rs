//! The small states that a search without costs has met lately.
//!
//! Where moves can be made in any order, most successors are known, and were last met a few
//! expansions ago. One comparison drops those before they cost a probe of the table. Any other
//! state is probed as usual, so what is kept here changes no result. In a world that changes, only the
//! layer being made counts.

use std::hash::{BuildHasher, Hash};
use std::hint::select_unpredictable;

use rustc_hash::FxBuildHasher;

use super::link::Link;
use crate::rules::is_chosen_without_branch;

/// The most places, which should stay in the processor's first cache.
const MOST: usize = 1 << 12;

/// Whether looking among the recent states is exact, and quicker than a probe.
#[inline(always)]
pub(super) const fn keeps_recent<S, L: Link>() -> bool {
    is_chosen_without_branch::<S>() && !L::HAS_COST
}

/// Grows the places to suit these stored states. Each holds a state that is stored, or is in the batch
/// that is about to be.
#[inline]
pub(super) fn make_places<S: Clone>(places: &mut Vec<S>, stored: &[S]) {
    let size = (2 * stored.len()).min(MOST);
    if size > 0 && size >= 2 * places.len() {
        places.resize(1 << size.ilog2(), stored[0].clone());
    }
}

/// Tells whether a state is not in its place, if there are any, and puts it there if it `is_met`.
#[inline(always)]
pub(super) fn is_fresh<S: Clone + Eq + Hash>(places: &mut [S], state: &S, is_met: bool) -> bool {
    let Some(mask) = places.len().checked_sub(1) else { return true };
    let place = &mut places[FxBuildHasher.hash_one(state) as usize & mask];
    let met = select_unpredictable(is_met, state.clone(), place.clone());
    std::mem::replace(place, met) != *state
}
