//! Structured cases that hold every backend to the naive reference.
//!
//! A case is a short recipe: sizes, a pattern, a seed and a few edits. So a few bytes from the
//! fuzzer make a large batch that is full of what breaks vector kernels.

mod common;
mod games;
mod playouts;
mod puyo;
mod settle;
mod slide;

pub use games::{Game2048Case, GamePuyoCase};
pub use playouts::PlayoutsCase;
pub use puyo::PuyoCase;
pub use settle::SettleCase;
pub use slide::SlideCase;
