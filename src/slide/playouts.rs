//! Random games of 2048. A game stays in its lane from its first move to its last, and the lane
//! then takes the next game.

use fearless_simd::prelude::*;
use itertools::izip;

use super::rules::{MAX_EXPONENT, check};
use super::spawn::Odds;
use super::tasks::BoardSeeds;
use super::tile_lanes::{TileLanes, with_lanes};
use crate::bits::set_bits;
use crate::boards::{Boards, Shape};
use crate::engine::{Engine, Poller};
use crate::error::{Error, Result, all_at_most, check_room};
use crate::lanes::{Bytes, MAX_WIDTH, Size};
use crate::random::Rng;

/// The games in a task. Lanes stand idle while its last games end, so it is long if it can be.
const TASK: std::ops::RangeInclusive<usize> = MAX_WIDTH..=1 << 13;
/// Any number of legal moves divides this, so one roll below it picks fairly among them all.
const ROLLS: u8 = 12;

/// The settings of [`Engine::playouts`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RandomPlay {
    /// The number of games from each board.
    pub count: usize,
    /// A game stops after so many moves, unless it is lost sooner.
    pub max_moves: u64,
    /// The chance that a new tile is a 4.
    pub four_probability: f64,
}

impl Engine<'_> {
    /// Plays games from each board, with every move uniform over the legal ones. Writes the
    /// points and the moves of the first board's games, then of the second's, and so on.
    ///
    /// Game `j` of a board has the seed that is draw `j` of the board's stream, so asking for more
    /// games leaves the first ones as they were.
    ///
    /// ```
    /// use tilefall::{BoardSeeds, Boards, Engine, RandomPlay, Shape};
    ///
    /// let board = Boards::new(&[1, 1, 0, 0, 0, 0, 0, 0, 0], Shape::new(3, 3)?)?;
    /// let play = RandomPlay { count: 100, max_moves: 5, four_probability: 0.1 };
    /// let (mut scores, mut moves) = ([0; 100], [0; 100]);
    /// Engine::default().playouts(board, play, BoardSeeds::One(7), &mut scores, &mut moves)?;
    /// assert_eq!(moves, [5; 100]);
    /// # Ok::<(), tilefall::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Engine::spawn`], and if a board's tiles add up to more than 2^56, since its score
    /// could then overflow.
    pub fn playouts(
        &self,
        boards: Boards,
        play: RandomPlay,
        seeds: BoardSeeds,
        scores: &mut [i64],
        moves: &mut [i64],
    ) -> Result<()> {
        let shape = check(boards.shape())?;
        let odds = Odds::new(play.four_probability)?;
        let seeds = seeds.check(boards.count())?;
        check_tiles(boards)?;
        check_room(scores, boards.count().saturating_mul(play.count))?;
        check_room(moves, scores.len())?;
        if play.max_moves == 0 {
            scores.fill(0);
            moves.fill(0);
            return Ok(());
        }
        let nanos = play.nanos(shape, boards.count());
        let size = scores.len().div_ceil(self.threads_for(nanos)).clamp(*TASK.start(), *TASK.end());
        let size = self.task(size);
        let tasks = scores.chunks_mut(size).zip(moves.chunks_mut(size));
        self.each(nanos, tasks, |task, (scores, moves)| {
            let backend = self.backend.narrowed(scores.len());
            let games = Games { boards, play, seeds, odds, first: task * size, scores, moves };
            with_lanes!(backend, shape, lanes => games.play(lanes, Poller::new(self)))
        })
    }
}

impl RandomPlay {
    /// A rough cost of all the games. One on a large board may be all but endless.
    pub(crate) fn nanos(self, shape: Shape, boards: usize) -> usize {
        let moves = self.max_moves.min(8 << (shape.cells() / 4).min(24)) as usize;
        let games = boards.saturating_mul(self.count).max(MAX_WIDTH);
        games.saturating_mul(moves).saturating_mul(shape.cells()) / 4
    }
}

fn check_tiles(boards: Boards) -> Result<()> {
    all_at_most("boards", boards.cells(), MAX_EXPONENT)?;
    // A tile can take part in fewer than 64 merges, each of which scores its value once.
    if boards.shape().cells() <= 1 << (56 - MAX_EXPONENT) {
        return Ok(());
    }
    for (i, board) in boards.chunks(1).enumerate() {
        let sum: u64 = board.iter().map(|&exponent| (1 << exponent) & !1).sum();
        if sum > 1 << 56 {
            return Err(
                Error::invalid("the sum of the tiles of boards", sum, "at most 2**56").at(i)
            );
        }
    }
    Ok(())
}

/// The games of one task, from number `first` on, and room for their results.
struct Games<'a> {
    boards: Boards<'a>,
    play: RandomPlay,
    seeds: BoardSeeds<'a>,
    odds: Odds,
    first: usize,
    scores: &'a mut [i64],
    moves: &'a mut [i64],
}

impl Games<'_> {
    #[inline(always)]
    fn play<S: Simd>(self, mut lanes: TileLanes<S, impl Size>, mut poller: Poller) -> Result<()> {
        let width = lanes.width();
        let area = lanes.area();
        let all = u64::MAX >> (64 - lanes.width());
        // For each lane: its game, that game's stream and score, and the turn on which it began.
        let mut games = [0; MAX_WIDTH];
        let mut rngs = [Rng(0); MAX_WIDTH];
        let mut scores = [0i64; MAX_WIDTH];
        let mut began = [0u64; MAX_WIDTH];
        let mut waiting = 0..self.scores.len();
        let mut busy = 0u64;
        let mut turn = 0;
        let (mut board, mut nth) = (self.first / self.play.count, self.first % self.play.count);
        loop {
            for (lane, game) in set_bits(all & !busy).zip(&mut waiting) {
                lanes.put(lane, &self.boards.cells()[board * area..][..area]);
                rngs[lane] = Rng::new(self.seeds.stream(board).peek(nth as u64));
                games[lane] = game;
                scores[lane] = 0;
                began[lane] = turn;
                busy |= 1 << lane;
                nth += 1;
                if nth == self.play.count {
                    board += 1;
                    nth = 0;
                }
            }
            if busy == 0 {
                return Ok(());
            }

            let moved = lanes.slide(random_directions(&lanes, &mut rngs));
            lanes.spawn(moved, &mut rngs, self.odds);
            for (score, &points) in izip!(&mut scores, &lanes.rewards()[..width]) {
                *score = score.wrapping_add(points);
            }
            turn += 1;
            poller.tick(16 * area)?;

            let lost = moved.simd_eq(0).to_bitmask();
            let mut ended = lost;
            if let Some(too_early) = turn.checked_sub(self.play.max_moves) {
                for (lane, &began) in began[..width].iter().enumerate() {
                    ended |= u64::from(began == too_early) << lane;
                }
            }
            for lane in set_bits(ended & busy) {
                self.scores[games[lane]] = scores[lane];
                self.moves[games[lane]] = (turn - began[lane] - (lost >> lane & 1)) as i64;
            }
            busy &= !ended;
        }
    }
}

/// For each lane, legal move number `rng.below(legal moves)`. With none, any direction.
#[inline(always)]
fn random_directions<S: Simd>(
    lanes: &TileLanes<S, impl Size>,
    rngs: &mut [Rng; MAX_WIDTH],
) -> Bytes<S> {
    let legal = lanes.legal();
    let zero = lanes.splat(0);
    let mut rolls = zero;
    izip!(rolls.as_mut_slice(), rngs).for_each(|(roll, rng)| *roll = rng.below(ROLLS.into()) as u8);

    // Each legal move covers `ROLLS` numbers, and the roll times their count falls in one of those.
    let mut target = zero;
    let mut covered = zero;
    let mut direction = zero;
    for legal in legal {
        target += legal.simd_eq(zero).select(zero, rolls);
    }
    for legal in &legal[..3] {
        covered += legal.simd_eq(zero).select(zero, lanes.splat(ROLLS));
        direction += covered.simd_le(target).select(lanes.splat(1), zero);
    }
    direction
}
