//! A first-come, first-served readers-writer lock over PyO3's borrows, which fail and never wait.
//!
//! A thread takes a [`Turn`] and then borrows. The borrow can still fail, in just the cases where
//! waiting would never end: the holder is a read that this signal handler has interrupted, did
//! not survive a fork, or is a daemon thread that the interpreter's exit has stopped.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::Duration;

use pyo3::prelude::*;

use super::process::{detach, forks};

/// How often a thread that waits looks for Ctrl-C.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(30);

/// The turns that are held or awaited, on all objects, oldest first.
static QUEUE: Mutex<Vec<Ticket>> = Mutex::new(Vec::new());
static NEXT_NUMBER: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Read,
    Write,
}

struct Ticket {
    number: u64,
    address: usize,
    access: Access,
    thread: Thread,
    /// What [`forks`] said when it was issued.
    forks: usize,
}

/// The right to borrow an object. It must outlive the borrow.
pub(super) struct Turn<'py> {
    py: Python<'py>,
    number: u64,
    address: usize,
    access: Access,
}

impl<'py> Turn<'py> {
    /// Waits for the earlier turns that conflict with this one. Ctrl-C ends the wait.
    pub fn wait<T>(object: &Bound<'py, T>, access: Access) -> PyResult<Self> {
        let py = object.py();
        let turn = Self::join_queue(py, object.as_ptr().addr(), access);
        while turn.is_blocked() && !is_finalizing(py)? {
            detach(py, || thread::park_timeout(SIGNAL_INTERVAL));
            py.check_signals()?;
        }
        Ok(turn)
    }

    /// How many turns on an object are held or awaited.
    pub fn count<T>(object: &Bound<T>) -> usize {
        let address = object.as_ptr().addr();
        queue(object.py()).iter().filter(|ticket| ticket.address == address).count()
    }

    fn join_queue(py: Python<'py>, address: usize, access: Access) -> Self {
        let number = NEXT_NUMBER.fetch_add(1, Relaxed);
        let thread = thread::current();
        let mut queue = queue(py);
        // A signal handler goes ahead of the call that it has interrupted, which waits for it.
        let interrupted = queue
            .iter()
            .position(|ticket| ticket.address == address && ticket.thread.id() == thread.id());
        let place = interrupted.unwrap_or(queue.len());
        queue.insert(place, Ticket { number, address, access, thread, forks: forks() });
        Self { py, number, address, access }
    }

    fn is_blocked(&self) -> bool {
        queue(self.py)
            .iter()
            .take_while(|ticket| ticket.number != self.number)
            .any(|ticket| self.conflicts_with(ticket))
    }

    fn conflicts_with(&self, ticket: &Ticket) -> bool {
        let either_writes = self.access == Access::Write || ticket.access == Access::Write;
        ticket.address == self.address && either_writes
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut queue = queue(self.py);
        queue.retain(|ticket| ticket.number != self.number);
        for ticket in queue.iter().filter(|ticket| self.conflicts_with(ticket)) {
            ticket.thread.unpark();
        }
    }
}

/// Locks the queue, less any tickets from before a fork.
///
/// Python forks only while its other threads are detached, so a child never finds it locked.
fn queue(_attached: Python) -> MutexGuard<'static, Vec<Ticket>> {
    let mut queue = QUEUE.lock().unwrap_or_else(PoisonError::into_inner);
    queue.retain(|ticket| ticket.forks == forks());
    queue
}

fn is_finalizing(py: Python) -> PyResult<bool> {
    py.import("sys")?.call_method0("is_finalizing")?.extract()
}
