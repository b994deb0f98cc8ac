//! Placing pairs on any batch of fields, outside a game.

use fearless_simd::Simd;
use itertools::{Itertools, izip};

use super::chain::{ChainsOut, Resolver};
use super::fields::{Chains, TASK};
use super::place::{Placement, Reach};
use super::settings::{Puyo, with_shape};
use crate::backend::prefetch;
use crate::boards::{Boards, Shape};
use crate::engine::{Clock, Engine};
use crate::error::{Error, Result, all_at_most, all_within};
use crate::memory::zeros;

/// The result of [`Puyo::place`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placed {
    /// What each placement leads to. An illegal one leaves the field as it was given.
    pub after: Chains,
    /// Whether each placement could be reached.
    pub legal: Vec<bool>,
    /// For each field in `after`, what [`Puyo::legal_placements`] gives.
    pub masks: Vec<bool>,
}

/// The result of [`Puyo::afterstates`], with an entry for each field and action.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placements {
    /// What each placement leads to. An illegal one leaves the field as it was given.
    pub after: Chains,
    /// Whether each placement can be reached.
    pub legal: Vec<bool>,
}

impl Puyo {
    /// Drops one pair on each field, and runs the chain. Floating puyos fall before it comes.
    ///
    /// # Errors
    /// As [`afterstates`](Self::afterstates), and if there is not an action in range for each field.
    pub fn place(
        &self,
        engine: &Engine,
        fields: &[u8],
        pairs: &[[u8; 2]],
        actions: &[u8],
    ) -> Result<Placed> {
        let fields = Boards::new(fields, self.shape()?)?;
        let mut after = Chains::zeroed(fields.shape(), fields.count())?;
        let (mut legal, mut masks) =
            (zeros(fields.count())?, zeros(fields.count() * self.actions())?);
        self.place_into(
            engine,
            fields,
            (pairs, actions),
            after.as_out(),
            [&mut legal, &mut masks],
        )?;
        Ok(Placed { after, legal, masks })
    }

    /// Places each field's pair in every way. Floating puyos fall before it comes.
    ///
    /// # Errors
    /// As [`resolve`](Self::resolve), and if there is not a pair of colours for each field.
    pub fn afterstates(
        &self,
        engine: &Engine,
        fields: &[u8],
        pairs: &[[u8; 2]],
    ) -> Result<Placements> {
        let fields = Boards::new(fields, self.shape()?)?;
        let mut after = Chains::zeroed(fields.shape(), fields.count() * self.actions())?;
        let mut legal = zeros(after.chains.len())?;
        self.afterstates_into(engine, fields, pairs, after.as_out(), &mut legal)?;
        Ok(Placements { after, legal })
    }

    pub(crate) fn place_into(
        &self,
        engine: &Engine,
        fields: Boards,
        (pairs, actions): (&[[u8; 2]], &[u8]),
        out: ChainsOut,
        [legal, masks]: [&mut [bool]; 2],
    ) -> Result<()> {
        one_each("the number of pairs", pairs.len(), fields)?;
        one_each("the number of actions", actions.len(), fields)?;
        self.check_pairs(pairs)?;
        all_at_most("actions", actions, self.actions() as u8 - 1)?;
        let (shape, cells, n) = (fields.shape(), fields.shape().cells(), engine.task(2 * TASK));
        let placements = Placement::all(self.columns);
        let tasks = izip!(
            fields.chunks(n),
            pairs.chunks(n),
            actions.chunks(n),
            out.chunks(n, cells),
            legal.chunks_mut(n),
            masks.chunks_mut(n * self.actions()),
        );
        engine.working_in(Resolver::bytes(fields.shape(), n)).run(
            fields.cells().len() / 2,
            tasks,
            || Ok((Resolver::new(engine.backend, self, fields.count())?, Clock::new(engine))),
            |(resolver, clock), i, (given, pairs, actions, mut after, legal, masks)| {
                let fallen = self.fallen(engine, given, i * n * cells)?;
                after.fields.copy_from_slice(&fallen);
                with_shape!(engine.backend, shape, simd, shape => {
                    let turns = izip!(pairs, actions).map(|(&pair, &a)| (pair, placements[usize::from(a)]));
                    // Memory is slow, so the next task's fields are fetched while these land.
                    let mut ahead = fields.cells().get((i + 1) * n * cells..).unwrap_or_default();
                    let turns = turns.inspect(|_| {
                        if let Some(lines) = ahead.first_chunk::<128>() {
                            prefetch(simd, lines);
                            ahead = &ahead[shape.cells().min(128)..];
                        }
                    });
                    land_each(simd, shape, after.fields, turns, legal);
                });
                resolver.resolve_landed(after.reborrow(), clock)?;
                with_shape!(engine.backend, shape, simd, shape => {
                    // From the shape, the number of actions is a constant too.
                    let masks = masks.chunks_exact_mut(4 * shape.columns() - 2);
                    for (field, mask) in after.fields.chunks_exact(shape.cells()).zip(masks) {
                        Reach::quickly(simd, field, shape).write(mask);
                    }
                });
                for i in undo_illegal(after, legal, given, &fallen, 1) {
                    let mask = &mut masks[i * placements.len()..][..placements.len()];
                    Reach::of(&fallen[i * cells..][..cells], shape).write(mask);
                }
                Ok(())
            },
        )
    }

    pub(crate) fn afterstates_into(
        &self,
        engine: &Engine,
        fields: Boards,
        pairs: &[[u8; 2]],
        out: ChainsOut,
        legal: &mut [bool],
    ) -> Result<()> {
        one_each("the number of pairs", pairs.len(), fields)?;
        self.check_pairs(pairs)?;
        let (shape, actions, n) = (fields.shape(), self.actions(), engine.task(TASK / 16));
        let (cells, nanos, count) = (shape.cells(), out.fields.len(), legal.len());
        let placements = Placement::all(self.columns);
        let tasks = izip!(
            fields.chunks(n),
            pairs.chunks(n),
            out.chunks(n * actions, cells),
            legal.chunks_mut(n * actions),
        );
        engine.working_in(Resolver::bytes(shape, n * actions)).run(
            nanos,
            tasks,
            || Ok((Resolver::new(engine.backend, self, count)?, Clock::new(engine))),
            |(resolver, clock), i, (given, pairs, mut after, legal)| {
                let fallen = self.fallen(engine, given, i * n * cells)?;
                with_shape!(engine.backend, shape, simd, shape => {
                    let (cells, outs) = (shape.cells(), after.fields.chunks_mut(actions * cells));
                    for (field, &pair, outs, legal) in izip!(fallen.chunks_exact(cells), pairs, outs, legal.chunks_mut(actions)) {
                        outs.chunks_exact_mut(cells).for_each(|out| out.copy_from_slice(field));
                        land_each(simd, shape, outs, placements.iter().map(|&each| (pair, each)), legal);
                    }
                });
                resolver.resolve_landed(after.reborrow(), clock)?;
                undo_illegal(after, legal, given, &fallen, actions);
                Ok(())
            },
        )
    }

    pub(crate) fn check_pairs(&self, pairs: &[[u8; 2]]) -> Result<()> {
        all_within("pairs", pairs.as_flattened(), 1..=self.garbage() - 1)
    }

    /// Lands a pair on one field, and stops before the chain.
    #[cfg(feature = "python")]
    pub(crate) fn land(
        &self,
        engine: &Engine,
        field: &[u8],
        pair: [u8; 2],
        action: usize,
    ) -> Result<Vec<u8>> {
        let shape = self.shape()?;
        crate::error::within("the number of cells", field.len(), shape.cells()..=shape.cells())?;
        let mut field = self.fallen(engine, field, 0)?.into_owned();
        let placement = Placement::of(action.min(self.actions() - 1), self.columns);
        if action >= self.actions() || !Reach::of(&field, shape).allows(placement) {
            return Err(Error::invalid("action", action, "a placement that the pair can reach"));
        }
        placement.land(&mut field, shape, pair);
        Ok(field)
    }
}

fn one_each(name: &'static str, len: usize, fields: Boards) -> Result<()> {
    if len == fields.count() { Ok(()) } else { Err(Error::invalid(name, len, fields.count())) }
}

/// Lands a pair on each field that has no gaps, if it can get there.
#[inline(always)]
fn land_each<S: Simd>(
    simd: S,
    shape: Shape,
    fields: &mut [u8],
    turns: impl Iterator<Item = ([u8; 2], Placement)>,
    legal: &mut [bool],
) {
    for (field, (pair, placement), legal) in
        izip!(fields.chunks_exact_mut(shape.cells()), turns, legal)
    {
        *legal = Reach::quickly(simd, field, shape).allows(placement);
        placement.land_quickly(simd, field, shape, pair.map(|colour| colour * u8::from(*legal)));
    }
}

/// Puts back as `given` the fields that fell or chained though their placement was illegal, and
/// lists those. Each given field stands for `copies` of them.
fn undo_illegal(
    out: ChainsOut,
    legal: &[bool],
    given: &[u8],
    fallen: &[u8],
    copies: usize,
) -> Vec<usize> {
    let (cells, fell) = (out.fields.len() / legal.len(), !std::ptr::eq(given, fallen));
    let is_changed = |(&legal, &links): (&bool, &i64)| !legal & (fell | (links > 0));
    // There are mostly none. The fold vectorises; the search does not.
    if !legal.iter().zip(&*out.chains).fold(false, |any, field| any | is_changed(field)) {
        return Vec::new();
    }
    let changed = legal.iter().zip(&*out.chains).positions(is_changed).collect_vec();
    for &i in &changed {
        out.fields[i * cells..][..cells].copy_from_slice(&given[i / copies * cells..][..cells]);
        (out.chains[i], out.scores[i]) = (0, 0);
    }
    changed
}
