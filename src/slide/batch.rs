//! The calls that take one turn, or a part of one, on each board of a batch.

use super::results::MovedOut;
use super::rules::{Merges, check};
use super::single::{self, one_by_one};
use super::spawn::Odds;
use super::tasks::{BoardSeeds, Directions};
use super::tile_lanes::with_lanes;
use crate::boards::Boards;
use crate::engine::Engine;
use crate::error::{Result, check_room};

impl Engine<'_> {
    /// Moves each board once. `directions` has the number of a [`Direction`](crate::Direction) for
    /// each board, or one for all.
    ///
    /// Equal neighbours merge, the pair nearest the wall first. No new tile appears.
    ///
    /// # Errors
    /// If a side is above 128, a cell is above [`MAX_EXPONENT`](crate::MAX_EXPONENT), or the directions do not match the
    /// boards in number.
    pub fn slide(
        &self,
        boards: Boards,
        directions: &[u8],
        merges: Merges,
        out: MovedOut,
    ) -> Result<()> {
        let shape = check(boards.shape())?;
        let directions = Directions::new(directions, boards.count())?;
        out.check_room(boards.count(), shape)?;
        let tasks = out.chunks(self.task_size(shape), shape.cells());
        self.each_task(boards, tasks, |start, cells, out| {
            if one_by_one(self.backend, shape, out.moved.len()) {
                let directions = directions.starting_at(start);
                return single::slide_each(cells, shape, merges, directions, 1, out);
            }
            with_lanes!(self.backend, shape, merges, mut lanes => {
                let outs = out.chunks(lanes.width(), lanes.area());
                lanes.for_each_load(cells, outs, #[inline(always)] |lanes, first, out| {
                    let moved = lanes.slide(directions.in_lanes(lanes, start + first));
                    lanes.store_move(moved, out);
                })
            })
        })
    }

    /// Makes all four moves on each board: result `4 * i + d` is board `i` moved in direction `d`.
    ///
    /// # Errors
    /// As [`Engine::slide`].
    pub fn afterstates(&self, boards: Boards, merges: Merges, out: MovedOut) -> Result<()> {
        let shape = check(boards.shape())?;
        out.check_room(4 * boards.count(), shape)?;
        let tasks = out.chunks(4 * self.task_size(shape), shape.cells());
        self.each_task(boards, tasks, |_, cells, out| {
            if one_by_one(self.backend, shape, out.moved.len() / 4) {
                return single::slide_each(cells, shape, merges, &[0, 1, 2, 3], 4, out);
            }
            with_lanes!(self.backend, shape, merges, mut lanes => {
                let outs = out.chunks(4 * lanes.width(), lanes.area());
                lanes.for_each_load(cells, outs, #[inline(always)] |lanes, _, out| {
                    lanes.afterstates(out);
                })
            })
        })
    }

    /// Writes for each board and direction whether that move changes the board.
    ///
    /// # Errors
    /// As [`Engine::slide`].
    pub fn legal_moves(&self, boards: Boards, legal: &mut [[bool; 4]]) -> Result<()> {
        let shape = check(boards.shape())?;
        check_room(legal, boards.count())?;
        self.each_task(boards, legal.chunks_mut(self.task_size(shape)), |_, cells, legal| {
            with_lanes!(self.backend.narrowed(legal.len()), shape, mut lanes => {
                let outs = legal.chunks_mut(lanes.width());
                lanes.for_each_load(cells, outs, #[inline(always)] |lanes, _, legal| {
                    lanes.store_fours(lanes.legal(), legal.as_flattened_mut(), |byte| byte != 0);
                })
            })
        })
    }

    /// Writes each board with a new tile, or as it is if it has no empty cell.
    ///
    /// # Errors
    /// As [`Engine::slide`], if the probability is not from 0 to 1, and if the seeds do not match
    /// the boards in number.
    pub fn spawn(
        &self,
        boards: Boards,
        seeds: BoardSeeds,
        four_probability: f64,
        after: &mut [u8],
    ) -> Result<()> {
        let shape = check(boards.shape())?;
        let odds = Odds::new(four_probability)?;
        let seeds = seeds.check(boards.count())?;
        check_room(after, boards.cells().len())?;
        let tasks = after.chunks_mut(self.task_size(shape) * shape.cells());
        self.each_task(boards, tasks, |start, cells, after| {
            with_lanes!(self.backend.narrowed(boards.count()), shape, mut lanes => {
                let outs = after.chunks_mut(lanes.width() * lanes.area());
                lanes.for_each_load(cells, outs, #[inline(always)] |lanes, first, after| {
                    let mut rngs = seeds.streams(start + first, lanes.width());
                    lanes.spawn(lanes.splat(1), &mut rngs, odds);
                    lanes.store(after, 1);
                })
            })
        })
    }

    /// Takes a whole turn on each board: the [`slide`](Self::slide) in the direction of that number,
    /// then the [`spawn`](Self::spawn) if the board changed. `masks` gets the
    /// [`legal_moves`](Self::legal_moves) that follow.
    ///
    /// # Errors
    /// As those.
    pub fn step(
        &self,
        boards: Boards,
        directions: &[u8],
        seeds: BoardSeeds,
        four_probability: f64,
        out: MovedOut,
        masks: &mut [[bool; 4]],
    ) -> Result<()> {
        let shape = check(boards.shape())?;
        let odds = Odds::new(four_probability)?;
        let directions = Directions::new(directions, boards.count())?;
        let seeds = seeds.check(boards.count())?;
        out.check_room(boards.count(), shape)?;
        check_room(masks, boards.count())?;
        let size = self.task_size(shape);
        let tasks = out.chunks(size, shape.cells()).zip(masks.chunks_mut(size));
        self.each_task(boards, tasks, |start, cells, (out, masks)| {
            with_lanes!(self.backend.narrowed(masks.len()), shape, mut lanes => {
                let width = lanes.width();
                let outs = out.chunks(width, lanes.area()).zip(masks.chunks_mut(width));
                lanes.for_each_load(cells, outs, #[inline(always)] |lanes, first, (out, masks)| {
                    let moved = lanes.slide(directions.in_lanes(lanes, start + first));
                    lanes.spawn(moved, &mut seeds.streams(start + first, lanes.width()), odds);
                    lanes.store_move(moved, out);
                    lanes.store_fours(lanes.legal(), masks.as_flattened_mut(), |byte| byte != 0);
                })
            })
        })
    }
}
