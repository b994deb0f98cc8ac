//! Storage for bit planes.

use super::grid::MAX_LANES;
use crate::error::{Result, zeros};

/// Planes of equal size in one allocation, each aligned to a cache line.
pub(super) struct Planes {
    words: Vec<u64>,
    first: usize,
    size: usize,
}

impl Planes {
    /// `size` must be a multiple of [`MAX_LANES`].
    pub fn new(count: usize, size: usize) -> Result<Self> {
        let words: Vec<u64> = zeros(count * size + MAX_LANES)?;
        let first = words.as_ptr().addr().wrapping_neg() / 8 % MAX_LANES;
        Ok(Self { words, first, size })
    }

    /// The first `N` planes.
    #[inline(always)]
    pub fn split<const N: usize>(&mut self) -> [&mut [u64]; N] {
        let mut rest = &mut self.words[self.first..];
        let mut planes = [(); N].map(|()| Default::default());
        for plane in &mut planes {
            (*plane, rest) = rest.split_at_mut(self.size);
        }
        planes
    }
}

/// Plane `b` holds bit `b` of each cell's colour. Only the `depth` lowest planes are in use.
pub(super) struct Colours {
    store: Planes,
    pub depth: usize,
}

impl Colours {
    pub fn new(size: usize) -> Result<Self> {
        Ok(Self { store: Planes::new(u8::BITS as usize, size)?, depth: 0 })
    }

    #[inline(always)]
    pub fn planes(&self) -> impl DoubleEndedIterator<Item = &[u64]> + Clone {
        let (words, size) = (&self.store.words[self.store.first..], self.store.size);
        (0..self.depth).map(move |bit| &words[bit * size..][..size])
    }

    #[inline(always)]
    pub fn planes_mut(&mut self) -> impl Iterator<Item = &mut [u64]> {
        let (mut rest, size) = (&mut self.store.words[self.store.first..], self.store.size);
        (0..self.depth).map_while(move |_| rest.split_off_mut(..size))
    }
}
