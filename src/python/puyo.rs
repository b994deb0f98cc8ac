//! Puyo's functions on fields. `python/tilefall/puyo.py` holds their documentation.

use pyo3::prelude::*;

use super::call::{Object, engine, integer};
use super::input::{Cells, Input, tuple};
use super::kernels::{Triple, trace_arrays};
use super::output::Output;
use super::tiles::Domain;
use crate::error::collect;
use crate::games::Puyo;
use crate::{Boards, Engine};

const GAME: Puyo = Puyo::TSU;
const FIELD: [usize; 2] = [GAME.rows, GAME.columns];

type Four<'py> = (Object<'py>, Object<'py>, Object<'py>, Object<'py>);

/// A batch of standard fields.
pub(super) struct Fields<'py> {
    pub input: Input<'py>,
    pub engine: Engine<'static>,
    pub batch: Vec<usize>,
    pub cells: Cells<'py>,
}

impl<'py> Fields<'py> {
    /// Reads the fields, if there is room for `bytes` of results for each.
    pub fn new(fields: &Object<'py>, threads: Option<&Object>, bytes: usize) -> PyResult<Self> {
        let (engine, input) = (engine(threads)?, Input::new("fields", fields)?);
        let batch = input.dims().strip_suffix(&FIELD).map(<[usize]>::to_vec);
        let batch = batch.ok_or_else(|| input.wrong_shape("(13, 6), after any batch axes"))?;
        input.afford((input.len() / GAME.shape()?.cells()).saturating_mul(bytes))?;
        let cells = input.read(engine, Domain::UpTo(GAME.garbage()))?;
        Ok(Self { input, engine, batch, cells })
    }

    pub fn boards(&self) -> PyResult<Boards<'_>> {
        Ok(Boards::new(&self.cells, GAME.shape()?)?)
    }

    /// Reads `pairs` of shape `each` for every field. They may also be given once for all.
    pub fn pairs(&self, input: &Input, each: &[usize]) -> PyResult<Vec<[u8; 2]>> {
        let dims = [&self.batch, each].concat();
        if input.dims() != dims && input.dims() != each {
            return Err(input.wrong_shape(&tuple(&dims)));
        }
        let colours = input.read(self.engine, Domain::Colours(GAME.garbage() - 1))?;
        let copies = if input.dims() == dims { 1 } else { self.batch.iter().product() };
        let pairs = colours.as_chunks().0;
        Ok(collect(pairs.len() * copies, std::iter::repeat_n(pairs, copies).flatten().copied())?)
    }
}

#[pyfunction]
pub(super) fn puyo_resolve<'py>(
    fields: &Object<'py>,
    threads: Option<&Object>,
) -> PyResult<Triple<'py>> {
    let (py, fields) = (fields.py(), Fields::new(fields, threads, 94)?);
    let (boards, batch) = (fields.boards()?, &fields.batch);
    let mut after = Output::new(py, batch, &FIELD)?;
    let (mut chains, mut scores) = (Output::new(py, batch, &[])?, Output::new(py, batch, &[])?);
    let out = (after.slice(), chains.slice(), scores.slice());
    let nanos = 2 * fields.cells.len();
    fields.input.run(fields.engine, nanos, |engine| GAME.resolve_into(engine, boards, out))?;
    Ok((after.finish()?, chains.finish()?, scores.finish()?))
}

#[pyfunction]
pub(super) fn puyo_legal_placements<'py>(fields: &Object<'py>) -> PyResult<Object<'py>> {
    let (py, fields) = (fields.py(), Fields::new(fields, None, GAME.actions())?);
    let mut out = Output::new(py, &fields.batch, &[GAME.actions()])?;
    let (boards, legal, nanos) = (fields.boards()?, out.slice(), fields.cells.len());
    fields.input.run(fields.engine, nanos, |engine| GAME.legal_into(engine, boards, legal))?;
    out.finish()
}

#[pyfunction]
pub(super) fn puyo_afterstates<'py>(
    fields: &Object<'py>,
    pairs: &Object,
    threads: Option<&Object>,
) -> PyResult<Four<'py>> {
    let (py, fields) = (fields.py(), Fields::new(fields, threads, 96 * GAME.actions())?);
    let pairs = fields.pairs(&Input::new("pairs", pairs)?, &[2])?;
    let (boards, batch) = (fields.boards()?, [&fields.batch[..], &[GAME.actions()]].concat());
    let (mut after, mut flags) = (Output::new(py, &batch, &FIELD)?, Output::new(py, &batch, &[])?);
    let (mut chains, mut scores) = (Output::new(py, &batch, &[])?, Output::new(py, &batch, &[])?);
    let (out, legal) = ((after.slice(), chains.slice(), scores.slice()), flags.slice());
    fields.input.run(fields.engine, out.0.len(), |engine| {
        GAME.afterstates_into(engine, boards, &pairs, out, legal)
    })?;
    Ok((after.finish()?, chains.finish()?, scores.finish()?, flags.finish()?))
}

/// One field of any size, and the game that it belongs to.
fn any_field<'py>(field: &Input<'py>, colours: u8, k: usize) -> PyResult<(Puyo, Cells<'py>)> {
    let shape = field.one_board()?;
    let game = Puyo { rows: shape.rows(), columns: shape.columns(), colours, k, ..GAME };
    Ok((game, field.read(Engine::default(), Domain::UpTo(game.garbage()))?))
}

#[pyfunction]
pub(super) fn puyo_place<'py>(
    field: &Object<'py>,
    pair: &Object,
    action: &Object,
) -> PyResult<Object<'py>> {
    let (input, pair) = (Input::new("field", field)?, Input::new("pair", pair)?);
    let (engine, (game, cells)) = (Engine::default(), any_field(&input, 9, GAME.k)?);
    let &[axis, child] = &*pair.read(engine, Domain::Colours(game.colours))? else {
        return Err(pair.wrong_shape("(2,)"));
    };
    let after = game.place(&engine, &cells, [axis, child], integer("action", action, 0..=255)?)?;
    Output::copy(field.py(), &after, &[], input.dims())
}

#[pyfunction]
pub(super) fn puyo_trace<'py>(
    field: &Object<'py>,
    colours: &Object,
    k: &Object,
) -> PyResult<Four<'py>> {
    let (py, input) = (field.py(), Input::new("field", field)?);
    let (colours, k) =
        (integer("colours", colours, Puyo::COLOURS)?, integer("k", k, 1..=usize::MAX)?);
    let (game, cells) = any_field(&input, colours as u8, k)?;
    let cells = &*cells;
    let (trace, scores) =
        input.run(Engine::default(), usize::MAX, |engine| game.trace(engine, cells))?;
    let (start, vanished, boards) = trace_arrays(py, trace, input.dims())?;
    Ok((start, vanished, boards, Output::copy(py, &scores, &[scores.len()], &[])?))
}
