//! States numbered like the digits of a mixed-radix number.

/// A state's own number among `count`, for [`State::slot`](crate::State::slot).
///
/// A slot whose index is out of range, or whose count overflows, is void: its state is hashed, so
/// it never shares a place with another.
///
/// ```
/// use gridseek::Slot;
///
/// let cell_then_facing = Slot::new(7, 100).and(2, 4);
/// assert_eq!(cell_then_facing.index(), Some(207));
/// assert_eq!(cell_then_facing.count(), 400);
/// assert_eq!(Slot::new(7, 100).and(4, 4).index(), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Slot {
    index: usize,
    count: usize,
    /// Whether each part is in its range. Nothing here branches, so that the count, which is the same
    /// for every state, is worked out once for many.
    is_in_range: bool,
}

impl Slot {
    /// Number `index` of `count`. Use the same `count` for every state.
    #[inline]
    pub const fn new(index: usize, count: usize) -> Self {
        Self { index, count, is_in_range: index < count }
    }

    /// Adds another part of the state, which is number `index` of `count`.
    ///
    /// It becomes the highest digit. So start with the part that most moves change, such as the cell,
    /// and successors lie close together in memory.
    #[inline]
    pub const fn and(self, index: usize, count: usize) -> Self {
        let (total, overflows) = self.count.overflowing_mul(count);
        Self {
            index: index.wrapping_mul(self.count).wrapping_add(self.index),
            count: total & (overflows as usize).wrapping_sub(1),
            is_in_range: self.is_in_range & (index < count),
        }
    }

    /// The number, unless the slot is void.
    #[inline]
    #[must_use]
    pub const fn index(self) -> Option<usize> {
        if self.is_in_range && self.index < self.count { Some(self.index) } else { None }
    }

    /// How many slots there are.
    #[inline]
    #[must_use]
    pub const fn count(self) -> usize {
        self.count
    }
}
