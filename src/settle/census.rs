//! The colour and size of each vanishing group, for games that score by them.

use fearless_simd::prelude::*;

use super::flood::Flood;
use super::grid::{Bits, Grid, Links};
use super::planes::Colours;
use crate::engine::Poller;
use crate::error::Result;

/// The tallest boards that go in byte lanes. A byte could count the cells of 36 rows.
const MAX_ROWS: usize = 16;

/// Takes note of vanishing groups.
pub(crate) trait Census {
    /// One group for each board from `first` on, or none where the size is 0.
    fn add(&mut self, first: usize, colours: &[u8], sizes: &[impl Copy + Into<u16>]);
}

/// What makes groups of a strip's vanishing cells.
#[derive(Clone, Copy)]
pub(super) struct Vanishing<'a> {
    pub links: Links<'a>,
    pub colours: &'a Colours,
    /// The columns from one board to the next.
    pub pitch: usize,
    /// No group is smaller.
    pub k: usize,
}

impl Vanishing<'_> {
    /// Tells `census` of each group in `cells`, and uses those up.
    #[inline(always)]
    pub fn each<S: Simd>(
        self,
        grid: Grid<S>,
        cells: &mut [u64],
        [flooded, pending]: [&mut [u64]; 2],
        poller: &mut Poller,
        census: &mut impl Census,
    ) -> Result<()> {
        let Self { links, colours, pitch, .. } = self;
        let span = grid.span;
        let byte_lanes = pitch == 8 && cfg!(target_endian = "little");
        if byte_lanes && span.stride >= Grid::<S>::LANES && span.rows() <= MAX_ROWS {
            for column in (0..span.stride).step_by(Grid::<S>::LANES) {
                in_byte_lanes(grid, self, cells, column, census);
            }
            return Ok(());
        }
        Flood::new(span, links, flooded, pending)?.each_group(cells, poller, |group| {
            let (i, word) = group.words().next().expect("a group has a cell");
            let bit = word.trailing_zeros() as usize;
            let colour = colours.planes().rev().fold(0, |c, plane| 2 * c + (plane[i] >> bit & 1));
            let board = ((i - span.start) % span.stride * 64 + bit) / pitch;
            census.add(board, &[colour as u8], &[u16::try_from(group.size).unwrap_or(u16::MAX)]);
        })
    }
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
    Vanishing { links, colours, k, .. }: Vanishing,
    cells: &[u64],
    column: usize,
    census: &mut impl Census,
) {
    let zero = grid.zero();
    let none = grid.zero().to_bytes();
    let at = |row: usize| grid.span.start + row * grid.span.stride + column;
    let mut rows = [Row::<S> { east: zero, north: zero, uncounted: zero, group: zero }; MAX_ROWS];
    let rows = &mut rows[..grid.span.rows()];
    let mut left = none;
    for (r, row) in rows.iter_mut().enumerate() {
        (row.east, row.north) = (grid.get(links.east, at(r)), grid.get(links.north, at(r)));
        row.uncounted = grid.get(cells, at(r));
        left += row.uncounted.to_bytes().count_ones();
    }
    while left.simd_eq(none).any_false() {
        // Fewer than `2 * k` cells are a single group. The other boards flood from the first cell
        // of their lowest row.
        let single = left.simd_lt(k.min(127) as u8 * 2);
        let mut seeking = !single;
        for row in rows.iter_mut() {
            let cells = row.uncounted.to_bytes();
            let seed = seeking.select(cells & (none - cells), none);
            row.group = single.select(cells, seed).bitcast();
            seeking &= cells.simd_eq(none);
        }
        let mut size = left;
        let mut colour = none;
        if single.any_false() {
            while sweep(grid, rows) {}
            size = none;
            for row in rows.iter_mut() {
                size += row.group.to_bytes().count_ones();
                row.uncounted &= !row.group;
            }
        }
        for plane in colours.planes().rev() {
            let mut set = zero;
            for (r, row) in rows.iter().enumerate() {
                set |= row.group & grid.get(plane, at(r));
            }
            colour = (colour << 1) | set.to_bytes().min(1);
        }
        census.add(8 * column, colour.as_slice(), size.as_slice());
        left -= size;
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
    let mut above = grid.zero();
    let mut unfinished = grid.zero();
    for row in rows.iter_mut().rev() {
        let cells = row.group | (above & row.north);
        row.group = widen::<S>(cells, row.east);
        unfinished |= (row.group ^ cells) | (cells & row.north & !above);
        above = cells;
    }
    grid.any(unfinished)
}
