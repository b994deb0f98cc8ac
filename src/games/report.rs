//! What a batch tells its players. Each array has an entry or a row for each seat that was asked for.

use std::ops::Range;

use super::game::{Game, Layout, Observation};
use crate::error::Result;
use crate::memory::zeros;

/// Whose side of each game to report. In a game for one, all three mean the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seats {
    /// Each seat in turn.
    All,
    /// The first alone.
    First,
    /// The second alone.
    Second,
}

impl Seats {
    /// Their numbers, in a game that has so many `seats`.
    pub(crate) fn among(self, seats: usize) -> Range<usize> {
        match self {
            Self::All => 0..seats,
            Self::First => 0..1,
            Self::Second => seats - 1..seats,
        }
    }

    /// Of a row of `len` items for every slot, keeps those of these seats.
    pub(super) fn select<G: Game, T: Copy>(self, rows: &mut Vec<T>, len: usize) {
        let seats = self.among(G::SEATS);
        if seats.len() == G::SEATS || rows.is_empty() {
            return;
        }
        let games = rows.len() / (G::SEATS * len);
        for game in 0..games {
            let first = (game * G::SEATS + seats.start) * len;
            rows.copy_within(first..first + len, game * len);
        }
        rows.truncate(games * len);
    }
}

/// Some games as they stand after an action.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// What the players see.
    pub observation: Observation,
    /// For each action, 1 if it is legal now and 0 if not.
    pub masks: Vec<i8>,
    /// The points of the episode so far.
    pub scores: Vec<i64>,
    /// Whether the action was illegal. In a new game this is false.
    pub illegal: Vec<bool>,
    /// The game's [note](Layout::note) on the action. In a new game this is 0.
    pub notes: Vec<i64>,
}

impl Report {
    /// Makes room for what so many `slots` report, and for so many `observations`.
    pub(super) fn make_room(
        &mut self,
        layout: &Layout,
        slots: usize,
        observations: usize,
    ) -> Result<()> {
        self.observation.make_room(layout, observations)?;
        self.scores.clear();
        self.scores.try_reserve_exact(slots)?;
        fit(&mut self.masks, slots * layout.actions)?;
        fit(&mut self.illegal, slots)?;
        fit(&mut self.notes, slots * layout.notes())
    }
}

/// The results of [`Batch::step`](super::Batch::step), which reuses the memory of earlier ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    /// The games as they now stand.
    pub report: Report,
    /// The rewards.
    pub rewards: Vec<f64>,
    /// Whether the game ended.
    pub terminated: Vec<bool>,
    /// Whether the episode met one of its limits.
    pub truncated: Vec<bool>,
    /// The games that [`Autoreset::SameStep`](super::Autoreset::SameStep) replaced, if any.
    pub finished: Option<Finished>,
}

impl Step {
    /// As [`Report::make_room`].
    pub(super) fn make_room(
        &mut self,
        layout: &Layout,
        slots: usize,
        observations: usize,
    ) -> Result<()> {
        self.finished = None;
        self.report.make_room(layout, slots, observations)?;
        fit(&mut self.rewards, slots)?;
        fit(&mut self.terminated, slots)?;
        fit(&mut self.truncated, slots)
    }
}

/// Games as they stood when their episodes ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finished {
    /// Their numbers, in order.
    pub games: Vec<usize>,
    /// Their last report.
    pub report: Report,
}

/// Gives an array that is about to be overwritten this length.
fn fit<T: bytemuck::Zeroable>(array: &mut Vec<T>, len: usize) -> Result<()> {
    if array.len() != len {
        *array = zeros(len)?;
    }
    Ok(())
}
