//! Where a flat array keeps a map's cells: in rows, with a margin as wide as the longest step.
//!
//! ```text
//! # # # # #      So a step is one addition and needs no test for the edge. The margin is closed or,
//! # . . # .      where the map wraps, stays fresh.
//! # . # . .
//! # # # # #
//! ```

use super::ground::Ground;
use crate::grid::{Grid, Offset, Pos};
use crate::rules::rarely;

/// Steps are numbered in seven bits, with a few values to spare.
const MOST_STEPS: usize = 120;
const LONGEST_STEP: u32 = 8;
/// A margin of this many places is never too much.
const SMALL_MARGIN: usize = 1 << 12;

/// A place and the number of a step from it, which is worth putting to the rules. One word is one store.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Attempt(u64);

impl Attempt {
    #[inline(always)]
    pub fn new(place: u32, step: u32) -> Self {
        Self(u64::from(step) << 32 | u64::from(place))
    }

    #[inline(always)]
    pub fn place(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    pub fn step(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// One of a map's steps as a search takes it, forwards or backwards.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    offset: Offset,
    /// What it adds to a place.
    stride: u32,
    pub base_cost: u64,
}

/// Where an [`Attempt`] leads.
pub(super) struct Landing {
    pub place: usize,
    pub is_legal: bool,
    /// The step's ends, the way that a walker takes it.
    pub ends: (Pos, Pos),
}

/// The distance between two rows, ready to divide by.
#[derive(Clone, Copy, Debug)]
pub(super) struct Divider {
    stride: u32,
    /// 2⁶⁴ over the stride, rounded up, so that a multiplication divides exactly (Lemire, Kaser and Kurz).
    inverse: u64,
}

impl Divider {
    /// `stride` is at least 2.
    pub fn new(stride: u32) -> Self {
        Self { stride, inverse: u64::MAX / u64::from(stride) + 1 }
    }

    /// The cell that lies this far after the top left one.
    #[inline(always)]
    pub fn pos(self, cell: u32) -> Pos {
        let row = ((u128::from(self.inverse) * u128::from(cell)) >> 64) as u32;
        Pos::new(row as i32, (cell - row * self.stride) as i32)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Layout {
    rows: u32,
    cols: u32,
    divider: Divider,
    /// The place of the top left cell.
    origin: u32,
    pub steps: Vec<Step>,
}

impl Layout {
    /// Whether a map's steps are few and short enough, and the map not so thin that it would be mostly margin.
    pub fn suits(ground: &Ground<'_>) -> bool {
        let (sides, reach) = (2 * ground.open.rows() + 2 * ground.open.cols(), ground.reach());
        ground.steps().len() <= MOST_STEPS
            && reach <= LONGEST_STEP
            && sides * reach as usize <= ground.area() / 2 + SMALL_MARGIN
    }

    /// For a map of four ways, or one that it [suits](Self::suits).
    pub fn new(ground: &Ground<'_>, is_backward: bool) -> Self {
        let (rows, cols) = (ground.open.rows() as u32, ground.open.cols() as u32);
        let margin = ground.reach();
        let stride = (cols + margin).max(2);
        let step = |&step: &Offset| {
            let offset = if is_backward { -step } else { step };
            let stride = (offset.row * stride as i32 + offset.col) as u32;
            Step { offset, stride, base_cost: ground.base_cost(step) }
        };
        let steps = ground.steps().iter().map(step).collect();
        Self { rows, cols, divider: Divider::new(stride), origin: margin * stride + margin, steps }
    }

    /// How far apart two rows are.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.divider.stride as usize
    }

    /// How many places there are.
    pub fn len(&self) -> usize {
        (2 * self.origin + self.rows * self.divider.stride) as usize
    }

    /// A value for each place, made from the weights. The margin holds 0.
    pub fn spread_out(&self, weights: &Grid<u32>, value: impl Fn(u32) -> u32) -> Vec<u32> {
        let mut places = Vec::with_capacity(self.len());
        for (row, weights) in weights.iter_rows().enumerate() {
            places.resize(self.place(Pos::at(row, 0)), 0);
            places.extend(weights.iter().map(|&weight| value(weight)));
        }
        places.resize(self.len(), 0);
        places
    }

    /// `pos` is on the map.
    #[inline(always)]
    pub fn place(&self, pos: Pos) -> usize {
        (self.origin + pos.row as u32 * self.divider.stride + pos.col as u32) as usize
    }

    /// `place` is not in the margin.
    #[inline(always)]
    pub fn pos(&self, place: u32) -> Pos {
        self.divider.pos(place - self.origin)
    }

    /// Visits the number of each step from a place, and the place it leads to. Four or eight are unrolled.
    #[inline(always)]
    pub fn each_step(&self, place: u32, mut visit: impl FnMut(u32, usize)) {
        let mut take = |number: usize, step: &Step| {
            visit(number as u32, place.wrapping_add(step.stride) as usize);
        };
        let (fours, rest) = self.steps.as_chunks::<4>();
        for (at, [a, b, c, d]) in (0..).step_by(4).zip(fours) {
            take(at, a);
            take(at + 1, b);
            take(at + 2, c);
            take(at + 3, d);
        }
        for (at, step) in (4 * fours.len()..).zip(rest) {
            take(at, step);
        }
    }

    /// Lists the steps from these places that are `promising`, which is told both their ends, and tells how many.
    #[inline(always)]
    pub fn list(
        &self,
        places: &[u32],
        attempts: &mut [Attempt],
        promising: impl Fn(usize, usize) -> bool,
    ) -> usize {
        let (fours, rest) = self.steps.as_chunks::<4>();
        let mut count = 0;
        for (first, steps) in (0..).step_by(4).zip(fours) {
            count += list(
                first,
                steps.map(|step| step.stride),
                places,
                &mut attempts[count..],
                &promising,
            );
        }
        for (first, step) in (4 * fours.len() as u32..).zip(rest) {
            count += list(first, [step.stride], places, &mut attempts[count..], &promising);
        }
        count
    }

    /// Puts a step to the rules. It starts at an open cell or goes forwards, and does not lead to a
    /// closed place. Unless the rules are [`FINE`](Ground::has_fine_rules), that makes it legal.
    #[inline(always)]
    pub fn land<const BACKWARD: bool, const FINE: bool>(
        &self,
        ground: &Ground<'_>,
        attempt: Attempt,
    ) -> Landing {
        let Step { offset, stride, .. } = self.steps[attempt.step() as usize];
        let own = self.pos(attempt.place());
        let mut pos = own.wrapping_add(offset);
        let (mut place, mut is_open) = (attempt.place().wrapping_add(stride) as usize, true);
        if FINE && ground.wraps && !self.contains(pos) {
            pos = rarely(self.wrap(pos));
            (place, is_open) = (self.place(pos), ground.open.contains(pos));
        }
        let ends = if BACKWARD { (pos, own) } else { (own, pos) };
        Landing { place, ends, is_legal: !FINE || is_open && ground.allows(ends.0, offset, ends.1) }
    }

    /// The cell from which the search took the step with this number to `pos`, if there is such a step.
    #[inline]
    pub fn before(&self, pos: Pos, step: usize) -> Option<Pos> {
        let before = pos - self.steps.get(step)?.offset;
        Some(if self.contains(before) { before } else { self.wrap(before) })
    }

    #[inline(always)]
    fn contains(&self, pos: Pos) -> bool {
        (pos.row as u32) < self.rows && (pos.col as u32) < self.cols
    }

    fn wrap(&self, pos: Pos) -> Pos {
        Pos::new(pos.row.rem_euclid(self.rows as i32), pos.col.rem_euclid(self.cols as i32))
    }
}

/// [`Layout::list`] for a few steps, from the one numbered `first`, which stay in registers.
#[inline(always)]
fn list<const N: usize>(
    first: u32,
    strides: [u32; N],
    places: &[u32],
    attempts: &mut [Attempt],
    promising: impl Fn(usize, usize) -> bool,
) -> usize {
    let mut count = 0;
    for &place in places {
        let (mut answers, mut new) = ([false; N], 0);
        for (answer, stride) in answers.iter_mut().zip(strides) {
            *answer = promising(place as usize, place.wrapping_add(stride) as usize);
        }
        let room = &mut attempts[count..count + N];
        for (step, answer) in (first..).zip(answers) {
            room[new] = Attempt::new(place, step);
            new += usize::from(answer);
        }
        count += new;
    }
    count
}
