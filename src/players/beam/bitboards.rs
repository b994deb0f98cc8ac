//! A field as bitboards, in which patterns are quick to count.

use super::{COLOURS, COLUMNS, Field};

/// A set of cells. Bit `i` stands for cell `i` of a field, so the lowest bits are the hidden row.
pub(super) type Cells = u128;

const ALL: Cells = (1 << size_of::<Field>()) - 1;
const TOP: Cells = (1 << COLUMNS) - 1;
pub(super) const VISIBLE: Cells = ALL & !TOP;
const LEFT: Cells = ALL / TOP;
const RIGHT: Cells = LEFT << (COLUMNS - 1);
const FLOOR: Cells = ALL & !(ALL >> COLUMNS);

#[inline(always)]
pub(super) fn up(cells: Cells) -> Cells {
    cells >> COLUMNS
}

#[inline(always)]
fn down(cells: Cells) -> Cells {
    (cells & !FLOOR) << COLUMNS
}

#[inline(always)]
pub(super) fn left(cells: Cells) -> Cells {
    (cells & !LEFT) >> 1
}

#[inline(always)]
fn right(cells: Cells) -> Cells {
    (cells & !RIGHT) << 1
}

#[inline(always)]
pub(super) fn around(cells: Cells) -> Cells {
    up(cells) | down(cells) | left(cells) | right(cells)
}

#[inline(always)]
pub(super) fn count(cells: Cells) -> i32 {
    cells.count_ones() as i32
}

/// A field that has no gaps.
pub(super) struct Bitboards {
    /// Plane `b` holds the cells whose value has bit `b` set.
    planes: [Cells; 3],
    pub filled: Cells,
    /// The visible puyos that are not garbage.
    pub coloured: Cells,
}

impl Bitboards {
    #[inline(always)]
    pub fn of(field: &Field) -> Self {
        let mut padded = [0; size_of::<Field>().next_multiple_of(8)];
        padded[..field.len()].copy_from_slice(field);
        let mut planes = [0; 3];
        for (i, &bytes) in padded.as_chunks().0.iter().enumerate() {
            for (bit, plane) in planes.iter_mut().enumerate() {
                // SWAR: the product gathers the low bit of each byte in its top byte.
                let bits = u64::from_le_bytes(bytes) >> bit & 0x0101_0101_0101_0101;
                *plane |= Cells::from(bits.wrapping_mul(0x0102_0408_1020_4080) >> 56) << (8 * i);
            }
        }
        let filled = planes[0] | planes[1] | planes[2];
        let all = Self { planes, filled, coloured: filled & VISIBLE };
        Self { coloured: all.coloured & !all.colour(COLOURS + 1), ..all }
    }

    /// The visible puyos of one colour.
    #[inline(always)]
    pub fn colour(&self, colour: u8) -> Cells {
        let agrees = |bit: usize| self.planes[bit] ^ Cells::from(colour >> bit & 1).wrapping_sub(1);
        self.coloured & agrees(0) & agrees(1) & agrees(2)
    }

    /// The puyos onto which `step` takes a puyo of the same colour.
    #[inline(always)]
    pub fn alike(&self, step: impl Fn(Cells) -> Cells) -> Cells {
        let differs = |bit: usize| self.planes[bit] ^ step(self.planes[bit]);
        self.coloured & step(self.coloured) & !(differs(0) | differs(1) | differs(2))
    }

    #[inline(always)]
    pub fn height(&self, column: usize) -> i32 {
        count(self.filled & (LEFT << column))
    }

    /// The lowest empty cell of a column, unless that is hidden.
    #[inline(always)]
    pub fn landing(&self, column: usize) -> Cells {
        (up(self.filled) | FLOOR) & !self.filled & VISIBLE & (LEFT << column)
    }
}
