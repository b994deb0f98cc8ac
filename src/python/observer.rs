//! An observation as the arrays that the user asked for.

use itertools::{chain, izip};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use super::options::Options;
use super::output::{Output, hand_over};
use super::run::run_to_end;
use super::scalars::Object;
use crate::Engine;
use crate::games::{Layout, Observation, Part};

/// The form of an observation.
#[derive(Clone, Copy)]
pub(super) enum Form {
    /// Each part as it is.
    Default,
    /// Each part with a last axis of channels. Counts stay as they are.
    OneHot,
    /// All those in one row of floats.
    Flat,
}

const FORMS: [(&str, Form); 3] =
    [("default", Form::Default), ("onehot", Form::OneHot), ("flat", Form::Flat)];

/// The arrays that a [`Form`] is written to. They are far larger than the games, so a step makes
/// them before any game moves.
pub(super) enum Room<'py> {
    Default,
    OneHot(Vec<Output<'py, u8>>),
    Flat(Output<'py, f32>),
}

pub(super) struct Observer {
    pub layout: Layout,
    engine: Engine<'static>,
    form: Form,
    /// The names of the game's parts, and then of its counts.
    names: Vec<Py<PyString>>,
    /// With a key, an observation is a dict of the game under that key, and its mask.
    key: Option<Py<PyAny>>,
    /// With a key of its own, that mask is bool.
    mask_key: Option<Py<PyAny>>,
}

impl Observer {
    pub fn new(layout: Layout, engine: Engine<'static>, options: &Options) -> PyResult<Self> {
        let name = |part: &Part| PyString::intern(options.0.py(), part.name).unbind();
        Ok(Self {
            engine,
            form: options.choice("observation", &FORMS)?,
            names: chain(&layout.parts, &layout.counts).map(name).collect(),
            key: options.optional("observation_key")?.map(Object::unbind),
            mask_key: options.optional("mask_key")?.map(Object::unbind),
            layout,
        })
    }

    /// The number of bytes in one observation, but for its few counts.
    pub fn bytes(&self) -> usize {
        match self.form {
            Form::Default => self.layout.parts.iter().map(Part::size).sum(),
            Form::OneHot => self.layout.flat_len(),
            Form::Flat => self.layout.flat_len() * size_of::<f32>(),
        }
    }

    /// Room for observations in the user's form. `batch` holds their first axes.
    #[inline]
    pub fn room<'py>(&self, py: Python<'py>, batch: &[usize]) -> PyResult<Room<'py>> {
        let Layout { parts, channels, .. } = &self.layout;
        let one_hot =
            |part: &Part| Output::new(py, batch, &[&part.dims, &[*channels][..]].concat());
        Ok(match self.form {
            Form::Default => Room::Default,
            Form::OneHot => Room::OneHot(parts.iter().map(one_hot).collect::<PyResult<_>>()?),
            Form::Flat => Room::Flat(Output::new(py, batch, &[self.layout.flat_len()])?),
        })
    }

    /// One array, or if the form of the `room` keeps several parts apart, a dict of them.
    #[inline]
    pub fn arrays<'py>(
        &self,
        py: Python<'py>,
        seen: &mut Observation,
        room: Room<'py>,
        batch: &[usize],
    ) -> PyResult<Object<'py>> {
        let Self { layout, engine, .. } = self;
        let mut one_hot = match room {
            Room::Default => Vec::new().into_iter(),
            Room::OneHot(arrays) => arrays.into_iter(),
            Room::Flat(mut array) => {
                let out = array.slice();
                run_to_end(py, out.len() / 8, || layout.flatten(engine, seen, out))?;
                return array.finish();
            }
        };
        let mut parts = izip!(&layout.parts, &mut seen.parts).map(|(part, cells)| {
            let Some(mut array) = one_hot.next() else {
                return hand_over(py, cells, batch, &part.dims);
            };
            let out = array.slice();
            run_to_end(py, out.len() / 8, || layout.one_hot(engine, cells, out))?;
            array.finish()
        });
        if self.names.len() == 1
            && let Some(only) = parts.next()
        {
            return only;
        }
        let counts = izip!(&layout.counts, &mut seen.counts)
            .map(|(part, numbers)| hand_over(py, numbers, batch, &part.dims));
        let dict = PyDict::new(py);
        for (name, array) in izip!(&self.names, parts.chain(counts)) {
            dict.set_item(name, array?)?;
        }
        Ok(dict.into_any())
    }

    /// The [`arrays`](Self::arrays), with the masks beside them if the options ask for that.
    #[inline]
    pub fn observation<'py>(
        &self,
        py: Python<'py>,
        seen: &mut Observation,
        masks: &[i8],
        room: Room<'py>,
        batch: &[usize],
    ) -> PyResult<Object<'py>> {
        let games = self.arrays(py, seen, room, batch)?;
        let Some(key) = &self.key else { return Ok(games) };
        let dict = PyDict::new(py);
        dict.set_item(key, games)?;
        if let Some(mask_key) = &self.mask_key {
            dict.set_item(mask_key, self.bool_masks(py, masks, batch)?)?;
        } else {
            let masks = Output::copy(py, masks, batch, &[self.layout.actions])?;
            dict.set_item(intern!(py, "action_mask"), masks)?;
        }
        Ok(dict.into_any())
    }

    pub fn bool_masks<'py>(
        &self,
        py: Python<'py>,
        masks: &[i8],
        batch: &[usize],
    ) -> PyResult<Object<'py>> {
        let mut out = Output::new(py, batch, &[self.layout.actions])?;
        for (legal, &byte) in izip!(out.slice(), masks) {
            *legal = byte != 0;
        }
        out.finish()
    }
}
