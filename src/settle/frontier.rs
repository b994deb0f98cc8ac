//! Large groups on narrow boards, measured in one scan with a board in each 16-bit lane.
//!
//! The scan goes along each row, from the floor up. Its *frontier* is the last cell seen in each
//! column, held as an entry for that cell's group: the size so far, and the column of the group's
//! latest cell. No two groups share that column, so cells are joined just if their entries are equal.
//!
//! ```text
//!   A A ?      A is (size 3, column 1)      If ? joins both, every A and B in the frontier
//!   A . B      B is (size 1, column 2)      becomes (size 5, column 2).
//! ```
//!
//! On 100x10 boards of two colours, with a `k` of 50, settle takes half as long as by peeling.

use fearless_simd::prelude::*;

use super::grid::{Grid, Links, bits_at};
use crate::bits::set_bits;
use crate::engine::Poller;
use crate::error::Result;

/// A row of a board must fit in a lane.
pub(super) const MAX_COLUMNS: usize = 16;
/// Sizes stop at `k`, and an entry must have room for the sum of two.
pub(super) const MAX_K: usize = (1 << 15) / MAX_COLUMNS - 1;

/// An entry is its column, plus this for each cell.
const ONE_CELL: u16 = MAX_COLUMNS as u16;
const SIZE_BITS: u16 = !(ONE_CELL - 1);

type Words<S> = <S as Simd>::u16s;

/// Some boards of a strip.
pub(super) struct Narrow<'a> {
    pub boards: &'a [usize],
    pub columns: usize,
    /// The columns from one board to the next.
    pub pitch: usize,
}

/// Leaves in `large` at least one cell of each group of `k` or more, and no other.
#[inline(always)]
pub(super) fn find_large<S: Simd>(
    Grid { simd, span }: Grid<S>,
    links: Links,
    Narrow { boards, columns, pitch }: Narrow,
    k: usize,
    large: &mut [u64],
    poller: &mut Poller,
) -> Result<()> {
    let zero = Words::<S>::splat(simd, 0);
    large[span.start..span.end].fill(0);
    for boards in boards.chunks(Words::<S>::LEN) {
        let frontier = &mut [zero; MAX_COLUMNS][..columns];
        for row in (span.start..span.end).step_by(span.stride) {
            poller.tick(columns * columns)?;
            let (mut east, mut south) = (zero, zero);
            for (lane, board) in boards.iter().enumerate() {
                east[lane] = bits_at(&links.east[row..], board * pitch) as u16;
                south[lane] = bits_at(&links.north[row - span.stride..], board * pitch) as u16;
            }
            let found = scan_row::<S>(frontier, east << 1, south, k, zero);
            for lane in set_bits((!found.simd_eq(zero)).to_bitmask()) {
                for column in set_bits(found[lane]) {
                    let bit = boards[lane] * pitch + column;
                    large[row + bit / 64] |= 1 << (bit % 64);
                }
            }
        }
    }
    Ok(())
}

/// Takes in a row whose links have a bit for each column. Returns such bits for the cells that
/// bring a group up to `k`. The frontier is a queue, with the cell below the next one first.
#[inline(always)]
fn scan_row<S: Simd>(
    frontier: &mut [Words<S>],
    west: Words<S>,
    south: Words<S>,
    k: usize,
    zero: Words<S>,
) -> Words<S> {
    let enough = k as u16 * ONE_CELL;
    let mut found = zero;
    let mut entry = zero;
    for column in 0..frontier.len() {
        let bit = 1 << column;
        // No cell's entry is 0, so that stands for no link.
        let left = (west & bit).simd_eq(zero).select(zero, entry);
        let below = (south & bit).simd_eq(zero).select(zero, frontier[0]);
        let joined = left.simd_eq(below).select(zero, left & SIZE_BITS);
        let size = ((below & SIZE_BITS) + ONE_CELL + joined).min(enough);
        entry = size | column as u16;
        for i in 1..frontier.len() {
            let old = frontier[i];
            frontier[i - 1] = (old.simd_eq(left) | old.simd_eq(below)).select(entry, old);
        }
        frontier[frontier.len() - 1] = entry;
        let arrives = size.simd_eq(enough) & left.max(below).simd_lt(enough);
        found = arrives.select(found | bit, found);
    }
    found
}
