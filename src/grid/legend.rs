//! Boards as people paste them.
//!
//! ```text
//! Level 3          a title
//! 3 x 5            a size line
//!   # # # # #      indented, spaced out
//!   # o r b #      lower case
//!   # # # # #
//! ```
//!
//! Knowing the symbols is what makes this safe: white space is never a cell, and a line of other
//! characters can be told from a row.

use super::cells::room_for;
use super::text::{Line, check_widths, collect_rows, usual_width};
use super::{Grid, ParseError, ParseErrorKind, Pos};

/// The symbols of a kind of board, and a reader for such boards as people paste them.
///
/// These all read as the clean board does: a byte-order mark; any line ends; blank lines; white
/// space before, between and after cells; lower case for an upper-case symbol, unless it
/// is a symbol itself; a size line (rows
/// then columns, separated by spaces, `x` or a comma); a title above. The first line is a title if a
/// size line follows it, or if it is mostly not symbols and is not as wide as the board.
///
/// ```
/// use gridseek::Legend;
///
/// let legend = Legend::new("a maze", "#.SE").one('S', "start").some('E', "exit");
/// assert_eq!(legend.read("My maze\n2x3\n s . #\n . . e")?.to_string(), "S.#\n..E");
/// assert_eq!(
///     legend.read("S.0\n..E").unwrap_err().to_string(),
///     "line 1, column 3: unexpected '0'; a maze holds only # . S E",
/// );
/// # Ok::<(), gridseek::ParseError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Legend<'a> {
    name: &'a str,
    symbols: &'a str,
    markers: Vec<Marker<'a>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Marker<'a> {
    symbol: char,
    name: &'a str,
    only_one: bool,
}

/// The cells of a line, each with the byte it starts at.
fn cells_of(line: Line<'_>) -> impl Iterator<Item = (usize, char)> {
    line.text.char_indices().filter(|(_, symbol)| !symbol.is_whitespace())
}

fn width_of(line: Line<'_>) -> usize {
    if line.text.is_ascii() {
        line.text.bytes().map(|byte| usize::from(!matches!(byte, b' ' | 9..=13))).sum()
    } else {
        cells_of(line).count()
    }
}

/// The rows and columns that a size line states. A number too large to hold matches no board.
fn stated_size(line: Line<'_>) -> Option<(usize, usize)> {
    let text = line.text.trim();
    let (rows, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let rest = rest.trim_start();
    let cols = rest.trim_prefix(['x', 'X', '×', ',']).trim_start();
    let number = |digits: &str| {
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        is_number.then(|| digits.parse().unwrap_or(usize::MAX))
    };
    Some((number(rows)?, number(cols)?))
}

impl<'a> Legend<'a> {
    /// A legend for boards made of `symbols`. Messages call such a board `name`.
    ///
    /// # Panics
    /// If a symbol is white space. Where a space is a cell, parse a plain [`Grid`].
    #[track_caller]
    pub fn new(name: &'a str, symbols: &'a str) -> Self {
        assert!(!symbols.contains(char::is_whitespace), "white space cannot be a legend's symbol");
        Self { name, symbols, markers: Vec::new() }
    }

    /// Demands that `symbol`, which messages call `name`, stands exactly once.
    pub fn one(mut self, symbol: char, name: &'a str) -> Self {
        self.markers.push(Marker { symbol, name, only_one: true });
        self
    }

    /// Demands that `symbol`, which messages call `name`, stands at least once.
    pub fn some(mut self, symbol: char, name: &'a str) -> Self {
        self.markers.push(Marker { symbol, name, only_one: false });
        self
    }

    /// Reads a board.
    ///
    /// # Errors
    /// For an empty text, an unknown character, a short or long row, a size line that disagrees, a
    /// missing or repeated marker, or a board beyond the size limits.
    pub fn read(&self, text: &str) -> Result<Grid<char>, ParseError> {
        self.read_checked(text, |_| None)
    }

    /// Reads a board, then lets `objection` name a cell that breaks a rule of the puzzle, and why.
    ///
    /// # Errors
    /// As [`Self::read`], and the objection with the line and column of its cell.
    ///
    /// # Panics
    /// If the objection names a cell off the board.
    pub fn read_checked(
        &self,
        text: &str,
        objection: impl FnOnce(&Grid<char>) -> Option<(Pos, &'static str)>,
    ) -> Result<Grid<char>, ParseError> {
        let lines = collect_rows(Line::all(text).filter(|line| !line.text.trim().is_empty()))?;
        let widths: Vec<_> = lines.iter().map(|&line| width_of(line)).collect();
        let (above, size) = self.heading(&lines, &widths);
        let (rows, widths) = (&lines[above..], &widths[above..]);
        let usual = usual_width(widths);
        let cols = size.map(|size| size.1).filter(|cols| widths.contains(cols)).unwrap_or(usual);
        let cell_at = |line: Line<'_>, n| Some(cells_of(line).nth(n)?.0);

        // A stray character is the cause of its row's wrong width, so it is reported first.
        let ragged = check_widths(rows, widths, cols, cell_at);
        let read = ragged.as_ref().err().and_then(ParseError::line).unwrap_or(usize::MAX);
        let mut cells = if ragged.is_ok() { room_for(rows.len(), cols)? } else { Vec::new() };
        let ascii = self.ascii_table();
        for &line in rows.iter().take_while(|line| line.number <= read) {
            self.read_row(line, &ascii, &mut cells)?;
        }
        ragged?;
        if size.is_some_and(|size| size != (rows.len(), cols)) {
            let line = lines[above - 1];
            let kind = ParseErrorKind::WrongSize {
                stated: line.text.trim().into(),
                rows: rows.len(),
                cols,
            };
            return Err(ParseError::new(kind, Some(line.number), None));
        }

        if rows.is_empty() {
            return Err(ParseError::new(ParseErrorKind::Empty, None, None));
        }

        let grid = Grid { rows: rows.len(), cols, cells };
        let blame = |pos: Pos, kind| {
            let line = rows[pos.row as usize];
            line.error(cell_at(line, pos.col as usize).unwrap_or(0), kind)
        };
        for &Marker { symbol, name, only_one } in &self.markers {
            let Some(first) = grid.find(&symbol) else {
                return Err(ParseError::new(
                    ParseErrorKind::Missing { symbol, name: name.into() },
                    None,
                    None,
                ));
            };
            if only_one && grid.cells[grid.place_or_panic(first) + 1..].contains(&symbol) {
                let second = grid.find_all(&symbol).nth(1).unwrap_or(first);
                let first_line = rows[first.row as usize].number;
                return Err(blame(
                    second,
                    ParseErrorKind::Repeated { symbol, name: name.into(), first_line },
                ));
            }
        }
        match objection(&grid) {
            Some((pos, why)) => Err(blame(pos, ParseErrorKind::Rule(why.into()))),
            None => Ok(grid),
        }
    }

    /// How many lines stand above the rows, and the size if they state one.
    fn heading(&self, lines: &[Line<'_>], widths: &[usize]) -> (usize, Option<(usize, usize)>) {
        // Where digits are cells, two numbers may be a row. They are one if they are wrong as a size,
        // or if they are as wide as the next row and that is spaced out too.
        let size = |i: usize| {
            let (size, below) = (stated_size(*lines.get(i)?)?, &widths[i + 1..]);
            let fits = || size == (below.len(), usual_width(below));
            let blends_in =
                || widths[i] == size.1 && lines[i + 1].text.trim().contains(char::is_whitespace);
            (self.strangers(lines[i]) > 0 || !below.is_empty() && fits() && !blends_in())
                .then_some(size)
        };
        if let Some(size) = size(1) {
            return (2, Some(size));
        }
        if let Some(size) = size(0) {
            return (1, Some(size));
        }
        let is_title = lines.len() > 1
            && self.strangers(lines[0]) * 2 > widths[0]
            && widths[0] != usual_width(&widths[1..]);
        (usize::from(is_title), None)
    }

    fn strangers(&self, line: Line<'_>) -> usize {
        cells_of(line).filter(|&(_, found)| self.symbol(found).is_none()).count()
    }

    fn symbol(&self, found: char) -> Option<char> {
        [found, found.to_ascii_uppercase()]
            .into_iter()
            .find(|&symbol| self.symbols.chars().any(|known| known == symbol))
    }

    /// [`Self::symbol`] for each byte that is a whole character, and 0 for the rest.
    fn ascii_table(&self) -> [u8; 256] {
        let mut table = [0; 256];
        let symbols = self.symbols.bytes().filter(u8::is_ascii_graphic);
        symbols.clone().for_each(|symbol| table[usize::from(symbol.to_ascii_lowercase())] = symbol);
        symbols.for_each(|symbol| table[usize::from(symbol)] = symbol);
        table
    }

    fn read_row(
        &self,
        line: Line<'_>,
        ascii: &[u8; 256],
        cells: &mut Vec<char>,
    ) -> Result<(), ParseError> {
        let before = cells.len();
        cells.extend(
            line.text
                .trim()
                .bytes()
                .take(cells.capacity() - before)
                .map(|byte| char::from(ascii[usize::from(byte)])),
        );
        if cells.len() - before == line.text.trim().len() && !cells[before..].contains(&'\0') {
            return Ok(());
        }
        cells.truncate(before);
        for (byte, found) in cells_of(line) {
            let unexpected = || {
                let symbols: String =
                    self.symbols.chars().flat_map(|symbol| [' ', symbol]).collect();
                let hint = format!("{} holds only{symbols}", self.name);
                line.error(byte, ParseErrorKind::Unexpected { found: found.into(), hint })
            };
            cells.push(self.symbol(found).ok_or_else(unexpected)?);
        }
        Ok(())
    }
}
