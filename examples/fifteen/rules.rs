//! The 15-puzzle, with Manhattan distance plus linear conflicts as its lower bound.

use anyhow::{Context, Result, ensure};
use gridseek::{Dir, Move, State};

/// The way the blank moves.
#[derive(Clone, Copy, PartialEq)]
pub struct Slide(Dir);

impl Move for Slide {
    fn wasted_after(&self, previous: &Self) -> bool {
        self.0 == previous.0.opposite()
    }
}

/// Four bits a tile, once row by row and once column by column, so that any line is 16 bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tiles {
    by_row: u64,
    by_col: u64,
    blank: u32,
}

fn transposed(cell: u32) -> u32 {
    cell % 4 * 4 + cell / 4
}

/// For each of the four rows and four columns, the least that each content adds to the moves left.
pub struct Bounds(Vec<[u8; 1 << 16]>);

impl Bounds {
    pub fn new() -> Self {
        let bound = |line: u32, content: usize| {
            // Each tile's home, as the line it belongs in and its place there.
            let tiles =
                (0..4).map(|place| (content >> (4 * place) & 15) as u32).filter(|&tile| tile != 0);
            let homes = tiles
                .map(|tile| if line < 4 { tile } else { transposed(tile) })
                .map(|home| (home / 4, home % 4));
            // Tiles at home in this line that are out of order must leave it and come back.
            let (mut moves, mut in_order) = (0, [0; 4]);
            for (home_line, place) in homes {
                moves += home_line.abs_diff(line % 4);
                if home_line == line % 4 {
                    moves += 2;
                    in_order[place as usize] =
                        1 + in_order[..place as usize].iter().max().unwrap_or(&0);
                }
            }
            (moves - 2 * in_order.iter().max().unwrap_or(&0)) as u8
        };
        Self((0..8).map(|line| std::array::from_fn(|content| bound(line, content))).collect())
    }
}

impl State<Bounds> for Tiles {
    type Move = Slide;

    fn moves(&self, _: &Bounds) -> impl IntoIterator<Item = Slide> {
        Dir::ALL.map(Slide)
    }

    #[inline]
    fn apply(&self, _: &Bounds, Slide(dir): Slide) -> Option<Self> {
        let blank = match dir {
            Dir::Up => self.blank.checked_sub(4)?,
            Dir::Down => (self.blank < 12).then(|| self.blank + 4)?,
            Dir::Left => (!self.blank.is_multiple_of(4)).then(|| self.blank - 1)?,
            Dir::Right => (self.blank % 4 < 3).then(|| self.blank + 1)?,
        };
        let tile = self.by_row >> (4 * blank) & 15;
        let by_row = self.by_row ^ tile << (4 * blank) ^ tile << (4 * self.blank);
        let by_col =
            self.by_col ^ tile << (4 * transposed(blank)) ^ tile << (4 * transposed(self.blank));
        Some(Self { by_row, by_col, blank })
    }

    fn is_goal(&self, _: &Bounds) -> bool {
        self.by_row == 0xfedc_ba98_7654_3210
    }

    #[inline]
    fn lower_bound(&self, bounds: &Bounds) -> u64 {
        let line = |i: usize| [self.by_row, self.by_col][i / 4] >> (i % 4 * 16) & 0xffff;
        bounds.0[..8].iter().enumerate().map(|(i, bound)| u64::from(bound[line(i) as usize])).sum()
    }
}

impl Tiles {
    /// Reads 16 numbers, with 0 for the blank.
    pub fn parse(line: &str) -> Result<Self> {
        let words =
            line.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty());
        let tiles = words
            .map(|word| word.parse().with_context(|| format!("'{word}' is not a tile")))
            .collect::<Result<Vec<u64>>>()?;
        ensure!(tiles.len() == 16, "found {} numbers, expected 16", tiles.len());
        let mut state = Self { by_row: 0, by_col: 0, blank: 0 };
        for tile in (0..16).rev() {
            state.blank = tiles
                .iter()
                .position(|&found| found == tile)
                .with_context(|| format!("tile {tile} is missing"))?
                as u32;
            state.by_row |= tile << (4 * state.blank);
            state.by_col |= tile << (4 * transposed(state.blank));
        }
        Ok(state)
    }

    /// Each move flips both the parity of the permutation and the colour of the blank's square.
    pub fn is_solvable(&self) -> bool {
        let tile = |cell: u32| self.by_row >> (4 * cell) & 15;
        let swaps = (0..16)
            .map(|later| (0..later).filter(|&earlier| tile(earlier) > tile(later)).count() as u32);
        (swaps.sum::<u32>() + self.blank / 4 + self.blank % 4).is_multiple_of(2)
    }
}
