//! Slide: tiles slide to a wall and equal neighbours merge, as in 2048.
//!
//! A cell holds an exponent: 0 is empty, 1 is the tile 2, 2 is the tile 4. A batch goes through
//! [`Lanes`], a board to each byte of a vector. A few boards are quicker one by one.

mod lanes;
mod merge;
mod single;
mod size;
mod spawn;
mod transpose;

use fearless_simd::prelude::*;
use itertools::izip;

use crate::backend::{Backend, Token};
use crate::boards::{Boards, Shape};
use crate::engine::Engine;
use crate::error::{Error, Result, all_at_most, zeros};
pub(crate) use lanes::{Lanes, MAX_WIDTH, store_first};
pub(crate) use size::{FourByFour, Size, with_lanes};
pub(crate) use spawn::Odds;

/// The largest exponent that a board may hold. With it, no reward can overflow.
pub const MAX_EXPONENT: u8 = 48;
pub(crate) const MAX_SIDE: usize = 128;

/// Where the tiles go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::NoUninit)]
#[repr(u8)]
pub enum Direction {
    /// Towards row 0.
    Up,
    /// Towards the last column.
    Right,
    /// Towards the last row.
    Down,
    /// Towards column 0.
    Left,
}

impl Direction {
    /// All four, in the order of their numbers.
    pub const ALL: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];
}

/// The result of [`Engine::slide`] or [`Engine::afterstates`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Moved {
    /// The board after each move.
    pub boards: Vec<u8>,
    /// For each move, the sum of the values of the tiles made.
    pub rewards: Vec<i64>,
    /// For each move, whether the board changed.
    pub moved: Vec<bool>,
}

impl Moved {
    fn zeroed(shape: Shape, count: usize) -> Result<Self> {
        let boards = zeros(count * shape.cells())?;
        Ok(Self { boards, rewards: zeros(count)?, moved: zeros(count)? })
    }

    fn as_out(&mut self) -> MovedOut<'_> {
        MovedOut { boards: &mut self.boards, rewards: &mut self.rewards, moved: &mut self.moved }
    }
}

/// Room for a [`Moved`].
pub(crate) struct MovedOut<'a> {
    pub boards: &'a mut [u8],
    pub rewards: &'a mut [i64],
    pub moved: &'a mut [bool],
}

impl<'a> MovedOut<'a> {
    #[inline(always)]
    fn chunks(self, count: usize, cells: usize) -> impl ExactSizeIterator<Item = MovedOut<'a>> {
        let Self { boards, rewards, moved } = self;
        izip!(boards.chunks_mut(count * cells), rewards.chunks_mut(count), moved.chunks_mut(count))
            .map(|(boards, rewards, moved)| MovedOut { boards, rewards, moved })
    }
}

pub(crate) fn check(shape: Shape) -> Result<Shape> {
    Shape::with_limit(shape.rows(), shape.columns(), MAX_SIDE)
}

/// Whether boards are quicker one by one. In lanes, a cell costs more the longer its line is, and
/// lanes cost the same when they are empty. Without vectors they gain nothing.
fn one_by_one(backend: Backend, shape: Shape, count: usize) -> bool {
    let enough = 2 + shape.rows().max(shape.columns()) / 3;
    count < enough || backend.width() < enough || matches!(backend.0, Token::Portable(_))
}

/// How many boards make a task: some microseconds of work, in whole vectors.
fn task_size(shape: Shape) -> usize {
    ((1 << 16) / shape.cells()).max(1).next_multiple_of(64)
}

impl Engine<'_> {
    /// Moves each board once. `directions` has one entry for each board, or one for all.
    ///
    /// Equal neighbours merge once, the pair nearest the wall first. No new tile appears.
    ///
    /// # Errors
    /// If a side is above 128, a cell is above [`MAX_EXPONENT`], or the directions do not match
    /// the boards in number.
    pub fn slide(&self, boards: Boards, directions: &[Direction]) -> Result<Moved> {
        let mut out = Moved::zeroed(boards.shape(), boards.count())?;
        self.slide_into(boards, bytemuck::cast_slice(directions), out.as_out())?;
        Ok(out)
    }

    /// Makes all four moves on each board: result `4 * i + d` is board `i` moved in direction `d`.
    ///
    /// # Errors
    /// As [`Engine::slide`].
    pub fn afterstates(&self, boards: Boards) -> Result<Moved> {
        let mut out = Moved::zeroed(boards.shape(), 4 * boards.count())?;
        self.afterstates_into(boards, out.as_out())?;
        Ok(out)
    }

    /// For each board and direction, whether that move changes the board.
    ///
    /// # Errors
    /// As [`Engine::slide`].
    pub fn legal_moves(&self, boards: Boards) -> Result<Vec<[bool; 4]>> {
        let mut legal = zeros(boards.count())?;
        self.legal_moves_into(boards, &mut legal)?;
        Ok(legal)
    }

    pub(crate) fn slide_into(
        &self,
        boards: Boards,
        directions: &[u8],
        out: MovedOut,
    ) -> Result<()> {
        let shape = check(boards.shape())?;
        if directions.len() != 1 && directions.len() != boards.count() {
            let allowed = format!("1 or {}", boards.count());
            return Err(Error::invalid("the number of directions", directions.len(), allowed));
        }
        all_at_most("direction", directions, 3)?;

        self.each_task(boards, out.chunks(task_size(shape), shape.cells()), |first, cells, out| {
            let each = directions.get(first..).filter(|_| directions.len() > 1);
            if one_by_one(self.backend, shape, out.moved.len()) {
                return single::slide_each(cells, shape, each.unwrap_or(directions), 1, out);
            }
            let same = [directions[0]; lanes::MAX_WIDTH];
            with_lanes!(self.backend, shape, mut lanes => {
                let (width, area) = (lanes.width(), lanes.area());
                for (i, out) in out.chunks(width, area).enumerate() {
                    lanes.load(&cells[i * width * area..]);
                    lanes.check(cells)?;
                    let directions = each.map_or(&same[..], |each| &each[i * width..]);
                    let moved = lanes.slide(lanes.vector(&directions[..out.moved.len()]));
                    lanes.store(out.boards, 1);
                    store_first(&lanes.rewards()[..width], out.rewards, |reward| reward);
                    store_first(moved.as_slice(), out.moved, |byte| byte != 0);
                }
                Ok(())
            })
        })
    }

    pub(crate) fn afterstates_into(&self, boards: Boards, out: MovedOut) -> Result<()> {
        let shape = check(boards.shape())?;

        let tasks = out.chunks(4 * task_size(shape), shape.cells());
        self.each_task(boards, tasks, |_, cells, out| {
            if one_by_one(self.backend, shape, out.moved.len() / 4) {
                return single::slide_each(cells, shape, &[0, 1, 2, 3], 4, out);
            }
            with_lanes!(self.backend, shape, mut lanes => {
                let (width, area) = (lanes.width(), lanes.area());
                for (i, out) in out.chunks(4 * width, area).enumerate() {
                    lanes.load(&cells[i * width * area..]);
                    lanes.check(cells)?;
                    lanes.afterstates(out);
                }
                Ok(())
            })
        })
    }

    pub(crate) fn legal_moves_into(&self, boards: Boards, legal: &mut [[bool; 4]]) -> Result<()> {
        let shape = check(boards.shape())?;
        self.each_task(boards, legal.chunks_mut(task_size(shape)), |_, cells, legal| {
            with_lanes!(self.backend, shape, mut lanes => {
                let (width, area) = (lanes.width(), lanes.area());
                for (i, legal) in legal.chunks_mut(width).enumerate() {
                    lanes.load(&cells[i * width * area..]);
                    lanes.check(cells)?;
                    lanes.store_fours(lanes.legal(), legal.as_flattened_mut(), |byte| byte != 0);
                }
                Ok(())
            })
        })
    }

    /// Calls `work` with each task's first board number, its cells and its part of the output.
    fn each_task<Out>(
        &self,
        boards: Boards,
        outs: impl ExactSizeIterator<Item = Out> + Send,
        work: impl Fn(usize, &[u8], Out) -> Result<()> + Sync,
    ) -> Result<()> {
        let size = task_size(boards.shape());
        let tasks = boards.chunks(size).zip(outs);
        self.run(
            boards.cells().len() / 4,
            tasks,
            || Ok(()),
            |(), task, (cells, out)| {
                let first = task * size;
                work(first, cells, out).map_err(|error| error.at(first * boards.shape().cells()))
            },
        )
    }
}
