//! Threads in a call when the process exits or forks.
//!
//! Once Python begins to shut down, it kills any other thread that asks for the GIL. Rust cannot be
//! unwound that way, so if the thread asks from inside NumPy, under one of our calls, the process
//! aborts. Where PyO3 asks, it only hangs the thread, which is safe. So the exit waits until every
//! other thread is either out of our calls or has let go of the GIL through PyO3.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

/// How long the exit waits for a call.
const PATIENCE: Duration = Duration::from_secs(2);

/// The calls under way that may run Python code.
static BUSY: AtomicIsize = AtomicIsize::new(0);
static EXITING: AtomicBool = AtomicBool::new(false);
static EXITING_THREAD: OnceLock<ThreadId> = OnceLock::new();
static FORKS: AtomicUsize = AtomicUsize::new(0);

/// A call under way. Every function that Python can call holds one from first to last.
pub(super) struct Busy;

impl Busy {
    pub fn enter(py: Python) -> Self {
        become_busy(py);
        Self
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        BUSY.fetch_sub(1, SeqCst);
    }
}

/// Lets other threads run, or the process exit, during `work`.
pub(super) fn detach<T: Send>(py: Python, work: impl FnOnce() -> T + Send) -> T {
    idle(py, || py.detach(work))
}

/// Lets the process exit during `work`, which must run no Python code.
pub(super) fn idle<T>(py: Python, work: impl FnOnce() -> T) -> T {
    BUSY.fetch_sub(1, SeqCst);
    let outcome = work();
    become_busy(py);
    outcome
}

fn become_busy(py: Python) {
    BUSY.fetch_add(1, SeqCst);
    if must_wait() {
        // Unless the exit is called off, Python never lets this thread wake.
        BUSY.fetch_sub(1, SeqCst);
        py.detach(|| thread::sleep(2 * PATIENCE));
        BUSY.fetch_add(1, SeqCst);
    }
}

fn must_wait() -> bool {
    EXITING.load(SeqCst) && EXITING_THREAD.get() != Some(&thread::current().id())
}

/// How many times this process, and those that it came from, were forked.
pub(super) fn forks() -> usize {
    FORKS.load(Relaxed)
}

/// Python drops its exit handlers after it has called them all, and just before it shuts down. Until
/// then, one of them may still need a thread that calls us.
#[pyclass(frozen)]
struct ExitHandler(AtomicBool);

#[pymethods]
impl ExitHandler {
    fn __call__(&self) {
        self.0.store(true, Relaxed);
    }
}

impl Drop for ExitHandler {
    fn drop(&mut self) {
        if !self.0.load(Relaxed) {
            return; // The handlers were only cleared.
        }
        EXITING_THREAD.get_or_init(|| thread::current().id());
        EXITING.store(true, SeqCst);
        let start = Instant::now();
        while BUSY.load(SeqCst) > 0 && start.elapsed() < PATIENCE {
            Python::try_attach(|py| py.detach(|| thread::sleep(Duration::from_millis(1))));
        }
    }
}

#[pyfunction]
fn after_fork() {
    FORKS.fetch_add(1, Relaxed);
    BUSY.store(0, SeqCst);
    EXITING.store(false, SeqCst);
}

pub(super) fn watch(py: Python) -> PyResult<()> {
    py.import("atexit")?.call_method1("register", (ExitHandler(false.into()),))?;
    if let Ok(register) = py.import("os")?.getattr("register_at_fork") {
        let handlers = [("after_in_child", wrap_pyfunction!(after_fork, py)?)];
        register.call((), Some(&handlers.into_py_dict(py)?))?;
    }
    Ok(())
}
