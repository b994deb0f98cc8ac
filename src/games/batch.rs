//! Many games of one kind: their seeds, and how their episodes start.

use itertools::Itertools;

use super::episodes::Episodes;
use super::game::{Game, Rules};
use super::slots::Slots;
use super::view::View;
use crate::boards::{Boards, Shape};
use crate::engine::Engine;
use crate::error::{Error, Result, all_at_most, all_within, within};
use crate::memory::{headroom, zeros};
use crate::random::Rng;

/// Where the slots of a reset get their random streams.
///
/// Two seats share a stream: `i` then counts games in `One`, and `Each` takes the first seat's entry.
#[derive(Clone, Copy, Debug)]
pub enum Seeds<'a> {
    /// Each carries on with its own.
    Keep,
    /// Slot `i` gets [`Rng::for_slot`]`(seed, i)`.
    One(u64),
    /// Slot `i` gets [`Rng::new`] of entry `i`, or with none carries on.
    Each(&'a [Option<u64>]),
}

impl Seeds<'_> {
    /// The new stream of the game whose first slot this is, if it gets one.
    pub(super) fn stream(self, slot: usize, seats: usize) -> Option<Rng> {
        match self {
            Self::Keep => None,
            Self::One(seed) => Some(Rng::for_slot(seed, slot / seats)),
            Self::Each(seeds) => seeds[slot].map(Rng::new),
        }
    }
}

/// What new games start from, in place of what they are dealt. Each part holds one entry for all
/// games, or one for each.
#[derive(Clone, Copy, Debug, Default)]
pub struct Start<'a> {
    pub(crate) boards: Option<&'a [u8]>,
    pub(crate) previews: Option<&'a [u8]>,
    pub(crate) garbage: Option<&'a [[u32; 2]]>,
}

impl<'a> Start<'a> {
    /// The most garbage that a seat can start with.
    pub(crate) const MAX_GARBAGE: u32 = 1_000_000;

    /// Sets the boards. A game has one for each seat.
    #[must_use]
    pub const fn boards(self, cells: &'a [u8]) -> Self {
        Self { boards: Some(cells), ..self }
    }

    /// Sets what [`View::preview`] shows, which is the same for both seats.
    #[must_use]
    pub const fn previews(self, previews: &'a [u8]) -> Self {
        Self { previews: Some(previews), ..self }
    }

    /// Sets the garbage that is released to each seat of [`Versus`](super::Versus): up to a million.
    #[must_use]
    pub const fn garbage(self, garbage: &'a [[u32; 2]]) -> Self {
        Self { garbage: Some(garbage), ..self }
    }
}

/// Games of one kind, stepped together. A slot's games depend only on its seed and its actions.
///
/// A game for two takes two slots: `2 * i` and `2 * i + 1` are the seats of game `i`.
pub struct Batch {
    pub(super) rules: Box<dyn Rules>,
    pub(super) episodes: Episodes,
    pub(super) slots: Slots,
    pub(super) started: bool,
}

impl Batch {
    /// `count` slots, which need a [`reset`](Self::reset) before the first step. Until one gives
    /// them seeds, their streams come from `entropy`.
    ///
    /// # Errors
    /// If a setting is out of range, or memory is short.
    pub fn new(game: &dyn Game, count: usize, episodes: Episodes, entropy: u64) -> Result<Self> {
        Self::with_rules(game.rules()?, count, episodes, entropy)
    }

    pub(crate) fn with_rules(
        rules: Box<dyn Rules>,
        count: usize,
        episodes: Episodes,
        entropy: u64,
    ) -> Result<Self> {
        within("num_envs", count, 1..=u32::MAX as usize)?;
        if !count.is_multiple_of(rules.layout().seats) {
            return Err(Error::invalid("num_envs", count, "even: each game has two seats"));
        }
        episodes.check()?;
        let mut slots = Slots::zeroed(rules.layout(), count)?;
        slots.rngs.iter_mut().enumerate().for_each(|(i, rng)| *rng = Rng::for_slot(entropy, i));
        Ok(Self { rules, episodes, slots, started: false })
    }

    /// The number of slots.
    pub fn count(&self) -> usize {
        self.slots.rngs.len()
    }

    /// The shape of a board.
    pub fn shape(&self) -> Shape {
        self.rules.layout().shape
    }

    /// The number of actions.
    pub fn actions(&self) -> usize {
        self.rules.layout().actions
    }

    /// The games as they stand.
    pub fn view(&self) -> View<'_> {
        let Slots { boards, extras, scores, .. } = &self.slots;
        View { layout: self.rules.layout(), boards, extras, scores, seat: None }
    }

    /// For each slot and action, 1 if that is legal and 0 if not.
    ///
    /// # Errors
    /// If memory is short.
    pub fn masks(&self, engine: &Engine) -> Result<Vec<u8>> {
        let mut masks = zeros(self.count() * self.actions())?;
        headroom(self.rules.working_bytes(1))?;
        self.rules.masks(engine, &self.slots.boards, &self.slots.extras, &mut masks);
        Ok(masks)
    }

    /// Starts new games in the slots that `mask` picks, or in all. The first reset ignores the mask.
    ///
    /// `boards` holds one board for all of them to start from, or one for each slot.
    ///
    /// # Errors
    /// If a length is wrong or the game refuses a board. Nothing has changed then.
    pub fn reset(
        &mut self,
        engine: &Engine,
        seeds: Seeds,
        mask: Option<&[bool]>,
        boards: Option<&[u8]>,
    ) -> Result<()> {
        self.reset_from(engine, seeds, mask, Start { boards, ..Start::default() })
    }

    /// Like [`reset`](Self::reset), with more to start from.
    ///
    /// # Errors
    /// As [`reset`](Self::reset), and if the game cannot start with such a preview or garbage.
    pub fn reset_from(
        &mut self,
        engine: &Engine,
        seeds: Seeds,
        mask: Option<&[bool]>,
        start: Start,
    ) -> Result<()> {
        let (count, layout) = (self.count(), self.rules.layout());
        let (seats, cells) = (layout.seats, layout.shape.cells());
        self.check_seeds(seeds)?;
        mask.map_or(Ok(()), |mask| self.check_mask(mask))?;
        start.previews.map_or(Ok(()), |previews| self.check_previews(previews))?;
        start.garbage.map_or(Ok(()), |garbage| self.check_garbage(garbage))?;
        let chosen = |slot: usize| !self.started || mask.is_none_or(|mask| mask[slot]);
        let boards = start.boards.map(|cells| self.admit(engine, cells, chosen)).transpose()?;

        fn entry<T>(all: &[T], game: usize, len: usize) -> &[T] {
            &all[game * len % all.len()..][..len]
        }
        let mut slots = self.slots.all();
        for (game, slot) in (0..count).step_by(seats).enumerate().filter(|&(_, slot)| chosen(slot))
        {
            slots.rngs[slot] = seeds.stream(slot, seats).unwrap_or(slots.rngs[slot]);
            slots.restart(&*self.rules, slot);
            let extra = &mut slots.extras[slot * layout.extra..][..seats * layout.extra];
            if let Some(boards) = &boards {
                let given = entry(boards, game, seats * cells);
                slots.boards[slot * cells..][..given.len()].copy_from_slice(given);
            }
            if let Some(previews) = start.previews {
                self.rules.show(extra, entry(previews, game, layout.preview()));
            }
            if let Some(garbage) = start.garbage {
                self.rules.release(extra, entry(garbage, game, 1)[0]);
            }
        }
        self.started = true;
        Ok(())
    }

    /// The boards to start from. Those of slots that are not `chosen` may break the game's rules.
    fn admit(
        &self,
        engine: &Engine,
        cells: &[u8],
        chosen: impl Fn(usize) -> bool,
    ) -> Result<Vec<u8>> {
        let (boards, size) = (Boards::new(cells, self.shape())?, self.shape().cells());
        all_at_most("board", cells, self.rules.layout().channels as u8 - 1)?;
        if boards.count() == self.rules.layout().seats {
            return self.rules.admit(engine, boards, 0);
        }
        self.expect_each("the number of boards", boards.count())?;
        let mut admitted = zeros(cells.len())?;
        for (wanted, run) in &(0..self.count()).chunk_by(|&slot| chosen(slot)) {
            if let (true, Some((first, last))) = (wanted, run.minmax().into_option()) {
                let part = first * size..(last + 1) * size;
                let run = Boards::new(&cells[part.clone()], self.shape())?;
                admitted[part].copy_from_slice(&self.rules.admit(engine, run, first)?);
            }
        }
        Ok(admitted)
    }

    fn check_previews(&self, previews: &[u8]) -> Result<()> {
        let layout = self.rules.layout();
        let Some(part) = layout.parts.get(1) else {
            return Err(Error::invalid("the preview", "given", "left out in a game that has none"));
        };
        self.expect_one_or_each("the length of the previews", previews.len(), layout.preview())?;
        all_within(part.name, previews, 1..=layout.preview_kinds)
    }

    fn check_garbage(&self, garbage: &[[u32; 2]]) -> Result<()> {
        if self.rules.layout().seats == 1 {
            return Err(Error::invalid("garbage", "given", "left out in a game for one"));
        }
        self.expect_one_or_each("the length of garbage", garbage.len(), 1)?;
        let most = garbage.as_flattened().iter().fold(0, |most, &count| most.max(count));
        within("garbage", most, 0..=Start::MAX_GARBAGE).map(drop)
    }

    fn check_mask(&self, mask: &[bool]) -> Result<()> {
        self.expect_each("the length of the mask", mask.len())?;
        let seats = self.rules.layout().seats;
        match mask.chunks(seats).position(|game| game[0] != game[seats - 1]) {
            None => Ok(()),
            Some(game) => {
                let value = format!("set for one seat of game {game}");
                Err(Error::invalid("reset_mask", value, "set for both or for neither"))
            }
        }
    }

    /// Checks the length of what has `one` item for all games, or as many for each.
    fn expect_one_or_each(&self, name: &'static str, len: usize, one: usize) -> Result<()> {
        let all = one * self.count() / self.rules.layout().seats;
        if [one, all].contains(&len) {
            return Ok(());
        }
        Err(Error::invalid(name, len, format!("{one} or {all}")))
    }

    pub(super) fn check_seeds(&self, seeds: Seeds) -> Result<()> {
        match seeds {
            Seeds::Each(seeds) => self.expect_each("the number of seeds", seeds.len()),
            _ => Ok(()),
        }
    }

    pub(super) fn expect_each(&self, name: &'static str, len: usize) -> Result<()> {
        if len == self.count() {
            return Ok(());
        }
        let each = if self.rules.layout().seats == 1 { "game" } else { "seat" };
        Err(Error::invalid(name, len, format_args!("{}, one for each {each}", self.count())))
    }
}
