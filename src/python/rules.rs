//! The rules that Python draws and names things by, so that it need not restate them.

use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use super::scalars::{Object, integer};
use crate::games::{Game2048, Puyo, Versus};
use crate::{Merges, Rules2048};

/// The options of 2048, but for its size.
#[derive(IntoPyObject)]
struct Options2048 {
    four_probability: f64,
    spawn_on_noop: bool,
    win_tile: Option<u64>,
    lose_when_full: bool,
    chain_merges: bool,
}

impl From<Rules2048> for Options2048 {
    fn from(rules: Rules2048) -> Self {
        Self {
            four_probability: rules.four_probability,
            spawn_on_noop: rules.spawn_on_noop,
            win_tile: rules.win_tile,
            lose_when_full: rules.lose_when_full,
            chain_merges: rules.merges == Merges::Chained,
        }
    }
}

pub(super) fn add_constants(module: &Bound<PyModule>) -> PyResult<()> {
    let py = module.py();
    let presets = [("classic", Rules2048::CLASSIC), ("console", Rules2048::CONSOLE)];
    let presets = presets.map(|(name, rules)| (name, Options2048::from(rules)));
    module.add("RULES_2048", presets.into_py_dict(py)?)?;
    module.add("SIZE_2048", (Game2048::CLASSIC.rows, Game2048::CLASSIC.columns))?;

    let Puyo { rows, columns, colours, k, .. } = Puyo::TSU;
    let tsu = [("rows", rows), ("columns", columns), ("colours", colours.into()), ("k", k)];
    module.add("TSU", tsu.into_py_dict(py)?)?;
    module.add("LINK_STEPS", Versus::TSU.link_steps)?;
    module.add("GARBAGE_RATE", Versus::GARBAGE_RATE)?;
    module.add("MAX_GARBAGE", Versus::MAX_GARBAGE)
}

#[pyfunction]
pub(super) fn puyo_garbage(colours: &Object) -> PyResult<u8> {
    let colours = integer("colours", colours, Puyo::COLOURS)? as u8;
    Ok(Puyo { colours, ..Puyo::TSU }.garbage())
}

#[pyfunction]
pub(super) fn puyo_entry_column(columns: &Object) -> PyResult<usize> {
    let columns = integer("columns", columns, 1..=usize::MAX)?;
    Ok(Puyo { columns, ..Puyo::TSU }.entry_column())
}

#[pyfunction]
pub(super) fn puyo_placements(columns: &Object) -> PyResult<Vec<(usize, usize)>> {
    let columns = integer("columns", columns, Puyo::COLUMNS)?;
    Ok(Puyo { columns, ..Puyo::TSU }.placements().collect())
}
