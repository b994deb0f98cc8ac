//! 2048's move, spawn, playouts and symmetries, on lists.

use tilefall::{Direction, Merges, Rng};

use crate::Grid;

/// The board after a move and its reward, or nothing if the board is past the limits.
pub fn slide(board: &Grid, direction: Direction, merges: Merges) -> Option<(Grid, i64)> {
    if board.len() > 128 || board[0].len() > 128 || board.iter().flatten().any(|&tile| tile > 48) {
        return None;
    }
    Some(slide_any(board, direction, merges))
}

pub(crate) fn slide_any(board: &Grid, direction: Direction, merges: Merges) -> (Grid, i64) {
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
                if merges == Merges::Chained {
                    continue;
                }
            }
            i += 1;
        }
        tiles.resize(row.len(), 0);
        *row = tiles;
    }
    (turn_clockwise(&board, 4 - turns), reward)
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

/// For each direction, whether it changes the board.
pub fn legal_moves(board: &Grid) -> [bool; 4] {
    Direction::ALL.map(|direction| slide_any(board, direction, Merges::Once).0 != *board)
}

/// A move and, if it changed the board, a spawn. Returns the reward and whether it did.
pub fn step(
    board: &mut Grid,
    direction: Direction,
    rng: &mut Rng,
    four_probability: f64,
) -> (i64, bool) {
    let (after, reward) = slide_any(board, direction, Merges::Once);
    let moved = after != *board;
    if moved {
        *board = after;
        spawn(board, rng, four_probability);
    }
    (reward, moved)
}

/// The score and the length of the next random game from a board whose stream is `seeds`.
pub fn playout(board: &Grid, seeds: &mut Rng, max_moves: u64, four_probability: f64) -> (i64, i64) {
    let (mut board, mut rng, mut score) = (board.clone(), Rng::new(seeds.bits()), 0);
    for moves in 0.. {
        let changes = legal_moves(&board);
        let legal: Vec<Direction> =
            Direction::ALL.into_iter().filter(|&d| changes[d as usize]).collect();
        if legal.is_empty() || moves as u64 == max_moves {
            return (score, moves);
        }
        let direction = legal[rng.below(legal.len() as u32) as usize];
        score += step(&mut board, direction, &mut rng, four_probability).0;
    }
    unreachable!("a game ends")
}

/// The images of a board, each with the move on it that matches each move on the board.
pub fn symmetries(board: &Grid) -> Vec<(Grid, [Direction; 4])> {
    use Direction::*;
    let mirror: fn(&Grid) -> Grid =
        |board| board.iter().map(|row| row.iter().rev().copied().collect()).collect();
    let flip = |board: &Grid| board.iter().rev().cloned().collect();
    let transpose = |board: &Grid| {
        (0..board[0].len()).map(|c| board.iter().map(|row| row[c]).collect()).collect()
    };
    let changes = [
        (mirror, [Up, Left, Down, Right]),
        (flip, [Down, Right, Up, Left]),
        (transpose, [Left, Down, Right, Up]),
    ];
    let mut images = vec![(board.clone(), Direction::ALL)];
    for (change, becomes) in &changes[..if board.len() == board[0].len() { 3 } else { 2 }] {
        for (image, moves) in images.clone() {
            images.push((change(&image), moves.map(|direction| becomes[direction as usize])));
        }
    }
    images
}

/// The boards that a spawn can make, and the probability of each.
pub fn spawns(board: &Grid, four_probability: f64) -> Vec<(Grid, f64)> {
    let grid = |cells: Vec<u8>| cells.chunks(board[0].len()).map(<[u8]>::to_vec).collect();
    let outcomes = spawn_outcomes(board, four_probability).into_iter();
    let possible = outcomes.filter(|&(_, probability)| probability > 0.0);
    possible.map(|(cells, probability)| (grid(cells), probability)).collect()
}

/// For each cell, the board with a 2 there and then with a 4, and the probability of each.
pub fn spawn_outcomes(board: &Grid, four_probability: f64) -> Vec<(Vec<u8>, f64)> {
    let (cells, mut outcomes) = (board.concat(), Vec::new());
    let empty = cells.iter().filter(|&&cell| cell == 0).count() as f64;
    for i in 0..cells.len() {
        for (tile, chance) in [(1, 1.0 - four_probability), (2, four_probability)] {
            let mut outcome = (cells.clone(), 0.0);
            if cells[i] == 0 {
                (outcome.0[i], outcome.1) = (tile, chance / empty);
            }
            outcomes.push(outcome);
        }
    }
    outcomes
}
