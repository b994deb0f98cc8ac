//! Refusing a call that would not fit in memory.

use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

/// Asking takes a fraction of a millisecond, which only a call of this size does not notice.
const UNASKED_BYTES: usize = 1 << 26;

/// Fails unless `bytes` more fit in memory.
///
/// An allocation alone would not tell: Linux promises memory that it does not have, and kills the
/// process that comes to use it.
pub(super) fn afford(py: Python, name: &str, bytes: usize) -> PyResult<()> {
    if bytes < UNASKED_BYTES {
        return Ok(());
    }
    let free: f64 = py.import("tilefall._memory")?.call_method0("free_bytes")?.extract()?;
    if bytes as f64 <= free {
        return Ok(());
    }
    let [need, free] = [bytes as f64, free].map(|bytes| bytes / 1e9);
    Err(PyMemoryError::new_err(format!(
        "{name} is too large: the call needs at least {need:.2} GB of memory, \
         and {free:.2} GB is free"
    )))
}
