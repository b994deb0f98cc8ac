//! Puyo Puyo Tsu for one or for two, and its extension to other sizes, colours and `k`.
//!
//! ```text
//!   games                solo  versus      with queue (the pairs) and workspace
//!   functions on fields  fields (resolve, trace)  afterstates (place one pair, or every way)
//!   many fields at once  chain  score  forecast  landing  lanes
//!   one field            placement (where a pair lands)  reach (where it can get to)
//! ```

mod afterstates;
mod chain;
mod fields;
mod forecast;
mod landing;
mod lanes;
mod placement;
mod queue;
mod reach;
mod score;
mod settings;
mod solo;
mod versus;
mod workspace;

pub use afterstates::Placed;
pub use chain::Chains;
pub(crate) use chain::Resolver;
pub(crate) use forecast::Forecast;
pub(crate) use placement::Placement;
pub use queue::Preview;
pub(crate) use reach::{Reach, is_dead};
pub(crate) use settings::with_shape;
pub use settings::{Pair, Puyo};
pub use versus::{Standing, Status, Versus, VersusOpening};
