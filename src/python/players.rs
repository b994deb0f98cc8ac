//! The players. `python/tilefall/players/` holds their documentation.

use std::sync::OnceLock;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::call::Call;
use super::input::{Input, tuple};
use super::ntuple::{Network, in_use};
use super::options::Options;
use super::output::{Named, Output};
use super::process::{Busy, attach};
use super::puyo::{Fields, Rules};
use super::scalars::{Object, float, integer};
use super::tiles::Tiles;
use super::turns::{Access, Turn};
use crate::games::Standing;
use crate::numbers::Domain;
use crate::{Beam, Boards, Choice, Engine, Error, Expectimax, Value};

/// Runs `search` on the boards of a call, and returns each one's action and the value of every action.
pub(super) fn choice<'py, const ACTIONS: usize>(
    call: &Call<'py>,
    domain: Domain,
    nanos: usize,
    search: impl FnOnce(&Engine, Boards) -> crate::Result<Choice<ACTIONS>> + Send,
) -> PyResult<Named<'py>> {
    let mut actions = call.output::<i64>(&[])?;
    let mut values = call.output(&[ACTIONS])?;
    call.claim(size_of_val(values.slice()))?; // The engine's own copy.
    let choice = call.run(&call.copy(domain)?, nanos, search)?;
    for (action, chosen) in actions.slice().iter_mut().zip(choice.actions) {
        *action = chosen.into();
    }
    values.slice().copy_from_slice(choice.values.as_flattened());
    PyTuple::new(call.py(), [actions.finish()?, values.finish()?])
}

/// Reads every setting of the search and every rule of the game.
fn search_settings(given: &Options) -> PyResult<Expectimax> {
    let read_depth = |depth| integer("depth", &depth, 1..=Expectimax::MAX_DEPTH);
    Ok(Expectimax {
        rules: given.rules_2048()?,
        depth: given.optional("depth")?.map(read_depth).transpose()?,
        prune: given.float("prune")?,
        lost: given.optional("lost")?.map(|lost| float("lost", &lost)).transpose()?,
        downgrade: given.flag("downgrade")?,
    })
}

#[pyfunction]
pub(super) fn value_depth(cells: usize) -> usize {
    Expectimax::value_depth(cells)
}

#[pyfunction]
pub(super) fn expectimax<'py>(
    boards: &Object<'py>,
    value: Option<&Object>,
    settings: Object,
    exponents: &Object,
    threads: Option<&Object>,
) -> PyResult<Named<'py>> {
    let mut tiles = Tiles::new(boards, exponents, threads)?;
    let settings = search_settings(&Options(settings))?;
    let search = |tiles: &Tiles<'py>, nanos: usize, value: Option<&dyn Value>| {
        choice(&tiles.call, tiles.domain(), nanos, |engine, boards| {
            engine.expectimax(boards, settings, value)
        })
    };
    let nanos = settings.nanos(tiles.call.shape, tiles.call.count());
    let Some(value) = value else { return search(&tiles, nanos, None) };
    if let Ok(network) = value.cast::<Network>() {
        let _turn = Turn::wait(network, Access::Read)?;
        let net = &network.try_borrow().map_err(in_use)?.net;
        net.check_shape(tiles.call.shape)?;
        return search(&tiles, nanos, Some(net));
    }
    // A function is called on the caller's thread alone, with all that is local to that.
    tiles.call.engine = tiles.call.engine.threads(1);
    let function = Function { function: value.clone().unbind(), raised: OnceLock::new() };
    let outcome = search(&tiles, usize::MAX, Some(&function));
    function.raised.into_inner().map_or(outcome, Err)
}

/// A Python function from boards to a plain array of floats, and what it has raised.
struct Function {
    function: Py<PyAny>,
    raised: OnceLock<PyErr>,
}

impl Value for Function {
    fn rate(&self, _: &Engine, boards: Boards, values: &mut [f64]) -> crate::Result<()> {
        let dims = [boards.count(), boards.shape().rows(), boards.shape().columns()];
        let answered = attach(|py| {
            let mut call = || {
                let array = Output::copy(py, boards.cells(), &[], &dims)?;
                let answer = self.function.bind(py).call1((array,))?;
                values.copy_from_slice(answer.extract::<PyReadonlyArray1<f64>>()?.as_slice()?);
                Ok(())
            };
            call().map_err(|error| _ = self.raised.set(error)).ok()
        });
        answered.flatten().ok_or(Error::Interrupted)
    }

    fn batch(&self) -> usize {
        1 << 15
    }
}

#[pyfunction]
pub(super) fn beam<'py>(
    fields: &Object<'py>,
    pairs: &Object<'py>,
    width_depth_score: (Object, Object, Option<Object>),
    seed: u64,
    threads: Option<&Object>,
    standings: Vec<([[i32; 6]; 2], i32)>,
) -> PyResult<Named<'py>> {
    let _busy = Busy::enter(fields.py());
    let (width, depth, score) = width_depth_score;
    let read_score = |score| integer("score", &score, 1..=u32::MAX as usize);
    let settings = Beam {
        width: integer("width", &width, 1..=Beam::MAX_WIDTH)?,
        depth: integer("depth", &depth, 1..=Beam::MAX_DEPTH)?,
        score: score.map(read_score).transpose()?.map(|score| score as u32),
        seed,
    };
    let fields = Fields::standard(Input::new("fields", fields)?, threads)?;
    let pairs = Input::new("pairs", pairs)?;
    let &[ref batch @ .., each @ 1..=3, 2] = pairs.dims() else {
        return Err(pairs.wrong_shape("(1, 2), (2, 2) or (3, 2), after any batch axes"));
    };
    if !batch.is_empty() && batch != fields.call.batch {
        return Err(pairs.wrong_shape(&tuple(&[&fields.call.batch[..], &[each, 2]].concat())));
    }
    let previews = fields.call.copy_each(&pairs, 2, fields.colours())?;
    let nanos = settings.nanos(fields.call.count());
    let (previews, _) = previews.as_chunks();
    let standings = standings
        .into_iter()
        .map(|(sides, clock)| Standing { sides: sides.map(Into::into), clock });
    let standings = Vec::from_iter(standings);
    choice(&fields.call, fields.domain(), nanos, |engine, fields| {
        engine.beam(fields.cells(), previews, &standings, settings)
    })
}

#[pyfunction]
pub(super) fn greedy<'py>(
    fields: &Object<'py>,
    pairs: &Object<'py>,
    rules: Rules,
    seed: u64,
    threads: Option<&Object>,
) -> PyResult<Object<'py>> {
    let mut fields = Fields::new(fields, &rules, threads)?;
    let pairs = fields.pairs(pairs)?;
    let Fields { call, game } = &fields;
    let pairs = call.read_companion(pairs)?;
    let mut out = call.output(&[])?;
    let cells = call.copy(fields.domain())?;
    let chosen = call.run(&cells, cells.len() * game.actions(), |engine, fields| {
        engine.greedy(game, fields.cells(), pairs.as_chunks().0, seed)
    })?;
    out.slice().copy_from_slice(&chosen);
    out.finish()
}

#[pyfunction]
pub(super) fn greedy_values<'py>(
    fields: &Object<'py>,
    pairs: &Object<'py>,
    rules: Rules,
) -> PyResult<Object<'py>> {
    let mut fields = Fields::new(fields, &rules, None)?;
    let pairs = fields.pairs(pairs)?;
    let Fields { call, game } = &fields;
    let pairs = call.read_companion(pairs)?;
    let mut out = call.output(&[game.actions()])?;
    let cells = call.copy(fields.domain())?;
    let values = out.slice();
    call.run(&cells, cells.len() * game.actions(), |engine, fields| {
        engine.greedy_values(game, fields.cells(), pairs.as_chunks().0, values)
    })?;
    out.finish()
}
