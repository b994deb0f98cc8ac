//! What an action means, and where its pair lands on one field.

use std::cmp::Ordering;
use std::hint::select_unpredictable;
use std::ops::Range;

use super::settings::{Pair, Puyo, action_count};
use crate::boards::Shape;

/// The columns of a pair's halves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub(super) axis: usize,
    pub(super) child: usize,
    pub(super) child_below: bool,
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
    pub(super) fn runs(columns: usize) -> [Range<usize>; 4] {
        let [below, right, left] = [columns, 2 * columns, 3 * columns - 1];
        [0..below, below..right, right..left, left..action_count(columns)]
    }

    /// The placement of an action that is in range.
    #[inline(always)]
    pub fn of(action: usize, columns: usize) -> Self {
        let [_, below, right, left] = Self::runs(columns).map(|run| run.start);
        let past = |first: usize| usize::from(action >= first);
        let axis = action - (past(below) + past(right)) * columns - past(left) * (columns - 2);
        let child = axis + past(right) - 2 * past(left);
        Self { axis, child, child_below: (below..right).contains(&action) }
    }

    /// Drops both halves on a field that has no gaps and [allows](super::Reach::allows) it.
    #[inline(always)]
    pub fn land(self, field: &mut [u8], shape: Shape, pair: Pair) {
        for (cell, colour) in self.changes_to(field, shape, pair) {
            field[cell] = colour;
        }
    }

    /// The two cells that [`land`](Self::land) writes, and their new colours.
    #[inline(always)]
    pub fn changes_to(self, field: &[u8], shape: Shape, pair: Pair) -> [(usize, u8); 2] {
        self.changes([floor(field, shape, self.axis), floor(field, shape, self.child)], shape, pair)
    }

    /// The same, given the [`floor`] under each half. An upper half with no room is written over.
    #[inline(always)]
    pub(super) fn changes(self, floors: [usize; 2], shape: Shape, pair: Pair) -> [(usize, u8); 2] {
        let lower = usize::from(self.child_below);
        let row = floors[1].saturating_sub((self.axis == self.child).into());
        [
            (row * shape.columns() + self.child, pair[1 - lower]),
            (floors[0] * shape.columns() + self.axis, pair[lower]),
        ]
    }
}

impl Puyo {
    /// For each action, the column of the axis and the clockwise quarter turns of the child from
    /// above it.
    pub fn placements(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.actions()).map(|action| {
            let Placement { axis, child, child_below } = Placement::of(action, self.columns);
            let turns = match child.cmp(&axis) {
                Ordering::Equal if child_below => 2,
                Ordering::Equal => 0,
                Ordering::Greater => 1,
                Ordering::Less => 3,
            };
            (axis, turns)
        })
    }
}

/// The lowest empty row of a column that has no gaps, by bisection, or row 0 if there is none.
#[inline(always)]
pub(super) fn floor(field: &[u8], shape: Shape, column: usize) -> usize {
    let mut row = 0;
    let mut len = shape.rows();
    while len > 1 {
        let half = len / 2;
        let empty = field[(row + half) * shape.columns() + column] == 0;
        row = select_unpredictable(empty, row + half, row);
        len -= half;
    }
    row
}
