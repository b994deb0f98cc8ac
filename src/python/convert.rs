//! Numbers of any dtype, however they lie in memory, to checked bytes in C order.
//!
//! An aligned array in C order is converted whole. Any other goes in parts that fit in the cache:
//!
//! | A part | Goes |
//! |---|---|
//! | Has many boards and no gaps, as when transposed | To bytes as it lies, which are then reordered |
//! | Has many boards with short rows, as when cropped | The same way, from a copy in Fortran order |
//! | Is anything else, or has a wrong number | Through a copy in C order |

use itertools::iproduct;
use numpy::ndarray::{ArrayViewD, Axis};
use numpy::prelude::*;
use numpy::{Element, PyArrayDyn, PyUntypedArray, dtype};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PySlice};

use super::input::Input;
use super::output::SMALL_BYTES;
use super::process::detach;
use super::scalars::{Object, blames_value, is_masked};
use crate::Engine;
use crate::lanes::reorder::{MANY_BOARDS, reorder};
use crate::numbers::{Domain, Real};

/// The most numbers in a part. An index into one fits in a `u16`.
const PART: usize = 1 << 16;
/// NumPy spends more on each row than on this many numbers.
const SHORT_ROW: usize = 16;

type Array<'py> = Bound<'py, PyUntypedArray>;
/// Takes a part, the flat index of its first number, and room for its bytes.
type ConvertPart<'a> = dyn Fn(&Array, usize, &mut [u8]) -> PyResult<()> + 'a;

pub(super) struct Conversion<'a, 'py> {
    pub input: &'a Input<'py>,
    pub engine: Engine<'a>,
    pub domain: Domain,
}

impl Conversion<'_, '_> {
    /// Writes a byte for each number of the input.
    pub fn write(&self, to: &mut [u8]) -> PyResult<()> {
        let array = &self.input.array;
        let dtype = array.dtype();
        match (dtype.kind(), dtype.itemsize()) {
            (b'b' | b'u', 1) => self.numbers::<u8>(to),
            (b'i', 1) => self.numbers::<i8>(to),
            (b'u', 2) => self.numbers::<u16>(to),
            (b'i', 2) => self.numbers::<i16>(to),
            (b'u', 4) => self.numbers::<u32>(to),
            (b'i', 4) => self.numbers::<i32>(to),
            (b'u', _) => self.numbers::<u64>(to),
            (b'i', _) => self.numbers::<i64>(to),
            (b'f', ..=4) => self.numbers::<f32>(to),
            (b'f', 8) => self.numbers::<f64>(to),
            // Any cast would round a long double.
            (b'f' | b'O', _) => in_parts(array, 0, to, &|part, first, to| {
                let items = part.getattr("flat")?.try_iter()?.map(|item| whole_object(&item?));
                self.narrow(&items.collect::<PyResult<Vec<_>>>()?, first, to)
            }),
            _ => Err(self.input.wrong_dtype("whole numbers")),
        }
    }

    fn numbers<T: Real + Element>(&self, to: &mut [u8]) -> PyResult<()> {
        match self.input.plain::<T>() {
            Some(plain) => self.in_order(plain, 0, to),
            None => in_parts(&self.input.array, 0, to, &|part, first, to| {
                if to.len() >= MANY_BOARDS * SHORT_ROW && self.out_of_order::<T>(part, to)? {
                    return Ok(());
                }
                self.in_order(&copy::<T>(part, "C")?, first, to)
            }),
        }
    }

    fn in_order<T: Real + Element>(
        &self,
        plain: &Bound<PyArrayDyn<T>>,
        first: usize,
        to: &mut [u8],
    ) -> PyResult<()> {
        if to.len() * size_of::<T>() <= SMALL_BYTES {
            return self.narrow(&plain.to_vec()?, first, to);
        }
        self.narrow(plain.try_readonly()?.as_slice()?, first, to)
    }

    /// Converts the input's numbers from number `first` on.
    fn narrow<T: Real>(&self, numbers: &[T], first: usize, to: &mut [u8]) -> PyResult<()> {
        let (domain, name) = (self.domain, self.input.name);
        self.input.run(self.engine, numbers.len() / 8, |engine| {
            domain.narrow(engine, name, numbers, to).map_err(|error| error.at(first))
        })
    }

    /// Tries the first two ways in the table above, and tells whether one worked.
    fn out_of_order<T: Real + Element>(&self, part: &Array, to: &mut [u8]) -> PyResult<bool> {
        if let Ok(typed) = part.cast::<PyArrayDyn<T>>()
            && part.is_aligned()
            && self.as_it_lies(typed.try_readonly()?.as_array(), to)
        {
            return Ok(true);
        }
        let (&[boards, .., columns], &[.., down, across]) = (part.shape(), part.strides()) else {
            return Ok(false);
        };
        let rows_adjoin = down == across * columns as isize;
        if boards < MANY_BOARDS || columns >= SHORT_ROW || rows_adjoin {
            return Ok(false);
        }
        Ok(self.as_it_lies(copy::<T>(part, "F")?.try_readonly()?.as_array(), to))
    }

    /// Tells whether the boards lie whole, back to back or interleaved, and hold no wrong number.
    fn as_it_lies<T: Real>(&self, mut part: ArrayViewD<T>, to: &mut [u8]) -> bool {
        let Some(numbers) = part.to_slice_memory_order() else { return false };
        while part.ndim() > 3 && part.merge_axes(Axis(0), Axis(1)) {
            part.index_axis_inplace(Axis(0), 0);
        }
        let boards = part.len_of(Axis(0));
        let step = part.stride_of(Axis(0)) as usize;
        if boards < MANY_BOARDS || (step != 1 && step != part.len() / boards) {
            return false;
        }
        let mut bytes = vec![0; numbers.len()];
        if self.domain.narrow(&self.engine, self.input.name, numbers, &mut bytes).is_err() {
            return false;
        }
        let sources = places(&part.shape()[1..], &part.strides()[1..]);
        reorder(self.engine.backend, &bytes, step, &sources, to);
        true
    }
}

/// Calls `convert` on each part of `array`, whose first number has the flat index `first`.
fn in_parts(array: &Array, first: usize, to: &mut [u8], convert: &ConvertPart) -> PyResult<()> {
    let py = array.py();
    if to.len() <= PART {
        return convert(array, first, to);
    }
    let item = to.len() / array.shape()[0];
    let count = (PART / item).max(1);
    for (i, to) in to.chunks_mut(count * item).enumerate() {
        let start = (i * count) as isize;
        let part = match count {
            1 => array.get_item(start)?,
            _ => array.get_item(PySlice::new(py, start, start + count as isize, 1))?,
        };
        in_parts(part.cast()?, first + i * count * item, to, convert)?;
        py.check_signals()?;
        if i % 32 == 31 {
            detach(py, || ());
        }
    }
    Ok(())
}

/// A copy with another dtype or order.
pub(super) fn copy<'py, T: Element>(
    array: &Array<'py>,
    order: &str,
) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    let py = array.py();
    Ok(array.call_method1(intern!(py, "astype"), (dtype::<T>(py), order))?.cast_into()?)
}

/// Where each cell of a board lies, counted from the one that comes first in memory.
fn places(shape: &[usize], strides: &[isize]) -> Vec<u16> {
    let mut places = vec![0];
    for (&len, &stride) in shape.iter().zip(strides) {
        let steps = (0..len).map(|i| if stride < 0 { len - 1 - i } else { i });
        let place = |(start, steps): (u16, usize)| start + (steps * stride.unsigned_abs()) as u16;
        places = iproduct!(places, steps).map(place).collect();
    }
    places
}

/// A whole number as it is, and anything else as -1.
fn whole_object(item: &Object) -> PyResult<i64> {
    let whole = || {
        if !item.hasattr("as_integer_ratio")? && !item.hasattr("__index__")? || is_masked(item)? {
            return Ok(-1);
        }
        let whole = item.py().get_type::<PyInt>().call1((item,))?;
        if item.eq(&whole)? { whole.extract() } else { Ok(-1) }
    };
    whole().or_else(|error| if blames_value(item.py(), &error) { Ok(-1) } else { Err(error) })
}
