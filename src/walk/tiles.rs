//! Four-way breadth-first search, an 8x8 tile of cells to a word.
//!
//! Cells are filled level by level. A step is either *free*, and stays in its level, or goes on to
//! the next. That one loop does three jobs:
//!
//! | free steps | a level is |
//! | --- | --- |
//! | none | the cells at one distance |
//! | those towards the goal | the cells that take one more detour (Hadlock's algorithm) |
//! | all | the whole region |
//!
//! With a goal, a route's length is the Manhattan distance plus two for each detour, so open ground
//! is crossed in one level, by one chain of tiles.

use std::convert::identity;

use crate::grid::{BitGrid, Dir, Offset, Pos, low_bits, ones, transpose_block};

const LEFT_EDGE: u64 = 0x0101_0101_0101_0101;
const RIGHT_EDGE: u64 = LEFT_EDGE << 7;

/// A tile's number, with its column among the tiles in the upper half.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TileId(u64);

impl TileId {
    #[inline(always)]
    fn number(self) -> usize {
        self.0 as u32 as usize
    }

    #[inline(always)]
    fn col(self) -> usize {
        (self.0 >> 32) as usize
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Tile {
    /// Open and not yet filled.
    empty: u64,
    /// Reached but not yet filled, in the even and the odd levels.
    pending: [u64; 2],
    /// Two bits for each cell: 0 until it is filled, then 1 plus its level modulo 3.
    marks: [u64; 2],
    goals: u64,
}

/// Which steps are free.
pub(super) trait Guide {
    /// For each of [`Dir::ALL`], the cells of the tile from which a step that way is free.
    fn free(&self, tile: TileId) -> [u64; 4];
}

/// Every step is free, or none is.
pub(super) struct Alike<const FREE: bool>;

impl<const FREE: bool> Guide for Alike<FREE> {
    #[inline(always)]
    fn free(&self, _: TileId) -> [u64; 4] {
        [if FREE { u64::MAX } else { 0 }; 4]
    }
}

/// The steps towards one goal are free.
pub(super) struct Homing {
    /// The first tile of the goal's row of tiles, and the first of the next.
    band: (usize, usize),
    col: usize,
    /// The free steps in the goal's own tile.
    within: [u64; 4],
}

impl Guide for Homing {
    #[inline(always)]
    fn free(&self, tile: TileId) -> [u64; 4] {
        let sides = |before: bool, after: bool, back: u64, on: u64| match (before, after) {
            (true, _) => (0, u64::MAX),
            (_, true) => (u64::MAX, 0),
            _ => (back, on),
        };
        let (up, down) = sides(
            tile.number() < self.band.0,
            tile.number() >= self.band.1,
            self.within[0],
            self.within[2],
        );
        let (left, right) =
            sides(tile.col() < self.col, tile.col() > self.col, self.within[3], self.within[1]);
        [up, right, down, left]
    }
}

/// The cells one step on from `cells` within a tile, for each of [`Dir::ALL`].
#[inline(always)]
fn stepped([up, right, down, left]: [u64; 4]) -> u64 {
    up >> 8 | (right & !RIGHT_EDGE) << 1 | down << 8 | (left & !LEFT_EDGE) >> 1
}

/// The map in tiles, with closed tiles all round, and the lists that a search needs.
#[derive(Clone, Debug)]
pub(super) struct Tiles {
    stride: usize,
    tiles: Vec<Tile>,
    /// The tiles with pending cells, in the even and the odd levels.
    lists: [Vec<u64>; 2],
    lengths: [usize; 2],
    filled: Vec<u32>,
    /// Cells to restore after a search: goals, and starts that are not open.
    marked: Vec<(Pos, bool)>,
}

impl Tiles {
    pub fn new(open: &BitGrid) -> Self {
        let stride = open.cols().div_ceil(8) + 1;
        let count = (open.rows().div_ceil(8) + 2) * stride;
        let mut tiles = vec![Tile::default(); count];
        for (band, row) in
            tiles.chunks_exact_mut(stride).skip(1).take(open.rows().div_ceil(8)).enumerate()
        {
            for (strip, tiles) in row[..stride - 1].chunks_mut(8).enumerate() {
                let words = &open.strip(strip)[band * 8..];
                let mut block = std::array::from_fn(|row| words.get(row).copied().unwrap_or(0));
                transpose_block::<8>(&mut block);
                tiles.iter_mut().zip(block).for_each(|(tile, cells)| tile.empty = cells);
            }
        }
        Self {
            stride,
            tiles,
            lists: [vec![0; 64], vec![0; 64]],
            lengths: [0; 2],
            filled: Vec::new(),
            marked: Vec::new(),
        }
    }

    /// The tile and bit of a cell on the map.
    #[inline]
    fn locate(&self, pos: Pos) -> (TileId, u64) {
        let (row, col) = (pos.row as usize, pos.col as usize);
        let number = (row / 8 + 1) * self.stride + col / 8;
        (TileId(number as u64 | (col as u64 / 8) << 32), 1 << (row % 8 * 8 + col % 8))
    }

    /// The top left cell of a tile.
    #[inline]
    pub fn corner(stride: usize, tile: TileId) -> Pos {
        Pos::at((tile.number() as u32 / stride as u32 - 1) as usize * 8, tile.col() * 8)
    }

    /// The cells of a tile whose top left cell is `corner`.
    #[inline]
    pub fn cells(corner: Pos, cells: u64) -> impl Iterator<Item = Pos> {
        ones(cells)
            .map(move |bit| Pos::new(corner.row + bit as i32 / 8, corner.col + bit as i32 % 8))
    }

    pub fn stride(&self) -> usize {
        self.stride
    }

    /// About how many cells the last search filled.
    pub fn work(&self) -> usize {
        self.filled.len() * 64
    }

    pub fn homing(&self, goal: Pos) -> Homing {
        let ((tile, _), row, col) =
            (self.locate(goal), goal.row as usize % 8, goal.col as usize % 8);
        let within = [
            !low_bits(8 * row + 8),
            low_bits(col) * LEFT_EDGE,
            low_bits(8 * row),
            !(low_bits(col + 1) * LEFT_EDGE),
        ];
        let first = tile.number() - tile.col();
        Homing { band: (first, first + self.stride), col: tile.col(), within }
    }

    pub fn set(&mut self, pos: Pos, open: bool) {
        self.wipe();
        let (tile, bit) = self.locate(pos);
        let empty = &mut self.tiles[tile.number()].empty;
        *empty = if open { *empty | bit } else { *empty & !bit };
    }

    /// Undoes the last search.
    fn wipe(&mut self) {
        for (parity, list) in self.lists.iter().enumerate() {
            for &tile in &list[..std::mem::take(&mut self.lengths[parity])] {
                self.tiles[TileId(tile).number()].pending[parity] = 0;
            }
        }
        for number in self.filled.drain(..) {
            let tile = &mut self.tiles[number as usize];
            (tile.empty, tile.marks) = (tile.empty | tile.marks[0] | tile.marks[1], [0; 2]);
        }
        while let Some((pos, is_closed_start)) = self.marked.pop() {
            let (tile, bit) = self.locate(pos);
            let tile = &mut self.tiles[tile.number()];
            tile.goals = 0;
            tile.empty &= if is_closed_start { !bit } else { u64::MAX };
        }
    }

    fn set_out(&mut self, starts: &[Pos], goals: &[Pos]) {
        self.wipe();
        for &goal in goals {
            let (tile, bit) = self.locate(goal);
            self.tiles[tile.number()].goals |= bit;
            self.marked.push((goal, false));
        }
        for &start in starts {
            let (id, bit) = self.locate(start);
            let tile = &mut self.tiles[id.number()];
            if tile.empty & bit == 0 {
                self.marked.push((start, true));
            }
            tile.empty |= bit;
            self.reach(id, bit);
        }
    }

    /// Adds cells to the first level, if they are empty.
    #[inline]
    fn reach(&mut self, id: TileId, cells: u64) {
        let tile = &mut self.tiles[id.number()];
        if tile.pending[0] == 0 && tile.empty & cells != 0 {
            self.lists[0].resize(self.lists[0].len().max(self.lengths[0] + 1), 0);
            self.lists[0][self.lengths[0]] = id.0;
            self.lengths[0] += 1;
        }
        tile.pending[0] |= tile.empty & cells;
    }

    /// Fills the regions of the starts, on a map whose opposite edges are joined. `last` is its bottom right cell.
    pub fn flood_round(&mut self, starts: &[Pos], last: Pos) {
        self.set_out(starts, &[]);
        let (stride, mut crossed) = (self.stride, Vec::new());
        while self.lengths[0] > 0 {
            self.fill_level::<0, 1>(&Alike::<true>, 1, |tile, cells| {
                let corner = Self::corner(stride, tile);
                let mut cross = |lane: i32, edge: u64, shift: i32, by: Offset| {
                    if (0..8).contains(&lane) {
                        crossed.extend(Self::cells(corner + by, cells & edge << (lane * shift)));
                    }
                };
                cross(-corner.row, 0xff, 8, Offset::new(last.row, 0));
                cross(last.row - corner.row, 0xff, 8, Offset::new(-last.row, 0));
                cross(-corner.col, LEFT_EDGE, 1, Offset::new(0, last.col));
                cross(last.col - corner.col, LEFT_EDGE, 1, Offset::new(0, -last.col));
                0
            });
            for pos in crossed.drain(..) {
                let (id, bit) = self.locate(pos);
                self.reach(id, bit);
            }
        }
    }

    /// Fills from the starts until a goal is filled, or `inspect`, which sees each newly filled set
    /// of cells with its level, returns some of them. Gives that cell and its level.
    #[inline(always)]
    pub fn fill(
        &mut self,
        guide: &impl Guide,
        starts: &[Pos],
        goals: &[Pos],
        mut inspect: impl FnMut(TileId, u64, u64) -> u64,
    ) -> Option<(Pos, u64)> {
        self.set_out(starts, goals);
        let (mut level, mut mark) = (0, 1);
        loop {
            let found = if level % 2 == 0 {
                self.fill_level::<0, 1>(
                    guide,
                    mark,
                    #[inline(always)]
                    |tile, cells| inspect(tile, cells, level),
                )
            } else {
                self.fill_level::<1, 0>(
                    guide,
                    mark,
                    #[inline(always)]
                    |tile, cells| inspect(tile, cells, level),
                )
            };
            if let Some((tile, cells)) = found {
                return Some((Self::cells(Self::corner(self.stride, tile), cells).next()?, level));
            }
            if self.lengths == [0, 0] {
                return None;
            }
            (level, mark) = (level + 1, if mark == 3 { 1 } else { mark + 1 });
        }
    }

    #[inline(always)]
    fn fill_level<const NOW: usize, const NEXT: usize>(
        &mut self,
        guide: &impl Guide,
        mark: u64,
        mut inspect: impl FnMut(TileId, u64) -> u64,
    ) -> Option<(TileId, u64)> {
        let (tiles, stride) = (&mut self.tiles[..], self.stride as u64);
        let marks = [(mark & 1).wrapping_neg(), (mark >> 1).wrapping_neg()];
        let (mut lengths, mut found) = (self.lengths, None);
        while lengths[NOW] > 0 {
            lengths[NOW] -= 1;
            let id = TileId(self.lists[NOW][lengths[NOW]]);
            let tile = &mut tiles[id.number()];
            let mut cells = std::mem::take(&mut tile.pending[NOW]) & tile.empty;
            if cells == 0 {
                continue;
            }
            let free = guide.free(id);
            let mut empty = tile.empty ^ cells;
            loop {
                let grow = |cells: u64| {
                    stepped([cells & free[0], cells & free[1], cells & free[2], cells & free[3]])
                };
                let first = grow(cells) & empty;
                let second = grow(first) & (empty ^ first);
                (cells, empty) = (cells | first | second, empty ^ first ^ second);
                if second == 0 {
                    break;
                }
            }
            if tile.marks == [0, 0] {
                self.filled.push(id.number() as u32);
            }
            tile.empty = empty;
            tile.marks = [tile.marks[0] | cells & marks[0], tile.marks[1] | cells & marks[1]];
            let goals = cells & tile.goals | inspect(id, cells);
            if goals != 0 {
                found = Some((id, goals));
                break;
            }

            for parity in [NOW, NEXT] {
                if self.lists[parity].len() < lengths[parity] + 6 {
                    self.lists[parity].resize(2 * lengths[parity] + 6, 0);
                }
            }
            let mut reach = identity(
                #[inline(always)]
                |id: u64, cells: u64, is_free: bool| {
                    let tile = &mut tiles[TileId(id).number()];
                    let cells = cells & tile.empty;
                    // Writing first and counting after takes no branch on the map's content.
                    let mut list = identity(
                        #[inline(always)]
                        |parity: usize| {
                            self.lists[parity][lengths[parity]] = id;
                            lengths[parity] +=
                                usize::from((tile.pending[parity] == 0) & (cells != 0));
                            tile.pending[parity] |= cells;
                        },
                    );
                    if is_free { list(NOW) } else { list(NEXT) }
                },
            );
            const SIDEWAYS: u64 = 1 | 1 << 32;
            reach(id.0, stepped([cells; 4]), false);
            reach(id.0 - stride, cells << 56, free[0] & 1 != 0);
            reach(id.0 + SIDEWAYS, (cells & RIGHT_EDGE) >> 7, free[1] >> 63 != 0);
            reach(id.0 + stride, cells >> 56, free[2] >> 63 != 0);
            reach(id.0.wrapping_sub(SIDEWAYS), (cells & LEFT_EDGE) << 7, free[3] & 1 != 0);
        }
        self.lengths = lengths;
        found
    }

    /// The cells of a route of `steps` steps to `end`, which the last search filled at `level`.
    pub fn trace(&self, guide: &impl Guide, end: Pos, mut level: u64, steps: u64) -> Vec<Pos> {
        let mut route = vec![end; steps as usize + 1];
        let mut heading = Dir::Right;
        for i in (0..steps as usize).rev() {
            // Trying the last heading first keeps routes straight, and this branch predictable.
            for dir in [heading, heading.turn_left(), heading.turn_right(), heading.opposite()] {
                let from = route[i + 1] - dir;
                if from.row < 0 || from.col < 0 {
                    continue;
                }
                let (id, bit) = self.locate(from);
                let [low, high] =
                    self.tiles[id.number()].marks.map(|marks| u64::from(marks & bit != 0));
                let before = level.checked_sub(u64::from(guide.free(id)[dir as usize] & bit == 0));
                if let Some(before) = before.filter(|before| before % 3 + 1 == low + 2 * high) {
                    (route[i], level, heading) = (from, before, dir);
                    break;
                }
            }
        }
        route
    }

    /// Adds the cells that the last search filled.
    pub fn add_filled_to(&self, set: &mut BitGrid) {
        for &number in &self.filled {
            let (band, col) = (number as usize / self.stride - 1, number as usize % self.stride);
            let [low, high] = self.tiles[number as usize].marks;
            for (word, row) in
                set.strip_mut(col / 8)[band * 8..].iter_mut().zip((low | high).to_le_bytes())
            {
                *word |= u64::from(row) << (col % 8 * 8);
            }
        }
    }
}
