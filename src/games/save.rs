//! A batch as bytes, inside an [envelope](super::envelope). Numbers are little-endian.
//!
//! ```text
//! label: u8 length, UTF-8  started: u8
//! boards  states  streams: u64  scores: i64  steps: u32  illegal streaks: u32  ended: u8
//! ```
//!
//! The label names the number of slots, the game and its rules. `states` has a row for each game,
//! which is zeros until the games have started. The rest of that line has an entry for each slot,
//! and a game's stream is that of its first.

use std::iter::repeat_n;

use itertools::{Itertools, izip};

use super::batch::Batch;
use super::envelope::{Format, damaged};
use super::game::{Game, Layout};
use super::reset::Seeds;
use super::slots::Slots;
use crate::error::{Error, Result};
use crate::random::Rng;

const FORMAT: Format = Format(&[]);

/// The flags in `ended`.
const TRUNCATED: u8 = 1;
const TERMINATED: u8 = 2;

impl Layout {
    /// The length of one saved game that has so many `seats`.
    pub(crate) fn saved_bytes(&self, seats: usize) -> usize {
        let counters = size_of::<(u64, i64, u32, u32)>() + size_of::<u8>();
        self.state_bytes + seats * (self.shape.cells() + counters)
    }
}

impl<G: Game> Batch<G> {
    fn label(&self) -> String {
        format!("{} of {}", self.slots(), self.layout.label)
    }

    /// The state of every game, randomness included.
    ///
    /// # Errors
    /// If memory is short.
    pub fn save(&self) -> Result<Vec<u8>> {
        let slots = &self.slots;
        let label = self.label();
        let head = [&[label.len() as u8], label.as_bytes(), &[self.started.into()]].concat();
        FORMAT.seal(head.len() + self.games() * self.layout.saved_bytes(G::SEATS), |bytes| {
            bytes.extend(head);
            bytes.extend(&slots.boards);
            for state in &slots.states {
                let row = bytes.len();
                bytes.resize(row + self.layout.state_bytes, 0);
                if self.started {
                    self.game.write_state(state, &mut bytes[row..]);
                }
            }
            for rng in &slots.rngs {
                bytes.extend(repeat_n(rng.0.to_le_bytes(), G::SEATS).flatten());
            }
            bytes.extend(slots.scores.iter().flat_map(|score| score.to_le_bytes()));
            bytes.extend(slots.steps.iter().flat_map(|steps| steps.to_le_bytes()));
            bytes.extend(slots.illegal_streaks.iter().flat_map(|streak| streak.to_le_bytes()));
            bytes.extend(izip!(&slots.terminated, &slots.truncated).map(|(&terminated, &cut)| {
                TERMINATED * u8::from(terminated) + TRUNCATED * u8::from(cut)
            }));
        })
    }

    /// Goes back to a state from [`save`](Self::save), of this batch or one like it. In each game
    /// that gets a seed, all that no player can see is then drawn afresh, so that a search cannot
    /// learn the real future.
    ///
    /// # Errors
    /// If the state is damaged, newer, or of other rules or another size, or the seeds do not match
    /// the games in number. Nothing has changed then.
    pub fn restore(&mut self, state: &[u8], seeds: Seeds) -> Result<()> {
        seeds.check(self.games())?;
        let contents = FORMAT.open(state)?;
        let (&len, rest) = contents.split_first().ok_or_else(damaged)?;
        let (label, games) = rest.split_at_checked(len.into()).ok_or_else(damaged)?;
        if label != self.label().as_bytes() {
            let theirs = format!("for {}", String::from_utf8_lossy(label));
            return Err(Error::invalid("the state", theirs, format!("for {}", self.label())));
        }
        let mut slots = Slots::blank(&self.layout, self.games())?;
        self.started = self.read(games, &mut slots).ok_or_else(damaged)?;
        for (i, rng, state) in izip!(0.., &mut slots.rngs, &mut slots.states) {
            // The game may have begun with this very seed, whose own stream is the real future.
            if let Some(mut stream) = seeds.stream(i) {
                *rng = Rng::new(!stream.bits());
                self.game.redraw(state, rng);
            }
        }
        self.slots = slots;
        Ok(())
    }

    /// Fills `slots` and tells whether the games have started, if the bytes make sense.
    fn read(&self, mut bytes: &[u8], slots: &mut Slots<G>) -> Option<bool> {
        let started = *bytes.split_off_first()?;
        if started > 1 || bytes.len() != self.games() * self.layout.saved_bytes(G::SEATS) {
            return None;
        }
        slots.boards.copy_from_slice(bytes.split_off(..self.slots.boards.len())?);
        for state in &mut slots.states {
            let row = bytes.split_off(..self.layout.state_bytes)?;
            if started == 1 {
                *state = self.game.read_state(row)?;
            } else if row.iter().any(|&byte| byte != 0) {
                return None;
            }
        }
        let count = self.slots();
        let streams = numbers(&mut bytes, count, u64::from_le_bytes)?;
        slots.rngs.iter_mut().set_from(streams.step_by(G::SEATS).map(Rng));
        slots.scores.iter_mut().set_from(numbers(&mut bytes, count, i64::from_le_bytes)?);
        slots.steps.iter_mut().set_from(numbers(&mut bytes, count, u32::from_le_bytes)?);
        slots.illegal_streaks.iter_mut().set_from(numbers(&mut bytes, count, u32::from_le_bytes)?);
        let ended = bytes;
        slots.terminated.iter_mut().set_from(ended.iter().map(|flags| flags & TERMINATED != 0));
        slots.truncated.iter_mut().set_from(ended.iter().map(|flags| flags & TRUNCATED != 0));

        let top_cell = slots.boards.iter().fold(0, |top, &cell| top.max(cell));
        let sound = usize::from(top_cell) < self.layout.channels
            && self.game.could_hold(&slots.boards)
            && ended.iter().all(|&flags| flags <= TERMINATED | TRUNCATED)
            && ended.chunks(G::SEATS).all(|game| game.iter().all_equal());
        sound.then_some(started == 1)
    }
}

/// Takes `count` numbers off the front of `bytes`.
fn numbers<'a, const N: usize, T>(
    bytes: &mut &'a [u8],
    count: usize,
    convert: impl Fn([u8; N]) -> T + 'a,
) -> Option<impl Iterator<Item = T> + 'a> {
    let (words, _) = bytes.split_off(..count * N)?.as_chunks();
    Some(words.iter().map(move |&word| convert(word)))
}
