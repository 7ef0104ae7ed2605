//! Pictures of grids, routes and solutions: as text, or as a self-contained animated SVG.
//!
//! ```
//! use gridseek::render::{Colour, Scene, Style};
//! use gridseek::{Grid, walk::Map};
//!
//! let grid: Grid<char> = ".#.\n...".parse()?;
//! let route = Map::new(&grid, |&cell| cell != '#').route(grid.top_left(), grid.top_right())?.unwrap();
//! let style = |&cell: &char| if cell == '#' { Style::square('#', Colour::SLATE) } else { Style::blank('.') };
//! let scene = Scene::new(&grid, style).route(route.cells());
//! assert_eq!(scene.to_string(), "↓#*\n→→↑");
//! assert!(scene.svg().starts_with("<svg"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod scene;
mod style;
mod svg;
mod text;

pub use scene::Scene;
pub use style::{Colour, Style};
