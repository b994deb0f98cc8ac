//! Whole games, seeded and stepped in batches: [`Game2048`], [`Puyo`] and [`Versus`], in a [`Batch`].
//!
//! ```
//! use tilefall::Engine;
//! use tilefall::games::{Batch, Episodes, Game2048, Seeds, Start, Step};
//!
//! let engine = Engine::default();
//! let mut batch = Batch::new(Game2048::CLASSIC, 1000, Episodes::default(), 0)?;
//! batch.reset(&engine, Start::new(Seeds::One(7)))?;
//! let mut step = Step::default();
//! batch.step(&engine, &[3; 1000], &mut step)?;
//! assert!(step.rewards.contains(&4.0));
//! # Ok::<(), tilefall::Error>(())
//! ```

pub(crate) mod batch;
mod encode;
mod envelope;
mod episodes;
mod game;
pub(crate) mod opponent;
pub(crate) mod puyo;
mod report;
pub(crate) mod reset;
mod save;
mod slots;
mod step;
mod twenty48;

pub use batch::Batch;
pub use episodes::{Autoreset, Episodes, IllegalAction};
pub use game::{Game, Layout, Observation, Part, SKIP, Turn};
pub use opponent::Opponent;
pub use puyo::{Chains, Pair, Placed, Preview, Puyo, Standing, Status, Versus, VersusOpening};
pub use report::{Finished, Report, Seats, Step};
pub use reset::{Seeds, Start};
pub use twenty48::Game2048;
