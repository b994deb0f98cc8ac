//! Working space for the steps of a small batch.
//!
//! With few games, making room for each result takes longer than the play. So a step is written
//! here, and its arrays are copies.

use bytemuck::cast_slice;
use pyo3::prelude::*;

use super::observer::Room;
use super::output::{Named, Output, SMALL_BYTES};
use super::report::Reporter;
use crate::games::{Finished, Step, View};
use crate::memory::zeros;

pub(super) struct Spare {
    pub step: Step,
    scores: Vec<i64>,
    boards: Vec<u8>,
}

impl Spare {
    /// Only a small vector environment with no hidden opponent gets one.
    pub fn new(reporter: &Reporter) -> crate::Result<Option<Self>> {
        let (count, Reporter { layout, axes, opposed, .. }) = (reporter.count(), reporter);
        let cells = count * layout.shape.cells();
        if axes.is_empty() || *opposed || cells > SMALL_BYTES {
            return Ok(None);
        }
        let (step, scores, boards) = (Step::zeroed(count, layout)?, zeros(count)?, zeros(cells)?);
        Ok(Some(Self { step, scores, boards }))
    }

    #[inline]
    pub fn keep(&mut self, view: View) {
        self.scores.copy_from_slice(view.scores);
        self.boards.copy_from_slice(view.boards);
    }

    /// What Gymnasium's `step` returns. With no `room`, the observation is the bare boards.
    #[inline]
    pub fn report<'py>(
        &self,
        py: Python<'py>,
        reporter: &Reporter,
        room: Option<Room<'py>>,
        finished: &Finished,
    ) -> PyResult<Named<'py>> {
        let Step { rewards, terminated, truncated, masks, illegal, notes, .. } = &self.step;
        let (Reporter { layout, axes, observer, .. }, count) = (reporter, reporter.count());
        let (masks, shape) = (cast_slice(masks), layout.shape);
        let seen = match room {
            Some(room) => observer.observation(py, room, masks, axes)?,
            None => Output::copy(py, &self.boards, &[], &[count, shape.rows(), shape.columns()])?,
        };
        let masks = Output::copy(py, masks, &[], &[count, layout.actions])?;
        let entries = [masks, Output::list(py, &self.scores)?, Output::list(py, illegal)?];
        let notes = layout.note.map(|_| Output::list(py, notes)).transpose()?;
        let info = reporter.info_of(py, entries, notes, &reporter.everyone)?;
        if !finished.slots.is_empty() {
            reporter.add_finished(&info, finished)?;
        }
        let (terminated, truncated) = (Output::list(py, terminated)?, Output::list(py, truncated)?);
        (seen, Output::list(py, rewards)?, terminated, truncated, info.dict).into_pyobject(py)
    }
}
