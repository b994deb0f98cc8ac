//! A learned value for 2048: an n-tuple network.

mod reader;
mod tables;
mod train;

use itertools::{Itertools, izip};

use super::Value;
use crate::backend::dispatch;
use crate::boards::{Boards, Shape};
use crate::engine::{Engine, Poller};
use crate::error::{Error, Result, all_at_most, within};
use crate::memory::zeros;
use crate::slide::{MAX_EXPONENT, check};
use reader::Reader;
pub use tables::Weight;
use tables::{Step, Tables, value};
pub use train::{Outcome, TrainSettings, Training};

/// How many boards before its turn a board's weights are fetched.
const AHEAD: usize = 4;
/// The boards that are read at a time.
const RUN: usize = 128;
/// The reads in a task.
const TASK: usize = 1 << 16;
const MAX_TUPLES: usize = 1024;
/// Far above any score, and far below where an `f32` overflows.
const MAX_VALUE: f64 = 1e18;

/// A network that rates the afterstates of 2048 by the score that is yet to come.
///
/// Each tuple of cells has a table, with a weight for all that those cells can hold. A board's
/// value is an initial value plus the weights that it reads, in all its
/// [symmetries](Engine::symmetries).
///
/// ```
/// use tilefall::{Boards, Engine, Expectimax, NTuple, Shape, Training};
///
/// let (engine, shape) = (Engine::default(), Shape::new(3, 3)?);
/// let mut net = NTuple::new(shape, &[vec![0, 1, 2], vec![0, 1, 3, 4]], 0.0)?;
/// let games = net.train(&engine, &mut Training::new(shape, 7), 100_000)?;
/// assert!(games.iter().any(|game| game.score > 1000));
///
/// let board = Boards::new(&[5, 4, 3, 0, 1, 3, 0, 0, 0], shape)?;
/// let choice = engine.expectimax(board, Expectimax::default(), Some(&net))?;
/// assert!(choice.values[0][usize::from(choice.actions[0])] > 100.0);
/// # Ok::<(), tilefall::Error>(())
/// ```
pub struct NTuple {
    shape: Shape,
    reader: Reader,
    tables: Tables,
}

impl NTuple {
    /// A network to which every board is worth `initial`. Cells are numbered from 0, row by row. A
    /// tuple of `n` cells has `16^n` weights, of 12 bytes each while it learns.
    ///
    /// # Errors
    /// If a side is above 128, there are no tuples or over 1024, or one is empty, repeats a cell or
    /// leaves the board, or `initial` is beyond ±10^18. More than 2^32 weights count as too much
    /// memory.
    pub fn new(shape: Shape, tuples: &[Vec<usize>], initial: f64) -> Result<Self> {
        check_value("initial", initial)?;
        let weights = Self::size(shape, tuples)?;
        if weights as u64 > 1 << 32 {
            return Err(Error::OutOfMemory);
        }
        let tables = Tables::new(weights, initial as f32)?;
        Ok(Self { shape, tables, reader: Reader::new(shape, tuples) })
    }

    /// Checks the tuples, and counts their weights.
    pub(crate) fn size(shape: Shape, tuples: &[Vec<usize>]) -> Result<usize> {
        let cells = within("the number of cells", check(shape)?.cells(), 2..=Shape::MAX_SIDE)?;
        within("the number of tuples", tuples.len(), 1..=MAX_TUPLES)?;
        let sound = |tuple: &Vec<usize>| {
            tuple.iter().max().is_some_and(|&last| last < cells) && tuple.iter().all_unique()
        };
        if let Some((i, tuple)) = tuples.iter().find_position(|tuple| !sound(tuple)) {
            let allowed = format!("one or more different cells, from 0 to {}", cells - 1);
            return Err(Error::invalid("tuples", format_args!("{tuple:?}"), allowed).at(i));
        }
        let tables = tuples.iter().map(|tuple| 16usize.saturating_pow(tuple.len() as u32));
        Ok(tables.fold(0, usize::saturating_add))
    }

    /// The shape of its boards.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The value of each afterstate. A tile above 32768 counts as one of 32768.
    ///
    /// # Errors
    /// If the boards have another shape, or a cell is above [`MAX_EXPONENT`].
    pub fn value(&self, engine: &Engine, boards: Boards) -> Result<Vec<f64>> {
        let mut values = zeros(boards.count())?;
        self.value_into(engine, boards, &mut values)?;
        Ok(values)
    }

    pub(crate) fn value_into(
        &self,
        engine: &Engine,
        boards: Boards,
        out: &mut [f64],
    ) -> Result<()> {
        self.check(boards)?;
        let n = engine.task(TASK / self.reader.reads);
        let tasks = boards.chunks(n).zip(out.chunks_mut(n));
        engine.each(self.nanos(boards.count()), tasks, |_, (cells, out)| {
            self.rate(engine, Boards::new(cells, self.shape)?, out)
        })
    }

    /// Takes one learning step on each afterstate in turn, towards its target. `alpha` is as in
    /// [`TrainSettings`].
    ///
    /// # Errors
    /// As [`value`](Self::value), and unless there is a target for each board, of a size up to
    /// 10^18, and `alpha` is from 0 to 1. Nothing has changed then.
    pub fn update(
        &mut self,
        engine: &Engine,
        boards: Boards,
        targets: &[f64],
        alpha: Option<f64>,
    ) -> Result<()> {
        self.check_update(boards, targets, alpha)?;
        let reader = &self.reader;
        let tables = self.tables.share();
        let mut poller = Poller::new(engine);
        let mut places = vec![0; reader.room()];
        let mut step = Step::new(reader.reads, alpha);
        dispatch!(engine.backend, simd => {
            for (board, &target) in izip!(boards.chunks(1), targets) {
                poller.tick(10 * reader.reads)?;
                reader.read(simd, board, &mut places);
                tables.learn(simd, [&places[..reader.reads]; 2], target as f32, &mut step);
            }
            Ok(())
        })
    }

    pub(crate) fn check_update(
        &self,
        boards: Boards,
        targets: &[f64],
        alpha: Option<f64>,
    ) -> Result<()> {
        self.check(boards)?;
        if targets.len() != boards.count() {
            return Err(Error::invalid("the number of targets", targets.len(), boards.count()));
        }
        for (i, &target) in targets.iter().enumerate() {
            check_value("targets", target).map_err(|error| error.at(i))?;
        }
        check_alpha(alpha)
    }

    /// Every weight that has learned anything, in order. With the tuples and the initial value,
    /// this is the network.
    pub fn weights(&self) -> impl Iterator<Item = Weight> {
        self.tables.weights()
    }

    /// Replaces some weights.
    ///
    /// # Errors
    /// If one is not the network's, or learning could not have left it so. Nothing has changed then.
    pub fn set_weights(&mut self, weights: &[Weight]) -> Result<()> {
        let sound = |weight: &Weight| {
            (weight.place as usize) < self.tables.values().len()
                && (weight.value + weight.sizes).is_finite()
                && weight.errors.abs() <= weight.sizes
        };
        if let Some((i, weight)) = weights.iter().find_position(|weight| !sound(weight)) {
            return Err(
                Error::invalid("weights", format_args!("{weight:?}"), "a learned one").at(i)
            );
        }
        weights.iter().for_each(|&weight| self.tables.set(weight));
        Ok(())
    }

    /// A rough cost of rating `count` boards.
    pub(crate) fn nanos(&self, count: usize) -> usize {
        count.saturating_mul(3 * self.reader.reads)
    }

    /// A rough cost of learning from `count` boards.
    pub(crate) fn learning_nanos(&self, count: usize) -> usize {
        self.nanos(count).saturating_mul(4)
    }

    fn check(&self, boards: Boards) -> Result<()> {
        self.check_shape(boards.shape())?;
        all_at_most("boards", boards.cells(), MAX_EXPONENT)
    }

    pub(crate) fn check_shape(&self, shape: Shape) -> Result<()> {
        if shape == self.shape {
            return Ok(());
        }
        let [given, own] = [shape, self.shape].map(|it| format!("{}x{}", it.rows(), it.columns()));
        Err(Error::invalid("the size of the boards", given, format!("the network's {own}")))
    }
}

fn check_value(name: &'static str, value: f64) -> Result<()> {
    if value.abs() <= MAX_VALUE {
        return Ok(());
    }
    Err(Error::invalid(name, format_args!("{value:?}"), "from -1e18 to 1e18"))
}

fn check_alpha(alpha: Option<f64>) -> Result<()> {
    if let Some(alpha) = alpha {
        within("alpha", alpha, 0.0..=1.0)?;
    }
    Ok(())
}

impl Value for NTuple {
    fn rate(&self, engine: &Engine, boards: Boards, values: &mut [f64]) -> Result<()> {
        self.check_shape(boards.shape())?;
        let (reader, table) = (&self.reader, self.tables.values());
        let mut places = zeros(RUN.min(values.len()) * reader.room())?;
        dispatch!(engine.backend, simd => {
            for (boards, values) in izip!(boards.chunks(RUN), values.chunks_mut(RUN)) {
                reader.read(simd, boards, &mut places);
                let last = values.len() - 1;
                let of = |i: usize| &places[i.min(last) * reader.room()..][..reader.reads];
                for (i, out) in values.iter_mut().enumerate() {
                    let sum = value(simd, table, [of(i), of(i + AHEAD)], |&value| value);
                    *out = f64::from(self.tables.initial + sum);
                }
            }
        });
        Ok(())
    }
}
