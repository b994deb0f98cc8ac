//! What a reset or a step tells of its games, laid out as Gymnasium's `SyncVectorEnv` does.

use std::borrow::Cow;

use bytemuck::cast_slice;
use itertools::izip;
use numpy::PyArrayMethods;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use super::info::{Info, key};
use super::observer::{Observer, Room};
use super::output::{Number, Output, empty};
use super::scalars::Object;
use crate::games::game::Layout;
use crate::games::opposed::one_seat;
use crate::games::{Finished, View};
use crate::memory::{collect, with_capacity, zeros};

/// The arrays of an info, being written.
pub(super) struct Entries<'py> {
    pub masks: Output<'py, i8>,
    pub scores: Output<'py, i64>,
    pub illegal: Output<'py, bool>,
    pub notes: Option<Output<'py, i64>>,
}

/// An observation and an info, being written.
pub(super) struct Report<'py> {
    observation: Room<'py>,
    pub entries: Entries<'py>,
}

pub(super) struct Reporter {
    pub layout: Layout,
    /// The first axes of every array: the number of games, or none for a single environment.
    pub axes: Vec<usize>,
    pub observer: Observer,
    /// Each game has an opponent in a second slot, of which nothing is told.
    pub opposed: bool,
    /// True for each slot.
    pub everyone: Vec<bool>,
    /// The key of the game's note.
    note: Option<[Py<PyString>; 2]>,
    /// The keys of an info.
    keys: Py<PyDict>,
}

impl Reporter {
    pub fn new(
        py: Python,
        layout: Layout,
        axes: Vec<usize>,
        observer: Observer,
        opposed: bool,
    ) -> PyResult<Self> {
        let count = axes.iter().product();
        let everyone = collect(count, std::iter::repeat_n(true, count))?;
        let key =
            |name| ["", "_"].map(|mark| PyString::intern(py, &format!("{mark}{name}")).unbind());
        let (names, keys) = (["action_mask", "score", "illegal"].into_iter(), PyDict::new(py));
        for both in names.chain(layout.note).map(key) {
            both[..=axes.len()].iter().try_for_each(|key| keys.set_item(key, py.None()))?;
        }
        let (note, keys) = (layout.note.map(key), keys.unbind());
        Ok(Self { layout, axes, observer, opposed, everyone, note, keys })
    }

    pub fn count(&self) -> usize {
        self.everyone.len()
    }

    /// The number of games.
    pub fn games(&self) -> usize {
        self.count() / if self.opposed { 1 } else { self.layout.seats }
    }

    /// The games as the user's seats see them.
    pub fn seen<'a>(&self, view: View<'a>) -> View<'a> {
        if self.opposed { view.seen_from(0) } else { view }
    }

    /// The user's rows of `len` items, out of those of every slot.
    pub fn own<'a, T: Number>(&self, all: &'a [T], len: usize) -> Cow<'a, [T]> {
        if !self.opposed {
            return all.into();
        }
        let mut own = vec![T::default(); all.len() / 2];
        one_seat(all, 0, len, &mut own);
        own.into()
    }

    /// Room for a number for each game.
    pub fn output<'py, T: Number>(&self, py: Python<'py>) -> PyResult<Output<'py, T>> {
        Output::new(py, &self.axes, &[])
    }

    #[inline]
    pub fn room<'py>(&self, py: Python<'py>) -> PyResult<Report<'py>> {
        let observation = self.observer.room(py, self.observer.form, &self.axes)?;
        Ok(Report { observation, entries: self.entries(py)? })
    }

    /// Writes the observation and the scores. This runs no Python code.
    pub fn fill(&self, py: Python, report: &mut Report, view: View) -> crate::Result<()> {
        report.entries.scores.slice().copy_from_slice(&self.own(view.scores, 1));
        self.observer.fill(py, &mut report.observation, self.seen(view))
    }

    /// The observation and the info, which is real in the `chosen` slots, or in all.
    #[inline]
    pub fn finish<'a, 'py>(
        &'a self,
        py: Python<'py>,
        Report { observation, mut entries }: Report<'py>,
        chosen: Option<&'a [bool]>,
    ) -> PyResult<(Object<'py>, Info<'a, 'py>)> {
        let observation =
            self.observer.observation(py, observation, entries.masks.slice(), &self.axes)?;
        Ok((observation, self.info(py, entries, chosen.unwrap_or(&self.everyone))?))
    }

    /// Adds the last moment of restarted games to `info`.
    pub fn add_finished(&self, info: &Info, finished: &Finished) -> PyResult<()> {
        let (py, Self { layout, observer, .. }) = (info.dict.py(), self);
        let (view, masks) = (self.seen(finished.view_as(layout)), cast_slice(&finished.masks));
        let (masks, stride) = (&*self.own(masks, layout.actions), 1 + usize::from(self.opposed));
        let slots =
            &Vec::from_iter(finished.slots.iter().step_by(stride).map(|slot| slot / stride));
        let observations = empty::<Py<PyAny>>(py, &[self.count()])?;
        let mut observations = observations.try_into_readwrite()?;
        let mut ended = zeros(self.count())?;
        let mut room = observer.room(py, observer.form, &[slots.len()])?;
        observer.fill(py, &mut room, view)?;
        let all = observer.observation(py, room, masks, &[slots.len()])?;
        let places = observations.as_slice_mut()?;
        for (&slot, row) in slots.iter().zip(rows(&all, slots.len())?) {
            places[slot] = row.unbind();
            ended[slot] = true;
        }
        let mut last = self.entries(py)?;
        spread(masks, slots, last.masks.slice());
        spread(&self.own(view.scores, 1), slots, last.scores.slice());
        spread(&self.own(&finished.illegal, 1), slots, last.illegal.slice());
        last.notes
            .iter_mut()
            .for_each(|notes| spread(&self.own(&finished.notes, 1), slots, notes.slice()));

        let info = info.only(&ended);
        info.set(key!(py, "final_obs"), observations.as_any().clone())?;
        info.set(key!(py, "final_info"), self.info(py, last, &ended)?.dict.into_any())
    }

    #[inline]
    fn entries<'py>(&self, py: Python<'py>) -> PyResult<Entries<'py>> {
        Ok(Entries {
            masks: Output::new(py, &self.axes, &[self.layout.actions])?,
            scores: self.output(py)?,
            illegal: self.output(py)?,
            notes: self.note.as_ref().map(|_| self.output(py)).transpose()?,
        })
    }

    fn info<'a, 'py>(
        &self,
        py: Python<'py>,
        Entries { masks, scores, illegal, notes }: Entries<'py>,
        real: &'a [bool],
    ) -> PyResult<Info<'a, 'py>> {
        let arrays = [masks.finish()?, scores.finish()?, illegal.finish()?];
        self.info_of(py, arrays, notes.map(Output::finish).transpose()?, real)
    }

    #[inline]
    pub fn info_of<'a, 'py>(
        &self,
        py: Python<'py>,
        [masks, scores, illegal]: [Object<'py>; 3],
        notes: Option<Object<'py>>,
        real: &'a [bool],
    ) -> PyResult<Info<'a, 'py>> {
        let info = Info::like(self.keys.bind(py), self.axes.first().map(|_| real))?;
        info.set(key!(py, "action_mask"), masks)?;
        info.set(key!(py, "score"), scores)?;
        info.set(key!(py, "illegal"), illegal)?;
        if let Some(([name, flags], notes)) = self.note.as_ref().zip(notes) {
            info.set([name.bind(py), flags.bind(py)], notes)?;
        }
        Ok(info)
    }
}

/// Each game's share of an observation of `count` games.
fn rows<'py>(all: &Object<'py>, count: usize) -> PyResult<Vec<Object<'py>>> {
    let mut shares = with_capacity(count)?;
    if let Ok(parts) = all.cast::<PyDict>() {
        shares.resize_with(count, || PyDict::new(all.py()).into_any());
        for (name, part) in parts {
            izip!(&shares, rows(&part, count)?)
                .try_for_each(|(dict, row)| dict.set_item(&name, row))?;
        }
    } else {
        all.try_iter()?.take(count).try_for_each(|row| row.map(|row| shares.push(row)))?;
    }
    Ok(shares)
}

/// Writes one of `rows` in each of `slots`, and zeros in the others.
fn spread<T: Number>(rows: &[T], slots: &[usize], all: &mut [T]) {
    let len = rows.len() / slots.len();
    all.fill(T::default());
    for (slot, row) in slots.iter().zip(rows.chunks(len)) {
        all[slot * len..][..len].copy_from_slice(row);
    }
}
