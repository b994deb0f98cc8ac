//! Refusing a call that would not fit in memory.

use pyo3::prelude::*;

/// Asking takes a fraction of a millisecond, which only a call of this size does not notice.
const UNASKED_BYTES: usize = 1 << 26;

/// Fails unless the `bytes` that the argument `name` asks for fit in memory.
pub(super) fn afford(py: Python, name: &str, bytes: usize) -> PyResult<()> {
    if bytes >= UNASKED_BYTES {
        py.import("tilefall._memory")?.call_method1("require", (name, bytes))?;
    }
    Ok(())
}
