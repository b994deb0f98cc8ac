//! Walking the bits of a mask.

use num_traits::PrimInt;

/// The index of each bit that is set, lowest first.
#[inline(always)]
pub(crate) fn set_bits<T: PrimInt>(mut bits: T) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if bits.is_zero() {
            return None;
        }
        let index = bits.trailing_zeros() as usize;
        bits = bits & (bits - T::one());
        Some(index)
    })
}
