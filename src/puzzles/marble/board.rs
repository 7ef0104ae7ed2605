//! A marble board: reading it, rolling on it and drawing it.

use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use super::small::Small;
use super::{Marbles, Tilt};
use crate::render::{Colour, Scene, Style};
use crate::{BitGrid, Dir, Grid, Legend, ParseError, Pos, Slot, Solution};

#[derive(Clone, Debug, PartialEq, Eq)]
struct Cells {
    holes: BitGrid,
    /// The walls and the holes.
    stops: BitGrid,
}

/// A board of any size with the marbles at their start. It is read from text as [`Legend`] reads.
///
/// See [the module](super) for an example.
#[derive(Clone, Debug)]
pub struct Board {
    start: Marbles,
    /// The rows and the columns.
    size: (u32, u32),
    small: Option<Small>,
    /// A small board makes these only if it is asked for more than a search.
    cells: OnceLock<Box<Cells>>,
}

impl FromStr for Board {
    type Err = ParseError;

    #[inline]
    fn from_str(text: &str) -> Result<Self, ParseError> {
        match Small::read(text) {
            Some(small) => Ok(Self {
                start: small.start(),
                size: (small.shape.rows, small.shape.cols()),
                small: Some(small),
                cells: OnceLock::new(),
            }),
            None => Self::read_pasted(text),
        }
    }
}

impl Board {
    fn read_pasted(text: &str) -> Result<Self, ParseError> {
        let legend = Legend::new("a marble board", "#.ORB");
        let grid =
            legend.one('R', "red marble").one('B', "blue marble").some('O', "hole").read(text)?;
        let marble = |symbol| grid.find(&symbol).expect("the legend demands both marbles");
        let cells = Cells {
            holes: grid.mask(|&cell| cell == 'O'),
            stops: grid.mask(|&cell| cell == 'O' || cell == '#'),
        };
        let small = if grid.cells().len() < 128 { Small::read(&grid.to_string()) } else { None };
        Ok(Self {
            start: Marbles { red: marble('R'), blue: marble('B') },
            size: (grid.rows() as u32, grid.cols() as u32),
            small,
            cells: Box::new(cells).into(),
        })
    }

    /// Where the marbles start.
    #[must_use]
    pub fn start(&self) -> Marbles {
        self.start
    }

    pub(super) fn small(&self) -> Option<&Small> {
        self.small.as_ref()
    }

    #[inline]
    fn cells(&self) -> &Cells {
        self.cells.get_or_init(|| {
            let small = self.small.expect("only a small board puts off its cells");
            Box::new(Cells {
                holes: small.shape.set(small.holes),
                stops: small.shape.set(small.walls | small.holes),
            })
        })
    }

    #[inline(always)]
    pub(super) fn is_hole(&self, pos: Pos) -> bool {
        match &self.small {
            Some(small) => small.shape.bit(pos).is_some_and(|bit| small.is_hole(bit)),
            None => self.cells().holes.contains(pos),
        }
    }

    #[inline(always)]
    pub(super) fn slot(&self, pos: Pos) -> Slot {
        let (rows, cols) = self.size;
        Slot::new(pos.col as u32 as usize, cols as usize)
            .and(pos.row as u32 as usize, rows as usize)
    }

    /// Where each marble would stop on its own, and whether blue drops or red already has.
    #[inline(always)]
    pub(super) fn roll(&self, from: Marbles, dir: Dir) -> (Marbles, bool) {
        let near = self.small.as_ref().and_then(|small| small.roll(from, dir));
        near.unwrap_or_else(|| self.roll_both_far(from, dir))
    }

    #[cold]
    fn roll_both_far(&self, from: Marbles, dir: Dir) -> (Marbles, bool) {
        let ((red, _), (blue, blue_drops)) =
            (self.roll_far(from.red, dir), self.roll_far(from.blue, dir));
        (Marbles { red, blue }, blue_drops || self.is_hole(from.red))
    }

    /// Where a marble on its own would stop, and whether it drops there.
    fn roll_far(&self, from: Pos, dir: Dir) -> (Pos, bool) {
        let Cells { holes, stops } = self.cells();
        let end = match (stops.first_along(from, dir), dir) {
            (Some(stop), _) if holes.contains(stop) => return (stop, true),
            (Some(stop), _) => stop - dir,
            (None, Dir::Up) => Pos::new(0, from.col),
            (None, Dir::Right) => Pos::new(from.row, stops.cols() as i32 - 1),
            (None, Dir::Down) => Pos::new(stops.rows() as i32 - 1, from.col),
            (None, Dir::Left) => Pos::new(from.row, 0),
        };
        (end, false)
    }

    /// The walls `#`, floor `.` and holes `O`, without the marbles.
    #[must_use]
    pub fn to_grid(&self) -> Grid<char> {
        let Cells { holes, stops } = self.cells();
        Grid::from_fn(stops.rows(), stops.cols(), |pos| {
            if holes.contains(pos) {
                'O'
            } else if stops.contains(pos) {
                '#'
            } else {
                '.'
            }
        })
    }

    /// The marbles rolling through a solution or, with none, at their start.
    pub fn scene(&self, solution: Option<&Solution<Marbles, Tilt>>) -> Scene {
        let board = Scene::new(&self.to_grid(), |&cell| match cell {
            '#' => Style::square(cell, Colour::SLATE),
            'O' => Style::disc(cell, Colour::BLACK),
            _ => Style::blank(cell),
        });
        let (states, tilts) = solution
            .map_or((std::slice::from_ref(&self.start), &[][..]), |solution| {
                (solution.states(), solution.moves())
            });
        let captions = tilts.iter().zip(1..).map(|(tilt, number)| format!("tilt {number}: {tilt}"));
        board
            .pieces(states, |at| {
                [(at.red, Style::disc('R', Colour::RED)), (at.blue, Style::disc('B', Colour::BLUE))]
            })
            .captions(["start".to_string()].into_iter().chain(captions))
    }
}

impl PartialEq for Board {
    fn eq(&self, other: &Self) -> bool {
        self.start == other.start && self.cells() == other.cells()
    }
}

impl Eq for Board {}

/// The rows, as they would be read back.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut grid = self.to_grid();
        (grid[self.start.red], grid[self.start.blue]) = ('R', 'B');
        grid.fmt(f)
    }
}
