//! The layers of a trip as sheets of bits.
//!
//! A layer has a sheet for each stop still ahead; reaching a stop puts the walker on the next sheet.
//! Once a lap, the cells held at that point of an earlier lap are dropped, because they can only
//! repeat what they did then. So a trip that cannot be made ends in an empty layer.
//!
//! To trace the route, only every so many layers are kept, and those between are made again. Memory
//! thus grows with the square root of the ticks.

use std::task::Poll;

use fearless_simd::{Level, Simd, dispatch};

use super::Hazards;
use super::beats::Beats;
use super::cost;
use super::masks::Masks;
use super::rota::Rota;
use super::sheet::{Shape, Steps, Words};
use crate::grid::{BitGrid, Pos};
use crate::search::{Clock, Frontier, Layer, Meter, Repeating, SearchError, Slice};

/// Every layer is kept until they take this many words.
const KEPT_WORDS: usize = 1 << 19;
/// The work, in words, allowed to a search that nothing else would stop.
const PATIENCE: u64 = 1 << 36;

pub(super) struct BitFrontier<'h> {
    pub hazards: &'h Hazards<'h>,
    masks: Masks<'h>,
    steps: Steps<'h>,
    /// The guards are followed one by one, unless they are on a rota.
    pub beats: Beats,
    pub rota: Option<Rota>,
    pub shape: Shape,
    /// With none, there is one sheet and nothing is dropped.
    pub stops: &'h [Pos],
    /// The word and bit of the last stop on the last sheet.
    goal: (usize, u64),
    /// The sheets, with a blank strip before, between and after them.
    pub now: Words,
    pub next: Words,
    /// What the ends of earlier laps held.
    seen: Vec<u64>,
    /// The layer at every `stride` ticks, if a route is wanted.
    kept: Option<Vec<u64>>,
    stride: u64,
    /// The work so far, in words.
    pub work: u64,
    tick_cost: u64,
}

impl<'h> BitFrontier<'h> {
    /// The words in a layer.
    pub fn size(shape: &Shape, stops: usize) -> usize {
        (shape.words + shape.height).saturating_mul(stops.max(1)).saturating_add(shape.height)
    }

    pub fn new(hazards: &'h Hazards<'h>, starts: &[Pos], stops: &'h [Pos], traced: bool) -> Self {
        let shape = Shape::of(&hazards.walls);
        let (now, next) = (
            Words::new(Self::size(&shape, stops.len())),
            Words::new(Self::size(&shape, stops.len())),
        );
        let mut frontier = Self {
            hazards,
            masks: Masks::new(hazards),
            steps: Steps::of(&hazards.steps),
            beats: Beats::default(),
            rota: Rota::new(hazards),
            shape,
            stops,
            goal: (0, 0),
            now,
            next,
            seen: Vec::new(),
            kept: None,
            stride: 1,
            work: 0,
            tick_cost: cost::of_sweep(hazards, Self::size(&shape, stops.len())),
        };
        if let Some(&goal) = stops.last() {
            frontier.goal = frontier.locate(stops.len() - 1, goal);
        }
        for &start in starts {
            let (word, bit) = frontier.locate(0, start);
            frontier.now[word] |= bit;
        }
        frontier.pass_stops();
        frontier.kept = traced.then(|| frontier.now.to_vec());
        frontier
    }

    /// The word and bit of a cell on a sheet. Off the board, the bit is 0.
    #[inline(always)]
    pub fn locate(&self, sheet: usize, pos: Pos) -> (usize, u64) {
        let (word, bit) = self.shape.locate(pos).unwrap_or((0, 0));
        (self.shape.height + sheet * (self.shape.words + self.shape.height) + word, bit)
    }

    #[inline(always)]
    pub fn holds(&self, layer: &[u64], sheet: usize, pos: Pos) -> bool {
        let (word, bit) = self.locate(sheet, pos);
        layer[word] & bit != 0
    }

    #[inline(always)]
    pub fn at_goal(&self) -> bool {
        self.now[self.goal.0] & self.goal.1 != 0
    }

    #[inline(always)]
    fn pass_stops(&mut self) {
        for sheet in 1..self.stops.len() {
            if self.holds(&self.now, sheet - 1, self.stops[sheet - 1]) {
                let (word, bit) = self.locate(sheet, self.stops[sheet - 1]);
                self.now[word] |= bit;
            }
        }
    }

    /// A cell of `layer` from which the walker may go to `to`.
    pub fn cell_before(&self, layer: &[u64], sheet: usize, to: Pos, clock: &Clock) -> Option<Pos> {
        let cells = self.hazards.steps.iter().rev().map(|&step| to - step);
        cells
            .filter(|&from| self.holds(layer, sheet, from))
            .find(|&from| self.hazards.allows(from, to, clock.tick(), clock.next_tick()))
    }

    /// Makes the next layer, and tells whether it may hold any cell.
    #[inline(always)]
    fn step<S: Simd>(&mut self, simd: S, clock: &Clock) -> bool {
        let Shape { height, words, .. } = self.shape;
        let masks = self.masks.blocked(simd, &self.shape, clock.tick(), clock.next_tick());
        let mut any =
            self.steps.spread(simd, height, &self.now, masks, &mut self.next[height..][..words]);
        for first in (1..self.stops.len()).map(|sheet| sheet * (words + height)) {
            any |= self.steps.spread(
                simd,
                height,
                &self.now[first..],
                masks,
                &mut self.next[first + height..][..words],
            );
        }
        if self.hazards.has_singles() {
            self.block_singles(clock);
        }
        std::mem::swap(&mut self.now, &mut self.next);
        self.pass_stops();
        any
    }

    /// Drops what earlier laps held, and tells whether any cell is left.
    #[inline(always)]
    fn drop_repeats(&mut self) -> bool {
        self.seen.resize(self.now.len(), 0);
        let mut any = 0;
        for (word, seen) in self.now.iter_mut().zip(&mut self.seen) {
            (*word, *seen) = (*word & !*seen, *seen | *word);
            any |= *word;
        }
        any != 0
    }

    /// Keeps the layer after `elapsed` ticks, if it is one to keep.
    #[inline(never)]
    fn keep(&mut self, elapsed: u64, slice: &Slice) -> Result<(), SearchError> {
        let Some(kept) = self.kept.as_mut().filter(|_| elapsed.is_multiple_of(self.stride)) else {
            return Ok(());
        };
        let size = self.now.len();
        slice.afford((kept.len() + (self.stride as usize + 6) * size).saturating_mul(8))?;
        kept.try_reserve(size).map_err(|_| slice.out_of_memory())?;
        kept.extend_from_slice(&self.now);
        let count = kept.len() / size;
        if kept.len() > KEPT_WORDS && count as u64 > 2 * self.stride {
            for layer in 1..count.div_ceil(2) {
                kept.copy_within(2 * layer * size..(2 * layer + 1) * size, layer * size);
            }
            kept.truncate(count.div_ceil(2) * size);
            self.stride *= 2;
        }
        Ok(())
    }

    /// The cells of a route to the goal, which the latest layer holds.
    pub fn trace(mut self, clock: &Clock, meter: &mut Meter) -> Result<Vec<Pos>, SearchError> {
        let (kept, size) = (self.kept.take().unwrap_or_default(), self.now.len());
        let (mut sheet, mut elapsed) = (self.stops.len() - 1, clock.elapsed());
        let mut route = vec![self.stops[sheet]; elapsed as usize + 1];
        let mut between = Vec::new();
        while elapsed > 0 {
            let first = (elapsed - 1) / self.stride * self.stride;
            let mut layers = &kept[(first / self.stride) as usize * size..][..size];
            if first + 1 < elapsed {
                between.clear();
                between.extend_from_slice(layers);
                self.now.copy_from_slice(layers);
                for tick in first..elapsed - 1 {
                    dispatch!(Level::new(), simd => self.step(simd, &clock.rewound_to(tick)));
                    between.extend_from_slice(&self.now);
                    meter.check(0)?;
                }
                layers = &between;
            }
            for layer in layers.chunks_exact(size).rev() {
                let (to, clock) = (route[elapsed as usize], clock.rewound_to(elapsed - 1));
                elapsed -= 1;
                route[elapsed as usize] = loop {
                    match self.cell_before(layer, sheet, to, &clock) {
                        Some(from) => break from,
                        None if sheet > 0 && self.stops[sheet - 1] == to => sheet -= 1,
                        None => return Err(SearchError::UnsteadyRules),
                    }
                };
            }
        }
        Ok(route)
    }

    /// About how many cells the walker has been on, in all sheets.
    pub fn explored(&self) -> u64 {
        let seen = self.seen.iter().chain(std::iter::repeat(&0));
        self.now.iter().zip(seen).map(|(now, seen)| u64::from((now | seen).count_ones())).sum()
    }

    /// The cells of the first sheet.
    pub fn cells(&self) -> BitGrid {
        let mut cells = BitGrid::new(self.hazards.walls.rows(), self.hazards.walls.cols());
        for (strip, words) in
            self.now.chunks_exact(self.shape.height).skip(1).take(cells.strips()).enumerate()
        {
            cells.strip_mut(strip).iter_mut().zip(words).for_each(|(cell, word)| *cell = *word);
        }
        cells
    }

    /// As [`Clock::drive`], with the whole loop compiled for this processor's vectors.
    pub fn drive(
        &mut self,
        clock: &mut Clock,
        slice: &mut Slice,
    ) -> Result<Poll<bool>, SearchError> {
        dispatch!(Level::new(), simd => clock.drive(&mut Vectorised(self, simd), slice))
    }
}

struct Vectorised<'a, 'h, S>(&'a mut BitFrontier<'h>, S);

/// An expansion is one tick of the whole layer.
impl<S: Simd> Frontier for Vectorised<'_, '_, S> {
    #[inline(always)]
    fn advance(&mut self, clock: &Clock, slice: &mut Slice) -> Result<Poll<Layer>, SearchError> {
        let frontier = &mut *self.0;
        if slice.left == 0 {
            return Ok(Poll::Pending);
        }
        if frontier.work > PATIENCE && slice.open_ended {
            return Err(SearchError::OutOfExpansions { limit: clock.elapsed() });
        }
        (slice.left, frontier.work) = (slice.left - 1, frontier.work + frontier.tick_cost);
        let mut any = frontier.step(self.1, clock);
        if clock.next_tick() == clock.cycle().last_tick() && !frontier.stops.is_empty() {
            any = frontier.drop_repeats();
        }
        if frontier.kept.is_some() {
            frontier.keep(clock.elapsed() + 1, slice)?;
        }
        Ok(Poll::Ready(Layer::of(frontier.at_goal(), !any)))
    }
}

impl Frontier for BitFrontier<'_> {
    fn advance(&mut self, clock: &Clock, slice: &mut Slice) -> Result<Poll<Layer>, SearchError> {
        dispatch!(Level::new(), simd => Vectorised(self, simd).advance(clock, slice))
    }
}

impl Repeating for BitFrontier<'_> {
    fn remember(&mut self) {
        self.seen = self.now.to_vec();
    }

    fn is_as_remembered(&self) -> bool {
        *self.now == self.seen
    }
}
