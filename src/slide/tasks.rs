//! Sharing a batch out among threads.

use crate::boards::{Boards, Shape};
use crate::engine::Engine;
use crate::error::Result;

/// How many boards make a task: some microseconds of work, in whole vectors.
pub(super) fn task_size(shape: Shape) -> usize {
    ((1 << 16) / shape.cells()).max(1).next_multiple_of(64)
}

impl Engine<'_> {
    /// Calls `work` with each task's first board number, its cells and its part of the output.
    pub(super) fn each_task<Out>(
        &self,
        boards: Boards,
        outs: impl ExactSizeIterator<Item = Out> + Send,
        work: impl Fn(usize, &[u8], Out) -> Result<()> + Sync,
    ) -> Result<()> {
        let size = task_size(boards.shape());
        self.each(boards.cells().len() / 4, boards.chunks(size).zip(outs), |task, (cells, out)| {
            let first = task * size;
            work(first, cells, out).map_err(|error| error.at(first * boards.shape().cells()))
        })
    }
}
