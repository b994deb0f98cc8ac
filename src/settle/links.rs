//! The links between like cells, and which cells they make vanish in a round.

use fearless_simd::prelude::*;

use super::grid::{Grid, Links, Side, two_and_three};
use super::planes::{Colours, with_planes};

/// Links each coloured cell to its like neighbours, and marks the coloured cells and the garbage.
#[inline(always)]
pub(super) fn link<S: Simd>(
    grid: Grid<S>,
    colours: &mut Colours,
    garbage_colour: Option<u8>,
    [east, north, coloured, garbage]: [&mut [u64]; 4],
) {
    with_planes!(grid.simd, colours, planes => {
        // Empty cells stand in for garbage when there can be none.
        let colour = garbage_colour.map_or(0, u32::from);
        let colour = if colour >> planes.len() == 0 { colour } else { 0 };
        for i in grid.steps() {
            let [mut tile, mut unlike_east, mut unlike_north, mut unlike_garbage] = [grid.zero(); 4];
            for (bit, plane) in planes.iter().enumerate() {
                let bits = grid.get(plane, i);
                tile |= bits;
                unlike_east |= bits ^ grid.beside(Side::East, plane, i);
                unlike_north |= bits ^ grid.beside(Side::North, plane, i);
                unlike_garbage |= bits ^ u64::from(colour >> bit & 1).wrapping_neg();
            }
            if garbage_colour.is_some() {
                grid.set(garbage, i, tile & !unlike_garbage);
                tile &= unlike_garbage;
            }
            grid.set(coloured, i, tile);
            grid.set(east, i, tile & !unlike_east);
            grid.set(north, i, tile & !unlike_north);
        }
    });
    // What lies above the span is hidden, and joins nothing.
    grid.seal(garbage);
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
