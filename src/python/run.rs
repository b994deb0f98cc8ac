//! Running the engine: the GIL, Ctrl-C and errors.

use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError};
use pyo3::prelude::*;

use super::process::{attach, detach};
use crate::{Engine, Error};

/// A call that is sure to be shorter keeps the GIL: taking it back could cost milliseconds.
const SHORT_NANOS: usize = 10_000;
const SIGNAL_INTERVAL: Duration = Duration::from_millis(30);

pyo3::import_exception!(tilefall._support.errors, ArgumentError);

/// The `ValueError` for an argument, or for its element at `index`.
pub(super) fn refusal(name: &'static str, index: Vec<usize>, value: &str, allowed: &str) -> PyErr {
    ArgumentError::new_err((name, format!("is {value}, but must be {allowed}"), index))
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid { name, index, value, allowed } => {
                refusal(name, Vec::from_iter(index), &value, &allowed)
            }
            Error::OutOfMemory => PyMemoryError::new_err(error.to_string()),
            Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        }
    }
}

/// Runs `work`, which may take `nanos`. If that is long, other Python threads run meanwhile.
pub(super) fn run_to_end<T: Send>(py: Python, nanos: usize, work: impl FnOnce() -> T + Send) -> T {
    if nanos < SHORT_NANOS { work() } else { detach(py, work) }
}

/// Like [`run_to_end`], but a signal handler that raises stops the work.
pub(super) fn run<T: Send>(
    py: Python,
    engine: Engine,
    nanos: usize,
    work: impl FnOnce(&Engine) -> crate::Result<T> + Send,
) -> PyResult<crate::Result<T>> {
    if nanos < SHORT_NANOS {
        return Ok(work(&engine));
    }
    let caller = thread::current().id();
    let checked = Mutex::new(Instant::now());
    let raised = OnceLock::new();
    let stop = || {
        if thread::current().id() == caller
            && raised.get().is_none()
            && let Ok(mut checked) = checked.lock()
            && checked.elapsed() > SIGNAL_INTERVAL
        {
            if let Some(Err(error)) = attach(|py| py.check_signals()) {
                _ = raised.set(error);
            }
            *checked = Instant::now();
        }
        raised.get().is_some()
    };
    let outcome = detach(py, || work(&engine.stop_when(&stop)));
    raised.into_inner().map_or(Ok(outcome), Err)
}
