//! An n-tuple network, as a dictionary from what a tuple sees to its weight.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::{Grid, symmetries};

/// The naive twin of [`NTuple`](tilefall::NTuple).
#[derive(Clone, Debug)]
pub struct TwinNTuple {
    tuples: Vec<Vec<usize>>,
    initial: f64,
    /// By [place](tilefall::Weight::place): a value, the sum of its errors, and that of their sizes.
    pub weights: BTreeMap<u32, [f64; 3]>,
}

impl TwinNTuple {
    /// A network to which every board is worth `initial`.
    pub fn new(tuples: &[Vec<usize>], initial: f64) -> Self {
        Self { tuples: tuples.to_vec(), initial, weights: BTreeMap::new() }
    }

    fn places(&self, board: &Grid) -> Vec<u32> {
        let (tiles, columns) = (board.concat(), board[0].len());
        // The images of a board of cell numbers say which cells each image shows.
        let numbers = Vec::from_iter((0..tiles.len()).map(|cell| cell as u8));
        let images = symmetries(&numbers.chunks(columns).map(<[u8]>::to_vec).collect());
        let mut places = Vec::new();
        let mut table = 0;
        for tuple in &self.tuples {
            let mut seen: HashMap<BTreeSet<u8>, Vec<u32>> = HashMap::new();
            for (image, _) in &images {
                let cells =
                    Vec::from_iter(tuple.iter().map(|cell| image[cell / columns][cell % columns]));
                let mut place = table;
                for (digit, &cell) in (0..).zip(&cells) {
                    let tile = u32::from(tiles[usize::from(cell)].min(15));
                    place += tile % 4 * 4u32.pow(digit);
                    place += tile / 4 * 4u32.pow(digit + tuple.len() as u32);
                }
                seen.entry(cells.into_iter().collect()).or_default().push(place);
            }
            // A tuple that is its own mirror image reads its cells in one order only.
            let mirrored = images.len() == 8 && seen.len() == 4;
            for mut orders in seen.into_values() {
                orders.sort_unstable();
                places.extend(orders.into_iter().take(if mirrored { 1 } else { 8 }));
            }
            table += 16u32.pow(tuple.len() as u32);
        }
        places.sort_unstable();
        places
    }

    /// The value of an afterstate, of at most 256 cells.
    pub fn value(&self, board: &Grid) -> f64 {
        let weights = self.places(board).into_iter().filter_map(|place| self.weights.get(&place));
        self.initial + weights.map(|weight| weight[0]).sum::<f64>()
    }

    /// One step of learning: at the rate `alpha`, or else by temporal coherence.
    pub fn update(&mut self, board: &Grid, target: f64, alpha: Option<f64>) {
        let places = self.places(board);
        let error = target - self.value(board);
        for &place in BTreeSet::from_iter(&places) {
            let [value, errors, sizes] = self.weights.entry(place).or_default();
            let coherence = if *sizes == 0.0 { 1.0 } else { errors.abs() / *sizes };
            *value += alpha.unwrap_or(coherence) * error / places.len() as f64;
            if alpha.is_none() {
                *errors += error;
                *sizes += error.abs();
            }
        }
    }
}
