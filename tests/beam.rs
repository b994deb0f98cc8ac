//! The Puyo player, through the Rust interface. `tests/python/test_beam.py` covers its decisions.

use std::sync::atomic::{AtomicUsize, Ordering};

use reference::TwinBeam;
use tilefall::games::{Batch, Episodes, Puyo, Seats, Seeds, Standing, Start, Step};
use tilefall::{Backend, Beam, Choice, Engine, Error};

const QUICK: Beam = Beam { width: 6, depth: 4, seed: 1, score: None };

fn games(count: usize) -> Batch<Puyo> {
    let game = Puyo { reward_chains: true, ..Puyo::TSU };
    let mut batch = Batch::new(game, count, Episodes::default(), 0).unwrap();
    batch.reset(&Engine::default(), Start::new(Seeds::One(5))).unwrap();
    batch
}

fn choose(engine: Engine, batch: &Batch<Puyo>) -> Choice<22> {
    let seen = batch.observe(&engine, Seats::All).unwrap().parts;
    engine.beam(&seen[0], seen[1].as_chunks().0, &[], QUICK).unwrap()
}

#[test]
fn every_backend_plays_the_same_games() {
    let (engine, mut batch) = (Engine::default(), games(2));
    for _ in 0..25 {
        let choice = choose(engine, &batch);
        for backend in Backend::available() {
            assert_eq!(choose(engine.backend(backend), &batch), choice, "{}", backend.name());
        }
        batch.step(&engine, &choice.actions, &mut Step::default()).unwrap();
    }
}

/// The fuzzer cannot afford its twin on a search that is both this wide and this deep.
#[test]
fn a_default_search_matches_its_twin() {
    let (engine, mut batch) = (Engine::default(), games(1));
    for _ in 0..20 {
        batch.step(&engine, &choose(engine, &batch).actions, &mut Step::default()).unwrap();
    }
    let seen = batch.observe(&engine, Seats::All).unwrap().parts;
    let field = seen[0].chunks(6).map(<[u8]>::to_vec).collect();
    let preview = seen[1].as_chunks().0;
    let ours = engine.beam(&seen[0], preview, &[], Beam::default()).unwrap();
    let twin = TwinBeam::search(&field, preview, Beam::default());
    assert_eq!(ours.values, [twin.values(Standing::default())]);
}

#[test]
fn it_survives_and_fires_again_and_again() {
    let (engine, mut batch) = (Engine::default(), games(2));
    let mut long_chains = [0; 2];
    let mut step = Step::default();
    for _ in 0..150 {
        batch.step(&engine, &choose(engine, &batch).actions, &mut step).unwrap();
        assert_eq!(step.terminated, [false; 2]);
        for (count, &links) in long_chains.iter_mut().zip(&step.rewards) {
            *count += usize::from(links >= 10.0);
        }
    }
    assert!(long_chains.iter().all(|&count| count >= 2), "{long_chains:?}");
}

#[test]
fn bad_input_is_named() {
    let blamed = |fields: &[u8], pairs: &[[u8; 2]], settings| match Engine::default().beam(
        fields,
        pairs,
        &[],
        settings,
    ) {
        Err(Error::Invalid { name, .. }) => name,
        other => panic!("{other:?}"),
    };
    assert_eq!(blamed(&[0; 77], &[[1, 2]], QUICK), "the number of cells");
    assert_eq!(blamed(&[7; 78], &[[1, 2]], QUICK), "fields");
    assert_eq!(blamed(&[0; 78], &[[1, 6]], QUICK), "pairs");
    assert_eq!(blamed(&[0; 78], &[], QUICK), "the number of pairs");
    assert_eq!(blamed(&[0; 78], &[[1, 2]; 4], QUICK), "the number of pairs");
    assert_eq!(blamed(&[0; 156], &[[1, 2]; 3], QUICK), "the number of pairs");
    assert_eq!(blamed(&[0; 78], &[[1, 2]], Beam { width: 0, ..QUICK }), "width");
    assert_eq!(blamed(&[0; 78], &[[1, 2]], Beam { depth: 65, ..QUICK }), "depth");
}

#[test]
fn one_search_can_be_stopped_midway() {
    let polls = AtomicUsize::new(0);
    let stop = || polls.fetch_add(1, Ordering::Relaxed) >= 20;
    let huge = Beam { width: 1000, depth: 64, ..QUICK };
    let outcome = Engine::default().stop_when(&stop).beam(&[0; 78], &[[1, 2]], &[], huge);
    assert_eq!(outcome, Err(Error::Interrupted));
}
