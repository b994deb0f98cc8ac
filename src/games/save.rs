//! A batch as bytes. All numbers are little-endian.
//!
//! ```text
//! "tilefall"  version: u16  label: u8 length, UTF-8  started: u8
//! boards  extras  streams: u64  scores: i64  steps: u32  illegal streaks: u32  ended: u8
//! CRC-32 of all before it: u32
//! ```
//!
//! The label names the number of slots, the game and its rules. Each part of the second line has an entry or
//! a row for every slot. A later version must go on reading this one.

use itertools::Itertools;

use super::batch::{Batch, Slots, TERMINATED, TRUNCATED};
use crate::error::{Error, Result, collect};
use crate::random::Rng;

const MAGIC: &[u8] = b"tilefall";
const VERSION: u16 = 1;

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
        let head = [MAGIC, &VERSION.to_le_bytes(), &[label.len() as u8], label.as_bytes()].concat();
        let games = slots.boards.len() + slots.extras.len() + self.count() * (8 + 8 + 4 + 4 + 1);
        let mut bytes = collect(head.len() + 1 + games + 4, head)?;
        bytes.push(self.started.into());
        bytes.extend(&slots.boards);
        bytes.extend(&slots.extras);
        bytes.extend(slots.rngs.iter().flat_map(|rng| rng.0.to_le_bytes()));
        bytes.extend(slots.scores.iter().flat_map(|score| score.to_le_bytes()));
        bytes
            .extend(slots.steps.iter().chain(&slots.illegal_streaks).flat_map(|n| n.to_le_bytes()));
        bytes.extend(&slots.ended);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// Goes back to a state from [`save`](Self::save), of this batch or one like it.
    ///
    /// # Errors
    /// If the state is damaged, newer, or of other rules or another size. Nothing has changed then.
    pub fn restore(&mut self, state: &[u8]) -> Result<()> {
        let damaged = || Error::invalid("the state", "damaged", "exactly as it was saved");
        let (version, _) =
            state.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
        if let version @ 2.. = u16::from_le_bytes(*version) {
            let allowed = format!("at most {VERSION}: upgrade tilefall to read a newer state");
            return Err(Error::invalid("the state's format version", version, allowed));
        }
        let (body, checksum) = state.split_last_chunk().ok_or_else(damaged)?;
        if crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
            return Err(damaged());
        }
        let (&len, body) =
            body.get(MAGIC.len() + 2..).and_then(<[u8]>::split_first).ok_or_else(damaged)?;
        let (label, body) = body.split_at_checked(len.into()).ok_or_else(damaged)?;
        if label != self.label().as_bytes() {
            let [theirs, ours] = [String::from_utf8_lossy(label), self.label().into()];
            return Err(Error::invalid(
                "the state",
                format!("for {theirs}"),
                format!("for {ours}"),
            ));
        }
        (self.started, self.slots) = self.read(body)?.ok_or_else(damaged)?;
        Ok(())
    }

    /// Whether the games have started, and their slots, if the bytes make sense.
    fn read(&self, bytes: &[u8]) -> Result<Option<(bool, Slots)>> {
        fn take<const N: usize, T>(
            bytes: &mut &[u8],
            items: &mut [T],
            convert: fn([u8; N]) -> T,
        ) -> bool {
            let part = bytes.split_off(..items.len() * N).map(|part| part.as_chunks().0);
            part.map(|part| items.iter_mut().set_from(part.iter().copied().map(convert))).is_some()
        }

        let (layout, mut started) = (self.rules.layout(), [false]);
        let (mut slots, bytes) = (Slots::zeroed(layout, self.count())?, &mut { bytes });
        let whole = take(bytes, &mut started, |[byte]| byte != 0)
            && take(bytes, &mut slots.boards, u8::from_le_bytes)
            && take(bytes, &mut slots.extras, u8::from_le_bytes)
            && take(bytes, &mut slots.rngs, |word| Rng(u64::from_le_bytes(word)))
            && take(bytes, &mut slots.scores, i64::from_le_bytes)
            && take(bytes, &mut slots.steps, u32::from_le_bytes)
            && take(bytes, &mut slots.illegal_streaks, u32::from_le_bytes)
            && take(bytes, &mut slots.ended, u8::from_le_bytes)
            && bytes.is_empty();
        let mut extras = slots.extras.chunks(layout.extra.max(1));
        let sound = whole
            && slots.boards.iter().all(|&cell| usize::from(cell) < layout.channels)
            && slots.ended.iter().all(|&ended| ended <= TERMINATED | TRUNCATED)
            && (!started[0] || extras.all(|extra| self.rules.could_keep(extra)));
        Ok(sound.then_some((started[0], slots)))
    }
}
