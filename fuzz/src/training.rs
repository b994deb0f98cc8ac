//! Training on one thread, stated naively: grids, one game at a time, and plain lists of moves.
//!
//! Rounding decides between moves of nearly equal worth, so a network of other floats would soon
//! play other games. This one therefore uses a real network's `value` and `update`, which
//! `ntuple.rs` holds to their own twin, and must match to the bit.

use reference::{Grid, slide, spawn};
use tilefall::{Backend, Boards, Direction, Engine, Merges, NTuple, Outcome, Rng, TrainSettings};

const GAMES: usize = 32;
const STRETCH: usize = 32;
const BRANCHES: usize = 3;

#[derive(Clone)]
struct Move {
    afterstate: Grid,
    reward: i64,
}

#[derive(Clone, Default)]
struct Game {
    /// The moves that are yet to be learned. A game that is under way has at least one.
    path: Vec<Move>,
    score: i64,
    branch: usize,
    /// How many moves it has passed over, and one of those.
    passed: u32,
    passed_move: Option<Move>,
}

pub struct NaiveTraining<'a> {
    net: &'a mut NTuple,
    engine: Engine<'static>,
    settings: TrainSettings,
    rng: Rng,
    games: Vec<Game>,
}

impl<'a> NaiveTraining<'a> {
    pub fn new(net: &'a mut NTuple, rng: Rng, settings: TrainSettings) -> Self {
        let engine = Engine::default().backend(Backend::available()[0]);
        let games = vec![Game::default(); GAMES];
        Self { net, engine, settings, rng, games }
    }

    /// Games go on through a change in how they are learned, but not in how they are played.
    pub fn set(&mut self, settings: TrainSettings) {
        let rules = |it: &TrainSettings| (it.explore, it.start.clone(), it.four_probability);
        if rules(&settings) != rules(&self.settings) {
            self.games.fill(Game::default());
        }
        self.settings = settings;
    }

    pub fn reseed(&mut self, rng: Rng) {
        self.rng = rng;
        self.games.fill(Game::default());
    }

    pub fn train(&mut self, moves: u64) -> Vec<Outcome> {
        let mut games = self.games.clone();
        let mut ended = Vec::new();
        let mut made = 0;
        while made < moves {
            // Every game chooses its move before any learns.
            let seed = self.rng.bits();
            let mut choices = Vec::new();
            for (slot, game) in games.iter_mut().enumerate() {
                choices.push(self.choices(game, Rng::for_slot(seed, slot)));
            }
            let made_before = made;
            for (game, (best, others)) in games.iter_mut().zip(choices) {
                if let Some(others) = others.filter(|_| self.settings.explore) {
                    game.passed += others.len() as u32;
                    if let Some(other) = others.get(self.rng.below(game.passed) as usize) {
                        game.passed_move = Some(other.clone());
                    }
                }
                let Some(best) = best else {
                    if game.branch == 0 {
                        ended.push(Outcome { moves: made_before, score: game.score });
                    }
                    self.learn(&std::mem::take(&mut game.path), 0.0);
                    continue;
                };
                made += 1;
                game.score += best.reward;
                game.path.push(best);
                if game.path.len() > STRETCH {
                    self.learn_all_but_last(&mut game.path);
                }
            }
        }
        games.iter_mut().for_each(|game| self.learn_all_but_last(&mut game.path));
        self.games = games;
        ended.sort();
        ended
    }

    /// The move that a game makes next, unless it is lost, and its others, unless it has no choice.
    fn choices(&mut self, game: &mut Game, mut rng: Rng) -> (Option<Move>, Option<Vec<Move>>) {
        let mut board;
        if let Some(last) = game.path.last() {
            board = last.afterstate.clone();
            spawn(&mut board, &mut rng, self.settings.four_probability);
        } else if game.passed > 0 && game.branch < BRANCHES {
            let passed_move = game.passed_move.take();
            *game = Game { branch: game.branch + 1, ..Game::default() };
            return (passed_move, None);
        } else {
            *game = Game::default();
            board = self.first_board();
        }
        let mut moves = Vec::new();
        for direction in Direction::ALL {
            let (afterstate, reward) = slide(&board, direction, Merges::Once).unwrap();
            if afterstate != board {
                moves.push(Move { afterstate, reward });
            }
        }
        let worth = |it: &Move| it.reward as f64 + f64::from(self.value(&it.afterstate));
        let worths = Vec::from_iter(moves.iter().map(worth));
        let best = worths.iter().position(|worth| worths.iter().all(|other| worth >= other));
        (best.map(|best| moves.remove(best)), Some(moves))
    }

    fn first_board(&mut self) -> Grid {
        let shape = self.net.shape();
        let starts = Vec::from_iter(self.settings.start.chunks(shape.cells()));
        if starts.is_empty() {
            let mut board = vec![vec![0; shape.columns()]; shape.rows()];
            spawn(&mut board, &mut self.rng, self.settings.four_probability);
            spawn(&mut board, &mut self.rng, self.settings.four_probability);
            return board;
        }
        let cells = starts[(self.rng.bits() % starts.len() as u64) as usize];
        cells.chunks(shape.columns()).map(<[u8]>::to_vec).collect()
    }

    fn learn_all_but_last(&mut self, path: &mut Vec<Move>) {
        if let Some(last) = path.pop() {
            self.learn(path, last.reward as f32 + self.value(&last.afterstate));
            *path = vec![last];
        }
    }

    /// Learns each afterstate's λ-return, from the last, whose own is `target`, to the first.
    fn learn(&mut self, path: &[Move], mut target: f32) {
        let lambda = self.settings.lambda as f32;
        for Move { afterstate, reward } in path.iter().rev() {
            let cells = afterstate.concat();
            let board = Boards::new(&cells, self.net.shape()).unwrap();
            self.net.update(&self.engine, board, &[target.into()], self.settings.alpha).unwrap();
            target = *reward as f32 + lambda * target + (1.0 - lambda) * self.value(afterstate);
        }
    }

    fn value(&self, afterstate: &Grid) -> f32 {
        let cells = afterstate.concat();
        let board = Boards::new(&cells, self.net.shape()).unwrap();
        self.net.value(&self.engine, board).unwrap()[0] as f32
    }
}
