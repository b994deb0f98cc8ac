//! Games as bytes. A game has these fields, whose numbers are little-endian. Each but `state` has an
//! entry for each seat, and the stream is that of the first.
//!
//! ```text
//! boards  state  stream: u64  scores: i64  steps: u32  illegal streaks: u32  ended: u8
//! ```
//!
//! A *snapshot* is one game's fields, and a checksum of those and of the game's label.
//!
//! A *saved state* is a whole batch, inside an [envelope](super::envelope). Its label also names the
//! number of slots. Until the games have started, each `state` is zeros.
//!
//! ```text
//! label: u8 length, UTF-8  started: u8  every game's boards  every game's state  and so on
//! ```

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use itertools::{Itertools, izip};
use rustc_hash::{FxBuildHasher, FxHasher};

use super::batch::{Batch, one_for_each};
use super::envelope::{Format, damaged};
use super::game::{Game, Layout};
use super::reset::Seeds;
use super::slots::Slots;
use crate::error::{Error, Result, check_room};
use crate::random::Rng;

const FORMAT: Format = Format(&[]);

/// The flags in `ended`.
const TRUNCATED: u8 = 1;
const TERMINATED: u8 = 2;

/// Where a game's fields lie in some bytes.
type Fields = [Range<usize>; 7];

impl Layout {
    /// The fields of one `game`, where each field of so many `games` comes before the next field.
    #[inline(always)]
    fn fields(&self, seats: usize, game: usize, games: usize) -> Fields {
        let boards = seats * self.shape.cells();
        let mut column = 0;
        [boards, self.state_bytes, 8 * seats, 8 * seats, 4 * seats, 4 * seats, seats].map(|len| {
            let start = column + game * len;
            column += games * len;
            start..start + len
        })
    }

    /// The length of the fields of one game that has so many `seats`.
    pub(crate) fn saved_bytes(&self, seats: usize) -> usize {
        self.fields(seats, 0, 1).iter().map(Range::len).sum()
    }

    /// The length of a snapshot of a game that has so many `seats`.
    pub fn snapshot_bytes(&self, seats: usize) -> usize {
        self.saved_bytes(seats) + size_of::<u64>()
    }

    /// Sums up the fields of a snapshot. Other rules and other releases give other sums.
    fn checksummer(&self) -> impl Fn(&[u8]) -> [u8; 8] + use<> {
        let seed = FxBuildHasher.hash_one((env!("CARGO_PKG_VERSION"), &self.label));
        move |fields| {
            let mut hasher = FxHasher::with_seed(seed as usize);
            hasher.write(fields);
            hasher.finish().to_le_bytes()
        }
    }
}

impl<G: Game> Batch<G> {
    fn label(&self) -> String {
        format!("{} of {}", self.slots(), self.layout.label)
    }

    /// The state of every game, randomness included, in a form that later releases read.
    ///
    /// # Errors
    /// If memory is short.
    pub fn save(&self) -> Result<Vec<u8>> {
        let label = self.label();
        let head = [&[label.len() as u8], label.as_bytes(), &[self.started.into()]].concat();
        let games = self.games();
        FORMAT.seal(head.len() + games * self.layout.saved_bytes(G::SEATS), |contents| {
            let (start, columns) = contents.split_at_mut(head.len());
            start.copy_from_slice(&head);
            for game in 0..games {
                self.write(game, columns, self.layout.fields(G::SEATS, game, games));
            }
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
        let games = self.games();
        let contents = FORMAT.open(state)?;
        let (&len, rest) = contents.split_first().ok_or_else(damaged)?;
        let (label, rest) = rest.split_at_checked(len.into()).ok_or_else(damaged)?;
        if label != self.label().as_bytes() {
            let theirs = format!("for {}", String::from_utf8_lossy(label));
            return Err(Error::invalid("the state", theirs, format!("for {}", self.label())));
        }
        let (&started, columns) = rest.split_first().ok_or_else(damaged)?;
        if started > 1 || columns.len() != games * self.layout.saved_bytes(G::SEATS) {
            return Err(damaged());
        }
        let started = started == 1;
        let mut slots = Slots::with_capacity(&self.layout, games)?;
        for game in 0..games {
            let fields = self.layout.fields(G::SEATS, game, games);
            self.read(columns, fields, started, &mut slots).ok_or_else(damaged)?;
        }
        self.replace(slots, started, seeds)
    }

    /// Writes a row of [`Layout::snapshot_bytes`] for each game, randomness included.
    ///
    /// # Errors
    /// If the games have not started, or `rows` has another length.
    pub fn snapshots(&self, rows: &mut [u8]) -> Result<()> {
        if !self.started {
            return Err(Error::invalid("the environment", "new", "reset before a snapshot"));
        }
        let len = self.layout.snapshot_bytes(G::SEATS);
        check_room(rows, self.games() * len)?;
        let checksum = self.layout.checksummer();
        for (game, row) in rows.chunks_exact_mut(len).enumerate() {
            let (bytes, sum) = row.split_last_chunk_mut().expect("a row has a checksum");
            self.write(game, bytes, self.layout.fields(G::SEATS, 0, 1));
            *sum = checksum(bytes);
        }
        Ok(())
    }

    /// As [`restore`](Self::restore), from a row of [`snapshots`](Self::snapshots) for each game.
    /// The rows may come from any batches with these rules.
    ///
    /// # Errors
    /// If a row is damaged, or of other rules or another release, or the rows or the seeds do not
    /// match the games in number. Nothing has changed then.
    pub fn restore_snapshots(&mut self, rows: &[u8], seeds: Seeds) -> Result<()> {
        let rows = rows.chunks(self.layout.snapshot_bytes(G::SEATS));
        one_for_each("the number of snapshots", rows.len(), self.games(), "game")?;
        let checksum = self.layout.checksummer();
        let mut slots = Slots::with_capacity(&self.layout, self.games())?;
        for (game, row) in rows.enumerate() {
            let read = match row.split_at_checked(self.layout.saved_bytes(G::SEATS)) {
                Some((bytes, sum)) if sum == checksum(bytes) => {
                    self.read(bytes, self.layout.fields(G::SEATS, 0, 1), true, &mut slots)
                }
                _ => None,
            };
            read.ok_or_else(|| {
                let allowed = format!("an unchanged snapshot of {}", self.layout.label);
                Error::invalid("state", "damaged or of other games", allowed).at(game)
            })?;
        }
        self.replace(slots, true, seeds)
    }

    /// Takes on other games, with a new future for each that gets a seed.
    fn replace(&mut self, mut slots: Slots<G>, started: bool, seeds: Seeds) -> Result<()> {
        seeds.check(self.games())?;
        for (i, rng, state) in izip!(0.., &mut slots.rngs, &mut slots.states) {
            // The game may have begun with this very seed, whose own stream is the real future.
            if let Some(mut stream) = seeds.stream(i) {
                *rng = Rng::new(!stream.bits());
                self.game.redraw(state, rng);
            }
        }
        self.slots = slots;
        self.started = started;
        Ok(())
    }

    #[inline(always)]
    fn write(&self, game: usize, bytes: &mut [u8], fields: Fields) {
        let [boards, state, streams, scores, steps, streaks, ended] = fields;
        let slots = &self.slots;
        let cells = boards.len();
        bytes[boards].copy_from_slice(&slots.boards[game * cells..][..cells]);
        if self.started {
            self.game.write_state(&slots.states[game], &mut bytes[state]);
        }
        for (seat, slot) in izip!(0..G::SEATS, game * G::SEATS..) {
            put(bytes, &streams, seat, slots.rngs[game].0.to_le_bytes());
            put(bytes, &scores, seat, slots.scores[slot].to_le_bytes());
            put(bytes, &steps, seat, slots.steps[slot].to_le_bytes());
            put(bytes, &streaks, seat, slots.illegal_streaks[slot].to_le_bytes());
            bytes[ended.start + seat] = TERMINATED * u8::from(slots.terminated[slot])
                + TRUNCATED * u8::from(slots.truncated[slot]);
        }
    }

    /// Adds a game to `slots`, unless its fields make no sense. Another thread may be writing to the
    /// bytes, so it is the copies that are checked.
    #[inline(always)]
    fn read(
        &self,
        bytes: &[u8],
        fields: Fields,
        started: bool,
        slots: &mut Slots<G>,
    ) -> Option<()> {
        let [boards, state, streams, scores, steps, streaks, ended] = fields;
        let first_cell = slots.boards.len();
        slots.boards.extend_from_slice(&bytes[boards]);
        let state = &bytes[state];
        slots.states.push(match started {
            true => self.game.read_state(state)?,
            false => state.iter().all(|&byte| byte == 0).then(G::State::default)?,
        });
        slots.rngs.push(Rng(u64::from_le_bytes(get(bytes, &streams, 0))));
        let flags = bytes[ended.start];
        for seat in 0..G::SEATS {
            slots.scores.push(i64::from_le_bytes(get(bytes, &scores, seat)));
            slots.steps.push(u32::from_le_bytes(get(bytes, &steps, seat)));
            slots.illegal_streaks.push(u32::from_le_bytes(get(bytes, &streaks, seat)));
            slots.terminated.push(flags & TERMINATED != 0);
            slots.truncated.push(flags & TRUNCATED != 0);
        }
        let boards = &slots.boards[first_cell..];
        let top_cell = boards.iter().fold(0, |top, &cell| top.max(cell));
        let sound = usize::from(top_cell) < self.layout.channels
            && self.game.could_hold(boards)
            && flags <= TERMINATED | TRUNCATED
            && bytes[ended].iter().all_equal();
        sound.then_some(())
    }
}

/// Writes a seat's entry of a field.
#[inline(always)]
fn put<const N: usize>(bytes: &mut [u8], field: &Range<usize>, seat: usize, entry: [u8; N]) {
    bytes[field.start..].as_chunks_mut().0[seat] = entry;
}

/// Reads a seat's entry of a field.
#[inline(always)]
fn get<const N: usize>(bytes: &[u8], field: &Range<usize>, seat: usize) -> [u8; N] {
    bytes[field.start..].as_chunks().0[seat]
}
