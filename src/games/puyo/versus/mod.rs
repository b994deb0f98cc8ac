//! The game for two, in turns. `docs/versus.md` numbers the phases of a step.

mod garbage;
mod saved;
mod state;
mod step;

use std::ops::{Range, RangeInclusive};

use bytemuck::cast_slice_mut;
use itertools::izip;

use super::queue::Preview;
use super::settings::{Puyo, with_shape};
use super::workspace::Workspaces;
use crate::backend::prefetch;
use crate::boards::Boards;
use crate::engine::Engine;
use crate::error::{Result, within};
use crate::games::{Game, Layout, Observation, Part, Turn};
use crate::random::Rng;
pub use garbage::{Standing, Status};
use state::VersusState;

/// How many bytes ahead of the copying its memory is prefetched.
const AHEAD: usize = 2048;

/// The settings of Puyo for two, who send each other garbage.
///
/// A chain takes time, in which its seat's actions are ignored and the other seat plays on. The
/// winner's reward is 1, and the loser's -1. An illegal action that is
/// [ignored](crate::games::IllegalAction::Ignore) is replaced by the first legal one.
///
/// A seat sees both fields, both previews and both [statuses](Status), its own first, and the clock.
///
/// ```
/// use tilefall::Engine;
/// use tilefall::games::{Batch, Episodes, Seeds, Start, Step, Versus, VersusOpening};
///
/// let engine = Engine::default();
/// let mut game = Batch::new(Versus::TSU, 1, Episodes::default(), 0)?;
/// let opening = VersusOpening { preview: None, garbage: [45, 0] };
/// game.reset(&engine, Start { openings: Some(&[opening]), ..Start::new(Seeds::One(7)) })?;
/// let mut step = Step::default();
/// game.step(&engine, &[0, 0], &mut step)?;
/// let statuses = &step.report.observation.counts[0];
/// assert_eq!(statuses[..2], [0, 15]); // None is held, 15 are released, and 30 have fallen.
/// # Ok::<(), tilefall::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Versus {
    /// The fields and the pairs. Its kind of reward does not matter.
    pub puyo: Puyo,
    /// The steps that each link takes, up to 1000.
    pub link_steps: usize,
}

impl Versus {
    pub(crate) const LINK_STEPS: RangeInclusive<usize> = 0..=1000;

    /// The points that make one garbage, until a long game lowers the rate.
    pub const GARBAGE_RATE: i32 = garbage::RATES[0];
    /// The most garbage that a seat may start with.
    pub const MAX_GARBAGE: u32 = 1_000_000;

    /// The standard game.
    pub const TSU: Self = Self { puyo: Puyo::TSU, link_steps: 2 };
}

/// What a game of [`Versus`] may start with, besides its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VersusOpening {
    /// The first pairs of both seats, in place of those dealt.
    pub preview: Option<Preview>,
    /// The garbage that is released to each seat: up to a million.
    pub garbage: [u32; 2],
}

impl Game for Versus {
    const SEATS: usize = 2;
    type State = VersusState;
    type Opening = VersusOpening;
    type Scratch = Workspaces;

    fn layout(&self) -> Result<Layout> {
        let solo = self.puyo.layout()?;
        let link_steps = within("link_steps", self.link_steps, Self::LINK_STEPS)?;
        let for_both = |part: &Part| Part::new(part.name, &[&[2], &part.dims[..]].concat());
        Ok(Layout {
            label: format!("the seats of versus {}, link_steps={link_steps}", solo.label),
            state_bytes: saved::row_bytes(self),
            parts: solo.parts.iter().map(for_both).collect(),
            counts: vec![Part::new("status", &[2, 6]), Part::new("clock", &[1])],
            ..solo
        })
    }

    fn deal(&self, fields: &mut [u8], state: &mut VersusState, rng: &mut Rng) {
        fields.fill(0);
        *state = VersusState::deal(self.puyo.colours, rng);
    }

    fn admit(&self, engine: &Engine, fields: Boards, first: usize) -> Result<Vec<u8>> {
        self.puyo.admit(engine, fields, first)
    }

    fn check_openings(&self, openings: &[VersusOpening]) -> Result<()> {
        for (i, opening) in openings.iter().enumerate() {
            let checked = self.puyo.check_openings(opening.preview.as_slice());
            checked.map_err(|error| error.at(i * size_of::<Preview>()))?;
            for garbage in opening.garbage {
                within("garbage", garbage, 0..=Self::MAX_GARBAGE)?;
            }
        }
        Ok(())
    }

    fn open(&self, state: &mut VersusState, opening: VersusOpening) {
        if let Some(preview) = opening.preview {
            self.puyo.open(&mut state.queue, preview);
            state.previews = [preview; 2];
        }
        for (side, garbage) in izip!(&mut state.standing.sides, opening.garbage) {
            side.released = garbage as i32;
        }
    }

    fn masks(&self, engine: &Engine, fields: &[u8], states: &[VersusState], masks: &mut [u8]) {
        self.puyo.masks(engine, fields, &[], masks);
        for (state, masks) in izip!(states, masks.chunks_mut(2 * self.puyo.actions())) {
            state.mask_busy(masks);
        }
    }

    fn ignores(&self, state: &VersusState, seat: usize) -> bool {
        state.is_busy(seat)
    }

    fn play(
        &self,
        engine: &Engine,
        workspaces: &Workspaces,
        mut turn: Turn<VersusState>,
    ) -> Result<()> {
        let mut space = workspaces.take(engine, &self.puyo, turn.actions.len())?;
        self.place(engine, &mut turn, &mut space)?;
        self.exchange(engine, turn, &space.points);
        workspaces.keep(space);
        Ok(())
    }

    fn observe(
        &self,
        engine: &Engine,
        fields: &[u8],
        states: &[VersusState],
        seats: Range<usize>,
        seen: &mut Observation,
    ) {
        let ([seen_fields, previews], [statuses, clocks]) =
            (&mut seen.parts[..], &mut seen.counts[..])
        else {
            panic!("the observation is not one of this game");
        };
        // All but the fields come in pieces too small to append one by one.
        let count = states.len() * seats.len();
        let previews: &mut [[Preview; 2]] = cast_slice_mut(grow(previews, 12 * count));
        let statuses: &mut [[[i32; 6]; 2]] = cast_slice_mut(grow(statuses, 12 * count));
        let clocks = grow(clocks, count);
        with_shape!(engine.backend, self.puyo.known_shape(), simd, shape => {
            let cells = shape.cells();
            let mut rows = izip!(previews, statuses, clocks);
            for (fields, state) in izip!(fields.chunks_exact(2 * cells), states) {
                prefetch(simd, fields, AHEAD);
                prefetch(simd, std::slice::from_ref(&state.standing), 2 * AHEAD);
                prefetch(simd, &state.previews, 2 * AHEAD);
                for (seat, (previews, statuses, clock)) in izip!(seats.clone(), &mut rows) {
                    for (place, side) in [(0, seat), (1, 1 - seat)] {
                        seen_fields.extend_from_slice(&fields[side * cells..][..cells]);
                        previews[place] = state.previews[side];
                        statuses[place] = state.standing.sides[side].into();
                    }
                    *clock = state.standing.clock;
                    prefetch(simd, &seen_fields[seen_fields.len() - 2 * cells..], AHEAD);
                }
            }
        });
    }

    /// What either seat has seen stays, since the other is to be dealt the same.
    fn redraw(&self, state: &mut VersusState, rng: &mut Rng) {
        state.garbage_seed = rng.bits();
        state.queue.reshuffle(rng);
    }

    fn write_state(&self, state: &VersusState, row: &mut [u8]) {
        saved::write(state, row);
    }

    fn read_state(&self, row: &[u8]) -> Option<VersusState> {
        saved::read(row).filter(|state| saved::is_sound(self, state))
    }
}

/// Appends `len` zeros, and returns them to be written.
fn grow<T: Copy + Default>(array: &mut Vec<T>, len: usize) -> &mut [T] {
    let start = array.len();
    array.resize(start + len, T::default());
    &mut array[start..]
}
