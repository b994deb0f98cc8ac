//! What expectimax thinks of a board when it is given no value.
//!
//! Pruning turns on the last bit of a health, so this adds single floats in the engine's order.

use crate::Grid;

/// Above 0, and at most 1.
pub fn health(board: &Grid) -> f64 {
    let (rows, columns) = (board.len(), board[0].len());
    let mut cost = 0.0;
    for &tile in board.iter().flatten() {
        cost += 30.0 * f32::from(tile).powi(2) + 0.87 * weight(tile);
    }
    for row in board.iter().take(rows - 1).skip(1) {
        for &inland in row.iter().take(columns - 1).skip(1) {
            cost += 0.21 * weight(inland);
        }
    }
    let transposed = (0..columns).map(|c| board.iter().map(|row| row[c]).collect()).collect();
    cost += cost_of_rows(board);
    cost += cost_of_rows(&transposed);
    (160_000.0 / (160_000.0 + cost.max(0.0))).into()
}

fn weight(tile: u8) -> f32 {
    let tile = u32::from(tile);
    (tile.pow(4) + 40 * tile.pow(2)) as f32
}

fn cost_of_rows(board: &Grid) -> f32 {
    let [mut climbs, mut steps, mut pairs, mut slopes, mut tilt] = [0.0f32; 5];
    for row in board {
        for c in 1..row.len() {
            let (left, right) = (row[c - 1], row[c]);
            climbs += (weight(left) - weight(right)).abs();
            if left != 0 && right != 0 {
                steps += f32::from(left.abs_diff(right));
            }
            if left == right {
                pairs += weight(left);
            }
        }
        let slope = weight(row[0]) - weight(row[row.len() - 1]);
        slopes += slope.abs();
        tilt += slope;
    }
    let zigzag = climbs - slopes;
    let discord = slopes - tilt.abs();
    0.45 * zigzag + 0.19 * discord + 34.0 * steps - 0.72 * pairs
}
