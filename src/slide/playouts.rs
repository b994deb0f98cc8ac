//! Random games of 2048. A game stays in its lane from its first move to its last, and the lane
//! then takes the next game.

use fearless_simd::prelude::*;
use itertools::izip;

use super::lanes::{Lanes, MAX_WIDTH, with_lanes};
use super::size::{MAX_EXPONENT, Size, check};
use super::spawn::Odds;
use super::tasks::BoardSeeds;
use super::transpose::Bytes;
use crate::boards::{Boards, Shape};
use crate::engine::{Clock, Engine};
use crate::error::{Error, Result, all_at_most};
use crate::memory::zeros;
use crate::random::Rng;

/// The games in a task. Lanes stand idle while its last games end, so it is long if it can be.
const TASK: std::ops::RangeInclusive<usize> = MAX_WIDTH..=1 << 13;
/// Any number of legal moves divides this, so one roll below it picks fairly among them all.
const ROLLS: u8 = 12;

/// The settings of [`Engine::playouts`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RandomPlay {
    pub(crate) count: usize,
    pub(crate) max_moves: u64,
    pub(crate) four_probability: f64,
}

impl RandomPlay {
    /// `count` games from each board, each played until it is lost. One new tile in ten is a 4.
    pub const fn new(count: usize) -> Self {
        Self { count, max_moves: u64::MAX, four_probability: 0.1 }
    }

    /// Stops each game after this many moves.
    #[must_use]
    pub const fn max_moves(self, max_moves: u64) -> Self {
        Self { max_moves, ..self }
    }

    /// Sets the chance that a new tile is a 4.
    #[must_use]
    pub const fn four_probability(self, four_probability: f64) -> Self {
        Self { four_probability, ..self }
    }
}

/// The result of [`Engine::playouts`]: the first board's games, then the second's, and so on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Playouts {
    /// The points that each game earned.
    pub scores: Vec<i64>,
    /// The moves that it made.
    pub moves: Vec<i64>,
}

impl Engine<'_> {
    /// Plays games from each board, with every move uniform over the legal ones.
    ///
    /// Game `j` of a board has the seed that is draw `j` of the board's stream, so asking for more
    /// games leaves the first ones as they were.
    ///
    /// ```
    /// use tilefall::{BoardSeeds, Boards, Engine, RandomPlay, Shape};
    ///
    /// let board = Boards::new(&[1, 1, 0, 0, 0, 0, 0, 0, 0], Shape::new(3, 3)?)?;
    /// let play = RandomPlay::new(100).max_moves(5);
    /// let games = Engine::default().playouts(board, play, BoardSeeds::One(7))?;
    /// assert_eq!(games.moves, [5; 100]);
    /// # Ok::<(), tilefall::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Engine::spawn_with`], and if a board's tiles add up to more than 2^56, since its score
    /// could then overflow.
    pub fn playouts(
        &self,
        boards: Boards,
        play: RandomPlay,
        seeds: BoardSeeds,
    ) -> Result<Playouts> {
        let games = boards.count().checked_mul(play.count).ok_or(Error::OutOfMemory)?;
        let (mut scores, mut moves) = (zeros(games)?, zeros(games)?);
        self.playouts_into(boards, play, seeds, &mut scores, &mut moves)?;
        Ok(Playouts { scores, moves })
    }

    pub(crate) fn playouts_into(
        &self,
        boards: Boards,
        play: RandomPlay,
        seeds: BoardSeeds,
        scores: &mut [i64],
        moves: &mut [i64],
    ) -> Result<()> {
        let (shape, odds) = (check(boards.shape())?, Odds::new(play.four_probability)?);
        let seeds = seeds.check(boards.count())?;
        check_tiles(boards)?;
        if play.max_moves == 0 {
            scores.fill(0);
            moves.fill(0);
            return Ok(());
        }
        let nanos = play.nanos(shape, boards.count());
        let size = scores.len().div_ceil(self.threads_for(nanos)).clamp(*TASK.start(), *TASK.end());
        let size = self.task(size);
        let tasks = scores.chunks_mut(size).zip(moves.chunks_mut(size));
        self.working_in(shape.lane_bytes()).each(nanos, tasks, |task, (scores, moves)| {
            let games = Games { boards, play, seeds, odds, first: task * size, scores, moves };
            with_lanes!(self.backend, shape, lanes => games.play(lanes, Clock::new(self)))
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
    fn play<S: Simd>(self, mut lanes: Lanes<S, impl Size>, mut clock: Clock) -> Result<()> {
        let (width, area, all) = (lanes.width(), lanes.area(), u64::MAX >> (64 - lanes.width()));
        // For each lane: its game, that game's stream and score, and the turn on which it began.
        let (mut games, mut rngs) = ([0; MAX_WIDTH], [Rng(0); MAX_WIDTH]);
        let (mut scores, mut began) = ([0i64; MAX_WIDTH], [0u64; MAX_WIDTH]);
        let (mut waiting, mut busy, mut turn) = (0..self.scores.len(), 0, 0);
        let (mut board, mut nth) = (self.first / self.play.count, self.first % self.play.count);
        loop {
            for (lane, game) in each_bit(all & !busy).zip(&mut waiting) {
                lanes.put(lane, &self.boards.cells()[board * area..][..area]);
                rngs[lane] = Rng::new(self.seeds.stream(board).peek(nth as u64));
                (games[lane], scores[lane], began[lane]) = (game, 0, turn);
                (board, nth) =
                    if nth + 1 < self.play.count { (board, nth + 1) } else { (board + 1, 0) };
                busy |= 1 << lane;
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
            clock.tick(16 * area)?;

            let lost = moved.simd_eq(0).to_bitmask();
            let mut ended = lost;
            if let Some(too_early) = turn.checked_sub(self.play.max_moves) {
                for (lane, &began) in began[..width].iter().enumerate() {
                    ended |= u64::from(began == too_early) << lane;
                }
            }
            for lane in each_bit(ended & busy) {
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
    lanes: &Lanes<S, impl Size>,
    rngs: &mut [Rng; MAX_WIDTH],
) -> Bytes<S> {
    let (legal, zero) = (lanes.legal(), lanes.splat(0));
    let mut rolls = zero;
    izip!(rolls.as_mut_slice(), rngs).for_each(|(roll, rng)| *roll = rng.below(ROLLS.into()) as u8);

    // Each legal move covers `ROLLS` numbers, and the roll times their count falls in one of those.
    let (mut target, mut covered, mut direction) = (zero, zero, zero);
    for legal in legal {
        target += legal.simd_eq(zero).select(zero, rolls);
    }
    for legal in &legal[..3] {
        covered += legal.simd_eq(zero).select(zero, lanes.splat(ROLLS));
        direction += covered.simd_le(target).select(lanes.splat(1), zero);
    }
    direction
}

/// The places of the bits that are set.
#[inline(always)]
fn each_bit(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize % MAX_WIDTH);
        bits &= bits.wrapping_sub(1);
        place
    })
}
