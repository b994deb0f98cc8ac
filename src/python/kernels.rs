//! The two kernels. `python/tilefall/_kernels.py` holds their documentation and defaults.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyInt, PyString};

use super::call::{Object, engine, flag, float, integer, shown};
use super::input::{Cells, Input, tuple};
use super::output::Output;
use super::tiles::{Domain, exponents_in, widen};

use crate::error::all_at_most;
use crate::slide::{self as slide_kernel, MovedOut};
use crate::{Backend, Boards, Engine, Error, SettleRules, Shape, Trace};

pub(super) type Triple<'py> = (Object<'py>, Object<'py>, Object<'py>);

/// A settle may take a round for every few cells.
fn settle_nanos(cells: usize, shape: Shape) -> usize {
    cells.saturating_mul(1 + shape.cells() / 64)
}

#[pyfunction]
pub(super) fn backend() -> &'static str {
    Backend::default().name()
}

fn settle_rules(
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
) -> PyResult<Triple<'py>> {
    let (py, engine, input) = (boards.py(), engine(threads)?, Input::new("boards", boards)?);
    let (batch, shape) = input.boards()?;
    let rules = settle_rules(shape, k, garbage, hidden_rows)?;
    input.afford(
        (input.len() / shape.cells())
            .saturating_mul(shape.cells() + 16)
            .saturating_add(3 * shape.cells()),
    )?;
    let cells = input.read(engine, Domain::UpTo(255))?;
    let boards = Boards::new(&cells, shape)?;

    let mut after = Output::new(py, input.dims(), &[])?;
    let (mut chains, mut cleared) = (Output::new(py, &batch, &[])?, Output::new(py, &batch, &[])?);
    let out = (after.slice(), chains.slice(), cleared.slice());
    input.run(engine, settle_nanos(cells.len(), shape), |engine| {
        engine.settle_into(boards, rules, out.0, out.1, out.2)
    })?;
    Ok((after.finish()?, chains.finish()?, cleared.finish()?))
}

#[pyfunction]
pub(super) fn trace<'py>(
    board: &Object<'py>,
    k: &Object,
    garbage: Option<&Object>,
    hidden_rows: &Object,
) -> PyResult<Triple<'py>> {
    let (py, engine, input) = (board.py(), Engine::default(), Input::new("board", board)?);
    let shape = input.one_board()?;
    let rules = settle_rules(shape, k, garbage, hidden_rows)?;
    let cells = input.read(engine, Domain::UpTo(255))?;
    let board = Boards::new(&cells, shape)?;
    let trace = input.run(engine, usize::MAX, |engine| engine.trace(board, rules))?;

    trace_arrays(py, trace, input.dims())
}

/// The first board, and for each round the cells that vanished and the board after.
pub(super) fn trace_arrays<'py>(
    py: Python<'py>,
    trace: Trace,
    dims: &[usize],
) -> PyResult<Triple<'py>> {
    let (rounds, cells) = ([trace.rounds.len()], trace.start.len());
    let (mut vanished, mut boards) =
        (Output::new(py, &rounds, dims)?, Output::new(py, &rounds, dims)?);
    for (i, round) in trace.rounds.into_iter().enumerate() {
        vanished.slice()[i * cells..][..cells].copy_from_slice(&round.vanished);
        boards.slice()[i * cells..][..cells].copy_from_slice(&round.board);
    }
    Ok((Output::copy(py, &trace.start, &[], dims)?, vanished.finish()?, boards.finish()?))
}

/// The arguments that all 2048 functions share.
pub(super) struct Tiles<'py> {
    pub input: Input<'py>,
    pub engine: Engine<'static>,
    pub batch: Vec<usize>,
    shape: Shape,
    exponents: bool,
}

impl<'py> Tiles<'py> {
    pub fn new(
        boards: &Object<'py>,
        exponents: &Object,
        threads: Option<&Object>,
    ) -> PyResult<Self> {
        let (engine, input) = (engine(threads)?, Input::new("boards", boards)?);
        let (batch, shape) = input.boards_up_to(slide_kernel::MAX_SIDE)?;
        Ok(Self { input, engine, batch, shape, exponents: flag("exponents", exponents)? })
    }

    /// Reads the boards, if there is room for so many result boards and other bytes for each.
    pub fn read(&self, boards: usize, bytes: usize) -> PyResult<Cells<'py>> {
        let each = boards * self.shape.cells() * if self.exponents { 1 } else { 8 } + bytes;
        self.input.afford((self.input.len() / self.shape.cells()).saturating_mul(each))?;
        self.input.read(self.engine, Domain::of_2048(self.exponents))
    }

    pub fn view<'a>(&self, cells: &'a [u8]) -> PyResult<Boards<'a>> {
        Ok(Boards::new(cells, self.shape)?)
    }

    /// Has `work` write boards with the given batch axes, and returns them in the caller's units.
    fn write(
        &self,
        batch: &[usize],
        work: impl FnOnce(&Engine, &mut [u8]) -> crate::Result<()> + Send,
    ) -> PyResult<Object<'py>> {
        let (py, each) = (self.input.py(), [self.shape.rows(), self.shape.columns()]);
        if self.exponents {
            let mut out = Output::new(py, batch, &each)?;
            let exponents = out.slice();
            self.input.run(self.engine, exponents.len(), |engine| work(engine, exponents))?;
            return out.finish();
        }
        let mut out = Output::new(py, batch, &each)?;
        let values = out.slice();
        self.input.run(self.engine, values.len(), |engine| {
            work(engine, exponents_in(values))?;
            widen(engine, values)
        })?;
        out.finish()
    }

    fn moved(
        &self,
        batch: &[usize],
        work: impl FnOnce(&Engine, MovedOut) -> crate::Result<()> + Send,
    ) -> PyResult<Triple<'py>> {
        let py = self.input.py();
        let (mut reward, mut changed) =
            (Output::new(py, batch, &[])?, Output::new(py, batch, &[])?);
        let (rewards, moved) = (reward.slice(), changed.slice());
        let boards =
            self.write(batch, |engine, boards| work(engine, MovedOut { boards, rewards, moved }))?;
        Ok((boards, reward.finish()?, changed.finish()?))
    }
}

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

#[pyfunction]
pub(super) fn slide<'py>(
    boards: &Object<'py>,
    direction: &Object<'py>,
    exponents: &Object,
    threads: Option<&Object>,
) -> PyResult<Triple<'py>> {
    let tiles = Tiles::new(boards, exponents, threads)?;
    let cells = tiles.read(1, 10)?;
    let boards = tiles.view(&cells)?;
    let slide = |directions: &[u8]| {
        tiles.moved(&tiles.batch, |engine, out| engine.slide_into(boards, directions, out))
    };
    if let Some(direction) = one_direction(direction)? {
        return slide(&[direction]);
    }
    let input = Input::new("direction", direction)?;
    if !input.dims().is_empty() && input.dims() != tiles.batch {
        return Err(input.wrong_shape(&format!("{}, one for each board", tuple(&tiles.batch))));
    }
    let directions = input.read(tiles.engine, Domain::UpTo(3))?;
    all_at_most("direction", &directions, 3).map_err(|error| input.explain(error))?;
    slide(&directions)
}

#[pyfunction]
pub(super) fn afterstates<'py>(
    boards: &Object<'py>,
    exponents: &Object,
    threads: Option<&Object>,
) -> PyResult<Triple<'py>> {
    let tiles = Tiles::new(boards, exponents, threads)?;
    let cells = tiles.read(4, 36)?;
    let (boards, batch) = (tiles.view(&cells)?, [&tiles.batch[..], &[4]].concat());
    tiles.moved(&batch, |engine, out| engine.afterstates_into(boards, out))
}

#[pyfunction]
pub(super) fn legal_moves<'py>(boards: &Object<'py>, exponents: &Object) -> PyResult<Object<'py>> {
    let tiles = Tiles::new(boards, exponents, None)?;
    let cells = tiles.read(0, 4)?;
    let (boards, mut out) = (tiles.view(&cells)?, Output::new(boards.py(), &tiles.batch, &[4])?);
    let (legal, _) = out.slice().as_chunks_mut();
    tiles.input.run(tiles.engine, cells.len(), |engine| engine.legal_moves_into(boards, legal))?;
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
    let (cells, chance) = (tiles.read(1, 0)?, float("four_probability", four_probability)?);
    let boards = tiles.view(&cells)?;
    tiles.write(&tiles.batch, |engine, after| engine.spawn_into(boards, seed, chance, after))
}

#[pyfunction]
pub(super) fn spawn_outcomes<'py>(
    boards: &Object<'py>,
    four_probability: &Object,
    exponents: &Object,
) -> PyResult<(Object<'py>, Object<'py>)> {
    let tiles = Tiles::new(boards, exponents, None)?;
    let (count, chance) = (2 * tiles.shape.cells(), float("four_probability", four_probability)?);
    let (cells, batch) = (tiles.read(count, 8 * count)?, [&tiles.batch[..], &[count]].concat());
    let mut out = Output::new(boards.py(), &batch, &[])?;
    let (boards, probabilities) = (tiles.view(&cells)?, out.slice());
    let after = tiles.write(&batch, |engine, after| {
        engine.spawn_outcomes_into(boards, chance, after, probabilities)
    })?;
    Ok((after, out.finish()?))
}
