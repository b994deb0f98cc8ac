//! Which chains are worth firing, and what each is worth.
//!
//! The constants were picked from a few settings by playing whole games. Lower costs give longer
//! chains, later.

use super::judge::LINK;
use crate::games::Standing;

/// With at least so much garbage on its way, so many links are worth firing before it falls. The
/// more there is, the less of a chain in the making would be left.
const ANSWERS: [(i32, i32); 3] = [(24, 2), (12, 4), (1, 6)];

/// The bonus for firing the links aimed at, which outweighs any field that only promises them.
const LONG: i32 = 12_000;
/// The bonus for firing fewer, which leaves that as a last resort.
const SHORT: i32 = -4000;
/// The cost of each pair that such a chain waits for.
const DELAY: i32 = 100;

/// The worth of the score aimed at. A chain's points grow as the square of its links, so a share of
/// that score is worth the square root of that share.
const FULL_SCORE: u64 = 12_500;
/// The bonus for reaching it.
const REACHED: i32 = 4000;
/// The cost of each pair that a score waits for. It only has to end the waiting.
const SCORE_DELAY: i32 = 20;
/// Beside the scores that were found, a field's promise is divided by this, and so breaks ties.
const PROMISE_DIVISOR: i32 = 100;

#[derive(Clone, Copy)]
pub(super) enum Aim {
    /// A chain of at least `links`, fired by one of the next `pairs`.
    Links { links: i32, pairs: usize },
    /// One chain of at least so many points.
    Score(u32),
}

impl Aim {
    /// With no garbage to fear.
    pub fn calm(score: Option<u32>) -> Self {
        score.map_or(Self::Links { links: 10, pairs: usize::MAX }, Self::Score)
    }

    /// What becomes of this for a seat of the game for two, unless that is busy.
    pub fn facing(self, standing: &Standing) -> Option<Self> {
        let [own, other] = standing.sides;
        if own.busy != 0 {
            return None;
        }
        let threat = standing.threat();
        // A chain cancels garbage before that falls, even if it is already released.
        let pairs = if own.released > 0 { 1 } else { 1 + other.busy as usize };
        let answer = ANSWERS.into_iter().find(|&(garbage, _)| threat >= garbage);
        Some(answer.map_or(self, |(_, links)| Self::Links { links, pairs }))
    }

    /// The worth of a chain that is fired after `ply` other pairs, if it counts at all.
    pub fn of_chain(self, links: i32, points: i64, ply: usize) -> Option<i32> {
        match self {
            // A single link is only housekeeping.
            Self::Links { links: goal, pairs } => (links > 1).then(|| {
                let bonus = if links >= goal && ply < pairs { LONG } else { SHORT };
                LINK * links + bonus - DELAY * ply as i32
            }),
            Self::Score(goal) => (links > 0).then(|| {
                let (points, goal) = (points as u64, u64::from(goal));
                let share = (FULL_SCORE.pow(2) * points.min(goal) / goal).isqrt() as i32;
                let bonus = if points >= goal { REACHED } else { 0 };
                share + bonus - SCORE_DELAY * ply as i32
            }),
        }
    }

    /// The worth of a first placement, from that of its best field and of its best chain.
    pub fn of_root(self, built: i32, fired: i32) -> i32 {
        match self {
            Self::Links { .. } => built.max(fired),
            Self::Score(_) => built / PROMISE_DIVISOR + fired.max(0),
        }
    }
}
