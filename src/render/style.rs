//! How a cell or a piece looks.

use std::fmt;

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Colour(pub u8, pub u8, pub u8);

#[allow(missing_docs, reason = "the names say it")]
impl Colour {
    pub const BLACK: Self = Self(0x1c, 0x1f, 0x26);
    pub const SLATE: Self = Self(0x5b, 0x67, 0x7d);
    pub const RED: Self = Self(0xe0, 0x3e, 0x36);
    pub const ORANGE: Self = Self(0xe8, 0x86, 0x1a);
    pub const YELLOW: Self = Self(0xf2, 0xc9, 0x4c);
    pub const GREEN: Self = Self(0x2f, 0xa3, 0x5c);
    pub const BLUE: Self = Self(0x2f, 0x7d, 0xe1);
    pub const PURPLE: Self = Self(0x8e, 0x5b, 0xd0);
}

impl Colour {
    /// The colour of a heat map, from pale yellow at 0 through red to deep purple at 1.
    pub(super) fn heat(share: f64) -> Self {
        const STOPS: [[f64; 3]; 4] =
            [[252., 232., 150.], [245., 150., 70.], [200., 60., 90.], [80., 35., 120.]];
        let lower = ((share * 3.0) as usize).min(2);
        let mix = |part: usize| {
            (STOPS[lower][part]
                + (STOPS[lower + 1][part] - STOPS[lower][part]) * (share * 3.0 - lower as f64))
                as u8
        };
        Self(mix(0), mix(1), mix(2))
    }
}

/// `#rrggbb`.
impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.0, self.1, self.2)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Shape {
    Blank,
    Square,
    Disc,
    Letter,
}

/// How a cell or a piece looks: a glyph in text, and a shape in SVG, both in one colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[must_use]
pub struct Style {
    pub(super) shape: Shape,
    pub(super) colour: Colour,
    pub(super) glyph: char,
}

impl Style {
    /// An uncoloured glyph in text, and bare floor in SVG.
    pub const fn blank(glyph: char) -> Self {
        Self { shape: Shape::Blank, colour: Colour::BLACK, glyph }
    }

    /// Fills its cell in SVG.
    pub const fn square(glyph: char, colour: Colour) -> Self {
        Self { shape: Shape::Square, colour, glyph }
    }

    /// A disc in SVG.
    pub const fn disc(glyph: char, colour: Colour) -> Self {
        Self { shape: Shape::Disc, colour, glyph }
    }

    /// The glyph itself in SVG too.
    pub const fn letter(glyph: char, colour: Colour) -> Self {
        Self { shape: Shape::Letter, colour, glyph }
    }
}

/// A character that can neither steer a terminal nor break an XML file.
pub(super) fn printable(symbol: char) -> char {
    match symbol {
        '\t' | '\n' | '\r' => ' ',
        '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ if symbol.is_control() => char::REPLACEMENT_CHARACTER,
        _ => symbol,
    }
}
