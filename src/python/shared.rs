//! A batch of any game, shared by Python's threads.

use pyo3::prelude::*;

use super::lock::Lock;
use super::options::{FromPython, StartOptions};
use super::run::run_to_end;
use crate::Engine;
use crate::games::{Batch, Game2048, Puyo, Report, Seats, Start, Versus};
use crate::memory::zeros;

pub(super) enum AnyGame {
    Twenty48(Shared<Game2048>),
    Puyo(Shared<Puyo>),
    Versus(Shared<Versus>),
}

/// Evaluates `$body` with `$shared` bound to what an [`AnyGame`] holds.
macro_rules! with_game {
    ($any:expr, $shared:ident => $body:expr) => {
        match &$any {
            AnyGame::Twenty48($shared) => $body,
            AnyGame::Puyo($shared) => $body,
            AnyGame::Versus($shared) => $body,
        }
    };
}

pub(super) use with_game;

pub(super) struct Shared<G: FromPython> {
    pub game: G,
    /// No Python code may run under this lock: a signal handler that saves the games would wait for
    /// it for ever. Making an object may run the garbage collector, so only Rust's types come out.
    pub batch: Lock<Batch<G>>,
}

impl<G: FromPython> Shared<G> {
    /// Takes the lock, and if the batch is large lets go of the GIL.
    pub fn run<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut Batch<G>) -> T + Send,
    ) -> PyResult<T> {
        self.batch.with(py, |batch| {
            let nanos = batch.slots() * batch.layout().shape.cells();
            run_to_end(py, nanos, || work(batch))
        })
    }

    /// Fails as Python does, or else gives the engine's answer, whose error a caller may explain.
    pub fn reset(
        &self,
        py: Python,
        engine: &Engine,
        Start { seeds, mask, boards, .. }: Start<()>,
        options: StartOptions,
        seats: Seats,
    ) -> PyResult<crate::Result<Report>> {
        let openings = self.game.openings(options)?;
        let start = Start { seeds, mask, boards, openings: openings.as_deref() };
        self.run(py, |batch| {
            batch.reset(engine, start)?;
            let rows = batch.games() * seats.among(G::SEATS).len();
            Ok(Report {
                observation: batch.observe(engine, seats)?,
                masks: batch.masks(engine, seats)?,
                scores: batch.scores(seats)?,
                illegal: zeros(rows)?,
                notes: zeros(rows * batch.layout().notes())?,
            })
        })
    }
}
