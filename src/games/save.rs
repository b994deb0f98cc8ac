//! A batch as bytes. All numbers are little-endian.
//!
//! ```text
//! "tilefall"  version: u16  label: u8 length, UTF-8  started: u8
//! boards  extras  streams: u64  scores: i64  steps: u32  illegal streaks: u32  ended: u8
//! CRC-32 of all before it: u32
//! ```
//!
//! The label names the number of slots and the game. Each part of the second line has an entry or
//! a row for every slot. A later version must go on reading this one.

use super::batch::{Batch, Slots, TERMINATED, TRUNCATED};
use crate::error::{Error, Result};
use crate::random::Rng;

const MAGIC: &[u8] = b"tilefall";
const VERSION: u16 = 1;

impl Batch {
    fn label(&self) -> String {
        format!("{} of {}", self.count(), self.rules.layout().label)
    }

    /// The state of every game, randomness included. It does not hold the settings.
    pub fn save(&self) -> Vec<u8> {
        let (slots, label) = (&self.slots, self.label());
        let mut bytes = [MAGIC, &VERSION.to_le_bytes(), &[label.len() as u8]].concat();
        bytes.extend(label.as_bytes());
        bytes.push(self.started.into());
        bytes.extend(&slots.boards);
        bytes.extend(&slots.extras);
        bytes.extend(slots.rngs.iter().flat_map(|rng| rng.0.to_le_bytes()));
        bytes.extend(slots.scores.iter().flat_map(|score| score.to_le_bytes()));
        bytes
            .extend(slots.steps.iter().chain(&slots.illegal_streaks).flat_map(|n| n.to_le_bytes()));
        bytes.extend(&slots.ended);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Goes back to a state from [`save`](Self::save), of this batch or one like it.
    ///
    /// # Errors
    /// If the state is damaged, newer, or of another game or size. Nothing has changed then.
    pub fn restore(&mut self, state: &[u8]) -> Result<()> {
        let damaged = || Error::invalid("the state", "damaged", "exactly as it was saved");
        let (version, _) =
            state.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
        if let version @ 2.. = u16::from_le_bytes(*version) {
            let allowed = format_args!("at most {VERSION}: upgrade tilefall to read a newer state");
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
        (self.started, self.slots) = self.read(body).ok_or_else(damaged)?;
        Ok(())
    }

    fn read(&self, mut bytes: &[u8]) -> Option<(bool, Slots)> {
        fn take<const N: usize, T>(
            bytes: &mut &[u8],
            count: usize,
            convert: impl Fn([u8; N]) -> T,
        ) -> Option<Vec<T>> {
            Some(bytes.split_off(..count * N)?.as_chunks().0.iter().copied().map(convert).collect())
        }

        let (layout, count, bytes) = (self.rules.layout(), self.count(), &mut bytes);
        let started = *bytes.split_off_first()? != 0;
        let slots = Slots {
            boards: take(bytes, count * layout.shape.cells(), u8::from_le_bytes)?,
            extras: take(bytes, count * layout.extra, u8::from_le_bytes)?,
            rngs: take(bytes, count, |word| Rng(u64::from_le_bytes(word)))?,
            scores: take(bytes, count, i64::from_le_bytes)?,
            steps: take(bytes, count, u32::from_le_bytes)?,
            illegal_streaks: take(bytes, count, u32::from_le_bytes)?,
            ended: take(bytes, count, u8::from_le_bytes)?,
        };
        let sound = bytes.is_empty()
            && slots.boards.iter().all(|&cell| usize::from(cell) < layout.channels)
            && slots.ended.iter().all(|&ended| ended <= TERMINATED | TRUNCATED)
            && (!started
                || slots.extras.chunks(layout.extra.max(1)).all(|e| self.rules.could_keep(e)));
        sound.then_some((started, slots))
    }
}
