//! Observations as a network takes them in: one-hot, or as one flat row of floats.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::NoUninit;
use fearless_simd::{prelude::*, u8x16};
use itertools::izip;

use super::game::{Layout, Observation, Part};
use crate::backend::{dispatch, prefetch};
use crate::engine::Engine;
use crate::error::Result;
use crate::lanes::store_first;

/// The bytes that a task writes.
const TASK_BYTES: usize = 1 << 17;
/// The cells that one shuffle can pick from.
const BLOCK: usize = 16;
/// How many bytes ahead of the writing its room is fetched.
const AHEAD: usize = 2048;
const MAX_CHANNELS: usize = 64;

fn size(parts: &[Part]) -> usize {
    parts.iter().map(Part::size).sum()
}

impl Layout {
    /// The length of one flat observation.
    pub fn flat_len(&self) -> usize {
        size(&self.parts) * self.channels + size(&self.counts)
    }

    /// Writes one of [`Observation::parts`] with a last axis of [`channels`](Self::channels).
    ///
    /// # Errors
    /// If the engine is told to stop.
    ///
    /// # Panics
    /// Unless `out` has just that length.
    pub fn one_hot(&self, engine: &Engine, cells: &[u8], out: &mut [u8]) -> Result<()> {
        assert_eq!(out.len(), cells.len() * self.channels);
        let nanos = out.len() / 8;
        let count = engine.task((TASK_BYTES / self.channels).next_multiple_of(BLOCK));
        let tasks = izip!(cells.chunks(count), out.chunks_mut(count * self.channels));
        engine.each(nanos, tasks, |_, (cells, out)| {
            dispatch!(engine.backend, simd => spread(simd, cells, self.channels, out));
            Ok(())
        })
    }

    /// Writes a row for each observation: its parts one-hot, then each count `n` as
    /// `log2(1 + n) / 31`.
    ///
    /// # Errors
    /// If the engine is told to stop.
    ///
    /// # Panics
    /// Unless `out` has [`flat_len`](Self::flat_len) floats for each observation.
    pub fn flatten(&self, engine: &Engine, seen: &Observation, out: &mut [f32]) -> Result<()> {
        let len = self.flat_len();
        assert_eq!(out.len(), seen.parts[0].len() / self.parts[0].size() * len);
        let cells_a_row = size(&self.parts);
        let count = engine.task((TASK_BYTES / (len * size_of::<f32>())).max(1));
        engine.each(size_of_val(out) / 8, out.chunks_mut(count * len), |task, out| {
            let rows = task * count..task * count + out.len() / len;
            let cells = joined(&seen.parts, &self.parts, rows.clone());
            if self.counts.is_empty() {
                dispatch!(engine.backend, simd => spread(simd, &cells, self.channels, out));
                return Ok(());
            }
            let counts = joined(&seen.counts, &self.counts, rows);
            let counts = counts.chunks(size(&self.counts));
            for (row, cells, counts) in
                izip!(out.chunks_mut(len), cells.chunks(cells_a_row), counts)
            {
                let (hot, scaled) = row.split_at_mut(cells_a_row * self.channels);
                dispatch!(engine.backend, simd => spread(simd, cells, self.channels, hot));
                for (scaled, &count) in izip!(scaled, counts) {
                    *scaled = (count as f32 + 1.0).log2() / 31.0;
                }
            }
            Ok(())
        })
    }
}

/// Some `rows` of an array for each of the `parts`, as one array with each row's parts side by side.
fn joined<'a, T: Copy>(arrays: &'a [Vec<T>], parts: &[Part], rows: Range<usize>) -> Cow<'a, [T]> {
    let sizes = Vec::from_iter(parts.iter().map(Part::size));
    if let [size] = sizes[..] {
        return arrays[0][rows.start * size..rows.end * size].into();
    }
    let mut all = Vec::with_capacity(rows.len() * size(parts));
    for row in rows {
        for (array, &size) in izip!(arrays, &sizes) {
            all.extend_from_slice(&array[row * size..][..size]);
        }
    }
    all.into()
}

/// Writes a channel for each value of each cell. Sixteen cells go at a time: each byte of the result
/// picks its cell with a shuffle, and compares that with its channel.
#[inline(always)]
fn spread<S: Simd, T: NoUninit + From<u8>>(
    simd: S,
    mut cells: &[u8],
    channels: usize,
    mut out: &mut [T],
) {
    let width = S::u8s::LEN;
    let zero = S::u8s::splat(simd, 0);
    let mut sources = [0; BLOCK * MAX_CHANNELS];
    let mut wanted = [0; BLOCK * MAX_CHANNELS];
    for cell in 0..BLOCK {
        sources[cell * channels..][..MAX_CHANNELS].fill(cell as u8);
        izip!(&mut wanted[cell * channels..][..MAX_CHANNELS], 0..).for_each(|(byte, n)| *byte = n);
    }
    macro_rules! write_block {
        ($block:expr, $outs:expr) => {
            let block =
                S::u8s::block_splat(u8x16::load_array(simd, $block)).min(channels as u8 - 1);
            for (out, sources, wanted) in
                izip!($outs, sources.chunks_exact(width), wanted.chunks_exact(width))
            {
                let values = block.swizzle_dyn_within_blocks(S::u8s::from_slice(simd, sources));
                let hot = values.simd_eq(S::u8s::from_slice(simd, wanted)).select(zero + 1, zero);
                prefetch(simd, out, AHEAD);
                store_first(hot.as_slice(), out, T::from);
            }
        };
    }
    // A block's last vector spills into the next block's room, and is written over.
    let step = BLOCK * channels;
    while let Some((&block, rest)) = cells.split_first_chunk()
        && let Some(room) = out.get_mut(..step.next_multiple_of(width))
    {
        write_block!(block, room.chunks_exact_mut(width));
        cells = rest;
        out = &mut out[step..];
    }
    for (cells, room) in izip!(cells.chunks(BLOCK), out.chunks_mut(step)) {
        let mut block = [0; BLOCK];
        block[..cells.len()].copy_from_slice(cells);
        write_block!(block, room.chunks_mut(width));
    }
}
