//! The sequence of pairs: 256 puyos shared evenly among the colours, shuffled, then repeated.
//!
//! The shuffle is never stored. Each pair is drawn from what is left in the bag, with bits that
//! depend only on the episode's key and the pair's number, so every lap comes out the same.
//! Only a lap that was changed on the way, by given pairs or a new key, differs from the next.

use bytemuck::{Pod, Zeroable};
use itertools::{Itertools, chain, izip};

use super::settings::Pair;
use crate::backend::{Backend, dispatch};
use crate::random::{Rng, mix_each, scale};

/// The pairs in a lap.
pub(super) const PAIRS: u8 = 128;
const MAX_COLOURS: usize = 9;

/// The pair in hand, and the next two.
pub type Preview = [Pair; 3];

/// For each colour but the last, the puyos of that colour or a lower one. Then zeros.
type Bounds = [u8; MAX_COLOURS - 1];

/// The pairs in sight, and the bag. Saved games hold these bytes as they are.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Queue {
    pub(super) preview: Preview,
    /// The pairs drawn in this lap.
    drawn: u8,
    key: [u8; 8],
    /// What is left in the bag.
    bounds: Bounds,
}

impl Queue {
    /// How many queues advance together.
    pub(super) const RUN: usize = 128;
    const IN_SIGHT: usize = size_of::<Preview>() / size_of::<Pair>();

    /// A shuffle whose first two pairs have at most three colours.
    pub(super) fn deal(colours: u8, rng: &mut Rng) -> Self {
        loop {
            let mut queue = Self { key: rng.bits().to_le_bytes(), ..Self::zeroed() };
            let [mut front, key, mut bounds] = queue.words();
            for draw in 0..Self::IN_SIGHT as u64 {
                let bits = Rng(key).peek(draw);
                [front, bounds] = advanced(front, bits, bounds, colours, full_word(colours));
            }
            queue.set([front, bounds]);
            let opening = queue.preview[..2].as_flattened();
            if opening.iter().fold(0u16, |seen, colour| seen | 1 << colour).count_ones() <= 3 {
                return queue;
            }
        }
    }

    /// Starts the lap again with these pairs, whose puyos leave the bag.
    pub(super) fn open_with(&mut self, preview: Preview, colours: u8) {
        self.preview = preview;
        self.drawn = Self::IN_SIGHT as u8;
        self.bounds = full_bag(colours);
        for &colour in preview.as_flattened() {
            let bounds = &mut self.bounds[usize::from(colour - 1)..usize::from(colours - 1)];
            bounds.iter_mut().for_each(|bound| *bound -= 1);
        }
    }

    /// Gives what is left in the bag, and every later lap, a new order.
    pub(super) fn reshuffle(&mut self, rng: &mut Rng) {
        self.key = rng.bits().to_le_bytes();
    }

    /// Whether the pairs are of the game's colours, and the bag holds what is left of a full one.
    pub(super) fn is_sound(&self, colours: u8) -> bool {
        let shares = |bounds: Bounds, total: i32| {
            let bounds = bounds.into_iter().take(usize::from(colours - 1)).map(i32::from);
            chain!([0], bounds, [total]).tuple_windows().map(|(low, high)| high - low)
        };
        let left = 2 * i32::from(PAIRS.wrapping_sub(self.drawn) % PAIRS);
        let mut shares =
            shares(self.bounds, left).zip(shares(full_bag(colours), 2 * i32::from(PAIRS)));
        self.drawn < PAIRS
            && self.preview.as_flattened().iter().all(|colour| (1..=colours).contains(colour))
            && self.bounds[usize::from(colours - 1)..].iter().all(|&bound| bound == 0)
            && shares.all(|(left, full)| (0..=full).contains(&left))
    }

    /// Advances the `queue` in each of the `states` that is `wanted`. As words in arrays, they go a
    /// vector at a time.
    pub(super) fn advance_each<State>(
        backend: Backend,
        states: &mut [State],
        queue: impl Fn(&mut State) -> &mut Self,
        wanted: &[bool],
        colours: u8,
    ) {
        let [mut fronts, mut keys, mut bounds] = [[0; Self::RUN]; 3];
        for (states, wanted) in izip!(states.chunks_mut(Self::RUN), wanted.chunks(Self::RUN)) {
            for (state, front, key, bounds) in
                izip!(&mut *states, &mut fronts, &mut keys, &mut bounds)
            {
                [*front, *key, *bounds] = queue(state).words();
            }
            dispatch!(backend, _simd => {
                // Copies that no store can change, and masks for choices, keep the loops in vectors.
                let (colours, full) = (colours, full_word(colours));
                let draws = &mut keys[..wanted.len()];
                for (key, &front) in izip!(&mut *draws, &fronts) {
                    *key = Rng(*key).skip(drawn(front) + 1);
                }
                mix_each(draws);
                for (&wanted, front, &bits, bounds) in izip!(wanted, &mut fronts, &*draws, &mut bounds) {
                    let [new_front, new_bounds] = advanced(*front, bits, *bounds, colours, full);
                    *front = choose(wanted, new_front, *front);
                    *bounds = choose(wanted, new_bounds, *bounds);
                }
            });
            for (state, &front, &bounds) in izip!(states, &fronts, &bounds) {
                queue(state).set([front, bounds]);
            }
        }
    }

    /// The first eight bytes, whose last is the key's first; the key; and the bounds.
    #[inline(always)]
    fn words(&self) -> [u64; 3] {
        let front = *bytemuck::bytes_of(self).first_chunk().expect("a queue is longer");
        [front, self.key, self.bounds].map(u64::from_le_bytes)
    }

    #[inline(always)]
    fn set(&mut self, [front, bounds]: [u64; 2]) {
        bytemuck::bytes_of_mut(self)[..8].copy_from_slice(&front.to_le_bytes());
        self.bounds = bounds.to_le_bytes();
    }
}

#[inline(always)]
fn choose(first: bool, a: u64, b: u64) -> u64 {
    b ^ (a ^ b) & u64::from(first).wrapping_neg()
}

#[inline(always)]
fn full_word(colours: u8) -> u64 {
    u64::from_le_bytes(full_bag(colours))
}

#[inline(always)]
fn drawn(front: u64) -> u64 {
    front >> 48 & u64::from(PAIRS - 1)
}

/// The front and the bounds after one more pair is drawn with `bits`. `full` is a full bag's bounds.
#[inline(always)]
fn advanced(front: u64, bits: u64, bounds: u64, colours: u8, full: u64) -> [u64; 2] {
    let drawn = drawn(front);
    let left = 2 * (u32::from(PAIRS) - drawn as u32);
    let mut bounds = choose(drawn == 0, full, bounds);
    let axis = u64::from(colours) - take(&mut bounds, scale(bits, left));
    let child = u64::from(colours) - take(&mut bounds, scale(bits << 32, left - 1));
    let kept = front >> 16 & 0xffff_ffff | front & 0xff << 56;
    let drawn = (drawn + 1) % u64::from(PAIRS);
    [kept | axis << 32 | child << 40 | drawn << 48, bounds]
}

/// Takes a puyo out of the bag, by its place in the order of colours. Counts the bounds above it.
#[inline(always)]
fn take(bounds: &mut u64, place: u32) -> u64 {
    const ONES: u64 = 0x0001_0001_0001_0001;
    // With every other byte cleared, the sum carries into it where a bound is above the place.
    let gap = u64::from(255 - place);
    let gaps = (gap | gap << 16) | (gap | gap << 16) << 32;
    let (even, odd) = ((*bounds & (255 * ONES)) + gaps, ((*bounds >> 8) & (255 * ONES)) + gaps);
    let above = (even >> 8 & ONES) | (odd & ONES << 8);
    *bounds -= above;
    above.count_ones().into()
}

#[inline(always)]
fn full_bag(colours: u8) -> Bounds {
    const BAGS: [Bounds; 16] = {
        let mut bags = [[0; MAX_COLOURS - 1]; 16];
        let mut i = 0;
        while i < 16 * (MAX_COLOURS - 1) {
            let (colours, colour) = (i % 16, i / 16 + 1);
            if colour < colours {
                bags[colours][colour - 1] = (2 * PAIRS as usize * colour / colours) as u8;
            }
            i += 1;
        }
        bags
    };
    BAGS[usize::from(colours % 16)]
}
