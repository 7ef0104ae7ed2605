//! The moving maze (Baekjoon 16954): run from bottom left to top right while the walls fall.
//!
//! A maze holds walls `#` and floor `.`. Each second the runner steps to one of the eight
//! neighbours or stays, never into a wall. Then every wall falls one row, and one that lands on the
//! runner ends the attempt.
//!
//! ```
//! use gridseek::puzzles::moving_maze::{self, Maze};
//! use gridseek::Search;
//!
//! let maze: Maze = "...\n#..\n...".parse()?;
//! assert!(moving_maze::can_escape(&maze));
//! assert_eq!(moving_maze::solve(&maze)?.unwrap().len(), 2);
//! assert_eq!(Search::new(&maze, maze.start()).layered()?.unwrap().len(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use fearless_simd::{Level, dispatch};

use super::tiny::Tiny;
use crate::hazards::{Drift, Frame, Hazards};
use crate::render::{Colour, Scene, Style};
use crate::{
    BitGrid, Cycle, Dir, Grid, Legend, Offset, Outcome, ParseError, Pos, Solution, Timeline,
};

const ON_BOARD: &str = "the corners of a maze are on it";

/// A maze with its walls where they start. It is read from text as [`Legend`] reads.
///
/// A wall on the start cell is an error, and so is a maze whose rows times rows times columns is
/// beyond 2⁴⁰: about 10,000 squared, or 131,072 rows of up to 64. See [the module](self) for an
/// example.
#[derive(Clone, Debug)]
pub struct Maze {
    rows: usize,
    cols: usize,
    /// A maze that fits in 128 bits, with its walls.
    small: Option<(Tiny, u128)>,
    /// A small maze makes these only if it is asked for more than its solution.
    general: OnceLock<Box<(BitGrid, Hazards<'static>)>>,
}

fn falling(walls: BitGrid) -> Box<(BitGrid, Hazards<'static>)> {
    let hazards = Hazards::new(BitGrid::new(walls.rows(), walls.cols()))
        .steps(Offset::KING)
        .free_on_entry(true);
    Box::new((walls.clone(), hazards.drift(Drift::leaving(walls, Dir::Down))))
}

#[inline]
fn read_small(text: &str) -> Option<(Tiny, u128)> {
    let (shape, [walls, _]) = dispatch!(Level::new(), simd => Tiny::read(simd, text, *b"#."))?;
    (walls & start_of(&shape) == 0).then_some((shape, walls))
}

impl FromStr for Maze {
    type Err = ParseError;

    #[inline]
    fn from_str(text: &str) -> Result<Self, ParseError> {
        match read_small(text) {
            small @ Some((shape, _)) => Ok(Self {
                rows: shape.rows as usize,
                cols: shape.cols() as usize,
                small,
                general: OnceLock::new(),
            }),
            None => Self::read_pasted(text),
        }
    }
}

impl Maze {
    fn read_pasted(text: &str) -> Result<Self, ParseError> {
        let grid = Legend::new("a moving maze", "#.").read_checked(text, |grid| {
            if (grid.rows() as u64).pow(2) * grid.cols().div_ceil(64) as u64 > 1 << 34 {
                return Some((grid.bottom_left(), "the maze is too large: rows x rows x columns may be 2^40, counting columns in 64s"));
            }
            (grid[grid.bottom_left()] == '#').then_some((grid.bottom_left(), "a wall stands on the start cell, at the bottom left"))
        })?;
        let small = if grid.cells().len() < 128 { read_small(&grid.to_string()) } else { None };
        Ok(Self {
            rows: grid.rows(),
            cols: grid.cols(),
            small,
            general: falling(grid.mask(|&cell| cell == '#')).into(),
        })
    }

    /// The bottom left cell.
    #[must_use]
    pub fn start(&self) -> Pos {
        Pos::new(self.rows as i32 - 1, 0)
    }

    /// The top right cell.
    #[must_use]
    pub fn goal(&self) -> Pos {
        Pos::new(0, self.cols as i32 - 1)
    }

    #[inline]
    fn general(&self) -> &(BitGrid, Hazards<'static>) {
        self.general.get_or_init(|| {
            let (shape, walls) = self.small.expect("only a small maze puts this off");
            falling(shape.set(walls))
        })
    }

    /// The walls before they fall.
    #[must_use]
    pub fn walls(&self) -> &BitGrid {
        &self.general().0
    }

    /// The runner going through a solution as the walls fall or, with none, at the start.
    pub fn scene(&self, solution: Option<&Solution<Pos, Offset>>) -> Scene {
        let start = [self.start()];
        let (cells, steps) = solution
            .map_or((&start[..], &[][..]), |solution| (solution.states(), solution.moves()));
        let floor = Grid::from_fn(self.rows, self.cols, |pos| {
            if pos == self.goal() { Style::square('.', Colour::YELLOW) } else { Style::blank('.') }
        });
        let captions =
            steps.iter().zip(1..).map(|(step, second)| format!("second {second}: {step}"));
        Scene::new(&floor, |&style| style)
            .layer(
                self.walls().iter(),
                Style::square('#', Colour::SLATE),
                (0..cells.len() as i32).map(|second| Dir::Down * second),
            )
            .pieces(cells, |&pos| [(pos, Style::disc('@', Colour::GREEN))])
            .captions(["start".to_string()].into_iter().chain(captions))
    }
}

impl Timeline for Maze {
    type Frame<'a> = Frame<'a>;

    #[inline]
    fn frame(&self, tick: u64) -> Frame<'_> {
        self.general().1.towards(self.goal()).expect(ON_BOARD).frame(tick)
    }

    fn cycle(&self) -> Cycle {
        self.general().1.cycle()
    }
}

impl PartialEq for Maze {
    fn eq(&self, other: &Self) -> bool {
        self.walls() == other.walls()
    }
}

impl Eq for Maze {}

/// The rows, as they would be read back.
impl fmt::Display for Maze {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.walls().fmt(f)
    }
}

/// Whether the runner can reach the goal.
#[inline]
#[must_use]
pub fn can_escape(maze: &Maze) -> bool {
    let Some((shape, mut walls)) = maze.small else {
        // To outlast the walls is to escape.
        let survivors = maze.general().1.reachable(maze.start(), 0, maze.rows as u64);
        return !survivors
            .expect("the size limit keeps a maze within the default budget")
            .is_empty();
    };
    // A runner who comes before every wall in the text is above them, or beside the highest.
    let mut cells = start_of(&shape);
    while cells != 0 && walls & (cells ^ (cells - 1)) != 0 {
        (cells, walls) = second(&shape, cells, walls);
    }
    cells != 0
}

/// The earliest escape, with a step or a wait for each second, or `None` if there is none.
///
/// # Errors
/// If tracing the route outgrows the default memory budget, which takes a huge maze.
pub fn solve(maze: &Maze) -> Outcome<Pos, Offset> {
    match maze.small {
        Some((shape, walls)) => Ok(solve_small(&shape, walls)),
        None => maze.general().1.trip(maze.start(), maze.goal()).expect(ON_BOARD).route(),
    }
}

#[inline]
fn start_of(shape: &Tiny) -> u128 {
    1 << ((shape.rows - 1) * shape.stride())
}

/// The cells within a king's step of these, and some off the board.
#[inline]
fn around(shape: &Tiny, cells: u128) -> u128 {
    let wide = cells | cells << 1 | cells >> 1;
    wide | wide << shape.stride() | wide >> shape.stride()
}

/// The runner's cells and the walls one second later.
#[inline]
fn second(shape: &Tiny, cells: u128, walls: u128) -> (u128, u128) {
    let fallen = walls << shape.stride() & shape.cells;
    (around(shape, cells) & shape.cells & !(walls | fallen), fallen)
}

fn solve_small(shape: &Tiny, mut walls: u128) -> Option<Solution<Pos, Offset>> {
    let (mut cells, mut at) = (start_of(shape), shape.cols() - 1);
    let mut layers = Vec::new();
    while cells >> at & 1 == 0 {
        let before = cells;
        (cells, walls) = second(shape, cells, walls);
        if cells == 0 {
            return None;
        }
        layers.reserve(16);
        layers.push(before);
    }
    let mut route = vec![shape.pos(at); layers.len() + 1];
    for (pos, layer) in route.iter_mut().zip(layers).rev() {
        at = (around(shape, 1 << at) & layer).trailing_zeros();
        *pos = shape.pos(at);
    }
    let seconds = route.len() as u64 - 1;
    Some(Solution::through(route, seconds, |&from, &to| to - from))
}
