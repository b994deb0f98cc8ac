//! Seeded randomness. Seeded games are a promise to users: no output here may ever change.

/// A SplitMix64 stream: one word of state, and no table or branch, so a batch of them vectorises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Zeroable)]
pub struct Rng(pub(crate) u64);

const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

#[inline(always)]
const fn mix(mut z: u64) -> u64 {
    z = times(z ^ (z >> 30), 0xbf58_476d_1ce4_e5b9);
    z = times(z ^ (z >> 27), 0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// A wrapping product, from 32-bit halves. Vectors that multiply whole words take longer over it.
#[inline(always)]
const fn times(a: u64, b: u64) -> u64 {
    const LOW: u64 = 0xffff_ffff;
    let cross = ((a >> 32) * (b & LOW)).wrapping_add((a & LOW) * (b >> 32));
    ((a & LOW) * (b & LOW)).wrapping_add(cross << 32)
}

impl Rng {
    /// The stream of `seed`.
    pub const fn new(seed: u64) -> Self {
        Self(mix(seed))
    }

    /// The stream of one slot in a batch. Neighbouring seeds and slots give unrelated streams.
    pub const fn for_slot(seed: u64, slot: usize) -> Self {
        Self::new(mix(seed.wrapping_add(GOLDEN_GAMMA)).wrapping_add(slot as u64))
    }

    /// The next 64 random bits.
    #[inline(always)]
    pub const fn bits(&mut self) -> u64 {
        self.draw_if(true)
    }

    /// A number below `bound`, from the high half of one draw. The bias is under `bound / 2^32`.
    #[inline(always)]
    pub const fn below(&mut self, bound: u32) -> u32 {
        scale(self.bits(), bound)
    }

    /// What [`bits`](Self::bits) would give after `draws` other draws.
    #[inline(always)]
    pub(crate) const fn peek(self, draws: u64) -> u64 {
        Self(self.0.wrapping_add(GOLDEN_GAMMA.wrapping_mul(draws))).bits()
    }

    /// The next bits if `wanted`. If not, the stream stays where it is and the bits mean nothing.
    #[inline(always)]
    pub(crate) const fn draw_if(&mut self, wanted: bool) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_GAMMA & (wanted as u64).wrapping_neg());
        mix(self.0)
    }
}

/// Maps the high half of `bits` to a number below `bound`.
#[inline(always)]
pub(crate) const fn scale(bits: u64, bound: u32) -> u32 {
    (((bits >> 32) * bound as u64) >> 32) as u32
}
