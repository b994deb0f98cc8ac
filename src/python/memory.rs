//! Refusing a call that would not fit in memory, and keeping freed memory at hand.

use std::hint::black_box;

use pyo3::prelude::*;

/// Asking takes a fraction of a millisecond, which only a call of this size does not notice.
const UNASKED_BYTES: usize = 1 << 26;

/// Fails unless the `bytes` that the argument `name` asks for fit in memory.
pub(super) fn afford(py: Python, name: &str, bytes: usize) -> PyResult<()> {
    if bytes >= UNASKED_BYTES {
        py.import("tilefall._support.memory")?.call_method1("require", (name, bytes))?;
    }
    Ok(())
}

/// Raises glibc's dynamic mmap threshold, by freeing one large block that is never touched.
///
/// glibc keeps twice the largest block that was ever freed, and returns the rest to the system. If
/// that block were one of our results, each call would have to fault its results in again:
/// the afterstates of 4,096 boards then take 145 µs, against 15.
pub(super) fn raise_mmap_threshold() {
    // Without `black_box` the compiler drops the allocation.
    _ = black_box(&mut Vec::<u8>::new()).try_reserve_exact(16 << 20);
}
