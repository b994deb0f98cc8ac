//! A move's direction, its rule and its result.

use itertools::izip;

use crate::boards::Shape;
use crate::error::Result;
use crate::memory::zeros;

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

/// Whether a tile that a move has just made can merge again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Merges {
    /// It cannot, as in the original game: left turns `2 2 4` into `4 4`.
    #[default]
    Once,
    /// Going from the wall, each tile merges into the one placed before it if they are equal: left
    /// turns `2 2 4` into `8`, and `4 2 2` into `4 4`.
    Chained,
}

/// The result of [`Engine::slide`](crate::Engine::slide) or
/// [`Engine::afterstates`](crate::Engine::afterstates).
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
    pub(crate) fn zeroed(shape: Shape, count: usize) -> Result<Self> {
        let boards = zeros(count * shape.cells())?;
        Ok(Self { boards, rewards: zeros(count)?, moved: zeros(count)? })
    }

    pub(crate) fn as_out(&mut self) -> MovedOut<'_> {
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
    pub fn chunks(self, count: usize, cells: usize) -> impl ExactSizeIterator<Item = MovedOut<'a>> {
        let Self { boards, rewards, moved } = self;
        izip!(boards.chunks_mut(count * cells), rewards.chunks_mut(count), moved.chunks_mut(count))
            .map(|(boards, rewards, moved)| MovedOut { boards, rewards, moved })
    }
}
