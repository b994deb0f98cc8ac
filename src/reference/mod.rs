//! The rules again, as naively as they can be written. The fuzzer holds the engine to these.
//!
//! Nothing here shares logic with the engine. A board is a list of rows, top first.

mod settle;
mod slide;

pub use settle::{Round, fall, round, settle};
pub use slide::{slide, spawn};

/// A board as its rows, top first.
pub type Grid = Vec<Vec<u8>>;
