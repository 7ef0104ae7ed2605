//! A* on a [`Plane`], for any costs.
//!
//! A wave is the next few cells of the queue, even where their keys differ a little. So a cell may be
//! expanded before its cost is final, and then once more. Waves shrink wherever that becomes likely.

use std::hint::select_unpredictable;

use super::ground::Ground;
use super::layout::{Attempt, Landing, Layout};
use super::plane::{BY_STEP, CLOSED, FRESH, Plane};
use super::towards::Goals;
use super::weighted::TooDear;
use crate::grid::Pos;
use crate::rules::rarely;
use crate::search::{Queue, Width};

/// Set in a cell's mark while it has been expanded at its present cost.
const DONE: u8 = 0x80;

impl Plane {
    /// The nearest goal and its cost. It gives up once `is_hopeless`, which is told how many cells have
    /// been reached. Costs must be [kept](Self::keep_costs).
    pub fn relax<const BACKWARD: bool>(
        &mut self,
        ground: &Ground<'_>,
        starts: &[Pos],
        goals: &Goals,
        is_hopeless: &mut dyn FnMut(usize) -> bool,
    ) -> Result<Option<(Pos, u64)>, TooDear> {
        self.queue.reset();
        self.set_out(starts);
        let Self { layout, marks, cheap, reached, attempts, queue } = self;
        let (mut best, has_fine_rules) = (None, ground.has_fine_rules());
        attempts.clear();
        for &place in reached.iter() {
            attempts.push(Attempt::new(place, 0));
        }
        queue_all(layout, attempts, cheap, goals, queue, &mut best, 0);
        let (mut width, mut wave) = (Width::default(), [0; Width::MOST]);
        while let Some((taken, dearest)) = queue.pop_near(&mut wave[..width.get()]) {
            if best.map_or_else(|| is_hopeless(reached.len()), |(_, cost)| cost <= queue.floor()) {
                break;
            }
            attempts.resize(attempts.len().max(taken * layout.steps.len()), Attempt::default());
            let count = list_dearer(layout, &mut wave[..taken], marks, cheap, attempts);
            let (listed, len) = (&mut attempts[..count], reached.len());
            reached.resize(len + count, 0);
            let new = &mut reached[len..];
            let improved = Listed { layout, ground, attempts: listed, marks, cheap, new }
                .take_by_rules::<BACKWARD>(has_fine_rules);
            reached.truncate(len + improved.new);
            if improved.overflows {
                return Err(TooDear);
            }
            let early = queue_all(
                layout,
                &listed[..improved.count],
                cheap,
                goals,
                queue,
                &mut best,
                dearest,
            );
            // A cell that comes early may be a dash for the goal, or spoil the work of its wave.
            width.adapt(taken, 2 * early);
        }
        Ok(best)
    }
}

/// Lists the steps to dearer cells, from those of a wave that are not done.
#[inline(never)]
fn list_dearer(
    layout: &Layout,
    wave: &mut [u32],
    marks: &mut [u8],
    cheap: &[u64],
    attempts: &mut [Attempt],
) -> usize {
    let (cheap, mut count) = (&cheap[..marks.len()], 0);
    for at in 0..wave.len() {
        let mark = &mut marks[wave[at] as usize];
        wave[count] = wave[at];
        count += usize::from(std::mem::replace(mark, *mark | DONE) < DONE);
    }
    layout.list(&wave[..count], attempts, |from, to| {
        (marks[to] != CLOSED) & (cheap[to] < cheap[from])
    })
}

/// A user's cost of a step.
pub(super) trait StepCost: Fn(Pos, Pos) -> u32 + Send + Sync {
    /// [`Listed::take`], with the cost inlined, where the rules are not fine.
    fn take(&self, listed: Listed<'_>, is_backward: bool) -> Improved;
}

impl<F: Fn(Pos, Pos) -> u32 + Send + Sync> StepCost for F {
    fn take(&self, listed: Listed<'_>, is_backward: bool) -> Improved {
        match is_backward {
            true => listed.take::<true, false>(self),
            false => listed.take::<false, false>(self),
        }
    }
}

/// The steps of a wave, and all that taking them needs.
pub(super) struct Listed<'a> {
    layout: &'a Layout,
    ground: &'a Ground<'a>,
    attempts: &'a mut [Attempt],
    marks: &'a mut [u8],
    cheap: &'a mut [u64],
    new: &'a mut [u32],
}

impl Listed<'_> {
    /// Takes the steps that are legal. The cells that become cheaper replace the first `attempts`, and the fresh
    /// ones are put in `new`.
    #[inline(always)]
    fn take<const BACKWARD: bool, const FINE: bool>(
        self,
        weight: &impl Fn(Pos, Pos) -> u32,
    ) -> Improved {
        let Self { layout, ground, attempts, marks, cheap, new } = self;
        improve::<BACKWARD, FINE>(layout, ground, weight, attempts, marks, cheap, new)
    }

    /// [`Self::take`], by the loop that suits the map's rules.
    #[inline(always)]
    fn take_by_rules<const BACKWARD: bool>(self, has_fine_rules: bool) -> Improved {
        let ground = self.ground;
        match (&ground.weights, &ground.step_cost) {
            (Some((weights, _)), _) if !has_fine_rules => {
                self.take::<BACKWARD, false>(&|_, to| weights[to])
            }
            (_, Some(step_cost)) if !has_fine_rules => StepCost::take(&**step_cost, self, BACKWARD),
            _ => self.take::<BACKWARD, true>(&|from, to| ground.weight(from, to)),
        }
    }
}

/// How many cells have become cheaper, and how many of those were fresh.
#[derive(Default)]
pub(super) struct Improved {
    count: usize,
    new: usize,
    overflows: bool,
}

/// The loop behind [`Listed::take`]. As arguments of its own, what it writes is known to overlap nothing that it
/// reads.
#[inline(never)]
fn improve<const BACKWARD: bool, const FINE: bool>(
    layout: &Layout,
    ground: &Ground<'_>,
    weight: &impl Fn(Pos, Pos) -> u32,
    attempts: &mut [Attempt],
    marks: &mut [u8],
    cheap: &mut [u64],
    new: &mut [u32],
) -> Improved {
    let (cheap, mut improved) = (&mut cheap[..marks.len()], Improved::default());
    for at in 0..attempts.len() {
        let attempt = attempts[at];
        let Landing { place, is_legal: true, ends } =
            layout.land::<BACKWARD, FINE>(ground, attempt)
        else {
            continue;
        };
        let cost =
            layout.steps[attempt.step() as usize].base_cost * u64::from(weight(ends.0, ends.1));
        let Some(offer @ 1..) = cheap[attempt.place() as usize].checked_sub(cost) else {
            return rarely(Improved { overflows: true, ..improved });
        };
        let (wins, is_fresh) = (offer > cheap[place], marks[place] == FRESH);
        cheap[place] = select_unpredictable(wins, offer, cheap[place]);
        marks[place] = select_unpredictable(wins, BY_STEP + attempt.step() as u8, marks[place]);
        new[improved.new] = place as u32;
        attempts[improved.count] = Attempt::new(place as u32, 0);
        improved.new += usize::from(is_fresh);
        improved.count += usize::from(wins);
    }
    improved
}

/// Queues cells whose cost has fallen, and tells how many come no later than the key `dearest`.
#[inline(never)]
fn queue_all(
    layout: &Layout,
    cells: &[Attempt],
    cheap: &[u64],
    goals: &Goals,
    queue: &mut Queue,
    best: &mut Option<(Pos, u64)>,
    dearest: u64,
) -> usize {
    let mut early = 0;
    for place in cells.iter().map(|cell| cell.place()) {
        let (pos, cost) = (layout.pos(place), !cheap[place as usize]);
        if goals.contains(pos) && best.is_none_or(|(_, least)| cost < least) {
            *best = Some((pos, cost));
        }
        let key = cost.saturating_add(if goals.has_bound() { goals.bound(pos) } else { 0 });
        queue.push(key, place);
        early += usize::from(key <= dearest);
    }
    early
}
