//! Ricochet Robots: a robot slides until it is blocked, and robot 1 must stop on the target.

use anyhow::{Context, Result, bail, ensure};
use gridseek::{Dir, Grid, Legend, Pos, State};

pub struct Floor {
    cells: Grid<char>,
    robots: usize,
}

/// Robot 1, then the others sorted, because they are all alike. Those not in play are off the floor.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Robots([Pos; 4]);

impl State<Floor> for Robots {
    type Move = (usize, Dir);

    fn moves(&self, floor: &Floor) -> impl IntoIterator<Item = (usize, Dir)> {
        (0..floor.robots).flat_map(|robot| Dir::ALL.map(|dir| (robot, dir)))
    }

    fn apply(&self, floor: &Floor, (robot, dir): (usize, Dir)) -> Option<Self> {
        let mut robots = self.0;
        robots[robot] = floor
            .cells
            .ray(robots[robot], dir)
            .take_while(|pos| floor.cells[pos] != 'W' && !self.0.contains(pos))
            .last()?;
        robots[1..floor.robots].sort_unstable();
        Some(Self(robots))
    }

    fn is_goal(&self, floor: &Floor) -> bool {
        floor.cells[self.0[0]] == 'X'
    }
}

/// Reads `robots width height limit` and then the rows. Returns the limit too.
pub fn parse(text: &str) -> Result<(Floor, Robots, u64)> {
    let text = text.trim_start_matches('\u{feff}');
    let heading = text
        .split(['\r', '\n'])
        .find(|line| !line.trim().is_empty())
        .context("the input is empty")?;
    let numbers: Option<Vec<u64>> =
        heading.split_whitespace().map(|word| word.parse().ok()).collect();
    let Some(&[count @ 1..=4, width, height, limit]) = numbers.as_deref() else {
        bail!("the first line must be four numbers: robots (1 to 4), width, height and limit");
    };
    let (symbols, robots) = (&".WX1234"[..3 + count as usize], count as usize);
    let legend = symbols[3..]
        .chars()
        .fold(Legend::new("this floor", symbols), |legend, robot| legend.one(robot, "robot"));
    let cells = legend.some('X', "target").read(&text.replacen(heading, "", 1))?;
    let found = (cells.cols() as u64, cells.rows() as u64);
    ensure!(
        found == (width, height),
        "the first line says {width} wide and {height} high, but the floor is {} by {}",
        found.0,
        found.1
    );
    let mut start =
        ['1', '2', '3', '4'].map(|robot| cells.find(&robot).unwrap_or(Pos::new(-1, -1)));
    start[1..robots].sort_unstable();
    Ok((Floor { cells, robots }, Robots(start), limit))
}
