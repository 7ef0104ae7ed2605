//! The memory of a hash table.
//!
//! A large table is read at random, and with ordinary pages finding the page costs as much as reading
//! the bucket. Linux has pages of 2 MiB, but often gives them only to a mapping that asks. So there a
//! large table is such a mapping, and elsewhere it is a vector.

/// The bytes in a huge page.
pub(super) const HUGE: usize = 2 << 20;

cfg_select! {
    target_os = "linux" => {
        type Mapping = memmap2::MmapMut;

        fn map(bytes: usize) -> Option<Mapping> {
            let mapping = Mapping::map_anon(bytes).ok()?;
            mapping.advise(memmap2::Advice::HugePage).ok().map(|()| mapping)
        }
    }
    _ => {
        type Mapping = Box<[u8]>;

        fn map(_: usize) -> Option<Mapping> {
            None
        }
    }
}

/// Bytes that are cleared a slice at a time. They are in the mapping, if there is one.
#[derive(Debug, Default)]
pub(super) struct Pages {
    vector: Vec<u8>,
    mapping: Option<Mapping>,
    /// How many are clear, or in use.
    len: usize,
}

impl Clone for Pages {
    fn clone(&self) -> Self {
        let mut vector = Vec::with_capacity(self.capacity());
        vector.extend_from_slice(self.bytes());
        Self { vector, mapping: None, len: self.len }
    }
}

impl Pages {
    #[inline]
    pub fn capacity(&self) -> usize {
        self.mapping.as_ref().map_or(self.vector.capacity(), |mapping| mapping.len())
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        self.mapping.as_ref().map_or(&self.vector, |mapping| &mapping[..self.len])
    }

    #[inline(always)]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.mapping.as_mut().map_or(&mut self.vector, |mapping| &mut mapping[..self.len])
    }

    /// Gives up the bytes but keeps the memory.
    #[inline]
    pub fn discard(&mut self) {
        self.vector.clear();
        self.len = 0;
    }

    /// Discards the bytes and makes room for this many. `None`, with nothing changed, if the system
    /// has no more memory.
    ///
    /// One huge page can take the system 20 ms to hand over, so a search that `is_hurried` asks for none.
    pub fn restart(&mut self, bytes: usize, is_hurried: bool) -> Option<()> {
        if bytes > self.capacity() {
            self.grow(bytes, is_hurried)?;
        }
        self.discard();
        Some(())
    }

    fn grow(&mut self, bytes: usize, is_hurried: bool) -> Option<()> {
        let mapping = if bytes >= HUGE && !is_hurried { map(bytes) } else { None };
        let mut vector = Vec::new();
        if mapping.is_none() {
            // A large vector can mostly grow where it is. A small one would be copied.
            if self.vector.capacity() >= HUGE {
                return self.vector.try_reserve_exact(bytes - self.vector.len()).ok();
            }
            vector.try_reserve_exact(bytes).ok()?;
        }
        *self = Self { vector, mapping, len: 0 };
        Some(())
    }

    /// Adds cleared bytes until there are `len`.
    pub fn extend_to(&mut self, len: usize) {
        match &mut self.mapping {
            // A page that is read before it is written may turn out a small one.
            Some(mapping) => mapping[self.len..len].fill(0),
            None => self.vector.resize(len, 0),
        }
        self.len = len;
    }
}
