//! A batch of any game, shared by Python's threads.

use pyo3::prelude::*;

use super::lock::Lock;
use super::options::{FromPython, StartOptions};
use super::run::run_to_end;
use crate::Engine;
use crate::games::{Batch, Observation, Opponent, Report, Seats, Seeds, Start, Step};
use crate::memory::zeros;

/// Python's own failure, or else the engine's answer, whose error a caller may have to explain.
type Outcome<T> = PyResult<crate::Result<T>>;

/// A [`Batch`] of any game. Each method is one turn at its lock.
pub(super) trait AnyBatch: Send + Sync {
    fn reset(
        &self,
        py: Python,
        start: Start<()>,
        options: StartOptions,
        seats: Seats,
    ) -> Outcome<Report>;
    fn step(
        &self,
        py: Python,
        actions: &[u8],
        opponent: Option<Opponent>,
        step: &mut Step,
    ) -> Outcome<()>;
    /// What an opponent needs to choose: its observations and its masks.
    fn other_side(&self, py: Python) -> Outcome<(Observation, Vec<i8>)>;
    fn random_actions(&self, py: Python) -> Outcome<Vec<u8>>;
    fn observe(&self, py: Python, seats: Seats) -> Outcome<Observation>;
    fn masks(&self, py: Python, seats: Seats) -> Outcome<Vec<i8>>;
    fn scores(&self, py: Python, seats: Seats) -> Outcome<Vec<i64>>;
    fn save(&self, py: Python) -> Outcome<Vec<u8>>;
    fn restore(&self, py: Python, state: &[u8], seeds: Seeds) -> Outcome<()>;
}

pub(super) struct Shared<G: FromPython> {
    pub game: G,
    pub engine: Engine<'static>,
    /// No Python code may run under this lock: a signal handler that saves the games would wait for
    /// it for ever. Making an object may run the garbage collector, so only Rust's types come out.
    pub batch: Lock<Batch<G>>,
}

impl<G: FromPython> Shared<G> {
    /// Takes the lock, and if the batch is large lets go of the GIL.
    fn run<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut Batch<G>) -> T + Send,
    ) -> PyResult<T> {
        self.batch.with(py, |batch| {
            let nanos = batch.slots() * batch.layout().shape.cells();
            run_to_end(py, nanos, || work(batch))
        })
    }
}

impl<G: FromPython> AnyBatch for Shared<G> {
    fn reset(
        &self,
        py: Python,
        Start { seeds, mask, boards, .. }: Start<()>,
        options: StartOptions,
        seats: Seats,
    ) -> Outcome<Report> {
        let openings = self.game.openings(options)?;
        let start = Start { seeds, mask, boards, openings: openings.as_deref() };
        self.run(py, |batch| {
            batch.reset(&self.engine, start)?;
            let rows = batch.games() * seats.among(G::SEATS).len();
            Ok(Report {
                observation: batch.observe(&self.engine, seats)?,
                masks: batch.masks(&self.engine, seats)?,
                scores: batch.scores(seats)?,
                illegal: zeros(rows)?,
                notes: zeros(rows * batch.layout().notes())?,
            })
        })
    }

    fn step(
        &self,
        py: Python,
        actions: &[u8],
        opponent: Option<Opponent>,
        step: &mut Step,
    ) -> Outcome<()> {
        self.run(py, |batch| match opponent {
            Some(opponent) => batch.step_against(&self.engine, actions, opponent, step),
            None => batch.step(&self.engine, actions, step),
        })
    }

    fn other_side(&self, py: Python) -> Outcome<(Observation, Vec<i8>)> {
        self.batch.with(py, |batch| {
            batch.check_started()?;
            let seen = batch.observe(&self.engine, Seats::Second)?;
            Ok((seen, batch.masks(&self.engine, Seats::Second)?))
        })
    }

    fn random_actions(&self, py: Python) -> Outcome<Vec<u8>> {
        self.batch.with(py, |batch| batch.random_actions(&self.engine))
    }

    fn observe(&self, py: Python, seats: Seats) -> Outcome<Observation> {
        self.batch.with(py, |batch| batch.observe(&self.engine, seats))
    }

    fn masks(&self, py: Python, seats: Seats) -> Outcome<Vec<i8>> {
        self.batch.with(py, |batch| batch.masks(&self.engine, seats))
    }

    fn scores(&self, py: Python, seats: Seats) -> Outcome<Vec<i64>> {
        self.batch.with(py, |batch| batch.scores(seats))
    }

    fn save(&self, py: Python) -> Outcome<Vec<u8>> {
        self.batch.with(py, |batch| batch.save())
    }

    fn restore(&self, py: Python, state: &[u8], seeds: Seeds) -> Outcome<()> {
        self.batch.with(py, |batch| batch.restore(state, seeds))
    }
}
