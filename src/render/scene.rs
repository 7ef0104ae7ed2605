//! What is to be drawn. Only changes are held, so a long solution on a large board stays small.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::style::printable;
use super::{Colour, Style};
use crate::grid::{Grid, Offset, Pos};

/// Cells that move as one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Sprite {
    pub style: Style,
    pub cells: Vec<Pos>,
    /// The frames at which it appears or moves, with how far from `cells` it then is.
    pub keys: Vec<(usize, Offset)>,
    /// Whether it takes the whole time between two frames to move, or only the first half.
    pub glides: bool,
    /// The frame at which it is gone.
    pub gone: Option<usize>,
}

impl Sprite {
    pub fn offset_at(&self, frame: usize) -> Option<Offset> {
        let key = self.keys.partition_point(|&(from, _)| from <= frame).checked_sub(1)?;
        self.gone.is_none_or(|gone| frame < gone).then_some(self.keys[key].1)
    }
}

/// A grid with routes and moving pieces over it.
///
/// [`Display`] gives every frame as text, and [`svg`](Self::svg) an animation. Later additions are
/// drawn over earlier ones, and whatever lies off the grid is not drawn. See
/// [the module](crate::render) for an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Scene {
    pub(super) cells: Grid<Style>,
    pub(super) title: Option<String>,
    pub(super) routes: Vec<Vec<Pos>>,
    pub(super) sprites: Vec<Sprite>,
    pub(super) captions: Vec<String>,
    pub(super) frame_count: usize,
    pub(super) coloured: bool,
}

fn clean(text: impl Display) -> String {
    text.to_string().chars().map(printable).collect()
}

impl Scene {
    /// A still picture of a grid.
    pub fn new<T>(grid: &Grid<T>, style: impl FnMut(&T) -> Style) -> Self {
        Self {
            cells: grid.map(style),
            title: None,
            routes: Vec::new(),
            sprites: Vec::new(),
            captions: Vec::new(),
            frame_count: 1,
            coloured: false,
        }
    }

    /// A heat map: the least value is pale and reads `0`, the greatest is dark and reads `9`. A cell
    /// with no finite value is a wall.
    ///
    /// ```
    /// use gridseek::{Grid, render::Scene, walk::Map};
    ///
    /// let grid: Grid<char> = "...#".parse()?;
    /// let distances = Map::new(&grid, |&cell| cell == '.').distances_from(grid.top_left())?;
    /// let scene = Scene::heat_map(&distances.to_grid(), |distance| distance.map(|d| d as f64));
    /// assert_eq!(scene.to_string(), "059#");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn heat_map<T>(grid: &Grid<T>, mut value: impl FnMut(&T) -> Option<f64>) -> Self {
        const SHADES: f64 = 32.0;
        // Halved, so that the difference of any two is finite.
        let values =
            grid.map(|cell| value(cell).filter(|value| value.is_finite()).map(|value| value / 2.0));
        let (least, most) =
            values.cells().iter().flatten().fold((f64::MAX, f64::MIN), |(least, most), &value| {
                (least.min(value), most.max(value))
            });
        Self::new(&values, |value| {
            value.map_or(Style::square('#', Colour::SLATE), |value| {
                let share = if most > least { (value - least) / (most - least) } else { 0.0 };
                Style::square(
                    char::from(b'0' + (share * 9.0).round() as u8),
                    Colour::heat((share * SHADES).round() / SHADES),
                )
            })
        })
    }

    /// Puts a line above the picture.
    pub fn title(self, title: impl Display) -> Self {
        Self { title: Some(clean(title)), ..self }
    }

    /// Gives the frames, from the first, a line of text each.
    pub fn captions(mut self, captions: impl IntoIterator<Item: Display>) -> Self {
        self.captions = captions.into_iter().map(clean).collect();
        self.frame_count = self.frame_count.max(self.captions.len());
        self
    }

    /// Whether the text has colours, as terminal escape codes. The SVG always has.
    pub fn coloured(self, coloured: bool) -> Self {
        Self { coloured, ..self }
    }

    /// Draws a route through these cells in every frame: arrows ending in `*`, or a line.
    pub fn route(mut self, cells: &[Pos]) -> Self {
        self.routes.push(cells.to_vec());
        self
    }

    /// Adds a frame for each state, in which `pieces` lists where each piece is and how it looks.
    ///
    /// A piece that is not where one of its style was is taken to have moved there, and slides.
    ///
    /// ```
    /// use gridseek::render::{Colour, Scene, Style};
    /// use gridseek::{Grid, Pos};
    ///
    /// let floor = Scene::new(&Grid::new(1, 3, ()), |()| Style::blank('.'));
    /// let scene = floor.pieces([0, 2], |col| [(Pos::new(0, col), Style::disc('@', Colour::RED))]);
    /// assert_eq!(scene.frames().collect::<Vec<_>>(), ["@..", "..@"]);
    /// ```
    pub fn pieces<S, I>(
        mut self,
        states: impl IntoIterator<Item = S>,
        mut pieces: impl FnMut(S) -> I,
    ) -> Self
    where
        I: IntoIterator<Item = (Pos, Style)>,
    {
        let mut shown = BTreeMap::<(Style, Pos), usize>::new();
        for (frame, state) in states.into_iter().enumerate() {
            self.frame_count = self.frame_count.max(frame + 1);
            let (mut before, mut arrived) = (std::mem::take(&mut shown), Vec::new());
            for (pos, style) in pieces(state) {
                match before.remove(&(style, pos)) {
                    Some(sprite) => _ = shown.insert((style, pos), sprite),
                    None => arrived.push((style, pos)),
                }
            }
            for (style, pos) in arrived {
                if shown.contains_key(&(style, pos)) {
                    continue;
                }
                let alike =
                    (style, Pos::new(i32::MIN, i32::MIN))..=(style, Pos::new(i32::MAX, i32::MAX));
                let nearest = before
                    .range(alike)
                    .take(16)
                    .map(|(&key, _)| key)
                    .min_by_key(|key| key.1.manhattan(pos));
                let sprite = nearest.and_then(|key| before.remove(&key)).unwrap_or_else(|| {
                    self.sprites.push(Sprite {
                        style,
                        cells: vec![Pos::new(0, 0)],
                        keys: Vec::new(),
                        glides: false,
                        gone: None,
                    });
                    self.sprites.len() - 1
                });
                self.sprites[sprite].keys.push((frame, pos - Pos::new(0, 0)));
                shown.insert((style, pos), sprite);
            }
            before.into_values().for_each(|sprite| self.sprites[sprite].gone = Some(frame));
        }
        self
    }

    /// Adds cells that move as one, such as falling walls. `offsets` says how far they are from
    /// where they are given, in each frame from the first.
    pub fn layer(
        mut self,
        cells: impl IntoIterator<Item = Pos>,
        style: Style,
        offsets: impl IntoIterator<Item = Offset>,
    ) -> Self {
        let mut keys: Vec<_> = offsets.into_iter().enumerate().collect();
        self.frame_count = self.frame_count.max(keys.len());
        keys.dedup_by_key(|key| key.1);
        self.sprites.push(Sprite {
            style,
            cells: cells.into_iter().collect(),
            keys,
            glides: true,
            gone: None,
        });
        self
    }
}
