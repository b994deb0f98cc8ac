//! The solver. NumPy owns a solution's arrays, so that they are saved and loaded with no copy.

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
use crate::solver::{Objective, Problem, Solution};
use crate::{Error, Shape};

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
    let solved = run(py, engine(threads)?, usize::MAX, |engine| problem.solve(engine, &report))?;
    if let Some(error) = raised.into_inner() {
        return Err(error);
    }
    let solved = solved?;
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
