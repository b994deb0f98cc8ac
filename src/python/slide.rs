//! 2048 on bare boards. `_kernels.py` holds the documentation and the defaults.

use numpy::{PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyInt, PyString, PyTuple};

use super::call::Call;
use super::input::{Input, tuple};
use super::output::{Named, Output};
use super::process::Busy;
use super::scalars::{Object, engine, flag, float, integer, merges, shown};
use super::tiles::Tiles;
use crate::numbers::{Domain, value};
use crate::slide::{Odds, single};
use crate::{BoardSeeds, Boards, Direction, Engine, Error, MovedOut, RandomPlay, Shape};

const MOVES: usize = Direction::ALL.len();
const SHORT_SIDE: usize = 16;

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
        return Err(one_each(call, &input));
    }
    call.claim(input.len())?;
    then(&input.copy(call.engine, Domain::UpTo(3))?)
}

/// One small board and its direction. Setting up a batch would take three times as long as a move.
struct OneBoard {
    before: Vec<u8>,
    shape: Shape,
    direction: Direction,
    exponents: bool,
}

impl OneBoard {
    #[inline]
    fn of(
        input: &Input,
        direction: &Object,
        exponents: &Object,
        threads: Option<&Object>,
    ) -> PyResult<Option<Self>> {
        let &[rows @ 1..=SHORT_SIDE, columns @ 1..=SHORT_SIDE] = input.dims() else {
            return Ok(None);
        };
        let Some(number) = one_direction(direction)? else { return Ok(None) };
        let direction = Direction::ALL[usize::from(number)];
        let exponents = flag("exponents", exponents)?;
        let before = input.copy(engine(threads)?, Domain::of_2048(exponents))?;
        Ok(Some(Self { before, shape: Shape::known(rows, columns), direction, exponents }))
    }

    /// The board `after`, in the caller's units.
    #[inline]
    fn output<'py>(&self, py: Python<'py>, after: &[u8]) -> PyResult<Object<'py>> {
        let axes = [self.shape.rows(), self.shape.columns()];
        if self.exponents {
            return Output::copy(py, after, &[], &axes);
        }
        Output::copy(py, &Vec::from_iter(after.iter().copied().map(value)), &[], &axes)
    }
}

/// One seed, or a plain array with one for each board.
#[derive(FromPyObject)]
pub(super) enum Seed<'py> {
    One(u64),
    Each(PyReadonlyArrayDyn<'py, u64>),
}

impl Seed<'_> {
    fn of(&self, call: &Call) -> PyResult<BoardSeeds<'_>> {
        match self {
            Self::One(seed) => Ok(BoardSeeds::One(*seed)),
            Self::Each(seeds) if seeds.shape() == call.batch => {
                Ok(BoardSeeds::Each(seeds.as_slice()?))
            }
            Self::Each(seeds) => Err(one_each(call, &Input::new("seed", seeds.as_any())?)),
        }
    }
}

fn one_each(call: &Call, input: &Input) -> PyErr {
    input.wrong_shape(&format!("{}, one for each board", tuple(&call.batch)))
}

/// Has `work` make one move on every board, or `each` of them.
fn moved<'py>(
    tiles: &Tiles<'py>,
    each: Option<usize>,
    work: impl FnOnce(&Engine, Boards, MovedOut) -> crate::Result<()> + Send,
) -> PyResult<[Object<'py>; 3]> {
    let call = &tiles.call;
    let after = tiles.output(each)?;
    let mut reward = call.output(each.as_slice())?;
    let mut changed = call.output(each.as_slice())?;
    let (rewards, moved) = (reward.slice(), changed.slice());
    let after = tiles.write(after, |engine, before, boards| {
        work(engine, before, MovedOut { boards, rewards, moved })
    })?;
    Ok([after, reward.finish()?, changed.finish()?])
}

#[pyfunction]
pub(super) fn slide<'py>(
    boards: &Object<'py>,
    direction: &Object,
    chain_merges: &Object,
    exponents: &Object,
    threads: Option<&Object>,
) -> PyResult<Named<'py>> {
    let _busy = Busy::enter(boards.py());
    let py = boards.py();
    let input = Input::new("boards", boards)?;
    let merges = merges(chain_merges)?;
    if let Some(one) = OneBoard::of(&input, direction, exponents, threads)? {
        let after = &mut [0; SHORT_SIDE * SHORT_SIDE][..one.before.len()];
        let slid = single::slide(&one.before, after, one.shape, merges, one.direction);
        return (one.output(py, after)?, slid.reward, slid.moved).into_pyobject(py);
    }
    let tiles = Tiles::of(input, exponents, threads)?;
    let moved = with_directions(&tiles.call, direction, |directions| {
        moved(&tiles, None, |engine, boards, out| engine.slide(boards, directions, merges, out))
    });
    PyTuple::new(py, moved?)
}

#[pyfunction]
pub(super) fn afterstates<'py>(
    boards: &Object<'py>,
    chain_merges: &Object,
    exponents: &Object,
    threads: Option<&Object>,
) -> PyResult<Named<'py>> {
    let tiles = Tiles::new(boards, exponents, threads)?;
    let merges = merges(chain_merges)?;
    let moved =
        moved(&tiles, Some(MOVES), |engine, boards, out| engine.afterstates(boards, merges, out));
    PyTuple::new(boards.py(), moved?)
}

#[pyfunction]
pub(super) fn step<'py>(
    boards: &Object<'py>,
    direction: &Object,
    seed: Seed,
    four_probability: &Object,
    exponents: &Object,
    threads: Option<&Object>,
) -> PyResult<Named<'py>> {
    let _busy = Busy::enter(boards.py());
    let py = boards.py();
    let input = Input::new("boards", boards)?;
    let chance = float("four_probability", four_probability)?;
    if let Seed::One(seed) = seed
        && let Some(one) = OneBoard::of(&input, direction, exponents, threads)?
    {
        let after = &mut [0; SHORT_SIDE * SHORT_SIDE][..one.before.len()];
        let rng = &mut BoardSeeds::One(seed).stream(0);
        let slid =
            single::step(&one.before, after, one.shape, one.direction, rng, Odds::new(chance)?);
        let mask = Output::list(py, &single::legal(after, one.shape))?;
        return (one.output(py, after)?, slid.reward, slid.moved, mask).into_pyobject(py);
    }
    let tiles = Tiles::of(input, exponents, threads)?;
    let seeds = seed.of(&tiles.call)?;
    let mut mask = tiles.call.output(&[MOVES])?;
    let (masks, _) = mask.slice().as_chunks_mut();
    let [after, reward, moved] = with_directions(&tiles.call, direction, |directions| {
        moved(&tiles, None, |engine, boards, out| {
            engine.step(boards, directions, seeds, chance, out, masks)
        })
    })?;
    PyTuple::new(py, [after, reward, moved, mask.finish()?])
}

#[pyfunction]
pub(super) fn playouts<'py>(
    boards: &Object<'py>,
    count: &Object,
    max_moves: Option<&Object>,
    seed: Seed,
    four_probability: &Object,
    exponents: &Object,
    threads: Option<&Object>,
) -> PyResult<Named<'py>> {
    let tiles = Tiles::new(boards, exponents, threads)?;
    let call = &tiles.call;
    let count = integer("count", count, 0..=u32::MAX as usize)?;
    let limit =
        max_moves.map_or(Ok(usize::MAX), |moves| integer("max_moves", moves, 0..=usize::MAX))?;
    let chance = float("four_probability", four_probability)?;
    let play = RandomPlay { count, max_moves: limit as u64, four_probability: chance };
    let mut score = call.output(&[count])?;
    let mut length = call.output(&[count])?;
    let seeds = seed.of(call)?;
    let scores = score.slice();
    let moves = length.slice();
    let cells = call.copy(tiles.domain())?;
    let nanos = play.nanos(call.shape, call.count());
    call.run(&cells, nanos, |engine, boards| engine.playouts(boards, play, seeds, scores, moves))?;
    PyTuple::new(call.py(), [score.finish()?, length.finish()?])
}

#[pyfunction]
pub(super) fn legal_moves<'py>(boards: &Object<'py>, exponents: &Object) -> PyResult<Object<'py>> {
    let tiles = Tiles::new(boards, exponents, None)?;
    let mut out = tiles.call.output(&[MOVES])?;
    let cells = tiles.read()?;
    let (legal, _) = out.slice().as_chunks_mut();
    tiles.call.run(&cells, cells.len(), |engine, boards| engine.legal_moves(boards, legal))?;
    out.finish()
}

#[pyfunction]
pub(super) fn spawn<'py>(
    boards: &Object<'py>,
    seed: Seed,
    four_probability: &Object,
    exponents: &Object,
) -> PyResult<Object<'py>> {
    let tiles = Tiles::new(boards, exponents, None)?;
    let seeds = seed.of(&tiles.call)?;
    let chance = float("four_probability", four_probability)?;
    tiles.write(tiles.output(None)?, |engine, boards, after| {
        engine.spawn(boards, seeds, chance, after)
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
    let after = tiles.output(Some(outcomes))?;
    let mut out = tiles.call.output(&[outcomes])?;
    let probabilities = out.slice();
    let after = tiles.write(after, |engine, boards, after| {
        engine.spawn_outcomes(boards, chance, after, probabilities)
    })?;
    PyTuple::new(boards.py(), [after, out.finish()?])
}
