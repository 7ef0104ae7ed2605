//! A plain grid as text, where every character counts, spaces too.

use std::collections::HashMap;
use std::fmt::{self, Display, Write};
use std::str::FromStr;

use super::cells::room_for;
use super::{Grid, MAX_SIDE, ParseError, ParseErrorKind, checked_area};

/// One line of the input, without its line end.
#[derive(Clone, Copy)]
pub(super) struct Line<'t> {
    /// Counted from 1.
    pub number: usize,
    pub text: &'t str,
}

impl<'t> Line<'t> {
    /// The lines of a text, ended by LF, CRLF or CR, without a byte-order mark.
    pub fn all(text: &'t str) -> impl Iterator<Item = Self> {
        let lines = text.trim_start_matches('\u{feff}').split('\n');
        let lines = lines.flat_map(|line| line.trim_end_matches('\r').split('\r'));
        lines.zip(1..).map(|(text, number)| Self { number, text })
    }

    /// An error at the character that starts at this byte.
    #[cold]
    pub fn error(self, byte: usize, kind: ParseErrorKind) -> ParseError {
        ParseError::new(kind, Some(self.number), Some(self.text[..byte].chars().count() + 1))
    }

    /// Where a slice of this line starts.
    fn offset_of(self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }
}

/// Collects the rows of a grid, and refuses as soon as there are too many.
pub(super) fn collect_rows<'t>(
    lines: impl Iterator<Item = Line<'t>>,
) -> Result<Vec<Line<'t>>, ParseError> {
    // A title and a size line may come on top of the rows.
    let rows: Vec<_> = lines.take(MAX_SIDE + 3).collect();
    checked_area(rows.len().saturating_sub(2), 1)?;
    if rows.is_empty() {
        return Err(ParseError::new(ParseErrorKind::Empty, None, None));
    }
    Ok(rows)
}

/// The width of most rows; among equals, of the earliest.
pub(super) fn usual_width(widths: &[usize]) -> usize {
    if widths.iter().all(|&width| width == widths[0]) {
        return widths.first().copied().unwrap_or(0);
    }
    let mut counts = HashMap::<usize, usize>::new();
    for &width in widths {
        *counts.entry(width).or_default() += 1;
    }
    widths.iter().rev().copied().max_by_key(|width| counts[width]).unwrap_or(0)
}

/// Blames the first row that is not `expected` wide. `cell_at` finds the byte where a cell starts.
pub(super) fn check_widths(
    rows: &[Line<'_>],
    widths: &[usize],
    expected: usize,
    cell_at: impl Fn(Line<'_>, usize) -> Option<usize>,
) -> Result<(), ParseError> {
    match rows.iter().zip(widths).find(|&(_, &found)| found != expected) {
        Some((&line, &found)) => {
            let byte = cell_at(line, expected).unwrap_or(line.text.len());
            Err(line.error(byte, ParseErrorKind::Ragged { found, expected }))
        }
        None => Ok(()),
    }
}

/// The rows of a grid of characters, and its width.
fn char_rows(text: &str, padded: bool) -> Result<(Vec<Line<'_>>, usize), ParseError> {
    let lines = Line::all(text.trim_end_matches(['\r', '\n']));
    let rows = collect_rows(lines.skip_while(|line| line.text.is_empty()))?;
    let widths: Vec<_> = rows.iter().map(|line| line.text.chars().count()).collect();
    if padded {
        return Ok((rows, widths.into_iter().max().unwrap_or(0)));
    }
    let cols = usual_width(&widths);
    check_widths(&rows, &widths, cols, |line, n| Some(line.text.char_indices().nth(n)?.0))?;
    Ok((rows, cols))
}

fn refused(found: impl ToString) -> ParseErrorKind {
    ParseErrorKind::Unexpected {
        found: found.to_string(),
        hint: "that is not a cell of this grid".into(),
    }
}

impl Grid<char> {
    /// Reads a grid of characters, filling out short rows with `pad`.
    ///
    /// ```
    /// let grid = gridseek::Grid::parse_padded("###\n#", ' ')?;
    /// assert_eq!(grid.row(1), ['#', ' ', ' ']);
    /// # Ok::<(), gridseek::ParseError>(())
    /// ```
    ///
    /// # Errors
    /// If the text is empty or the grid too large.
    pub fn parse_padded(text: &str, pad: char) -> Result<Self, ParseError> {
        Self::read_chars(text, Some(pad))
    }

    fn read_chars(text: &str, pad: Option<char>) -> Result<Self, ParseError> {
        let (rows, cols) = char_rows(text, pad.is_some())?;
        let mut cells = room_for(rows.len(), cols)?;
        for (row, line) in rows.iter().enumerate() {
            if line.text.is_ascii() {
                cells.extend(line.text.bytes().map(char::from));
            } else {
                cells.extend(line.text.chars());
            }
            cells.resize((row + 1) * cols, pad.unwrap_or(' '));
        }
        Ok(Self { rows: rows.len(), cols, cells })
    }
}

/// Reads a cell from each character.
///
/// Only a byte-order mark, line ends and empty lines before and after are dropped: a space is a
/// cell. Ragged rows and an empty text are errors. For boards that people paste, see
/// [`Legend`](crate::Legend).
impl FromStr for Grid<char> {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::read_chars(text, None)
    }
}

impl<T> Grid<T> {
    /// Reads a grid with a parser for each character.
    ///
    /// ```
    /// let heights = gridseek::Grid::parse_chars("12\n34", |c| c.to_digit(10))?;
    /// assert_eq!(heights[(1, 0)], 3);
    /// # Ok::<(), gridseek::ParseError>(())
    /// ```
    ///
    /// # Errors
    /// If `cell` refuses a character, the rows are ragged, the text is empty or the grid too large.
    pub fn parse_chars(
        text: &str,
        mut cell: impl FnMut(char) -> Option<T>,
    ) -> Result<Self, ParseError> {
        let (rows, cols) = char_rows(text, false)?;
        let mut cells = room_for(rows.len(), cols)?;
        for line in &rows {
            for (byte, symbol) in line.text.char_indices() {
                cells.push(cell(symbol).ok_or_else(|| line.error(byte, refused(symbol)))?);
            }
        }
        Ok(Self { rows: rows.len(), cols, cells })
    }

    /// Reads a grid with a parser for each token. White space separates tokens; blank lines are
    /// skipped.
    ///
    /// ```
    /// let costs = gridseek::Grid::parse_tokens("10 2\n3 40", |word| word.parse::<u8>().ok())?;
    /// assert_eq!(costs.to_string(), "10  2\n 3 40");
    /// # Ok::<(), gridseek::ParseError>(())
    /// ```
    ///
    /// # Errors
    /// If `cell` refuses a token, the rows are ragged, the text is empty or the grid too large.
    pub fn parse_tokens<'t>(
        text: &'t str,
        mut cell: impl FnMut(&'t str) -> Option<T>,
    ) -> Result<Self, ParseError> {
        let rows = collect_rows(Line::all(text).filter(|line| !line.text.trim().is_empty()))?;
        let (mut cells, mut widths) = (Vec::new(), Vec::with_capacity(rows.len()));
        for line in &rows {
            let before = cells.len();
            for word in line.text.split_whitespace() {
                cells.push(
                    cell(word).ok_or_else(|| line.error(line.offset_of(word), refused(word)))?,
                );
            }
            widths.push(cells.len() - before);
        }
        let cols = usual_width(&widths);
        check_widths(&rows, &widths, cols, |line, n| {
            Some(line.offset_of(line.text.split_whitespace().nth(n)?))
        })?;
        Ok(Self::from_vec(rows.len(), cols, cells)?)
    }
}

/// A line for each row, with no line end after the last. Cells of one character stand side by
/// side; if any is wider, all are right-aligned in spaced columns.
impl<T: Display> Display for Grid<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut text, mut width) = (String::with_capacity(self.cells.len() + self.rows), 1);
        for (i, row) in self.iter_rows().enumerate() {
            text.extend((i > 0).then_some('\n'));
            for cell in row {
                let before = text.len();
                write!(text, "{cell}")?;
                if text.len() - before > width {
                    width = width.max(text[before..].chars().count());
                }
            }
        }
        if width == 1 {
            return f.write_str(&text);
        }
        for (pos, cell) in self.iter() {
            f.write_str(if pos.col > 0 {
                " "
            } else if pos.row > 0 {
                "\n"
            } else {
                ""
            })?;
            text.clear();
            write!(text, "{cell}")?;
            (text.chars().count()..width).try_for_each(|_| f.write_char(' '))?;
            f.write_str(&text)?;
        }
        Ok(())
    }
}
