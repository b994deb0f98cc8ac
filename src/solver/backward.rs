//! Valuing every position, from the last layer to the first.

use itertools::izip;
use rustc_hash::FxHashMap;

use super::forward::Positions;
use super::graph::Graph;
use super::key::{Key, empty_cells};
use super::layers::Layers;
use super::{NANOS_PER_KEY, Progress};
use crate::engine::Engine;
use crate::error::Result;
use crate::memory::zeros;

type Values = FxHashMap<Key, f64>;

/// What play is for.
pub(super) trait Payoff: Copy + Sync {
    /// What a state is worth if the game ends there.
    fn of_ending(self, _state: Key) -> f64 {
        0.0
    }

    fn of_reward(self, _reward: u32) -> f64 {
        0.0
    }

    /// What an afterstate is worth that the forward pass left out, given the `best` in its layer.
    fn of_left_out(self, afterstate: Key, best: f64) -> f64;
}

/// Every afterstate and its value, by rising sum of tiles and then by rising key.
pub(super) struct Table {
    pub afterstates: Layers,
    pub values: Vec<f32>,
    /// The value of the empty board, which is that of a new game.
    pub expected: f64,
}

pub(super) fn evaluate(
    engine: &Engine,
    graph: &Graph,
    payoff: impl Payoff,
    Positions { mut states, mut afterstates }: Positions,
    progress: Progress,
) -> Result<Table> {
    afterstates.sort_each(engine)?;
    let count = afterstates.keys.len();
    let mut values = zeros(count)?;
    // The values of the afterstates of this layer, and of the states of the next two.
    let mut averages = Values::default();
    let mut later = [Values::default(), Values::default()];
    for number in (0..afterstates.count()).rev() {
        let keys = &afterstates[number];
        let found = each_value(engine, keys, |keys, out| average_spawns(graph, &later, keys, out))?;
        for (stored, &value) in izip!(&mut values[afterstates.range(number)], &found) {
            *stored = value as f32;
        }
        let best = found.iter().copied().fold(0.0, f64::max);
        averages.clear();
        averages.extend(izip!(keys.iter().copied(), found));

        let keys = states.pop();
        let worth = |after| {
            averages.get(&after).copied().unwrap_or_else(|| payoff.of_left_out(after, best))
        };
        let found =
            each_value(engine, &keys, |keys, out| best_moves(graph, payoff, worth, keys, out))?;
        later.swap(0, 1);
        later[0].clear();
        later[0].extend(izip!(keys, found));
        if number <= 2 {
            // A new game's first tile is followed by a spawn, and not by a move.
            later[0].extend(averages.iter().filter(|&(&key, _)| is_lone(graph, key)));
        }
        progress(1.0 - afterstates.range(number).start as f64 / count as f64)?;
    }
    Ok(Table { afterstates, values, expected: averages[&graph.start()] })
}

fn is_lone(graph: &Graph, key: Key) -> bool {
    empty_cells(key, graph.cells).count_ones() as usize + 1 == graph.cells
}

/// Has `work` value the keys, a chunk at a time.
fn each_value(
    engine: &Engine,
    keys: &[Key],
    work: impl Fn(&[Key], &mut [f64]) + Sync,
) -> Result<Vec<f64>> {
    let mut values = zeros(keys.len())?;
    let size = engine.task(Graph::CHUNK);
    let chunks = izip!(keys.chunks(size), values.chunks_mut(size));
    engine.each(keys.len() * NANOS_PER_KEY, chunks, |_, (keys, values)| {
        work(keys, values);
        Ok(())
    })?;
    Ok(values)
}

fn average_spawns(graph: &Graph, later: &[Values; 2], afterstates: &[Key], values: &mut [f64]) {
    for &(exponent, probability) in &graph.new_tiles {
        let known = &later[usize::from(exponent) - 1];
        let states = graph.spawns(afterstates, exponent);
        // With no loop for each afterstate in between, the look-ups overlap.
        let worths = Vec::from_iter(states.iter().map(|state| known[state]));
        let mut worths = worths.into_iter();
        for (&afterstate, value) in izip!(afterstates, &mut *values) {
            let places = empty_cells(afterstate, graph.cells).count_ones();
            let total: f64 = worths.by_ref().take(places as usize).sum();
            *value += probability * total / f64::from(places);
        }
    }
}

fn best_moves(
    graph: &Graph,
    payoff: impl Payoff,
    worth: impl Fn(Key) -> f64,
    states: &[Key],
    values: &mut [f64],
) {
    for (&state, value) in izip!(states, &mut *values) {
        *value = payoff.of_ending(state);
    }
    let moves = graph.moves(states);
    for (afterstate, edge) in izip!(moves.afterstates, moves.edges) {
        let value = &mut values[usize::from(edge.state)];
        *value = value.max(payoff.of_reward(edge.reward) + worth(afterstate));
    }
}
