//! What the differential cases do not reach: refusals, interruption and fixed randomness.

use std::sync::atomic::{AtomicUsize, Ordering};

use tilefall::games::{Chains, Placed, Puyo};
use tilefall::{
    BoardSeeds, Boards, Engine, Error, Merges, Moved, RandomPlay, Result, Rng, SettleRules, Shape,
};

#[test]
fn errors_name_the_argument_the_place_and_the_value() -> Result<()> {
    let boards = Boards::new(&[1, 0, 0, 49], Shape::new(1, 2)?)?;
    let mut moved = Moved::zeroed(boards.shape(), 2)?;
    let mut message = |directions| {
        let outcome = Engine::default().slide(boards, directions, Merges::Once, moved.as_out());
        outcome.unwrap_err().to_string()
    };
    assert_eq!(message(&[0]), "boards[3] is 49, but must be from 0 to 48");
    assert_eq!(message(&[0; 4]), "the number of directions is 4, but must be 1 or 2");
    assert!(Shape::new(0, 1).is_err() && Shape::new(1 << 14, 1 << 14).is_err());
    assert!(Boards::new(&[0; 3], Shape::new(1, 2)?).is_err());
    Ok(())
}

#[test]
fn an_empty_batch_gives_empty_results() -> Result<()> {
    let (engine, none) = (Engine::default().threads(4), Boards::new(&[], Shape::new(4, 4)?)?);
    assert!(engine.settle(none, SettleRules::new(4))?.chains.is_empty());
    engine.slide(none, &[], Merges::Once, Moved::default().as_out())?;
    let after = Chains { fields: &mut [], lengths: &mut [], scores: &mut [] };
    Puyo::TSU.afterstates(&engine, &[], &[], Placed { after, legal: &mut [] })
}

#[test]
fn room_of_the_wrong_length_is_refused() -> Result<()> {
    let engine = Engine::default();
    let board = Boards::new(&[1, 0], Shape::new(1, 2)?)?;
    let seeds = BoardSeeds::One(0);
    let play = RandomPlay { count: 2, max_moves: 1, four_probability: 0.1 };
    let mut one_move = Moved::zeroed(board.shape(), 1)?;
    let outcomes = [
        engine.fall(board, &mut [0; 3]),
        engine.groups(board, &mut [0; 2], &mut [0]),
        engine.slide(board, &[0], Merges::Once, Moved::default().as_out()),
        engine.afterstates(board, Merges::Once, one_move.as_out()),
        engine.legal_moves(board, &mut []),
        engine.spawn(board, seeds, 0.1, &mut [0]),
        engine.step(board, &[0], seeds, 0.1, one_move.as_out(), &mut []),
        engine.spawn_outcomes(board, 0.1, &mut [0; 7], &mut [0.0; 4]),
        engine.playouts(board, play, seeds, &mut [0; 2], &mut [0]),
        engine.symmetries(board.cells(), board.shape(), &mut [0; 16]),
    ];
    for outcome in outcomes {
        assert!(outcome.unwrap_err().to_string().starts_with("the length of a result is"));
    }
    Ok(())
}

#[test]
fn a_stop_is_heard_in_the_middle_of_a_board() -> Result<()> {
    let rows: usize = 8000;
    let cells: Vec<u8> = (0..rows).map(|row| 1 + (row.min(rows - 1 - row) % 2) as u8).collect();
    let board = Boards::new(&cells, Shape::new(rows, 1)?)?;
    assert_eq!(Engine::default().settle(board, SettleRules::new(2))?.chains, [4000]);

    let polls = AtomicUsize::new(0);
    let stop = || polls.fetch_add(1, Ordering::Relaxed) >= 5;
    let stopped = Engine::default().stop_when(&stop).settle(board, SettleRules::new(2));
    assert_eq!(stopped, Err(Error::Interrupted));
    Ok(())
}

#[test]
fn the_stream_is_splitmix64() {
    // The mixer keeps 0, so this is the generator's published sequence from a state of 0.
    let mut rng = Rng::new(0);
    assert_eq!([rng.bits(), rng.bits()], [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4]);
}

#[test]
fn spawn_outcomes_lists_two_tiles_for_each_cell() -> Result<()> {
    let board = Boards::new(&[3, 0], Shape::new(1, 2)?)?;
    let (mut boards, mut probabilities) = ([0; 8], [0.0; 4]);
    Engine::default().spawn_outcomes(board, 0.25, &mut boards, &mut probabilities)?;
    assert_eq!(boards, [3, 0, 3, 0, 3, 1, 3, 2]);
    assert_eq!(probabilities, [0.0, 0.0, 0.75, 0.25]);
    Ok(())
}
