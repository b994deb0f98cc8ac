//! Chains and their scores.

use itertools::izip;

use super::Puyo;
use crate::engine::Engine;
use crate::error::Result;
use crate::settle::Strip;

/// The groups that vanish together in one field.
#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    cells: u32,
    colours: u16,
    group_bonus: u16,
}

impl Link {
    #[inline(always)]
    pub fn add(&mut self, colour: u8, size: usize, k: usize) {
        self.cells += size as u32;
        self.colours |= 1 << (colour % 16);
        self.group_bonus =
            self.group_bonus.saturating_add([0, 2, 3, 4, 5, 6, 7, 10][(size - k).min(7)]);
    }

    /// The score of this as link `number`, counted from 1.
    #[inline(always)]
    pub fn score(self, number: i64) -> i64 {
        let power = if number < 4 { 8 * (number - 1) } else { 32 * (number - 3) };
        let colour_bonus =
            (3 << self.colours.count_ones() >> 2) * i64::from(!self.colours.is_power_of_two());
        10 * i64::from(self.cells)
            * (power + colour_bonus + i64::from(self.group_bonus)).clamp(1, 999)
    }
}

/// Working space for resolving fields in place, on one thread.
pub(crate) struct Resolver<'a> {
    strip: Strip<'a>,
    links: Vec<Link>,
    cells: usize,
    k: usize,
}

impl<'a> Resolver<'a> {
    /// `count` is the usual number of fields in a call.
    pub fn new(engine: &'a Engine, game: &Puyo, count: usize) -> Result<Self> {
        let shape = game.shape()?;
        let capacity = Strip::capacity(shape, count);
        let strip = Strip::new(engine, shape, game.settle_rules(), capacity)?;
        Ok(Self { strip, links: vec![Link::default(); capacity], cells: shape.cells(), k: game.k })
    }

    pub fn resolve(
        &mut self,
        fields: &mut [u8],
        chains: &mut [i64],
        scores: &mut [i64],
    ) -> Result<()> {
        let Self { strip, links, cells, k } = self;
        let n = links.len();
        scores.fill(0);
        for (fields, chains, scores) in
            izip!(fields.chunks_mut(n * *cells), chains.chunks_mut(n), scores.chunks_mut(n))
        {
            let mut number = 0;
            strip.settle(fields, chains, None, &mut |strip| {
                number += 1;
                strip.each_group(|field, colour, size| links[field].add(colour, size, *k))?;
                for &field in strip.active() {
                    scores[field] += std::mem::take(&mut links[field]).score(number);
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}
