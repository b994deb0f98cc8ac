//! What a reset or a step returns, laid out as Gymnasium's `SyncVectorEnv` does.

use std::iter::repeat_n;

use itertools::izip;
use numpy::PyArrayMethods;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use super::observer::{Observer, Room};
use super::output::{Named, Output, empty, hand_over};
use super::scalars::Object;
use crate::games::{Finished, Report, Step};
use crate::memory::{collect, with_capacity, zeros};

/// The name of an entry of an info, and that of the flags which say in which rows it is real.
struct Key {
    name: Py<PyString>,
    flags: Py<PyString>,
}

impl Key {
    fn new(py: Python, name: &str) -> Self {
        let flags = PyString::intern(py, &format!("_{name}")).unbind();
        Self { name: PyString::intern(py, name).unbind(), flags }
    }
}

pub(super) struct Reporter {
    pub observer: Observer,
    /// The first axes of every array: the number of rows, or none for a single environment.
    pub axes: Vec<usize>,
    /// The user's rows in each game: two in self-play, and else one.
    pub rows_a_game: usize,
    /// True for each row.
    everyone: Vec<bool>,
    /// Those of the mask, the score, `illegal` and any note.
    keys: Vec<Key>,
    /// Those of the last observation and the last info.
    final_keys: [Key; 2],
    /// An info with no values. Copying it is quicker than growing a dict.
    blank_info: Py<PyDict>,
}

impl Reporter {
    pub fn new(
        py: Python,
        observer: Observer,
        axes: Vec<usize>,
        rows_a_game: usize,
    ) -> PyResult<Self> {
        let rows = axes.iter().product();
        let names = ["action_mask", "score", "illegal"].into_iter().chain(observer.layout.note);
        let reporter = Self {
            everyone: collect(rows, repeat_n(true, rows))?,
            keys: names.map(|name| Key::new(py, name)).collect(),
            final_keys: ["final_obs", "final_info"].map(|name| Key::new(py, name)),
            blank_info: PyDict::new(py).unbind(),
            observer,
            axes,
            rows_a_game,
        };
        for key in &reporter.keys {
            reporter.set(reporter.blank_info.bind(py), key, py.None().into_bound(py), &[])?;
        }
        Ok(reporter)
    }

    pub fn rows(&self) -> usize {
        self.everyone.len()
    }

    /// What Gymnasium's `reset` returns. The info is real in the `chosen` rows, or in all.
    pub fn reset<'py>(
        &self,
        py: Python<'py>,
        report: &mut Report,
        room: Room<'py>,
        chosen: Option<&[bool]>,
    ) -> PyResult<Named<'py>> {
        let Report { observation, masks, .. } = report;
        let seen = self.observer.observation(py, observation, masks, room, &self.axes)?;
        (seen, self.info(py, report, chosen.unwrap_or(&self.everyone))?).into_pyobject(py)
    }

    /// What Gymnasium's `step` returns.
    #[inline]
    pub fn step<'py>(
        &self,
        py: Python<'py>,
        step: &mut Step,
        room: Room<'py>,
    ) -> PyResult<Named<'py>> {
        let Report { observation, masks, .. } = &mut step.report;
        let seen = self.observer.observation(py, observation, masks, room, &self.axes)?;
        let rewards = hand_over(py, &mut step.rewards, &self.axes, &[])?;
        let terminated = hand_over(py, &mut step.terminated, &self.axes, &[])?;
        let truncated = hand_over(py, &mut step.truncated, &self.axes, &[])?;
        let info = self.info(py, &mut step.report, &self.everyone)?;
        if let Some(finished) = step.finished.take() {
            self.add_finished(&info, finished)?;
        }
        (seen, rewards, terminated, truncated, info).into_pyobject(py)
    }

    #[inline]
    fn info<'py>(
        &self,
        py: Python<'py>,
        report: &mut Report,
        real: &[bool],
    ) -> PyResult<Bound<'py, PyDict>> {
        let Self { axes, keys, .. } = self;
        let actions = self.observer.layout.actions;
        let info = self.blank_info.bind(py).copy()?;
        self.set(&info, &keys[0], hand_over(py, &mut report.masks, axes, &[actions])?, real)?;
        self.set(&info, &keys[1], hand_over(py, &mut report.scores, axes, &[])?, real)?;
        self.set(&info, &keys[2], hand_over(py, &mut report.illegal, axes, &[])?, real)?;
        if let Some(note) = keys.get(3) {
            self.set(&info, note, hand_over(py, &mut report.notes, axes, &[])?, real)?;
        }
        Ok(info)
    }

    /// Sets an entry of an info, with the rows in which it is `real`. A single game has no rows.
    #[inline]
    fn set(&self, info: &Bound<PyDict>, key: &Key, value: Object, real: &[bool]) -> PyResult<()> {
        info.set_item(&key.name, value)?;
        if self.axes.is_empty() {
            return Ok(());
        }
        info.set_item(&key.flags, Output::list(info.py(), real)?)
    }

    /// Adds the last moment of games that were replaced to `info`.
    fn add_finished(&self, info: &Bound<PyDict>, finished: Finished) -> PyResult<()> {
        let py = info.py();
        let Finished { games, report: mut last } = finished;
        let rows_of = |&game: &usize| game * self.rows_a_game..(game + 1) * self.rows_a_game;
        let rows = collect(last.scores.len(), games.iter().flat_map(rows_of))?;

        let batch = [rows.len()];
        let room = self.observer.room(py, &batch)?;
        let seen =
            self.observer.observation(py, &mut last.observation, &last.masks, room, &batch)?;
        let mut observations = empty::<Py<PyAny>>(py, &self.axes)?.try_into_readwrite()?;
        let places = observations.as_slice_mut()?;
        let mut ended = zeros(self.rows())?;
        for (&row, observation) in izip!(&rows, split(&seen, rows.len())?) {
            places[row] = observation.unbind();
            ended[row] = true;
        }

        last.masks = self.scatter(&last.masks, &rows)?;
        last.scores = self.scatter(&last.scores, &rows)?;
        last.illegal = self.scatter(&last.illegal, &rows)?;
        last.notes = self.scatter(&last.notes, &rows)?;
        let [final_obs, final_info] = &self.final_keys;
        self.set(info, final_obs, observations.as_any().clone(), &ended)?;
        self.set(info, final_info, self.info(py, &mut last, &ended)?.into_any(), &ended)
    }

    /// An array with an equal share of `values` in each of these `rows`, and zeros in the others.
    fn scatter<T: bytemuck::Zeroable + Copy>(
        &self,
        values: &[T],
        rows: &[usize],
    ) -> PyResult<Vec<T>> {
        let len = values.len() / rows.len();
        let mut all = zeros(self.rows() * len)?;
        for (i, row) in rows.iter().enumerate() {
            all[row * len..][..len].copy_from_slice(&values[i * len..][..len]);
        }
        Ok(all)
    }
}

/// Each row's share of an observation of `count` rows.
fn split<'py>(all: &Object<'py>, count: usize) -> PyResult<Vec<Object<'py>>> {
    let mut shares = with_capacity(count)?;
    if let Ok(parts) = all.cast::<PyDict>() {
        shares.resize_with(count, || PyDict::new(all.py()).into_any());
        for (name, part) in parts {
            for (dict, share) in izip!(&shares, split(&part, count)?) {
                dict.set_item(&name, share)?;
            }
        }
    } else {
        for share in all.try_iter()?.take(count) {
            shares.push(share?);
        }
    }
    Ok(shares)
}
