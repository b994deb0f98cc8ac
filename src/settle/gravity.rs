//! Gravity, as a logarithmic shifter.
//!
//! A tile must fall by the number of holes below it. Stage `j` lowers by `2^j` rows every tile for
//! which that number has bit `j` set. Taking the low bit first, no tile ever lands on another, and
//! the bit at the place that a tile has reached equals the bit at the place where it began.

use fearless_simd::Simd;

use super::grid::{Grid, Span};
use super::planes::{Colours, with_planes};
use crate::engine::Poller;
use crate::error::Result;

/// Marks the empty cells in `holes`, and tells whether any lies under a tile.
#[inline(always)]
pub(super) fn find_holes<S: Simd>(grid: Grid<S>, colours: &Colours, holes: &mut [u64]) -> bool {
    let mut floating = grid.zero();
    for i in grid.steps() {
        let (mut here, mut above) = (grid.zero(), grid.zero());
        for plane in colours.planes() {
            here |= grid.get(plane, i);
            above |= grid.get(plane, i + grid.span.stride);
        }
        grid.set(holes, i, !here);
        floating |= above & !here;
    }
    grid.any(floating)
}

/// The span without its empty top rows, give or take those that share a vector with a tile.
#[inline(always)]
pub(super) fn trim<S: Simd>(grid: Grid<S>, colours: &Colours) -> Span {
    for i in grid.steps().rev() {
        let mut tiles = grid.zero();
        for plane in colours.planes() {
            tiles |= grid.get(plane, i);
        }
        if grid.any(tiles) {
            let words = i + Grid::<S>::LANES - grid.span.start;
            return grid.span.lowest(words.div_ceil(grid.span.stride));
        }
    }
    grid.span.lowest(0)
}

/// Empties the cells in `holes` and closes the gaps. Uses up `holes`.
#[inline(always)]
pub(super) fn fall<S: Simd>(
    grid: Grid<S>,
    colours: &mut Colours,
    holes: &mut [u64],
    odd: &mut [u64],
    poller: &mut Poller,
) -> Result<()> {
    with_planes!(grid.simd, colours, mut planes => {
        let Span { stride, start, end } = grid.span;
        for i in grid.steps() {
            let kept = !grid.get(holes, i);
            for plane in &mut planes {
                grid.set(plane, i, grid.get(plane, i) & kept);
            }
        }
        let mut distance = stride;
        let mut more = true;
        while more && distance < end - start {
            poller.tick(end - start)?;
            more = halve(grid, holes, odd);
            lower(grid, &mut planes, odd, distance);
            distance *= 2;
        }
        Ok(())
    })
}

/// Marks in `odd` the cells with an odd number of holes at or below them, and keeps every second
/// hole of each column. Tells whether any is left.
#[inline(always)]
fn halve<S: Simd>(grid: Grid<S>, holes: &mut [u64], odd: &mut [u64]) -> bool {
    let Span { stride, start, end } = grid.span;
    let holes = &mut holes[start..end];
    let odd = &mut odd[start..end];
    let in_vectors = stride - stride % Grid::<S>::LANES;
    let mut left = grid.zero();
    for column in (0..in_vectors).step_by(Grid::<S>::LANES) {
        let mut parity = grid.zero();
        for (holes, odd) in holes.chunks_exact_mut(stride).zip(odd.chunks_exact_mut(stride)) {
            let here = grid.get(holes, column);
            left |= parity & here;
            grid.set(holes, column, parity & here);
            parity ^= here;
            grid.set(odd, column, parity);
        }
    }
    let mut rest = 0;
    let mut add = |parity: &mut u64, holes: &mut u64, odd: &mut u64| {
        (*parity, *holes) = (*parity ^ *holes, *parity & *holes);
        *odd = *parity;
        rest |= *holes;
    };
    for column in in_vectors..stride {
        let mut parity = 0;
        for (holes, odd) in holes.chunks_exact_mut(stride).zip(odd.chunks_exact_mut(stride)) {
            add(&mut parity, &mut holes[column], &mut odd[column]);
        }
    }
    grid.any(left) || rest != 0
}

/// Moves the cells in `moving` down by `distance` words.
#[inline(always)]
fn lower<S: Simd>(grid: Grid<S>, planes: &mut [&mut [u64]], moving: &[u64], distance: usize) {
    let Span { start, end, .. } = grid.span;
    let distance = distance as u32 as usize;
    let middle = start + (end - start - distance).next_multiple_of(Grid::<S>::LANES);
    for i in (Span { end: middle, ..grid.span }).on(grid.simd).steps() {
        let (leaving, arriving) = (grid.get(moving, i), grid.get(moving, i + distance));
        for plane in &mut *planes {
            let above = grid.get(plane, i + distance);
            grid.set(plane, i, (grid.get(plane, i) & !leaving) | (above & arriving));
        }
    }
    for i in (Span { start: middle.min(end), ..grid.span }).on(grid.simd).steps() {
        let leaving = grid.get(moving, i);
        for plane in &mut *planes {
            grid.set(plane, i, grid.get(plane, i) & !leaving);
        }
    }
}
