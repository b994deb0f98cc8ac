//! Settle: groups vanish, tiles fall, repeat.
//!
//! Boards stand side by side in a [`Strip`] of bit planes, and all go through each round together.

mod census;
mod flood;
mod gravity;
mod grid;
mod groups;
mod pack;
mod peel;
mod planes;
mod strip;

use itertools::izip;

use crate::boards::Boards;
use crate::engine::Engine;
use crate::error::{Error, Result, collect, within, zeros};
pub(crate) use census::Census;
pub(crate) use strip::Strip;

/// What vanishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SettleRules {
    /// The size of the smallest group that vanishes, from 1 up.
    pub k: usize,
    /// A colour that never forms a group, and vanishes beside a cell that does.
    pub garbage: Option<u8>,
    /// The number of top rows that fall, but neither connect nor vanish.
    pub hidden_rows: usize,
}

impl SettleRules {
    /// Groups of `k` or more vanish, with no garbage and no hidden rows.
    pub const fn new(k: usize) -> Self {
        Self { k, garbage: None, hidden_rows: 0 }
    }

    fn check(self, rows: usize) -> Result<Self> {
        if self.k == 0 {
            return Err(Error::invalid("k", 0, "at least 1"));
        }
        within("garbage", self.garbage.unwrap_or(1), 1..=255)?;
        within("hidden_rows", self.hidden_rows, 0..=rows)?;
        Ok(self)
    }
}

/// The result of [`Engine::settle`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settled {
    /// The final boards, laid out like the input.
    pub boards: Vec<u8>,
    /// For each board, the number of rounds that cleared something.
    pub chains: Vec<i64>,
    /// For each board, the number of coloured tiles removed.
    pub cleared: Vec<i64>,
}

/// One board's cascade, from [`Engine::trace`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trace {
    /// The board once its floating tiles have fallen.
    pub start: Vec<u8>,
    /// The rounds that cleared something.
    pub rounds: Vec<Round>,
}

/// One round of a [`Trace`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Round {
    /// For each cell, whether it vanished.
    pub vanished: Vec<bool>,
    /// The board after the fall.
    pub board: Vec<u8>,
}

/// A trace stores whole boards, so its size is bounded.
const MAX_TRACED_CELLS: usize = 1 << 28;

impl Engine<'_> {
    /// Lets floating tiles fall, then clears groups and drops the rest until no group is left.
    ///
    /// A group is cells of one colour joined horizontally or vertically. All groups of `k` or more
    /// cells vanish at the same moment.
    ///
    /// # Errors
    /// If `k` or the garbage colour is 0, or more rows are hidden than the boards have.
    pub fn settle(&self, boards: Boards, rules: SettleRules) -> Result<Settled> {
        let mut out = Settled {
            boards: zeros(boards.cells().len())?,
            chains: zeros(boards.count())?,
            cleared: zeros(boards.count())?,
        };
        self.settle_into(boards, rules, &mut out.boards, &mut out.chains, &mut out.cleared)?;
        Ok(out)
    }

    pub(crate) fn settle_into(
        &self,
        boards: Boards,
        rules: SettleRules,
        after: &mut [u8],
        chains: &mut [i64],
        cleared: &mut [i64],
    ) -> Result<()> {
        let shape = boards.shape();
        let rules = rules.check(shape.rows())?;
        let n = Strip::capacity(self.backend, shape, boards.count());
        let tasks = izip!(
            boards.chunks(n),
            after.chunks_mut(n * shape.cells()),
            chains.chunks_mut(n),
            cleared.chunks_mut(n),
        );
        let strip = || Strip::new(self, shape, rules, n);
        self.run(
            boards.cells().len(),
            tasks,
            strip,
            |strip, _, (before, after, chains, cleared)| {
                after.copy_from_slice(before);
                strip.begin(before, true)?;
                strip.finish(after, chains, &mut |_| Ok(()))?;
                strip.cleared(cleared);
                Ok(())
            },
        )
    }

    /// Settles one board and records every round.
    ///
    /// # Errors
    /// As [`Engine::settle`], and if there is not exactly one board or the rounds hold more than
    /// 2^28 cells in all.
    pub fn trace(&self, board: Boards, rules: SettleRules) -> Result<Trace> {
        self.watch(board, rules, &mut |_| Ok(()))
    }

    /// Like `trace`, with a further watcher of each round.
    pub(crate) fn watch(
        &self,
        board: Boards,
        rules: SettleRules,
        watcher: &mut dyn FnMut(&mut Strip) -> Result<()>,
    ) -> Result<Trace> {
        within("the number of boards", board.count(), 1..=1)?;
        let (shape, cells) = (board.shape(), board.cells().len());
        let mut strip = Strip::new(self, shape, rules.check(shape.rows())?, 1)?;
        let mut end = collect(cells, board.cells().iter().copied())?;
        let (mut boards, mut vanished) = (Vec::new(), Vec::new());
        strip.begin(&end, false)?;
        strip.finish(&mut end, &mut [0], &mut |strip| {
            within("the number of traced cells", (boards.len() + 1) * cells, 0..=MAX_TRACED_CELLS)?;
            let (tiles, marks) = strip.snapshot()?;
            boards.push(tiles);
            vanished.push(marks);
            watcher(strip)
        })?;
        boards.push(end);
        let start = boards.remove(0);
        let rounds = izip!(vanished, boards).map(|(vanished, board)| Round { vanished, board });
        Ok(Trace { start, rounds: rounds.collect() })
    }
}
