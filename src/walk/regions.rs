//! Connected regions, by union-find over runs of open cells or, under other rules, over patches of them.

use super::ground::{Ground, Ways};
use crate::grid::{Coord, Grid, Pos, ones};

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
        if ground.ways != Ways::Other && ground.passable.is_none() {
            (0..open.rows()).for_each(|row| label_row(ground, row, &mut labels, &mut sets));
            // Each step across an edge, or its reverse, starts in the first row or column.
            let edges = (0..open.rows())
                .map(|row| Pos::at(row, 0))
                .chain((0..open.cols()).map(|col| Pos::at(0, col)));
            for from in edges.take_while(|_| ground.wraps).filter(|from| open.contains(from)) {
                ground.onward(from, |to, _| sets.join(labels[from], labels[to]));
            }
        } else {
            label_cells(ground, &mut labels, &mut sets);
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

/// Labels each run of open cells in a row, and joins it to those it touches in the row above.
fn label_row(ground: &Ground<'_>, row: usize, labels: &mut Grid<u32>, sets: &mut Sets) {
    let (open, cols) = (&ground.open, ground.open.cols());
    let word =
        |row: usize, strip: usize| if strip < open.strips() { open.strip(strip)[row] } else { 0 };
    let one_right =
        |row: usize, strip: usize| word(row, strip) << 1 | word(row, strip.wrapping_sub(1)) >> 63;
    let cells = labels.row_mut(row);
    let mut start = None;
    for strip in 0..=cols / 64 {
        for col in ones(word(row, strip) ^ one_right(row, strip)).map(|bit| strip * 64 + bit) {
            match start.take() {
                Some(start) => cells[start..col].fill(sets.add(col - start)),
                None => start = Some(col),
            }
        }
    }
    let Some(above) = row.checked_sub(1) else { return };
    let (upper, lower) = (labels.row(above), labels.row(row));
    for strip in 0..open.strips() {
        let (here, over) = (word(row, strip), word(above, strip));
        let (left, over_left) = (one_right(row, strip), one_right(above, strip));
        let columns = |touching: u64| ones(touching).map(move |bit| strip * 64 + bit);
        columns(here & over & !(left & over_left))
            .for_each(|col| sets.join(lower[col], upper[col]));
        if ground.joins_corners() {
            columns(here & over_left & !over & !left)
                .for_each(|col| sets.join(lower[col], upper[col - 1]));
            columns(left & over & !here & !over_left)
                .for_each(|col| sets.join(lower[col - 1], upper[col]));
        }
    }
}

/// Gives each open cell the label of an earlier one that a step links it to, either way, and joins the others.
fn label_cells(ground: &Ground<'_>, labels: &mut Grid<u32>, sets: &mut Sets) {
    let mut wrapped = Vec::new();
    for pos in ground.open.iter() {
        let mut label = 0;
        for &step in ground.steps() {
            let leads_back = (step.row, step.col) < (0, 0);
            let other = ground.shifted(pos, step, if leads_back { 1 } else { -1 });
            let Some(&known) = labels.get(other) else { continue };
            let (from, to) = if leads_back { (pos, other) } else { (other, pos) };
            if ground.wraps && other > pos {
                wrapped.push((from, step));
            } else if (known != 0) & (known != label) && ground.allows(from, step, to) {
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
    for (from, step) in wrapped.into_iter().filter(|(from, _)| ground.open.contains(from)) {
        ground.step(from, step).into_iter().for_each(|to| sets.join(labels[from], labels[to]));
    }
}
