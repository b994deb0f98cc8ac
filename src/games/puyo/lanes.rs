//! Pairs landing on many fields at once, a field to each byte lane.
//!
//! Few placements fire a chain. So the lanes also look for the fields in which something may vanish,
//! and only those go on to a strip.

use std::hint::black_box;
use std::ops::Range;

use fearless_simd::prelude::*;
use itertools::{Itertools, izip};

use super::place::{Placement, Reach};
use super::settings::Puyo;
use crate::backend::{Backend, dispatch, prefetch};
use crate::boards::{Boards, Shape};
use crate::games::game::SKIP;
use crate::slide::{AnySize, Bytes, Fixed, Lanes, MAX_WIDTH, Merges, Size, store_first};

/// Lanes cost the same when they are empty, so fewer fields than this go one by one.
const FEW: usize = 6;
/// So do fields of more cells than this, whose lanes would not fit in a near cache.
const MAX_CELLS: usize = 2048;

fn suit_lanes(shape: Shape, count: usize) -> bool {
    count >= FEW && shape.cells() <= MAX_CELLS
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
            let next = self.fields.get((first + width) * cells..(first + 2 * width) * cells);
            if let (Some(_), Some(next)) = (self.from, next) {
                prefetch(fields.cells.simd, next, 0);
            }
            fields.find_legal();
            let given = fields.cells.vector(actions);
            let mut chosen = fields.if_legal(given);
            store_first(chosen.as_slice(), legal, |action| action != SKIP);
            if self.insists {
                chosen = (chosen.simd_eq(SKIP) & !given.simd_eq(SKIP))
                    .select(fields.first_legal(), chosen);
            }
            fields.land(chosen, fields.halves(pairs), 0..fields.columns());
            fields.cells.store(&mut self.fields[first * cells..][..actions.len() * cells], 1);
            if let Some(masks) = masks.next() {
                fields.find_legal();
                fields.legal.store(masks, 1);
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

struct Fields<S: Simd, Z: Size, Actions: Size> {
    cells: Lanes<S, Z>,
    /// A vector for each action, with 1 where it is legal.
    legal: Lanes<S, Actions>,
    /// Three words for each cell, with a bit for each lane.
    links: [Z::Cells<u64>; 3],
}

impl<S: Simd, Z: Size, Actions: Size> Fields<S, Z, Actions> {
    #[inline(always)]
    fn new(simd: S, (size, actions): (Z, Actions)) -> Self {
        let links = [(); 3].map(|()| size.cells(0));
        Self { cells: Lanes::new(simd, size), legal: Lanes::new(simd, actions), links }
    }

    #[inline(always)]
    fn columns(&self) -> usize {
        self.cells.size.shape().columns()
    }

    /// The rule that [`Reach`] draws, a column at a time from the entry.
    #[inline(always)]
    fn find_legal(&mut self) {
        let (columns, zero) = (self.columns(), self.cells.splat(0));
        let (blocked, rest) = self.cells.board().split_at(columns);
        let (full, high) = rest.split_at(columns);
        let (open, rest) = self.legal.board_mut().split_at_mut(columns);
        let entry = (columns - 1) / 2;
        open[entry] = full[entry].simd_eq(zero).select(zero + 1, zero);
        for step in 1..columns {
            let column = if entry + step < columns { entry + step } else { columns - 1 - step };
            let before = if column > entry { column - 1 } else { column + 1 };
            let two_before = *full.get((2 * before).wrapping_sub(column)).unwrap_or(&zero);
            let wall = (high[before] | two_before).simd_eq(zero).select(full[column], zero);
            open[column] = (blocked[column] | wall).simd_eq(zero).select(open[before], zero);
        }

        let (below, rest) = rest.split_at_mut(columns);
        let (right, left) = rest.split_at_mut(columns - 1);
        for (below, &open, full) in izip!(below, &*open, full) {
            *below = full.simd_eq(zero).select(open, zero);
        }
        for (right, left, two) in izip!(right, left, open.windows(2)) {
            (*right, *left) = (two[0] & two[1], two[0] & two[1]);
        }
    }

    /// Puts [`SKIP`] in place of each illegal action.
    #[inline(always)]
    fn if_legal(&self, actions: Bytes<S>) -> Bytes<S> {
        let mut legal = self.cells.splat(0);
        for (action, &flags) in (0..).zip(self.legal.board()) {
            legal = actions.simd_eq(action).select(flags, legal);
        }
        legal.simd_eq(0).select(self.cells.splat(SKIP), actions)
    }

    /// As [`Reach::first`], or else [`SKIP`].
    #[inline(always)]
    fn first_legal(&self) -> Bytes<S> {
        let mut first = self.cells.splat(SKIP);
        for (action, open) in self.legal.board()[..self.columns()].iter().enumerate().rev() {
            first = open.simd_eq(0).select(first, self.cells.splat(action as u8));
        }
        first
    }

    /// The axes of some pairs, and their children.
    #[inline(always)]
    fn halves(&self, pairs: &[[u8; 2]]) -> [Bytes<S>; 2] {
        let (mut axes, mut children, width) = ([0; MAX_WIDTH], [0; MAX_WIDTH], self.cells.width());
        izip!(&mut axes, &mut children, pairs)
            .for_each(|(axis, child, pair)| [*axis, *child] = *pair);
        [self.cells.vector(&axes[..width]), self.cells.vector(&children[..width])]
    }

    /// Each of the `touched` columns takes the halves that come to it in its lowest empty cells.
    #[inline(always)]
    fn land(&mut self, actions: Bytes<S>, [axis, child]: [Bytes<S>; 2], touched: Range<usize>) {
        let (columns, zero) = (self.columns(), self.cells.splat(0));
        // The four runs of `Placement::of`. A flat pair is numbered by its left column.
        let [above, below, right, left] = [0, columns, 2 * columns, 3 * columns - 1];
        for column in touched {
            macro_rules! is {
                ($action:expr) => {
                    actions.simd_eq(($action) as u8)
                };
            }
            let mut first =
                is!(above + column).select(axis, is!(below + column).select(child, zero));
            let mut second =
                is!(above + column).select(child, is!(below + column).select(axis, zero));
            if column + 1 < columns {
                first = is!(right + column).select(axis, is!(left + column).select(child, first));
            }
            if let Some(beside) = column.checked_sub(1) {
                first = is!(right + beside).select(child, is!(left + beside).select(axis, first));
            }
            for row in self.cells.board_mut().chunks_exact_mut(columns).rev() {
                let empty = row[column].simd_eq(zero);
                row[column] = empty.select(first, row[column]);
                (first, second) = (empty.select(second, first), empty.select(zero, second));
            }
        }
    }

    /// The lanes that have a group of `k`, or if that is above 4, a group of 4.
    ///
    /// A group of three has a cell with two links. A group of four has a cell with three, or two
    /// linked cells with two. As bits, the links of several cells are counted in one vector.
    #[inline(always)]
    fn with_groups(&mut self, game: &Puyo) -> u64 {
        let (columns, cells, garbage) = (self.columns(), self.cells.board(), game.garbage());
        let [east, south, two] =
            self.links.each_mut().map(|links| &mut links.as_mut()[..cells.len()]);
        // The hidden row has no links, nor has the last column any east, nor the last row any south.
        for first in (columns..cells.len()).step_by(columns) {
            for i in first..first + columns {
                let coloured = (cells[i] - 1).simd_lt(garbage - 1);
                if i + 1 < first + columns {
                    east[i] = (coloured & cells[i].simd_eq(cells[i + 1])).to_bitmask();
                }
                if let Some(&below) = cells.get(i + columns) {
                    south[i] = (coloured & cells[i].simd_eq(below)).to_bitmask();
                }
            }
        }
        // Or else the compiler keeps the words apart, and counts them one by one.
        let [east, south, two] =
            black_box([east, south, two]).map(|words| &mut words[..cells.len()]);

        let [mut of_two, mut of_three, mut of_four] = [0; 3];
        let (west, north) = (&east[columns - 1..], &*south);
        for (two, &east, &south, &west, &north) in
            izip!(&mut two[columns..], &east[columns..], &south[columns..], west, north)
        {
            let (across, along) = (east | west, north | south);
            *two = (east & west) | (north & south) | (across & along);
            of_two |= across | along;
            of_three |= *two;
            of_four |= (east & west & along) | (north & south & across);
        }
        for (&here, &west, &before, &north, &above) in
            izip!(&two[columns..], west, &two[columns - 1..], north, &*two)
        {
            of_four |= here & (west & before | north & above);
        }
        [u64::MAX, of_two, of_three, of_four][game.k.min(4) - 1]
    }
}
