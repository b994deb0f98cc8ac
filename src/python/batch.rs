//! A batch of games, for the environments. `_core.pyi` documents its methods.

use std::borrow::Cow;
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::{PyBytes, PyDict};

use super::call::{Object, engine, run, wrong_type};
use super::input::{Input, tuple};
use super::kernels::Triple;
use super::options::Options;
use super::output::{Output, afford};
use super::tiles::Domain;
use crate::games::observe::Parts;
use crate::games::{Batch, Game, Seeds, StepOut, View};
use crate::{Engine, Error};

#[derive(Clone, Copy)]
enum Observation {
    Default,
    OneHot,
    Flat,
}

#[derive(FromPyObject)]
enum GivenSeeds {
    One(u64),
    Each(Vec<Option<u64>>),
}

#[pyclass(name = "Batch", module = "tilefall._core", frozen)]
pub(super) struct PyBatch {
    /// Python threads that share an environment take turns. No Python code may run under this lock:
    /// a signal handler that saves the games would wait for it for ever.
    batch: Mutex<Batch>,
    /// The number of games, and the rows and columns of each.
    dims: [usize; 3],
    #[pyo3(get)]
    actions: usize,
    #[pyo3(get)]
    channels: usize,
    engine: Engine<'static>,
    observation: Observation,
}

#[pymethods]
impl PyBatch {
    #[new]
    fn new(game: &str, options: Object, entropy: u64) -> PyResult<Self> {
        use Observation::*;
        let options = Options(options);
        let kinds = [("default", Default), ("onehot", OneHot), ("flat", Flat)];
        let observation = options.choice("observation", &kinds)?;
        let (count, episodes) =
            (options.integer("num_envs", 1..=u32::MAX as usize)?, options.episodes()?);
        let game: &dyn Game = match game {
            "2048" => &options.game_2048()?,
            "puyo" => &options.puyo()?,
            _ => return Err(Error::invalid("game", game, "'2048' or 'puyo'").into()),
        };
        let rules = game.rules()?;
        let (layout, channels) = (rules.layout(), rules.layout().channels);
        let cell_bytes = 1 + [1, channels, 4 * channels][observation as usize];
        let bytes = (layout.shape.cells() + layout.extra) * cell_bytes + layout.actions + 64;
        afford("num_envs", count.saturating_mul(bytes))?;
        Ok(Self {
            batch: Mutex::new(Batch::new(game, count, episodes, entropy)?),
            dims: [count, layout.shape.rows(), layout.shape.columns()],
            actions: layout.actions,
            channels,
            engine: engine(options.optional("threads")?.as_ref())?,
            observation,
        })
    }

    fn reset(
        &self,
        py: Python,
        seeds: Option<GivenSeeds>,
        mask: Option<&Object>,
        boards: Option<&Object>,
    ) -> PyResult<()> {
        let seeds = match &seeds {
            None => Seeds::Keep,
            Some(GivenSeeds::One(seed)) => Seeds::One(*seed),
            Some(GivenSeeds::Each(seeds)) => Seeds::Each(seeds),
        };
        let mask =
            mask.map(|mask| Input::new("reset_mask", mask)?.read(self.engine, Domain::UpTo(1)));
        let mask =
            mask.transpose()?.map(|mask| mask.iter().map(|&byte| byte != 0).collect::<Vec<_>>());
        let reset = |boards: Option<&[u8]>| {
            let (batch, mask) = (&mut *self.lock(py), mask.as_deref());
            self.run(py, |engine| batch.reset(engine, seeds, mask, boards))
        };
        let Some(boards) = boards else { return Ok(reset(None)??) };
        let (input, dims) = (Input::new("board", boards)?, &self.dims);
        if input.dims() != dims && input.dims() != &dims[1..] {
            return Err(input.wrong_shape(&format!("{} or {}", tuple(&dims[1..]), tuple(dims))));
        }
        let cells = input.read(self.engine, Domain::UpTo(self.channels as u8 - 1))?;
        reset(Some(&cells))?.map_err(|error| input.explain(error))
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let masks: Vec<bool> =
            self.lock(py).masks(&self.engine)?.into_iter().map(|byte| byte != 0).collect();
        Output::copy(py, &masks, &self.dims[..1], &[self.actions])
    }

    fn observe<'py>(&self, py: Python<'py>) -> PyResult<Triple<'py>> {
        let batch = self.lock(py);
        self.report(py, batch.view(), &batch.masks(&self.engine)?)
    }

    fn boards<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.observations(py, self.lock(py).view(), Observation::Default)
    }

    fn step<'py>(&self, actions: &Object<'py>) -> PyResult<Object<'py>> {
        let (py, input) = (actions.py(), Input::new("actions", actions)?);
        let count = [self.dims[0]];
        if input.dims() != count {
            return Err(input.wrong_shape(&tuple(&count)));
        }
        let actions = input.read(self.engine, Domain::UpTo(self.actions as u8 - 1))?;
        let mut rewards = Output::new(py, &count, &[])?;
        let (mut terminated, mut truncated) =
            (Output::new(py, &count, &[])?, Output::new(py, &count, &[])?);
        let mut masks = Output::<i8>::new(py, &count, &[self.actions])?;
        let out = StepOut {
            rewards: rewards.slice(),
            terminated: terminated.slice(),
            truncated: truncated.slice(),
            masks: bytemuck::cast_slice_mut(masks.slice()),
        };
        let (actions, mut guard) = (&*actions, self.lock(py));
        let batch = &mut *guard;
        let finished = match self.run(py, |engine| batch.step_into(engine, actions, out))? {
            Ok(finished) => finished,
            Err(error) => {
                drop(guard);
                return Err(input.explain(error));
            }
        };

        let mut last = None;
        if !finished.slots.is_empty() {
            let slots: Vec<i64> = finished.slots.iter().map(|&slot| slot as i64).collect();
            let (observations, masks, scores) =
                self.report(py, finished.view(batch), &finished.masks)?;
            last =
                Some((Output::copy(py, &slots, &[slots.len()], &[])?, observations, masks, scores));
        }
        let observations = self.observations(py, batch.view(), self.observation)?;
        let scores = Output::copy(py, batch.view().scores, &count, &[])?;
        let (rewards, masks) = (rewards.finish()?, masks.finish()?);
        let step =
            (observations, rewards, terminated.finish()?, truncated.finish()?, masks, scores, last);
        Ok(step.into_pyobject(py)?.into_any())
    }

    fn save<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let state = self.lock(py).save()?;
        PyBytes::new_with(py, state.len(), |bytes| {
            bytes.copy_from_slice(&state);
            Ok(())
        })
    }

    fn restore(&self, state: &Object) -> PyResult<()> {
        let bytes =
            state.extract::<Cow<[u8]>>().map_err(|_| wrong_type("state", state, "bytes"))?;
        Ok(self.lock(state.py()).restore(&bytes)?)
    }
}

impl PyBatch {
    fn lock(&self, py: Python) -> MutexGuard<'_, Batch> {
        self.batch.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `work` to its end, without the GIL if the batch is large.
    fn run<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&Engine) -> crate::Result<T> + Send,
    ) -> PyResult<crate::Result<T>> {
        run(py, self.engine, self.dims.iter().product(), |engine| work(&engine.unstoppable()))
    }

    /// Observations, masks and scores.
    fn report<'py>(&self, py: Python<'py>, view: View, masks: &[u8]) -> PyResult<Triple<'py>> {
        let count = [view.scores.len()];
        Ok((
            self.observations(py, view, self.observation)?,
            Output::<i8>::copy(py, bytemuck::cast_slice(masks), &count, &[view.layout.actions])?,
            Output::copy(py, view.scores, &count, &[])?,
        ))
    }

    fn observations<'py>(
        &self,
        py: Python<'py>,
        view: View,
        kind: Observation,
    ) -> PyResult<Object<'py>> {
        let (layout, count) = (view.layout, view.scores.len());
        let board_dims = [count, layout.shape.rows(), layout.shape.columns()];
        let pair_dims = [count, layout.preview / 2, 2];
        let has_pairs = layout.preview > 0;
        let (board, pairs) = match kind {
            Observation::Flat => {
                let dims = [count, (layout.shape.cells() + layout.preview) * layout.channels];
                let parts = Parts { board: true, preview: has_pairs };
                return self.one_hot::<f32>(view, parts, Output::new(py, &dims, &[])?, py);
            }
            Observation::OneHot => {
                let encode = |board, dims: &[usize]| {
                    let out = Output::new(py, dims, &[layout.channels])?;
                    self.one_hot::<u8>(view, Parts { board, preview: !board }, out, py)
                };
                (encode(true, &board_dims)?, has_pairs.then(|| encode(false, &pair_dims)))
            }
            Observation::Default => {
                let pairs = || {
                    let mut out = Output::new(py, &pair_dims, &[])?;
                    view.previews(out.slice());
                    out.finish()
                };
                (Output::copy(py, view.boards, &board_dims, &[])?, has_pairs.then(pairs))
            }
        };
        let Some(pairs) = pairs.transpose()? else { return Ok(board) };
        let dict = PyDict::new(py);
        dict.set_item(intern!(py, "field"), board)?;
        dict.set_item(intern!(py, "pairs"), pairs)?;
        Ok(dict.into_any())
    }

    fn one_hot<'py, T>(
        &self,
        view: View,
        parts: Parts,
        mut out: Output<'py, T>,
        py: Python<'py>,
    ) -> PyResult<Object<'py>>
    where
        T: numpy::Element + Copy + Default + From<u8> + IntoPyObject<'py>,
    {
        let values = out.slice();
        run(py, self.engine, values.len() / 8, |engine| view.one_hot(engine, parts, values))??;
        out.finish()
    }
}
