//! One stage of a game, and how its table is made.

use std::borrow::Cow;

use itertools::izip;
use rustc_hash::FxHashMap;

use super::tidiness::FOR_TABLES;
use super::{Board, SHAPE};
use crate::engine::Engine;
use crate::error::{Result, within};
use crate::slide::Rules2048;
use crate::solver::Progress;
use crate::solver::backward::{self, Payoff};
use crate::solver::graph::Graph;
use crate::solver::key::{Key, LOCKED, cell, lone_tile, tile_sum};
use crate::solver::likely::{self, Guide, Survey};

/// The exponent of the smallest tile that is locked.
pub(super) const LARGE: u8 = 10;
/// A table goes on for so many layers after the one in which its goal could first be made.
const SPARE_LAYERS: usize = 48;
/// What a goal loses for each of those that it took. The next stage is safer with few small tiles.
const HASTE: f64 = 0.002;
/// While a table is made, a position that it lacks is worth only this share of its tidiness.
const CAUTION: f64 = 0.8;
/// The [`Survey::doubt`] of a stage's first table. That of each later one is half of the last.
const DOUBT: f32 = 1.0;

/// The largest tiles stand in order along the top row, and the next is to be made beside them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stage {
    /// How many cells they take, from 1 to 3. Their values do not matter.
    pub locks: usize,
    /// The exponent of the tile to make, from 2 to 12.
    pub goal: u8,
}

/// What the likeliest afterstates of a [`Stage`] are worth.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StageTable<'a> {
    /// Four bits a cell, the first cell lowest, and 15 for a locked one. They are in order of the
    /// sum of their other tiles, and then of their keys.
    pub keys: Cow<'a, [u64]>,
    /// Each one's chance to finish the stage, as a share of the best chance in its layer.
    pub values: Cow<'a, [f32]>,
    /// Layer `n`, with a sum of `2 * n`, lies from `starts[n]` up to `starts[n + 1]`.
    pub starts: Cow<'a, [u64]>,
}

impl Stage {
    /// Those that the tables cover. The longest is first, since making it takes the most memory.
    pub const ALL: [Self; 5] = [
        Self { locks: 3, goal: 12 },
        Self { locks: 3, goal: 11 },
        Self { locks: 3, goal: LARGE },
        Self { locks: 2, goal: LARGE },
        Self { locks: 1, goal: LARGE },
    ];

    /// The stage of a board that has its large tiles in order. With three, it doubles the third.
    pub(super) fn of(board: &Board) -> Option<Self> {
        let locks = board[..3].iter().take_while(|&&tile| tile >= LARGE).count();
        let goal = if locks == 3 { board[2].min(12) } else { LARGE };
        let in_order = board[..locks].is_sorted_by(|left, right| left > right);
        (locks > 0 && in_order).then_some(Self { locks, goal })
    }

    /// The number of the last layer.
    pub(super) fn last(self) -> usize {
        (1 << (self.goal - 1)) + SPARE_LAYERS
    }

    pub(super) fn key(self, board: Key) -> Key {
        (0..self.locks).fold(board, |key, index| key | lone_tile(index, LOCKED))
    }

    pub(super) fn layer(self, key: Key) -> usize {
        tile_sum(key >> (4 * self.locks)) as usize / 2
    }

    /// Whether the goal stands in the next cell, or else below the third, where it can merge.
    pub(super) fn is_finished(self, key: Key) -> bool {
        cell(key, self.locks) >= self.goal || (self.locks == 3 && cell(key, 6) >= self.goal)
    }

    /// Makes a table of each width in turn. Each shows the next which positions matter.
    ///
    /// # Errors
    /// If a setting is out of range, memory is short, or `progress` fails.
    pub fn solve(
        self,
        engine: &Engine,
        widths: &[usize],
        progress: Progress,
    ) -> Result<StageTable<'static>> {
        within("locks", self.locks, 1..=3)?;
        within("goal", self.goal, 2..=12)?;
        let graph = Graph::new(engine.backend, SHAPE, Rules2048::CLASSIC.four_probability);
        let graph = graph.with_locks(self.locks);
        let work: usize = widths.iter().sum();
        let mut done = 0;
        let mut table = StageTable::default();
        let mut doubt = DOUBT;
        for &width in widths {
            let pass = |share: f64| progress((done as f64 + share * width as f64) / work as f64);
            let guide_to = move |number| Earlier { stage: self, known: table.entries(number) };
            let first_half = |share| pass(share / 2.0);
            let survey = Survey { last: self.last(), width, doubt };
            let positions = likely::explore(engine, &graph, survey, guide_to, &first_half)?;
            let second_half = |share| pass(0.5 + share / 2.0);
            table = backward::evaluate(engine, &graph, self, positions, &second_half)?.into();
            done += width;
            doubt /= 2.0;
        }
        Ok(table)
    }
}

impl Payoff for Stage {
    fn of_left_out(self, afterstate: Key, best: f64) -> f64 {
        if self.is_finished(afterstate) {
            let spare_layers = self.layer(afterstate) - (1 << (self.goal - 1));
            1.0 - HASTE * spare_layers as f64
        } else {
            CAUTION * best * f64::from(FOR_TABLES.of(afterstate))
        }
    }
}

/// One layer of the table before.
struct Earlier {
    stage: Stage,
    known: FxHashMap<Key, f32>,
}

impl Guide for Earlier {
    fn worth(&self, afterstate: Key) -> f32 {
        if self.is_final(afterstate) {
            return 1.0;
        }
        // The root gives what is unknown the benefit of the doubt, so that it gets explored.
        self.known.get(&afterstate).copied().unwrap_or_else(|| FOR_TABLES.of(afterstate).sqrt())
    }

    fn is_final(&self, afterstate: Key) -> bool {
        self.stage.is_finished(afterstate)
    }
}

impl From<backward::Table> for StageTable<'static> {
    fn from(backward::Table { afterstates, mut values, .. }: backward::Table) -> Self {
        let mut starts = vec![0];
        for number in 0..afterstates.count() {
            let range = afterstates.range(number);
            starts.push(range.end as u64);
            let layer = &mut values[range];
            let best = layer.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
            layer.iter_mut().for_each(|value| *value /= best);
        }
        Self { keys: afterstates.keys.into(), values: values.into(), starts: starts.into() }
    }
}

impl StageTable<'_> {
    /// The keys and the values of a layer, if the table has it.
    fn layer(&self, number: usize) -> Option<(&[Key], &[f32])> {
        let range = *self.starts.get(number)? as usize..*self.starts.get(number + 1)? as usize;
        Some((self.keys.get(range.clone())?, self.values.get(range)?))
    }

    fn entries(&self, number: usize) -> FxHashMap<Key, f32> {
        let (keys, values) = self.layer(number).unwrap_or_default();
        izip!(keys, values).map(|(&key, &value)| (key, value)).collect()
    }

    pub(super) fn value(&self, stage: Stage, key: Key) -> Option<f32> {
        let (keys, values) = self.layer(stage.layer(key))?;
        keys.binary_search(&key).ok().map(|index| values[index])
    }
}
