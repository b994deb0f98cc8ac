//! Puyo's functions on fields. `python/tilefall/puyo/` holds their documentation.

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::call::Call;
use super::input::{Cells, Input};
use super::output::{Named, Output};
use super::process::Busy;
use super::scalars::{Object, integer};
use super::settle::Rounds;
use crate::games::Puyo;
use crate::games::puyo::ChainsOut;
use crate::numbers::Domain;
use crate::{Engine, Shape};

/// One call on fields, and the game that they belong to.
pub(super) struct Fields<'py> {
    pub call: Call<'py>,
    pub game: Puyo,
}

/// The options `k` and `colours`.
pub(super) type Rules<'py> = (Object<'py>, Object<'py>);

/// The game with these rules on fields of this shape.
fn game(input: &Input, shape: Shape, (k, colours): &Rules) -> PyResult<Puyo> {
    let (k, colours) =
        (integer("k", k, 1..=usize::MAX)?, integer("colours", colours, Puyo::COLOURS)?);
    let game = Puyo {
        rows: shape.rows(),
        columns: shape.columns(),
        colours: colours as u8,
        k,
        ..Puyo::TSU
    };
    game.shape().map_err(|error| input.bad_board(error))?;
    Ok(game)
}

impl<'py> Fields<'py> {
    pub fn new(fields: &Object<'py>, rules: &Rules, threads: Option<&Object>) -> PyResult<Self> {
        let call = Call::new(Input::new("fields", fields)?, Shape::MAX_SIDE, threads)?;
        Ok(Self { game: game(&call.input, call.shape, rules)?, call })
    }

    pub fn standard(fields: &Object<'py>, threads: Option<&Object>) -> PyResult<Self> {
        let (input, game) = (Input::new("fields", fields)?, Puyo::TSU);
        if !input.dims().ends_with(&[game.rows, game.columns]) {
            return Err(input.wrong_shape("(13, 6), after any batch axes"));
        }
        Ok(Self { call: Call::new(input, Shape::MAX_SIDE, threads)?, game })
    }

    pub fn domain(&self) -> Domain {
        Domain::UpTo(self.game.garbage())
    }

    fn read(&self) -> PyResult<Cells<'py>> {
        self.call.read(self.domain())
    }

    /// Reads pairs that have `each` axes for a field.
    pub fn pairs(&self, input: &Input<'py>, each: usize) -> PyResult<Vec<u8>> {
        self.call.copy_each(input, each, Domain::Colours(self.game.garbage() - 1))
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
    rules: Rules,
    threads: Option<&Object>,
) -> PyResult<Named<'py>> {
    let _busy = Busy::enter(fields.py());
    let fields = Fields::new(fields, &rules, threads)?;
    let Fields { call, game } = &fields;
    let (mut after, cells) = (ChainArrays::new(call, None)?, fields.read()?);
    let out = after.out();
    call.run(&cells, call.shape.settle_nanos(call.count()), |engine, fields| {
        game.resolve_into(engine, fields, out)
    })?;
    after.finish(call.py(), &[])
}

#[pyfunction]
pub(super) fn puyo_legal_placements<'py>(
    fields: &Object<'py>,
    rules: Rules,
) -> PyResult<Object<'py>> {
    let _busy = Busy::enter(fields.py());
    let fields = Fields::new(fields, &rules, None)?;
    let Fields { call, game } = &fields;
    let (mut out, cells) = (call.output(&[game.actions()])?, fields.read()?);
    let legal = out.slice();
    call.run(&cells, cells.len(), |engine, fields| game.legal_into(engine, fields, legal))?;
    out.finish()
}

#[pyfunction]
pub(super) fn puyo_afterstates<'py>(
    fields: &Object<'py>,
    pairs: &Object<'py>,
    rules: Rules,
    threads: Option<&Object>,
) -> PyResult<Named<'py>> {
    let _busy = Busy::enter(fields.py());
    let (mut fields, pairs) = (Fields::new(fields, &rules, threads)?, Input::new("pairs", pairs)?);
    fields.call.broadcast(&pairs, &[2])?;
    let (Fields { call, game }, actions) = (&fields, fields.game.actions());
    let (mut after, mut flags) = (ChainArrays::new(call, Some(actions))?, call.output(&[actions])?);
    let (cells, pairs) = (fields.read()?, fields.pairs(&pairs, 1)?);
    let (pairs, out, legal) = (pairs.as_chunks().0, after.out(), flags.slice());
    call.run(&cells, call.shape.settle_nanos(legal.len()), |engine, fields| {
        game.afterstates_into(engine, fields, pairs, out, legal)
    })?;
    after.finish(call.py(), &[flags.finish()?])
}

#[pyfunction]
pub(super) fn puyo_place<'py>(
    fields: &Object<'py>,
    pairs: &Object<'py>,
    actions: &Object<'py>,
    rules: Rules,
    threads: Option<&Object>,
) -> PyResult<Named<'py>> {
    let _busy = Busy::enter(fields.py());
    let mut fields = Fields::new(fields, &rules, threads)?;
    let (pairs, input) = (Input::new("pairs", pairs)?, Input::new("actions", actions)?);
    fields.call.broadcast(&pairs, &[2])?;
    fields.call.broadcast(&input, &[])?;
    let Fields { call, game } = &fields;
    let mut after = ChainArrays::new(call, None)?;
    let (mut legal, mut masks) = (call.output(&[])?, call.output(&[game.actions()])?);
    let (cells, pairs) = (fields.read()?, fields.pairs(&pairs, 1)?);
    let actions = call.copy_each(&input, 0, Domain::UpTo(game.actions() as u8 - 1))?;
    let (moves, out) = ((pairs.as_chunks().0, &*actions), after.out());
    let flags = [legal.slice(), masks.slice()];
    call.run(&cells, call.shape.settle_nanos(call.count()), |engine, fields| {
        game.place_into(engine, fields, moves, out, flags)
    })?;
    after.finish(call.py(), &[legal.finish()?, masks.finish()?])
}

/// One field, and the game that it belongs to.
fn one_field(field: &Input, rules: &Rules) -> PyResult<(Puyo, Vec<u8>)> {
    let game = game(field, field.one_board()?, rules)?;
    Ok((game, field.copy(Engine::default(), Domain::UpTo(game.garbage()))?))
}

#[pyfunction]
pub(super) fn puyo_land<'py>(
    field: &Object<'py>,
    pair: &Object,
    action: &Object,
    rules: Rules,
) -> PyResult<Object<'py>> {
    let _busy = Busy::enter(field.py());
    let (input, pair) = (Input::new("field", field)?, Input::new("pair", pair)?);
    let ((game, cells), engine) = (one_field(&input, &rules)?, Engine::default());
    // A trace may land garbage too.
    let &[axis, child] = &*pair.copy(engine, Domain::Colours(game.garbage()))? else {
        return Err(pair.wrong_shape("(2,)"));
    };
    let after = game.land(&engine, &cells, [axis, child], integer("action", action, 0..=255)?)?;
    Output::copy(field.py(), &after, &[], input.dims())
}

#[pyfunction]
pub(super) fn puyo_trace<'py>(field: &Object<'py>, rules: Rules) -> PyResult<Rounds<'py>> {
    let _busy = Busy::enter(field.py());
    let input = Input::new("field", field)?;
    let (game, cells) = one_field(&input, &rules)?;
    let cells = &*cells;
    let (trace, scores) =
        input.run(Engine::default(), usize::MAX, |engine| game.trace(engine, cells))?;
    Rounds::new(&input, trace, Some(&scores))
}
