//! A whole turn of 2048 on bare boards: the move, the spawn and the next legal moves.

use fearless_simd::prelude::*;

use super::lanes::{store_first, with_lanes};
use super::moved::{Direction, Moved, MovedOut};
use super::size::check;
use super::spawn::Odds;
use super::tasks::{BoardSeeds, Directions};
use crate::boards::Boards;
use crate::engine::Engine;
use crate::error::Result;
use crate::memory::zeros;

/// The result of [`Engine::step`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stepped {
    /// The moves, with the new tiles on their boards.
    pub after: Moved,
    /// For each of those boards and each direction, whether that move would change it.
    pub masks: Vec<[bool; 4]>,
}

impl Engine<'_> {
    /// Moves each board as [`slide`](Self::slide) does. A board that changed then gets the tile that
    /// [`spawn_with`](Self::spawn_with) would give it.
    ///
    /// # Errors
    /// As those two.
    pub fn step(
        &self,
        boards: Boards,
        directions: &[Direction],
        seeds: BoardSeeds,
        four_probability: f64,
    ) -> Result<Stepped> {
        let mut after = Moved::zeroed(boards.shape(), boards.count())?;
        let (directions, mut masks) = (bytemuck::cast_slice(directions), zeros(boards.count())?);
        self.step_into(boards, directions, seeds, four_probability, after.as_out(), &mut masks)?;
        Ok(Stepped { after, masks })
    }

    pub(crate) fn step_into(
        &self,
        boards: Boards,
        directions: &[u8],
        seeds: BoardSeeds,
        four_probability: f64,
        out: MovedOut,
        masks: &mut [[bool; 4]],
    ) -> Result<()> {
        let (shape, odds) = (check(boards.shape())?, Odds::new(four_probability)?);
        let directions = Directions::new(directions, boards.count())?;
        let (seeds, size) = (seeds.check(boards.count())?, self.task_size(shape));
        let tasks = out.chunks(size, shape.cells()).zip(masks.chunks_mut(size));
        self.each_task(boards, tasks, |first, cells, (out, masks)| {
            with_lanes!(self.backend, shape, mut lanes => {
                let (width, area) = (lanes.width(), lanes.area());
                let outs = out.chunks(width, area).zip(masks.chunks_mut(width));
                for (i, (out, masks)) in outs.enumerate() {
                    lanes.load(&cells[i * width * area..]);
                    lanes.check(cells)?;
                    let moved = lanes.slide(directions.in_lanes(&lanes, first + i * width));
                    lanes.spawn(moved, &mut seeds.streams(first + i * width, width), odds);
                    lanes.store(out.boards, 1);
                    store_first(&lanes.rewards()[..width], out.rewards, |reward| reward);
                    store_first(moved.as_slice(), out.moved, |byte| byte != 0);
                    lanes.store_fours(lanes.legal(), masks.as_flattened_mut(), |byte| byte != 0);
                }
                Ok(())
            })
        })
    }
}
