//! The images of boards of any dtype, whose cells are moved as they are.

use bytemuck::Pod;
use numpy::prelude::*;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::call::Call;
use super::convert::copy;
use super::input::Input;
use super::output::{Named, Number, Output};
use super::scalars::Object;
use crate::numbers::Domain;
use crate::slide::{MAX_SIDE, matching_moves};

#[pyfunction]
pub(super) fn symmetries<'py>(boards: &Object<'py>) -> PyResult<Named<'py>> {
    let call = Call::new("boards", boards, MAX_SIDE, None)?;
    let py = call.py();
    let dtype = call.input.array.dtype();
    let moves = matching_moves(call.shape);
    let images = match (dtype.itemsize(), call.input.holds_numbers() && !dtype.has_object()) {
        (1, true) => of::<u8>(&call, moves.len()),
        (2, true) => of::<u16>(&call, moves.len()),
        (4, true) => of::<u32>(&call, moves.len()),
        (8, true) => of::<u64>(&call, moves.len()),
        _ => Err(call.input.wrong_dtype("real numbers of at most 64 bits")),
    };
    let numbers = Vec::from_iter(moves.as_flattened().iter().map(|&direction| direction as i64));
    let directions = Output::copy(py, &numbers, &[], &[moves.len(), 4])?;
    PyTuple::new(py, [images?.call_method1(intern!(py, "view"), (dtype,))?, directions])
}

/// The `count` images of each board, with `T` standing in for any dtype of its size.
fn of<'py, T: Number + Pod>(call: &Call<'py>, count: usize) -> PyResult<Object<'py>> {
    let py = call.py();
    let shape = call.shape;
    let mut out = call.board_output::<T>(Some(count))?;
    call.claim(call.input.len() * size_of::<T>())?;
    let array = call.input.array.call_method1(intern!(py, "view"), (numpy::dtype::<T>(py),))?;
    let input = Input::new("boards", &array)?;
    let (bytes, numbers);
    let cells = if size_of::<T>() == 1 {
        bytes = input.read(call.engine, Domain::UpTo(u8::MAX))?;
        bytemuck::cast_slice(&bytes)
    } else {
        let plain = input.plain::<T>().cloned().map_or_else(|| copy(&input.array, "C"), Ok)?;
        numbers = plain.try_into_readonly()?;
        numbers.as_slice()?
    };
    let images = out.slice();
    call.input.run(call.engine, size_of_val(images) / 8, |engine| {
        engine.symmetries(cells, shape, images)
    })?;
    out.finish()
}
