//! Four-way breadth-first search for mazes of one-cell corridors, where a tile holds too few cells
//! of a level to be worth its work.
//!
//! Most cells there have one way on. That way is found by arithmetic, so the only branch that the
//! processor cannot guess is at a fork.

use super::towards::Goals;
use crate::grid::{BitGrid, Dir, Pos};

/// A cell's byte has this bit while it is open and not reached. Once it is reached, the two bits
/// above [`WAY`] say from where.
const EMPTY: u8 = 1;
const WAY: u32 = 4;

/// Whether hardly any open cell is part of an open 2x2 square.
pub(super) fn is_maze(open: &BitGrid) -> bool {
    let (mut cells, mut squares) = (0, 0);
    for strip in 0..open.strips() {
        // A sample is enough, since the answer only picks the faster of two exact methods.
        for pair in open.strip(strip).chunks_exact(2).step_by(5) {
            let both = pair[0] & pair[1];
            cells += u64::from(pair[0].count_ones() + pair[1].count_ones());
            squares += u64::from((both & both >> 1).count_ones());
        }
    }
    squares * 64 < cells
}

#[derive(Clone, Debug)]
pub(super) struct Corridors {
    /// More than the columns: the spare ones border two rows.
    stride: usize,
    cells: Vec<u8>,
    /// The starts, and then every cell that the last search reached.
    queue: Vec<u32>,
    closed_starts: Vec<u32>,
}

impl Corridors {
    pub fn new(open: &BitGrid) -> Self {
        let stride = (open.cols() + 1).next_multiple_of(8);
        let mut cells = vec![0; (open.rows() + 2) * stride];
        for (row, cells) in cells.chunks_exact_mut(stride).skip(1).take(open.rows()).enumerate() {
            for (cells, strip) in cells.chunks_mut(64).zip(0..open.strips()) {
                for (cells, bits) in
                    cells.as_chunks_mut().0.iter_mut().zip(open.strip(strip)[row].to_le_bytes())
                {
                    // Copies the eight bits to each byte, keeps one in each, and carries it to the top.
                    let spread = (u64::from(bits) * 0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
                    *cells = ((spread + 0x7f7f_7f7f_7f7f_7f7f) >> 7 & 0x0101_0101_0101_0101)
                        .to_le_bytes();
                }
            }
        }
        // About half of a maze is open. Room that stays unused is never touched.
        let queue = Vec::with_capacity((cells.len() / 2).min(1 << 22));
        Self { stride, cells, queue, closed_starts: Vec::new() }
    }

    #[inline]
    fn place(&self, pos: Pos) -> usize {
        (pos.row as usize + 1) * self.stride + pos.col as usize
    }

    #[inline]
    fn pos(&self, place: usize) -> Pos {
        Pos::at(place / self.stride - 1, place % self.stride)
    }

    pub fn set(&mut self, pos: Pos, open: bool) {
        self.wipe();
        let place = self.place(pos);
        self.cells[place] = u8::from(open);
    }

    pub fn work(&self) -> usize {
        self.queue.len()
    }

    fn wipe(&mut self) {
        self.queue.drain(..).for_each(|place| self.cells[place as usize] = EMPTY);
        self.closed_starts.drain(..).for_each(|place| self.cells[place as usize] = 0);
    }

    /// The nearest goal and its distance.
    pub fn search(&mut self, starts: &[Pos], goals: &Goals) -> Option<(Pos, u64)> {
        self.wipe();
        for &start in starts {
            self.queue.push(self.place(start) as u32);
        }
        self.closed_starts
            .extend(self.queue.iter().filter(|&&place| self.cells[place as usize] == 0));
        self.queue.iter().for_each(|&place| self.cells[place as usize] = 0);
        let (steps, (low, high)) =
            ([self.stride.wrapping_neg(), 1, self.stride, usize::MAX], goals.corners());
        let near_goals = self.place(low)..=self.place(high);
        let (mut at, mut layer_end, mut distance) = (0, self.queue.len(), 0);
        while let Some(&place) = self.queue.get(at) {
            let place = place as usize;
            if near_goals.contains(&place) && goals.contains(self.pos(place)) {
                return Some((self.pos(place), distance));
            }
            let is_empty = |way: usize| (self.cells[place.wrapping_add(steps[way])] & EMPTY) << way;
            let mut ways = is_empty(0) | is_empty(1) | is_empty(2) | is_empty(3);
            while ways != 0 {
                let way = ways.trailing_zeros() as usize % 4;
                let next = place.wrapping_add(steps[way]);
                self.cells[next] = (way as u8) << WAY;
                self.queue.push(next as u32);
                ways &= ways - 1;
            }
            at += 1;
            distance += u64::from(at == layer_end);
            layer_end =
                std::hint::select_unpredictable(at == layer_end, self.queue.len(), layer_end);
        }
        None
    }

    /// The cells of a route to a cell that the last search found at this distance.
    pub fn trace(&self, end: Pos, distance: u64) -> Vec<Pos> {
        let mut route = vec![end; distance as usize + 1];
        for i in (0..distance as usize).rev() {
            route[i] =
                route[i + 1] - Dir::ALL[usize::from(self.cells[self.place(route[i + 1])] >> WAY)];
        }
        route
    }
}
