//! Allocating so that a refusal is an error. An ordinary `Vec` would abort the process.
//!
//! What grows with the input is allocated here. Working space of a bounded size is allocated as
//! usual, once [`headroom`] has shown that it can be.

use std::hint::black_box;
use std::sync::Once;

use crate::error::{Error, Result};

/// Enough for the short lists that any call makes.
pub(crate) const SUNDRIES: usize = 1 << 20;

/// Fails unless `bytes` could be allocated now. No page is touched, so this is quick.
pub(crate) fn headroom(bytes: usize) -> Result<()> {
    let ask = |bytes| black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes);
    // glibc keeps twice the largest block that was ever freed, and returns the rest to the system.
    // If that were one of ours, each call would have to fault its results in again.
    static ONCE: Once = Once::new();
    ONCE.call_once(|| _ = ask(16 * SUNDRIES));
    Ok(ask(bytes)?)
}

pub(crate) fn zeros<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    leaving_room(bytemuck::try_zeroed_vec(len).map_err(|()| Error::OutOfMemory)?)
}

pub(crate) fn with_capacity<T>(len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(len)?;
    leaving_room(items)
}

/// Collects up to `len` items.
pub(crate) fn collect<T>(len: usize, items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let mut all = with_capacity(len)?;
    all.extend(items);
    debug_assert!(all.len() <= len, "growing past what was reserved could abort");
    Ok(all)
}

/// A large allocation must not take the last of the memory from the small ones that follow.
fn leaving_room<T>(items: Vec<T>) -> Result<Vec<T>> {
    if items.capacity() * size_of::<T>() >= SUNDRIES / 16 {
        headroom(SUNDRIES)?;
    }
    Ok(items)
}
