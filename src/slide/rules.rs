//! The limits of a board, the directions of a move, and the rules that 2048 can be played by.

use crate::boards::Shape;
use crate::error::{Error, Result, within};

/// The largest exponent that a board may hold. With it, no reward can overflow.
pub const MAX_EXPONENT: u8 = 48;
pub(crate) const MAX_SIDE: usize = 128;

/// Passes `shape` through if no side is too long.
pub(crate) fn check(shape: Shape) -> Result<Shape> {
    Shape::with_limit(shape.rows(), shape.columns(), MAX_SIDE)
}

/// Where the tiles go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Direction {
    /// Towards row 0.
    Up,
    /// Towards the last column.
    Right,
    /// Towards the last row.
    Down,
    /// Towards column 0.
    Left,
}

impl Direction {
    /// All four, in the order of their numbers.
    pub const ALL: [Self; 4] = [Self::Up, Self::Right, Self::Down, Self::Left];
}

/// Whether a tile that a move has just made can merge again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Merges {
    /// It cannot, as in the original game: left turns `2 2 4` into `4 4`.
    #[default]
    Once,
    /// Going from the wall, each tile merges into the one placed before it if they are equal: left
    /// turns `2 2 4` into `8`, and `4 2 2` into `4 4`.
    Chained,
}

/// The rules of 2048, on a board of any size. A game plays by them, and a search plans with them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rules2048 {
    /// The chance that a new tile is a 4 and not a 2.
    pub four_probability: f64,
    /// A move that changes nothing is legal, and spawns a tile.
    pub spawn_on_noop: bool,
    /// The game is won when a merge makes a tile of this value or more.
    pub win_tile: Option<u64>,
    /// A full board is lost, even if tiles could merge.
    pub lose_when_full: bool,
    /// Whether a tile that a move has just made can merge again.
    pub merges: Merges,
}

impl Rules2048 {
    /// The original game, without its stop at 2048.
    pub const CLASSIC: Self = Self {
        four_probability: 0.1,
        spawn_on_noop: false,
        win_tile: None,
        lose_when_full: false,
        merges: Merges::Once,
    };

    /// The well-known C terminal version, but for its [chained merges](Merges::Chained).
    pub const CONSOLE: Self = Self {
        four_probability: 0.5,
        spawn_on_noop: true,
        win_tile: Some(1024),
        lose_when_full: true,
        merges: Merges::Once,
    };

    pub(crate) fn check(self) -> Result<()> {
        within("four_probability", self.four_probability, 0.0..=1.0)?;
        match self.win_tile {
            Some(tile) if tile < 4 || !tile.is_power_of_two() => {
                Err(Error::invalid("win_tile", tile, "a power of two from 4 up"))
            }
            _ => Ok(()),
        }
    }

    /// The exponent that wins, or one that no tile has.
    pub(crate) fn win_exponent(self) -> u8 {
        self.win_tile.map_or(u8::MAX, |tile| tile.ilog2() as u8)
    }

    /// Whether the game goes on after just those moves that change the board.
    pub(crate) fn are_plain(self) -> bool {
        !self.spawn_on_noop && !self.lose_when_full && self.win_tile.is_none()
    }
}
