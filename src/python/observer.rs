//! Games as the arrays of an observation.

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
    form: Form,
    /// The names of the game's parts.
    names: Vec<Py<PyString>>,
    /// With a key, an observation is a dict of the game under that key, and its mask.
    key: Option<Py<PyAny>>,
}

impl Observer {
    pub fn new(
        py: Python,
        engine: Engine<'static>,
        layout: &Layout,
        form: Form,
        key: Option<Object>,
    ) -> Self {
        let names = layout.parts.iter().map(|part| PyString::intern(py, part.name).unbind());
        Self { engine, form, names: names.collect(), key: key.map(Object::unbind) }
    }

    /// The observation of some games, as the options ask for it. `batch` holds its first axes.
    pub fn observe<'py>(
        &self,
        py: Python<'py>,
        view: View,
        masks: &[i8],
        batch: &[usize],
    ) -> PyResult<Object<'py>> {
        let games = self.arrays(py, view, self.form, batch)?;
        let Some(key) = &self.key else { return Ok(games) };
        let (dict, masks) =
            (PyDict::new(py), Output::copy(py, masks, batch, &[view.layout.actions])?);
        dict.set_item(key, games)?;
        dict.set_item(intern!(py, "action_mask"), masks)?;
        Ok(dict.into_any())
    }

    /// One array, or if the form keeps several parts apart, a dict of them.
    pub fn arrays<'py>(
        &self,
        py: Python<'py>,
        view: View,
        form: Form,
        batch: &[usize],
    ) -> PyResult<Object<'py>> {
        let Layout { parts, channels, .. } = view.layout;
        let array = |part: &Part| match form {
            Form::Default => {
                let mut out = Output::new(py, batch, &part.dims)?;
                view.copy(part, out.slice());
                out.finish()
            }
            Form::OneHot => {
                let out = Output::<u8>::new(py, batch, &[&part.dims[..], &[*channels]].concat())?;
                self.one_hot(py, view, std::slice::from_ref(part), out)
            }
            Form::Flat => {
                let out = Output::<f32>::new(py, batch, &[view.layout.observed() * channels])?;
                self.one_hot(py, view, parts, out)
            }
        };
        if parts.len() == 1 || matches!(form, Form::Flat) {
            return array(&parts[0]);
        }
        let dict = PyDict::new(py);
        for (name, part) in self.names.iter().zip(parts) {
            dict.set_item(name, array(part)?)?;
        }
        Ok(dict.into_any())
    }

    fn one_hot<'py, T: Number + From<u8>>(
        &self,
        py: Python<'py>,
        view: View,
        parts: &[Part],
        mut out: Output<'py, T>,
    ) -> PyResult<Object<'py>> {
        let values = out.slice();
        run_to_end(py, values.len() / 8, || view.one_hot(&self.engine, parts, values))?;
        out.finish()
    }
}
