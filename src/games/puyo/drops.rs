//! Dropping a pair on each of many fields: in [lanes](Fields) where they suit, and else one by one.
//!
//! Few placements fire a chain. So the lanes also look for the fields in which something may vanish,
//! and only those go on to a strip.

use fearless_simd::prelude::*;
use itertools::{Itertools, izip};

use super::lanes::Fields;
use super::place::{Placement, Reach, is_dead};
use super::settings::Puyo;
use crate::backend::{Backend, dispatch};
use crate::boards::{Boards, Shape};
use crate::games::game::SKIP;
use crate::slide::{AnySize, Fixed, Merges, Size, store_first};

/// Lanes cost the same when they are empty, so fewer fields than this go one by one.
const FEW: usize = 6;
/// So do fields of more cells than this, whose lanes would not fit in a near cache.
const MAX_CELLS: usize = 2048;
/// And taller ones than this, whose rows could not be counted in a byte.
const MAX_ROWS: usize = 250;

fn suit_lanes(shape: Shape, count: usize) -> bool {
    count >= FEW && shape.cells() <= MAX_CELLS && shape.rows() <= MAX_ROWS
}

/// Evaluates `$body` with empty [`Fields`]. With the standard shape known, loops over cells unroll.
macro_rules! with_fields {
    ($backend:expr, $game:expr, $shape:expr, $fields:pat => $body:expr) => {
        if $shape == Shape::PUYO {
            let sizes =
                (Fixed::<{ Shape::PUYO.cells() }, { Shape::PUYO.columns() }>, Fixed::<22, 22>);
            dispatch!($backend, simd => {
                let $fields = Fields::new(simd, sizes);
                $body
            })
        } else {
            let actions = Shape::known(1, $game.actions());
            let sizes = (AnySize($shape, Merges::Once), AnySize(actions, Merges::Once));
            dispatch!($backend, simd => {
                let $fields = Fields::new(simd, sizes);
                $body
            })
        }
    };
}

/// Fields that have no gaps, and a pair to drop on each.
pub(super) struct Drops<'a> {
    /// Where the fields are, unless they are in `fields` already.
    pub from: Option<&'a [u8]>,
    pub fields: &'a mut [u8],
    pub pairs: &'a [[u8; 2]],
    /// One that is out of range is illegal.
    pub actions: &'a [u8],
    pub legal: &'a mut [bool],
    /// In place of an illegal action, unless that is [`SKIP`], the first legal one is taken.
    pub insists: bool,
    /// Room for the legal actions that follow. It may be empty.
    pub masks: &'a mut [u8],
    /// Room for whether no pair can enter afterwards. It may be empty, and must be if `masks` is.
    pub dead: &'a mut [bool],
}

impl Drops<'_> {
    /// Lands the pairs that can get there, and lists those of their fields that may have a group.
    pub fn land(self, backend: Backend, game: &Puyo, shape: Shape, suspects: &mut Vec<usize>) {
        if !suit_lanes(shape, self.actions.len()) {
            return self.one_by_one(shape, suspects);
        }
        with_fields!(backend, game, shape, fields => self.in_lanes(fields, game, suspects));
    }

    fn one_by_one(self, shape: Shape, suspects: &mut Vec<usize>) {
        let actions = 4 * shape.columns() - 2;
        let mut masks = self.masks.chunks_mut(actions);
        self.from.inspect(|from| self.fields.copy_from_slice(from));
        for (i, field, &pair, &action, legal) in
            izip!(0.., self.fields.chunks_mut(shape.cells()), self.pairs, self.actions, self.legal)
        {
            let (reach, of) = (Reach::of(field, shape), |action: u8| {
                Placement::of(action.into(), shape.columns())
            });
            *legal = usize::from(action) < actions && reach.allows(of(action));
            let instead = reach.first().filter(|_| self.insists && action != SKIP);
            if let Some(action) = legal.then_some(action).or(instead) {
                of(action).land(field, shape, pair);
                suspects.push(i);
            }
            masks.next().into_iter().for_each(|mask| Reach::of(field, shape).write(mask));
            self.dead.get_mut(i).into_iter().for_each(|dead| *dead = is_dead(field, shape));
        }
    }

    #[inline(always)]
    fn in_lanes<S: Simd>(
        self,
        mut fields: Fields<S, impl Size, impl Size>,
        game: &Puyo,
        suspects: &mut Vec<usize>,
    ) {
        let (width, cells) = (fields.cells.width(), fields.cells.area());
        let mut masks = self.masks.chunks_mut(width * fields.legal.area());
        for (first, pairs, actions, legal) in izip!(
            (0..).step_by(width),
            self.pairs.chunks(width),
            self.actions.chunks(width),
            self.legal.chunks_mut(width),
        ) {
            fields.cells.load(&self.from.unwrap_or(self.fields)[first * cells..]);
            let after = &mut self.fields[first * cells..][..actions.len() * cells];
            self.from.inspect(|from| after.copy_from_slice(&from[first * cells..][..after.len()]));
            fields.find_legal();
            let given = fields.cells.vector(actions);
            let mut chosen = fields.if_legal(given);
            store_first(chosen.as_slice(), legal, |action| action != SKIP);
            if self.insists {
                chosen = (chosen.simd_eq(SKIP) & !given.simd_eq(SKIP))
                    .select(fields.first_legal(), chosen);
            }
            let landed = fields.land(chosen, fields.halves(pairs), 0..fields.columns());
            fields.write(landed, after);
            if let Some(masks) = masks.next() {
                fields.find_legal();
                fields.legal.store(masks, 1);
            }
            if let Some(dead) = self.dead.get_mut(first..) {
                store_first(fields.entry().as_slice(), dead, |cell| cell != 0);
            }

            let found = fields.with_groups(game) & !chosen.simd_eq(SKIP).to_bitmask();
            suspects.extend(lanes_in(found, actions.len()).map(|lane| first + lane));
        }
    }
}

/// Of every `legal` placement of each field's pair, lists those that may make a group.
pub(super) fn every_suspect(
    backend: Backend,
    game: &Puyo,
    given: Boards,
    pairs: &[[u8; 2]],
    legal: &[bool],
) -> Vec<usize> {
    let (shape, actions) = (given.shape(), game.actions());
    if !suit_lanes(shape, pairs.len()) {
        return legal.iter().positions(|&legal| legal).collect();
    }
    let mut suspects = Vec::with_capacity(legal.len());
    with_fields!(backend, game, shape, mut fields => {
        let (width, mut before) = (fields.cells.width(), Vec::new());
        for (first, pairs) in izip!((0..).step_by(width), pairs.chunks(width)) {
            fields.cells.load(&given.cells()[first * shape.cells()..]);
            fields.cells.board().clone_into(&mut before);
            let halves = fields.halves(pairs);
            for action in 0..actions {
                let columns = Placement::of(action, shape.columns()).columns();
                fields.land(fields.cells.splat(action as u8), halves, columns);
                let found = lanes_in(fields.with_groups(game), pairs.len());
                let found = found.map(|lane| (first + lane) * actions + action);
                suspects.extend(found.filter(|&i| legal[i]));
                fields.cells.board_mut().copy_from_slice(&before);
            }
        }
    });
    suspects
}

/// The lanes below `count` whose bits are set.
#[inline(always)]
fn lanes_in(bits: u64, count: usize) -> impl Iterator<Item = usize> {
    let mut bits = bits & u64::MAX >> (64 - count);
    (0..bits.count_ones()).map(move |_| {
        let lane = bits.trailing_zeros() as usize;
        bits &= bits - 1;
        lane
    })
}
