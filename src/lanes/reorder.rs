//! Putting the cells of many boards in a new order. In lanes, that is only a choice of vectors.

use bytemuck::Pod;
use fearless_simd::{prelude::*, u8x16};

use super::{AnySize, Bytes, Lanes, TILE};
use crate::backend::{Backend, dispatch};
use crate::boards::Shape;

/// Fewer boards are quicker one by one.
pub(crate) const MANY_BOARDS: usize = 16;
/// Larger results would take the lanes out of the cache.
const MAX_CELLS: usize = 4096;

/// Sets cell `j` of board `i` in `to` to `from[i * step + sources[j]]`.
///
/// Every source must be below `step`, unless that is 1: boards then interleave, as in Fortran order.
pub(crate) fn reorder<T: Pod>(
    backend: Backend,
    from: &[T],
    step: usize,
    sources: &[u16],
    to: &mut [T],
) {
    let mut done = 0;
    let cells = sources.len();
    if size_of::<T>() == 1 && cells <= MAX_CELLS && to.len() >= MANY_BOARDS * cells {
        let (from, to) = (bytemuck::cast_slice(from), bytemuck::cast_slice_mut(to));
        done = dispatch!(backend, simd => match step {
            2..=TILE => by_shuffles(simd, from, step, sources, to),
            _ => in_lanes(simd, from, step, sources, to),
        });
    }
    for (i, board) in to.chunks_mut(cells).enumerate().skip(done) {
        let from = &from[i * step..];
        for (cell, &source) in board.iter_mut().zip(sources) {
            *cell = from[usize::from(source)];
        }
    }
}

/// For boards that fit in one block of a vector. The images of 4x4 take a third as long as in lanes.
///
/// Returns the number of boards done. Each reads and writes past its end, so the last few are left.
#[inline(always)]
fn by_shuffles<S: Simd>(
    simd: S,
    from: &[u8],
    step: usize,
    sources: &[u16],
    to: &mut [u8],
) -> usize {
    let width = Bytes::<S>::LEN;
    let mut order = Vec::from_iter(sources.iter().map(|&source| source as u8));
    order.resize(sources.len().next_multiple_of(width), 0);
    let mut done = 0;
    while let Some(board) = from[done * step..].first_chunk()
        && let Some(to) = to[done * sources.len()..].get_mut(..order.len())
    {
        let board = Bytes::<S>::block_splat(u8x16::load_array_ref(simd, board));
        for (to, order) in to.chunks_exact_mut(width).zip(order.chunks_exact(width)) {
            board.swizzle_dyn_within_blocks(Bytes::<S>::from_slice(simd, order)).store_slice(to);
        }
        done += 1;
    }
    done
}

/// Returns the number of boards done, which is all.
#[inline(always)]
fn in_lanes<S: Simd>(simd: S, from: &[u8], step: usize, sources: &[u16], to: &mut [u8]) -> usize {
    let mut old = Lanes::new(simd, AnySize(Shape::known(1, step)));
    let mut new = Lanes::new(simd, AnySize(Shape::known(1, sources.len())));
    for (load, to) in to.chunks_mut(new.width() * new.area()).enumerate() {
        let from = &from[load * old.width() * step..];
        let count = to.len() / new.area();
        if step > 1 {
            old.load(from);
        }
        for (cell, &source) in new.board_mut().iter_mut().zip(sources) {
            *cell = match step {
                1 => old.vector(&from[source.into()..][..count]),
                _ => old.board()[usize::from(source)],
            };
        }
        new.store(to, 1);
    }
    to.len() / sources.len()
}
