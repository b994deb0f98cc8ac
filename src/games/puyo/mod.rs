//! Puyo Puyo Tsu for one or for two, and its extension to other sizes, colours and `k`.

mod chain;
mod drops;
mod fields;
mod lanes;
mod place;
mod placing;
mod queue;
mod scratch;
mod settings;
mod solo;
mod versus;

#[cfg(feature = "python")]
pub(crate) use chain::ChainsOut;
pub(crate) use chain::Resolver;
pub use fields::Chains;
pub(crate) use place::{Placement, Reach, is_dead};
pub use placing::{Placed, Placements};
pub use settings::Puyo;
pub use versus::{Standing, Status, Versus};
