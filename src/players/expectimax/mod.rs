//! A 2048 player: the best move, averaged over the spawns that may follow, some moves deep.

mod downgrade;
mod fate;
mod heuristic;
mod search;
mod stakes;

use std::borrow::Cow;

use itertools::izip;

use super::{Choice, best};
use crate::boards::{Boards, Shape};
use crate::engine::Engine;
use crate::error::{Error, Result, all_at_most, within};
use crate::slide::{MAX_EXPONENT, Rules2048, check};
use downgrade::downgrade;
use search::Search;

/// What an afterstate is worth to [`Engine::expectimax`], such as the score that is yet to come.
pub trait Value: Sync {
    /// Writes a finite value for each of `boards`, which are exponents.
    ///
    /// # Errors
    /// Any error ends the search, which returns it.
    fn rate(&self, engine: &Engine, boards: Boards, values: &mut [f64]) -> Result<()>;

    /// About how many boards to [`rate`](Self::rate) at a time.
    fn batch(&self) -> usize {
        4096
    }
}

/// The settings of [`Engine::expectimax`].
///
/// ```
/// use tilefall::Expectimax;
///
/// let exhaustive = Expectimax { depth: Some(3), prune: 0.0, ..Expectimax::default() };
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Expectimax {
    /// The most moves to look ahead, from 1 to 12.
    ///
    /// The default, `None`, picks for each board by how crowded it is: from 3 to 10 on a 4x4
    /// board, down to 1 on a very large one.
    pub depth: Option<usize>,
    /// How unlikely a run of spawns must be to be cut short. Lower is slower and stronger.
    ///
    /// Such a run ends after one more move, and with only the commoner tile. The nearer a line
    /// comes to that, the fewer of its poor-looking moves are tried. 0 turns all this off.
    pub prune: f64,
    /// What a lost board is worth under a [`Value`].
    ///
    /// The default, `None`, is 0 if the search meets no negative value, and else below them all.
    pub lost: Option<f64>,
    /// Searches a board that has a tile of 8192 or more as an earlier one, which a network knows
    /// better: while a tile of 1024 or more is missing, those above it are halved.
    pub downgrade: bool,
    /// The game that is being played.
    pub rules: Rules2048,
}

impl Default for Expectimax {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Expectimax {
    pub(crate) const DEFAULT: Self =
        Self { depth: None, prune: 0.003, lost: None, downgrade: false, rules: Rules2048::CLASSIC };
    pub(crate) const MAX_DEPTH: usize = 12;

    /// The default depth with a [`Value`], which is the same for all boards of so many cells.
    pub(crate) fn value_depth(cells: usize) -> usize {
        depth_for_room(cells).min(VALUE_DEPTH)
    }

    fn check(self, has_value: bool) -> Result<()> {
        within("depth", self.depth.unwrap_or(1), 1..=Self::MAX_DEPTH)?;
        within("prune", self.prune, 0.0..=1.0)?;
        self.rules.check()?;
        match self.lost {
            Some(lost) if !lost.is_finite() => Err(Error::invalid("lost", lost, "finite")),
            Some(lost) if !has_value => Err(Error::invalid("lost", lost, "given with a value")),
            // Halved tiles would win at another moment than the real ones.
            _ if self.downgrade && self.rules.win_tile.is_some() => {
                Err(Error::invalid("downgrade", "on", "off in a game with a win_tile"))
            }
            _ => Ok(()),
        }
    }

    /// A rough cost of the search. Some positions take a hundred times more than others.
    pub(crate) fn nanos(self, shape: Shape, count: usize) -> usize {
        [shape.cells(), count, 20].into_iter().fold(self.growth(shape), usize::saturating_mul)
    }

    /// Roughly how many positions a search ends in.
    fn growth(self, shape: Shape) -> usize {
        shape.cells().saturating_pow(self.depth.map_or(3, |depth| depth.saturating_sub(1) as u32))
    }
}

/// With a [`Value`], no default depth is greater.
const VALUE_DEPTH: usize = 3;

/// Games are lost where different tiles, which cannot merge, leave few cells to work in. That is
/// also where a deep search is affordable.
fn default_depth(board: &[u8]) -> usize {
    let kinds = board.iter().fold(0u64, |kinds, &tile| kinds | 1 << tile) >> 1;
    depth_for_room(board.len() - kinds.count_ones() as usize)
}

fn depth_for_room(cells: usize) -> usize {
    match cells {
        0..=7 => 10,
        8 => 7,
        9 => 5,
        10..=11 => 4,
        12..=35 => 3,
        36..=255 => 2,
        _ => 1,
    }
}

impl Engine<'_> {
    /// Chooses a 2048 move for each board. Actions are numbered as [`Direction`](crate::Direction).
    ///
    /// With no `value`, a legal move is worth the expected health of the board where the search
    /// ends: 0 if every line is lost by then, and 1 for a win. That ranks the moves of one
    /// position, and does not predict the score.
    ///
    /// With one, a move is worth its reward and the value of its afterstate. Above depth 1, that is
    /// the average over spawns of the best move's worth. A won board is worth the highest value
    /// that the search meets. The default depth is then 3, and less on a very large board.
    ///
    /// ```
    /// use tilefall::{Boards, Direction, Engine, Expectimax, Shape};
    ///
    /// // 32 16 8
    /// //  .  2 8
    /// let board = Boards::new(&[5, 4, 3, 0, 1, 3], Shape::new(2, 3)?)?;
    /// let choice = Engine::default().expectimax(board, Expectimax::default(), None)?;
    /// assert_eq!(choice.actions, [Direction::Up as u8]);
    ///
    /// let [_, right, _, left] = choice.values[0];
    /// assert_eq!((right, left), (f64::NEG_INFINITY, 0.0)); // Illegal, and fatal.
    /// # Ok::<(), tilefall::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Engine::slide`], if a setting is out of range, and if `value` fails or is not finite.
    pub fn expectimax(
        &self,
        boards: Boards,
        settings: Expectimax,
        value: Option<&dyn Value>,
    ) -> Result<Choice<4>> {
        let shape = check(boards.shape())?;
        settings.check(value.is_some())?;
        all_at_most("boards", boards.cells(), MAX_EXPONENT)?;
        // A value is best asked for many boards at once, so roots share a search, and its depth.
        let shared = value.map(|_| Expectimax::value_depth(shape.cells()));
        let settings = Expectimax { depth: settings.depth.or(shared), ..settings };
        let roots = value.map_or(1, |value| value.batch() / 4 / settings.growth(shape));
        let n = self.task(roots.max(1));
        let Choice { mut actions, mut values } = Choice::zeroed(boards.count())?;
        self.run(
            settings.nanos(shape, boards.count()),
            izip!(boards.chunks(n), actions.chunks_mut(n), values.chunks_mut(n)),
            || Ok(Search::new(self, shape, settings, value)),
            |search, _, (boards, actions, values)| {
                let depth = settings.depth.unwrap_or_else(|| default_depth(boards));
                let mut boards = Cow::Borrowed(boards);
                if settings.downgrade {
                    boards.to_mut().chunks_mut(shape.cells()).for_each(downgrade);
                }
                values.copy_from_slice(&search.decide(&boards, depth)?);
                for (action, values) in izip!(actions, values) {
                    *action = best(values);
                }
                Ok(())
            },
        )?;
        Ok(Choice { actions, values })
    }
}
