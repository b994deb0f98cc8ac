//! A Puyo player: it builds a long chain, and fires it when waiting promises no more.

mod aim;
mod bitboards;
mod futures;
mod judge;
mod ledger;
mod search;

use itertools::izip;

use super::{Choice, best};
use crate::boards::Boards;
use crate::engine::Engine;
use crate::error::{Error, Result, all_at_most, within};
use crate::games::{Pair, Puyo, Standing};
use aim::Aim;
use search::Search;

const GAME: Puyo = Puyo::TSU;
const COLUMNS: usize = GAME.columns;
const ACTIONS: usize = GAME.actions();
/// A field may hold one colour more than a standard game deals. Garbage comes after it.
const COLOURS: u8 = 5;

type Field = [u8; GAME.rows * COLUMNS];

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
    /// Aims at one chain of so many points, at least 1. The default, `None`, aims at ten links.
    ///
    /// Placements are then ranked by the chains that the search really fires, and the futures are
    /// fixed, so the seed does not matter.
    pub score: Option<u32>,
}

impl Default for Beam {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Beam {
    pub(crate) const DEFAULT: Self = Self { width: 24, depth: 8, seed: 0, score: None };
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
    /// bonus for firing what it aims at. It ranks the placements on one field, and predicts no score.
    /// The answer for a field depends only on that field, its pairs and the settings.
    ///
    /// For seats of [`Versus::TSU`](crate::games::Versus::TSU), `standings` has one for each field,
    /// and otherwise it is empty. The more garbage is on its way, the shorter a chain the player will
    /// fire in answer. A busy seat gets action 0, with a value of 0.
    ///
    /// ```
    /// use tilefall::{Beam, Engine};
    ///
    /// let empty = [0; 13 * 6];
    /// let choice = Engine::default().beam(&empty, &[[1, 2], [3, 3]], &[], Beam::default())?;
    /// assert!(choice.values[0].iter().all(|value| value.is_finite()));
    /// # Ok::<(), tilefall::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Puyo::resolve`], and if a setting, a colour, or the number of pairs or of standings is
    /// out of range.
    pub fn beam(
        &self,
        fields: &[u8],
        previews: &[Pair],
        standings: &[Standing],
        settings: Beam,
    ) -> Result<Choice<22>> {
        let fields = Boards::new(fields, GAME.shape()?)?;
        within("width", settings.width, 1..=Beam::MAX_WIDTH)?;
        within("depth", settings.depth, 1..=Beam::MAX_DEPTH)?;
        within("score", settings.score.unwrap_or(1), 1..=u32::MAX)?;
        let Some(each) = (1..=3).find(|each| each * fields.count() == previews.len()) else {
            let allowed = format!("1, 2 or 3 for each of {} fields", fields.count());
            return Err(Error::invalid("the number of pairs", previews.len(), allowed));
        };
        if ![0, fields.count()].contains(&standings.len()) {
            return Err(Error::invalid("the number of standings", standings.len(), fields.count()));
        }
        all_at_most("fields", fields.cells(), GAME.garbage())?;
        GAME.check_pairs(previews)?;
        let mut choice = Choice::zeroed(fields.count())?;
        let tasks =
            izip!(fields.chunks(1), previews.chunks(each), &mut choice.actions, &mut choice.values);
        let search = || Search::new(self, settings);
        let nanos = settings.nanos(fields.count());
        let calm = Aim::calm(settings.score);
        self.run(nanos, tasks, search, |search, i, (field, preview, action, values)| {
            let Some(aim) = standings.get(i).map_or(Some(calm), |it| calm.facing(it)) else {
                // The seat is busy.
                values[1..].fill(f64::NEG_INFINITY);
                return Ok(());
            };
            let fallen = GAME.fallen(self, field, 0)?;
            let field = fallen.first_chunk().expect("a task is one field");
            *values = search.values(field, preview, aim)?;
            *action = best(values);
            Ok(())
        })?;
        Ok(choice)
    }
}
