//! Cases that do the same to a batch and to the naive twins of its games.

use arbitrary::Arbitrary;
use tilefall::games::{Autoreset, Batch, Episodes, Game, Game2048, IllegalAction};
use tilefall::reference::{Twin, Twin2048, TwinPuyo};
use tilefall::{Merges, Rng};

use super::puyo::{Fields, Variant};
use super::recipes::{Effort, Scale, Size, below, tile_sum};
use super::setup::{Setup, expect};
use super::slide::Tiles;
use super::states::{Limits, check_damage};
use super::table::{Rules, Table};
use super::twins::{self, Twins};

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

#[derive(Arbitrary, Debug)]
pub(crate) struct Play {
    pub count: Size,
    autoreset: u8,
    illegal_action: u8,
    illegal_penalty: Option<u8>,
    max_steps: Option<u8>,
    max_illegal: Option<u8>,
    /// How many actions in 4, or more, are picked among the legal ones.
    pub care: u8,
    /// How many turns in 16 do something other than step: from none to 3.
    pub variety: u8,
    /// From 160 up, the last observations are compared in every form. From 192 up, a game for two
    /// is also stepped against an opponent.
    pub observe: u8,
    pub effort: Effort,
    pub setup: Setup,
    pub seed: u16,
}

impl Game2048Case {
    pub fn check(&self) {
        self.check_for(self.play.effort.of(160), self.play.count.get());
    }

    pub(crate) fn check_for(&self, work: usize, count: usize) {
        let (rows, columns) = self.tiles.shape(work.min(2000) / 2);
        let (rows, columns) = (rows.min(128), columns.clamp(if rows > 1 { 1 } else { 2 }, 128));
        let top = (rows * columns + 1).min(40) as u8;
        let game = Game2048 {
            rows,
            columns,
            four_probability: f64::from(self.four_probability) / 255.0,
            spawn_on_noop: self.spawn_on_noop,
            lose_when_full: self.lose_when_full,
            win_tile: self.win_exponent.map(|n| 4 << (n % if n < 128 { 6 } else { 40 })),
        };
        let board = |rng: &mut Rng| {
            let (one, top_tile) = (
                Scale { shape: Some((rows, columns)), count: None },
                top - below(rng, 6).min(usize::from(top) - 1) as u8,
            );
            let board = self.tiles.draw(1, top_tile, one, rng).remove(0);
            // The most that a game can reach is one of each tile from 4 up to the top.
            let most =
                if top == 40 { 1 << 40 } else { (2..=top).map(|exponent| 1 << exponent).sum() };
            let fits = (2..=most).contains(&tile_sum(&board));
            (board, (!fits).then_some("the sum of the tiles of board"))
        };
        let game = game.with_merges(if self.chained { Merges::Chained } else { Merges::Once });
        let limits = Limits { channels: top + 1, colours: None };
        self.play.check(
            Rules::<Twin2048<_>> { game, limits, cost: rows * columns, board: &board },
            work,
            count,
        );
    }
}

impl GamePuyoCase {
    pub fn check(&self) {
        self.check_for(self.play.effort.of(640), self.play.count.get());
    }

    pub(crate) fn check_for(&self, work: usize, count: usize) {
        let game = self.variant.game();
        let board = |rng: &mut Rng| (self.fields.draw(game, 1, rng).remove(0), None);
        let limits = Limits { channels: game.colours.max(5) + 2, colours: Some(game.colours) };
        let cost = 20 + game.rows * game.columns;
        self.play.check(Rules::<TwinPuyo> { game, limits, cost, board: &board }, work, count);
    }
}

impl Play {
    pub fn episodes(&self) -> Episodes {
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
    fn check<T: Twin<Game: Game>>(&self, rules: Rules<T>, work: usize, count: usize) {
        let moves = (work / rules.cost).max(2);
        let (count, episodes, seed) = (count.min(moves / 2), self.episodes(), u64::from(self.seed));
        self.setup.each_engine(|engine| {
            let mut table = Table {
                rules: &rules,
                engine,
                episodes,
                batch: Batch::new(&rules.game, count, episodes, seed).unwrap(),
                twins: Twins::new(rules.game, count, episodes, seed),
                rng: Rng::new(!seed),
            };
            expect(Some(("the environment", None)), table.batch.step(&engine, &vec![0; count]));
            while table.twins.slots.is_empty() {
                table.reset();
            }
            for _ in 0..moves / count {
                match (table.rng.below(16) < u32::from(self.variety % 4))
                    .then(|| table.rng.below(4))
                {
                    None => table.step(self.care % 8),
                    Some(0) => table.reset(),
                    Some(1) => table.restore(),
                    Some(2) => table.blunder(),
                    Some(_) => check_damage(
                        &table.batch,
                        table.new_batch(),
                        rules.limits,
                        &engine,
                        &mut table.rng,
                    ),
                }
                twins::judge_view(&table.twins.slots, table.batch.view());
            }
            if self.observe >= 160 {
                twins::judge_observations(
                    &table.twins.slots,
                    table.batch.view(),
                    &engine,
                    rules.limits.channels,
                );
            }
        });
    }
}
