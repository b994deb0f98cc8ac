//! The 2048 player. `python/tilefall/players.py` holds its documentation and defaults.

use pyo3::prelude::*;

use super::call::{Object, float, integer};
use super::kernels::Tiles;
use super::output::Output;
use crate::Expectimax;

#[pyfunction]
pub(super) fn expectimax<'py>(
    boards: &Object<'py>,
    depth: Option<&Object>,
    prune: &Object,
    four_probability: &Object,
    exponents: &Object,
    threads: Option<&Object>,
) -> PyResult<(Object<'py>, Object<'py>)> {
    let (py, tiles) = (boards.py(), Tiles::new(boards, exponents, threads)?);
    let settings = Expectimax {
        depth: depth.map(|depth| integer("depth", depth, 1..=Expectimax::MAX_DEPTH)).transpose()?,
        prune: float("prune", prune)?,
        four_probability: float("four_probability", four_probability)?,
    };
    let cells = tiles.read(0, 40)?;
    let boards = tiles.view(&cells)?;

    let mut action = Output::<i64>::new(py, &tiles.batch, &[])?;
    let mut values = Output::new(py, &tiles.batch, &[4])?;
    let out = (action.slice(), values.slice().as_chunks_mut().0);
    tiles.input.run(tiles.engine, settings.nanos(boards), |engine| {
        engine.expectimax_into(boards, settings, out.0, out.1)
    })?;
    Ok((action.finish()?, values.finish()?))
}
