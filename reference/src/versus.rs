//! One game of Puyo for two, phase by phase as `docs/versus.md` has them.

use std::collections::VecDeque;

use tilefall::Rng;
use tilefall::games::{Observation, Pair, Puyo, Versus, VersusOpening};

use crate::puyo::{Sequence, chain, land, reachable, rules};
use crate::{Grid, Outcome, Twin};

/// One seat of a [`TwinVersus`].
#[derive(Clone, Debug, Default)]
struct Side {
    /// The field, as any chain will leave it.
    field: Grid,
    /// The puyos of the three pairs in sight.
    pairs: Vec<u8>,
    /// The points paid in the last step.
    points: i64,
    /// The length of the chain that the last step fired.
    links: usize,
    released: i64,
    held: i64,
    carry: i64,
    all_clear: bool,
    /// The step in which it next acts.
    free_at: usize,
    /// The step in which each link is to be paid, and its points.
    unpaid: VecDeque<(usize, i64)>,
    placed: usize,
}

/// The naive twin of [`Versus`].
#[derive(Clone, Debug)]
pub struct TwinVersus {
    sides: [Side; 2],
    /// The steps played.
    clock: usize,
    game: Puyo,
    link_steps: usize,
    garbage_seed: u64,
    sequence: Sequence,
    /// Every pair that has come into sight after the first three.
    dealt: Vec<Pair>,
}

impl Twin for TwinVersus {
    type Game = Versus;

    fn start(
        Versus { puyo: game, link_steps }: Versus,
        rng: &mut Rng,
        fields: Option<&[Grid]>,
        opening: Option<VersusOpening>,
    ) -> Self {
        let garbage_seed = rng.bits();
        let mut sequence = Sequence::deal(game.colours, rng);
        if let Some(preview) = opening.and_then(|opening| opening.preview) {
            sequence.show(preview);
        }
        let sides = [0, 1].map(|seat| {
            let empty = vec![vec![0; game.columns]; game.rows];
            let mut field = fields.map_or(empty, |fields| fields[seat].clone());
            chain(game, &mut field);
            let released = opening.map_or(0, |opening| opening.garbage[seat].into());
            Side { field, pairs: sequence.preview(), released, ..Side::default() }
        });
        Self { sides, clock: 0, game, link_steps, garbage_seed, sequence, dealt: Vec::new() }
    }

    fn observe(&self, seat: usize) -> Observation {
        let order = [seat, 1 - seat];
        let fields = order.map(|side| self.sides[side].field.concat()).concat();
        let pairs = order.map(|side| self.sides[side].pairs.clone()).concat();
        let statuses = order.map(|side| self.status(side)).concat();
        Observation { parts: vec![fields, pairs], counts: vec![statuses, vec![self.clock as i32]] }
    }

    fn legal(&self, seat: usize) -> Vec<bool> {
        let legal = reachable(&self.sides[seat].field).into_iter().enumerate();
        legal.map(|(action, legal)| if self.ignores(seat) { action == 0 } else { legal }).collect()
    }

    fn ignores(&self, seat: usize) -> bool {
        self.sides[seat].free_at > self.clock
    }

    fn play(&mut self, actions: &[Option<usize>], illegal_ends: bool, _: &mut Rng) -> Vec<Outcome> {
        let lost = self.step(actions, illegal_ends);
        let outcome = |seat: usize| Outcome {
            points: self.sides[seat].points,
            reward: f64::from(lost[1 - seat]) - f64::from(lost[seat]),
            note: self.sides[seat].links as i64,
            over: lost.contains(&true),
        };
        vec![outcome(0), outcome(1)]
    }

    fn redraw(&mut self, rng: &mut Rng) {
        self.garbage_seed = rng.bits();
        self.sequence.redraw(rng);
    }
}

/// The points that make one garbage, after so many steps.
pub fn garbage_rate(clock: usize) -> i64 {
    let mut rate = 70;
    for (i, later) in [52, 35, 26, 17, 13, 8, 6, 4, 3, 2, 1].into_iter().enumerate() {
        if clock >= 120 + 20 * i {
            rate = later;
        }
    }
    rate
}

impl TwinVersus {
    /// Puts the clock forward, and has each seat throw away so many pairs. Nothing else happens.
    pub fn skip(&mut self, steps: usize, pairs: [usize; 2]) {
        self.clock += steps;
        for (seat, count) in pairs.into_iter().enumerate() {
            let side = &mut self.sides[seat];
            side.free_at += steps;
            side.unpaid.iter_mut().for_each(|(due_at, _)| *due_at += steps);
            for _ in 0..count {
                self.deal_for(seat);
                self.next_pair(seat);
            }
        }
    }

    /// How many pairs each seat has had.
    pub fn placed(&self) -> [usize; 2] {
        [self.sides[0].placed, self.sides[1].placed]
    }

    /// Every pair that has come into sight after the first three.
    pub fn dealt(&self) -> &[Pair] {
        &self.dealt
    }

    /// The puyos that the seat ahead has in sight, then those that are left of their lap.
    pub fn rest_of_lap(&self) -> Vec<u8> {
        self.sequence.rest()
    }

    fn status(&self, seat: usize) -> [i32; 6] {
        let side = &self.sides[seat];
        let busy = side.free_at.saturating_sub(self.clock) as i64;
        let unpaid = side.unpaid.iter().map(|link| link.1).sum();
        [side.held, side.released, side.carry, side.all_clear.into(), busy, unpaid]
            .map(|n| n as i32)
    }

    /// Plays a step, and tells which seats have lost.
    fn step(&mut self, actions: &[Option<usize>], illegal_loses: bool) -> [bool; 2] {
        for seat in 0..2 {
            if !self.ignores(seat) {
                self.deal_for(seat);
            }
        }
        let quiet = [0, 1].map(|seat| self.place(seat, actions[seat], illegal_loses));
        let chaining = [0, 1].map(|seat| !self.sides[seat].unpaid.is_empty());
        let mut sent = [0, 1].map(|seat| self.pay(seat));
        let chain_ended = [0, 1].map(|seat| chaining[seat] && self.sides[seat].unpaid.is_empty());

        for (side, sent) in self.sides.iter_mut().zip(&mut sent) {
            for due in [&mut side.held, &mut side.released] {
                let cancelled = (*due).min(*sent);
                *due -= cancelled;
                *sent -= cancelled;
            }
        }
        let loser = usize::from(sent[0] > sent[1]);
        self.sides[loser].held += sent[1 - loser] - sent[loser];

        let turn_ended = [0, 1].map(|seat| quiet[seat] || chain_ended[seat]);
        for seat in (0..2).filter(|&seat| turn_ended[seat]) {
            let side = &mut self.sides[seat];
            side.all_clear |=
                chain_ended[seat] && side.field.concat().iter().all(|&cell| cell == 0);
            self.fall(seat);
        }
        for seat in (0..2).filter(|&seat| chain_ended[seat]) {
            let other = &mut self.sides[1 - seat];
            other.released += other.held;
            other.held = 0;
        }
        self.clock += 1;
        [0, 1].map(|seat| {
            let dead = turn_ended[seat] && !reachable(&self.sides[seat].field).contains(&true);
            dead || (illegal_loses && actions[seat].is_none())
        })
    }

    /// Tells whether the seat has acted, and fired nothing.
    fn place(&mut self, seat: usize, action: Option<usize>, illegal_loses: bool) -> bool {
        self.sides[seat].links = 0;
        if self.ignores(seat) {
            return false;
        }
        let instead = self.legal(seat).iter().position(|&legal| legal && !illegal_loses);
        let side = &mut self.sides[seat];
        if let Some(action) = action.or(instead) {
            side.field = land(&side.field, [side.pairs[0], side.pairs[1]], action);
        }
        for points in chain(self.game, &mut side.field) {
            side.links += 1;
            side.unpaid.push_back((self.clock + self.link_steps * side.links, points));
        }
        side.free_at = self.clock + 1 + self.link_steps * side.links;
        self.next_pair(seat);
        self.sides[seat].links == 0
    }

    /// Deals another pair, unless the other seat has seen the one that this is about to.
    fn deal_for(&mut self, seat: usize) {
        if self.sides[seat].placed == self.dealt.len() {
            self.sequence.take();
            let preview = self.sequence.preview();
            self.dealt.push([preview[4], preview[5]]);
        }
    }

    fn next_pair(&mut self, seat: usize) {
        let side = &mut self.sides[seat];
        // A seat that is a whole lap behind gets the pair of the latest lap.
        let pair = self.dealt[side.placed..].iter().step_by(128).next_back();
        side.pairs.drain(..2);
        side.pairs.extend(pair.expect("it has been dealt"));
        side.placed += 1;
    }

    /// Returns the garbage that the links which are due send.
    fn pay(&mut self, seat: usize) -> i64 {
        let rate = garbage_rate(self.clock);
        let side = &mut self.sides[seat];
        let mut sent = 0;
        side.points = 0;
        while let Some(&(_, points)) = side.unpaid.front().filter(|link| link.0 == self.clock) {
            side.unpaid.pop_front();
            side.points += points;
            sent += (side.carry + points) / rate + if side.all_clear { 30 } else { 0 };
            side.carry = (side.carry + points) % rate;
            side.all_clear = false;
        }
        sent
    }

    fn fall(&mut self, seat: usize) {
        let side = &mut self.sides[seat];
        let columns = self.game.columns;
        let count = (side.released as usize).min(5 * columns);
        let mut order = Vec::from_iter(0..columns);
        let mut rng = Rng::for_slot(self.garbage_seed, self.clock);
        for i in 0..count % columns {
            order.swap(i, i + rng.below((columns - i) as u32) as usize);
        }
        for column in order.into_iter().cycle().take(count) {
            if let Some(row) = side.field.iter_mut().rfind(|row| row[column] == 0) {
                row[column] = rules(self.game).garbage.expect("Puyo has garbage");
            }
            side.released -= 1;
            side.free_at = self.clock + 2;
        }
    }
}
