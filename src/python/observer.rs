//! Games as the arrays of an observation.

use itertools::izip;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use super::output::{Number, Output};
use super::run::run_to_end;
use super::scalars::Object;
use crate::Engine;
use crate::games::View;
use crate::games::game::Layout;
use crate::games::observe::Form;

pub(super) struct Observer {
    engine: Engine<'static>,
    pub form: Form,
    /// The names of the game's parts, and then of its counts.
    names: Vec<Py<PyString>>,
    /// The axes of each part as it is and one-hot, those of each count, and the flat length.
    plain: Vec<Vec<usize>>,
    hot: Vec<Vec<usize>>,
    counts: Vec<Vec<usize>>,
    flat: usize,
    /// With a key, an observation is a dict of the game under that key, and its mask.
    key: Option<Py<PyAny>>,
    /// With a key of its own, that mask is bool.
    mask_key: Option<Py<PyAny>>,
}

/// An observation being written.
pub(super) enum Room<'py> {
    Parts { one_hot: bool, cells: Vec<Output<'py, u8>>, counts: Vec<Output<'py, i32>> },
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
        let all = layout.parts.iter().chain(&layout.counts);
        let names = all.map(|part| PyString::intern(py, part.name).unbind()).collect();
        let [key, mask_key] = keys.map(|key| key.map(Object::unbind));
        let [plain, counts] = [&layout.parts, &layout.counts]
            .map(|parts| Vec::from_iter(parts.iter().map(|part| part.dims.clone())));
        let hot = plain.iter().map(|dims| [dims, &[layout.channels][..]].concat()).collect();
        Self { engine, form, names, plain, hot, counts, flat: layout.flat(), key, mask_key }
    }

    /// The most that a step allocates for a game after it has moved: flags, a copy of the mask, and
    /// if it `replaces` finished games, a last info and a last observation in objects of its own.
    pub fn late_bytes(&self, layout: &Layout, replaces: bool) -> usize {
        const OBJECT: usize = 256;
        let (flags, objects) = (16, self.names.len() + 1 + 2 * usize::from(self.key.is_some()));
        let last = layout.step_bytes() + layout.observed_bytes(self.form) + objects * OBJECT;
        flags + layout.actions + if replaces { last } else { 0 }
    }

    /// Whether an observation is the boards as they are, and nothing else.
    pub fn is_bare(&self) -> bool {
        matches!(self.form, Form::Default) && self.names.len() == 1 && self.key.is_none()
    }

    /// Room for the observation of some games in a `form`. `batch` holds its first axes.
    pub fn room<'py>(&self, py: Python<'py>, form: Form, batch: &[usize]) -> PyResult<Room<'py>> {
        fn each<'py, T: Number>(
            py: Python<'py>,
            batch: &[usize],
            shapes: &[Vec<usize>],
        ) -> PyResult<Vec<Output<'py, T>>> {
            let mut arrays = Vec::with_capacity(shapes.len());
            for dims in shapes {
                arrays.push(Output::new(py, batch, dims)?);
            }
            Ok(arrays)
        }

        let (one_hot, shapes) = match form {
            Form::Default => (false, &self.plain),
            Form::OneHot => (true, &self.hot),
            Form::Flat => return Ok(Room::Flat(Output::new(py, batch, &[self.flat])?)),
        };
        Ok(Room::Parts {
            one_hot,
            cells: each(py, batch, shapes)?,
            counts: each(py, batch, &self.counts)?,
        })
    }

    /// Writes some games. This runs no Python code.
    pub fn fill(&self, py: Python, room: &mut Room, view: View) -> crate::Result<()> {
        match room {
            Room::Parts { one_hot, cells, counts } => {
                izip!(&view.layout.counts, counts).for_each(|(part, out)| {
                    view.copy_counts(self.engine.backend, part, out.slice())
                });
                for (part, out) in izip!(&view.layout.parts, cells.iter_mut().map(Output::slice)) {
                    match one_hot {
                        true => {
                            run_to_end(py, out.len() / 8, || view.one_hot(&self.engine, part, out))?
                        }
                        false => view.copy(self.engine.backend, part, out),
                    }
                }
                Ok(())
            }
            Room::Flat(out) => {
                let out = out.slice();
                run_to_end(py, out.len() / 8, || view.flatten(&self.engine, out))
            }
        }
    }

    /// One array, or if the form keeps several parts apart, a dict of them.
    pub fn arrays<'py>(&self, py: Python<'py>, room: Room<'py>) -> PyResult<Object<'py>> {
        let (mut cells, counts) = match room {
            Room::Flat(out) => return out.finish(),
            Room::Parts { cells, counts, .. } => (cells, counts),
        };
        if let Some(only) = cells.pop_if(|_| self.names.len() == 1) {
            return only.finish();
        }
        let dict = PyDict::new(py);
        let arrays =
            cells.into_iter().map(Output::finish).chain(counts.into_iter().map(Output::finish));
        izip!(&self.names, arrays).try_for_each(|(name, array)| dict.set_item(name, array?))?;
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
}
