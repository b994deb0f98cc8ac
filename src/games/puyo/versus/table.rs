//! All that a game for two keeps beside its fields. Saved games hold these bytes as they are.

use std::hint::select_unpredictable;
use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use itertools::{chain, izip};

use super::garbage::{Standing, Status};
use crate::games::game::Part;
use crate::games::puyo::queue::{PAIRS, Queue};
use crate::games::view::View;
use crate::random::Rng;

/// A little-endian number that may lie anywhere.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Count([u8; 4]);

impl Count {
    #[inline(always)]
    pub fn get(self) -> i32 {
        i32::from_le_bytes(self.0)
    }

    #[inline(always)]
    pub fn of(number: i32) -> Self {
        Self(number.to_le_bytes())
    }
}

/// After this come each seat's running totals: the points of its last chain up to each link.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Table {
    pub pairs: [[[u8; 2]; Queue::IN_SIGHT]; 2],
    status: [[Count; 6]; 2],
    clock: Count,
    /// The length of each seat's last chain.
    pub links: [Count; 2],
    /// The number of pairs that each has placed.
    placed: [Count; 2],
    /// The seed of the columns in which garbage falls.
    luck: [u8; 8],
    /// It deals to whichever seat is ahead, and the other gets the same pairs from `lap`.
    pub queue: Queue,
    /// The last lap of pairs dealt, four bits a puyo.
    lap: [u8; PAIRS as usize],
}

impl Table {
    pub const QUEUE: usize = offset_of!(Self, queue);

    pub fn deal(colours: u8, rng: &mut Rng) -> Self {
        let (luck, queue) = (rng.bits().to_le_bytes(), Queue::deal(colours, rng));
        Self { pairs: [queue.in_sight(); 2], luck, queue, lap: [0x11; _], ..Self::zeroed() }
    }

    /// What either seat has seen stays, since the other is to be dealt the same.
    pub fn redraw(&mut self, rng: &mut Rng) {
        self.luck = rng.bits().to_le_bytes();
        self.queue.reshuffle(rng);
    }

    /// The draws for garbage in this step. Both seats get the same, so neither is the luckier.
    pub fn dice(&self) -> Rng {
        Rng::for_slot(u64::from_le_bytes(self.luck), self.clock.get() as usize)
    }

    /// The numbers that a player sees.
    pub fn counts() -> Vec<Part> {
        let status = Part::extra("status", offset_of!(Self, status), &[6]).for_both();
        vec![status, Part::extra("clock", offset_of!(Self, clock), &[1])]
    }

    #[inline(always)]
    pub fn of(extra: &[u8]) -> &Self {
        bytemuck::from_bytes(&extra[..size_of::<Self>()])
    }

    /// The running totals of each seat.
    fn totals(extra: &[u8]) -> [&[Count]; 2] {
        let totals: &[Count] = bytemuck::cast_slice(extra[size_of::<Self>()..].as_chunks::<4>().0);
        totals.split_at(totals.len() / 2).into()
    }

    /// A game's table and its running totals, to change.
    #[inline(always)]
    pub fn split(extra: &mut [u8]) -> (&mut Self, [&mut [Count]; 2]) {
        let (table, rest) = extra.split_at_mut(size_of::<Self>());
        let totals: &mut [Count] = bytemuck::cast_slice_mut(rest.as_chunks_mut::<4>().0);
        (bytemuck::from_bytes_mut(table), totals.split_at_mut(totals.len() / 2).into())
    }

    #[inline(always)]
    pub fn side(&self, seat: usize) -> Status {
        std::array::from_fn(|i| self.status[seat][i].get()).into()
    }

    #[inline(always)]
    pub fn set(&mut self, seat: usize, side: Status) {
        izip!(&mut self.status[seat], <[i32; 6]>::from(side))
            .for_each(|(count, n)| *count = Count::of(n));
    }

    /// As the first seat sees it.
    #[inline(always)]
    pub fn standing(&self) -> Standing {
        Standing { sides: [self.side(0), self.side(1)], clock: self.clock.get() }
    }

    #[inline(always)]
    pub fn is_busy(&self, seat: usize) -> bool {
        self.side(seat).busy > 0
    }

    /// Leaves a busy seat only action 0.
    #[inline(always)]
    pub fn mask_busy(&self, masks: &mut [u8]) {
        for (seat, mask) in izip!(0..2, masks.chunks_exact_mut(masks.len() / 2)) {
            if self.is_busy(seat) {
                mask.fill(0);
                mask[0] = 1;
            }
        }
    }

    /// Whether neither seat is busy, or has garbage to fall.
    #[inline(always)]
    pub fn is_quiet(&self) -> bool {
        let [a, b] = self.standing().sides;
        a.busy | a.released | b.busy | b.released == 0
    }

    /// Whether the queue must deal, since a seat that is not behind is about to place.
    #[inline(always)]
    pub fn needs_pair(&self) -> bool {
        let [a, b] = [self.placed[0].get(), self.placed[1].get()];
        (a >= b) & !self.is_busy(0) | (b >= a) & !self.is_busy(1)
    }

    /// Brings another pair into view for each seat that is not busy, once the queue has dealt.
    #[inline(always)]
    pub fn take_pairs(&mut self) {
        let before = [self.placed[0].get(), self.placed[1].get()];
        let after = [0, 1].map(|seat| before[seat].saturating_add((!self.is_busy(seat)).into()));
        let (place, [.., [axis, child]]) =
            (|n: i32| n as usize % usize::from(PAIRS), self.queue.in_sight());
        self.lap[place(after[0].max(after[1]))] = axis << 4 | child;
        for seat in 0..2 {
            // As one word, the pairs move up in one shift.
            let (pairs, mut word) = (self.pairs[seat].as_flattened_mut(), [0; 8]);
            word[..pairs.len()].copy_from_slice(pairs);
            let (old, kept) = (u64::from_le_bytes(word), u64::from(self.lap[place(after[seat])]));
            let new = old >> 16 | (kept >> 4) << 32 | (kept & 15) << 40;
            let word = select_unpredictable(after[seat] == before[seat], old, new).to_le_bytes();
            pairs.copy_from_slice(&word[..pairs.len()]);
            self.placed[seat] = Count::of(after[seat]);
        }
    }

    #[inline(always)]
    pub fn tick(&mut self) {
        self.clock = Count::of(self.clock.get().saturating_add(1));
    }

    /// Whether a game could have left these extra bytes.
    pub fn is_sound(extra: &[u8], colours: u8, link_steps: i32) -> bool {
        let (table, totals) = (Self::of(extra), Self::totals(extra));
        let kept = table.lap.iter().flat_map(|pair| [pair >> 4, pair & 15]);
        let mut puyos = kept.chain(table.pairs.into_iter().flatten().flatten());
        let mut counts = chain!(table.status.as_flattened(), &table.placed, [&table.clock]);
        // Every link scores, so a chain has points to pay for as long as it lasts.
        let rise = |totals: &[Count]| {
            chain([0], totals.iter().map(|total| total.get())).is_sorted_by(|a, b| a < b)
        };
        let chain_fits = |seat: usize| {
            let ([.., all_clear, busy, unpaid], links) =
                (table.status[seat].map(Count::get), table.links[seat].get());
            all_clear <= 1
                && totals[seat].get(..links as usize).is_some_and(rise)
                && if unpaid > 0 { (1..=links * link_steps).contains(&busy) } else { busy <= 1 }
        };
        table.queue.is_sound(colours)
            && puyos.all(|colour| (1..=colours).contains(&colour))
            && counts.all(|count| count.get() >= 0)
            && (0..2).all(chain_fits)
    }
}

impl View<'_> {
    /// What a slot's player sees of garbage, chains and time, if the game is for two.
    pub fn standing(&self, slot: usize) -> Option<Standing> {
        let mut standing =
            (self.layout.seats == 2).then(|| Table::of(self.extra(slot)).standing())?;
        standing.sides.rotate_left(slot % 2);
        Some(standing)
    }
}
