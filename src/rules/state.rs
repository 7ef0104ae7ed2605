//! The two traits that make a puzzle.

use std::hash::Hash;

use super::Slot;

/// One action in a puzzle.
///
/// [`Dir`](crate::Dir), [`Offset`](crate::Offset), [`Pos`](crate::Pos), `()`, `bool`, `char`,
/// strings, the integers, `Option`s of moves and tuples of up to four moves are moves already: each
/// costs 1 and prunes nothing.
///
/// ```
/// #[derive(Clone)]
/// enum Action { Step, Turn }
///
/// impl gridseek::Move for Action {
///     fn cost(&self) -> u64 {
///         match self { Action::Step => 1, Action::Turn => 1000 }
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a move",
    note = "add `impl gridseek::Move for {Self} {{}}`; a type from another crate needs a newtype"
)]
pub trait Move: Clone {
    /// What the move costs. Zero is allowed.
    fn cost(&self) -> u64 {
        1
    }

    /// True only if fewer moves, at no more cost, always reach the same state as `previous`
    /// followed by this move. Depth-first search then skips the pair.
    ///
    /// Going back is not always wasted: it is not after pushing a box.
    #[allow(unused_variables)]
    fn wasted_after(&self, previous: &Self) -> bool {
        false
    }
}

macro_rules! plain_moves {
    ($($kind:ty)*) => { $(impl Move for $kind {})* };
}
plain_moves!(() bool char &str String u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
impl<M: Move> Move for Option<M> {}
impl<A: Move> Move for (A,) {}
impl<A: Move, B: Move> Move for (A, B) {}
impl<A: Move, B: Move, C: Move> Move for (A, B, C) {}
impl<A: Move, B: Move, C: Move, D: Move> Move for (A, B, C, D) {}

/// A position in a puzzle, with the rules that lead on from it.
///
/// `World` is what never changes during a search: the map, the goal. Each method must give the
/// same answer whenever it is asked about the same state; the engines ask again to trace a route.
///
/// ```
/// use gridseek::{Dir, Grid, Pos, Search, State};
///
/// struct Cave(Grid<char>);
///
/// impl State<Cave> for Pos {
///     type Move = Dir;
///     fn moves(&self, _: &Cave) -> impl IntoIterator<Item = Dir> { Dir::ALL }
///     fn apply(&self, cave: &Cave, dir: Dir) -> Option<Pos> {
///         (*cave.0.get(*self + dir)? != '#').then_some(*self + dir)
///     }
///     fn is_goal(&self, cave: &Cave) -> bool { cave.0[*self] == 'E' }
/// }
///
/// let cave = Cave(".#E\n...".parse()?);
/// let solution = Search::new(&cave, Pos::new(0, 0)).bfs()?.unwrap();
/// assert_eq!(solution.moves(), [Dir::Down, Dir::Right, Dir::Right, Dir::Up]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a state of the world `{World}`",
    label = "the start state does not fit this world",
    note = "`Search::new` takes the world first, behind one `&`, and then the start by value",
    note = "if the world is a `Timeline`, call `.layered()`, or `.timed()` before any other method",
    note = "otherwise write `impl State<{World}> for {Self}`, and derive `Clone`, `PartialEq`, `Eq` and `Hash`"
)]
#[allow(unused_variables)]
pub trait State<World: ?Sized = ()>: Clone + Eq + Hash {
    /// What the player can do.
    type Move: Move;

    /// The moves worth trying here. The list may include some that `apply` refuses.
    fn moves(&self, world: &World) -> impl IntoIterator<Item = Self::Move>;

    /// The state after a move from `moves`. `None`: the move is illegal or loses.
    fn apply(&self, world: &World, mv: Self::Move) -> Option<Self>;

    /// Whether the puzzle is solved.
    fn is_goal(&self, world: &World) -> bool;

    /// What the move from here to `next` costs, where the move alone does not tell.
    fn step_cost(&self, world: &World, mv: &Self::Move, next: &Self) -> u64 {
        mv.cost()
    }

    /// Never more than the true remaining cost. `u64::MAX` marks a dead end.
    ///
    /// The bound need not be consistent: answers stay optimal.
    fn lower_bound(&self, world: &World) -> u64 {
        0
    }

    /// A number of its own for each state, so that an array replaces the hash table.
    ///
    /// States without a slot are hashed. In debug builds a search panics when it finds two states
    /// in one slot.
    fn slot(&self, world: &World) -> Option<Slot> {
        None
    }
}
