//! All that a game for two keeps beside its fields.

use std::hint::select_unpredictable;

use itertools::izip;
use smallvec::SmallVec;

use super::garbage::Standing;
use crate::games::puyo::queue::{PAIRS, Preview, Queue};
use crate::games::puyo::settings::Pair;
use crate::random::Rng;

/// The fields that every step reads come first, and stay in that order, to share cache lines.
#[repr(C, align(64))]
pub struct VersusState {
    /// As the first seat sees it.
    pub(super) standing: Standing,
    /// The number of pairs that each seat has placed.
    pub(super) placed: [i32; 2],
    /// Each seat's [`word`], in which the pairs move up with one shift.
    pub(super) previews: [u64; 2],
    /// It deals to whichever seat is ahead, and the other gets the same pairs from `lap`.
    pub(super) queue: Queue,
    /// Decides the columns in which garbage falls.
    pub(super) garbage_seed: u64,
    /// For each seat's last chain, the points up to each of its links. Reading those of
    /// short chains from the heap would cost a step a tenth of its time.
    pub(super) totals: [SmallVec<[i32; 8]>; 2],
    /// The last lap of pairs dealt, four bits a puyo.
    pub(super) lap: [u8; PAIRS as usize],
}

/// A preview as a little-endian number.
pub(super) fn word([first, second, third]: Preview) -> u64 {
    u64::from_le_bytes(bytemuck::cast([first, second, third, [0; 2]]))
}

impl Default for VersusState {
    fn default() -> Self {
        Self {
            standing: Standing::default(),
            placed: [0; 2],
            previews: Default::default(),
            queue: Queue::default(),
            lap: [0x11; _],
            garbage_seed: 0,
            totals: Default::default(),
        }
    }
}

impl VersusState {
    pub(super) fn deal(colours: u8, rng: &mut Rng) -> Self {
        let garbage_seed = rng.bits();
        let queue = Queue::deal(colours, rng);
        Self { previews: [word(queue.preview); 2], queue, garbage_seed, ..Self::default() }
    }

    #[inline(always)]
    pub(super) fn preview(&self, seat: usize) -> Preview {
        let [pairs @ .., _]: [Pair; 4] = bytemuck::cast(self.previews[seat].to_le_bytes());
        pairs
    }

    /// The draws for garbage in this step. Both seats get the same, so neither is the luckier.
    pub(super) fn garbage_rng(&self) -> Rng {
        Rng::for_slot(self.garbage_seed, self.standing.clock as usize)
    }

    #[inline(always)]
    pub(super) fn is_busy(&self, seat: usize) -> bool {
        self.standing.sides[seat].busy > 0
    }

    /// Leaves a busy seat only action 0.
    #[inline(always)]
    pub(super) fn mask_busy(&self, masks: &mut [u8]) {
        for (seat, mask) in izip!(0..2, masks.chunks_exact_mut(masks.len() / 2)) {
            if self.is_busy(seat) {
                mask.fill(0);
                mask[0] = 1;
            }
        }
    }

    /// Whether neither seat is busy, or has garbage to fall.
    #[inline(always)]
    pub(super) fn is_quiet(&self) -> bool {
        let [first, second] = self.standing.sides;
        first.busy | first.released | second.busy | second.released == 0
    }

    /// Whether the queue must deal, since a seat that is not behind is about to place.
    #[inline(always)]
    pub(super) fn needs_pair(&self) -> bool {
        let [first, second] = self.placed;
        (first >= second) & !self.is_busy(0) | (second >= first) & !self.is_busy(1)
    }

    /// Counts a step, if it was `played`.
    #[inline(always)]
    pub(super) fn tick(&mut self, played: bool) {
        self.standing.clock = self.standing.clock.saturating_add(played.into());
    }

    /// Brings another pair into view for each seat that is not busy, once the queue has dealt.
    #[inline(always)]
    pub(super) fn take_pairs(&mut self) {
        let place_in_lap = |placed: i32| placed as usize % usize::from(PAIRS);
        let before = self.placed;
        let after = [0, 1].map(|seat| before[seat].saturating_add((!self.is_busy(seat)).into()));
        let [.., [axis, child]] = self.queue.preview;
        self.lap[place_in_lap(after[0].max(after[1]))] = axis << 4 | child;
        for seat in 0..2 {
            let old = self.previews[seat];
            let next = u64::from(self.lap[place_in_lap(after[seat])]);
            let new = old >> 16 | (next >> 4) << 32 | (next & 15) << 40;
            self.previews[seat] = select_unpredictable(after[seat] == before[seat], old, new);
        }
        self.placed = after;
    }
}
