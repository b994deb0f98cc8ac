//! Holds snapshots to saved states, which the twins judge. The two share their checks of a game.

use tilefall::Rng;
use tilefall::games::{Batch, Game, Seeds};

use super::harness::{Harness, Subject};
use super::recipes::below;
use super::setup::expect;

fn snapshots<G: Game>(batch: &Batch<G>) -> Vec<Vec<u8>> {
    let len = batch.layout().snapshot_bytes(G::SEATS);
    let mut rows = vec![0xa5; batch.games() * len];
    batch.snapshots(&mut rows).unwrap();
    rows.chunks(len).map(Vec::from).collect()
}

impl<S: Subject> Harness<'_, S> {
    /// Takes the games through a larger batch, in another order, and plays on with what comes back.
    pub fn clone_by_snapshots(&mut self) {
        let rng = &mut Rng::new(self.rng.clone().bits());
        let games = self.batch.games();
        let rows = snapshots(&self.batch);
        let extra = below(rng, 4);
        let mut picks = Vec::from_iter((0..games).chain((0..extra).map(|_| below(rng, games))));
        picks.sort_by_cached_key(|_| rng.bits());
        let picked = Vec::from_iter(picks.iter().map(|&game| rows[game].clone()));

        let mut larger = Batch::new(self.subject.game(), picks.len(), self.episodes, 0).unwrap();
        expect(Some(("the environment", None)), larger.snapshots(&mut picked.concat()));
        larger.restore_snapshots(&picked.concat(), Seeds::Keep).unwrap();
        let copies = snapshots(&larger);
        assert!(copies == picked, "the snapshots of clones");

        let place = |game| picks.iter().rposition(|&pick| pick == game).unwrap();
        let returned = Vec::from_iter((0..games).flat_map(|game| copies[place(game)].clone()));
        let state = self.batch.save().unwrap();
        let mut expected = self.new_batch();
        self.batch = self.new_batch();
        for seeds in [Seeds::One(rng.bits()), Seeds::Keep] {
            expected.restore(&state, seeds).unwrap();
            self.batch.restore_snapshots(&returned, seeds).unwrap();
            assert!(self.batch.save() == expected.save(), "the games after {seeds:?}");
        }
        self.refuse_bad_snapshots(&returned, rng);
        assert!(self.batch.save() == Ok(state), "a refusal changed a game");
    }

    fn refuse_bad_snapshots(&mut self, good: &[u8], rng: &mut Rng) {
        let games = self.batch.games();
        let len = good.len() / games;
        let at = below(rng, good.len());
        let mut damaged = good.to_vec();
        damaged[at] ^= 1 + rng.below(255) as u8;
        let too_many_seeds = vec![None; games + 1];
        for (rows, seeds, fault) in [
            (&damaged[..], Seeds::One(0), ("state", Some(at / len))),
            (&good[..good.len() - 1], Seeds::One(0), ("state", Some(games - 1))),
            (&good[len..], Seeds::One(0), ("the number of snapshots", None)),
            (good, Seeds::Each(&too_many_seeds), ("the number of seeds", None)),
        ] {
            expect(Some(fault), self.batch.restore_snapshots(rows, seeds));
        }
    }
}
