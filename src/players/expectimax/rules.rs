//! The rules that a search plans with, and what they make of each move.

use fearless_simd::prelude::*;
use itertools::izip;

use crate::backend::Backend;
use crate::boards::Boards;
use crate::error::{Error, Result, within};
use crate::memory::with_capacity;
use crate::slide::{Direction, Merges, with_lanes};

/// The rules of 2048 that a search plans with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SearchRules {
    /// The chance that a new tile is a 4.
    pub four_probability: f64,
    /// A move that changes nothing is legal, and spawns a tile.
    pub spawn_on_noop: bool,
    /// The game is won when a merge makes a tile of this value or more.
    pub win_tile: Option<u64>,
    /// A full board is lost, even if tiles could merge.
    pub lose_when_full: bool,
    /// Whether a tile that a move has just made can merge again.
    pub merges: Merges,
}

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

impl SearchRules {
    /// The original game, without its stop at 2048.
    pub const CLASSIC: Self = Self {
        four_probability: 0.1,
        spawn_on_noop: false,
        win_tile: None,
        lose_when_full: false,
        merges: Merges::Once,
    };

    pub(super) fn check(self) -> Result<()> {
        within("four_probability", self.four_probability, 0.0..=1.0)?;
        match self.win_tile {
            Some(tile) if tile < 4 || !tile.is_power_of_two() => {
                Err(Error::invalid("win_tile", tile, "a power of two from 4 up"))
            }
            _ => Ok(()),
        }
    }

    /// Whether the game goes on after just those moves that change the board.
    pub(super) fn are_plain(self) -> bool {
        !self.spawn_on_noop && !self.lose_when_full && self.win_tile.is_none()
    }

    /// The fate of every board if moved up, then of every board if moved right, and so on.
    pub(super) fn fates(self, backend: Backend, boards: Boards) -> Result<Vec<Fate>> {
        let winning_exponent = self.win_tile.map_or(u8::MAX, |tile| tile.ilog2() as u8);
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
