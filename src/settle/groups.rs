//! Every group of a board with its number and size, by union-find in the results' own memory.
//!
//! ```text
//!   board      each cell points      cells whose west and north     numbers pass down
//!              north, or west        both match join those two      the pointers
//!   . a a      . * <                 . * <                          0 1 1
//!   a a b      * ^ *                 ' ^ *     ' points to cell 1   1 1 2
//! ```
//!
//! A pointer always leads to an earlier cell, so a group's root `*` is its first in reading order.

use std::hint::select_unpredictable;

use itertools::izip;

use crate::backend::dispatch;
use crate::boards::Boards;
use crate::engine::{Engine, Poller};
use crate::error::{Result, check_room};

/// The cells in a task, or in one step of a large board.
const TASK: usize = 1 << 16;

impl Engine<'_> {
    /// Finds the groups: cells of one colour joined horizontally or vertically. Nothing falls.
    ///
    /// Each cell gets the number of its group in `labels`, and that group's size in `sizes`, or 0 in
    /// both if it is empty. A board counts from 1, in the reading order of each group's first cell.
    ///
    /// # Errors
    /// If the results have another length than the cells.
    pub fn groups(&self, boards: Boards, labels: &mut [i32], sizes: &mut [i32]) -> Result<()> {
        check_room(labels, boards.cells().len())?;
        check_room(sizes, boards.cells().len())?;
        let cells = boards.shape().cells();
        let columns = boards.shape().columns();
        let n = self.task(TASK.div_ceil(cells));
        let [labels, sizes] = [labels, sizes].map(bytemuck::cast_slice_mut::<i32, u32>);
        let tasks =
            izip!(boards.chunks(n), labels.chunks_mut(n * cells), sizes.chunks_mut(n * cells));
        self.each(2 * boards.cells().len(), tasks, |_, (boards, labels, sizes)| {
            let poller = &mut Poller::new(self);
            for (board, labels, sizes) in
                izip!(boards.chunks(cells), labels.chunks_mut(cells), sizes.chunks_mut(cells))
            {
                dispatch!(self.backend, _simd => point(board, columns, labels, sizes));
                join(columns, labels, sizes, poller)?;
                number(board, labels, sizes);
                poller.tick(2 * cells)?;
                measure(labels, sizes);
            }
            Ok(())
        })
    }
}

/// Points each cell to a like neighbour or to itself, and marks the cells that join two trees.
#[inline(always)]
fn point(board: &[u8], columns: usize, parents: &mut [u32], joins: &mut [u32]) {
    (parents[0], joins[0]) = (0, 0);
    for i in 1..columns {
        (parents[i], joins[i]) = (i as u32 - u32::from(board[i] == board[i - 1]), 0);
    }
    if board.len() == columns {
        return;
    }
    // One loop takes all other rows as if they were one, and the next mends their first cells.
    let first = columns + 1;
    let up = columns as u32;
    for (i, parent, join, &cell, &west, &north, &corner) in izip!(
        first as u32..board.len() as u32,
        &mut parents[first..],
        &mut joins[first..],
        &board[first..],
        &board[first - 1..],
        &board[1..],
        board,
    ) {
        *parent = i - select_unpredictable(cell == north, up, u32::from(cell == west));
        *join = u32::from((cell == north) & (cell == west) & (cell != corner) & (cell != 0));
    }
    for i in (columns..board.len()).step_by(columns) {
        (parents[i], joins[i]) = (i as u32 - up * u32::from(board[i] == board[i - columns]), 0);
    }
}

/// Joins the trees that meet in each marked cell, and leaves `joins` zero.
fn join(columns: usize, parents: &mut [u32], joins: &mut [u32], poller: &mut Poller) -> Result<()> {
    fn root(parents: &mut [u32], mut cell: usize) -> usize {
        while parents[cell] as usize != cell {
            parents[cell] = parents[parents[cell] as usize];
            cell = parents[cell] as usize;
        }
        cell
    }

    // Marks are rare and cannot be guessed, so they are first listed without a branch.
    let mut count = 0;
    for i in columns..joins.len() {
        let marked = joins[i] as usize;
        joins[count] = i as u32;
        count += marked;
    }
    for cells in joins[..count].chunks(TASK) {
        poller.tick(8 * cells.len())?;
        for &cell in cells {
            let (north, west) = (root(parents, cell as usize), root(parents, cell as usize - 1));
            parents[north.max(west)] = north.min(west) as u32;
        }
    }
    joins.fill(0);
    Ok(())
}

/// Turns pointers into labels, and counts the cells with label `n` in `counts[n - 1]`.
fn number(board: &[u8], labels: &mut [u32], counts: &mut [u32]) {
    let mut last = 0;
    for (i, &cell) in board.iter().enumerate() {
        let parent = labels[i] as usize;
        last += u32::from((parent == i) & (cell != 0));
        let label = select_unpredictable(parent == i, last, labels[parent]);
        labels[i] = select_unpredictable(cell == 0, 0, label);
        counts[label.saturating_sub(1) as usize] += u32::from(cell != 0);
    }
}

/// Turns the counts into a size for each cell. No cell's count lies after it, so this goes backwards.
fn measure(labels: &[u32], sizes: &mut [u32]) {
    for (i, &label) in labels.iter().enumerate().rev() {
        sizes[i] = select_unpredictable(label == 0, 0, sizes[label.saturating_sub(1) as usize]);
    }
}
