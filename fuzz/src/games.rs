//! Cases that do the same to a batch and to the naive twins of its games.

use arbitrary::Arbitrary;
use reference::{Grid, Twin2048, TwinPuyo};
use tilefall::games::{Autoreset, Batch, Episodes, Game2048, IllegalAction, Preview, Puyo, Step};
use tilefall::{Merges, Rng, Rules2048};

use super::harness::{Harness, Subject};
use super::puyo::{Fields, Variant};
use super::recipes::{Effort, Scale, Size, below, tile_sum};
use super::setup::{Fault, Setup, expect};
use super::slide::Tiles;
use super::states::is_queue;
use super::twins::Twins;

#[derive(Arbitrary, Debug)]
pub struct Game2048Case {
    /// The shape, and any boards to start from: early in a game or late.
    tiles: Tiles,
    four_probability: u8,
    spawn_on_noop: bool,
    lose_when_full: bool,
    chained: bool,
    win_exponent: Option<u8>,
    play: Play,
}

#[derive(Arbitrary, Debug)]
pub struct GamePuyoCase {
    variant: Variant,
    play: Play,
    fields: Fields,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
pub(crate) struct Play {
    pub count: Size,
    autoreset: u8,
    illegal_action: u8,
    illegal_penalty: Option<u8>,
    max_steps: Option<u8>,
    max_illegal: Option<u8>,
    /// How many actions in 4, or more, are picked among the legal ones.
    care: u8,
    /// How many turns in 16 do something other than step: from none to 3.
    variety: u8,
    /// From 160 up, the last observations are compared in every form. From 192 up, a game for two
    /// is also stepped against an opponent.
    observe: u8,
    pub effort: Effort,
    setup: Setup,
    seed: u16,
}

impl Game2048Case {
    pub fn check(&self) {
        self.check_for(self.play.effort.of(160), self.play.count.get());
    }

    pub(crate) fn check_for(&self, work: usize, count: usize) {
        let (rows, columns) = self.tiles.shape(work.min(2000) / 2);
        let (rows, columns) = (rows.min(128), columns.clamp(if rows > 1 { 1 } else { 2 }, 128));
        let game = Game2048 {
            rows,
            columns,
            rules: Rules2048 {
                four_probability: f64::from(self.four_probability) / 255.0,
                spawn_on_noop: self.spawn_on_noop,
                lose_when_full: self.lose_when_full,
                win_tile: self.win_exponent.map(|n| 4 << (n % if n < 128 { 6 } else { 40 })),
                merges: if self.chained { Merges::Chained } else { Merges::Once },
            },
        };
        self.play.check(&Subject2048 { game, tiles: &self.tiles }, work, count);
    }
}

struct Subject2048<'a> {
    game: Game2048,
    tiles: &'a Tiles,
}

impl Subject for Subject2048<'_> {
    type Twin = Twin2048;

    fn game(&self) -> Game2048 {
        self.game
    }

    fn channels(&self) -> u8 {
        (self.game.rows * self.game.columns + 1).min(40) as u8 + 1
    }

    fn is_board(&self, board: &[u8]) -> bool {
        let tiles = board.iter().filter(|&&cell| cell != 0).map(|&cell| 2u64.pow(cell.into()));
        let fullest = (2..self.channels()).map(|exponent| 2u64.pow(exponent.into()));
        tiles.sum::<u64>() <= fullest.sum()
    }

    fn cost(&self) -> usize {
        self.game.rows * self.game.columns
    }

    fn board(&self, rng: &mut Rng) -> (Grid, Option<&'static str>) {
        let top = self.channels() - 1;
        let scale = Scale { shape: Some((self.game.rows, self.game.columns)), count: None };
        let top_tile = top - below(rng, 6).min(usize::from(top) - 1) as u8;
        let board = self.tiles.draw(1, top_tile, scale, rng).remove(0);
        // The most that a game can reach is one of each tile from 4 up to the top.
        let most = if top == 40 { 1 << 40 } else { (2..=top).map(|exponent| 1 << exponent).sum() };
        let fits = (2..=most).contains(&tile_sum(&board));
        (board, (!fits).then_some("the sum of the tiles of board"))
    }

    fn opening(&self, _: &mut Rng) {}
}

impl GamePuyoCase {
    pub fn check(&self) {
        self.check_for(self.play.effort.of(640), self.play.count.get());
    }

    pub(crate) fn check_for(&self, work: usize, count: usize) {
        let subject = PuyoSubject { game: self.variant.game(), fields: &self.fields };
        self.play.check(&subject, work, count);
    }
}

pub(crate) struct PuyoSubject<'a> {
    pub game: Puyo,
    pub fields: &'a Fields,
}

impl Subject for PuyoSubject<'_> {
    type Twin = TwinPuyo;

    fn game(&self) -> Puyo {
        self.game
    }

    fn channels(&self) -> u8 {
        self.game.colours.max(5) + 2
    }

    fn cost(&self) -> usize {
        20 + self.game.rows * self.game.columns
    }

    fn board(&self, rng: &mut Rng) -> (Grid, Option<&'static str>) {
        (self.fields.draw(self.game, 1, rng).remove(0), None)
    }

    fn opening(&self, rng: &mut Rng) -> Preview {
        [[(); 2]; 3].map(|pair| pair.map(|()| 1 + rng.below(self.game.colours.into()) as u8))
    }

    fn spoil(&self, previews: &mut [Preview], rng: &mut Rng) -> Option<Fault> {
        let puyos = previews.as_flattened_mut().as_flattened_mut();
        let at = below(rng, puyos.len());
        puyos[at] = [0, self.game.colours + 1][below(rng, 2)];
        Some(("pairs", Some(at)))
    }

    fn is_state(&self, row: &[u8]) -> bool {
        is_queue(row, self.game.colours)
    }
}

impl Play {
    /// With good actions and no limits, and seldom anything but steps.
    pub fn lasting(self) -> Self {
        let care = 6 + self.care % 2;
        Self { max_steps: None, max_illegal: None, care, variety: self.variety % 2, ..self }
    }

    fn episodes(&self) -> Episodes {
        use {Autoreset::*, IllegalAction::*};
        let modes = [Some(NextStep), Some(SameStep), Some(Disabled), None];
        Episodes {
            autoreset: modes[usize::from(self.autoreset % 4)],
            max_steps: self
                .max_steps
                .map(|n| if n < 192 { 1 + u32::from(n % 6) } else { 1 + 6 * u32::from(n - 192) }),
            max_illegal: self
                .max_illegal
                .map(|n| if n < 224 { 1 + u32::from(n % 4) } else { u32::from(n) + 33 }),
            illegal_action: [Ignore, Ignore, End, Raise][usize::from(self.illegal_action % 4)],
            illegal_penalty: self.illegal_penalty.map_or(0.0, |n| f64::from(n) / 4.0),
        }
    }

    /// Plays up to `count` games, for as many turns as `work` pays for.
    pub fn check(&self, subject: &impl Subject, work: usize, count: usize) {
        let turns = (work / subject.cost()).max(2);
        let count = count.min(turns / 2);
        let episodes = self.episodes();
        let seed = u64::from(self.seed);
        self.setup.each_engine(|engine| {
            let mut batch = Batch::new(subject.game(), count, episodes, seed).unwrap();
            let mut step = Step::default();
            let early = batch.step(&engine, &vec![0; batch.slots()], &mut step);
            expect(Some(("the environment", None)), early);

            let twins = Twins::new(subject.game(), count, episodes, seed);
            let rng = Rng::new(!seed);
            let mut harness = Harness { subject, engine, episodes, batch, twins, step, rng };
            while harness.twins.games.is_empty() {
                harness.reset();
            }
            for _ in 0..turns / count {
                if harness.rng.below(16) >= u32::from(self.variety % 4) {
                    harness.step(self.care % 8, self.observe >= 192);
                    continue;
                }
                match harness.rng.below(4) {
                    0 => harness.reset(),
                    1 => {
                        harness.restore();
                        harness.clone_by_snapshots();
                    }
                    2 => harness.blunder(),
                    _ => harness.damage(),
                }
            }
            if self.observe >= 160 {
                harness.judge_observations();
            }
        });
    }
}
