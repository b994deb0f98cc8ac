//! Settle: groups vanish, tiles fall, repeat.
//!
//! Boards stand side by side in a [`Strip`] of bit planes, and all go through each round together.

mod census;
mod flood;
mod frontier;
mod gravity;
mod grid;
mod groups;
mod links;
mod pack;
mod peel;
mod planes;
mod rules;
mod strip;

use itertools::izip;

use crate::boards::Boards;
use crate::engine::{Engine, Poller};
use crate::error::{Result, check_room, within};
use crate::memory::{collect, zeros};
pub(crate) use census::Census;
pub use rules::SettleRules;
pub(crate) use strip::Strip;
use strip::Watcher;

/// The result of [`Engine::settle`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settled {
    /// The final boards, laid out like the input.
    pub boards: Vec<u8>,
    /// For each board, the number of rounds that cleared something.
    pub chains: Vec<i64>,
    /// For each board, the number of coloured tiles removed.
    pub cleared: Vec<i64>,
}

/// Room for a [`Settled`].
pub(crate) struct SettledOut<'a> {
    pub boards: &'a mut [u8],
    pub chains: &'a mut [i64],
    pub cleared: &'a mut [i64],
}

/// One board's cascade, from [`Engine::trace`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// The board once its floating tiles have fallen.
    pub start: Vec<u8>,
    /// The rounds that cleared something.
    pub rounds: Vec<Round>,
}

/// One round of a [`Trace`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Round {
    /// For each cell, whether it vanished.
    pub vanished: Vec<bool>,
    /// The board after the fall.
    pub board: Vec<u8>,
}

/// What settling boards of one shape may cost, for a caller that must plan ahead.
#[cfg(feature = "python")]
impl crate::Shape {
    /// A settle may take a round for every few cells.
    pub(crate) fn settle_nanos(self, count: usize) -> usize {
        count.saturating_mul(self.cells() * (1 + self.cells() / 64))
    }

    /// The working space: up to 19 planes of a bit a cell, and a little for packing.
    pub(crate) fn settle_bytes(self) -> usize {
        3 * self.cells()
    }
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
        let mut after = zeros(boards.cells().len())?;
        let mut chains = zeros(boards.count())?;
        let mut cleared = zeros(boards.count())?;
        let out = SettledOut { boards: &mut after, chains: &mut chains, cleared: &mut cleared };
        self.settle_into(boards, rules, out)?;
        Ok(Settled { boards: after, chains, cleared })
    }

    pub(crate) fn settle_into(
        &self,
        boards: Boards,
        rules: SettleRules,
        out: SettledOut,
    ) -> Result<()> {
        let shape = boards.shape();
        let rules = rules.check(shape.rows())?;
        let n = self.task(Strip::capacity(self.backend, shape, boards.count()));
        let tasks = izip!(
            boards.chunks(n),
            out.boards.chunks_mut(n * shape.cells()),
            out.chains.chunks_mut(n),
            out.cleared.chunks_mut(n),
        );
        self.run(
            boards.cells().len(),
            tasks,
            || Ok((Strip::new(self.backend, shape, rules, n)?, Poller::new(self))),
            |(strip, poller), _, (before, after, chains, cleared)| {
                after.copy_from_slice(before);
                strip.begin(before, true, poller)?;
                strip.finish(after, chains, poller, &mut |_, _| Ok(()))?;
                strip.cleared(cleared);
                Ok(())
            },
        )
    }

    /// Writes each board with its floating tiles fallen, and nothing cleared.
    ///
    /// # Errors
    /// If memory is short.
    pub fn fall(&self, boards: Boards, after: &mut [u8]) -> Result<()> {
        check_room(after, boards.cells().len())?;
        let shape = boards.shape();
        let no_group_vanishes = SettleRules::new(usize::MAX);
        let n = self.task(Strip::capacity(self.backend, shape, boards.count()));
        self.run(
            boards.cells().len() / 2,
            boards.chunks(n).zip(after.chunks_mut(n * shape.cells())),
            || Ok((Strip::new(self.backend, shape, no_group_vanishes, n)?, Poller::new(self))),
            |(strip, poller), _, (before, after)| {
                after.copy_from_slice(before);
                strip.begin(before, false, poller)?;
                strip.finish(after, &mut [], poller, &mut |_, _| Ok(()))
            },
        )
    }

    /// Settles one board and records every round.
    ///
    /// # Errors
    /// As [`Engine::settle`], and if there is not exactly one board or the rounds hold more than
    /// 2^28 cells in all.
    pub fn trace(&self, board: Boards, rules: SettleRules) -> Result<Trace> {
        self.watch(board, rules, &mut |_, _| Ok(()))
    }

    /// Like `trace`, with a further watcher of each round.
    pub(crate) fn watch(
        &self,
        board: Boards,
        rules: SettleRules,
        watcher: &mut Watcher,
    ) -> Result<Trace> {
        within("the number of boards", board.count(), 1..=1)?;
        let shape = board.shape();
        let cells = board.cells().len();
        let mut strip = Strip::new(self.backend, shape, rules.check(shape.rows())?, 1)?;
        let poller = &mut Poller::new(self);
        let mut end = collect(cells, board.cells().iter().copied())?;
        let (mut boards, mut vanished) = (Vec::new(), Vec::new());
        strip.begin(&end, false, poller)?;
        strip.finish(&mut end, &mut [0], poller, &mut |strip, poller| {
            within("the number of traced cells", (boards.len() + 1) * cells, 0..=MAX_TRACED_CELLS)?;
            let (tiles, marks) = strip.snapshot(poller)?;
            boards.push(tiles);
            vanished.push(marks);
            watcher(strip, poller)
        })?;
        boards.push(end);
        let start = boards.remove(0);
        let rounds = izip!(vanished, boards).map(|(vanished, board)| Round { vanished, board });
        Ok(Trace { start, rounds: rounds.collect() })
    }
}
