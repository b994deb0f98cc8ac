//! One call on a batch of boards.

use std::cell::Cell;

use itertools::Itertools;
use numpy::ndarray::{ArrayView, ArrayViewMut};
use pyo3::prelude::*;

use super::input::{Cells, Input, tuple};
use super::memory::afford;
use super::nested::plain_integers;
use super::output::{Number, Output};
use super::process::Busy;
use super::run::run_to_end;
use super::scalars::{Object, engine};
use crate::memory::{collect, zeros};
use crate::numbers::Domain;
use crate::{Boards, Engine, Shape};

/// The boards of a call, its engine, and the memory that it has claimed.
///
/// A call makes its outputs, reads its boards and then runs. An output takes no memory until it is
/// written, so a call that is too large is refused before any work.
pub(super) struct Call<'py> {
    pub input: Input<'py>,
    pub engine: Engine<'static>,
    pub batch: Vec<usize>,
    pub shape: Shape,
    claimed: Cell<usize>,
    /// Last, so that it outlasts the input.
    _busy: Option<Busy>,
}

/// An argument that goes with each board, as a pair goes with a field.
pub(super) enum Companion<'py> {
    /// Python's integers for a single board. Arrays of them would double the time of the call.
    Plain(Vec<u8>),
    /// It has so many `axes` for each board, and is yet to be read.
    Array { input: Input<'py>, axes: usize, domain: Domain },
}

impl<'py> Call<'py> {
    /// Starts a call on the argument `name`. The thread is [`Busy`] for as long as the call lives.
    pub fn new(
        name: &'static str,
        boards: &Object<'py>,
        max_side: usize,
        threads: Option<&Object>,
    ) -> PyResult<Self> {
        let busy = Busy::enter(boards.py());
        let call = Self::of(Input::new(name, boards)?, max_side, threads)?;
        Ok(Self { _busy: Some(busy), ..call })
    }

    /// The same, for a thread that is [`Busy`] already.
    pub fn of(input: Input<'py>, max_side: usize, threads: Option<&Object>) -> PyResult<Self> {
        let engine = engine(threads)?;
        let (batch, shape) = input.boards(max_side)?;
        let claimed = Cell::new(input.read_bytes());
        Ok(Self { input, engine, batch, shape, claimed, _busy: None })
    }

    pub fn py(&self) -> Python<'py> {
        self.input.py()
    }

    /// The number of boards.
    pub fn count(&self) -> usize {
        self.batch.iter().product()
    }

    /// Fails unless there is room for `bytes` more.
    pub fn claim(&self, bytes: usize) -> PyResult<()> {
        self.claimed.set(self.claimed.get().saturating_add(bytes));
        afford(self.py(), self.input.name, self.claimed.get())
    }

    /// Room for a result with the axes of `each` for every board.
    pub fn output<T: Number>(&self, each: &[usize]) -> PyResult<Output<'py, T>> {
        let axes = self.batch.iter().chain(each);
        self.claim(axes.fold(size_of::<T>(), |bytes, &len| bytes.saturating_mul(len)))?;
        Output::new(self.py(), &self.batch, each)
    }

    /// Like [`output`](Self::output), with a board in each place.
    pub fn board_output<T: Number>(&self, each: Option<usize>) -> PyResult<Output<'py, T>> {
        let (rows, columns) = (self.shape.rows(), self.shape.columns());
        match each {
            Some(count) => self.output(&[count, rows, columns]),
            None => self.output(&[rows, columns]),
        }
    }

    /// Takes in another argument, whose last axes are `each`. That may widen the batch.
    pub fn companion(
        &mut self,
        name: &'static str,
        object: &Object<'py>,
        each: &[usize],
        domain: Domain,
    ) -> PyResult<Companion<'py>> {
        if let (Some(range), true) = (domain.range(), self.batch.is_empty())
            && let Some(bytes) = plain_integers(object, each)
            && bytes.iter().all(|byte| range.contains(byte))
        {
            return Ok(Companion::Plain(bytes));
        }
        let input = Input::new(name, object)?;
        self.broadcast(&input, each)?;
        Ok(Companion::Array { input, axes: each.len(), domain })
    }

    /// The numbers of a companion, once for every board.
    pub fn read_companion(&self, companion: Companion<'py>) -> PyResult<Vec<u8>> {
        match companion {
            Companion::Plain(bytes) if self.batch.is_empty() => Ok(bytes),
            // A later companion has widened the batch.
            Companion::Plain(bytes) => {
                let len = bytes.len().saturating_mul(self.count());
                self.claim(len)?;
                Ok(collect(len, bytes.into_iter().cycle().take(len))?)
            }
            Companion::Array { input, axes, domain } => self.copy_each(&input, axes, domain),
        }
    }

    /// Widens the batch as NumPy would, to fit an argument whose last axes are `each`.
    fn broadcast(&mut self, other: &Input, each: &[usize]) -> PyResult<()> {
        let Some(theirs) = other.dims().strip_suffix(each) else {
            return Err(other.wrong_shape(&format!("{}, after any batch axes", tuple(each))));
        };
        let both = self.batch.iter().rev().zip_longest(theirs.iter().rev()).rev();
        let joined = both.map(|lens| match lens.or(&1, &1) {
            (&1, &len) | (&len, &1) => Some(len),
            (&ours, &len) => (ours == len).then_some(len),
        });
        self.batch = joined.collect::<Option<_>>().ok_or_else(|| {
            let whole = tuple(&[&self.batch, each].concat());
            other.wrong_shape(&format!("{whole}, or one that broadcasts against it"))
        })?;
        Ok(())
    }

    /// Copies an argument that was broadcast, with its last `each` axes once for every board.
    pub fn copy_each(&self, input: &Input<'py>, each: usize, domain: Domain) -> PyResult<Vec<u8>> {
        let dims = [&self.batch, &input.dims()[input.dims().len() - each..]].concat();
        self.claim(input.len())?;
        if input.dims() == dims {
            return input.copy(self.engine, domain);
        }
        let len = dims.iter().fold(1, |len: usize, &axis| len.saturating_mul(axis));
        self.claim(len)?;
        let given = input.copy(self.engine, domain)?;
        let mut all = zeros(len)?;
        run_to_end(self.py(), len / 8, {
            let from = ArrayView::from_shape(input.dims(), &given).expect("the shape is its own");
            let mut to = ArrayViewMut::from_shape(dims, &mut all).expect("so is this");
            move || to.assign(&from)
        });
        Ok(all)
    }

    /// Reads the boards, broadcast if the batch was widened.
    pub fn read(&self, domain: Domain) -> PyResult<Cells<'py>> {
        if self.input.dims().len() == self.batch.len() + 2
            && self.input.len() == self.count() * self.shape.cells()
        {
            return self.input.read(self.engine, domain);
        }
        self.copy(domain).map(Cells::Owned)
    }

    /// Like [`read`](Self::read), for a kernel that checks all its boards before it starts.
    pub fn copy(&self, domain: Domain) -> PyResult<Vec<u8>> {
        self.copy_each(&self.input, 2, domain)
    }

    /// Runs `work` on the boards that were read. It may take `nanos`.
    pub fn run<T: Send>(
        &self,
        cells: &[u8],
        nanos: usize,
        work: impl FnOnce(&Engine, Boards) -> crate::Result<T> + Send,
    ) -> PyResult<T> {
        let boards = Boards::new(cells, self.shape)?;
        self.input.run(self.engine, nanos, |engine| work(engine, boards))
    }
}
