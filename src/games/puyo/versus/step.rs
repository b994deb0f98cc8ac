//! One step: all pairs land as in the solo game, and then each game settles its garbage.

use std::hint::select_unpredictable;

use itertools::izip;

use super::garbage::Status;
use super::table::{Count, Table};
use super::{Checked, only_first};
use crate::boards::Shape;
use crate::engine::{Clock, Engine};
use crate::error::Result;
use crate::games::game::{Rules, SKIP, Turn};
use crate::games::puyo::chain::Link;
use crate::games::puyo::lanes::Drops;
use crate::games::puyo::place::{Placement, Reach};
use crate::games::puyo::scratch::Scratch;
use crate::games::puyo::settings::with_shape;

/// What a seat's placement did.
#[derive(Clone, Copy)]
struct Landing {
    placed: bool,
    links: i32,
    points: i32,
}

impl Checked {
    /// Phase 1. It leaves the points of each chain in `scratch`, and in `turn.over` who has placed.
    pub(super) fn place(
        &self,
        engine: &Engine,
        turn: &mut Turn,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (count, extra) = (turn.actions.len(), 2 * self.layout.extra);
        let (pairs, mut actions) = (&mut scratch.pairs[..count], turn.actions.to_vec());
        with_shape!(engine.backend, self.layout.shape, _simd, shape => {
            for (extra, fields, pairs, actions, illegal) in izip!(
                turn.extras.chunks_exact(extra),
                turn.boards.chunks_exact(2 * shape.cells()),
                pairs.as_chunks_mut::<2>().0,
                actions.as_chunks_mut::<2>().0,
                turn.illegal.as_chunks_mut::<2>().0,
            ) {
                for (seat, field) in izip!(0..2, fields.chunks_exact(shape.cells())) {
                    let waits = (actions[seat] == SKIP) | self.waits(extra, seat);
                    let (action, reach) = (select_unpredictable(waits, 0, actions[seat]), Reach::of(field, shape));
                    let instead = reach.first().filter(|_| !turn.illegal_ends).unwrap_or(SKIP);
                    illegal[seat] = !waits & !reach.allows(Placement::of(action.into(), shape.columns()));
                    let action = select_unpredictable(illegal[seat], instead, action);
                    actions[seat] = select_unpredictable(waits, SKIP, action);
                    pairs[seat] = Table::of(extra).pairs[seat][0];
                }
            }
        });

        let Turn { boards: fields, extras, over: legal, masks, notes, .. } = turn;
        let drops = Drops { from: None, fields, pairs, actions: &actions, legal, masks };
        let note = |Link { field, index, total }| {
            let (_, totals) = Table::split(&mut extras[field / 2 * extra..][..extra]);
            totals[field % 2][index] = Count::of(total as i32);
        };
        scratch.resolver.place(
            drops,
            [notes, &mut scratch.points[..count]],
            &mut Clock::new(engine),
            note,
        )
    }

    /// The other phases, and what comes of them.
    pub(super) fn exchange(&self, engine: &Engine, turn: Turn, points: &[i64]) {
        turn.rewards.fill(0.0);
        with_shape!(engine.backend, self.layout.shape, _simd, shape => {
            let actions = 4 * shape.columns() - 2;
            for (first, extra, fields, masks) in izip!(
                (0..).step_by(2),
                turn.extras.chunks_exact_mut(2 * self.layout.extra),
                turn.boards.chunks_exact_mut(2 * shape.cells()),
                turn.masks.chunks_exact_mut(2 * actions),
            ) {
                let slots = [first, first + 1];
                if turn.actions[first] != SKIP {
                    let landings = slots.map(|slot| Landing {
                        placed: turn.over[slot],
                        links: turn.notes[slot] as i32,
                        points: points[slot] as i32,
                    });
                    let scores = &mut turn.scores[first..][..2];
                    let dead = self.settle(extra, (fields, shape), landings, scores);
                    let lost = [0, 1].map(|seat| dead[seat] | (turn.illegal[first + seat] & turn.illegal_ends));
                    for (seat, slot) in izip!(0.., slots) {
                        turn.over[slot] = lost[0] | lost[1];
                        turn.rewards[slot] = (i8::from(lost[1 - seat]) - i8::from(lost[seat])).into();
                    }
                }
                for (seat, mask) in izip!(0..2, masks.chunks_exact_mut(actions)) {
                    if self.waits(extra, seat) {
                        only_first(mask);
                    }
                }
            }
        });
    }

    /// Phases 2 to 6 of one game. Tells which seats have died.
    #[inline(always)]
    fn settle(
        &self,
        extra: &mut [u8],
        (fields, shape): (&mut [u8], Shape),
        landings: [Landing; 2],
        scores: &mut [i64],
    ) -> [bool; 2] {
        let (table, totals) = Table::split(extra);
        let mut standing = table.standing();
        let (mut sent, [mut turn_ends, mut chain_ends, mut dead]) = ([0; 2], [[false; 2]; 3]);
        for (seat, Landing { placed, links, points }) in izip!(0..2, landings) {
            let (mut own, acts) = (standing.sides[seat], standing.sides[seat].busy == 0);
            own.busy -= i32::from(!acts);
            if placed {
                table.advance(seat, self.game.colours);
                table.links[seat] = Count::of(links);
                (own.busy, own.unpaid) = (links * self.link_steps, points);
            }
            turn_ends[seat] = acts;
            if own.unpaid > 0 {
                let due = self.due(own, &totals[seat][..table.links[seat].get() as usize]);
                scores[seat] = scores[seat].wrapping_add(due.into());
                sent[seat] = own.pay(due, standing.rate());
                (turn_ends[seat], chain_ends[seat]) = (own.busy == 0, own.busy == 0);
            }
            standing.sides[seat] = own;
        }
        if sent != [0; 2] {
            standing.offset(sent);
        }
        for (seat, field) in izip!(0..2, fields.chunks_exact_mut(shape.cells())) {
            let own = &mut standing.sides[seat];
            own.all_clear |=
                chain_ends[seat] && field.iter().rev().take(shape.columns()).all(|&cell| cell == 0);
            if turn_ends[seat] & (own.released > 0) {
                own.fall(field, shape, self.game.garbage(), table.dice());
            }
            if chain_ends[1 - seat] {
                own.release();
            }
            dead[seat] = turn_ends[seat] & Reach::of(field, shape).is_dead();
        }
        standing.clock = standing.clock.saturating_add(1);
        table.set(standing);
        dead
    }

    /// The points to pay now, of a chain with these running totals.
    fn due(&self, Status { busy, unpaid, .. }: Status, totals: &[Count]) -> i32 {
        let later = (busy as usize).div_ceil(self.link_steps.max(1) as usize);
        let up_to = |links: usize| links.checked_sub(1).map_or(0, |last| totals[last].get());
        let not_yet = up_to(totals.len()).saturating_sub(up_to(totals.len() - later));
        unpaid - not_yet.clamp(0, unpaid)
    }
}
