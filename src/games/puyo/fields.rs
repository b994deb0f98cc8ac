//! Functions on any batch of fields, outside a game.

use itertools::izip;

use super::chain::{ChainsOut, Links, Resolver};
use super::place::{Placement, Reach};
use super::settings::Puyo;
use crate::boards::{Boards, Shape};
use crate::engine::{Clock, Engine};
use crate::error::{Error, Result, all_at_most, within, zeros};
use crate::settle::{SettleRules, Trace};

/// The fields in a task.
const TASK: usize = 512;

/// The result of [`Puyo::resolve`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chains {
    /// The fields once the chains have ended.
    pub fields: Vec<u8>,
    /// The number of links in each chain.
    pub chains: Vec<i64>,
    /// The score of each chain.
    pub scores: Vec<i64>,
}

/// The result of [`Puyo::afterstates`], with an entry for each field and action.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placements {
    /// What each placement leads to. An illegal one leaves the field as it was given.
    pub after: Chains,
    /// Whether each placement can be reached.
    pub legal: Vec<bool>,
}

impl Chains {
    fn zeroed(shape: Shape, count: usize) -> Result<Self> {
        Ok(Self {
            fields: zeros(count * shape.cells())?,
            chains: zeros(count)?,
            scores: zeros(count)?,
        })
    }

    fn as_out(&mut self) -> ChainsOut<'_> {
        ChainsOut { fields: &mut self.fields, chains: &mut self.chains, scores: &mut self.scores }
    }
}

impl Puyo {
    /// Lets floating puyos fall, and runs each field's chain to its end.
    ///
    /// # Errors
    /// If a setting is out of range, the cells do not make whole fields, or one is above garbage.
    pub fn resolve(&self, engine: &Engine, fields: &[u8]) -> Result<Chains> {
        let fields = Boards::new(fields, self.shape()?)?;
        let mut out = Chains::zeroed(fields.shape(), fields.count())?;
        self.resolve_into(engine, fields, out.as_out())?;
        Ok(out)
    }

    /// For each field and action, whether a pair can get there. Floating puyos count as fallen.
    ///
    /// # Errors
    /// As [`resolve`](Self::resolve).
    pub fn legal_placements(&self, engine: &Engine, fields: &[u8]) -> Result<Vec<bool>> {
        let fields = Boards::new(fields, self.shape()?)?;
        let mut legal = zeros(fields.count() * self.actions())?;
        self.legal_into(engine, fields, &mut legal)?;
        Ok(legal)
    }

    /// Places each field's pair in every way. Floating puyos fall before it comes.
    ///
    /// # Errors
    /// As [`resolve`](Self::resolve), and if there is not a pair of colours for each field.
    pub fn afterstates(
        &self,
        engine: &Engine,
        fields: &[u8],
        pairs: &[[u8; 2]],
    ) -> Result<Placements> {
        let fields = Boards::new(fields, self.shape()?)?;
        let mut after = Chains::zeroed(fields.shape(), fields.count() * self.actions())?;
        let mut legal = zeros(after.chains.len())?;
        self.afterstates_into(engine, fields, pairs, after.as_out(), &mut legal)?;
        Ok(Placements { after, legal })
    }

    pub(crate) fn resolve_into(
        &self,
        engine: &Engine,
        fields: Boards,
        out: ChainsOut,
    ) -> Result<()> {
        let cells = fields.shape().cells();
        engine.run(
            fields.cells().len(),
            fields.chunks(TASK).zip(out.chunks(TASK, cells)),
            || Ok((Resolver::new(engine.backend, self, fields.count())?, Clock::new(engine))),
            |(resolver, clock), task, (before, out)| {
                out.fields.copy_from_slice(before);
                let checked = all_at_most("fields", out.fields, self.garbage());
                checked.map_err(|error| error.at(task * TASK * cells))?;
                resolver.resolve(out, clock)
            },
        )
    }

    /// Checks the cells of some fields that start at cell `offset`, and lets their puyos fall.
    pub(crate) fn fallen(&self, engine: &Engine, cells: &[u8], offset: usize) -> Result<Vec<u8>> {
        all_at_most("fields", cells, self.garbage()).map_err(|error| error.at(offset))?;
        let nothing_vanishes = SettleRules { hidden_rows: self.rows, ..self.settle_rules() };
        Ok(engine.threads(1).settle(Boards::new(cells, self.shape()?)?, nothing_vanishes)?.boards)
    }

    pub(crate) fn check_pairs(&self, pairs: &[[u8; 2]]) -> Result<()> {
        let check = |(i, &colour)| {
            let outcome = within("pairs", colour, 1..=self.garbage() - 1);
            outcome.map(drop).map_err(|error| error.at(i))
        };
        pairs.as_flattened().iter().enumerate().try_for_each(check)
    }

    pub(crate) fn legal_into(
        &self,
        engine: &Engine,
        fields: Boards,
        legal: &mut [bool],
    ) -> Result<()> {
        let (shape, actions) = (fields.shape(), self.actions());
        let tasks = fields.chunks(TASK).zip(legal.chunks_mut(TASK * actions));
        engine.each(fields.cells().len(), tasks, |task, (fields, legal)| {
            let fields = self.fallen(engine, fields, task * TASK * shape.cells())?;
            for (field, legal) in fields.chunks(shape.cells()).zip(legal.chunks_mut(actions)) {
                Reach::of(field, shape).write(legal);
            }
            Ok(())
        })
    }

    pub(crate) fn afterstates_into(
        &self,
        engine: &Engine,
        fields: Boards,
        pairs: &[[u8; 2]],
        out: ChainsOut,
        legal: &mut [bool],
    ) -> Result<()> {
        if pairs.len() != fields.count() {
            return Err(Error::invalid("the number of pairs", pairs.len(), fields.count()));
        }
        self.check_pairs(pairs)?;
        let (shape, actions, n) = (fields.shape(), self.actions(), TASK / 16);
        let (cells, nanos, count) = (shape.cells(), out.fields.len(), legal.len());
        let tasks = izip!(
            fields.chunks(n),
            pairs.chunks(n),
            out.chunks(n * actions, cells),
            legal.chunks_mut(n * actions),
        );
        engine.run(
            nanos,
            tasks,
            || Ok((Resolver::new(engine.backend, self, count)?, Clock::new(engine))),
            |(resolver, clock), i, (given, pairs, mut after, legal)| {
                let fallen = self.fallen(engine, given, i * n * cells)?;
                let mut outs = after.fields.chunks_mut(cells);
                for (field, &pair, legal) in
                    izip!(fallen.chunks(cells), pairs, legal.chunks_mut(actions))
                {
                    Reach::of(field, shape).write(legal);
                    for (action, out) in (0..actions).zip(&mut outs) {
                        if legal[action] {
                            out.copy_from_slice(field);
                            Placement::of(action, self.columns).land(out, shape, pair);
                        } else {
                            out.fill(0);
                        }
                    }
                }
                resolver.resolve(after.reborrow(), clock)?;
                for (j, out) in
                    after.fields.chunks_mut(cells).enumerate().filter(|&(j, _)| !legal[j])
                {
                    out.copy_from_slice(&given[j / actions * cells..][..cells]);
                }
                Ok(())
            },
        )
    }

    /// One field's chain link by link, and the score of each link.
    ///
    /// # Errors
    /// As [`resolve`](Self::resolve) and [`Engine::trace`].
    pub fn trace(&self, engine: &Engine, field: &[u8]) -> Result<(Trace, Vec<i64>)> {
        all_at_most("field", field, self.garbage())?;
        let (mut scores, mut links) = (Vec::new(), Links::new(self.k, 1));
        let trace = engine.watch(
            Boards::new(field, self.shape()?)?,
            self.settle_rules(),
            &mut |strip, clock| {
                let mut score = [0];
                links.score(strip, clock, &mut score)?;
                scores.extend(score);
                Ok(())
            },
        )?;
        Ok((trace, scores))
    }

    /// Lands a pair on one field, and stops before the chain.
    #[cfg(feature = "python")]
    pub(crate) fn land(
        &self,
        engine: &Engine,
        field: &[u8],
        pair: [u8; 2],
        action: usize,
    ) -> Result<Vec<u8>> {
        let shape = self.shape()?;
        within("the number of cells", field.len(), shape.cells()..=shape.cells())?;
        self.check_pairs(&[pair])?;
        let mut field = self.fallen(engine, field, 0)?;
        let placement = Placement::of(action.min(self.actions() - 1), self.columns);
        if action >= self.actions() || !Reach::of(&field, shape).allows(placement) {
            return Err(Error::invalid("action", action, "a placement that the pair can reach"));
        }
        placement.land(&mut field, shape, pair);
        Ok(field)
    }
}
