//! Move and spawn. `python/tilefall/_kernels.py` holds the documentation and the defaults.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyInt, PyString, PyTuple};

use super::call::Call;
use super::input::{Input, tuple};
use super::output::Named;
use super::scalars::{Object, float, shown};
use super::tiles::Tiles;
use crate::error::all_at_most;
use crate::numbers::Domain;
use crate::slide::MovedOut;
use crate::{Boards, Direction, Engine, Error};

const MOVES: usize = Direction::ALL.len();

/// The number of a direction given as a name or a plain integer.
fn one_direction(direction: &Object) -> PyResult<Option<u8>> {
    const NAMES: [&str; 4] = ["up", "right", "down", "left"];
    let number = if direction.is_instance_of::<PyBool>() {
        None
    } else if direction.is_exact_instance_of::<PyInt>() {
        direction.extract().ok().filter(|&number| number < NAMES.len())
    } else if let Ok(name) = direction.cast::<PyString>() {
        let name = name.to_string_lossy();
        NAMES.iter().position(|known| known.eq_ignore_ascii_case(&name))
    } else {
        return Ok(None);
    };
    let allowed = "0 or 'up', 1 or 'right', 2 or 'down', or 3 or 'left'";
    let number = number.ok_or_else(|| Error::invalid("direction", shown(direction), allowed))?;
    Ok(Some(number as u8))
}

/// Calls `then` with one direction for all boards, or with one for each.
fn with_directions<T>(
    call: &Call,
    direction: &Object,
    then: impl FnOnce(&[u8]) -> PyResult<T>,
) -> PyResult<T> {
    if let Some(direction) = one_direction(direction)? {
        return then(&[direction]);
    }
    let input = Input::new("direction", direction)?;
    if !input.dims().is_empty() && input.dims() != call.batch {
        return Err(input.wrong_shape(&format!("{}, one for each board", tuple(&call.batch))));
    }
    call.claim(input.read_bytes())?;
    let directions = input.read(call.engine, Domain::UpTo(3))?;
    all_at_most("direction", &directions, 3).map_err(|error| input.explain(error))?;
    then(&directions)
}

/// Has `work` make one move on every board, or `each` of them.
fn moved<'py>(
    tiles: &Tiles<'py>,
    each: Option<usize>,
    work: impl FnOnce(&Engine, Boards, MovedOut) -> crate::Result<()> + Send,
) -> PyResult<Named<'py>> {
    let (call, after) = (&tiles.call, tiles.output(each)?);
    let (mut reward, mut changed) = (call.output(each.as_slice())?, call.output(each.as_slice())?);
    let (rewards, moved) = (reward.slice(), changed.slice());
    let after = tiles.write(after, |engine, before, boards| {
        work(engine, before, MovedOut { boards, rewards, moved })
    })?;
    PyTuple::new(call.py(), [after, reward.finish()?, changed.finish()?])
}

#[pyfunction]
pub(super) fn slide<'py>(
    boards: &Object<'py>,
    direction: &Object,
    exponents: &Object,
    threads: Option<&Object>,
) -> PyResult<Named<'py>> {
    let tiles = Tiles::new(boards, exponents, threads)?;
    with_directions(&tiles.call, direction, |directions| {
        moved(&tiles, None, |engine, boards, out| engine.slide_into(boards, directions, out))
    })
}

#[pyfunction]
pub(super) fn afterstates<'py>(
    boards: &Object<'py>,
    exponents: &Object,
    threads: Option<&Object>,
) -> PyResult<Named<'py>> {
    let tiles = Tiles::new(boards, exponents, threads)?;
    moved(&tiles, Some(MOVES), |engine, boards, out| engine.afterstates_into(boards, out))
}

#[pyfunction]
pub(super) fn legal_moves<'py>(boards: &Object<'py>, exponents: &Object) -> PyResult<Object<'py>> {
    let tiles = Tiles::new(boards, exponents, None)?;
    let (mut out, cells) = (tiles.call.output(&[MOVES])?, tiles.read()?);
    let (legal, _) = out.slice().as_chunks_mut();
    tiles.call.run(&cells, cells.len(), |engine, boards| engine.legal_moves_into(boards, legal))?;
    out.finish()
}

#[pyfunction]
pub(super) fn spawn<'py>(
    boards: &Object<'py>,
    seed: u64,
    four_probability: &Object,
    exponents: &Object,
) -> PyResult<Object<'py>> {
    let tiles = Tiles::new(boards, exponents, None)?;
    let chance = float("four_probability", four_probability)?;
    tiles.write(tiles.output(None)?, |engine, boards, after| {
        engine.spawn_into(boards, seed, chance, after)
    })
}

#[pyfunction]
pub(super) fn spawn_outcomes<'py>(
    boards: &Object<'py>,
    four_probability: &Object,
    exponents: &Object,
) -> PyResult<Named<'py>> {
    let tiles = Tiles::new(boards, exponents, None)?;
    let chance = float("four_probability", four_probability)?;
    let outcomes = 2 * tiles.call.shape.cells();
    let (after, mut out) = (tiles.output(Some(outcomes))?, tiles.call.output(&[outcomes])?);
    let probabilities = out.slice();
    let after = tiles.write(after, |engine, boards, after| {
        engine.spawn_outcomes_into(boards, chance, after, probabilities)
    })?;
    PyTuple::new(boards.py(), [after, out.finish()?])
}
