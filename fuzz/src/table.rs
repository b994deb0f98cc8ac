//! What can be done to a batch and to its twins alike.

use tilefall::games::{Batch, Episodes, Game, Seeds, Start};
use tilefall::reference::{Grid, Twin};
use tilefall::{Engine, Rng};

use super::recipes::below;
use super::setup::{Fault, expect};
use super::states::Limits;
use super::twins::{self, Twins};

/// What a table needs to know of a game besides its twin.
pub struct Rules<'a, T: Twin> {
    pub game: T::Game,
    pub limits: Limits,
    /// The rough cost of one move to the reference.
    pub cost: usize,
    /// Draws a board to start from, and names its fault if it has one.
    pub board: &'a dyn Fn(&mut Rng) -> (Grid, Option<&'static str>),
}

/// A batch and its twins, side by side.
pub struct Table<'a, T: Twin> {
    pub rules: &'a Rules<'a, T>,
    pub engine: Engine<'static>,
    pub episodes: Episodes,
    pub batch: Batch,
    pub twins: Twins<T>,
    pub rng: Rng,
}

impl<T: Twin<Game: Game>> Table<'_, T> {
    pub fn new_batch(&self) -> Batch {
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

    pub fn step(&mut self, care: u8) {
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
    pub fn reset(&mut self) {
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

    /// Gives a wrong length to a reset or a restore, or a wrong setting to a new batch.
    pub fn blunder(&mut self) {
        let (engine, game, episodes) = (self.engine, self.rules.game, self.episodes);
        let (extra, state) = (self.batch.count() + 1, self.batch.save().unwrap());
        let (seeds, mask, cells) =
            (vec![None; extra], vec![true; extra], vec![1; extra * self.batch.shape().cells()]);
        let (previews, shown) = (vec![1; 6 * extra], self.rules.limits.colours.is_some());
        let new = |count, episodes| Batch::new(&game, count, episodes, 0).map(drop);
        let kind = self.rng.below(10);
        let name = [
            "the number of seeds",
            "the number of seeds",
            "the length of the mask",
            "the number of boards",
            "the number of cells",
            if shown { "the length of the previews" } else { "the preview" },
            "num_envs",
            "max_episode_steps",
            "max_illegal_actions",
            "illegal_penalty",
        ][kind as usize];
        self.call(Some((name, None)), |batch| match kind {
            0 => batch.reset(&engine, Seeds::Each(&seeds), None, None),
            1 => batch.restore_with(&state, Seeds::Each(&seeds)),
            2 => batch.reset(&engine, Seeds::One(0), Some(&mask), None),
            3 => batch.reset(&engine, Seeds::One(0), None, Some(&cells)),
            4 => batch.reset(&engine, Seeds::One(0), None, Some(&cells[1..])),
            5 => {
                batch.reset_from(&engine, Seeds::One(0), None, Start::default().previews(&previews))
            }
            6 => new(0, episodes),
            7 => new(1, Episodes { max_steps: Some(0), ..episodes }),
            8 => new(1, Episodes { max_illegal: Some(0), ..episodes }),
            _ => new(1, Episodes { illegal_penalty: -1.0, ..episodes }),
        });
    }

    /// Moves the games to a new batch, perhaps with a fresh future.
    pub fn restore(&mut self) {
        let state = self.batch.save().unwrap();
        self.batch = self.new_batch();
        self.with_seeds(|table, seeds| {
            table.batch.restore_with(&state, seeds).unwrap();
            table.twins.redraw(seeds);
        });
    }
}
