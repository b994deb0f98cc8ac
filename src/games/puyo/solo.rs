//! The game for one player, a turn at a time.

use std::ops::Range;

use itertools::izip;

use super::landing::Landing;
use super::queue::{Preview, Queue};
use super::settings::Puyo;
use super::workspace::Workspaces;
use crate::boards::Boards;
use crate::engine::{Engine, Poller};
use crate::error::{Result, all_within};
use crate::games::{Game, Layout, Observation, Part, Turn};
use crate::random::Rng;

impl Game for Puyo {
    const SEATS: usize = 1;
    type State = Queue;
    type Opening = Preview;
    type Scratch = Workspaces;

    fn layout(&self) -> Result<Layout> {
        let Self { rows, columns, colours, k, .. } = *self;
        Ok(Layout {
            label: format!("Puyo {rows}x{columns} with colours={colours}, k={k}"),
            shape: self.shape()?,
            actions: self.actions(),
            channels: usize::from(self.garbage()) + 1,
            state_bytes: size_of::<Queue>(),
            parts: vec![Part::new("field", &[rows, columns]), Part::new("pairs", &[3, 2])],
            counts: Vec::new(),
            note: Some("chains"),
        })
    }

    fn deal(&self, field: &mut [u8], queue: &mut Queue, rng: &mut Rng) {
        field.fill(0);
        *queue = Queue::deal(self.colours, rng);
    }

    /// The fields come to rest, for no score.
    fn admit(&self, engine: &Engine, fields: Boards, _: usize) -> Result<Vec<u8>> {
        Ok(engine.settle(fields, self.settle_rules())?.boards)
    }

    fn check_openings(&self, previews: &[Preview]) -> Result<()> {
        all_within("pairs", previews.as_flattened().as_flattened(), 1..=self.colours)
    }

    fn open(&self, queue: &mut Queue, preview: Preview) {
        queue.open_with(preview, self.colours);
    }

    fn masks(&self, engine: &Engine, fields: &[u8], _: &[Queue], masks: &mut [u8]) {
        self.write_masks(engine, fields, masks);
    }

    fn play(&self, engine: &Engine, workspaces: &Workspaces, turn: Turn<Queue>) -> Result<()> {
        let count = turn.actions.len();
        let mut space = workspaces.take(engine, self, count)?;
        let pairs = &mut space.pairs[..count];
        let legal = &mut space.legal[..count];
        let points = &mut space.points[..count];
        for (pair, queue) in izip!(&mut *pairs, &*turn.states) {
            *pair = queue.preview[0];
        }
        let landing = Landing {
            from: None,
            fields: turn.boards,
            pairs,
            actions: turn.actions,
            replaces_illegal: false,
            legal,
            masks: turn.masks,
            dead: turn.over,
        };
        let lengths = turn.notes;
        let poller = &mut Poller::new(engine);
        let candidates = space.resolver.place(landing, lengths, points, poller, |_| ())?;
        Queue::advance_each(engine.backend, turn.states, |queue| queue, legal, self.colours);

        for (illegal, &legal) in izip!(turn.illegal, &*legal) {
            *illegal = !legal;
        }
        turn.rewards.fill(0.0);
        for i in candidates {
            turn.scores[i] = turn.scores[i].wrapping_add(points[i]);
            turn.rewards[i] = if self.reward_chains { lengths[i] } else { points[i] } as f64;
        }
        workspaces.keep(space);
        Ok(())
    }

    fn observe(
        &self,
        _: &Engine,
        fields: &[u8],
        queues: &[Queue],
        _: Range<usize>,
        seen: &mut Observation,
    ) {
        seen.parts[0].extend_from_slice(fields);
        let previews = queues.iter().map(|queue| bytemuck::cast::<Preview, [u8; 6]>(queue.preview));
        seen.parts[1].extend(previews.flatten());
    }

    fn redraw(&self, queue: &mut Queue, rng: &mut Rng) {
        queue.reshuffle(rng);
    }

    fn write_state(&self, queue: &Queue, row: &mut [u8]) {
        row.copy_from_slice(bytemuck::bytes_of(queue));
    }

    fn read_state(&self, row: &[u8]) -> Option<Queue> {
        let queue: Queue = *bytemuck::try_from_bytes(row).ok()?;
        queue.is_sound(self.colours).then_some(queue)
    }
}
