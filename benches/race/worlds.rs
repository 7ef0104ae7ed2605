//! Users' puzzles written the obvious way, and `pathfinding` run on the very same rules.

use arrayvec::ArrayVec;
use gridseek::{Cycle, Dir, Grid, Offset, Pos, Slot, State, Timeline};

use crate::maps::is_open;

/// The successors, gathered without an allocation, for states that are dear to copy or whose moves
/// borrow them.
#[inline(always)]
pub fn gathered<W, S: State<W>, const N: usize>(world: &W, state: &S) -> ArrayVec<(S, u64), N> {
    let mut all = ArrayVec::new();
    state.moves(world).into_iter().for_each(|mv| {
        if let Some(next) = state.apply(world, mv.clone()) {
            let cost = state.step_cost(world, &mv, &next);
            all.push((next, cost));
        }
    });
    all
}

/// The successors by a short list of moves, made as they are asked for. This is how `pathfinding`
/// runs fastest on small states.
#[inline(always)]
pub fn lazily<'w, W, S: State<W> + Copy, const N: usize>(
    world: &'w W,
    &state: &S,
) -> impl Iterator<Item = (S, u64)> + use<'w, W, S, N> {
    let mut listed = state.moves(world).into_iter();
    let moves: [S::Move; N] = std::array::from_fn(|_| listed.next().unwrap());
    moves.into_iter().filter_map(move |mv| {
        state.apply(world, mv.clone()).map(|next| (next, state.step_cost(world, &mv, &next)))
    })
}

pub fn peer_bfs<W, S: State<W>, I: IntoIterator<Item = (S, u64)>>(
    world: &W,
    start: &S,
    onward: impl Fn(&S) -> I,
) -> Option<u64> {
    let route = pathfinding::prelude::bfs(
        start,
        |state| onward(state).into_iter().map(|step| step.0),
        |state| state.is_goal(world),
    );
    Some(route?.len() as u64 - 1)
}

/// A*, or Dijkstra's algorithm where the start has no bound.
pub fn peer_astar<W, S: State<W>, I: IntoIterator<Item = (S, u64)>>(
    world: &W,
    start: &S,
    onward: impl Fn(&S) -> I,
) -> Option<u64> {
    let is_goal = |state: &S| state.is_goal(world);
    let found = match start.lower_bound(world) {
        0 => pathfinding::prelude::dijkstra(start, onward, is_goal),
        _ => pathfinding::prelude::astar(start, onward, |state| state.lower_bound(world), is_goal),
    };
    Some(found?.1)
}

/// Walls and a goal.
pub struct Terrain<'a>(pub &'a Grid<u8>, pub Pos);

impl State<Terrain<'_>> for Pos {
    type Move = Dir;

    fn moves(&self, _: &Terrain<'_>) -> impl IntoIterator<Item = Dir> {
        Dir::ALL
    }

    fn apply(&self, terrain: &Terrain<'_>, dir: Dir) -> Option<Pos> {
        is_open(terrain.0, *self + dir).then_some(*self + dir)
    }

    fn is_goal(&self, terrain: &Terrain<'_>) -> bool {
        *self == terrain.1
    }

    fn slot(&self, terrain: &Terrain<'_>) -> Option<Slot> {
        Some(terrain.0.slot(*self))
    }
}

/// The same terrain, with the moves listed by a chain of adapters.
pub struct Sifted<'a>(pub Terrain<'a>);

impl State<Sifted<'_>> for Pos {
    type Move = Pos;

    fn moves(&self, world: &Sifted<'_>) -> impl IntoIterator<Item = Pos> {
        Dir::ALL.into_iter().map(|dir| *self + dir).filter(|&to| is_open(world.0.0, to))
    }

    fn apply(&self, _: &Sifted<'_>, to: Pos) -> Option<Pos> {
        Some(to)
    }

    fn is_goal(&self, world: &Sifted<'_>) -> bool {
        self.is_goal(&world.0)
    }

    fn slot(&self, world: &Sifted<'_>) -> Option<Slot> {
        self.slot(&world.0)
    }
}

/// The same terrain, with the moves from [`Grid::neighbours4`].
pub struct Adjacent<'a>(pub Terrain<'a>);

impl State<Adjacent<'_>> for Pos {
    type Move = Pos;

    fn moves(&self, world: &Adjacent<'_>) -> impl IntoIterator<Item = Pos> {
        world.0.0.neighbours4(*self)
    }

    fn apply(&self, world: &Adjacent<'_>, to: Pos) -> Option<Pos> {
        is_open(world.0.0, to).then_some(to)
    }

    fn is_goal(&self, world: &Adjacent<'_>) -> bool {
        self.is_goal(&world.0)
    }

    fn slot(&self, world: &Adjacent<'_>) -> Option<Slot> {
        self.slot(&world.0)
    }
}

/// Keys `a` to `f` open doors `A` to `F`, and all must be collected.
pub struct Vault(pub Grid<u8>);

impl State<Vault> for (Pos, u8) {
    type Move = Dir;

    fn moves(&self, _: &Vault) -> impl IntoIterator<Item = Dir> {
        Dir::ALL
    }

    fn apply(&self, vault: &Vault, dir: Dir) -> Option<Self> {
        let (to, keys) = (self.0 + dir, self.1);
        match *vault.0.get(to)? {
            b'#' => None,
            key @ b'a'..=b'f' => Some((to, keys | 1 << (key - b'a'))),
            door @ b'A'..=b'F' if keys >> (door - b'A') & 1 == 0 => None,
            _ => Some((to, keys)),
        }
    }

    fn is_goal(&self, _: &Vault) -> bool {
        self.1 == 63
    }

    fn slot(&self, vault: &Vault) -> Option<Slot> {
        Some(vault.0.slot(self.0).and(self.1.into(), 64))
    }
}

/// A grid to cross to its bottom right corner, with or without a bound.
pub struct Crossing<'a, const BOUND: bool>(pub &'a Grid<u8>);

impl<const BOUND: bool> Crossing<'_, BOUND> {
    fn bound(&self, pos: Pos) -> u64 {
        if BOUND { pos.manhattan(self.0.bottom_right()) } else { 0 }
    }
}

/// Each cell costs its number to enter.
impl<const BOUND: bool> State<Crossing<'_, BOUND>> for Pos {
    type Move = Dir;

    fn moves(&self, _: &Crossing<'_, BOUND>) -> impl IntoIterator<Item = Dir> {
        Dir::ALL
    }

    fn apply(&self, world: &Crossing<'_, BOUND>, dir: Dir) -> Option<Pos> {
        world.0.contains(*self + dir).then_some(*self + dir)
    }

    fn is_goal(&self, world: &Crossing<'_, BOUND>) -> bool {
        *self == world.0.bottom_right()
    }

    fn step_cost(&self, world: &Crossing<'_, BOUND>, _: &Dir, next: &Pos) -> u64 {
        world.0[*next].into()
    }

    fn lower_bound(&self, world: &Crossing<'_, BOUND>) -> u64 {
        world.bound(*self)
    }

    fn slot(&self, world: &Crossing<'_, BOUND>) -> Option<Slot> {
        Some(world.0.slot(*self))
    }
}

/// Among walls, a step costs 1 and a quarter turn 1000.
impl<const BOUND: bool> State<Crossing<'_, BOUND>> for (Pos, Dir) {
    type Move = Dir;

    fn moves(&self, _: &Crossing<'_, BOUND>) -> impl IntoIterator<Item = Dir> {
        [self.1, self.1.turn_left(), self.1.turn_right()]
    }

    fn apply(&self, world: &Crossing<'_, BOUND>, dir: Dir) -> Option<Self> {
        if dir == self.1 {
            is_open(world.0, self.0 + dir).then_some((self.0 + dir, dir))
        } else {
            Some((self.0, dir))
        }
    }

    fn is_goal(&self, world: &Crossing<'_, BOUND>) -> bool {
        self.0 == world.0.bottom_right()
    }

    fn step_cost(&self, _: &Crossing<'_, BOUND>, dir: &Dir, _: &Self) -> u64 {
        if *dir == self.1 { 1 } else { 1000 }
    }

    fn lower_bound(&self, world: &Crossing<'_, BOUND>) -> u64 {
        world.bound(self.0)
    }

    fn slot(&self, world: &Crossing<'_, BOUND>) -> Option<Slot> {
        Some(world.0.slot(self.0).and(self.1 as usize, 4))
    }
}

/// Each cell costs its number, and no more than three steps may go the same way.
impl<const BOUND: bool> State<Crossing<'_, BOUND>> for (Pos, Dir, u8) {
    type Move = Dir;

    fn moves(&self, _: &Crossing<'_, BOUND>) -> impl IntoIterator<Item = Dir> {
        [self.1, self.1.turn_left(), self.1.turn_right()]
    }

    fn apply(&self, world: &Crossing<'_, BOUND>, dir: Dir) -> Option<Self> {
        let run = if dir == self.1 { self.2 + 1 } else { 0 };
        (run < 3 && world.0.contains(self.0 + dir)).then_some((self.0 + dir, dir, run))
    }

    fn is_goal(&self, world: &Crossing<'_, BOUND>) -> bool {
        self.0 == world.0.bottom_right()
    }

    fn step_cost(&self, world: &Crossing<'_, BOUND>, _: &Dir, next: &Self) -> u64 {
        world.0[next.0].into()
    }

    fn lower_bound(&self, world: &Crossing<'_, BOUND>) -> u64 {
        world.bound(self.0)
    }

    fn slot(&self, world: &Crossing<'_, BOUND>) -> Option<Slot> {
        Some(world.0.slot(self.0).and(self.1 as usize, 4).and(self.2.into(), 3))
    }
}

/// Each cell has a bit for every tick of the period at which it is blocked.
pub struct Schedule {
    pub blocked: Grid<u32>,
    pub period: u64,
}

pub struct Moment<'a>(&'a Grid<u32>, u32);

impl Timeline for Schedule {
    type Frame<'a> = Moment<'a>;

    fn frame(&self, tick: u64) -> Moment<'_> {
        Moment(&self.blocked, if tick + 1 == self.period { 1 } else { 2 << tick })
    }

    fn cycle(&self) -> Cycle {
        Cycle::every(self.period)
    }
}

impl State<Moment<'_>> for Pos {
    type Move = Offset;

    fn moves(&self, _: &Moment<'_>) -> impl IntoIterator<Item = Offset> {
        [Offset::STAY, Dir::Up.into(), Dir::Right.into(), Dir::Down.into(), Dir::Left.into()]
    }

    fn apply(&self, moment: &Moment<'_>, step: Offset) -> Option<Pos> {
        (moment.0.get(*self + step)? & moment.1 == 0).then_some(*self + step)
    }

    fn is_goal(&self, moment: &Moment<'_>) -> bool {
        *self == moment.0.bottom_right()
    }

    fn slot(&self, moment: &Moment<'_>) -> Option<Slot> {
        Some(moment.0.slot(*self))
    }
}
