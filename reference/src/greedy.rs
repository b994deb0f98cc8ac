//! The greedy Puyo player: it makes every placement, and ranks the fields that are left.

use tilefall::Rng;
use tilefall::games::{Pair, Puyo};

use crate::puyo::rules;
use crate::{Grid, place, reachable};

/// Of two placements, the one that is greater in the first of these that differs is the better.
#[derive(PartialEq, PartialOrd)]
struct Rank {
    lives: bool,
    score: i64,
    tidiness: i64,
}

/// For each placement, how many legal ones rank below it, or minus infinity if it is illegal.
pub fn greedy_values(game: Puyo, field: &Grid, pair: Pair) -> Vec<f64> {
    let rank = |action| {
        let (after, links) = place(game, field, pair, action)?;
        let lives = reachable(&after).contains(&true);
        Some(Rank { lives, score: links.iter().sum(), tidiness: tidiness(game, &after) })
    };
    let ranks = Vec::from_iter((0..game.actions()).map(rank));
    let value = |rank: &Option<Rank>| match rank {
        Some(rank) => ranks.iter().flatten().filter(|&other| other < rank).count() as f64,
        None => f64::NEG_INFINITY,
    };
    ranks.iter().map(value).collect()
}

/// Of the placements with the highest value, the one with the highest draw. With none, action 0.
pub fn greedy_action(values: &[f64], seed: u64) -> u8 {
    let legal = (0..values.len()).filter(|&action| values[action].is_finite());
    let merit = |&action: &usize| (values[action] as u64, Rng::for_slot(seed, action).bits());
    legal.max_by_key(merit).unwrap_or(0) as u8
}

/// Each puyo costs twice its height, and each two of a colour that touch earn the number of rows.
fn tidiness(game: Puyo, field: &Grid) -> i64 {
    let mut total = 0;
    for (r, row) in field.iter().enumerate() {
        for (c, &puyo) in row.iter().enumerate() {
            if puyo == 0 {
                continue;
            }
            total -= 2 * (game.rows - r) as i64;
            let below = field.get(r + 1).map(|next| next[c]);
            let right = row.get(c + 1).copied();
            for neighbour in [below, right] {
                if neighbour == Some(puyo) && neighbour != rules(game).garbage {
                    total += game.rows as i64;
                }
            }
        }
    }
    total
}
