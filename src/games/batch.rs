//! Many games of one kind, and what can be asked of them between steps.

use bytemuck::cast_slice_mut;

use super::episodes::Episodes;
use super::game::{Game, Layout, Observation};
use super::report::Seats;
use super::slots::Slots;
use crate::engine::Engine;
use crate::error::{Error, Result, within};
use crate::memory::{collect, zeros};

/// Games of one kind, stepped together. Each depends only on its seed and its actions.
///
/// A *slot* is one seat of one game. In a game for two, slots `2 * i` and `2 * i + 1` play game `i`.
pub struct Batch<G: Game> {
    pub(super) game: G,
    pub(super) layout: Layout,
    pub(super) episodes: Episodes,
    pub(super) slots: Slots<G>,
    pub(super) scratch: G::Scratch,
    pub(super) started: bool,
}

impl<G: Game> Batch<G> {
    /// So many `games`, which need a [`reset`](Self::reset) before the first step. Until one gives
    /// them seeds, their streams come from `entropy`.
    ///
    /// # Errors
    /// If a setting is out of range, or memory is short.
    pub fn new(game: G, games: usize, episodes: Episodes, entropy: u64) -> Result<Self> {
        let layout = game.layout()?;
        within("num_envs", games, 1..=u32::MAX as usize)?;
        episodes.check()?;
        let slots = Slots::blank(&layout, games, entropy)?;
        Ok(Self { game, layout, episodes, slots, scratch: G::Scratch::default(), started: false })
    }

    /// The sizes of the game.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The number of games.
    pub fn games(&self) -> usize {
        self.slots.rngs.len()
    }

    /// The number of slots.
    pub fn slots(&self) -> usize {
        self.games() * G::SEATS
    }

    /// What the `seats` see of each game.
    ///
    /// # Errors
    /// If memory is short.
    pub fn observe(&self, engine: &Engine, seats: Seats) -> Result<Observation> {
        let seats = seats.among(G::SEATS);
        let mut seen = Observation::default();
        seen.make_room(&self.layout, self.games() * seats.len())?;
        self.game.observe(engine, &self.slots.boards, &self.slots.states, seats, &mut seen);
        Ok(seen)
    }

    /// For the `seats` of each game and each action, 1 if that is legal and 0 if not.
    ///
    /// # Errors
    /// If memory is short.
    pub fn masks(&self, engine: &Engine, seats: Seats) -> Result<Vec<i8>> {
        let mut masks = zeros(self.slots() * self.layout.actions)?;
        self.game.masks(engine, &self.slots.boards, &self.slots.states, cast_slice_mut(&mut masks));
        seats.select::<G, _>(&mut masks, self.layout.actions);
        Ok(masks)
    }

    /// The points that the `seats` of each game have made in this episode.
    ///
    /// # Errors
    /// If memory is short.
    pub fn scores(&self, seats: Seats) -> Result<Vec<i64>> {
        let mut scores = collect(self.slots(), self.slots.scores.iter().copied())?;
        seats.select::<G, _>(&mut scores, 1);
        Ok(scores)
    }

    pub(crate) fn check_started(&self) -> Result<()> {
        if self.started {
            return Ok(());
        }
        Err(Error::invalid("the environment", "new", "reset before its first step"))
    }
}

/// Checks that a list has an entry for `each` game or seat, of which there are `count`.
pub(crate) fn one_for_each(name: &'static str, len: usize, count: usize, each: &str) -> Result<()> {
    if len == count {
        return Ok(());
    }
    Err(Error::invalid(name, len, format_args!("{count}, one for each {each}")))
}
