//! The settings of settle.

use crate::error::{Error, Result, within};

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

    pub(super) fn check(self, rows: usize) -> Result<Self> {
        if self.k == 0 {
            return Err(Error::invalid("k", 0, "at least 1"));
        }
        within("garbage", self.garbage.unwrap_or(1), 1..=255)?;
        within("hidden_rows", self.hidden_rows, 0..=rows)?;
        Ok(self)
    }
}
