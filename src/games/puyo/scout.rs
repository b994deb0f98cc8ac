//! A quick look for the fields in which something may vanish. After a placement, few have any.
//!
//! The fields are read as they lie, as one long run of cells with a bit for each. A group of three
//! has a cell with two links. A group of four has a cell with three, or two linked cells with two.
//!
//! Links to and from a hidden row are counted too. That is rare, and only adds to the suspects.

use fearless_simd::{prelude::*, u8x64};
use itertools::izip;

use super::settings::Puyo;

/// Working space, with a word for 64 cells, after one word of zeros and before another.
#[derive(Default)]
pub(super) struct Scout {
    /// The coloured cells that are like the one to their east, and like the one below.
    east: Vec<u64>,
    south: Vec<u64>,
    /// The cells with two links or more, and with three or more.
    two: Vec<u64>,
    three: Vec<u64>,
}

impl Scout {
    /// Lists in order some of `fields`, among them all that have a group of `k`. That is at least 3.
    #[inline(always)]
    pub fn suspects<S: Simd>(
        &mut self,
        simd: S,
        game: &Puyo,
        fields: &[u8],
        found: &mut Vec<usize>,
    ) {
        let (words, columns) = (fields.len().div_ceil(64), game.columns);
        for plane in [&mut self.east, &mut self.south, &mut self.two, &mut self.three] {
            plane.resize(words + 2, 0);
            plane[words + 1] = 0;
        }
        self.link(simd, game, fields);
        let Self { east, south, two, three } = self;

        for (two, three, &east, &south, &east_before, &south_before) in
            izip!(&mut two[1..=words], &mut three[1..], &east[1..], &south[1..], &*east, &*south)
        {
            let (west, north) =
                (east << 1 | east_before >> 63, south << columns | south_before >> (64 - columns));
            let (across, along) = (east | west, north | south);
            *two = (east & west) | (north & south) | (across & along);
            *three = (east & west & along) | (north & south & across);
        }
        for (sure, &east, &south, &two, &two_after) in
            izip!(&mut three[1..], &east[1..], &south[1..], &two[1..], &two[2..])
        {
            let beside = east & (two >> 1 | two_after << 63);
            let below = south & (two >> columns | two_after << (64 - columns));
            *sure |= two & (beside | below);
        }

        // Suspects cannot be guessed, so the words that hold any are first listed without a branch.
        let (sure, places) = (&if game.k == 3 { two } else { three }[1..=words], &mut south[1..]);
        let mut count = 0;
        for (place, &word) in (0..).zip(sure) {
            places[count] = place;
            count += usize::from(word != 0);
        }
        let cells = (game.rows * columns) as u32;
        found.reserve(count);
        for &place in &places[..count] {
            let (first, mut word) = (64 * place as u32, sure[place as usize]);
            while word != 0 {
                let field = (first + word.trailing_zeros()) / cells;
                if found.last() != Some(&(field as usize)) {
                    found.push(field as usize);
                }
                word &= u64::MAX.unbounded_shl((field + 1) * cells - first);
            }
        }
    }

    #[inline(always)]
    fn link<S: Simd>(&mut self, simd: S, game: &Puyo, fields: &[u8]) {
        const REACH: usize = 64 + *Puyo::COLUMNS.end();
        let (columns, garbage) = (game.columns.min(REACH - 64), game.garbage());
        let row_starts = (0..64).step_by(columns).fold(0u64, |bits, i| bits | 1 << i);
        let (mut first_end, slip, mut padded) = (columns - 1, 64 % columns, [0; REACH]);
        for (first, east, south) in
            izip!((0..fields.len()).step_by(64), &mut self.east[1..], &mut self.south[1..])
        {
            let run = fields[first..].first_chunk().unwrap_or_else(|| {
                padded = [0; REACH];
                padded[..fields.len() - first].copy_from_slice(&fields[first..]);
                &padded
            });
            let cells = u8x64::from_slice(simd, &run[..64]);
            let beside = u8x64::from_slice(simd, &run[1..][..64]);
            let below = u8x64::from_slice(simd, &run[columns..][..64]);
            let coloured = (cells - 1).simd_lt(garbage - 1);
            *east = (coloured & cells.simd_eq(beside)).to_bitmask() & !(row_starts << first_end);
            *south = (coloured & cells.simd_eq(below)).to_bitmask();
            first_end = if first_end < slip { first_end + columns } else { first_end } - slip;
        }
    }
}
