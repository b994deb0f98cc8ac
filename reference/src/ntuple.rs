//! An n-tuple network, as a dictionary from what a tuple sees to its weight.

use std::collections::{BTreeSet, HashMap};

use crate::{Grid, symmetries};

/// A tuple's number, and the tiles in its cells.
type Key = (usize, Vec<u8>);

/// The naive twin of [`NTuple`](tilefall::NTuple).
#[derive(Clone, Debug)]
pub struct TwinNTuple {
    tuples: Vec<Vec<usize>>,
    initial: f64,
    /// A value, the sum of its errors, and the sum of their sizes.
    weights: HashMap<Key, [f64; 3]>,
}

impl TwinNTuple {
    /// A network to which every board is worth `initial`.
    pub fn new(tuples: &[Vec<usize>], initial: f64) -> Self {
        Self { tuples: tuples.to_vec(), initial, weights: HashMap::new() }
    }

    fn keys(&self, board: &Grid) -> Vec<Key> {
        let (tiles, columns) = (board.concat(), board[0].len());
        // The images of a board of cell numbers say which cells each image shows.
        let numbers = Vec::from_iter((0..tiles.len()).map(|cell| cell as u8));
        let images = symmetries(&numbers.chunks(columns).map(<[u8]>::to_vec).collect());
        let mut keys = Vec::new();
        for (number, tuple) in self.tuples.iter().enumerate() {
            let mut seen: HashMap<BTreeSet<u8>, Vec<Key>> = HashMap::new();
            for (image, _) in &images {
                let cells =
                    Vec::from_iter(tuple.iter().map(|cell| image[cell / columns][cell % columns]));
                let key =
                    (number, cells.iter().map(|&cell| tiles[usize::from(cell)].min(15)).collect());
                seen.entry(cells.into_iter().collect()).or_default().push(key);
            }
            // A tuple that is its own mirror image reads its cells in one order only.
            let mirrored = images.len() == 8 && seen.len() == 4;
            for mut orders in seen.into_values() {
                orders.sort();
                keys.extend(orders.into_iter().take(if mirrored { 1 } else { 8 }));
            }
        }
        keys
    }

    /// The value of an afterstate, of at most 256 cells.
    pub fn value(&self, board: &Grid) -> f64 {
        let weights = self.keys(board).into_iter().filter_map(|key| self.weights.get(&key));
        self.initial + weights.map(|weight| weight[0]).sum::<f64>()
    }

    /// One step of learning: at the rate `alpha`, or else by temporal coherence.
    pub fn update(&mut self, board: &Grid, target: f64, alpha: Option<f64>) {
        let keys = self.keys(board);
        let error = target - self.value(board);
        for key in BTreeSet::from_iter(&keys) {
            let [value, errors, sizes] = self.weights.entry(key.clone()).or_default();
            let coherence = if *sizes == 0.0 { 1.0 } else { errors.abs() / *sizes };
            *value += alpha.unwrap_or(coherence) * error / keys.len() as f64;
            if alpha.is_none() {
                *errors += error;
                *sizes += error.abs();
            }
        }
    }
}
