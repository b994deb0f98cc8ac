//! Players: searches that choose a move from what a person at the game would see.

mod beam;
mod expectimax;
mod greedy;
mod ntuple;

pub use beam::Beam;
pub use expectimax::{Expectimax, Value};
pub use ntuple::{NTuple, Outcome, TrainSettings, Training, Weight};

use crate::error::Result;
use crate::memory::zeros;

/// What a player makes of a batch of positions, in a game of `ACTIONS` actions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choice<const ACTIONS: usize> {
    /// For each position, the first action with the highest value. It is 0 if none is legal.
    pub actions: Vec<u8>,
    /// For each position, the value of each action: finite if it is legal, else minus infinity.
    pub values: Vec<[f64; ACTIONS]>,
}

impl<const ACTIONS: usize> Choice<ACTIONS> {
    pub(crate) fn zeroed(count: usize) -> Result<Self> {
        Ok(Self { actions: zeros(count)?, values: zeros(count)? })
    }
}

/// The first action with the highest value.
pub(crate) fn best(values: &[f64]) -> u8 {
    (0..values.len()).fold(0, |best, i| if values[i] > values[best] { i } else { best }) as u8
}
