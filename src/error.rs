//! What can go wrong.

use std::collections::TryReserveError;
use std::fmt::{Debug, Display};
use std::ops::RangeInclusive;

/// The result of any fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call gave no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// An argument, or one element of it, is not allowed.
    #[error("{name}{} is {value}, but must be {allowed}", .index.map_or(String::new(), |i| format!("[{i}]")))]
    Invalid {
        /// The argument.
        name: &'static str,
        /// The first wrong element, counted through the whole flattened argument.
        index: Option<usize>,
        /// What was given.
        value: String,
        /// What is allowed.
        allowed: String,
    },
    /// The result or the working space does not fit in memory.
    #[error("not enough memory")]
    OutOfMemory,
    /// The callback given to [`Engine::stop_when`](crate::Engine::stop_when) asked to stop.
    #[error("interrupted")]
    Interrupted,
}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::OutOfMemory
    }
}

impl Error {
    #[cold]
    pub(crate) fn invalid(name: &'static str, value: impl Display, allowed: impl Display) -> Self {
        Self::Invalid { name, index: None, value: value.to_string(), allowed: allowed.to_string() }
    }

    /// Places the error at an element, or moves it on if it was found in a part that starts there.
    pub(crate) fn at(mut self, offset: usize) -> Self {
        if let Self::Invalid { index, .. } = &mut self {
            *index = Some(index.unwrap_or(0) + offset);
        }
        self
    }
}

/// Passes `value` through if it lies in `range`.
#[inline]
pub(crate) fn within<T>(name: &'static str, value: T, range: RangeInclusive<T>) -> Result<T>
where
    T: PartialOrd + Debug + Display,
{
    if range.contains(&value) {
        return Ok(value);
    }
    Err(outside(name, &value, range.start(), range.end()))
}

/// `Debug` keeps a huge float short.
#[cold]
fn outside(name: &'static str, value: &dyn Debug, low: &dyn Display, high: &dyn Display) -> Error {
    Error::invalid(name, format_args!("{value:?}"), format_args!("from {low} to {high}"))
}

/// Checks that an argument has the `wanted` length.
pub(crate) fn check_len(name: &'static str, len: usize, wanted: usize) -> Result<()> {
    if len == wanted { Ok(()) } else { Err(Error::invalid(name, len, wanted)) }
}

/// Checks that the slice for a result has the `wanted` length.
pub(crate) fn check_room<T>(room: &[T], wanted: usize) -> Result<()> {
    check_len("the length of a result", room.len(), wanted)
}

/// Checks that no byte exceeds `max`.
#[inline(always)]
pub(crate) fn all_at_most(name: &'static str, bytes: &[u8], max: u8) -> Result<()> {
    all_within(name, bytes, 0..=max)
}

/// Checks that every byte lies in `range`.
#[inline(always)]
pub(crate) fn all_within(
    name: &'static str,
    bytes: &[u8],
    range: RangeInclusive<u8>,
) -> Result<()> {
    // The fold vectorises; a search that can stop early does not.
    let (min, max) = range.into_inner();
    if bytes.iter().fold(0, |top, &byte| top.max(byte.wrapping_sub(min))) <= max - min {
        return Ok(());
    }
    let check = |(i, &byte)| within(name, byte, min..=max).map(drop).map_err(|error| error.at(i));
    bytes.iter().enumerate().try_for_each(check)
}
