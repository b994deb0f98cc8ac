//! One step: all pairs land as in the solo game, and then each game settles its garbage.

use std::hint::select_unpredictable;

use itertools::izip;

use super::Versus;
use super::garbage::Status;
use super::state::VersusState;
use crate::backend::dispatch;
use crate::boards::Shape;
use crate::engine::{Engine, Poller};
use crate::error::Result;
use crate::games::puyo::chain::Link;
use crate::games::puyo::landing::Landing;
use crate::games::puyo::queue::Queue;
use crate::games::puyo::reach::is_dead;
use crate::games::puyo::settings::{action_count, with_shape};
use crate::games::puyo::workspace::Workspace;
use crate::games::{SKIP, Turn};

impl Versus {
    /// Phase 1. It leaves the length of each chain in the turn's notes, its points in `space`, and in
    /// `over` whether each entry is blocked.
    pub(super) fn place(
        &self,
        engine: &Engine,
        turn: &mut Turn<VersusState>,
        space: &mut Workspace,
    ) -> Result<()> {
        let count = turn.actions.len();
        let pairs = &mut space.pairs[..count];
        let legal = &mut space.legal[..count];
        let points = &mut space.points[..count];
        let mut actions = turn.actions.to_vec();
        // A run of states stays in the nearest cache through all three passes.
        dispatch!(engine.backend, _simd => for (states, pairs, actions) in izip!(
            turn.states.chunks_mut(Queue::RUN),
            pairs.as_chunks_mut().0.chunks_mut(Queue::RUN),
            actions.as_chunks_mut::<2>().0.chunks_mut(Queue::RUN),
        ) {
            let deals = &mut [false; Queue::RUN][..states.len()];
            for (state, actions, deals) in izip!(&*states, &*actions, &mut *deals) {
                *deals = (actions[0] != SKIP) & state.needs_pair();
            }
            let colours = self.puyo.colours;
            Queue::advance_each(engine.backend, states, |state| &mut state.queue, deals, colours);
            for (state, pairs, actions) in izip!(states, pairs, actions) {
                *pairs = [state.preview(0)[0], state.preview(1)[0]];
                if actions[0] != SKIP {
                    state.take_pairs();
                }
                for (seat, action) in actions.iter_mut().enumerate() {
                    *action = if state.is_busy(seat) { SKIP } else { *action };
                }
            }
        });

        let landing = Landing {
            from: None,
            fields: turn.boards,
            pairs,
            actions: &actions,
            replaces_illegal: !turn.illegal_ends,
            legal,
            masks: turn.masks,
            dead: turn.over,
        };
        let note_total = |Link { field, index, total }| {
            let totals = &mut turn.states[field / 2].totals[field % 2];
            totals.truncate(index);
            totals.push(total as i32);
        };
        space.resolver.place(landing, turn.notes, points, &mut Poller::new(engine), note_total)?;
        for (illegal, &legal, &action) in izip!(&mut *turn.illegal, &*legal, &actions) {
            *illegal = !legal & (action != SKIP);
        }
        Ok(())
    }

    /// The other phases, and what comes of them.
    pub(super) fn exchange(&self, engine: &Engine, turn: Turn<VersusState>, points: &[i64]) {
        let mut eventful = vec![0; turn.states.len()];
        with_shape!(engine.backend, self.puyo.known_shape(), _simd, shape => {
            // In most games nothing more happens. Which those are cannot be guessed, so the others
            // are listed without a branch.
            let mut count = 0;
            let points = points.as_chunks::<2>().0;
            let actions = turn.actions.as_chunks::<2>().0;
            for (game, state) in turn.states.iter_mut().enumerate() {
                let is_quiet = state.is_quiet() & (points[game][0] | points[game][1] == 0);
                state.tick(is_quiet & (actions[game][0] != SKIP));
                eventful[count] = game;
                count += usize::from(!is_quiet);
            }

            let cells = shape.cells();
            let masks = 2 * action_count(shape.columns());
            for &game in &eventful[..count] {
                let state = &mut turn.states[game];
                let slots = 2 * game..2 * game + 2;
                if turn.actions[slots.start] != SKIP {
                    let fields = &mut turn.boards[2 * game * cells..][..2 * cells];
                    let scores = &mut turn.scores[slots.clone()];
                    self.settle(state, fields, shape, &points[game], scores, &mut turn.over[slots]);
                    state.tick(true);
                }
                state.mask_busy(&mut turn.masks[game * masks..][..masks]);
            }

            for (over, &illegal, &action) in izip!(&mut *turn.over, &*turn.illegal, turn.actions) {
                *over = (*over | turn.illegal_ends & illegal) & (action != SKIP);
            }
            for (lost, rewards) in izip!(turn.over.as_chunks_mut().0, turn.rewards.as_chunks_mut().0) {
                let [first, second] = lost.map(i32::from);
                *rewards = [(second - first).into(), (first - second).into()];
                *lost = [lost[0] | lost[1]; 2];
            }
        });
    }

    /// Phases 2 to 6 of one game, given the `points` of any chains just fired. `dead` comes as
    /// whether each entry is blocked, and leaves as whether each seat has lost.
    #[inline(always)]
    fn settle(
        &self,
        state: &mut VersusState,
        fields: &mut [u8],
        shape: Shape,
        points: &[i64; 2],
        scores: &mut [i64],
        dead: &mut [bool],
    ) {
        let mut sent = [0; 2];
        let mut turn_ends = [true; 2];
        let mut chain_ends = [false; 2];
        for seat in 0..2 {
            let totals = &state.totals[seat];
            let own = &mut state.standing.sides[seat];
            let fires = points[seat] > 0;
            let waits = fires | (own.busy > 0);
            let chain_steps = (totals.len() * self.link_steps) as i32;
            own.busy = select_unpredictable(fires, chain_steps, (own.busy - 1).max(0));
            own.unpaid = select_unpredictable(fires, points[seat] as i32, own.unpaid);
            chain_ends[seat] = (own.unpaid > 0) & (own.busy == 0);
            turn_ends[seat] = chain_ends[seat] | !waits;
            let due = self.due(*own, totals);
            if due > 0 {
                let rate = state.standing.rate();
                scores[seat] = scores[seat].wrapping_add(due.into());
                sent[seat] = state.standing.sides[seat].pay(due, rate);
            }
        }
        if sent != [0; 2] {
            state.standing.offset(sent);
        }
        for (seat, field, dead) in izip!(0..2, fields.chunks_exact_mut(shape.cells()), dead) {
            if chain_ends[seat] {
                let bottom_row = &field[shape.cells() - shape.columns()..];
                let is_empty = bottom_row.iter().fold(true, |empty, &cell| empty & (cell == 0));
                state.standing.sides[seat].all_clear = is_empty;
            }
            if turn_ends[seat] & (state.standing.sides[seat].released > 0) {
                let rng = state.garbage_rng();
                state.standing.sides[seat].fall(field, shape, self.puyo.garbage(), rng);
                *dead = is_dead(field, shape);
            }
            *dead &= turn_ends[seat];
            if chain_ends[1 - seat] {
                state.standing.sides[seat].release();
            }
        }
    }

    /// The points to pay now, of a chain with these running totals.
    #[inline(always)]
    fn due(&self, Status { busy, unpaid, .. }: Status, totals: &[i32]) -> i32 {
        let links_left = (busy as u32).div_ceil(self.link_steps.max(1) as u32) as usize;
        let up_to = |links: usize| *totals.get(links.wrapping_sub(1)).unwrap_or(&0);
        let not_yet = up_to(totals.len()) - up_to(totals.len().saturating_sub(links_left));
        unpaid - not_yet.min(unpaid)
    }
}
