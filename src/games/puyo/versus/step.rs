//! One step: all pairs land as in the solo game, and then each game settles its garbage.

use itertools::izip;

use super::Checked;
use super::garbage::Status;
use super::table::{Count, Table};
use crate::backend::{dispatch, prefetch};
use crate::boards::Shape;
use crate::engine::{Clock, Engine};
use crate::error::Result;
use crate::games::game::{SKIP, Turn};
use crate::games::puyo::chain::Link;
use crate::games::puyo::drops::Drops;
use crate::games::puyo::place::is_dead;
use crate::games::puyo::queue::Queue;
use crate::games::puyo::scratch::Scratch;
use crate::games::puyo::settings::with_shape;

impl Checked {
    /// Phase 1. It leaves the points of each chain in `scratch`.
    pub(super) fn place(
        &self,
        engine: &Engine,
        turn: &mut Turn,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let Turn { boards: fields, extras, illegal, masks, notes, .. } = turn;
        let (count, extra, insists) = (illegal.len(), 2 * self.layout.extra, !turn.illegal_ends);
        let (pairs, points) = (&mut scratch.pairs[..count], &mut scratch.points[..count]);
        let (mut actions, mut deals) = (turn.actions.to_vec(), vec![false; count / 2]);
        dispatch!(engine.backend, simd => for (extra, pairs, actions, deals) in izip!(
            extras.chunks_exact(extra),
            pairs.as_chunks_mut().0,
            actions.as_chunks_mut::<2>().0,
            &mut deals
        ) {
            // This is the step's first look at the tables, which lie too far apart to be foreseen.
            prefetch(simd, &extra[..3 * 64], 12 * extra.len());
            let table = Table::of(extra);
            *pairs = [table.pairs[0][0], table.pairs[1][0]];
            *deals = (actions[0] != SKIP) & table.needs_pair();
            (0..2).for_each(|seat| actions[seat] |= SKIP * u8::from(table.is_busy(seat)));
        });
        Queue::advance_each(engine.backend, extras, Table::QUEUE, &deals, self.game.colours);

        // For now, `illegal` says the opposite.
        let drops = Drops {
            from: None,
            fields,
            pairs,
            actions: &actions,
            legal: illegal,
            insists,
            masks,
            dead: &mut [],
        };
        let note = |Link { field, index, total }| {
            let (_, totals) = Table::split(&mut extras[field / 2 * extra..][..extra]);
            totals[field % 2][index] = Count::of(total as i32);
        };
        scratch.resolver.place(drops, [notes, points], &mut Clock::new(engine), note)?;
        izip!(&mut **illegal, &actions)
            .for_each(|(illegal, &action)| *illegal = !*illegal & (action != SKIP));
        Ok(())
    }

    /// The other phases, and what comes of them.
    pub(super) fn exchange(&self, engine: &Engine, turn: Turn, points: &[i64]) {
        turn.rewards.fill(0.0);
        with_shape!(engine.backend, self.layout.shape, _simd, shape => {
            for (game, extra, fields, masks, over, links) in izip!(
                0..turn.actions.len() / 2,
                turn.extras.chunks_exact_mut(2 * self.layout.extra),
                turn.boards.chunks_exact_mut(2 * shape.cells()),
                turn.masks.chunks_exact_mut(2 * (4 * shape.columns() - 2)),
                turn.over.as_chunks_mut().0,
                turn.notes.as_chunks::<2>().0,
            ) {
                let ((table, totals), slots) = (Table::split(extra), 2 * game..2 * game + 2);
                if turn.actions[2 * game] == SKIP {
                    table.mask_busy(masks);
                    continue;
                }
                let mut turn_ends = [true; 2];
                table.take_pairs();
                if !table.is_quiet() | (links[0] | links[1] != 0) {
                    let chains = [links, &points[slots.clone()]];
                    let scores = &mut turn.scores[slots.clone()];
                    turn_ends = self.settle((table, totals), (fields, shape), chains, scores);
                    table.mask_busy(masks);
                }
                table.tick();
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

    /// Phases 2 to 5 of one game, given the chains just fired. Tells whose turns have ended.
    #[inline(always)]
    fn settle(
        &self,
        (table, totals): (&mut Table, [&mut [Count]; 2]),
        (fields, shape): (&mut [u8], Shape),
        [links, points]: [&[i64]; 2],
        scores: &mut [i64],
    ) -> [bool; 2] {
        let (mut sent, [mut turn_ends, mut chain_ends]) = ([0; 2], [[true; 2], [false; 2]]);
        for seat in 0..2 {
            let mut own = table.side(seat);
            if links[seat] > 0 {
                table.links[seat] = Count::of(links[seat] as i32);
                (own.busy, own.unpaid) =
                    (links[seat] as i32 * self.link_steps, points[seat] as i32);
            } else if own.busy > 0 {
                own.busy -= 1;
            } else {
                continue;
            }
            chain_ends[seat] = (own.unpaid > 0) & (own.busy == 0);
            turn_ends[seat] = chain_ends[seat];
            let due = self.due(own, &totals[seat][..table.links[seat].get() as usize]);
            if due > 0 {
                scores[seat] = scores[seat].wrapping_add(due.into());
                sent[seat] = own.pay(due, table.standing().rate());
            }
            table.set(seat, own);
        }
        if sent != [0; 2] {
            let mut standing = table.standing();
            standing.offset(sent);
            (0..2).for_each(|seat| table.set(seat, standing.sides[seat]));
        }
        for (seat, field) in izip!(0..2, fields.chunks_exact_mut(shape.cells())) {
            let mut own = table.side(seat);
            own.all_clear |= chain_ends[seat]
                & field[shape.cells() - shape.columns()..]
                    .iter()
                    .fold(true, |empty, &cell| empty & (cell == 0));
            if turn_ends[seat] & (own.released > 0) {
                own.fall(field, shape, self.game.garbage(), table.dice());
            }
            if chain_ends[1 - seat] {
                own.release();
            }
            table.set(seat, own);
        }
        turn_ends
    }

    /// The points to pay now, of a chain with these running totals.
    #[inline(always)]
    fn due(&self, Status { busy, unpaid, .. }: Status, totals: &[Count]) -> i32 {
        if (unpaid == 0) | (busy == 0) {
            return unpaid;
        }
        let later = (busy as u32).div_ceil(self.link_steps.max(1) as u32) as usize;
        let up_to = |links: usize| totals.get(links.wrapping_sub(1)).map_or(0, |total| total.get());
        let not_yet = up_to(totals.len()).saturating_sub(up_to(totals.len().saturating_sub(later)));
        unpaid - not_yet.max(0).min(unpaid)
    }
}
