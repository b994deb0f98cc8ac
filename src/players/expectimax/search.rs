//! The search goes a whole layer at a time, so that its moves fill the lanes of the slide kernel.
//!
//! ```text
//!   positions --4 moves--> afterstates --each distinct one, every spawn--> positions ...
//!             <--best----              <-------------average--------------
//! ```
//!
//! Most lines of play meet others, and the cache that joins them belongs to one layer. So nothing
//! outlives a decision, and no value depends on what was searched before.

use std::hint::select_unpredictable;

use itertools::{Itertools, izip};
use rustc_hash::FxHashMap;

use super::Expectimax;
use super::judge::Judge;
use crate::backend::Backend;
use crate::boards::Shape;
use crate::engine::{Clock, Engine};
use crate::error::Result;
use crate::memory::{collect, headroom, with_capacity, zeros};
use crate::slide::{Direction, MAX_WIDTH, with_lanes};

/// The value of a move that is illegal or pruned.
const SKIPPED: f64 = f64::NEG_INFINITY;

/// A move is pruned if its health falls short of the best move's by this fraction, in a position
/// that is itself barely likely enough to be searched. In likelier ones the margin is wider.
const MARGIN: f64 = 0.001;

/// A layer of more cells than this is searched in parts, which bounds the memory.
const LAYER_CELLS: usize = 1 << 19;
/// The last layer has no cache to gain from, and its parts are quicker if they are small.
const LAST_LAYER_CELLS: usize = 1 << 14;

/// A board between a move and its spawn.
struct Afterstate<'a> {
    board: &'a [u8],
    /// The probability of the likeliest run of spawns that leads here.
    reach: f64,
}

/// Positions that wait to be searched to the same depth.
#[derive(Default)]
struct Layer {
    depth: usize,
    boards: Vec<u8>,
    reaches: Vec<f64>,
    /// For each position, the afterstate that it comes from and the probability of its spawn.
    origins: Vec<(usize, f64)>,
}

impl Layer {
    /// Adds a position, and returns its copy of the board.
    #[inline]
    fn push(&mut self, board: &[u8], reach: f64, origin: (usize, f64)) -> Result<&mut [u8]> {
        let start = self.boards.len();
        self.boards.try_reserve(board.len())?;
        self.reaches.try_reserve(1)?;
        self.origins.try_reserve(1)?;
        self.boards.extend_from_slice(board);
        self.reaches.push(reach);
        self.origins.push(origin);
        Ok(&mut self.boards[start..])
    }

    fn is_full(&self) -> bool {
        let limit = if self.depth == 1 { LAST_LAYER_CELLS } else { LAYER_CELLS };
        self.boards.len() >= limit && self.origins.len() >= MAX_WIDTH
    }
}

pub(super) struct Search<'a> {
    backend: Backend,
    clock: Clock<'a>,
    shape: Shape,
    settings: Expectimax,
}

impl<'a> Search<'a> {
    pub fn new(engine: &'a Engine, shape: Shape, settings: Expectimax) -> Self {
        Self { backend: engine.backend, clock: Clock::new(engine), shape, settings }
    }

    /// The value of each move on `board`, looking `depth` moves ahead.
    pub fn decide(&mut self, board: &[u8], depth: usize) -> Result<[f64; 4]> {
        let mut moves = self.judge_moves(board)?;
        if depth > 1 {
            self.deepen(board, &[1.0], &mut moves, depth)?;
        }
        Ok(moves[0])
    }

    /// Gives each of the positions' `moves` that is not skipped its value at `depth`.
    fn deepen(
        &mut self,
        boards: &[u8],
        reaches: &[f64],
        moves: &mut [[f64; 4]],
        depth: usize,
    ) -> Result<()> {
        let after = self.slide_all(boards)?;
        let count = moves.as_flattened().iter().filter(|&&value| value != SKIPPED).count();
        let mut cache = FxHashMap::default();
        cache.try_reserve(count)?;
        let (mut distinct, mut links) = (with_capacity(count)?, with_capacity(count)?);
        for (direction, after) in after.chunks(boards.len()).enumerate() {
            for (position, board) in after.chunks(self.shape.cells()).enumerate() {
                if moves[position][direction] != SKIPPED {
                    let index = *cache.entry(board).or_insert_with(|| {
                        distinct.push(Afterstate { board, reach: 0.0 });
                        distinct.len() - 1
                    });
                    distinct[index].reach = distinct[index].reach.max(reaches[position]);
                    links.push((position, direction, index));
                }
            }
        }
        let values = self.spawn(&distinct, depth - 1)?;
        for (position, direction, index) in links {
            moves[position][direction] = values[index];
        }
        Ok(())
    }

    /// The value of each afterstate: the average over its spawns of the best move that follows.
    fn spawn(&mut self, afterstates: &[Afterstate], depth: usize) -> Result<Vec<f64>> {
        let Expectimax { prune, four_probability: four, .. } = self.settings;
        let mut values = zeros(afterstates.len())?;
        let [mut last, mut deep] = [1, depth].map(|depth| Layer { depth, ..Layer::default() });
        let mut empty = with_capacity(self.shape.cells())?;
        for (origin, &Afterstate { board, reach }) in afterstates.iter().enumerate() {
            empty.clear();
            empty.extend(board.iter().positions(|&cell| cell == 0));
            let share = 1.0 / empty.len() as f64;
            let unlikely = |chance: f64| reach * share * chance < prune;
            // The commoner tile stands in for the rarer one, if that is unlikely.
            let four = if unlikely(four.min(1.0 - four)) { f64::from(four > 0.5) } else { four };
            for (tile, chance) in [(1, 1.0 - four), (2, four)].into_iter().filter(|t| t.1 > 0.0) {
                let layer = if depth == 1 || unlikely(chance) { &mut last } else { &mut deep };
                for &cell in &empty {
                    layer.push(board, reach * share * chance, (origin, share * chance))?[cell] =
                        tile;
                    if layer.is_full() {
                        self.drain(layer, &mut values)?;
                    }
                }
            }
        }
        self.drain(&mut last, &mut values)?;
        self.drain(&mut deep, &mut values)?;
        Ok(values)
    }

    /// Searches a layer's positions, adds their shares to their origins' values and empties it.
    fn drain(&mut self, layer: &mut Layer, values: &mut [f64]) -> Result<()> {
        if layer.origins.is_empty() {
            return Ok(());
        }
        let mut moves = self.judge_moves(&layer.boards)?;
        if layer.depth > 1 {
            // With pruning off the margin is infinite.
            for (moves, reach) in izip!(&mut moves, &layer.reaches) {
                let floor =
                    best_value(*moves) * (1.0 - MARGIN * (reach / self.settings.prune).sqrt());
                *moves = moves.map(|health| if health < floor { SKIPPED } else { health });
            }
            self.deepen(&layer.boards, &layer.reaches, &mut moves, layer.depth)?;
        }
        for ((origin, chance), moves) in izip!(layer.origins.drain(..), moves) {
            values[origin] += chance * best_value(moves);
        }
        layer.boards.clear();
        layer.reaches.clear();
        Ok(())
    }

    /// All boards moved up, then all moved right, and so on.
    fn slide_all(&self, boards: &[u8]) -> Result<Vec<u8>> {
        let mut after = zeros(4 * boards.len())?;
        headroom(self.shape.lane_bytes())?;
        with_lanes!(self.backend, self.shape, mut lanes => {
            let step = lanes.width() * lanes.area();
            for (direction, after) in izip!(Direction::ALL, after.chunks_mut(boards.len())) {
                for (boards, after) in izip!(boards.chunks(step), after.chunks_mut(step)) {
                    lanes.load(boards);
                    lanes.slide(lanes.splat(direction as u8));
                    lanes.store(after, 1);
                }
            }
        });
        Ok(after)
    }

    /// The health of the board after each move in each position.
    fn judge_moves(&mut self, boards: &[u8]) -> Result<Vec<[f64; 4]>> {
        self.clock.tick(2 * boards.len())?;
        let count = boards.len() / self.shape.cells();
        let mut values = collect(count, std::iter::repeat_n([SKIPPED; 4], count))?;
        headroom(self.shape.lane_bytes())?;
        with_lanes!(self.backend, self.shape, mut lanes => {
            let mut judge = Judge::new(&lanes);
            let (width, step) = (lanes.width(), lanes.width() * lanes.area());
            for (boards, values) in izip!(boards.chunks(step), values.chunks_mut(width)) {
                for direction in Direction::ALL {
                    lanes.load(boards);
                    let moved = lanes.slide(lanes.splat(direction as u8));
                    let health = judge.health(&lanes);
                    for (lane, values) in values.iter_mut().enumerate() {
                        values[direction as usize] =
                            select_unpredictable(moved[lane] == 0, SKIPPED, health[lane].into());
                    }
                }
            }
        });
        Ok(values)
    }
}

/// The value of a position with these moves: 0 if it has none, and so is lost.
fn best_value(moves: [f64; 4]) -> f64 {
    moves.into_iter().fold(0.0, |best, value| if value > best { value } else { best })
}
