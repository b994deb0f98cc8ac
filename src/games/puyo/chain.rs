//! Chains and their scores.

use std::mem::take;

use itertools::izip;

use super::drops::Drops;
use super::fields::Chains;
use super::place::{Reach, is_dead};
use super::settings::{Puyo, with_shape};
use crate::backend::{Backend, dispatch};
use crate::boards::Shape;
use crate::engine::Clock;
use crate::error::Result;
use crate::settle::{Census, Strip};
use crate::slide::MAX_WIDTH;

/// What vanishes in one link, with an entry for each field, so that all are scored in vectors.
pub(super) struct Links {
    /// The largest group that earns no bonus: 4, or `k` if that is less.
    plain_size: u16,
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

impl Links {
    pub fn new(k: usize, fields: usize) -> Self {
        // A census may speak of whole vectors of fields.
        let zeros = vec![0; fields.next_multiple_of(64)];
        let plain_size = k.min(4) as u16;
        Self {
            plain_size,
            number: 1,
            cells: zeros.clone(),
            colours: zeros.clone(),
            group_bonus: zeros,
        }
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

/// One link of the chain on one field.
pub(super) struct Link {
    pub field: usize,
    /// Counted from 0.
    pub index: usize,
    /// The points of this link and of those before it.
    pub total: i64,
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
        let mut scores = scores.chunks_mut(count);
        izip!(fields.chunks_mut(count * cells), chains.chunks_mut(count)).map(
            move |(fields, chains)| Self {
                fields,
                chains,
                scores: scores.next().unwrap_or_default(),
            },
        )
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
    capacity: usize,
    shape: Shape,
    /// The fields of one strip, gathered from all over a task, with their chains and scores.
    gathered: Chains,
}

impl Resolver {
    /// `count` is the usual number of fields in a call.
    pub fn new(backend: Backend, game: &Puyo, count: usize) -> Result<Self> {
        let shape = game.shape()?;
        let capacity = Strip::capacity(backend, shape, count);
        let strip = Strip::new(backend, shape, game.settle_rules(), capacity)?;
        let (links, gathered) = (Links::new(game.k, capacity), Chains::zeroed(shape, capacity)?);
        Ok(Self { game: *game, strip, links, capacity, shape, gathered })
    }

    /// The most that it allocates for `count` fields at a time: lanes, a strip, and a copy of them.
    pub fn bytes(shape: Shape, count: usize) -> usize {
        (8 * MAX_WIDTH + count) * shape.cells()
    }

    pub fn runs_on(&self, backend: Backend) -> bool {
        self.strip.backend.name() == backend.name()
    }

    /// Runs each field's chain. With no room for scores, it finds only the lengths.
    pub fn resolve(&mut self, mut out: ChainsOut, clock: &mut Clock) -> Result<()> {
        let (n, count) = (self.capacity, out.chains.len());
        out.chains.fill(0);
        out.scores.fill(0);
        // A round costs the same however few fields are active in a strip. So where few chain, those
        // are put off and then share a strip.
        let mut later = Vec::new();
        for (first, part) in (0..).step_by(n).zip(out.reborrow().chunks(n, self.shape.cells())) {
            let changing = self.strip.begin(part.fields, false, clock)?;
            if count > n && changing.len() <= n / 3 {
                later.extend(changing.iter().map(|field| first + field));
            } else {
                finish(&mut self.strip, &mut self.links, part, clock, |_| ())?;
            }
        }
        self.resolve_some(&later, out, clock, |_| ())
    }

    /// Lands each pair, and runs its chain. `watch` is told of every link. Returns the fields that
    /// may have had one.
    pub(super) fn place(
        &mut self,
        Drops { from, fields, pairs, actions, legal, insists, masks, dead }: Drops,
        [chains, scores]: [&mut [i64]; 2],
        clock: &mut Clock,
        watch: impl FnMut(Link),
    ) -> Result<Vec<usize>> {
        let (shape, mut suspects) = (self.shape, Vec::with_capacity(actions.len()));
        let drops = Drops { from, fields, pairs, actions, legal, insists, masks, dead };
        drops.land(self.strip.backend, &self.game, shape, &mut suspects);
        self.resolve_only(&suspects, ChainsOut { fields, chains, scores }, clock, watch)?;
        // The masks are those of the landing, and a chain may since have opened columns.
        with_shape!(self.strip.backend, shape, _simd, shape => {
            let (cells, actions) = (shape.cells(), 4 * shape.columns() - 2);
            for &i in if masks.is_empty() { &[][..] } else { &suspects } {
                let mask = &mut masks[i * actions..][..actions];
                let field = &fields[i * cells..][..cells];
                Reach::of(field, shape).write(mask);
                dead.get_mut(i).into_iter().for_each(|dead| *dead = is_dead(field, shape));
            }
        });
        Ok(suspects)
    }

    /// Like [`resolve`](Self::resolve), if no field has gaps and only the `suspects` may chain.
    pub(super) fn resolve_only(
        &mut self,
        suspects: &[usize],
        out: ChainsOut,
        clock: &mut Clock,
        watch: impl FnMut(Link),
    ) -> Result<()> {
        out.chains.fill(0);
        out.scores.fill(0);
        self.resolve_some(suspects, out, clock, watch)
    }

    /// Gathers some of the fields into full strips, and resolves them there.
    fn resolve_some(
        &mut self,
        which: &[usize],
        out: ChainsOut,
        clock: &mut Clock,
        mut watch: impl FnMut(Link),
    ) -> Result<()> {
        let (cells, Self { strip, links, gathered, .. }) = (self.shape.cells(), self);
        for slots in which.chunks(gathered.chains.len()) {
            let fields = &mut gathered.fields[..slots.len() * cells];
            for (slot, field) in izip!(slots, fields.chunks_exact_mut(cells)) {
                field.copy_from_slice(&out.fields[slot * cells..][..cells]);
            }
            let chains = &mut gathered.chains[..slots.len()];
            let scores = &mut gathered.scores[..slots.len().min(out.scores.len())];
            scores.fill(0);
            strip.begin(fields, false, clock)?;
            let watch = |link: Link| watch(Link { field: slots[link.field], ..link });
            finish(strip, links, ChainsOut { fields, chains, scores }, clock, watch)?;
            for (&slot, field, &links) in izip!(slots, fields.chunks_exact(cells), &*chains) {
                out.fields[slot * cells..][..cells].copy_from_slice(field);
                out.chains[slot] = links;
            }
            izip!(slots, scores).for_each(|(&slot, score)| out.scores[slot] = *score);
        }
        Ok(())
    }

    /// Like [`resolve`](Self::resolve), for a caller that wants only the length of each chain.
    pub fn lengths(&mut self, fields: &mut [u8], clock: &mut Clock) -> Result<Vec<i64>> {
        let mut chains = vec![0; fields.len() / self.shape.cells()];
        self.resolve(ChainsOut { fields, chains: &mut chains, scores: &mut [] }, clock)?;
        Ok(chains)
    }
}

/// Takes a strip that has begun to its end.
fn finish(
    strip: &mut Strip,
    links: &mut Links,
    out: ChainsOut,
    clock: &mut Clock,
    mut watch: impl FnMut(Link),
) -> Result<()> {
    links.number = 1;
    strip.finish(out.fields, out.chains, clock, &mut |strip, clock| {
        if !out.scores.is_empty() {
            let index = links.number as usize - 1;
            links.score(strip, clock, out.scores)?;
            strip
                .active()
                .iter()
                .for_each(|&field| watch(Link { field, index, total: out.scores[field] }));
        }
        Ok(())
    })
}
