//! Connected regions, by union-find over runs of linked cells or, under other steps, over patches of them.

use super::ground::{Ground, Ways};
use crate::grid::{Coord, Dir, Grid, Offset, Pos, ones};

/// The connected regions of a map. See [`Map::regions`](super::Map::regions).
#[derive(Clone, Debug)]
pub struct Regions {
    /// 0 for a closed cell, or else 1 plus its region.
    labels: Grid<u32>,
    sets: Sets,
}

/// Disjoint sets of cells.
#[derive(Clone, Debug, Default)]
struct Sets {
    parents: Vec<u32>,
    sizes: Vec<usize>,
}

impl Sets {
    /// Starts a set, and returns its label.
    fn add(&mut self, size: usize) -> u32 {
        self.parents.push(self.parents.len() as u32);
        self.sizes.push(size);
        self.parents.len() as u32
    }

    #[inline]
    fn root(&self, label: u32) -> usize {
        let mut set = label as usize - 1;
        while self.parents[set] as usize != set {
            set = self.parents[set] as usize;
        }
        set
    }

    #[inline]
    fn join(&mut self, a: u32, b: u32) {
        let (mut large, mut small) = (self.root(a), self.root(b));
        if large != small {
            if self.sizes[large] < self.sizes[small] {
                (large, small) = (small, large);
            }
            self.parents[small] = large as u32;
            self.sizes[large] += self.sizes[small];
        }
        self.parents[a as usize - 1] = large as u32;
    }
}

impl Regions {
    pub(super) fn new(ground: &Ground<'_>) -> Self {
        let (open, mut sets) = (&ground.open, Sets::default());
        let mut labels = Grid::new(open.rows(), open.cols(), 0);
        if ground.ways == Ways::Other {
            label_cells(ground, &mut labels, &mut sets);
        } else {
            let mut lefts = vec![0; open.strips()];
            for row in 0..open.rows() {
                label_row(ground, row, &mut lefts, &mut labels, &mut sets);
            }
        }
        if ground.wraps {
            join_across_edges(ground, &labels, &mut sets);
        }
        // Number the regions in reading order.
        let (mut regions, mut numbers) = (Sets::default(), vec![0; sets.parents.len() + 1]);
        for label in 1..numbers.len() {
            let root = sets.root(label as u32);
            if numbers[root + 1] == 0 {
                numbers[root + 1] = regions.add(sets.sizes[root]);
            }
            numbers[label] = numbers[root + 1];
        }
        labels.cells_mut().iter_mut().for_each(|label| *label = numbers[*label as usize]);
        Self { labels, sets: regions }
    }

    /// The number of regions.
    #[must_use]
    pub fn count(&self) -> usize {
        self.sets.sizes.len()
    }

    /// The region of a cell. Regions are numbered from 0 in reading order. `None` for a cell that is
    /// closed or off the map.
    #[must_use]
    pub fn of(&self, at: impl Coord) -> Option<usize> {
        self.labels.get(at).filter(|&&label| label != 0).map(|&label| self.sets.root(label))
    }

    /// The number of cells in each region.
    #[must_use]
    pub fn sizes(&self) -> &[usize] {
        &self.sets.sizes
    }

    /// Joins a newly opened cell of a plain map to its neighbours. Regions are never split again,
    /// so from then on they tell only which cells are surely apart.
    pub(super) fn open(&mut self, ground: &Ground<'_>, pos: Pos) {
        if self.labels[pos] == 0 {
            self.labels[pos] = self.sets.add(1);
        }
        ground.onward(pos, |to, _| self.sets.join(self.labels[pos], self.labels[to]));
    }

    /// `false` if no goal can be reached from any start.
    pub(super) fn may_join(&self, ground: &Ground<'_>, starts: &[Pos], goals: &[Pos]) -> bool {
        if let ([start], [goal]) = (starts, goals)
            && ground.open.contains(start)
        {
            return self.of(start) == self.of(goal);
        }
        if starts.iter().any(|start| !ground.open.contains(start) && goals.contains(start)) {
            return true;
        }
        let mut regions: Vec<_> = starts.iter().filter_map(|start| self.of(start)).collect();
        for &start in starts.iter().filter(|start| !ground.open.contains(*start)) {
            ground.onward(start, |to, _| regions.extend(self.of(to)));
        }
        regions.sort_unstable();
        goals
            .iter()
            .filter_map(|goal| self.of(goal))
            .any(|region| regions.binary_search(&region).is_ok())
    }
}

/// The cells of a strip's row that a step joins to the cell at `offset`, which is to the left or in the row
/// above, and no step across an edge.
#[inline(always)]
fn links(ground: &Ground<'_>, row: usize, strip: usize, offset: Offset) -> u64 {
    let open = &ground.open;
    let word =
        |row: usize, strip: usize| if strip < open.strips() { open.strip(strip)[row] } else { 0 };
    let shifted = |row: usize| match offset.col {
        ..0 => word(row, strip) << 1 | word(row, strip.wrapping_sub(1)) >> 63,
        0 => word(row, strip),
        1.. => word(row, strip) >> 1 | word(row, strip + 1) << 63,
    };
    let other = row.wrapping_add_signed(offset.row as isize);
    let mut links = word(row, strip) & shifted(other);
    if offset.row != 0 && offset.col != 0 {
        // On a plain map, a diagonal past an open cell joins nothing that straight steps do not.
        let sides = [shifted(row), word(other, strip)];
        links &= match (&ground.passable, ground.cuts_corners) {
            (None, true) => !sides[0] & !sides[1],
            (None, false) => 0,
            (Some(_), true) => !0,
            (Some(_), false) => sides[0] & sides[1],
        };
    }
    match &ground.passable {
        None => links,
        Some(passable) => passable.links(Pos::at(row, strip * 64), offset, links),
    }
}

/// Labels each run of linked cells in a row, and joins it to those it is linked to in the row above. `lefts`
/// holds that row's links to the left, and then this one's.
fn label_row(
    ground: &Ground<'_>,
    row: usize,
    lefts: &mut [u64],
    labels: &mut Grid<u32>,
    sets: &mut Sets,
) {
    for (strip, left_above) in lefts.iter_mut().enumerate() {
        let (here, left) =
            (ground.open.strip(strip)[row], links(ground, row, strip, Dir::Left.into()));
        let (first, cells) = (strip * 64, labels.row_mut(row));
        // A run that goes on from the last strip is labelled anew, and joined to it.
        let ends = ones(here & !(left >> 1)).map(|bit| first + bit + 1);
        for (start, end) in ones(here & !(left & !1)).map(|bit| first + bit).zip(ends) {
            cells[start..end].fill(sets.add(end - start));
        }
        if left & 1 == 1 {
            sets.join(cells[first], cells[first - 1]);
        }
        let left_above = std::mem::replace(left_above, left);
        let Some(above) = row.checked_sub(1) else { continue };
        let (upper, lower) = (labels.row(above), labels.row(row));
        let mut join = |linked: u64, by: isize| {
            for col in ones(linked).map(|bit| first + bit) {
                sets.join(lower[col], upper[col.wrapping_add_signed(by)]);
            }
        };
        let up = links(ground, row, strip, Dir::Up.into());
        join(up & !(up << 1 & left & left_above), 0);
        if ground.ways == Ways::Eight {
            join(links(ground, row, strip, Offset::new(-1, -1)), -1);
            join(links(ground, row, strip, Offset::new(-1, 1)), 1);
        }
    }
}

/// Gives each open cell the label of an earlier one that a step links it to, either way, and joins the others.
fn label_cells(ground: &Ground<'_>, labels: &mut Grid<u32>, sets: &mut Sets) {
    for pos in ground.open.iter() {
        let mut label = 0;
        for &step in ground.steps() {
            let leads_back = (step.row, step.col) < (0, 0);
            let other = ground.shifted(pos, step, if leads_back { 1 } else { -1 });
            let Some(&known) = labels.get(other) else { continue };
            let (from, to) = if leads_back { (pos, other) } else { (other, pos) };
            if (known != 0) & (known != label) && ground.allows(from, step, to) {
                if label != 0 {
                    sets.join(label, known);
                }
                label = known;
            }
        }
        if label == 0 {
            label = sets.add(0);
        }
        let root = sets.root(label);
        (labels[pos], sets.sizes[root]) = (root as u32 + 1, sets.sizes[root] + 1);
    }
}

/// Joins the ends of each step that crosses an edge of a map that wraps.
fn join_across_edges(ground: &Ground<'_>, labels: &Grid<u32>, sets: &mut Sets) {
    let (rows, cols, reach) = (labels.rows(), labels.cols(), ground.reach() as usize);
    for row in 0..rows {
        // The middle of a row is out of reach of the edges, unless the row is near one.
        let margin = if row < reach || rows - row <= reach { cols } else { reach.min(cols) };
        let near = (0..margin).chain(margin.max(cols - margin)..cols);
        for from in near.map(|col| Pos::at(row, col)).filter(|from| ground.open.contains(from)) {
            ground.onward(from, |to, _| sets.join(labels[from], labels[to]));
        }
    }
}
