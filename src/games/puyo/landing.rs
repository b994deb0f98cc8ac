//! Landing a pair on each of many fields: in [lanes](FieldLanes) where they suit, and else one by one.
//!
//! Few placements fire a chain. So the lanes also look for the fields in which something may vanish,
//! and only those go on to a strip.

use fearless_simd::prelude::*;
use itertools::izip;

use super::lanes::{FieldLanes, count_links};
use super::placement::Placement;
use super::reach::{Reach, is_dead, occupied};
use super::settings::{Pair, Puyo, action_count};
use crate::backend::Backend;
use crate::bits::set_bits;
use crate::boards::Shape;
use crate::games::SKIP;
use crate::lanes::{Size, store_first};

/// Lanes cost the same when they are empty, so fewer fields than this go one by one.
const FEW: usize = 6;
/// So do fields of more cells than this, whose lanes would not fit in a near cache.
const MAX_CELLS: usize = 2048;
/// And taller ones than this, whose rows could not be counted in a byte.
const MAX_ROWS: usize = 250;

pub(super) fn suit_lanes(shape: Shape, count: usize) -> bool {
    count >= FEW && shape.cells() <= MAX_CELLS && shape.rows() <= MAX_ROWS
}

/// Evaluates `$body` with empty [`FieldLanes`]. With the standard shape known, loops over cells unroll.
macro_rules! with_fields {
    ($backend:expr, $game:expr, $shape:expr, $fields:pat => $body:expr) => {{
        use $crate::backend::dispatch;
        use $crate::boards::Shape;
        use $crate::lanes::{AnySize, Fixed};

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
    }};
}

pub(super) use with_fields;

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
            self.one_by_one(game, &mut candidates);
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

    fn one_by_one(&mut self, game: &Puyo, candidates: &mut Vec<usize>) {
        let shape = game.known_shape();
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
                if may_have_group(field, game) {
                    candidates.push(i);
                }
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
            let landed = fields.land(chosen, fields.halves(pairs));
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

/// As [`FieldLanes::with_groups`], for one field as a bitboard. It is true of any larger field.
fn may_have_group(field: &[u8], game: &Puyo) -> bool {
    const BITS: usize = u128::BITS as usize;
    if field.len() > BITS {
        return true;
    }
    let columns = game.columns;
    let visible = &field[columns..];
    let links = |step: usize| {
        let mut linked = [0; BITS];
        for (linked, &cell, &other) in izip!(&mut linked, visible, &visible[step..]) {
            *linked = u8::from((cell == other) & (cell != 0) & (cell != game.garbage()));
        }
        occupied(&linked, BITS)
    };
    let last_column = (1..game.rows).fold(0, |bits, _| bits << columns | 1 << (columns - 1));
    let east = links(1) & !last_column;
    let south = links(columns);
    let [one, two, three] = count_links([east, east << 1, south, south << columns]);
    let in_four = three | two & (east & two >> 1 | south & two >> columns);
    [u128::MAX, one, two, in_four][game.k.min(4) - 1] != 0
}

/// The lanes below `count` whose bits are set.
#[inline(always)]
pub(super) fn lanes_in(bits: u64, count: usize) -> impl Iterator<Item = usize> {
    set_bits(bits & u64::MAX >> (64 - count))
}
