//! What queries of a map return.

use std::marker::PhantomData;

use super::OCTILE_UNIT;
use super::field::Field;
use super::plane::Plane;
use super::spread::Spread;
use crate::grid::{Coord, Grid, Offset, Pos};
use crate::search::Solution;

/// The type of a map's costs: `u64`, or `f64` on an [octile](super::Map::octile) map.
pub trait Cost: Copy + PartialOrd {
    #[doc(hidden)]
    fn from_units(units: u64) -> Self;
}

impl Cost for u64 {
    #[inline]
    fn from_units(units: u64) -> Self {
        units
    }
}

impl Cost for f64 {
    #[inline]
    fn from_units(units: u64) -> Self {
        units as f64 / OCTILE_UNIT as f64
    }
}

/// A cheapest way across a [`Map`](super::Map).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Route<C = u64> {
    solution: Solution<Pos, Offset>,
    cost: PhantomData<C>,
}

impl<C: Cost> Route<C> {
    pub(super) fn new(solution: Solution<Pos, Offset>) -> Self {
        Self { solution, cost: PhantomData }
    }

    /// The cells, start and end included.
    #[must_use]
    pub fn cells(&self) -> &[Pos] {
        self.solution.states()
    }

    /// The steps between the cells.
    #[must_use]
    pub fn steps(&self) -> &[Offset] {
        self.solution.moves()
    }

    /// The sum of the steps' costs.
    #[must_use]
    pub fn cost(&self) -> C {
        C::from_units(self.solution.cost())
    }

    /// The last cell.
    #[must_use]
    pub fn end(&self) -> Pos {
        *self.solution.end()
    }
}

/// The route as a solution of the map's [`Towards`](super::Towards).
impl<C> From<Route<C>> for Solution<Pos, Offset> {
    fn from(route: Route<C>) -> Self {
        route.solution
    }
}

#[derive(Clone, Debug)]
pub(super) enum Table {
    Spread(Spread),
    Plane(Box<Plane>),
    Field(Box<Field>),
}

/// The least cost between each cell and the nearest of some sources. See
/// [`Map::distances_to`](super::Map::distances_to).
#[derive(Clone, Debug)]
pub struct Distances<C = u64> {
    rows: usize,
    cols: usize,
    table: Table,
    cost: PhantomData<C>,
}

impl<C: Cost> Distances<C> {
    pub(super) fn new(rows: usize, cols: usize, table: Table) -> Self {
        Self { rows, cols, table, cost: PhantomData }
    }

    /// A cell's distance. `None` if it has no route or is off the map, or is closed and no source.
    #[inline]
    #[must_use]
    pub fn get(&self, at: impl Coord) -> Option<C> {
        let (row, col) = at.row_col();
        let units = match &self.table {
            Table::Spread(spread) => spread.cost(at)?,
            _ if row >= self.rows || col >= self.cols => return None,
            Table::Plane(plane) => plane.cost(Pos::at(row, col))?,
            Table::Field(field) => field.cost(Pos::at(row, col))?,
        };
        Some(C::from_units(units))
    }

    /// The next cell on a cheapest route between `pos` and the nearest source. `None` at a source,
    /// and where [`Self::get`] is.
    #[must_use]
    pub fn downhill(&self, pos: Pos) -> Option<Pos> {
        self.get(pos)?;
        match &self.table {
            Table::Spread(spread) => spread.before(pos),
            Table::Plane(plane) => plane.before(pos),
            Table::Field(field) => field.before(pos),
        }
    }

    /// Every cell's distance.
    #[must_use]
    pub fn to_grid(&self) -> Grid<Option<C>> {
        Grid::from_fn(self.rows, self.cols, |pos| self.get(pos))
    }
}
