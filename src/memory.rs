//! Allocating so that a refusal is an error. An ordinary `Vec` would abort the process.
//!
//! What grows with the input is allocated here. Working space that is bounded by one task is
//! allocated as usual.

use crate::error::{Error, Result};

pub(crate) fn zeros<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| Error::OutOfMemory)
}

pub(crate) fn with_capacity<T>(len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(len)?;
    Ok(items)
}

/// Collects up to `len` items.
pub(crate) fn collect<T>(len: usize, items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let mut all = with_capacity(len)?;
    all.extend(items);
    debug_assert!(all.len() <= len, "growing past what was reserved could abort");
    Ok(all)
}
