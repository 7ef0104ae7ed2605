//! Where many guards with a short common period are, as a sheet for each tick of it.

use super::board::in_turn;
use super::masks::REEL_WORDS;
use super::sheet::Shape;
use super::{Hazards, cost};

/// Each sheet is drawn when it is first needed.
pub(super) struct Rota {
    sheets: Vec<Vec<u64>>,
}

impl Rota {
    /// Whether going through a sheet is quicker than moving each guard, and a trip across the board would
    /// use each sheet several times.
    pub fn suits(hazards: &Hazards<'_>) -> bool {
        let words = Shape::of(&hazards.walls).words as u64;
        let ticks = hazards.rounds.last_tick().saturating_add(1);
        cost::of_guards(hazards) > 2 * words
            && ticks <= (hazards.walls.rows() + hazards.walls.cols()) as u64 / 4
            && ticks * words <= REEL_WORDS
    }

    pub fn new(hazards: &Hazards<'_>) -> Option<Self> {
        Self::suits(hazards)
            .then(|| Self { sheets: vec![Vec::new(); hazards.rounds.period() as usize] })
    }

    /// The guards' cells at a folded tick and at the next.
    #[inline]
    pub fn sheets(&mut self, hazards: &Hazards<'_>, shape: &Shape, tick: u64) -> [&[u64]; 2] {
        let now = (tick % self.sheets.len() as u64) as usize;
        let ticks = [now, if now + 1 == self.sheets.len() { 0 } else { now + 1 }];
        for tick in ticks {
            let sheet = &mut self.sheets[tick];
            if sheet.is_empty() {
                sheet.resize(shape.words, 0);
                let cells = hazards.patrols.iter().map(|route| *in_turn(route, tick as u64));
                cells
                    .filter_map(|pos| shape.locate(pos))
                    .for_each(|(word, bit)| sheet[word] |= bit);
            }
        }
        ticks.map(|tick| &self.sheets[tick][..])
    }
}
