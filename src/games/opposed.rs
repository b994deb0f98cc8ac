//! Games for two, as the first seat of each sees them when the second belongs to an opponent.

use itertools::{Itertools, izip};

use super::batch::Batch;
use super::step::{Finished, Step, StepOut};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::memory::{collect, zeros};
use crate::random::Rng;

pub(crate) const THEIR_ACTIONS: &str = "the opponent's actions";

impl Batch {
    /// Steps with the first seats' actions and the second seats', which with none play at random.
    /// `out` has rows for the first seats alone.
    pub(crate) fn step_opposed(
        &mut self,
        engine: &Engine,
        own: &[u8],
        theirs: Option<&[u8]>,
        out: StepOut,
    ) -> Result<Finished> {
        let theirs = theirs.map_or_else(|| self.random_answers(engine), |all| Ok(all.to_vec()))?;
        let both = collect(self.count(), own.iter().copied().interleave(theirs))?;
        let step = self.step(engine, &both).map_err(by_game)?;
        one_seat(&step.rewards, 0, 1, out.rewards);
        one_seat(&step.terminated, 0, 1, out.terminated);
        one_seat(&step.truncated, 0, 1, out.truncated);
        one_seat(&step.masks, 0, self.actions(), out.masks);
        one_seat(&step.illegal, 0, 1, out.illegal);
        one_seat(&step.notes, 0, 1, out.notes);
        Ok(step.finished)
    }

    /// The same, with a result of its own. This is for the fuzzer.
    #[doc(hidden)]
    pub fn step_first_seats(
        &mut self,
        engine: &Engine,
        own: &[u8],
        theirs: Option<&[u8]>,
    ) -> Result<Step> {
        let mut step = Step::zeroed(self.count() / 2, self.rules.layout())?;
        step.finished = self.step_opposed(engine, own, theirs, step.as_out())?;
        Ok(step)
    }

    /// A legal action for each second seat. It follows from the game's state, hidden stream
    /// included, and so is the same again after a restore.
    fn random_answers(&self, engine: &Engine) -> Result<Vec<u8>> {
        let (masks, mut answers) = (self.masks(engine)?, zeros(self.count() / 2)?);
        for (first, answer) in izip!((0..).step_by(2), &mut answers) {
            let mask = &masks[(first + 1) * self.actions()..][..self.actions()];
            let mut rng =
                Rng::for_slot(!self.slots.rngs[first].0, self.slots.steps[first] as usize);
            let skip = rng.below(mask.iter().sum::<u8>().into()) as usize;
            *answer = mask.iter().positions(|&legal| legal == 1).nth(skip).unwrap_or(0) as u8;
        }
        Ok(answers)
    }
}

/// Copies one seat's rows of `len` items, out of those of both.
pub(crate) fn one_seat<T: Copy>(all: &[T], seat: usize, len: usize, out: &mut [T]) {
    if len == 1 {
        return izip!(out, all.chunks_exact(2)).for_each(|(out, both)| *out = both[seat]);
    }
    for (out, both) in izip!(out.chunks_exact_mut(len), all.chunks_exact(2 * len)) {
        out.copy_from_slice(&both[seat * len..][..len]);
    }
}

/// Restates an error about a slot as one about its game.
fn by_game(mut error: Error) -> Error {
    if let Error::Invalid { name, index: Some(slot), .. } = &mut error {
        (*name, *slot) = (if *slot % 2 == 1 { THEIR_ACTIONS } else { *name }, *slot / 2);
    }
    error
}
