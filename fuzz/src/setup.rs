//! How a call is run: on which backend, in what tasks and threads, and whether it is interrupted.

use std::fmt::Debug;
use std::sync::LazyLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use arbitrary::Arbitrary;
use tilefall::{Backend, Engine, Error, Result};

use super::recipes::Size;

static BACKENDS: LazyLock<Vec<Backend>> = LazyLock::new(Backend::available);

/// A refusal: the argument at fault, and the first wrong element in it.
pub type Fault = (&'static str, Option<usize>);

#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Setup {
    backend: u8,
    /// The most items in a task.
    task: Option<Size>,
    /// From 240 up there are several threads, and just below that the engine decides.
    threads: u8,
    /// From 224 up, the call is made again and told to stop after a few polls.
    patience: u8,
    /// The items that the call shares out among its tasks, if known.
    #[arbitrary(default)]
    items: usize,
}

impl Setup {
    /// For a call on so many items, which must poll before each task.
    pub fn over(self, items: usize) -> Self {
        Self { items, ..self }
    }

    /// Calls `check` with an engine: under the fuzzer for one backend, and in a test for each.
    pub fn each_engine(self, mut check: impl FnMut(Engine<'static>)) {
        struct Blame(&'static str);
        impl Drop for Blame {
            fn drop(&mut self) {
                if std::thread::panicking() {
                    eprintln!("That was on the {} backend.", self.0);
                }
            }
        }

        let chosen = usize::from(self.backend) % BACKENDS.len();
        let engine =
            Engine::default().threads(self.threads()).task_limit(self.task.map_or(0, Size::get));
        for &backend in if cfg!(fuzzing) { &BACKENDS[chosen..=chosen] } else { &BACKENDS } {
            let _blame = Blame(backend.name());
            check(engine.backend(backend));
        }
    }

    /// Makes a call, which must fail with just this `fault` or else give `judge` its answer.
    pub fn check<T: Debug + PartialEq>(
        self,
        fault: Option<Fault>,
        call: impl Fn(&Engine) -> Result<T>,
        judge: impl Fn(T),
    ) {
        self.each_engine(|engine| {
            let polls = AtomicUsize::new(0);
            let answer = call(&engine.stop_when(&|| self.rendezvous(&polls)));
            let tasks = self.items.div_ceil(self.task.map_or(usize::MAX, Size::get));
            assert!(answer.is_err() || polls.into_inner() >= tasks, "a task began with no poll");
            if let Some(patience) = self.patience.checked_sub(224) {
                self.interrupt(engine, patience.into(), &call, &answer);
            }
            expect(fault, answer).map(&judge);
        });
    }

    /// With 0, the engine decides.
    fn threads(self) -> usize {
        match self.threads {
            ..232 => 1,
            232..240 => 0,
            n => 2 + usize::from(n % 2),
        }
    }

    /// Counts a poll, and holds each thread at its first task until all have one. Small tasks would
    /// else be done before a second thread has started.
    fn rendezvous(self, polls: &AtomicUsize) -> bool {
        if polls.fetch_add(1, SeqCst) + 1 < self.threads() {
            let deadline = Instant::now() + Duration::from_micros(200);
            while polls.load(SeqCst) < self.threads() && Instant::now() < deadline {
                std::thread::yield_now();
            }
        }
        false
    }

    fn interrupt<T: Debug + PartialEq>(
        self,
        engine: Engine,
        patience: usize,
        call: impl Fn(&Engine) -> Result<T>,
        answer: &Result<T>,
    ) {
        let polls = AtomicUsize::new(0);
        let stop = || polls.fetch_add(1, SeqCst) >= patience;
        let stopped = call(&engine.stop_when(&stop));
        let (told, obeyed) = (polls.load(SeqCst) > patience, stopped == Err(Error::Interrupted));
        // Among threads, the word may come when all work is done.
        assert!(obeyed == told || (told && self.threads() != 1), "told to stop: {told}");
        assert!(obeyed || stopped == *answer, "a call that could be stopped gave {stopped:?}");
    }
}

/// The answer, if there should be one. Panics unless the engine refuses just what it should.
#[track_caller]
pub fn expect<T>(fault: Option<Fault>, answer: Result<T>) -> Option<T> {
    match (answer, fault) {
        (Ok(answer), None) => Some(answer),
        (Err(Error::Invalid { name, index, value, allowed }), Some(fault))
            if (name, index) == fault =>
        {
            let numbers = allowed.strip_prefix("from ").and_then(|range| range.split_once(" to "));
            if let Some((low, high)) = numbers
                && let [Ok(low), Ok(value), Ok(high)] = [low, &value, high].map(str::parse::<f64>)
            {
                assert!(!(low..=high).contains(&value), "{name} is {value}, which is {allowed}");
            }
            None
        }
        (Ok(_), _) => panic!("the engine took what has the fault {fault:?}"),
        (Err(error), _) => panic!("the engine gave {error:?}, and the fault is {fault:?}"),
    }
}
