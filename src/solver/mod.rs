//! Perfect play of 2048 on small boards, by retrograde analysis.
//!
//! A move keeps the sum of the tiles, and a spawn raises it by 2 or 4. So positions fall into layers
//! by that sum, and a layer leads only to the next two. One pass finds the layers `forward`, and one
//! values them `backward`. Each works on a layer at a time, which fits in a cache.
//!
//! On 4x4 the same passes make `endgames`, with some cells locked and only the `likely` positions.

mod backward;
mod endgames;
mod forward;
mod graph;
mod key;
mod layers;
mod likely;

use std::borrow::Cow;

use itertools::{Itertools, izip};

use self::backward::Payoff;
pub use self::endgames::{Endgames, Stage, StageTable};
use self::graph::Graph;
use self::key::{Key, cell, pack, tile_sum};
use crate::boards::{Boards, Shape};
use crate::engine::Engine;
use crate::error::{Error, Result, within};
use crate::players::Choice;

/// The rough cost of one position, in each step of a pass.
const NANOS_PER_KEY: usize = 20;

/// Hears what share of the work is done. An error ends the work.
pub type Progress<'a> = &'a dyn Fn(f64) -> Result<()>;

/// What perfect play makes the most of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Objective {
    /// The mean score.
    Score,
    /// The chance to have a tile of this exponent, or a larger one.
    Tile(u8),
}

impl Payoff for Objective {
    fn of_ending(self, state: Key) -> f64 {
        match self {
            Self::Score => 0.0,
            Self::Tile(goal) => f64::from((0..16).any(|index| cell(state, index) >= goal)),
        }
    }

    fn of_reward(self, reward: u32) -> f64 {
        if self == Self::Score { reward.into() } else { 0.0 }
    }

    fn of_left_out(self, _: Key, _: f64) -> f64 {
        unreachable!("a small game is explored whole")
    }
}

/// A game of classic 2048 that is small enough to solve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Problem {
    /// From 2 to [`MAX_CELLS`](Self::MAX_CELLS) cells.
    pub shape: Shape,
    /// The chance that a new tile is a 4.
    pub four_probability: f64,
    /// What to play for.
    pub objective: Objective,
}

impl Problem {
    /// Nine cells make 49 million states. Each further cell multiplies that by ten or more.
    pub const MAX_CELLS: usize = 9;

    pub(crate) fn check(&self) -> Result<()> {
        within("rows * columns", self.shape.cells(), 2..=Self::MAX_CELLS)?;
        within("four_probability", self.four_probability, 0.0..=1.0).map(drop)
    }

    /// The most memory that solving takes, as measured.
    #[cfg(feature = "python")]
    pub(crate) fn bytes(&self) -> usize {
        if self.shape.cells() == Self::MAX_CELLS { 700 << 20 } else { 100 << 20 }
    }

    fn graph(&self, engine: &Engine) -> Result<Graph> {
        self.check()?;
        Ok(Graph::new(engine.backend, self.shape, self.four_probability))
    }

    /// Values every position that a game can reach.
    ///
    /// # Errors
    /// If a setting is out of range, memory is short, or `progress` fails.
    pub fn solve(self, engine: &Engine, progress: Progress) -> Result<Solved> {
        let graph = self.graph(engine)?;
        let positions = forward::explore(engine, &graph, &|share| progress(share / 2.0))?;
        let states = positions.states.keys.len();
        let second_half = |share| progress(0.5 + share / 2.0);
        let table = backward::evaluate(engine, &graph, self.objective, positions, &second_half)?;
        let (keys, values) = (table.afterstates.keys.into(), table.values.into());
        let solution = Solution { problem: self, keys, values };
        Ok(Solved { expected: table.expected, states, solution })
    }
}

/// The result of [`Problem::solve`].
pub struct Solved {
    /// What a new game is worth.
    pub expected: f64,
    /// The positions that a game can reach, up to symmetry, lost ones included.
    pub states: usize,
    /// How to play.
    pub solution: Solution<'static>,
}

/// The value of every afterstate under perfect play.
pub struct Solution<'a> {
    /// What was solved.
    pub problem: Problem,
    /// Each afterstate's least image, with four bits a cell and the first cell lowest. They are in
    /// order of the sum of their tiles, and then of their keys.
    pub keys: Cow<'a, [u64]>,
    /// The value of each.
    pub values: Cow<'a, [f32]>,
}

impl Solution<'_> {
    pub(crate) const NANOS_PER_CHOICE: usize = 1000;

    /// The best move on each board, and what each move is worth.
    ///
    /// # Errors
    /// If a board has another shape, or no game reaches it.
    pub fn choose(&self, engine: &Engine, boards: Boards) -> Result<Choice<4>> {
        let graph = self.problem.graph(engine)?;
        if boards.shape() != self.problem.shape {
            let size = |shape: Shape| format!("{}x{}", shape.rows(), shape.columns());
            return Err(Error::invalid("a board", size(boards.shape()), size(self.problem.shape)));
        }
        let mut choice = Choice::zeroed(boards.count())?;
        let size = engine.task(Graph::CHUNK);
        let tasks = izip!(boards.chunks(size), choice.values.chunks_mut(size));
        engine.each(boards.count() * Self::NANOS_PER_CHOICE, tasks, |task, (cells, values)| {
            self.value_moves(&graph, cells, values).map_err(|error| error.at(task * size))
        })?;
        for (action, values) in izip!(&mut choice.actions, &choice.values) {
            *action = crate::players::best(values);
        }
        Ok(choice)
    }

    fn value_moves(&self, graph: &Graph, cells: &[u8], values: &mut [[f64; 4]]) -> Result<()> {
        let unreached =
            |index| Error::invalid("board", "out of reach", "one that a game can reach").at(index);
        let state = |(index, board)| {
            pack(board).filter(|&key| self.reaches(graph, key)).ok_or_else(|| unreached(index))
        };
        let states: Vec<Key> = cells.chunks(graph.cells).enumerate().map(state).try_collect()?;
        let moves = graph.moves(&states);
        values.fill([f64::NEG_INFINITY; 4]);
        for (afterstate, edge) in izip!(moves.afterstates, moves.edges) {
            let index = usize::from(edge.state);
            let value = self.value(afterstate).ok_or_else(|| unreached(index))?;
            let reward = self.problem.objective.of_reward(edge.reward);
            values[index][usize::from(edge.direction)] = reward + value;
        }
        Ok(())
    }

    fn reaches(&self, graph: &Graph, state: Key) -> bool {
        let is_known = |afterstate| afterstate != 0 && self.value(afterstate).is_some();
        graph.unspawned(state).into_iter().any(is_known)
    }

    fn value(&self, afterstate: Key) -> Option<f64> {
        let order = |&key: &Key| (tile_sum(key), key);
        let index = self.keys.binary_search_by_key(&order(&afterstate), order).ok()?;
        self.values.get(index).map(|&value| value.into())
    }
}
