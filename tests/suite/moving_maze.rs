//! The moving maze against a simulation that goes a cell at a time.

use std::collections::BTreeSet;

use gridseek::puzzles::moving_maze::{self, Maze};
use gridseek::{Dir, Grid, Offset, Pos, Search};

use crate::{for_seeds, random_size};

fn may_step(grid: &Grid<char>, to: Pos, second: usize) -> bool {
    let is_wall = |second: usize| grid.get(to + Dir::Up * second as i32) == Some(&'#');
    grid.contains(to) && !is_wall(second) && !is_wall(second + 1)
}

fn earliest(grid: &Grid<char>) -> Option<usize> {
    let mut cells = BTreeSet::from([grid.bottom_left()]);
    for second in 0..2 * grid.rows() + grid.cols() {
        if cells.contains(&grid.top_right()) {
            return Some(second);
        }
        cells = cells
            .iter()
            .flat_map(|&pos| grid.neighbours8(pos).chain([pos]))
            .filter(|&to| may_step(grid, to, second))
            .collect();
    }
    None
}

/// Checks every solver on a maze, and returns the tuned solver's steps.
fn check(text: &str) -> Option<Vec<Offset>> {
    let (grid, maze): (Grid<char>, Maze) = (text.parse().unwrap(), text.parse().unwrap());
    assert_eq!(maze.to_string(), grid.to_string());
    let (earliest, search) = (earliest(&grid), || Search::new(&maze, maze.start()));
    assert_eq!(moving_maze::can_escape(&maze), earliest.is_some(), "{text}");
    let timed = [search().timed().bfs(), search().timed().dfs(), search().timed().astar()];
    let timed =
        timed.map(|outcome| outcome.unwrap().map(|solution| solution.map(|timed| timed.state)));
    let tuned = moving_maze::solve(&maze).unwrap();
    for solution in timed.into_iter().chain([search().layered().unwrap(), tuned.clone()]) {
        assert_eq!(solution.as_ref().map(|solution| solution.len()), earliest, "{text}");
        let Some(solution) = solution else { continue };
        assert!(
            solution.states()[1..]
                .iter()
                .enumerate()
                .all(|(second, &to)| may_step(&grid, to, second))
        );
        assert_eq!(
            search().timed().replay(solution.moves()).unwrap().map(|timed| timed.state),
            solution
        );
    }
    tuned.map(|solution| solution.into_parts().1)
}

#[test]
fn random_mazes_agree_with_the_simulation() {
    for_seeds(2500, |rng| {
        let ((rows, cols), walls) = (random_size(rng), rng.u8(..45));
        let mut grid = Grid::from_fn(rows, cols, |_| if rng.u8(..100) < walls { '#' } else { '.' });
        grid[(rows - 1, 0)] = '.';
        check(&grid.to_string());
    });
}

#[test]
fn one_cell_is_escaped_at_once() {
    assert_eq!(check("."), Some(vec![]));
}

#[test]
fn a_wall_on_the_goal_must_be_waited_out() {
    assert_eq!(check(".#").unwrap(), [Offset::STAY, Offset::new(0, 1)]);
}

#[test]
fn the_runner_may_have_to_step_back() {
    let steps = check(".##\n..#\n#..\n...\n.#.").unwrap();
    assert!(steps.iter().any(|step| step.col < 0), "{steps:?}");
}

#[test]
fn a_full_row_of_walls_cannot_be_passed_even_from_the_top() {
    assert_eq!(check(&("########\n".to_string() + &"........\n".repeat(7))), None);
}

#[test]
fn a_large_maze_is_traced_through_layers_made_again() {
    let mut rng = fastrand::Rng::with_seed(5);
    let grid =
        Grid::from_fn(400, 500, |pos| if rng.u8(..100) < 15 && pos.row < 395 { '#' } else { '.' });
    let maze: Maze = grid.to_string().parse().unwrap();
    let solution = moving_maze::solve(&maze).unwrap().unwrap();
    let search = || Search::new(&maze, maze.start()).timed();
    assert!(search().replay(solution.moves()).is_ok());
    assert_eq!(
        search().lower_bound(|at| at.state.chebyshev(maze.goal())).astar().unwrap().unwrap().len(),
        solution.len()
    );
}

#[test]
fn a_maze_beyond_the_limit_is_refused() {
    let error = ".\n".repeat(131_073).parse::<Maze>().unwrap_err();
    assert!(error.to_string().contains("too large"), "{error}");
}
