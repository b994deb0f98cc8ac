//! Refusing a call that would not fit in memory.

use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

/// Fails unless `bytes` more fit in memory.
///
/// An allocation alone would not tell: the system promises memory that it does not have, and kills
/// the process that comes to use it.
pub(super) fn afford(name: &str, bytes: usize) -> PyResult<()> {
    if bytes < 1 << 28 {
        return Ok(());
    }
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    let free = (system.available_memory() + system.free_swap()).min(limit);
    if free == 0 || bytes as u64 <= free {
        return Ok(());
    }
    let [need, free] = [bytes as u64, free].map(|bytes| bytes as f64 / 1e9);
    Err(PyMemoryError::new_err(format!(
        "{name} is too large: the call needs at least {need:.1} GB of memory, \
         and {free:.1} GB is free"
    )))
}
