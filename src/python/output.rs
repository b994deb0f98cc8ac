//! New arrays for results.

use numpy::ndarray::{ArrayView, Dimension, IxDyn};
use numpy::prelude::*;
use numpy::{Element, PyArrayDyn, PyReadwriteArrayDyn, dtype};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;

use super::scalars::Object;

/// Up to this size, a copy is cheaper than a tracked borrow of an array.
pub(super) const SMALL_BYTES: usize = 8192;

/// The fields of a named tuple, in order.
pub(super) type Named<'py> = Bound<'py, PyTuple>;

/// What an array of results can hold.
pub(super) trait Number: Element + Copy + Default + for<'py> IntoPyObject<'py> {}

impl<T: Element + Copy + Default + for<'py> IntoPyObject<'py>> Number for T {}

/// A result being written.
pub(super) enum Output<'py, T: Element> {
    Scalar(Python<'py>, [T; 1]),
    Small(Python<'py>, IxDyn, Vec<T>),
    Large(PyReadwriteArrayDyn<'py, T>),
}

impl<'py, T: Number> Output<'py, T> {
    /// Room for the axes of `batch` followed by those of `each`. Every element must be written.
    pub fn new(py: Python<'py>, batch: &[usize], each: &[usize]) -> PyResult<Self> {
        static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        static ZEROS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();

        if batch.is_empty() && each.is_empty() {
            return Ok(Self::Scalar(py, [T::default()]));
        }
        let dims = joined(batch, each);
        if let Some(len @ 1..) =
            dims.size_checked().filter(|&len| len <= SMALL_BYTES / size_of::<T>())
        {
            return Ok(Self::Small(py, dims, vec![T::default(); len]));
        }
        // Any bits are a number, so those need no clearing. Not so for a bool.
        let dtype = dtype::<T>(py);
        let make = match dtype.kind() {
            b'b' => ZEROS.import(py, "numpy", "zeros")?,
            _ => EMPTY.import(py, "numpy", "empty")?,
        };
        let array = make.call1((PyTuple::new(py, dims.slice())?, dtype))?;
        Ok(Self::Large(array.cast_into::<PyArrayDyn<T>>()?.try_into_readwrite()?))
    }

    pub fn copy(
        py: Python<'py>,
        values: &[T],
        batch: &[usize],
        each: &[usize],
    ) -> PyResult<Object<'py>> {
        let scalar = batch.is_empty() && each.is_empty();
        if !scalar && (1..=SMALL_BYTES).contains(&size_of_val(values)) {
            return Ok(small_array(py, joined(batch, each), values));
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
            Self::Small(py, dims, values) => Ok(small_array(py, dims, &values)),
            Self::Large(array) => Ok(array.as_any().clone()),
        }
    }
}

fn joined(batch: &[usize], each: &[usize]) -> IxDyn {
    let mut dims = IxDyn::zeros(batch.len() + each.len());
    let (first, last) = dims.slice_mut().split_at_mut(batch.len());
    first.copy_from_slice(batch);
    last.copy_from_slice(each);
    dims
}

fn small_array<'py, T: Number>(py: Python<'py>, dims: IxDyn, values: &[T]) -> Object<'py> {
    if dims.ndim() == 1 {
        return values.to_pyarray(py).into_any();
    }
    let view = ArrayView::from_shape(dims, values).expect("the length is the shape's");
    view.to_pyarray(py).into_any()
}
