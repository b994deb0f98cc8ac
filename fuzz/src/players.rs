//! Cases for the players, which have no twin: they must choose legally, and alike on every backend.

use arbitrary::Arbitrary;
use tilefall::games::Puyo;
use tilefall::reference::{self, Grid};
use tilefall::{Backend, Beam, Choice, Engine, Expectimax, MAX_EXPONENT, Result, Rng};

use super::puyo::Fields;
use super::recipes::{Effort, Mistake, Scale};
use super::sample::Sample;
use super::setup::{Fault, Setup};
use super::slide::{Tiles, too_long};

#[derive(Arbitrary, Debug)]
pub struct PlayersCase {
    depth: u8,
    effort: Effort,
    mistake: Mistake,
    setup: Setup,
    seed: u16,
    player: Player,
}

#[derive(Arbitrary, Debug)]
enum Player {
    Expectimax { tiles: Tiles, prune: u8, four_probability: u8 },
    Beam { width: u8, in_sight: u8, fields: Fields },
}

impl PlayersCase {
    pub fn check(&self) {
        let (rng, scale) = (&mut Rng::new(self.seed.into()), Scale::default());
        let mistake = self.mistake.among(&["cells", "depth", "setting", "other"]);
        match self.player {
            Player::Expectimax { ref tiles, prune, four_probability } => {
                let mut sample = Sample::new(
                    tiles.draw(self.effort.of(16).min(200), MAX_EXPONENT, scale, rng),
                    scale,
                    rng,
                );
                let deepest = match sample.cells.len() {
                    ..=9 => 4,
                    10..=20 => 3,
                    21..=64 => 2,
                    _ => 1,
                };
                let mut settings = Expectimax {
                    depth: Some(1 + usize::from(self.depth) % deepest)
                        .filter(|_| self.depth < 224 || sample.cells.len() > 6),
                    prune: f64::from(prune) / 1000.0,
                    four_probability: f64::from(four_probability) / 255.0,
                };
                let fault = too_long(&sample).or_else(|| {
                    let name = match mistake? {
                        "cells" => return Some(sample.spoil("boards", MAX_EXPONENT, rng)),
                        "depth" => {
                            settings.depth = Some(13 * usize::from(self.depth % 2));
                            "depth"
                        }
                        "setting" => {
                            settings.prune += 1.5;
                            "prune"
                        }
                        _ => {
                            settings.four_probability -= 1.5;
                            "four_probability"
                        }
                    };
                    Some((name, None))
                });
                let legal = |board: &Grid| reference::legal_moves(board).into();
                self.judge(&sample, fault, legal, |engine| {
                    engine.expectimax(sample.boards(), settings)
                });
            }
            Player::Beam { width, in_sight, ref fields } => {
                let mut sample =
                    Sample::new(fields.draw(Puyo::TSU, self.effort.of(1).min(3), rng), scale, rng);
                let count = sample.count() * usize::from(1 + in_sight % 3);
                let mut pairs =
                    Vec::from_iter((0..count).map(|_| [(); 2].map(|()| 1 + rng.below(5) as u8)));
                let depth = 1 + usize::from(self.depth) % self.effort.of(1).min(4);
                let mut settings =
                    Beam { width: usize::from(1 + width % 2), depth, seed: rng.bits() };
                let fault = mistake.map(|mistake| match mistake {
                    "cells" => sample.spoil("fields", 6, rng),
                    "depth" => {
                        settings.depth = 65 * (depth % 2);
                        ("depth", None)
                    }
                    "setting" => {
                        settings.width = 1001 * (depth % 2);
                        ("width", None)
                    }
                    _ => {
                        pairs[count - 1][1] = 6;
                        ("pairs", Some(2 * count - 1))
                    }
                });
                self.judge(&sample, fault, reference::reachable, |engine| {
                    engine.beam(&sample.cells, &pairs, settings)
                });
            }
        }
    }

    fn judge<const ACTIONS: usize>(
        &self,
        sample: &Sample,
        fault: Option<Fault>,
        legal: impl Fn(&Grid) -> Vec<bool>,
        choose: impl Fn(&Engine) -> Result<Choice<ACTIONS>>,
    ) {
        let right = sample.ask(fault, |_, board| legal(board));
        let portable = choose(&Engine::default().threads(1).backend(Backend::available()[0]));
        self.setup.over(sample.count()).check(fault, choose, |ours| {
            let values = ours.values.as_flattened();
            assert!(values.iter().all(|&value| value < f64::INFINITY), "{ours:?}");
            right.same(
                "the finite values",
                &Vec::from_iter(values.iter().map(|value| value.is_finite())),
                |legal| legal,
            );
            for (&action, values) in ours.actions.iter().zip(&ours.values) {
                let first_best =
                    values.iter().position(|value| values.iter().all(|other| other <= value));
                assert_eq!(Some(action.into()), first_best, "{values:?}");
            }
            assert_eq!(Ok(&ours), portable.as_ref(), "the portable backend chose otherwise");
        });
    }
}
