//! Reach, landing and groups for many fields at once, a field to each byte lane.

use std::ops::{BitAnd, BitOr};

use fearless_simd::prelude::*;
use itertools::izip;

use super::placement::Placement;
use super::settings::{Pair, Puyo, entry_column};
use crate::games::SKIP;
use crate::lanes::{Bytes, Lanes, MAX_WIDTH, Size};

/// A cell in each lane, and its new colour.
#[derive(Clone, Copy)]
pub(super) struct Change<S: Simd> {
    row: Bytes<S>,
    column: Bytes<S>,
    colour: Bytes<S>,
}

impl<S: Simd> Change<S> {
    /// This in the lanes that have a `half`, and else the other.
    #[inline(always)]
    fn or(self, half: Bytes<S>, other: Self) -> Self {
        let none = half.simd_eq(0);
        Self {
            row: none.select(other.row, self.row),
            column: none.select(other.column, self.column),
            colour: none.select(other.colour, self.colour),
        }
    }
}

/// A field in each lane.
pub(super) struct FieldLanes<S: Simd, Z: Size, Actions: Size> {
    pub cells: Lanes<S, Z>,
    /// A vector for each action, with 1 where it is legal.
    pub legal: Lanes<S, Actions>,
    /// Three words for each cell, with a bit for each lane.
    links: [Z::Cells<u64>; 3],
}

impl<S: Simd, Z: Size, Actions: Size> FieldLanes<S, Z, Actions> {
    #[inline(always)]
    pub fn new(simd: S, (size, actions): (Z, Actions)) -> Self {
        let links = [(); 3].map(|()| size.cells(0));
        Self { cells: Lanes::new(simd, size), legal: Lanes::new(simd, actions), links }
    }

    #[inline(always)]
    pub fn columns(&self) -> usize {
        self.cells.size.shape().columns()
    }

    /// The cell in which a pair enters.
    #[inline(always)]
    pub fn entry(&self) -> Bytes<S> {
        self.cells.board()[self.columns() + entry_column(self.columns())]
    }

    /// The rule that [`Reach`](super::Reach) draws, a column at a time from the entry.
    #[inline(always)]
    pub fn find_legal(&mut self) {
        let columns = self.columns();
        let zero = self.cells.splat(0);
        let (blocked, rest) = self.cells.board().split_at(columns);
        let (full, high) = rest.split_at(columns);
        let (open, rest) = self.legal.board_mut().split_at_mut(columns);
        let entry = entry_column(columns);
        open[entry] = full[entry].simd_eq(zero).select(zero + 1, zero);
        for step in 1..columns {
            let column = if entry + step < columns { entry + step } else { columns - 1 - step };
            let before = if column > entry { column - 1 } else { column + 1 };
            let two_before = *full.get((2 * before).wrapping_sub(column)).unwrap_or(&zero);
            let wall = (high[before] | two_before).simd_eq(zero).select(full[column], zero);
            open[column] = (blocked[column] | wall).simd_eq(zero).select(open[before], zero);
        }

        let (below, rest) = rest.split_at_mut(columns);
        let (right, left) = rest.split_at_mut(columns - 1);
        for (below, &open, full) in izip!(below, &*open, full) {
            *below = full.simd_eq(zero).select(open, zero);
        }
        for (right, left, two) in izip!(right, left, open.windows(2)) {
            (*right, *left) = (two[0] & two[1], two[0] & two[1]);
        }
    }

    /// Puts [`SKIP`] in place of each illegal action.
    #[inline(always)]
    pub fn if_legal(&self, actions: Bytes<S>) -> Bytes<S> {
        let mut legal = self.cells.splat(0);
        for (action, &flags) in (0..).zip(self.legal.board()) {
            legal = actions.simd_eq(action).select(flags, legal);
        }
        legal.simd_eq(0).select(self.cells.splat(SKIP), actions)
    }

    /// As [`Reach::first`](super::Reach::first), or else [`SKIP`].
    #[inline(always)]
    pub fn first_legal(&self) -> Bytes<S> {
        let mut first = self.cells.splat(SKIP);
        for (action, open) in self.legal.board()[..self.columns()].iter().enumerate().rev() {
            first = open.simd_eq(0).select(first, self.cells.splat(action as u8));
        }
        first
    }

    /// The axes of some pairs, and their children.
    #[inline(always)]
    pub fn halves(&self, pairs: &[Pair]) -> [Bytes<S>; 2] {
        let width = self.cells.width();
        let (mut axes, mut children) = ([0; MAX_WIDTH], [0; MAX_WIDTH]);
        izip!(&mut axes, &mut children, pairs)
            .for_each(|(axis, child, pair)| [*axis, *child] = *pair);
        [self.cells.vector(&axes[..width]), self.cells.vector(&children[..width])]
    }

    /// Each column takes the halves that come to it in its lowest empty cells.
    /// Returns those two cells. An upper half that has no room comes first, and is written over.
    /// Under [`SKIP`] the changes leave the first cell as it is, and under an illegal action they
    /// mean nothing.
    #[inline(always)]
    pub fn land(&mut self, actions: Bytes<S>, [axis, child]: [Bytes<S>; 2]) -> [Change<S>; 2] {
        let columns = self.columns();
        let zero = self.cells.splat(0);
        let mut changes =
            [Change::<S> { row: zero, column: zero, colour: self.cells.board()[0] }; 2];
        // A flat pair is numbered by its left column.
        let [above, below, right, left] = Placement::runs(columns).map(|run| run.start);
        for column in 0..columns {
            macro_rules! is {
                ($action:expr) => {
                    actions.simd_eq(($action) as u8)
                };
            }
            let mut first =
                is!(above + column).select(axis, is!(below + column).select(child, zero));
            let second = is!(above + column).select(child, is!(below + column).select(axis, zero));
            if column + 1 < columns {
                first = is!(right + column).select(axis, is!(left + column).select(child, first));
            }
            if let Some(beside) = column.checked_sub(1) {
                first = is!(right + beside).select(child, is!(left + beside).select(axis, first));
            }
            let mut room = zero;
            for row in self.cells.board().chunks_exact(columns) {
                room += (zero + 1).saturating_sub(row[column]);
            }
            for (r, row) in (0..).zip(self.cells.board_mut().chunks_exact_mut(columns)) {
                let cell = room.simd_eq(r + 2).select(second, row[column]);
                row[column] = room.simd_eq(r + 1).select(first, cell);
            }
            let column = self.cells.splat(column as u8);
            let lower = Change { row: room - 1, column, colour: first };
            let upper = Change { row: room.saturating_sub(2), column, colour: second };
            // The earlier change is the upper half, or else what the column before took.
            changes =
                [upper.or(second, changes[1]).or(first, changes[0]), lower.or(first, changes[1])];
        }
        changes
    }

    /// Makes the changes in the first lanes' own `fields`, which is quicker than storing every cell.
    #[inline(always)]
    pub fn write(&self, changes: [Change<S>; 2], fields: &mut [u8]) {
        let columns = self.columns() as u16;
        let mut cells = [[0; MAX_WIDTH]; 2];
        for (cells, Change { row, column, .. }) in izip!(&mut cells, &changes) {
            for (cell, &row, &column) in izip!(cells, row.as_slice(), column.as_slice()) {
                *cell = u16::from(row) * columns + u16::from(column);
            }
        }
        for (lane, field) in
            izip!(0..self.cells.width(), fields.chunks_exact_mut(self.cells.area()))
        {
            for (cells, change) in izip!(&cells, &changes) {
                field[usize::from(cells[lane])] = change.colour[lane];
            }
        }
    }

    /// The lanes that have a group of `k`, or if that is above 4, a group of 4.
    ///
    /// A group of three has a cell with two links. A group of four has a cell with three, or two
    /// linked cells with two. As bits, the links of several cells are counted in one vector.
    #[inline(always)]
    pub fn with_groups(&mut self, game: &Puyo) -> u64 {
        let columns = self.columns();
        let cells = self.cells.board();
        let garbage = game.garbage();
        let [east, south, two] =
            self.links.each_mut().map(|links| &mut links.as_mut()[..cells.len()]);
        // The hidden row has no links, nor has the last column any east, nor the last row any south.
        for first in (columns..cells.len()).step_by(columns) {
            for i in first..first + columns {
                let coloured = (cells[i] - 1).simd_lt(garbage - 1);
                if i + 1 < first + columns {
                    east[i] = (coloured & cells[i].simd_eq(cells[i + 1])).to_bitmask();
                }
                if let Some(&below) = cells.get(i + columns) {
                    south[i] = (coloured & cells[i].simd_eq(below)).to_bitmask();
                }
            }
        }

        let [mut of_two, mut of_three, mut of_four] = [0; 3];
        let (west, north) = (&east[columns - 1..], &*south);
        for (two, &east, &south, &west, &north) in
            izip!(&mut two[columns..], &east[columns..], &south[columns..], west, north)
        {
            let at_least = count_links([east, west, south, north]);
            *two = at_least[1];
            of_two |= at_least[0];
            of_three |= at_least[1];
            of_four |= at_least[2];
        }
        for (&here, &west, &before, &north, &above) in
            izip!(&two[columns..], west, &two[columns - 1..], north, &*two)
        {
            of_four |= here & (west & before | north & above);
        }
        [u64::MAX, of_two, of_three, of_four][game.k.min(4) - 1]
    }

    /// After [`with_groups`](Self::with_groups), writes the size of each puyo's group in the high
    /// four bits of its cell. A group of more than three gets any size.
    #[inline(always)]
    pub fn mark_sizes(&mut self) {
        let simd = self.cells.simd;
        let columns = self.columns();
        let [east, south, two] = self.links.each_ref().map(AsRef::as_ref);
        for (i, cell) in self.cells.board_mut().iter_mut().enumerate().skip(columns) {
            let mut in_two = 0;
            let mut in_three = two[i];
            for (link, other) in [
                (east[i], i + 1),
                (east[i - 1], i - 1),
                (south[i], i + columns),
                (south[i - columns], i - columns),
            ] {
                in_two |= link;
                in_three |= link & two.get(other).unwrap_or(&0);
            }
            let size = S::mask8s::from_bitmask(simd, in_two).select(*cell + 0x20, *cell + 0x10);
            *cell = S::mask8s::from_bitmask(simd, in_three).select(*cell + 0x30, size);
        }
    }
}

/// From the links of cells to each side, a bit a cell, those with at least one, two and three.
#[inline(always)]
pub(super) fn count_links<T>([east, west, south, north]: [T; 4]) -> [T; 3]
where
    T: Copy + BitAnd<Output = T> + BitOr<Output = T>,
{
    let (across, along) = (east | west, north | south);
    let two = (east & west) | (north & south) | (across & along);
    [across | along, two, (east & west & along) | (north & south & across)]
}
