//! An environment's keywords, as the settings of a game and its episodes.

use std::ops::RangeInclusive;

use itertools::Itertools;
use pyo3::prelude::*;

use super::scalars::{Object, flag, float, integer, merges, shown};
use crate::Error;
use crate::games::game::Rules;
use crate::games::observe::Form;
use crate::games::{Autoreset, Episodes, Game, Game2048, IllegalAction, Puyo, Variant2048, Versus};
use crate::slide::MAX_SIDE;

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

    fn float(&self, name: &'static str) -> PyResult<f64> {
        float(name, &self.0.get_item(name)?)
    }

    pub fn flag(&self, name: &str) -> PyResult<bool> {
        flag(name, &self.0.get_item(name)?)
    }

    fn limit(&self, name: &'static str) -> PyResult<Option<u32>> {
        let limit = |value| Ok(integer(name, &value, 1..=u32::MAX as usize)? as u32);
        self.optional(name)?.map(limit).transpose()
    }

    fn choice<T: Copy>(&self, name: &'static str, choices: &[(&str, T)]) -> PyResult<T> {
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

    pub fn form(&self) -> PyResult<Form> {
        use Form::*;
        self.choice("observation", &[("default", Default), ("onehot", OneHot), ("flat", Flat)])
    }

    /// The rules of the game that Python calls `name`.
    pub fn rules(&self, name: &str) -> PyResult<Box<dyn Rules>> {
        let game: &dyn Game = match name {
            "2048" => &self.game_2048()?,
            "puyo" => &Puyo { reward_chains: self.choice("reward", &REWARDS)?, ..self.puyo()? },
            "versus" => &Versus::new(self.puyo()?)
                .link_steps(self.integer("link_steps", Versus::LINK_STEPS)?),
            _ => return Err(Error::invalid("game", name, "one that the engine has").into()),
        };
        Ok(game.rules()?)
    }

    fn game_2048(&self) -> PyResult<Variant2048> {
        let win_tile = self
            .optional("win_tile")?
            .map(|_| self.integer("win_tile", 4..=usize::MAX / 2 + 1))
            .transpose()?;
        let game = Game2048 {
            rows: self.integer("rows", 1..=MAX_SIDE)?,
            columns: self.integer("columns", 1..=MAX_SIDE)?,
            four_probability: self.float("four_probability")?,
            spawn_on_noop: self.flag("spawn_on_noop")?,
            win_tile: win_tile.map(|tile| tile as u64),
            lose_when_full: self.flag("lose_when_full")?,
        };
        Ok(game.with_merges(merges(&self.0.get_item("chain_merges")?)?))
    }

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
