//! Gymnasium's `info` dicts.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use super::output::Output;
use super::scalars::Object;

/// The name of an entry, and that of the flags which say in which slots it is real.
pub(super) type Key<'a, 'py> = [&'a Bound<'py, PyString>; 2];

macro_rules! key {
    ($py:expr, $name:literal) => {
        [pyo3::intern!($py, $name), pyo3::intern!($py, concat!("_", $name))]
    };
}

pub(super) use key;

/// An info being filled.
pub(super) struct Info<'a, 'py> {
    pub dict: Bound<'py, PyDict>,
    /// The slots that it speaks of. A single game's info has no such flags.
    real: Option<&'a [bool]>,
}

impl<'a, 'py> Info<'a, 'py> {
    /// Copying a dict that has the keys is quicker than growing one.
    pub fn like(keys: &Bound<'py, PyDict>, real: Option<&'a [bool]>) -> PyResult<Self> {
        Ok(Self { dict: keys.copy()?, real })
    }

    /// The same dict, for entries that are real in other slots.
    pub fn only<'b>(&self, real: &'b [bool]) -> Info<'b, 'py> {
        Info { dict: self.dict.clone(), real: Some(real) }
    }

    #[inline]
    pub fn set(&self, [name, flags]: Key<'_, 'py>, value: Object<'py>) -> PyResult<()> {
        self.dict.set_item(name, value)?;
        let Some(real) = self.real else { return Ok(()) };
        self.dict.set_item(flags, Output::list(self.dict.py(), real)?)
    }
}
