//! The results of moves: owned, or written into borrowed slices.

use itertools::izip;

use crate::boards::Shape;
use crate::error::{Result, check_room};
use crate::memory::zeros;

/// What [`Engine::slide`](crate::Engine::slide) writes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Moved {
    /// The board after each move.
    pub boards: Vec<u8>,
    /// For each move, the sum of the values of the tiles made.
    pub rewards: Vec<i64>,
    /// For each move, whether the board changed.
    pub moved: Vec<bool>,
}

impl Moved {
    /// Zeros for `count` moves on boards of this shape.
    ///
    /// # Errors
    /// If memory is short.
    pub fn zeroed(shape: Shape, count: usize) -> Result<Self> {
        let boards = zeros(count.saturating_mul(shape.cells()))?;
        Ok(Self { boards, rewards: zeros(count)?, moved: zeros(count)? })
    }

    /// This as room for other moves.
    pub fn as_out(&mut self) -> MovedOut<'_> {
        MovedOut { boards: &mut self.boards, rewards: &mut self.rewards, moved: &mut self.moved }
    }
}

/// Room for a [`Moved`].
#[derive(Debug)]
pub struct MovedOut<'a> {
    /// As [`Moved::boards`].
    pub boards: &'a mut [u8],
    /// As [`Moved::rewards`].
    pub rewards: &'a mut [i64],
    /// As [`Moved::moved`].
    pub moved: &'a mut [bool],
}

impl<'a> MovedOut<'a> {
    pub(super) fn check_room(&self, count: usize, shape: Shape) -> Result<()> {
        check_room(self.boards, count * shape.cells())?;
        check_room(self.rewards, count)?;
        check_room(self.moved, count)
    }

    #[inline(always)]
    pub(crate) fn chunks(
        self,
        count: usize,
        cells: usize,
    ) -> impl ExactSizeIterator<Item = MovedOut<'a>> {
        let Self { boards, rewards, moved } = self;
        izip!(boards.chunks_mut(count * cells), rewards.chunks_mut(count), moved.chunks_mut(count))
            .map(|(boards, rewards, moved)| MovedOut { boards, rewards, moved })
    }
}
