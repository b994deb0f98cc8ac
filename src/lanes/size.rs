//! The shape of the boards in lanes, known either at run time or to the compiler.
//!
//! The same code serves both. Knowing the shape lets a whole 4x4 move stay in registers.

use crate::boards::Shape;

pub(crate) trait Size: Copy {
    /// Room for a `V` for each cell, and for at least 16.
    type Cells<V: Copy>: AsRef<[V]> + AsMut<[V]> + Clone;
    const FIXED: bool;

    fn shape(self) -> Shape;
    fn cells<V: Copy>(self, fill: V) -> Self::Cells<V>;
}

#[derive(Clone, Copy)]
pub(crate) struct AnySize(pub Shape);

impl Size for AnySize {
    type Cells<V: Copy> = Vec<V>;
    const FIXED: bool = false;

    #[inline(always)]
    fn shape(self) -> Shape {
        self.0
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
    fn cells<V: Copy>(self, fill: V) -> [V; CELLS] {
        [fill; CELLS]
    }
}
