//! How work is run: on which instructions, on how many threads, and until when.

use std::num::NonZeroUsize;
use std::sync::{Mutex, OnceLock, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use crate::backend::Backend;
use crate::error::{Error, Result};

/// A thread takes about 40 µs to start, so by default each must have this much to do.
const NANOS_PER_THREAD: usize = 200_000;
/// The work between two polls within a task.
const POLL_NANOS: usize = 100_000;
const MAX_THREADS: usize = 1024;
const POLL_WHILE_WAITING: Duration = Duration::from_millis(10);

/// Runs the kernels. Its settings change how long an answer takes, never the answer.
///
/// Threads live for one call, so an engine holds no resources and is safe across `fork`.
#[derive(Clone, Copy, Default)]
pub struct Engine<'a> {
    pub(crate) backend: Backend,
    threads: Option<NonZeroUsize>,
    task_limit: Option<NonZeroUsize>,
    stop: Option<&'a (dyn Fn() -> bool + Sync)>,
}

impl<'a> Engine<'a> {
    /// Uses `backend` in place of [`Backend::default`].
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Uses up to `threads` threads. With 0, the default, the amount of work decides.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: NonZeroUsize::new(threads), ..self }
    }

    /// Makes calls fail with [`Error::Interrupted`] once `stop` returns true.
    ///
    /// Every working thread calls it often, the caller's included. Once true it must stay true.
    #[must_use]
    pub fn stop_when(self, stop: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { stop: Some(stop), ..self }
    }

    /// Puts at most `items` in any task, and polls after as little work, so that small inputs take
    /// the paths of large ones. With 0 there is no limit. This is for the fuzzer.
    #[doc(hidden)]
    #[must_use]
    pub fn task_limit(self, items: usize) -> Self {
        Self { task_limit: NonZeroUsize::new(items), ..self }
    }

    /// The size of a task that is best at `usual` items, or smaller under the fuzzer.
    pub(crate) fn task(&self, usual: usize) -> usize {
        self.task_limit.map_or(usual, |limit| usual.min(limit.get()))
    }

    /// For work that must not be left half done.
    pub(crate) fn unstoppable(&self) -> Self {
        Self { stop: None, ..*self }
    }

    pub(crate) fn poll(&self) -> Result<()> {
        if self.stop.is_some_and(|stop| stop()) { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Does `work` on every task, and fails as the earliest failing task does.
    ///
    /// `nanos` is a rough cost of all tasks together.
    pub(crate) fn each<Task>(
        &self,
        nanos: usize,
        tasks: impl ExactSizeIterator<Item = Task> + Send,
        work: impl Fn(usize, Task) -> Result<()> + Sync,
    ) -> Result<()> {
        self.run(nanos, tasks, || Ok(()), |(), index, task| work(index, task))
    }

    /// Like [`each`](Self::each), and every thread keeps one result of `scratch` to work in.
    pub(crate) fn run<Task, Scratch>(
        &self,
        nanos: usize,
        tasks: impl ExactSizeIterator<Item = Task> + Send,
        scratch: impl Fn() -> Result<Scratch> + Sync,
        work: impl Fn(&mut Scratch, usize, Task) -> Result<()> + Sync,
    ) -> Result<()> {
        let threads = self.threads_for(nanos).min(tasks.len());
        if threads == 0 {
            return Ok(());
        }
        if threads == 1 {
            let mut scratch = scratch()?;
            for (index, task) in tasks.enumerate() {
                self.poll()?;
                work(&mut scratch, index, task)?;
            }
            return Ok(());
        }
        let queue = Mutex::new(Some(tasks.enumerate()));
        let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let drain = || {
            let mut at = 0;
            let outcome = scratch().and_then(|mut scratch| {
                let next = || lock().as_mut()?.next();
                std::iter::from_fn(next).try_for_each(|(index, task)| {
                    at = index;
                    self.poll()?;
                    work(&mut scratch, index, task)
                })
            });
            // Earlier tasks are all under way, so dropping the rest loses no earlier failure.
            let error = outcome.err()?;
            *lock() = None;
            Some((at, error))
        };
        self.share(threads, &drain)
    }

    /// Runs `drain` here and on `threads - 1` new threads, and returns the earliest failure.
    fn share(
        &self,
        threads: usize,
        drain: &(dyn Fn() -> Option<(usize, Error)> + Sync),
    ) -> Result<()> {
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            for sender in std::iter::repeat_n(sender, threads - 1) {
                // If the system refuses a thread, the others take its share.
                _ = thread::Builder::new().spawn_scoped(scope, move || sender.send(drain()));
            }
            let mut failures = Vec::from_iter(drain());
            loop {
                match receiver.recv_timeout(POLL_WHILE_WAITING) {
                    Ok(failure) => failures.extend(failure),
                    // Python delivers Ctrl-C only to this thread, so it must keep asking.
                    Err(mpsc::RecvTimeoutError::Timeout) => _ = self.poll(),
                    Err(mpsc::RecvTimeoutError::Disconnected) => break,
                }
            }
            let earliest = failures.into_iter().min_by_key(|&(at, _)| at);
            earliest.map_or(Ok(()), |(_, error)| Err(error))
        })
    }

    /// How many threads share work of this cost, if there are tasks for all.
    pub(crate) fn threads_for(&self, nanos: usize) -> usize {
        static CORES: OnceLock<usize> = OnceLock::new();
        let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
        match (self.threads, nanos / NANOS_PER_THREAD) {
            (Some(threads), _) => threads.get().min(MAX_THREADS),
            (None, 0 | 1) => 1,
            (None, worthwhile) => worthwhile.min(*CORES.get_or_init(cores)),
        }
    }
}

/// Polls an engine once in a while from inside a long task.
pub(crate) struct Poller<'a> {
    pub engine: &'a Engine<'a>,
    nanos: usize,
    interval: usize,
}

impl<'a> Poller<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, nanos: 0, interval: engine.task(POLL_NANOS) }
    }

    /// Notes some work, by its rough cost.
    #[inline(always)]
    pub fn tick(&mut self, nanos: usize) -> Result<()> {
        self.nanos += nanos;
        if self.nanos < self.interval {
            return Ok(());
        }
        self.nanos = 0;
        self.engine.poll()
    }
}

/// Scratch space that outlives a call. It grows to one item for each thread that works at once.
pub(crate) struct Spares<T>(Mutex<Vec<T>>);

impl<T> Spares<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn take(&self) -> Option<T> {
        self.0.lock().ok()?.pop()
    }

    pub fn keep(&self, item: T) {
        if let Ok(mut items) = self.0.lock() {
            items.push(item);
        }
    }
}
