//! Placing pairs on any batch of fields, outside a game.

use std::borrow::Cow;
use std::iter::repeat_n;

use itertools::izip;

use super::chain::{ChainsOut, Resolver};
use super::drops::{Drops, every_suspect};
use super::fields::{Chains, TASK};
use super::place::land_every_way;
use super::settings::{Puyo, with_shape};
use crate::boards::Boards;
use crate::engine::{Clock, Engine};
use crate::error::{Error, Result, all_at_most, all_within};
use crate::memory::zeros;
use crate::slide::MAX_WIDTH;

/// The cells of a task's afterstates: enough for those that chain to fill some strips.
const AFTERSTATE_CELLS: usize = 300_000;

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
        let (cells, n) = (fields.shape().cells(), engine.task(2 * TASK));
        let tasks = izip!(
            fields.chunks(n),
            pairs.chunks(n),
            actions.chunks(n),
            out.chunks(n, cells),
            legal.chunks_mut(n),
            masks.chunks_mut(n * self.actions()),
        );
        engine.working_in(Resolver::bytes(fields.shape(), n.min(fields.count()))).run(
            fields.cells().len() / 2,
            tasks,
            || Ok((Resolver::new(engine.backend, self, fields.count())?, Clock::new(engine))),
            |(resolver, clock), i, (given, pairs, actions, after, legal, flags)| {
                let fallen = self.fallen(engine, given, i * n * cells)?;
                let (ChainsOut { fields, chains, scores }, masks) =
                    (after, &mut vec![0; flags.len()]);
                resolver.place(
                    Drops {
                        from: Some(&fallen),
                        fields,
                        pairs,
                        actions,
                        legal,
                        insists: false,
                        masks,
                        dead: &mut [],
                    },
                    [chains, scores],
                    clock,
                    |_| (),
                )?;
                izip!(flags, masks).for_each(|(flag, byte)| *flag = *byte != 0);
                if let Cow::Owned(_) = fallen {
                    put_back(fields, legal, given.chunks(cells));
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
        let (shape, actions) = (fields.shape(), self.actions());
        let (cells, nanos, count) = (shape.cells(), out.fields.len(), legal.len());
        let n = (AFTERSTATE_CELLS / (actions * cells)).clamp(1, TASK);
        let n = engine.task(n.next_multiple_of(MAX_WIDTH));
        let tasks = izip!(
            fields.chunks(n),
            pairs.chunks(n),
            out.chunks(n * actions, cells),
            legal.chunks_mut(n * actions),
        );
        engine.working_in(Resolver::bytes(shape, (n * actions).min(count))).run(
            nanos,
            tasks,
            || Ok((Resolver::new(engine.backend, self, count)?, Clock::new(engine))),
            |(resolver, clock), i, (given, pairs, mut out, legal)| {
                let fallen = self.fallen(engine, given, i * n * cells)?;
                with_shape!(engine.backend, shape, simd, shape => {
                    let (cells, actions) = (shape.cells(), 4 * shape.columns() - 2);
                    for (field, &pair, copies, legal) in izip!(
                        fallen.chunks_exact(cells),
                        pairs,
                        out.fields.chunks_exact_mut(actions * cells),
                        legal.chunks_exact_mut(actions),
                    ) {
                        land_every_way(simd, field, shape, pair, copies, legal);
                    }
                });
                let before = Boards::new(&fallen, shape)?;
                let suspects = every_suspect(engine.backend, self, before, pairs, legal);
                resolver.resolve_only(&suspects, out.reborrow(), clock, |_| ())?;
                if let Cow::Owned(_) = fallen {
                    let given = given.chunks(cells).flat_map(|field| repeat_n(field, actions));
                    put_back(out.fields, legal, given);
                }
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
        use super::place::{Placement, Reach};

        let shape = self.shape()?;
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

/// An illegal placement leaves a field as it was `given`, even with puyos that float.
fn put_back<'a>(fields: &mut [u8], legal: &[bool], given: impl Iterator<Item = &'a [u8]>) {
    for (field, &legal, given) in izip!(fields.chunks_mut(fields.len() / legal.len()), legal, given)
    {
        if !legal {
            field.copy_from_slice(given);
        }
    }
}
