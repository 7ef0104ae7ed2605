//! The guide. Read the pages in this order:
//!
//! 1. [Your first puzzle](first_puzzle)
//! 2. [Choosing an engine](engines)
//! 3. [Worlds that change](changing_worlds)
//! 4. [Making it fast](speed)
//! 5. [Coming from `pathfinding`](from_pathfinding)
//! 6. [How the crate is built](internals)

#[doc = include_str!("first_puzzle.md")]
pub mod first_puzzle {}

#[doc = include_str!("engines.md")]
pub mod engines {}

#[doc = include_str!("changing_worlds.md")]
pub mod changing_worlds {}

#[doc = include_str!("speed.md")]
pub mod speed {}

#[doc = include_str!("from_pathfinding.md")]
pub mod from_pathfinding {}

#[doc = include_str!("internals.md")]
pub mod internals {}

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
mod readme {}
