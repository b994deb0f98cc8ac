//! One call on 2048 boards, which users give as tile values or as exponents.

use pyo3::prelude::*;

use super::call::Call;
use super::input::{Cells, Input};
use super::output::Output;
use super::scalars::{Object, flag};
use crate::numbers::{Domain, exponents_in, widen};
use crate::slide::MAX_SIDE;
use crate::{Boards, Engine};

pub(super) struct Tiles<'py> {
    pub call: Call<'py>,
    exponents: bool,
}

/// Boards being written, in the caller's units.
pub(super) enum TilesOut<'py> {
    Exponents(Output<'py, u8>),
    Values(Output<'py, i64>),
}

impl<'py> Tiles<'py> {
    pub fn new(
        boards: &Object<'py>,
        exponents: &Object,
        threads: Option<&Object>,
    ) -> PyResult<Self> {
        let call = Call::new("boards", boards, MAX_SIDE, threads)?;
        Ok(Self { call, exponents: flag("exponents", exponents)? })
    }

    /// As [`Call::of`].
    pub fn of(boards: Input<'py>, exponents: &Object, threads: Option<&Object>) -> PyResult<Self> {
        let call = Call::of(boards, MAX_SIDE, threads)?;
        Ok(Self { call, exponents: flag("exponents", exponents)? })
    }

    /// As [`Call::board_output`].
    pub fn output(&self, each: Option<usize>) -> PyResult<TilesOut<'py>> {
        Ok(match self.exponents {
            true => TilesOut::Exponents(self.call.board_output(each)?),
            false => TilesOut::Values(self.call.board_output(each)?),
        })
    }

    /// Reads the boards as exponents.
    pub fn read(&self) -> PyResult<Cells<'py>> {
        self.call.read(self.domain())
    }

    pub fn domain(&self) -> Domain {
        Domain::of_2048(self.exponents)
    }

    /// Reads the boards, has `work` write exponents into `out`, and returns that.
    pub fn write(
        &self,
        out: TilesOut<'py>,
        work: impl FnOnce(&Engine, Boards, &mut [u8]) -> crate::Result<()> + Send,
    ) -> PyResult<Object<'py>> {
        let cells = self.read()?;
        match out {
            TilesOut::Exponents(mut out) => {
                let exponents = out.slice();
                self.call.run(&cells, exponents.len(), |engine, boards| {
                    work(engine, boards, exponents)
                })?;
                out.finish()
            }
            TilesOut::Values(mut out) => {
                let values = out.slice();
                self.call.run(&cells, values.len(), |engine, boards| {
                    work(engine, boards, exponents_in(values))?;
                    widen(engine, values)
                })?;
                out.finish()
            }
        }
    }
}
