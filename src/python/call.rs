//! One call on a batch of boards.

use std::cell::Cell;

use pyo3::prelude::*;

use super::input::{Cells, Input};
use super::memory::afford;
use super::output::{Number, Output};
use super::scalars::{Object, engine};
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
}

impl<'py> Call<'py> {
    pub fn new(input: Input<'py>, max_side: usize, threads: Option<&Object>) -> PyResult<Self> {
        let (engine, (batch, shape)) = (engine(threads)?, input.boards(max_side)?);
        Ok(Self { claimed: Cell::new(input.read_bytes()), input, engine, batch, shape })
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
        afford(self.input.name, self.claimed.get())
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

    pub fn read(&self, domain: Domain) -> PyResult<Cells<'py>> {
        self.input.read(self.engine, domain)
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
