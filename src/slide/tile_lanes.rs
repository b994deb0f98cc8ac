//! 2048 boards in byte lanes. `merge.rs` moves them, and `spawn.rs` adds tiles.

use std::ops::{Deref, DerefMut};

use fearless_simd::prelude::*;

use super::rules::{MAX_EXPONENT, Merges};
use crate::error::{Result, all_at_most};
use crate::lanes::{Bytes, Lanes, Size};

pub(crate) struct TileLanes<S: Simd, Z: Size> {
    pub(super) lanes: Lanes<S, Z>,
    /// The exponents of the tiles that the last slide made, and zeros.
    pub(super) made: Z::Cells<Bytes<S>>,
    merges: Merges,
}

impl<S: Simd, Z: Size> TileLanes<S, Z> {
    #[inline(always)]
    pub fn new(simd: S, size: Z, merges: Merges) -> Self {
        let lanes = Lanes::new(simd, size);
        Self { made: lanes.cells.clone(), lanes, merges }
    }

    /// [`with_lanes`] fixes the size only for ordinary merges, so then the compiler knows both.
    #[inline(always)]
    pub(super) fn merges(&self) -> Merges {
        if Z::FIXED { Merges::Once } else { self.merges }
    }

    /// Loads and checks `boards` a vector at a time, and calls `work` with the number of the first
    /// board loaded and the next of `outs`.
    #[inline(always)]
    pub(super) fn for_each_load<Out>(
        &mut self,
        boards: &[u8],
        outs: impl Iterator<Item = Out>,
        mut work: impl FnMut(&mut Self, usize, Out),
    ) -> Result<()> {
        let limit = self.splat(MAX_EXPONENT);
        for (i, out) in outs.enumerate() {
            let first = i * self.width();
            let rest = &boards[first * self.area()..];
            self.load(rest);
            let mut largest = limit;
            for &cell in self.board() {
                largest = largest.max(cell);
            }
            if !largest.simd_eq(limit).all_true() {
                find_excess(boards)?;
            }
            work(self, first, out);
        }
        Ok(())
    }
}

#[cold]
fn find_excess(boards: &[u8]) -> Result<()> {
    all_at_most("boards", boards, MAX_EXPONENT)
}

impl<S: Simd, Z: Size> Deref for TileLanes<S, Z> {
    type Target = Lanes<S, Z>;

    #[inline(always)]
    fn deref(&self) -> &Lanes<S, Z> {
        &self.lanes
    }
}

impl<S: Simd, Z: Size> DerefMut for TileLanes<S, Z> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Lanes<S, Z> {
        &mut self.lanes
    }
}

/// Evaluates `$body` with `$lanes` bound to empty [`TileLanes`] for a backend, shape and merges.
macro_rules! with_lanes {
    ($backend:expr, $shape:expr, $lanes:pat => $body:expr) => {
        $crate::slide::with_lanes!($backend, $shape, $crate::Merges::Once, $lanes => $body)
    };
    ($backend:expr, $shape:expr, $merges:expr, $lanes:pat => $body:expr) => {
        if ($shape, $merges) == ($crate::Shape::FOUR_BY_FOUR, $crate::Merges::Once) {
            $crate::backend::dispatch!($backend, simd => {
                let size = $crate::lanes::Fixed::<16, 4>;
                let $lanes = $crate::slide::TileLanes::new(simd, size, $merges);
                $body
            })
        } else {
            $crate::backend::dispatch!($backend, simd => {
                let size = $crate::lanes::AnySize($shape);
                let $lanes = $crate::slide::TileLanes::new(simd, size, $merges);
                $body
            })
        }
    };
}

pub(crate) use with_lanes;
