//! The questions a map answers.

use super::layout::Layout;
use super::method::Aim;
use super::plane::Plane;
use super::tiles::Alike;
use super::towards::Goals;
use super::{Cost, Distances, Map, Route, Towards, WalkError};
use crate::grid::{BitGrid, Offset, Pos};
use crate::search::Solution;

impl<C: Cost> Map<'_, C> {
    /// A cheapest route from any of `from` to any of `to`, or `None` if there is none.
    ///
    /// # Errors
    /// If a start or goal is off the map, or the cost overflows.
    pub fn route(
        &self,
        from: impl AsRef<[Pos]>,
        to: impl AsRef<[Pos]>,
    ) -> Result<Option<Route<C>>, WalkError> {
        self.route_for(from.as_ref(), Aim::Cells(to.as_ref()))
    }

    /// The cost of [`Self::route`], without the work of tracing it.
    ///
    /// # Errors
    /// If a start or goal is off the map, or the cost overflows.
    pub fn distance(
        &self,
        from: impl AsRef<[Pos]>,
        to: impl AsRef<[Pos]>,
    ) -> Result<Option<C>, WalkError> {
        Ok(self
            .find(from.as_ref(), Aim::Cells(to.as_ref()), false)?
            .map(|(cost, _)| C::from_units(cost)))
    }

    /// A cheapest route to a cell that meets a test.
    ///
    /// ```
    /// let grid: gridseek::Grid<char> = "$.S#$".parse()?;
    /// let map = gridseek::walk::Map::new(&grid, |&cell| cell != '#');
    /// let route = map.route_where(grid.find(&'S').unwrap(), |pos| grid[pos] == '$')?;
    /// assert_eq!(route.unwrap().end(), grid.top_left());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a start is off the map, or the cost overflows.
    pub fn route_where(
        &self,
        from: impl AsRef<[Pos]>,
        mut test: impl FnMut(Pos) -> bool,
    ) -> Result<Option<Route<C>>, WalkError> {
        self.route_for(from.as_ref(), Aim::Test(&mut test))
    }

    /// A cheapest route to `to` or, if there is none, to a reachable cell nearest to it in a
    /// straight line.
    ///
    /// ```
    /// # use gridseek::{Grid, Pos, walk::Map};
    /// let grid: Grid<char> = "..#.".parse()?;
    /// let map = Map::new(&grid, |&cell| cell != '#');
    /// assert_eq!(map.approach(Pos::new(0, 0), Pos::new(0, 3))?.end(), Pos::new(0, 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If `from` or `to` is off the map, or the cost overflows.
    pub fn approach(&self, from: Pos, to: Pos) -> Result<Route<C>, WalkError> {
        if let Some(route) = self.route(from, to)? {
            return Ok(route);
        }
        let (reachable, open) = (self.flood(from)?, &self.ground.open);
        let gap = |a: i32, b: i32, size: usize| {
            let gap = u64::from(a.abs_diff(b));
            (if self.ground.wraps { gap.min(size as u64 - gap) } else { gap }).pow(2)
        };
        let away = |pos: Pos| gap(pos.row, to.row, open.rows()) + gap(pos.col, to.col, open.cols());
        let least = reachable.iter().map(away).min();
        let nearest: Vec<Pos> = reachable.iter().filter(|&pos| Some(away(pos)) == least).collect();
        Ok(self
            .route(from, nearest)?
            .unwrap_or_else(|| Route::new(Solution::of(vec![from], Vec::new(), 0))))
    }

    /// The least cost from every open cell to the nearest of `goals`, and the step to take there.
    ///
    /// ```
    /// # use gridseek::{Grid, Pos, walk::Map};
    /// let grid: Grid<char> = ".#.\n...".parse()?;
    /// let home = Map::new(&grid, |&cell| cell != '#').distances_to(Pos::new(0, 0))?;
    /// assert_eq!(home.get((0, 2)), Some(4));
    /// assert_eq!(home.downhill(Pos::new(0, 2)), Some(Pos::new(1, 2)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a goal is off the map, or a cost overflows.
    pub fn distances_to(&self, goals: impl AsRef<[Pos]>) -> Result<Distances<C>, WalkError> {
        self.ground.check("goal", goals.as_ref())?;
        self.distances::<true>(goals.as_ref())
    }

    /// The least cost from the nearest of `starts` to every cell. It differs from
    /// [`Self::distances_to`] where a step and its reverse differ.
    ///
    /// # Errors
    /// If a start is off the map, or a cost overflows.
    pub fn distances_from(&self, starts: impl AsRef<[Pos]>) -> Result<Distances<C>, WalkError> {
        self.ground.check("start", starts.as_ref())?;
        self.distances::<false>(starts.as_ref())
    }

    /// Every cell that can be reached from any of `starts`, the starts included.
    ///
    /// ```
    /// let grid: gridseek::Grid<char> = "..#.".parse()?;
    /// let map = gridseek::walk::Map::new(&grid, |&cell| cell != '#');
    /// assert_eq!(map.flood(grid.top_left())?.to_string(), "##..");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a start is off the map.
    pub fn flood(&self, starts: impl AsRef<[Pos]>) -> Result<BitGrid, WalkError> {
        let (ground, starts) = (&self.ground, starts.as_ref());
        ground.check("start", starts)?;
        let mut flooded = BitGrid::new(ground.open.rows(), ground.open.cols());
        if ground.is_plain_but_for_edges() && !ground.joins_corners() {
            self.with_tiles(|tiles| {
                if ground.wraps {
                    let size = Pos::at(ground.open.rows(), ground.open.cols());
                    tiles.flood_round(starts, size - Offset::new(1, 1));
                } else {
                    tiles.fill(&Alike::<true>, starts, &[], |_, _, _| 0);
                }
                tiles.add_filled_to(&mut flooded);
            });
        } else if Layout::suits(ground) {
            let patience = self.patience_on_plane();
            let ripple = |plane: &mut Plane| {
                let cut = plane.ripple::<false>(ground, starts, |plane, place, _| {
                    flooded.insert(plane.layout.pos(place));
                    plane.reached.len() > patience
                });
                plane.wipe(ground, starts);
                cut.is_some()
            };
            if self.with_plane(ripple) {
                flooded = self.spread::<false>(starts, &[]).reached();
            }
        } else {
            let mut stack: Vec<Pos> =
                starts.iter().copied().filter(|start| flooded.insert(start)).collect();
            while let Some(from) = stack.pop() {
                stack.extend(
                    ground
                        .steps()
                        .iter()
                        .filter_map(|&step| ground.step(from, step))
                        .filter(|to| flooded.insert(to)),
                );
            }
        }
        Ok(flooded)
    }

    /// The map with these goals, as a world for [`Search`](crate::Search).
    ///
    /// ```
    /// use gridseek::{Count, Grid, Search, walk::Map};
    ///
    /// let grid = Grid::new(3, 3, ());
    /// let map = Map::new(&grid, |_| true);
    /// let best = Search::new(&map.towards(grid.bottom_right())?, grid.top_left()).best_solutions()?;
    /// assert_eq!(best.unwrap().count(), Count::Exactly(6));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a goal is off the map.
    pub fn towards(&self, goals: impl AsRef<[Pos]>) -> Result<Towards<'_>, WalkError> {
        self.ground.check("goal", goals.as_ref())?;
        Ok(Towards {
            ground: &self.ground,
            goals: Goals::new(goals.as_ref(), self.ground.least_costs()),
        })
    }

    fn route_for(&self, starts: &[Pos], aim: Aim<'_>) -> Result<Option<Route<C>>, WalkError> {
        let route = |(cost, cells)| {
            Route::new(Solution::through(cells, cost, |&from, &to| {
                self.ground.step_between(from, to)
            }))
        };
        Ok(self.find(starts, aim, true)?.map(route))
    }
}
