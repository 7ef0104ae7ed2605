//! The walls, drifts and frames of a tick as two sheets of blocked cells.
//!
//! Obstacles with the same short period are drawn once for each tick of it, onto a reel. A valley of
//! blizzards takes two reels, one for the rows and one for the columns, and a tick then draws
//! nothing. Whatever fits on neither reel is drawn as it is needed.

use std::convert::identity;

use fearless_simd::{Level, Simd, dispatch};

use super::Hazards;
use super::board::in_turn;
use super::drift::Patch;
use super::sheet::{Shape, Words};
use crate::rules::Cycle;

/// The most words on a reel: 2 MiB, about what stays in the cache.
pub(super) const REEL_WORDS: u64 = 1 << 18;

/// Some of the drifts and then the films, by their number among both.
type Layers = Vec<usize>;

#[derive(Clone, Debug)]
struct Reel {
    period: u64,
    sheets: Words,
}

/// The first reel also holds the walls.
#[derive(Clone, Debug)]
pub(super) struct Reels {
    reels: Vec<Reel>,
    loose: Layers,
}

impl Hazards<'_> {
    fn layer_cycle(&self, layer: usize) -> Cycle {
        match self.drifts.get(layer) {
            Some(&(_, cycle)) => cycle,
            None => Cycle::every(self.films[layer - self.drifts.len()].len() as u64),
        }
    }

    #[inline(always)]
    fn draw<S: Simd>(&self, simd: S, shape: &Shape, layer: usize, tick: u64, sheet: &mut [u64]) {
        if let Some((drift, cycle)) = self.drifts.get(layer) {
            shape.stamp(simd, &drift.cells, drift.patch(cycle.fold(tick)), sheet);
        } else {
            let frame = in_turn(&self.films[layer - self.drifts.len()], tick);
            let whole = Patch {
                from: (0, 0),
                size: (frame.rows() as i64, frame.cols() as i64),
                to: (0, 0),
            };
            shape.stamp(simd, frame, whole, sheet);
        }
    }
}

impl Reels {
    #[inline(always)]
    fn new<S: Simd>(simd: S, hazards: &Hazards<'_>) -> Self {
        let shape = Shape::of(&hazards.walls);
        let (mut groups, mut loose) = (Vec::<(u64, Layers)>::new(), Vec::new());
        for layer in 0..hazards.drifts.len() + hazards.films.len() {
            let cycle = hazards.layer_cycle(layer);
            let period = cycle.last_tick().saturating_add(1);
            let fits = cycle.recurs(0) && period.saturating_mul(shape.words as u64) <= REEL_WORDS;
            match groups.iter().position(|group| group.0 % period == 0) {
                Some(group) if fits => groups[group].1.push(layer),
                None if fits && groups.len() < 2 => groups.push((period, vec![layer])),
                _ => loose.push(layer),
            }
        }
        if groups.is_empty() {
            groups.push((1, Vec::new()));
        }
        groups.sort_by_key(|group| group.0);
        let mut reels = Vec::with_capacity(2);
        for (period, layers) in groups {
            let mut sheets = Words::new(period as usize * shape.words);
            for (tick, sheet) in sheets.chunks_exact_mut(shape.words).enumerate() {
                if reels.is_empty() {
                    shape.enclose(&hazards.walls, sheet);
                }
                for &layer in &layers {
                    hazards.draw(simd, &shape, layer, tick as u64, sheet);
                }
            }
            reels.push(Reel { period, sheets });
        }
        Self { reels, loose }
    }
}

/// One search's view of the reels.
pub(super) struct Masks<'h> {
    hazards: &'h Hazards<'h>,
    reels: [&'h Reel; 2],
    loose: &'h [usize],
    /// The last tick asked for, with its place on each reel.
    latest: (u64, [u64; 2]),
    /// Where the two reels are not enough: all the obstacles of an even and an odd tick.
    drawn: [(Option<u64>, Words); 2],
    newest: usize,
}

impl<'h> Masks<'h> {
    pub fn new(hazards: &'h Hazards<'h>) -> Self {
        let Reels { reels, loose } = hazards
            .reels
            .get_or_init(|| dispatch!(Level::new(), simd => Reels::new(simd, hazards)));
        let reels = [&reels[0], &reels[reels.len() - 1]];
        Self { hazards, reels, loose, latest: (0, [0; 2]), drawn: Default::default(), newest: 0 }
    }

    /// Each reel's sheet for a tick. Ticks mostly come in order, which saves two divisions.
    #[inline(always)]
    fn on_reels(&mut self, shape: &Shape, tick: u64) -> [&'h [u64]; 2] {
        let follows = self.latest.0.checked_add(1) == Some(tick);
        self.latest.0 = tick;
        let mut sheet = identity(
            #[inline(always)]
            |i: usize| {
                let (reel, place) = (self.reels[i], &mut self.latest.1[i]);
                *place = if !follows {
                    tick % reel.period
                } else if *place + 1 == reel.period {
                    0
                } else {
                    *place + 1
                };
                &reel.sheets[*place as usize * shape.words..][..shape.words]
            },
        );
        [sheet(0), sheet(1)]
    }

    /// Draws all the obstacles of a tick, unless they are drawn already, and tells where.
    #[inline(always)]
    fn drawn<S: Simd>(&mut self, simd: S, shape: &Shape, tick: u64) -> usize {
        if self.drawn[self.newest].0 != Some(tick) {
            self.newest ^= 1;
        }
        if self.drawn[self.newest].0 != Some(tick) {
            let [first, second] = self.on_reels(shape, tick);
            let (drawn_at, sheet) = &mut self.drawn[self.newest];
            if drawn_at.replace(tick).is_none() {
                *sheet = Words::new(shape.words);
            }
            for ((word, first), second) in sheet.iter_mut().zip(first).zip(second) {
                *word = first | second;
            }
            for &layer in self.loose {
                self.hazards.draw(simd, shape, layer, tick, sheet);
            }
        }
        self.newest
    }

    /// The cells that the walker may not step to between these ticks, but for patrols and functions.
    #[inline(always)]
    pub fn blocked<S: Simd>(
        &mut self,
        simd: S,
        shape: &Shape,
        tick: u64,
        next_tick: u64,
    ) -> [&[u64]; 2] {
        if !self.hazards.free_on_entry && self.loose.is_empty() {
            return self.on_reels(shape, next_tick);
        }
        let mut places = [0; 2];
        for (place, tick) in places
            .iter_mut()
            .zip([if self.hazards.free_on_entry { tick } else { next_tick }, next_tick])
        {
            *place = self.drawn(simd, shape, tick);
        }
        [&self.drawn[places[0]].1, &self.drawn[places[1]].1]
    }
}
