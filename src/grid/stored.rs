//! The stored form of grids. Reading checks the size against the cells before it trusts either.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{BitGrid, Grid};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Grid")]
struct Stored<C> {
    rows: usize,
    cols: usize,
    cells: C,
}

/// `{rows, cols, cells}`, with the cells row by row in one list.
impl<T: Serialize> Serialize for Grid<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored { rows: self.rows, cols: self.cols, cells: &self.cells }.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Grid<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored { rows, cols, cells } = Stored::deserialize(deserializer)?;
        Self::from_vec(rows, cols, cells).map_err(D::Error::custom)
    }
}

/// `{rows, cols, cells}`, with the cells row by row in one string of `#` (in the set) and `.`.
impl Serialize for BitGrid {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let cells = self.to_string().replace('\n', "");
        Stored { rows: self.rows(), cols: self.cols(), cells }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for BitGrid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored { rows, cols, cells } = Stored::<String>::deserialize(deserializer)?;
        if let Some(found) = cells.chars().find(|cell| !matches!(cell, '#' | '.')) {
            return Err(D::Error::custom(format_args!(
                "unexpected {found:?}; a set of cells holds only # and ."
            )));
        }
        let cells = Grid::from_vec(rows, cols, cells.into_bytes()).map_err(D::Error::custom)?;
        Ok(cells.mask(|&cell| cell == b'#'))
    }
}
