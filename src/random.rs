//! Seeded randomness. Seeded games are a promise to users: no output here may ever change.

/// A SplitMix64 stream: one word of state, and no table or branch, so a batch of them vectorises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Zeroable)]
pub struct Rng(pub(crate) u64);

const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// The shift and the factor of each round of mixing.
const ROUNDS: [(u32, u64); 3] = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];

#[inline(always)]
const fn round(z: u64, (shift, factor): (u32, u64)) -> u64 {
    (z ^ (z >> shift)).wrapping_mul(factor)
}

#[inline(always)]
const fn mix(z: u64) -> u64 {
    round(round(round(z, ROUNDS[0]), ROUNDS[1]), ROUNDS[2])
}

/// Turns the states of many streams into their bits. A product of vectors takes long to come, so
/// all go through one round before any goes through the next.
#[inline(always)]
pub(crate) fn mix_each(states: &mut [u64]) {
    states.iter_mut().for_each(|z| *z = round(*z, ROUNDS[0]));
    states.iter_mut().for_each(|z| *z = round(round(*z, ROUNDS[1]), ROUNDS[2]));
}

impl Rng {
    /// The stream of `seed`.
    pub const fn new(seed: u64) -> Self {
        Self(mix(seed))
    }

    /// The stream whose SplitMix64 state is `state` itself.
    pub const fn from_state(state: u64) -> Self {
        Self(state)
    }

    /// The stream of one slot in a batch. Neighbouring seeds and slots give unrelated streams.
    pub const fn for_slot(seed: u64, slot: usize) -> Self {
        Self::new(Self::slot_seed(seed, slot))
    }

    /// The seed that gives a lone game the stream of this slot.
    pub const fn slot_seed(seed: u64, slot: usize) -> u64 {
        mix(seed.wrapping_add(GOLDEN_GAMMA)).wrapping_add(slot as u64)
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

    /// Skips some draws, and returns the state for [`mix_each`] to make the last of them from.
    #[inline(always)]
    pub(crate) const fn skip(&mut self, draws: u64) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_GAMMA.wrapping_mul(draws));
        self.0
    }

    /// Like [`skip`](Self::skip), by one draw or none.
    #[inline(always)]
    pub(crate) const fn skip_if(&mut self, wanted: bool) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_GAMMA & (wanted as u64).wrapping_neg());
        self.0
    }

    /// What [`bits`](Self::bits) would give after `draws` other draws.
    #[inline(always)]
    pub(crate) const fn peek(mut self, draws: u64) -> u64 {
        mix(self.skip(draws + 1))
    }

    /// The next bits if `wanted`. If not, the stream stays where it is and the bits mean nothing.
    #[inline(always)]
    pub(crate) const fn draw_if(&mut self, wanted: bool) -> u64 {
        mix(self.skip_if(wanted))
    }
}

/// Maps the high half of `bits` to a number below `bound`.
#[inline(always)]
pub(crate) const fn scale(bits: u64, bound: u32) -> u32 {
    (((bits >> 32) * bound as u64) >> 32) as u32
}
