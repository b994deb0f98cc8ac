//! Holds play against an opponent to what the twins' first seats learn.

use tilefall::games::{Opponent, Seats, Seeds, Step};

use super::harness::{Harness, Subject};
use super::setup::{Fault, expect};

impl<S: Subject> Harness<'_, S> {
    /// `faults` holds all that refuses these actions of both seats. Returns the copy's state.
    pub fn step_a_copy_against_an_opponent(&self, actions: &[u8], faults: &[Fault]) -> Vec<u8> {
        let by_game = |&(name, slot): &Fault| match slot.unwrap() {
            slot if slot % 2 == 0 => (name, Some(slot / 2)),
            slot => ("the opponent's actions", Some(slot / 2)),
        };
        let faults = Vec::from_iter(faults.iter().map(by_game));
        let (own, theirs): (Vec<u8>, Vec<u8>) =
            actions.chunks(2).map(|both| (both[0], both[1])).unzip();
        let state = self.batch.save().unwrap();
        let mut copy = self.new_batch();
        let mut step = Step::default();

        // A random opponent is never refused.
        let own_fault = faults.iter().find(|(name, _)| !name.contains("opponent"));
        copy.restore(&state, Seeds::Keep).unwrap();
        expect(
            own_fault.copied(),
            copy.step_against(&self.engine, &own, Opponent::Random, &mut step),
        );

        copy.restore(&state, Seeds::Keep).unwrap();
        let outcome = copy.step_against(&self.engine, &own, Opponent::Actions(&theirs), &mut step);
        if expect(faults.first().copied(), outcome).is_some() {
            assert_eq!(step, self.twins.clone().step(actions, Seats::First));
        }
        copy.save().unwrap()
    }
}
