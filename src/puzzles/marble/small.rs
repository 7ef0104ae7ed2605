//! The tuned solver for boards that fit in 128 bits, as the judge's do.
//!
//! ```text
//! # . R . . # .      the row
//! . . . . x . x      where a marble rolling right comes to rest: a roll is one bit scan
//! ```
//!
//! The search is breadth first. After a tilt only the other axis is tried, and a new state is
//! written to the queue first and counted after, so no branch depends on the board.

use std::hint::select_unpredictable;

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

/// A state in the queue. From the lowest bit: blue and red, 7 bits each; the tilt that led here, 2;
/// the parent, 8; the number of tilts, 8.
#[derive(Clone, Copy)]
struct Node(u32);

impl Node {
    #[inline(always)]
    fn marbles(self) -> (u32, u32) {
        (self.0 >> 7 & 127, self.0 & 127)
    }

    #[inline(always)]
    fn tilt(self) -> usize {
        (self.0 >> 14 & 3) as usize
    }

    #[inline(always)]
    fn parent(self) -> usize {
        (self.0 >> 16 & 255) as usize
    }

    #[inline(always)]
    fn tilts(self) -> u64 {
        (self.0 >> 24).into()
    }
}

/// The widest stride that [`RAYS`] covers.
const STRIDES: usize = 16;

/// By stride and cell: that cell and every stride-th above it, and the same below it.
static RAYS: [[[u128; 2]; 128]; STRIDES] = {
    let mut rays = [[[0_u128; 2]; 128]; STRIDES];
    let mut i = 0;
    while i < STRIDES * 128 {
        let (ray, stride, cell) = (&mut rays[i / 128], i / 128 + 1, i % 128);
        ray[cell][1] = 1 << cell | if cell >= stride { ray[cell - stride][1] } else { 0 };
        ray[127 - cell][0] = ray[cell][1].reverse_bits();
        i += 1;
    }
    rays
};

/// Tilts along the rows, or along the columns. Each pair is for higher bits and then lower.
struct Axis {
    step: u32,
    rays: &'static [[u128; 2]; 128],
    /// Where a marble comes to rest.
    rests: [u128; 2],
    /// As they stand in a [`Node`].
    tilts: [u32; 2],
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

    /// The answer, unless the board is too wide, has several holes or overflows the queue.
    pub fn solve(&self, limit: u64) -> Option<Option<Solution<Marbles, Tilt>>> {
        dispatch!(Level::new(), _simd => self.search(limit))
    }

    #[inline(always)]
    fn axis(&self, step: u32, tilts: [Tilt; 2]) -> Option<Axis> {
        let floor = self.shape.cells & !self.walls;
        let rests = [self.holes | !(floor >> step), self.holes | !(floor << step)];
        Some(Axis {
            step,
            rays: RAYS.get(step as usize - 1)?,
            rests,
            tilts: tilts.map(|tilt| (tilt as u32) << 14),
        })
    }

    #[inline(always)]
    fn search(&self, limit: u64) -> Option<Option<Solution<Marbles, Tilt>>> {
        // By the parity of the tilt before: after up or down come right and left.
        let axes = [
            self.axis(1, [Tilt::Right, Tilt::Left])?,
            self.axis(self.shape.stride(), [Tilt::Down, Tilt::Up])?,
        ];
        let hole = self.holes.is_power_of_two().then(|| self.holes.trailing_zeros())?;
        let (mut seen, mut queue) = ([0_u32; 1 << 9], [Node(0); QUEUE]);
        let mut is_new = |Node(node): Node| {
            let (word, bit) = (&mut seen[node as usize / 32 % (1 << 9)], 1 << (node % 32));
            std::mem::replace(word, *word | bit) & bit == 0
        };
        queue[..2]
            .copy_from_slice(&[0, 1].map(|tilt| Node(self.blue | self.red << 7 | tilt << 14)));
        is_new(queue[0]);
        let (mut at, mut length) = (0, 2);
        while at < length && queue[at % QUEUE].tilts() < limit {
            if length + 4 > QUEUE {
                return None;
            }
            // Two states at a time, or the last one twice, so that neither waits for the other.
            let (pair, mut children, mut alive) =
                ([at, (at + 1).min(length - 1)], [Node(0); 4], [false; 4]);
            for i in 0..4 {
                let (node, way) = (queue[pair[i / 2] % QUEUE], i % 2);
                let ((red, blue), axis) = (node.marbles(), &axes[node.tilt() % 2]);
                let roll = |cell: u32| match axis.rests[way] & axis.rays[cell as usize][way] {
                    ahead if way == 0 => ahead.trailing_zeros(),
                    behind => behind.leading_zeros() ^ 127,
                };
                let (new_red, new_blue) = (roll(red), roll(blue));
                let history = (node.0 & 0xff00_0000) + (1 << 24 | (pair[i / 2] as u32) << 16);
                let child = new_blue | new_red << 7 | axis.tilts[way] | history;
                alive[i] = new_blue != hole;
                if new_red == hole && alive[i] {
                    return Some(if node.tilts() < limit {
                        self.trace(&queue, Node(child))
                    } else {
                        None
                    });
                }
                // If they meet, the one behind gives way.
                let gap = select_unpredictable(new_red == new_blue, axis.step, 0);
                let gap = select_unpredictable((red < blue) == (way == 0), gap << 7, gap);
                children[i] =
                    Node(if way == 0 { child.wrapping_sub(gap) } else { child.wrapping_add(gap) });
            }
            for i in 0..4 {
                alive[i] &= is_new(select_unpredictable(alive[i], children[i], queue[0]));
            }
            for i in 0..4 {
                queue[length % QUEUE] = children[i];
                length += usize::from(alive[i]);
            }
            at = pair[1] + 1;
        }
        Some(None)
    }

    #[inline(always)]
    fn trace(&self, queue: &[Node; QUEUE], mut node: Node) -> Option<Solution<Marbles, Tilt>> {
        let tilts = node.tilts();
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
