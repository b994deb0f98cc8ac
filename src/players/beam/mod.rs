//! A Puyo player: it builds a long chain, and fires it when waiting promises no more.

mod aim;
mod judge;
mod ledger;
mod search;
mod sketch;

use itertools::izip;

use super::{Choice, best};
use crate::boards::Boards;
use crate::engine::Engine;
use crate::error::{Error, Result, all_at_most, within};
use crate::games::{Puyo, Standing};
use crate::memory::SUNDRIES;
use aim::Aim;
use search::Search;

const GAME: Puyo = Puyo::TSU;
const COLUMNS: usize = GAME.columns;
const ACTIONS: usize = 22;
/// A field may hold one colour more than a standard game deals. Garbage comes after it.
const COLOURS: u8 = 5;

type Field = [u8; GAME.rows * COLUMNS];
type Pair = [u8; 2];

/// The settings of [`Engine::beam`]. Time grows in step with the width and with the depth.
///
/// ```
/// use tilefall::Beam;
///
/// let hasty = Beam { width: 4, depth: 3, ..Beam::default() };
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beam {
    /// How many fields to follow in each imagined future, from 1 to 1000.
    pub width: usize,
    /// How many pairs to look ahead, those in sight included: from 1 to 64.
    pub depth: usize,
    /// Picks the pairs that are imagined past those in sight.
    pub seed: u64,
}

impl Default for Beam {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Beam {
    pub(crate) const DEFAULT: Self = Self { width: 24, depth: 8, seed: 0 };
    pub(crate) const MAX_WIDTH: usize = 1000;
    pub(crate) const MAX_DEPTH: usize = 64;

    /// A rough cost of searching `count` fields.
    pub(crate) fn nanos(self, count: usize) -> usize {
        [self.width, self.depth, count].into_iter().fold(100_000, usize::saturating_mul)
    }
}

impl Engine<'_> {
    /// Chooses a placement for each field of [`Puyo::TSU`], which may hold garbage and five colours.
    ///
    /// `previews` has the same number of pairs for each field, from one to three: the pair to
    /// place, then those that follow. Floating puyos count as fallen.
    ///
    /// The value of a legal placement is roughly the number of links that it should lead to, with a
    /// bonus for firing ten or more. It ranks the placements on one field, and predicts no score.
    /// The answer for a field depends only on that field, its pairs and the settings.
    ///
    /// ```
    /// use tilefall::games::{Batch, Episodes, Puyo, Seeds};
    /// use tilefall::{Beam, Engine};
    ///
    /// let engine = Engine::default();
    /// let mut game = Batch::new(&Puyo::TSU, 1, Episodes::default(), 0)?;
    /// game.reset(&engine, Seeds::One(7), None, None)?;
    ///
    /// let seen = game.view();
    /// let choice = engine.beam(seen.boards, seen.preview(0).as_chunks().0, Beam::default())?;
    /// assert!(choice.values[0].iter().all(|value| value.is_finite()));
    /// game.step(&engine, &choice.actions)?;
    /// # Ok::<(), tilefall::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Puyo::resolve`], and if a setting, a colour or the number of pairs is out of range.
    pub fn beam(&self, fields: &[u8], previews: &[[u8; 2]], settings: Beam) -> Result<Choice<22>> {
        self.beam_versus(fields, previews, &[], settings)
    }

    /// Like [`beam`](Self::beam), for seats of [`Versus::TSU`](crate::games::Versus::TSU), with a
    /// standing for each field, or none at all. The more garbage is on its way, the shorter a chain
    /// it will fire in answer. A busy seat gets action 0, with a value of 0.
    ///
    /// # Errors
    /// As [`beam`](Self::beam), and if the standings do not match the fields in number.
    pub fn beam_versus(
        &self,
        fields: &[u8],
        previews: &[[u8; 2]],
        standings: &[Standing],
        settings: Beam,
    ) -> Result<Choice<22>> {
        let fields = Boards::new(fields, GAME.shape()?)?;
        let Choice { mut actions, mut values } = Choice::zeroed(fields.count())?;
        self.beam_into(fields, previews, standings, settings, &mut actions, &mut values)?;
        Ok(Choice { actions, values })
    }

    pub(crate) fn beam_into<Action: From<u8> + Send>(
        &self,
        fields: Boards,
        previews: &[Pair],
        standings: &[Standing],
        settings: Beam,
        actions: &mut [Action],
        values: &mut [[f64; ACTIONS]],
    ) -> Result<()> {
        within("width", settings.width, 1..=Beam::MAX_WIDTH)?;
        within("depth", settings.depth, 1..=Beam::MAX_DEPTH)?;
        let Some(each) = (1..=3).find(|each| each * fields.count() == previews.len()) else {
            let allowed = format!("1, 2 or 3 for each of {} fields", fields.count());
            return Err(Error::invalid("the number of pairs", previews.len(), allowed));
        };
        if ![0, fields.count()].contains(&standings.len()) {
            return Err(Error::invalid("the number of standings", standings.len(), fields.count()));
        }
        all_at_most("fields", fields.cells(), GAME.garbage())?;
        GAME.check_pairs(previews)?;
        // Each field of a beam that is twice as wide is copied a few times for each action.
        self.working_in(2 * settings.width * ACTIONS * 8 * size_of::<Field>() + SUNDRIES).run(
            settings.nanos(fields.count()),
            izip!(fields.chunks(1), previews.chunks(each), actions, values),
            || Search::new(self, settings),
            |search, i, (field, preview, action, values)| {
                let field =
                    (*GAME.fallen(self, field, 0)?).try_into().expect("a task is one field");
                *values = match standings.get(i).map_or(Some(Aim::CALM), Aim::of) {
                    Some(aim) => search.values(&field, preview, aim)?,
                    None => std::array::from_fn(
                        |action| if action == 0 { 0.0 } else { f64::NEG_INFINITY },
                    ),
                };
                *action = best(values).into();
                Ok(())
            },
        )
    }
}
