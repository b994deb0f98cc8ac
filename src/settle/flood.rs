//! A flood fill that takes one group at a time, a word at a time. Its cost is linear in the size
//! of the group, however that winds.

use std::mem::take;

use super::grid::{Links, MAX_LANES, Span};
use crate::engine::Clock;
use crate::error::Result;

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
    pub fn new(span: Span, links: Links<'a>, cells: &'a mut [u64], pending: &'a mut [u64]) -> Self {
        cells[span.start..span.end + MAX_LANES].fill(0);
        pending[span.start..span.end + MAX_LANES].fill(0);
        Self { span, links, cells, words: Vec::new(), pending, stack: Vec::new(), size: 0 }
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
        clock: &mut Clock,
        mut visit: impl FnMut(&Self),
    ) -> Result<()> {
        for i in self.span.start..self.span.end {
            while seeds[i] != 0 {
                self.size = 0;
                self.reach(i, seeds[i] & seeds[i].wrapping_neg());
                while let Some(word) = self.stack.pop() {
                    clock.tick(4)?;
                    self.follow(word);
                }
                visit(&self);
                for word in self.words.drain(..) {
                    seeds[word] &= !take(&mut self.cells[word]);
                }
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

    #[inline(always)]
    fn follow(&mut self, i: usize) {
        let (Links { east, north }, stride) = (self.links, self.span.stride);
        let run = runs(take(&mut self.pending[i]), east[i]);
        if self.cells[i] == 0 {
            self.words.push(i);
        }
        self.cells[i] |= run;
        self.size += run.count_ones() as usize;
        self.reach(i + stride, run & north[i]);
        self.reach(i - stride, run & north[i - stride]);
        self.reach(i + 1, (run & east[i]) >> 63);
        self.reach(i - 1, (run << 63) & east[i - 1]);
    }
}

/// The runs of linked cells in one word that hold a seed.
#[inline(always)]
fn runs(mut seeds: u64, east: u64) -> u64 {
    let mut span = east;
    for distance in [1, 2, 4, 8, 16, 32] {
        seeds |= ((seeds & span) << distance) | ((seeds >> distance) & span);
        span &= span >> distance;
    }
    seeds
}
