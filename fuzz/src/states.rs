//! Saved states that are edited: to skip ahead in a game, or to damage them.

use std::ops::Range;

use tilefall::Error;
use tilefall::games::{Seeds, Step};

use super::harness::{Harness, Subject};
use super::recipes::below;

/// The bytes of a slot's stream, score, steps and streak.
const COUNTERS: usize = 24;
/// Where the label's length is. The label follows, and then the flag `started`.
const LABEL: usize = 10;

/// Whether a queue shows colours of its game, and its bag has what may be left of 256 puyos.
pub fn is_queue(bytes: &[u8], colours: u8) -> bool {
    let (preview, drawn, bounds) = (&bytes[..6], i32::from(bytes[6]), &bytes[15..]);
    let (used, unused) = bounds.split_at(usize::from(colours) - 1);
    let left_up_to = |c: u8| match c {
        0 => 0,
        _ if c == colours => (256 - 2 * drawn) % 256,
        _ => used[usize::from(c) - 1].into(),
    };
    let dealt_up_to = |c: u8| 256 * i32::from(c) / i32::from(colours);
    let fits = |c| {
        (0..=dealt_up_to(c) - dealt_up_to(c - 1)).contains(&(left_up_to(c) - left_up_to(c - 1)))
    };
    drawn < 128
        && preview.iter().all(|colour| (1..=colours).contains(colour))
        && unused.iter().all(|&bound| bound == 0)
        && (1..=colours).all(fits)
}

/// Where the parts of a saved state are.
pub struct Regions {
    started: usize,
    cells: Range<usize>,
    /// The counters follow these, the streams first.
    pub rows: Range<usize>,
    ended: usize,
}

impl<S: Subject> Harness<'_, S> {
    pub fn regions(&self, state: &[u8]) -> Regions {
        let layout = self.batch.layout();
        let slots = self.batch.slots();
        let started = LABEL + 1 + usize::from(state[LABEL]);
        let cells = started + 1..started + 1 + slots * layout.shape.cells();
        let rows = cells.end..cells.end + self.batch.games() * layout.state_bytes;
        Regions { started, cells, ended: rows.end + slots * COUNTERS, rows }
    }

    /// The batch's state, without its checksum.
    fn unsealed(&self) -> Vec<u8> {
        let mut state = self.batch.save().unwrap();
        state.truncate(state.len() - 4);
        state
    }

    /// Has the subject move every game ahead.
    pub fn skip_ahead(&mut self) {
        let mut state = self.unsealed();
        let rows = self.regions(&state).rows;
        let rows = state[rows].chunks_mut(self.batch.layout().state_bytes);
        for (game, row) in self.twins.games.iter_mut().zip(rows) {
            self.subject.skip_ahead(&mut game.twin, row, &mut self.rng);
        }
        state.extend(crc32fast::hash(&state).to_le_bytes());
        self.batch.restore(&state, Seeds::Keep).unwrap();
    }

    /// Damages the state of a batch that has started. Another batch must refuse that and stay as it
    /// was, or if games could be in such a state, take it and play on.
    pub fn damage(&mut self) {
        let mut spare = self.new_batch();
        let good = self.unsealed();
        let layout = self.batch.layout();
        let slots = self.batch.slots();
        let channels = self.subject.channels();
        let Regions { started, cells, rows, ended } = self.regions(&good);

        let rng = &mut self.rng;
        let regions =
            [0..cells.start, cells.clone(), rows.clone(), rows.end..ended, ended..good.len()];
        let regions = Vec::from_iter(regions.into_iter().filter(|region| !region.is_empty()));
        let region = &regions[below(rng, regions.len())];
        let at = region.start + below(rng, region.len());
        let values =
            [good[at].wrapping_add(1), good[at].wrapping_sub(1), channels, 127, rng.bits() as u8];
        let mut state = good.clone();
        match rng.below(8) {
            0 => state.resize(below(rng, state.len() + 3), 0),
            _ => state[at] = values[below(rng, values.len())],
        }
        let summed = rng.below(8) != 0;

        // Games that have not started have no state yet.
        let rest_is_sound = summed
            && state.len() == good.len()
            && state[..started] == good[..started]
            && (state[started] == 1 || (state[started] == 0 && rows.is_empty()))
            && state[cells.clone()].iter().all(|&cell| cell < channels)
            && state[cells].chunks(layout.shape.cells()).all(|board| self.subject.is_board(board))
            && (state[ended..].chunks(Self::SEATS))
                .all(|flags| flags[0] < 4 && flags.first() == flags.last());
        let sound = if rest_is_sound && rows.contains(&at) {
            let row = state[rows.clone()]
                .chunks(layout.state_bytes)
                .nth((at - rows.start) / layout.state_bytes);
            self.subject.is_state(row.unwrap())
        } else {
            rest_is_sound
        };
        state.extend((crc32fast::hash(&state) ^ u32::from(!summed)).to_le_bytes());

        let before = spare.save().unwrap();
        let outcome = spare.restore(&state, Seeds::Keep);
        assert!(sound == outcome.is_ok(), "byte {at}: {outcome:?}");
        assert!(matches!(outcome, Ok(()) | Err(Error::Invalid { .. })), "{outcome:?}");
        if outcome.is_err() {
            assert!(spare.save().unwrap() == before, "a refusal changed a game");
        } else if Self::SEATS == 1 {
            // Only a game for two has bytes that mean nothing, such as its second stream.
            assert!(spare.save().unwrap() == state, "byte {at} was lost");
        }
        for action in 0..3 {
            let step = spare.step(&self.engine, &vec![action; slots], &mut Step::default());
            assert!(matches!(step, Ok(()) | Err(Error::Invalid { .. })), "{step:?}");
        }
        spare.restore(&spare.save().unwrap(), Seeds::Keep).expect("play keeps a state sound");
    }
}
