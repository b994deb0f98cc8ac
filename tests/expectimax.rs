//! The 2048 player against plain recursion on the reference's move.

use std::fmt::Debug;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::{Itertools, iproduct};
use reference::{Grid, TwinSearch};
use tilefall::{
    Backend, Boards, Direction, Engine, Error, Expectimax, Merges, Rng, Rules2048, Shape, Value,
};

fn search(
    engine: Engine,
    board: &Grid,
    settings: Expectimax,
    value: Option<&dyn Value>,
) -> Result<[f64; 4], Error> {
    let shape = Shape::new(board.len(), board[0].len())?;
    Ok(engine.expectimax(Boards::new(&board.concat(), shape)?, settings, value)?.values[0])
}

fn exhaustive(depth: usize, rules: Rules2048) -> Expectimax {
    Expectimax { depth: Some(depth), prune: 0.0, rules, ..Expectimax::default() }
}

/// A value with no symmetry, from its offset to 100 more.
struct Uneven(f64);

impl Uneven {
    fn of(&self, cells: &[u8]) -> f64 {
        self.0 + f64::from(cells.iter().fold(0, |hash, &cell| (7 * hash + u32::from(cell)) % 101))
    }
}

impl Value for Uneven {
    fn rate(&self, _: &Engine, boards: Boards, values: &mut [f64]) -> Result<(), Error> {
        let boards = boards.cells().chunks(boards.shape().cells());
        boards.zip(values).for_each(|(board, value)| *value = self.of(board));
        Ok(())
    }
}

fn every_rule() -> impl Iterator<Item = Rules2048> {
    let merges = [Merges::Once, Merges::Chained];
    iproduct!([false, true], [None, Some(32)], [false, true], merges).map(
        |(spawn_on_noop, win_tile, lose_when_full, merges)| Rules2048 {
            four_probability: 0.25,
            spawn_on_noop,
            win_tile,
            lose_when_full,
            merges,
        },
    )
}

/// A crowded board of small tiles and of tiles near `2^top`.
fn crowded(rng: &mut Rng, (rows, columns): (usize, usize), top: u8) -> Grid {
    let tiles = [0, 1, 2, 3, 4, top - 2, top - 1, top];
    (0..rows).map(|_| (0..columns).map(|_| tiles[rng.below(8) as usize]).collect()).collect()
}

fn assert_close(found: [f64; 4], expected: [f64; 4], case: impl Debug) {
    let close = |i: usize| {
        let gap = (found[i] - expected[i]).abs();
        found[i] == expected[i] || gap < 1e-12 * (1.0 + expected[i].abs())
    };
    assert!((0..4).all(close), "{case:?}: {found:?} is not {expected:?}");
}

/// Only the health of the last boards is the engine's.
fn assert_plain(board: &Grid, depth: usize, rules: Rules2048) {
    let health = |board: &Grid, direction: Direction| {
        let settings = exhaustive(1, Rules2048 { win_tile: None, ..rules });
        search(Engine::default(), board, settings, None).unwrap()[direction as usize]
    };
    let found = search(Engine::default(), board, exhaustive(depth, rules), None).unwrap();
    assert_close(found, TwinSearch::by_health(board, depth, rules, &health), (board, depth, rules));
}

#[test]
fn without_pruning_the_values_are_those_of_plain_recursion() {
    let mut rng = Rng::new(0);
    for shape in [(4, 4), (1, 1), (1, 6), (2, 2), (3, 3), (3, 5), (5, 4)] {
        for (top, four_probability) in [(7, 0.1), (16, 0.1), (17, 0.5), (45, 1.0)] {
            let rules = Rules2048 { four_probability, ..Rules2048::CLASSIC };
            for depth in 1..=3 {
                assert_plain(&crowded(&mut rng, shape, top), depth, rules);
            }
        }
    }
}

#[test]
fn lines_that_lose_count_for_nothing() {
    let tight = vec![vec![16, 15, 14, 13], vec![6, 7, 8, 9], vec![5, 4, 3, 2], vec![0, 1, 2, 3]];
    assert_plain(&tight, 5, Rules2048::CLASSIC);
    assert_plain(&vec![vec![3, 2], vec![1, 0]], 7, Rules2048::CLASSIC);
}

#[test]
fn the_search_plans_with_any_rules_and_any_sign_of_value() {
    let mut rng = Rng::new(2);
    let cases = [((4, 4), 1), ((4, 4), 2), ((1, 5), 3), ((2, 2), 4), ((2, 3), 3), ((3, 3), 2)];
    let values = [(0.0, None), (-50.0, None), (-5.0, None), (-1000.0, None), (0.0, Some(-70.0))];
    for (rules, (shape, depth), (offset, lost)) in iproduct!(every_rule(), cases, values) {
        let board = crowded(&mut rng, shape, 4);
        assert_plain(&board, depth, rules);

        let value = Uneven(offset);
        let settings = Expectimax { lost, ..exhaustive(depth, rules) };
        let found = search(Engine::default(), &board, settings, Some(&value)).unwrap();
        let plain = |board: &Grid| value.of(&board.concat());
        let expected = TwinSearch::by_value(&board, depth, rules, &plain, lost);
        assert_close(found, expected, (&board, settings, offset));
    }
}

#[test]
fn every_backend_gives_the_same_bits() {
    let mut rng = Rng::new(1);
    for shape in [(4, 4), (4, 4), (3, 3), (5, 6), (9, 17)] {
        let board = crowded(&mut rng, shape, 12);
        let on = |backend| {
            search(Engine::default().backend(backend), &board, Expectimax::default(), None)
        };
        assert!(Backend::available().into_iter().map(|backend| on(backend).unwrap()).all_equal());
    }
}

#[test]
fn a_search_stops_midway_when_asked() {
    let polls = AtomicUsize::new(0);
    let stop = || polls.fetch_add(1, Ordering::Relaxed) > 10;
    let mut board = vec![vec![0; 8]; 8];
    board[3][3] = 1;
    let settings = exhaustive(12, Rules2048::CLASSIC);
    let outcome = search(Engine::default().stop_when(&stop), &board, settings, None);
    assert_eq!(outcome, Err(Error::Interrupted));
}
