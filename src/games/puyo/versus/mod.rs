//! The game for two, in turns. `docs/versus.md` numbers the phases of a step.

mod garbage;
mod saved;
mod state;
mod step;

use std::ops::{Range, RangeInclusive};

use bytemuck::cast_slice_mut;
use itertools::izip;

use super::queue::Preview;
use super::settings::{Pair, Puyo, with_shape};
use super::workspace::Workspaces;
use crate::boards::{Boards, Shape};
use crate::engine::Engine;
use crate::error::{Result, within};
use crate::games::{Batch, Game, Layout, Observation, Part, Turn};
use crate::memory::{collect, zeros};
use crate::random::Rng;
pub use garbage::{Standing, Status};
use state::{VersusState, word};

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

impl Batch<Versus> {
    /// The field of each second seat, and the pair in its hand. A busy seat's action does not
    /// matter, so its field is left empty, which is the quickest to choose for.
    ///
    /// # Errors
    /// If the games have not started, or memory is short.
    pub fn second_seats(&self) -> Result<(Vec<u8>, Vec<Pair>)> {
        self.check_started()?;
        let cells = self.layout.shape.cells();
        let states = &self.slots.states;
        let mut fields = zeros(self.games() * cells)?;
        let games = izip!(self.slots.boards.chunks(2 * cells), states);
        for (field, (both, state)) in izip!(fields.chunks_mut(cells), games) {
            if !state.is_busy(1) {
                field.copy_from_slice(&both[cells..]);
            }
        }
        Ok((fields, collect(self.games(), states.iter().map(|state| state.preview(1)[0]))?))
    }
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
            state.previews = [word(preview); 2];
        }
        for (side, garbage) in izip!(&mut state.standing.sides, opening.garbage) {
            side.released = garbage as i32;
        }
    }

    fn masks(&self, engine: &Engine, fields: &[u8], states: &[VersusState], masks: &mut [u8]) {
        self.puyo.write_masks(engine, fields, masks);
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
        with_shape!(engine.backend, self.puyo.known_shape(), _simd, shape => match seats.len() {
            1 => show(shape, fields, states, [seats.start], seen),
            _ => show(shape, fields, states, [0, 1], seen),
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

/// Appends what the `seats` see, each its own side first.
#[inline(always)]
fn show<const N: usize>(
    shape: Shape,
    fields: &[u8],
    states: &[VersusState],
    seats: [usize; N],
    seen: &mut Observation,
) {
    let ([seen_fields, previews], [statuses, clocks]) = (&mut seen.parts[..], &mut seen.counts[..])
    else {
        panic!("the observation is not one of this game");
    };
    // All but the fields come in pieces too small to append one by one.
    let count = states.len() * N;
    let previews: &mut [[[Preview; 2]; N]] = cast_slice_mut(grow(previews, 12 * count));
    let statuses: &mut [[[[i32; 6]; 2]; N]] = cast_slice_mut(grow(statuses, 12 * count));
    let clocks: &mut [[i32; N]] = cast_slice_mut(grow(clocks, count));
    for (state, previews, statuses, clocks) in izip!(states, previews, statuses, clocks) {
        for (view, seat) in seats.into_iter().enumerate() {
            for (place, side) in [(0, seat), (1, 1 - seat)] {
                previews[view][place] = state.preview(side);
                statuses[view][place] = state.standing.sides[side].into();
            }
            clocks[view] = state.standing.clock;
        }
    }
    // A local vector that is known not to grow stays in registers, which saves a fifth of the time.
    let mut appended = std::mem::take(seen_fields);
    appended.reserve(N * fields.len());
    let cells = shape.cells();
    for both in fields.chunks_exact(2 * cells) {
        assert!(appended.capacity() - appended.len() >= N * both.len());
        for seat in seats {
            appended.extend_from_slice(&both[seat * cells..][..cells]);
            appended.extend_from_slice(&both[(1 - seat) * cells..][..cells]);
        }
    }
    *seen_fields = appended;
}

/// Appends `len` zeros, and returns them to be written.
fn grow<T: Copy + Default>(array: &mut Vec<T>, len: usize) -> &mut [T] {
    let start = array.len();
    array.resize(start + len, T::default());
    &mut array[start..]
}
