//! Four-way breadth-first search over a whole map. Its queue holds steps to try, which come from the
//! map's [`Exits`].

use std::hint::{black_box, select_unpredictable};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x4};

use super::exits::{Exits, Tables, beyond};
use super::ground::Ground;
use super::towards::nearest;
use crate::grid::{BitGrid, Coord, Dir, Grid, Pos};
use crate::search::keep_branch_free;

/// How many steps are tried between two looks at the goals and at the queue's room.
const BATCH: usize = 256;
/// How many are tried together, and the room in the queue that they need.
const GROUP: usize = 4;
const ROOM: usize = 3 * GROUP + 1;
/// A layer of this many is worth a loop of its own.
const WIDE: usize = 32;

/// For each cell, four times its distance plus the direction in which the search entered it. A source holds
/// 1, and a cell that was not reached 0.
#[derive(Clone, Debug)]
pub(super) struct Spread(Grid<u32>);

impl Spread {
    #[inline]
    pub fn cost(&self, at: impl Coord) -> Option<u64> {
        self.0.get(at).filter(|&&cell| cell != 0).map(|cell| u64::from(cell / 4))
    }

    /// The cell that a reached cell was reached from. `None` at a source.
    #[inline]
    pub fn before(&self, pos: Pos) -> Option<Pos> {
        let before = (self.0[pos] >= 4).then(|| pos - Dir::ALL[self.0[pos] as usize % 4])?;
        Some(self.0.wrap(before))
    }

    /// The nearest of these cells that has been reached, and its distance.
    pub fn nearest(&self, cells: &[Pos]) -> Option<(Pos, u64)> {
        nearest(cells, |pos| self.cost(pos))
    }

    pub fn reached(&self) -> BitGrid {
        self.0.mask(|&cell| cell != 0)
    }
}

/// How far the queue has been worked, and four times the distance of the layer in hand.
#[derive(Clone, Copy)]
struct Front {
    next: usize,
    layer_end: usize,
    len: usize,
    cost: u32,
}

impl Exits {
    /// Gives cells their distances, nearest first, until one of the `goals` has one or none is left.
    pub fn spread<const BACKWARD: bool>(
        &mut self,
        ground: &Ground<'_>,
        sources: &[Pos],
        goals: &[Pos],
    ) -> Spread {
        self.catch_up(ground);
        let mut spread = Spread(Grid::new(ground.open.rows(), ground.open.cols(), 0));
        let mut queue = Vec::with_capacity(8 * BATCH);
        for &source in sources {
            if std::mem::replace(&mut spread.0[source], 1) == 0 {
                for dir in Dir::ALL {
                    let to = beyond(ground, source, dir, BACKWARD);
                    queue.extend(to.map(|to| 4 * ground.cell(to) as u32 + dir as u32));
                }
            }
        }
        let mut front = Front { next: 0, layer_end: queue.len(), len: queue.len(), cost: 4 };
        let mut unseen = goals.len();
        while front.next < front.len {
            if unseen >= goals.len() {
                if spread.nearest(goals).is_some() {
                    break;
                }
                unseen = 0;
            }
            if front.next > front.len / 4 * 3 {
                queue.copy_within(front.next..front.len, 0);
                let Front { next, layer_end, len, cost } = front;
                front = Front { next: 0, layer_end: layer_end - next, len: len - next, cost };
            }
            queue.resize(queue.len().max(front.len + 3 * BATCH + ROOM), 0);
            let try_steps = match (front.layer_end - front.next, ground.wraps) {
                (WIDE.., false) => Self::try_steps::<true, false>,
                (WIDE.., true) => Self::try_steps::<true, true>,
                (_, false) => Self::try_steps::<false, false>,
                (_, true) => Self::try_steps::<false, true>,
            };
            front = try_steps(self, front, &mut queue, spread.0.cells_mut());
            unseen += BATCH;
        }
        spread
    }

    #[inline(never)]
    fn try_steps<const IS_WIDE: bool, const WRAPS: bool>(
        &self,
        front: Front,
        queue: &mut [u32],
        cells: &mut [u32],
    ) -> Front {
        dispatch!(Level::new(), simd => match IS_WIDE {
            true => self.try_wide::<_, WRAPS>(simd, front, queue, cells),
            false => self.try_narrow::<_, WRAPS>(simd, front, queue, cells),
        })
    }

    /// Tries whole groups of the layer in hand.
    #[inline(always)]
    fn try_wide<S: Simd, const WRAPS: bool>(
        &self,
        simd: S,
        front: Front,
        queue: &mut [u32],
        cells: &mut [u32],
    ) -> Front {
        let (old, mut new) = queue.split_at_mut(front.len);
        let room = new.len();
        let groups = old[front.next..front.layer_end.min(front.next + BATCH)].as_chunks().0;
        let (tables, never) = (self.tables::<WRAPS>(cells.len()), black_box(usize::MAX));
        for group in groups {
            let added = try_group(simd, tables, group, GROUP, front.cost, cells, new);
            new = &mut new[added..];
            keep_branch_free(added, never);
        }
        let added = room - new.len();
        Front { next: front.next + GROUP * groups.len(), len: front.len + added, ..front }
    }

    /// Tries the next steps, from layer to layer until one is wide.
    #[inline(always)]
    fn try_narrow<S: Simd, const WRAPS: bool>(
        &self,
        simd: S,
        front: Front,
        queue: &mut [u32],
        cells: &mut [u32],
    ) -> Front {
        let Front { mut next, mut layer_end, mut len, mut cost } = front;
        let (tables, never) = (self.tables::<WRAPS>(cells.len()), black_box(usize::MAX));
        for _ in 0..BATCH / GROUP {
            let is_new_layer = next == layer_end;
            layer_end = select_unpredictable(is_new_layer, len, layer_end);
            cost = cost.wrapping_add(4 * u32::from(is_new_layer));
            let (Some(&group), left @ 1..WIDE) = (queue[next..].first_chunk(), layer_end - next)
            else {
                break;
            };
            len += try_group(simd, tables, &group, left, cost, cells, &mut queue[len..]);
            next += left.min(GROUP);
            keep_branch_free(next, never);
        }
        Front { next, layer_end, len, cost }
    }
}

/// Tries the first `count` steps of a group, puts those that follow in `room`, and tells how many.
///
/// All is read before anything is queued, as a read may wait until each earlier write has its place.
#[inline(always)]
fn try_group<S: Simd, const WRAPS: bool>(
    simd: S,
    tables: Tables<'_, WRAPS>,
    group: &[u32; GROUP],
    count: usize,
    cost: u32,
    cells: &mut [u32],
    room: &mut [u32],
) -> usize {
    let (room, mut onward, mut added) = (&mut room[..ROOM], [0; GROUP], 0);
    for (at, entry) in group.iter().copied().enumerate() {
        let (cell, dir) = (entry as usize / 4, entry % 4);
        let is_fresh = cells[cell] | u32::from(at >= count) == 0;
        let steps = tables.onward(cell, dir);
        cells[cell] = select_unpredictable(is_fresh, cost | dir, cells[cell]);
        onward[at] = select_unpredictable(is_fresh, usize::from(steps), 0);
    }
    let firsts = u32x4::load_array_ref(simd, group) & !3;
    for (at, steps) in onward.into_iter().enumerate() {
        let strides = u32x4::load_array_ref(simd, tables.after(group[at], steps / 16));
        (strides + firsts[at]).store_slice(&mut room[added..][..4]);
        added += steps % 4;
    }
    added
}
