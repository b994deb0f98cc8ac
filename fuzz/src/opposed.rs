//! Holds play against an opponent to one seat's rows of self-play, which the twins judge.

use tilefall::Engine;
use tilefall::games::{Batch, View};

use super::setup::{Fault, expect};

/// Steps copies of a batch. `faults` holds all that refuses these actions, the first named first.
pub fn judge_step(copy: impl Fn() -> Batch, engine: &Engine, actions: &[u8], faults: &[Fault]) {
    let by_game = Vec::from_iter(faults.iter().map(|&(name, slot)| match slot.unwrap() {
        slot if slot % 2 == 0 => (name, Some(slot / 2)),
        slot => ("the opponent's actions", Some(slot / 2)),
    }));
    let [own, theirs] = [0, 1].map(|seat| rows(actions, seat, 1));

    // A random opponent is never refused.
    let own_fault = by_game.iter().find(|(name, _)| !name.contains("opponent"));
    expect(own_fault.copied(), copy().step_first_seats(engine, &own, None));

    let (mut opposed, mut both) = (copy(), copy());
    let step = opposed.step_first_seats(engine, &own, Some(&theirs));
    if let Some(ours) = expect(by_game.first().copied(), step) {
        let mut first = both.step(engine, actions).unwrap();
        first.rewards = rows(&first.rewards, 0, 1);
        first.terminated = rows(&first.terminated, 0, 1);
        first.truncated = rows(&first.truncated, 0, 1);
        first.masks = rows(&first.masks, 0, both.actions());
        first.illegal = rows(&first.illegal, 0, 1);
        first.notes = rows(&first.notes, 0, 1);
        assert_eq!(ours, first, "the step of the first seats");
    }
    assert!(opposed.save() == both.save(), "the games after a step against an opponent");
}

pub fn judge_observations(view: View, engine: &Engine) {
    let (both, both_flat) = view.every_form(engine).unwrap();
    let slots = view.scores.len();
    for seat in [0, 1] {
        let (parts, flat) = view.seen_from(seat).every_form(engine).unwrap();
        let own = |part: &Vec<u8>| rows(part, seat, part.len() / slots);
        let expected = both.each_ref().map(|form| Vec::from_iter(form.iter().map(own)));
        assert!(parts == expected, "the observations of seat {seat}");
        assert!(flat == rows(&both_flat, seat, both_flat.len() / slots), "its flat ones");
    }
}

/// One seat's rows, of `len` items each.
fn rows<T: Copy>(all: &[T], seat: usize, len: usize) -> Vec<T> {
    all.chunks(len).skip(seat).step_by(2).flatten().copied().collect()
}
