//! Chains and their scores.

use std::mem::take;

use itertools::izip;

use super::Puyo;
use crate::backend::dispatch;
use crate::engine::Engine;
use crate::error::Result;
use crate::settle::{Census, Strip};

/// What vanishes in one link, with an entry for each field, so that all are scored in vectors.
pub(super) struct Links {
    k: u16,
    /// The number of the link, counted from 1.
    number: u32,
    cells: Vec<u16>,
    /// A bit for each colour.
    colours: Vec<u16>,
    group_bonus: Vec<u16>,
}

impl Census for Links {
    #[inline(always)]
    fn add(&mut self, first: usize, colours: &[u8], sizes: &[impl Copy + Into<u16>]) {
        let (k, fields) = (self.k, first..first + sizes.len());
        for (cells, seen, bonus, &colour, &size) in izip!(
            &mut self.cells[fields.clone()],
            &mut self.colours[fields.clone()],
            &mut self.group_bonus[fields],
            colours,
            sizes,
        ) {
            let extra = size.into().saturating_sub(k);
            *cells += size.into();
            *seen |= 1 << (colour % 16);
            *bonus += if extra > 6 { 10 } else { extra + extra.min(1) };
        }
    }
}

impl Links {
    pub fn new(k: usize, fields: usize) -> Self {
        // A census may speak of whole vectors of fields.
        let zeros = vec![0; fields.next_multiple_of(64)];
        let k = k.try_into().unwrap_or(u16::MAX);
        Self { k, number: 1, cells: zeros.clone(), colours: zeros.clone(), group_bonus: zeros }
    }

    /// Adds the link that is about to vanish in `strip` to `scores`, and goes on to the next.
    pub fn score(&mut self, engine: &Engine, strip: &mut Strip, scores: &mut [i64]) -> Result<()> {
        strip.each_group(self)?;
        let power = if self.number < 4 { 8 * (self.number - 1) } else { 32 * (self.number - 3) };
        dispatch!(engine.backend, _simd => {
            for (score, cells, colours, group_bonus) in
                izip!(scores, &mut self.cells, &mut self.colours, &mut self.group_bonus)
            {
                let colours = (take(colours) >> 1).count_ones();
                let colour_bonus = if colours > 1 { 3 << colours >> 2 } else { 0 };
                let factor = (power + colour_bonus + u32::from(take(group_bonus))).clamp(1, 999);
                *score += i64::from(10 * u32::from(take(cells)) * factor);
            }
        });
        self.number += 1;
        Ok(())
    }
}

/// Working space for resolving fields in place, on one thread.
pub(crate) struct Resolver<'a> {
    engine: &'a Engine<'a>,
    strip: Strip<'a>,
    links: Links,
    capacity: usize,
    cells: usize,
}

impl<'a> Resolver<'a> {
    /// `count` is the usual number of fields in a call.
    pub fn new(engine: &'a Engine, game: &Puyo, count: usize) -> Result<Self> {
        let shape = game.shape()?;
        let capacity = Strip::capacity(engine.backend, shape, count);
        let strip = Strip::new(engine, shape, game.settle_rules(), capacity)?;
        Ok(Self {
            engine,
            strip,
            links: Links::new(game.k, capacity),
            capacity,
            cells: shape.cells(),
        })
    }

    pub fn resolve(
        &mut self,
        fields: &mut [u8],
        chains: &mut [i64],
        scores: &mut [i64],
    ) -> Result<()> {
        let (n, cells, count) = (self.capacity, self.cells, chains.len());
        chains.fill(0);
        scores.fill(0);
        // In play and in search, few fields chain. A round costs the same however few are active in
        // a strip, so those are put off and then share a strip.
        let mut later = Vec::new();
        for (first, fields, chains, scores) in izip!(
            (0..).step_by(n),
            fields.chunks_mut(n * cells),
            chains.chunks_mut(n),
            scores.chunks_mut(n)
        ) {
            let changing = self.strip.begin(fields, false)?;
            if count > n && changing.len() <= n / 3 {
                later.extend(changing.iter().map(|field| first + field));
            } else {
                self.finish(fields, chains, scores)?;
            }
        }
        for slots in later.chunks(n) {
            let mut gathered = Vec::with_capacity(slots.len() * cells);
            slots
                .iter()
                .for_each(|slot| gathered.extend_from_slice(&fields[slot * cells..][..cells]));
            let (mut links, mut points) = (vec![0; slots.len()], vec![0; slots.len()]);
            self.strip.begin(&gathered, false)?;
            self.finish(&mut gathered, &mut links, &mut points)?;
            for (&slot, field, links, points) in izip!(slots, gathered.chunks(cells), links, points)
            {
                fields[slot * cells..][..cells].copy_from_slice(field);
                (chains[slot], scores[slot]) = (links, points);
            }
        }
        Ok(())
    }

    fn finish(&mut self, fields: &mut [u8], chains: &mut [i64], scores: &mut [i64]) -> Result<()> {
        let Self { engine, strip, links, .. } = self;
        links.number = 1;
        strip.finish(fields, chains, &mut |strip| links.score(engine, strip, scores))
    }
}
