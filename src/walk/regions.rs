//! Connected regions, by union-find over runs of linked cells or, under other steps, over patches of them.

use std::hint::select_unpredictable;

use super::ground::{Ground, Ways};
use crate::grid::{Coord, Dir, Grid, Offset, Pos, ones};

/// A run of up to this many cells is labelled without a loop.
const SHORT: usize = 8;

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

    /// Nearly every set is within two steps of its root, and those take no branch.
    #[inline(always)]
    fn root(&self, label: u32) -> usize {
        let mut set = self.parents[self.parents[label as usize - 1] as usize] as usize;
        while self.parents[set] as usize != set {
            set = self.parents[set] as usize;
        }
        set
    }

    #[inline(always)]
    fn join(&mut self, a: u32, b: u32) {
        let roots = (self.root(a), self.root(b));
        let is_second_larger = self.sizes[roots.0] <= self.sizes[roots.1];
        let large = select_unpredictable(is_second_larger, roots.1, roots.0);
        let small = large ^ roots.0 ^ roots.1;
        self.sizes[large] += select_unpredictable(large == small, 0, self.sizes[small]);
        for set in [small, a as usize - 1] {
            self.parents[set] = large as u32;
        }
    }

    /// The joined sets in the order of their first members, and for each label the new one.
    fn in_order(&self) -> (Self, Vec<u32>) {
        let (mut numbers, mut roots, mut count) =
            (vec![0; self.parents.len() + 1], vec![0; self.parents.len() + 1], 0);
        for label in 1..numbers.len() {
            let root = self.root(label as u32);
            let is_new = numbers[root + 1] == 0;
            roots[count as usize] = root as u32;
            count += u32::from(is_new);
            let number = select_unpredictable(is_new, count, numbers[root + 1]);
            (numbers[root + 1], numbers[label]) = (number, number);
        }
        let sizes = roots[..count as usize].iter().map(|&root| self.sizes[root as usize]).collect();
        (Self { parents: (0..count).collect(), sizes }, numbers)
    }

    /// Joins the `linked` cells of a row to those `by` columns on in another.
    #[inline(never)]
    fn join_rows(&mut self, own: &[u32], other: &[u32], linked: &[u64], by: isize) {
        for (strip, &linked) in linked.iter().enumerate() {
            for col in ones(linked).map(|bit| 64 * strip + bit) {
                self.join(own[col], other[col.wrapping_add_signed(by)]);
            }
        }
    }
}

impl Regions {
    pub(super) fn new(ground: &Ground<'_>) -> Self {
        let (open, mut sets) = (&ground.open, Sets::default());
        let mut labels = Grid::new(open.rows(), open.cols(), 0);
        if ground.ways == Ways::Other {
            label_cells(ground, &mut labels, &mut sets);
        } else {
            let [left, left_above, up, spare] = std::array::repeat(vec![0; open.strips()]);
            let mut links = Links { left, left_above, up, spare };
            for row in 0..open.rows() {
                label_row(ground, row, &mut links, &mut labels, &mut sets);
            }
        }
        if ground.wraps {
            join_across_edges(ground, &labels, &mut sets);
        }
        let (regions, numbers) = sets.in_order();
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

/// The cells of a row that steps join to their neighbours, a word for each strip.
struct Links {
    left: Vec<u64>,
    left_above: Vec<u64>,
    /// To the row above.
    up: Vec<u64>,
    spare: Vec<u64>,
}

/// Sets the cells of a row that a step joins to the cell at `offset`, one way or the other. That is to the left
/// or in the row above, and no step across an edge.
#[inline(always)]
fn find_links(
    ground: &Ground<'_>,
    (row, offset): (usize, Offset),
    links: &mut [u64],
    back: &mut Vec<u64>,
) {
    ground.open_pairs(row, offset, links);
    for (strip, links) in links.iter_mut().enumerate().filter(|_| offset.row * offset.col != 0) {
        // On a plain map, a diagonal past an open cell joins nothing that straight steps do not.
        let sides = [Offset::new(0, offset.col), Offset::new(offset.row, 0)];
        let sides = sides.map(|side| ground.open_at(row, strip, side));
        *links &= match (&ground.passable, ground.cuts_corners) {
            (None, true) => !sides[0] & !sides[1],
            (None, false) => 0,
            (Some(_), true) => !0,
            (Some(_), false) => sides[0] & sides[1],
        };
    }
    if ground.passable.is_some() {
        links.clone_into(back);
        ground.sift(row, offset, false, links);
        ground.sift(row, offset, true, back);
        links.iter_mut().zip(back).for_each(|(links, back)| *links |= *back);
    }
}

/// Labels each run of linked cells in a row, and joins it to those it is linked to in the row above.
fn label_row(
    ground: &Ground<'_>,
    row: usize,
    links: &mut Links,
    labels: &mut Grid<u32>,
    sets: &mut Sets,
) {
    let Links { left, left_above, up, spare } = links;
    std::mem::swap(left, left_above);
    find_links(ground, (row, Dir::Left.into()), left, spare);
    for (strip, (&left, cells)) in left.iter().zip(labels.row_mut(row).chunks_mut(64)).enumerate() {
        label_runs(ground.open.strip(strip)[row], left, cells, sets);
    }
    let (upper, lower) = (labels.row(row.saturating_sub(1)), labels.row(row));
    // A run that goes on from the last strip has been labelled anew.
    for (strip, _) in left.iter().enumerate().filter(|(_, left)| *left & 1 == 1) {
        sets.join(lower[64 * strip], lower[64 * strip - 1]);
    }
    find_links(ground, (row, Dir::Up.into()), up, spare);
    for ((up, left), left_above) in up.iter_mut().zip(&*left).zip(&*left_above) {
        *up &= !(*up << 1 & left & left_above);
    }
    sets.join_rows(lower, upper, up, 0);
    for by in [-1, 1].into_iter().filter(|_| ground.ways == Ways::Eight) {
        find_links(ground, (row, Offset::new(-1, by)), up, spare);
        sets.join_rows(lower, upper, up, by as isize);
    }
}

/// Starts a set for each run of `open` cells in a strip's row, which are linked to the `left`.
#[inline(always)]
fn label_runs(open: u64, left: u64, cells: &mut [u32], sets: &mut Sets) {
    // Most runs are short. Each writes a fixed number of labels and then of zeros, which later runs replace.
    let mut labels = [0; 64 + SHORT];
    for (start, last) in ones(open & !(left & !1)).zip(ones(open & !(left >> 1))) {
        let label = sets.add(last + 1 - start);
        labels[start..][..SHORT].fill(label);
        if last - start >= SHORT {
            labels[start..=last].fill(label);
        }
        labels[last + 1..][..SHORT].fill(0);
    }
    cells.copy_from_slice(&labels[..cells.len()]);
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
