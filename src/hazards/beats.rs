//! Where the guards are, followed from tick to tick with no division.

use crate::grid::Pos;

#[derive(Default)]
pub(super) struct Beats {
    /// The cell that each guard leaves, and the one that it enters.
    pub steps: Vec<(Pos, Pos)>,
    /// The tick at which they have entered those, and their places in their routes.
    tick: Option<u64>,
    places: Vec<usize>,
}

impl Beats {
    /// Works out the [`Self::steps`] between a folded tick and the next.
    #[inline]
    pub fn advance(&mut self, routes: &[Vec<Pos>], tick: u64, next_tick: u64) {
        if self.tick.replace(next_tick) != Some(tick) {
            self.places = routes.iter().map(|route| (tick % route.len() as u64) as usize).collect();
            self.steps.resize(routes.len(), Default::default());
        }
        for ((route, place), step) in routes.iter().zip(&mut self.places).zip(&mut self.steps) {
            let left = route[*place];
            *place = std::hint::select_unpredictable(*place + 1 == route.len(), 0, *place + 1);
            *step = (left, route[*place]);
        }
    }
}
