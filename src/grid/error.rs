//! What can go wrong when a grid is built or read.

use std::fmt;

use super::{MAX_CELLS, MAX_SIDE, Pos};

/// A grid could not be built or reshaped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named in each message")]
pub enum GridError {
    /// The size is beyond [`MAX_SIDE`] or [`MAX_CELLS`].
    #[error(
        "a {rows}x{cols} grid is too large; the limits are {MAX_SIDE} a side and {MAX_CELLS} cells"
    )]
    TooLarge { rows: usize, cols: usize },
    /// The system refused the memory.
    #[error("there is not enough memory for a {rows}x{cols} grid")]
    OutOfMemory { rows: usize, cols: usize },
    /// A row, counted from 0, is not as long as the first.
    #[error("row {row} has {found} cells, but the first row has {expected}")]
    Ragged { row: usize, found: usize, expected: usize },
    /// The cells given do not fill the grid, row or column.
    #[error("{found} cells were given where {expected} are needed")]
    CellCount { found: usize, expected: usize },
    /// A rectangle does not lie within the grid.
    #[error("the {rows}x{cols} rectangle at {corner} does not lie within the grid")]
    Outside { corner: Pos, rows: usize, cols: usize },
}

/// Text could not be read as a grid or a board.
///
/// ```
/// let error = "###\n#.\n###".parse::<gridseek::Grid<char>>().unwrap_err();
/// assert_eq!(error.line(), Some(2));
/// assert_eq!(error.to_string(), "line 2, column 3: the row is too short: 2 cells, expected 3");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ParseError {
    line: Option<usize>,
    column: Option<usize>,
    kind: Box<ParseErrorKind>,
}

impl ParseError {
    #[cold]
    pub(super) fn new(kind: ParseErrorKind, line: Option<usize>, column: Option<usize>) -> Self {
        Self { line, column, kind: Box::new(kind) }
    }

    /// The line to blame, counted from 1 in the text as given.
    #[must_use]
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The column to blame, counted in characters from 1.
    #[must_use]
    pub fn column(&self) -> Option<usize> {
        self.column
    }

    /// The cause.
    #[must_use]
    pub fn kind(&self) -> &ParseErrorKind {
        &self.kind
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, self.column) {
            (Some(line), Some(column)) => write!(f, "line {line}, column {column}: {}", self.kind),
            (Some(line), None) => write!(f, "line {line}: {}", self.kind),
            _ => self.kind.fmt(f),
        }
    }
}

impl From<GridError> for ParseError {
    fn from(error: GridError) -> Self {
        Self::new(ParseErrorKind::Grid(error), None, None)
    }
}

/// The cause of a [`ParseError`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named in each message")]
pub enum ParseErrorKind {
    /// The text holds no row.
    #[error("the input is empty: it holds no rows")]
    Empty,
    /// A row is shorter or longer than the others.
    #[error("the row is too {}: {found} cells, expected {expected}", if found < expected { "short" } else { "long" })]
    Ragged { found: usize, expected: usize },
    /// The size line disagrees with the rows below it.
    #[error("the size line says {stated}, but the board has {rows} rows and {cols} columns")]
    WrongSize { stated: String, rows: usize, cols: usize },
    /// A character or token is no cell.
    #[error("unexpected '{}'; {hint}", found.escape_debug())]
    Unexpected { found: String, hint: String },
    /// A marker that must be on the board is not.
    #[error("the board has no {name} '{symbol}'")]
    Missing { symbol: char, name: String },
    /// A marker that may stand only once stands again.
    #[error("a second {name} '{symbol}'; the first is on line {first_line}")]
    Repeated { symbol: char, name: String, first_line: usize },
    /// The board breaks a rule of its puzzle.
    #[error("{0}")]
    Rule(String),
    /// The grid is too large.
    #[error(transparent)]
    Grid(GridError),
}
