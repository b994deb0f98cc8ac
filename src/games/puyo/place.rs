//! Where a pair can go, and where it lands.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::Simd;

use super::settings::Puyo;
use crate::backend::prefetch;
use crate::boards::Shape;

/// How many bytes ahead of the writing of afterstates their room is fetched.
const AHEAD: usize = 2048;

/// The columns of a pair's halves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    axis: usize,
    child: usize,
    child_below: bool,
}

impl Placement {
    /// The actions are four runs, by where the child `c` is from the axis `A`. With six columns:
    ///
    /// ```text
    ///   above     below     right     left
    ///     c         A
    ///     A         c        A c       c A
    ///   0..6      6..12     12..17    17..22
    /// ```
    #[inline(always)]
    pub fn of(action: usize, columns: usize) -> Self {
        let (below, right, left) = (columns, 2 * columns, 3 * columns - 1);
        let past = |first: usize| usize::from(action >= first);
        let axis = action - (past(below) + past(right)) * columns - past(left) * (columns - 2);
        let child = axis + past(right) - 2 * past(left);
        Self { axis, child, child_below: (below..right).contains(&action) }
    }

    /// The one or two columns that it fills.
    #[inline(always)]
    pub fn columns(self) -> Range<usize> {
        self.axis.min(self.child)..self.axis.max(self.child) + 1
    }

    /// Drops both halves on a field that has no gaps and [allows](Reach::allows) it.
    #[inline(always)]
    pub fn land(self, field: &mut [u8], shape: Shape, pair: [u8; 2]) {
        let floors = [self.axis, self.child].map(|column| floor(field, shape, column));
        for (cell, colour) in self.changes(floors, shape, pair) {
            field[cell] = colour;
        }
    }

    /// Two cells and their new colours, given the [`floor`] under each half. An upper half that
    /// has no room is written over.
    #[inline(always)]
    fn changes(self, floors: [usize; 2], shape: Shape, pair: [u8; 2]) -> [(usize, u8); 2] {
        let (lower, row) = (
            usize::from(self.child_below),
            floors[1].saturating_sub((self.axis == self.child).into()),
        );
        [
            (row * shape.columns() + self.child, pair[1 - lower]),
            (floors[0] * shape.columns() + self.axis, pair[lower]),
        ]
    }
}

/// Writes a copy of `field` for each action, with the pair landed if that is `legal`.
#[inline(always)]
pub(super) fn land_every_way<S: Simd>(
    simd: S,
    field: &[u8],
    shape: Shape,
    pair: [u8; 2],
    copies: &mut [u8],
    legal: &mut [bool],
) {
    let (columns, mut floors) = (shape.columns(), [0; *Puyo::COLUMNS.end()]);
    (0..columns).for_each(|column| floors[column] = floor(field, shape, column));
    Reach::of(field, shape).write(legal);
    // Within each run of actions, the compiler knows how the pair stands.
    macro_rules! runs {
        ($($run:expr),*) => {$(for action in $run {
            let placement @ Placement { axis, child, .. } = Placement::of(action, columns);
            let copy = &mut copies[action * field.len()..][..field.len()];
            prefetch(simd, copy, AHEAD);
            copy.copy_from_slice(field);
            for change in placement.changes([floors[axis], floors[child]], shape, pair) {
                let (cell, colour) = select_unpredictable(legal[action], change, (0, field[0]));
                copy[cell] = colour;
            }
        })*};
    }
    let [below, right, left] = [columns, 2 * columns, 3 * columns - 1];
    runs!(0..below, below..right, right..left, left..4 * columns - 2);
}

/// Whether no pair can enter a field that has no gaps.
#[inline(always)]
pub(crate) fn is_dead(field: &[u8], shape: Shape) -> bool {
    field[shape.columns() + (shape.columns() - 1) / 2] != 0
}

/// The lowest empty row of a column that has no gaps, by bisection, or row 0 if there is none.
#[inline(always)]
pub(super) fn floor(field: &[u8], shape: Shape, column: usize) -> usize {
    let (mut row, mut len) = (0, shape.rows());
    while len > 1 {
        let half = len / 2;
        let empty = field[(row + half) * shape.columns() + column] == 0;
        row = select_unpredictable(empty, row + half, row);
        len -= half;
    }
    row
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
        let (columns, top) = (shape.columns(), occupied(field, 3 * shape.columns()));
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
        // A bit for each action, in the four runs of `Placement::of`.
        let (columns, pairs) = (self.columns, self.open & self.open >> 1);
        let upright = self.open | self.roomy << columns;
        let bits =
            u128::from(upright) | u128::from(pairs | pairs << (columns - 1)) << (2 * columns);
        let mut write = |first: usize, len: usize| {
            let flags = BITS[usize::from((bits >> first) as u8)].map(T::from);
            mask[first..first + len].copy_from_slice(&flags[..len]);
        };
        match 4 * columns - 2 {
            len @ ..8 => write(0, len),
            len => (0..len.div_ceil(8)).for_each(|i| write((8 * i).min(len - 8), 8)),
        }
    }
}

/// The columns that a pair can get to, as [`Reach`] draws it.
#[inline(always)]
fn open(columns: usize, blocked: u64, full: u64, high: u64) -> u64 {
    let (wall, entry) = (1 << columns, 1u64 << ((columns - 1) / 2));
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
    let (mut table, mut i) = ([[false; 8]; 256], 0);
    while i < 8 * 256 {
        table[i / 8][i % 8] = (i / 8) >> (i % 8) & 1 == 1;
        i += 1;
    }
    table
};

/// A bit for each of at least the first `len` cells, set if it is not empty.
#[inline(always)]
fn occupied(field: &[u8], len: usize) -> u128 {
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
