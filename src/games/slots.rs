//! All that a batch remembers.

use super::game::{Layout, Rules};
use crate::error::Result;
use crate::memory::zeros;
use crate::random::Rng;

/// An entry or a row for each slot.
pub(super) struct Slots {
    pub boards: Vec<u8>,
    pub extras: Vec<u8>,
    pub rngs: Vec<Rng>,
    pub scores: Vec<i64>,
    pub steps: Vec<u32>,
    pub illegal_streaks: Vec<u32>,
    pub terminated: Vec<bool>,
    pub truncated: Vec<bool>,
}

/// Some consecutive [`Slots`].
pub(super) struct Run<'a> {
    pub boards: &'a mut [u8],
    pub extras: &'a mut [u8],
    pub rngs: &'a mut [Rng],
    pub scores: &'a mut [i64],
    pub steps: &'a mut [u32],
    pub illegal_streaks: &'a mut [u32],
    pub terminated: &'a mut [bool],
    pub truncated: &'a mut [bool],
}

impl Slots {
    pub fn zeroed(layout: &Layout, count: usize) -> Result<Self> {
        Ok(Self {
            boards: zeros(count.saturating_mul(layout.shape.cells()))?,
            extras: zeros(count.saturating_mul(layout.extra))?,
            rngs: zeros(count)?,
            scores: zeros(count)?,
            steps: zeros(count)?,
            illegal_streaks: zeros(count)?,
            terminated: zeros(count)?,
            truncated: zeros(count)?,
        })
    }

    pub fn all(&mut self) -> Run<'_> {
        let Self { boards, extras, rngs, scores, steps, illegal_streaks, terminated, truncated } =
            self;
        Run { boards, extras, rngs, scores, steps, illegal_streaks, terminated, truncated }
    }
}

impl Layout {
    /// The memory that one slot takes.
    pub fn slot_bytes(&self) -> usize {
        self.shape.cells() + self.extra + size_of::<(Rng, i64, [u32; 2])>() + size_of::<[bool; 2]>()
    }
}

/// Splits off the first `len` items, or all if there are fewer.
pub(super) fn front<'a, T>(items: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    items.split_off_mut(..len.min(items.len())).unwrap_or_default()
}

impl Run<'_> {
    pub fn split_off(&mut self, layout: &Layout, count: usize) -> Self {
        Self {
            boards: front(&mut self.boards, count * layout.shape.cells()),
            extras: front(&mut self.extras, count * layout.extra),
            rngs: front(&mut self.rngs, count),
            scores: front(&mut self.scores, count),
            steps: front(&mut self.steps, count),
            illegal_streaks: front(&mut self.illegal_streaks, count),
            terminated: front(&mut self.terminated, count),
            truncated: front(&mut self.truncated, count),
        }
    }

    /// Starts a new game in a slot, and returns its board.
    pub fn restart(&mut self, rules: &dyn Rules, slot: usize) -> &mut [u8] {
        let (cells, extra) = (rules.layout().shape.cells(), rules.layout().extra);
        let board = &mut self.boards[slot * cells..][..cells];
        rules.deal(board, &mut self.extras[slot * extra..][..extra], &mut self.rngs[slot]);
        (self.scores[slot], self.steps[slot], self.illegal_streaks[slot]) = (0, 0, 0);
        (self.terminated[slot], self.truncated[slot]) = (false, false);
        board
    }
}
