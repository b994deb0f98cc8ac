//! Running the chains of many fields.

use itertools::izip;

use super::landing::Landing;
use super::score::Scorer;
use super::settings::{Puyo, with_shape};
use crate::backend::Backend;
use crate::engine::Poller;
use crate::error::Result;
use crate::memory::zeros;
use crate::settle::Strip;

/// Room for what some chains come to.
#[derive(Debug)]
pub struct Chains<'a> {
    /// The fields once the chains have ended.
    pub fields: &'a mut [u8],
    /// The number of links in each chain.
    pub lengths: &'a mut [i64],
    /// The score of each chain.
    pub scores: &'a mut [i64],
}

impl Chains<'_> {
    /// So many chains at a time, on fields of so many `cells`.
    pub(super) fn chunks(
        &mut self,
        count: usize,
        cells: usize,
    ) -> impl ExactSizeIterator<Item = Chains<'_>> {
        // A resolver may be given no room for scores.
        let mut scores = self.scores.chunks_mut(count);
        let parts = izip!(self.fields.chunks_mut(count * cells), self.lengths.chunks_mut(count));
        parts.map(move |(fields, lengths)| Chains {
            fields,
            lengths,
            scores: scores.next().unwrap_or_default(),
        })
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

/// Resolves fields in place, on one thread.
pub(crate) struct Resolver {
    game: Puyo,
    pub(super) backend: Backend,
    /// The number of fields in a strip.
    capacity: usize,
    /// Made on first use: that takes longer than placing one pair, which seldom needs it.
    space: Option<Space>,
}

struct Space {
    strip: Strip,
    scorer: Scorer,
    /// The fields of one strip, gathered from all over a task, with their chains.
    fields: Vec<u8>,
    lengths: Vec<i64>,
    scores: Vec<i64>,
}

impl Resolver {
    /// `count` is the usual number of fields in a call.
    pub fn new(backend: Backend, game: &Puyo, count: usize) -> Result<Self> {
        let capacity = Strip::capacity(backend, game.shape()?, count);
        Ok(Self { game: *game, backend, capacity, space: None })
    }

    fn space(&mut self) -> Result<&mut Space> {
        let Self { game, backend, capacity, .. } = *self;
        let shape = game.known_shape();
        Ok(match &mut self.space {
            Some(space) => space,
            none => none.insert(Space {
                strip: Strip::new(backend, shape, game.settle_rules(), capacity)?,
                scorer: Scorer::new(game.k, capacity),
                fields: zeros(capacity * shape.cells())?,
                lengths: zeros(capacity)?,
                scores: zeros(capacity)?,
            }),
        })
    }

    /// Runs each field's chain. With no room for scores, it finds only the lengths.
    pub fn resolve(&mut self, out: &mut Chains, poller: &mut Poller) -> Result<()> {
        let capacity = self.capacity;
        let several_strips = out.lengths.len() > capacity;
        out.lengths.fill(0);
        out.scores.fill(0);
        // A round costs the same however few fields are active in a strip. So where few chain, those
        // are put off and then share a strip.
        let mut later = Vec::new();
        let parts = out.chunks(capacity, self.game.known_shape().cells());
        for (first, part) in izip!((0..).step_by(capacity), parts) {
            let Space { strip, scorer, .. } = self.space()?;
            let changing = strip.begin(part.fields, false, poller)?;
            if several_strips && changing.len() <= capacity / 3 {
                later.extend(changing.iter().map(|field| first + field));
            } else {
                finish(strip, scorer, part, poller, |_| ())?;
            }
        }
        self.resolve_some(&later, out, poller, |_| ())
    }

    /// Like [`resolve`](Self::resolve), for a caller that wants only the length of each chain.
    pub fn lengths(&mut self, fields: &mut [u8], poller: &mut Poller) -> Result<Vec<i64>> {
        let mut lengths = vec![0; fields.len() / self.game.known_shape().cells()];
        self.resolve(&mut Chains { fields, lengths: &mut lengths, scores: &mut [] }, poller)?;
        Ok(lengths)
    }

    /// Lands each pair, and runs its chain. `watch` is told of every link. Returns the fields that
    /// may have had one.
    pub(super) fn place(
        &mut self,
        mut landing: Landing,
        lengths: &mut [i64],
        scores: &mut [i64],
        poller: &mut Poller,
        watch: impl FnMut(Link),
    ) -> Result<Vec<usize>> {
        let candidates = landing.land(self.backend, &self.game);
        lengths.fill(0);
        scores.fill(0);
        let mut out = Chains { fields: landing.fields, lengths, scores };
        self.resolve_some(&candidates, &mut out, poller, watch)?;
        // The masks are those of the landing, and a chain may since have opened columns.
        with_shape!(self.backend, self.game.known_shape(), _simd, shape => {
            for &i in &candidates {
                landing.write_outlook(shape, i);
            }
        });
        Ok(candidates)
    }

    /// Gathers some of the fields into full strips, and resolves them there. It writes nothing of
    /// the others.
    pub(super) fn resolve_some(
        &mut self,
        which: &[usize],
        out: &mut Chains,
        poller: &mut Poller,
        mut watch: impl FnMut(Link),
    ) -> Result<()> {
        let backend = self.backend;
        let shape = self.game.known_shape();
        for places in which.chunks(self.capacity) {
            let Space { strip, scorer, fields, lengths, scores } = self.space()?;
            let fields = &mut fields[..places.len() * shape.cells()];
            with_shape!(backend, shape, _simd, shape => {
                let cells = shape.cells();
                for (place, field) in izip!(places, fields.chunks_exact_mut(cells)) {
                    field.copy_from_slice(&out.fields[place * cells..][..cells]);
                }
            });
            let lengths = &mut lengths[..places.len()];
            let scores = &mut scores[..places.len().min(out.scores.len())];
            scores.fill(0);
            strip.begin(fields, false, poller)?;
            let watch = |link: Link| watch(Link { field: places[link.field], ..link });
            let gathered = Chains { fields, lengths, scores };
            finish(strip, scorer, gathered, poller, watch)?;
            with_shape!(backend, shape, _simd, shape => {
                let cells = shape.cells();
                for (&place, field, &length) in izip!(places, fields.chunks_exact(cells), &*lengths) {
                    out.fields[place * cells..][..cells].copy_from_slice(field);
                    out.lengths[place] = length;
                }
            });
            for (&place, &score) in izip!(places, &*scores) {
                out.scores[place] = score;
            }
        }
        Ok(())
    }
}

/// Takes a strip that has begun to its end.
fn finish(
    strip: &mut Strip,
    scorer: &mut Scorer,
    out: Chains,
    poller: &mut Poller,
    mut watch: impl FnMut(Link),
) -> Result<()> {
    let mut index = 0;
    strip.finish(out.fields, out.lengths, poller, &mut |strip, poller| {
        if !out.scores.is_empty() {
            scorer.score(strip, index, poller, out.scores)?;
            for &field in strip.active() {
                watch(Link { field, index, total: out.scores[field] });
            }
        }
        index += 1;
        Ok(())
    })
}
