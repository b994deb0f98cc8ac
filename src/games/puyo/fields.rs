//! Chains and reach on any batch of fields, outside a game.

use std::borrow::Cow;

use fearless_simd::{prelude::*, u8x32};
use itertools::izip;

use super::chain::{Chains, Resolver};
use super::reach::Reach;
use super::score::Scorer;
use super::settings::{Puyo, action_count, with_shape};
use crate::boards::{Boards, Shape};
use crate::engine::{Engine, Poller};
use crate::error::{Result, all_at_most, check_room};
use crate::memory::zeros;
use crate::settle::Trace;

/// The fields in a task.
pub(super) const TASK: usize = 512;

impl Puyo {
    /// Lets floating puyos fall, and runs each field's chain to its end.
    ///
    /// ```
    /// use tilefall::Engine;
    /// use tilefall::games::{Chains, Puyo};
    ///
    /// let mut field = [0; 13 * 6];
    /// field[..4].fill(1);
    /// let (mut after, mut lengths, mut scores) = (field, [0], [0]);
    /// let out = Chains { fields: &mut after, lengths: &mut lengths, scores: &mut scores };
    /// Puyo::TSU.resolve(&Engine::default(), &field, out)?;
    /// assert_eq!((lengths, scores), ([1], [40]));
    /// # Ok::<(), tilefall::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a setting is out of range, the cells do not make whole fields, one is above garbage, or
    /// the room for the results has another length than they do.
    pub fn resolve(&self, engine: &Engine, fields: &[u8], mut out: Chains) -> Result<()> {
        let fields = Boards::new(fields, self.shape()?)?;
        let cells = fields.shape().cells();
        out.check_room(fields.count(), cells)?;
        let count = engine.task(TASK);
        engine.run(
            fields.cells().len(),
            izip!(fields.chunks(count), out.chunks(count, cells)),
            || Ok((Resolver::new(engine.backend, self, fields.count())?, Poller::new(engine))),
            |(resolver, poller), task, (before, mut out)| {
                out.fields.copy_from_slice(before);
                let checked = all_at_most("fields", out.fields, self.garbage());
                checked.map_err(|error| error.at(task * count * cells))?;
                resolver.resolve(&mut out, poller)
            },
        )
    }

    /// Writes for each field and action whether a pair can get there. Floating puyos count as fallen.
    ///
    /// # Errors
    /// As [`resolve`](Self::resolve).
    pub fn legal_placements(&self, engine: &Engine, fields: &[u8], out: &mut [bool]) -> Result<()> {
        let shape = self.shape()?;
        let fields = Boards::new(fields, shape)?;
        let actions = self.actions();
        check_room(out, fields.count() * actions)?;
        let count = engine.task(TASK);
        let tasks = izip!(fields.chunks(count), out.chunks_mut(count * actions));
        engine.each(fields.cells().len(), tasks, |task, (fields, legal)| {
            let fields = self.fallen(engine, fields, task * count * shape.cells())?;
            self.write_masks(engine, &fields, legal);
            Ok(())
        })
    }

    /// Writes for each action whether it is legal, on each of some fields that have no gaps.
    pub(super) fn write_masks<T: From<bool> + Copy>(
        &self,
        engine: &Engine,
        fields: &[u8],
        masks: &mut [T],
    ) {
        with_shape!(engine.backend, self.known_shape(), _simd, shape => {
            let masks = masks.chunks_exact_mut(action_count(shape.columns()));
            for (field, mask) in izip!(fields.chunks_exact(shape.cells()), masks) {
                Reach::of(field, shape).write(mask);
            }
        });
    }

    /// One field's chain link by link, and the score of each link.
    ///
    /// # Errors
    /// As [`resolve`](Self::resolve) and [`Engine::trace`].
    pub fn trace(&self, engine: &Engine, field: &[u8]) -> Result<(Trace, Vec<i64>)> {
        all_at_most("field", field, self.garbage())?;
        let field = Boards::new(field, self.shape()?)?;
        let mut scorer = Scorer::new(self.k, 1);
        let mut scores = Vec::new();
        let trace = engine.watch(field, self.settle_rules(), &mut |strip, poller| {
            let mut score = [0];
            scorer.score(strip, scores.len(), poller, &mut score)?;
            scores.extend(score);
            Ok(())
        })?;
        Ok((trace, scores))
    }

    /// Checks the cells of some fields that start at cell `offset`, and lets their puyos fall.
    pub(crate) fn fallen<'a>(
        &self,
        engine: &Engine,
        cells: &'a [u8],
        offset: usize,
    ) -> Result<Cow<'a, [u8]>> {
        let shape = self.shape()?;
        let (top, at_rest) =
            with_shape!(engine.backend, shape, simd, shape => survey(simd, cells, shape));
        if top > self.garbage() {
            all_at_most("fields", cells, self.garbage()).map_err(|error| error.at(offset))?;
        }
        if at_rest {
            return Ok(cells.into());
        }
        let mut fallen = zeros(cells.len())?;
        engine.threads(1).fall(Boards::new(cells, shape)?, &mut fallen)?;
        Ok(fallen.into())
    }
}

impl Chains<'_> {
    /// Checks that there is room for just so many chains, on fields of so many `cells`.
    pub(super) fn check_room(&self, count: usize, cells: usize) -> Result<()> {
        check_room(self.fields, count * cells)?;
        check_room(self.lengths, count)?;
        check_room(self.scores, count)
    }
}

/// The largest cell, and whether no puyo floats.
#[inline(always)]
fn survey<S: Simd>(simd: S, fields: &[u8], shape: Shape) -> (u8, bool) {
    let columns = shape.columns();
    let zero = u8x32::splat(simd, 0);
    let Some(last) = (shape.cells() - columns).checked_sub(32) else {
        let rests = |(&above, &below): (&u8, &u8)| above == 0 || below != 0;
        let at_rest = |field: &[u8]| field.iter().zip(&field[columns..]).all(rests);
        let top = fields.iter().fold(0, |top, &cell| top.max(cell));
        return (top, fields.chunks_exact(shape.cells()).all(at_rest));
    };
    let (mut top, mut floating) = (zero, zero);
    for field in fields.chunks_exact(shape.cells()) {
        for first in (0..last + 32).step_by(32).map(|first| first.min(last)) {
            let above = u8x32::from_slice(simd, &field[first..][..32]);
            let below = u8x32::from_slice(simd, &field[first + columns..][..32]);
            top = top.max(above.max(below));
            floating |= below.simd_eq(0).select(above, zero);
        }
    }
    (top.iter().fold(0, |top, &cell| top.max(cell)), floating.simd_eq(0).all_true())
}
