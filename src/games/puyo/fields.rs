//! Chains and reach on any batch of fields, outside a game.

use std::borrow::Cow;

use fearless_simd::{prelude::*, u8x32};

use super::chain::{ChainsOut, Links, Resolver};
use super::place::Reach;
use super::settings::{Puyo, with_shape};
use crate::boards::{Boards, Shape};
use crate::engine::{Clock, Engine};
use crate::error::{Result, all_at_most};
use crate::memory::zeros;
use crate::settle::Trace;

/// The fields in a task.
pub(super) const TASK: usize = 512;

/// The result of [`Puyo::resolve`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chains {
    /// The fields once the chains have ended.
    pub fields: Vec<u8>,
    /// The number of links in each chain.
    pub chains: Vec<i64>,
    /// The score of each chain.
    pub scores: Vec<i64>,
}

impl Chains {
    pub(super) fn zeroed(shape: Shape, count: usize) -> Result<Self> {
        Ok(Self {
            fields: zeros(count * shape.cells())?,
            chains: zeros(count)?,
            scores: zeros(count)?,
        })
    }

    pub(super) fn as_out(&mut self) -> ChainsOut<'_> {
        ChainsOut { fields: &mut self.fields, chains: &mut self.chains, scores: &mut self.scores }
    }
}

impl Puyo {
    /// Lets floating puyos fall, and runs each field's chain to its end.
    ///
    /// # Errors
    /// If a setting is out of range, the cells do not make whole fields, or one is above garbage.
    pub fn resolve(&self, engine: &Engine, fields: &[u8]) -> Result<Chains> {
        let fields = Boards::new(fields, self.shape()?)?;
        let mut out = Chains::zeroed(fields.shape(), fields.count())?;
        self.resolve_into(engine, fields, out.as_out())?;
        Ok(out)
    }

    /// For each field and action, whether a pair can get there. Floating puyos count as fallen.
    ///
    /// # Errors
    /// As [`resolve`](Self::resolve).
    pub fn legal_placements(&self, engine: &Engine, fields: &[u8]) -> Result<Vec<bool>> {
        let fields = Boards::new(fields, self.shape()?)?;
        let mut legal = zeros(fields.count() * self.actions())?;
        self.legal_into(engine, fields, &mut legal)?;
        Ok(legal)
    }

    pub(crate) fn resolve_into(
        &self,
        engine: &Engine,
        fields: Boards,
        out: ChainsOut,
    ) -> Result<()> {
        let (cells, n) = (fields.shape().cells(), engine.task(TASK));
        engine.working_in(Resolver::bytes(fields.shape(), n.min(fields.count()))).run(
            fields.cells().len(),
            fields.chunks(n).zip(out.chunks(n, cells)),
            || Ok((Resolver::new(engine.backend, self, fields.count())?, Clock::new(engine))),
            |(resolver, clock), task, (before, out)| {
                out.fields.copy_from_slice(before);
                let checked = all_at_most("fields", out.fields, self.garbage());
                checked.map_err(|error| error.at(task * n * cells))?;
                resolver.resolve(out, clock)
            },
        )
    }

    /// Fields to start from: they come to rest, for no score.
    pub(super) fn at_rest(&self, engine: &Engine, fields: Boards) -> Result<Vec<u8>> {
        Ok(engine.settle(fields, self.settle_rules())?.boards)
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
        Ok(engine.threads(1).fall(Boards::new(cells, shape)?)?.into())
    }

    pub(crate) fn legal_into(
        &self,
        engine: &Engine,
        fields: Boards,
        legal: &mut [bool],
    ) -> Result<()> {
        let (shape, actions, n) = (fields.shape(), self.actions(), engine.task(TASK));
        let tasks = fields.chunks(n).zip(legal.chunks_mut(n * actions));
        engine.each(fields.cells().len(), tasks, |task, (fields, legal)| {
            let fields = self.fallen(engine, fields, task * n * shape.cells())?;
            for (field, legal) in fields.chunks(shape.cells()).zip(legal.chunks_mut(actions)) {
                Reach::of(field, shape).write(legal);
            }
            Ok(())
        })
    }

    /// One field's chain link by link, and the score of each link.
    ///
    /// # Errors
    /// As [`resolve`](Self::resolve) and [`Engine::trace`].
    pub fn trace(&self, engine: &Engine, field: &[u8]) -> Result<(Trace, Vec<i64>)> {
        all_at_most("field", field, self.garbage())?;
        let (mut scores, mut links) = (Vec::new(), Links::new(self.k, 1));
        let trace = engine.watch(
            Boards::new(field, self.shape()?)?,
            self.settle_rules(),
            &mut |strip, clock| {
                let mut score = [0];
                links.score(strip, clock, &mut score)?;
                scores.extend(score);
                Ok(())
            },
        )?;
        Ok((trace, scores))
    }
}

/// The largest cell, and whether no puyo floats.
#[inline(always)]
fn survey<S: Simd>(simd: S, fields: &[u8], shape: Shape) -> (u8, bool) {
    let (columns, zero) = (shape.columns(), u8x32::splat(simd, 0));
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
