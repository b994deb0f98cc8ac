//! Slide: tiles slide to a wall and equal neighbours merge, as in 2048.
//!
//! A cell holds an exponent: 0 is empty, 1 is the tile 2, 2 is the tile 4. A batch goes through
//! [`TileLanes`], a board to each byte of a vector. A few boards are quicker one by one.
//!
//! Each row uses only those below it:
//!
//! ```text
//!   calls on batches    batch  outcomes  playouts  symmetries
//!   one board           single
//!   work on lanes       merge  spawn
//!   a batch in parts    tasks  tile_lanes
//!   the ground          rules  results
//! ```

mod batch;
mod merge;
mod outcomes;
mod playouts;
mod results;
mod rules;
pub(crate) mod single;
mod spawn;
mod symmetries;
mod tasks;
mod tile_lanes;

pub use playouts::RandomPlay;
pub use results::{Moved, MovedOut};
pub use rules::{Direction, MAX_EXPONENT, Merges, Rules2048};
pub(crate) use rules::{MAX_SIDE, check};
pub(crate) use spawn::Odds;
pub use symmetries::matching_moves;
pub(crate) use symmetries::sources;
pub use tasks::BoardSeeds;
pub(crate) use tile_lanes::{TileLanes, with_lanes};
