//! Which cells vanish in a round.

use fearless_simd::prelude::*;

use super::grid::{Bits, Grid, Links, Side, two_and_three};
use super::planes::Colours;

/// Links each coloured cell to its like neighbours, and marks the coloured cells and the garbage.
#[inline(always)]
pub(super) fn link<S: Simd>(
    grid: Grid<S>,
    colours: &Colours,
    garbage_colour: Option<u8>,
    [east, north, coloured, garbage]: [&mut [u64]; 4],
) {
    if let Some(colour) = garbage_colour {
        let absent = u32::from(colour) >> colours.depth != 0;
        for i in grid.steps() {
            let mut unlike = if absent { !grid.zero() } else { grid.zero() };
            for (bit, plane) in colours.planes().enumerate() {
                let wanted = u64::from(colour >> bit & 1).wrapping_neg();
                unlike |= grid.get(plane, i) ^ Bits::<S>::splat(grid.simd, wanted);
            }
            grid.set(garbage, i, !unlike);
        }
        grid.seal(garbage);
    }
    for i in grid.steps() {
        let [mut tile, mut unlike_east, mut unlike_north] = [grid.zero(); 3];
        for plane in colours.planes() {
            let bits = grid.get(plane, i);
            tile |= bits;
            unlike_east |= bits ^ grid.beside(Side::East, plane, i);
            unlike_north |= bits ^ grid.beside(Side::North, plane, i);
        }
        if garbage_colour.is_some() {
            tile &= !grid.get(garbage, i);
        }
        grid.set(coloured, i, tile);
        grid.set(east, i, tile & !unlike_east);
        grid.set(north, i, tile & !unlike_north);
    }
    // What lies above the span is hidden, and joins nothing.
    grid.seal(coloured);
    grid.seal(east);
    grid.span.lowest(grid.span.rows() - 1).on(grid.simd).seal(north);
}

/// Marks the groups of `k` or more cells, for `k` from 2 to 4, with no flood fill.
///
/// A group has three cells when one of them has two links. It has four when one has three links,
/// or two linked cells have two each. Every other cell of the group is next to such a core.
#[inline(always)]
pub(super) fn mark_small<S: Simd>(
    grid: Grid<S>,
    links: Links,
    k: usize,
    gone: &mut [u64],
    [two, core]: [&mut [u64]; 2],
) {
    if k == 2 {
        for i in grid.steps() {
            let [a, b, c, d] = grid.linked(links, i);
            grid.set(gone, i, a | b | c | d);
        }
        return;
    }
    for i in grid.steps() {
        let (two_links, three_links) = two_and_three::<S>(grid.linked(links, i));
        grid.set(two, i, two_links);
        grid.set(core, i, three_links);
    }
    if k == 4 {
        for i in grid.steps() {
            let paired = grid.get(two, i) & grid.touching(links, two, i);
            grid.set(core, i, grid.get(core, i) | paired);
        }
    }
    grid.grow(links, if k == 3 { two } else { core }, gone);
}

/// Keeps only the garbage that lies beside a vanishing cell, and adds it to those.
#[inline(always)]
pub(super) fn take_garbage<S: Simd>(grid: Grid<S>, gone: &mut [u64], garbage: &mut [u64]) {
    for i in grid.steps() {
        let [a, b, c, d] = grid.around(gone, i);
        grid.set(garbage, i, grid.get(garbage, i) & (a | b | c | d));
    }
    for i in grid.steps() {
        grid.set(gone, i, grid.get(gone, i) | grid.get(garbage, i));
    }
}
