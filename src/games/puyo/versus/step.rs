//! One step: all pairs land as in the solo game, and then each game settles its garbage.

use itertools::izip;

use super::Versus;
use super::garbage::Status;
use super::state::VersusState;
use crate::backend::{dispatch, prefetch};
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
    /// Phase 1. It leaves the length of each chain in the turn's notes, and its points in `space`.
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
        let mut deals = vec![false; turn.states.len()];
        dispatch!(engine.backend, simd => for (state, pairs, actions, deals) in izip!(
            &*turn.states,
            pairs.as_chunks_mut().0,
            actions.as_chunks_mut::<2>().0,
            &mut deals
        ) {
            // This is the step's first look at the states, which lie too far apart to be foreseen.
            prefetch(simd, std::slice::from_ref(state), 12 * size_of::<VersusState>());
            *pairs = [state.previews[0][0], state.previews[1][0]];
            *deals = (actions[0] != SKIP) & state.needs_pair();
            for (seat, action) in actions.iter_mut().enumerate() {
                *action = if state.is_busy(seat) { SKIP } else { *action };
            }
        });
        let colours = self.puyo.colours;
        Queue::advance_each(engine.backend, turn.states, |state| &mut state.queue, &deals, colours);

        let landing = Landing {
            from: None,
            fields: turn.boards,
            pairs,
            actions: &actions,
            replaces_illegal: !turn.illegal_ends,
            legal,
            masks: turn.masks,
            dead: &mut [],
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
        turn.rewards.fill(0.0);
        with_shape!(engine.backend, self.puyo.known_shape(), _simd, shape => {
            for (game, state, fields, masks, over, points) in izip!(
                0..,
                turn.states,
                turn.boards.chunks_exact_mut(2 * shape.cells()),
                turn.masks.chunks_exact_mut(2 * action_count(shape.columns())),
                turn.over.as_chunks_mut().0,
                points.as_chunks::<2>().0,
            ) {
                let slots = 2 * game..2 * game + 2;
                if turn.actions[slots.start] == SKIP {
                    state.mask_busy(masks);
                    continue;
                }
                state.take_pairs();
                let mut turn_ends = [true; 2];
                if !state.is_quiet() | (points[0] | points[1] != 0) {
                    let scores = &mut turn.scores[slots.clone()];
                    turn_ends = self.settle(state, fields, shape, points, scores);
                    state.mask_busy(masks);
                }
                state.standing.clock = state.standing.clock.saturating_add(1);
                let lost = |seat: usize| {
                    (turn_ends[seat] & is_dead(&fields[seat * shape.cells()..], shape))
                        | (turn.illegal_ends && turn.illegal[2 * game + seat])
                };
                *over = [lost(0) | lost(1); 2];
                if lost(0) != lost(1) {
                    let rewards = if lost(0) { [-1.0, 1.0] } else { [1.0, -1.0] };
                    turn.rewards[slots].copy_from_slice(&rewards);
                }
            }
        });
    }

    /// Phases 2 to 5 of one game, given the `points` of any chains just fired. Tells whose turns
    /// have ended.
    #[inline(always)]
    fn settle(
        &self,
        state: &mut VersusState,
        fields: &mut [u8],
        shape: Shape,
        points: &[i64; 2],
        scores: &mut [i64],
    ) -> [bool; 2] {
        let mut sent = [0; 2];
        let mut turn_ends = [true; 2];
        let mut chain_ends = [false; 2];
        for seat in 0..2 {
            let totals = &state.totals[seat];
            let own = &mut state.standing.sides[seat];
            if points[seat] > 0 {
                own.busy = (totals.len() * self.link_steps) as i32;
                own.unpaid = points[seat] as i32;
            } else if own.busy > 0 {
                own.busy -= 1;
            } else {
                continue;
            }
            chain_ends[seat] = (own.unpaid > 0) & (own.busy == 0);
            turn_ends[seat] = chain_ends[seat];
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
        for (seat, field) in izip!(0..2, fields.chunks_exact_mut(shape.cells())) {
            let bottom_row = &field[shape.cells() - shape.columns()..];
            let is_empty = bottom_row.iter().fold(true, |empty, &cell| empty & (cell == 0));
            state.standing.sides[seat].all_clear |= chain_ends[seat] & is_empty;
            if turn_ends[seat] & (state.standing.sides[seat].released > 0) {
                let rng = state.garbage_rng();
                state.standing.sides[seat].fall(field, shape, self.puyo.garbage(), rng);
            }
            if chain_ends[1 - seat] {
                state.standing.sides[seat].release();
            }
        }
        turn_ends
    }

    /// The points to pay now, of a chain with these running totals.
    #[inline(always)]
    fn due(&self, Status { busy, unpaid, .. }: Status, totals: &[i32]) -> i32 {
        if (unpaid == 0) | (busy == 0) {
            return unpaid;
        }
        let links_left = (busy as u32).div_ceil(self.link_steps.max(1) as u32) as usize;
        let up_to = |links: usize| totals[..links].last().copied().unwrap_or(0);
        let not_yet = up_to(totals.len()) - up_to(totals.len().saturating_sub(links_left));
        unpaid - not_yet.min(unpaid)
    }
}
