//! How episodes start: their seeds, and what a user may give in place of what is dealt.

use itertools::Itertools;

use super::batch::{Batch, one_for_each};
use super::game::Game;
use crate::boards::Boards;
use crate::engine::Engine;
use crate::error::{Error, Result, all_at_most};
use crate::memory::zeros;
use crate::random::Rng;

/// Where games get their random streams.
#[derive(Clone, Copy, Debug)]
pub enum Seeds<'a> {
    /// Each carries on with its own.
    Keep,
    /// Game `i` gets [`Rng::for_slot`]`(seed, i)`.
    One(u64),
    /// Game `i` gets [`Rng::new`] of entry `i`, or with none carries on.
    Each(&'a [Option<u64>]),
}

impl Seeds<'_> {
    pub(super) fn check(self, games: usize) -> Result<()> {
        match self {
            Self::Each(seeds) => one_for_each("the number of seeds", seeds.len(), games, "game"),
            Self::Keep | Self::One(_) => Ok(()),
        }
    }

    /// A game's new stream, if it gets one.
    pub(super) fn stream(self, game: usize) -> Option<Rng> {
        match self {
            Self::Keep => None,
            Self::One(seed) => Some(Rng::for_slot(seed, game)),
            Self::Each(seeds) => seeds[game].map(Rng::new),
        }
    }
}

/// The arguments of [`Batch::reset`].
#[derive(Clone, Copy, Debug)]
pub struct Start<'a, Opening> {
    /// The streams of the new games.
    pub seeds: Seeds<'a>,
    /// For each game, whether to start it again. With none, and in the first reset, all do.
    pub mask: Option<&'a [bool]>,
    /// A board for each seat, in place of those dealt: once for all games, or for each.
    pub boards: Option<&'a [u8]>,
    /// A [`Game::Opening`]: one for all games, or one for each.
    pub openings: Option<&'a [Opening]>,
}

impl<'a, Opening> Start<'a, Opening> {
    /// All games start as they are dealt.
    pub const fn new(seeds: Seeds<'a>) -> Self {
        Self { seeds, mask: None, boards: None, openings: None }
    }
}

impl<G: Game> Batch<G> {
    /// Starts new games.
    ///
    /// # Errors
    /// If a length is wrong, or the game refuses a board or an opening. Nothing has changed then.
    pub fn reset(&mut self, engine: &Engine, start: Start<G::Opening>) -> Result<()> {
        let games = self.games();
        start.seeds.check(games)?;
        if let Some(mask) = start.mask {
            one_for_each("the length of the mask", mask.len(), games, "game")?;
        }
        if let Some(openings) = start.openings {
            once_or_each("the number of openings", openings.len(), 1, games)?;
            self.game.check_openings(openings)?;
        }
        let mask = start.mask.filter(|_| self.started);
        let chosen = |game: &usize| mask.is_none_or(|mask| mask[*game]);
        let boards = start.boards.map(|cells| self.admit(engine, cells, chosen)).transpose()?;

        let cells = G::SEATS * self.layout.shape.cells();
        let mut slots = self.slots.all();
        for i in (0..games).filter(chosen) {
            if let Some(stream) = start.seeds.stream(i) {
                slots.rngs[i] = stream;
            }
            slots.restart(&self.game, cells, i);
            if let Some(boards) = &boards {
                let given = &boards[i * cells % boards.len()..][..cells];
                slots.boards[i * cells..][..cells].copy_from_slice(given);
            }
            if let Some(openings) = start.openings {
                self.game.open(&mut slots.states[i], openings[i % openings.len()]);
            }
        }
        self.started = true;
        Ok(())
    }

    /// The boards to start from. Those of games that are not `chosen` may break the rules.
    fn admit(
        &self,
        engine: &Engine,
        given: &[u8],
        chosen: impl Fn(&usize) -> bool,
    ) -> Result<Vec<u8>> {
        let boards = Boards::new(given, self.layout.shape)?;
        all_at_most("board", given, self.layout.channels as u8 - 1)?;
        once_or_each("the number of boards", boards.count(), G::SEATS, self.games())?;
        if boards.count() == G::SEATS {
            return self.game.admit(engine, boards, 0);
        }
        let cells = G::SEATS * self.layout.shape.cells();
        let mut admitted = zeros(given.len())?;
        for (wanted, run) in &(0..self.games()).chunk_by(chosen) {
            if wanted && let Some((first, last)) = run.minmax().into_option() {
                let span = first * cells..(last + 1) * cells;
                let run = Boards::new(&given[span.clone()], self.layout.shape)?;
                admitted[span].copy_from_slice(&self.game.admit(engine, run, first * G::SEATS)?);
            }
        }
        Ok(admitted)
    }
}

/// Checks the length of a list that has `one` game's items for all `games`, or as many for each.
pub(crate) fn once_or_each(name: &'static str, len: usize, one: usize, games: usize) -> Result<()> {
    if len == one || len == one * games {
        return Ok(());
    }
    Err(Error::invalid(name, len, format!("{one} or {}", one * games)))
}
