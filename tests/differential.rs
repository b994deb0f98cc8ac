//! The fuzzer's cases on fixed random bytes, so that every platform runs them without a fuzzer.

#[path = "../fuzz/src/lib.rs"]
mod cases;

use arbitrary::{Arbitrary, Unstructured};
use tilefall::Rng;

fn check_many<Case: for<'a> Arbitrary<'a>>(count: u64, check: fn(&Case)) {
    for seed in 0..count {
        let mut rng = Rng::new(seed);
        let bytes: Vec<u8> = (0..200).map(|_| rng.bits() as u8).collect();
        check(&Case::arbitrary(&mut Unstructured::new(&bytes)).unwrap());
    }
}

#[test]
fn settle_equals_the_reference() {
    check_many(2000, cases::SettleCase::check);
}

#[test]
fn slide_equals_the_reference() {
    check_many(600, cases::SlideCase::check);
}

#[test]
fn playouts_equal_the_reference() {
    check_many(300, cases::PlayoutsCase::check);
}

#[test]
fn puyo_equals_the_reference() {
    check_many(400, cases::PuyoCase::check);
}

#[test]
fn games_of_2048_equal_their_twins() {
    check_many(300, cases::Game2048Case::check);
}

#[test]
fn games_of_puyo_equal_their_twins() {
    check_many(100, cases::GamePuyoCase::check);
}
