//! Cases for the players. They must choose legally and alike on every backend, and a small
//! expectimax without pruning must match its twin.

use arbitrary::Arbitrary;
use reference::{Grid, TwinSearch};
use tilefall::games::Puyo;
use tilefall::{
    Backend, Beam, Boards, Choice, Direction, Engine, Expectimax, MAX_EXPONENT, Merges, Result,
    Rng, Rules2048, Shape,
};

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
    Expectimax { tiles: Tiles, prune: u8, rules: Rules, downgrade: bool },
    Beam { width: u8, in_sight: u8, fields: Fields },
}

#[derive(Arbitrary, Debug)]
pub struct Rules {
    four_probability: u8,
    spawn_on_noop: bool,
    win_tile: Option<u8>,
    lose_when_full: bool,
    chain_merges: bool,
}

impl Rules {
    pub fn get(&self) -> Rules2048 {
        Rules2048 {
            four_probability: f64::from(self.four_probability) / 255.0,
            spawn_on_noop: self.spawn_on_noop,
            win_tile: self.win_tile.map(|tile| 4 << (tile % 12)),
            lose_when_full: self.lose_when_full,
            merges: if self.chain_merges { Merges::Chained } else { Merges::Once },
        }
    }
}

fn legal_moves(board: &Grid, rules: Rules2048) -> Vec<bool> {
    let changes = reference::legal_moves(board);
    let is_full = !board.concat().contains(&0);
    let is_lost = changes == [false; 4] || (rules.lose_when_full && is_full);
    changes.map(|changes| !is_lost && (changes || rules.spawn_on_noop)).into()
}

/// Holds the search to its twin, which takes only the health of the last boards from the engine.
fn assert_plain(board: &Grid, depth: usize, rules: Rules2048) {
    let shape = Shape::new(board.len(), board[0].len()).unwrap();
    let search = |board: &Grid, depth, rules| {
        let settings = Expectimax { depth: Some(depth), prune: 0.0, rules, ..Default::default() };
        let cells = board.concat();
        let boards = Boards::new(&cells, shape).unwrap();
        Engine::default().expectimax(boards, settings, None).unwrap().values[0]
    };
    let health = |board: &Grid, direction: Direction| {
        search(board, 1, Rules2048 { win_tile: None, ..rules })[direction as usize]
    };
    let ours = search(board, depth, rules);
    let right = TwinSearch::by_health(board, depth, rules, &health);
    let close = |i: usize| ours[i] == right[i] || (ours[i] - right[i]).abs() < 1e-12;
    assert!((0..4).all(close), "{ours:?} is not {right:?}");
}

impl PlayersCase {
    pub fn check(&self) {
        let (rng, scale) = (&mut Rng::new(self.seed.into()), Scale::default());
        let mistake = self.mistake.among(&["cells", "depth", "setting", "other"]);
        match self.player {
            Player::Expectimax { ref tiles, prune, ref rules, downgrade } => {
                let rules = rules.get();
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
                    lost: None,
                    downgrade: downgrade && rules.win_tile.is_none(),
                    rules,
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
                            settings.rules.four_probability -= 1.5;
                            "four_probability"
                        }
                    };
                    Some((name, None))
                });
                let legal = |board: &Grid| legal_moves(board, rules);
                self.judge(&sample, fault, legal, |engine| {
                    engine.expectimax(sample.boards(), settings, None)
                });
                // The twin refuses a tile past the limit, which a merge could make.
                let is_small = sample.cells.len() <= 20;
                if fault.is_none() && is_small && sample.cells.iter().all(|&tile| tile < 30) {
                    sample.ask(None, |_, board| assert_plain(board, 2, rules));
                }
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
                    engine.beam(&sample.cells, &pairs, &[], settings)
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
