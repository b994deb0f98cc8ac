//! Choosing a move: from a table if that has the answer, and else by expectimax over the tables.

use std::sync::LazyLock;

use itertools::{Itertools, izip};

use super::stage::LARGE;
use super::tidiness::{FOR_SEARCH, FOR_TABLES, PLACES};
use super::{Board, Endgames, SHAPE, Stage};
use crate::boards::Boards;
use crate::engine::Engine;
use crate::error::{Error, Result, all_at_most, within};
use crate::players::{Choice, Expectimax, Value, best};
use crate::slide::{Direction, MAX_EXPONENT, Merges, Moved, matching_moves, sources};
use crate::solver::key::{Key, LOCKED};

/// The search adds points to a value. Beside values of this scale, they only break ties.
const SCALE: f64 = (1u64 << 50) as f64;
const PRUNE: f64 = 0.01;
/// No search is deeper until a game has its first large tile.
const OPENING_DEPTH: usize = 3;
/// A move that finishes a stage is worth the chance that the game then lasts so many moves.
const SURVIVAL_DEPTH: usize = 4;

impl Endgames<'_> {
    /// How far the search usually looks.
    pub const DEPTH: usize = 9;
    /// A search takes a few milliseconds, and one move in forty needs it.
    pub(crate) const NANOS_PER_CHOICE: usize = 90_000;

    /// The best move on each 4x4 board, and what each move is worth: roughly the chance to finish
    /// the board's stage, as a share of that of the best board with the same sum.
    ///
    /// # Errors
    /// If a board has another shape or too large a tile, or `depth` is not from 1 to 12.
    pub fn choose(&self, engine: &Engine, boards: Boards, depth: usize) -> Result<Choice<4>> {
        if boards.shape() != SHAPE {
            let size = format!("{}x{}", boards.shape().rows(), boards.shape().columns());
            return Err(Error::invalid("a board", size, "4x4"));
        }
        within("depth", depth, 1..=Expectimax::MAX_DEPTH)?;
        all_at_most("boards", boards.cells(), MAX_EXPONENT)?;
        let mut choice = Choice::zeroed(boards.count())?;
        let tasks = izip!(boards.cells().as_chunks().0, &mut choice.actions, &mut choice.values);
        let alone = engine.threads(1);
        let nanos = boards.count() * Self::NANOS_PER_CHOICE;
        engine.each(nanos, tasks, |_, (board, action, values)| {
            *values = self.decide(&alone, board, depth)?;
            *action = best(values);
            Ok(())
        })?;
        Ok(choice)
    }

    fn decide(&self, engine: &Engine, board: &Board, depth: usize) -> Result<[f64; 4]> {
        let images = best_images(board);
        // With one lock, the board may follow its table along either edge.
        let has_one_lock = Stage::of(&images[0].0).is_some_and(|stage| stage.locks == 1);
        let edges = if has_one_lock { 2 } else { 1 };
        for (image, directions) in &images[..edges] {
            if let Some(worths) = self.look_up(engine, image)? {
                return Ok(directions.map(|direction| worths[direction as usize]));
            }
        }
        let (image, directions) = &images[0];
        let is_opening = board.iter().all(|&tile| tile < LARGE);
        let depth = if is_opening { depth.min(OPENING_DEPTH) } else { depth };
        let worths = search(engine, image, depth, self)?;
        Ok(directions.map(|direction| worths[direction as usize]))
    }

    /// The worth of each move, if a table knows the best of them.
    fn look_up(&self, engine: &Engine, board: &Board) -> Result<Option<[f64; 4]>> {
        let is_under_way = |stage: &Stage| {
            let fits = board[stage.locks..].iter().all(|&tile| tile <= stage.goal);
            fits && !stage.is_finished(key(board))
        };
        let Some(stage) = Stage::of(board).filter(is_under_way) else {
            return Ok(None);
        };
        let mut moves = Moved::zeroed(SHAPE, 4)?;
        engine.afterstates(Boards::new(board, SHAPE)?, Merges::Once, moves.as_out())?;
        let mut worths = [f64::NEG_INFINITY; 4];
        let mut is_known = [false; 4];
        for (direction, after) in moves.boards.as_chunks().0.iter().enumerate() {
            if after == board {
                continue;
            }
            let known = if after[..stage.locks] != board[..stage.locks] {
                None
            } else if stage.is_finished(key(after)) {
                Some(search(engine, board, SURVIVAL_DEPTH, &Survival)?[direction])
            } else {
                self.value(stage, after).map(f64::from)
            };
            is_known[direction] = known.is_some();
            worths[direction] = known.unwrap_or_else(|| FOR_TABLES.of(key(after)).into());
        }
        Ok(is_known[usize::from(best(&worths))].then_some(worths))
    }

    fn value(&self, stage: Stage, afterstate: &Board) -> Option<f32> {
        let (_, table) = izip!(Stage::ALL, &self.0).find(|&(each, _)| each == stage)?;
        table.value(stage, stage.key(key(afterstate)))
    }
}

impl Value for Endgames<'_> {
    fn rate(&self, _: &Engine, boards: Boards, values: &mut [f64]) -> Result<()> {
        for (board, value) in izip!(boards.cells().as_chunks().0, values) {
            // Once the goal is made, its table looks so good that the search would never merge it.
            let is_open = |stage: &Stage| !board[stage.locks..].contains(&stage.goal);
            let known = Stage::of(board).filter(is_open).and_then(|stage| self.value(stage, board));
            *value = SCALE * f64::from(known.unwrap_or_else(|| FOR_SEARCH.of(key(board))));
        }
        Ok(())
    }
}

/// Under this value, a move is worth the chance that the game outlasts the search.
struct Survival;

impl Value for Survival {
    fn rate(&self, _: &Engine, _: Boards, values: &mut [f64]) -> Result<()> {
        values.fill(SCALE);
        Ok(())
    }
}

fn search(engine: &Engine, board: &Board, depth: usize, value: &dyn Value) -> Result<[f64; 4]> {
    let settings = Expectimax { depth: Some(depth), prune: PRUNE, ..Expectimax::DEFAULT };
    let choice = engine.expectimax(Boards::new(board, SHAPE)?, settings, Some(value))?;
    Ok(choice.values[0].map(|worth| worth / SCALE))
}

/// Tiles from 32768 up look alike in it.
fn key(board: &Board) -> Key {
    board.iter().rfold(0, |key, &tile| key << 4 | Key::from(tile.min(LOCKED)))
}

/// The two turns or reflections that have the largest tiles in the cheapest places, each with what
/// becomes of the directions in it.
fn best_images(board: &Board) -> [(Board, [Direction; 4]); 2] {
    static IMAGES: LazyLock<(Vec<u16>, Vec<[Direction; 4]>)> =
        LazyLock::new(|| (sources(SHAPE), matching_moves(SHAPE)));
    let (sources, directions) = &*IMAGES;
    let image = |number: usize| -> Board {
        std::array::from_fn(|index| board[usize::from(sources[16 * number + index])])
    };
    let cost = |&number: &usize| -> u128 {
        izip!(image(number), PLACES).map(|(tile, place)| (place as u128) << (2 * tile)).sum()
    };
    let ranked = (0..directions.len()).sorted_by_cached_key(cost).collect_vec();
    [ranked[0], ranked[1]].map(|number| (image(number), directions[number]))
}
