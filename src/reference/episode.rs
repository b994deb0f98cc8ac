//! One slot of a batch: a game and the limits of its episodes.

use super::Grid;
use crate::Rng;
use crate::games::{Episodes, IllegalAction};

/// A game in progress.
pub trait Twin: Clone {
    /// Its settings.
    type Game: Copy;

    /// Deals a game. A given board replaces the one dealt.
    fn start(game: Self::Game, rng: &mut Rng, given: Option<&Grid>) -> Self;
    /// The board.
    fn board(&self) -> &Grid;
    /// What a player sees beside the board.
    fn preview(&self) -> Vec<u8>;
    /// Which actions are legal.
    fn legal(&self) -> Vec<bool>;
    /// Takes a legal action, and returns the points and the reward.
    fn play(&mut self, action: usize, rng: &mut Rng) -> (i64, f64);
    /// Whether the last action won the game.
    fn won(&self) -> bool;
    /// What the game reports of the last action, or zeros if there has been none.
    fn notes(&self) -> Vec<i64> {
        Vec::new()
    }
    /// Makes a new game show this beside its board.
    fn show(&mut self, _preview: &[u8]) {}
    /// Draws afresh what it keeps and does not show.
    fn redraw(&mut self, _rng: &mut Rng) {}
}

/// A game and what is counted about it.
#[derive(Clone, Debug)]
pub struct Episode<T> {
    /// The game.
    pub twin: T,
    /// Which actions are legal now.
    pub legal: Vec<bool>,
    /// The points so far.
    pub score: i64,
    /// Whether the game has ended.
    pub terminated: bool,
    /// Whether the last step met a limit.
    pub truncated: bool,
    /// Whether the last action was illegal, and the game's notes on it.
    pub report: (bool, Vec<i64>),
    steps: u32,
    illegal_streak: u32,
}

impl<T: Twin> Episode<T> {
    /// Starts counting.
    pub fn new(twin: T) -> Self {
        Self {
            legal: twin.legal(),
            report: (false, twin.notes()),
            twin,
            score: 0,
            terminated: false,
            truncated: false,
            steps: 0,
            illegal_streak: 0,
        }
    }

    /// Draws afresh all that a player cannot see, given the stream that a reset would take.
    pub fn redraw(&mut self, rng: &mut Rng, mut stream: Rng) {
        *rng = Rng::new(!stream.bits());
        self.twin.redraw(rng);
    }

    /// Takes any action, and returns the reward.
    pub fn step(&mut self, action: usize, rng: &mut Rng, episodes: Episodes) -> f64 {
        let legal = self.legal[action];
        let (points, reward) =
            if legal { self.twin.play(action, rng) } else { (0, 0.0 - episodes.illegal_penalty) };
        self.legal = self.twin.legal();
        self.report =
            (!legal, if legal { self.twin.notes() } else { vec![0; self.report.1.len()] });
        self.score += points;
        self.steps += 1;
        self.illegal_streak = if legal { 0 } else { self.illegal_streak + 1 };
        self.terminated = self.twin.won()
            || !self.legal.contains(&true)
            || (!legal && episodes.illegal_action == IllegalAction::End);
        self.truncated = episodes.max_steps.is_some_and(|max| self.steps >= max)
            || episodes.max_illegal.is_some_and(|max| self.illegal_streak >= max);
        reward
    }
}
