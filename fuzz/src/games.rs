//! Cases that do the same to a batch and to the naive twins of its games.

use arbitrary::Arbitrary;
use tilefall::games::{Autoreset, Batch, Episodes, Game, Game2048, IllegalAction, Seeds, Start};
use tilefall::reference::{Grid, Twin, Twin2048, TwinPuyo};
use tilefall::{Engine, Merges, Rng};

use super::puyo::{Fields, Variant};
use super::recipes::{Effort, Scale, Size, below, tile_sum};
use super::setup::{Fault, Setup, expect};
use super::slide::Tiles;
use super::states::{Limits, check_damage};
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
struct Play {
    count: Size,
    autoreset: u8,
    illegal_action: u8,
    illegal_penalty: bool,
    max_steps: Option<u8>,
    max_illegal: Option<u8>,
    /// How many actions in 4, or more, are picked among the legal ones.
    care: u8,
    /// How many turns in 16 do something other than step: from none to 3.
    variety: u8,
    effort: Effort,
    setup: Setup,
    seed: u16,
}

/// What a match needs to know of a game besides its twin.
struct Rules<'a, T: Twin> {
    game: T::Game,
    limits: Limits,
    /// The rough cost of one move to the reference.
    cost: usize,
    /// Draws a board to start from, and names its fault if it has one.
    board: &'a dyn Fn(&mut Rng) -> (Grid, Option<&'static str>),
}

impl Game2048Case {
    pub fn check(&self) {
        self.check_for(self.play.effort.of(160), self.play.count.get());
    }

    pub(crate) fn check_for(&self, work: usize, count: usize) {
        let (rows, columns) = self.tiles.shape(work.min(2000) / 2);
        let (rows, columns) = (rows.min(128), columns.clamp(2, 128));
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
    fn episodes(&self) -> Episodes {
        use {Autoreset::*, IllegalAction::*};
        let modes = [Some(NextStep), Some(SameStep), Some(Disabled), None];
        Episodes {
            autoreset: modes[usize::from(self.autoreset % 4)],
            max_steps: self.max_steps.map(|n| 1 + u32::from(n % if n < 192 { 6 } else { 150 })),
            max_illegal: self.max_illegal.map(|n| 1 + u32::from(n % 4)),
            illegal_action: [Ignore, Ignore, End, Raise][usize::from(self.illegal_action % 4)],
            illegal_penalty: if self.illegal_penalty { 1.5 } else { 0.0 },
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
                    .then(|| table.rng.below(3))
                {
                    None => table.step(self.care % 8),
                    Some(0) => table.reset(),
                    Some(1) => table.restore(),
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
            if self.variety % 8 >= 6 || self.variety >= 192 {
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

/// A batch and its twins, side by side.
struct Table<'a, T: Twin> {
    rules: &'a Rules<'a, T>,
    engine: Engine<'static>,
    episodes: Episodes,
    batch: Batch,
    twins: Twins<T>,
    rng: Rng,
}

impl<T: Twin<Game: Game>> Table<'_, T> {
    fn new_batch(&self) -> Batch {
        Batch::new(&self.rules.game, self.batch.count(), self.episodes, 0).unwrap()
    }

    fn one_in(&mut self, chances: u32) -> bool {
        self.rng.below(chances) == 0
    }

    /// Calls `then` with seeds in any of their forms.
    fn with_seeds(&mut self, then: impl FnOnce(&mut Self, Seeds)) {
        let each = Vec::from_iter(
            (0..self.batch.count()).map(|_| Some(self.rng.bits()).filter(|seed| seed % 4 != 0)),
        );
        let seeds =
            [Seeds::Keep, Seeds::One(self.rng.bits()), Seeds::Each(&each)][below(&mut self.rng, 3)];
        then(self, seeds);
    }

    /// Makes a call that must fail with `fault` and change nothing, or if there is none succeed.
    fn call<R>(
        &mut self,
        fault: Option<Fault>,
        call: impl FnOnce(&mut Batch) -> tilefall::Result<R>,
    ) -> Option<R> {
        let before = fault.map(|_| self.batch.save());
        let answer = expect(fault, call(&mut self.batch));
        assert!(
            before.is_none_or(|before| before == self.batch.save()),
            "a refusal changed a game"
        );
        answer
    }

    fn step(&mut self, care: u8) {
        let Self { twins, rng, .. } = self;
        let mut actions = Vec::from_iter(twins.slots.iter().map(|slot| {
            let careful = rng.below(4) < care.into() && slot.legal.contains(&true);
            let choices =
                Vec::from_iter((0..slot.legal.len()).filter(|&a| slot.legal[a] || !careful));
            choices[below(rng, choices.len())] as u8
        }));
        match rng.below(128) {
            0 => actions.push(0),
            1 => actions[below(rng, twins.slots.len())] = twins.slots[0].legal.len() as u8,
            _ => {}
        }
        // A step is never left half done, so it does not listen.
        let (fault, engine) = (twins.fault(&actions), self.engine.stop_when(&|| true));
        let Some(step) = self.call(fault, |batch| batch.step(&engine, &actions)) else {
            return self.reset();
        };
        let outcome = self.twins.step(&actions);
        self.twins.judge_step(&outcome, &step, step.finished.view(&self.batch));
    }

    /// Starts some games again, perhaps from given boards and previews: one for all, or one each.
    fn reset(&mut self) {
        let (count, Rules { board, limits, .. }) = (self.batch.count(), self.rules);
        let mask = self.one_in(2).then(|| Vec::from_iter((0..count).map(|_| !self.one_in(3))));
        let started = !self.twins.slots.is_empty();
        let chosen = |slot: &usize| !started || mask.as_ref().is_none_or(|mask| mask[*slot]);

        let how_many = [0, 1, count, count][below(&mut self.rng, 4)];
        let (boards, faults): (Vec<_>, Vec<_>) =
            (0..how_many).map(|_| board(&mut self.rng)).unzip();
        let how_many = limits.colours.map_or(0, |_| [0, 0, 1, count][below(&mut self.rng, 4)]);
        let colours = limits.colours.unwrap_or(0);
        let mut previews =
            Vec::from_iter((0..6 * how_many).map(|_| 1 + self.rng.below(colours.into()) as u8));
        let mut cells = Vec::from_iter(boards.iter().flatten().flatten().copied());

        let judged = (0..boards.len()).filter(|slot| boards.len() == 1 || chosen(slot));
        let mut fault = judged.filter_map(|slot| Some((faults[slot]?, Some(slot)))).next();
        let (spoilt, bytes, value) = match self.rng.below(32) {
            0 => ("board", &mut cells[..], limits.channels),
            1 => ("pairs", &mut previews[..], [0, colours + 1][below(&mut self.rng, 2)]),
            _ => ("", &mut [][..], 0),
        };
        if !bytes.is_empty() {
            let at = below(&mut self.rng, bytes.len());
            (bytes[at], fault) = (value, Some((spoilt, Some(at))));
        }

        let mut start = Start::default();
        start = if cells.is_empty() { start } else { start.boards(&cells) };
        start = if previews.is_empty() { start } else { start.previews(&previews) };
        self.with_seeds(|table, seeds| {
            let (engine, mask) = (table.engine, mask.as_deref());
            let done = table.call(fault, |batch| match previews.is_empty() {
                true => batch.reset(
                    &engine,
                    seeds,
                    mask,
                    Some(&cells[..]).filter(|cells| !cells.is_empty()),
                ),
                false => batch.reset_from(&engine, seeds, mask, start),
            });
            for slot in (0..count).filter(|slot| done.is_some() && chosen(slot)) {
                let preview = previews.chunks(6).cycle().nth(slot % how_many.max(1));
                table.twins.reset(slot, seeds, boards.get(slot % boards.len().max(1)), preview);
            }
            if done.is_some() {
                assert_eq!(table.batch.masks(&engine), Ok(twins::masks(&table.twins.slots)));
            }
        });
    }

    /// Moves the games to a new batch, perhaps with a fresh future.
    fn restore(&mut self) {
        let state = self.batch.save().unwrap();
        self.batch = self.new_batch();
        self.with_seeds(|table, seeds| {
            table.batch.restore_with(&state, seeds).unwrap();
            table.twins.redraw(seeds);
        });
    }
}
