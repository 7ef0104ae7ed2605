//! A walled valley whose blizzards wrap round inside the walls.

use anyhow::{Context, Result, ensure};
use gridseek::hazards::{Drift, Hazards};
use gridseek::{Dir, Grid, Pos};

/// The valley's hazards, the gap in its top wall and the gap in its bottom wall.
pub fn valley(grid: &Grid<char>) -> Result<(Hazards<'static>, Pos, Pos)> {
    ensure!(
        grid.rows() > 2 && grid.cols() > 2,
        "a valley needs at least one cell inside its walls"
    );
    let gap = |row: usize| {
        grid.row(row)
            .iter()
            .position(|&cell| cell == '.')
            .map(|col| Pos::new(row as i32, col as i32))
    };
    let entrance = gap(0).context("the top wall has no gap")?;
    let exit = gap(grid.rows() - 1).context("the bottom wall has no gap")?;
    let (top, bottom, last) = (grid.row(0).iter(), grid.row(grid.rows() - 1), grid.cols() - 1);
    let gaps = top
        .chain(bottom)
        .chain(grid.col(0))
        .chain(grid.col(last))
        .filter(|&&cell| cell != '#')
        .count();
    ensure!(
        gaps == 2,
        "the valley must be walled all round, but for one gap at the top and one at the bottom"
    );

    let corner = Pos::new(1, 1);
    let inside = grid.crop(corner, grid.rows() - 2, grid.cols() - 2)?;
    let mut hazards = Hazards::new(grid.mask(|&cell| cell == '#'));
    for (arrow, dir) in ['^', '>', 'v', '<'].into_iter().zip(Dir::ALL) {
        hazards =
            hazards.drift(Drift::wrapping(inside.mask(|&cell| cell == arrow), dir).at(corner));
    }
    Ok((hazards, entrance, exit))
}
