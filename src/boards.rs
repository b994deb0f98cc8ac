//! Batches of boards as plain bytes.

use crate::error::{Error, Result, within};

/// The size of one board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    rows: usize,
    columns: usize,
}

impl Shape {
    pub(crate) const MAX_SIDE: usize = 1 << 16;
    const MAX_CELLS: usize = 1 << 26;
    pub(crate) const PUYO: Self = Self { rows: 13, columns: 6 };
    pub(crate) const FOUR_BY_FOUR: Self = Self { rows: 4, columns: 4 };

    /// A shape of `rows` by `columns` cells.
    ///
    /// # Errors
    /// If a side is 0 or above 65,536, or the board has more than 2^26 cells.
    pub fn new(rows: usize, columns: usize) -> Result<Self> {
        Self::with_limit(rows, columns, Self::MAX_SIDE)
    }

    /// A shape that is known to be within the limits.
    pub(crate) const fn known(rows: usize, columns: usize) -> Self {
        Self { rows, columns }
    }

    #[inline]
    pub(crate) fn with_limit(rows: usize, columns: usize, max_side: usize) -> Result<Self> {
        within("the number of rows", rows, 1..=max_side)?;
        within("the number of columns", columns, 1..=max_side)?;
        within("the number of cells", rows.saturating_mul(columns), 1..=Self::MAX_CELLS)?;
        Ok(Self { rows, columns })
    }

    /// The number of rows.
    pub const fn rows(self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub const fn columns(self) -> usize {
        self.columns
    }

    /// The number of cells.
    pub const fn cells(self) -> usize {
        self.rows * self.columns
    }

    /// The number of boards in so many `cells`, which must be whole.
    #[inline]
    pub(crate) fn count_boards(self, cells: usize) -> Result<usize> {
        if !cells.is_multiple_of(self.cells()) {
            let allowed = format!("a multiple of {}", self.cells());
            return Err(Error::invalid("the number of cells", cells, allowed));
        }
        Ok(cells / self.cells())
    }
}

/// Any number of boards of one shape, back to back.
///
/// Each board is a byte a cell, row by row from the top, with 0 for an empty cell.
#[derive(Clone, Copy, Debug)]
pub struct Boards<'a> {
    cells: &'a [u8],
    shape: Shape,
}

impl<'a> Boards<'a> {
    /// Views `cells` as boards of the given shape.
    ///
    /// # Errors
    /// If the cells do not make a whole number of boards.
    pub fn new(cells: &'a [u8], shape: Shape) -> Result<Self> {
        shape.count_boards(cells.len())?;
        Ok(Self { cells, shape })
    }

    /// All cells of all boards.
    pub const fn cells(self) -> &'a [u8] {
        self.cells
    }

    /// The shape of each board.
    pub const fn shape(self) -> Shape {
        self.shape
    }

    /// The number of boards.
    pub const fn count(self) -> usize {
        self.cells.len() / self.shape.cells()
    }

    /// The cells of `count` boards at a time.
    pub(crate) fn chunks(self, count: usize) -> std::slice::Chunks<'a, u8> {
        self.cells.chunks(count * self.shape.cells())
    }
}
