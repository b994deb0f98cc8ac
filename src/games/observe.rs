//! Games as a network takes them in.

use std::borrow::Cow;

use bytemuck::NoUninit;
use fearless_simd::{prelude::*, u8x16};
use itertools::izip;

use super::game::{Layout, Part};
use super::view::View;
use crate::backend::{Backend, dispatch, prefetch, prefetch_at};
use crate::engine::Engine;
use crate::error::Result;
use crate::memory::zeros;
use crate::slide::store_first;

/// The bytes of one-hot observations in a task.
const TASK_BYTES: usize = 1 << 17;
/// The cells that one shuffle can pick from.
const BLOCK: usize = 16;
/// How many bytes ahead of the writing its room is fetched.
const AHEAD: usize = 2048;
const MAX_CHANNELS: usize = 64;

/// The form of an observation.
#[cfg(feature = "python")]
#[derive(Clone, Copy)]
pub(crate) enum Form {
    /// Each part as it is, in bytes.
    Default,
    /// Each part with a last axis of channels, in bytes. Counts stay as they are.
    OneHot,
    /// All those in one row of floats, with each count `n` as `log2(1 + n) / 31`.
    Flat,
}

fn size(parts: &[Part]) -> usize {
    parts.iter().map(Part::size).sum()
}

impl Layout {
    /// The length of a flat observation.
    pub(crate) fn flat(&self) -> usize {
        size(&self.parts) * self.channels + size(&self.counts)
    }

    /// The memory that one slot's observation takes.
    #[cfg(feature = "python")]
    pub(crate) fn observed_bytes(&self, form: Form) -> usize {
        let counts = size(&self.counts) * size_of::<i32>();
        match form {
            Form::Default => size(&self.parts) + counts,
            Form::OneHot => size(&self.parts) * self.channels + counts,
            Form::Flat => self.flat() * size_of::<f32>(),
        }
    }
}

impl<'a> View<'a> {
    /// Each part of the games as it is, each part one-hot, and the flat form. This is for the
    /// fuzzer.
    #[doc(hidden)]
    pub fn every_form(&self, engine: &Engine) -> Result<([Parts; 2], Vec<f32>)> {
        let (mut plain, mut hot) = (Vec::new(), Vec::new());
        for part in &self.layout.parts {
            let mut flags = zeros(self.rows() * part.size() * self.layout.channels)?;
            self.one_hot(engine, part, &mut flags)?;
            plain.push(self.joined(engine.backend, std::slice::from_ref(part)).into_owned());
            hot.push(flags);
        }
        let mut flat = zeros(self.rows() * self.layout.flat())?;
        self.flatten(engine, &mut flat)?;
        Ok(([plain, hot], flat))
    }

    /// The number of observations that each game gives.
    fn rows_a_game(&self) -> usize {
        if self.seat.is_some() { 1 } else { self.layout.seats }
    }

    /// The number of observations.
    fn rows(&self) -> usize {
        self.scores.len() / self.layout.seats * self.rows_a_game()
    }

    /// The games that give `count` observations from `first` on.
    fn some(&self, first: usize, count: usize) -> Self {
        let [first, count] =
            [first, count].map(|rows| rows / self.rows_a_game() * self.layout.seats);
        let (cells, extra) = (self.layout.shape.cells(), self.layout.extra);
        Self {
            boards: &self.boards[first * cells..][..count * cells],
            extras: &self.extras[first * extra..][..count * extra],
            scores: &self.scores[first..][..count],
            ..*self
        }
    }

    /// Writes one part of every observation.
    pub(crate) fn copy(&self, backend: Backend, part: &Part, out: &mut [u8]) {
        let (bytes, offset) = part.offset.map_or((self.boards, 0), |offset| (self.extras, offset));
        if part.offset.is_none() && !part.sided {
            return out.copy_from_slice(bytes);
        }
        let count = self.scores.len() / self.layout.seats;
        let (games, each) = (bytes.chunks_exact(bytes.len() / count), out.len() / count);
        let len = each / self.rows_a_game() / (1 + usize::from(part.sided));
        dispatch!(backend, simd => {
            // The observations of a game show these sides of it, one after another.
            macro_rules! sides {
                ($sides:expr, $len:expr) => {{
                    for (game, own) in izip!(games, out.chunks_exact_mut($sides.len() * $len)) {
                        // The CPU keeps ahead of smaller steps by itself.
                        if own.len() >= 16 {
                            prefetch(simd, own, AHEAD);
                            prefetch_at(simd, game.as_ptr().wrapping_add(8 * game.len() + offset));
                        }
                        for (side, out) in izip!($sides, own.chunks_exact_mut($len)) {
                            out.copy_from_slice(&game[offset + side * $len..][..$len]);
                        }
                    }
                }};
            }
            // A copy of known size is no call. These are Puyo's.
            match (part.sided, self.seat, len) {
                (false, None, 6) if each == 6 => sides!([0], 6),
                (false, None, 4) if each == 8 => sides!([0, 0], 4),
                (false, ..) => sides!(&[0, 0][..self.rows_a_game()], len),
                (true, None, 6) => sides!([0, 1, 1, 0], 6),
                (true, None, 24) => sides!([0, 1, 1, 0], 24),
                (true, None, 78) => sides!([0, 1, 1, 0], 78),
                (true, None, _) => sides!([0, 1, 1, 0], len),
                (true, Some(seat), _) => sides!([seat, 1 - seat], len),
            }
        });
    }

    /// Writes one of the counts of every observation.
    pub(crate) fn copy_counts(&self, backend: Backend, part: &Part, out: &mut [i32]) {
        self.copy(backend, part, bytemuck::cast_slice_mut(out));
        out.iter_mut().for_each(|count| *count = i32::from_le(*count));
    }

    /// Some parts of each observation, one observation after another.
    fn joined(&self, backend: Backend, parts: &[Part]) -> Cow<'a, [u8]> {
        if let [Part { offset: None, sided: false, .. }] = parts {
            return self.boards.into();
        }
        let (mut all, mut start) = (vec![0; self.rows() * size(parts)], 0);
        for part in parts {
            let mut bytes = vec![0; self.rows() * part.size()];
            self.copy(backend, part, &mut bytes);
            for (own, row) in izip!(bytes.chunks(part.size()), all.chunks_mut(size(parts))) {
                row[start..][..own.len()].copy_from_slice(own);
            }
            start += part.size();
        }
        all.into()
    }

    /// Writes one part of every observation, with a channel for each value that a cell can hold.
    pub(crate) fn one_hot(&self, engine: &Engine, part: &Part, out: &mut [u8]) -> Result<()> {
        self.in_tasks(engine, out, |view, out| {
            let cells = view.joined(engine.backend, std::slice::from_ref(part));
            dispatch!(engine.backend, simd => spread(simd, &cells, self.layout.channels, out));
        })
    }

    /// Writes every observation in the flat form.
    pub(crate) fn flatten(&self, engine: &Engine, out: &mut [f32]) -> Result<()> {
        let Layout { parts, counts, channels, .. } = self.layout;
        self.in_tasks(engine, out, |view, out| {
            // With no counts between them, all rows are one run of cells.
            let (cells, run) = (
                view.joined(engine.backend, parts),
                if counts.is_empty() { view.rows() } else { 1 },
            );
            let runs =
                izip!(cells.chunks(run * size(parts)), out.chunks_mut(run * self.layout.flat()));
            dispatch!(engine.backend, simd => for (cells, out) in runs {
                spread(simd, cells, *channels, &mut out[..cells.len() * channels]);
            });
            let mut start = size(parts) * channels;
            for part in counts {
                let mut numbers = vec![0; view.rows() * part.size()];
                view.copy_counts(engine.backend, part, &mut numbers);
                for (own, row) in
                    izip!(numbers.chunks(part.size()), out.chunks_mut(self.layout.flat()))
                {
                    izip!(&mut row[start..], own)
                        .for_each(|(out, &n)| *out = (n as f32 + 1.0).log2() / 31.0);
                }
                start += part.size();
            }
        })
    }

    /// Shares out the writing of a row of `out` for each observation.
    fn in_tasks<T: Send>(
        &self,
        engine: &Engine,
        out: &mut [T],
        write: impl Fn(Self, &mut [T]) + Sync,
    ) -> Result<()> {
        let each = out.len() / self.rows();
        let count = engine.task((TASK_BYTES / (each * size_of::<T>())).max(1));
        let count = count.next_multiple_of(self.rows_a_game());
        engine.each(size_of_val(out) / 8, out.chunks_mut(count * each), |task, out| {
            write(self.some(task * count, out.len() / each), out);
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
    let (step, mut cells, mut out) = (BLOCK * channels, cells, out);
    while let Some((&block, rest)) = cells.split_first_chunk()
        && let Some(room) = out.get_mut(..step.next_multiple_of(width))
    {
        write_block!(block, room.chunks_exact_mut(width));
        (cells, out) = (rest, &mut out[step..]);
    }
    for (cells, room) in izip!(cells.chunks(BLOCK), out.chunks_mut(step)) {
        let mut block = [0; BLOCK];
        block[..cells.len()].copy_from_slice(cells);
        write_block!(block, room.chunks_mut(width));
    }
}

/// An array for each part of an observation.
type Parts = Vec<Vec<u8>>;
