//! The sequence of pairs: 256 puyos shared evenly among the colours, shuffled, then repeated.
//!
//! The shuffle is never stored. Each pair is drawn from what is left in the bag, with bits that
//! depend only on the episode's key and the pair's number, so every lap comes out the same.
//! Only a lap that was changed on the way, by given pairs or a new key, differs from the next.

use bytemuck::{Pod, Zeroable};
use itertools::{Itertools, chain};

use crate::random::{Rng, scale};

const PAIRS: u8 = 128;
const MAX_COLOURS: usize = 9;

/// For each colour but the last, the puyos of that colour or a lower one. Then zeros.
type Bounds = [u8; MAX_COLOURS - 1];

/// Saved games hold these bytes as they are.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Queue {
    preview: [[u8; 2]; Queue::IN_SIGHT],
    /// The pairs drawn in this lap.
    drawn: u8,
    key: [u8; 8],
    /// What is left in the bag.
    bounds: Bounds,
}

impl Queue {
    /// The pairs that a player sees, which are a queue's first bytes.
    pub const IN_SIGHT: usize = 3;

    /// A shuffle whose first two pairs have at most three colours.
    pub fn deal(colours: u8, rng: &mut Rng) -> Self {
        loop {
            let mut queue = Self { key: rng.bits().to_le_bytes(), ..Self::zeroed() };
            (0..Self::IN_SIGHT).for_each(|_| _ = queue.pop(colours));
            let opening = queue.preview[..2].as_flattened();
            if opening.iter().fold(0u16, |seen, colour| seen | 1 << colour).count_ones() <= 3 {
                return queue;
            }
        }
    }

    /// Starts the lap again with these pairs, whose puyos leave the bag.
    pub fn open_with(&mut self, preview: [[u8; 2]; Self::IN_SIGHT], colours: u8) {
        (self.preview, self.drawn, self.bounds) =
            (preview, Self::IN_SIGHT as u8, full_bag(colours));
        for &colour in preview.as_flattened() {
            let bounds = &mut self.bounds[usize::from(colour - 1)..usize::from(colours - 1)];
            bounds.iter_mut().for_each(|bound| *bound -= 1);
        }
    }

    /// Gives what is left in the bag, and every later lap, a new order.
    pub fn reshuffle(&mut self, rng: &mut Rng) {
        self.key = rng.bits().to_le_bytes();
    }

    /// Whether the pairs are of the game's colours, and the bag holds what is left of a full one.
    pub fn is_sound(&self, colours: u8) -> bool {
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

    /// Takes the current pair, and brings a new one into view.
    #[inline(always)]
    pub fn pop(&mut self, colours: u8) -> [u8; 2] {
        if self.drawn == 0 {
            self.bounds = full_bag(colours);
        }
        let bits = Rng(u64::from_le_bytes(self.key)).peek(self.drawn.into());
        let left = 2 * u32::from(PAIRS - self.drawn);
        let new = [
            self.draw(scale(bits, left), colours),
            self.draw(scale(bits << 32, left - 1), colours),
        ];
        let [current, next, last] = self.preview;
        (self.preview, self.drawn) = ([next, last, new], (self.drawn + 1) % PAIRS);
        current
    }

    /// Takes a puyo out of the bag, by its place in the order of colours.
    #[inline(always)]
    fn draw(&mut self, place: u32, colours: u8) -> u8 {
        let mut colour = colours;
        for bound in &mut self.bounds[..usize::from(colours - 1)] {
            let inside = u8::from((place as u8) < *bound);
            *bound -= inside;
            colour -= inside;
        }
        colour
    }
}

#[inline(always)]
fn full_bag(colours: u8) -> Bounds {
    let mut bounds = Bounds::default();
    for (colour, bound) in (1..colours).zip(&mut bounds) {
        *bound = (2 * u32::from(PAIRS) * u32::from(colour) / u32::from(colours)) as u8;
    }
    bounds
}
