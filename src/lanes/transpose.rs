//! Boards back to back, to a vector for each cell, and back again.
//!
//! Sixteen cells go at a time. Vector `j` is loaded with those cells of boards `j`, `j + 16`, and
//! so on, one to each 16-byte block. Every block then is a 16x16 matrix to transpose on its own,
//! which is what byte shuffles are quickest at. Boards that go [`in_fours`] differ only in order.

use std::ops::Range;
use std::sync::atomic::{Ordering, compiler_fence};

use fearless_simd::{prelude::*, u8x16};

use super::size::Size;

pub(crate) type Bytes<S> = <S as Simd>::u8s;

pub(super) const TILE: usize = 16;

/// Loads the 16 bytes at every `step` of `from`, a lane each, and returns a vector for each byte.
#[inline(always)]
pub(super) fn gather<S: Simd, Z: Size>(simd: S, from: &[u8], step: usize) -> [Bytes<S>; TILE] {
    let mut tile = [Bytes::<S>::splat(simd, 0); TILE];
    if in_fours::<S, Z>(step) {
        for (j, vector) in tile.iter_mut().enumerate() {
            *vector = Bytes::<S>::from_slice(simd, &from[64 * j..][..64]);
        }
        return deal(simd, transpose(simd, tile), 4);
    }
    for (j, vector) in tile.iter_mut().enumerate() {
        *vector = from_blocks(
            simd,
            #[inline(always)]
            |block| u8x16::from_slice(simd, &from[block_place(block, step)][place(j, step)]),
        );
    }
    transpose(simd, tile)
}

/// The inverse of [`gather`]. Writes the lanes in ascending order.
#[inline(always)]
pub(super) fn scatter<S: Simd, Z: Size>(
    simd: S,
    tile: [Bytes<S>; TILE],
    to: &mut [u8],
    step: usize,
) {
    if in_fours::<S, Z>(step) {
        for (j, vector) in transpose(simd, deal(simd, tile, TILE)).iter().enumerate() {
            vector.store_slice(&mut to[64 * j..][..64]);
        }
        return;
    }
    let tile = transpose(simd, tile);
    for block in 0..Bytes::<S>::LEN / TILE {
        let to = &mut to[block_place(block, step)];
        for (j, vector) in tile.iter().enumerate() {
            let cells = &vector.as_slice()[block * TILE..][..TILE];
            to[place(j, step)].copy_from_slice(cells);
            // The compiler would join neighbouring stores, with shuffles that cost more than they do.
            if step == TILE {
                compiler_fence(Ordering::Release);
            }
        }
    }
}

/// Whether four neighbouring boards fill a vector. They then go as one, though that puts them in
/// different blocks: a shuffle of the lanes is cheaper than four loads or stores. Other sizes are
/// spared even the question.
#[inline(always)]
fn in_fours<S: Simd, Z: Size>(step: usize) -> bool {
    Z::FIXED && step == TILE && Bytes::<S>::LEN == 4 * TILE
}

/// Cuts the lanes of each vector into equal `piles`, and takes a lane from each in turn.
#[inline(always)]
fn deal<S: Simd>(simd: S, mut tile: [Bytes<S>; TILE], piles: usize) -> [Bytes<S>; TILE] {
    let (pile, mut order) = (Bytes::<S>::LEN / piles, Bytes::<S>::splat(simd, 0));
    for (lane, source) in order.as_mut_slice().iter_mut().enumerate() {
        *source = (lane % piles * pile + lane / piles) as u8;
    }
    for vector in &mut tile {
        *vector = vector.swizzle_dyn(order);
    }
    tile
}

/// A step is far below 2^32. Saying so spares each lane an overflow check.
#[inline(always)]
fn place(lane: usize, step: usize) -> Range<usize> {
    let first = lane * (step as u32 as usize);
    first..first + TILE
}

/// The places of a block's lanes. All blocks are equally long, so they share their bounds checks.
#[inline(always)]
fn block_place(block: usize, step: usize) -> Range<usize> {
    let first = place(block * TILE, step).start;
    first..first + place(TILE - 1, step).end
}

#[inline(always)]
fn from_blocks<S: Simd>(simd: S, block: impl Fn(usize) -> u8x16<S>) -> Bytes<S> {
    match Bytes::<S>::LEN {
        16 => Bytes::<S>::from_slice(simd, block(0).as_slice()),
        32 => Bytes::<S>::from_slice(simd, block(0).combine(block(1)).as_slice()),
        _ => {
            let (low, high) = (block(0).combine(block(1)), block(2).combine(block(3)));
            Bytes::<S>::from_slice(simd, low.combine(high).as_slice())
        }
    }
}

/// Four perfect shuffles rotate the eight bits of (vector, byte) by four, which swaps the two.
#[inline(always)]
fn transpose<S: Simd>(simd: S, tile: [Bytes<S>; TILE]) -> [Bytes<S>; TILE] {
    shuffle(simd, shuffle(simd, shuffle(simd, shuffle(simd, tile))))
}

#[inline(always)]
fn shuffle<S: Simd>(simd: S, tile: [Bytes<S>; TILE]) -> [Bytes<S>; TILE] {
    let mut out = tile;
    for j in 0..TILE / 2 {
        (out[2 * j], out[2 * j + 1]) = interleave_blocks(simd, tile[j], tile[j + TILE / 2]);
    }
    out
}

/// Interleaves the bytes of two vectors within each 16-byte block.
#[inline(always)]
fn interleave_blocks<S: Simd>(simd: S, a: Bytes<S>, b: Bytes<S>) -> (Bytes<S>, Bytes<S>) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::*;

        use fearless_simd::{kernel, u8x32, u8x64};

        macro_rules! unpack {
            ($token:ident: $Token:ident, $Vector:ident, $low:ident, $high:ident) => {{
                kernel!(
                    #[inline(always)]
                    fn unpack(
                        token: $Token,
                        a: &[u8],
                        b: &[u8],
                    ) -> [$Vector<fearless_simd::$Token>; 2] {
                        let (a, b) = ($Vector::from_slice(token, a), $Vector::from_slice(token, b));
                        let (a, b) = (a.into(), b.into());
                        [$low(a, b).simd_into(token), $high(a, b).simd_into(token)]
                    }
                );
                let [low, high] = unpack($token, a.as_slice(), b.as_slice());
                let (low, high) = (low.as_slice(), high.as_slice());
                return (Bytes::<S>::from_slice(simd, low), Bytes::<S>::from_slice(simd, high));
            }};
        }
        if let Some(token) = simd.level().as_avx512() {
            unpack!(token: Avx512, u8x64, _mm512_unpacklo_epi8, _mm512_unpackhi_epi8)
        }
        if let Some(token) = simd.level().as_avx2() {
            unpack!(token: Avx2, u8x32, _mm256_unpacklo_epi8, _mm256_unpackhi_epi8)
        }
    }
    debug_assert_eq!(Bytes::<S>::LEN, TILE, "{simd:?} has vectors of one block");
    a.interleave(b)
}
