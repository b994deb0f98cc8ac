//! The 2048 player against plain recursion on the reference's move.

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::{Itertools, iproduct};
use tilefall::reference::{Grid, slide};
use tilefall::{Backend, Boards, Direction, Engine, Error, Expectimax, Rng, Shape};

fn values(engine: Engine, board: &Grid, settings: Expectimax) -> Result<[f64; 4], Error> {
    let (cells, shape) = (board.concat(), Shape::new(board.len(), board[0].len())?);
    Ok(engine.expectimax(Boards::new(&cells, shape)?, settings)?.values[0])
}

fn exhaustive(depth: usize, four_probability: f64) -> Expectimax {
    Expectimax { depth: Some(depth), prune: 0.0, four_probability }
}

/// Expectimax with no cache and no pruning. Only the health of the last boards is the engine's.
fn plain(board: &Grid, depth: usize, four_probability: f64) -> [f64; 4] {
    Direction::ALL.map(|direction| {
        let (after, _) = slide(board, direction).unwrap();
        if after == *board {
            return f64::NEG_INFINITY;
        }
        if depth == 1 {
            let health = values(Engine::default(), board, exhaustive(1, 0.0)).unwrap();
            return health[direction as usize];
        }
        let (mut sum, mut empties) = (0.0, 0.0);
        for (row, column) in iproduct!(0..after.len(), 0..after[0].len()) {
            if after[row][column] == 0 {
                empties += 1.0;
                for (tile, chance) in [(1, 1.0 - four_probability), (2, four_probability)] {
                    let mut next = after.clone();
                    next[row][column] = tile;
                    let moves = plain(&next, depth - 1, four_probability);
                    sum += chance * moves.into_iter().fold(0.0, f64::max);
                }
            }
        }
        sum / empties
    })
}

/// A crowded board of small tiles and of tiles near `2^top`.
fn crowded(rng: &mut Rng, (rows, columns): (usize, usize), top: u8) -> Grid {
    let tiles = [0, 1, 2, 3, 4, top - 2, top - 1, top];
    (0..rows).map(|_| (0..columns).map(|_| tiles[rng.below(8) as usize]).collect()).collect()
}

fn assert_plain(board: &Grid, depth: usize, four_probability: f64) {
    let found = values(Engine::default(), board, exhaustive(depth, four_probability)).unwrap();
    let expected = plain(board, depth, four_probability);
    let close = |i: usize| found[i] == expected[i] || (found[i] / expected[i] - 1.0).abs() < 1e-12;
    assert!((0..4).all(close), "{board:?} at depth {depth}: {found:?} is not {expected:?}");
}

#[test]
fn without_pruning_the_values_are_those_of_plain_recursion() {
    let mut rng = Rng::new(0);
    for shape in [(4, 4), (1, 1), (1, 6), (2, 2), (3, 3), (3, 5), (5, 4)] {
        for (top, four_probability) in [(7, 0.1), (16, 0.1), (17, 0.5), (45, 1.0)] {
            for depth in 1..=3 {
                assert_plain(&crowded(&mut rng, shape, top), depth, four_probability);
            }
        }
    }
}

#[test]
fn lines_that_lose_count_for_nothing() {
    let tight = vec![vec![16, 15, 14, 13], vec![6, 7, 8, 9], vec![5, 4, 3, 2], vec![0, 1, 2, 3]];
    assert_plain(&tight, 5, 0.1);
    assert_plain(&vec![vec![3, 2], vec![1, 0]], 7, 0.1);
}

#[test]
fn every_backend_gives_the_same_bits() {
    let mut rng = Rng::new(1);
    for shape in [(4, 4), (4, 4), (3, 3), (5, 6), (9, 17)] {
        let board = crowded(&mut rng, shape, 12);
        let on =
            |backend| values(Engine::default().backend(backend), &board, Expectimax::default());
        assert!(Backend::available().into_iter().map(|backend| on(backend).unwrap()).all_equal());
    }
}

#[test]
fn a_search_stops_midway_when_asked() {
    let polls = AtomicUsize::new(0);
    let stop = || polls.fetch_add(1, Ordering::Relaxed) > 10;
    let mut board = vec![vec![0; 8]; 8];
    board[3][3] = 1;
    let outcome = values(Engine::default().stop_when(&stop), &board, exhaustive(12, 0.1));
    assert_eq!(outcome, Err(Error::Interrupted));
}
