//! Where a [`sweep`](super::sweep) notes the slots that it has seen.

use super::index::{Index, place_among};
use super::mark::Mark;
use super::slot_set;
use crate::rules::{Rules, rarely};

/// How many candidates came before the first without a slot, and how many of those are new.
#[derive(Default)]
pub(super) struct Sifted {
    pub seen: usize,
    pub new: usize,
}

pub(super) trait Marking<M>: Copy {
    type Cell;

    fn cells(index: &mut Index<M>) -> &mut [Self::Cell];

    /// How many slots there are.
    fn count(self, cells: &[Self::Cell]) -> usize;

    /// Notes the place of a successor that would get this number, and tells whether it is new.
    fn claim(cells: &mut [Self::Cell], place: usize, number: usize) -> bool;

    /// Claims the places of candidates, and moves the new ones to the front with their parents. The
    /// first of those gets this `number`.
    ///
    /// The answers gather in a word. Moving each candidate at once would hold up the next mark.
    #[inline(never)]
    fn sift<S: Clone>(
        self,
        cells: &mut [Self::Cell],
        rules: &impl Rules<S>,
        states: &mut [S],
        parents: &mut [u32],
        mut number: usize,
    ) -> Sifted {
        let (parents, count) = (&mut parents[..states.len()], self.count(cells));
        // Asking once here lets the compiler keep in registers what slots need of the world.
        if place_among(count, states.first().and_then(|state| rules.slot(state))).is_none() {
            return rarely(Sifted::default());
        }
        let (mut seen, mut new, mut end) = (0, 0, 0);
        while seen == end && seen < states.len() {
            let (first, mut answers) = (seen, 0_u64);
            end = states.len().min(first + 64);
            while seen < end {
                let Some(place) = place_among(count, rules.slot(&states[seen])) else {
                    rarely(());
                    break;
                };
                let is_new = Self::claim(cells, place, number);
                answers = 2 * answers + u64::from(is_new);
                (number, seen) = (number + usize::from(is_new), seen + 1);
            }
            answers = answers.reverse_bits().unbounded_shr((64 - (seen - first)) as u32);
            while answers != 0 {
                let from = first + answers.trailing_zeros() as usize;
                (states[new], parents[new]) = (states[from].clone(), parents[from]);
                (new, answers) = (new + 1, answers & (answers - 1));
            }
        }
        Sifted { seen, new }
    }
}

/// The array of slots.
#[derive(Clone, Copy)]
pub(super) struct InArray;

impl<M: Mark> Marking<M> for InArray {
    type Cell = M;

    #[inline(always)]
    fn cells(index: &mut Index<M>) -> &mut [M] {
        index.page_mut()
    }

    #[inline(always)]
    fn count(self, marks: &[M]) -> usize {
        marks.len()
    }

    #[inline(always)]
    fn claim(marks: &mut [M], place: usize, number: usize) -> bool {
        marks[place].fill(M::of(number, 0))
    }
}

/// The [`slot_set`], which holds no numbers and no ticks.
#[derive(Clone, Copy)]
pub(super) struct InSet {
    pub slots: usize,
}

impl<M> Marking<M> for InSet {
    type Cell = u64;

    #[inline(always)]
    fn cells(index: &mut Index<M>) -> &mut [u64] {
        &mut index.set.cells
    }

    #[inline(always)]
    fn count(self, _: &[u64]) -> usize {
        self.slots
    }

    #[inline(always)]
    fn claim(cells: &mut [u64], place: usize, _: usize) -> bool {
        slot_set::insert(cells, place)
    }
}
