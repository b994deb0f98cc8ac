//! Storage for bit planes.

use super::grid::MAX_LANES;
use crate::error::Result;
use crate::memory::zeros;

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

/// Plane `b` holds bit `b` of each cell's colour. Only the `depth` lowest planes are in use: 2, 3, 4
/// or 8.
pub(super) struct Colours {
    pub store: Planes,
    pub depth: usize,
}

impl Colours {
    pub fn new(size: usize) -> Result<Self> {
        Ok(Self { store: Planes::new(u8::BITS as usize, size)?, depth: 0 })
    }

    /// Uses enough planes for all the bits that `boards` has.
    #[inline(always)]
    pub fn fit(&mut self, boards: &[u8]) {
        self.depth = match boards.iter().fold(0, |bits, cell| bits | cell) {
            0..4 => 2,
            4..8 => 3,
            8..16 => 4,
            _ => 8,
        };
    }

    #[inline(always)]
    pub fn planes(&self) -> impl DoubleEndedIterator<Item = &[u64]> + Clone {
        let words = &self.store.words[self.store.first..];
        let size = self.store.size;
        (0..self.depth).map(move |bit| &words[bit * size..][..size])
    }
}

/// Evaluates `$body` with `$planes` bound to an array of the colour planes in use. A loop over them
/// then unrolls, and they share their bounds checks.
macro_rules! with_planes {
    ($simd:expr, $colours:expr, $planes:pat => $body:expr) => {
        match $colours.depth {
            2 => with_planes!(2: $simd, $colours, $planes => $body),
            3 => with_planes!(3: $simd, $colours, $planes => $body),
            4 => with_planes!(4: $simd, $colours, $planes => $body),
            _ => with_planes!(8: $simd, $colours, $planes => $body),
        }
    };
    ($count:literal: $simd:expr, $colours:expr, $planes:pat => $body:expr) => {{
        let simd = $simd;
        $crate::backend::enter!(simd => {
            let $planes = $colours.store.split::<$count>();
            $body
        })
    }};
}

pub(super) use with_planes;
