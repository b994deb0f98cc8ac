//! The turns and reflections that take a board to one of the same shape.
//!
//! The bits of an image's number say what is done to the board, in this order:
//!
//! ```text
//!   0        bit 0: mirror    bit 1: flip    bit 2: transpose, if it is square
//!   a b      b a              c d            a c
//!   c d      d c              a b            b d
//! ```

use itertools::{Itertools, iproduct};

use super::moved::Direction;
use super::size::check;
use crate::boards::{Boards, Shape};
use crate::engine::Engine;
use crate::error::Result;
use crate::memory::zeros;

/// The result of [`Engine::symmetries`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symmetries {
    /// The images of the first board, then those of the second, and so on.
    pub boards: Vec<u8>,
    /// For each image, the move on it that matches each move on the board.
    pub directions: Vec<[Direction; 4]>,
}

/// For each image of a board of this shape, the move on it that matches each move on the board.
pub(crate) fn matching_moves(shape: Shape) -> Vec<[Direction; 4]> {
    let images = if shape.rows() == shape.columns() { 8 } else { 4 };
    let matching = |image: usize, direction: Direction| {
        let mut number = direction as usize;
        // Right and left are the odd numbers. Opposites are 2 apart, and a transpose reverses all.
        if image & if number % 2 == 1 { 1 } else { 2 } != 0 {
            number ^= 2;
        }
        Direction::ALL[if image & 4 != 0 { 3 - number } else { number }]
    };
    (0..images).map(|image| Direction::ALL.map(|direction| matching(image, direction))).collect()
}

/// For each cell of each image, the cell of the board that it shows.
pub(crate) fn sources(shape: Shape) -> Vec<u16> {
    let (images, rows, columns) = (matching_moves(shape).len(), shape.rows(), shape.columns());
    let source = |(image, row, column): (usize, usize, usize)| {
        let (row, column) = if image & 4 != 0 { (column, row) } else { (row, column) };
        let row = if image & 2 != 0 { rows - 1 - row } else { row };
        let column = if image & 1 != 0 { columns - 1 - column } else { column };
        (row * columns + column) as u16
    };
    iproduct!(0..images, 0..rows, 0..columns).map(source).collect_vec()
}

impl Engine<'_> {
    /// The 8 images of each square board, or the 4 of an oblong one, with the board itself first.
    /// Cells may hold anything.
    ///
    /// # Errors
    /// If a side is above 128.
    pub fn symmetries(&self, boards: Boards) -> Result<Symmetries> {
        let directions = matching_moves(boards.shape());
        let mut images = zeros(boards.cells().len() * directions.len())?;
        self.symmetries_into(boards.cells(), boards.shape(), &mut images)?;
        Ok(Symmetries { boards: images, directions })
    }

    pub(crate) fn symmetries_into<T: Copy + Send + Sync>(
        &self,
        cells: &[T],
        shape: Shape,
        images: &mut [T],
    ) -> Result<()> {
        let (sources, size) = (sources(check(shape)?), self.task_size(shape));
        let nanos = images.len() / 2;
        let tasks = cells.chunks(size * shape.cells()).zip(images.chunks_mut(size * sources.len()));
        self.each(nanos, tasks, |_, (cells, images)| {
            for (board, images) in cells.chunks(shape.cells()).zip(images.chunks_mut(sources.len()))
            {
                for (cell, &source) in images.iter_mut().zip(&sources) {
                    *cell = board[usize::from(source)];
                }
            }
            Ok(())
        })
    }
}
