//! A scene as text.

use std::fmt::{self, Write};

use super::style::{Shape, printable};
use super::{Colour, Scene, Style};
use crate::grid::Grid;

pub(super) const ROUTE: Colour = Colour::BLUE;

impl Scene {
    /// Each frame as text, below its caption and with no line end after its last row.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = String> {
        let mut still = self.cells.clone();
        for route in &self.routes {
            for (i, &pos) in route.iter().enumerate() {
                const ARROWS: [[char; 3]; 3] = [['↖', '↑', '↗'], ['←', '*', '→'], ['↙', '↓', '↘']];
                let step = (*route.get(i + 1).unwrap_or(&pos) - pos).signum();
                if let Some(cell) = still.get_mut(pos) {
                    *cell = Style::letter(
                        ARROWS[(step.row + 1) as usize][(step.col + 1) as usize],
                        ROUTE,
                    );
                }
            }
        }
        (0..self.frame_count).map(move |frame| self.frame(still.clone(), frame))
    }

    fn frame(&self, mut cells: Grid<Style>, frame: usize) -> String {
        for sprite in &self.sprites {
            let Some(offset) = sprite.offset_at(frame) else { continue };
            for &pos in &sprite.cells {
                if let Some(cell) = cells.get_mut(pos + offset) {
                    *cell = sprite.style;
                }
            }
        }
        let mut text =
            self.captions.get(frame).map_or_else(String::new, |caption| format!("{caption}\n"));
        for (i, row) in cells.iter_rows().enumerate() {
            text.extend((i > 0).then_some('\n'));
            for run in row.chunk_by(|a, b| a == b) {
                // Black would vanish on a dark terminal, so it is left to the terminal's own ink.
                let Style { shape, colour: colour @ Colour(red, green, blue), glyph } = run[0];
                let coloured = self.coloured && shape != Shape::Blank && colour != Colour::BLACK;
                if coloured {
                    _ = write!(text, "\x1b[38;2;{red};{green};{blue}m");
                }
                text.extend(std::iter::repeat_n(printable(glyph), run.len()));
                text.push_str(if coloured { "\x1b[0m" } else { "" });
            }
        }
        text
    }
}

/// The title, then every frame, with a blank line between frames.
impl fmt::Display for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(title) = &self.title {
            writeln!(f, "{title}")?;
        }
        self.frames()
            .enumerate()
            .try_for_each(|(i, frame)| write!(f, "{}{frame}", if i > 0 { "\n\n" } else { "" }))
    }
}
