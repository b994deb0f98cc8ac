//! A lock for Python threads, which a forked child never waits on in vain.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError, TryLockError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;

use super::process::{detach, forks};

pub(super) struct Lock<T> {
    value: Mutex<T>,
    /// What [`forks`] said when it was last taken.
    taken_at: AtomicUsize,
}

impl<T> Lock<T> {
    pub fn new(value: T) -> Self {
        Self { value: Mutex::new(value), taken_at: forks().into() }
    }

    pub fn with<R>(&self, py: Python, work: impl FnOnce(&mut T) -> R) -> PyResult<R> {
        let mut value = match self.value.try_lock() {
            Ok(value) => value,
            Err(TryLockError::Poisoned(error)) => error.into_inner(),
            Err(TryLockError::WouldBlock) if self.holder_is_gone(py) => {
                return Err(PyRuntimeError::new_err(
                    "another thread was using this environment when the process forked, \
                     so its games are half played here: make a new one",
                ));
            }
            Err(_) => self.value.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner),
        };
        self.taken_at.store(forks(), Relaxed);
        Ok(work(&mut value))
    }

    fn holder_is_gone(&self, py: Python) -> bool {
        let is_stale = || self.taken_at.load(Relaxed) != forks();
        // Without a GIL, a thread of this process may have taken it and not yet said so.
        is_stale() && {
            detach(py, || std::thread::sleep(Duration::from_millis(50)));
            is_stale()
        }
    }
}
