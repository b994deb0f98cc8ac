//! Cases that play the same actions on a batch and on the naive twins of its games.

use arbitrary::Arbitrary;
use tilefall::games::{
    Autoreset, Batch, Episodes, Game, Game2048, IllegalAction, Seeds, Start, View,
};
use tilefall::reference::{Episode, Grid, Twin, Twin2048, TwinPuyo};
use tilefall::{Merges, Rng};

use super::common::{Size, below, compare, engines, flatten, grid};
use super::puyo::{Fields, Variant};

#[derive(Arbitrary, Debug)]
pub struct Game2048Case {
    /// Otherwise the board is 4x4.
    shape: Option<(Size, Size)>,
    four_probability: u8,
    spawn_on_noop: bool,
    lose_when_full: bool,
    chained: bool,
    win_exponent: Option<u8>,
    /// Start from boards with this many cells in 8 empty.
    empty: Option<u8>,
    play: Play,
}

#[derive(Arbitrary, Debug)]
pub struct GamePuyoCase {
    variant: Variant,
    play: Play,
    fields: Option<Fields>,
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
    seed_each: bool,
    /// Start with given pairs: those of another deal, turned round.
    previews: bool,
    /// Restore with a fresh future.
    redraw: bool,
    threaded: bool,
    seed: u16,
    steps: u8,
}

impl Game2048Case {
    pub fn check(&self) {
        let (rows, columns) =
            self.shape.map_or((4, 4), |(rows, columns)| (rows.get(), columns.get()));
        let (rows, columns) = (1 + (rows - 1) % 20, (1 + (columns - 1) % 33).max(2));
        let game = Game2048 {
            rows,
            columns,
            four_probability: f64::from(self.four_probability) / 255.0,
            spawn_on_noop: self.spawn_on_noop,
            lose_when_full: self.lose_when_full,
            win_tile: self.win_exponent.map(|n| 4 << (n % 6)),
        };
        let game = game.with_merges(if self.chained { Merges::Chained } else { Merges::Once });
        let kinds = (rows * columns).min(5);
        self.play.check::<Twin2048<_>>(game, 3000 / (rows * columns), |rng| {
            let empty = self.empty?;
            let tile = |r, c| {
                let gap = (r, c) != (0, 0) && rng.below(8) < u32::from(empty % 8);
                if gap { 0 } else { 1 + below(rng, kinds - 1) as u8 }
            };
            Some(grid(rows, columns, tile))
        });
    }
}

impl GamePuyoCase {
    pub fn check(&self) {
        let game = self.variant.game();
        let budget = 16_000 / (game.rows * game.columns);
        self.play
            .check::<TwinPuyo>(game, budget, |rng| self.fields.as_ref()?.draw(game, 1, rng).pop());
    }
}

impl Play {
    fn episodes(&self) -> Episodes {
        use {Autoreset::*, IllegalAction::*};
        let modes = [Some(NextStep), Some(SameStep), Some(Disabled), None];
        Episodes {
            autoreset: modes[usize::from(self.autoreset % 4)],
            max_steps: self.max_steps.map(|n| 1 + u32::from(n % 32)),
            max_illegal: self.max_illegal.map(|n| 1 + u32::from(n % 4)),
            illegal_action: [Ignore, Ignore, End, Raise][usize::from(self.illegal_action % 4)],
            illegal_penalty: if self.illegal_penalty { 1.5 } else { 0.0 },
        }
    }

    /// Plays about `budget` actions in all.
    fn check<T: Twin<Game: Game>>(
        &self,
        game: T::Game,
        budget: usize,
        mut given: impl FnMut(&mut Rng) -> Option<Grid>,
    ) {
        let (episodes, seed) = (self.episodes(), u64::from(self.seed));
        // The largest batches are more than one task.
        let bulk = self.steps == 255 && budget > 150;
        let count = if bulk { 1027 } else { self.count.get().min(budget / 2).max(1) };
        let mut rng = Rng::new(!seed);
        let boards: Option<Vec<Grid>> = (0..count).map(|_| given(&mut rng)).collect();
        let seeds: Vec<_> = (0..count as u64).map(|slot| Some(seed + slot)).collect();
        let stream =
            |i| if self.seed_each { Rng::new(seed + i as u64) } else { Rng::for_slot(seed, i) };
        let mut rngs: Vec<Rng> = (0..count).map(stream).collect();
        let start = |rng: &mut Rng, board| Episode::new(T::start(game, rng, board));
        let mut slots: Vec<_> =
            (0..count).map(|i| start(&mut rngs[i], boards.as_ref().map(|all| &all[i]))).collect();

        let mut previews = Vec::new();
        for slot in slots.iter_mut().filter(|_| self.previews) {
            let mut preview = T::start(game, &mut rng, None).preview();
            preview.reverse();
            slot.twin.show(&preview);
            previews.extend(preview);
        }
        let cells = boards.as_deref().map(flatten);
        let from = cells.as_ref().map_or(Start::default(), |cells| Start::default().boards(cells));
        let from = if previews.is_empty() { from } else { from.previews(&previews) };

        let new_batch = || Batch::new(&game, count, episodes, 0).unwrap();
        let mut batches: Vec<_> =
            engines(self.threaded).map(|(name, engine)| (name, engine, new_batch())).collect();
        for (_, engine, batch) in &mut batches {
            let seeds = if self.seed_each { Seeds::Each(&seeds) } else { Seeds::One(seed) };
            batch.reset_from(engine, seeds, None, from).unwrap();
        }

        for turn in 0..usize::from(self.steps).min(2 + budget / count) {
            if turn % 8 == 7 {
                let fresh = self.redraw.then_some(seed + turn as u64);
                for (.., batch) in &mut batches {
                    let saved = std::mem::replace(batch, new_batch()).save().unwrap();
                    batch.restore_with(&saved, fresh.map_or(Seeds::Keep, Seeds::One)).unwrap();
                }
                for (i, (slot, rng)) in slots.iter_mut().zip(&mut rngs).enumerate() {
                    fresh.inspect(|&seed| slot.redraw(rng, Rng::for_slot(seed, i)));
                }
            }
            let before = slots.clone();
            let masks: Vec<Vec<bool>> = slots.iter().map(|slot| slot.legal.clone()).collect();
            let actions: Vec<u8> = masks.iter().map(|mask| self.pick(mask, &mut rng)).collect();
            let ended = |slot: &Episode<T>| slot.terminated || slot.truncated;
            let sits_out = |slot: &Episode<T>| {
                slot.terminated || (slot.truncated && episodes.autoreset.is_some())
            };
            let illegal = |i: usize| {
                !sits_out(&slots[i])
                    && masks[i].contains(&true)
                    && !masks[i][usize::from(actions[i])]
            };
            let stuck = episodes.autoreset == Some(Autoreset::Disabled) && slots.iter().any(ended);
            if stuck || (episodes.illegal_action == IllegalAction::Raise && (0..count).any(illegal))
            {
                let mask: Vec<bool> = (0..count).map(|i| ended(&slots[i]) || illegal(i)).collect();
                for (backend, engine, batch) in &mut batches {
                    let saved = batch.save();
                    assert!(
                        batch.step(engine, &actions).is_err(),
                        "{backend} took a forbidden step"
                    );
                    assert!(batch.save() == saved, "{backend} moved a game in a refused step");
                    batch.reset(engine, Seeds::Keep, Some(&mask), None).unwrap();
                }
                (0..count).filter(|&i| mask[i]).for_each(|i| slots[i] = start(&mut rngs[i], None));
                continue;
            }

            let (mut results, mut finished) = (Vec::new(), Vec::new());
            for (i, (slot, rng)) in slots.iter_mut().zip(&mut rngs).enumerate() {
                let mut reward = 0.0;
                if !sits_out(slot) {
                    reward = slot.step(actions[i].into(), rng, episodes);
                } else if episodes.autoreset.is_some() {
                    *slot = start(rng, None);
                } else {
                    slot.report = (false, vec![0; slot.report.1.len()]);
                }
                results.push((reward, slot.terminated, slot.truncated));
                if ended(slot) && episodes.autoreset == Some(Autoreset::SameStep) {
                    finished.push((i, std::mem::replace(slot, start(rng, None))));
                }
            }

            let masks: Vec<_> = slots.iter().map(mask_of).collect();
            for (backend, engine, batch) in &mut batches {
                let step = batch.step(engine, &actions).unwrap();
                let what = |i: usize| (*backend, turn, i, actions[i]);
                for (i, slot) in slots.iter().enumerate() {
                    let result = (step.rewards[i], step.terminated[i], step.truncated[i]);
                    let figures = (
                        &step.masks[i * masks[i].len()..][..masks[i].len()],
                        result,
                        report(&step.illegal, &step.notes, i),
                    );
                    same(
                        what(i),
                        &before[i],
                        (batch.view(), i, figures),
                        (slot, (&masks[i], results[i], slot.report.clone())),
                    );
                }
                assert!(
                    step.finished.slots.iter().eq(finished.iter().map(|(i, _)| i)),
                    "{backend}"
                );
                for (n, (i, slot)) in finished.iter().enumerate() {
                    let mask = &step.finished.masks[n * batch.actions()..][..batch.actions()];
                    same(
                        what(*i),
                        &before[*i],
                        (
                            step.finished.view(batch),
                            n,
                            (mask, report(&step.finished.illegal, &step.finished.notes, n)),
                        ),
                        (slot, (&mask_of(slot), slot.report.clone())),
                    );
                }
            }
        }
    }

    fn pick(&self, mask: &[bool], rng: &mut Rng) -> u8 {
        let careful = rng.below(4) < u32::from(self.care % 8) && mask.contains(&true);
        let choices: Vec<usize> = (0..mask.len()).filter(|&a| mask[a] || !careful).collect();
        choices[below(rng, choices.len())] as u8
    }
}

fn report(illegal: &[bool], notes: &[i64], slot: usize) -> (bool, Vec<i64>) {
    let each = notes.len() / illegal.len();
    (illegal[slot], notes[slot * each..][..each].to_vec())
}

fn mask_of<T: Twin>(slot: &Episode<T>) -> Vec<u8> {
    slot.legal.iter().map(|&legal| legal.into()).collect()
}

/// Compares game `n` of a view, and some figures, with a twin and its figures.
fn same<T: Twin, Figures: std::fmt::Debug + PartialEq>(
    what: (&str, usize, usize, u8),
    before: &Episode<T>,
    (view, n, figures): (View, usize, Figures),
    (slot, expected): (&Episode<T>, Figures),
) {
    let board = slot.twin.board().concat();
    compare(
        format_args!("(backend, turn, slot, action) = {what:?}: score, preview, mask and the rest"),
        before.twin.board(),
        (
            &view.boards[n * board.len()..][..board.len()],
            (view.scores[n], view.preview(n), figures),
        ),
        (&board, (slot.score, &slot.twin.preview(), expected)),
    );
}
