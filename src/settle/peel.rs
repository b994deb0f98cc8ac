//! Groups of five or more, measured all at once by peeling.
//!
//! Cutting the top link of every 2x2 block keeps each group whole and leaves nearly all of them
//! trees. Every cell starts with weight 1. A leaf hands its weight to its one neighbour and drops
//! out, so a small tree ends as one cell that weighs what the group does:
//!
//! ```text
//!   1-1-1       . 3 .       . . .
//!     |     ->    |     ->
//!     1-1       . 2 .       . 5 .
//! ```
//!
//! Weights are four bit planes, which count to [`CAP`]. What that leaves open, a ring around other
//! tiles or a group that may be short of a larger `k`, goes to the flood fill.

use fearless_simd::prelude::*;

use super::grid::{Bits, Grid, Links, Side, two_and_three};
use crate::backend::enter;
use crate::engine::Poller;
use crate::error::Result;

const WEIGHT_BITS: usize = 4;
pub(super) const CAP: usize = 1 << WEIGHT_BITS;

/// The planes that peeling works in.
pub(super) const PLANES: usize = 3 + WEIGHT_BITS;

struct Forest<'a> {
    east: &'a mut [u64],
    north: &'a mut [u64],
    leaves: &'a mut [u64],
    weight: [&'a mut [u64]; WEIGHT_BITS],
    /// The cells whose weight has overflowed.
    heavy: &'a mut [u64],
}

/// Gives each group of `k` or more a cell in `large`, or if it is in doubt, in `open`.
#[inline(always)]
pub(super) fn find_large<S: Simd>(
    grid: Grid<S>,
    links: Links,
    k: usize,
    large: &mut [u64],
    open: &mut [u64],
    [east, north, weight @ ..]: [&mut [u64]; PLANES - 1],
    poller: &mut Poller,
) -> Result<()> {
    let simd = grid.simd;
    let size = k.min(CAP);
    let mut forest = Forest { east, north, leaves: open, weight, heavy: large };
    forest.plant(grid, links);
    // A pass takes two or more cells from a tree, and one or more from a ring of at least eight.
    // So a group that still has a leaf after these passes has `size` cells.
    for _ in 0..(size - 2).div_ceil(2) {
        poller.tick(16 * grid.span.len())?;
        let peeled = enter!(simd => forest.peel(grid, Side::North, Side::South))
            | enter!(simd => forest.peel(grid, Side::East, Side::West))
            | enter!(simd => forest.peel(grid, Side::South, Side::North))
            | enter!(simd => forest.peel(grid, Side::West, Side::East));
        if !peeled {
            break;
        }
    }
    forest.judge(grid, size, k == size);
    Ok(())
}

impl Forest<'_> {
    #[inline(always)]
    fn links(&self) -> Links<'_> {
        Links { east: self.east, north: self.north }
    }

    #[inline(always)]
    fn plant<S: Simd>(&mut self, grid: Grid<S>, links: Links) {
        for i in grid.steps() {
            let below = i - grid.span.stride;
            let block = grid.get(links.east, below) & grid.get(links.north, below);
            grid.set(self.east, i, grid.get(links.east, i) & !block);
            grid.set(self.north, i, grid.get(links.north, i));
            grid.set(self.heavy, i, grid.zero());
            for (bit, plane) in self.weight.iter_mut().enumerate() {
                grid.set(plane, i, if bit == 0 { !grid.zero() } else { grid.zero() });
            }
        }
        grid.seal(self.leaves);
    }

    /// Peels the leaves whose link points `to` one side, and tells whether there were any.
    #[inline(always)]
    fn peel<S: Simd>(&mut self, grid: Grid<S>, to: Side, from: Side) -> bool {
        let mut any = grid.zero();
        for i in grid.steps() {
            let mut linked = grid.linked(self.links(), i);
            let link = std::mem::replace(&mut linked[to as usize], grid.zero());
            let leaves = link & !(linked[0] | linked[1] | linked[2] | linked[3]);
            grid.set(self.leaves, i, leaves);
            any |= leaves;
        }
        if !grid.any(any) {
            return false;
        }
        // Walk against the flow, so that no load has to wait for the store before it.
        if matches!(to, Side::North | Side::East) {
            for i in grid.steps().rev() {
                self.receive(grid, from, i);
            }
        } else {
            for i in grid.steps() {
                self.receive(grid, from, i);
            }
        }
        true
    }

    /// Adds to each cell the weight of the leaf on side `from`, and cuts the link between them.
    #[inline(always)]
    fn receive<S: Simd>(&mut self, grid: Grid<S>, from: Side, i: usize) {
        let takers = grid.beside(from, self.leaves, i);
        let mut carry = grid.zero();
        for plane in &mut self.weight {
            let own = grid.get(plane, i);
            let gift = grid.beside(from, plane, i) & takers;
            grid.set(plane, i, own ^ gift ^ carry);
            carry = (own & gift) | (carry & (own ^ gift));
        }
        grid.set(self.heavy, i, grid.get(self.heavy, i) | carry);
        let (links, cut) = match from {
            Side::North => (&mut *self.north, takers),
            Side::East => (&mut *self.east, takers),
            Side::South => (&mut *self.north, grid.get(self.leaves, i)),
            Side::West => (&mut *self.east, grid.get(self.leaves, i)),
        };
        grid.set(links, i, grid.get(links, i) & !cut);
    }

    /// Leaves in `heavy` cells that vanish, and in `leaves` cells that may. Each group that has
    /// `size` cells gets a cell in one of them; it vanishes for sure only if that is `enough`.
    #[inline(always)]
    fn judge<S: Simd>(&mut self, grid: Grid<S>, size: usize, enough: bool) {
        for i in grid.steps() {
            let mut over: Bits<S> = grid.zero();
            for (bit, plane) in self.weight.iter().enumerate() {
                let set = grid.get(plane, i);
                over = if (size - 1) >> bit & 1 == 1 { over & set } else { over | set };
            }
            let linked = grid.linked(self.links(), i);
            let unpeeled = linked[0] | linked[1] | linked[2] | linked[3];
            let leaves = unpeeled & !two_and_three::<S>(linked).0;
            let large = grid.get(self.heavy, i) | over | leaves;
            grid.set(self.heavy, i, if enough { large } else { grid.zero() });
            grid.set(self.leaves, i, large | unpeeled);
        }
    }
}
