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
    /// A slot's new stream, if it gets one.
    pub(super) fn stream(self, slot: usize) -> Option<Rng> {
        match self {
            Self::Keep => None,
            Self::One(seed) => Some(Rng::for_slot(seed, slot)),
            Self::Each(seeds) => seeds[slot].map(Rng::new),
        }
    }
}

/// What new games start from, in place of what they are dealt. Each part holds one entry for all
/// slots, or one for each.
#[derive(Clone, Copy, Debug, Default)]
pub struct Start<'a> {
    pub(crate) boards: Option<&'a [u8]>,
    pub(crate) previews: Option<&'a [u8]>,
}

impl<'a> Start<'a> {
    /// Sets the boards.
    #[must_use]
    pub const fn boards(self, cells: &'a [u8]) -> Self {
        Self { boards: Some(cells), ..self }
    }

    /// Sets what [`View::preview`] shows.
    #[must_use]
    pub const fn previews(self, previews: &'a [u8]) -> Self {
        Self { previews: Some(previews), ..self }
    }
}

/// Games of one kind, stepped together. A slot's games depend only on its seed and its actions.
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
        View { layout: self.rules.layout(), boards, extras, scores }
    }

    /// For each slot and action, 1 if that is legal and 0 if not.
    ///
    /// # Errors
    /// If memory is short.
    pub fn masks(&self, engine: &Engine) -> Result<Vec<u8>> {
        let mut masks = zeros(self.count() * self.actions())?;
        headroom(self.rules.working_bytes(1))?;
        self.rules.masks(engine, &self.slots.boards, &mut masks);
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
        self.reset_from(engine, seeds, mask, Start { boards, previews: None })
    }

    /// Like [`reset`](Self::reset), with more to start from.
    ///
    /// # Errors
    /// As [`reset`](Self::reset), and if the game cannot show such a preview.
    pub fn reset_from(
        &mut self,
        engine: &Engine,
        seeds: Seeds,
        mask: Option<&[bool]>,
        start: Start,
    ) -> Result<()> {
        let (count, cells, layout) = (self.count(), self.shape().cells(), self.rules.layout());
        self.check_seeds(seeds)?;
        self.expect_each("the length of the mask", mask.map_or(count, <[bool]>::len))?;
        start.previews.map_or(Ok(()), |previews| self.check_previews(previews))?;
        let chosen = |slot: usize| !self.started || mask.is_none_or(|mask| mask[slot]);
        let boards = start.boards.map(|cells| self.admit(engine, cells, chosen)).transpose()?;

        fn entry(all: &[u8], slot: usize, len: usize) -> &[u8] {
            &all[slot * len % all.len()..][..len]
        }
        let mut slots = self.slots.all();
        for slot in (0..count).filter(|&slot| chosen(slot)) {
            slots.rngs[slot] = seeds.stream(slot).unwrap_or(slots.rngs[slot]);
            let board = slots.restart(&*self.rules, slot);
            if let Some(boards) = &boards {
                board.copy_from_slice(entry(boards, slot, cells));
            }
            if let Some(previews) = start.previews {
                let extra = &mut slots.extras[slot * layout.extra..][..layout.extra];
                self.rules.show(extra, entry(previews, slot, layout.preview()));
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
        if boards.count() == 1 {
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
        let (one, all) = (layout.preview(), layout.preview() * self.count());
        if ![one, all].contains(&previews.len()) {
            let allowed = format!("{one} or {all}");
            return Err(Error::invalid("the length of the previews", previews.len(), allowed));
        }
        all_within(part.name, previews, 1..=layout.preview_kinds)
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
        Err(Error::invalid(name, len, format_args!("{}, one for each game", self.count())))
    }
}
