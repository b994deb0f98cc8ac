//! Which chains are worth firing.

use crate::games::Standing;

/// With at least so much garbage on its way, so many links are worth firing before it falls. The
/// more there is, the less of a chain in the making would be left.
const ANSWERS: [(i32, i32); 3] = [(24, 2), (12, 4), (1, 6)];

/// A chain of at least `links`, fired by one of the next `pairs`.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    links: i32,
    pairs: usize,
}

impl Aim {
    /// With no garbage to fear.
    pub const CALM: Self = Self { links: 10, pairs: usize::MAX };

    /// For a seat of the game for two, unless it is busy.
    pub fn of(standing: &Standing) -> Option<Self> {
        let [own, other] = standing.sides;
        if own.busy != 0 {
            return None;
        }
        let threat = standing.threat();
        // A chain cancels garbage before that falls, even if it is already released.
        let pairs = if own.released > 0 { 1 } else { 1 + other.busy as usize };
        let answer = ANSWERS.into_iter().find(|&(garbage, _)| threat >= garbage);
        Some(answer.map_or(Self::CALM, |(_, links)| Self { links, pairs }))
    }

    /// The links that are worth firing after `ply` other pairs.
    pub fn goal(self, ply: usize) -> i32 {
        if ply < self.pairs { self.links } else { i32::MAX }
    }
}
