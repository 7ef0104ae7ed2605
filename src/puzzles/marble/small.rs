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
use crate::puzzles::tiny::Tiny;
use crate::{Dir, Solution};

/// The states that the queue holds. Few boards have more; those go to the general engine.
const QUEUE: usize = 256;

#[derive(Clone, Copy, Debug)]
pub(super) struct Small {
    pub shape: Tiny,
    pub walls: u128,
    pub holes: u128,
    /// Where a marble comes to rest, along the rows and along the columns.
    rests: [[u128; 2]; 2],
    red: u32,
    blue: u32,
}

/// A state in the queue. From the lowest bit: red and blue, 7 bits each; a spare bit; whether its
/// tilts are up and down; its parent, 8 bits; the number of tilts so far, 8 bits.
#[derive(Clone, Copy)]
struct Node(u32);

impl Node {
    const UPRIGHT: u32 = 1 << 15;

    #[inline(always)]
    fn marbles(self) -> (u32, u32) {
        (self.0 & 127, self.0 >> 7 & 127)
    }

    #[inline(always)]
    fn axis(self) -> usize {
        usize::from(self.0 & Self::UPRIGHT != 0)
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
}

impl Axis {
    #[inline(always)]
    fn roll(&self, cell: u32, way: usize) -> u32 {
        match self.rests[way] & self.rays[cell as usize % 128][way] {
            ahead if way == 0 => ahead.trailing_zeros(),
            behind => behind.leading_zeros() ^ 127,
        }
    }
}

impl Small {
    #[inline]
    pub fn read(text: &str) -> Option<Self> {
        dispatch!(Level::new(), simd => {
            let (shape, [walls, holes, red, blue, _]) = Tiny::read(simd, text, *b"#ORB.")?;
            let is_whole = red.is_power_of_two() && blue.is_power_of_two() && holes != 0;
            let floor = shape.cells & !walls;
            let rests = |step: u32| [holes | !(floor >> step), holes | !(floor << step)];
            let rests = [rests(1), rests(shape.stride())];
            is_whole.then_some(Self { shape, walls, holes, rests, red: red.trailing_zeros(), blue: blue.trailing_zeros() })
        })
    }

    #[inline]
    pub fn start(&self) -> Marbles {
        Marbles { red: self.shape.pos(self.red), blue: self.shape.pos(self.blue) }
    }

    #[inline(always)]
    pub fn is_hole(&self, cell: u32) -> bool {
        let halves = [self.holes as u64, (self.holes >> 64) as u64];
        halves[cell as usize / 64 % 2] >> (cell % 64) & 1 != 0
    }

    /// As [`Board::roll`](super::Board::roll). `None` if the board is too wide for this, or a marble is off it.
    #[inline(always)]
    pub fn roll(&self, from: Marbles, dir: Dir) -> Option<(Marbles, bool)> {
        let axis = self.axis(matches!(dir, Dir::Up | Dir::Down))?;
        let (red, blue) = (self.shape.bit(from.red)?, self.shape.bit(from.blue)?);
        let way = usize::from(matches!(dir, Dir::Up | Dir::Left));
        let (new_red, new_blue) = (axis.roll(red, way), axis.roll(blue, way));
        let ends = Marbles { red: self.shape.pos(new_red), blue: self.shape.pos(new_blue) };
        Some((ends, self.is_hole(red) | self.is_hole(new_blue)))
    }

    /// The answer, unless the board is too wide, has several holes or overflows the queue.
    pub fn solve(&self, limit: u64) -> Option<Option<Solution<Marbles, Tilt>>> {
        dispatch!(Level::new(), _simd => self.search(limit))
    }

    #[inline(always)]
    fn axis(&self, is_upright: bool) -> Option<Axis> {
        let step = if is_upright { self.shape.stride() } else { 1 };
        let rests = self.rests[usize::from(is_upright)];
        Some(Axis { step, rays: RAYS.get(step as usize - 1)?, rests })
    }

    #[inline(always)]
    fn search(&self, limit: u64) -> Option<Option<Solution<Marbles, Tilt>>> {
        let axes = [self.axis(false)?, self.axis(true)?];
        let hole = self.holes.is_power_of_two().then(|| self.holes.trailing_zeros())?;
        let (mut seen, mut queue) = ([0_u32; 512], [Node(0); QUEUE]);
        // A state with blue in the hole is lost, so it counts as seen.
        seen[hole as usize * 4..][..4].fill(u32::MAX);
        let mut is_new = |Node(node): Node| {
            let (word, bit) = (&mut seen[node as usize / 32 % 512], 1 << (node % 32));
            std::mem::replace(word, *word | bit) & bit == 0
        };
        queue[..2].copy_from_slice(
            &[0, Node::UPRIGHT].map(|axis| Node(self.red | self.blue << 7 | axis)),
        );
        is_new(queue[0]);
        let (mut at, mut length) = (0, 2);
        while at < length && queue[at % QUEUE].tilts() < limit {
            if length + 4 > QUEUE {
                return None;
            }
            // Two states at a time, or the last one twice, so that neither waits for the other.
            let (pair, mut children) = ([at, (at + 1).min(length - 1)], [Node(0); 4]);
            for (i, child) in children.iter_mut().enumerate() {
                let (parent, way) = (pair[i / 2] % QUEUE, i % 2);
                let (node, axis) = (queue[parent], &axes[queue[parent].axis()]);
                let (red, blue) = node.marbles();
                let (new_red, new_blue) = (axis.roll(red, way), axis.roll(blue, way));
                let history =
                    (node.0 & 0xff00_8000 ^ Node::UPRIGHT) + (1 << 24 | (parent as u32) << 16);
                *child = Node(new_red + (new_blue << 7) + history);
                if new_red != hole {
                    // If they meet, the one behind gives way.
                    let gap =
                        select_unpredictable((red < blue) == (way == 0), axis.step, axis.step << 7);
                    let gap = select_unpredictable(new_red == new_blue, gap, 0);
                    child.0 = if way == 0 { child.0 - gap } else { child.0 + gap };
                } else if new_blue != hole {
                    return Some(if node.tilts() < limit {
                        self.trace(&queue, *child)
                    } else {
                        None
                    });
                }
            }
            let new = [
                is_new(children[0]),
                is_new(children[1]),
                is_new(children[2]),
                is_new(children[3]),
            ];
            for (child, new) in children.into_iter().zip(new) {
                queue[length % QUEUE] = child;
                length += usize::from(new);
            }
            at = pair[1] + 1;
        }
        Some(None)
    }

    #[inline(always)]
    fn trace(&self, queue: &[Node; QUEUE], mut node: Node) -> Option<Solution<Marbles, Tilt>> {
        const TILTS: [[Tilt; 2]; 2] = [[Tilt::Left, Tilt::Right], [Tilt::Up, Tilt::Down]];
        let tilts = node.tilts();
        let (mut states, mut moves) =
            (Vec::with_capacity(tilts as usize + 1), Vec::with_capacity(tilts as usize));
        loop {
            let ((red, blue), parent) = (node.marbles(), queue[node.parent()]);
            states.push(Marbles { red: self.shape.pos(red), blue: self.shape.pos(blue) });
            if node.tilts() == 0 {
                break;
            }
            moves.push(
                TILTS[parent.axis()]
                    [usize::from(red + blue > parent.marbles().0 + parent.marbles().1)],
            );
            node = parent;
        }
        states.reverse();
        moves.reverse();
        Solution::new(states, moves, tilts)
    }
}
