//! How close a board looks to the formation that the tables cover.
//!
//! It picks the positions of a first table, stands in for those that a table lacks, and so steers
//! the search back to them. The constants were picked from a few settings, by building tables and
//! playing with them. A small change can make the tables settle on a weaker way to play.

use std::sync::LazyLock;

use itertools::izip;

use crate::solver::key::{Key, cell};

/// What each cell costs, by the square of its tile's exponent.
#[rustfmt::skip]
pub(super) const PLACES: [i32; 16] = [
    1, 2,  3,  7,
    4, 5,  6,  7,
    7, 8,  8,  9,
    9, 9, 10, 10,
];
/// A search cannot see that a tile which is fed from the right may get stuck behind a smaller one.
/// So it is pushed harder to the left.
#[rustfmt::skip]
const SEARCH_PLACES: [i32; 16] = [
    1,  2,  3, 12,
    4,  5,  8, 10,
    7,  7,  8, 12,
    8, 10, 12, 12,
];
/// The cost of a difference of one exponent between neighbours, other than the first three cells.
const STEP: i32 = 3;
/// The cost that halves the tidiness.
const HALF: f32 = 4200.0;

pub(super) static FOR_TABLES: LazyLock<Tidiness> = LazyLock::new(|| Tidiness::new(PLACES));
pub(super) static FOR_SEARCH: LazyLock<Tidiness> = LazyLock::new(|| Tidiness::new(SEARCH_PLACES));

/// For each row and each column, the cost of every four tiles that it can hold.
pub(super) struct Tidiness {
    rows: [Vec<i32>; 4],
    columns: [Vec<i32>; 4],
}

impl Tidiness {
    /// Each cell pays for its place in its row.
    fn new(places: [i32; 16]) -> Self {
        let line = |first: usize, stride: usize, places: [i32; 16]| {
            let cells = [0, 1, 2, 3].map(|i| first + i * stride);
            let cost = |tiles| {
                let exponents = [0, 1, 2, 3].map(|i| cell(tiles, i).into());
                let place_costs = izip!(cells, exponents).map(|(index, e)| places[index] * e * e);
                order_cost(cells, exponents) + place_costs.sum::<i32>()
            };
            (0..1 << 16).map(cost).collect()
        };
        Self {
            rows: [0, 4, 8, 12].map(|first| line(first, 1, places)),
            columns: [0, 1, 2, 3].map(|first| line(first, 4, [0; 16])),
        }
    }

    /// Above 0, and at most 1.
    pub fn of(&self, key: Key) -> f32 {
        let mut cost = 0;
        for i in 0..4 {
            let row = key >> (16 * i);
            let spread = key >> (4 * i) & 0x000f_000f_000f_000f;
            let column = spread | spread >> 12 | spread >> 24 | spread >> 36;
            cost += self.rows[i][usize::from(row as u16)];
            cost += self.columns[i][usize::from(column as u16)];
        }
        // The third largest tile belongs in the third cell.
        let largest_other = (3..16).fold(0, |largest, index| cell(key, index).max(largest));
        cost += rise(cell(key, 2).into(), largest_other.into());
        HALF / (HALF + cost as f32)
    }
}

/// Tiles should get smaller to the right and down, and by small steps.
fn order_cost(cells: [usize; 4], exponents: [i32; 4]) -> i32 {
    let mut cost = 0;
    for (index, near, &far) in izip!(cells, exponents, &exponents[1..]) {
        cost += rise(near, far);
        if index >= 3 && near > 0 && far > 0 {
            cost += STEP * (near - far).abs();
        }
    }
    cost
}

/// The cost of a tile that stands behind a smaller one.
fn rise(near: i32, far: i32) -> i32 {
    let height = |exponent: i32| 3 * exponent * exponent + (1 << exponent) / 4;
    (height(far) - height(near)).max(0)
}
