//! The search goes a whole layer at a time, so that its moves fill the lanes of the slide kernel.
//!
//! ```text
//!   positions --4 moves--> afterstates --each distinct one, every spawn--> positions ...
//!             <--best----              <-------------average--------------
//! ```
//!
//! Most lines of play meet others, and the transposition table that joins them belongs to one layer.
//! So nothing outlives a decision, and no value depends on what was searched before.

use std::hint::select_unpredictable;

use itertools::{Itertools, izip};
use rustc_hash::FxHashMap;

use super::fate::Fate;
use super::heuristic::Heuristic;
use super::stakes::Stakes;
use super::{Expectimax, Value};
use crate::boards::{Boards, Shape};
use crate::engine::{Engine, Poller};
use crate::error::{Error, Result};
use crate::lanes::MAX_WIDTH;
use crate::memory::{collect, with_capacity, zeros};
use crate::slide::{Direction, Moved, with_lanes};

/// The worth of a move that is not searched: it is illegal or pruned, or ends the game.
const SKIPPED: f64 = f64::NEG_INFINITY;

/// A move is pruned if it falls short of the best move by this share of the way down to a loss, in
/// a position that is itself barely likely enough to be searched. In likelier ones it is wider.
const MARGIN: f64 = 0.001;
/// The same with a [`Value`], which is noisier. For the time taken, this lost the fewest points.
const VALUE_MARGIN: f64 = 0.02;

/// A layer of more cells than this is searched in parts, which bounds the memory.
const LAYER_CELLS: usize = 1 << 19;
/// The last layer has no transpositions to gain from, and its parts are quicker if they are small.
const LAST_LAYER_CELLS: usize = 1 << 14;

/// A board between a move and its spawn.
struct Afterstate<'a> {
    board: &'a [u8],
    /// The probability of the likeliest run of spawns that leads here.
    reach: f64,
    root: u32,
}

/// Where a position stands in the tree.
#[derive(Clone, Copy)]
struct Node {
    /// The probability of the likeliest run of spawns that leads here.
    reach: f64,
    /// The probability of the last of them.
    chance: f64,
    /// The afterstate that it comes from.
    parent: u32,
    root: u32,
}

/// Positions that wait to be searched to the same depth.
#[derive(Default)]
struct Layer {
    depth: usize,
    /// It is searched once it has so many cells.
    limit: usize,
    boards: Vec<u8>,
    nodes: Vec<Node>,
}

impl Layer {
    /// Adds a position, and returns its copy of the board.
    #[inline]
    fn push(&mut self, board: &[u8], node: Node) -> Result<&mut [u8]> {
        let start = self.boards.len();
        self.boards.try_reserve(board.len())?;
        self.nodes.try_reserve(1)?;
        self.boards.extend_from_slice(board);
        self.nodes.push(node);
        Ok(&mut self.boards[start..])
    }

    fn is_full(&self) -> bool {
        self.boards.len() >= self.limit && self.nodes.len() >= MAX_WIDTH
    }
}

/// The moves of some positions.
struct Moves {
    worths: Vec<[f64; 4]>,
    /// The moves that end the game. They are skipped until [`Search::score_endings`].
    endings: Vec<Ending>,
}

struct Ending {
    position: usize,
    direction: usize,
    reward: f64,
    won: bool,
}

pub(super) struct Search<'a> {
    engine: &'a Engine<'a>,
    poller: Poller<'a>,
    shape: Shape,
    settings: Expectimax,
    /// With none, a move is worth the health of its afterstate, and rewards do not count.
    value: Option<&'a dyn Value>,
    /// For each root.
    stakes: Vec<Stakes>,
}

impl<'a> Search<'a> {
    pub fn new(
        engine: &'a Engine,
        shape: Shape,
        settings: Expectimax,
        value: Option<&'a dyn Value>,
    ) -> Self {
        Self { engine, poller: Poller::new(engine), shape, settings, value, stakes: Vec::new() }
    }

    /// The worth of each move on each of `boards`, looking `depth` moves ahead.
    pub fn decide(&mut self, boards: &[u8], depth: usize) -> Result<Vec<[f64; 4]>> {
        // Such a search meets no end of the game. Doing without stakes makes it 10% faster.
        if depth == 1 && self.settings.rules.are_plain() {
            return Ok(self.rate_moves(boards, &[])?.worths);
        }
        let cells = self.shape.cells();
        let count = boards.len() / cells;
        let stakes = self.value.map_or(Stakes::OF_HEALTH, |_| Stakes::of_value(self.settings.lost));
        self.stakes = collect(count, std::iter::repeat_n(stakes, count))?;
        let root = |root| Node { reach: 1.0, chance: 1.0, parent: 0, root };
        let roots = collect(count, (0..count as u32).map(root))?;
        let mut worths = self.search_roots(boards, &roots, depth)?;

        // A root whose search outgrew its stakes gets a second one.
        let outdated = Vec::from_iter(self.stakes.iter_mut().positions(Stakes::revise));
        if !outdated.is_empty() {
            let boards = outdated.iter().flat_map(|&root| &boards[root * cells..][..cells]);
            let boards = collect(outdated.len() * cells, boards.copied())?;
            let roots = Vec::from_iter(outdated.iter().map(|&root| roots[root]));
            for (root, again) in izip!(outdated, self.search_roots(&boards, &roots, depth)?) {
                worths[root] = again;
            }
        }
        Ok(worths)
    }

    fn search_roots(
        &mut self,
        boards: &[u8],
        roots: &[Node],
        depth: usize,
    ) -> Result<Vec<[f64; 4]>> {
        let mut moves = self.rate_moves(boards, roots)?;
        for node in roots {
            self.stakes[node.root as usize].revise();
        }
        if depth > 1 {
            self.deepen(boards, roots, &mut moves.worths, depth)?;
        }
        // A win that is at hand is not put off for a later one.
        for win in moves.endings.iter().filter(|ending| ending.won) {
            let just_below = self.worth_of(win, roots).next_down();
            let others = &mut moves.worths[win.position];
            *others = others.map(|worth| worth.min(just_below));
        }
        self.score_endings(roots, &mut moves);
        let mut worths = moves.worths;
        // On a full board, a move that slides nothing spawns nothing. Where that is legal, it ranks
        // last, or else a player could put off a loss for ever.
        if self.settings.rules.spawn_on_noop {
            for worths in &mut worths {
                let worst =
                    worths.iter().copied().filter(|&worth| worth != SKIPPED).reduce(f64::min);
                let idle = worst.map_or(SKIPPED, f64::next_down);
                *worths = worths.map(|worth| worth.max(idle));
            }
        }
        Ok(worths)
    }

    /// Gives each of the positions' `moves` that is not skipped its value at `depth`.
    fn deepen(
        &mut self,
        boards: &[u8],
        nodes: &[Node],
        moves: &mut [[f64; 4]],
        depth: usize,
    ) -> Result<()> {
        let after = self.slide_all(boards)?;
        let count = moves.as_flattened().iter().filter(|&&value| value != SKIPPED).count();
        let mut transpositions = FxHashMap::default();
        transpositions.try_reserve(count)?;
        let mut distinct = with_capacity(count)?;
        let mut links = with_capacity(count)?;
        for (direction, after) in after.boards.chunks(boards.len()).enumerate() {
            for (position, board) in after.chunks(self.shape.cells()).enumerate() {
                if moves[position][direction] != SKIPPED {
                    let Node { mut reach, root, .. } = nodes[position];
                    // With a value, lines join only if they are equally likely, to a power of two.
                    let mut likelihood = 0;
                    if self.value.is_some() {
                        likelihood = reach.to_bits() >> 52 << 52;
                        reach = 1.5 * f64::from_bits(likelihood);
                    }
                    let key = (board, likelihood | u64::from(root));
                    let index = *transpositions.entry(key).or_insert_with(|| {
                        distinct.push(Afterstate { board, reach, root });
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
        let prune = self.settings.prune;
        let four = self.settings.rules.four_probability;
        let mut values = zeros(afterstates.len())?;
        let cells = self.shape.cells();
        let last_cells = self.value.map_or(LAST_LAYER_CELLS, |value| value.batch() / 4 * cells);
        let mut last = Layer { depth: 1, limit: last_cells, ..Layer::default() };
        let mut deep = Layer { depth, limit: self.engine.task(LAYER_CELLS), ..Layer::default() };
        let mut empty = with_capacity(cells)?;
        for (parent, &Afterstate { board, reach, root }) in (0..).zip(afterstates) {
            empty.clear();
            empty.extend(board.iter().positions(|&cell| cell == 0));
            let share = 1.0 / empty.len() as f64;
            let unlikely = |chance: f64| reach * share * chance < prune;
            // The commoner tile stands in for the rarer one, if that is unlikely.
            let four = if unlikely(four.min(1.0 - four)) { f64::from(four > 0.5) } else { four };
            for (tile, chance) in [(1, 1.0 - four), (2, four)].into_iter().filter(|t| t.1 > 0.0) {
                let layer = if depth == 1 || unlikely(chance) { &mut last } else { &mut deep };
                let node =
                    Node { reach: reach * share * chance, chance: share * chance, parent, root };
                for &cell in &empty {
                    layer.push(board, node)?[cell] = tile;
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

    /// Searches a layer's positions, adds their shares to their parents' values and empties it.
    fn drain(&mut self, layer: &mut Layer, values: &mut [f64]) -> Result<()> {
        if layer.nodes.is_empty() {
            return Ok(());
        }
        let mut moves = self.rate_moves(&layer.boards, &layer.nodes)?;
        if layer.depth > 1 {
            self.prune(&layer.nodes, &mut moves.worths);
            self.deepen(&layer.boards, &layer.nodes, &mut moves.worths, layer.depth)?;
        }
        self.score_endings(&layer.nodes, &mut moves);
        for (node, worths) in izip!(layer.nodes.drain(..), moves.worths) {
            let lost = self.stakes[node.root as usize].lost;
            values[node.parent as usize] += node.chance * best_worth(worths, lost);
        }
        layer.boards.clear();
        Ok(())
    }

    /// Skips the moves that look much worse than their position's best.
    fn prune(&self, nodes: &[Node], moves: &mut [[f64; 4]]) {
        let least_margin = if self.value.is_some() { VALUE_MARGIN } else { MARGIN };
        for (worths, node) in izip!(moves, nodes) {
            let lost = self.stakes[node.root as usize].lost;
            let best = best_worth(*worths, lost);
            // With pruning off the margin is infinite.
            let margin = least_margin * (node.reach / self.settings.prune).sqrt();
            let floor = best - margin * (best - lost).abs();
            *worths = worths.map(|worth| if worth < floor { SKIPPED } else { worth });
        }
    }

    /// Gives each move that ends the game its worth.
    fn score_endings(&self, nodes: &[Node], moves: &mut Moves) {
        for ending in &moves.endings {
            moves.worths[ending.position][ending.direction] = self.worth_of(ending, nodes);
        }
    }

    fn worth_of(&self, ending: &Ending, nodes: &[Node]) -> f64 {
        let stakes = &self.stakes[nodes[ending.position].root as usize];
        ending.reward + if ending.won { stakes.won } else { stakes.lost }
    }

    /// All boards moved up, then all moved right, and so on, with the rewards if they count.
    fn slide_all(&self, boards: &[u8]) -> Result<Moved> {
        let count = boards.len() / self.shape.cells();
        let mut after = Moved::zeroed(self.shape, 4 * count)?;
        with_lanes!(self.engine.backend, self.shape, self.settings.rules.merges, mut lanes => {
            let (width, area) = (lanes.width(), lanes.area());
            for (direction, out) in izip!(Direction::ALL, after.as_out().chunks(count, area)) {
                for (boards, out) in izip!(boards.chunks(width * area), out.chunks(width, area)) {
                    lanes.load(boards);
                    let moved = lanes.slide(lanes.splat(direction as u8));
                    if self.value.is_some() {
                        lanes.store_move(moved, out);
                    } else {
                        lanes.store(out.boards, 1);
                    }
                }
            }
        });
        Ok(after)
    }

    /// The moves of each position, with no look ahead. Their `nodes` lead to any stakes.
    fn rate_moves(&mut self, boards: &[u8], nodes: &[Node]) -> Result<Moves> {
        self.poller.tick(2 * boards.len())?;
        let count = boards.len() / self.shape.cells();
        let mut worths = collect(count, std::iter::repeat_n([SKIPPED; 4], count))?;
        let rules = self.settings.rules;
        let mut fates = Vec::new();
        if !rules.are_plain() {
            fates = rules.fates(self.engine.backend, Boards::new(boards, self.shape)?)?;
        }
        let mut rewards = Vec::new();
        if let Some(value) = self.value {
            let mut after = self.slide_all(boards)?;
            for (moved, &fate) in izip!(&mut after.moved, &fates) {
                *moved = fate == Fate::GoesOn;
            }
            self.by_value(value, &mut after, nodes, &mut worths)?;
            rewards = after.rewards;
        } else {
            self.by_health(boards, &mut worths);
        }

        let mut endings = Vec::new();
        for (i, &fate) in fates.iter().enumerate().filter(|&(_, &fate)| fate != Fate::GoesOn) {
            let (direction, position) = (i / count, i % count);
            worths[position][direction] = SKIPPED;
            if fate == Fate::Won {
                self.stakes[nodes[position].root as usize].meet_win();
            }
            if fate != Fate::Nothing {
                let reward = rewards.get(i).map_or(0.0, |&reward| reward as f64);
                endings.try_reserve(1)?;
                endings.push(Ending { position, direction, reward, won: fate == Fate::Won });
            }
        }
        Ok(Moves { worths, endings })
    }

    /// Rates the afterstates that are marked as moved, and uses up their boards.
    fn by_value(
        &mut self,
        value: &dyn Value,
        after: &mut Moved,
        nodes: &[Node],
        moves: &mut [[f64; 4]],
    ) -> Result<()> {
        let cells = self.shape.cells();
        let legal = collect(after.moved.len(), after.moved.iter().positions(|&moved| moved))?;
        for (to, from) in legal.iter().enumerate() {
            after.boards.copy_within(from * cells..(from + 1) * cells, to * cells);
        }
        let mut values = zeros(legal.len())?;
        let n = value.batch().max(1);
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
            let (direction, position) = ((i as u32 / count) as usize, (i as u32 % count) as usize);
            moves[position][direction] = after.rewards[i] as f64 + value;
            if let Some(node) = nodes.get(position) {
                self.stakes[node.root as usize].meet_value(value);
            }
        }
        Ok(())
    }

    fn by_health(&self, boards: &[u8], values: &mut [[f64; 4]]) {
        with_lanes!(self.engine.backend, self.shape, self.settings.rules.merges, mut lanes => {
            let mut heuristic = Heuristic::new(&lanes);
            let always = lanes.splat(self.settings.rules.spawn_on_noop.into());
            let width = lanes.width();
            let step = lanes.width() * lanes.area();
            for (boards, values) in izip!(boards.chunks(step), values.chunks_mut(width)) {
                for direction in Direction::ALL {
                    lanes.load(boards);
                    let legal = lanes.slide(lanes.splat(direction as u8)) | always;
                    let health = heuristic.health(&lanes);
                    for (lane, values) in values.iter_mut().enumerate() {
                        values[direction as usize] =
                            select_unpredictable(legal[lane] == 0, SKIPPED, health[lane].into());
                    }
                }
            }
        });
    }
}

/// The worth of a position with these moves: `lost` if it has none.
fn best_worth(moves: [f64; 4], lost: f64) -> f64 {
    let best =
        moves.into_iter().fold(SKIPPED, |best, worth| if worth > best { worth } else { best });
    if best == SKIPPED { lost } else { best }
}
