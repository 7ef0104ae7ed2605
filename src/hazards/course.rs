//! The hazards with a goal, as a timeline for the general engines.

use super::{HazardError, Hazards};
use crate::grid::{Offset, Pos};
use crate::rules::{Cycle, Slot, State, Timeline};

/// [`Hazards`] with a goal: a [`Timeline`] in whose frames [`Pos`] is a [`State`], so every engine,
/// budget and analysis works on it. See [`Hazards::towards`].
#[derive(Clone, Copy, Debug)]
pub struct Course<'h> {
    hazards: &'h Hazards<'h>,
    goal: Pos,
}

/// One tick of a [`Course`].
#[derive(Clone, Copy, Debug)]
pub struct Frame<'h> {
    world: Course<'h>,
    tick: u64,
    next_tick: u64,
}

impl Hazards<'_> {
    /// The board with a goal, as a world for [`Search`](crate::Search).
    ///
    /// ```
    /// use gridseek::{BitGrid, Pos, Search, hazards::Hazards};
    ///
    /// let hall = Hazards::new(BitGrid::new(2, 2)).patrol([Pos::new(1, 0), Pos::new(0, 1)])?;
    /// let best = Search::new(&hall.towards(Pos::new(1, 1))?, Pos::new(0, 0)).timed().best_solutions()?;
    /// assert!(best.unwrap().is_unique());
    /// # Ok::<(), gridseek::hazards::HazardError>(())
    /// ```
    ///
    /// # Errors
    /// If the goal is off the board.
    #[inline]
    pub fn towards(&self, goal: Pos) -> Result<Course<'_>, HazardError> {
        self.check("goal", &[goal])?;
        Ok(Course { hazards: self, goal })
    }
}

impl<'h> Timeline for Course<'h> {
    type Frame<'a>
        = Frame<'h>
    where
        Self: 'a;

    #[inline]
    fn frame(&self, tick: u64) -> Frame<'h> {
        Frame { world: *self, tick, next_tick: self.hazards.cycle().next(tick) }
    }

    fn cycle(&self) -> Cycle {
        self.hazards.cycle()
    }
}

impl State<Frame<'_>> for Pos {
    type Move = Offset;

    #[inline]
    fn moves(&self, frame: &Frame<'_>) -> impl IntoIterator<Item = Offset> {
        frame.world.hazards.steps.iter().copied()
    }

    #[inline]
    fn apply(&self, frame: &Frame<'_>, step: Offset) -> Option<Self> {
        let to = *self + step;
        frame.world.hazards.allows(*self, to, frame.tick, frame.next_tick).then_some(to)
    }

    #[inline]
    fn is_goal(&self, frame: &Frame<'_>) -> bool {
        *self == frame.world.goal
    }

    /// No search by ticks prunes with this; it makes `closest` the cell nearest to the goal.
    #[inline]
    fn lower_bound(&self, frame: &Frame<'_>) -> u64 {
        let reach = |step: &Offset| Pos::default().manhattan(Pos::default() + *step);
        self.manhattan(frame.world.goal)
            .div_ceil(frame.world.hazards.steps.iter().map(reach).max().unwrap_or(1).max(1))
    }

    #[inline]
    fn slot(&self, frame: &Frame<'_>) -> Option<Slot> {
        Some(frame.world.hazards.walls.slot(self))
    }
}
