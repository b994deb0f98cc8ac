//! The extension module `tilefall._core`: convert, call, map errors. No rule lives here.
//!
//! ```text
//!   what Python calls    settle  slide  symmetries  puyo  players  ntuple  solver  batch  rules
//!   one kind of call     call  tiles  options  report  observer  shared
//!   in and out           scalars  input  nested  convert  output  memory  run  process  lock
//! ```

mod batch;
mod call;
mod convert;
mod input;
mod lock;
mod memory;
mod nested;
mod ntuple;
mod observer;
mod options;
mod output;
mod players;
mod process;
mod puyo;
mod report;
mod rules;
mod run;
mod scalars;
mod settle;
mod shared;
mod slide;
mod solver;
mod symmetries;
mod tiles;
mod turns;

use pyo3::prelude::*;

#[pymodule(name = "_core")]
mod extension {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::batch::PyBatch;
    #[pymodule_export]
    use super::nested::array_of;
    #[pymodule_export]
    use super::ntuple::Network;
    #[pymodule_export]
    use super::players::{beam, expectimax, greedy, greedy_values, value_depth};
    #[pymodule_export]
    use super::puyo::{
        puyo_afterstates, puyo_land, puyo_legal_placements, puyo_place, puyo_resolve, puyo_trace,
    };
    #[pymodule_export]
    use super::rules::{puyo_entry_column, puyo_garbage, puyo_placements};
    #[pymodule_export]
    use super::settle::{fall, groups, settle, trace};
    #[pymodule_export]
    use super::slide::{afterstates, legal_moves, playouts, slide, spawn, spawn_outcomes, step};
    #[pymodule_export]
    use super::solver::{build_endgames, endgames_choose, solution_choose, solve};
    #[pymodule_export]
    use super::symmetries::symmetries;
    use crate::solver::Endgames;
    use crate::{Backend, Beam, Expectimax};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const ENDGAMES_WIDTH: usize = Endgames::WIDTH;
    #[pymodule_export]
    const ENDGAMES_MAX_WIDTH: usize = Endgames::MAX_WIDTH;
    #[pymodule_export]
    const ENDGAMES_DEPTH: usize = Endgames::DEPTH;
    #[pymodule_export]
    const BEAM_WIDTH: usize = Beam::DEFAULT.width;
    #[pymodule_export]
    const BEAM_DEPTH: usize = Beam::DEFAULT.depth;
    #[pymodule_export]
    const EXPECTIMAX_PRUNE: f64 = Expectimax::DEFAULT.prune;

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        super::rules::add_constants(module)?;
        super::memory::raise_mmap_threshold();
        super::process::watch(module.py())
    }

    #[pyfunction]
    fn slot_seed(seed: u64, slot: usize) -> u64 {
        crate::Rng::slot_seed(seed, slot)
    }

    #[pyfunction]
    fn backend() -> &'static str {
        Backend::default().name()
    }
}
