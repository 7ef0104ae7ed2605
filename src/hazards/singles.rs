//! What patrols and a user's functions take out of a layer of sweeps, which no mask holds.

use fearless_simd::{Level, dispatch};

use super::frontier::BitFrontier;
use crate::grid::{Offset, Pos, ones};
use crate::search::Clock;

/// Asking a user's function about a cell takes about as long as sweeping this many words.
const ASK: u64 = 32;

impl BitFrontier<'_> {
    /// Takes out of the next layer what patrols and functions block.
    #[inline(never)]
    pub fn block_singles(&mut self, clock: &Clock) {
        let (hazards, tick, next_tick) = (self.hazards, clock.tick(), clock.next_tick());
        let mut rota = self.rota.take();
        let guards = rota.as_mut().map(|rota| rota.sheets(hazards, &self.shape, tick));
        if guards.is_none() {
            self.beats.advance(&hazards.patrols, tick, next_tick);
        }
        for sheet in 0..self.stops.len().max(1) {
            let (first, shape) = (self.locate(sheet, Pos::new(0, 0)).0, self.shape);
            let next = &mut self.next[first..][..shape.words];
            if let Some([left, entered]) = guards {
                remove_all(next, entered);
                if hazards.free_on_entry {
                    remove_all(next, left);
                }
            }
            for &(left, entered) in &self.beats.steps {
                shape.remove(next, entered);
                if hazards.free_on_entry {
                    shape.remove(next, left);
                }
            }
            match guards {
                _ if hazards.free_on_entry || hazards.swapping => {}
                Some([left, _]) => self.forbid_swaps_at(sheet, left, clock),
                None => self.forbid_swaps(sheet, clock),
            }
            let next = &mut self.next[first..][..shape.words];
            for (test, cycle) in &hazards.tests {
                for tick in [next_tick].into_iter().chain(hazards.free_on_entry.then_some(tick)) {
                    self.work += ASK * test.remove_blocked(next, shape.height, cycle.fold(tick));
                }
            }
        }
        self.rota = rota;
    }

    /// [`Self::forbid_swap`] for each cell of the next layer that a guard has `left`.
    #[inline(always)]
    fn forbid_swaps_at(&mut self, sheet: usize, left: &[u64], clock: &Clock) {
        let first = self.locate(sheet, Pos::new(0, 0)).0;
        for (at, left) in (0..).step_by(8).zip(left.as_chunks::<8>().0) {
            let next = &self.next[first + at..][..8];
            let doubtful: [u64; 8] = std::array::from_fn(|row| next[row] & left[row]);
            if doubtful.iter().fold(0, |any, word| any | word) == 0 {
                continue;
            }
            let corner = self.shape.pos(at);
            for (row, word) in (0..).zip(doubtful) {
                for col in ones(word) {
                    self.forbid_swap(sheet, corner + Offset::new(row, col as i32), clock);
                }
            }
        }
    }

    /// [`Self::forbid_swap`] for each guard who enters a cell that the walker may be on.
    #[inline(always)]
    fn forbid_swaps(&mut self, sheet: usize, clock: &Clock) {
        for guard in 0..self.beats.steps.len() {
            let (left, entered) = self.beats.steps[guard];
            if self.holds(&self.next, sheet, left) && self.holds(&self.now, sheet, entered) {
                self.forbid_swap(sheet, left, clock);
            }
        }
    }

    /// Takes a cell out of the next layer, which holds no guard, if the walker could reach it only through one.
    #[inline(always)]
    fn forbid_swap(&mut self, sheet: usize, left: Pos, clock: &Clock) {
        let is_clear = |&step| {
            let (word, bit) = self.locate(sheet, left - step);
            self.now[word] & self.next[word] & bit != 0
        };
        if !self.hazards.steps.iter().any(is_clear)
            && self.cell_before(&self.now, sheet, left, clock).is_none()
        {
            let (word, bit) = self.locate(sheet, left);
            self.next[word] &= !bit;
        }
    }
}

fn remove_all(sheet: &mut [u64], cells: &[u64]) {
    dispatch!(Level::new(), _simd => sheet.iter_mut().zip(cells).for_each(|(word, cells)| *word &= !cells));
}
