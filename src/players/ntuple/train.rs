//! Learning from the network's own games, by TD(λ) on afterstates.
//!
//! Each thread plays some games side by side, so that their moves fill the lanes of the slide
//! kernel and the weights of one can be fetched while another's are summed. A game's afterstates
//! are learned a stretch at a time, from last to first, while their weights are still in a cache.
//!
//! Greedy play never corrects a move that it underrates. So exploration follows a game with
//! *branches*: each goes back to a move that was passed over, makes it, and plays on greedily. The
//! odd move comes before all that the branch learns, so no return has to be cut.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::Simd;
use itertools::izip;

use super::reader::Reader;
use super::tables::{Shared, Step};
use super::{AHEAD, NTuple, check_alpha};
use crate::backend::dispatch;
use crate::boards::{Boards, Shape};
use crate::engine::Engine;
use crate::error::{Error, Result, within};
use crate::memory::{collect, zeros};
use crate::players::best;
use crate::random::Rng;
use crate::slide::{BoardSeeds, MAX_EXPONENT, Merges, Moved, Odds, single};

/// The games that each thread plays.
const GAMES: usize = 32;
/// The longest stretch. Longer ones teach no more for each move.
const STRETCH: usize = 32;
/// The most branches in a row, each from the one before.
const BRANCHES: u8 = 3;
/// Even 128 such tiles cannot merge into one that the kernels refuse.
const MAX_START: u8 = MAX_EXPONENT - 8;

/// How [`NTuple::train`] plays and learns.
#[derive(Clone, Debug)]
pub struct TrainSettings {
    /// A fixed learning rate for a whole board, or `None` for temporal coherence.
    pub alpha: Option<f64>,
    /// How much of a target comes from the next target, and not from the next value.
    pub lambda: f64,
    /// Whether games are followed by branches.
    pub explore: bool,
    /// The cells of some boards. Each game begins on one at random, or as usual if there are none.
    pub start: Vec<u8>,
    /// The chance that a new tile is a 4.
    pub four_probability: f64,
}

impl Default for TrainSettings {
    fn default() -> Self {
        Self { alpha: None, lambda: 0.5, explore: true, start: Vec::new(), four_probability: 0.1 }
    }
}

/// The games that [`NTuple::train`] plays. They go on from one call to the next.
pub struct Training {
    shape: Shape,
    seed: u64,
    settings: TrainSettings,
    workers: Vec<Worker>,
}

impl Training {
    /// Games that have yet to begin, with the default settings.
    pub fn new(shape: Shape, seed: u64) -> Self {
        Self { shape, seed, settings: TrainSettings::default(), workers: Vec::new() }
    }

    /// Drops the games under way, and draws new ones from `seed`.
    pub fn reseed(&mut self, seed: u64) {
        self.seed = seed;
        self.workers.clear();
    }

    /// Changes the settings. A change to any but `alpha` and `lambda` drops the games under way.
    ///
    /// # Errors
    /// If a number is out of its range, or a start is no board with a legal move.
    pub fn set(&mut self, settings: TrainSettings) -> Result<()> {
        check_alpha(settings.alpha)?;
        within("lambda_", settings.lambda, 0.0..=1.0)?;
        Odds::new(settings.four_probability)?;
        let highest = settings.start.iter().copied().max().unwrap_or(0);
        within("the highest exponent in start", highest, 0..=MAX_START)?;
        let is_lost = |board| single::legal(board, self.shape) == [false; 4];
        if let Some(i) = Boards::new(&settings.start, self.shape)?.chunks(1).position(is_lost) {
            return Err(Error::invalid("start", "stuck", "a board with a legal move").at(i));
        }
        let same_games = settings.explore == self.settings.explore
            && settings.start == self.settings.start
            && settings.four_probability == self.settings.four_probability;
        if !same_games {
            self.workers.iter_mut().for_each(|worker| worker.games.fill(Game::default()));
        }
        self.settings = settings;
        Ok(())
    }
}

/// A game that training has played to its end, with no exploring move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Outcome {
    /// The moves that the call had made by then, in all its games and branches.
    pub moves: u64,
    /// Its score.
    pub score: i64,
}

impl NTuple {
    /// Plays 2048 for at least `moves` moves, with no search, and learns from them. Returns the
    /// games that ended, in order.
    ///
    /// With one thread, the same calls give the same network. With more they may not.
    ///
    /// # Errors
    /// If the games have another shape, it is interrupted, or memory is short. What it has learned
    /// by then stays.
    pub fn train(
        &mut self,
        engine: &Engine,
        training: &mut Training,
        moves: u64,
    ) -> Result<Vec<Outcome>> {
        self.check_shape(training.shape)?;
        let nanos = self.learning_nanos(usize::try_from(moves).unwrap_or(usize::MAX));
        let threads = engine.threads_for(nanos);
        let Training { shape, seed, settings, workers } = training;
        for thread in workers.len()..threads {
            workers.push(Worker::new(*shape, Rng::for_slot(*seed, thread))?);
        }
        let workers = &mut workers[..threads];
        let tables = self.tables.share();
        let made = AtomicU64::new(0);
        engine.each(nanos, workers.iter_mut(), |_, worker| {
            let mut learner = Learner {
                reader: &self.reader,
                tables,
                lambda: settings.lambda as f32,
                places: zeros(4 * GAMES * self.reader.room())?,
                step: Step::new(self.reader.reads, settings.alpha),
            };
            let narrow = engine.threads(1).backend(engine.backend.narrowed(GAMES));
            worker.ended.clear();
            dispatch!(engine.backend, simd => {
                while let so_far = made.load(Relaxed) && so_far < moves {
                    worker.deal(&narrow, settings)?;
                    made.fetch_add(worker.play(simd, &mut learner, settings, so_far)?, Relaxed);
                }
                for game in &mut worker.games {
                    learner.sweep(simd, game);
                }
                Ok(())
            })
        })?;
        let count = workers.iter().map(|worker| worker.ended.len()).sum();
        let mut ended = collect(count, workers.iter().flat_map(|worker| &worker.ended).copied())?;
        ended.sort_unstable();
        Ok(ended)
    }
}

/// One thread's games.
struct Worker {
    shape: Shape,
    rng: Rng,
    games: Vec<Game>,
    /// Each game's board before its next spawn, after that, and after each move from there.
    chosen: Vec<u8>,
    boards: Vec<u8>,
    after: Moved,
    ended: Vec<Outcome>,
}

#[derive(Clone, Default)]
struct Game {
    under_way: bool,
    score: i64,
    /// The places of the afterstates that are yet to be learned, and the reward of the move to each.
    path: Vec<u32>,
    rewards: Vec<f32>,
    /// 0 for a game of its own, 1 for a branch from one, and so on.
    branch: u8,
    /// How many legal moves it has passed over, and one of them at random, with its board.
    passed: u32,
    passed_move: usize,
    passed_board: Vec<u8>,
}

impl Game {
    /// Sets up the board of a branch from the game that has ended, or else of a new game.
    fn begin(&mut self, board: &mut [u8], rng: &mut Rng, settings: &TrainSettings) -> Result<()> {
        self.branch = if self.passed > 0 && self.branch < BRANCHES { self.branch + 1 } else { 0 };
        self.passed = 0;
        self.score = 0;
        if self.branch > 0 {
            board.copy_from_slice(&self.passed_board);
        } else if settings.start.is_empty() {
            let odds = Odds::new(settings.four_probability)?;
            board.fill(0);
            single::spawn(board, rng, odds);
            single::spawn(board, rng, odds);
        } else {
            let number = rng.bits() % (settings.start.len() / board.len()) as u64;
            board.copy_from_slice(&settings.start[number as usize * board.len()..][..board.len()]);
        }
        Ok(())
    }

    /// Keeps one of all the moves passed over, by reservoir sampling.
    #[inline(always)]
    fn pass_over(&mut self, board: &[u8], legal: &[bool], made: usize, rng: &mut Rng) {
        let mut others = (0..4).filter(|&action| legal[action] & (action != made));
        self.passed = self.passed.saturating_add(others.clone().count() as u32);
        if let Some(action) = others.nth(rng.below(self.passed) as usize) {
            self.passed_move = action;
            board.clone_into(&mut self.passed_board);
        }
    }
}

impl Worker {
    fn new(shape: Shape, rng: Rng) -> Result<Self> {
        Ok(Self {
            shape,
            rng,
            games: vec![Game::default(); GAMES],
            chosen: zeros(GAMES * shape.cells())?,
            boards: zeros(GAMES * shape.cells())?,
            after: Moved::zeroed(shape, 4 * GAMES)?,
            ended: Vec::new(),
        })
    }

    /// Gives each game a tile, or a board to begin on, and finds its afterstates.
    fn deal(&mut self, engine: &Engine, settings: &TrainSettings) -> Result<()> {
        let chosen = Boards::new(&self.chosen, self.shape)?;
        let seed = BoardSeeds::One(self.rng.bits());
        engine.spawn(chosen, seed, settings.four_probability, &mut self.boards)?;
        for (game, board) in izip!(&mut self.games, self.boards.chunks_mut(self.shape.cells())) {
            if !game.under_way {
                game.begin(board, &mut self.rng, settings)?;
            }
        }
        let boards = Boards::new(&self.boards, self.shape)?;
        engine.afterstates(boards, Merges::Once, self.after.as_out())
    }

    /// Makes a move in each game, or ends it. Returns the number of moves.
    #[inline(always)]
    fn play<S: Simd>(
        &mut self,
        simd: S,
        learner: &mut Learner,
        settings: &TrainSettings,
        moves_so_far: u64,
    ) -> Result<u64> {
        let Self { shape, rng, games, chosen, boards, after, ended } = self;
        let cells = shape.cells();
        let worths = learner.worths(simd, after);
        let mut moves = 0;
        for (number, game) in games.iter_mut().enumerate() {
            let mut action = usize::from(best(&worths[4 * number..][..4]));
            let legal = &after.moved[4 * number..][..4];
            if !game.under_way && game.branch > 0 {
                action = game.passed_move;
            } else if settings.explore {
                game.pass_over(&boards[number * cells..][..cells], legal, action, rng);
            }
            game.under_way = legal[action];
            if game.under_way {
                let i = 4 * number + action;
                chosen[number * cells..][..cells]
                    .copy_from_slice(&after.boards[i * cells..][..cells]);
                game.path.extend_from_slice(learner.places(i));
                game.rewards.push(after.rewards[i] as f32);
                game.score += after.rewards[i];
                moves += 1;
            } else if game.branch == 0 {
                ended.try_reserve(1)?;
                ended.push(Outcome { moves: moves_so_far, score: game.score });
            }
            if !game.under_way || game.rewards.len() > STRETCH {
                learner.sweep(simd, game);
            }
        }
        Ok(moves)
    }
}

/// A thread's handle on the shared weights, with its scratch buffers.
struct Learner<'a> {
    reader: &'a Reader,
    tables: Shared<'a>,
    lambda: f32,
    /// The places of each game's four afterstates.
    places: Vec<u32>,
    step: Step,
}

impl Learner<'_> {
    #[inline(always)]
    fn places(&self, afterstate: usize) -> &[u32] {
        &self.places[afterstate * self.reader.room()..][..self.reader.reads]
    }

    /// For each move, its reward plus the value of its afterstate, or minus infinity if illegal.
    #[inline(always)]
    fn worths<S: Simd>(&mut self, simd: S, after: &Moved) -> [f64; 4 * GAMES] {
        let mut legal = [0; 4 * GAMES];
        let mut count = 0;
        for (i, &moved) in after.moved.iter().enumerate() {
            legal[count] = i;
            count += usize::from(moved);
        }
        self.reader.read(simd, &after.boards, &mut self.places);
        let mut worths = [f64::NEG_INFINITY; 4 * GAMES];
        for (n, &i) in legal[..count].iter().enumerate() {
            let places = [self.places(i), self.places(legal[(n + AHEAD).min(count - 1)])];
            worths[i] = after.rewards[i] as f64 + f64::from(self.tables.value(simd, places));
        }
        worths
    }

    /// Learns a game's path towards its λ-returns. While the game is under way, its last afterstate
    /// only lends its value, and stays to begin the next path.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, game: &mut Game) {
        let Game { path, rewards, under_way, .. } = game;
        let reads = self.reader.reads;
        let count = rewards.len() - usize::from(*under_way);
        let at = |i: usize| {
            [&path[i * reads..][..reads], &path[i.saturating_sub(AHEAD) * reads..][..reads]]
        };
        let mut target = 0.0;
        if *under_way {
            target = rewards[count] + self.tables.value(simd, at(count));
        }
        for i in (0..count).rev() {
            let value = self.tables.learn(simd, at(i), target, &mut self.step);
            target = rewards[i] + self.lambda * target + (1.0 - self.lambda) * value;
        }
        path.drain(..count * reads);
        rewards.drain(..count);
    }
}
