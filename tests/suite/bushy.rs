//! Depth-first search on a tree that is bushy but meets itself: eight tiles and a blank on three rows.

use fastrand::Rng;
use gridseek::{Dfs, Search, State};

use crate::{for_seeds, pick, resumed};

const SOLVED: [u8; 9] = [0, 1, 2, 3, 4, 5, 6, 7, 8];

struct Tray {
    /// What each tile costs to slide.
    prices: [u64; 9],
    /// The bound is halved for one position in this many, which makes it inconsistent.
    gaps: u64,
}

fn apart(cell: usize, other: usize) -> u64 {
    ((cell / 3).abs_diff(other / 3) + (cell % 3).abs_diff(other % 3)) as u64
}

impl State<Tray> for [u8; 9] {
    /// The cell that the blank goes to.
    type Move = usize;

    fn moves(&self, _: &Tray) -> impl IntoIterator<Item = usize> {
        0..9
    }

    fn apply(&self, _: &Tray, cell: usize) -> Option<Self> {
        let (blank, mut next) = (self.iter().position(|&tile| tile == 0)?, *self);
        next.swap(cell, blank);
        (apart(cell, blank) == 1).then_some(next)
    }

    fn is_goal(&self, _: &Tray) -> bool {
        *self == SOLVED
    }

    fn step_cost(&self, tray: &Tray, &cell: &usize, _: &Self) -> u64 {
        tray.prices[usize::from(self[cell])]
    }

    fn lower_bound(&self, tray: &Tray) -> u64 {
        let tiles = (0..9).filter(|&cell| self[cell] > 0);
        let away: u64 = tiles.map(|cell| apart(cell, self[cell].into())).sum();
        let number = self.iter().fold(0, |number, &tile| number * 9 + u64::from(tile));
        away >> u8::from(number % tray.gaps == 1)
    }
}

fn scrambled(rng: &mut Rng, tray: &Tray) -> [u8; 9] {
    (0..2000).fold(SOLVED, |at, _| at.apply(tray, rng.usize(..9)).unwrap_or(at))
}

#[test]
fn dfs_agrees_with_astar_however_it_is_paused() {
    for_seeds(60, |rng| {
        let dearest = rng.u64(1..=3);
        let prices = std::array::from_fn(|_| pick(rng, &[1, 1, 1, 1, 1, dearest]));
        let tray = Tray { prices, gaps: pick(rng, &[1, 1, 7, 101]) };
        let start = scrambled(rng, &tray);
        let search = || Search::new(&tray, start);
        let (mut whole, mut paused) =
            (search().run(Dfs::new()), search().max_expansions(rng.u64(1..30)).run(Dfs::new()));
        let found = whole.solve().unwrap().unwrap();
        assert_eq!(found.cost(), search().astar().unwrap().unwrap().cost());
        assert_eq!(resumed(|| paused.solve()), Ok(Some(found.clone())));
        assert_eq!(paused.stats().expansions, whole.stats().expansions);
        let fewest = search().within_moves(found.len() as u64).dfs().unwrap().unwrap();
        assert_eq!(fewest.cost(), found.cost());
        assert_eq!(search().within_cost(found.cost() - 1).dfs(), Ok(None));
    });
}

#[test]
fn the_last_pass_is_often_spared() {
    let (tray, mut rng) = (Tray { prices: [1; 9], gaps: 1 }, Rng::with_seed(1));
    let (mut long, mut spared) = (0, 0);
    while long < 20 {
        let start = scrambled(&mut rng, &tray);
        let mut run = Search::new(&tray, start).run(Dfs::new());
        let (cost, all) = (run.solve().unwrap().unwrap().cost(), run.stats().expansions);
        let mut proof = Search::new(&tray, start).within_cost(cost - 1).run(Dfs::new());
        assert_eq!((proof.solve(), run.stats().reached), (Ok(None), cost));
        long += u32::from(all > 6000);
        spared += u32::from(all > 6000 && all < proof.stats().expansions / 4 * 5);
    }
    assert!(spared >= 4, "{spared}");
}

#[test]
fn a_bound_on_moves_that_only_scouts_meet_cuts_nothing_off() {
    for_seeds(20, |rng| {
        let tray = Tray { prices: [1; 9], gaps: 1 };
        let start = scrambled(rng, &tray);
        let moves = Search::new(&tray, start).astar().unwrap().unwrap().cost();
        let solved = |most| {
            let mut run = Search::new(&tray, start).within_moves(most).run(Dfs::new());
            (run.solve().unwrap().map(|found| found.cost()), run.stats().cut_off)
        };
        assert_eq!(solved(moves + 1), (Some(moves), false));
    });
}

#[test]
fn the_table_wakes_in_time_where_a_bushy_tree_closes_on_itself() {
    let mut rng = Rng::with_seed(1);
    let edges: Vec<_> = (0..100_000).map(|_| [0; 4].map(|_| rng.usize(..100_000))).collect();
    let mut run = Search::from_successors(0, |&at| edges[at], |_| false).run(Dfs::new());
    assert_eq!(run.solve(), Ok(None));
    assert!(run.stats().expansions < 1_500_000, "{:?}", run.stats());
}
