//! A flood fill that takes one group at a time, a word at a time. Its cost is linear in the size
//! of the group, however that winds.

use std::mem::take;

use fearless_simd::Simd;

use super::grid::{Grid, Links, MAX_LANES, Side, Span};
use crate::engine::Poller;
use crate::error::Result;
use crate::memory::with_capacity;

/// How often to sweep all groups up and down before the few still growing are flooded one by one.
const MAX_GROWTH: usize = 24;

/// Grows the cells in `gone` to whole groups, and adds the groups of `k` or more that have a cell in
/// `open`. Uses up `open`.
#[inline(always)]
pub(super) fn complete<S: Simd>(
    grid: Grid<S>,
    links: Links,
    k: usize,
    gone: &mut [u64],
    open: &mut [u64],
    [before, group, pending]: [&mut [u64]; 3],
    poller: &mut Poller,
) -> Result<()> {
    let mut growing = true;
    for _ in 0..poller.engine.task(MAX_GROWTH) {
        poller.tick(grid.span.len())?;
        grid.sweep(links, grid.steps(), Side::South, gone, before);
        growing = grid.sweep(links, grid.steps().rev(), Side::North, before, gone);
        if !growing {
            break;
        }
    }
    let mut any_open = grid.zero();
    for i in grid.steps() {
        let done = grid.get(if growing { before } else { gone }, i);
        let cells = (grid.get(open, i) | grid.get(gone, i)) & !done;
        grid.set(open, i, cells);
        any_open |= cells;
    }
    if !grid.any(any_open) {
        return Ok(());
    }
    Flood::new(grid.span, links, group, pending)?.each_group(open, poller, |group| {
        if group.size >= k {
            group.words().for_each(|(i, cells)| gone[i] |= cells);
        }
    })
}

pub(super) struct Flood<'a> {
    span: Span,
    links: Links<'a>,
    /// The cells of the group so far, and the words that hold any.
    cells: &'a mut [u64],
    words: Vec<usize>,
    /// The cells reached but not yet followed, and the words that hold any.
    pending: &'a mut [u64],
    stack: Vec<usize>,
    pub size: usize,
}

impl<'a> Flood<'a> {
    pub fn new(
        span: Span,
        links: Links<'a>,
        cells: &'a mut [u64],
        pending: &'a mut [u64],
    ) -> Result<Self> {
        cells[span.start..span.end + MAX_LANES].fill(0);
        pending[span.start..span.end + MAX_LANES].fill(0);
        // Neither holds a word twice.
        let (words, stack) = (with_capacity(cells.len())?, with_capacity(cells.len())?);
        Ok(Self { span, links, cells, words, pending, stack, size: 0 })
    }

    /// The current group, as indices of words and its cells in each.
    pub fn words(&self) -> impl Iterator<Item = (usize, u64)> {
        self.words.iter().map(|&i| (i, self.cells[i]))
    }

    /// Visits once each group that has a cell in `seeds`. Uses up `seeds`.
    #[inline(always)]
    pub fn each_group(
        mut self,
        seeds: &mut [u64],
        poller: &mut Poller,
        mut visit: impl FnMut(&Self),
    ) -> Result<()> {
        let mut i = self.span.start;
        while let Some(skipped) = first_nonzero(&seeds[i..self.span.end]) {
            (i, self.size) = (i + skipped, 0);
            self.reach(i, seeds[i] & seeds[i].wrapping_neg());
            while let Some(word) = self.stack.pop() {
                let before = self.size;
                self.follow(word);
                poller.tick(4 + self.size - before)?;
            }
            visit(&self);
            for word in self.words.drain(..) {
                seeds[word] &= !take(&mut self.cells[word]);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn reach(&mut self, i: usize, cells: u64) {
        let new = cells & !self.cells[i];
        if new != 0 {
            if self.pending[i] == 0 {
                self.stack.push(i);
            }
            self.pending[i] |= new;
        }
    }

    /// Takes in the cells pending in word `i`, and all straight above or below them.
    #[inline(always)]
    fn follow(&mut self, i: usize) {
        let north = self.links.north;
        let stride = self.span.stride;
        let start = take(&mut self.pending[i]) & !self.cells[i];
        if start == 0 {
            return;
        }
        let run = self.take_runs(i, start);
        let mut at = i;
        let mut cells = run;
        while let next @ 1.. = cells & north[at] & !self.cells[at + stride] {
            cells = self.take_runs(at + stride, next);
            self.reach(at, cells & north[at]);
            at += stride;
        }
        (at, cells) = (i, run);
        while let next @ 1.. = cells & north[at - stride] & !self.cells[at - stride] {
            cells = self.take_runs(at - stride, next);
            self.reach(at, cells & north[at - stride]);
            at -= stride;
        }
    }

    /// Adds to the group the runs of linked cells in word `i` that hold a seed, and returns them.
    #[inline(always)]
    fn take_runs(&mut self, i: usize, seeds: u64) -> u64 {
        let east = self.links.east[i];
        // Westwards by doubling, while any run is that long. Eastwards, a carry does it.
        let mut run = seeds;
        let mut span = east;
        for distance in [1, 2, 4, 8, 16, 32] {
            run |= (run >> distance) & span;
            span &= span >> distance;
            if distance == 8 && span == 0 {
                break;
            }
        }
        run |= (run & east).wrapping_add(east) ^ east;
        if self.cells[i] == 0 {
            self.words.push(i);
        }
        self.cells[i] |= run;
        self.size += run.count_ones() as usize;
        if run & (1 << 63 | 1) != 0 {
            self.reach(i + 1, (run & east) >> 63);
            self.reach(i - 1, (run << 63) & self.links.east[i - 1]);
        }
        run
    }
}

/// Seeds are few, so this passes over a vector of words at a time.
#[inline(always)]
fn first_nonzero(words: &[u64]) -> Option<usize> {
    let blocks = words.as_chunks::<MAX_LANES>().0.iter();
    let first = MAX_LANES * blocks.take_while(|&block| *block == [0; MAX_LANES]).count();
    Some(first + words[first..].iter().position(|&word| word != 0)?)
}
