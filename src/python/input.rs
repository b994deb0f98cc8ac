//! Anything that NumPy can view, as bytes in C order, or an error that says where it is wrong.

use itertools::Itertools;
use numpy::prelude::*;
use numpy::{PyArrayDyn, PyReadonlyArrayDyn, PyUntypedArray};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use super::convert::Conversion;
use super::nested::{MAX_AXES, as_array};
use super::output::SMALL_BYTES;
use super::run::{refusal, run};
use super::scalars::{Object, shown};
use crate::error::all_within;
use crate::memory::zeros;
use crate::numbers::Domain;
use crate::{Engine, Error, Shape};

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
        // One small board has no time to spare for the general way.
        if let (Some(plain), Some(range)) = (self.plain::<u8>(), domain.range())
            && self.len() <= SMALL_BYTES
        {
            let bytes = plain.to_vec()?;
            if all_within(self.name, &bytes, range).is_ok() {
                return Ok(bytes);
            }
        }
        let mut bytes = zeros(self.len())?;
        Conversion { input: self, engine, domain }.write(&mut bytes)?;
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
    pub fn plain<T: numpy::Element>(&self) -> Option<&Bound<'py, PyArrayDyn<T>>> {
        // NumPy is slow to say that two dtypes differ, so the size is asked first.
        let fits = self.array.dtype().itemsize() == size_of::<T>();
        (fits && self.array.is_c_contiguous() && self.array.is_aligned())
            .then(|| self.array.cast().ok())?
    }
}

/// A shape as Python prints it.
pub(super) fn tuple(dims: &[usize]) -> String {
    format!("({}{})", dims.iter().join(", "), if dims.len() == 1 { "," } else { "" })
}
