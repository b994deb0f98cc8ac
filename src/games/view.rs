//! What a player sees.

use super::game::Layout;

/// What can be seen of some games.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(crate) layout: &'a Layout,
    pub(crate) extras: &'a [u8],
    /// Observations are for this seat of each game alone, and with none for every slot.
    pub(crate) seat: Option<usize>,
    /// The boards, back to back.
    pub boards: &'a [u8],
    /// The score of each episode so far.
    pub scores: &'a [i64],
}

impl<'a> View<'a> {
    /// What a player sees beside a board: for Puyo, three pairs, axis first.
    pub fn preview(&self, slot: usize) -> &'a [u8] {
        let (seat, len) = (slot % self.layout.seats, self.layout.preview());
        &self.extra(slot)[seat * len..][..len]
    }

    /// The same games, observed from one seat alone. The fuzzer needs this too.
    #[doc(hidden)]
    pub fn seen_from(self, seat: usize) -> Self {
        Self { seat: Some(seat), ..self }
    }

    /// The extra bytes of the game that a slot is in.
    pub(super) fn extra(&self, slot: usize) -> &'a [u8] {
        let &Layout { seats, extra, .. } = self.layout;
        &self.extras[(slot - slot % seats) * extra..][..seats * extra]
    }
}
