//! Marble escape (Baekjoon 13460): tilt the board until red drops in a hole and blue does not.
//!
//! A board holds walls `#`, floor `.`, one hole `O` or more, a red marble `R` and a blue marble
//! `B`, and its edge acts as a wall. A tilt rolls both marbles until they hit a wall, hit each other
//! or drop. If blue drops the attempt is lost, also when it follows red in.
//!
//! ```
//! use gridseek::puzzles::marble::{self, Tilt};
//! use gridseek::Search;
//!
//! let board: marble::Board = "R.#\nB.O".parse()?;
//! assert_eq!(marble::solve(&board)?, None);
//!
//! let board: marble::Board = "B#R\n#O.".parse()?;
//! assert_eq!(marble::solve_within(&board, 10)?.unwrap().moves(), [Tilt::Down, Tilt::Left]);
//! assert_eq!(Search::new(&board, board.start()).within_moves(10).dfs()?.unwrap().len(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod board;
mod small;

use std::fmt;
use std::hint::select_unpredictable;

pub use board::Board;

use crate::{Dir, Move, Outcome, Pos, Search, Slot, State};

/// A tilt of the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs, reason = "the names say it")]
pub enum Tilt {
    Up,
    Right,
    Down,
    Left,
}

impl Tilt {
    /// All four, in the order of [`Dir::ALL`].
    pub const ALL: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];

    /// The way the marbles roll.
    #[inline]
    #[must_use]
    pub const fn dir(self) -> Dir {
        Dir::ALL[self as usize]
    }
}

impl Move for Tilt {
    /// A second tilt along the same axis ends as it would have without the first.
    #[inline]
    fn wasted_after(&self, previous: &Self) -> bool {
        *self as u8 % 2 == *previous as u8 % 2
    }
}

/// One of `U`, `R`, `D` and `L`.
impl fmt::Display for Tilt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.dir().fmt(f)
    }
}

/// Where the marbles are. The game is won, and over, when red is on a hole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Marbles {
    /// The marble that must drop.
    pub red: Pos,
    /// The marble that must not.
    pub blue: Pos,
}

impl State<Board> for Marbles {
    type Move = Tilt;

    #[inline]
    fn moves(&self, _: &Board) -> impl IntoIterator<Item = Tilt> {
        Tilt::ALL
    }

    #[inline(always)]
    fn apply(&self, board: &Board, tilt: Tilt) -> Option<Self> {
        let dir = tilt.dir();
        let (Self { red, blue }, false) = board.roll(*self, dir) else { return None };
        // If they meet, the one behind gives way.
        let is_red_behind = match dir {
            Dir::Up => self.red.row >= self.blue.row,
            Dir::Right => self.red.col < self.blue.col,
            Dir::Down => self.red.row < self.blue.row,
            Dir::Left => self.red.col >= self.blue.col,
        };
        let meet = (red.row == blue.row) & (red.col == blue.col);
        let rest = |end: Pos, is_behind: bool| {
            select_unpredictable(is_behind & meet, end + dir.opposite(), end)
        };
        Some(Self { red: rest(red, is_red_behind), blue: rest(blue, !is_red_behind) })
    }

    #[inline]
    fn is_goal(&self, board: &Board) -> bool {
        board.is_hole(self.red)
    }

    #[inline(always)]
    fn slot(&self, board: &Board) -> Option<Slot> {
        let blue = board.slot(self.blue);
        Some(board.slot(self.red).and(blue.index()?, blue.count()))
    }
}

/// A solution with the fewest tilts, or `None` if there is none.
///
/// # Errors
/// If the search outgrows the default memory budget, which takes a huge board.
pub fn solve(board: &Board) -> Outcome<Marbles, Tilt> {
    solve_within(board, u64::MAX)
}

/// As [`solve`], counting only solutions of at most `tilts` tilts.
///
/// # Errors
/// If the search outgrows the default memory budget, which takes a huge board.
pub fn solve_within(board: &Board, tilts: u64) -> Outcome<Marbles, Tilt> {
    match board.small().and_then(|small| small.solve(tilts)) {
        Some(answer) => Ok(answer),
        None => Search::new(board, board.start()).within_moves(tilts).bfs(),
    }
}
