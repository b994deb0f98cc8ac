//! What the rules make of each move.

use fearless_simd::prelude::*;
use itertools::izip;

use crate::backend::Backend;
use crate::boards::Boards;
use crate::error::Result;
use crate::memory::with_capacity;
use crate::slide::{Direction, Rules2048, with_lanes};

/// What becomes of the game after a move.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    /// The move is illegal, or would neither slide nor spawn.
    Nothing,
    GoesOn,
    Won,
    /// Its spawn fills the board.
    Lost,
}

impl Rules2048 {
    /// The fate of every board if moved up, then of every board if moved right, and so on.
    pub(super) fn fates(self, backend: Backend, boards: Boards) -> Result<Vec<Fate>> {
        let winning_exponent = self.win_exponent();
        let mut fates = with_capacity(4 * boards.count())?;
        with_lanes!(backend, boards.shape(), self.merges, mut lanes => {
            let (zero, one) = (lanes.splat(0), lanes.splat(1));
            for direction in Direction::ALL {
                for boards in boards.chunks(lanes.width()) {
                    lanes.load(boards);
                    let has_room = lanes.has_room();
                    let mut legal = zero;
                    if self.spawn_on_noop {
                        let [up, right, down, left] = lanes.legal();
                        legal = (up | right | down | left) & has_room;
                    }
                    legal |= lanes.slide(lanes.splat(direction as u8));
                    if self.lose_when_full {
                        legal &= has_room;
                    }
                    let mut empty_cells = zero;
                    for &cell in lanes.board() {
                        empty_cells = (empty_cells + cell.simd_eq(zero).select(one, zero)).min(2);
                    }
                    let made = lanes.largest_made();
                    let each = izip!(legal.as_slice(), made.as_slice(), empty_cells.as_slice());
                    for (&legal, &made, &empty_cells) in each.take(boards.len() / lanes.area()) {
                        fates.push(if legal == 0 {
                            Fate::Nothing
                        } else if made >= winning_exponent {
                            Fate::Won
                        } else if self.lose_when_full && empty_cells == 1 {
                            Fate::Lost
                        } else {
                            Fate::GoesOn
                        });
                    }
                }
            }
        });
        Ok(fates)
    }
}
