//! Between the numbers that users write and the bytes that the kernels take.

use crate::MAX_EXPONENT;
use crate::backend::dispatch;
use crate::engine::Engine;
use crate::error::{Error, Result};

const CHUNK: usize = 1 << 16;

/// What the numbers in an array mean.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Domain {
    /// Themselves, from 0 to this.
    UpTo(u8),
    /// Themselves, from 1 to this.
    Colours(u8),
    /// 2048's tile values, which become exponents.
    Values,
}

impl Domain {
    pub fn of_2048(exponents: bool) -> Self {
        if exponents { Self::UpTo(MAX_EXPONENT) } else { Self::Values }
    }

    pub fn refuse(self, name: &'static str) -> Error {
        let allowed = match self {
            Self::UpTo(max) => format!("a whole number from 0 to {max}"),
            Self::Colours(max) => format!("a colour from 1 to {max}"),
            Self::Values => format!(
                "0 or a power of two from 2 to 2**{MAX_EXPONENT} \
                 (pass exponents=True if the cells hold exponents)"
            ),
        };
        Error::invalid(name, "", allowed)
    }

    /// The byte for a number, and bits that are all 0 if the number is allowed.
    #[inline(always)]
    fn byte(self, number: i64) -> (u8, u64) {
        let bits = number as u64;
        match self {
            Self::UpTo(max) => (bits as u8, (bits | u64::from(max).wrapping_sub(bits)) >> 8),
            Self::Colours(max) => (bits as u8, u64::from(!(1..=max.into()).contains(&number))),
            Self::Values => {
                // Vectors have no logarithm, but a float holds one. Below 2^52, this converts.
                const TWO_TO_52: f64 = (1u64 << 52) as f64;
                let float = f64::from_bits(bits | 1 | TWO_TO_52.to_bits()) - TWO_TO_52;
                let stray = bits & (bits.wrapping_sub(1) | 1 | u64::MAX << (MAX_EXPONENT + 1));
                (((float.to_bits() >> 52) as u8).wrapping_add(1), stray)
            }
        }
    }

    pub fn narrow(
        self,
        engine: &Engine,
        name: &'static str,
        from: &[i64],
        to: &mut [u8],
    ) -> Result<()> {
        let tasks = from.chunks(CHUNK).zip(to.chunks_mut(CHUNK));
        engine.run(
            from.len() / 2,
            tasks,
            || Ok(()),
            |(), task, (from, to)| {
                let wrong = dispatch!(engine.backend, _simd => match self {
                    Self::UpTo(max) => Self::UpTo(max).convert(from, to),
                    Self::Colours(_) => self.convert(from, to),
                    Self::Values => Self::Values.convert(from, to),
                });
                match from
                    .iter()
                    .take(if wrong { CHUNK } else { 0 })
                    .position(|&n| self.byte(n).1 != 0)
                {
                    Some(index) => Err(self.refuse(name).at(task * CHUNK + index)),
                    None => Ok(()),
                }
            },
        )
    }

    /// Tells whether any number was wrong.
    #[inline(always)]
    fn convert(self, from: &[i64], to: &mut [u8]) -> bool {
        let mut wrong = 0;
        for (&number, byte) in from.iter().zip(to) {
            let stray;
            (*byte, stray) = self.byte(number);
            wrong |= stray;
        }
        wrong != 0
    }
}

/// Turns exponents into tile values.
pub(super) fn widen(engine: &Engine, from: &[u8], to: &mut [i64]) -> Result<()> {
    let tasks = from.chunks(CHUNK).zip(to.chunks_mut(CHUNK));
    engine.run(
        from.len() / 2,
        tasks,
        || Ok(()),
        |(), _, (from, to)| {
            dispatch!(engine.backend, _simd => for (&exponent, value) in from.iter().zip(to) {
                *value = 1i64.wrapping_shl(exponent.into()) & !1;
            });
            Ok(())
        },
    )
}
