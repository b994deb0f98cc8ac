//! Saved states that must be refused, and must change nothing.

use tilefall::Engine;
use tilefall::games::{
    Batch, Episodes, Game, Game2048, Puyo, Seeds, Start, Step, Versus, VersusOpening,
};

/// Where the version and the label's length are.
const VERSION: usize = 8;
const LABEL: usize = 10;

fn started<G: Game>(game: G, count: usize) -> Batch<G> {
    let mut batch = Batch::new(game, count, Episodes::default(), 0).unwrap();
    batch.reset(&Engine::default(), Start::new(Seeds::One(1))).unwrap();
    batch
}

/// Why two games of Puyo refuse a state.
fn refusal(state: &[u8]) -> String {
    let mut batch = started(Puyo::TSU, 2);
    batch.step(&Engine::default(), &[0, 1], &mut Step::default()).unwrap();
    let before = batch.save();
    let error = batch.restore(state, Seeds::Keep).unwrap_err();
    assert_eq!(batch.save(), before);
    error.to_string()
}

/// The state of two games of Puyo, edited and then given a good checksum.
fn forged(edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    forged_from(&started(Puyo::TSU, 2), edit)
}

fn forged_from(batch: &Batch<impl Game>, edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut state = batch.save().unwrap();
    state.truncate(state.len() - 4);
    edit(&mut state);
    state.extend(crc32fast::hash(&state).to_le_bytes());
    state
}

#[test]
fn any_byte_changed_or_cut_off_is_refused() {
    let state = forged(|_| ());
    started(Puyo::TSU, 2).restore(&state, Seeds::Keep).unwrap();
    for i in 0..state.len() {
        let mut changed = state.clone();
        changed[i] ^= 0x10;
        assert!(refusal(&changed).contains("the state"), "{i}");
        assert!(refusal(&state[..i]).contains("damaged"), "{i}");
    }
}

#[test]
fn a_newer_state_or_one_of_other_games_says_so() {
    assert!(refusal(&forged(|state| state[VERSION] += 1)).contains("upgrade tilefall"));
    assert!(refusal(&started(Game2048::CLASSIC, 2).save().unwrap()).contains("for 2 of 2048"));
    assert!(refusal(&started(Puyo::TSU, 3).save().unwrap()).contains("for 3 of Puyo"));
}

#[test]
fn a_good_checksum_does_not_excuse_a_wrong_length() {
    for len in VERSION + 2..forged(|_| ()).len() - 4 {
        assert!(refusal(&forged(|state| state.truncate(len))).contains("damaged"), "{len}");
    }
    assert!(refusal(&forged(|state| state.push(0))).contains("damaged"));
}

#[test]
fn a_good_checksum_does_not_excuse_what_no_game_could_hold() {
    let state = forged(|_| ());
    let started = LABEL + 1 + usize::from(state[LABEL]);
    let queue = started + 1 + 2 * 78;
    for (what, at, byte) in [
        ("version", VERSION, 0),
        ("started", started, 2),
        ("queues before the start", started, 0),
        ("last cell", queue - 1, 7),
        ("empty pair", queue, 0),
        ("fifth colour", queue + 5, 5),
        ("pairs drawn", queue + 6, 128),
        ("puyos in the bag", queue + 15, 255),
        ("ending", state.len() - 5, 4),
    ] {
        assert!(refusal(&forged(|state| state[at] = byte)).contains("damaged"), "{what}");
    }
}

#[test]
fn a_forged_chain_is_refused_or_can_be_saved_at_every_step() {
    let engine = Engine::default();
    let game = Versus { link_steps: 3, ..Versus::TSU };
    let (mut batch, mut spare) = (started(game, 1), started(game, 1));
    let stairs = [[0, 3, 4, 0, 0, 0], [1, 2, 3, 4, 0, 0], [1, 2, 3, 4, 0, 0], [1, 2, 3, 4, 0, 0]];
    let fields = [&[0; 9 * 6], stairs.as_flattened(), &[0; 13 * 6]].concat();
    let openings = [VersusOpening { preview: Some([[1, 2], [3, 4], [4, 3]]), garbage: [0; 2] }];
    let start =
        Start { boards: Some(&fields), openings: Some(&openings), ..Start::new(Seeds::One(1)) };
    batch.reset(&engine, start).unwrap();
    let mut step = Step::default();
    batch.step(&engine, &[0, 0], &mut step).unwrap();
    assert_eq!(step.report.notes, [4, 0]);

    for at in 0..batch.save().unwrap().len() - 4 {
        for byte in [0, 1, 2, 127, 255] {
            let state = forged_from(&batch, |state| state[at] = byte);
            if spare.restore(&state, Seeds::Keep).is_ok() {
                for action in 0..14 {
                    spare.step(&engine, &[action; 2], &mut step).unwrap();
                    let again = spare.restore(&spare.save().unwrap(), Seeds::Keep);
                    assert_eq!(again, Ok(()), "{byte} at {at}");
                }
            }
        }
    }
}
