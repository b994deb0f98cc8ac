//! New arrays for results.

use std::hint::black_box;

use numpy::ndarray::{ArrayView, IntoDimension};
use numpy::prelude::*;
use numpy::{Element, PyArrayDyn, PyReadwriteArrayDyn, dtype};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;
use smallvec::SmallVec;

use super::scalars::Object;

/// Up to this size, a copy is cheaper than a tracked borrow of an array.
pub(super) const SMALL_BYTES: usize = 8192;

pub(super) type Dims = SmallVec<[usize; 4]>;

/// The fields of a named tuple, in order.
pub(super) type Named<'py> = Bound<'py, PyTuple>;

/// What an array of results can hold.
pub(super) trait Number: Element + Copy + Default + for<'py> IntoPyObject<'py> {}

impl<T: Element + Copy + Default + for<'py> IntoPyObject<'py>> Number for T {}

/// A result being written.
pub(super) enum Output<'py, T: Element> {
    Scalar(Python<'py>, [T; 1]),
    Small(Python<'py>, Dims, Vec<T>),
    Large(PyReadwriteArrayDyn<'py, T>),
}

impl<'py, T: Number> Output<'py, T> {
    /// Room for the axes of `batch` followed by those of `each`. Every element must be written.
    #[inline]
    pub fn new(py: Python<'py>, batch: &[usize], each: &[usize]) -> PyResult<Self> {
        if batch.is_empty() && each.is_empty() {
            return Ok(Self::Scalar(py, [T::default()]));
        }
        let dims = joined(batch, each);
        let len = batch.iter().chain(each).try_fold(1, |len: usize, &axis| len.checked_mul(axis));
        if let Some(len @ 1..) = len.filter(|&len| len <= SMALL_BYTES / size_of::<T>()) {
            // Zeroed memory would come from `calloc`, which is slower than `malloc` at this size.
            let mut values = Vec::with_capacity(len);
            black_box(&mut values).resize(len, T::default());
            return Ok(Self::Small(py, dims, values));
        }
        Ok(Self::Large(empty(py, &dims)?.try_into_readwrite()?))
    }

    pub fn copy(
        py: Python<'py>,
        values: &[T],
        batch: &[usize],
        each: &[usize],
    ) -> PyResult<Object<'py>> {
        let scalar = batch.is_empty() && each.is_empty();
        if !scalar && (1..=SMALL_BYTES).contains(&size_of_val(values)) {
            return Ok(small_array(py, &joined(batch, each), values));
        }
        let mut out = Self::new(py, batch, each)?;
        out.slice().copy_from_slice(values);
        out.finish()
    }

    pub fn slice(&mut self) -> &mut [T] {
        match self {
            Self::Scalar(_, value) => value,
            Self::Small(_, _, values) => values,
            Self::Large(array) => array.as_slice_mut().expect("a new array is contiguous"),
        }
    }

    /// The array, or a Python scalar if it has no axes.
    pub fn finish(self) -> PyResult<Object<'py>> {
        match self {
            Self::Scalar(py, [value]) => value.into_bound_py_any(py),
            Self::Small(py, dims, values) => Ok(small_array(py, &dims, &values)),
            Self::Large(array) => Ok(array.as_any().clone()),
        }
    }
}

/// An array of numbers that are yet to be written, or of `None`.
pub(super) fn empty<'py, T: Element>(
    py: Python<'py>,
    dims: &[usize],
) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    static ZEROS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();

    // Any bits are a number, so those need no clearing. Not so for a bool.
    let dtype = dtype::<T>(py);
    let make = match dtype.kind() {
        b'b' => ZEROS.import(py, "numpy", "zeros")?,
        _ => EMPTY.import(py, "numpy", "empty")?,
    };
    Ok(make.call1((PyTuple::new(py, dims)?, dtype))?.cast_into()?)
}

#[inline]
pub(super) fn joined(batch: &[usize], each: &[usize]) -> Dims {
    batch.iter().chain(each).copied().collect()
}

fn small_array<'py, T: Number>(py: Python<'py>, dims: &[usize], values: &[T]) -> Object<'py> {
    fn shaped<'py, T: Number>(
        py: Python<'py>,
        dims: impl IntoDimension,
        values: &[T],
    ) -> Object<'py> {
        let view = ArrayView::from_shape(dims, values).expect("the length is the shape's");
        view.to_pyarray(py).into_any()
    }

    // With a known number of axes, the strides take no time.
    match *dims {
        [_] => values.to_pyarray(py).into_any(),
        [a, b] => shaped(py, [a, b], values),
        [a, b, c] => shaped(py, [a, b, c], values),
        _ => shaped(py, dims, values),
    }
}
