//! Puyo's functions on fields. `python/tilefall/puyo/` holds their documentation.

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::call::{Call, Companion};
use super::input::{Cells, Input};
use super::output::{Named, Output};
use super::process::Busy;
use super::scalars::{Object, integer};
use super::settle::Rounds;
use crate::games::{Chains, Placed, Puyo};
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
    let k = integer("k", k, 1..=usize::MAX)?;
    let colours = integer("colours", colours, Puyo::COLOURS)?;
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
        let call = Call::new("fields", fields, Shape::MAX_SIDE, threads)?;
        Ok(Self { game: game(&call.input, call.shape, rules)?, call })
    }

    /// As [`Call::of`], for fields that must have the standard size.
    pub fn standard(input: Input<'py>, threads: Option<&Object>) -> PyResult<Self> {
        let game = Puyo::TSU;
        if !input.dims().ends_with(&[game.rows, game.columns]) {
            return Err(input.wrong_shape("(13, 6), after any batch axes"));
        }
        Ok(Self { call: Call::of(input, Shape::MAX_SIDE, threads)?, game })
    }

    pub fn domain(&self) -> Domain {
        Domain::UpTo(self.game.garbage())
    }

    fn read(&self) -> PyResult<Cells<'py>> {
        self.call.read(self.domain())
    }

    pub fn colours(&self) -> Domain {
        Domain::Colours(self.game.garbage() - 1)
    }

    /// Takes in a pair for each field.
    pub fn pairs(&mut self, pairs: &Object<'py>) -> PyResult<Companion<'py>> {
        self.call.companion("pairs", pairs, &[2], self.colours())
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

    fn out(&mut self) -> Chains<'_> {
        let Self { fields, chains, scores } = self;
        Chains { fields: fields.slice(), lengths: chains.slice(), scores: scores.slice() }
    }

    /// These three, and then `more`.
    fn finish(self, py: Python<'py>, more: &[Object<'py>]) -> PyResult<Named<'py>> {
        let own = [self.fields.finish()?, self.chains.finish()?, self.scores.finish()?];
        let part = |i: usize| own.get(i).unwrap_or_else(|| &more[i - own.len()]);
        PyTuple::new(py, (0..own.len() + more.len()).map(part))
    }
}

#[pyfunction]
pub(super) fn puyo_resolve<'py>(
    fields: &Object<'py>,
    rules: Rules,
    threads: Option<&Object>,
) -> PyResult<Named<'py>> {
    let fields = Fields::new(fields, &rules, threads)?;
    let Fields { call, game } = &fields;
    let mut after = ChainArrays::new(call, None)?;
    let cells = fields.read()?;
    let out = after.out();
    call.run(&cells, call.shape.settle_nanos(call.count()), |engine, fields| {
        game.resolve(engine, fields.cells(), out)
    })?;
    after.finish(call.py(), &[])
}

#[pyfunction]
pub(super) fn puyo_legal_placements<'py>(
    fields: &Object<'py>,
    rules: Rules,
) -> PyResult<Object<'py>> {
    let fields = Fields::new(fields, &rules, None)?;
    let Fields { call, game } = &fields;
    let mut out = call.output(&[game.actions()])?;
    let cells = fields.read()?;
    let legal = out.slice();
    call.run(&cells, cells.len(), |engine, fields| {
        game.legal_placements(engine, fields.cells(), legal)
    })?;
    out.finish()
}

#[pyfunction]
pub(super) fn puyo_afterstates<'py>(
    fields: &Object<'py>,
    pairs: &Object<'py>,
    rules: Rules,
    threads: Option<&Object>,
) -> PyResult<Named<'py>> {
    let mut fields = Fields::new(fields, &rules, threads)?;
    let pairs = fields.pairs(pairs)?;
    let Fields { call, game } = &fields;
    let mut after = ChainArrays::new(call, Some(game.actions()))?;
    let mut flags = call.output(&[game.actions()])?;
    let cells = fields.read()?;
    let pairs = call.read_companion(pairs)?;
    let out = Placed { after: after.out(), legal: flags.slice() };
    call.run(&cells, call.shape.settle_nanos(out.legal.len()), |engine, fields| {
        game.afterstates(engine, fields.cells(), pairs.as_chunks().0, out)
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
    let mut fields = Fields::new(fields, &rules, threads)?;
    let pairs = fields.pairs(pairs)?;
    let in_range = Domain::UpTo(fields.game.actions() as u8 - 1);
    let actions = fields.call.companion("actions", actions, &[], in_range)?;
    let Fields { call, game } = &fields;
    let mut after = ChainArrays::new(call, None)?;
    let mut legal = call.output(&[])?;
    let mut masks = call.output(&[game.actions()])?;
    let cells = fields.read()?;
    let pairs = call.read_companion(pairs)?;
    let actions = call.read_companion(actions)?;
    let out = Placed { after: after.out(), legal: legal.slice() };
    let next_legal = masks.slice();
    call.run(&cells, call.shape.settle_nanos(call.count()), |engine, fields| {
        game.place(engine, fields.cells(), pairs.as_chunks().0, &actions, out, next_legal)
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
    let input = Input::new("field", field)?;
    let pair = Input::new("pair", pair)?;
    let (game, cells) = one_field(&input, &rules)?;
    let engine = Engine::default();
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
