//! Learning from the network's own games, by TD(λ).
//!
//! Each thread plays some games side by side, so that their moves fill the lanes of the slide
//! kernel and the weights of one can be fetched while another's are summed. A game's afterstates
//! are learned a stretch at a time, from last to first, while their weights are still in a cache.

use std::mem::take;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use fearless_simd::Simd;
use itertools::izip;

use super::reader::Reader;
use super::tables::{Shared, Step};
use super::{AHEAD, NTuple};
use crate::backend::dispatch;
use crate::boards::{Boards, Shape};
use crate::engine::Engine;
use crate::error::Result;
use crate::memory::{collect, zeros};
use crate::players::{Expectimax, best};
use crate::random::Rng;
use crate::slide::{BoardSeeds, Merges, Moved, Odds, single};

/// The games that each thread plays.
const GAMES: usize = 32;
/// The longest stretch. Longer ones teach no more for each move.
const STRETCH: usize = 32;
/// How much of a target comes from the next target, and not from the next value.
const LAMBDA: f32 = 0.5;
const FOURS: f64 = Expectimax::DEFAULT.rules.four_probability;

/// The games that [`NTuple::train`] plays. They go on from one call to the next.
pub struct Training {
    seed: u64,
    tables: Vec<Table>,
}

impl Training {
    /// Games that have yet to begin.
    pub fn new(seed: u64) -> Self {
        Self { seed, tables: Vec::new() }
    }
}

/// A game that training has played to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The moves that the call had made by then, in all its games.
    pub moves: u64,
    /// Its score.
    pub score: i64,
}

impl NTuple {
    /// Plays classic 2048 for at least `moves` moves, with no search, and learns from them.
    /// Returns the games that ended, in order.
    ///
    /// With one thread, the same calls give the same network. With more they may not.
    ///
    /// # Errors
    /// If it is interrupted, or memory is short. What it has learned by then stays.
    pub fn train(
        &mut self,
        engine: &Engine,
        training: &mut Training,
        moves: u64,
    ) -> Result<Vec<Outcome>> {
        let nanos = self.nanos(usize::try_from(moves).unwrap_or(usize::MAX)).saturating_mul(4);
        let (threads, Training { seed, tables }) = (engine.threads_for(nanos), training);
        tables.retain(|table| table.shape == self.shape);
        tables.iter_mut().for_each(|table| table.ended.clear()); // Those of an interrupted call.
        for thread in tables.len()..threads {
            tables.push(Table::new(self.shape, Rng::for_slot(*seed, thread))?);
        }
        let (reader, shared, made) = (&self.reader, self.tables.share(), AtomicU64::new(0));
        engine.each(nanos, tables[..threads].iter_mut(), |_, table| {
            let (places, step) = (zeros(4 * GAMES * reader.room())?, Step::new(reader.reads));
            let mut learner = Learner { reader, tables: shared, places, step };
            let narrow = engine.threads(1).backend(engine.backend.narrowed(GAMES));
            dispatch!(engine.backend, simd => {
                while made.load(Relaxed) < moves {
                    table.play(simd, &narrow, &mut learner, &made)?;
                }
                for game in &mut table.games {
                    learner.sweep(simd, game, false);
                }
                Ok(())
            })
        })?;
        let count = tables.iter().map(|table| table.ended.len()).sum();
        let mut ended = collect(count, tables.iter_mut().flat_map(|table| table.ended.drain(..)))?;
        ended.sort_unstable_by_key(|outcome| (outcome.moves, outcome.score));
        Ok(ended)
    }
}

/// One thread's games.
struct Table {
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
    score: i64,
    /// The places of the afterstates that are yet to be learned, and the reward of the move to each.
    path: Vec<u32>,
    rewards: Vec<f32>,
}

/// One thread's way to the network.
struct Learner<'a> {
    reader: &'a Reader,
    tables: Shared<'a>,
    /// Those of each game's four afterstates.
    places: Vec<u32>,
    step: Step,
}

impl Table {
    fn new(shape: Shape, mut rng: Rng) -> Result<Self> {
        let (mut chosen, odds) = (zeros(GAMES * shape.cells())?, Odds::new(FOURS)?);
        chosen.chunks_mut(shape.cells()).for_each(|board| single::spawn(board, &mut rng, odds));
        let (boards, after) = (zeros(chosen.len())?, Moved::zeroed(shape, 4 * GAMES)?);
        Ok(Self {
            shape,
            rng,
            games: vec![Game::default(); GAMES],
            chosen,
            boards,
            after,
            ended: Vec::new(),
        })
    }

    /// Gives each game a tile, and then its best move or, if it is lost, a new start.
    #[inline(always)]
    fn play<S: Simd>(
        &mut self,
        simd: S,
        engine: &Engine,
        learner: &mut Learner,
        made: &AtomicU64,
    ) -> Result<()> {
        let Self { shape, rng, games, chosen, boards, after, ended } = self;
        engine.spawn_into(
            Boards::new(chosen, *shape)?,
            BoardSeeds::One(rng.bits()),
            FOURS,
            boards,
        )?;
        engine.afterstates_into(Boards::new(boards, *shape)?, Merges::Once, after.as_out())?;
        let (worths, cells, mut moves) = (learner.worths(simd, after), shape.cells(), 0);
        for (first, worths, game, chosen) in izip!(
            (0..).step_by(4),
            worths.as_chunks::<4>().0,
            games,
            chosen.chunks_exact_mut(cells)
        ) {
            let i = first + usize::from(best(worths));
            if after.moved[i] {
                chosen.copy_from_slice(&after.boards[i * cells..][..cells]);
                game.path.extend_from_slice(learner.places(i));
                game.rewards.push(after.rewards[i] as f32);
                (game.score, moves) = (game.score + after.rewards[i], moves + 1);
            } else {
                ended.try_reserve(1)?;
                ended.push(Outcome { moves: made.load(Relaxed), score: take(&mut game.score) });
                chosen.fill(0);
                single::spawn(chosen, rng, Odds::new(FOURS)?);
            }
            if !after.moved[i] || game.rewards.len() > STRETCH {
                learner.sweep(simd, game, !after.moved[i]);
            }
        }
        made.fetch_add(moves, Relaxed);
        Ok(())
    }
}

impl Learner<'_> {
    #[inline(always)]
    fn places(&self, afterstate: usize) -> &[u32] {
        &self.places[afterstate * self.reader.room()..][..self.reader.reads]
    }

    /// For each move, its reward and the value of its afterstate, or minus infinity.
    #[inline(always)]
    fn worths<S: Simd>(&mut self, simd: S, after: &Moved) -> [f64; 4 * GAMES] {
        let (mut worths, mut legal, mut count) =
            ([f64::NEG_INFINITY; 4 * GAMES], [0; 4 * GAMES], 0);
        for (i, &moved) in after.moved.iter().enumerate() {
            legal[count] = i;
            count += usize::from(moved);
        }
        self.reader.read(simd, &after.boards, &mut self.places);
        for (n, &i) in legal[..count].iter().enumerate() {
            let places = [self.places(i), self.places(legal[(n + AHEAD).min(count - 1)])];
            worths[i] = after.rewards[i] as f64 + f64::from(self.tables.value(simd, places));
        }
        worths
    }

    /// Learns a game's path. Unless the game is `lost`, its last afterstate only lends its value,
    /// and stays to begin the next path.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, Game { path, rewards, .. }: &mut Game, lost: bool) {
        let (tables, reads) = (self.tables, self.reader.reads);
        let (count, mut target) = (rewards.len().saturating_sub((!lost).into()), 0.0);
        let at = |i: usize| {
            [&path[i * reads..][..reads], &path[i.saturating_sub(AHEAD) * reads..][..reads]]
        };
        if let Some(reward) = rewards.get(count) {
            target = reward + tables.value(simd, at(count));
        }
        for i in (0..count).rev() {
            let value = tables.learn(simd, at(i), target, &mut self.step);
            target = rewards[i] + LAMBDA * target + (1.0 - LAMBDA) * value;
        }
        path.drain(..count * reads);
        rewards.drain(..count);
    }
}
