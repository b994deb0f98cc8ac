//! Puyo's functions on fields. `python/tilefall/puyo/` holds their documentation.

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::call::Call;
use super::input::{Cells, Input, tuple};
use super::output::{Named, Output};
use super::scalars::{Object, integer};
use super::settle::Rounds;
use crate::error::collect;
use crate::games::Puyo;
use crate::games::puyo::ChainsOut;
use crate::numbers::Domain;
use crate::{Engine, Shape};

const GAME: Puyo = Puyo::TSU;

/// One call on standard fields.
pub(super) struct Fields<'py> {
    pub call: Call<'py>,
}

impl<'py> Fields<'py> {
    pub fn new(fields: &Object<'py>, threads: Option<&Object>) -> PyResult<Self> {
        let input = Input::new("fields", fields)?;
        if !input.dims().ends_with(&[GAME.rows, GAME.columns]) {
            return Err(input.wrong_shape("(13, 6), after any batch axes"));
        }
        Ok(Self { call: Call::new(input, Shape::MAX_SIDE, threads)? })
    }

    pub fn read(&self) -> PyResult<Cells<'py>> {
        self.call.read(Domain::UpTo(GAME.garbage()))
    }

    /// Reads `pairs` of shape `each` for every field. They may also be given once for all.
    pub fn pairs(&self, input: &Input, each: &[usize]) -> PyResult<Vec<[u8; 2]>> {
        let dims = [&self.call.batch, each].concat();
        if input.dims() != dims && input.dims() != each {
            return Err(input.wrong_shape(&tuple(&dims)));
        }
        self.call.claim(dims.iter().product())?;
        let colours = input.read(self.call.engine, Domain::Colours(GAME.garbage() - 1))?;
        let copies = if input.dims() == dims { 1 } else { self.call.count() };
        let pairs = colours.as_chunks().0;
        Ok(collect(pairs.len() * copies, std::iter::repeat_n(pairs, copies).flatten().copied())?)
    }
}

/// The arrays for a chain on every field, or for `each` of them.
struct ChainArrays<'py> {
    fields: Output<'py, u8>,
    chains: Output<'py, i64>,
    scores: Output<'py, i64>,
}

impl<'py> ChainArrays<'py> {
    fn new(call: &Call<'py>, each: Option<usize>) -> PyResult<Self> {
        Ok(Self {
            fields: call.board_output(each)?,
            chains: call.output(each.as_slice())?,
            scores: call.output(each.as_slice())?,
        })
    }

    fn out(&mut self) -> ChainsOut<'_> {
        let Self { fields, chains, scores } = self;
        ChainsOut { fields: fields.slice(), chains: chains.slice(), scores: scores.slice() }
    }

    /// These three, and then `more`.
    fn finish(self, py: Python<'py>, more: &[Object<'py>]) -> PyResult<Named<'py>> {
        let own = [self.fields.finish()?, self.chains.finish()?, self.scores.finish()?];
        PyTuple::new(py, [&own, more].concat())
    }
}

#[pyfunction]
pub(super) fn puyo_resolve<'py>(
    fields: &Object<'py>,
    threads: Option<&Object>,
) -> PyResult<Named<'py>> {
    let fields = Fields::new(fields, threads)?;
    let (mut after, cells) = (ChainArrays::new(&fields.call, None)?, fields.read()?);
    let out = after.out();
    fields
        .call
        .run(&cells, 2 * cells.len(), |engine, fields| GAME.resolve_into(engine, fields, out))?;
    after.finish(fields.call.py(), &[])
}

#[pyfunction]
pub(super) fn puyo_legal_placements<'py>(fields: &Object<'py>) -> PyResult<Object<'py>> {
    let fields = Fields::new(fields, None)?;
    let (mut out, cells) = (fields.call.output(&[GAME.actions()])?, fields.read()?);
    let legal = out.slice();
    fields
        .call
        .run(&cells, cells.len(), |engine, fields| GAME.legal_into(engine, fields, legal))?;
    out.finish()
}

#[pyfunction]
pub(super) fn puyo_afterstates<'py>(
    fields: &Object<'py>,
    pairs: &Object,
    threads: Option<&Object>,
) -> PyResult<Named<'py>> {
    let fields = Fields::new(fields, threads)?;
    let (call, actions) = (&fields.call, GAME.actions());
    let (mut after, mut flags) = (ChainArrays::new(call, Some(actions))?, call.output(&[actions])?);
    let (cells, pairs) = (fields.read()?, fields.pairs(&Input::new("pairs", pairs)?, &[2])?);
    let (out, legal) = (after.out(), flags.slice());
    call.run(&cells, out.fields.len(), |engine, fields| {
        GAME.afterstates_into(engine, fields, &pairs, out, legal)
    })?;
    after.finish(call.py(), &[flags.finish()?])
}

/// One field of any size, and the game that it belongs to.
fn any_field<'py>(field: &Input<'py>, colours: u8, k: usize) -> PyResult<(Puyo, Cells<'py>)> {
    let shape = field.one_board()?;
    let game = Puyo { rows: shape.rows(), columns: shape.columns(), colours, k, ..GAME };
    Ok((game, field.read(Engine::default(), Domain::UpTo(game.garbage()))?))
}

#[pyfunction]
pub(super) fn puyo_land<'py>(
    field: &Object<'py>,
    pair: &Object,
    action: &Object,
) -> PyResult<Object<'py>> {
    let (input, pair) = (Input::new("field", field)?, Input::new("pair", pair)?);
    let (game, cells) = any_field(&input, *Puyo::COLOURS.end() as u8, GAME.k)?;
    let engine = Engine::default();
    let &[axis, child] = &*pair.read(engine, Domain::Colours(game.colours))? else {
        return Err(pair.wrong_shape("(2,)"));
    };
    let after = game.land(&engine, &cells, [axis, child], integer("action", action, 0..=255)?)?;
    Output::copy(field.py(), &after, &[], input.dims())
}

#[pyfunction]
pub(super) fn puyo_trace<'py>(
    field: &Object<'py>,
    colours: &Object,
    k: &Object,
) -> PyResult<Rounds<'py>> {
    let (input, colours) =
        (Input::new("field", field)?, integer("colours", colours, Puyo::COLOURS)?);
    let (game, cells) = any_field(&input, colours as u8, integer("k", k, 1..=usize::MAX)?)?;
    let cells = &*cells;
    let (trace, scores) =
        input.run(Engine::default(), usize::MAX, |engine| game.trace(engine, cells))?;
    Rounds::new(&input, trace, Some(&scores))
}
