//! The colour and size of each vanishing group, for games that score by them.

use fearless_simd::prelude::*;

use super::flood::Flood;
use super::grid::{Bits, Grid, Links};
use super::planes::Colours;
use crate::engine::Clock;
use crate::error::Result;

/// With at most seven cells a row, a group of this many rows can be counted in a byte.
const MAX_ROWS: usize = 32;

/// Calls `visit` with the board, colour and size of each group in `cells`. Uses up `cells`.
#[inline(always)]
pub(super) fn each_group<S: Simd>(
    grid: Grid<S>,
    (links, colours, pitch): (Links, &Colours, usize),
    [cells, group, pending]: [&mut [u64]; 3],
    clock: &mut Clock,
    mut visit: impl FnMut(usize, u8, usize),
) -> Result<()> {
    let span = grid.span;
    let byte_lanes = pitch == 8 && cfg!(target_endian = "little");
    if byte_lanes && span.stride >= Grid::<S>::LANES && span.rows() <= MAX_ROWS {
        for column in (0..span.stride).step_by(Grid::<S>::LANES) {
            in_byte_lanes(grid, (links, colours), cells, column, &mut visit);
        }
        return Ok(());
    }
    Flood::new(span, links, group, pending).each_group(cells, clock, |group| {
        let (i, word) = group.words().next().expect("a group has a cell");
        let bit = word.trailing_zeros() as usize;
        let colour = colours.planes().rev().fold(0, |c, plane| 2 * c + (plane[i] >> bit & 1));
        visit(((i - span.start) % span.stride * 64 + bit) / pitch, colour as u8, group.size);
    })
}

/// One row of a vector of boards that are a byte wide.
#[derive(Clone, Copy)]
struct Row<S: Simd> {
    east: Bits<S>,
    north: Bits<S>,
    uncounted: Bits<S>,
    group: Bits<S>,
}

/// Floods a group of every board in the vector at `column` at once, until none has a group left.
#[inline(always)]
fn in_byte_lanes<S: Simd>(
    grid: Grid<S>,
    (links, colours): (Links, &Colours),
    cells: &[u64],
    column: usize,
    visit: &mut impl FnMut(usize, u8, usize),
) {
    let (zero, none) = (grid.zero(), grid.zero().to_bytes());
    let at = |row: usize| grid.span.start + row * grid.span.stride + column;
    let mut rows = [Row::<S> { east: zero, north: zero, uncounted: zero, group: zero }; MAX_ROWS];
    let rows = &mut rows[..grid.span.rows()];
    for (r, row) in rows.iter_mut().enumerate() {
        (row.east, row.north) = (grid.get(links.east, at(r)), grid.get(links.north, at(r)));
        row.uncounted = grid.get(cells, at(r));
    }
    loop {
        // Each board's seed is the first cell of its lowest row that has any.
        let mut seeking = none.simd_eq(none);
        for row in rows.iter_mut() {
            let cells = row.uncounted.to_bytes();
            row.group = seeking.select(cells & (none - cells), none).bitcast();
            seeking &= cells.simd_eq(none);
        }
        let mut boards = (!seeking).to_bitmask();
        if boards == 0 {
            return;
        }
        while sweep(grid, rows) {}

        let (mut size, mut colour) = (none, none);
        for row in rows.iter_mut() {
            size += row.group.to_bytes().count_ones();
            row.uncounted &= !row.group;
        }
        for plane in colours.planes().rev() {
            let mut set = zero;
            for (r, row) in rows.iter().enumerate() {
                set |= row.group & grid.get(plane, at(r));
            }
            colour += colour + set.to_bytes().min(1);
        }
        while boards != 0 {
            let lane = boards.trailing_zeros() as usize;
            visit(8 * column + lane, colour[lane], size[lane].into());
            boards &= boards - 1;
        }
    }
}

/// Spreads the groups up and then down, and a step sideways each way. Tells whether there may be
/// further to go.
#[inline(always)]
fn sweep<S: Simd>(grid: Grid<S>, rows: &mut [Row<S>]) -> bool {
    #[inline(always)]
    fn widen<S: Simd>(cells: Bits<S>, east: Bits<S>) -> Bits<S> {
        cells | ((cells & east) << 1) | ((cells >> 1) & east)
    }

    let mut rising = grid.zero();
    for row in rows.iter_mut() {
        row.group = widen::<S>(row.group, row.east) | rising;
        rising = row.group & row.north;
        row.group = widen::<S>(row.group, row.east);
    }
    let (mut above, mut unfinished) = (grid.zero(), grid.zero());
    for row in rows.iter_mut().rev() {
        let cells = row.group | (above & row.north);
        row.group = widen::<S>(cells, row.east);
        unfinished |= (row.group ^ cells) | (cells & row.north & !above);
        above = cells;
    }
    grid.any(unfinished)
}
