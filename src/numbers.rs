//! Between the numbers that users write and the bytes that the kernels take.

use std::any::TypeId;
use std::ops::RangeInclusive;

use fearless_simd::{f64x8, prelude::*, u8x64, u64x8};

use crate::backend::{dispatch, prefetch};
use crate::engine::Engine;
use crate::error::{Error, Result, all_within};
use crate::slide::MAX_EXPONENT;

const CHUNK: usize = 1 << 16;
/// The numbers that make one vector of bytes.
const BLOCK: usize = 64;
/// Added to this, a smaller whole number stands in the low bits of the float as it is.
const TWO_TO_52: f64 = (1u64 << 52) as f64;

/// What the numbers in an array mean.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Domain {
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

    /// The numbers allowed, if they are bytes that mean themselves.
    pub fn range(self) -> Option<RangeInclusive<u8>> {
        match self {
            Self::UpTo(max) => Some(0..=max),
            Self::Colours(max) => Some(1..=max),
            Self::Values => None,
        }
    }

    #[cold]
    fn refuse(self, name: &'static str) -> Error {
        let allowed = match self {
            Self::UpTo(max) => format!("a whole number from 0 to {max}"),
            Self::Colours(max) => format!("a colour from 1 to {max}"),
            Self::Values => format!(
                "0 or a power of two from 2 to 2**{MAX_EXPONENT} \
                 (for exponents, pass exponents=True, or --exponents to `tilefall move`)"
            ),
        };
        Error::invalid(name, "", allowed)
    }

    /// Converts one number, if it is allowed.
    #[inline]
    fn byte(self, number: i64) -> Option<u8> {
        match self.range() {
            Some(range) => u8::try_from(number).ok().filter(|byte| range.contains(byte)),
            None => Some((number | 1).cast_unsigned().ilog2() as u8)
                .filter(|&exponent| exponent <= MAX_EXPONENT && number == value(exponent)),
        }
    }

    /// Converts numbers to bytes, or names the first that is not allowed.
    pub fn narrow<T: Real>(
        self,
        engine: &Engine,
        name: &'static str,
        from: &[T],
        to: &mut [u8],
    ) -> Result<()> {
        let tasks = from.chunks(CHUNK).zip(to.chunks_mut(CHUNK));
        engine.each(size_of_val(from) / 16, tasks, |task, (from, to)| {
            let mut done = 0;
            if from.len() >= BLOCK {
                done = dispatch!(engine.backend, simd => self.convert(simd, from, to));
            }
            for i in done..from.len() {
                let byte = self.byte(from[i].whole());
                to[i] = byte.ok_or_else(|| self.refuse(name).at(task * CHUNK + i))?;
            }
            Ok(())
        })
    }

    /// Converts what fills whole blocks. Returns how many numbers that is, or 0 if one is wrong.
    #[inline(always)]
    fn convert<S: Simd, T: Real>(self, simd: S, from: &[T], to: &mut [u8]) -> usize {
        let done = from.len() - from.len() % BLOCK;
        // Every bit that any number has, and those that it has beside its lowest.
        let mut seen = [u64x8::splat(simd, 0); 2];
        if TypeId::of::<T>() == TypeId::of::<u8>() && self != Self::Values {
            to.copy_from_slice(bytemuck::cast_slice(from));
        } else {
            for (block, out) in from.as_chunks().0.iter().zip(to.as_chunks_mut().0) {
                prefetch(simd, block, 4096); // The CPU does not look past the end of a page.
                self.convert_block(block, &mut seen).store_array(out);
            }
        }
        let [bits, extra_bits] = seen.map(|words| words.iter().fold(0, |all, word| all | word));
        let allowed = match self.range() {
            Some(range) => bits < 256 && all_within("", &to[..done], range).is_ok(),
            None => extra_bits | bits & 1 | bits >> (MAX_EXPONENT + 1) == 0,
        };
        if allowed { done } else { 0 }
    }

    #[inline(always)]
    fn convert_block<S: Simd, T: Real>(
        self,
        block: &[T; BLOCK],
        seen: &mut [u64x8<S>; 2],
    ) -> u8x64<S> {
        let mut words = [seen[0]; 8];
        for (word, numbers) in words.iter_mut().zip(block.as_chunks::<8>().0) {
            for (lane, number) in word.as_mut_slice().iter_mut().zip(numbers) {
                *lane = number.whole().cast_unsigned();
            }
            seen[0] |= *word;
            if self == Self::Values {
                // Vectors have no logarithm, but a float holds one. The 1 makes 2^0 of an empty cell.
                seen[1] |= *word & (*word - 1);
                let float: f64x8<S> = (*word | (1 | TWO_TO_52.to_bits())).bitcast();
                *word = ((float - TWO_TO_52).bitcast::<u64x8<S>>() >> 52) - 1023;
            }
        }
        let [a, b, c, d, e, f, g, h] = words;
        let low = a.narrow(b).narrow(c.narrow(d));
        low.narrow(e.narrow(f).narrow(g.narrow(h)))
    }
}

/// What an array of numbers may hold.
pub(crate) trait Real: bytemuck::Pod + Sync {
    /// The number itself if it is whole and from 0 to 2^52. Otherwise one that no domain allows.
    fn whole(self) -> i64;
}

macro_rules! integers {
    ($($T:ty),*) => {$(
        impl Real for $T {
            #[inline(always)]
            fn whole(self) -> i64 {
                self as i64
            }
        }
    )*};
}

integers!(u8, i8, u16, i16, u32, i32, u64, i64);

impl Real for f64 {
    #[inline(always)]
    fn whole(self) -> i64 {
        let shifted = self + TWO_TO_52;
        let number = shifted.to_bits().wrapping_sub(TWO_TO_52.to_bits()) as i64;
        if shifted - TWO_TO_52 == self { number } else { -1 }
    }
}

impl Real for f32 {
    #[inline(always)]
    fn whole(self) -> i64 {
        f64::from(self).whole()
    }
}

#[inline(always)]
pub(crate) fn value(exponent: u8) -> i64 {
    1i64.wrapping_shl(exponent.into()) & !1
}

/// The last eighth of some tile values, as room for their exponents.
pub(crate) fn exponents_in(values: &mut [i64]) -> &mut [u8] {
    let len = values.len();
    &mut bytemuck::cast_slice_mut(values)[7 * len..]
}

/// Turns what was written to [`exponents_in`] into tile values, with no memory besides.
pub(crate) fn widen(engine: &Engine, mut values: &mut [i64]) -> Result<()> {
    #[inline(always)]
    fn convert(exponents: &[u8], values: &mut [i64]) {
        for (&exponent, out) in exponents.iter().zip(values) {
            *out = value(exponent);
        }
    }

    // Seven eighths of the values lie clear of all exponents. The rest is the same task again.
    while let len @ 65.. = values.len() {
        let (head, tail) = values.split_at_mut(len - len.div_ceil(8));
        let bytes: &[u8] = bytemuck::cast_slice(tail);
        let tasks = bytes[bytes.len() - len..].chunks(CHUNK).zip(head.chunks_mut(CHUNK));
        engine.each(len / 2, tasks, |_, (from, to)| {
            dispatch!(engine.backend, _simd => convert(from, to));
            Ok(())
        })?;
        values = tail;
    }
    let mut last = [0; 64];
    last[..values.len()].copy_from_slice(exponents_in(values));
    convert(&last, values);
    Ok(())
}
