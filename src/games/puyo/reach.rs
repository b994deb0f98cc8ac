//! Where a pair can get to on one field.

use std::hint::select_unpredictable;

use super::placement::Placement;
use super::settings::{action_count, entry_column};
use crate::boards::Shape;

/// Whether no pair can enter a field that has no gaps.
#[inline(always)]
pub(crate) fn is_dead(field: &[u8], shape: Shape) -> bool {
    field[shape.columns() + entry_column(shape.columns())] != 0
}

/// The columns that a pair can get to, a bit each from the left. `lanes.rs` has the same in vectors.
///
/// Only the top three rows matter. A column is *blocked*, *full* or *high* if it reaches them. Here
/// are the entry column and those to its right:
///
/// ```text
///                     v entry        v                v                v
///   hidden  blocked   . . . .        . . . .          . . . .          . . # .
///           full      . . # .        . . # .          . # . #          . . # .
///           high      . . # .        . # # .          # # . #          . # # .
///   reached           * *            * * * *          * * * *          * *
///                     no kick        kick off the     kick off a full  nothing passes a
///                                    column before    one two before   blocked column
/// ```
///
/// A pair enters in the middle, unless that column is full and the game is lost. It travels each
/// way until it meets a column that is blocked, or full with nothing to kick off.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reach {
    columns: usize,
    open: u64,
    /// The open columns with room for the axis on top of the child.
    roomy: u64,
}

impl Reach {
    /// The reach on a field that has no gaps.
    #[inline(always)]
    pub fn of(field: &[u8], shape: Shape) -> Self {
        let columns = shape.columns();
        let top = occupied(field, 3 * columns);
        let all = (1 << columns) - 1;
        let [blocked, full, high] = [0, 1, 2].map(|row| (top >> (row * columns)) as u64 & all);
        let open = open(columns, blocked, full, high);
        Self { columns, open, roomy: open & !full }
    }

    /// The first legal action: an upright pair in the leftmost open column.
    #[inline(always)]
    pub fn first(self) -> Option<u8> {
        (self.open != 0).then_some(self.open.trailing_zeros() as u8)
    }

    #[inline(always)]
    pub fn allows(self, placement: Placement) -> bool {
        let columns = select_unpredictable(placement.child_below, self.roomy, self.open);
        (columns >> placement.axis) & (columns >> placement.child) & 1 == 1
    }

    /// Writes for each action whether it is legal.
    #[inline(always)]
    pub fn write<T: From<bool> + Copy>(self, mask: &mut [T]) {
        // A bit for each action, in the four runs of `Placement::runs`.
        let columns = self.columns;
        let pairs = self.open & self.open >> 1;
        let upright = self.open | self.roomy << columns;
        let bits =
            u128::from(upright) | u128::from(pairs | pairs << (columns - 1)) << (2 * columns);
        let mut write = |first: usize, len: usize| {
            let flags = BITS[usize::from((bits >> first) as u8)].map(T::from);
            mask[first..first + len].copy_from_slice(&flags[..len]);
        };
        match action_count(columns) {
            len @ ..8 => write(0, len),
            len => (0..len.div_ceil(8)).for_each(|i| write((8 * i).min(len - 8), 8)),
        }
    }
}

/// The columns that a pair can get to, as [`Reach`] draws it.
#[inline(always)]
fn open(columns: usize, blocked: u64, full: u64, high: u64) -> u64 {
    let wall = 1 << columns;
    let entry = 1u64 << entry_column(columns);
    let (kicks_right, kicks_left) = (high << 1 | full << 2, high >> 1 | full >> 2);
    let (left_of_entry, right_of_entry) = (entry - 1, !(2 * entry - 1));
    let stops_right = (blocked | full & !kicks_right | wall) & right_of_entry;
    let stops_left = (blocked | full & !kicks_left) & left_of_entry;

    let before_first_stop = (stops_right - 1) & !stops_right;
    let after_last_stop = u64::MAX << (u64::BITS - stops_left.leading_zeros());
    (before_first_stop & after_last_stop) * (full & entry == 0) as u64
}

/// Each byte as its bits, lowest first.
static BITS: [[bool; 8]; 256] = {
    let mut table = [[false; 8]; 256];
    let mut i = 0;
    while i < 8 * 256 {
        table[i / 8][i % 8] = (i / 8) >> (i % 8) & 1 == 1;
        i += 1;
    }
    table
};

/// A bit for each of at least the first `len` cells, set if it is not empty.
#[inline(always)]
pub(super) fn occupied(field: &[u8], len: usize) -> u128 {
    const ONES: u64 = u64::MAX / 255;
    let Some(words) = field.as_chunks().0.get(..len.div_ceil(8)) else {
        return field[..len].iter().rev().fold(0, |bits, &cell| 2 * bits + u128::from(cell != 0));
    };
    words.iter().rev().fold(0, |bits, &word| {
        // Cells are below 128, so the sum sets a byte's top bit. The product gathers those.
        let tops = u64::from_le_bytes(word).wrapping_add(127 * ONES) >> 7 & ONES;
        bits << 8 | u128::from(tops.wrapping_mul(0x0102_0408_1020_4080) >> 56)
    })
}
