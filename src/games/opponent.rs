//! A step as the first seat of each game sees it, when the second belongs to an opponent.

use itertools::{Itertools, izip};

use super::batch::{Batch, one_for_each};
use super::game::Game;
use super::report::{Report, Seats, Step};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::memory::collect;
use crate::random::Rng;

pub(crate) const THEIR_ACTIONS: &str = "the opponent's actions";

/// How the second seats act.
#[derive(Clone, Copy, Debug)]
pub enum Opponent<'a> {
    /// Each takes any legal action. That follows from the game's state, hidden stream included, and
    /// so is the same again after a restore.
    Random,
    /// They take these, one for each game.
    Actions(&'a [u8]),
}

impl<G: Game> Batch<G> {
    /// Wraps [`step`](Self::step) for the first seats of games for two: `actions`, the results and
    /// the place of an error all count games, not slots.
    ///
    /// # Errors
    /// As [`step`](Self::step), and if the game is for one.
    pub fn step_against(
        &mut self,
        engine: &Engine,
        actions: &[u8],
        opponent: Opponent,
        step: &mut Step,
    ) -> Result<()> {
        let theirs = match opponent {
            Opponent::Random => &self.random_actions(engine)?,
            Opponent::Actions(theirs) => theirs,
        };
        for seat in [actions, theirs] {
            one_for_each("the number of actions", seat.len(), self.games(), "game")?;
        }
        let both = collect(self.games(), izip!(actions, theirs).map(|(&a, &b)| [a, b]))?;
        self.step_observed_by(Seats::First, engine, both.as_flattened(), step).map_err(by_game)?;

        Seats::First.select::<G, _>(&mut step.rewards, 1);
        Seats::First.select::<G, _>(&mut step.terminated, 1);
        Seats::First.select::<G, _>(&mut step.truncated, 1);
        self.keep_first_seats(&mut step.report);
        if let Some(finished) = &mut step.finished {
            self.keep_first_seats(&mut finished.report);
        }
        Ok(())
    }

    fn keep_first_seats(&self, report: &mut Report) {
        Seats::First.select::<G, _>(&mut report.masks, self.layout.actions);
        Seats::First.select::<G, _>(&mut report.scores, 1);
        Seats::First.select::<G, _>(&mut report.illegal, 1);
        Seats::First.select::<G, _>(&mut report.notes, 1);
    }

    /// What [`Opponent::Random`] would do in each game.
    pub(crate) fn random_actions(&self, engine: &Engine) -> Result<Vec<u8>> {
        let masks = self.masks(engine, Seats::Second)?;
        let choose = |(game, mask): (usize, &[i8])| {
            let steps = self.slots.steps[game * G::SEATS];
            let mut rng = Rng::for_slot(!self.slots.rngs[game].0, steps as usize);
            let choice = rng.below(mask.iter().map(|&legal| legal as u32).sum()) as usize;
            mask.iter().positions(|&legal| legal == 1).nth(choice).unwrap_or(0) as u8
        };
        collect(self.games(), masks.chunks(self.layout.actions).enumerate().map(choose))
    }
}

/// Restates an error about a slot as one about its game.
fn by_game(mut error: Error) -> Error {
    if let Error::Invalid { name, index: Some(index), .. } = &mut error {
        if *index % 2 == 1 {
            *name = THEIR_ACTIONS;
        }
        *index /= 2;
    }
    error
}
