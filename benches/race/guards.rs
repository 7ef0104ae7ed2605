//! Moving obstacles other than blizzards, against a hand-written search with a bit for each cell and tick.

use fastrand::Rng;
use gridseek::hazards::Hazards;
use gridseek::{Cycle, Dir, Grid, Offset, Pos};

use crate::maps::{self, several};
use crate::table::{Table, total};

/// Every guard's beat divides this.
const PERIOD: u64 = 12;

struct Level {
    walls: Grid<u8>,
    beats: Vec<Vec<Pos>>,
    /// A bit for each tick at which a cell is blocked.
    schedule: Grid<u16>,
}

impl Level {
    /// A guard for each hundred cells, who goes to and fro in a line, through walls too.
    fn new(rng: &mut Rng, walls: Grid<u8>) -> Self {
        let beat = |_| {
            let post = maps::random_pos(rng, walls.rows() - 16) + Offset::new(8, 8);
            let (dir, reach) = (Dir::ALL[rng.usize(..4)], [2, 3, 6][rng.usize(..3)]);
            (0..2 * reach).map(|tick: i32| post + dir * (tick - reach).abs()).collect()
        };
        let beats: Vec<Vec<Pos>> = (0..walls.cells().len() / 100).map(beat).collect();
        let mut schedule = walls.map(|&cell| if cell == b'#' { u16::MAX } else { 0 });
        for beat in &beats {
            (0..PERIOD)
                .zip(beat.iter().cycle())
                .for_each(|(tick, &pos)| schedule[pos] |= 1 << tick);
        }
        Self { walls, beats, schedule }
    }

    fn board(&self) -> Hazards<'_> {
        Hazards::new(self.walls.mask(|&cell| cell == b'#')).swapping(true)
    }

    fn guarded(&self) -> Hazards<'_> {
        self.beats
            .iter()
            .fold(self.board(), |board, beat| board.patrol(beat.iter().copied()).unwrap())
    }

    fn scheduled(&self) -> Hazards<'_> {
        self.board()
            .blocked_when(Cycle::every(PERIOD), |pos, tick| self.schedule[pos] >> tick & 1 == 1)
    }

    /// The ticks from the top left to the bottom right, layer by layer. A visited cell becomes blocked.
    fn by_hand<const N: usize>(&self, steps: [Offset; N]) -> Option<u64> {
        let width = self.walls.cols() + 4;
        let mut blocked = vec![u16::MAX; width * (self.walls.rows() + 4)];
        for (row, cells) in self.schedule.iter_rows().enumerate() {
            blocked[(row + 2) * width + 2..][..cells.len()].copy_from_slice(cells);
        }
        let strides = steps.map(|step| step.row as isize * width as isize + step.col as isize);
        let (mut now, mut next, mut tick) = (vec![2 * width + 2], Vec::new(), 0);
        while !now.is_empty() {
            let bit = 1 << ((tick + 1) % PERIOD);
            for at in now.drain(..) {
                if at == blocked.len() - 2 * width - 3 {
                    return Some(tick);
                }
                for to in strides.map(|stride| at.wrapping_add_signed(stride)) {
                    if blocked[to] & bit == 0 {
                        blocked[to] |= bit;
                        next.push(to);
                    }
                }
            }
            (now, next, tick) = (next, now, tick + 1);
        }
        None
    }
}

fn race_one<const N: usize>(
    table: &mut Table,
    name: &str,
    levels: &[Level],
    hazards: fn(&Level) -> Hazards<'_>,
    steps: [Offset; N],
) {
    let ours = |level: &Level| {
        let (hazards, walls) = (hazards(level).steps(steps), &level.walls);
        hazards.trip(walls.top_left(), walls.bottom_right()).unwrap().time().unwrap()
    };
    table.race(
        format!("`hazards` {name} {}²", levels[0].walls.rows()),
        levels.len(),
        &mut || total(levels, ours),
        &mut [("hand-written", &mut || total(levels, |level| level.by_hand(steps)))],
    );
}

fn or_wait<const N: usize>(steps: &[Offset]) -> [Offset; N] {
    std::array::from_fn(|at| steps.get(at).copied().unwrap_or(Offset::STAY))
}

pub fn race(table: &mut Table) {
    let levels = |side, walls: fn(&mut Rng, usize) -> Grid<u8>| {
        several(side, 120_000, |rng| {
            let walls = walls(rng, side);
            Level::new(rng, walls)
        })
    };
    let (straight, knight) = (or_wait::<5>(&Offset::ORTHOGONAL), or_wait::<9>(&Offset::KNIGHT));
    let open = levels(200, |rng, side| maps::scattered(rng, side, 15));
    race_one(table, "patrols", &open, Level::guarded, straight);
    race_one(table, "patrols, knight's steps", &open, Level::guarded, knight);
    race_one(table, "`blocked_when`", &open, Level::scheduled, straight);
    let mazes = levels(201, |rng, side| maps::maze(rng, side, 1));
    race_one(table, "patrols in a maze", &mazes, Level::guarded, straight);
    race_one(table, "`blocked_when` in a maze", &mazes, Level::scheduled, straight);
    table.mean("other hazards", &[1.0]);
}
