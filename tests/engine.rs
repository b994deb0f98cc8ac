//! What the differential cases do not reach: refusals, interruption and fixed randomness.

use std::sync::atomic::{AtomicUsize, Ordering};

use tilefall::games::{Chains, Placed, Puyo};
use tilefall::{Boards, Direction, Engine, Error, Result, Rng, SettleRules, Shape};

#[test]
fn errors_name_the_argument_the_place_and_the_value() -> Result<()> {
    let boards = Boards::new(&[1, 0, 0, 49], Shape::new(1, 2)?)?;
    let message = |directions| Engine::default().slide(boards, directions).unwrap_err().to_string();
    assert_eq!(message(&[Direction::Up]), "boards[3] is 49, but must be from 0 to 48");
    assert_eq!(message(&Direction::ALL), "the number of directions is 4, but must be 1 or 2");
    assert!(Shape::new(0, 1).is_err() && Shape::new(1 << 14, 1 << 14).is_err());
    assert!(Boards::new(&[0; 3], Shape::new(1, 2)?).is_err());
    Ok(())
}

#[test]
fn an_empty_batch_gives_empty_results() -> Result<()> {
    let (engine, none) = (Engine::default().threads(4), Boards::new(&[], Shape::new(4, 4)?)?);
    assert!(engine.settle(none, SettleRules::new(4))?.chains.is_empty());
    assert!(engine.slide(none, &[])?.boards.is_empty());
    let after = Chains { fields: &mut [], lengths: &mut [], scores: &mut [] };
    Puyo::TSU.afterstates(&engine, &[], &[], Placed { after, legal: &mut [] })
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
    let (boards, probabilities) = Engine::default().spawn_outcomes(board, 0.25)?;
    assert_eq!(boards, [3, 0, 3, 0, 3, 1, 3, 2]);
    assert_eq!(probabilities, [0.0, 0.0, 0.75, 0.25]);
    Ok(())
}
