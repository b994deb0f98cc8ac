//! Tables for strong play of classic 2048 on 4x4.
//!
//! Large tiles are kept along the top row, where their values make no difference to the play of
//! the small ones. So a whole game repeats a few `stage`s, and each has one table. Where the
//! tables have no answer, `play` searches for a way back to them, steered by `tidiness`.

mod play;
mod stage;
mod tidiness;

pub use self::stage::{Stage, StageTable};
use super::Progress;
use crate::boards::Shape;
use crate::engine::Engine;
use crate::error::{Result, within};

const SHAPE: Shape = Shape::known(4, 4);
type Board = [u8; 16];

/// The widths of the drafts that come before a stage's table. They settle on a way to play, and
/// other widths can settle on a much weaker one. So they do not grow with the table.
const DRAFTS: [usize; 4] = [3_000, 5_000, 7_000, 9_000];

/// A table for each of [`Stage::ALL`].
#[derive(Default)]
pub struct Endgames<'a>(pub [StageTable<'a>; Stage::ALL.len()]);

impl Endgames<'_> {
    /// The usual number of afterstates that are kept for each sum of tiles.
    pub const WIDTH: usize = 42_000;
    /// The greatest.
    pub const MAX_WIDTH: usize = 1_000_000;

    /// The most memory that building takes, as measured.
    #[cfg(feature = "python")]
    pub(crate) fn bytes(width: usize) -> usize {
        width.saturating_mul(90_000)
    }

    /// Makes the tables, in memory that grows in proportion to `width`.
    ///
    /// # Errors
    /// If the width is out of range, memory is short, or `progress` fails.
    pub fn build(engine: &Engine, width: usize, progress: Progress) -> Result<Endgames<'static>> {
        within("width", width, 1..=Self::MAX_WIDTH)?;
        let mut widths = DRAFTS.map(|draft| draft.min(width)).to_vec();
        widths.push(width);
        let layers: usize = Stage::ALL.map(Stage::last).iter().sum();
        let mut done = 0.0;
        let mut endgames = Endgames::default();
        for (stage, table) in Stage::ALL.into_iter().zip(&mut endgames.0) {
            let part = stage.last() as f64 / layers as f64;
            *table = stage.solve(engine, &widths, &|share| progress(done + share * part))?;
            done += part;
        }
        Ok(endgames)
    }
}
