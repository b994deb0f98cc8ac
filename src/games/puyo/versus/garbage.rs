//! Garbage: how points become it, how it cancels out, and how it falls.
//!
//! ```text
//!   unpaid points --a link's time comes--> carry --each `rate`--> sent
//!   sent --cancels one's own, then the other's--> held --the chain ends--> released --> the field
//! ```

use crate::boards::Shape;
use crate::games::puyo::placement::floor;
use crate::games::puyo::settings::Puyo;
use crate::random::Rng;

/// The points for one garbage: at first, after 120 steps, and after each 20 more.
pub(super) const RATES: [i32; 12] = [70, 52, 35, 26, 17, 13, 8, 6, 4, 3, 2, 1];
const ALL_CLEAR_BONUS: i32 = 30;
/// The most rows that fall at a time.
const MAX_ROWS: i32 = 5;

/// The garbage and the chain of one seat of [`Versus`](super::Versus).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Status {
    /// The garbage for this seat that waits for the other's chain to end.
    pub held: i32,
    /// The garbage that falls when this seat's turns end.
    pub released: i32,
    /// The points that have not yet made a whole garbage.
    pub carry: i32,
    /// Whether its last chain emptied its field, so that its next link sends 30 more.
    pub all_clear: bool,
    /// The steps for which its actions are ignored.
    pub busy: i32,
    /// The points of the links that are yet to be paid.
    pub unpaid: i32,
}

impl From<[i32; 6]> for Status {
    /// From a row of an observation.
    #[inline(always)]
    fn from([held, released, carry, all_clear, busy, unpaid]: [i32; 6]) -> Self {
        Self { held, released, carry, all_clear: all_clear != 0, busy, unpaid }
    }
}

impl From<Status> for [i32; 6] {
    #[inline(always)]
    fn from(Status { held, released, carry, all_clear, busy, unpaid }: Status) -> Self {
        [held, released, carry, all_clear.into(), busy, unpaid]
    }
}

/// What a seat of [`Versus`](super::Versus) sees besides fields and pairs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Standing {
    /// Its own status, then the other seat's.
    pub sides: [Status; 2],
    /// The steps played.
    pub clock: i32,
}

impl Standing {
    /// The points that make one garbage in the next step.
    #[inline(always)]
    pub fn rate(&self) -> i32 {
        RATES[((self.clock.max(100) as usize - 100) / 20).min(RATES.len() - 1)]
    }

    /// The garbage on its way to this seat, with what the other's chain is yet to send.
    pub(crate) fn threat(&self) -> i32 {
        let [own, mut other] = self.sides;
        let sent = other.pay(other.unpaid, self.rate());
        own.held.saturating_add(own.released).saturating_add(other.cancel(sent))
    }

    /// Cancels what each side has `sent` against what it is due, and holds the rest for the other.
    #[inline(always)]
    pub(super) fn offset(&mut self, sent: [i32; 2]) {
        let [first, second] = &mut self.sides;
        let lead = first.cancel(sent[0]) - second.cancel(sent[1]);
        first.held = first.held.saturating_add((-lead).max(0));
        second.held = second.held.saturating_add(lead.max(0));
    }
}

impl Status {
    /// Pays some of the unpaid points, and returns the garbage that they send.
    #[inline(always)]
    pub(super) fn pay(&mut self, points: i32, rate: i32) -> i32 {
        if points == 0 {
            return 0;
        }
        let all = self.carry.saturating_add(points);
        let bonus = if self.all_clear { ALL_CLEAR_BONUS } else { 0 };
        self.all_clear = false;
        self.unpaid -= points;
        self.carry = all % rate;
        (all / rate).saturating_add(bonus)
    }

    /// Cancels held and then released garbage with what is `sent`, and returns the rest of that.
    #[inline(always)]
    fn cancel(&mut self, mut sent: i32) -> i32 {
        for due in [&mut self.held, &mut self.released] {
            let cancelled = sent.min(*due);
            *due -= cancelled;
            sent -= cancelled;
        }
        sent
    }

    #[inline(always)]
    pub(super) fn release(&mut self) {
        self.released = self.released.saturating_add(std::mem::take(&mut self.held));
    }

    /// Drops released garbage on the seat's field: whole rows, and the rest in distinct columns.
    #[inline(always)]
    pub(super) fn fall(&mut self, field: &mut [u8], shape: Shape, garbage: u8, mut rng: Rng) {
        let columns = shape.columns();
        let count = self.released.min(MAX_ROWS * columns as i32) as usize;
        self.released -= count as i32;
        self.busy = 1;
        let mut order: [u8; *Puyo::COLUMNS.end()] = std::array::from_fn(|column| column as u8);
        for i in 0..count.min(columns) {
            let extra = i < count % columns;
            if extra {
                order.swap(i, i + rng.below((columns - i) as u32) as usize);
            }
            let column = usize::from(order[i]);
            let height = count / columns + usize::from(extra);
            for row in (0..=floor(field, shape, column)).rev().take(height) {
                let cell = &mut field[row * columns + column];
                *cell = if *cell == 0 { garbage } else { *cell };
            }
        }
    }
}
