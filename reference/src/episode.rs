//! One game of a batch, for one seat or two, and the limits of its episodes.

use tilefall::Rng;
use tilefall::games::{Episodes, Game, IllegalAction, Observation};

use crate::Grid;

/// What a user may choose about a twin's game, besides its boards.
pub type Opening<T> = <<T as Twin>::Game as Game>::Opening;

/// A game in progress.
pub trait Twin: Clone {
    /// Its settings.
    type Game: Game + Copy;

    /// Deals a game. Given boards, one for each seat, replace those dealt.
    fn start(
        game: Self::Game,
        rng: &mut Rng,
        boards: Option<&[Grid]>,
        opening: Option<Opening<Self>>,
    ) -> Self;
    /// What a seat sees.
    fn observe(&self, seat: usize) -> Observation;
    /// Which of a seat's actions are legal.
    fn legal(&self, seat: usize) -> Vec<bool>;
    /// Whether a seat's next action is ignored.
    fn ignores(&self, _seat: usize) -> bool {
        false
    }
    /// Takes each seat's action, or none if that was illegal, and tells what comes of it for each.
    fn play(
        &mut self,
        actions: &[Option<usize>],
        illegal_ends: bool,
        rng: &mut Rng,
    ) -> Vec<Outcome>;
    /// Draws afresh what it keeps and does not show.
    fn redraw(&mut self, _rng: &mut Rng) {}
}

/// What comes of a turn for one seat.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    /// What its score gains.
    pub points: i64,
    /// Its reward, before any penalty.
    pub reward: f64,
    /// What the game reports of its action, or 0.
    pub note: i64,
    /// The game is over, even if there are legal actions.
    pub over: bool,
}

/// What is counted about one seat.
#[derive(Clone, Debug, Default)]
pub struct Seat {
    /// Which actions are legal now.
    pub legal: Vec<bool>,
    /// The points so far.
    pub score: i64,
    /// The reward of the last step.
    pub reward: f64,
    /// Whether the last action was illegal.
    pub illegal: bool,
    /// The game's note on it.
    pub note: i64,
    illegal_streak: u32,
}

/// A game and what is counted about it.
#[derive(Clone, Debug)]
pub struct Episode<T> {
    /// The game.
    pub twin: T,
    /// Its seats.
    pub seats: Vec<Seat>,
    /// Whether the game has ended.
    pub terminated: bool,
    /// Whether the last step met a limit.
    pub truncated: bool,
    /// The steps so far.
    pub steps: u32,
}

impl<T: Twin> Episode<T> {
    /// Starts counting.
    pub fn new(twin: T) -> Self {
        let seat = |seat| Seat { legal: twin.legal(seat), ..Seat::default() };
        let seats = (0..T::Game::SEATS).map(seat).collect();
        Self { twin, seats, terminated: false, truncated: false, steps: 0 }
    }

    /// Takes any action for each seat.
    pub fn step(&mut self, actions: &[u8], rng: &mut Rng, episodes: Episodes) {
        let mut taken = Vec::new();
        for (i, seat) in self.seats.iter_mut().enumerate() {
            let action = usize::from(actions[i]);
            seat.illegal = !seat.legal[action] && !self.twin.ignores(i);
            taken.push(if seat.illegal { None } else { Some(action) });
        }
        let illegal_ends = episodes.illegal_action == IllegalAction::End;
        let outcomes = self.twin.play(&taken, illegal_ends, rng);
        self.steps += 1;
        self.truncated = episodes.max_steps.is_some_and(|max| self.steps >= max);
        for (i, (seat, outcome)) in self.seats.iter_mut().zip(outcomes).enumerate() {
            seat.legal = self.twin.legal(i);
            seat.score += outcome.points;
            seat.reward =
                outcome.reward - if seat.illegal { episodes.illegal_penalty } else { 0.0 };
            seat.note = outcome.note;
            seat.illegal_streak = if seat.illegal { seat.illegal_streak + 1 } else { 0 };
            self.terminated |=
                outcome.over || !seat.legal.contains(&true) || (seat.illegal && illegal_ends);
            self.truncated |= episodes.max_illegal.is_some_and(|max| seat.illegal_streak >= max);
        }
    }
}
