//! The sequence of pairs: 256 puyos shared evenly among the colours, shuffled, then repeated.
//!
//! The shuffle is never stored. Each pair is drawn from what is left in the bag, with bits that
//! depend only on the episode's key and the pair's number, so every lap comes out the same.

use bytemuck::{Pod, Zeroable};

use crate::random::{Rng, scale};

const PAIRS: u8 = 128;
const MAX_COLOURS: u8 = 9;

/// Saved games hold these bytes as they are.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Queue {
    preview: [[u8; 2]; Queue::IN_SIGHT],
    /// The pairs drawn in this lap.
    drawn: u8,
    key: [u8; 8],
    /// For each colour but the last, the puyos left of that colour or a lower one. Then zeros.
    bounds: [u8; MAX_COLOURS as usize - 1],
}

impl Queue {
    /// The pairs that a player sees, which are a queue's first bytes.
    pub const IN_SIGHT: usize = 3;

    /// A shuffle whose first two pairs have at most three colours.
    pub fn deal(colours: u8, rng: &mut Rng) -> Self {
        loop {
            let queue = Self::after(3, rng.bits().to_le_bytes(), colours);
            let opening = queue.preview[..2].as_flattened();
            if opening.iter().fold(0u16, |seen, colour| seen | 1 << colour).count_ones() <= 3 {
                return queue;
            }
        }
    }

    fn after(draws: usize, key: [u8; 8], colours: u8) -> Self {
        let mut queue = Self { key, ..Self::zeroed() };
        (0..draws).for_each(|_| _ = queue.pop(colours));
        queue
    }

    pub fn is_sound(&self, colours: u8) -> bool {
        // The preview of a lap's first pairs comes partly from the lap before.
        let draws = usize::from(self.drawn) + if self.drawn < 3 { PAIRS.into() } else { 0 };
        *self == Self::after(draws, self.key, colours)
    }

    /// Takes the current pair, and brings a new one into view.
    #[inline(always)]
    pub fn pop(&mut self, colours: u8) -> [u8; 2] {
        if self.drawn == 0 {
            for (colour, bound) in (1..colours).zip(&mut self.bounds) {
                *bound = (2 * u32::from(PAIRS) * u32::from(colour) / u32::from(colours)) as u8;
            }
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
