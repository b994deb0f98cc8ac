//! A batch of games, answering as a Gymnasium environment does. `_core.pyi` documents it.

use std::borrow::Cow;
use std::sync::Mutex;

use bytemuck::{cast_slice, cast_slice_mut};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt, PyTuple};

use super::input::{Input, tuple};
use super::lock::Lock;
use super::memory::afford;
use super::observer::Observer;
use super::options::Options;
use super::output::{Named, Output};
use super::process::Busy;
use super::report::{Entries, Reporter};
use super::run::run_to_end;
use super::scalars::{Object, engine, shown, wrong_type};
use super::spare::Spare;
use crate::games::game::Part;
use crate::games::observe::Form;
use crate::games::opposed::{THEIR_ACTIONS, one_seat};
use crate::games::{Autoreset, Batch, Seeds, Start, StepOut};
use crate::memory::collect;
use crate::numbers::Domain;
use crate::{Engine, Error};

#[derive(FromPyObject)]
enum GivenSeeds {
    One(u64),
    Each(Vec<Option<u64>>),
}

fn seeds(given: Option<&GivenSeeds>) -> Seeds<'_> {
    match given {
        None => Seeds::Keep,
        Some(GivenSeeds::One(seed)) => Seeds::One(*seed),
        Some(GivenSeeds::Each(seeds)) => Seeds::Each(seeds),
    }
}

fn shapes(parts: &[Part]) -> Vec<(&str, &[usize])> {
    parts.iter().map(|part| (part.name, &part.dims[..])).collect()
}

#[pyclass(name = "Batch", module = "tilefall._core", frozen, subclass)]
pub(super) struct PyBatch {
    /// Python threads that share an environment take turns. No Python code may run under this lock:
    /// a signal handler that saves the games would wait for it for ever. Making any object may run
    /// the garbage collector, so results get their room before, and are put together after.
    batch: Lock<Batch>,
    engine: Engine<'static>,
    reporter: Reporter,
    /// Nothing waits for this: a thread that finds it taken does without.
    spare: Option<Mutex<Spare>>,
}

#[pymethods]
impl PyBatch {
    #[new]
    fn new(game: &str, options: Object, entropy: u64) -> PyResult<Self> {
        let (py, options) = (options.py(), Options(options));
        let _busy = Busy::enter(py);
        let (form, count) = (options.form()?, options.integer("num_envs", 1..=u32::MAX as usize)?);
        let (episodes, rules) = (options.episodes()?, options.rules(game)?);
        let layout = rules.layout().clone();
        let engine = engine(options.optional("threads")?.as_ref())?;
        let keys = [options.optional("observation_key")?, options.optional("mask_key")?];
        let observer = Observer::new(py, engine, &layout, form, keys);
        let axes = Vec::from_iter(episodes.autoreset.map(|_| count));
        let replaces = episodes.autoreset == Some(Autoreset::SameStep);
        let opposed = options.flag("opposed")?;
        let slots = count * (1 + usize::from(opposed));
        let after = observer.late_bytes(&layout, replaces);
        let each = layout.slot_bytes() + layout.step_bytes() + layout.observed_bytes(form) + after;
        let each = each + if replaces { layout.finished_bytes() } else { 0 };
        afford(py, "num_envs", slots.saturating_mul(each))?;
        let reporter = Reporter::new(py, layout, axes, observer, opposed)?;
        Ok(Self {
            batch: Lock::new(Batch::with_rules(rules, slots, episodes, entropy)?),
            engine: engine.leaving(slots * after),
            spare: Spare::new(&reporter)?.map(Mutex::new),
            reporter,
        })
    }

    #[getter]
    fn games(&self) -> usize {
        self.reporter.games()
    }

    #[getter]
    fn actions(&self) -> usize {
        self.reporter.layout.actions
    }

    #[getter]
    fn channels(&self) -> usize {
        self.reporter.layout.channels
    }

    #[getter]
    fn parts(&self) -> Vec<(&str, &[usize])> {
        shapes(&self.reporter.layout.parts)
    }

    #[getter]
    fn counts(&self) -> Vec<(&str, &[usize])> {
        shapes(&self.reporter.layout.counts)
    }

    #[pyo3(signature = (given_seeds, mask, boards, previews = None, garbage = None))]
    fn reset<'py>(
        &self,
        py: Python<'py>,
        given_seeds: Option<GivenSeeds>,
        mask: Option<&Object>,
        boards: Option<&Object>,
        previews: Option<&Object>,
        garbage: Option<Vec<[u32; 2]>>,
    ) -> PyResult<Named<'py>> {
        let _busy = Busy::enter(py);
        let mask = mask.map(|mask| self.read_mask(mask)).transpose()?;
        let boards = boards.map(|boards| self.read_boards(boards)).transpose()?;
        let previews = previews.map(|previews| self.read_previews(previews)).transpose()?;
        let start = Start {
            boards: boards.as_ref().map(|(_, cells)| &cells[..]),
            previews: previews.as_deref(),
            garbage: garbage.as_deref(),
        };
        let given_seeds = self.seeds_by_slot(given_seeds)?;
        let chosen =
            mask.clone().map(|mask| self.by_slot("the length of the mask", mask)).transpose()?;
        let (seeds, mut report) = (seeds(given_seeds.as_ref()), self.reporter.room(py)?);

        let outcome = self.batch.with(py, |batch| {
            self.run(py, |engine| batch.reset_from(engine, seeds, chosen.as_deref(), start))?;
            let (Entries { masks, illegal, notes, .. }, all) =
                (&mut report.entries, batch.masks(&self.engine)?);
            masks.slice().copy_from_slice(&self.reporter.own(cast_slice(&all), self.actions()));
            illegal.slice().fill(false);
            notes.iter_mut().for_each(|notes| notes.slice().fill(0));
            self.reporter.fill(py, &mut report, batch.view())
        })?;
        outcome.map_err(|error| match &boards {
            Some((input, _)) => input.explain(error),
            None => error.into(),
        })?;
        let (observation, info) = self.reporter.finish(py, report, mask.as_deref())?;
        PyTuple::new(py, [observation, info.dict.into_any()])
    }

    #[pyo3(signature = (actions, theirs = None))]
    fn step<'py>(&self, actions: &Object<'py>, theirs: Option<&Object>) -> PyResult<Named<'py>> {
        let _busy = Busy::enter(actions.py());
        let (py, reporter, given) = (actions.py(), &self.reporter, actions);
        let (one, many);
        let actions: &[u8] = if let Some(action) = self.plain_action(given) {
            one = [action];
            &one
        } else {
            many = self.read_actions(given)?;
            &many
        };
        if let Some(mut spare) = self.spare.as_ref().and_then(|spare| spare.try_lock().ok()) {
            return self.step_in(&mut spare, given, actions);
        }
        let theirs = theirs.map(|theirs| self.read_theirs(theirs)).transpose()?;
        let (mut report, mut rewards) = (reporter.room(py)?, reporter.output(py)?);
        let (mut terminated, mut truncated) = (reporter.output(py)?, reporter.output(py)?);

        let outcome = self.batch.with(py, |batch| {
            let Entries { masks, illegal, notes, .. } = &mut report.entries;
            let out = StepOut {
                rewards: rewards.slice(),
                terminated: terminated.slice(),
                truncated: truncated.slice(),
                masks: cast_slice_mut(masks.slice()),
                illegal: illegal.slice(),
                notes: notes.as_mut().map(Output::slice).unwrap_or_default(),
            };
            let finished = self.run(py, |engine| match reporter.opposed {
                true => batch.step_opposed(engine, actions, theirs.as_deref(), out),
                false => batch.step_into(engine, actions, out),
            })?;
            reporter.fill(py, &mut report, batch.view()).map(|()| finished)
        })?;
        let finished = outcome.or_else(|error| Err(self.actions_input(given)?.explain(error)))?;
        let (observation, info) = reporter.finish(py, report, None)?;
        if !finished.slots.is_empty() {
            reporter.add_finished(&info, &finished)?;
        }
        let (terminated, truncated) = (terminated.finish()?, truncated.finish()?);
        PyTuple::new(
            py,
            [observation, rewards.finish()?, terminated, truncated, info.dict.into_any()],
        )
    }

    fn other_side<'py>(&self, py: Python<'py>, plain: bool) -> PyResult<[Object<'py>; 2]> {
        let _busy = Busy::enter(py);
        let (observer, axes, actions) = (&self.reporter.observer, [self.games()], self.actions());
        let mut room =
            observer.room(py, if plain { Form::Default } else { observer.form }, &axes)?;
        let mut masks = Output::<i8>::new(py, &axes, &[actions])?;
        self.batch.with(py, |batch| {
            batch.check_started()?;
            one_seat(cast_slice(&batch.masks(&self.engine)?), 1, actions, masks.slice());
            observer.fill(py, &mut room, batch.view().seen_from(1))
        })??;
        let seen = match plain {
            true => observer.arrays(py, room)?,
            false => observer.observation(py, room, masks.slice(), &axes)?,
        };
        Ok([seen, masks.finish()?])
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let _busy = Busy::enter(py);
        let masks = self.batch.with(py, |batch| batch.masks(&self.engine))??;
        let mut out = Output::new(py, &self.reporter.axes, &[self.actions()])?;
        let masks = self.reporter.own(&masks, self.actions());
        out.slice().iter_mut().zip(&*masks).for_each(|(legal, &byte)| *legal = byte != 0);
        out.finish()
    }

    fn boards<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let _busy = Busy::enter(py);
        let Reporter { axes, observer, .. } = &self.reporter;
        let mut room = observer.room(py, Form::Default, axes)?;
        self.batch
            .with(py, |batch| observer.fill(py, &mut room, self.reporter.seen(batch.view())))??;
        observer.arrays(py, room)
    }

    fn scores<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let _busy = Busy::enter(py);
        let mut out = self.reporter.output(py)?;
        self.batch.with(py, |batch| {
            out.slice().copy_from_slice(&self.reporter.own(batch.view().scores, 1))
        })?;
        out.finish()
    }

    fn save<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let _busy = Busy::enter(py);
        let state = self.batch.with(py, |batch| batch.save())??;
        PyBytes::new_with(py, state.len(), |bytes| {
            bytes.copy_from_slice(&state);
            Ok(())
        })
    }

    fn restore(&self, state: &Object, given_seeds: Option<GivenSeeds>) -> PyResult<()> {
        let _busy = Busy::enter(state.py());
        let bytes =
            state.extract::<Cow<[u8]>>().map_err(|_| wrong_type("state", state, "bytes"))?;
        let given_seeds = self.seeds_by_slot(given_seeds)?;
        Ok(self
            .batch
            .with(state.py(), |batch| batch.restore_with(&bytes, seeds(given_seeds.as_ref())))??)
    }
}

impl PyBatch {
    fn step_in<'py>(
        &self,
        spare: &mut Spare,
        given: &Object<'py>,
        actions: &[u8],
    ) -> PyResult<Named<'py>> {
        let (py, Reporter { observer, axes, .. }) = (given.py(), &self.reporter);
        let mut room =
            if observer.is_bare() { None } else { Some(observer.room(py, observer.form, axes)?) };
        let outcome = self.batch.with(py, |batch| {
            let out = spare.step.as_out();
            let finished = self.run(py, |engine| batch.step_into(engine, actions, out))?;
            spare.keep(batch.view());
            room.iter_mut().try_for_each(|room| observer.fill(py, room, batch.view()))?;
            Ok(finished)
        })?;
        let finished = outcome.or_else(|error| Err(self.actions_input(given)?.explain(error)))?;
        spare.report(py, &self.reporter, room, &finished)
    }

    fn run<T: Send>(&self, py: Python, work: impl FnOnce(&Engine) -> T + Send) -> T {
        let nanos = self.reporter.count() * self.reporter.layout.shape.cells();
        run_to_end(py, nanos, || work(&self.engine))
    }

    /// From an entry for each of the user's rows to one for each slot.
    fn by_slot<T: Copy>(&self, name: &'static str, rows: Vec<T>) -> PyResult<Vec<T>> {
        if !self.reporter.opposed {
            return Ok(rows);
        }
        if rows.len() != self.games() {
            return Err(Error::invalid(
                name,
                rows.len(),
                format!("{}, one for each game", self.games()),
            )
            .into());
        }
        Ok(collect(2 * rows.len(), rows.iter().flat_map(|&entry| [entry; 2]))?)
    }

    fn seeds_by_slot(&self, given: Option<GivenSeeds>) -> PyResult<Option<GivenSeeds>> {
        let Some(GivenSeeds::Each(seeds)) = given else { return Ok(given) };
        Ok(Some(GivenSeeds::Each(self.by_slot("the number of seeds", seeds)?)))
    }

    fn read_theirs(&self, given: &Object) -> PyResult<Vec<u8>> {
        let input = Input::new(THEIR_ACTIONS, given)?;
        if input.dims() != [self.games()] {
            return Err(input.wrong_shape(&tuple(&[self.games()])));
        }
        input.copy(self.engine, Domain::UpTo(self.actions() as u8 - 1))
    }

    fn read_mask(&self, mask: &Object) -> PyResult<Vec<bool>> {
        let bytes = Input::new("reset_mask", mask)?.copy(self.engine, Domain::UpTo(1))?;
        Ok(collect(bytes.len(), bytes.iter().map(|&byte| byte != 0))?)
    }

    fn read_boards<'py>(&self, boards: &Object<'py>) -> PyResult<(Input<'py>, Vec<u8>)> {
        let input = self.once_or_each("board", boards, &self.reporter.layout.parts[0].dims)?;
        let cells = input.copy(self.engine, Domain::UpTo(self.channels() as u8 - 1))?;
        Ok((input, cells))
    }

    fn read_previews(&self, previews: &Object) -> PyResult<Vec<u8>> {
        let layout = &self.reporter.layout;
        let part =
            layout.parts.get(1).ok_or_else(|| wrong_type("the preview", previews, "None"))?;
        self.once_or_each(part.name, previews, &part.dims[part.sided.into()..])?
            .copy(self.engine, Domain::Colours(layout.preview_kinds))
    }

    /// An array of shape `one` for all games, or one for each.
    fn once_or_each<'py>(
        &self,
        name: &'static str,
        given: &Object<'py>,
        one: &[usize],
    ) -> PyResult<Input<'py>> {
        let (input, each) = (Input::new(name, given)?, [&[self.games()], one].concat());
        if input.dims() != one && input.dims() != each {
            return Err(input.wrong_shape(&format!("{} or {}", tuple(one), tuple(&each))));
        }
        Ok(input)
    }

    /// A single game's action, if that is an ordinary integer in range.
    fn plain_action(&self, given: &Object) -> Option<u8> {
        let action: u8 = given.cast_exact::<PyInt>().ok()?.extract().ok()?;
        (self.reporter.axes.is_empty() && usize::from(action) < self.actions()).then_some(action)
    }

    fn actions_input<'py>(&self, given: &Object<'py>) -> PyResult<Input<'py>> {
        Input::new(if self.reporter.axes.is_empty() { "action" } else { "actions" }, given)
    }

    fn read_actions(&self, given: &Object) -> PyResult<Vec<u8>> {
        let (axes, last) = (&self.reporter.axes, self.actions() as u8 - 1);
        let input = self.actions_input(given)?;
        if axes.is_empty() && !(input.dims().is_empty() && input.holds_numbers()) {
            let allowed = format!("a single number from 0 to {last}");
            return Err(Error::invalid("action", shown(given), allowed).into());
        }
        if !input.dims().iter().eq(axes) {
            return Err(input.wrong_shape(&tuple(axes)));
        }
        input.copy(self.engine, Domain::UpTo(last))
    }
}
