//! Anything that NumPy can view, as bytes in C order, or an error that says where it is wrong.

use std::borrow::Cow;

use itertools::Itertools;
use numpy::prelude::*;
use numpy::{PyArray1, PyArrayDyn, PyReadonlyArray1, PyReadonlyArrayDyn, PyUntypedArray, dtype};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyInt};

use super::nested::{MAX_AXES, as_array};
use super::output::SMALL_BYTES;
use super::process::detach;
use super::run::{refusal, run};
use super::scalars::{Object, blames_value, is_masked, shown};
use crate::error::all_within;
use crate::memory::{collect, zeros};
use crate::numbers::{Domain, whole};
use crate::{Engine, Error, Shape};

/// Arrays that need a cast or a copy pass through a buffer of this many numbers.
const BUFFER: usize = 1 << 15;

/// So few are quicker one by one than in a vector, and copied than borrowed.
const FEW_NUMBERS: usize = 32;

/// An argument whose shape is known, but whose values are not yet read.
pub(super) struct Input<'py> {
    pub name: &'static str,
    pub array: Bound<'py, PyUntypedArray>,
}

/// The values of an [`Input`].
pub(super) enum Cells<'py> {
    Owned(Vec<u8>),
    /// Not yet checked: the engine does that as it reads them.
    Borrowed(PyReadonlyArrayDyn<'py, u8>),
}

impl std::ops::Deref for Cells<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Owned(bytes) => bytes,
            Self::Borrowed(array) => array.as_slice().expect("only plain arrays are borrowed"),
        }
    }
}

impl<'py> Input<'py> {
    #[inline]
    pub fn new(name: &'static str, object: &Object<'py>) -> PyResult<Self> {
        let array = match object.cast_exact::<PyUntypedArray>() {
            Ok(array) => array.clone(),
            Err(_) => as_array(name, object)?,
        };
        if array.ndim() > MAX_AXES {
            return Err(PyValueError::new_err(format!(
                "{name} has {} axes, but must have at most {MAX_AXES}",
                array.ndim()
            )));
        }
        Ok(Self { name, array })
    }

    pub fn py(&self) -> Python<'py> {
        self.array.py()
    }

    pub fn dims(&self) -> &[usize] {
        self.array.shape()
    }

    pub fn len(&self) -> usize {
        self.array.len()
    }

    /// Whether the dtype is one that [`read`](Self::read) takes.
    pub fn holds_numbers(&self) -> bool {
        b"biufO".contains(&self.array.dtype().kind())
    }

    /// The batch axes, and the shape of each board.
    pub fn boards(&self, max_side: usize) -> PyResult<(Vec<usize>, Shape)> {
        let &[ref batch @ .., rows, columns] = self.dims() else {
            return Err(self.wrong_shape("(rows, columns), after any batch axes"));
        };
        let shape =
            Shape::with_limit(rows, columns, max_side).map_err(|error| self.bad_board(error))?;
        Ok((batch.to_vec(), shape))
    }

    pub fn one_board(&self) -> PyResult<Shape> {
        if self.dims().len() != 2 {
            return Err(self.wrong_shape("(rows, columns)"));
        }
        Ok(self.boards(Shape::MAX_SIDE)?.1)
    }

    /// Restates an error about the size of a board.
    pub fn bad_board(&self, error: Error) -> PyErr {
        PyValueError::new_err(format!("{} has shape {}: {error}", self.name, tuple(self.dims())))
    }

    pub fn wrong_shape(&self, allowed: &str) -> PyErr {
        let name = self.name;
        let shape = tuple(self.dims());
        let value = if self.dims().is_empty() {
            format!(" (it is {})", self.value(0))
        } else {
            String::new()
        };
        PyValueError::new_err(format!(
            "{name} has shape {shape}{value}, but must have shape {allowed}"
        ))
    }

    pub fn wrong_dtype(&self, allowed: &str) -> PyErr {
        let name = self.name;
        let dtype = self.array.dtype();
        let first = (self.len() > 0).then(|| format!(" (the first value is {})", self.value(0)));
        let first = first.unwrap_or_default();
        PyTypeError::new_err(format!("{name} has dtype {dtype}{first}, but must hold {allowed}"))
    }

    /// The memory that reading this takes.
    pub fn read_bytes(&self) -> usize {
        if self.plain::<u8>().is_some() { 0 } else { self.len() }
    }

    /// Borrows plain bytes, which are not yet checked, and converts anything else.
    ///
    /// Another thread may overwrite what is borrowed. So that suits only boards, and only a kernel
    /// that checks each where it has copied it.
    pub fn read(&self, engine: Engine, domain: Domain) -> PyResult<Cells<'py>> {
        match (self.plain::<u8>(), domain) {
            // Tracking a borrow costs more than copying a board or two.
            (Some(bytes), Domain::UpTo(_)) if self.len() <= SMALL_BYTES => {
                Ok(Cells::Owned(bytes.to_vec()?))
            }
            (Some(bytes), Domain::UpTo(_)) => Ok(Cells::Borrowed(bytes.try_readonly()?)),
            _ => self.copy(engine, domain).map(Cells::Owned),
        }
    }

    /// The values, checked, in memory that no other thread can change.
    pub fn copy(&self, engine: Engine, domain: Domain) -> PyResult<Vec<u8>> {
        let name = self.name;
        let small = self.len() <= SMALL_BYTES;
        if let (Some(plain), Some(range)) = (self.plain::<u8>(), domain.range()) {
            let bytes = match small {
                true => plain.to_vec()?,
                false => collect(self.len(), plain.try_readonly()?.as_slice()?.iter().copied())?,
            };
            if all_within(name, &bytes, range).is_ok() {
                return Ok(bytes);
            }
        }
        if let Some(numbers) = self.plain::<i64>().filter(|_| self.len() <= FEW_NUMBERS) {
            let numbers = numbers.to_vec()?;
            let mut bytes = Vec::with_capacity(self.len());
            bytes.extend(numbers.iter().map_while(|&number| domain.byte(number)));
            if bytes.len() == numbers.len() {
                return Ok(bytes);
            }
        }
        let mut bytes = zeros(self.len())?;
        if let Some(numbers) = self.plain::<i64>() {
            let numbers = numbers.try_readonly()?;
            let numbers = numbers.as_slice()?;
            let to = &mut bytes;
            self.run(engine, numbers.len(), |engine| domain.narrow(engine, name, numbers, to))?;
        } else {
            let mut done = 0;
            self.each_buffer(|numbers| {
                let to = &mut bytes[done..][..numbers.len()];
                let outcome = domain.narrow(&engine.threads(1), name, numbers, to);
                outcome.map_err(|error| self.explain(error.at(done)))?;
                done += numbers.len();
                Ok(())
            })?;
        }
        Ok(bytes)
    }

    /// [`run`], with errors in this argument explained.
    pub fn run<T: Send>(
        &self,
        engine: Engine,
        nanos: usize,
        work: impl FnOnce(&Engine) -> crate::Result<T> + Send,
    ) -> PyResult<T> {
        run(self.py(), engine, nanos, work)?.map_err(|error| self.explain(error))
    }

    /// Restates an error about an element of this argument with its indices and its own value.
    /// Its name may be the singular of the engine's.
    pub fn explain(&self, error: Error) -> PyErr {
        match error {
            Error::Invalid { name, index: Some(index), allowed, .. }
                if name == self.name || name.strip_suffix('s') == Some(self.name) =>
            {
                refusal(self.name, self.unravel(index), &self.value(index), &allowed)
            }
            error => error.into(),
        }
    }

    /// The index along each axis, from the index in the flattened array.
    fn unravel(&self, mut flat: usize) -> Vec<usize> {
        let mut index = vec![0; self.dims().len()];
        for (at, &len) in index.iter_mut().zip(self.dims()).rev() {
            *at = flat % len;
            flat /= len;
        }
        index
    }

    fn value(&self, index: usize) -> String {
        let item = self.array.getattr("flat").and_then(|flat| flat.get_item(index));
        item.map_or_else(|_| "unreadable".into(), |item| shown(&item))
    }

    /// The array, if its memory is a plain slice of `T` in C order.
    fn plain<T: numpy::Element>(&self) -> Option<&Bound<'py, PyArrayDyn<T>>> {
        // NumPy is slow to say that two dtypes differ, so the size is asked first.
        let fits = self.array.dtype().itemsize() == size_of::<T>();
        (fits && self.array.is_c_contiguous() && self.array.is_aligned())
            .then(|| self.array.cast().ok())?
    }

    /// Passes on all numbers in C order. One that is no `i64` becomes -1, which no domain allows.
    fn each_buffer(&self, mut take: impl FnMut(&[i64]) -> PyResult<()>) -> PyResult<()> {
        let py = self.py();
        let descr = self.array.dtype();
        let cast = match (descr.kind(), descr.itemsize()) {
            (b'b' | b'i' | b'u', _) => dtype::<i64>(py),
            (b'f', ..=8) => dtype::<f64>(py),
            (b'f' | b'O', _) => dtype::<Py<PyAny>>(py),
            _ => return Err(self.wrong_dtype("whole numbers")),
        };
        let options = [("order", "C"), ("casting", "unsafe")].into_py_dict(py)?;
        options.set_item("flags", ["external_loop", "buffered", "zerosize_ok", "refs_ok"])?;
        options.set_item("op_flags", ["readonly", "aligned"])?;
        // A long double would be rounded by any cast, so it stays what it is.
        let exact = descr.kind() == b'f' && descr.itemsize() > 8;
        options.set_item("op_dtypes", if exact { descr } else { cast })?;
        options.set_item("buffersize", BUFFER)?;
        let buffers = py.import("numpy")?.call_method("nditer", (&self.array,), Some(&options))?;
        for (i, buffer) in buffers.try_iter()?.enumerate() {
            let buffer = buffer?;
            if let Ok(integers) = buffer.cast::<PyArray1<i64>>() {
                let integers = integers.try_readonly()?;
                take(&contiguous(&integers))?;
            } else if let Ok(floats) = buffer.cast::<PyArray1<f64>>() {
                let floats = floats.try_readonly()?;
                take(&contiguous(&floats).iter().map(|&float| whole(float)).collect_vec())?;
            } else {
                let items = buffer.try_iter()?.map(|item| whole_object(&item?));
                take(&items.collect::<PyResult<Vec<_>>>()?)?;
            }
            py.check_signals()?;
            if i % 64 == 63 {
                detach(py, || ());
            }
        }
        Ok(())
    }
}

fn contiguous<'a, T: numpy::Element + Copy>(buffer: &'a PyReadonlyArray1<T>) -> Cow<'a, [T]> {
    buffer.as_slice().map_or_else(|_| buffer.as_array().to_vec().into(), Cow::from)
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

/// A shape as Python prints it.
pub(super) fn tuple(dims: &[usize]) -> String {
    format!("({}{})", dims.iter().join(", "), if dims.len() == 1 { "," } else { "" })
}
