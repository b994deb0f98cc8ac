//! Moves on a batch: one each, all four, or only which are legal.

use fearless_simd::prelude::*;

use super::lanes::{store_first, with_lanes};
use super::moved::{Direction, Merges, Moved, MovedOut};
use super::single::{self, one_by_one};
use super::size::check;
use super::tasks::Directions;
use crate::boards::Boards;
use crate::engine::Engine;
use crate::error::Result;
use crate::memory::zeros;

impl Engine<'_> {
    /// Moves each board once. `directions` has one entry for each board, or one for all.
    ///
    /// Equal neighbours merge once, the pair nearest the wall first. No new tile appears.
    ///
    /// # Errors
    /// If a side is above 128, a cell is above [`MAX_EXPONENT`](crate::MAX_EXPONENT), or the
    /// directions do not match the boards in number.
    pub fn slide(&self, boards: Boards, directions: &[Direction]) -> Result<Moved> {
        self.slide_with(boards, directions, Merges::Once)
    }

    /// Like [`slide`](Self::slide), with a choice of merges.
    ///
    /// # Errors
    /// As [`Engine::slide`].
    pub fn slide_with(
        &self,
        boards: Boards,
        directions: &[Direction],
        merges: Merges,
    ) -> Result<Moved> {
        let mut out = Moved::zeroed(boards.shape(), boards.count())?;
        self.slide_into(boards, bytemuck::cast_slice(directions), merges, out.as_out())?;
        Ok(out)
    }

    /// Makes all four moves on each board: result `4 * i + d` is board `i` moved in direction `d`.
    ///
    /// # Errors
    /// As [`Engine::slide`].
    pub fn afterstates(&self, boards: Boards) -> Result<Moved> {
        self.afterstates_with(boards, Merges::Once)
    }

    /// Like [`afterstates`](Self::afterstates), with a choice of merges.
    ///
    /// # Errors
    /// As [`Engine::slide`].
    pub fn afterstates_with(&self, boards: Boards, merges: Merges) -> Result<Moved> {
        let mut out = Moved::zeroed(boards.shape(), 4 * boards.count())?;
        self.afterstates_into(boards, merges, out.as_out())?;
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
        merges: Merges,
        out: MovedOut,
    ) -> Result<()> {
        let shape = check(boards.shape())?;
        let directions = Directions::new(directions, boards.count())?;
        self.each_task(
            boards,
            out.chunks(self.task_size(shape), shape.cells()),
            |first, cells, out| {
                if one_by_one(self.backend, shape, out.moved.len()) {
                    return single::slide_each(
                        cells,
                        (shape, merges),
                        directions.starting_at(first),
                        1,
                        out,
                    );
                }
                with_lanes!(self.backend, shape, merges, mut lanes => {
                    let (width, area) = (lanes.width(), lanes.area());
                    for (i, out) in out.chunks(width, area).enumerate() {
                        lanes.load(&cells[i * width * area..]);
                        lanes.check(cells)?;
                        let moved = lanes.slide(directions.in_lanes(&lanes, first + i * width));
                        lanes.store(out.boards, 1);
                        store_first(&lanes.rewards()[..width], out.rewards, |reward| reward);
                        store_first(moved.as_slice(), out.moved, |byte| byte != 0);
                    }
                    Ok(())
                })
            },
        )
    }

    pub(crate) fn afterstates_into(
        &self,
        boards: Boards,
        merges: Merges,
        out: MovedOut,
    ) -> Result<()> {
        let shape = check(boards.shape())?;

        let tasks = out.chunks(4 * self.task_size(shape), shape.cells());
        self.each_task(boards, tasks, |_, cells, out| {
            if one_by_one(self.backend, shape, out.moved.len() / 4) {
                return single::slide_each(cells, (shape, merges), &[0, 1, 2, 3], 4, out);
            }
            with_lanes!(self.backend, shape, merges, mut lanes => {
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
        self.each_task(boards, legal.chunks_mut(self.task_size(shape)), |_, cells, legal| {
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
}
