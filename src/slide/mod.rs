//! Slide: tiles slide to a wall and equal neighbours merge, as in 2048.
//!
//! A cell holds an exponent: 0 is empty, 1 is the tile 2, 2 is the tile 4. A batch goes through
//! [`Lanes`], a board to each byte of a vector. A few boards are quicker one by one.
//!
//! ```text
//!   calls on batches    moves  spawn         Each row uses only the rows below it.
//!   ways to move        merge  single
//!   boards in vectors   lanes
//!   the ground          transpose  size  tasks  moved
//! ```

mod lanes;
mod merge;
mod moved;
mod moves;
mod single;
mod size;
mod spawn;
mod tasks;
mod transpose;

pub(crate) use lanes::{Lanes, MAX_WIDTH, store_first, with_lanes};
#[cfg(feature = "python")]
pub(crate) use moved::MovedOut;
pub use moved::{Direction, Moved};
pub use size::MAX_EXPONENT;
pub(crate) use size::{FourByFour, MAX_SIDE, Size, check};
pub(crate) use spawn::Odds;
