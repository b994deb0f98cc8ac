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

use fearless_simd::prelude::*;
use itertools::{Itertools, izip};
use rustc_hash::FxHashMap;

use super::judge::Judge;
use super::{Expectimax, Value};
use crate::boards::{Boards, Shape};
use crate::engine::{Clock, Engine};
use crate::error::{Error, Result};
use crate::memory::{collect, headroom, with_capacity, zeros};
use crate::slide::{Direction, MAX_WIDTH, Moved, store_first, with_lanes};

/// The value of a move that is illegal or pruned.
const SKIPPED: f64 = f64::NEG_INFINITY;

/// A move is pruned if its worth falls short of the best move's by this fraction, in a position
/// that is itself barely likely enough to be searched. In likelier ones the margin is wider.
const MARGIN: f64 = 0.001;
/// The same with a [`Value`], which is noisier. For the time taken, this lost the fewest points.
const VALUE_MARGIN: f64 = 0.02;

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
    /// It is searched once it has so many cells.
    limit: usize,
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
        self.boards.len() >= self.limit && self.origins.len() >= MAX_WIDTH
    }
}

pub(super) struct Search<'a> {
    engine: &'a Engine<'a>,
    clock: Clock<'a>,
    shape: Shape,
    settings: Expectimax,
    /// With none, a move is worth the health of its afterstate, and rewards do not count.
    value: Option<&'a dyn Value>,
}

impl<'a> Search<'a> {
    pub fn new(
        engine: &'a Engine,
        shape: Shape,
        settings: Expectimax,
        value: Option<&'a dyn Value>,
    ) -> Self {
        Self { engine, clock: Clock::new(engine), shape, settings, value }
    }

    /// The value of each move on each of `boards`, looking `depth` moves ahead.
    pub fn decide(&mut self, boards: &[u8], depth: usize) -> Result<Vec<[f64; 4]>> {
        let mut moves = self.judge_moves(boards)?;
        if depth > 1 {
            self.deepen(boards, &vec![1.0; moves.len()], &mut moves, depth)?;
        }
        Ok(moves)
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
        for (direction, after) in after.boards.chunks(boards.len()).enumerate() {
            for (position, board) in after.chunks(self.shape.cells()).enumerate() {
                if moves[position][direction] != SKIPPED {
                    // Roots that share a search must not sway each other, so their lines join only
                    // if they are equally likely, to a power of two.
                    let rough = self.value.map(|_| reaches[position].to_bits() >> 52 << 52);
                    let reach = rough.map_or(reaches[position], |bits| 1.5 * f64::from_bits(bits));
                    let index = *cache.entry((board, rough)).or_insert_with(|| {
                        distinct.push(Afterstate { board, reach });
                        distinct.len() - 1
                    });
                    distinct[index].reach = distinct[index].reach.max(reach);
                    links.push((position, direction, index));
                }
            }
        }
        let values = self.spawn(&distinct, depth - 1)?;
        for (position, direction, index) in links {
            moves[position][direction] =
                after.rewards[direction * moves.len() + position] as f64 + values[index];
        }
        Ok(())
    }

    /// The value of each afterstate: the average over its spawns of the best move that follows.
    fn spawn(&mut self, afterstates: &[Afterstate], depth: usize) -> Result<Vec<f64>> {
        let Expectimax { prune, four_probability: four, .. } = self.settings;
        let mut values = zeros(afterstates.len())?;
        let [mut last, mut deep] = [1, depth].map(|depth| {
            let last =
                self.value.map_or(LAST_LAYER_CELLS, |value| value.batch() / 4 * self.shape.cells());
            Layer { depth, limit: if depth == 1 { last } else { LAYER_CELLS }, ..Layer::default() }
        });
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
            let least = if self.value.is_some() { VALUE_MARGIN } else { MARGIN };
            for (moves, reach) in izip!(&mut moves, &layer.reaches) {
                let (best, margin) =
                    (best_value(*moves), least * (reach / self.settings.prune).sqrt());
                let floor = best * (1.0 - margin.copysign(best));
                *moves = moves.map(|worth| if worth < floor { SKIPPED } else { worth });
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

    /// All boards moved up, then all moved right, and so on, with the rewards if they count.
    fn slide_all(&self, boards: &[u8]) -> Result<Moved> {
        let count = boards.len() / self.shape.cells();
        let mut after = Moved::zeroed(self.shape, 4 * count)?;
        headroom(self.shape.lane_bytes())?;
        with_lanes!(self.engine.backend, self.shape, mut lanes => {
            let (width, area) = (lanes.width(), lanes.area());
            for (direction, out) in izip!(Direction::ALL, after.as_out().chunks(count, area)) {
                for (boards, out) in izip!(boards.chunks(width * area), out.chunks(width, area)) {
                    lanes.load(boards);
                    let moved = lanes.slide(lanes.splat(direction as u8));
                    lanes.store(out.boards, 1);
                    if self.value.is_some() {
                        store_first(&lanes.rewards()[..width], out.rewards, |reward| reward);
                        store_first(moved.as_slice(), out.moved, |byte| byte != 0);
                    }
                }
            }
        });
        Ok(after)
    }

    /// The worth of each move in each position, with no look ahead.
    fn judge_moves(&mut self, boards: &[u8]) -> Result<Vec<[f64; 4]>> {
        self.clock.tick(2 * boards.len())?;
        let count = boards.len() / self.shape.cells();
        let mut values = collect(count, std::iter::repeat_n([SKIPPED; 4], count))?;
        match self.value {
            Some(value) => self.by_value(value, boards, &mut values)?,
            None => self.by_health(boards, &mut values)?,
        }
        Ok(values)
    }

    fn by_value(&self, value: &dyn Value, boards: &[u8], moves: &mut [[f64; 4]]) -> Result<()> {
        let (mut after, cells) = (self.slide_all(boards)?, self.shape.cells());
        let legal = collect(after.moved.len(), after.moved.iter().positions(|&moved| moved))?;
        for (to, from) in legal.iter().enumerate() {
            after.boards.copy_within(from * cells..(from + 1) * cells, to * cells);
        }
        let (mut values, n) = (zeros(legal.len())?, value.batch().max(1));
        for (boards, values) in izip!(after.boards.chunks(n * cells), values.chunks_mut(n)) {
            value.rate(
                self.engine,
                Boards::new(&boards[..values.len() * cells], self.shape)?,
                values,
            )?;
        }
        if let Some(wrong) = values.iter().find(|value| !value.is_finite()) {
            return Err(Error::invalid("the value of a board", wrong, "finite"));
        }
        let count = moves.len() as u32;
        for (i, value) in izip!(legal, values) {
            moves[(i as u32 % count) as usize][(i as u32 / count) as usize] =
                after.rewards[i] as f64 + value;
        }
        Ok(())
    }

    fn by_health(&self, boards: &[u8], values: &mut [[f64; 4]]) -> Result<()> {
        headroom(self.shape.lane_bytes())?;
        with_lanes!(self.engine.backend, self.shape, mut lanes => {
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
        Ok(())
    }
}

/// The value of a position with these moves: 0 if it has none, and so is lost.
fn best_value(moves: [f64; 4]) -> f64 {
    let best =
        moves.into_iter().fold(SKIPPED, |best, value| if value > best { value } else { best });
    if best == SKIPPED { 0.0 } else { best }
}
