//! Which afterstates an endgame table keeps: those that a doubting player most often reaches.
//!
//! The choice turns on the last bit of a reach, so this rounds as the engine does.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use tilefall::solver::Stage;

use crate::Grid;
use crate::endgames::{PLACES, TwinStage, is_finished, tidiness, with_locks};

/// How often each board is reached.
type Reaches = BTreeMap<Grid, u64>;
const WHOLE: u64 = 1 << 50;

/// The afterstates of a table of this `width`, which follows one that held the values in `earlier`.
pub fn likeliest(
    stage: Stage,
    width: usize,
    doubt: f32,
    earlier: &BTreeMap<Grid, f32>,
) -> BTreeSet<Grid> {
    let worth = |after: &Grid| match earlier.get(after) {
        _ if is_finished(stage, after) => 1.0,
        Some(&value) => value,
        None => (tidiness(after, PLACES) as f32).sqrt(),
    };
    let start = with_locks(stage, &vec![vec![0; 4]; 4]);
    let mut layers = vec![Reaches::from([(start, WHOLE)])];
    for _ in 0..(1 << stage.goal) / 2 + 48 {
        let mut states = Reaches::new();
        for (layer, (tile, chance)) in layers.iter().rev().zip([(1, 0.9), (2, 0.1)]) {
            spawn(layer, tile, chance, &mut states);
        }
        let mut afters = Reaches::new();
        for (state, reach) in states {
            let moves = TwinStage::moves(stage, &state);
            let shares = shares(&Vec::from_iter(moves.iter().map(worth)), doubt);
            for (after, share) in moves.into_iter().zip(shares) {
                if !is_finished(stage, &after) {
                    *afters.entry(after).or_default() += (reach as f64 * f64::from(share)) as u64;
                }
            }
        }
        layers.push(narrowed(afters, width));
    }
    layers.into_iter().flat_map(Reaches::into_keys).collect()
}

fn spawn(afters: &Reaches, tile: u8, chance: f64, states: &mut Reaches) {
    for (after, &reach) in afters {
        let empty = Vec::from_iter((0..16).filter(|cell| after[cell / 4][cell % 4] == 0));
        for cell in &empty {
            let mut state = after.clone();
            state[cell / 4][cell % 4] = tile;
            *states.entry(state).or_default() +=
                (reach as f64 * chance / empty.len() as f64) as u64;
        }
    }
}

/// How much of a state's reach goes to each of its moves, given what they seem to be worth.
fn shares(worths: &[f32], doubt: f32) -> Vec<f32> {
    let best = worths.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let weight = |&worth: &f32| {
        let shortfall = 1.0 - worth / best;
        if shortfall > 0.0 { doubt * (0.07 + 1.0 / (1.0 + shortfall / 0.01)) } else { 1.0 }
    };
    let total: f32 = worths.iter().map(weight).sum();
    worths.iter().map(|worth| weight(worth) / total * (worth * worth)).collect()
}

/// The likeliest, which then share the whole. Of equals, those with smaller last cells stay.
fn narrowed(afters: Reaches, width: usize) -> Reaches {
    let mut ranked = Vec::from_iter(afters);
    ranked.sort_by_cached_key(|(after, reach)| {
        (Reverse(*reach), Vec::from_iter(after.concat().into_iter().rev()))
    });
    ranked.truncate(width);
    let total: u64 = ranked.iter().map(|(_, reach)| reach).sum();
    let scale = WHOLE as f64 / total.max(1) as f64;
    ranked.into_iter().map(|(after, reach)| (after, (reach as f64 * scale) as u64)).collect()
}
