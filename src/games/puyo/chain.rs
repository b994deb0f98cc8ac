//! Chains and their scores.

use std::mem::take;

use itertools::izip;

use super::scout::Scout;
use super::settings::{Puyo, with_shape};
use crate::backend::{Backend, dispatch};
use crate::boards::Shape;
use crate::engine::Clock;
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
    pub fn score(
        &mut self,
        strip: &mut Strip,
        clock: &mut Clock,
        scores: &mut [i64],
    ) -> Result<()> {
        strip.each_group(self, clock)?;
        let power = if self.number < 4 { 8 * (self.number - 1) } else { 32 * (self.number - 3) };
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
        self.number += 1;
        Ok(())
    }
}

/// Some fields, and room for the length and the score of each one's chain.
pub(crate) struct ChainsOut<'a> {
    pub fields: &'a mut [u8],
    pub chains: &'a mut [i64],
    pub scores: &'a mut [i64],
}

impl<'a> ChainsOut<'a> {
    pub fn chunks(self, count: usize, cells: usize) -> impl ExactSizeIterator<Item = Self> {
        let Self { fields, chains, scores } = self;
        izip!(fields.chunks_mut(count * cells), chains.chunks_mut(count), scores.chunks_mut(count))
            .map(|(fields, chains, scores)| Self { fields, chains, scores })
    }

    pub fn reborrow(&mut self) -> ChainsOut<'_> {
        let Self { fields, chains, scores } = self;
        ChainsOut { fields, chains, scores }
    }
}

/// Working space for resolving fields in place, on one thread.
pub(crate) struct Resolver {
    game: Puyo,
    strip: Strip,
    links: Links,
    scout: Scout,
    capacity: usize,
    cells: usize,
}

impl Resolver {
    /// `count` is the usual number of fields in a call.
    pub fn new(backend: Backend, game: &Puyo, count: usize) -> Result<Self> {
        let shape = game.shape()?;
        let capacity = Strip::capacity(backend, shape, count);
        let strip = Strip::new(backend, shape, game.settle_rules(), capacity)?;
        let (links, scout) = (Links::new(game.k, capacity), Scout::default());
        Ok(Self { game: *game, strip, links, scout, capacity, cells: shape.cells() })
    }

    /// The most that it allocates for `count` fields at a time: a strip, its fields, and links.
    pub fn bytes(shape: Shape, count: usize) -> usize {
        (4 * count.min(64) + count) * shape.cells()
    }

    pub fn runs_on(&self, backend: Backend) -> bool {
        self.strip.backend.name() == backend.name()
    }

    pub fn resolve(&mut self, mut out: ChainsOut, clock: &mut Clock) -> Result<()> {
        let (n, cells, count) = (self.capacity, self.cells, out.chains.len());
        out.chains.fill(0);
        out.scores.fill(0);
        // A round costs the same however few fields are active in a strip. So where few chain, those
        // are put off and then share a strip.
        let mut later = Vec::new();
        for (first, part) in (0..).step_by(n).zip(out.reborrow().chunks(n, cells)) {
            let changing = self.strip.begin(part.fields, false, clock)?;
            if count > n && changing.len() <= n / 3 {
                later.extend(changing.iter().map(|field| first + field));
            } else {
                self.finish(part, clock)?;
            }
        }
        self.resolve_some(&later, out, clock)
    }

    /// Like [`resolve`](Self::resolve), for a task's fields that have no gaps and seldom chain.
    pub fn resolve_landed(&mut self, out: ChainsOut, clock: &mut Clock) -> Result<()> {
        if self.game.k < 3 {
            return self.resolve(out, clock);
        }
        let (backend, shape) = (self.strip.backend, self.game.shape()?);
        let (Self { scout, game, .. }, mut suspects) = (&mut *self, Vec::new());
        with_shape!(backend, shape, simd, shape => {
            let game = Puyo { rows: shape.rows(), columns: shape.columns(), ..*game };
            scout.suspects(simd, &game, out.fields, &mut suspects);
        });
        out.chains.fill(0);
        out.scores.fill(0);
        self.resolve_some(&suspects, out, clock)
    }

    /// Gathers some of the fields into full strips, and resolves them there.
    fn resolve_some(&mut self, which: &[usize], out: ChainsOut, clock: &mut Clock) -> Result<()> {
        let cells = self.cells;
        for slots in which.chunks(self.capacity) {
            let mut fields = Vec::with_capacity(slots.len() * cells);
            for slot in slots {
                fields.extend_from_slice(&out.fields[slot * cells..][..cells]);
            }
            let (mut chains, mut scores) = (vec![0; slots.len()], vec![0; slots.len()]);
            self.strip.begin(&fields, false, clock)?;
            let part = ChainsOut { fields: &mut fields, chains: &mut chains, scores: &mut scores };
            self.finish(part, clock)?;
            for (&slot, field, links, score) in izip!(slots, fields.chunks(cells), chains, scores) {
                out.fields[slot * cells..][..cells].copy_from_slice(field);
                (out.chains[slot], out.scores[slot]) = (links, score);
            }
        }
        Ok(())
    }

    /// Like [`resolve`](Self::resolve), for a caller that wants only the length of each chain.
    pub fn lengths(&mut self, fields: &mut [u8], clock: &mut Clock) -> Result<Vec<i64>> {
        let mut chains = vec![0; fields.len() / self.cells];
        let scores = &mut chains.clone();
        self.resolve(ChainsOut { fields, chains: &mut chains, scores }, clock)?;
        Ok(chains)
    }

    fn finish(&mut self, out: ChainsOut, clock: &mut Clock) -> Result<()> {
        let Self { strip, links, .. } = self;
        links.number = 1;
        let score =
            &mut |strip: &mut Strip, clock: &mut Clock| links.score(strip, clock, out.scores);
        strip.finish(out.fields, out.chains, clock, score)
    }
}
