//! The game for one player, a turn at a time.

use fearless_simd::Simd;
use itertools::izip;

use super::chain::{ChainsOut, Resolver};
use super::place::{Placement, Reach};
use super::queue::Queue;
use super::settings::Puyo;
use crate::backend::dispatch;
use crate::boards::{Boards, Shape};
use crate::engine::{Clock, Engine, Spares};
use crate::error::Result;
use crate::games::game::{Game, Layout, Part, Rules, Turn};
use crate::random::Rng;

struct Checked {
    game: Puyo,
    layout: Layout,
    /// The placement of each action.
    placements: Vec<Placement>,
    spares: Spares<Scratch>,
}

/// What one thread needs to play a turn.
struct Scratch {
    resolver: Resolver,
    points: Vec<i64>,
}

impl Game for Puyo {
    fn rules(&self) -> Result<Box<dyn Rules>> {
        let Self { rows, columns, colours, k, .. } = self;
        let shape = self.shape()?;
        let layout = Layout {
            shape,
            label: format!("Puyo {rows}x{columns} with colours={colours}, k={k}"),
            actions: self.actions(),
            channels: usize::from(self.garbage()) + 1,
            extra: size_of::<Queue>(),
            parts: vec![
                Part::board("field", shape),
                Part::extra("pairs", 0, &[Queue::IN_SIGHT, 2]),
            ],
            preview_kinds: self.colours,
            note: Some("chains"),
        };
        let placements = Placement::all(self.columns);
        Ok(Box::new(Checked { game: *self, layout, placements, spares: Spares::new() }))
    }
}

impl Rules for Checked {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn working_bytes(&self, count: usize) -> usize {
        Resolver::bytes(self.layout.shape, count)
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

    fn show(&self, extra: &mut [u8], preview: &[u8]) {
        let queue: &mut Queue = bytemuck::from_bytes_mut(extra);
        queue.open_with(*bytemuck::from_bytes(preview), self.game.colours);
    }

    fn redraw(&self, extra: &mut [u8], rng: &mut Rng) {
        bytemuck::from_bytes_mut::<Queue>(extra).reshuffle(rng);
    }

    fn masks(&self, _: &Engine, fields: &[u8], masks: &mut [u8]) {
        let Layout { shape, actions, .. } = self.layout;
        for (field, mask) in izip!(fields.chunks(shape.cells()), masks.chunks_mut(actions)) {
            Reach::of(field, shape).write(mask);
        }
    }

    fn play(&self, engine: &Engine, turn: Turn) -> Result<()> {
        let mut scratch = self.scratch(engine, turn.actions.len())?;
        // With the standard settings as constants, the loops over cells and colours unroll.
        dispatch!(engine.backend, simd => match (self.layout.shape, self.game.colours) {
            (Shape::PUYO, 4) => self.play_on(simd, engine, (Shape::PUYO, 4), &mut scratch, turn),
            other => self.play_on(simd, engine, other, &mut scratch, turn),
        })?;
        self.spares.keep(scratch);
        Ok(())
    }
}

impl Checked {
    /// Scratch for `count` games: that of an earlier turn, if it will do.
    fn scratch(&self, engine: &Engine, count: usize) -> Result<Scratch> {
        let suits =
            |old: &Scratch| old.resolver.runs_on(engine.backend) && old.points.len() >= count;
        self.spares.take().filter(suits).map(Ok).unwrap_or_else(|| {
            let resolver = Resolver::new(engine.backend, &self.game, count)?;
            Ok(Scratch { resolver, points: vec![0; count] })
        })
    }

    #[inline(always)]
    fn play_on<S: Simd>(
        &self,
        simd: S,
        engine: &Engine,
        (shape, colours): (Shape, u8),
        scratch: &mut Scratch,
        turn: Turn,
    ) -> Result<()> {
        let (cells, actions) = (shape.cells(), 4 * shape.columns() - 2);
        let queues: &mut [Queue] = bytemuck::cast_slice_mut(turn.extras);
        for (&action, field, queue, illegal) in
            izip!(turn.actions, turn.boards.chunks_exact_mut(cells), queues, turn.illegal)
        {
            *illegal = true;
            if let Some(&placement) = self.placements.get(usize::from(action))
                && Reach::quickly(simd, field, shape).allows(placement)
            {
                placement.land_quickly(simd, field, shape, queue.pop(colours));
                *illegal = false;
            }
        }

        let (chains, points) = (turn.notes, &mut scratch.points[..turn.actions.len()]);
        let out = ChainsOut { fields: turn.boards, chains, scores: points };
        scratch.resolver.resolve_landed(out, &mut Clock::new(engine))?;
        for (score, reward, chains, points) in izip!(turn.scores, turn.rewards, chains, points) {
            *score = score.wrapping_add(*points);
            *reward = if self.game.reward_chains { *chains } else { *points } as f64;
        }

        for (field, mask, over) in
            izip!(turn.boards.chunks_exact(cells), turn.masks.chunks_exact_mut(actions), turn.over)
        {
            let reach = Reach::quickly(simd, field, shape);
            reach.write(mask);
            *over = reach.is_dead();
        }
        Ok(())
    }
}
