//! Where a [`sweep`](super::sweep) notes the slots that it has seen.

use super::index::Index;
use super::mark::Mark;
use super::slot_set;

pub(super) trait Marking<M>: Copy {
    /// Whether the rules never change.
    const STILL: bool;
    type Cell;

    fn cells(index: &mut Index<M>) -> &mut [Self::Cell];

    /// How many slots there are.
    fn count(self, cells: &[Self::Cell]) -> usize;

    /// Notes the place of a successor that would get this number, and tells whether it is new. An
    /// illegal move gives the state that it was tried from.
    fn claim(cells: &mut [Self::Cell], place: usize, number: usize, is_legal: bool) -> bool;
}

/// The array of slots.
#[derive(Clone, Copy)]
pub(super) struct InArray<const STILL: bool>;

impl<M: Mark, const STILL: bool> Marking<M> for InArray<STILL> {
    const STILL: bool = STILL;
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
    fn claim(marks: &mut [M], place: usize, number: usize, is_legal: bool) -> bool {
        // The state that a move was tried from is marked, but only for its own tick.
        match STILL {
            true => marks[place].fill(M::of(number, 0)),
            false => marks[place].raise(if is_legal { M::of(number, 0) } else { M::default() }),
        }
    }
}

/// The [`slot_set`], which holds no numbers and no ticks.
#[derive(Clone, Copy)]
pub(super) struct InSet {
    pub slots: usize,
}

impl<M> Marking<M> for InSet {
    const STILL: bool = true;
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
    fn claim(cells: &mut [u64], place: usize, _: usize, _: bool) -> bool {
        slot_set::insert(cells, place)
    }
}
