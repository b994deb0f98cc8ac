//! An environment's keywords, as the settings of a game and its episodes.

use std::ops::RangeInclusive;

use itertools::Itertools;
use pyo3::prelude::*;

use super::input::{Input, tuple};
use super::scalars::{Object, flag, float, integer, merges, shown};
use crate::games::reset::once_or_each;
use crate::games::{Autoreset, Episodes, Game, Game2048, IllegalAction, Preview, Puyo};
use crate::games::{Versus, VersusOpening};
use crate::memory::collect;
use crate::numbers::Domain;
use crate::slide::MAX_SIDE;
use crate::{Engine, Error, Rules2048};

const REWARDS: [(&str, bool); 2] = [("score", false), ("chains", true)];

/// A dict that holds every keyword.
pub(super) struct Options<'py>(pub Object<'py>);

impl<'py> Options<'py> {
    pub fn optional(&self, name: &str) -> PyResult<Option<Object<'py>>> {
        Ok(Some(self.0.get_item(name)?).filter(|value| !value.is_none()))
    }

    pub fn integer(&self, name: &'static str, range: RangeInclusive<usize>) -> PyResult<usize> {
        integer(name, &self.0.get_item(name)?, range)
    }

    pub fn float(&self, name: &'static str) -> PyResult<f64> {
        float(name, &self.0.get_item(name)?)
    }

    pub fn flag(&self, name: &str) -> PyResult<bool> {
        flag(name, &self.0.get_item(name)?)
    }

    fn limit(&self, name: &'static str) -> PyResult<Option<u32>> {
        let limit = |value| Ok(integer(name, &value, 1..=u32::MAX as usize)? as u32);
        self.optional(name)?.map(limit).transpose()
    }

    pub fn choice<T: Copy>(&self, name: &'static str, choices: &[(&str, T)]) -> PyResult<T> {
        let value = self.0.get_item(name)?;
        let given = value.extract::<String>().unwrap_or_default();
        choices.iter().find(|choice| choice.0 == given).map(|choice| choice.1).ok_or_else(|| {
            let allowed = choices.iter().map(|choice| format!("'{}'", choice.0)).join(" or ");
            Error::invalid(name, shown(&value), allowed).into()
        })
    }

    pub fn episodes(&self) -> PyResult<Episodes> {
        use {Autoreset::*, IllegalAction::*};
        let modes = [("NextStep", NextStep), ("SameStep", SameStep), ("Disabled", Disabled)];
        let autoreset =
            self.optional("autoreset_mode")?.map(|_| self.choice("autoreset_mode", &modes));
        let reactions = [("ignore", Ignore), ("end", End), ("raise", Raise)];
        Ok(Episodes {
            autoreset: autoreset.transpose()?,
            max_steps: self.limit("max_episode_steps")?,
            max_illegal: self.limit("max_illegal_actions")?,
            illegal_action: self.choice("illegal_action", &reactions)?,
            illegal_penalty: self.float("illegal_penalty")?,
        })
    }

    pub fn rules_2048(&self) -> PyResult<Rules2048> {
        let read_tile = |tile| integer("win_tile", &tile, 4..=usize::MAX / 2 + 1);
        let win_tile = self.optional("win_tile")?.map(read_tile).transpose()?;
        Ok(Rules2048 {
            four_probability: self.float("four_probability")?,
            spawn_on_noop: self.flag("spawn_on_noop")?,
            win_tile: win_tile.map(|tile| tile as u64),
            lose_when_full: self.flag("lose_when_full")?,
            merges: merges(&self.0.get_item("chain_merges")?)?,
        })
    }

    /// The options that Puyo has for one or for two.
    fn puyo(&self) -> PyResult<Puyo> {
        Ok(Puyo {
            rows: self.integer("rows", Puyo::ROWS)?,
            columns: self.integer("columns", Puyo::COLUMNS)?,
            colours: self.integer("colours", Puyo::COLOURS)? as u8,
            k: self.integer("k", 1..=usize::MAX)?,
            ..Puyo::TSU
        })
    }
}

/// What a reset of so many `games` was given besides boards.
pub(super) struct StartOptions<'a, 'py> {
    pub games: usize,
    pub pairs: Option<&'a Object<'py>>,
    pub garbage: Option<Vec<[u32; 2]>>,
}

/// A game that Python can set up.
pub(super) trait FromPython: Game + Copy {
    fn from_options(options: &Options) -> PyResult<Self>;

    /// One opening for all games or one for each, if any was given.
    fn openings(&self, _given: StartOptions) -> PyResult<Option<Vec<Self::Opening>>> {
        Ok(None)
    }
}

impl FromPython for Game2048 {
    fn from_options(options: &Options) -> PyResult<Self> {
        Ok(Self {
            rows: options.integer("rows", 1..=MAX_SIDE)?,
            columns: options.integer("columns", 1..=MAX_SIDE)?,
            rules: options.rules_2048()?,
        })
    }
}

impl FromPython for Puyo {
    fn from_options(options: &Options) -> PyResult<Self> {
        Ok(Self { reward_chains: options.choice("reward", &REWARDS)?, ..options.puyo()? })
    }

    fn openings(&self, given: StartOptions) -> PyResult<Option<Vec<Preview>>> {
        let Some(pairs) = given.pairs else { return Ok(None) };
        let input = shared_or_each("pairs", pairs, &[3, 2], given.games)?;
        let puyos = input.copy(Engine::default(), Domain::Colours(self.colours))?;
        let previews: &[Preview] = bytemuck::cast_slice(&puyos);
        Ok(Some(collect(previews.len(), previews.iter().copied())?))
    }
}

impl FromPython for Versus {
    fn from_options(options: &Options) -> PyResult<Self> {
        let puyo = options.puyo()?;
        Ok(Self { puyo, link_steps: options.integer("link_steps", Self::LINK_STEPS)? })
    }

    fn openings(&self, mut given: StartOptions) -> PyResult<Option<Vec<VersusOpening>>> {
        let garbage = given.garbage.take().unwrap_or(vec![[0; 2]]);
        once_or_each("the length of garbage", garbage.len(), 1, given.games)?;
        let previews = self.puyo.openings(given)?;
        let count = garbage.len().max(previews.as_ref().map_or(0, Vec::len));
        let opening = |game: usize| VersusOpening {
            preview: previews.as_ref().map(|previews| previews[game % previews.len()]),
            garbage: garbage[game % garbage.len()],
        };
        Ok(Some(collect(count, (0..count).map(opening))?))
    }
}

/// An array of shape `one` for all `games`, or with one such for each.
pub(super) fn shared_or_each<'py>(
    name: &'static str,
    given: &Object<'py>,
    one: &[usize],
    games: usize,
) -> PyResult<Input<'py>> {
    let input = Input::new(name, given)?;
    let each = [&[games], one].concat();
    if input.dims() != one && input.dims() != each {
        return Err(input.wrong_shape(&format!("{} or {}", tuple(one), tuple(&each))));
    }
    Ok(input)
}
