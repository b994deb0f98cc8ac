//! What can be done to a batch and to its twins alike, for one seat or two.

use reference::{Grid, Opening, Twin};
use tilefall::games::{Batch, Episodes, Game, Seats, Seeds, Start, Step};
use tilefall::{Engine, Rng};

use super::recipes::below;
use super::setup::{Fault, expect};
use super::twins::{Twins, one_hot};

/// What the harness needs to know of a game besides its twin.
pub trait Subject {
    type Twin: Twin;

    fn game(&self) -> GameOf<Self>;
    /// Every cell is below this.
    fn channels(&self) -> u8;
    /// The rough cost of one turn to the reference.
    fn cost(&self) -> usize;
    /// Draws a board to start from, and names its fault if it has one.
    fn board(&self, rng: &mut Rng) -> (Grid, Option<&'static str>);
    fn opening(&self, rng: &mut Rng) -> Opening<Self::Twin>;
    /// Gives one of the openings a fault, if they can have any.
    fn spoil(&self, _openings: &mut [Opening<Self::Twin>], _rng: &mut Rng) -> Option<Fault> {
        None
    }
    /// Whether a game could have saved this board, whose cells are in range.
    fn is_board(&self, _board: &[u8]) -> bool {
        true
    }
    /// Whether a game could have saved this row as its state.
    fn is_state(&self, _row: &[u8]) -> bool {
        true
    }
    /// What a careful player does, if there is such a one.
    fn good_action(&self, _twin: &Self::Twin, _seat: usize) -> Option<u8> {
        None
    }
    /// Whether every reset is followed by [`skip_ahead`](Self::skip_ahead).
    fn starts_late(&self) -> bool {
        false
    }
    /// Moves a twin, and the saved row of its game, to where play would take long to get.
    fn skip_ahead(&self, _twin: &mut Self::Twin, _row: &mut [u8], _rng: &mut Rng) {}
    /// Compares what only a batch of this game can be asked.
    fn judge(&self, _batch: &Batch<GameOf<Self>>, _twins: &Twins<Self::Twin>) {}
}

pub type GameOf<S> = <<S as Subject>::Twin as Twin>::Game;

/// A batch and its twins, side by side.
pub struct Harness<'a, S: Subject> {
    pub subject: &'a S,
    pub engine: Engine<'static>,
    pub episodes: Episodes,
    pub batch: Batch<GameOf<S>>,
    pub twins: Twins<S::Twin>,
    /// Every step overwrites the last.
    pub step: Step,
    pub rng: Rng,
}

impl<S: Subject> Harness<'_, S> {
    pub const SEATS: usize = GameOf::<S>::SEATS;

    pub fn new_batch(&self) -> Batch<GameOf<S>> {
        Batch::new(self.subject.game(), self.batch.games(), self.episodes, 0).unwrap()
    }

    fn one_in(&mut self, chances: u32) -> bool {
        self.rng.below(chances) == 0
    }

    /// Calls `then` with seeds in any of their forms.
    fn with_seeds(&mut self, then: impl FnOnce(&mut Self, Seeds)) {
        let each = Vec::from_iter(
            (0..self.batch.games()).map(|_| Some(self.rng.bits()).filter(|seed| seed % 4 != 0)),
        );
        let seeds =
            [Seeds::Keep, Seeds::One(self.rng.bits()), Seeds::Each(&each)][below(&mut self.rng, 3)];
        then(self, seeds);
    }

    /// Makes a call that must fail with `fault` and change nothing, or if there is none succeed.
    /// Tells whether it succeeded.
    fn call(
        &mut self,
        fault: Option<Fault>,
        call: impl FnOnce(&mut Self) -> tilefall::Result<()>,
    ) -> bool {
        let before = fault.map(|_| self.batch.save());
        let answer = expect(fault, call(self));
        assert!(
            before.is_none_or(|before| before == self.batch.save()),
            "a refusal changed a game"
        );
        answer.is_some()
    }

    /// Picks any action, a legal one, or with the most `care` a good one.
    fn choose(&mut self, slot: usize, care: u8) -> u8 {
        let game = &self.twins.games[slot / Self::SEATS];
        let seat = slot % Self::SEATS;
        let legal = &game.seats[seat].legal;
        let careful =
            self.rng.below(4) < care.into() && legal.contains(&true) && !game.twin.ignores(seat);
        let choices = Vec::from_iter((0..legal.len()).filter(|&action| legal[action] || !careful));
        let any = choices[below(&mut self.rng, choices.len())] as u8;
        // Some other actions keep the two seats from playing alike.
        if care < 6 || !careful || self.rng.below(if care == 6 { 2 } else { 8 }) == 0 {
            return any;
        }
        self.subject.good_action(&game.twin, seat).unwrap_or(any)
    }

    /// If `opposed`, a copy of the games also takes the step against an opponent.
    pub fn step(&mut self, care: u8, opposed: bool) {
        let slots = self.batch.slots();
        let mut actions = Vec::from_iter((0..slots).map(|slot| self.choose(slot, care)));
        let opposed = opposed && Self::SEATS == 2;
        if opposed && self.one_in(2) {
            for (game, action) in self.random_actions().into_iter().enumerate() {
                actions[2 * game + 1] = action;
            }
        }
        match self.rng.below(128) {
            0 => actions.push(0),
            1 => actions[below(&mut self.rng, slots)] = self.batch.layout().actions as u8,
            _ => {}
        }
        let faults = self.twins.faults(&actions);
        let after_opposed = (opposed && actions.len() == slots)
            .then(|| self.step_a_copy_against_an_opponent(&actions, &faults));

        // A step is never left half done, so it does not listen.
        let mut engine = self.engine.stop_when(&|| true);
        // What a batch keeps from a step in small tasks must not be taken for a large one.
        if self.rng.clone().below(8) == 0 {
            engine = engine.task_limit(1);
        }
        let fault = faults.first().copied();
        let done = self.call(fault, |this| this.batch.step(&engine, &actions, &mut this.step));
        if let Some(state) = after_opposed {
            assert!(self.batch.save() == Ok(state), "the games after a step against an opponent");
        }
        if done {
            assert_eq!(self.step, self.twins.step(&actions, Seats::All));
        } else {
            self.reset();
        }
    }

    /// Starts some games again, perhaps from given boards and openings: one for all, or one each.
    pub fn reset(&mut self) {
        let subject = self.subject;
        let count = self.batch.games();
        let mask = self.one_in(2).then(|| Vec::from_iter((0..count).map(|_| !self.one_in(3))));
        let started = !self.twins.games.is_empty();
        let chosen = |game: usize| !started || mask.as_ref().is_none_or(|mask| mask[game]);

        let given = [0, 1, count, count][below(&mut self.rng, 4)];
        let (boards, faults): (Vec<_>, Vec<_>) =
            (0..given * Self::SEATS).map(|_| subject.board(&mut self.rng)).unzip();
        let mut cells = boards.concat().concat();
        let opened = [0, 0, 1, count][below(&mut self.rng, 4)];
        let mut openings = Vec::from_iter((0..opened).map(|_| subject.opening(&mut self.rng)));

        let mut judged = (0..boards.len()).filter(|slot| given == 1 || chosen(slot / Self::SEATS));
        let mut fault = judged.find_map(|slot| Some((faults[slot]?, Some(slot))));
        match self.rng.below(32) {
            0 if given > 0 => {
                let at = below(&mut self.rng, cells.len());
                cells[at] = subject.channels();
                fault = Some(("board", Some(at)));
            }
            1 if opened > 0 => fault = subject.spoil(&mut openings, &mut self.rng).or(fault),
            _ => {}
        }

        self.with_seeds(|this, seeds| {
            let start = Start {
                seeds,
                mask: mask.as_deref(),
                boards: (given > 0).then_some(&cells),
                openings: (opened > 0).then_some(&openings),
            };
            if !this.call(fault, |this| this.batch.reset(&this.engine, start)) {
                return;
            }
            for i in (0..count).filter(|&i| chosen(i)) {
                let boards = boards.chunks(Self::SEATS).nth(i % given.max(1));
                this.twins.reset(i, seeds, boards, openings.get(i % opened.max(1)).copied());
            }
            if subject.starts_late() {
                this.skip_ahead();
            }
            this.judge_games();
        });
    }

    /// Gives a wrong length to a reset or a restore, or a wrong setting to a new batch.
    pub fn blunder(&mut self) {
        let Self { engine, episodes, subject, .. } = *self;
        let too_many = self.batch.games() + 1;
        let state = self.batch.save().unwrap();
        let seeds = Seeds::Each(&vec![None; too_many]);
        let mask = vec![true; too_many];
        let cells = vec![1; too_many * Self::SEATS * self.batch.layout().shape.cells()];
        let openings = vec![subject.opening(&mut self.rng); too_many];
        let plain = Start::new(Seeds::One(0));
        let new = |count, episodes| Batch::new(subject.game(), count, episodes, 0).map(drop);
        let kind = below(&mut self.rng, 10);
        let name = [
            "the number of seeds",
            "the number of seeds",
            "the length of the mask",
            "the number of boards",
            "the number of cells",
            "the number of openings",
            "num_envs",
            "max_episode_steps",
            "max_illegal_actions",
            "illegal_penalty",
        ][kind];
        self.call(Some((name, None)), |Self { batch, .. }| match kind {
            0 => batch.reset(&engine, Start::new(seeds)),
            1 => batch.restore(&state, seeds),
            2 => batch.reset(&engine, Start { mask: Some(&mask), ..plain }),
            3 => batch.reset(&engine, Start { boards: Some(&cells), ..plain }),
            4 => batch.reset(&engine, Start { boards: Some(&cells[1..]), ..plain }),
            5 => batch.reset(&engine, Start { openings: Some(&openings), ..plain }),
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
        self.with_seeds(|this, seeds| {
            this.batch.restore(&state, seeds).unwrap();
            this.twins.redraw(seeds);
        });
        self.judge_games();
    }

    /// Compares all that the whole batch can be asked between steps.
    fn judge_games(&self) {
        self.judge_seats(Seats::All);
        self.subject.judge(&self.batch, &self.twins);
    }

    /// Compares all that these `seats` can ask between steps.
    fn judge_seats(&self, seats: Seats) {
        let right = self.twins.report(&self.twins.games, seats);
        assert_eq!(self.batch.observe(&self.engine, seats), Ok(right.observation));
        assert_eq!(self.batch.masks(&self.engine, seats), Ok(right.masks));
        assert_eq!(self.batch.scores(seats), Ok(right.scores));
    }

    /// Compares the observations of each seat alone, and of all in every form.
    pub fn judge_observations(&self) {
        self.judge_games();
        self.judge_seats(Seats::First);
        self.judge_seats(Seats::Second);
        let layout = self.batch.layout();
        let seen = self.batch.observe(&self.engine, Seats::All).unwrap();
        for cells in &seen.parts {
            let mut ours = vec![2; cells.len() * layout.channels];
            layout.one_hot(&self.engine, cells, &mut ours).unwrap();
            assert!(ours == one_hot(cells, self.subject.channels()), "the one-hot observations");
        }
        let mut ours = vec![2.0; self.batch.slots() * layout.flat_len()];
        layout.flatten(&self.engine, &seen, &mut ours).unwrap();
        assert!(ours == self.twins.flat(self.subject.channels()), "the flat observations");
    }
}
