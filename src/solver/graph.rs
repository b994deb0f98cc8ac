//! The game as a graph: a move leads from a state to an afterstate, and a spawn back to a state.
//!
//! All the rules that the solver knows are here. Every key that comes out is canonical.

use fearless_simd::prelude::*;
use itertools::Itertools;

use super::key::{Key, LOCKED, Symmetry, cell, empty_cells, lone_tile};
use crate::backend::Backend;
use crate::boards::Shape;
use crate::lanes::MAX_WIDTH;
use crate::slide::with_lanes;

pub(super) struct Graph {
    pub cells: usize,
    shape: Shape,
    backend: Backend,
    symmetry: Symmetry,
    /// The exponent and the probability of each tile that can spawn.
    pub new_tiles: Vec<(u8, f64)>,
    /// So many cells, from the first on, hold tiles that never merge and that no move may shift.
    locks: usize,
}

/// The legal moves of some states. Each list has an entry for each move.
#[derive(Default)]
pub(super) struct Moves {
    pub afterstates: Vec<Key>,
    pub edges: Vec<Edge>,
}

/// Where a move starts, and what it earns.
#[derive(Clone, Copy, Default)]
pub(super) struct Edge {
    /// The state's index.
    pub state: u16,
    pub direction: u8,
    pub reward: u32,
}

impl Graph {
    /// The most states that [`moves`](Self::moves) takes at once.
    pub const CHUNK: usize = 4096;

    pub fn new(backend: Backend, shape: Shape, four_probability: f64) -> Self {
        let mut new_tiles = vec![(1, 1.0 - four_probability), (2, four_probability)];
        new_tiles.retain(|&(_, probability)| probability > 0.0);
        let symmetry = Symmetry::of(shape);
        Self { cells: shape.cells(), shape, backend, symmetry, new_tiles, locks: 0 }
    }

    /// No two positions are then taken to be symmetric.
    pub fn with_locks(self, locks: usize) -> Self {
        Self { locks, symmetry: Symmetry::NONE, ..self }
    }

    /// The board before the first spawn.
    pub fn start(&self) -> Key {
        (0..self.locks).map(|index| lone_tile(index, LOCKED)).sum()
    }

    pub fn canonical(&self, mut keys: Vec<Key>) -> Vec<Key> {
        self.symmetry.canonicalize(self.backend, &mut keys);
        keys
    }

    /// For each afterstate in turn, the state with a tile of `exponent` on each empty cell.
    pub fn spawns(&self, afterstates: &[Key], exponent: u8) -> Vec<Key> {
        let mut states = vec![0; afterstates.len() * self.cells + 1];
        let mut len = 0;
        // Branchless: a state is written for every cell, and kept only if that was empty.
        for &afterstate in afterstates {
            let empty = empty_cells(afterstate, self.cells);
            for index in 0..self.cells {
                states[len] = afterstate | lone_tile(index, exponent);
                len += usize::from(cell(empty, index));
            }
        }
        states.truncate(len);
        self.canonical(states)
    }

    /// The afterstates from which a spawn could have made `state`.
    pub fn unspawned(&self, state: Key) -> Vec<Key> {
        let places = (0..self.cells).cartesian_product(&self.new_tiles);
        let new = places.filter(|&(index, &(exponent, _))| cell(state, index) == exponent);
        self.canonical(new.map(|(index, _)| state & !lone_tile(index, 15)).collect())
    }

    pub fn moves(&self, states: &[Key]) -> Moves {
        let mut afterstates = vec![0; 4 * states.len() + 1];
        let mut edges = vec![Edge::default(); afterstates.len()];
        let mut len = 0;
        with_lanes!(self.backend, self.shape, mut lanes => {
            let width = lanes.width();
            let mut unmoved = Vec::new();
            for (run, first) in states.chunks(width).zip((0..).step_by(width)) {
                let mut before = [0; MAX_WIDTH];
                before[..run.len()].copy_from_slice(run);
                unpack(&before, lanes.board_mut());
                // While they slide, no locked tile has the value of another tile.
                for (index, value) in (0..self.locks).zip(LOCKED + 1..) {
                    lanes.board_mut()[index] = lanes.splat(value);
                }
                unmoved.clear();
                unmoved.extend_from_slice(lanes.board());
                for direction in 0..4 {
                    lanes.board_mut().copy_from_slice(&unmoved);
                    let mut moved = lanes.slide(lanes.splat(direction));
                    let rewards = lanes.rewards();
                    for (index, &locked) in unmoved[..self.locks].iter().enumerate() {
                        moved = lanes.board()[index].simd_eq(locked).select(moved, lanes.splat(0));
                        lanes.board_mut()[index] = lanes.splat(LOCKED);
                    }
                    let after = pack(lanes.board());
                    // Branchless, as for spawns.
                    for lane in 0..run.len() {
                        let state = (first + lane) as u16;
                        afterstates[len] = after[lane];
                        edges[len] = Edge { state, direction, reward: rewards[lane] as u32 };
                        len += usize::from(moved[lane]);
                    }
                }
            }
        });
        afterstates.truncate(len);
        edges.truncate(len);
        Moves { afterstates: self.canonical(afterstates), edges }
    }
}

#[inline(always)]
fn unpack<S: Simd, V: SimdBase<S, Element = u8>>(keys: &[Key; MAX_WIDTH], board: &mut [V]) {
    for (index, vector) in board.iter_mut().enumerate() {
        for (byte, &key) in vector.as_mut_slice().iter_mut().zip(keys) {
            *byte = cell(key, index);
        }
    }
}

#[inline(always)]
fn pack<S: Simd, V: SimdBase<S, Element = u8>>(board: &[V]) -> [Key; MAX_WIDTH] {
    let mut keys = [0; MAX_WIDTH];
    for (index, vector) in board.iter().enumerate() {
        for (key, &byte) in keys.iter_mut().zip(vector.as_slice()) {
            *key |= lone_tile(index, byte);
        }
    }
    keys
}
