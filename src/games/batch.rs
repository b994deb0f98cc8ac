//! Many games of one kind: their seeds, and how their episodes start.

use itertools::Itertools;

use super::episodes::Episodes;
use super::game::{Game, Rules};
use super::slots::Slots;
use super::view::View;
use crate::boards::{Boards, Shape};
use crate::engine::Engine;
use crate::error::{Error, Result, all_at_most, within, zeros};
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
        let (count, cells) = (self.count(), self.shape().cells());
        if let Seeds::Each(seeds) = seeds {
            self.expect_each("the number of seeds", seeds.len())?;
        }
        self.expect_each("the length of the mask", mask.map_or(count, <[bool]>::len))?;
        let chosen = |slot: usize| !self.started || mask.is_none_or(|mask| mask[slot]);
        let boards = boards.map(|cells| self.admit(engine, cells, chosen)).transpose()?;

        let mut slots = self.slots.all();
        for slot in (0..count).filter(|&slot| chosen(slot)) {
            slots.rngs[slot] = match seeds {
                Seeds::Keep => slots.rngs[slot],
                Seeds::One(seed) => Rng::for_slot(seed, slot),
                Seeds::Each(seeds) => seeds[slot].map_or(slots.rngs[slot], Rng::new),
            };
            let board = slots.restart(&*self.rules, slot);
            if let Some(given) = &boards {
                board.copy_from_slice(&given[slot * cells % given.len()..][..cells]);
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

    pub(super) fn expect_each(&self, name: &'static str, len: usize) -> Result<()> {
        if len == self.count() {
            return Ok(());
        }
        Err(Error::invalid(name, len, format_args!("{}, one for each game", self.count())))
    }
}
