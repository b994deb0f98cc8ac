//! New tiles: a 2 or a 4 on a uniformly chosen empty cell.
//!
//! A spawn takes one draw. Its high half picks among the empty cells in reading order, and its low
//! half picks the tile.

use fearless_simd::prelude::*;
use itertools::izip;

use super::tile_lanes::TileLanes;
use crate::error::{Result, within};
use crate::lanes::{Bytes, MAX_WIDTH, Size, with_first};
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

impl<S: Simd, Z: Size> TileLanes<S, Z> {
    /// Adds a tile in each lane that is `wanted`, by a 1, and has an empty cell. Only those draw.
    #[inline(always)]
    pub fn spawn(&mut self, wanted: Bytes<S>, rngs: &mut [Rng], odds: Odds) {
        let zero = self.splat(0);
        let width = self.width();
        let cells = self.area();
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
        let mut draws = [0; MAX_WIDTH];
        let mut picks = [0u32; MAX_WIDTH];
        with_first!(width, rngs => for (draw, rng, &empties) in izip!(&mut draws, rngs, &empties) {
            // Wanted or not, so that the mixing need not wait for the count.
            *draw = rng.clone().skip(1);
            rng.skip_if(empties != 0);
        });
        mix_each(&mut draws[..width]);
        for (pick, &bits, &empties) in izip!(&mut picks[..width], &draws, &empties) {
            *pick = u32::from(odds.tile(bits)) << 16 | scale(bits, empties.into());
        }
        let mut skip = [0u16; MAX_WIDTH];
        let mut tiles = zero;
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
