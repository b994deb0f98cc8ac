//! One game of Puyo for two, phase by phase as `docs/versus.md` has them.

use std::collections::VecDeque;

use super::Grid;
use super::puyo::{Sequence, chain, land, reachable, rules};
use crate::Rng;
use crate::games::Puyo;

/// One seat of a [`TwinVersus`].
#[derive(Clone, Debug, Default)]
pub struct Side {
    /// The field, as any chain will leave it.
    pub field: Grid,
    /// The puyos of the three pairs in sight.
    pub pairs: Vec<u8>,
    /// The points paid so far.
    pub score: i64,
    /// The length of the chain that the last step fired.
    pub links: usize,
    /// Whether the last action was illegal.
    pub illegal: bool,
    /// The garbage that is to fall.
    pub released: i64,
    held: i64,
    carry: i64,
    all_clear: bool,
    /// The step in which it next acts.
    free_at: usize,
    /// The step in which each link is to be paid, and its points.
    unpaid: VecDeque<(usize, i64)>,
    placed: usize,
}

/// The naive twin of [`Versus`](crate::games::Versus).
#[derive(Clone, Debug)]
pub struct TwinVersus {
    /// The seats.
    pub sides: [Side; 2],
    /// The steps played.
    pub clock: usize,
    game: Puyo,
    link_steps: usize,
    luck: u64,
    sequence: Sequence,
    /// Every pair that has come into sight after the first three.
    dealt: Vec<Vec<u8>>,
}

impl TwinVersus {
    /// Deals a game, perhaps with given fields and pairs.
    pub fn start(
        (game, link_steps): (Puyo, usize),
        rng: &mut Rng,
        fields: Option<&[Grid]>,
        preview: Option<&[u8]>,
    ) -> Self {
        let (luck, mut sequence) = (rng.bits(), Sequence::deal(game.colours, rng));
        preview.inspect(|preview| sequence.show(preview));
        let sides = [0, 1].map(|seat| {
            let empty = vec![vec![0; game.columns]; game.rows];
            let mut field = fields.map_or(empty, |fields| fields[seat].clone());
            chain(game, &mut field);
            Side { field, pairs: sequence.preview(), ..Side::default() }
        });
        Self { sides, clock: 0, game, link_steps, luck, sequence, dealt: Vec::new() }
    }

    /// Draws afresh what neither seat has seen.
    pub fn redraw(&mut self, rng: &mut Rng) {
        self.luck = rng.bits();
        self.sequence.redraw(rng);
    }

    /// A seat's row of the observation.
    pub fn status(&self, seat: usize) -> [i32; 6] {
        let side = &self.sides[seat];
        let busy = side.free_at.saturating_sub(self.clock) as i64;
        let unpaid = side.unpaid.iter().map(|link| link.1).sum();
        [side.held, side.released, side.carry, side.all_clear.into(), busy, unpaid]
            .map(|n| n as i32)
    }

    /// Whether a seat's next action is ignored.
    pub fn is_busy(&self, seat: usize) -> bool {
        self.sides[seat].free_at > self.clock
    }

    /// Which of a seat's actions are legal.
    pub fn legal(&self, seat: usize) -> Vec<bool> {
        let legal = reachable(&self.sides[seat].field).into_iter().enumerate();
        legal.map(|(action, legal)| if self.is_busy(seat) { action == 0 } else { legal }).collect()
    }

    /// Plays a step, and tells which seats have lost.
    pub fn step(&mut self, actions: [usize; 2], illegal_loses: bool) -> [bool; 2] {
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
            (other.released, other.held) = (other.released + other.held, 0);
        }
        self.clock += 1;
        [0, 1].map(|seat| {
            let dead = turn_ended[seat] && !reachable(&self.sides[seat].field).contains(&true);
            dead || (illegal_loses && self.sides[seat].illegal)
        })
    }

    /// Tells whether the seat has acted, and fired nothing.
    fn place(&mut self, seat: usize, action: usize, illegal_loses: bool) -> bool {
        let (busy, legal) = (self.is_busy(seat), self.legal(seat));
        let side = &mut self.sides[seat];
        (side.links, side.illegal) = (0, !busy && !legal[action]);
        if busy {
            return false;
        }
        let instead = legal.iter().position(|&legal| legal && !illegal_loses);
        if let Some(action) = if side.illegal { instead } else { Some(action) } {
            side.field = land(&side.field, [side.pairs[0], side.pairs[1]], action);
        }
        for points in chain(self.game, &mut side.field) {
            side.links += 1;
            side.unpaid.push_back((self.clock + self.link_steps * side.links, points));
        }
        side.free_at = self.clock + 1 + self.link_steps * side.links;

        if side.placed == self.dealt.len() {
            self.sequence.take();
            self.dealt.push(self.sequence.preview()[4..].to_vec());
        }
        // A seat that is a whole lap behind gets the pair of the latest lap.
        let pair = self.dealt[side.placed..].iter().step_by(128).next_back();
        side.pairs = [&side.pairs[2..], pair.expect("it has been dealt")].concat();
        side.placed += 1;
        side.links == 0
    }

    /// Returns the garbage that the links which are due send.
    fn pay(&mut self, seat: usize) -> i64 {
        let mut rate = 70;
        for (i, later) in [52, 35, 26, 17, 13, 8, 6, 4, 3, 2, 1].into_iter().enumerate() {
            rate = if self.clock >= 120 + 20 * i { later } else { rate };
        }
        let (side, mut sent) = (&mut self.sides[seat], 0);
        while let Some(&(_, points)) = side.unpaid.front().filter(|link| link.0 == self.clock) {
            side.unpaid.pop_front();
            side.score += points;
            sent += (side.carry + points) / rate + if side.all_clear { 30 } else { 0 };
            (side.carry, side.all_clear) = ((side.carry + points) % rate, false);
        }
        sent
    }

    fn fall(&mut self, seat: usize) {
        let (side, columns) = (&mut self.sides[seat], self.game.columns);
        let count = (side.released as usize).min(5 * columns);
        let (mut order, mut rng) =
            (Vec::from_iter(0..columns), Rng::for_slot(self.luck, self.clock));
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
