//! Nested lists and other array-likes as arrays, with the place named where they make none.

use itertools::Itertools;
use numpy::PyUntypedArray;
use numpy::ndarray::ArrayD;
use numpy::prelude::*;
use pyo3::exceptions::{PyValueError, PyWarning};
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyList, PyMemoryView, PyRange, PySequence, PyTuple};

use super::process::Busy;
use super::scalars::{Object, is_masked, shown};
use crate::memory::with_capacity;

/// The `numpy` crate handles 32 axes, and results add up to two.
pub(super) const MAX_AXES: usize = 30;
/// Reading more integers than this would hold up Ctrl-C.
const MAX_PLAIN: usize = 1 << 20;

pub(super) fn as_array<'py>(
    name: &str,
    object: &Object<'py>,
) -> PyResult<Bound<'py, PyUntypedArray>> {
    let py = object.py();
    if let Some(integers) = plain_array(object) {
        return Ok(integers.into_pyarray(py).as_untyped().clone());
    }
    let numpy = py.import("numpy")?;
    // An object's own `__array__` may give a masked array.
    let own = !is_list(object) && object.hasattr("__array__")?;
    let object = &if own { numpy.call_method1("asanyarray", (object,))? } else { object.clone() };
    let mut array = numpy.call_method1("asarray", (object,));
    // One string or complex number in a list makes all the others so. Objects keep the blame exact.
    if let Ok(Ok(made)) = array.as_ref().map(|array| array.cast::<PyUntypedArray>())
        && b"SUc".contains(&made.dtype().kind())
        && is_list(object)
    {
        array = numpy.call_method1("asarray", (object, "O"));
    }
    // For a ragged list NumPy raises, or before 1.24 warns and makes an array of objects.
    let suspect = match &array {
        Ok(array) => array.cast::<PyUntypedArray>()?.dtype().has_object(),
        Err(error) => {
            error.is_instance_of::<PyValueError>(py) || error.is_instance_of::<PyWarning>(py)
        }
    };
    if suspect {
        check_even(name, object, &mut Vec::new(), &mut Vec::new())?;
    }
    match array {
        Err(error) if suspect => {
            Err(PyValueError::new_err(format!("{name} is not an array: {}", error.value(py))))
        }
        array => {
            let array = array?.cast_into::<PyUntypedArray>()?;
            refuse_masked(name, object, &mut Vec::new(), array.ndim())?;
            Ok(array)
        }
    }
}

/// An `int`, or even lists or tuples of them. A 4x4 board is read in a fifth of NumPy's time.
fn plain_array(object: &Object) -> Option<ArrayD<i64>> {
    let mut dims = Vec::new();
    let mut first = object.clone();
    while is_plain_list(&first) && dims.len() < MAX_AXES {
        dims.push(first.len().ok()?);
        first = first.get_item(0).ok()?;
    }
    let integers = plain_integers(object, &dims)?;
    ArrayD::from_shape_vec(dims, integers).ok()
}

/// The integers of an `int`, or of lists or tuples with these `dims`, if each fits in a `T`.
pub(super) fn plain_integers<T: TryFrom<i64>>(object: &Object, dims: &[usize]) -> Option<Vec<T>> {
    fn read<T: TryFrom<i64>>(object: &Object, dims: &[usize], into: &mut Vec<T>) -> Option<()> {
        match dims {
            [] => {
                let integer: i64 = object.cast_exact::<PyInt>().ok()?.extract().ok()?;
                into.push(integer.try_into().ok()?);
            }
            [len, inner @ ..] if is_plain_list(object) && object.len().ok()? == *len => {
                let items = object.try_iter().ok()?;
                items.take(*len).try_for_each(|item| read(&item.ok()?, inner, into))?;
            }
            _ => return None,
        }
        Some(())
    }

    let len = dims.iter().try_fold(1, |len: usize, &axis| len.checked_mul(axis))?;
    if len > MAX_PLAIN {
        return None;
    }
    let mut integers = with_capacity(len).ok()?;
    read(object, dims, &mut integers)?;
    (integers.len() == len).then_some(integers)
}

fn is_plain_list(object: &Object) -> bool {
    object.is_exact_instance_of::<PyList>() || object.is_exact_instance_of::<PyTuple>()
}

/// [`as_array`], for Python's side of the package.
#[pyfunction]
pub(super) fn array_of<'py>(
    object: &Object<'py>,
    name: &str,
) -> PyResult<Bound<'py, PyUntypedArray>> {
    let _busy = Busy::enter(object.py());
    as_array(name, object)
}

/// `asarray` drops every mask in the `axes` that it made, and the values under it would be played.
fn refuse_masked(name: &str, object: &Object, path: &mut Vec<usize>, axes: usize) -> PyResult<()> {
    if is_masked(object)? {
        let numpy = object.py().import("numpy")?;
        let first = numpy.call_method1("argwhere", (object.getattr("mask")?,))?.get_item(0)?;
        path.extend(first.call_method0("tolist")?.extract::<Vec<usize>>()?);
        let place = subscript(name, path);
        return Err(PyValueError::new_err(format!("{place} is masked, but must be a number")));
    }
    // NumPy reads a buffer in place, and it can hold no array.
    let holds_objects =
        || object.is_instance_of::<PySequence>() && !object.is_instance_of::<PyMemoryView>();
    if path.len() < axes && !object.is_instance_of::<PyUntypedArray>() && holds_objects() {
        for (i, item) in object.try_iter()?.enumerate() {
            path.push(i);
            refuse_masked(name, &item?, path, axes)?;
            path.pop();
        }
    }
    Ok(())
}

fn is_list(object: &Object) -> bool {
    object.is_instance_of::<PyList>()
        || object.is_instance_of::<PyTuple>()
        || object.is_instance_of::<PyRange>()
}

/// Fails at the first place where nested lists differ in length or depth from their first items.
/// `lengths` holds what those have at each depth: a length, or none for a single value.
fn check_even(
    name: &str,
    object: &Object,
    path: &mut Vec<usize>,
    lengths: &mut Vec<Option<usize>>,
) -> PyResult<()> {
    let nests = is_list(object) || object.is_instance_of::<PyUntypedArray>();
    let length = object.len().ok().filter(|_| nests);
    if path.len() == lengths.len() {
        lengths.push(length);
    }
    if length != lengths[path.len()] {
        let kind = lengths[path.len()].map_or("a number".into(), |len| format!("of length {len}"));
        let place = subscript(name, path);
        let first = subscript(name, &vec![0; path.len()]);
        let message = format!("{place} is {}, but must be {kind}, like {first}", shown(object));
        return Err(PyValueError::new_err(message));
    }
    if path.len() > MAX_AXES {
        return Err(PyValueError::new_err(format!("{name} must have at most {MAX_AXES} axes")));
    }
    for i in 0..length.unwrap_or(0) {
        object.py().check_signals()?;
        path.push(i);
        check_even(name, &object.get_item(i)?, path, lengths)?;
        path.pop();
    }
    Ok(())
}

fn subscript(name: &str, indices: &[usize]) -> String {
    if indices.is_empty() { name.into() } else { format!("{name}[{}]", indices.iter().join(", ")) }
}
