//! Many games of one kind: their state, their seeds and how their episodes start.

use itertools::Itertools;

use super::game::{Game, Layout, Rules};
use crate::boards::{Boards, Shape};
use crate::engine::Engine;
use crate::error::{Error, Result, all_at_most, within, zeros};
use crate::random::Rng;

/// What becomes of a slot whose episode has ended. These are Gymnasium's modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Autoreset {
    /// The next step ignores its action and starts a new game.
    NextStep,
    /// The step that ends the episode also starts a new game.
    SameStep,
    /// A step is an error until the slot has been reset.
    Disabled,
}

/// What an illegal action does, beyond changing nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IllegalAction {
    /// Nothing.
    Ignore,
    /// It ends the game.
    End,
    /// The step is an error.
    Raise,
}

/// How episodes end and begin, whatever the game.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Episodes {
    /// With none, a step does nothing to a game that is over, and a truncated game plays on.
    pub autoreset: Option<Autoreset>,
    /// An episode is truncated after this many steps.
    pub max_steps: Option<u32>,
    /// An episode is truncated after this many illegal actions in a row.
    pub max_illegal: Option<u32>,
    /// What an illegal action does.
    pub illegal_action: IllegalAction,
    /// Taken off the reward of an illegal action.
    pub illegal_penalty: f64,
}

impl Default for Episodes {
    fn default() -> Self {
        Self {
            autoreset: Some(Autoreset::NextStep),
            max_steps: None,
            max_illegal: Some(100),
            illegal_action: IllegalAction::Ignore,
            illegal_penalty: 0.0,
        }
    }
}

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

/// What can be seen of some games.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(crate) layout: &'a Layout,
    pub(crate) extras: &'a [u8],
    /// The boards, back to back.
    pub boards: &'a [u8],
    /// The score of each episode so far.
    pub scores: &'a [i64],
}

impl<'a> View<'a> {
    /// What a player sees beside a board: for Puyo, three pairs, axis first.
    pub fn preview(&self, slot: usize) -> &'a [u8] {
        &self.extras[slot * self.layout.extra..][..self.layout.preview]
    }
}

/// Flags in [`Slots::ended`].
pub(super) const TRUNCATED: u8 = 1;
pub(super) const TERMINATED: u8 = 2;

/// All that a batch remembers, as an entry or a row for each slot.
pub(super) struct Slots {
    pub boards: Vec<u8>,
    pub extras: Vec<u8>,
    pub rngs: Vec<Rng>,
    pub scores: Vec<i64>,
    pub steps: Vec<u32>,
    pub illegal_streaks: Vec<u32>,
    pub ended: Vec<u8>,
}

/// Some consecutive [`Slots`].
pub(super) struct Part<'a> {
    pub boards: &'a mut [u8],
    pub extras: &'a mut [u8],
    pub rngs: &'a mut [Rng],
    pub scores: &'a mut [i64],
    pub steps: &'a mut [u32],
    pub illegal_streaks: &'a mut [u32],
    pub ended: &'a mut [u8],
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
            ended: zeros(count)?,
        })
    }

    pub fn all(&mut self) -> Part<'_> {
        let Self { boards, extras, rngs, scores, steps, illegal_streaks, ended } = self;
        Part { boards, extras, rngs, scores, steps, illegal_streaks, ended }
    }
}

/// Splits off the first `len` items, or all if there are fewer.
pub(super) fn front<'a, T>(items: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    items.split_off_mut(..len.min(items.len())).unwrap_or_default()
}

impl Part<'_> {
    pub fn split_off(&mut self, layout: &Layout, count: usize) -> Self {
        Self {
            boards: front(&mut self.boards, count * layout.shape.cells()),
            extras: front(&mut self.extras, count * layout.extra),
            rngs: front(&mut self.rngs, count),
            scores: front(&mut self.scores, count),
            steps: front(&mut self.steps, count),
            illegal_streaks: front(&mut self.illegal_streaks, count),
            ended: front(&mut self.ended, count),
        }
    }

    /// Starts a new game in a slot, and returns its board.
    pub fn restart(&mut self, rules: &dyn Rules, slot: usize) -> &mut [u8] {
        let (cells, extra) = (rules.layout().shape.cells(), rules.layout().extra);
        let board = &mut self.boards[slot * cells..][..cells];
        rules.deal(board, &mut self.extras[slot * extra..][..extra], &mut self.rngs[slot]);
        (self.scores[slot], self.steps[slot]) = (0, 0);
        (self.illegal_streaks[slot], self.ended[slot]) = (0, 0);
        board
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
        let rules = game.rules()?;
        within("num_envs", count, 1..=u32::MAX as usize)?;
        within("max_episode_steps", episodes.max_steps.unwrap_or(1), 1..=u32::MAX)?;
        within("max_illegal_actions", episodes.max_illegal.unwrap_or(1), 1..=u32::MAX)?;
        if !(0.0..f64::INFINITY).contains(&episodes.illegal_penalty) {
            let allowed = "finite and at least 0";
            let value = format!("{:?}", episodes.illegal_penalty);
            return Err(Error::invalid("illegal_penalty", value, allowed));
        }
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
