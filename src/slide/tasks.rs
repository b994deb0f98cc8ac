//! Sharing a batch, and what goes with each board, out among threads.

use fearless_simd::Simd;

use crate::boards::{Boards, Shape};
use crate::engine::Engine;
use crate::error::{Error, Result, all_at_most};
use crate::lanes::{Bytes, Lanes, MAX_WIDTH, Size};
use crate::random::Rng;

impl Engine<'_> {
    /// How many boards make a task: some microseconds of work, in whole vectors.
    pub(super) fn task_size(&self, shape: Shape) -> usize {
        self.task(((1 << 16) / shape.cells()).max(1).next_multiple_of(MAX_WIDTH))
    }

    /// Calls `work` with each task's first board number, its cells and its part of the output.
    pub(super) fn each_task<Out>(
        &self,
        boards: Boards,
        outs: impl ExactSizeIterator<Item = Out> + Send,
        work: impl Fn(usize, &[u8], Out) -> Result<()> + Sync,
    ) -> Result<()> {
        let size = self.task_size(boards.shape());
        let tasks = boards.chunks(size).zip(outs);
        self.each(boards.cells().len() / 4, tasks, |task, (cells, out)| {
            let first = task * size;
            work(first, cells, out).map_err(|error| error.at(first * boards.shape().cells()))
        })
    }
}

/// A direction for each board, or one for all.
#[derive(Clone, Copy)]
pub(super) struct Directions<'a>(&'a [u8]);

impl<'a> Directions<'a> {
    pub fn new(directions: &'a [u8], count: usize) -> Result<Self> {
        if directions.len() != 1 && directions.len() != count {
            let allowed = format!("1 or {count}");
            return Err(Error::invalid("the number of directions", directions.len(), allowed));
        }
        all_at_most("direction", directions, 3).map(|()| Self(directions))
    }

    pub fn starting_at(self, first: usize) -> &'a [u8] {
        if self.0.len() == 1 { self.0 } else { &self.0[first..] }
    }

    #[inline(always)]
    pub fn in_lanes<S: Simd>(self, lanes: &Lanes<S, impl Size>, first: usize) -> Bytes<S> {
        match self.starting_at(first) {
            &[direction] => lanes.splat(direction),
            each => lanes.vector(&each[..each.len().min(lanes.width())]),
        }
    }
}

/// Where the boards of a call get their random streams.
#[derive(Clone, Copy, Debug)]
pub enum BoardSeeds<'a> {
    /// Board `i` gets [`Rng::for_slot`]`(seed, i)`.
    One(u64),
    /// Each board gets the stream that it would get alone, with its entry as the one seed.
    Each(&'a [u64]),
}

impl BoardSeeds<'_> {
    pub(super) fn check(self, count: usize) -> Result<Self> {
        match self {
            Self::Each(seeds) if seeds.len() != count => {
                Err(Error::invalid("the number of seeds", seeds.len(), count))
            }
            _ => Ok(self),
        }
    }

    pub(crate) fn stream(self, board: usize) -> Rng {
        match self {
            Self::One(seed) => Rng::for_slot(seed, board),
            Self::Each(seeds) => Rng::for_slot(seeds[board], 0),
        }
    }

    /// The streams of `width` boards from `first` on, as far as there are any.
    #[inline(always)]
    pub(super) fn streams(self, first: usize, width: usize) -> [Rng; MAX_WIDTH] {
        let mut rngs = [Rng(0); MAX_WIDTH];
        let lanes = rngs[..width].iter_mut();
        match self {
            Self::One(seed) => {
                lanes.zip(first..).for_each(|(rng, i)| *rng = Rng::for_slot(seed, i))
            }
            Self::Each(seeds) => {
                lanes.zip(&seeds[first..]).for_each(|(rng, &seed)| *rng = Rng::for_slot(seed, 0));
            }
        }
        rngs
    }
}
