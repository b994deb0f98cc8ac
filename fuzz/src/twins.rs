//! A batch as a plain list of naive games.

use reference::{Episode, Grid, Opening, Twin};
use tilefall::Rng;
use tilefall::games::{Autoreset, Episodes, Finished, Game, IllegalAction, Observation, Report};
use tilefall::games::{Seats, Seeds, Step};

use super::setup::Fault;

#[derive(Clone)]
pub struct Twins<T: Twin> {
    game: T::Game,
    episodes: Episodes,
    /// Whether the game has a note on each action.
    notes: bool,
    pub games: Vec<Episode<T>>,
    rngs: Vec<Rng>,
}

impl<T: Twin> Twins<T> {
    const SEATS: usize = T::Game::SEATS;

    /// Until the first reset, which must take all of them, there are no games.
    pub fn new(game: T::Game, count: usize, episodes: Episodes, entropy: u64) -> Self {
        let rngs = (0..count).map(|i| Rng::for_slot(entropy, i)).collect();
        let notes = game.layout().unwrap().note.is_some();
        Self { game, episodes, notes, games: Vec::new(), rngs }
    }

    pub fn reset(
        &mut self,
        i: usize,
        seeds: Seeds,
        boards: Option<&[Grid]>,
        opening: Option<Opening<T>>,
    ) {
        self.rngs[i] = stream(seeds, i).unwrap_or(self.rngs[i]);
        let twin = T::start(self.game, &mut self.rngs[i], boards, opening);
        self.games.splice(i..self.games.len().min(i + 1), [Episode::new(twin)]);
    }

    /// Draws afresh all that no player can see, in each game that gets a seed.
    pub fn redraw(&mut self, seeds: Seeds) {
        for (i, game) in self.games.iter_mut().enumerate() {
            if let Some(mut stream) = stream(seeds, i) {
                self.rngs[i] = Rng::new(!stream.bits());
                game.twin.redraw(&mut self.rngs[i]);
            }
        }
    }

    fn sits_out(&self, game: &Episode<T>) -> bool {
        game.terminated || (game.truncated && self.episodes.autoreset.is_some())
    }

    /// Every reason to refuse a step. The engine must name the first.
    pub fn faults(&self, actions: &[u8]) -> Vec<Fault> {
        if actions.len() != self.games.len() * Self::SEATS {
            return vec![("the number of actions", None)];
        }
        let (mut out_of_range, mut over, mut illegal) = (Vec::new(), Vec::new(), Vec::new());
        for (slot, &action) in actions.iter().enumerate() {
            let game = &self.games[slot / Self::SEATS];
            let seat = slot % Self::SEATS;
            let legal = &game.seats[seat].legal;
            if usize::from(action) >= legal.len() {
                out_of_range.push(("actions", Some(slot)));
            } else if self.sits_out(game) {
                if self.episodes.autoreset == Some(Autoreset::Disabled) {
                    over.push(("game", Some(slot)));
                }
            } else if self.episodes.illegal_action == IllegalAction::Raise
                && !game.twin.ignores(seat)
                && legal.contains(&true)
                && !legal[usize::from(action)]
            {
                illegal.push(("actions", Some(slot)));
            }
        }
        [out_of_range, over, illegal].concat()
    }

    /// Takes a step that has no fault, and tells what these `seats` learn of it.
    pub fn step(&mut self, actions: &[u8], seats: Seats) -> Step {
        let mut step = Step::default();
        let (mut replaced, mut last) = (Vec::new(), Vec::new());
        for (i, actions) in actions.chunks(Self::SEATS).enumerate() {
            if !self.sits_out(&self.games[i]) {
                self.games[i].step(actions, &mut self.rngs[i], self.episodes);
            } else if self.episodes.autoreset.is_some() {
                self.reset(i, Seeds::Keep, None, None);
            } else {
                for seat in &mut self.games[i].seats {
                    seat.reward = 0.0;
                    seat.illegal = false;
                    seat.note = 0;
                }
            }
            let game = &self.games[i];
            for seat in Self::numbers(seats) {
                step.rewards.push(game.seats[seat].reward);
                step.terminated.push(game.terminated);
                step.truncated.push(game.truncated);
            }
            if self.sits_out(game) && self.episodes.autoreset == Some(Autoreset::SameStep) {
                replaced.push(i);
                last.push(game.clone());
                self.reset(i, Seeds::Keep, None, None);
            }
        }
        step.report = self.report(&self.games, seats);
        if !replaced.is_empty() {
            step.finished = Some(Finished { games: replaced, report: self.report(&last, seats) });
        }
        step
    }

    fn numbers(seats: Seats) -> Vec<usize> {
        match seats {
            Seats::All => (0..Self::SEATS).collect(),
            Seats::First => vec![0],
            Seats::Second => vec![Self::SEATS - 1],
        }
    }

    pub fn report(&self, games: &[Episode<T>], seats: Seats) -> Report {
        let mut report = Report::default();
        for game in games {
            for number in Self::numbers(seats) {
                let Observation { parts, counts } = game.twin.observe(number);
                append(&mut report.observation.parts, parts);
                append(&mut report.observation.counts, counts);
                let seat = &game.seats[number];
                report.masks.extend(seat.legal.iter().map(|&legal| i8::from(legal)));
                report.scores.push(seat.score);
                report.illegal.push(seat.illegal);
                report.notes.extend(self.notes.then_some(seat.note));
            }
        }
        report
    }

    /// The flat observations of every slot.
    pub fn flat(&self, channels: u8) -> Vec<f32> {
        let mut flat = Vec::new();
        for game in &self.games {
            for Observation { parts, counts } in (0..Self::SEATS).map(|i| game.twin.observe(i)) {
                flat.extend(one_hot(&parts.concat(), channels).into_iter().map(f32::from));
                flat.extend(counts.concat().into_iter().map(|n| (1.0 + n as f32).log2() / 31.0));
            }
        }
        flat
    }
}

fn append<T>(arrays: &mut Vec<Vec<T>>, more: Vec<Vec<T>>) {
    arrays.resize_with(more.len(), Vec::new);
    for (array, more) in arrays.iter_mut().zip(more) {
        array.extend(more);
    }
}

fn stream(seeds: Seeds, game: usize) -> Option<Rng> {
    match seeds {
        Seeds::Keep => None,
        Seeds::One(seed) => Some(Rng::for_slot(seed, game)),
        Seeds::Each(seeds) => seeds[game].map(Rng::new),
    }
}

pub fn one_hot(cells: &[u8], channels: u8) -> Vec<u8> {
    cells.iter().flat_map(|&cell| (0..channels).map(move |c| u8::from(c == cell))).collect()
}
