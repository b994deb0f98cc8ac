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

    /// Starts a new game in `slot` and its other seat, unless `slot` is itself a second seat.
    pub fn restart(&mut self, rules: &dyn Rules, slot: usize) {
        let &Layout { seats, shape, extra, .. } = rules.layout();
        if slot & (seats - 1) != 0 {
            return;
        }
        let board = &mut self.boards[slot * shape.cells()..][..seats * shape.cells()];
        rules.deal(board, &mut self.extras[slot * extra..][..seats * extra], &mut self.rngs[slot]);
        for slot in [slot, slot + seats - 1] {
            (self.scores[slot], self.steps[slot], self.illegal_streaks[slot]) = (0, 0, 0);
            (self.terminated[slot], self.truncated[slot]) = (false, false);
        }
    }
}
