//! Many boards at once, one to each byte lane.
//!
//! ```text
//!                lane 0    lane 1    lane 2   ...
//!   vector 0     A[0][0]   B[0][0]   C[0][0]
//!   vector 1     A[0][1]   B[0][1]   C[0][1]
//!   ...
//! ```
//!
//! A rule is then compares and selects between whole vectors: branchless, with no table, and the
//! same code for every size of board. 2048 and Puyo each build theirs on [`Lanes`].

pub(crate) mod reorder;
mod size;
mod transpose;

use fearless_simd::prelude::*;

use crate::backend::prefetch;
pub(crate) use size::{AnySize, Fixed, Size};
pub(crate) use transpose::Bytes;
use transpose::{TILE, gather, scatter};

/// The most lanes that any backend has.
pub(crate) const MAX_WIDTH: usize = 64;

pub(crate) struct Lanes<S: Simd, Z: Size> {
    pub simd: S,
    pub size: Z,
    /// A vector for each cell.
    pub cells: Z::Cells<Bytes<S>>,
    /// Stands in for boards that are too few, or too small, for whole tiles.
    padded: Vec<u8>,
}

impl<S: Simd, Z: Size> Lanes<S, Z> {
    #[inline(always)]
    pub fn new(simd: S, size: Z) -> Self {
        let cells = size.cells(Bytes::<S>::splat(simd, 0));
        Self { simd, size, cells, padded: Vec::new() }
    }

    /// The number of boards held at once.
    #[inline(always)]
    pub fn width(&self) -> usize {
        Bytes::<S>::LEN
    }

    /// The number of cells in a board.
    #[inline(always)]
    pub fn area(&self) -> usize {
        self.size.shape().cells()
    }

    #[inline(always)]
    pub fn board(&self) -> &[Bytes<S>] {
        &self.cells.as_ref()[..self.area()]
    }

    #[inline(always)]
    pub fn board_mut(&mut self) -> &mut [Bytes<S>] {
        let area = self.area();
        &mut self.cells.as_mut()[..area]
    }

    #[inline(always)]
    pub fn splat(&self, byte: u8) -> Bytes<S> {
        Bytes::<S>::splat(self.simd, byte)
    }

    /// A vector of up to one byte for each lane.
    #[inline(always)]
    pub fn vector(&self, bytes: &[u8]) -> Bytes<S> {
        if bytes.len() == self.width() {
            return Bytes::<S>::from_slice(self.simd, bytes);
        }
        let mut padded = [0; MAX_WIDTH];
        padded[..bytes.len()].copy_from_slice(bytes);
        Bytes::<S>::from_slice(self.simd, &padded[..self.width()])
    }

    /// Takes the first boards of `boards`. Lanes left over get empty boards.
    #[inline(always)]
    pub fn load(&mut self, boards: &[u8]) {
        let (area, width) = (self.area(), self.width());
        let reach = (width - 1) * area + area.max(TILE);
        let ahead = boards.get(2 * reach..3 * reach);
        let boards = boards.get(..reach).unwrap_or_else(|| pad(&mut self.padded, boards, reach));
        for first in tiles(area) {
            // A share for each tile, since too many requests at once would hold up the work.
            if let Some(ahead) = ahead {
                prefetch(self.simd, &ahead[first * width..][..area.min(TILE) * width], 0);
            }
            let tile = gather::<S, Z>(self.simd, &boards[first..reach], area);
            self.cells.as_mut()[first..][..TILE].copy_from_slice(&tile);
        }
    }

    /// Replaces the board in one lane.
    #[inline(always)]
    pub fn put(&mut self, lane: usize, board: &[u8]) {
        let simd = self.simd;
        let chosen = S::mask8s::from_bitmask(simd, 1 << lane);
        for (cell, &byte) in self.cells.as_mut().iter_mut().zip(board) {
            *cell = chosen.select(Bytes::<S>::splat(simd, byte), *cell);
        }
    }

    /// Stores the first lanes in `boards`, with room for `spacing` boards from each to the next.
    #[inline(always)]
    pub fn store(&mut self, boards: &mut [u8], spacing: usize) {
        let (area, width) = (self.area(), self.width());
        let direct = area >= TILE && boards.len() >= ((width - 1) * spacing + 1) * area;
        let (to, step) = if direct {
            (&mut *boards, spacing * area)
        } else {
            self.padded.resize(spacing * width * area + TILE, 0);
            // A fixed size keeps a fixed step. A board under a tile spills, and is written over.
            (&mut self.padded[..], if Z::FIXED { spacing * area } else { area })
        };
        let to = &mut to[..(width - 1) * step + area.max(TILE)];
        for first in tiles(area) {
            let tile = self.cells.as_ref()[first..].first_chunk().expect("a tile fits");
            scatter::<S, Z>(self.simd, *tile, &mut to[first..], step);
        }
        if !direct {
            unpad(&self.padded, step, boards, spacing * area, area);
        }
    }

    /// Stores four bytes for each of the first lanes, one from each vector.
    #[inline(always)]
    pub fn store_fours<T>(
        &self,
        [a, b, c, d]: [Bytes<S>; 4],
        out: &mut [T],
        convert: impl Fn(u8) -> T,
    ) {
        let (even, odd) = (a.interleave(c), b.interleave(d));
        let (low, high) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
        let width = self.width();
        let mut bytes = [0; 4 * MAX_WIDTH];
        for (i, vector) in [low.0, low.1, high.0, high.1].into_iter().enumerate() {
            vector.store_slice(&mut bytes[i * width..][..width]);
        }
        store_first(&bytes[..4 * width], out, convert);
    }
}

/// The first cell of each tile. The last tile overlaps the one before, so as to end with the board.
#[inline(always)]
fn tiles(area: usize) -> impl Iterator<Item = usize> {
    (0..area.div_ceil(TILE)).map(move |i| (i * TILE).min(area.saturating_sub(TILE)))
}

#[cold]
fn pad<'a>(padded: &'a mut Vec<u8>, boards: &[u8], len: usize) -> &'a [u8] {
    padded.clear();
    padded.reserve(len + TILE); // Enough to store them too.
    padded.extend_from_slice(boards);
    padded.resize(len, 0);
    padded
}

fn unpad(from: &[u8], from_step: usize, to: &mut [u8], to_step: usize, area: usize) {
    if to_step == area {
        return to.copy_from_slice(&from[..to.len()]);
    }
    for (to, from) in to.chunks_mut(to_step).zip(from.chunks(from_step)) {
        to[..area].copy_from_slice(&from[..area]);
    }
}

/// Runs `$body` with `$items` cut to `$width`, if it has so many. That case is compiled apart: with
/// the length known, its loops become whole vectors.
macro_rules! with_first {
    ($width:expr, $items:ident => $body:expr) => {
        if let Some($items) = $items.get_mut(..$width) {
            $body;
        } else {
            $body;
            // Or else the compiler may join the two into one call of `memcpy`.
            std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::Release);
        }
    };
}

/// Stores as many of `lanes` as `out` has room for.
#[inline(always)]
pub(crate) fn store_first<T: Copy, U>(lanes: &[T], out: &mut [U], convert: impl Fn(T) -> U) {
    with_first!(lanes.len(), out => for (out, &lane) in out.iter_mut().zip(lanes) {
        *out = convert(lane);
    });
}

pub(crate) use with_first;
