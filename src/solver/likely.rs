//! Finding the likeliest positions of each layer, in a game that has too many to find them all.
//!
//! A player who mostly makes the best-looking move is followed from the start. Each layer keeps the
//! afterstates that this player most often reaches.

use std::cmp::Reverse;

use itertools::{Itertools, izip};

use super::Progress;
use super::forward::{Positions, merged};
use super::graph::Graph;
use super::key::{Key, empty_cells};
use super::layers::Layers;
use crate::engine::Engine;
use crate::error::Result;

/// How often a position is reached. As whole numbers, these add up the same in any order.
type Reach = u64;
/// The reach of a layer's afterstates together.
const WHOLE: f64 = (1u64 << 50) as f64;

/// The weight of a move that is not the best halves if it falls short by this share.
const SHORTFALL: f32 = 0.01;
/// It keeps this part however poor it looks, so that a wrong first impression can be put right.
const CURIOSITY: f32 = 0.07;
/// An afterstate's reach is multiplied by this power of its worth, which starves the poor lines.
const FAVOUR: i32 = 2;

/// How far and wide to look.
#[derive(Clone, Copy)]
pub(super) struct Survey {
    /// The number of the last layer that has afterstates.
    pub last: usize,
    /// The most afterstates in a layer.
    pub width: usize,
    /// How often a move is made that is almost as good as the best, for each time that the best is.
    pub doubt: f32,
}

/// Judges the afterstates of one layer.
pub(super) trait Guide: Sync {
    /// From 0 to 1.
    fn worth(&self, afterstate: Key) -> f32;

    /// Whether play ends there.
    fn is_final(&self, afterstate: Key) -> bool;
}

/// Keeps the likeliest afterstates of each layer, and all the states that they lead to.
pub(super) fn explore<G: Guide>(
    engine: &Engine,
    graph: &Graph,
    Survey { last, width, doubt }: Survey,
    guide_to: impl Fn(usize) -> G,
    progress: Progress,
) -> Result<Positions> {
    let size = engine.task(Graph::CHUNK);
    let add = |total: &mut Reach, reach| *total += reach;
    let (mut states, mut afterstates) = (Layers::default(), Layers::default());
    states.push(&[])?;
    afterstates.push(&[graph.start()])?;
    // The afterstates of the layer before this one, and of the one before that.
    let mut earlier = [vec![(graph.start(), WHOLE as Reach)], Vec::new()];
    for number in 1..=last + 2 {
        let mut chunks = Vec::new();
        for &tile @ (exponent, _) in &graph.new_tiles {
            let layer = &earlier[usize::from(exponent) - 1];
            chunks.extend(layer.chunks(size).map(|chunk| (chunk, tile)));
        }
        let spawned = merged(engine, &chunks, |&(chunk, tile)| spawn(graph, chunk, tile), add)?;
        states.push(&keys(&spawned))?;

        let mut moved = Vec::new();
        if number <= last {
            let guide = guide_to(number);
            let chunks = spawned.chunks(size).collect_vec();
            moved = merged(engine, &chunks, |chunk| play(graph, chunk, &guide, doubt), add)?;
            keep_likeliest(&mut moved, width);
        }
        afterstates.push(&keys(&moved))?;
        earlier.swap(0, 1);
        earlier[0] = moved;
        progress(number as f64 / (last + 2) as f64)?;
    }
    Ok(Positions { states, afterstates })
}

fn keys(entries: &[(Key, Reach)]) -> Vec<Key> {
    entries.iter().map(|&(key, _)| key).collect()
}

/// Shares out each afterstate's reach among the states that one kind of new tile makes of it.
fn spawn(graph: &Graph, afterstates: &[(Key, Reach)], tile: (u8, f64)) -> Vec<(Key, Reach)> {
    let (exponent, chance) = tile;
    let states = graph.spawns(&keys(afterstates), exponent);
    let mut reaches = Vec::with_capacity(states.len());
    for &(key, reach) in afterstates {
        let places = empty_cells(key, graph.cells).count_ones();
        let share = reach as f64 * chance / f64::from(places);
        reaches.extend(std::iter::repeat_n(share as Reach, places as usize));
    }
    izip!(states, reaches).collect()
}

/// Shares out each state's reach among its moves.
fn play(
    graph: &Graph,
    states: &[(Key, Reach)],
    guide: &impl Guide,
    doubt: f32,
) -> Vec<(Key, Reach)> {
    let moves = graph.moves(&keys(states));
    let origins = Vec::from_iter(moves.edges.iter().map(|edge| usize::from(edge.state)));
    let worths = Vec::from_iter(moves.afterstates.iter().map(|&key| guide.worth(key)));
    let mut bests = vec![f32::MIN_POSITIVE; states.len()];
    for (&state, &worth) in izip!(&origins, &worths) {
        bests[state] = bests[state].max(worth);
    }

    let mut weights = Vec::with_capacity(worths.len());
    let mut totals = vec![0.0; states.len()];
    for (&state, &worth) in izip!(&origins, &worths) {
        let shortfall = 1.0 - worth / bests[state];
        let appeal = CURIOSITY + 1.0 / (1.0 + shortfall / SHORTFALL);
        let weight = if shortfall > 0.0 { doubt * appeal } else { 1.0 };
        weights.push(weight);
        totals[state] += weight;
    }

    let mut reached = Vec::with_capacity(worths.len());
    for (key, state, worth, weight) in izip!(moves.afterstates, origins, worths, weights) {
        if !guide.is_final(key) {
            let share = weight / totals[state] * worth.powi(FAVOUR);
            reached.push((key, (states[state].1 as f64 * f64::from(share)) as Reach));
        }
    }
    reached
}

/// Drops all but `width` afterstates, and scales the reach of the rest up to the whole.
fn keep_likeliest(afterstates: &mut Vec<(Key, Reach)>, width: usize) {
    if afterstates.len() > width {
        afterstates.select_nth_unstable_by_key(width, |&(key, reach)| (Reverse(reach), key));
        afterstates.truncate(width);
    }
    let total: Reach = afterstates.iter().map(|&(_, reach)| reach).sum();
    let scale = WHOLE / total.max(1) as f64;
    for (_, reach) in afterstates {
        *reach = (*reach as f64 * scale) as Reach;
    }
}
