//! Nested lists and other array-likes as arrays, with the place named where they make none.

use itertools::Itertools;
use numpy::PyUntypedArray;
use numpy::prelude::*;
use pyo3::exceptions::{PyValueError, PyWarning};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyRange, PyTuple};

use super::scalars::{Object, shown};

/// The `numpy` crate handles 32 axes, and results add up to two.
pub(super) const MAX_AXES: usize = 30;

pub(super) fn as_array<'py>(
    name: &str,
    object: &Object<'py>,
) -> PyResult<Bound<'py, PyUntypedArray>> {
    let py = object.py();
    let numpy = py.import("numpy")?;
    if object.is_instance_of::<PyUntypedArray>() {
        refuse_masked(name, object)?;
    }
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
        array => Ok(array?.cast_into()?),
    }
}

/// `asarray` would drop the mask, and play the values under it.
fn refuse_masked(name: &str, array: &Object) -> PyResult<()> {
    let (numpy, masked) = (array.py().import("numpy")?, array.py().import("numpy.ma")?);
    if !masked.call_method1("is_masked", (array,))?.is_truthy()? {
        return Ok(());
    }
    let first = numpy.call_method1("argwhere", (array.getattr("mask")?,))?.get_item(0)?;
    let place = subscript(name, &first.call_method0("tolist")?.extract::<Vec<usize>>()?);
    Err(PyValueError::new_err(format!("{place} is masked, but must be a number")))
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
        let (place, first) = (subscript(name, path), subscript(name, &vec![0; path.len()]));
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

pub(super) fn subscript(name: &str, indices: &[usize]) -> String {
    if indices.is_empty() { name.into() } else { format!("{name}[{}]", indices.iter().join(", ")) }
}
