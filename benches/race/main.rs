//! Races every interface against the best alternative. See `benches/README.md`.

mod blizzards;
mod container;
mod engines;
mod features;
mod guards;
mod hashed;
mod maps;
mod others;
mod programs;
mod puzzles;
mod table;
mod walking;
mod worlds;

#[path = "../../examples/fifteen/rules.rs"]
#[allow(dead_code)]
mod fifteen;
#[path = "../../examples/movingai/format.rs"]
mod movingai;
#[path = "../../examples/ricochet/rules.rs"]
mod ricochet;
#[path = "../../examples/rush_hour/rules.rs"]
mod rush_hour;
#[path = "../../examples/sokoban/rules.rs"]
mod sokoban;
#[path = "../../examples/blizzard/rules.rs"]
mod valley;

fn main() {
    table::run(&[
        ("puzzles", puzzles::race),
        ("bfs", engines::bfs),
        ("astar", engines::astar),
        ("hashed", hashed::race),
        ("dfs", hashed::dfs),
        ("layered", engines::layered),
        ("short", engines::short),
        ("four", walking::four_ways),
        ("eight", walking::eight_ways),
        ("weights", walking::weights),
        ("shapes", others::engines),
        ("rules", others::maps),
        ("blizzards", blizzards::race),
        ("guards", guards::race),
        ("grid", container::race),
        ("features", features::race),
        ("limits", features::limits),
        ("examples", programs::time),
    ]);
}
