//! What a game must say for a [`Batch`](super::Batch) to run it.

use crate::boards::{Boards, Shape};
use crate::engine::Engine;
use crate::error::Result;
use crate::random::Rng;

/// The action of a slot that sits a turn out.
pub const SKIP: u8 = u8::MAX;

/// The settings of a game. Only this crate implements it.
pub trait Game {
    /// Checks the settings.
    #[doc(hidden)]
    fn rules(&self) -> Result<Box<dyn Rules>>;
}

/// What a game keeps and shows.
#[derive(Clone)]
pub struct Layout {
    /// Names the game and its rules. It is part of a saved state, so its wording is fixed.
    pub label: String,
    pub shape: Shape,
    pub actions: usize,
    /// Every byte that a player sees is below this.
    pub channels: usize,
    /// The bytes that a game keeps beside its board. Those that a player sees come first.
    pub extra: usize,
    /// What a player sees: the board, and then the first of the extra bytes, part after part.
    pub parts: Vec<Part>,
    /// Each byte that is seen beside the board is from 1 to this.
    pub preview_kinds: u8,
    /// The name of a number that the game reports of each turn, if it has one.
    pub note: Option<&'static str>,
}

impl Layout {
    /// The number of notes on a turn.
    pub fn notes(&self) -> usize {
        self.note.iter().len()
    }

    /// The number of bytes that are seen beside the board.
    pub fn preview(&self) -> usize {
        self.parts[1..].iter().map(Part::size).sum()
    }
}

/// One array of an observation.
#[derive(Clone)]
pub struct Part {
    pub name: &'static str,
    pub dims: Vec<usize>,
    /// Where it starts in a game's extra bytes, unless it is the board.
    pub offset: Option<usize>,
}

impl Part {
    pub fn board(name: &'static str, shape: Shape) -> Self {
        Self { name, dims: vec![shape.rows(), shape.columns()], offset: None }
    }

    pub fn extra(name: &'static str, offset: usize, dims: &[usize]) -> Self {
        Self { name, dims: dims.to_vec(), offset: Some(offset) }
    }

    /// The number of its bytes.
    pub fn size(&self) -> usize {
        self.dims.iter().product()
    }
}

/// One turn of some games. Each slice has an entry, or a row, for each of them.
pub struct Turn<'a> {
    pub actions: &'a [u8],
    pub boards: &'a mut [u8],
    pub extras: &'a mut [u8],
    pub rngs: &'a mut [Rng],
    pub scores: &'a mut [i64],
    /// These five are to be written in full. A slot that skips gets no reward and notes of 0, and
    /// its flags may be anything.
    pub rewards: &'a mut [f64],
    pub notes: &'a mut [i64],
    pub illegal: &'a mut [bool],
    pub over: &'a mut [bool],
    pub masks: &'a mut [u8],
}

/// A game whose settings have been checked. The defaults suit one that keeps no extra bytes.
pub trait Rules: Send + Sync {
    fn layout(&self) -> &Layout;

    /// The most that [`play`](Self::play) or [`masks`](Self::masks) allocates for `count` games.
    fn working_bytes(&self, count: usize) -> usize;

    /// Starts a game.
    fn deal(&self, board: &mut [u8], extra: &mut [u8], rng: &mut Rng);

    /// Turns a user's boards, numbered from `first`, into boards to start from, or refuses them.
    /// Their cells are in range.
    fn admit(&self, engine: &Engine, boards: Boards, first: usize) -> Result<Vec<u8>>;

    /// Whether a game could have kept these bytes beside its board.
    fn could_keep(&self, _extra: &[u8]) -> bool {
        true
    }

    /// Makes a game that was just dealt show `preview`, whose bytes are in range.
    fn show(&self, _extra: &mut [u8], _preview: &[u8]) {}

    /// Draws afresh whatever in the extra bytes a player cannot see.
    fn redraw(&self, _extra: &mut [u8], _rng: &mut Rng) {}

    /// Writes 1 for each legal action of each board, and 0 for the others.
    fn masks(&self, engine: &Engine, boards: &[u8], masks: &mut [u8]);

    /// Plays a turn. Several threads call this at once, each on other slots, so scratch space
    /// that is worth keeping between turns goes in [`Spares`](crate::engine::Spares).
    fn play(&self, engine: &Engine, turn: Turn) -> Result<()>;
}
