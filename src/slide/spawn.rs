//! New tiles: a 2 or a 4 on a uniformly chosen empty cell.
//!
//! A spawn takes one draw. Its high half picks among the empty cells in reading order, and its low
//! half picks the tile.

use fearless_simd::prelude::*;
use itertools::izip;

use super::lanes::{Lanes, MAX_WIDTH, with_first, with_lanes};
use super::size::{MAX_EXPONENT, Size, check};
use super::tasks::BoardSeeds;
use super::transpose::Bytes;
use crate::boards::Boards;
use crate::engine::{Clock, Engine};
use crate::error::{Error, Result, all_at_most, within};
use crate::memory::zeros;
use crate::random::{Rng, mix_each, scale};

/// Empty cells are counted in bytes, so this many at a time. That leaves 255 to mean "not here".
const SEGMENT: usize = 255;

/// The chance that a new tile is a 4, in units of 2^-32.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Odds(u64);

impl Odds {
    pub fn new(four_probability: f64) -> Result<Self> {
        let chance = within("four_probability", four_probability, 0.0..=1.0)?;
        Ok(Self((chance * 2f64.powi(32)).round() as u64))
    }

    #[inline(always)]
    pub fn tile(self, bits: u64) -> u8 {
        1 + u8::from(bits & 0xffff_ffff < self.0)
    }
}

impl<S: Simd, Z: Size> Lanes<S, Z> {
    /// Adds a tile in each lane that is `wanted`, by a 1, and has an empty cell. Only those draw.
    #[inline(always)]
    pub fn spawn(&mut self, wanted: Bytes<S>, rngs: &mut [Rng], odds: Odds) {
        let (zero, width, cells) = (self.splat(0), self.width(), self.area());
        let mut empties = [0u16; MAX_WIDTH];
        for segment in self.board().chunks(SEGMENT) {
            let mut count = zero;
            for &cell in segment {
                count += wanted.saturating_sub(cell); // 1 if the lane is wanted and the cell empty.
            }
            izip!(&mut empties, count.as_slice()).for_each(|(sum, &n)| *sum += u16::from(n));
        }

        // Each lane's tile, above the number of empty cells to pass over. One width in each loop
        // keeps both in vectors.
        let (mut draws, mut picks) = ([0; MAX_WIDTH], [0u32; MAX_WIDTH]);
        with_first!(width, rngs => for (draw, rng, &empties) in izip!(&mut draws, rngs, &empties) {
            // Wanted or not, so that the mixing need not wait for the count.
            *draw = rng.clone().skip(1);
            rng.skip_if(empties != 0);
        });
        mix_each(&mut draws[..width]);
        for (pick, &bits, &empties) in izip!(&mut picks[..width], &draws, &empties) {
            *pick = u32::from(odds.tile(bits)) << 16 | scale(bits, empties.into());
        }
        let (mut skip, mut tiles) = ([0u16; MAX_WIDTH], zero);
        for (skip, tile, &pick) in izip!(&mut skip, tiles.as_mut_slice(), &picks) {
            (*skip, *tile) = (pick as u16, (pick >> 16) as u8);
        }
        let tiles = wanted.simd_eq(zero).select(zero, tiles);

        for segment in self.cells.as_mut()[..cells].chunks_mut(SEGMENT) {
            let mut target = zero;
            izip!(target.as_mut_slice(), &skip).for_each(|(byte, &n)| *byte = n.min(255) as u8);
            let mut left = target;
            for cell in segment {
                let empty = wanted.saturating_sub(*cell);
                *cell = (left | *cell).simd_eq(zero).select(tiles, *cell);
                left -= empty;
            }
            // Once a lane has its tile, the count wraps to a number that is never reached.
            izip!(&mut skip, (target - left).as_slice())
                .for_each(|(n, &byte)| *n = n.wrapping_sub(byte.into()));
        }
    }

    /// 1 in the lanes that have an empty cell.
    #[inline(always)]
    pub fn has_room(&self) -> Bytes<S> {
        let mut least = self.splat(1);
        for &cell in self.board() {
            least = least.min(cell);
        }
        least ^ 1
    }
}

impl Engine<'_> {
    /// Adds a tile to each board that has an empty cell. Board `i` draws from
    /// [`Rng::for_slot`]`(seed, i)`.
    ///
    /// # Errors
    /// As [`Engine::slide`], and if the probability is not from 0 to 1.
    pub fn spawn(&self, boards: Boards, seed: u64, four_probability: f64) -> Result<Vec<u8>> {
        self.spawn_with(boards, BoardSeeds::One(seed), four_probability)
    }

    /// Like [`spawn`](Self::spawn), with a choice of seeds.
    ///
    /// # Errors
    /// As [`Engine::spawn`], and if the seeds do not match the boards in number.
    pub fn spawn_with(
        &self,
        boards: Boards,
        seeds: BoardSeeds,
        four_probability: f64,
    ) -> Result<Vec<u8>> {
        let mut after = zeros(boards.cells().len())?;
        self.spawn_into(boards, seeds, four_probability, &mut after)?;
        Ok(after)
    }

    /// Every spawn that each board can get, and its probability.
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
    ) -> Result<(Vec<u8>, Vec<f64>)> {
        let count = 2 * boards.cells().len();
        let mut after =
            zeros(count.checked_mul(boards.shape().cells()).ok_or(Error::OutOfMemory)?)?;
        let mut probabilities = zeros(count)?;
        self.spawn_outcomes_into(boards, four_probability, &mut after, &mut probabilities)?;
        Ok((after, probabilities))
    }

    pub(crate) fn spawn_into(
        &self,
        boards: Boards,
        seeds: BoardSeeds,
        four_probability: f64,
        after: &mut [u8],
    ) -> Result<()> {
        let (shape, odds) = (check(boards.shape())?, Odds::new(four_probability)?);
        let seeds = seeds.check(boards.count())?;
        let tasks = after.chunks_mut(self.task_size(shape) * shape.cells());
        self.each_task(boards, tasks, |first, cells, after| {
            with_lanes!(self.backend, shape, mut lanes => {
                let width = lanes.width();
                for (i, after) in after.chunks_mut(width * shape.cells()).enumerate() {
                    lanes.load(&cells[i * width * shape.cells()..]);
                    lanes.check(cells)?;
                    lanes.spawn(lanes.splat(1), &mut seeds.streams(first + i * width, width), odds);
                    lanes.store(after, 1);
                }
                Ok(())
            })
        })
    }

    pub(crate) fn spawn_outcomes_into(
        &self,
        boards: Boards,
        four_probability: f64,
        after: &mut [u8],
        probabilities: &mut [f64],
    ) -> Result<()> {
        let cells = check(boards.shape())?.cells();
        Odds::new(four_probability)?;
        let chances = [1.0 - four_probability, four_probability];
        let nanos = after.len() / 4;
        let tasks = izip!(
            boards.chunks(1),
            after.chunks_mut(2 * cells * cells),
            probabilities.chunks_mut(2 * cells),
        );
        self.run(
            nanos,
            tasks,
            || Ok(Clock::new(self)),
            |clock, i, (board, after, probabilities)| {
                all_at_most("boards", board, MAX_EXPONENT).map_err(|error| error.at(i * cells))?;
                let empties = board.iter().filter(|&&cell| cell == 0).count() as f64;
                for (outcome, (after, probability)) in
                    after.chunks_mut(cells).zip(probabilities).enumerate()
                {
                    clock.tick(cells)?;
                    let (cell, four) = (outcome / 2, outcome % 2);
                    after.copy_from_slice(board);
                    (after[cell], *probability) = match board[cell] {
                        0 => (1 + four as u8, chances[four] / empties),
                        tile => (tile, 0.0),
                    };
                }
                Ok(())
            },
        )
    }
}
