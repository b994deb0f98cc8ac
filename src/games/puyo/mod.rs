//! Solo Puyo Puyo Tsu, and its extension to other sizes, colours and `k`.

mod chain;
mod fields;
mod lanes;
mod place;
mod placing;
mod queue;
mod settings;
mod solo;

#[cfg(feature = "python")]
pub(crate) use chain::ChainsOut;
pub(crate) use chain::Resolver;
pub use fields::Chains;
pub(crate) use place::{Placement, Reach};
pub use placing::{Placed, Placements};
pub use settings::Puyo;
