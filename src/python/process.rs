//! Threads in a call when the process exits or forks.
//!
//! Once Python begins to shut down, it kills any other thread that asks for the GIL. Rust cannot be
//! unwound that way, and the process crashes. PyO3 guards against that, but not under NumPy, and
//! not in a wheel that brings an unwinder of its own, as those linked by Zig do. So the exit waits
//! for every call that holds or wants the GIL, and the others never ask for it again.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

/// How long the exit waits for a call.
const PATIENCE: Duration = Duration::from_secs(2);

/// The calls under way that hold the GIL, or are about to ask for it.
static BUSY: AtomicIsize = AtomicIsize::new(0);
static EXITING: AtomicBool = AtomicBool::new(false);
static EXITING_THREAD: OnceLock<ThreadId> = OnceLock::new();
static FORKS: AtomicUsize = AtomicUsize::new(0);

/// A call under way. Every function that Python can call holds just one from first to last, most of
/// them in their `Call`.
pub(super) struct Busy;

impl Busy {
    pub fn enter(py: Python) -> Self {
        BUSY.fetch_add(1, SeqCst);
        if must_wait() {
            detach(py, || ());
        }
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
    BUSY.fetch_sub(1, SeqCst);
    py.detach(|| {
        let outcome = work();
        become_busy();
        outcome
    })
}

/// Runs Python code from within [`detach`], unless Python has shut down.
pub(super) fn attach<T>(work: impl FnOnce(Python) -> T) -> Option<T> {
    become_busy();
    let _busy = Busy;
    Python::try_attach(work)
}

fn become_busy() {
    BUSY.fetch_add(1, SeqCst);
    if must_wait() {
        BUSY.fetch_sub(1, SeqCst);
        thread::sleep(2 * PATIENCE);
        // If Python still runs by now, a program only called its exit handlers early.
        while Python::try_attach(|_| EXITING.store(false, SeqCst)).is_none() {
            thread::park();
        }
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
