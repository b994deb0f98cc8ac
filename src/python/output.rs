//! New arrays for results.

use numpy::ndarray::{ArrayD, ArrayView, IntoDimension};
use numpy::prelude::*;
use numpy::{Element, PyArrayDyn, PyReadwriteArrayDyn, dtype};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;

use super::scalars::Object;

/// Up to this size, a copy is cheaper than a tracked borrow of an array.
pub(super) const SMALL_BYTES: usize = 8192;

/// The axes of a small array. They end at the first 0.
#[derive(Clone, Copy)]
pub(super) struct Small([u16; 4]);

impl Small {
    /// The axes and the length, if an array of `T` with them is small and not empty.
    #[inline]
    fn of<T>(batch: &[usize], each: &[usize]) -> Option<(Self, usize)> {
        let mut axes = [0; 4];
        let mut len = 1;
        for (i, &axis) in batch.iter().chain(each).enumerate() {
            len = axis
                .checked_mul(len)
                .filter(|len| (1..=SMALL_BYTES / size_of::<T>()).contains(len))?;
            *axes.get_mut(i)? = axis as u16;
        }
        Some((Self(axes), len))
    }

    fn array<'py, T: Number>(self, py: Python<'py>, values: &[T]) -> Object<'py> {
        fn shaped<'py, T: Number>(
            py: Python<'py>,
            dims: impl IntoDimension,
            values: &[T],
        ) -> Object<'py> {
            let view = ArrayView::from_shape(dims, values).expect("the length is the shape's");
            view.to_pyarray(py).into_any()
        }

        // With a known number of axes, the strides take no time.
        match self.0.map(usize::from) {
            [_, 0, ..] => values.to_pyarray(py).into_any(),
            [a, b, 0, _] => shaped(py, [a, b], values),
            [a, b, c, 0] => shaped(py, [a, b, c], values),
            all => shaped(py, all, values),
        }
    }
}

/// The fields of a named tuple, in order.
pub(super) type Named<'py> = Bound<'py, PyTuple>;

/// What an array of results can hold.
pub(super) trait Number: Element + Copy + Default + for<'py> IntoPyObject<'py> {}

impl<T: Element + Copy + Default + for<'py> IntoPyObject<'py>> Number for T {}

/// A result being written.
pub(super) enum Output<'py, T: Element> {
    Scalar(Python<'py>, [T; 1]),
    Small(Python<'py>, Small, Box<[T]>),
    Large(PyReadwriteArrayDyn<'py, T>),
}

impl<'py, T: Number> Output<'py, T> {
    /// Room for the axes of `batch` followed by those of `each`. Every element must be written.
    #[inline]
    pub fn new(py: Python<'py>, batch: &[usize], each: &[usize]) -> PyResult<Self> {
        if batch.is_empty() && each.is_empty() {
            return Ok(Self::Scalar(py, [T::default()]));
        }
        if let Some((axes, len)) = Small::of::<T>(batch, each) {
            return Ok(Self::Small(py, axes, vec![T::default(); len].into()));
        }
        Ok(Self::Large(empty(py, &[batch, each].concat())?.try_into_readwrite()?))
    }

    #[inline]
    pub fn copy(
        py: Python<'py>,
        values: &[T],
        batch: &[usize],
        each: &[usize],
    ) -> PyResult<Object<'py>> {
        if let Some((axes, _)) = Small::of::<T>(batch, each).filter(|(axes, _)| axes.0[0] != 0) {
            return Ok(axes.array(py, values));
        }
        let mut out = Self::new(py, batch, each)?;
        out.slice().copy_from_slice(values);
        out.finish()
    }

    /// As [`copy`](Self::copy), with one axis.
    #[inline]
    pub fn list(py: Python<'py>, values: &[T]) -> PyResult<Object<'py>> {
        if size_of_val(values) <= SMALL_BYTES {
            return Ok(values.to_pyarray(py).into_any());
        }
        Self::copy(py, values, &[values.len()], &[])
    }

    #[inline]
    pub fn slice(&mut self) -> &mut [T] {
        match self {
            Self::Scalar(_, value) => value,
            Self::Small(_, _, values) => values,
            Self::Large(array) => array.as_slice_mut().expect("a new array is contiguous"),
        }
    }

    /// The array, or a Python scalar if it has no axes.
    #[inline]
    pub fn finish(self) -> PyResult<Object<'py>> {
        match self {
            Self::Scalar(py, [value]) => value.into_bound_py_any(py),
            Self::Small(py, axes, values) => Ok(axes.array(py, &values)),
            Self::Large(array) => Ok(array.as_any().clone()),
        }
    }
}

/// An array of these `values`. Few are copied, so that their memory can be used again. Many are
/// taken, so that they need no copy.
#[inline(always)]
pub(super) fn hand_over<'py, T: Number>(
    py: Python<'py>,
    values: &mut Vec<T>,
    batch: &[usize],
    each: &[usize],
) -> PyResult<Object<'py>> {
    if size_of_val(&values[..]) > SMALL_BYTES {
        let array = ArrayD::from_shape_vec([batch, each].concat(), std::mem::take(values));
        return Ok(array.expect("the length is the shape's").into_pyarray(py).into_any());
    }
    // With a known number of axes, the checks of a copy take no time.
    match (batch, each) {
        ([], []) => values[0].into_bound_py_any(py),
        ([_], []) | ([], [_]) => Output::list(py, values),
        (&[a], &[b]) | ([], &[a, b]) => Output::copy(py, values, &[], &[a, b]),
        (&[a], &[b, c]) => Output::copy(py, values, &[], &[a, b, c]),
        _ => Output::copy(py, values, batch, each),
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
