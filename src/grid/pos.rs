//! Where a cell is, and the ways to get to another.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use crate::rules::Move;

/// A cell's place. Row 0 is the top and column 0 the left; a position may lie off any grid.
///
/// Arithmetic never panics and never wraps onto a grid. It saturates at the ends of `i32`, but for
/// adding a [`Dir`], which steps from one end to the other.
///
/// ```
/// use gridseek::{Dir, Offset, Pos};
///
/// let pos = Pos::new(2, 3);
/// assert_eq!(pos + Dir::Up, Pos::new(1, 3));
/// assert_eq!(pos + Dir::Right * 4, Pos::new(2, 7));
/// assert_eq!(pos - Pos::new(0, 1), Offset::new(2, 2));
/// assert_eq!(pos.manhattan(Pos::new(0, 0)), 5);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pos {
    /// Counted from the top.
    pub row: i32,
    /// Counted from the left.
    pub col: i32,
}

impl Pos {
    /// The position at `row` and `col`.
    #[inline]
    #[must_use]
    pub const fn new(row: i32, col: i32) -> Self {
        Self { row, col }
    }

    /// From indices into a grid, whose size limits make them fit.
    #[inline]
    pub(crate) const fn at(row: usize, col: usize) -> Self {
        Self::new(row as i32, col as i32)
    }

    /// Quicker than `+`, and on a grid exactly when that is, if `self` is on it or the step is a
    /// king's.
    #[inline]
    pub(crate) const fn wrapping_add(self, step: Offset) -> Self {
        Self::new(self.row.wrapping_add(step.row), self.col.wrapping_add(step.col))
    }

    /// The number of four-way steps to `other`.
    #[inline]
    #[must_use]
    pub const fn manhattan(self, other: Self) -> u64 {
        self.row.abs_diff(other.row) as u64 + self.col.abs_diff(other.col) as u64
    }

    /// The number of eight-way steps to `other`.
    #[inline]
    #[must_use]
    pub fn chebyshev(self, other: Self) -> u64 {
        self.row.abs_diff(other.row).max(self.col.abs_diff(other.col)).into()
    }

    /// The length of the straight line to `other`.
    #[must_use]
    pub fn euclidean(self, other: Self) -> f64 {
        f64::from(self.row.abs_diff(other.row)).hypot(self.col.abs_diff(other.col).into())
    }
}

/// By row and then by column, as one comparison.
impl Ord for Pos {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |pos: &Self| (i64::from(pos.row) << 32) + i64::from(pos.col.abs_diff(i32::MIN));
        rank(self).cmp(&rank(other))
    }
}

impl PartialOrd for Pos {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// One word, which halves the work of hashing a list of positions.
impl Hash for Pos {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(u64::from(self.row as u32) | u64::from(self.col as u32) << 32);
    }
}

impl fmt::Display for Pos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.row, self.col)
    }
}

/// One position can stand where a list of them is asked for.
impl AsRef<[Pos]> for Pos {
    fn as_ref(&self) -> &[Pos] {
        std::slice::from_ref(self)
    }
}

/// One of the four ways. `dir as usize` is its place in [`Dir::ALL`].
///
/// ```
/// use gridseek::Dir;
///
/// assert_eq!(Dir::Up.turn_right(), Dir::Right);
/// assert_eq!(Dir::from_char('<'), Some(Dir::Left));
/// assert_eq!(Dir::Down.to_string(), "D");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Dir {
    /// Towards row 0.
    Up,
    /// Away from column 0.
    Right,
    /// Away from row 0.
    Down,
    /// Towards column 0.
    Left,
}

impl Dir {
    /// All four, clockwise from up.
    pub const ALL: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];

    #[inline]
    const fn turned(self, quarters: usize) -> Self {
        match (self as usize + quarters) % 4 {
            0 => Self::Up,
            1 => Self::Right,
            2 => Self::Down,
            _ => Self::Left,
        }
    }

    /// The way back.
    #[inline]
    #[must_use]
    pub const fn opposite(self) -> Self {
        self.turned(2)
    }

    /// A quarter turn clockwise.
    #[inline]
    #[must_use]
    pub const fn turn_right(self) -> Self {
        self.turned(1)
    }

    /// A quarter turn anticlockwise.
    #[inline]
    #[must_use]
    pub const fn turn_left(self) -> Self {
        self.turned(3)
    }

    /// One step this way.
    #[inline]
    #[must_use]
    pub const fn offset(self) -> Offset {
        Offset::ORTHOGONAL[self as usize]
    }

    /// Reads one of `^>v<` or `URDL`.
    #[inline]
    #[must_use]
    pub const fn from_char(symbol: char) -> Option<Self> {
        match symbol {
            '^' | 'U' => Some(Self::Up),
            '>' | 'R' => Some(Self::Right),
            'v' | 'D' => Some(Self::Down),
            '<' | 'L' => Some(Self::Left),
            _ => None,
        }
    }
}

/// One of `U`, `R`, `D` and `L`.
impl fmt::Display for Dir {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.offset().fmt(f)
    }
}

/// The difference between two positions: any step, jump or wait.
///
/// ```
/// use gridseek::{Offset, Pos};
///
/// let jumps = Offset::KNIGHT.map(|jump| Pos::new(4, 4) + jump);
/// assert!(jumps.contains(&Pos::new(2, 5)));
/// assert_eq!(Offset::new(-1, 1).to_string(), "UR");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Offset {
    /// Rows down; negative is up.
    pub row: i32,
    /// Columns to the right; negative is left.
    pub col: i32,
}

impl Offset {
    /// No step at all.
    pub const STAY: Self = Self::new(0, 0);
    /// The four straight steps, in the order of [`Dir::ALL`].
    pub const ORTHOGONAL: [Self; 4] = Self::list([(-1, 0), (0, 1), (1, 0), (0, -1)]);
    /// The four diagonal steps, clockwise from up and right.
    pub const DIAGONAL: [Self; 4] = Self::list([(-1, 1), (1, 1), (1, -1), (-1, -1)]);
    /// The straight steps, then the diagonal ones.
    pub const KING: [Self; 8] =
        Self::list([(-1, 0), (0, 1), (1, 0), (0, -1), (-1, 1), (1, 1), (1, -1), (-1, -1)]);
    /// A knight's jumps, clockwise.
    pub const KNIGHT: [Self; 8] =
        Self::list([(-2, 1), (-1, 2), (1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1)]);

    /// `row` rows down and `col` columns to the right.
    #[inline]
    #[must_use]
    pub const fn new(row: i32, col: i32) -> Self {
        Self { row, col }
    }

    const fn list<const N: usize>(pairs: [(i32, i32); N]) -> [Self; N] {
        let mut offsets = [Self::STAY; N];
        let mut i = 0;
        while i < N {
            offsets[i] = Self::new(pairs[i].0, pairs[i].1);
            i += 1;
        }
        offsets
    }

    /// A quarter turn clockwise.
    #[inline]
    #[must_use]
    pub const fn turn_right(self) -> Self {
        Self::new(self.col, self.row.saturating_neg())
    }

    /// A quarter turn anticlockwise.
    #[inline]
    #[must_use]
    pub const fn turn_left(self) -> Self {
        Self::new(self.col.saturating_neg(), self.row)
    }

    /// Each part cut down to -1, 0 or 1: one king's step the same way.
    #[inline]
    #[must_use]
    pub const fn signum(self) -> Self {
        Self::new(self.row.signum(), self.col.signum())
    }
}

/// `wait`, a king's step such as `U` or `DL`, or else the two numbers.
impl fmt::Display for Offset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NAMES: [[&str; 3]; 3] = [["UL", "U", "UR"], ["L", "wait", "R"], ["DL", "D", "DR"]];
        if *self == self.signum() {
            f.pad(NAMES[(self.row + 1) as usize][(self.col + 1) as usize])
        } else {
            write!(f, "({:+}, {:+})", self.row, self.col)
        }
    }
}

impl From<Dir> for Offset {
    #[inline]
    fn from(dir: Dir) -> Self {
        dir.offset()
    }
}

impl Add<Offset> for Pos {
    type Output = Self;

    #[inline]
    fn add(self, step: Offset) -> Self {
        Self::new(self.row.saturating_add(step.row), self.col.saturating_add(step.col))
    }
}

impl Add<Dir> for Pos {
    type Output = Self;

    #[inline]
    fn add(self, dir: Dir) -> Self {
        self.wrapping_add(dir.offset())
    }
}

impl<O> AddAssign<O> for Pos
where
    Self: Add<O, Output = Self>,
{
    #[inline]
    fn add_assign(&mut self, step: O) {
        *self = *self + step;
    }
}

impl<O: Into<Offset>> Sub<O> for Pos {
    type Output = Self;

    #[inline]
    fn sub(self, step: O) -> Self {
        let step = step.into();
        Self::new(self.row.saturating_sub(step.row), self.col.saturating_sub(step.col))
    }
}

impl Sub for Pos {
    type Output = Offset;

    #[inline]
    fn sub(self, from: Self) -> Offset {
        Offset::new(self.row.saturating_sub(from.row), self.col.saturating_sub(from.col))
    }
}

impl<O: Into<Offset>> Add<O> for Offset {
    type Output = Self;

    #[inline]
    fn add(self, step: O) -> Self {
        Pos::new(self.row, self.col) + step.into() - Pos::default()
    }
}

impl Neg for Offset {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self * -1
    }
}

impl Mul<i32> for Offset {
    type Output = Self;

    #[inline]
    fn mul(self, times: i32) -> Self {
        Self::new(self.row.saturating_mul(times), self.col.saturating_mul(times))
    }
}

impl Mul<i32> for Dir {
    type Output = Offset;

    #[inline]
    fn mul(self, times: i32) -> Offset {
        self.offset() * times
    }
}

impl Move for Dir {}
impl Move for Offset {}
impl Move for Pos {}
