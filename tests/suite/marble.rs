//! Marble escape against a simulation that rolls a cell at a time.

use std::assert_matches;
use std::collections::HashSet;

use gridseek::puzzles::marble::{self, Board, Tilt};
use gridseek::{Bfs, Dir, Grid, Pos, Search};

use crate::{for_seeds, random_size};

type Marbles = [Option<Pos>; 2];

fn tilted(grid: &Grid<char>, mut marbles: Marbles, dir: Dir) -> Marbles {
    loop {
        let before = marbles;
        for i in 0..2 {
            let free = |to: &Pos| {
                grid.get(to).is_some_and(|&cell| cell != '#') && Some(*to) != marbles[1 - i]
            };
            if let Some(to) = marbles[i].map(|pos| pos + dir).filter(free) {
                marbles[i] = (grid[to] != 'O').then_some(to);
            }
        }
        if marbles == before {
            return marbles;
        }
    }
}

fn fewest_tilts(grid: &Grid<char>) -> Option<usize> {
    let mut layer = vec![[grid.find(&'R'), grid.find(&'B')]];
    let (mut seen, mut tilts) = (HashSet::new(), 0);
    while !layer.is_empty() {
        if layer.iter().any(|marbles| marbles[0].is_none()) {
            return Some(tilts);
        }
        let next = layer.iter().flat_map(|&marbles| Dir::ALL.map(|dir| tilted(grid, marbles, dir)));
        (layer, tilts) = (
            next.filter(|marbles| marbles[1].is_some() && seen.insert(*marbles)).collect(),
            tilts + 1,
        );
    }
    None
}

/// Checks every solver on a board, and returns the fewest tilts.
fn check(text: &str) -> Option<usize> {
    let (grid, board): (Grid<char>, Board) = (text.parse().unwrap(), text.parse().unwrap());
    assert_eq!(board.to_string(), grid.to_string());
    let (fewest, search) = (fewest_tilts(&grid), || Search::new(&board, board.start()));
    for outcome in [
        marble::solve(&board),
        search().bfs(),
        search().dfs(),
        search().astar(),
        search().still().layered(),
    ] {
        let solution = outcome.unwrap();
        assert_eq!(solution.as_ref().map(|solution| solution.len()), fewest, "{text}");
        let Some(solution) = solution else { continue };
        let end =
            solution.moves().iter().fold([grid.find(&'R'), grid.find(&'B')], |marbles, tilt| {
                tilted(&grid, marbles, tilt.dir())
            });
        assert_matches!(end, [None, Some(_)]);
        assert_eq!(search().replay(solution.moves()), Ok(solution));
    }
    for limit in [0, 1, 3, 10] {
        for outcome in [marble::solve_within(&board, limit), search().within_moves(limit).dfs()] {
            assert_eq!(
                outcome.unwrap().map(|solution| solution.len()),
                fewest.filter(|&fewest| fewest as u64 <= limit)
            );
        }
    }
    fewest
}

#[test]
fn random_boards_agree_with_the_simulation() {
    for_seeds(5000, |rng| {
        let ((rows, cols), walls) = (random_size(rng), rng.u8(..40));
        let mut grid = Grid::from_fn(rows, cols, |_| if rng.u8(..100) < walls { '#' } else { '.' });
        let pieces = &['R', 'B', 'O', 'O'][..3 + usize::from(rng.u8(..5) == 0)];
        let Some(cells) = grid.cells_mut().get_mut(..pieces.len()) else { return };
        cells.copy_from_slice(pieces);
        rng.shuffle(grid.cells_mut());
        check(&grid.pad(rng.usize(..2), '#').unwrap().to_string());
    });
}

#[test]
fn exactly_ten_tilts_are_enough_and_eleven_are_not() {
    let stairs = |first_row: &str| {
        format!("{first_row}\n..#####\n#..####\n##..###\n###..##\n####..#\nB####O#")
    };
    assert_eq!(check(&stairs("R######")), Some(11));
    assert_eq!(check(&stairs("#######").replacen("..#", "R.#", 1)), Some(10));
}

#[test]
fn blue_following_red_in_loses() {
    assert_eq!(check("ORB"), None);
    assert_eq!(check("O.R.B."), None);
}

#[test]
fn a_tilt_that_moves_only_blue_counts() {
    let text = "O.RB\n###.";
    assert_eq!(check(text), Some(2));
    assert_eq!(
        marble::solve(&text.parse().unwrap()).unwrap().unwrap().moves(),
        [Tilt::Down, Tilt::Left]
    );
}

#[test]
fn red_may_have_to_revisit_a_cell() {
    let text = "#BO#\n..#.\n.R..";
    let solution = marble::solve(&text.parse().unwrap()).unwrap().unwrap();
    assert_eq!(check(text), Some(solution.len()));
    let mut cells: Vec<Pos> = solution.states().iter().map(|marbles| marbles.red).collect();
    cells.dedup();
    assert!(cells.iter().collect::<HashSet<_>>().len() < cells.len());
}

#[test]
fn a_large_board_takes_memory_only_for_the_states_reached() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut grid = Grid::from_fn(1000, 1000, |_| if rng.u8(..100) < 20 { '#' } else { '.' });
    (grid[(0, 0)], grid[(500, 500)], grid[(999, 999)]) = ('O', 'R', 'B');
    let board: Board = grid.to_string().parse().unwrap();
    let mut run = Search::new(&board, board.start()).within_moves(14).run(Bfs::new());
    assert_eq!(run.solve(), Ok(None));
    assert!(run.stats().memory < 10_000 + 200 * run.stats().states);
}
