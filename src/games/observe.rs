//! Games as a network takes them in.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::NoUninit;
use fearless_simd::{prelude::*, u8x16};
use itertools::izip;

use super::game::Part;
use super::view::View;
use crate::backend::{dispatch, prefetch};
use crate::engine::Engine;
use crate::error::Result;
use crate::memory::zeros;
use crate::slide::store_first;

/// The bytes of one-hot observations in a task.
const TASK_BYTES: usize = 1 << 17;
/// The cells that one shuffle can pick from.
const BLOCK: usize = 16;
const MAX_CHANNELS: usize = 64;

/// The form of an observation.
#[cfg(feature = "python")]
#[derive(Clone, Copy)]
pub(crate) enum Form {
    /// Each part as it is, in bytes.
    Default,
    /// Each part with a last axis of channels, in bytes.
    OneHot,
    /// All those in one row of floats.
    Flat,
}

#[cfg(feature = "python")]
impl super::game::Layout {
    /// The number of values that a player sees.
    pub(crate) fn observed(&self) -> usize {
        self.parts.iter().map(Part::size).sum()
    }

    /// The memory that one game's observation takes.
    pub(crate) fn observed_bytes(&self, form: Form) -> usize {
        match form {
            Form::Default => self.observed(),
            Form::OneHot => self.observed() * self.channels,
            Form::Flat => self.observed() * self.channels * size_of::<f32>(),
        }
    }
}

impl<'a> View<'a> {
    /// Each part of the games as it is, each part one-hot, and all parts one-hot together. This is
    /// for the fuzzer.
    #[doc(hidden)]
    pub fn every_form(&self, engine: &Engine) -> Result<([Parts; 2], Vec<f32>)> {
        let (parts, channels) = (&self.layout.parts, self.layout.channels);
        let (mut plain, mut hot) = (Vec::new(), Vec::new());
        for part in parts {
            let len = self.scores.len() * part.size();
            let (mut bytes, mut flags) = (zeros(len)?, zeros(len * channels)?);
            self.copy(part, &mut bytes);
            self.one_hot(engine, std::slice::from_ref(part), &mut flags)?;
            plain.push(bytes);
            hot.push(flags);
        }
        let mut flat = zeros(hot.iter().map(Vec::len).sum())?;
        self.one_hot(engine, parts, &mut flat)?;
        Ok(([plain, hot], flat))
    }

    /// One part of each game, from slot `first` on.
    fn rows(&self, part: &Part, first: usize) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let size = part.size();
        let (bytes, step, offset) = match part.offset {
            None => (self.boards, size, 0),
            Some(offset) => (self.extras, self.layout.extra, offset),
        };
        bytes[first * step..].chunks_exact(step).map(move |game| &game[offset..][..size])
    }

    /// Writes one part of every game.
    pub(crate) fn copy(&self, part: &Part, out: &mut [u8]) {
        if part.offset.is_none() {
            return out.copy_from_slice(self.boards);
        }
        for (out, row) in out.chunks_exact_mut(part.size()).zip(self.rows(part, 0)) {
            // A copy of known size is no call. For Puyo's pairs that saves 3% of a step.
            match <&mut [u8; 6]>::try_from(&mut *out) {
                Ok(out) => out.copy_from_slice(row),
                Err(_) => out.copy_from_slice(row),
            }
        }
    }

    /// Some parts of some games, game after game.
    fn joined(&self, parts: &[Part], slots: Range<usize>) -> Vec<u8> {
        let (each, mut start) = (parts.iter().map(Part::size).sum::<usize>(), 0);
        let mut cells = vec![0; slots.len() * each];
        for part in parts {
            for (row, game) in self.rows(part, slots.start).zip(cells.chunks_exact_mut(each)) {
                game[start..][..row.len()].copy_from_slice(row);
            }
            start += part.size();
        }
        cells
    }

    /// Writes some parts of every game, with a channel for each value that a cell can hold.
    pub(crate) fn one_hot<T>(&self, engine: &Engine, parts: &[Part], out: &mut [T]) -> Result<()>
    where
        T: NoUninit + Send + From<u8>,
    {
        let (channels, each) = (self.layout.channels, out.len() / self.scores.len());
        let count = engine.task((TASK_BYTES / (each * size_of::<T>())).max(1));
        engine.each(size_of_val(out) / 8, out.chunks_mut(count * each), |task, out| {
            let (first, games) = (task * count, out.len() / each);
            let cells: Cow<[u8]> = match parts {
                [Part { offset: None, .. }] => {
                    self.boards[first * each / channels..][..out.len() / channels].into()
                }
                _ => self.joined(parts, first..first + games).into(),
            };
            dispatch!(engine.backend, simd => spread(simd, &cells, channels, out));
            Ok(())
        })
    }
}

/// Writes a channel for each value of each cell. Sixteen cells go at a time: each byte of the result
/// picks its cell with a shuffle, and compares that with its channel.
#[inline(always)]
fn spread<S: Simd, T: NoUninit + From<u8>>(simd: S, cells: &[u8], channels: usize, out: &mut [T]) {
    let (width, zero) = (S::u8s::LEN, S::u8s::splat(simd, 0));
    let (mut sources, mut wanted) = ([0; BLOCK * MAX_CHANNELS], [0; BLOCK * MAX_CHANNELS]);
    for cell in 0..BLOCK {
        sources[cell * channels..][..MAX_CHANNELS].fill(cell as u8);
        izip!(&mut wanted[cell * channels..][..MAX_CHANNELS], 0..).for_each(|(byte, n)| *byte = n);
    }
    let (blocks, rest) = cells.as_chunks::<BLOCK>();
    let mut last = [0; BLOCK];
    last[..rest.len()].copy_from_slice(rest);
    let len = (BLOCK * channels).next_multiple_of(width);
    for i in 0..cells.len().div_ceil(BLOCK) {
        let block = u8x16::load_array_ref(simd, blocks.get(i).unwrap_or(&last));
        let block = S::u8s::block_splat(block).min(channels as u8 - 1);
        macro_rules! write_to {
            ($outs:expr) => {
                for (out, sources, wanted) in
                    izip!($outs, sources.chunks_exact(width), wanted.chunks_exact(width))
                {
                    let values = block.swizzle_dyn_within_blocks(S::u8s::from_slice(simd, sources));
                    let hot =
                        values.simd_eq(S::u8s::from_slice(simd, wanted)).select(zero + 1, zero);
                    store_first(hot.as_slice(), out, T::from);
                }
            };
        }
        // The last vector spills into the next block's room, and is written over.
        let room = &mut out[i * BLOCK * channels..];
        if let Some(ahead) = room.get(4 * len..5 * len) {
            prefetch(simd, bytemuck::cast_slice(ahead));
        }
        match room.get_mut(..len) {
            Some(room) => write_to!(room.chunks_exact_mut(width)),
            None => write_to!(room.chunks_mut(width)),
        }
    }
}

/// An array for each part of an observation.
type Parts = Vec<Vec<u8>>;
