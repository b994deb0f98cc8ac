//! The game for two, in turns. `docs/versus.md` numbers the phases of a step.

mod garbage;
mod step;
mod table;

use std::ops::RangeInclusive;

use itertools::izip;

use super::chain::Resolver;
use super::place::Reach;
use super::scratch::Scratch;
use super::settings::Puyo;
use crate::boards::Boards;
use crate::engine::{Engine, Spares};
use crate::error::{Result, within};
use crate::games::game::{Game, Layout, Part, Rules, Turn};
use crate::random::Rng;
pub use garbage::{Standing, Status};
use table::{Count, Table};

/// The settings of Puyo for two, who send each other garbage.
///
/// A chain takes time, in which its seat's actions are ignored and the other seat plays on. The
/// winner's reward is 1, and the loser's -1. An illegal action that is
/// [ignored](crate::games::IllegalAction::Ignore) is replaced by the first legal one.
///
/// ```
/// use tilefall::Engine;
/// use tilefall::games::{Batch, Episodes, Seeds, Start, Versus};
///
/// let engine = Engine::default();
/// let mut game = Batch::new(&Versus::TSU, 2, Episodes::default(), 0)?;
/// game.reset_from(&engine, Seeds::One(7), None, Start::default().garbage(&[[45, 0]]))?;
/// game.step(&engine, &[0, 0])?;
/// assert_eq!(game.view().standing(0).unwrap().sides[0].released, 15); // 30 have fallen.
/// # Ok::<(), tilefall::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Versus {
    pub(crate) puyo: Puyo,
    pub(crate) link_steps: usize,
}

impl Versus {
    pub(crate) const LINK_STEPS: RangeInclusive<usize> = 0..=1000;

    /// The standard game.
    pub const TSU: Self = Self::new(Puyo::TSU);

    /// The game on the fields and pairs of a solo one, whose kind of reward does not matter.
    pub const fn new(puyo: Puyo) -> Self {
        Self { puyo, link_steps: 2 }
    }

    /// Sets the steps that each link takes: 2 by default, and up to 1000.
    #[must_use]
    pub const fn link_steps(self, link_steps: usize) -> Self {
        Self { link_steps, ..self }
    }
}

struct Checked {
    game: Puyo,
    link_steps: i32,
    layout: Layout,
    spares: Spares<Scratch>,
}

impl Game for Versus {
    fn rules(&self) -> Result<Box<dyn Rules>> {
        let (game, solo) = (self.puyo, self.puyo.layout()?);
        let link_steps = within("link_steps", self.link_steps, Self::LINK_STEPS)? as i32;
        let most_links = solo.shape.cells() / game.k;
        let layout = Layout {
            label: format!("the seats of versus {}, link_steps={link_steps}", solo.label),
            seats: 2,
            extra: size_of::<Table>().div_ceil(2) + most_links * size_of::<Count>(),
            parts: solo.parts.into_iter().map(Part::for_both).collect(),
            counts: Table::counts(),
            ..solo
        };
        Ok(Box::new(Checked { game, link_steps, layout, spares: Spares::new() }))
    }
}

impl Rules for Checked {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn working_bytes(&self, count: usize) -> usize {
        Resolver::bytes(self.layout.shape, count)
    }

    fn deal(&self, fields: &mut [u8], extra: &mut [u8], rng: &mut Rng) {
        fields.fill(0);
        extra.fill(0);
        *Table::split(extra).0 = Table::deal(self.game.colours, rng);
    }

    fn admit(&self, engine: &Engine, fields: Boards, _: usize) -> Result<Vec<u8>> {
        self.game.at_rest(engine, fields)
    }

    fn could_keep(&self, extra: &[u8]) -> bool {
        Table::is_sound(extra, self.game.colours, self.link_steps)
    }

    fn show(&self, extra: &mut [u8], preview: &[u8]) {
        let (table, _) = Table::split(extra);
        table.queue.open_with(*bytemuck::from_bytes(preview), self.game.colours);
        table.pairs = [table.queue.in_sight(); 2];
    }

    fn release(&self, extra: &mut [u8], garbage: [u32; 2]) {
        for (seat, count) in izip!(0.., garbage) {
            Table::split(extra).0.set(seat, Status { released: count as i32, ..Status::default() });
        }
    }

    fn waits(&self, extra: &[u8], seat: usize) -> bool {
        Table::of(extra).is_busy(seat)
    }

    fn redraw(&self, extra: &mut [u8], rng: &mut Rng) {
        Table::split(extra).0.redraw(rng);
    }

    fn masks(&self, _: &Engine, fields: &[u8], extras: &[u8], masks: &mut [u8]) {
        let Layout { shape, actions, extra, .. } = self.layout;
        for (field, mask) in izip!(fields.chunks(shape.cells()), masks.chunks_mut(actions)) {
            Reach::of(field, shape).write(mask);
        }
        for (extra, masks) in izip!(extras.chunks(2 * extra), masks.chunks_mut(2 * actions)) {
            Table::of(extra).mask_busy(masks);
        }
    }

    fn play(&self, engine: &Engine, mut turn: Turn) -> Result<()> {
        let mut scratch = Scratch::take(&self.spares, engine, &self.game, turn.actions.len())?;
        self.place(engine, &mut turn, &mut scratch)?;
        self.exchange(engine, turn, &scratch.points);
        self.spares.keep(scratch);
        Ok(())
    }
}
