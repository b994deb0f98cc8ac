//! The players. `python/tilefall/players.py` holds their documentation.

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::call::Call;
use super::input::{Input, tuple};
use super::output::Named;
use super::process::Busy;
use super::puyo::{Fields, Rules};
use super::scalars::{Object, float, integer};
use super::tiles::Tiles;
use crate::games::Standing;
use crate::numbers::Domain;
use crate::{Beam, Boards, Engine, Expectimax};

/// Has `search` write an action and the value of every action, for each board of a call.
fn choice<'py, const ACTIONS: usize>(
    call: &Call<'py>,
    domain: Domain,
    nanos: usize,
    search: impl FnOnce(&Engine, Boards, &mut [i64], &mut [[f64; ACTIONS]]) -> crate::Result<()> + Send,
) -> PyResult<Named<'py>> {
    let (mut action, mut values) = (call.output(&[])?, call.output(&[ACTIONS])?);
    let (actions, (rows, _)) = (action.slice(), values.slice().as_chunks_mut());
    call.run(&call.copy(domain)?, nanos, |engine, boards| search(engine, boards, actions, rows))?;
    PyTuple::new(call.py(), [action.finish()?, values.finish()?])
}

#[pyfunction]
pub(super) fn expectimax<'py>(
    boards: &Object<'py>,
    depth: Option<&Object>,
    prune: &Object,
    four_probability: &Object,
    exponents: &Object,
    threads: Option<&Object>,
) -> PyResult<Named<'py>> {
    let _busy = Busy::enter(boards.py());
    let tiles = Tiles::new(boards, exponents, threads)?;
    let settings = Expectimax {
        depth: depth.map(|depth| integer("depth", depth, 1..=Expectimax::MAX_DEPTH)).transpose()?,
        prune: float("prune", prune)?,
        four_probability: float("four_probability", four_probability)?,
    };
    let nanos = settings.nanos(tiles.call.shape, tiles.call.count());
    choice(&tiles.call, tiles.domain(), nanos, |engine, boards, actions, values| {
        engine.expectimax_into(boards, settings, actions, values)
    })
}

#[pyfunction]
pub(super) fn beam<'py>(
    fields: &Object<'py>,
    pairs: &Object<'py>,
    width: &Object,
    depth: &Object,
    seed: u64,
    threads: Option<&Object>,
    standings: Vec<([[i32; 6]; 2], i32)>,
) -> PyResult<Named<'py>> {
    let _busy = Busy::enter(fields.py());
    let width = integer("width", width, 1..=Beam::MAX_WIDTH)?;
    let settings = Beam { width, depth: integer("depth", depth, 1..=Beam::MAX_DEPTH)?, seed };
    let (fields, pairs) = (Fields::standard(fields, threads)?, Input::new("pairs", pairs)?);
    let &[ref batch @ .., each @ 1..=3, 2] = pairs.dims() else {
        return Err(pairs.wrong_shape("(1, 2), (2, 2) or (3, 2), after any batch axes"));
    };
    if !batch.is_empty() && batch != fields.call.batch {
        return Err(pairs.wrong_shape(&tuple(&[&fields.call.batch[..], &[each, 2]].concat())));
    }
    let (previews, nanos) = (fields.pairs(&pairs, 2)?, settings.nanos(fields.call.count()));
    let (previews, _) = previews.as_chunks();
    let standings = standings
        .into_iter()
        .map(|(sides, clock)| Standing { sides: sides.map(Into::into), clock });
    let standings = Vec::from_iter(standings);
    choice(&fields.call, fields.domain(), nanos, |engine, fields, actions, values| {
        engine.beam_into(fields, previews, &standings, settings, actions, values)
    })
}

#[pyfunction]
pub(super) fn greedy<'py>(
    fields: &Object<'py>,
    pairs: &Object<'py>,
    rules: Rules,
    threads: Option<&Object>,
) -> PyResult<Object<'py>> {
    let _busy = Busy::enter(fields.py());
    let (mut fields, pairs) = (Fields::new(fields, &rules, threads)?, Input::new("pairs", pairs)?);
    fields.call.broadcast(&pairs, &[2])?;
    let (Fields { call, game }, pairs) = (&fields, fields.pairs(&pairs, 1)?);
    let (mut out, cells) = (call.output(&[])?, call.copy(fields.domain())?);
    let chosen = call.run(&cells, cells.len() * game.actions(), |engine, fields| {
        engine.greedy(game, fields.cells(), pairs.as_chunks().0)
    })?;
    out.slice().copy_from_slice(&chosen);
    out.finish()
}
