//! Structured cases that hold every backend to the naive reference.
//!
//! A case is a short recipe: sizes, a pattern, a seed, a few edits, and one call to make. So a few
//! bytes from the fuzzer make a batch that is full of what breaks vector kernels.
//!
//! ```text
//!   cases        settle  slide  playouts  puyo  games  versus  large
//!                expectimax  beam  greedy  ntuple  solver  endgames
//!   for players  choices  training  refusals  built
//!   for games    harness  twins  states  snapshots  opponent  versus_row
//!   for all      recipes  patterns  sample  setup
//! ```

mod beam;
mod built;
mod choices;
mod endgames;
mod expectimax;
mod games;
mod greedy;
mod harness;
mod large;
mod ntuple;
mod opponent;
mod patterns;
mod playouts;
mod puyo;
mod recipes;
mod refusals;
mod sample;
mod settle;
mod setup;
mod slide;
mod snapshots;
mod solver;
mod states;
mod training;
mod twins;
mod versus;
mod versus_row;

pub use beam::BeamCase;
pub use endgames::EndgamesCase;
pub use expectimax::ExpectimaxCase;
pub use games::{Game2048Case, GamePuyoCase};
pub use greedy::GreedyCase;
pub use large::LargeCase;
pub use ntuple::NTupleCase;
pub use playouts::PlayoutsCase;
pub use puyo::PuyoCase;
pub use settle::SettleCase;
pub use slide::SlideCase;
pub use solver::SolverCase;
pub use versus::VersusCase;

/// The reference allocates for every row, and this allocator is quicker than the system's.
#[cfg(fuzzing)]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Makes a fuzz target of a case.
///
/// Coverage cannot tell a large number from a small one, and the fuzzer drifts towards small, quick
/// inputs. So one mutation in sixteen starts afresh from random bytes.
#[macro_export]
macro_rules! target {
    ($Case:ident) => {
        libfuzzer_sys::fuzz_target!(|case: $crate::$Case| case.check());
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            let mut rng = tilefall::Rng::new(seed.into());
            if rng.below(16) != 0 {
                return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
            }
            data[..max_size].fill_with(|| rng.bits() as u8);
            max_size.min(72)
        });
    };
}
