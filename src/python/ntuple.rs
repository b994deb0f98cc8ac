//! The n-tuple network. `python/tilefall/_ntuple/` holds its documentation.

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArrayDyn};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::input::tuple;
use super::memory::afford;
use super::process::{Busy, detach};
use super::run::run;
use super::scalars::{Object, engine, integer};
use super::tiles::Tiles;
use super::turns::{Access, Turn};
use crate::memory::collect;
use crate::slide::MAX_SIDE;
use crate::{Error, NTuple, Shape, Training, Weight};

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

#[pymethods]
impl Network {
    #[new]
    fn new(tuples: Vec<Vec<usize>>, rows: &Object, columns: &Object, seed: u64) -> PyResult<Self> {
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
        Ok(Self { net: NTuple::new(shape, &tuples)?, training: Training::new(seed) })
    }

    fn value<'py>(
        this: &Bound<'py, Self>,
        boards: &Object<'py>,
        exponents: &Object,
    ) -> PyResult<Object<'py>> {
        let _busy = Busy::enter(this.py());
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
        exponents: &Object,
    ) -> PyResult<()> {
        let _busy = Busy::enter(this.py());
        let tiles = Tiles::new(boards, exponents, None)?;
        let targets = targets.as_array();
        let Some(each) = targets.broadcast(&tiles.call.batch[..]) else {
            let (given, wanted) = (tuple(targets.shape()), tuple(&tiles.call.batch));
            return Err(Error::invalid("the shape of targets", given, wanted).into());
        };
        let targets = collect(each.len(), each.iter().copied())?;
        let cells = tiles.call.copy(tiles.domain())?;
        let _turn = Turn::wait(this, Access::Write)?;
        let net = &mut this.try_borrow_mut().map_err(in_use)?.net;
        tiles.call.run(&cells, 4 * net.nanos(targets.len()), |engine, boards| {
            net.update(engine, boards, &targets)
        })
    }

    fn train(
        this: &Bound<Self>,
        moves: u64,
        seed: Option<u64>,
        threads: Option<&Object>,
    ) -> PyResult<Vec<(u64, i64)>> {
        let _busy = Busy::enter(this.py());
        let engine = engine(threads)?;
        let _turn = Turn::wait(this, Access::Write)?;
        let mut network = this.try_borrow_mut().map_err(in_use)?;
        let Self { net, training } = &mut *network;
        if let Some(seed) = seed {
            *training = Training::new(seed);
        }
        let ended =
            run(this.py(), engine, usize::MAX, |engine| net.train(engine, training, moves))??;
        Ok(ended.into_iter().map(|outcome| (outcome.moves, outcome.score)).collect())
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
