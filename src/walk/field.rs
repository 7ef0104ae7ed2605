//! A* over a flat array of cells, for any rules with a consistent bound.
//!
//! The array is made once, zeroed by the system, and wiped only where the last query went. It holds
//! bands of eight rows, column by column, so that a short query on a large map touches few pages. And it
//! is turned like a ring to begin at each query's start, so that those are always the same pages.

use super::WalkError;
use crate::grid::{BitGrid, Pos};
use crate::search::{Queue, can_allocate};

/// The cells that can be reached from one, and what each costs.
pub(super) trait Terrain {
    /// `before` is the cell that `from` was reached from, or `from` itself at a start.
    fn spread(&self, from: Pos, before: Pos, visit: impl FnMut(Pos, u64));
}

/// Set in a cell's `before` once the cell is taken from the queue.
const TAKEN: u32 = 1 << 31;

#[derive(Clone, Debug)]
pub(super) struct Field {
    area: usize,
    cols: usize,
    /// A band has two to this power of rows.
    band: u32,
    /// How far the array is turned.
    turn: usize,
    /// A position travels as its row shifted by this, and its column.
    shift: u32,
    /// The complement of each cell's cost, so that 0 is "not reached".
    cheap: Vec<u64>,
    before: Vec<u32>,
    reached: Vec<u32>,
    queue: Queue,
}

impl Field {
    pub fn new(open: &BitGrid) -> Self {
        let (cols, band) = (open.cols(), open.rows().clamp(1, 8).ilog2());
        let area = open.rows().next_multiple_of(1 << band) * cols;
        let shift = cols.next_power_of_two().ilog2();
        Self {
            cols,
            band,
            turn: 0,
            shift,
            area,
            cheap: Vec::new(),
            before: Vec::new(),
            reached: Vec::new(),
            queue: Queue::default(),
        }
    }

    #[inline(always)]
    fn unturned(&self, pos: Pos) -> usize {
        let (row, col) = (pos.row as usize, pos.col as usize);
        ((row >> self.band) * self.cols + col) << self.band | row & ((1 << self.band) - 1)
    }

    #[inline(always)]
    fn place(&self, pos: Pos) -> usize {
        let turned = self.unturned(pos).wrapping_sub(self.turn);
        turned.min(turned.wrapping_add(self.area))
    }

    #[inline(always)]
    fn pack(&self, pos: Pos) -> u32 {
        (pos.row as u32) << self.shift | pos.col as u32
    }

    #[inline(always)]
    fn unpack(&self, packed: u32) -> Pos {
        Pos::new((packed >> self.shift) as i32, (packed & ((1 << self.shift) - 1)) as i32)
    }

    /// Searches until `stop` accepts a cell, which is returned. `stop` is also told how many cells
    /// have been reached.
    #[inline(always)]
    pub fn search(
        &mut self,
        terrain: &impl Terrain,
        starts: &[Pos],
        bound: impl Fn(Pos) -> u64,
        mut stop: impl FnMut(Pos, usize) -> bool,
    ) -> Result<Option<Pos>, WalkError> {
        if self.cheap.len() < self.area {
            let bytes = self.area.saturating_mul(12);
            if !can_allocate(bytes) {
                return Err(WalkError::OutOfMemory { bytes });
            }
            (self.cheap, self.before) = (vec![0; self.area], vec![0; self.area]);
        } else if self.reached.len() > self.cheap.len() / 8 {
            self.cheap.fill(0);
        } else {
            self.reached.iter().for_each(|&place| self.cheap[place as usize] = 0);
        }
        self.reached.clear();
        self.queue.reset();
        self.turn = starts.first().map_or(0, |&start| self.unturned(start));
        for &start in starts {
            self.offer(start, 0, self.pack(start), &bound);
        }
        let mut overflowed = Vec::new();
        while let Some(packed) = self.queue.pop() {
            let from = self.unpack(packed);
            let place = self.place(from);
            let before = self.before[place];
            if before & TAKEN != 0 {
                continue;
            }
            self.before[place] |= TAKEN;
            if stop(from, self.reached.len()) {
                return Ok(Some(from));
            }
            let so_far = !self.cheap[place];
            terrain.spread(
                from,
                self.unpack(before),
                #[inline(always)]
                |to, step| match so_far.saturating_add(step) {
                    u64::MAX => overflowed.push(to),
                    cost => self.offer(to, cost, packed, &bound),
                },
            );
        }
        if overflowed.iter().any(|&pos| self.cost(pos).is_none()) {
            Err(WalkError::CostOverflow)
        } else {
            Ok(None)
        }
    }

    #[inline(always)]
    fn offer(&mut self, to: Pos, cost: u64, before: u32, bound: impl Fn(Pos) -> u64) {
        let place = self.place(to);
        if !cost > self.cheap[place] {
            if self.cheap[place] == 0 {
                self.reached.push(place as u32);
            }
            (self.cheap[place], self.before[place]) = (!cost, before);
            self.queue.push(cost.saturating_add(bound(to)), self.pack(to));
        }
    }

    pub fn work(&self) -> usize {
        self.reached.len()
    }

    /// `pos` is on the map.
    #[inline]
    pub fn cost(&self, pos: Pos) -> Option<u64> {
        Some(!self.cheap[self.place(pos)]).filter(|&cost| cost != u64::MAX)
    }

    /// The cell that a reached cell was reached from. `None` at a start.
    #[inline]
    pub fn before(&self, pos: Pos) -> Option<Pos> {
        Some(self.unpack(self.before[self.place(pos)] & !TAKEN)).filter(|&before| before != pos)
    }
}
