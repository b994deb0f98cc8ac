//! Slide: tiles slide to a wall and equal neighbours merge, as in 2048.
//!
//! A cell holds an exponent: 0 is empty, 1 is the tile 2, 2 is the tile 4. A batch goes through
//! [`Lanes`], a board to each byte of a vector. A few boards are quicker one by one.
//!
//! ```text
//!   calls on batches    moves  step  playouts  symmetries     Each row uses only those below it.
//!   work on lanes       merge  spawn  single
//!   a batch in parts    tasks
//!   boards in vectors   lanes
//!   the ground          transpose  size  moved
//! ```

mod lanes;
mod merge;
mod moved;
mod moves;
mod playouts;
pub(crate) mod single;
mod size;
mod spawn;
mod step;
mod symmetries;
mod tasks;
mod transpose;

pub(crate) use lanes::{Lanes, MAX_WIDTH, store_first, with_first, with_lanes};
pub use moved::{Direction, Merges, Moved};
pub use playouts::{Playouts, RandomPlay};
pub use size::MAX_EXPONENT;
pub(crate) use size::{AnySize, Fixed, MAX_SIDE, Size, check};
pub(crate) use spawn::Odds;
pub use step::Stepped;
pub use symmetries::Symmetries;
pub(crate) use symmetries::sources;
pub use tasks::BoardSeeds;
pub(crate) use transpose::Bytes;
#[cfg(feature = "python")]
pub(crate) use {moved::MovedOut, symmetries::matching_moves};
