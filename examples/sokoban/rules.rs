//! Sokoban: push every box onto a target.

use anyhow::{Result, bail, ensure};
use gridseek::{BitGrid, Dir, Grid, Pos, State};

pub struct Warehouse {
    floor: BitGrid,
    targets: BitGrid,
    /// The cells from which a box on its own could still be pushed to a target.
    live: BitGrid,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Position {
    player: Pos,
    /// Sorted, because the boxes are all alike.
    boxes: Vec<Pos>,
}

impl State<Warehouse> for Position {
    type Move = Dir;

    fn moves(&self, _: &Warehouse) -> impl IntoIterator<Item = Dir> {
        Dir::ALL
    }

    fn apply(&self, warehouse: &Warehouse, dir: Dir) -> Option<Self> {
        let (player, beyond) = (self.player + dir, self.player + dir * 2);
        let pushed = self.boxes.iter().position(|&pos| pos == player);
        if !warehouse.floor.contains(player)
            || pushed.is_some()
                && (!warehouse.live.contains(beyond) || self.boxes.contains(&beyond))
        {
            return None;
        }
        let mut boxes = self.boxes.clone();
        if let Some(pushed) = pushed {
            boxes[pushed] = beyond;
            boxes.sort_unstable();
        }
        Some(Self { player, boxes })
    }

    fn is_goal(&self, warehouse: &Warehouse) -> bool {
        self.boxes.iter().all(|pos| warehouse.targets.contains(pos))
    }
}

/// Reads one level in XSB text. Lines that start with `;` are comments.
pub fn parse(text: &str) -> Result<(Warehouse, Position)> {
    let mut grid = Grid::parse_padded(text, ' ')?;
    let blank_lines =
        text.trim_start_matches('\u{feff}').lines().take_while(|line| line.is_empty()).count();
    for row in 0..grid.rows() {
        let cells = grid.row_mut(row);
        if cells.iter().find(|cell| !cell.is_whitespace()) == Some(&';') {
            cells.fill(' ');
        }
        if let Some(col) = cells.iter().position(|&cell| !"#@+$*. -_\u{a0}".contains(cell)) {
            bail!(
                "line {}, column {}: unexpected {:?}; a level holds only # @ + $ * . and spaces",
                blank_lines + row + 1,
                col + 1,
                cells[col]
            );
        }
    }
    let cells = |symbols: &str| grid.mask(|&cell| symbols.contains(cell));
    let (players, boxes, targets, floor) = (cells("@+"), cells("$*"), cells(".+*"), !cells("#"));
    let Some(player) = players.iter().next().filter(|_| players.len() == 1) else {
        bail!("found {} players, expected one", players.len())
    };
    ensure!(
        boxes.len() == targets.len(),
        "found {} boxes but {} targets",
        boxes.len(),
        targets.len()
    );

    let (mut live, mut pending): (_, Vec<Pos>) = (targets.clone(), targets.iter().collect());
    while let Some(pos) = pending.pop() {
        let pulls = Dir::ALL
            .into_iter()
            .filter(|&dir| floor.contains(pos + dir) && floor.contains(pos + dir * 2));
        pending.extend(pulls.map(|dir| pos + dir).filter(|from| live.insert(from)));
    }
    Ok((Warehouse { floor, targets, live }, Position { player, boxes: boxes.iter().collect() }))
}
