//! A board's limits, and its shape and merges, known either at run time or to the compiler.
//!
//! The same code serves both. Knowing the shape lets a whole 4x4 move stay in registers.

use super::lanes::MAX_WIDTH;
use super::moved::Merges;
use crate::boards::Shape;
use crate::error::Result;

/// The largest exponent that a board may hold. With it, no reward can overflow.
pub const MAX_EXPONENT: u8 = 48;
pub(crate) const MAX_SIDE: usize = 128;

pub(crate) fn check(shape: Shape) -> Result<Shape> {
    Shape::with_limit(shape.rows(), shape.columns(), MAX_SIDE)
}

impl Shape {
    /// The most that lanes allocate: a few copies of the boards in them, and room to store four.
    pub(crate) fn lane_bytes(self) -> usize {
        12 * MAX_WIDTH * self.cells()
    }
}

pub(crate) trait Size: Copy {
    /// Room for a `V` for each cell, and for at least 16.
    type Cells<V: Copy>: AsRef<[V]> + AsMut<[V]> + Clone;
    const FIXED: bool;

    fn shape(self) -> Shape;
    fn merges(self) -> Merges;
    fn cells<V: Copy>(self, fill: V) -> Self::Cells<V>;
}

#[derive(Clone, Copy)]
pub(crate) struct AnySize(pub Shape, pub Merges);

impl Size for AnySize {
    type Cells<V: Copy> = Vec<V>;
    const FIXED: bool = false;

    #[inline(always)]
    fn shape(self) -> Shape {
        self.0
    }

    #[inline(always)]
    fn merges(self) -> Merges {
        self.1
    }

    #[inline(always)]
    fn cells<V: Copy>(self, fill: V) -> Vec<V> {
        vec![fill; self.0.cells().max(16)]
    }
}

/// A shape known to the compiler, which has `CELLS` cells.
#[derive(Clone, Copy)]
pub(crate) struct Fixed<const CELLS: usize, const COLUMNS: usize>;

impl<const CELLS: usize, const COLUMNS: usize> Size for Fixed<CELLS, COLUMNS> {
    type Cells<V: Copy> = [V; CELLS];
    const FIXED: bool = true;

    #[inline(always)]
    fn shape(self) -> Shape {
        Shape::known(CELLS / COLUMNS, COLUMNS)
    }

    #[inline(always)]
    fn merges(self) -> Merges {
        Merges::Once
    }

    #[inline(always)]
    fn cells<V: Copy>(self, fill: V) -> [V; CELLS] {
        [fill; CELLS]
    }
}
