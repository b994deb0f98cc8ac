//! The case for Puyo for two.

use arbitrary::Arbitrary;
use reference::{Grid, Twin, TwinVersus};
use tilefall::Rng;
use tilefall::games::{Versus, VersusOpening};

use super::games::{Play, PuyoSubject};
use super::harness::Subject;
use super::puyo::{Fields, Variant};
use super::recipes::below;
use super::setup::Fault;

#[derive(Arbitrary, Debug)]
pub struct VersusCase {
    variant: Variant,
    link_steps: u8,
    play: Play,
    fields: Fields,
}

impl VersusCase {
    pub fn check(&self) {
        let subject = VersusSubject {
            solo: PuyoSubject { game: self.variant.game(), fields: &self.fields },
            link_steps: if self.link_steps < 248 { self.link_steps % 4 } else { 140 }.into(),
        };
        self.play.check(&subject, self.play.effort.of(1200), self.play.count.get());
    }
}

struct VersusSubject<'a> {
    solo: PuyoSubject<'a>,
    link_steps: usize,
}

impl Subject for VersusSubject<'_> {
    type Twin = TwinVersus;

    fn game(&self) -> Versus {
        Versus { puyo: self.solo.game, link_steps: self.link_steps }
    }

    fn channels(&self) -> u8 {
        self.solo.channels()
    }

    fn cost(&self) -> usize {
        self.solo.cost()
    }

    fn board(&self, rng: &mut Rng) -> (Grid, Option<&'static str>) {
        self.solo.board(rng)
    }

    fn opening(&self, rng: &mut Rng) -> VersusOpening {
        VersusOpening {
            preview: (rng.below(3) > 0).then(|| self.solo.opening(rng)),
            garbage: [(); 2].map(|()| rng.below(80) >> rng.below(6)),
        }
    }

    fn spoil(&self, openings: &mut [VersusOpening], rng: &mut Rng) -> Option<Fault> {
        let game = below(rng, openings.len());
        let Some(preview) = &mut openings[game].preview else {
            openings[game].garbage[below(rng, 2)] = 1_000_001;
            return Some(("garbage", None));
        };
        let (name, at) = self.solo.spoil(std::slice::from_mut(preview), rng)?;
        Some((name, at.map(|at| 6 * game + at)))
    }

    /// The length of the chain that it fires.
    fn appeal(&self, twin: &TwinVersus, seat: usize, action: usize) -> usize {
        let game = self.solo.game;
        let seen = twin.observe(seat).parts;
        let field = seen[0].chunks(game.columns).take(game.rows).map(Vec::from).collect();
        let placed = reference::place(game, &field, [seen[1][0], seen[1][1]], action);
        placed.map_or(0, |(_, links)| 1 + links.len())
    }
}
