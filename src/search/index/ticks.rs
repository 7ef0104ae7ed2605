//! The tick at which each stored state was found, in a world that changes.
//!
//! States are stored layer by layer, so a state's number tells its tick, and with it its page of the index.

use std::ops::Range;

use crate::rules::{Cycle, rarely};

#[derive(Clone, Debug)]
pub(in crate::search) struct Ticks {
    pub cycle: Cycle,
    /// The first state of each layer, with its folded tick. Empty in a still world.
    layers: Vec<(usize, u64)>,
    /// The page that new states go on.
    pub page: u64,
    /// The latest layers on that page, where nearly every state that is met again lies.
    latest: [Range<usize>; 3],
}

impl Default for Ticks {
    #[inline]
    fn default() -> Self {
        Self { cycle: Cycle::every(1), layers: Vec::new(), page: 0, latest: Self::ALL }
    }
}

impl Ticks {
    const ALL: [Range<usize>; 3] = [0..usize::MAX, 0..0, 0..0];

    #[inline]
    pub fn reset(&mut self, cycle: Cycle) {
        self.layers.clear();
        (self.cycle, self.page, self.latest) = (cycle, 0, Self::ALL);
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.layers.capacity() * size_of::<(usize, u64)>()
    }

    /// The first state of the latest layer, with its folded tick.
    #[inline]
    pub fn last(&self) -> Option<(usize, u64)> {
        self.layers.last().copied()
    }

    /// Starts the layer of a folded tick with the state of this number.
    #[inline]
    pub fn start_layer(&mut self, first: usize, tick: u64) {
        self.layers.reserve(if self.layers.is_empty() { 32 } else { 1 });
        self.layers.push((first, tick));
        self.page = self.cycle.phase(tick);
        if self.cycle.period() > 1 {
            self.latest = [first..usize::MAX, self.laps_ago(1), self.laps_ago(2)];
        }
    }

    /// The states of an earlier layer on this page, or none.
    #[inline]
    fn laps_ago(&self, laps: u64) -> Range<usize> {
        let at =
            (self.layers.len() as u64 - 1).checked_sub(self.cycle.period().saturating_mul(laps));
        at.map_or(0..0, |at| self.layers[at as usize].0..self.layers[at as usize + 1].0)
    }

    /// The folded tick at which a state was found.
    #[inline]
    pub fn of(&self, number: usize) -> u64 {
        match self.last() {
            None => 0,
            Some((first, tick)) if first <= number => tick,
            _ => self.layers[self.layers_up_to(number) - 1].1,
        }
    }

    /// Where the layer of a state ends, unless it is the latest.
    #[inline]
    pub fn layer_end(&self, number: usize) -> Option<usize> {
        Some(self.layers.get(self.layers_up_to(number))?.0)
    }

    #[inline]
    fn layers_up_to(&self, number: usize) -> usize {
        self.layers.partition_point(|layer| layer.0 <= number)
    }

    /// Whether a state that is not forgotten is on the page that new states go on.
    #[inline(always)]
    pub fn is_on_page(&self, number: usize) -> bool {
        let holds =
            |layer: &Range<usize>| number.wrapping_sub(layer.start) < layer.end - layer.start;
        let [now, last, older] = &self.latest;
        holds(now) | holds(last) | holds(older) || rarely(self.is_on_page_by_tick(number))
    }

    #[inline(never)]
    fn is_on_page_by_tick(&self, number: usize) -> bool {
        self.cycle.phase(self.of(number)) == self.page
    }
}
