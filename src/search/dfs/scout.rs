//! Looking one pass ahead, from the states that seem close to a goal.
//!
//! The last pass of depth-first search is the longest, and it is needed only to find a solution: the
//! pass before has proved that none is cheaper. Most often that solution leads through one of the few
//! states with a low bound that were just cut off. So a pass lets those go on, as scouts, as far as
//! the next pass would. If one gets to a goal, there is no next pass.
//!
//! Where many states have a low bound, ever fewer count as scouts, so they never cost much more than
//! the pass before did.

/// After a pass with fewer expansions, scouts cost more than they save.
const WORTH_SCOUTING: u64 = 1000;
/// In how many steps the highest bound of a scout falls to nothing.
const STEPS: u64 = 8;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scouts {
    /// How far above the ceiling they may go.
    pub reach: u64,
    /// A scout's lower bound is less than this. Within a pass it only falls.
    pub below: u64,
    /// How many the pass has expanded.
    pub count: u64,
    /// `below` at its highest, and how many steps it is down from there.
    highest: u64,
    steps: u64,
    /// It takes a step after each this many scouts.
    ration: u64,
}

impl Scouts {
    /// For a search whose start has this lower bound. One below 4 is too coarse to tell which states
    /// are close.
    pub fn new(bound: u64) -> Self {
        Self { highest: if bound < 4 { 0 } else { bound.div_ceil(2) }, ..Self::default() }
    }

    /// Starts a pass, after one of `last_work` expansions.
    pub fn begin(&mut self, reach: u64, last_work: u64) {
        self.reach = if last_work < WORTH_SCOUTING { 0 } else { reach };
        (self.count, self.ration) = (0, last_work / 6);
        self.step_to(self.steps.saturating_sub(1));
    }

    /// Sends no more in this pass.
    pub fn recall(&mut self) {
        (self.reach, self.below) = (0, 0);
    }

    /// Notes that a scout is expanded.
    #[cold]
    pub fn pay(&mut self) {
        self.count += 1;
        if self.count.is_multiple_of(self.ration) {
            self.step_to(self.steps + 1);
        }
    }

    fn step_to(&mut self, steps: u64) {
        let left = u128::from(self.highest) * u128::from(STEPS - steps) / u128::from(STEPS);
        self.below = if self.reach == 0 { 0 } else { left as u64 };
        self.steps = steps;
    }
}
