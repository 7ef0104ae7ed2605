//! Four-way breadth-first search over a whole map, which tries little more than one step for each cell.
//!
//! A step is never taken straight back. Nor does a vertical step turn sideways where the same two steps
//! are legal the other way round, as that route is no longer:
//!
//! ```text
//! a > b      From `c`, reached from `a`, the step to `d` is left to `b`.
//! v   v      Which steps remain is worked out for 64 cells at a time, and kept in a byte for each.
//! c   d      The search then takes no branch on the map's content.
//! ```

use std::convert::identity;
use std::hint::{black_box, select_unpredictable};

use super::ground::Ground;
use crate::grid::{BitGrid, Coord, Dir, Grid, Offset, Pos, swap_quarters, transpose_block};
use crate::search::keep_branch_free;

/// How many steps are tried between two looks at the goals and at the queue's room.
const BATCH: usize = 256;
/// How many are tried together, and the room in the queue that they need.
const GROUP: usize = 4;
const ROOM: usize = 3 * GROUP + 1;
/// A layer of this many is worth a loop of its own.
const WIDE: usize = 32;

/// The steps to try from a cell, by its byte and the step that reached it: a bit for each of [`Dir::ALL`],
/// above their number.
///
/// The byte's low half holds the legal steps. Its high half holds the turns to the right and to the left that
/// remain after a step up, and then after a step down.
const ONWARD: [[u8; 4]; 256] = {
    const fn turns(bits: u8) -> u8 {
        (bits & 1) << 1 | (bits & 2) << 2
    }
    const fn counted(steps: u8) -> u8 {
        steps << 4 | steps.count_ones() as u8
    }
    let (mut table, mut at) = ([[0; 4]; 256], 0);
    while at < 256 {
        let byte = at as u8;
        let (up, down) = (byte & 1 | turns(byte >> 4), byte & 4 | turns(byte >> 6));
        table[at] = [counted(up), counted(byte & 0b0111), counted(down), counted(byte & 0b1101)];
        at += 1;
    }
    table
};

/// The steps out of each cell, forwards or backwards.
#[derive(Clone, Debug)]
pub(super) struct Exits {
    bytes: Vec<u8>,
    is_backward: bool,
    /// The cells that have been opened or closed since the last search.
    changed: Vec<Pos>,
    /// For each set of steps, what they add to four times a cell's number. That gives a queue's entry: four
    /// times the cell that the step leads to, plus its direction.
    entries: [[u32; 4]; 16],
}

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
        (self.0[pos] >= 4).then(|| pos - Dir::ALL[self.0[pos] as usize % 4])
    }

    /// The nearest of these cells that has been reached, and its distance.
    pub fn nearest(&self, cells: &[Pos]) -> Option<(Pos, u64)> {
        cells.iter().filter_map(|&pos| Some((pos, self.cost(pos)?))).min_by_key(|&(_, cost)| cost)
    }

    pub fn reached(&self) -> BitGrid {
        self.0.mask(|&cell| cell != 0)
    }
}

impl Exits {
    /// For a map of four ways that does not wrap.
    pub fn new(ground: &Ground<'_>, is_backward: bool) -> Self {
        let (rows, cols, strips) = (ground.open.rows(), ground.open.cols(), ground.open.strips());
        // The legal steps of three rows in turn, and two words of none round each way of each.
        let mut steps = vec![0; 12 * (strips + 2)];
        let mut ways = steps.chunks_exact_mut(strips + 2);
        let [mut above, mut here, mut below]: [[&mut [u64]; 4]; 3] =
            std::array::from_fn(|_| std::array::from_fn(|_| ways.next().unwrap_or_default()));
        let mut bytes = Vec::with_capacity(rows * cols + 64);
        for row in 0..=rows {
            (above, here, below) = (here, below, above);
            let mut find = identity(
                #[inline(always)]
                |dir: Dir| {
                    let legal = &mut below[dir as usize][1..=strips];
                    ground.open_pairs(row, dir.into(), legal);
                    ground.sift(row, dir.into(), is_backward, legal);
                },
            );
            _ = [find(Dir::Up), find(Dir::Right), find(Dir::Down), find(Dir::Left)];
            for at in (1..=strips).filter(|_| row > 0) {
                let [up, right, down, left] = [0, 1, 2, 3].map(|dir| here[dir][at]);
                let turns = |from: &[&mut [u64]; 4], dir: Dir| {
                    let (same, way) = (&from[dir as usize], |dir: Dir| from[dir as usize][at]);
                    [
                        right & !(way(Dir::Right) & (same[at] >> 1 | same[at + 1] << 63)),
                        left & !(way(Dir::Left) & (same[at] << 1 | same[at - 1] >> 63)),
                    ]
                };
                let ([a, b], [c, d]) = (turns(&below, Dir::Up), turns(&above, Dir::Down));
                let cells = interleaved([up, right, down, left, a, b, c, d]);
                bytes.extend_from_slice(cells.as_flattened());
            }
            bytes.truncate(row * cols);
        }
        let strides = [cols.wrapping_neg(), 1, cols, usize::MAX].map(|stride| stride as u32);
        let entries = std::array::from_fn(|steps| {
            let mut dirs = (0..4).filter(|dir| steps >> dir & 1 == 1);
            [(); 4].map(|()| dirs.next().map_or(0, |dir| strides[dir] << 2 | dir as u32))
        });
        Self { bytes, is_backward, changed: Vec::new(), entries }
    }

    /// Notes that a cell has been opened or closed. `false` once starting afresh would be quicker.
    pub fn note(&mut self, changed: Pos) -> bool {
        self.changed.push(changed);
        self.changed.len() <= self.bytes.len() / 64
    }

    /// Finds the steps round a changed cell again. There every legal turn remains, which is never wrong.
    fn mend(&mut self, ground: &Ground<'_>, changed: Pos) {
        let near = Offset::KING.into_iter().chain([Offset::STAY]).map(|step| changed + step);
        for pos in near.filter(|pos| ground.open.get(pos).is_some()) {
            let [up, right, down, left] = Dir::ALL.map(|dir| {
                let (from, dir) =
                    if self.is_backward { (pos + dir, dir.opposite()) } else { (pos, dir) };
                u8::from(ground.open.contains(from) && ground.step(from, dir.into()).is_some())
            });
            self.bytes[pos.row as usize * ground.open.cols() + pos.col as usize] =
                up | right << 1 | down << 2 | left << 3 | ((right | left << 1) * 0b0101_0000);
        }
    }

    /// Gives cells their distances, nearest first, until one of the `goals` has one or none is left.
    pub fn spread<const BACKWARD: bool>(
        &mut self,
        ground: &Ground<'_>,
        sources: &[Pos],
        goals: &[Pos],
    ) -> Spread {
        while let Some(changed) = self.changed.pop() {
            self.mend(ground, changed);
        }
        let mut spread = Spread(Grid::new(ground.open.rows(), ground.open.cols(), 0));
        let mut queue = Vec::with_capacity(8 * BATCH);
        for &source in sources {
            if std::mem::replace(&mut spread.0[source], 1) == 0 {
                let mut enter = |to: Pos, _| {
                    let dir = Dir::ALL.into_iter().position(|dir| source + dir == to);
                    let cell = to.row as usize * ground.open.cols() + to.col as usize;
                    queue.extend(dir.map(|dir| (4 * cell + dir) as u32));
                };
                match BACKWARD {
                    true => ground.backward(source, &mut enter),
                    false => ground.onward(source, &mut enter),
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
            front = match front.layer_end - front.next {
                WIDE.. => self.try_wide(front, &mut queue, spread.0.cells_mut()),
                _ => self.try_narrow(front, &mut queue, spread.0.cells_mut()),
            };
            unseen += BATCH;
        }
        spread
    }

    /// Tries whole groups of the layer in hand.
    #[inline(never)]
    fn try_wide(&self, front: Front, queue: &mut [u32], cells: &mut [u32]) -> Front {
        let (old, new) = queue.split_at_mut(front.len);
        let groups = old[front.next..front.layer_end.min(front.next + BATCH)].as_chunks().0;
        let (bytes, never, mut added) = (&self.bytes[..cells.len()], black_box(usize::MAX), 0);
        for &group in groups {
            added += self.try_group(group, GROUP, front.cost, bytes, cells, &mut new[added..]);
            keep_branch_free(added, never);
        }
        Front { next: front.next + GROUP * groups.len(), len: front.len + added, ..front }
    }

    /// Tries the next steps, from layer to layer until one is wide.
    #[inline(never)]
    fn try_narrow(&self, front: Front, queue: &mut [u32], cells: &mut [u32]) -> Front {
        let Front { mut next, mut layer_end, mut len, mut cost } = front;
        let (bytes, never) = (&self.bytes[..cells.len()], black_box(usize::MAX));
        for _ in 0..BATCH / GROUP {
            let is_new_layer = next == layer_end;
            layer_end = select_unpredictable(is_new_layer, len, layer_end);
            cost = cost.wrapping_add(4 * u32::from(is_new_layer));
            let (Some(&group), left @ 1..WIDE) = (queue[next..].first_chunk(), layer_end - next)
            else {
                break;
            };
            len += self.try_group(group, left, cost, bytes, cells, &mut queue[len..]);
            next += left.min(GROUP);
            keep_branch_free(next, never);
        }
        Front { next, layer_end, len, cost }
    }

    /// Tries the first `count` steps of a group, puts those that follow in `room`, and tells how many.
    ///
    /// All is read before anything is queued, as a read may wait until each earlier write has its place.
    #[inline(always)]
    fn try_group(
        &self,
        group: [u32; GROUP],
        count: usize,
        cost: u32,
        bytes: &[u8],
        cells: &mut [u32],
        room: &mut [u32],
    ) -> usize {
        let (room, mut onward, mut added) = (&mut room[..ROOM], [0; GROUP], 0);
        for (at, entry) in group.into_iter().enumerate() {
            let (cell, dir) = (entry as usize / 4, entry % 4);
            let is_fresh = cells[cell] | u32::from(at >= count) == 0;
            let steps = ONWARD[usize::from(bytes[cell])][dir as usize];
            cells[cell] = select_unpredictable(is_fresh, cost | dir, cells[cell]);
            onward[at] = select_unpredictable(is_fresh, usize::from(steps), 0);
        }
        for (entry, steps) in group.into_iter().zip(onward) {
            let entries = self.entries[steps / 16].map(|step| step.wrapping_add(entry & !3));
            room[added..][..4].copy_from_slice(&entries);
            added += steps % 4;
        }
        added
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

/// A byte for each of 64 cells, whose bits come from these words.
#[inline]
fn interleaved(mut words: [u64; 8]) -> [[u8; 8]; 8] {
    swap_quarters(&mut words, 4, 4, 0x0f0f_0f0f_0f0f_0f0f);
    swap_quarters(&mut words, 2, 2, 0x3333_3333_3333_3333);
    swap_quarters(&mut words, 1, 1, 0x5555_5555_5555_5555);
    transpose_block(&mut words);
    words.map(u64::to_le_bytes)
}
