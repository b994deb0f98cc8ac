//! The settings of Puyo, and their limits.

use std::ops::RangeInclusive;

use crate::boards::Shape;
use crate::error::{Result, all_within, within};
use crate::settle::SettleRules;

/// The colours of a pair's axis and of its child.
pub type Pair = [u8; 2];

/// The number of actions on a field of so many columns.
#[inline(always)]
pub(super) const fn action_count(columns: usize) -> usize {
    4 * columns - 2
}

/// The column at which pairs enter a field of so many columns.
#[inline(always)]
pub(super) const fn entry_column(columns: usize) -> usize {
    (columns - 1) / 2
}

/// The settings of Puyo.
///
/// A field's top row is hidden. Its cells are 0 for empty, the colours from 1 up, and
/// [`garbage`](Self::garbage). With `c` columns, the actions are `c` with the child above the axis,
/// `c` with it below, `c - 1` with it to the right and `c - 1` with it to the left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Puyo {
    /// The number of rows, the hidden one included: from 3 to 1024.
    pub rows: usize,
    /// The number of columns, from 2 to 32.
    pub columns: usize,
    /// The number of colours dealt, from 2 to 9.
    pub colours: u8,
    /// The size of the smallest group that vanishes.
    pub k: usize,
    /// The reward is the length of the chain, in place of its score.
    pub reward_chains: bool,
}

impl Puyo {
    pub(crate) const ROWS: RangeInclusive<usize> = 3..=1024;
    pub(crate) const COLUMNS: RangeInclusive<usize> = 2..=32;
    pub(crate) const COLOURS: RangeInclusive<usize> = 2..=9;

    /// The standard game.
    pub const TSU: Self = Self { rows: 13, columns: 6, colours: 4, k: 4, reward_chains: false };

    /// The cell value of garbage: 6, or with more than five colours the one after the last.
    pub fn garbage(&self) -> u8 {
        self.colours.max(5).saturating_add(1)
    }

    /// The number of actions, if the number of columns is in range.
    pub const fn actions(&self) -> usize {
        action_count(self.columns)
    }

    /// The column at which pairs enter. The game is lost once it is full.
    pub const fn entry_column(&self) -> usize {
        entry_column(self.columns)
    }

    /// Checks the settings.
    pub(crate) fn shape(&self) -> Result<Shape> {
        within("colours", self.colours.into(), Self::COLOURS)?;
        within("k", self.k, 1..=usize::MAX)?;
        let rows = within("the number of rows", self.rows, Self::ROWS)?;
        Shape::new(rows, within("the number of columns", self.columns, Self::COLUMNS)?)
    }

    /// The shape of a field, once the settings have been checked.
    pub(super) fn known_shape(&self) -> Shape {
        Shape::known(self.rows, self.columns)
    }

    pub(crate) fn check_pairs(&self, pairs: &[Pair]) -> Result<()> {
        all_within("pairs", pairs.as_flattened(), 1..=self.garbage() - 1)
    }

    pub(crate) fn settle_rules(&self) -> SettleRules {
        SettleRules { k: self.k, garbage: Some(self.garbage()), hidden_rows: 1 }
    }
}

/// Like `dispatch!`, and binds `$bound` to `$shape`. If that is the standard one it is a constant,
/// so that loops over cells unroll.
macro_rules! with_shape {
    ($backend:expr, $shape:expr, $simd:ident, $bound:ident => $body:expr) => {
        $crate::backend::dispatch!($backend, $simd => match $shape {
            $crate::Shape::PUYO => {
                let $bound = $crate::Shape::PUYO;
                $body
            }
            $bound => $body,
        })
    };
}

pub(crate) use with_shape;
