//! Between the numbers that users write and the bytes that the kernels take.

use std::ops::RangeInclusive;

use fearless_simd::{f64x8, prelude::*, u8x64, u64x8};

use crate::backend::{dispatch, prefetch};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::slide::MAX_EXPONENT;

const CHUNK: usize = 1 << 16;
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
    pub fn byte(self, number: i64) -> Option<u8> {
        match self.range() {
            Some(range) => u8::try_from(number).ok().filter(|byte| range.contains(byte)),
            None => Some((number | 1).cast_unsigned().ilog2() as u8)
                .filter(|&exponent| exponent <= MAX_EXPONENT && number == value(exponent)),
        }
    }

    /// Converts numbers to bytes, or names the first that is not allowed.
    pub fn narrow(
        self,
        engine: &Engine,
        name: &'static str,
        from: &[i64],
        to: &mut [u8],
    ) -> Result<()> {
        let tasks = from.chunks(CHUNK).zip(to.chunks_mut(CHUNK));
        engine.each(from.len() / 2, tasks, |task, (from, to)| {
            let words = bytemuck::cast_slice(from);
            if dispatch!(engine.backend, simd => self.convert(simd, words, to)) {
                return Ok(());
            }
            let index = from.iter().position(|&number| self.byte(number).is_none());
            Err(self.refuse(name).at(task * CHUNK + index.unwrap_or(0)))
        })
    }

    /// Tells whether all the numbers were allowed.
    #[inline(always)]
    fn convert<S: Simd>(self, simd: S, from: &[u64], to: &mut [u8]) -> bool {
        // Every bit that any number has, and those that it has beside its lowest.
        let mut seen = [u64x8::splat(simd, 0); 2];
        let (blocks, rest) = from.as_chunks();
        let (outs, last) = to.as_chunks_mut();
        for (block, out) in blocks.iter().zip(outs) {
            prefetch(simd, block, 4096); // The CPU does not look past the end of a page.
            self.convert_block(simd, block, &mut seen).store_array(out);
        }
        if !rest.is_empty() {
            let mut block = [0; 64];
            block[..rest.len()].copy_from_slice(rest);
            let bytes = self.convert_block(simd, &block, &mut seen).to_array();
            last.copy_from_slice(&bytes[..rest.len()]);
        }
        let [bits, extra_bits] = seen.map(|words| words.iter().fold(0, |all, word| all | word));
        match self {
            Self::Values => extra_bits | bits & 1 | bits >> (MAX_EXPONENT + 1) == 0,
            Self::UpTo(max) if bits <= max.into() => true,
            Self::UpTo(max) => bits < 256 && to.iter().fold(0, |top, &byte| top.max(byte)) <= max,
            Self::Colours(max) => bits < 256 && to.iter().all(|byte| (1..=max).contains(byte)),
        }
    }

    #[inline(always)]
    fn convert_block<S: Simd>(
        self,
        simd: S,
        block: &[u64; 64],
        seen: &mut [u64x8<S>; 2],
    ) -> u8x64<S> {
        let mut words = [seen[0]; 8];
        for (word, numbers) in words.iter_mut().zip(block.as_chunks().0) {
            *word = u64x8::load_array_ref(simd, numbers);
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

/// A float as an integer if it is whole and from 0 to 2^52. Otherwise one that no domain allows.
#[inline(always)]
pub(crate) fn whole(float: f64) -> i64 {
    let shifted = float + TWO_TO_52;
    let number = shifted.to_bits().wrapping_sub(TWO_TO_52.to_bits()) as i64;
    if shifted - TWO_TO_52 == float { number } else { -1 }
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
