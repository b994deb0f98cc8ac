//! A batch of games, answering as a Gymnasium environment does. `_core.pyi` documents it.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use bytemuck::{cast_slice, cast_slice_mut};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::{PyBytes, PyTuple};

use super::info::{Info, key};
use super::input::{Cells, Input, tuple};
use super::memory::afford;
use super::observer::{Observer, Room};
use super::options::Options;
use super::output::{Named, Number, Output};
use super::run::run_to_end;
use super::scalars::{Object, engine, shown, wrong_type};
use crate::error::{collect, zeros};
use crate::games::game::Layout;
use crate::games::observe::Form;
use crate::games::{Batch, Finished, Seeds, StepOut, View};
use crate::numbers::Domain;
use crate::{Engine, Error};

#[derive(FromPyObject)]
enum GivenSeeds {
    One(u64),
    Each(Vec<Option<u64>>),
}

#[pyclass(name = "Batch", module = "tilefall._core", frozen)]
pub(super) struct PyBatch {
    /// Python threads that share an environment take turns. No Python code may run under this lock:
    /// a signal handler that saves the games would wait for it for ever. Making any object may run
    /// the garbage collector, so results get their room before, and are put together after.
    batch: Mutex<Batch>,
    layout: Layout,
    /// The first axes of every array: the number of games, or none for a single environment.
    axes: Vec<usize>,
    /// True for each slot.
    everyone: Vec<bool>,
    engine: Engine<'static>,
    observer: Observer,
}

/// Room for what a reset and a step both tell of the games as they stand.
struct Report<'py> {
    observation: Room<'py>,
    masks: Output<'py, i8>,
    scores: Output<'py, i64>,
}

#[pymethods]
impl PyBatch {
    #[new]
    fn new(game: &str, options: Object, entropy: u64) -> PyResult<Self> {
        let (py, options) = (options.py(), Options(options));
        let (form, count) = (options.form()?, options.integer("num_envs", 1..=u32::MAX as usize)?);
        let (episodes, rules) = (options.episodes()?, options.rules(game)?);
        let layout = rules.layout().clone();
        let each = layout.slot_bytes() + layout.step_bytes() + layout.observed_bytes(form);
        afford("num_envs", count.saturating_mul(each))?;
        let engine = engine(options.optional("threads")?.as_ref())?;
        Ok(Self {
            batch: Mutex::new(Batch::with_rules(rules, count, episodes, entropy)?),
            axes: Vec::from_iter(episodes.autoreset.map(|_| count)),
            everyone: collect(count, std::iter::repeat_n(true, count))?,
            observer: Observer::new(
                py,
                engine,
                &layout,
                form,
                options.optional("observation_key")?,
            ),
            layout,
            engine,
        })
    }

    #[getter]
    fn actions(&self) -> usize {
        self.layout.actions
    }

    #[getter]
    fn channels(&self) -> usize {
        self.layout.channels
    }

    #[getter]
    fn parts(&self) -> Vec<(&str, &[usize])> {
        self.layout.parts.iter().map(|part| (part.name, &part.dims[..])).collect()
    }

    fn reset<'py>(
        &self,
        py: Python<'py>,
        seeds: Option<GivenSeeds>,
        mask: Option<&Object>,
        boards: Option<&Object>,
    ) -> PyResult<Named<'py>> {
        let seeds = match &seeds {
            None => Seeds::Keep,
            Some(GivenSeeds::One(seed)) => Seeds::One(*seed),
            Some(GivenSeeds::Each(seeds)) => Seeds::Each(seeds),
        };
        let mask = mask.map(|mask| self.read_mask(mask)).transpose()?;
        let input = boards.map(|boards| self.start_boards(boards)).transpose()?;
        let domain = Domain::UpTo(self.layout.channels as u8 - 1);
        let cells = input.as_ref().map(|input| input.read(self.engine, domain)).transpose()?;
        let (mask, cells, mut report) = (mask.as_deref(), cells.as_deref(), self.room(py)?);

        let outcome = self.locked(py, |batch| {
            self.run(py, |engine| batch.reset(engine, seeds, mask, cells))?;
            report.masks.slice().copy_from_slice(cast_slice(&batch.masks(&self.engine)?));
            self.fill(py, &mut report, batch.view())
        });
        outcome.map_err(|error| match &input {
            Some(input) => input.explain(error),
            None => error.into(),
        })?;
        let (observation, info) = self.finish(py, report, mask)?;
        PyTuple::new(py, [observation, info.dict.into_any()])
    }

    fn step<'py>(&self, actions: &Object<'py>) -> PyResult<Named<'py>> {
        let (py, (input, actions)) = (actions.py(), self.read_actions(actions)?);
        let mut rewards = Output::new(py, &self.axes, &[])?;
        let mut terminated = Output::new(py, &self.axes, &[])?;
        let mut truncated = Output::new(py, &self.axes, &[])?;
        let (actions, mut report) = (&*actions, self.room(py)?);

        let outcome = self.locked(py, |batch| {
            let out = StepOut {
                rewards: rewards.slice(),
                terminated: terminated.slice(),
                truncated: truncated.slice(),
                masks: cast_slice_mut(report.masks.slice()),
            };
            let finished = self.run(py, |engine| batch.step_into(engine, actions, out))?;
            self.fill(py, &mut report, batch.view()).map(|()| finished)
        });
        let finished = outcome.map_err(|error| input.explain(error))?;
        let (observation, info) = self.finish(py, report, None)?;
        if !finished.slots.is_empty() {
            self.report_finished(&info, &finished)?;
        }
        let (terminated, truncated) = (terminated.finish()?, truncated.finish()?);
        PyTuple::new(
            py,
            [observation, rewards.finish()?, terminated, truncated, info.dict.into_any()],
        )
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let masks = self.locked(py, |batch| batch.masks(&self.engine))?;
        let mut out = Output::new(py, &self.axes, &[self.layout.actions])?;
        out.slice().iter_mut().zip(masks).for_each(|(legal, byte)| *legal = byte != 0);
        out.finish()
    }

    fn boards<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let mut room = self.observer.room(py, &self.layout, Form::Default, &self.axes)?;
        self.locked(py, |batch| self.observer.fill(py, &mut room, batch.view()))?;
        self.observer.arrays(py, room)
    }

    fn scores<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let mut out = Output::new(py, &self.axes, &[])?;
        self.locked(py, |batch| out.slice().copy_from_slice(batch.view().scores));
        out.finish()
    }

    fn save<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let state = self.locked(py, |batch| batch.save())?;
        PyBytes::new_with(py, state.len(), |bytes| {
            bytes.copy_from_slice(&state);
            Ok(())
        })
    }

    fn restore(&self, state: &Object) -> PyResult<()> {
        let bytes =
            state.extract::<Cow<[u8]>>().map_err(|_| wrong_type("state", state, "bytes"))?;
        Ok(self.locked(state.py(), |batch| batch.restore(&bytes))?)
    }
}

impl PyBatch {
    fn locked<T>(&self, py: Python, work: impl FnOnce(&mut Batch) -> T) -> T {
        work(&mut self.batch.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner))
    }

    fn run<T: Send>(&self, py: Python, work: impl FnOnce(&Engine) -> T + Send) -> T {
        run_to_end(py, self.everyone.len() * self.layout.shape.cells(), || work(&self.engine))
    }

    fn read_mask(&self, mask: &Object) -> PyResult<Vec<bool>> {
        let bytes = Input::new("reset_mask", mask)?.read(self.engine, Domain::UpTo(1))?;
        Ok(collect(bytes.len(), bytes.iter().map(|&byte| byte != 0))?)
    }

    /// One board for all games, or one for each.
    fn start_boards<'py>(&self, boards: &Object<'py>) -> PyResult<Input<'py>> {
        let (input, shape) = (Input::new("board", boards)?, self.layout.shape);
        let dims = [self.everyone.len(), shape.rows(), shape.columns()];
        if input.dims() != dims && input.dims() != &dims[1..] {
            return Err(input.wrong_shape(&format!("{} or {}", tuple(&dims[1..]), tuple(&dims))));
        }
        Ok(input)
    }

    fn read_actions<'py>(&self, given: &Object<'py>) -> PyResult<(Input<'py>, Cells<'py>)> {
        let (single, last) = (self.axes.is_empty(), self.layout.actions as u8 - 1);
        let input = Input::new(if single { "action" } else { "actions" }, given)?;
        if single && !(input.dims().is_empty() && input.holds_numbers()) {
            let allowed = format!("a single number from 0 to {last}");
            return Err(Error::invalid("action", shown(given), allowed).into());
        }
        if input.dims() != self.axes {
            return Err(input.wrong_shape(&tuple(&self.axes)));
        }
        let actions = input.read(self.engine, Domain::UpTo(last))?;
        Ok((input, actions))
    }

    fn room<'py>(&self, py: Python<'py>) -> PyResult<Report<'py>> {
        Ok(Report {
            observation: self.observer.room(py, &self.layout, self.observer.form, &self.axes)?,
            masks: Output::new(py, &self.axes, &[self.layout.actions])?,
            scores: Output::new(py, &self.axes, &[])?,
        })
    }

    /// Writes all of a report but its masks.
    fn fill(&self, py: Python, report: &mut Report, view: View) -> crate::Result<()> {
        report.scores.slice().copy_from_slice(view.scores);
        self.observer.fill(py, &mut report.observation, view)
    }

    /// The observation and the info, which is real in the `chosen` slots, or in all.
    fn finish<'a, 'py>(
        &'a self,
        py: Python<'py>,
        Report { observation, mut masks, scores }: Report<'py>,
        chosen: Option<&'a [bool]>,
    ) -> PyResult<(Object<'py>, Info<'a, 'py>)> {
        let observation = self.observer.observation(py, observation, masks.slice(), &self.axes)?;
        let info = Info::new(py, self.axes.first().map(|_| chosen.unwrap_or(&self.everyone)));
        info.set(key!(py, "action_mask"), masks.finish()?)?;
        info.set(key!(py, "score"), scores.finish()?)?;
        Ok((observation, info))
    }

    /// Adds the last moment of restarted games to `info`, as `SyncVectorEnv` lays it out.
    fn report_finished(&self, info: &Info, finished: &Finished) -> PyResult<()> {
        let (view, observer) = (finished.view_as(&self.layout), &self.observer);
        let (py, actions, masks) =
            (info.dict.py(), self.layout.actions, cast_slice(&finished.masks));
        let observations = py.import("numpy")?.call_method1("empty", (self.axes[0], "O"))?;
        let mut ended = zeros(self.axes[0])?;
        for (i, (&slot, mask)) in finished.slots.iter().zip(masks.chunks(actions)).enumerate() {
            let mut room = observer.room(py, &self.layout, observer.form, &[])?;
            observer.fill(py, &mut room, view.only(i))?;
            observations.set_item(slot, observer.observation(py, room, mask, &[])?)?;
            ended[slot] = true;
        }
        let last = Info::new(py, Some(&ended));
        last.set(key!(py, "action_mask"), self.spread(py, &finished.slots, masks, &[actions])?)?;
        last.set(key!(py, "score"), self.spread(py, &finished.slots, view.scores, &[])?)?;

        let info = info.only(&ended);
        info.set(key!(py, "final_obs"), observations)?;
        info.set(key!(py, "final_info"), last.dict.into_any())
    }

    /// An array with one of `rows` in each of `slots`, and zeros in the others.
    fn spread<'py, T: Number>(
        &self,
        py: Python<'py>,
        slots: &[usize],
        rows: &[T],
        each: &[usize],
    ) -> PyResult<Object<'py>> {
        let (mut out, len) = (Output::new(py, &self.axes, each)?, rows.len() / slots.len());
        let all = out.slice();
        all.fill(T::default());
        for (slot, row) in slots.iter().zip(rows.chunks(len)) {
            all[slot * len..][..len].copy_from_slice(row);
        }
        out.finish()
    }
}
