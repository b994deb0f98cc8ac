//! The solver. NumPy owns the tables' arrays, so that they are saved and loaded with no copy.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::memory::afford;
use super::output::Named;
use super::players::choice;
use super::process::{Busy, attach};
use super::run::run;
use super::scalars::{Object, engine, float, integer};
use super::tiles::Tiles;
use crate::solver::{Endgames, Objective, Problem, Progress, Solution, StageTable};
use crate::{Engine, Error, Expectimax, Shape};

/// Reads `(rows, columns, goal, four_probability)`.
fn read_problem([rows, columns, goal, four_probability]: [Object; 4]) -> PyResult<Problem> {
    let rows = integer("rows", &rows, 1..=Problem::MAX_CELLS)?;
    let columns = integer("columns", &columns, 1..=Problem::MAX_CELLS)?;
    let mut objective = Objective::Score;
    if !goal.is_none() {
        let tile = integer("goal", &goal, 2..=1 << 15)?;
        if !tile.is_power_of_two() {
            return Err(Error::invalid("goal", tile, "a power of two").into());
        }
        objective = Objective::Tile(tile.ilog2() as u8);
    }
    let four_probability = float("four_probability", &four_probability)?;
    let problem = Problem { shape: Shape::new(rows, columns)?, four_probability, objective };
    problem.check()?;
    Ok(problem)
}

/// Runs long `work`, and tells Python of each further percent that is done.
fn with_progress<T: Send>(
    py: Python,
    threads: Option<&Object>,
    show_percent: &Py<PyAny>,
    work: impl FnOnce(&Engine, Progress) -> crate::Result<T> + Send,
) -> PyResult<T> {
    let raised = OnceLock::new();
    let last_percent = AtomicU8::new(0);
    let report = |share: f64| {
        // Each report waits for the GIL, so there are few.
        let percent = (100.0 * share) as u8;
        if last_percent.swap(percent, Relaxed) != percent
            && let Some(Err(error)) = attach(|py| show_percent.call1(py, (percent,)))
        {
            _ = raised.set(error);
            return Err(Error::Interrupted);
        }
        Ok(())
    };
    let outcome = run(py, engine(threads)?, usize::MAX, |engine| work(engine, &report))?;
    raised.into_inner().map_or_else(|| Ok(outcome?), Err)
}

#[pyfunction]
pub(super) fn solve<'py>(
    py: Python<'py>,
    problem: [Object; 4],
    threads: Option<&Object>,
    show_percent: Py<PyAny>,
) -> PyResult<Named<'py>> {
    let _busy = Busy::enter(py);
    let problem = read_problem(problem)?;
    afford(py, "the board", problem.bytes())?;
    let solve = |engine: &Engine, progress: Progress| problem.solve(engine, progress);
    let solved = with_progress(py, threads, &show_percent, solve)?;
    let keys = solved.solution.keys.into_owned().into_pyarray(py);
    let values = solved.solution.values.into_owned().into_pyarray(py);
    (solved.expected, solved.states, keys, values).into_pyobject(py)
}

#[pyfunction]
pub(super) fn solution_choose<'py>(
    problem: [Object; 4],
    keys: PyReadonlyArray1<u64>,
    values: PyReadonlyArray1<f32>,
    boards: &Object<'py>,
    exponents: &Object,
    threads: Option<&Object>,
) -> PyResult<Bound<'py, PyTuple>> {
    let tiles = Tiles::new(boards, exponents, threads)?;
    let solution = Solution {
        problem: read_problem(problem)?,
        keys: keys.as_slice()?.into(),
        values: values.as_slice()?.into(),
    };
    let nanos = tiles.call.count() * Solution::NANOS_PER_CHOICE;
    choice(&tiles.call, tiles.domain(), nanos, |engine, boards| solution.choose(engine, boards))
}

#[pyfunction]
pub(super) fn build_endgames<'py>(
    py: Python<'py>,
    width: &Object,
    threads: Option<&Object>,
    show_percent: Py<PyAny>,
) -> PyResult<Object<'py>> {
    let _busy = Busy::enter(py);
    let width = integer("width", width, 1..=Endgames::MAX_WIDTH)?;
    afford(py, "width", Endgames::bytes(width))?;
    let build = |engine: &Engine, progress: Progress| Endgames::build(engine, width, progress);
    let Endgames(tables) = with_progress(py, threads, &show_percent, build)?;
    let arrays = tables.map(|StageTable { keys, values, starts }| {
        let [keys, starts] = [keys, starts].map(|part| part.into_owned().into_pyarray(py));
        (keys, values.into_owned().into_pyarray(py), starts)
    });
    arrays.into_pyobject(py)
}

type Arrays<'py> =
    (PyReadonlyArray1<'py, u64>, PyReadonlyArray1<'py, f32>, PyReadonlyArray1<'py, u64>);

#[pyfunction]
pub(super) fn endgames_choose<'py>(
    tables: Vec<Arrays>,
    boards: &Object<'py>,
    depth: &Object,
    exponents: &Object,
    threads: Option<&Object>,
) -> PyResult<Bound<'py, PyTuple>> {
    let tiles = Tiles::new(boards, exponents, threads)?;
    let depth = integer("depth", depth, 1..=Expectimax::MAX_DEPTH)?;
    let mut endgames = Endgames::default();
    for (table, (keys, values, starts)) in endgames.0.iter_mut().zip(&tables) {
        table.keys = keys.as_slice()?.into();
        table.values = values.as_slice()?.into();
        table.starts = starts.as_slice()?.into();
    }
    // Any one board may need a long search.
    let choose = |engine: &Engine, boards: crate::Boards| endgames.choose(engine, boards, depth);
    choice(&tiles.call, tiles.domain(), usize::MAX, choose)
}
