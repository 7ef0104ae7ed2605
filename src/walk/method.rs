//! The choice of the fastest method that a map's rules allow.

use std::convert::identity;
use std::sync::atomic::Ordering;

use super::corridors::{Corridors, is_maze};
use super::exits::Exits;
use super::field::{Field, Terrain};
use super::ground::{DIAGONAL_UNIT, Ground, Ways};
use super::jump::{JumpMap, Jumps, last_step};
use super::layout::Layout;
use super::plane::Plane;
use super::results::Table;
use super::spread::Spread;
use super::tiles::{Alike, Guide, Tiles};
use super::towards::Goals;
use super::weighted::{Weighted, are_small};
use super::{Cost, Distances, Map, OCTILE_UNIT, WalkError};
use crate::grid::Pos;

/// What ends a search.
pub(super) enum Aim<'a> {
    Cells(&'a [Pos]),
    Test(&'a mut dyn FnMut(Pos) -> bool),
}

/// A route's cost and, if they were asked for, its cells.
type Found = Option<(u64, Vec<Pos>)>;

/// The map's steps as they are, or each taken backwards.
struct Steps<'a, const BACKWARD: bool>(&'a Ground<'a>);

impl<const BACKWARD: bool> Terrain for Steps<'_, BACKWARD> {
    #[inline(always)]
    fn spread(&self, from: Pos, _: Pos, visit: impl FnMut(Pos, u64)) {
        if BACKWARD { self.0.backward(from, visit) } else { self.0.onward(from, visit) }
    }
}

impl<C: Cost> Map<'_, C> {
    fn fits_tiles(&self) -> bool {
        self.ground.has_plain_steps() && self.ground.is_plain()
    }

    pub(super) fn with_tiles<A>(&self, work: impl FnOnce(&mut Tiles) -> A) -> A {
        self.prepared.tiles.lend(|| Tiles::new(&self.ground.open), work)
    }

    pub(super) fn with_plane<A>(&self, work: impl FnOnce(&mut Plane) -> A) -> A {
        self.prepared.planes.lend(|| Plane::new(&self.ground, false), work)
    }

    /// For a map that [has plain steps](Ground::has_plain_steps).
    pub(super) fn spread<const BACKWARD: bool>(&self, sources: &[Pos], goals: &[Pos]) -> Spread {
        let (ground, is_reversed) = (&self.ground, BACKWARD && self.ground.passable.is_some());
        self.prepared.exits[usize::from(is_reversed)].lend(
            || Exits::new(ground, is_reversed),
            |exits| exits.spread::<BACKWARD>(ground, sources, goals),
        )
    }

    /// How many cells a search on the plane may reach, before it is quicker to [spread](Self::spread).
    pub(super) fn patience_on_plane(&self) -> usize {
        match self.ground.area() {
            _ if !self.ground.has_plain_steps() => usize::MAX,
            // There a search cannot head for its goal.
            area if self.ground.wraps => area / 48 + 32,
            area if self.is_maze() => area / 256 + 32,
            area => area / 12 + 256,
        }
    }

    fn is_maze(&self) -> bool {
        *self.prepared.is_maze.get_or_init(|| is_maze(&self.ground.open))
    }

    pub(super) fn distances<const BACKWARD: bool>(
        &self,
        sources: &[Pos],
    ) -> Result<Distances<C>, WalkError> {
        let (ground, rows, cols) = (&self.ground, self.ground.open.rows(), self.ground.open.cols());
        if ground.has_plain_steps() {
            let spread = self.spread::<BACKWARD>(sources, &[]);
            return Ok(Distances::new(rows, cols, Table::Spread(spread)));
        }
        if let Some(plane) = costs_on_plane::<BACKWARD>(ground, sources) {
            return Ok(Distances::new(rows, cols, Table::Plane(plane)));
        }
        let mut field = Box::new(Field::new(&ground.open));
        field.search(&Steps::<BACKWARD>(ground), sources, |_| 0, |_, _| false)?;
        Ok(Distances::new(rows, cols, Table::Field(field)))
    }

    pub(super) fn find(
        &self,
        starts: &[Pos],
        mut aim: Aim<'_>,
        traced: bool,
    ) -> Result<Found, WalkError> {
        let (ground, prepared) = (&self.ground, &self.prepared);
        ground.check("start", starts)?;
        if let Aim::Cells(goals) = aim {
            ground.check("goal", goals)?;
            if let [goal] = goals
                && !ground.open.contains(goal)
            {
                return Ok(starts.contains(goal).then(|| (0, vec![*goal])));
            }
            let worth_finding = prepared.wasted.load(Ordering::Relaxed) > ground.area() / 16;
            let regions = if worth_finding {
                Some(self.regions())
            } else {
                prepared.regions.get().or(prepared.rough_regions.as_ref())
            };
            if goals.is_empty()
                || regions.is_some_and(|regions| !regions.may_join(ground, starts, goals))
            {
                return Ok(None);
            }
        }
        let (found, work) = if let Aim::Cells(goals) = aim
            && ground.has_plain_steps()
            && !ground.wraps
            && self.is_maze()
        {
            self.find_in_corridors(starts, goals, traced)
        } else if self.fits_tiles() {
            self.with_tiles(|tiles| (find_on_tiles(tiles, starts, aim, traced), tiles.work()))
        } else if let Aim::Cells(goals) = aim
            && let Some(answer) = self.find_weighted(starts, goals, traced)
        {
            answer
        } else if let Some(answer) = self.find_on_plane(starts, &mut aim, traced) {
            answer
        } else if let Aim::Cells(goals) = aim
            && ground.has_plain_steps()
            && Layout::suits(ground)
        {
            // The plane has given up. Any sooner, this could cost far more than the route.
            let spread = self.spread::<false>(starts, goals);
            let trace =
                |end| if traced { trace(end, |pos| spread.before(pos)) } else { Vec::new() };
            (spread.nearest(goals).map(|(end, cost)| (cost, trace(end))), ground.area() / 16)
        } else {
            let work = |field: &mut Field| {
                Ok((self.find_on_field(field, starts, aim, traced)?, field.work()))
            };
            prepared.fields.lend(|| Field::new(&ground.open), work)?
        };
        if found.is_none() && prepared.regions.get().is_none() {
            prepared.wasted.fetch_add(work, Ordering::Relaxed);
        }
        Ok(found)
    }

    /// The answer and the work it took, in a maze of one-cell corridors.
    fn find_in_corridors(&self, starts: &[Pos], goals: &[Pos], traced: bool) -> (Found, usize) {
        self.prepared.corridors.lend(
            || Corridors::new(&self.ground.open),
            |corridors| {
                let end = corridors.search(&self.ground, starts, goals);
                let found = end.map(|(end, steps)| {
                    (steps, if traced { corridors.trace(end, steps) } else { Vec::new() })
                });
                (found, corridors.work())
            },
        )
    }

    /// The answer and the work it took, if the rules are four ways and small weights alone.
    fn find_weighted(&self, starts: &[Pos], goals: &[Pos], traced: bool) -> Option<(Found, usize)> {
        let ground = &self.ground;
        let (weights, _) = ground.weights.as_ref().filter(|(_, range)| are_small(*range))?;
        if !ground.is_plain() || ground.ways != Ways::Four || ground.by_length {
            return None;
        }
        self.prepared.weighted.lend(
            || Weighted::new(ground, weights),
            |weighted| {
                let end = weighted.search(starts, &Goals::new(goals, ground.least_costs())).ok()?;
                let found = end.map(|(end, cost)| {
                    (cost, if traced { weighted.trace(end, starts) } else { Vec::new() })
                });
                Some((found, weighted.work()))
            },
        )
    }

    fn jumps_to(&self, aim: &Aim<'_>) -> bool {
        self.ground.is_uniform()
            && self.ground.ways == Ways::Eight
            && matches!(aim, Aim::Cells([_]))
    }

    /// Tells a search, by the cells that it has reached, whether to give up. Once it has cost as much as the
    /// regions would, at one cell in `share`, they are asked.
    #[inline(always)]
    fn doubt(&self, share: usize, starts: &[Pos], goals: &[Pos]) -> impl FnMut(usize) -> bool {
        let ground = &self.ground;
        let mut patience =
            if ground.is_plain() { (ground.area() + 4096) / share } else { usize::MAX };
        #[inline(always)]
        move |work| {
            work > patience && {
                patience = usize::MAX;
                !self.regions().may_join(ground, starts, goals)
            }
        }
    }

    /// The answer and the work it took, unless the query needs another method.
    fn find_on_plane(
        &self,
        starts: &[Pos],
        aim: &mut Aim<'_>,
        traced: bool,
    ) -> Option<(Found, usize)> {
        let ground = &self.ground;
        let needs_order = matches!(aim, Aim::Test(_)) && !ground.is_unit();
        if self.jumps_to(aim) || needs_order || !Layout::suits(ground) {
            return None;
        }
        let patience = if let Aim::Cells(_) = aim { self.patience_on_plane() } else { usize::MAX };
        let work = |plane: &mut Plane| {
            let end = match aim {
                Aim::Test(test) => Ok(plane.ripple::<false>(ground, starts, |plane, place, _| {
                    test(plane.layout.pos(place))
                })),
                Aim::Cells(cells) => {
                    let goals = Goals::new(cells, ground.least_costs());
                    if ground.is_unit() && ground.least_costs() == (0, 0) {
                        let end = plane.ripple::<false>(ground, starts, |plane, place, _| {
                            goals.contains(plane.layout.pos(place))
                                || plane.reached.len() > patience
                        });
                        Ok(end.filter(|&(end, _)| goals.contains(end)))
                    } else {
                        plane.keep_costs()?;
                        let mut is_hopeless = self.doubt(4, starts, cells);
                        let mut stop = |work| work > patience || is_hopeless(work);
                        plane.relax::<false>(ground, starts, &goals, &mut stop)
                    }
                }
            };
            let trace = |end| if traced { trace(end, |pos| plane.before(pos)) } else { Vec::new() };
            let found = end.map(|end| end.map(|(end, cost)| (cost, trace(end))));
            let work = plane.wipe(ground, starts);
            Some((found.ok().filter(|found| found.is_some() || work <= patience)?, work))
        };
        self.with_plane(work)
    }

    fn find_on_field(
        &self,
        field: &mut Field,
        starts: &[Pos],
        aim: Aim<'_>,
        traced: bool,
    ) -> Result<Found, WalkError> {
        let ground = &self.ground;
        let jumping = self.jumps_to(&aim);
        // With diagonals at cost 1, jumps make them a hair dearer, which breaks the ties their way.
        let (straight, diagonal) =
            if ground.by_length { (OCTILE_UNIT, DIAGONAL_UNIT) } else { (1 << 30, (1 << 30) + 1) };
        let end = match aim {
            Aim::Test(test) => {
                field.search(&Steps::<false>(ground), starts, |_| 0, |pos, _| test(pos))?
            }
            Aim::Cells(cells) => {
                let goals = Goals::new(
                    cells,
                    if jumping { (straight, diagonal - straight) } else { ground.least_costs() },
                );
                let share = if jumping && self.prepared.rough_regions.is_none() { 64 } else { 4 };
                let mut is_hopeless = self.doubt(share, starts, cells);
                let stop = identity(
                    #[inline(always)]
                    |pos, work| goals.contains(pos) || is_hopeless(work),
                );
                let bound = identity(
                    #[inline(always)]
                    |pos| goals.bound(pos),
                );
                let end = if jumping {
                    let (goal, goals) = (cells[0], &goals);
                    let new_map = || JumpMap::new(&ground.open, ground.cuts_corners);
                    let map = self.prepared.jumps.get_or_init(new_map);
                    starts.iter().take(1).for_each(|&start| map.prefetch(start, goal));
                    let nearest = starts.iter().map(|start| start.chebyshev(goal)).min();
                    let reach = 64 + nearest.unwrap_or(0) as usize;
                    let jumps = Jumps { map, goal, goals, straight, diagonal, reach };
                    field.search(&jumps, starts, bound, stop)
                } else {
                    field.search(&Steps::<false>(ground), starts, bound, stop)
                };
                end?.filter(|&end| goals.contains(end))
            }
        };
        let Some((end, cost)) = end.and_then(|end| Some((end, field.cost(end)?))) else {
            return Ok(None);
        };
        let mut cells = Vec::new();
        if traced {
            let mut at = end;
            cells.push(at);
            while let Some(before) = field.before(at) {
                while at != before {
                    at = if jumping { at - last_step(at - before) } else { before };
                    cells.push(at);
                }
            }
            cells.reverse();
        }
        Ok(Some((if jumping && !ground.by_length { cost / straight } else { cost }, cells)))
    }
}

/// The cells from a start to `end`.
fn trace(end: Pos, before: impl Fn(Pos) -> Option<Pos>) -> Vec<Pos> {
    let mut cells: Vec<Pos> = std::iter::successors(Some(end), |&pos| before(pos)).collect();
    cells.reverse();
    cells
}

/// The cost of every cell, unless that needs a [`Field`].
fn costs_on_plane<const BACKWARD: bool>(
    ground: &Ground<'_>,
    sources: &[Pos],
) -> Option<Box<Plane>> {
    let mut plane = Layout::suits(ground).then(|| Box::new(Plane::new(ground, BACKWARD)))?;
    plane.keep_costs()?;
    // No step enters a closed goal.
    let (sources, closed): (Vec<Pos>, Vec<Pos>) =
        sources.iter().partition(|&source| !BACKWARD || ground.open.contains(source));
    let sources = &sources[..];
    if ground.is_unit() {
        plane.ripple::<BACKWARD>(ground, sources, |plane, place, steps| {
            plane.cheap[place as usize] = !steps;
            false
        });
    } else {
        plane.relax::<BACKWARD>(ground, sources, &Goals::new(&[], (0, 0)), &mut |_| false).ok()?;
    }
    plane.set_out(&closed);
    plane.shed();
    Some(plane)
}

fn find_on_tiles(tiles: &mut Tiles, starts: &[Pos], aim: Aim<'_>, traced: bool) -> Found {
    fn finish(
        tiles: &Tiles,
        guide: &impl Guide,
        (end, level): (Pos, u64),
        steps: u64,
        traced: bool,
    ) -> Found {
        Some((steps, if traced { tiles.trace(guide, end, level, steps) } else { Vec::new() }))
    }
    let (stride, even) = (tiles.stride(), &Alike::<false>);
    let found = match (starts, aim) {
        (&[start], Aim::Cells(&[goal])) => {
            let guide = tiles.homing(goal);
            let found = tiles.fill(&guide, starts, &[goal], |_, _, _| 0)?;
            return finish(tiles, &guide, found, start.manhattan(goal) + 2 * found.1, traced);
        }
        (_, Aim::Cells(goals)) => tiles.fill(even, starts, goals, |_, _, _| 0)?,
        (_, Aim::Test(test)) => tiles.fill(even, starts, &[], |tile, cells, _| {
            let mut cells = Tiles::cells(Tiles::corner(stride, tile), cells);
            cells.find(|&pos| test(pos)).map_or(0, |pos| 1 << (pos.row % 8 * 8 + pos.col % 8))
        })?,
    };
    finish(tiles, even, found, found.1, traced)
}
