//! Whole games, seeded and stepped in batches: [`Game2048`], [`Puyo`] and [`Versus`], in a [`Batch`].
//!
//! ```
//! use tilefall::Engine;
//! use tilefall::games::{Batch, Episodes, Game2048, Seeds};
//!
//! let engine = Engine::default();
//! let mut batch = Batch::new(&Game2048::CLASSIC, 1000, Episodes::default(), 0)?;
//! batch.reset(&engine, Seeds::One(7), None, None)?;
//! let step = batch.step(&engine, &[3; 1000])?;
//! assert!(step.rewards.contains(&4.0));
//! # Ok::<(), tilefall::Error>(())
//! ```

mod batch;
mod envelope;
mod episodes;
pub(crate) mod game;
pub(crate) mod observe;
pub(crate) mod opposed;
pub(crate) mod puyo;
mod save;
mod slots;
mod step;
mod twenty48;
mod view;

pub use batch::{Batch, Seeds, Start};
pub use episodes::{Autoreset, Episodes, IllegalAction};
pub use game::Game;
pub use puyo::{Chains, Placed, Placements, Puyo, Standing, Status, Versus};
#[cfg(feature = "python")]
pub(crate) use step::StepOut;
pub use step::{Finished, Step};
pub use twenty48::{Game2048, Variant2048};
pub use view::View;
