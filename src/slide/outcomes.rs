//! Every spawn that a board can get.

use std::hint::select_unpredictable;

use itertools::izip;

use super::rules::{MAX_EXPONENT, check};
use super::spawn::Odds;
use crate::backend::dispatch;
use crate::boards::Boards;
use crate::engine::Engine;
use crate::error::{Result, all_at_most, check_room};

/// A task writes boards of about this many bytes in all.
const TASK_BYTES: usize = 1 << 18;

impl Engine<'_> {
    /// Writes every spawn that each board can get, and its probability.
    ///
    /// A board of `n` cells has `2 * n` outcomes: number `2 * c` puts a 2 on cell `c`, and the
    /// next a 4. If the cell is taken, they leave the board as it is and have probability 0.
    ///
    /// # Errors
    /// As [`Engine::spawn`].
    pub fn spawn_outcomes(
        &self,
        boards: Boards,
        four_probability: f64,
        after: &mut [u8],
        probabilities: &mut [f64],
    ) -> Result<()> {
        let cells = check(boards.shape())?.cells();
        Odds::new(four_probability)?;
        check_room(probabilities, 2 * boards.cells().len())?;
        check_room(after, probabilities.len().saturating_mul(cells))?;
        let size = self.task(TASK_BYTES.div_ceil(2 * cells * cells));
        let nanos = after.len() / 16;
        let tasks = izip!(
            boards.chunks(size),
            after.chunks_mut(size * 2 * cells * cells),
            probabilities.chunks_mut(size * 2 * cells),
        );
        self.each(nanos, tasks, |task, (boards, after, probabilities)| {
            let first = task * size * cells;
            all_at_most("boards", boards, MAX_EXPONENT).map_err(|error| error.at(first))?;
            // With its size known, a 4x4 board takes a third as long.
            dispatch!(self.backend, _simd => match cells {
                16 => list(boards, 16, four_probability, after, probabilities),
                _ => list(boards, cells, four_probability, after, probabilities),
            });
            Ok(())
        })
    }
}

#[inline(always)]
fn list(boards: &[u8], cells: usize, four: f64, after: &mut [u8], probabilities: &mut [f64]) {
    for (board, after, probabilities) in izip!(
        boards.chunks_exact(cells),
        after.chunks_exact_mut(2 * cells * cells),
        probabilities.as_chunks_mut().0.chunks_exact_mut(cells),
    ) {
        for (cell, (pair, &tile)) in after.chunks_exact_mut(2 * cells).zip(board).enumerate() {
            let (with_two, with_four) = pair.split_at_mut(cells);
            with_two.copy_from_slice(board);
            with_four.copy_from_slice(board);
            with_two[cell] = select_unpredictable(tile == 0, 1, tile);
            with_four[cell] = select_unpredictable(tile == 0, 2, tile);
        }
        let empties: u16 = board.iter().map(|&tile| u16::from(tile == 0)).sum();
        let chances = [1.0 - four, four].map(|chance| chance / f64::from(empties.max(1)));
        for (pair, &tile) in probabilities.iter_mut().zip(board) {
            *pair = chances.map(|chance| chance * f64::from(tile == 0));
        }
    }
}
