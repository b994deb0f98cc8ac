//! The game for one player, a turn at a time.

use itertools::izip;

use super::chain::Resolver;
use super::drops::Drops;
use super::place::Reach;
use super::queue::Queue;
use super::scratch::Scratch;
use super::settings::Puyo;
use crate::boards::Boards;
use crate::engine::{Clock, Engine, Spares};
use crate::error::Result;
use crate::games::game::{Game, Layout, Part, Rules, Turn};
use crate::random::Rng;

struct Checked {
    game: Puyo,
    layout: Layout,
    spares: Spares<Scratch>,
}

impl Puyo {
    /// What the game for one keeps and shows.
    pub(super) fn layout(&self) -> Result<Layout> {
        let Self { rows, columns, colours, k, .. } = self;
        let shape = self.shape()?;
        Ok(Layout {
            label: format!("Puyo {rows}x{columns} with colours={colours}, k={k}"),
            seats: 1,
            shape,
            actions: self.actions(),
            channels: usize::from(self.garbage()) + 1,
            extra: size_of::<Queue>(),
            parts: vec![
                Part::board("field", shape),
                Part::extra("pairs", 0, &[Queue::IN_SIGHT, 2]),
            ],
            counts: Vec::new(),
            preview_kinds: self.colours,
            note: Some("chains"),
        })
    }
}

impl Game for Puyo {
    fn rules(&self) -> Result<Box<dyn Rules>> {
        Ok(Box::new(Checked { game: *self, layout: self.layout()?, spares: Spares::new() }))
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

    fn admit(&self, engine: &Engine, fields: Boards, _: usize) -> Result<Vec<u8>> {
        self.game.at_rest(engine, fields)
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

    fn masks(&self, _: &Engine, fields: &[u8], _: &[u8], masks: &mut [u8]) {
        let Layout { shape, actions, .. } = self.layout;
        for (field, mask) in izip!(fields.chunks(shape.cells()), masks.chunks_mut(actions)) {
            Reach::of(field, shape).write(mask);
        }
    }

    fn play(&self, engine: &Engine, turn: Turn) -> Result<()> {
        let Turn { actions, boards: fields, notes: chains, illegal, masks, .. } = turn;
        let mut scratch = Scratch::take(&self.spares, engine, &self.game, actions.len())?;
        let queues: &[Queue] = bytemuck::cast_slice(turn.extras);
        let (pairs, points) =
            (&mut scratch.pairs[..actions.len()], &mut scratch.points[..actions.len()]);
        izip!(&mut *pairs, queues).for_each(|(pair, queue)| *pair = queue.in_sight()[0]);

        // For now, `illegal` says the opposite.
        let (legal, dead) = (&mut *illegal, turn.over);
        let drops =
            Drops { from: None, fields, pairs, actions, legal, insists: false, masks, dead };
        let suspects =
            scratch.resolver.place(drops, [chains, points], &mut Clock::new(engine), |_| ())?;
        Queue::advance_each(engine.backend, turn.extras, 0, illegal, self.game.colours);
        illegal.iter_mut().for_each(|illegal| *illegal = !*illegal);
        turn.rewards.fill(0.0);
        for i in suspects {
            turn.scores[i] = turn.scores[i].wrapping_add(points[i]);
            turn.rewards[i] = if self.game.reward_chains { chains[i] } else { points[i] } as f64;
        }
        self.spares.keep(scratch);
        Ok(())
    }
}
