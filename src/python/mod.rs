//! The extension module `tilefall._core`: convert, call, map errors. No rule lives here.

mod batch;
mod beam;
mod call;
mod expectimax;
mod input;
mod kernels;
mod nested;
mod options;
mod output;
mod puyo;
mod tiles;

use pyo3::prelude::*;

#[pymodule(name = "_core")]
mod extension {
    #[pymodule_export]
    use super::kernels::{
        afterstates, backend, legal_moves, settle, slide, spawn, spawn_outcomes, trace,
    };

    #[pymodule_export]
    use super::batch::PyBatch;
    #[pymodule_export]
    use super::beam::beam;
    #[pymodule_export]
    use super::expectimax::expectimax;
    #[pymodule_export]
    use super::puyo::{
        puyo_afterstates, puyo_legal_placements, puyo_place, puyo_resolve, puyo_trace,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
