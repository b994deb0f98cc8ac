//! A fast, exact engine for falling-tile and sliding-tile puzzles.
//!
//! Two kernels carry everything, and both work on a whole batch of [`Boards`] at once:
//!
//! - [`Engine::settle`] clears groups of `k` or more tiles, drops the rest and repeats.
//! - [`Engine::slide`] slides and merges, as in 2048.
//!
//! ```
//! use tilefall::{Boards, Direction, Engine, Merges, Moved, SettleRules, Shape};
//!
//! let engine = Engine::default();
//!
//! // . 3 2      . . .
//! // 1 1 1  ->  . 3 2
//! let board = Boards::new(&[0, 3, 2, 1, 1, 1], Shape::new(2, 3)?)?;
//! let settled = engine.settle(board, SettleRules::new(3))?;
//! assert_eq!(settled.boards, [0, 0, 0, 0, 3, 2]);
//! assert_eq!((settled.chains[0], settled.cleared[0]), (1, 3));
//!
//! // 2048 tiles are exponents: 2 2 . 8  ->  4 8 . .
//! let board = Boards::new(&[1, 1, 0, 3], Shape::new(1, 4)?)?;
//! let mut moved = Moved::zeroed(board.shape(), 1)?;
//! engine.slide(board, &[Direction::Left as u8], Merges::Once, moved.as_out())?;
//! assert_eq!(moved.boards, [2, 3, 0, 0]);
//! assert_eq!(moved.rewards, [4]);
//! # Ok::<(), tilefall::Error>(())
//! ```
//!
//! The calls that a search makes in its loop, such as [`Engine::slide`] and [`Engine::step`],
//! write into slices that the caller lends. A slice of the wrong length is an [`Error::Invalid`].

mod backend;
mod bits;
mod boards;
mod engine;
mod error;
pub mod games;
mod lanes;
mod memory;
#[cfg(feature = "python")]
mod numbers;
mod players;
#[cfg(feature = "python")]
mod python;
mod random;
mod settle;
mod slide;
pub mod solver;

pub use backend::Backend;
pub use boards::{Boards, Shape};
pub use engine::Engine;
pub use error::{Error, Result};
pub use players::{
    Beam, Choice, Expectimax, NTuple, Outcome, TrainSettings, Training, Value, Weight,
};
pub use random::Rng;
pub use settle::{Round, SettleRules, Settled, Trace};
pub use slide::{
    BoardSeeds, Direction, MAX_EXPONENT, Merges, Moved, MovedOut, RandomPlay, Rules2048,
    matching_moves,
};
