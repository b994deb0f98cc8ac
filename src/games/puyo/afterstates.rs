//! Placing a pair on any batch of fields, outside a game: in one way, or in every way.

use std::borrow::Cow;
use std::hint::select_unpredictable;
use std::iter::repeat_n;

use fearless_simd::Simd;
use itertools::izip;

use super::chain::{Chains, Resolver};
use super::fields::TASK;
use super::landing::Landing;
use super::placement::{Placement, floor};
use super::reach::Reach;
use super::settings::{Pair, Puyo, action_count, with_shape};
use crate::backend::prefetch;
use crate::boards::{Boards, Shape};
use crate::engine::{Engine, Poller};
use crate::error::{Result, all_at_most, check_len, check_room};
use crate::lanes::MAX_WIDTH;

/// The cells of a task's afterstates: enough for those that chain to fill some strips.
const AFTERSTATE_CELLS: usize = 300_000;
/// How many bytes ahead of the writing of afterstates their room is fetched.
const AHEAD: usize = 2048;

/// Room for what some placements come to.
#[derive(Debug)]
pub struct Placed<'a> {
    /// What each leads to. An illegal one leaves the field as it was given.
    pub after: Chains<'a>,
    /// Whether each could be reached.
    pub legal: &'a mut [bool],
}

impl Placed<'_> {
    fn check_room(&self, count: usize, cells: usize) -> Result<()> {
        self.after.check_room(count, cells)?;
        check_room(self.legal, count)
    }
}

impl Puyo {
    /// Drops one pair on each field, and runs the chain. Floating puyos fall before it comes.
    /// `masks` gets the [`legal_placements`](Self::legal_placements) that follow.
    ///
    /// # Errors
    /// As [`afterstates`](Self::afterstates), and if there is not an action in range for each field.
    pub fn place(
        &self,
        engine: &Engine,
        fields: &[u8],
        pairs: &[Pair],
        actions: &[u8],
        mut out: Placed,
        masks: &mut [bool],
    ) -> Result<()> {
        let fields = Boards::new(fields, self.shape()?)?;
        let cells = fields.shape().cells();
        check_len("the number of pairs", pairs.len(), fields.count())?;
        check_len("the number of actions", actions.len(), fields.count())?;
        self.check_pairs(pairs)?;
        all_at_most("actions", actions, self.actions() as u8 - 1)?;
        out.check_room(fields.count(), cells)?;
        check_room(masks, fields.count() * self.actions())?;

        let count = engine.task(2 * TASK);
        let tasks = izip!(
            fields.chunks(count),
            pairs.chunks(count),
            actions.chunks(count),
            out.after.chunks(count, cells),
            out.legal.chunks_mut(count),
            masks.chunks_mut(count * self.actions()),
        );
        engine.run(
            fields.cells().len() / 2,
            tasks,
            || Ok((Resolver::new(engine.backend, self, fields.count())?, Poller::new(engine))),
            |(resolver, poller), task, (given, pairs, actions, after, legal, masks)| {
                let fallen = self.fallen(engine, given, task * count * cells)?;
                let mut mask_bytes = vec![0; masks.len()];
                let landing = Landing {
                    from: Some(&fallen),
                    fields: after.fields,
                    pairs,
                    actions,
                    replaces_illegal: false,
                    legal,
                    masks: &mut mask_bytes,
                    dead: &mut [],
                };
                resolver.place(landing, after.lengths, after.scores, poller, |_| ())?;
                for (flag, &byte) in izip!(masks, &mask_bytes) {
                    *flag = byte != 0;
                }
                if let Cow::Owned(_) = fallen {
                    put_back(after.fields, legal, given.chunks(cells));
                }
                Ok(())
            },
        )
    }

    /// Places each field's pair in every way, so `out` has an entry for each field and action.
    /// Floating puyos fall before the pair comes.
    ///
    /// # Errors
    /// As [`resolve`](Self::resolve), and if there is not a pair of colours for each field.
    pub fn afterstates(
        &self,
        engine: &Engine,
        fields: &[u8],
        pairs: &[Pair],
        mut out: Placed,
    ) -> Result<()> {
        let shape = self.shape()?;
        let fields = Boards::new(fields, shape)?;
        let cells = shape.cells();
        let actions = self.actions();
        let placements = fields.count() * actions;
        check_len("the number of pairs", pairs.len(), fields.count())?;
        self.check_pairs(pairs)?;
        out.check_room(placements, cells)?;

        let count = (AFTERSTATE_CELLS / (actions * cells)).clamp(1, TASK);
        let count = engine.task(count.next_multiple_of(MAX_WIDTH));
        let tasks = izip!(
            fields.chunks(count),
            pairs.chunks(count),
            out.after.chunks(count * actions, cells),
            out.legal.chunks_mut(count * actions),
        );
        engine.run(
            placements * cells,
            tasks,
            || Ok((Resolver::new(engine.backend, self, placements)?, Poller::new(engine))),
            |(resolver, poller), task, (given, pairs, mut after, legal)| {
                let fallen = self.fallen(engine, given, task * count * cells)?;
                with_shape!(engine.backend, shape, simd, shape => {
                    let actions = action_count(shape.columns());
                    for (field, &pair, copies, legal) in izip!(
                        fallen.chunks_exact(shape.cells()),
                        pairs,
                        after.fields.chunks_exact_mut(actions * shape.cells()),
                        legal.chunks_exact_mut(actions),
                    ) {
                        land_every_way(simd, field, shape, pair, copies, legal);
                    }
                });
                let before = Boards::new(&fallen, shape)?;
                let candidates = self.forecast(engine.backend, before, pairs, |_| ());
                let candidates =
                    Vec::from_iter(candidates.iter().map(|(i, action)| i * actions + action));
                after.lengths.fill(0);
                after.scores.fill(0);
                resolver.resolve_some(&candidates, &mut after, poller, |_| ())?;
                if let Cow::Owned(_) = fallen {
                    let given = given.chunks(cells).flat_map(|field| repeat_n(field, actions));
                    put_back(after.fields, legal, given);
                }
                Ok(())
            },
        )
    }

    /// Lands a pair on one field, and stops before the chain.
    #[cfg(feature = "python")]
    pub(crate) fn land(
        &self,
        engine: &Engine,
        field: &[u8],
        pair: Pair,
        action: usize,
    ) -> Result<Vec<u8>> {
        let shape = self.shape()?;
        let mut field = self.fallen(engine, field, 0)?.into_owned();
        let placement = Placement::of(action.min(self.actions() - 1), self.columns);
        if action >= self.actions() || !Reach::of(&field, shape).allows(placement) {
            let allowed = "a placement that the pair can reach";
            return Err(crate::Error::invalid("action", action, allowed));
        }
        placement.land(&mut field, shape, pair);
        Ok(field)
    }
}

/// Writes a copy of `field` for each action, with the pair landed if that is `legal`.
#[inline(always)]
fn land_every_way<S: Simd>(
    simd: S,
    field: &[u8],
    shape: Shape,
    pair: Pair,
    copies: &mut [u8],
    legal: &mut [bool],
) {
    let columns = shape.columns();
    let mut floors = [0; *Puyo::COLUMNS.end()];
    for (column, row) in floors[..columns].iter_mut().enumerate() {
        *row = floor(field, shape, column);
    }
    Reach::of(field, shape).write(legal);
    // With a loop for each run of actions, the compiler knows how the pair stands.
    macro_rules! runs {
        ($($run:expr),*) => {$(for action in $run {
            let placement @ Placement { axis, child, .. } = Placement::of(action, columns);
            let copy = &mut copies[action * field.len()..][..field.len()];
            prefetch(simd, copy, AHEAD);
            copy.copy_from_slice(field);
            for change in placement.changes([floors[axis], floors[child]], shape, pair) {
                let (cell, colour) = select_unpredictable(legal[action], change, (0, field[0]));
                copy[cell] = colour;
            }
        })*};
    }
    let [above, below, right, left] = Placement::runs(columns);
    runs!(above, below, right, left);
}

/// An illegal placement leaves a field as it was `given`, even with puyos that float.
fn put_back<'a>(fields: &mut [u8], legal: &[bool], given: impl Iterator<Item = &'a [u8]>) {
    let cells = fields.len() / legal.len();
    for (field, &legal, given) in izip!(fields.chunks_mut(cells), legal, given) {
        if !legal {
            field.copy_from_slice(given);
        }
    }
}
