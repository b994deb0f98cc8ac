//! Games as a network takes them in.

use super::game::Part;
use super::view::View;
use crate::engine::Engine;
use crate::error::Result;
use crate::memory::zeros;

/// The bytes of one-hot observations in a task.
const TASK_BYTES: usize = 1 << 14;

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

    /// One of the games.
    #[doc(hidden)]
    pub fn only(self, slot: usize) -> Self {
        let (cells, extra) = (self.layout.shape.cells(), self.layout.extra);
        Self {
            layout: self.layout,
            boards: &self.boards[slot * cells..][..cells],
            extras: &self.extras[slot * extra..][..extra],
            scores: &self.scores[slot..=slot],
        }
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

    /// Writes some parts of every game, with a channel for each value that a cell can hold.
    pub(crate) fn one_hot<T>(&self, engine: &Engine, parts: &[Part], out: &mut [T]) -> Result<()>
    where
        T: Copy + Send + From<u8>,
    {
        let (channels, each) = (self.layout.channels, out.len() / self.scores.len());
        let count = engine.task((TASK_BYTES / (each * size_of::<T>())).max(1));
        engine.each(size_of_val(out) / 8, out.chunks_mut(count * each), |task, out| {
            out.fill(T::from(0));
            let mut start = 0;
            for part in parts {
                for (row, out) in self.rows(part, task * count).zip(out.chunks_exact_mut(each)) {
                    for (&value, out) in row.iter().zip(out[start..].chunks_exact_mut(channels)) {
                        out[usize::from(value).min(channels - 1)] = T::from(1);
                    }
                }
                start += part.size() * channels;
            }
            Ok(())
        })
    }
}

/// An array for each part of an observation.
type Parts = Vec<Vec<u8>>;
