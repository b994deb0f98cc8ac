//! Arguments that are single values.

use std::ops::RangeInclusive;

use numpy::PyUntypedArray;
use pyo3::exceptions::{
    PyArithmeticError, PyAttributeError, PyOverflowError, PyTypeError, PyValueError, PyWarning,
};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt};

use crate::{Engine, Error, Merges};

pub(super) type Object<'py> = Bound<'py, PyAny>;

/// An integer option. A range that ends at `usize::MAX` has no upper limit.
pub(super) fn integer(
    name: &'static str,
    value: &Object,
    range: RangeInclusive<usize>,
) -> PyResult<usize> {
    let number = match value.extract::<usize>() {
        Ok(number) if !value.is_instance_of::<PyBool>() && !is_masked(value)? => Some(number),
        Err(error) if error.is_instance_of::<PyOverflowError>(value.py()) => {
            value.gt(0)?.then_some(usize::MAX)
        }
        Err(error) if !blames_value(value.py(), &error) => return Err(error),
        _ => return Err(wrong_type(name, value, "an integer")),
    };
    number.filter(|number| range.contains(number)).ok_or_else(|| {
        let allowed = match range.into_inner() {
            (low, usize::MAX) => format!("at least {low}"),
            (low, high) => format!("from {low} to {high}"),
        };
        Error::invalid(name, shown(value), allowed).into()
    })
}

pub(super) fn float(name: &'static str, value: &Object) -> PyResult<f64> {
    if let Ok(float) = value.cast_exact::<PyFloat>() {
        return Ok(float.value());
    }
    let py = value.py();
    let real = value.is_instance(&py.import("numbers")?.getattr("Real")?)?;
    if !real || value.is_instance_of::<PyBool>() {
        return Err(wrong_type(name, value, "a number"));
    }
    value.extract().map_err(|error| match blames_value(py, &error) {
        true => Error::invalid(name, shown(value), "a float").into(),
        false => error,
    })
}

pub(super) fn flag(name: &str, value: &Object) -> PyResult<bool> {
    value.extract().map_err(|_| wrong_type(name, value, "True or False"))
}

/// The merges for a `chain_merges` option.
pub(super) fn merges(chained: &Object) -> PyResult<Merges> {
    Ok(if flag("chain_merges", chained)? { Merges::Chained } else { Merges::Once })
}

/// Whether this is an array of `numpy.ma` with a value masked.
pub(super) fn is_masked(object: &Object) -> PyResult<bool> {
    if object.is_exact_instance_of::<PyUntypedArray>() || !object.is_instance_of::<PyUntypedArray>()
    {
        return Ok(false);
    }
    object.py().import("numpy.ma")?.call_method1("is_masked", (object,))?.is_truthy()
}

/// Whether a failed conversion speaks of its value. Ctrl-C or a timeout can end one too.
pub(super) fn blames_value(py: Python, error: &PyErr) -> bool {
    error.is_instance_of::<PyTypeError>(py)
        || error.is_instance_of::<PyValueError>(py)
        || error.is_instance_of::<PyArithmeticError>(py)
        || error.is_instance_of::<PyAttributeError>(py)
        || error.is_instance_of::<PyWarning>(py)
}

pub(super) fn wrong_type(name: &str, value: &Object, allowed: &str) -> PyErr {
    PyTypeError::new_err(format!("{name} is {}, but must be {allowed}", shown(value)))
}

/// A value as an error message shows it: short, and NumPy scalars like Python's.
pub(super) fn shown(value: &Object) -> String {
    let text = || {
        let py = value.py();
        let number = value.is_instance(&py.import("numbers")?.getattr("Number")?)?;
        if number && !value.is_instance_of::<PyInt>() {
            return value.str()?.extract::<String>();
        }
        let plain = value.is_instance(&py.import("numpy")?.getattr("generic")?)?;
        let value = if plain { value.call_method0("item")? } else { value.clone() };
        py.import("reprlib")?.call_method1("repr", (value,))?.extract()
    };
    text().unwrap_or_else(|_: PyErr| "a value that cannot be shown".into())
}

/// The engine for a `threads` option.
pub(super) fn engine(threads: Option<&Object>) -> PyResult<Engine<'static>> {
    let threads = threads.map_or(Ok(0), |threads| integer("threads", threads, 1..=usize::MAX))?;
    Ok(Engine::default().threads(threads))
}
