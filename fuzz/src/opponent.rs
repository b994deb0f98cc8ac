//! Holds play against an opponent to what the twins' first seats learn.

use tilefall::Rng;
use tilefall::games::{Opponent, Seats, Seeds, Step};

use super::harness::{Harness, Subject};
use super::recipes::below;
use super::setup::{Fault, expect};

impl<S: Subject> Harness<'_, S> {
    /// What a random opponent does in each game, which follows from its stream and its steps.
    pub fn random_actions(&self) -> Vec<u8> {
        let state = self.batch.save().unwrap();
        let (streams, _) = state[self.regions(&state).rows.end..].as_chunks();
        let mut actions = Vec::new();
        for (game, &stream) in self.twins.games.iter().zip(streams.iter().step_by(2)) {
            let rng = &mut Rng::for_slot(!u64::from_le_bytes(stream), game.steps as usize);
            let mask = &game.seats[1].legal;
            let legal = Vec::from_iter((0..mask.len()).filter(|&action| mask[action]));
            actions.push(legal.get(below(rng, legal.len())).map_or(0, |&action| action as u8));
        }
        actions
    }

    /// `faults` holds all that refuses these actions of both seats. Returns the copy's state.
    pub fn step_a_copy_against_an_opponent(&self, actions: &[u8], faults: &[Fault]) -> Vec<u8> {
        let by_game = |&(name, slot): &Fault| match slot.unwrap() {
            slot if slot % 2 == 0 => (name, Some(slot / 2)),
            slot => ("the opponent's actions", Some(slot / 2)),
        };
        let (own, theirs): (Vec<u8>, Vec<u8>) =
            actions.chunks(2).map(|both| (both[0], both[1])).unzip();
        let is_random = theirs == self.random_actions();
        let opponent = if is_random { Opponent::Random } else { Opponent::Actions(&theirs) };

        let mut copy = self.new_batch();
        copy.restore(&self.batch.save().unwrap(), Seeds::Keep).unwrap();
        let mut step = Step::default();
        let outcome = copy.step_against(&self.engine, &own, opponent, &mut step);
        if expect(faults.first().map(by_game), outcome).is_some() {
            assert_eq!(step, self.twins.clone().step(actions, Seats::First));
        }
        copy.save().unwrap()
    }
}
