//! The score of a link.

use std::mem::take;

use itertools::izip;

use crate::backend::dispatch;
use crate::engine::Poller;
use crate::error::Result;
use crate::settle::{Census, Strip};

/// What vanishes in one link, with an entry for each field, so that all are scored in vectors.
pub(super) struct Scorer {
    /// The largest group that earns no bonus: 4, or `k` if that is less.
    plain_size: u16,
    cells: Vec<u16>,
    /// A bit for each colour.
    colours: Vec<u16>,
    group_bonus: Vec<u16>,
}

impl Census for Scorer {
    #[inline(always)]
    fn add(&mut self, first: usize, colours: &[u8], sizes: &[impl Copy + Into<u16>]) {
        let plain_size = self.plain_size;
        let fields = first..first + sizes.len();
        for (cells, seen, bonus, &colour, &size) in izip!(
            &mut self.cells[fields.clone()],
            &mut self.colours[fields.clone()],
            &mut self.group_bonus[fields],
            colours,
            sizes,
        ) {
            let extra = size.into().saturating_sub(plain_size);
            *cells += size.into();
            *seen |= 1 << (colour % 16);
            *bonus += if extra > 6 { 10 } else { extra + extra.min(1) };
        }
    }
}

impl Scorer {
    pub fn new(k: usize, fields: usize) -> Self {
        // A census may speak of whole vectors of fields.
        let zeros = vec![0; fields.next_multiple_of(64)];
        let plain_size = k.min(4) as u16;
        Self { plain_size, cells: zeros.clone(), colours: zeros.clone(), group_bonus: zeros }
    }

    /// Adds the link that is about to vanish in `strip` to `scores`. So many came `before` it.
    pub fn score(
        &mut self,
        strip: &mut Strip,
        before: usize,
        poller: &mut Poller,
        scores: &mut [i64],
    ) -> Result<()> {
        strip.each_group(self, poller)?;
        let power = if before < 3 { 8 * before } else { 32 * (before - 2) } as u32;
        dispatch!(strip.backend, _simd => {
            for (score, cells, colours, group_bonus) in
                izip!(scores, &mut self.cells, &mut self.colours, &mut self.group_bonus)
            {
                let colours = (take(colours) >> 1).count_ones();
                let colour_bonus = if colours > 1 { 3 << colours >> 2 } else { 0 };
                let factor = (power + colour_bonus + u32::from(take(group_bonus))).clamp(1, 999);
                *score += i64::from(10 * u32::from(take(cells)) * factor);
            }
        });
        Ok(())
    }
}
