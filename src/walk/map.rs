//! A map: its rules, and what it keeps between queries.

use std::fmt;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::corridors::Corridors;
use super::exits::Exits;
use super::field::Field;
use super::ground::{Ground, Ways};
use super::jump::JumpMap;
use super::plane::Plane;
use super::tiles::Tiles;
use super::weighted::{Weighted, are_small};
use super::{Regions, WalkError};
use crate::grid::{BitGrid, Grid, Offset, Pos, low_bits, ones};

/// The least and the greatest of no weights.
const NO_WEIGHTS: (u32, u32) = (u32::MAX, 0);

#[inline]
fn widened((least, most): (u32, u32), weight: u32) -> (u32, u32) {
    (least.min(weight), most.max(weight))
}

/// The least and the greatest weight of an open cell.
fn open_range(weights: &Grid<u32>, open: &BitGrid) -> (u32, u32) {
    let mut range = NO_WEIGHTS;
    for (row, weights) in weights.iter_rows().enumerate() {
        for (strip, weights) in weights.chunks(64).enumerate() {
            range = match open.strip(strip)[row] {
                all if all == low_bits(weights.len()) => {
                    weights.iter().copied().fold(range, widened)
                }
                some => ones(some).map(|bit| weights[bit]).fold(range, widened),
            };
        }
    }
    range
}

/// Memory for queries, one piece for each thread that is making one.
pub(super) struct Pool<T>(Mutex<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::new(Vec::new()))
    }
}

impl<T> Pool<T> {
    fn pieces(&mut self) -> &mut Vec<T> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// If `work` panics, its piece is dropped and never seen half used.
    #[inline]
    pub fn lend<A>(&self, make: impl FnOnce() -> T, work: impl FnOnce(&mut T) -> A) -> A {
        let pieces = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = pieces().pop();
        let mut piece = kept.unwrap_or_else(make);
        let answer = work(&mut piece);
        pieces().push(piece);
        answer
    }
}

/// All that is worked out from the rules, each part when it is first needed.
#[derive(Default)]
pub(super) struct Prepared {
    pub tiles: Pool<Tiles>,
    pub is_maze: OnceLock<bool>,
    pub corridors: Pool<Corridors>,
    pub weighted: Pool<Weighted>,
    /// Forwards and, if that differs, backwards.
    pub exits: [Pool<Exits>; 2],
    pub planes: Pool<Plane>,
    pub fields: Pool<Field>,
    pub jumps: OnceLock<JumpMap>,
    /// Exact regions.
    pub regions: OnceLock<Regions>,
    /// Regions from before cells changed, which still tell what is surely apart.
    pub rough_regions: Option<Regions>,
    /// The cells that searches have been through in vain since the regions were exact.
    pub wasted: AtomicUsize,
}

/// A still map: prepared once, then queried often and from any thread.
///
/// By default a walker takes straight steps between open cells at cost 1. Where a query takes
/// `impl AsRef<[Pos]>`, give it one position, or an array, slice or vector of them. A start on a
/// closed cell may step off it.
///
/// A query costs what it touches. The first on each thread also prepares up to a byte a cell for
/// four ways (in a maze, four more for each fork and dead end reached), or twenty to thirty with
/// weights or other steps, and as much again for `route_where`. A four-way distance map takes five,
/// of which the map keeps one; if the map wraps, it or a route takes up to seven, and three are kept.
/// Once searching for a goal that cannot be reached has cost about as much as finding the map's
/// regions, they are found, and such goals are then rejected at once.
///
/// ```
/// use gridseek::{Grid, walk::Map};
///
/// let hills = Grid::parse_chars("1911\n1119", |c| c.to_digit(10))?;
/// let map = Map::new(&hills, |_| true).weights(|pos| hills[pos]);
/// assert_eq!(map.distance(hills.top_left(), hills.top_right())?, Some(5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// The lifetime is that of what the closures given to [`passable`](Self::passable) and
/// [`step_cost`](Self::step_cost) borrow; without them it can be `'static`.
#[must_use]
pub struct Map<'r, C = u64> {
    pub(super) ground: Ground<'r>,
    pub(super) prepared: Prepared,
    cost: PhantomData<C>,
}

impl Map<'_> {
    /// The map of a grid, in which `is_open` tells the cells that can be entered.
    pub fn new<T>(grid: &Grid<T>, is_open: impl FnMut(&T) -> bool) -> Self {
        Self::from(grid.mask(is_open))
    }
}

/// The map whose open cells are those in the set.
impl From<BitGrid> for Map<'_> {
    fn from(open: BitGrid) -> Self {
        Self { ground: Ground::new(open), prepared: Prepared::default(), cost: PhantomData }
    }
}

impl<'r, C> Map<'r, C> {
    fn changed<D>(mut self, change: impl FnOnce(&mut Ground<'r>)) -> Map<'r, D> {
        change(&mut self.ground);
        Map { ground: self.ground, prepared: Prepared::default(), cost: PhantomData }
    }

    /// Allows diagonal steps too, at the cost of straight ones.
    pub fn eight_ways(self) -> Self {
        self.changed(|ground| ground.ways = Ways::Eight)
    }

    /// Allows diagonal steps too, and makes every step cost its length: √2 for a diagonal. Costs are
    /// then `f64`.
    pub fn octile(self) -> Map<'r, f64> {
        self.changed(|ground| (ground.ways, ground.by_length) = (Ways::Eight, true))
    }

    /// Allows just these steps. A long one jumps over whatever lies between.
    pub fn steps(self, steps: impl IntoIterator<Item: Into<Offset>>) -> Self {
        let steps: Vec<Offset> = steps.into_iter().map(Into::into).collect();
        let are = |known: &[Offset]| {
            steps.iter().all(|step| known.contains(step))
                && known.iter().all(|step| steps.contains(step))
        };
        let ways = [(Ways::Four, &Offset::ORTHOGONAL[..]), (Ways::Eight, &Offset::KING)]
            .into_iter()
            .find(|(_, known)| are(known));
        self.changed(|ground| {
            (ground.ways, ground.other_steps) = (ways.map_or(Ways::Other, |(ways, _)| ways), steps)
        })
    }

    /// Lets a diagonal step pass closed cells. By default both cells beside it must be open.
    pub fn cut_corners(self) -> Self {
        self.changed(|ground| ground.cuts_corners = true)
    }

    /// Joins each edge of the map to the opposite one.
    pub fn wrapping(self) -> Self {
        self.changed(|ground| ground.wraps = true)
    }

    /// Multiplies the cost of each step by the weight of the cell it enters.
    pub fn weights(self, weight: impl FnMut(Pos) -> u32) -> Self {
        self.changed(|ground| {
            let weights = Grid::from_fn(ground.open.rows(), ground.open.cols(), weight);
            let mut range = weights.cells().iter().copied().fold(NO_WEIGHTS, widened);
            // Walls are often given a weight of 0 or a huge one, which must not cost the fast method.
            if !are_small(range) {
                range = open_range(&weights, &ground.open);
            }
            (ground.weights, ground.step_cost) = (Some((weights, range)), None);
        })
    }

    /// Multiplies the cost of each step by `cost(from, to)`, in place of any [`Self::weights`].
    /// Where `to` alone decides, those are faster.
    pub fn step_cost(self, cost: impl Fn(Pos, Pos) -> u32 + Send + Sync + 'r) -> Self {
        self.changed(|ground| {
            (ground.weights, ground.step_cost) = (None, Some(Arc::new(cost) as _))
        })
    }

    /// Allows only the steps for which `passable(from, to)` holds: slopes, one-way gates.
    ///
    /// It may be asked about any step to an open cell from an open cell or a start, and the map may keep
    /// the answers. So they must not change: for a door that shuts, use [`Self::set_open`] or a new map.
    ///
    /// ```
    /// use gridseek::{Grid, walk::Map};
    ///
    /// let heights = Grid::parse_chars("03\n12", |c| c.to_digit(10))?;
    /// let map = Map::new(&heights, |_| true).passable(|from, to| heights[to] <= heights[from] + 1);
    /// assert_eq!(map.distance(heights.top_left(), heights.top_right())?, Some(3));
    /// assert_eq!(map.distance(heights.top_right(), heights.top_left())?, Some(1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn passable(self, passable: impl Fn(Pos, Pos) -> bool + Send + Sync + 'r) -> Self {
        self.changed(|ground| ground.passable = Some(Arc::new(passable)))
    }

    /// The open cells.
    #[must_use]
    pub fn open_cells(&self) -> &BitGrid {
        &self.ground.open
    }

    /// Opens or closes a cell, in constant time.
    ///
    /// # Errors
    /// If the cell is off the map.
    pub fn set_open(&mut self, pos: Pos, open: bool) -> Result<(), WalkError> {
        let Self { ground, prepared, .. } = self;
        ground.check("cell", &[pos])?;
        if !(if open { ground.open.insert(pos) } else { ground.open.remove(pos) }) {
            return Ok(());
        }
        prepared.is_maze.take();
        for tiles in prepared.tiles.pieces() {
            tiles.set(pos, open);
        }
        for corridors in prepared.corridors.pieces() {
            corridors.forget(&ground.open, pos);
        }
        if open && let Some((weights, range)) = &mut ground.weights {
            *range = widened(*range, weights[pos]);
            if !are_small(*range) {
                prepared.weighted = Pool::default();
            }
        }
        for weighted in prepared.weighted.pieces() {
            weighted.set(
                pos,
                ground.weights.as_ref().filter(|_| open).map(|(weights, _)| weights[pos]),
            );
        }
        for pool in &mut prepared.exits {
            pool.pieces().retain_mut(|exits| exits.note(pos));
        }
        for plane in prepared.planes.pieces() {
            plane.set(pos, open);
        }
        if let Some(jumps) = prepared.jumps.get_mut() {
            jumps.set(pos, open);
        }
        if let Some(regions) = prepared.regions.take() {
            prepared.rough_regions = Some(regions);
            prepared.wasted.store(0, Ordering::Relaxed);
        }
        if open {
            prepared.rough_regions.take_if(|_| !ground.is_plain());
            prepared.rough_regions.iter_mut().for_each(|regions| regions.open(ground, pos));
        }
        Ok(())
    }

    /// The connected regions. Where a step can be taken one way only, it still joins its two cells.
    ///
    /// ```
    /// let grid: gridseek::Grid<char> = "..#.\n.##.".parse()?;
    /// let map = gridseek::walk::Map::new(&grid, |&cell| cell == '.');
    /// assert_eq!(map.regions().sizes(), [3, 2]);
    /// assert_eq!(map.regions().of((1, 3)), Some(1));
    /// # Ok::<(), gridseek::ParseError>(())
    /// ```
    #[must_use]
    pub fn regions(&self) -> &Regions {
        self.prepared.regions.get_or_init(|| Regions::new(&self.ground))
    }
}

/// The clone has the same rules and prepares itself anew.
impl<C> Clone for Map<'_, C> {
    fn clone(&self) -> Self {
        Self { ground: self.ground.clone(), prepared: Prepared::default(), cost: PhantomData }
    }
}

impl<C> fmt::Debug for Map<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let open = &self.ground.open;
        f.debug_struct("Map")
            .field("rows", &open.rows())
            .field("cols", &open.cols())
            .field("steps", &self.ground.steps())
            .finish_non_exhaustive()
    }
}
