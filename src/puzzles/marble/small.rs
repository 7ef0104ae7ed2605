//! The tuned solver for boards that fit in 128 bits, as the judge's do.
//!
//! ```text
//! # . R . . # .      the row
//! . . . . x . x      where a marble rolling right comes to rest: a roll is one bit scan
//! ```
//!
//! The search is breadth first. After a tilt only the other axis is tried, and a new state is
//! written to the queue first and counted after, so no branch depends on the board.

use fearless_simd::{Level, dispatch};

use super::{Marbles, Tilt};
use crate::Solution;
use crate::puzzles::tiny::Tiny;

/// The states that the queue holds. Few boards have more; those go to the general engine.
const QUEUE: usize = 256;

#[derive(Clone, Copy, Debug)]
pub(super) struct Small {
    pub shape: Tiny,
    pub walls: u128,
    pub holes: u128,
    red: u32,
    blue: u32,
}

/// A state in the queue, a byte for each of red, blue, the tilt that led here and the parent.
#[derive(Clone, Copy)]
struct Node(u32);

impl Node {
    #[inline(always)]
    fn new(red: u32, blue: u32, tilt: u32, parent: usize) -> Self {
        Self(red | blue << 8 | tilt << 16 | (parent as u32) << 24)
    }

    #[inline(always)]
    fn marbles(self) -> (u32, u32) {
        (self.0 & 127, self.0 >> 8 & 127)
    }

    #[inline(always)]
    fn tilt(self) -> usize {
        (self.0 >> 16 & 3) as usize
    }

    #[inline(always)]
    fn parent(self) -> usize {
        (self.0 >> 24) as usize
    }
}

/// Tilts along the rows, or along the columns.
struct Axis {
    step: u32,
    /// Where a marble comes to rest on its way to higher bits, and on its way to lower.
    rests: [u128; 2],
    /// The cells in line with bit 0, and with bit 127.
    lines: [u128; 2],
    tilts: [Tilt; 2],
}

impl Small {
    #[inline]
    pub fn read(text: &str) -> Option<Self> {
        dispatch!(Level::new(), simd => {
            let (shape, [walls, holes, red, blue, _]) = Tiny::read(simd, text, *b"#ORB.")?;
            let is_whole = red.is_power_of_two() && blue.is_power_of_two() && holes != 0;
            is_whole.then_some(Self { shape, walls, holes, red: red.trailing_zeros(), blue: blue.trailing_zeros() })
        })
    }

    #[inline]
    pub fn start(&self) -> Marbles {
        Marbles { red: self.shape.pos(self.red), blue: self.shape.pos(self.blue) }
    }

    /// The answer, unless the queue overflows.
    pub fn solve(&self, limit: u64) -> Option<Option<Solution<Marbles, Tilt>>> {
        dispatch!(Level::new(), _simd => self.search(limit))
    }

    #[inline(always)]
    fn axis(&self, step: u32, line: u128, tilts: [Tilt; 2]) -> Axis {
        let floor = self.shape.cells & !self.walls;
        let rests = [self.holes | !(floor >> step), self.holes | !(floor << step)];
        Axis { step, rests, lines: [line, line << line.leading_zeros()], tilts }
    }

    #[inline(always)]
    fn search(&self, limit: u64) -> Option<Option<Solution<Marbles, Tilt>>> {
        // By the parity of the tilt before: after up or down come right and left.
        let axes = [
            self.axis(1, u128::MAX, [Tilt::Right, Tilt::Left]),
            self.axis(self.shape.stride(), self.shape.first_column(), [Tilt::Down, Tilt::Up]),
        ];
        let holes = [self.holes as u64, (self.holes >> 64) as u64];
        let is_hole = |cell: u32| holes[cell as usize / 64 % 2] >> (cell % 64) & 1 != 0;
        let mut seen = [0_u64; 256];
        let mut queue = [Node(0); QUEUE];
        queue[..2].copy_from_slice(&[0, 1].map(|tilt| Node::new(self.red, self.blue, tilt, 0)));
        seen[(self.red * 2 + self.blue / 64) as usize % 256] = 1 << (self.blue % 64);
        let (mut at, mut length, mut layer_end, mut depth) = (0, 2, 2, 1);
        while at < length && depth <= limit {
            if length + 2 > QUEUE {
                return None;
            }
            let ((red, blue), axis) =
                (queue[at % QUEUE].marbles(), &axes[queue[at % QUEUE].tilt() % 2]);
            for way in 0..2 {
                let roll = |cell: u32| match way {
                    0 => cell + (axis.rests[0] >> cell & axis.lines[0]).trailing_zeros(),
                    _ => cell.wrapping_sub(
                        (axis.rests[1] << (127 - cell) & axis.lines[1]).leading_zeros(),
                    ),
                };
                let (new_red, new_blue, tilt) = (roll(red), roll(blue), axis.tilts[way] as u32);
                if is_hole(new_red) & !is_hole(new_blue) {
                    return Some(self.trace(&queue, Node::new(new_red, new_blue, tilt, at), depth));
                }
                let back = u32::from(new_red == new_blue)
                    * if way == 0 { axis.step.wrapping_neg() } else { axis.step };
                let red_back = u32::from((red < blue) == (way == 0)).wrapping_neg() & back;
                let alive = !is_hole(new_blue);
                let (new_red, new_blue) = (
                    new_red.wrapping_add(red_back) % 128,
                    new_blue.wrapping_add(back ^ red_back) % 128,
                );
                let (word, bit) = (
                    &mut seen[(new_red * 2 + new_blue / 64) as usize],
                    u64::from(alive) << (new_blue % 64),
                );
                queue[length % QUEUE] = Node::new(new_red, new_blue, tilt, at);
                length += usize::from(!*word & bit != 0);
                *word |= bit;
            }
            at += 1;
            depth += u64::from(at == layer_end);
            layer_end = std::hint::select_unpredictable(at == layer_end, length, layer_end);
        }
        Some(None)
    }

    #[inline(always)]
    fn trace(
        &self,
        queue: &[Node; QUEUE],
        mut node: Node,
        tilts: u64,
    ) -> Option<Solution<Marbles, Tilt>> {
        let (mut states, mut moves) =
            (vec![self.start(); tilts as usize + 1], vec![Tilt::Up; tilts as usize]);
        for (state, tilt) in states[1..].iter_mut().zip(&mut moves).rev() {
            let (red, blue) = node.marbles();
            (*state, *tilt) = (
                Marbles { red: self.shape.pos(red), blue: self.shape.pos(blue) },
                Tilt::ALL[node.tilt()],
            );
            node = queue[node.parent()];
        }
        Solution::new(states, moves, tilts)
    }
}
