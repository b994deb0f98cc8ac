//! The n-tuple network. `python/tilefall/players/_ntuple/` holds its documentation.

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArrayDyn};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::input::{Input, tuple};
use super::memory::afford;
use super::process::{Busy, detach};
use super::run::run_to_end;
use super::scalars::{Object, engine, flag, float, integer};
use super::tiles::Tiles;
use super::turns::{Access, Turn};
use crate::memory::collect;
use crate::slide::MAX_SIDE;
use crate::{Boards, Error, NTuple, Shape, TrainSettings, Training, Weight};

/// About how long a network learns before signal handlers get to run.
const BURST_NANOS: usize = 30_000_000;

#[pyclass(module = "tilefall._core")]
pub(super) struct Network {
    pub net: NTuple,
    training: Training,
}

/// The error for a borrow that fails in spite of its [`Turn`].
pub(super) fn in_use<E>(_: E) -> PyErr {
    PyRuntimeError::new_err(
        "the network is in use by a call that cannot end first: one that a signal handler \
         has interrupted, or another thread's when the process forked or began to exit",
    )
}

/// Changes a network, for a caller that has the turn to write. The borrow ends before any signal
/// handler runs, so a handler may use the network between two bursts.
fn burst<T: Send>(
    this: &Bound<Network>,
    nanos: usize,
    work: impl FnOnce(&mut Network) -> crate::Result<T> + Send,
) -> PyResult<T> {
    this.py().check_signals()?;
    let network = &mut *this.try_borrow_mut().map_err(in_use)?;
    Ok(run_to_end(this.py(), nanos, || work(network))?)
}

#[pymethods]
impl Network {
    #[new]
    fn new(
        tuples: Vec<Vec<usize>>,
        rows: &Object,
        columns: &Object,
        initial: &Object,
        seed: u64,
    ) -> PyResult<Self> {
        let _busy = Busy::enter(rows.py());
        let shape = Shape::new(
            integer("rows", rows, 1..=MAX_SIDE)?,
            integer("columns", columns, 1..=MAX_SIDE)?,
        )?;
        afford(
            rows.py(),
            "the network",
            NTuple::size(shape, &tuples)?.saturating_mul(size_of::<[f32; 3]>()),
        )?;
        let net = NTuple::new(shape, &tuples, float("initial", initial)?)?;
        Ok(Self { net, training: Training::new(shape, seed) })
    }

    fn value<'py>(
        this: &Bound<'py, Self>,
        boards: &Object<'py>,
        exponents: &Object,
    ) -> PyResult<Object<'py>> {
        let tiles = Tiles::new(boards, exponents, None)?;
        let mut out = tiles.call.output(&[])?;
        let cells = tiles.read()?;
        let _turn = Turn::wait(this, Access::Read)?;
        let net = &this.try_borrow().map_err(in_use)?.net;
        let values = out.slice();
        tiles.call.run(&cells, net.nanos(values.len()), |engine, boards| {
            net.value_into(engine, boards, values)
        })?;
        out.finish()
    }

    fn update(
        this: &Bound<Self>,
        boards: &Object,
        targets: PyReadonlyArrayDyn<f64>,
        alpha: Option<&Object>,
        exponents: &Object,
    ) -> PyResult<()> {
        let tiles = Tiles::new(boards, exponents, None)?;
        let targets = targets.as_array();
        let Some(each) = targets.broadcast(&tiles.call.batch[..]) else {
            let (given, wanted) = (tuple(targets.shape()), tuple(&tiles.call.batch));
            return Err(Error::invalid("the shape of targets", given, wanted).into());
        };
        let targets = collect(each.len(), each.iter().copied())?;
        let cells = tiles.call.copy(tiles.domain())?;
        let boards = Boards::new(&cells, tiles.call.shape)?;
        let alpha = alpha.map(|alpha| float("alpha", alpha)).transpose()?;
        let engine = tiles.call.engine;
        let _turn = Turn::wait(this, Access::Write)?;
        let cost = burst(this, cells.len(), |Self { net, .. }| {
            net.check_update(boards, &targets, alpha)?;
            Ok(net.learning_nanos(1))
        })?;
        let count = BURST_NANOS / cost;
        for (cells, targets) in boards.chunks(count).zip(targets.chunks(count)) {
            burst(this, cost * targets.len(), |Self { net, .. }| {
                net.update(&engine, Boards::new(cells, net.shape())?, targets, alpha)
            })?;
        }
        Ok(())
    }

    fn train(
        this: &Bound<Self>,
        moves: u64,
        seed: Option<u64>,
        threads: Option<&Object>,
        settings: Settings,
    ) -> PyResult<Vec<(u64, i64)>> {
        let _busy = Busy::enter(this.py());
        let engine = engine(threads)?;
        let (settings, start_shape) = settings.read()?;
        let _turn = Turn::wait(this, Access::Write)?;
        let cost = burst(this, settings.start.len(), |Self { net, training }| {
            net.check_shape(start_shape.unwrap_or(net.shape()))?;
            training.set(settings)?;
            if let Some(seed) = seed {
                training.reseed(seed);
            }
            Ok(net.learning_nanos(1))
        })?;
        let count = BURST_NANOS / cost * engine.threads_for(usize::MAX);
        let mut ended = Vec::new();
        for done in (0..moves).step_by(count) {
            let outcomes = burst(this, BURST_NANOS, |Self { net, training }| {
                net.train(&engine, training, (moves - done).min(count as u64))
            })?;
            ended.extend(outcomes.iter().map(|outcome| (done + outcome.moves, outcome.score)));
        }
        Ok(ended)
    }

    fn callers(this: &Bound<Self>) -> usize {
        let _busy = Busy::enter(this.py());
        Turn::count(this)
    }

    fn weights<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyArray1<u32>>> {
        let _busy = Busy::enter(this.py());
        let _turn = Turn::wait(this, Access::Read)?;
        let net = &this.try_borrow().map_err(in_use)?.net;
        let count = detach(this.py(), || net.weights().count());
        afford(this.py(), "the network", 3 * count * size_of::<Weight>())?;
        let words = detach(this.py(), || {
            collect(4 * count, net.weights().flat_map(bytemuck::cast::<_, [u32; 4]>))
        })?;
        Ok(PyArray1::from_vec(this.py(), words))
    }

    fn set_weights(this: &Bound<Self>, words: PyReadonlyArray1<u32>) -> PyResult<()> {
        let _busy = Busy::enter(this.py());
        let words = words.as_slice()?;
        let _turn = Turn::wait(this, Access::Write)?;
        let net = &mut this.try_borrow_mut().map_err(in_use)?.net;
        Ok(detach(this.py(), || net.set_weights(bytemuck::cast_slice(words)))?)
    }
}

/// The `Settings` of `network.py`.
#[derive(FromPyObject)]
struct Settings<'py> {
    alpha: Option<Object<'py>>,
    lambda_: Object<'py>,
    explore: Object<'py>,
    start: Option<Object<'py>>,
    exponents: Object<'py>,
    four_probability: Object<'py>,
}

impl Settings<'_> {
    /// Also returns the shape of the boards in `start`.
    fn read(self) -> PyResult<(TrainSettings, Option<Shape>)> {
        let mut settings = TrainSettings {
            alpha: self.alpha.map(|alpha| float("alpha", &alpha)).transpose()?,
            lambda: float("lambda_", &self.lambda_)?,
            explore: flag("explore", &self.explore)?,
            start: Vec::new(),
            four_probability: float("four_probability", &self.four_probability)?,
        };
        let Some(start) = self.start else { return Ok((settings, None)) };
        let tiles = Tiles::of(Input::new("start", &start)?, &self.exponents, None)?;
        if tiles.call.count() == 0 {
            return Err(Error::invalid("start", "empty", "one board or more").into());
        }
        settings.start = tiles.call.copy(tiles.domain())?;
        Ok((settings, Some(tiles.call.shape)))
    }
}
