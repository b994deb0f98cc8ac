//! The 2048 player, in searches that are too large for `fuzz/src/expectimax.rs`.

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use reference::{Grid, TwinSearch};
use tilefall::{Backend, Boards, Engine, Error, Expectimax, Rng, Shape};

fn search(engine: Engine, board: &Grid, settings: Expectimax) -> Result<[f64; 4], Error> {
    let shape = Shape::new(board.len(), board[0].len())?;
    Ok(engine.expectimax(Boards::new(&board.concat(), shape)?, settings, None)?.values[0])
}

/// A crowded board of small tiles and of tiles near `2^top`.
fn crowded(rng: &mut Rng, (rows, columns): (usize, usize), top: u8) -> Grid {
    let tiles = [0, 1, 2, 3, 4, top - 2, top - 1, top];
    (0..rows).map(|_| (0..columns).map(|_| tiles[rng.below(8) as usize]).collect()).collect()
}

/// The fuzzer cannot afford its twin on a board of the usual size at these depths.
#[test]
fn a_default_search_of_a_late_board_matches_its_twin() {
    let tight = vec![vec![16, 15, 14, 13], vec![6, 7, 8, 9], vec![5, 4, 3, 2], vec![0, 1, 2, 3]];
    let roomy = vec![vec![11, 10, 9, 8], vec![2, 3, 5, 6], vec![1, 0, 1, 2], vec![0, 0, 0, 1]];
    for board in [tight, roomy] {
        let settings = Expectimax::default();
        let ours = search(Engine::default(), &board, settings).unwrap();
        let right = TwinSearch { settings, value: None }.worths(&board);
        let close = |i: usize| ours[i] == right[i] || (ours[i] - right[i]).abs() < 1e-12;
        assert!((0..4).all(close), "{ours:?} is not {right:?}");
    }
}

#[test]
fn every_backend_gives_the_same_bits() {
    let mut rng = Rng::new(1);
    for shape in [(4, 4), (4, 4), (3, 3), (5, 6), (9, 17)] {
        let board = crowded(&mut rng, shape, 12);
        let on =
            |backend| search(Engine::default().backend(backend), &board, Expectimax::default());
        assert!(Backend::available().into_iter().map(|backend| on(backend).unwrap()).all_equal());
    }
}

#[test]
fn a_search_stops_midway_when_asked() {
    let polls = AtomicUsize::new(0);
    let stop = || polls.fetch_add(1, Ordering::Relaxed) > 10;
    let mut board = vec![vec![0; 8]; 8];
    board[3][3] = 1;
    let settings = Expectimax { depth: Some(12), prune: 0.0, ..Expectimax::default() };
    let outcome = search(Engine::default().stop_when(&stop), &board, settings);
    assert_eq!(outcome, Err(Error::Interrupted));
}
