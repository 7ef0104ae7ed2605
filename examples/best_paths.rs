//! A maze in which turning is dear: the least cost, and the cells on any best path.

mod common;

use gridseek::{BitGrid, Dir, Grid, Legend, Move, Pos, Search, Slot, State};

const ABOUT: &str = "Reads a maze with S and E. Facing right at S, a step costs 1 and a quarter turn 1000. Prints the \
    least cost and then the number of cells on any best path, or -1.";
const MAZE: &str = "#######\n#....E#\n#.#.#.#\n#.....#\n#.###.#\n#S....#\n#######";

struct Maze(Grid<char>);

#[derive(Clone, Copy)]
enum Action {
    Step,
    Left,
    Right,
}

impl Move for Action {
    fn cost(&self) -> u64 {
        if matches!(self, Self::Step) { 1 } else { 1000 }
    }
}

impl State<Maze> for (Pos, Dir) {
    type Move = Action;

    fn moves(&self, _: &Maze) -> impl IntoIterator<Item = Action> {
        [Action::Step, Action::Left, Action::Right]
    }

    fn apply(&self, maze: &Maze, action: Action) -> Option<Self> {
        let &(pos, facing) = self;
        match action {
            Action::Step => (*maze.0.get(pos + facing)? != '#').then_some((pos + facing, facing)),
            Action::Left => Some((pos, facing.turn_left())),
            Action::Right => Some((pos, facing.turn_right())),
        }
    }

    fn is_goal(&self, maze: &Maze) -> bool {
        maze.0[self.0] == 'E'
    }

    fn slot(&self, maze: &Maze) -> Option<Slot> {
        Some(maze.0.slot(self.0).and(self.1 as usize, 4))
    }
}

fn main() -> std::process::ExitCode {
    common::run_on_input(ABOUT, MAZE, |text, out| {
        let maze =
            Maze(Legend::new("a maze", "#.SE").one('S', "start").some('E', "end").read(text)?);
        let starts = maze.0.find_all(&'S').map(|pos| (pos, Dir::Right));
        let Some(best) = Search::from_any(&maze, starts).best_solutions()? else {
            return Ok(writeln!(out, "-1")?);
        };
        let mut cells = BitGrid::new(maze.0.rows(), maze.0.cols());
        cells.extend(best.states().map(|&(pos, _)| pos));
        Ok(writeln!(out, "{}\n{}", best.cost(), cells.len())?)
    })
}
