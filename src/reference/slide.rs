//! 2048's move and spawn, on lists.

use super::Grid;
use crate::{Direction, Rng};

/// The board after a move and its reward, or nothing if the board is past the limits.
pub fn slide(board: &Grid, direction: Direction) -> Option<(Grid, i64)> {
    if board.len() > 128 || board[0].len() > 128 || board.iter().flatten().any(|&tile| tile > 48) {
        return None;
    }
    // Turn the board so that the move goes left, and afterwards the rest of the way round.
    let turns = 3 - direction as usize;
    let mut board = turn_clockwise(board, turns);
    let mut reward = 0;
    for row in &mut board {
        let mut tiles: Vec<u8> = row.iter().copied().filter(|&tile| tile != 0).collect();
        let mut i = 0;
        while i + 1 < tiles.len() {
            if tiles[i] == tiles[i + 1] {
                tiles.remove(i + 1);
                tiles[i] += 1;
                reward += 2i64.pow(tiles[i].into());
            }
            i += 1;
        }
        tiles.resize(row.len(), 0);
        *row = tiles;
    }
    Some((turn_clockwise(&board, 4 - turns), reward))
}

fn turn_clockwise(board: &Grid, turns: usize) -> Grid {
    (0..turns).fold(board.clone(), |board, _| {
        (0..board[0].len()).map(|c| board.iter().rev().map(|row| row[c]).collect()).collect()
    })
}

/// Adds a tile if a cell is empty.
pub fn spawn(board: &mut Grid, rng: &mut Rng, four_probability: f64) {
    let mut empty: Vec<&mut u8> = board.iter_mut().flatten().filter(|cell| **cell == 0).collect();
    if !empty.is_empty() {
        let (bits, unit) = (rng.bits(), 1 << 32);
        let cell = bits / unit * empty.len() as u64 / unit;
        let four = ((bits % unit) as f64) < (four_probability * unit as f64).round();
        *empty[cell as usize] = if four { 2 } else { 1 };
    }
}
