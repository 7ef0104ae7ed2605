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
/// assert_eq!(cell_then_facing.index(), Some(30));
/// assert_eq!(cell_then_facing.count(), 400);
/// assert_eq!(Slot::new(7, 100).and(4, 4).index(), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Slot {
    index: usize,
    count: usize,
}

impl Slot {
    /// Marked as rare, so that the usual case is a few branches that are never taken.
    #[cold]
    #[inline]
    const fn void() -> Self {
        Self::new(usize::MAX, 0)
    }

    /// Number `index` of `count`. Use the same `count` for every state.
    #[inline]
    pub const fn new(index: usize, count: usize) -> Self {
        Self { index, count }
    }

    /// Adds another part of the state, which is number `index` of `count`.
    #[inline]
    pub const fn and(self, index: usize, count: usize) -> Self {
        match self.count.checked_mul(count) {
            Some(total) if self.index < self.count && index < count => {
                Self::new(self.index * count + index, total)
            }
            _ => Self::void(),
        }
    }

    /// The number, unless the slot is void.
    #[inline]
    #[must_use]
    pub const fn index(self) -> Option<usize> {
        if self.index < self.count { Some(self.index) } else { None }
    }

    /// How many slots there are.
    #[inline]
    #[must_use]
    pub const fn count(self) -> usize {
        self.count
    }
}
