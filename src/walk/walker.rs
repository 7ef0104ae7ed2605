//! A place in a maze, the way it was entered and its distance, in one word. A step is one addition.
//!
//! ```text
//! | distance | a one | the four ways, but for the one back | place |
//! ```

use crate::grid::Dir;

/// The bits of a cell's byte that tell, in the order of [`Dir::ALL`], which neighbours are open.
pub(super) const WAYS: u8 = 0xf;
/// The bit of a cell's byte that keeps walkers from just passing through.
pub(super) const STOP: u8 = 0x10;

const ONWARD: u32 = 32;
const DISTANCE: u32 = 37;
/// The most places for which any distance fits.
pub(super) const MOST_PLACES: usize = 1 << (64 - DISTANCE);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Walker(u64);

impl Walker {
    #[inline]
    pub fn starting_at(place: usize) -> Self {
        Self(place as u64 | u64::from(STOP | WAYS) << ONWARD)
    }

    #[inline(always)]
    pub fn place(self) -> usize {
        self.0 as u32 as usize
    }

    #[inline]
    pub fn distance(self) -> u64 {
        self.0 >> DISTANCE
    }

    /// The number of the way that leads back. It means nothing at a start.
    #[inline(always)]
    pub fn back(self) -> u8 {
        (self.0 >> ONWARD).trailing_ones() as u8 % 4
    }

    /// A cell's byte without the way back. The bits above [`STOP`] may be lost.
    #[inline(always)]
    pub fn onward(self, cell: u8) -> u8 {
        cell & (self.0 >> ONWARD) as u8
    }

    #[inline(always)]
    fn plus(self, step: u64) -> Self {
        Self((self.0 & !(u64::from(STOP | WAYS) << ONWARD)).wrapping_add(step))
    }
}

/// For each set of just one way, what a step that way adds to a walker. For other sets, 0.
#[derive(Clone, Debug)]
pub(super) struct Steps([u64; 16]);

impl Steps {
    /// For places that are this far apart from row to row.
    pub fn new(stride: usize) -> Self {
        let mut steps = [0; 16];
        for dir in Dir::ALL {
            let ahead = i64::from(dir.offset().row) * stride as i64 + i64::from(dir.offset().col);
            let onward = (STOP | WAYS) ^ 1 << dir.opposite() as u8;
            steps[1 << dir as u8] =
                ((1 << DISTANCE) + (i64::from(onward) << ONWARD) + ahead) as u64;
        }
        Self(steps)
    }

    #[inline(always)]
    pub fn take(&self, walker: Walker, way: usize) -> Walker {
        walker.plus(self.0[1 << way])
    }

    /// The walker a step further, if its cell has just one way on and no [`STOP`].
    #[inline(always)]
    pub fn follow(&self, walker: Walker, cells: &[u8]) -> Option<Walker> {
        let step = *self.0.get(usize::from(walker.onward(cells[walker.place()])))?;
        (step != 0).then(|| walker.plus(step))
    }
}
