//! The turns and reflections that take a board to one of the same shape.
//!
//! The bits of an image's number say what is done to the board, in this order:
//!
//! ```text
//!   0        bit 0: mirror    bit 1: flip    bit 2: transpose, if it is square
//!   a b      b a              c d            a c
//!   c d      d c              a b            b d
//! ```

use bytemuck::Pod;
use itertools::{Itertools, iproduct};

use super::rules::{Direction, check};
use crate::boards::Shape;
use crate::engine::Engine;
use crate::error::{Result, check_room};
use crate::lanes::reorder::reorder;

/// For each image of a board of this shape, the move on it that matches each move on the board.
pub fn matching_moves(shape: Shape) -> Vec<[Direction; 4]> {
    let images = if shape.rows() == shape.columns() { 8 } else { 4 };
    let matching = |image: usize, direction: Direction| {
        let mut number = direction as usize;
        // Right and left are the odd numbers. Opposites are 2 apart, and a transpose reverses all.
        let reversing_bit = if number % 2 == 1 { 1 } else { 2 };
        if image & reversing_bit != 0 {
            number ^= 2;
        }
        Direction::ALL[if image & 4 != 0 { 3 - number } else { number }]
    };
    (0..images).map(|image| Direction::ALL.map(|direction| matching(image, direction))).collect()
}

/// For each cell of each image, the cell of the board that it shows.
pub(crate) fn sources(shape: Shape) -> Vec<u16> {
    let images = matching_moves(shape).len();
    let rows = shape.rows();
    let columns = shape.columns();
    let source = |(image, row, column): (usize, usize, usize)| {
        let (row, column) = if image & 4 != 0 { (column, row) } else { (row, column) };
        let row = if image & 2 != 0 { rows - 1 - row } else { row };
        let column = if image & 1 != 0 { columns - 1 - column } else { column };
        (row * columns + column) as u16
    };
    iproduct!(0..images, 0..rows, 0..columns).map(source).collect_vec()
}

impl Engine<'_> {
    /// Writes the 8 images of each square board, or the 4 of an oblong one, with the board itself
    /// first. Cells may hold anything. [`matching_moves`] says what becomes of each direction.
    ///
    /// # Errors
    /// If a side is above 128, or the cells do not make a whole number of boards.
    pub fn symmetries<T: Pod + Send + Sync>(
        &self,
        cells: &[T],
        shape: Shape,
        images: &mut [T],
    ) -> Result<()> {
        let sources = sources(check(shape)?);
        let size = self.task_size(shape);
        check_room(images, shape.count_boards(cells.len())? * sources.len())?;
        let nanos = size_of_val(images) / 16;
        let tasks = cells.chunks(size * shape.cells()).zip(images.chunks_mut(size * sources.len()));
        self.each(nanos, tasks, |_, (cells, images)| {
            reorder(self.backend, cells, shape.cells(), &sources, images);
            Ok(())
        })
    }
}
