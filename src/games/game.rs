//! What a game must say for a [`Batch`](super::Batch) to run it.

use crate::boards::{Boards, Shape};
use crate::engine::Engine;
use crate::error::Result;
use crate::random::Rng;

/// The action of a slot that sits a turn out.
pub const SKIP: u8 = u8::MAX;

/// Flags in [`Turn::outcomes`].
pub const ILLEGAL: u8 = 1;
pub const OVER: u8 = 2;

/// The settings of a game. Only this crate implements it.
pub trait Game {
    /// Checks the settings.
    #[doc(hidden)]
    fn rules(&self) -> Result<Box<dyn Rules>>;
}

/// The sizes of a game's parts.
pub struct Layout {
    /// Names the game and its rules. It is part of a saved state, so its wording is fixed.
    pub label: String,
    pub shape: Shape,
    pub actions: usize,
    /// Every cell, and every byte of the preview, is below this.
    pub channels: usize,
    /// The bytes that a game keeps beside its board, and how many of the first a player sees.
    pub extra: usize,
    pub preview: usize,
}

/// One turn of some games. Each slice has an entry, or a row, for each of them.
pub struct Turn<'a> {
    pub actions: &'a [u8],
    pub boards: &'a mut [u8],
    pub extras: &'a mut [u8],
    pub rngs: &'a mut [Rng],
    pub scores: &'a mut [i64],
    /// These three are to be written in full, for slots that skip too.
    pub rewards: &'a mut [f64],
    pub outcomes: &'a mut [u8],
    pub masks: &'a mut [u8],
}

pub trait Rules: Send + Sync {
    fn layout(&self) -> &Layout;

    /// Starts a game.
    fn deal(&self, board: &mut [u8], extra: &mut [u8], rng: &mut Rng);

    /// Turns a user's boards, numbered from `first`, into boards to start from, or refuses them.
    /// Their cells are in range.
    fn admit(&self, engine: &Engine, boards: Boards, first: usize) -> Result<Vec<u8>>;

    /// Whether a game could have kept these bytes beside its board.
    fn could_keep(&self, extra: &[u8]) -> bool;

    /// Writes 1 for each legal action of each board, and 0 for the others.
    fn masks(&self, engine: &Engine, boards: &[u8], masks: &mut [u8]);

    fn play(&self, engine: &Engine, turn: Turn) -> Result<()>;
}
