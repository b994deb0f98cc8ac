//! What a game must say for a [`Batch`](super::Batch) to run it.

use std::ops::Range;

use itertools::izip;

use crate::boards::{Boards, Shape};
use crate::engine::Engine;
use crate::error::Result;
use crate::random::Rng;

/// The action of a slot that sits a turn out.
pub const SKIP: u8 = u8::MAX;

/// The settings of a game, and the rules that follow from them.
///
/// A game in progress is a board for each seat, a [`State`](Self::State) and a random stream. Boards
/// stay apart from the state because the kernels take those of a whole batch, back to back.
///
/// A batch calls [`layout`](Self::layout) first, so the other methods may rely on its checks.
pub trait Game: Send + Sync {
    /// The number of players: 1 or 2.
    const SEATS: usize;

    /// What one game keeps beside its boards.
    type State: Default + Send + Sync;
    /// What a user may choose about a new game, besides its boards.
    type Opening: Copy + Send + Sync;
    /// Working space that is worth keeping between turns. All threads share one.
    type Scratch: Default + Send + Sync;

    /// Checks the settings, and describes the game.
    ///
    /// # Errors
    /// If a setting is out of range.
    fn layout(&self) -> Result<Layout>;

    /// Starts one game, over whatever `boards` and `state` held.
    fn deal(&self, boards: &mut [u8], state: &mut Self::State, rng: &mut Rng);

    /// Turns a user's boards, whose cells are in range, into boards to start from.
    ///
    /// # Errors
    /// If no game can start from one. The error counts the boards from `first`.
    fn admit(&self, engine: &Engine, boards: Boards, first: usize) -> Result<Vec<u8>>;

    /// Whether play can go on from these saved boards, whose cells are in range.
    fn could_hold(&self, _boards: &[u8]) -> bool {
        true
    }

    /// Checks a user's openings.
    ///
    /// # Errors
    /// If no game can start with one.
    fn check_openings(&self, _openings: &[Self::Opening]) -> Result<()> {
        Ok(())
    }

    /// Applies a checked opening to a game that was just dealt.
    fn open(&self, _state: &mut Self::State, _opening: Self::Opening) {}

    /// For each seat of some games, writes 1 for each legal action and 0 for the others.
    fn masks(&self, engine: &Engine, boards: &[u8], states: &[Self::State], masks: &mut [u8]);

    /// Whether a seat's next action will be ignored, and so cannot be illegal.
    fn ignores(&self, _state: &Self::State, _seat: usize) -> bool {
        false
    }

    /// Plays a turn of some games. Several threads call this at once, each on other games.
    ///
    /// # Errors
    /// If memory is short.
    fn play(&self, engine: &Engine, scratch: &Self::Scratch, turn: Turn<Self::State>)
    -> Result<()>;

    /// Appends what each of the `seats` sees of some games, game by game.
    fn observe(
        &self,
        engine: &Engine,
        boards: &[u8],
        states: &[Self::State],
        seats: Range<usize>,
        seen: &mut Observation,
    );

    /// Draws afresh whatever in a state no player can see.
    fn redraw(&self, _state: &mut Self::State, _rng: &mut Rng) {}

    /// Writes a state over a row of [`Layout::state_bytes`], the same on every machine.
    fn write_state(&self, state: &Self::State, row: &mut [u8]);

    /// The state in such a row, unless no game could have come to it.
    fn read_state(&self, row: &[u8]) -> Option<Self::State>;
}

/// The sizes of a game, and the names of what it shows.
#[derive(Clone, Debug)]
pub struct Layout {
    /// Names the game and its rules. It is part of a saved state, so its wording is fixed.
    pub label: String,
    /// The shape of a board.
    pub shape: Shape,
    /// The number of actions.
    pub actions: usize,
    /// Every cell of a board or an observation is below this.
    pub channels: usize,
    /// The length of one game's saved [`Game::State`].
    pub state_bytes: usize,
    /// The arrays of cells that a player sees. The first holds the boards.
    pub parts: Vec<Part>,
    /// The arrays of numbers that a player sees besides. None is negative.
    pub counts: Vec<Part>,
    /// The name of a number that the game reports of each action, if it has one.
    pub note: Option<&'static str>,
}

impl Layout {
    /// The number of notes on an action: 0 or 1.
    pub fn notes(&self) -> usize {
        usize::from(self.note.is_some())
    }
}

/// One array of one player's observation.
#[derive(Clone, Debug)]
pub struct Part {
    /// Its key, where an observation is a dict.
    pub name: &'static str,
    /// The length of each axis.
    pub dims: Vec<usize>,
}

impl Part {
    /// An array with this name and these axes.
    pub fn new(name: &'static str, dims: &[usize]) -> Self {
        Self { name, dims: dims.to_vec() }
    }

    /// The number of its values.
    pub fn size(&self) -> usize {
        self.dims.iter().product()
    }
}

/// What players see.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Observation {
    /// An array for each of [`Layout::parts`].
    pub parts: Vec<Vec<u8>>,
    /// An array for each of [`Layout::counts`].
    pub counts: Vec<Vec<i32>>,
}

impl Observation {
    /// Empties the arrays, and reserves so many `rows` in each.
    pub(super) fn make_room(&mut self, layout: &Layout, rows: usize) -> Result<()> {
        fn reserve<T>(arrays: &mut Vec<Vec<T>>, parts: &[Part], rows: usize) -> Result<()> {
            arrays.resize_with(parts.len(), Vec::new);
            for (array, part) in izip!(arrays, parts) {
                array.clear();
                array.try_reserve_exact(rows * part.size())?;
            }
            Ok(())
        }

        reserve(&mut self.parts, &layout.parts, rows)?;
        reserve(&mut self.counts, &layout.counts, rows)
    }
}

/// One turn of some games. Each slice has an entry or a row for each slot, unless it says otherwise.
///
/// [`Game::play`] writes the last five in full. A slot that skips gets a reward and notes of 0, and
/// its flags may be anything.
pub struct Turn<'a, State> {
    /// Whether an illegal action ends its game. The batch ends it, and the game names any loser.
    pub illegal_ends: bool,
    /// Each is in range, or else [`SKIP`] for all seats of a game.
    pub actions: &'a [u8],
    /// The boards.
    pub boards: &'a mut [u8],
    /// The state of each game.
    pub states: &'a mut [State],
    /// The stream of each game.
    pub rngs: &'a mut [Rng],
    /// The points of the episode so far.
    pub scores: &'a mut [i64],
    /// The reward, before any penalty for an illegal action.
    pub rewards: &'a mut [f64],
    /// The game's [note](Layout::note) on the action.
    pub notes: &'a mut [i64],
    /// Whether the action was illegal.
    pub illegal: &'a mut [bool],
    /// Whether the game has ended. Its seats must agree.
    pub over: &'a mut [bool],
    /// As [`Game::masks`] would write them after the turn.
    pub masks: &'a mut [u8],
}
