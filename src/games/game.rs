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
    /// The players: 1 or 2. A game takes a slot for each, side by side.
    pub seats: usize,
    pub shape: Shape,
    pub actions: usize,
    /// Every byte that a player sees is below this.
    pub channels: usize,
    /// The bytes that a game keeps beside its boards, for each seat.
    pub extra: usize,
    /// The bytes that a player sees: the board, and then any preview.
    pub parts: Vec<Part>,
    /// The numbers that a player sees besides: little-endian `i32`s, none negative.
    pub counts: Vec<Part>,
    /// Each byte of a preview is from 1 to this.
    pub preview_kinds: u8,
    /// The name of a number that the game reports of each turn, if it has one.
    pub note: Option<&'static str>,
}

impl Layout {
    /// The number of notes on a turn.
    pub fn notes(&self) -> usize {
        self.note.iter().len()
    }

    /// The number of bytes in one seat's preview.
    pub fn preview(&self) -> usize {
        self.parts.get(1).map_or(0, |part| part.size() / self.seats)
    }
}

/// One array of an observation.
#[derive(Clone)]
pub struct Part {
    pub name: &'static str,
    pub dims: Vec<usize>,
    /// Where it starts in a game's extra bytes, unless it is the board.
    pub offset: Option<usize>,
    /// Its first axis is the two seats, and each sees its own side first.
    pub sided: bool,
}

impl Part {
    pub fn board(name: &'static str, shape: Shape) -> Self {
        Self { name, dims: vec![shape.rows(), shape.columns()], offset: None, sided: false }
    }

    pub fn extra(name: &'static str, offset: usize, dims: &[usize]) -> Self {
        Self { name, dims: dims.to_vec(), offset: Some(offset), sided: false }
    }

    /// One of these for each of two seats.
    pub fn for_both(self) -> Self {
        Self { dims: [&[2], &self.dims[..]].concat(), sided: true, ..self }
    }

    /// The number of its values.
    pub fn size(&self) -> usize {
        self.dims.iter().product()
    }
}

/// One turn of some whole games. Each slice has an entry, or a row, for each slot.
pub struct Turn<'a> {
    /// An illegal action ends its game. For one seat, the batch sees to that.
    pub illegal_ends: bool,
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
///
/// `board` and `extra` are those of one game, with all its seats. Its stream is its first slot's.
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

    /// Makes a game of two seats that was just dealt start with so much garbage released to each.
    fn release(&self, _extra: &mut [u8], _garbage: [u32; 2]) {}

    /// Whether a seat's next action will be ignored.
    fn waits(&self, _extra: &[u8], _seat: usize) -> bool {
        false
    }

    /// Draws afresh whatever in the extra bytes a player cannot see.
    fn redraw(&self, _extra: &mut [u8], _rng: &mut Rng) {}

    /// Writes 1 for each legal action of each board, and 0 for the others.
    fn masks(&self, engine: &Engine, boards: &[u8], extras: &[u8], masks: &mut [u8]);

    /// Plays a turn. Several threads call this at once, each on other slots, so scratch space
    /// that is worth keeping between turns goes in [`Spares`](crate::engine::Spares).
    fn play(&self, engine: &Engine, turn: Turn) -> Result<()>;
}
