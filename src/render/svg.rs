//! A scene as SVG, animated with SMIL so that it plays in an `<img>` and needs no script.
//!
//! The grid is written once, as one path for each colour. A piece lists only the moments at which
//! its speed changes.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

use super::scene::Sprite;
use super::style::{Shape, printable};
use super::text::ROUTE;
use super::{Colour, Scene, Style};
use crate::grid::{Offset, Pos};

/// The picture brings its own paper, so it reads the same on a light page and a dark one.
const PAPER: Colour = Colour(0xe6, 0xe2, 0xd8);
const FLOOR: Colour = Colour(0xfb, 0xfa, 0xf6);
const MARGIN: usize = 10;
const LINE: usize = 24;
const SECONDS_A_FRAME: f64 = 0.8;
/// The pause before the first move and after the last, in frames.
const PAUSE: (f64, f64) = (1.0, 2.0);

/// Text that stays text inside an element.
fn escaped(text: impl Display) -> impl Display {
    fmt::from_fn(move |f| {
        text.to_string().chars().try_for_each(|symbol| match symbol {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", u32::from(symbol)),
            _ => f.write_char(printable(symbol)),
        })
    })
}

impl Scene {
    /// The scene as one self-contained SVG file, which loops if there is more than one frame.
    #[must_use]
    pub fn svg(&self) -> String {
        let mut svg = String::new();
        // Writing to a string cannot fail.
        _ = self.write_svg(&mut svg);
        svg
    }

    fn write_svg(&self, out: &mut String) -> fmt::Result {
        let (rows, cols) = (self.cells.rows(), self.cells.cols());
        let cell = (960 / rows.max(cols).max(1)).clamp(1, 32);
        let longest =
            self.title.iter().chain(&self.captions).map(|line| line.chars().count()).max();
        let width = (cols * cell).max(longest.unwrap_or(0) * 9) + 2 * MARGIN;
        let top = MARGIN + if self.title.is_some() { LINE } else { 0 };
        let height = top + rows * cell + MARGIN + if self.captions.is_empty() { 0 } else { LINE };
        let (middle, ink) = (width / 2, Colour::BLACK);
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" font-family="sans-serif" font-size="14" text-anchor="middle" fill="{ink}">"#
        )?;
        if let Some(title) = &self.title {
            writeln!(out, "<title>{}</title>", escaped(title))?;
        }
        writeln!(out, r#"<rect width="{width}" height="{height}" rx="6" fill="{PAPER}"/>"#)?;
        if let Some(title) = &self.title {
            writeln!(
                out,
                r#"<text x="{middle}" y="{}" font-weight="bold">{}</text>"#,
                top - 10,
                escaped(title)
            )?;
        }

        // Within the board, which clips what leaves it, a cell is 10 units wide.
        let (left, across, down) = ((width - cols * cell) / 2, cols * 10, rows * 10);
        writeln!(
            out,
            r#"<svg x="{left}" y="{top}" width="{}" height="{}" viewBox="0 0 {across} {down}" font-size="8">"#,
            cols * cell,
            rows * cell
        )?;
        writeln!(out, r#"<rect width="{across}" height="{down}" fill="{FLOOR}"/>"#)?;
        if cell >= 12 {
            write!(out, r#"<path stroke="{PAPER}" stroke-width=".3" d=""#)?;
            (1..rows).try_for_each(|row| write!(out, "M0 {row}0H{across}"))?;
            (1..cols).try_for_each(|col| write!(out, "M{col}0 0V{down}"))?;
            writeln!(out, r#""/>"#)?;
        }
        let mut styles = BTreeMap::<Style, Vec<Pos>>::new();
        for (pos, &style) in self.cells.iter().filter(|(_, style)| style.shape != Shape::Blank) {
            styles.entry(style).or_default().push(pos);
        }
        styles.iter().try_for_each(|(&style, cells)| write_cells(out, style, cells))?;
        self.routes.iter().try_for_each(|route| write_route(out, route))?;
        self.sprites.iter().try_for_each(|sprite| self.write_sprite(out, sprite))?;
        writeln!(out, "</svg>")?;

        let mut first = 0;
        for run in self.captions.chunk_by(|a, b| a == b) {
            write!(out, r#"<text x="{middle}" y="{}""#, height - 12)?;
            self.write_lifetime(
                out,
                first,
                Some(first + run.len()).filter(|&end| end < self.frame_count),
            )?;
            writeln!(out, "{}</text>", escaped(&run[0]))?;
            first += run.len();
        }
        writeln!(out, "</svg>")
    }

    /// The length of the loop, in frames.
    fn length(&self) -> f64 {
        (self.frame_count - 1) as f64 + PAUSE.0 + PAUSE.1
    }

    /// Writes the timing that every animation shares, given the moments between its two ends.
    fn write_timing(&self, out: &mut String, frames: impl Iterator<Item = f64>) -> fmt::Result {
        let digits = self.frame_count.ilog10() as usize + 4;
        write!(
            out,
            r#" dur="{:.1}s" repeatCount="indefinite" keyTimes="0"#,
            self.length() * SECONDS_A_FRAME
        )?;
        frames
            .into_iter()
            .try_for_each(|frame| write!(out, ";{:.digits$}", (frame + PAUSE.0) / self.length()))?;
        write!(out, r#";1"/>"#)
    }

    /// Closes the opening tag of an element that is there from one frame until another.
    fn write_lifetime(&self, out: &mut String, from: usize, until: Option<usize>) -> fmt::Result {
        if from == 0 && until.is_none() {
            return write!(out, ">");
        }
        let (before, between) = if from == 0 { (1, "") } else { (0, ";1") };
        let after = if until.is_some() { ";0;0" } else { ";1" };
        write!(
            out,
            r#" opacity="{before}"><animate attributeName="opacity" calcMode="discrete" values="{before}{between}{after}""#
        )?;
        let changes = [Some(from).filter(|&from| from > 0), until].into_iter().flatten();
        self.write_timing(out, changes.map(|frame| frame as f64 - 0.9))
    }

    fn write_sprite(&self, out: &mut String, sprite: &Sprite) -> fmt::Result {
        let Some(&(from, first)) = sprite.keys.first() else { return Ok(()) };
        let place = |offset: Offset| {
            format!("{} {}", i64::from(offset.col) * 10, i64::from(offset.row) * 10)
        };
        write!(out, r#"<g transform="translate({})""#, place(first))?;
        self.write_lifetime(out, from, sprite.gone)?;
        // Moments are counted in half frames. A move that carries on the last needs no new one.
        let (mut moments, mut last_move) = (Vec::<(usize, Offset)>::new(), Offset::STAY);
        for &[(_, before), (frame, after)] in sprite.keys.array_windows() {
            let (this_move, begins) = (after + -before, 2 * (frame - 1));
            if moments.last() != Some(&(begins, before)) {
                moments.push((begins, before));
            } else if this_move == last_move {
                moments.pop();
            }
            moments.push((begins + 1 + usize::from(sprite.glides), after));
            last_move = this_move;
        }
        if let Some(&(_, last)) = moments.last() {
            let places: Vec<_> = [first]
                .into_iter()
                .chain(moments.iter().map(|moment| moment.1))
                .chain([last])
                .map(place)
                .collect();
            write!(
                out,
                r#"<animateTransform attributeName="transform" type="translate" values="{}""#,
                places.join(";")
            )?;
            self.write_timing(out, moments.iter().map(|moment| moment.0 as f64 / 2.0))?;
        }
        write_cells(out, sprite.style, &sprite.cells)?;
        writeln!(out, "</g>")
    }
}

/// The top left corner of a cell.
fn corner(pos: Pos) -> (i64, i64) {
    (i64::from(pos.col) * 10, i64::from(pos.row) * 10)
}

fn write_cells(
    out: &mut String,
    Style { shape, colour, glyph }: Style,
    cells: &[Pos],
) -> fmt::Result {
    let mut corners = cells.iter().map(|&pos| corner(pos));
    match shape {
        Shape::Blank => return Ok(()),
        Shape::Letter => {
            write!(out, r#"<g fill="{colour}">"#)?;
            corners.try_for_each(|(x, y)| {
                write!(out, r#"<text x="{}" y="{}">{}</text>"#, x + 5, y + 8, escaped(glyph))
            })?;
            return writeln!(out, "</g>");
        }
        Shape::Disc => {
            write!(out, r#"<path fill="{colour}" d=""#)?;
            corners.try_for_each(|(x, y)| {
                write!(out, "M{} {}a4 4 0 0 0 8 0a4 4 0 0 0-8 0", x + 1, y + 5)
            })?;
        }
        Shape::Square => {
            write!(out, r#"<path fill="{colour}" shape-rendering="crispEdges" d=""#)?;
            for run in cells.chunk_by(|&a, &b| b - a == Offset::new(0, 1)) {
                let (x, y) = corner(run[0]);
                write!(out, "M{x} {y}h{}0v10H{x}", run.len())?;
            }
        }
    }
    writeln!(out, r#""/>"#)
}

/// A line from a dot to a ring.
fn write_route(out: &mut String, route: &[Pos]) -> fmt::Result {
    let centre = |pos: Pos| (corner(pos).0 + 5, corner(pos).1 + 5);
    let (Some((x, y)), Some((end_x, end_y))) =
        (route.first().copied().map(centre), route.last().copied().map(centre))
    else {
        return Ok(());
    };
    write!(
        out,
        r#"<g stroke="{ROUTE}" stroke-width="1.6" stroke-linejoin="round"><path fill="none" d="M{x} {y}"#
    )?;
    for (i, &pos) in route.iter().enumerate().skip(1) {
        if route.get(i + 1).is_none_or(|&next| next - pos != pos - route[i - 1]) {
            write!(out, " {} {}", centre(pos).0, centre(pos).1)?;
        }
    }
    writeln!(
        out,
        r#""/><circle cx="{x}" cy="{y}" r="1.4" fill="{ROUTE}"/><circle cx="{end_x}" cy="{end_y}" r="2.2" fill="{FLOOR}"/></g>"#
    )
}
