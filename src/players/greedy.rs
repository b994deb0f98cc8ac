//! A Puyo player that fires whatever it can.

use itertools::{iproduct, izip};

use crate::backend::dispatch;
use crate::boards::{Boards, Shape};
use crate::engine::{Engine, Poller};
use crate::error::{Result, check_len};
use crate::games::puyo::{Forecast, Placement, Resolver, is_dead, with_shape};
use crate::games::{Chains, Pair, Puyo};
use crate::memory::zeros;
use crate::random::Rng;

/// The cells that a task's afterstates would have, were all of them made.
const TASK_CELLS: usize = 1 << 19;

/// How good a placement is, as one number that vectors can compare.
type Rank = i64;

const ILLEGAL: Rank = 0;

/// Living counts for most, and tidiness for least. No field takes either number past 2^29.
#[inline(always)]
fn rank(lives: bool, score: i64, tidiness: i32) -> Rank {
    ((1 + i64::from(lives)) << 61) + (score << 30) + i64::from(tidiness)
}

/// A puyo that touches its own colour is worth a climb of half the field.
#[inline(always)]
fn tidiness(rows: usize, joins: i32, heights: i32) -> i32 {
    rows as i32 * joins - 2 * heights
}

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
        order.sort_by_cached_key(|&action| Rng::for_slot(seed, action).bits());
        let mut chosen = zeros(pairs.len())?;
        self.rank_placements(game, fields, pairs, &mut chosen, 1, |ranks, chosen| {
            let mut best = vec![ILLEGAL + 1; chosen.len()];
            dispatch!(self.backend, _simd => for &action in &order {
                let ranks = &ranks[action * chosen.len()..];
                for (&rank, best, chosen) in izip!(ranks, &mut best, &mut *chosen) {
                    *chosen = if rank >= *best { action as u8 } else { *chosen };
                    *best = rank.max(*best);
                }
            });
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
        let actions = game.actions();
        check_len("the number of values", values.len(), pairs.len() * actions)?;
        self.rank_placements(game, fields, pairs, values, actions, |ranks, values| {
            let count = values.len() / actions;
            let mut beaten = vec![0i64; count];
            dispatch!(self.backend, _simd => for (action, own) in ranks.chunks(count).enumerate() {
                beaten.fill(0);
                for others in ranks.chunks(count) {
                    for (beaten, &own, &other) in izip!(&mut beaten, own, others) {
                        *beaten += i64::from((other != ILLEGAL) & (other < own));
                    }
                }
                for (values, &own, &beaten) in izip!(values.chunks_mut(actions), own, &beaten) {
                    values[action] = if own == ILLEGAL { f64::NEG_INFINITY } else { beaten as f64 };
                }
            });
        })
    }

    /// Has `write` fill some fields' `width` entries each of `out`, from their [`ranks`].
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
        let fields = Boards::new(fields, shape)?;
        check_len("the number of pairs", pairs.len(), fields.count())?;
        game.check_pairs(pairs)?;
        let count = self.task((TASK_CELLS / (game.actions() * shape.cells())).next_power_of_two());
        self.run(
            2 * fields.cells().len(),
            izip!(fields.chunks(count), pairs.chunks(count), out.chunks_mut(count * width)),
            || Resolver::new(self.backend, game, pairs.len() * game.actions()),
            |resolver, task, (given, pairs, out)| {
                let fallen = game.fallen(self, given, task * count * shape.cells())?;
                write(&ranks(self, game, resolver, Boards::new(&fallen, shape)?, pairs)?, out);
                Ok(())
            },
        )
    }
}

/// For each action in turn, its rank on each field.
fn ranks(
    engine: &Engine,
    game: &Puyo,
    resolver: &mut Resolver,
    before: Boards,
    pairs: &[Pair],
) -> Result<Vec<Rank>> {
    let count = pairs.len();
    let mut ranks = vec![ILLEGAL; game.actions() * count];
    let candidates = game.forecast(
        engine.backend,
        before,
        pairs,
        #[inline(always)]
        |Forecast { action, first_field, legal, lives, joins, heights: [axis, child] }| {
            let ranks = &mut ranks[action * count..][first_field..count];
            for (slot, &legal, &lives, &joins, &axis, &child) in
                izip!(ranks, legal, lives, joins, axis, child)
            {
                let gain = tidiness(game.rows, joins.into(), i32::from(axis) + i32::from(child));
                *slot = if legal == 1 { rank(lives == 1, 0, gain) } else { ILLEGAL };
            }
        },
    );

    let len = candidates.len() * before.shape().cells();
    let mut fields = zeros(len + Judge::SLACK)?;
    with_shape!(engine.backend, before.shape(), _simd, shape => {
        for (&(i, action), copy) in izip!(&candidates, fields.chunks_exact_mut(shape.cells())) {
            let field = &before.cells()[i * shape.cells()..][..shape.cells()];
            copy.copy_from_slice(field);
            // Looking for the floor in the fresh copy would stall.
            let placement = Placement::of(action, shape.columns());
            for (cell, colour) in placement.changes_to(field, shape, pairs[i]) {
                copy[cell] = colour;
            }
        }
    });
    let mut lengths = vec![0; candidates.len()];
    let mut scores = vec![0; candidates.len()];
    let mut after =
        Chains { fields: &mut fields[..len], lengths: &mut lengths, scores: &mut scores };
    resolver.resolve(&mut after, &mut Poller::new(engine))?;

    // A forecast has the gain in tidiness, and not the whole. Those never meet in a tie, so long as
    // a placement that scores nothing keeps any forecast that it has.
    let judge = Judge::new(game, before.shape());
    with_shape!(engine.backend, before.shape(), _simd, shape => {
        for (place, &(i, action), score) in izip!(0.., &candidates, scores) {
            let field = &fields[place * shape.cells()..];
            let slot = &mut ranks[action * count + i];
            if score > 0 || *slot == ILLEGAL {
                *slot = rank(!is_dead(field, shape), score, judge.tidiness(field, shape));
            }
        }
    });
    Ok(ranks)
}

/// Measures the tidiness of whole fields. It has weights for each cell, and zeros up to a whole
/// number of vectors, so that one loop without a tail does it all.
struct Judge {
    garbage: u8,
    /// The worth of any puyo in the cell, and of its join to the east and to the south.
    weights: [Vec<i16>; 3],
}

impl Judge {
    const VECTOR: usize = 32;
    /// How far past the end of a field it may read.
    const SLACK: usize = Self::VECTOR + *Puyo::COLUMNS.end();

    fn new(game: &Puyo, shape: Shape) -> Self {
        let Puyo { rows, columns, .. } = *game;
        let mut weights = [(); 3].map(|()| vec![0; shape.cells().next_multiple_of(Self::VECTOR)]);
        let [puyo, east, south] = &mut weights;
        for (i, (row, column)) in iproduct!(0..rows, 0..columns).enumerate() {
            puyo[i] = tidiness(rows, 0, (rows - row) as i32) as i16;
            east[i] = tidiness(rows, (column + 1 < columns).into(), 0) as i16;
            south[i] = tidiness(rows, (row + 1 < rows).into(), 0) as i16;
        }
        Self { garbage: game.garbage(), weights }
    }

    #[inline(always)]
    fn tidiness(&self, field: &[u8], shape: Shape) -> i32 {
        let len = shape.cells().next_multiple_of(Self::VECTOR);
        let [cells, east, south] = [0, 1, shape.columns()].map(|step| &field[step..][..len]);
        let [for_puyo, for_east, for_south] = self.weights.each_ref().map(|each| &each[..len]);
        let mut sum = 0;
        for i in 0..len {
            let joins = i16::from(cells[i] == east[i]) * for_east[i]
                + i16::from(cells[i] == south[i]) * for_south[i];
            let worth = for_puyo[i] + i16::from(cells[i] != self.garbage) * joins;
            sum += i32::from(i16::from(cells[i] != 0) * worth);
        }
        sum
    }
}
