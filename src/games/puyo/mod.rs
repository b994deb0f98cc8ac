//! Solo Puyo Puyo Tsu, and its extension to other sizes, colours and `k`.

mod chain;
mod fields;
mod place;
mod queue;

use std::ops::RangeInclusive;

use fearless_simd::Simd;
use itertools::izip;

use super::game::{Game, ILLEGAL, Layout, OVER, Rules, Turn};
use crate::backend::dispatch;
use crate::boards::{Boards, Shape};
use crate::engine::Engine;
use crate::error::{Result, within};
use crate::random::Rng;
use crate::settle::SettleRules;
pub(crate) use chain::Resolver;
pub use fields::{Chains, Placements};
pub(crate) use place::{Placement, Reach};
use queue::Queue;

/// The settings of Puyo.
///
/// A field's top row is hidden. Its cells are 0 for empty, the colours from 1 up, and
/// [`garbage`](Self::garbage). With `c` columns, the actions are `c` with the child above the axis,
/// `c` with it below, `c - 1` with it to the right and `c - 1` with it to the left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Puyo {
    /// The number of rows, the hidden one included: from 3 to 1024.
    pub rows: usize,
    /// The number of columns, from 2 to 32.
    pub columns: usize,
    /// The number of colours dealt, from 2 to 9.
    pub colours: u8,
    /// The size of the smallest group that vanishes.
    pub k: usize,
    /// The reward is the length of the chain, in place of its score.
    pub reward_chains: bool,
}

impl Puyo {
    pub(crate) const ROWS: RangeInclusive<usize> = 3..=1024;
    pub(crate) const COLUMNS: RangeInclusive<usize> = 2..=32;
    pub(crate) const COLOURS: RangeInclusive<usize> = 2..=9;

    /// The standard game.
    pub const TSU: Self = Self { rows: 13, columns: 6, colours: 4, k: 4, reward_chains: false };

    /// The cell value of garbage: 6, or with more than five colours the one after the last.
    pub fn garbage(&self) -> u8 {
        self.colours.max(5).saturating_add(1)
    }

    /// The number of actions.
    pub fn actions(&self) -> usize {
        self.columns.saturating_mul(4).saturating_sub(2)
    }

    pub(crate) fn shape(&self) -> Result<Shape> {
        within("colours", self.colours.into(), Self::COLOURS)?;
        within("k", self.k, 1..=usize::MAX)?;
        let rows = within("the number of rows", self.rows, Self::ROWS)?;
        Shape::new(rows, within("the number of columns", self.columns, Self::COLUMNS)?)
    }

    pub(crate) fn settle_rules(&self) -> SettleRules {
        SettleRules { k: self.k, garbage: Some(self.garbage()), hidden_rows: 1 }
    }
}

struct Checked {
    game: Puyo,
    layout: Layout,
    /// The placement of each action.
    placements: Vec<Placement>,
}

impl Game for Puyo {
    fn rules(&self) -> Result<Box<dyn Rules>> {
        let Self { rows, columns, colours, k, .. } = self;
        let layout = Layout {
            shape: self.shape()?,
            label: format!("Puyo {rows}x{columns} with colours={colours}, k={k}"),
            actions: self.actions(),
            channels: usize::from(self.garbage()) + 1,
            extra: size_of::<Queue>(),
            preview: Queue::PREVIEW,
        };
        let placements = (0..layout.actions).map(|a| Placement::of(a, self.columns)).collect();
        Ok(Box::new(Checked { game: *self, layout, placements }))
    }
}

impl Rules for Checked {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn deal(&self, field: &mut [u8], extra: &mut [u8], rng: &mut Rng) {
        field.fill(0);
        *bytemuck::from_bytes_mut(extra) = Queue::deal(self.game.colours, rng);
    }

    /// A field comes to rest, for no score, before play starts.
    fn admit(&self, engine: &Engine, fields: Boards, _: usize) -> Result<Vec<u8>> {
        Ok(engine.settle(fields, self.game.settle_rules())?.boards)
    }

    fn could_keep(&self, extra: &[u8]) -> bool {
        bytemuck::from_bytes::<Queue>(extra).is_sound(self.game.colours)
    }

    fn masks(&self, _: &Engine, fields: &[u8], masks: &mut [u8]) {
        let Layout { shape, actions, .. } = self.layout;
        for (field, mask) in izip!(fields.chunks(shape.cells()), masks.chunks_mut(actions)) {
            Reach::of(field, shape).write(mask);
        }
    }

    fn play(&self, engine: &Engine, turn: Turn) -> Result<()> {
        // With the standard settings as constants, the loops over cells and colours unroll.
        dispatch!(engine.backend, simd => match (self.layout.shape, self.game.colours) {
            (Shape::PUYO, 4) => self.play_on(simd, engine, (Shape::PUYO, 4), turn),
            other => self.play_on(simd, engine, other, turn),
        })
    }
}

impl Checked {
    #[inline(always)]
    fn play_on<S: Simd>(
        &self,
        simd: S,
        engine: &Engine,
        (shape, colours): (Shape, u8),
        turn: Turn,
    ) -> Result<()> {
        let (cells, actions) = (shape.cells(), 4 * shape.columns() - 2);
        let queues: &mut [Queue] = bytemuck::cast_slice_mut(turn.extras);
        for (&action, field, queue, outcome) in
            izip!(turn.actions, turn.boards.chunks_exact_mut(cells), queues, &mut *turn.outcomes)
        {
            *outcome = ILLEGAL;
            if let Some(&placement) = self.placements.get(usize::from(action))
                && Reach::quickly(simd, field, shape).allows(placement)
            {
                placement.land(field, shape, queue.pop(colours));
                *outcome = 0;
            }
        }

        let count = turn.actions.len();
        let (mut chains, mut points) = (vec![0; count], vec![0; count]);
        Resolver::new(engine, &self.game, count)?.resolve(turn.boards, &mut chains, &mut points)?;
        for (score, reward, &chains, &points) in izip!(turn.scores, turn.rewards, &chains, &points)
        {
            *score = score.wrapping_add(points);
            *reward = if self.game.reward_chains { chains } else { points } as f64;
        }

        for (field, mask, outcome) in izip!(
            turn.boards.chunks_exact(cells),
            turn.masks.chunks_exact_mut(actions),
            turn.outcomes
        ) {
            let reach = Reach::quickly(simd, field, shape);
            reach.write(mask);
            *outcome |= OVER * u8::from(reach.is_dead());
        }
        Ok(())
    }
}
