//! Games as a network takes them in.

use super::batch::View;
use crate::engine::Engine;
use crate::error::Result;

/// The parts of a game that an observation holds, board first.
#[derive(Clone, Copy)]
pub(crate) struct Parts {
    pub board: bool,
    pub preview: bool,
}

impl View<'_> {
    /// Writes every preview.
    pub(crate) fn previews(&self, out: &mut [u8]) {
        for (slot, out) in out.chunks_exact_mut(self.layout.preview).enumerate() {
            // Every game so far shows six bytes or none, and a copy of known size is no call.
            match <&mut [u8; 6]>::try_from(&mut *out) {
                Ok(out) => out.copy_from_slice(self.preview(slot)),
                Err(_) => out.copy_from_slice(self.preview(slot)),
            }
        }
    }

    /// Writes a channel for each value that a cell can hold, with 1 for the one that it does.
    pub(crate) fn one_hot<T>(&self, engine: &Engine, parts: Parts, out: &mut [T]) -> Result<()>
    where
        T: Copy + Send + From<u8>,
    {
        let (cells, channels) = (self.layout.shape.cells(), self.layout.channels);
        let (nanos, each) = (size_of_val(out) / 8, out.len() / self.scores.len());
        let count = ((1 << 14) / (each * size_of::<T>())).max(1);
        let mark = |values: &[u8], out: &mut [T]| {
            for (&value, channels) in values.iter().zip(out.chunks_exact_mut(channels)) {
                channels[usize::from(value).min(channels.len() - 1)] = T::from(1);
            }
        };
        let engine = engine.unstoppable();
        engine.run(
            nanos,
            out.chunks_mut(count * each),
            || Ok(()),
            |(), task, out| {
                out.fill(T::from(0));
                for (slot, out) in (task * count..).zip(out.chunks_exact_mut(each)) {
                    let board = &self.boards[slot * cells..][..if parts.board { cells } else { 0 }];
                    mark(board, out);
                    if parts.preview {
                        mark(self.preview(slot), &mut out[board.len() * channels..]);
                    }
                }
                Ok(())
            },
        )
    }
}
