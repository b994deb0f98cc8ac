//! Finding every position that a game can reach, from the first layer to the last.

use itertools::{Itertools, izip};
use rustc_hash::FxHashMap;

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
    let expand = |chunk: &Chunk| expand(chunk).into_iter().map(|key| (key, ())).collect();
    let entries = merged(engine, chunks, expand, |(), ()| ())?;
    Ok(entries.into_iter().map(|(key, ())| key).collect())
}

/// As [`distinct`], for keys that come with a weight. `add` joins the weights of equal keys.
pub(super) fn merged<Chunk: Sync, Weight: Copy + Default + Send + Sync>(
    engine: &Engine,
    chunks: &[Chunk],
    expand: impl Fn(&Chunk) -> Vec<(Key, Weight)> + Sync,
    add: impl Fn(&mut Weight, Weight) + Sync,
) -> Result<Vec<(Key, Weight)>> {
    let nanos = chunks.len() * Graph::CHUNK * NANOS_PER_KEY;
    let mut sharded = vec![Vec::new(); chunks.len()];
    engine.each(nanos, izip!(chunks, &mut sharded), |_, (chunk, shards)| {
        *shards = by_shard(&expand(chunk));
        Ok(())
    })?;

    let mut kept = vec![Vec::new(); SHARDS];
    let new_map = || Ok(FxHashMap::default());
    engine.run(nanos, kept.iter_mut(), new_map, |map, shard, kept| {
        map.reserve(sharded.iter().map(|shards| shards[shard].len()).sum::<usize>() / 2);
        for shards in &sharded {
            for &(key, weight) in &shards[shard] {
                add(map.entry(key).or_default(), weight);
            }
        }
        kept.extend(map.drain());
        Ok(())
    })?;
    Ok(kept.concat())
}

fn by_shard<Weight: Copy>(entries: &[(Key, Weight)]) -> Vec<Vec<(Key, Weight)>> {
    let likely = entries.len() / SHARDS * 5 / 4;
    let mut shards = Vec::from_iter((0..SHARDS).map(|_| Vec::with_capacity(likely)));
    for &(key, weight) in entries {
        // Fibonacci hashing.
        let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        shards[(hash >> (Key::BITS - SHARDS.ilog2())) as usize].push((key, weight));
    }
    shards
}
