//! What a player sees.

use super::game::Layout;

/// What can be seen of some games.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(crate) layout: &'a Layout,
    pub(crate) extras: &'a [u8],
    /// The boards, back to back.
    pub boards: &'a [u8],
    /// The score of each episode so far.
    pub scores: &'a [i64],
}

impl<'a> View<'a> {
    /// What a player sees beside a board: for Puyo, three pairs, axis first.
    pub fn preview(&self, slot: usize) -> &'a [u8] {
        &self.extras[slot * self.layout.extra..][..self.layout.preview()]
    }
}
