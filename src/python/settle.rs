//! Settle and its steps. `python/tilefall/_kernels.py` holds the documentation and the defaults.

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::call::Call;
use super::input::Input;
use super::output::{Named, Output};
use super::process::Busy;
use super::scalars::{Object, integer};
use crate::numbers::Domain;
use crate::settle::SettledOut;
use crate::{Boards, Engine, SettleRules, Shape, Trace};

const COLOURS: Domain = Domain::UpTo(u8::MAX);

fn rules(
    shape: Shape,
    k: &Object,
    garbage: Option<&Object>,
    hidden_rows: &Object,
) -> PyResult<SettleRules> {
    let garbage = garbage.map(|colour| integer("garbage", colour, 1..=255)).transpose()?;
    Ok(SettleRules {
        k: integer("k", k, 1..=usize::MAX)?,
        garbage: garbage.map(|colour| colour as u8),
        hidden_rows: integer("hidden_rows", hidden_rows, 0..=shape.rows())?,
    })
}

#[pyfunction]
pub(super) fn settle<'py>(
    boards: &Object<'py>,
    k: &Object,
    garbage: Option<&Object>,
    hidden_rows: &Object,
    threads: Option<&Object>,
) -> PyResult<Named<'py>> {
    let call = Call::new("boards", boards, Shape::MAX_SIDE, threads)?;
    let rules = rules(call.shape, k, garbage, hidden_rows)?;
    call.claim(call.shape.settle_bytes())?;
    let mut after = call.board_output(None)?;
    let mut chains = call.output(&[])?;
    let mut cleared = call.output(&[])?;
    let out =
        SettledOut { boards: after.slice(), chains: chains.slice(), cleared: cleared.slice() };
    call.run(&call.read(COLOURS)?, call.shape.settle_nanos(call.count()), |engine, boards| {
        engine.settle_into(boards, rules, out)
    })?;
    PyTuple::new(call.py(), [after.finish()?, chains.finish()?, cleared.finish()?])
}

#[pyfunction]
pub(super) fn fall<'py>(boards: &Object<'py>, threads: Option<&Object>) -> PyResult<Object<'py>> {
    let call = Call::new("boards", boards, Shape::MAX_SIDE, threads)?;
    call.claim(call.shape.settle_bytes())?;
    let mut out = call.board_output(None)?;
    let after = out.slice();
    call.run(&call.read(COLOURS)?, after.len(), |engine, boards| engine.fall(boards, after))?;
    out.finish()
}

#[pyfunction]
pub(super) fn groups<'py>(boards: &Object<'py>, threads: Option<&Object>) -> PyResult<Named<'py>> {
    let call = Call::new("boards", boards, Shape::MAX_SIDE, threads)?;
    let mut label = call.board_output(None)?;
    let mut size = call.board_output(None)?;
    let (labels, sizes) = (label.slice(), size.slice());
    call.run(&call.read(COLOURS)?, 4 * labels.len(), |engine, boards| {
        engine.groups(boards, labels, sizes)
    })?;
    PyTuple::new(call.py(), [label.finish()?, size.finish()?])
}

#[pyfunction]
pub(super) fn trace<'py>(
    board: &Object<'py>,
    k: &Object,
    garbage: Option<&Object>,
    hidden_rows: &Object,
) -> PyResult<Rounds<'py>> {
    let _busy = Busy::enter(board.py());
    let engine = Engine::default();
    let input = Input::new("board", board)?;
    let shape = input.one_board()?;
    let rules = rules(shape, k, garbage, hidden_rows)?;
    let cells = input.read(engine, COLOURS)?;
    let board = Boards::new(&cells, shape)?;
    Rounds::new(&input, input.run(engine, usize::MAX, |engine| engine.trace(board, rules))?, None)
}

/// A trace as a dict of arrays.
#[derive(IntoPyObject)]
pub(super) struct Rounds<'py> {
    start: Object<'py>,
    vanished: Object<'py>,
    boards: Object<'py>,
    scores: Option<Object<'py>>,
}

impl<'py> Rounds<'py> {
    pub fn new(board: &Input<'py>, trace: Trace, scores: Option<&[i64]>) -> PyResult<Self> {
        let py = board.py();
        let dims = board.dims();
        let rounds = [trace.rounds.len()];
        let (mut vanished, mut boards) =
            (Output::new(py, &rounds, dims)?, Output::new(py, &rounds, dims)?);
        for (first, round) in (0..).step_by(board.len()).zip(trace.rounds) {
            vanished.slice()[first..][..board.len()].copy_from_slice(&round.vanished);
            boards.slice()[first..][..board.len()].copy_from_slice(&round.board);
        }
        Ok(Self {
            start: Output::copy(py, &trace.start, &[], dims)?,
            vanished: vanished.finish()?,
            boards: boards.finish()?,
            scores: scores.map(|scores| Output::copy(py, scores, &rounds, &[])).transpose()?,
        })
    }
}
