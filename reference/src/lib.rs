//! The rules again, as naively as they can be written. The fuzzer holds the engine to these.
//!
//! Nothing here shares logic with the engine, only its settings and its stream of random bits.
//! A board is a list of rows, top first.

pub mod batch;
mod beam;
pub mod endgames;
mod episode;
mod expectimax;
mod greedy;
mod health;
mod likely;
mod ntuple;
mod promise;
mod puyo;
pub mod search;
mod settle;
mod slide;
mod solver;
mod twenty48;
mod versus;

pub use beam::TwinBeam;
pub use episode::{Episode, Opening, Outcome, Seat, Twin};
pub use expectimax::{Fate, TwinSearch};
pub use greedy::{greedy_action, greedy_values};
pub use likely::likeliest;
pub use ntuple::TwinNTuple;
pub use puyo::{TwinPuyo, chain, land, place, reachable, rules as puyo_rules};
pub use settle::{Round, fall, groups, round, settle};
pub use slide::{legal_moves, playout, slide, spawn, spawn_outcomes, spawns, step, symmetries};
pub use solver::{TwinSolver, worth_of_ending};
pub use twenty48::Twin2048;
pub use versus::{TwinVersus, garbage_rate};

/// A board as its rows, top first.
pub type Grid = Vec<Vec<u8>>;
