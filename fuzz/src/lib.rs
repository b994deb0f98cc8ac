//! Structured cases that hold every backend to the naive reference.
//!
//! A case is a short recipe: sizes, a pattern, a seed and a few edits. So a few bytes from the
//! fuzzer make a large batch that is full of what breaks vector kernels.

mod common;
mod settle;
mod slide;

pub use settle::SettleCase;
pub use slide::SlideCase;
