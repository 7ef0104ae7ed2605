//! The steps from a wave of [`relax`](super::relax): each offers its end a cost, which it takes if that is less.

use std::convert::identity;
use std::hint::select_unpredictable;

use super::ground::{Ground, Ways};
use super::layout::{Attempt, Landing, Layout};
use super::plane::CLOSED;
use crate::grid::{Offset, Pos};

/// Some cells, and all that taking their steps needs.
pub(super) struct Wave<'a> {
    pub layout: &'a Layout,
    pub ground: &'a Ground<'a>,
    /// As [`Plane::tolls`](super::plane::Plane::tolls).
    pub tolls: &'a [u32],
    pub sources: &'a [u32],
    pub marks: &'a [u8],
    pub cheap: &'a mut [u64],
    /// Room for each step, and then the cells that have become cheaper, with the step that led there.
    pub cheaper: &'a mut [Attempt],
}

/// A user's cost of a step.
pub(super) trait StepCost: Fn(Pos, Pos) -> u32 + Send + Sync {
    /// [`offer_each`] for the first `listed` steps, which are legal, with the cost inlined.
    fn offer(&self, wave: Wave<'_>, listed: usize, is_backward: bool) -> usize;
}

impl<F: Fn(Pos, Pos) -> u32 + Send + Sync> StepCost for F {
    fn offer(&self, wave: Wave<'_>, listed: usize, is_backward: bool) -> usize {
        let offer =
            if is_backward { offer_each::<true, false> } else { offer_each::<false, false> };
        offer(wave.layout, wave.ground, self, wave.cheap, &mut wave.cheaper[..listed])
    }
}

impl Wave<'_> {
    /// Takes the legal steps by the loop that suits the map's rules, and tells how many made a cell cheaper.
    #[inline(always)]
    pub fn offer<const BACKWARD: bool>(mut self) -> usize {
        let Self { layout, ground, .. } = self;
        let listed = match &ground.step_cost {
            _ if !ground.is_plain() => {
                list_dearer(layout, self.sources, self.marks, self.cheap, self.cheaper)
            }
            None => return self.go_round::<BACKWARD, true>(),
            Some(_) => self.go_round::<BACKWARD, false>(),
        };
        let are_legal = ground.is_plain() || !ground.has_fine_rules();
        if are_legal && let Some(step_cost) = &ground.step_cost {
            return StepCost::offer(&**step_cost, self, listed, BACKWARD);
        }
        let offer =
            if are_legal { offer_each::<BACKWARD, false> } else { offer_each::<BACKWARD, true> };
        let weight = |from, to| ground.weight(from, to);
        offer(layout, ground, &weight, self.cheap, &mut self.cheaper[..listed])
    }

    #[inline(always)]
    fn go_round<const BACKWARD: bool, const OFFERS: bool>(&mut self) -> usize {
        let go = match (self.ground.ways, self.ground.cuts_corners) {
            (Ways::Four, _) => go_round::<4, true, BACKWARD, OFFERS>,
            (_, true) => go_round::<8, true, BACKWARD, OFFERS>,
            (_, false) => go_round::<8, false, BACKWARD, OFFERS>,
        };
        go(self.layout, self.tolls, self.sources, self.marks, self.cheap, self.cheaper)
    }
}

/// Lists the steps to dearer cells. Only those are put to the map's rules.
#[inline(never)]
fn list_dearer(
    layout: &Layout,
    sources: &[u32],
    marks: &[u8],
    cheap: &[u64],
    attempts: &mut [Attempt],
) -> usize {
    let cheap = &cheap[..marks.len()];
    layout.list(sources, attempts, |from, to| (marks[to] != CLOSED) & (cheap[to] < cheap[from]))
}

/// Takes the steps that are legal. Those that make a cell cheaper replace the first `attempts`, by their ends.
///
/// As arguments of its own, what it writes is known to overlap nothing that it reads.
#[inline(never)]
fn offer_each<const BACKWARD: bool, const FINE: bool>(
    layout: &Layout,
    ground: &Ground<'_>,
    weight: &impl Fn(Pos, Pos) -> u32,
    cheap: &mut [u64],
    attempts: &mut [Attempt],
) -> usize {
    let mut count = 0;
    for at in 0..attempts.len() {
        let attempt = attempts[at];
        let Landing { place, is_legal: true, ends } =
            layout.land::<BACKWARD, FINE>(ground, attempt)
        else {
            continue;
        };
        let weight = u64::from(weight(ends.0, ends.1));
        let unit = layout.steps[attempt.step() as usize].base_cost;
        let offer = cheap[attempt.place() as usize] - unit * weight;
        attempts[count] = Attempt::new(place as u32, attempt.step());
        count += usize::from(offer > cheap[place]);
        cheap[place] = offer.max(cheap[place]);
    }
    count
}

/// Goes through the first `N` steps of a king, on a [plain](Ground::is_plain) map. It [lists](list_dearer) the legal
/// ones or, with `OFFERS`, [takes](offer_each) them at once.
#[inline(never)]
fn go_round<const N: usize, const CUTS_CORNERS: bool, const BACKWARD: bool, const OFFERS: bool>(
    layout: &Layout,
    tolls: &[u32],
    sources: &[u32],
    marks: &[u8],
    cheap: &mut [u64],
    cheaper: &mut [Attempt],
) -> usize {
    let (tolls, cheap) =
        (if OFFERS { &tolls[..marks.len()] } else { tolls }, &mut cheap[..marks.len()]);
    let (stride, mut count) = (layout.stride(), 0_u32);
    let units = [layout.steps[0].base_cost, layout.steps[N - 1].base_cost];
    let at = |row: i32, col: i32| (row + 1) as usize * stride + (col + 1) as usize;
    for &place in sources {
        let first = place.wrapping_sub(at(0, 0) as u32) as usize;
        let near = first..first + at(1, 1) + 1;
        let (marks, tolls, cheap) = (
            &marks[near.clone()],
            if OFFERS { &tolls[near.clone()] } else { tolls },
            &mut cheap[near],
        );
        let (room, so_far) = (&mut cheaper[count as usize..count as usize + N], cheap[at(0, 0)]);
        let is_open = |row, col| marks[at(row, col)] != CLOSED;
        let mut new = 0;
        let mut take = identity(
            #[inline(always)]
            |step: usize| {
                let Offset { row, col } =
                    if BACKWARD { -Offset::KING[step] } else { Offset::KING[step] };
                let is_clear = CUTS_CORNERS || step < 4 || is_open(row, 0) & is_open(0, col);
                let (to, entered) = (at(row, col), if BACKWARD { at(0, 0) } else { at(row, col) });
                let cost = if OFFERS { units[step / 4] * u64::from(tolls[entered]) } else { 0 };
                let offer = select_unpredictable(is_clear & is_open(row, col), so_far - cost, 0);
                room[new] =
                    Attempt::new(if OFFERS { (first + to) as u32 } else { place }, step as u32);
                new += usize::from(offer > cheap[to]);
                if OFFERS {
                    cheap[to] = offer.max(cheap[to]);
                }
            },
        );
        _ = [take(0), take(1), take(2), take(3)];
        if N == 8 {
            _ = [take(4), take(5), take(6), take(7)];
        }
        count += new as u32;
    }
    count as usize
}
