//! Games as the arrays of an observation.

use bytemuck::NoUninit;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use super::output::{Number, Output};
use super::run::run_to_end;
use super::scalars::Object;
use crate::Engine;
use crate::games::View;
use crate::games::game::{Layout, Part};
use crate::games::observe::Form;

pub(super) struct Observer {
    engine: Engine<'static>,
    pub form: Form,
    /// The names of the game's parts.
    names: Vec<Py<PyString>>,
    /// The axes of each part as it is, and one-hot, and the length of them all.
    plain: Vec<Vec<usize>>,
    hot: Vec<Vec<usize>>,
    flat: usize,
    /// With a key, an observation is a dict of the game under that key, and its mask.
    key: Option<Py<PyAny>>,
    /// With a key of its own, that mask is bool.
    mask_key: Option<Py<PyAny>>,
}

/// An observation being written, in each [`Form`].
pub(super) enum Room<'py> {
    Default(Vec<Output<'py, u8>>),
    OneHot(Vec<Output<'py, u8>>),
    Flat(Output<'py, f32>),
}

impl Observer {
    pub fn new(
        py: Python,
        engine: Engine<'static>,
        layout: &Layout,
        form: Form,
        keys: [Option<Object>; 2],
    ) -> Self {
        let names = layout.parts.iter().map(|part| PyString::intern(py, part.name).unbind());
        let [key, mask_key] = keys.map(|key| key.map(Object::unbind));
        let plain = Vec::from_iter(layout.parts.iter().map(|part| part.dims.clone()));
        let hot = plain.iter().map(|dims| [dims, &[layout.channels][..]].concat()).collect();
        let flat = layout.observed() * layout.channels;
        Self { engine, form, names: names.collect(), plain, hot, flat, key, mask_key }
    }

    /// The most that a step allocates for a game after it has moved: flags, a copy of the mask, and
    /// if it `replaces` finished games, a last info and a last observation in objects of its own.
    pub fn late_bytes(&self, layout: &Layout, replaces: bool) -> usize {
        const OBJECT: usize = 256;
        let (flags, objects) = (16, layout.parts.len() + 1 + 2 * usize::from(self.key.is_some()));
        let last = layout.step_bytes() + layout.observed_bytes(self.form) + objects * OBJECT;
        flags + layout.actions + if replaces { last } else { 0 }
    }

    /// Room for the observation of some games in a `form`. `batch` holds its first axes.
    pub fn room<'py>(&self, py: Python<'py>, form: Form, batch: &[usize]) -> PyResult<Room<'py>> {
        let each = |shapes: &[Vec<usize>]| -> PyResult<_> {
            let mut arrays = Vec::with_capacity(shapes.len());
            for dims in shapes {
                arrays.push(Output::new(py, batch, dims)?);
            }
            Ok(arrays)
        };
        Ok(match form {
            Form::Default => Room::Default(each(&self.plain)?),
            Form::OneHot => Room::OneHot(each(&self.hot)?),
            Form::Flat => Room::Flat(Output::new(py, batch, &[self.flat])?),
        })
    }

    /// Writes some games. This runs no Python code.
    pub fn fill(&self, py: Python, room: &mut Room, view: View) -> crate::Result<()> {
        let parts = &view.layout.parts;
        match room {
            Room::Default(arrays) => {
                parts.iter().zip(arrays).for_each(|(part, out)| view.copy(part, out.slice()));
                Ok(())
            }
            Room::OneHot(arrays) => (parts.chunks(1).zip(arrays))
                .try_for_each(|(part, out)| self.one_hot(py, view, part, out.slice())),
            Room::Flat(out) => self.one_hot(py, view, parts, out.slice()),
        }
    }

    /// One array, or if the form keeps several parts apart, a dict of them.
    pub fn arrays<'py>(&self, py: Python<'py>, room: Room<'py>) -> PyResult<Object<'py>> {
        let mut arrays = match room {
            Room::Flat(out) => return out.finish(),
            Room::Default(arrays) | Room::OneHot(arrays) => arrays,
        };
        if let Some(only) = arrays.pop_if(|_| self.names.len() == 1) {
            return only.finish();
        }
        let dict = PyDict::new(py);
        for (name, out) in self.names.iter().zip(arrays) {
            dict.set_item(name, out.finish()?)?;
        }
        Ok(dict.into_any())
    }

    /// The [`arrays`](Self::arrays), with the masks beside them if the options ask for that.
    pub fn observation<'py>(
        &self,
        py: Python<'py>,
        room: Room<'py>,
        masks: &[i8],
        batch: &[usize],
    ) -> PyResult<Object<'py>> {
        let games = self.arrays(py, room)?;
        let Some(key) = &self.key else { return Ok(games) };
        let (dict, actions) = (PyDict::new(py), masks.len() / batch.iter().product::<usize>());
        dict.set_item(key, games)?;
        if let Some(mask_key) = &self.mask_key {
            let mut out = Output::new(py, batch, &[actions])?;
            out.slice().iter_mut().zip(masks).for_each(|(legal, &byte)| *legal = byte != 0);
            dict.set_item(mask_key, out.finish()?)?;
        } else {
            dict.set_item(intern!(py, "action_mask"), Output::copy(py, masks, batch, &[actions])?)?;
        }
        Ok(dict.into_any())
    }

    fn one_hot<T: Number + NoUninit + From<u8>>(
        &self,
        py: Python,
        view: View,
        parts: &[Part],
        out: &mut [T],
    ) -> crate::Result<()> {
        run_to_end(py, out.len() / 8, || view.one_hot(&self.engine, parts, out))
    }
}
