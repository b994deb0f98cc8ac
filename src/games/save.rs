//! A batch as bytes, inside an [envelope](super::envelope). Numbers are little-endian.
//!
//! ```text
//! label: u8 length, UTF-8  started: u8
//! boards  extras  streams: u64  scores: i64  steps: u32  illegal streaks: u32  ended: u8
//! ```
//!
//! The label names the number of slots, the game and its rules. Each part of the second line has
//! an entry or a row for every slot.

use itertools::{Itertools, izip};

use super::batch::{Batch, Seeds};
use super::envelope::{Format, damaged};
use super::game::Layout;
use super::slots::Slots;
use crate::error::{Error, Result};
use crate::random::Rng;

const FORMAT: Format = Format(&[]);

/// The flags in `ended`.
const TRUNCATED: u8 = 1;
const TERMINATED: u8 = 2;

impl Batch {
    fn label(&self) -> String {
        format!("{} of {}", self.count(), self.rules.layout().label)
    }

    /// The state of every game, randomness included.
    ///
    /// # Errors
    /// If memory is short.
    pub fn save(&self) -> Result<Vec<u8>> {
        let (slots, label) = (&self.slots, self.label());
        let head = [&[label.len() as u8], label.as_bytes(), &[self.started.into()]].concat();
        FORMAT.seal(head.len() + self.count() * self.rules.layout().slot_bytes(), |bytes| {
            bytes.extend(head);
            bytes.extend(&slots.boards);
            bytes.extend(&slots.extras);
            bytes.extend(slots.rngs.iter().flat_map(|rng| rng.0.to_le_bytes()));
            bytes.extend(slots.scores.iter().flat_map(|score| score.to_le_bytes()));
            bytes.extend(slots.steps.iter().flat_map(|steps| steps.to_le_bytes()));
            bytes.extend(slots.illegal_streaks.iter().flat_map(|streak| streak.to_le_bytes()));
            bytes.extend(izip!(&slots.terminated, &slots.truncated).map(|(&terminated, &cut)| {
                TERMINATED * u8::from(terminated) + TRUNCATED * u8::from(cut)
            }));
        })
    }

    /// Goes back to a state from [`save`](Self::save), of this batch or one like it.
    ///
    /// # Errors
    /// If the state is damaged, newer, or of other rules or another size. Nothing has changed then.
    pub fn restore(&mut self, state: &[u8]) -> Result<()> {
        self.restore_with(state, Seeds::Keep)
    }

    /// Like [`restore`](Self::restore). In each slot that gets a seed, all that a player cannot see
    /// is then drawn afresh, so that a search cannot learn the real future.
    ///
    /// # Errors
    /// As [`restore`](Self::restore), and if the seeds do not match the slots in number.
    pub fn restore_with(&mut self, state: &[u8], seeds: Seeds) -> Result<()> {
        self.check_seeds(seeds)?;
        let contents = FORMAT.open(state)?;
        let (&len, rest) = contents.split_first().ok_or_else(damaged)?;
        let (label, games) = rest.split_at_checked(len.into()).ok_or_else(damaged)?;
        if label != self.label().as_bytes() {
            let theirs = format!("for {}", String::from_utf8_lossy(label));
            return Err(Error::invalid("the state", theirs, format!("for {}", self.label())));
        }
        let mut slots = Slots::zeroed(self.rules.layout(), self.count())?;
        self.started = self.read(games, &mut slots).ok_or_else(damaged)?;
        let &Layout { seats, extra, .. } = self.rules.layout();
        for (slot, rng) in slots.rngs.iter_mut().enumerate().step_by(seats) {
            // The game may have begun with this very seed, whose own stream is the real future.
            if let Some(mut stream) = seeds.stream(slot, seats) {
                *rng = Rng::new(!stream.bits());
                self.rules.redraw(&mut slots.extras[slot * extra..][..seats * extra], rng);
            }
        }
        self.slots = slots;
        Ok(())
    }

    /// Fills `slots` and tells whether the games have started, if the bytes make sense.
    fn read(&self, mut bytes: &[u8], slots: &mut Slots) -> Option<bool> {
        fn take<const N: usize, T>(
            bytes: &mut &[u8],
            items: &mut [T],
            convert: impl Fn([u8; N]) -> T,
        ) -> Option<()> {
            let part = bytes.split_off(..items.len() * N)?.as_chunks().0;
            items.iter_mut().set_from(part.iter().copied().map(convert));
            Some(())
        }

        let started = *bytes.split_off_first()?;
        take(&mut bytes, &mut slots.boards, u8::from_le_bytes)?;
        take(&mut bytes, &mut slots.extras, u8::from_le_bytes)?;
        take(&mut bytes, &mut slots.rngs, |word| Rng(u64::from_le_bytes(word)))?;
        take(&mut bytes, &mut slots.scores, i64::from_le_bytes)?;
        take(&mut bytes, &mut slots.steps, u32::from_le_bytes)?;
        take(&mut bytes, &mut slots.illegal_streaks, u32::from_le_bytes)?;
        let ended = bytes;
        slots.terminated.iter_mut().set_from(ended.iter().map(|flags| flags & TERMINATED != 0));
        slots.truncated.iter_mut().set_from(ended.iter().map(|flags| flags & TRUNCATED != 0));

        let layout = self.rules.layout();
        let mut extras = slots.extras.chunks((layout.seats * layout.extra).max(1));
        let sound = started <= 1
            && ended.len() == self.count()
            && ended.iter().all(|&flags| flags <= TERMINATED | TRUNCATED)
            && ended.chunks(layout.seats).all(|game| game.iter().all_equal())
            && slots.boards.iter().all(|&cell| usize::from(cell) < layout.channels)
            && (started == 0 || extras.all(|extra| self.rules.could_keep(extra)));
        sound.then_some(started == 1)
    }
}
