//! All that a batch remembers, as an array for each thing, so that loops over games vectorise.

use super::game::{Game, Layout};
use crate::error::Result;
use crate::memory::with_capacity;
use crate::random::Rng;

pub(super) struct Slots<G: Game> {
    // One for each game:
    pub states: Vec<G::State>,
    pub rngs: Vec<Rng>,
    // One for each slot:
    pub boards: Vec<u8>,
    pub scores: Vec<i64>,
    pub steps: Vec<u32>,
    pub illegal_streaks: Vec<u32>,
    pub terminated: Vec<bool>,
    pub truncated: Vec<bool>,
}

/// The [`Slots`] of some consecutive games.
pub(super) struct SlotsMut<'a, G: Game> {
    pub states: &'a mut [G::State],
    pub rngs: &'a mut [Rng],
    pub boards: &'a mut [u8],
    pub scores: &'a mut [i64],
    pub steps: &'a mut [u32],
    pub illegal_streaks: &'a mut [u32],
    pub terminated: &'a mut [bool],
    pub truncated: &'a mut [bool],
}

impl<G: Game> Slots<G> {
    /// No games, and room for so many.
    pub fn with_capacity(layout: &Layout, games: usize) -> Result<Self> {
        let slots = games.saturating_mul(G::SEATS);
        Ok(Self {
            boards: with_capacity(slots.saturating_mul(layout.shape.cells()))?,
            states: with_capacity(games)?,
            rngs: with_capacity(games)?,
            scores: with_capacity(slots)?,
            steps: with_capacity(slots)?,
            illegal_streaks: with_capacity(slots)?,
            terminated: with_capacity(slots)?,
            truncated: with_capacity(slots)?,
        })
    }

    /// So many games that have not been dealt, with streams from `entropy`.
    pub fn blank(layout: &Layout, games: usize, entropy: u64) -> Result<Self> {
        let mut all = Self::with_capacity(layout, games)?;
        let slots = games * G::SEATS;
        all.boards.resize(slots * layout.shape.cells(), 0);
        all.states.resize_with(games, G::State::default);
        all.rngs.extend((0..games).map(|game| Rng::for_slot(entropy, game)));
        all.scores.resize(slots, 0);
        all.steps.resize(slots, 0);
        all.illegal_streaks.resize(slots, 0);
        all.terminated.resize(slots, false);
        all.truncated.resize(slots, false);
        Ok(all)
    }

    pub fn all(&mut self) -> SlotsMut<'_, G> {
        let Self { states, rngs, boards, scores, steps, illegal_streaks, terminated, truncated } =
            self;
        SlotsMut { states, rngs, boards, scores, steps, illegal_streaks, terminated, truncated }
    }
}

impl<G: Game> SlotsMut<'_, G> {
    /// Splits off the first so many `games`, or all if there are fewer.
    pub fn split_off(&mut self, layout: &Layout, games: usize) -> Self {
        let slots = games * G::SEATS;
        Self {
            states: front(&mut self.states, games),
            rngs: front(&mut self.rngs, games),
            boards: front(&mut self.boards, slots * layout.shape.cells()),
            scores: front(&mut self.scores, slots),
            steps: front(&mut self.steps, slots),
            illegal_streaks: front(&mut self.illegal_streaks, slots),
            terminated: front(&mut self.terminated, slots),
            truncated: front(&mut self.truncated, slots),
        }
    }

    /// Deals game `i` anew. The boards of a game have so many `cells` together.
    pub fn restart(&mut self, game: &G, cells: usize, i: usize) {
        game.deal(&mut self.boards[i * cells..][..cells], &mut self.states[i], &mut self.rngs[i]);
        for slot in i * G::SEATS..(i + 1) * G::SEATS {
            self.scores[slot] = 0;
            self.steps[slot] = 0;
            self.illegal_streaks[slot] = 0;
            self.terminated[slot] = false;
            self.truncated[slot] = false;
        }
    }
}

/// Splits off the first `len` items, or all if there are fewer.
pub(super) fn front<'a, T>(items: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    items.split_off_mut(..len.min(items.len())).unwrap_or_default()
}
