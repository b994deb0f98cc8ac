//! A Puyo player that fires whatever it can.

use itertools::izip;

use crate::boards::{Boards, Shape};
use crate::engine::Engine;
use crate::error::{Error, Result, all_at_most};
use crate::games::puyo::is_dead;
use crate::games::{Chains, Pair, Placed, Puyo};
use crate::memory::zeros;
use crate::random::Rng;

/// The cells of the afterstates that are looked at in one go.
const TASK_CELLS: usize = 1 << 18;

/// Whether a placement lives, its score and its tidiness. An illegal one has `None`, the lowest.
type Rank = Option<(bool, i64, i32)>;

impl Engine<'_> {
    /// For each field and its pair, the placement that scores most and does not lose. Among equals
    /// it joins colours and keeps the field low, and `seed` breaks the ties that are left. A lost
    /// field gets action 0.
    ///
    /// # Errors
    /// As [`Puyo::afterstates`].
    pub fn greedy(&self, game: &Puyo, fields: &[u8], pairs: &[Pair], seed: u64) -> Result<Vec<u8>> {
        game.shape()?;
        let mut order = Vec::from_iter(0..game.actions());
        order.sort_by_key(|&action| Rng::for_slot(seed, action).bits());
        let mut chosen = zeros(pairs.len())?;
        self.rank_placements(game, fields, pairs, &mut chosen, 1, |ranks, chosen| {
            let legal = order.iter().filter(|&&action| ranks[action].is_some());
            let best = legal.max_by_key(|&&action| ranks[action]);
            chosen[0] = best.map_or(0, |&action| action as u8);
        })?;
        Ok(chosen)
    }

    /// Writes for each placement of each field how many legal ones [`greedy`](Self::greedy) ranks
    /// below it, or minus infinity if it is illegal.
    ///
    /// # Errors
    /// As [`Puyo::afterstates`].
    pub fn greedy_values(
        &self,
        game: &Puyo,
        fields: &[u8],
        pairs: &[Pair],
        values: &mut [f64],
    ) -> Result<()> {
        game.shape()?;
        let placements = pairs.len() * game.actions();
        if values.len() != placements {
            return Err(Error::invalid("the number of values", values.len(), placements));
        }
        self.rank_placements(game, fields, pairs, values, game.actions(), |ranks, values| {
            for (rank, value) in izip!(ranks, values) {
                let beaten = ranks.iter().filter(|&other| other.is_some() && other < rank);
                *value = if rank.is_some() { beaten.count() as f64 } else { f64::NEG_INFINITY };
            }
        })
    }

    /// Has `write` fill each field's `width` entries of `out`, from the ranks of its placements.
    fn rank_placements<T: Send>(
        &self,
        game: &Puyo,
        fields: &[u8],
        pairs: &[Pair],
        out: &mut [T],
        width: usize,
        write: impl Fn(&[Rank], &mut [T]) + Sync,
    ) -> Result<()> {
        let shape = game.shape()?;
        let actions = game.actions();
        let fields = Boards::new(fields, shape)?;
        if pairs.len() != fields.count() {
            return Err(Error::invalid("the number of pairs", pairs.len(), fields.count()));
        }
        game.check_pairs(pairs)?;
        all_at_most("fields", fields.cells(), game.garbage())?;
        let cells = shape.cells();
        let count = self.task((TASK_CELLS / (actions * cells)).max(1));
        let tasks = izip!(fields.chunks(count), pairs.chunks(count), out.chunks_mut(count * width));
        self.each(pairs.len() * actions * cells, tasks, |_, (before, pairs, out)| {
            let placements = pairs.len() * actions;
            let mut fields = zeros(placements * cells)?;
            let mut lengths = zeros(placements)?;
            let mut scores = zeros(placements)?;
            let mut legal = zeros(placements)?;
            let after = Chains { fields: &mut fields, lengths: &mut lengths, scores: &mut scores };
            game.afterstates(&self.threads(1), before, pairs, Placed { after, legal: &mut legal })?;
            let rank = |i: usize| {
                let field = &fields[i * cells..][..cells];
                let lives = !is_dead(field, shape);
                (lives, scores[i], tidiness(field, shape, game.garbage()))
            };
            let mut ranks = vec![None; actions];
            for (first, out) in izip!((0..).step_by(actions), out.chunks_mut(width)) {
                for (i, slot) in izip!(first.., &mut ranks) {
                    *slot = legal[i].then(|| rank(i));
                }
                write(&ranks, out);
            }
            Ok(())
        })
    }
}

/// A puyo that touches its own colour is worth a climb of half the field.
fn tidiness(field: &[u8], shape: Shape, garbage: u8) -> i32 {
    let (rows, columns) = (shape.rows() as i32, shape.columns());
    let joins = |one: &[u8], other: &[u8]| -> i32 {
        izip!(one, other).map(|(&a, &b)| i32::from((a == b) & (a != 0) & (a != garbage))).sum()
    };
    let mut worth = rows * joins(field, &field[columns..]);
    for (row, height) in izip!(field.chunks_exact(columns), (1..=rows).rev()) {
        let filled = row.iter().filter(|&&cell| cell != 0).count() as i32;
        worth += rows * joins(row, &row[1..]) - 2 * height * filled;
    }
    worth
}
