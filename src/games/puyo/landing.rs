//! Landing a pair on each of many fields: in [lanes](FieldLanes) where they suit, and else one by one.
//!
//! Few placements fire a chain. So the lanes also look for the fields in which something may vanish,
//! and only those go on to a strip.

use fearless_simd::prelude::*;
use itertools::{Itertools, izip};

use super::lanes::FieldLanes;
use super::placement::Placement;
use super::reach::{Reach, is_dead};
use super::settings::{Pair, Puyo, action_count};
use crate::backend::{Backend, dispatch};
use crate::bits::set_bits;
use crate::boards::{Boards, Shape};
use crate::games::SKIP;
use crate::lanes::{AnySize, Fixed, Size, store_first};

/// Lanes cost the same when they are empty, so fewer fields than this go one by one.
const FEW: usize = 6;
/// So do fields of more cells than this, whose lanes would not fit in a near cache.
const MAX_CELLS: usize = 2048;
/// And taller ones than this, whose rows could not be counted in a byte.
const MAX_ROWS: usize = 250;

fn suit_lanes(shape: Shape, count: usize) -> bool {
    count >= FEW && shape.cells() <= MAX_CELLS && shape.rows() <= MAX_ROWS
}

/// Evaluates `$body` with empty [`FieldLanes`]. With the standard shape known, loops over cells unroll.
macro_rules! with_fields {
    ($backend:expr, $game:expr, $shape:expr, $fields:pat => $body:expr) => {
        if $shape == Shape::PUYO {
            const ACTIONS: usize = Puyo::TSU.actions();
            let field = Fixed::<{ Shape::PUYO.cells() }, { Shape::PUYO.columns() }>;
            let sizes = (field, Fixed::<ACTIONS, ACTIONS>);
            dispatch!($backend, simd => {
                let $fields = FieldLanes::new(simd, sizes);
                $body
            })
        } else {
            let actions = Shape::known(1, $game.actions());
            let sizes = (AnySize($shape), AnySize(actions));
            dispatch!($backend, simd => {
                let $fields = FieldLanes::new(simd, sizes);
                $body
            })
        }
    };
}

/// Fields that have no gaps, and a pair to drop on each.
pub(super) struct Landing<'a> {
    /// Where the fields are, unless they are in `fields` already.
    pub from: Option<&'a [u8]>,
    pub fields: &'a mut [u8],
    pub pairs: &'a [Pair],
    /// One that is out of range is illegal.
    pub actions: &'a [u8],
    /// In place of an illegal action, unless that is [`SKIP`], the first legal one is taken.
    pub replaces_illegal: bool,
    /// Room for whether each action was legal.
    pub legal: &'a mut [bool],
    /// Room for the legal actions that follow.
    pub masks: &'a mut [u8],
    /// Room for whether no pair can enter afterwards. It may be empty.
    pub dead: &'a mut [bool],
}

impl Landing<'_> {
    /// Lands the pairs that can get there, and lists those of their fields that may have a group.
    pub fn land(&mut self, backend: Backend, game: &Puyo) -> Vec<usize> {
        let shape = game.known_shape();
        let mut candidates = Vec::with_capacity(self.actions.len());
        if suit_lanes(shape, self.actions.len()) {
            with_fields!(backend, game, shape, fields => self.in_lanes(fields, game, &mut candidates));
        } else {
            self.one_by_one(shape, &mut candidates);
        }
        candidates
    }

    /// Writes the mask of field `i`, and whether it is dead.
    #[inline(always)]
    pub fn write_outlook(&mut self, shape: Shape, i: usize) {
        let actions = action_count(shape.columns());
        let field = &self.fields[i * shape.cells()..][..shape.cells()];
        Reach::of(field, shape).write(&mut self.masks[i * actions..][..actions]);
        if let Some(dead) = self.dead.get_mut(i) {
            *dead = is_dead(field, shape);
        }
    }

    fn one_by_one(&mut self, shape: Shape, candidates: &mut Vec<usize>) {
        let placement = |action: u8| Placement::of(action.into(), shape.columns());
        if let Some(from) = self.from {
            self.fields.copy_from_slice(from);
        }
        for (i, &action) in self.actions.iter().enumerate() {
            let field = &mut self.fields[i * shape.cells()..][..shape.cells()];
            let reach = Reach::of(field, shape);
            let in_range = usize::from(action) < action_count(shape.columns());
            self.legal[i] = in_range && reach.allows(placement(action));
            let instead = reach.first().filter(|_| self.replaces_illegal && action != SKIP);
            if let Some(action) = self.legal[i].then_some(action).or(instead) {
                placement(action).land(field, shape, self.pairs[i]);
                candidates.push(i);
            }
            self.write_outlook(shape, i);
        }
    }

    #[inline(always)]
    fn in_lanes<S: Simd>(
        &mut self,
        mut fields: FieldLanes<S, impl Size, impl Size>,
        game: &Puyo,
        candidates: &mut Vec<usize>,
    ) {
        let (width, cells) = (fields.cells.width(), fields.cells.area());
        for (first, pairs, actions, legal, masks) in izip!(
            (0..).step_by(width),
            self.pairs.chunks(width),
            self.actions.chunks(width),
            self.legal.chunks_mut(width),
            self.masks.chunks_mut(width * fields.legal.area()),
        ) {
            fields.cells.load(&self.from.unwrap_or(self.fields)[first * cells..]);
            let after = &mut self.fields[first * cells..][..actions.len() * cells];
            if let Some(from) = self.from {
                after.copy_from_slice(&from[first * cells..][..after.len()]);
            }
            fields.find_legal();
            let given = fields.cells.vector(actions);
            let mut chosen = fields.if_legal(given);
            store_first(chosen.as_slice(), legal, |action| action != SKIP);
            if self.replaces_illegal {
                chosen = (chosen.simd_eq(SKIP) & !given.simd_eq(SKIP))
                    .select(fields.first_legal(), chosen);
            }
            let landed = fields.land(chosen, fields.halves(pairs), 0..fields.columns());
            fields.write(landed, after);
            fields.find_legal();
            fields.legal.store(masks, 1);
            if let Some(dead) = self.dead.get_mut(first..) {
                store_first(fields.entry().as_slice(), dead, |cell| cell != 0);
            }

            let found = fields.with_groups(game) & !chosen.simd_eq(SKIP).to_bitmask();
            candidates.extend(lanes_in(found, actions.len()).map(|lane| first + lane));
        }
    }
}

/// Of every `legal` placement of each field's pair, lists those that may make a group.
pub(super) fn every_candidate(
    backend: Backend,
    game: &Puyo,
    given: Boards,
    pairs: &[Pair],
    legal: &[bool],
) -> Vec<usize> {
    let shape = given.shape();
    let actions = game.actions();
    if !suit_lanes(shape, pairs.len()) {
        return legal.iter().positions(|&legal| legal).collect();
    }
    let mut candidates = Vec::with_capacity(legal.len());
    with_fields!(backend, game, shape, mut fields => {
        let width = fields.cells.width();
        let mut before = Vec::new();
        for (first, pairs) in izip!((0..).step_by(width), pairs.chunks(width)) {
            fields.cells.load(&given.cells()[first * shape.cells()..]);
            fields.cells.board().clone_into(&mut before);
            let halves = fields.halves(pairs);
            for action in 0..actions {
                let columns = Placement::of(action, shape.columns()).columns();
                fields.land(fields.cells.splat(action as u8), halves, columns);
                let found = lanes_in(fields.with_groups(game), pairs.len());
                let found = found.map(|lane| (first + lane) * actions + action);
                candidates.extend(found.filter(|&i| legal[i]));
                fields.cells.board_mut().copy_from_slice(&before);
            }
        }
    });
    candidates
}

/// The lanes below `count` whose bits are set.
#[inline(always)]
fn lanes_in(bits: u64, count: usize) -> impl Iterator<Item = usize> {
    set_bits(bits & u64::MAX >> (64 - count))
}
