//! Finding every position that a game can reach, from the first layer to the last.

use itertools::{Itertools, izip};
use rustc_hash::FxHashSet;

use super::graph::Graph;
use super::key::Key;
use super::layers::Layers;
use super::{NANOS_PER_KEY, Progress};
use crate::engine::Engine;
use crate::error::Result;

/// Keys are shared out by their hash, so that threads drop duplicates without meeting.
const SHARDS: usize = 16;

/// Every position that a game can reach.
pub(super) struct Positions {
    pub states: Layers,
    pub afterstates: Layers,
}

pub(super) fn explore(engine: &Engine, graph: &Graph, progress: Progress) -> Result<Positions> {
    let size = engine.task(Graph::CHUNK);
    let (mut states, mut afterstates) = (Layers::default(), Layers::default());
    // A new game is two spawns. So the empty board counts as an afterstate, as does a lone tile.
    states.push(&[])?;
    afterstates.push(&[0])?;
    // The fullest board has each tile from 4 up.
    let last = (1..=graph.cells).map(|exponent| 1 << exponent).sum();
    for number in 1..=last {
        let mut chunks = Vec::new();
        let mut lone_tiles = Vec::new();
        for &(exponent, _) in &graph.new_tiles {
            // A 2 leads one layer on, and a 4 two.
            match usize::checked_sub(number, exponent.into()) {
                None => {}
                Some(0) => lone_tiles = graph.spawns(&[0], exponent),
                Some(earlier) => {
                    chunks.extend(afterstates[earlier].chunks(size).map(|keys| (keys, exponent)));
                }
            }
        }
        states
            .push(&distinct(engine, &chunks, |&(keys, exponent)| graph.spawns(keys, exponent))?)?;

        let chunks = states[number].chunks(size).collect_vec();
        let mut moved = distinct(engine, &chunks, |keys| graph.moves(keys).afterstates)?;
        if !lone_tiles.is_empty() {
            moved = moved.into_iter().chain(lone_tiles).unique().collect();
        }
        afterstates.push(&moved)?;
        progress(number as f64 / last as f64)?;
    }
    Ok(Positions { states, afterstates })
}

/// All the keys that `expand` makes of some chunks, each once, in any order.
fn distinct<Chunk: Sync>(
    engine: &Engine,
    chunks: &[Chunk],
    expand: impl Fn(&Chunk) -> Vec<Key> + Sync,
) -> Result<Vec<Key>> {
    let nanos = chunks.len() * Graph::CHUNK * NANOS_PER_KEY;
    let mut sharded = vec![Vec::new(); chunks.len()];
    engine.each(nanos, izip!(chunks, &mut sharded), |_, (chunk, shards)| {
        *shards = by_shard(&expand(chunk));
        Ok(())
    })?;

    let mut kept = vec![Vec::new(); SHARDS];
    let new_set = || Ok(FxHashSet::default());
    engine.run(nanos, kept.iter_mut(), new_set, |set, shard, kept| {
        set.clear();
        set.reserve(sharded.iter().map(|shards| shards[shard].len()).sum::<usize>() / 2);
        for shards in &sharded {
            set.extend(&shards[shard]);
        }
        kept.extend(set.iter());
        Ok(())
    })?;
    Ok(kept.concat())
}

fn by_shard(keys: &[Key]) -> Vec<Vec<Key>> {
    let likely = keys.len() / SHARDS * 5 / 4;
    let mut shards = Vec::from_iter((0..SHARDS).map(|_| Vec::with_capacity(likely)));
    for &key in keys {
        // Fibonacci hashing.
        let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        shards[(hash >> (Key::BITS - SHARDS.ilog2())) as usize].push(key);
    }
    shards
}
