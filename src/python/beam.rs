//! The Puyo player. `python/tilefall/players.py` holds its documentation.

use pyo3::prelude::*;

use super::call::{Object, integer};
use super::input::Input;
use super::output::Output;
use super::puyo::Fields;
use crate::Beam;
use crate::games::Puyo;

#[pyfunction]
pub(super) fn beam<'py>(
    fields: &Object<'py>,
    pairs: &Object,
    width: &Object,
    depth: &Object,
    seed: u64,
    threads: Option<&Object>,
) -> PyResult<(Object<'py>, Object<'py>)> {
    let width = integer("width", width, 1..=Beam::MAX_WIDTH)?;
    let settings = Beam { width, depth: integer("depth", depth, 1..=Beam::MAX_DEPTH)?, seed };
    let (py, actions) = (fields.py(), Puyo::TSU.actions());
    let (fields, pairs) =
        (Fields::new(fields, threads, 8 * actions + 14)?, Input::new("pairs", pairs)?);
    let &[.., each @ 1..=3, 2] = pairs.dims() else {
        return Err(pairs.wrong_shape("(1, 2), (2, 2) or (3, 2), after any batch axes"));
    };
    let (boards, previews) = (fields.boards()?, fields.pairs(&pairs, &[each, 2])?);
    let mut action = Output::<i64>::new(py, &fields.batch, &[])?;
    let mut values = Output::new(py, &fields.batch, &[actions])?;
    let out = (action.slice(), values.slice().as_chunks_mut().0);
    fields.input.run(fields.engine, settings.nanos(boards.count()), |engine| {
        engine.beam_into(boards, &previews, settings, out.0, out.1)
    })?;
    Ok((action.finish()?, values.finish()?))
}
