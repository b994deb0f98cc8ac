//! The rules again, as naively as they can be written. The fuzzer holds the engine to these.
//!
//! Nothing here shares logic with the engine, only its settings and its stream of random bits.
//! A board is a list of rows, top first.

pub mod batch;
mod episode;
mod expectimax;
mod greedy;
mod ntuple;
mod puyo;
pub mod search;
mod settle;
mod slide;
mod solver;
mod twenty48;
mod versus;

pub use episode::{Episode, Opening, Outcome, Seat, Twin};
pub use expectimax::TwinSearch;
pub use greedy::{greedy_action, greedy_values};
pub use ntuple::TwinNTuple;
pub use puyo::{TwinPuyo, chain, land, place, reachable, rules as puyo_rules};
pub use settle::{Round, fall, groups, round, settle};
pub use slide::{legal_moves, playout, slide, spawn, spawn_outcomes, step, symmetries};
pub use solver::TwinSolver;
pub use twenty48::Twin2048;
pub use versus::TwinVersus;

/// A board as its rows, top first.
pub type Grid = Vec<Vec<u8>>;
