//! Pairs landing on many fields at once, a field to each byte lane.
//!
//! Few placements fire a chain. So the lanes also look for the fields in which something may vanish,
//! and only those go on to a strip.

use fearless_simd::prelude::*;
use itertools::izip;

use super::place::{Placement, Reach};
use super::settings::Puyo;
use crate::backend::{Backend, dispatch, prefetch};
use crate::boards::Shape;
use crate::games::game::SKIP;
use crate::slide::{AnySize, Bytes, Fixed, Lanes, MAX_WIDTH, Merges, Size, store_first};

/// Lanes cost the same when they are empty, so fewer fields than this go one by one.
const FEW: usize = 6;

/// Fields that have no gaps, and a pair to drop on each.
pub(super) struct Drops<'a> {
    /// Where the fields are, unless they are in `fields` already.
    pub from: Option<&'a [u8]>,
    pub fields: &'a mut [u8],
    pub pairs: &'a [[u8; 2]],
    /// One that is out of range is illegal.
    pub actions: &'a [u8],
    pub legal: &'a mut [bool],
    /// Room for the legal actions that follow. It may be empty.
    pub masks: &'a mut [u8],
}

impl Drops<'_> {
    /// Lands the pairs that can get there, and lists those of their fields that may have a group.
    pub fn land(self, backend: Backend, game: &Puyo, shape: Shape, suspects: &mut Vec<usize>) {
        if self.actions.len() < FEW {
            return self.one_by_one(shape, suspects);
        }
        // With the standard shape known, the loops over cells unroll.
        if shape == Shape::PUYO {
            let sizes = (Fixed::<{ 13 * 6 }, 6>, Fixed::<22, 22>);
            return dispatch!(backend, simd => self.in_lanes(Fields::new(simd, sizes), game, suspects));
        }
        let actions = Shape::known(1, game.actions());
        let sizes = (AnySize(shape, Merges::Once), AnySize(actions, Merges::Once));
        dispatch!(backend, simd => self.in_lanes(Fields::new(simd, sizes), game, suspects));
    }

    fn one_by_one(self, shape: Shape, suspects: &mut Vec<usize>) {
        let actions = 4 * shape.columns() - 2;
        let mut masks = self.masks.chunks_mut(actions);
        self.from.inspect(|from| self.fields.copy_from_slice(from));
        for (i, field, &pair, &action, legal) in
            izip!(0.., self.fields.chunks_mut(shape.cells()), self.pairs, self.actions, self.legal)
        {
            let placement = Placement::of(usize::from(action) % actions, shape.columns());
            *legal = usize::from(action) < actions && Reach::of(field, shape).allows(placement);
            if *legal {
                placement.land(field, shape, pair);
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
                prefetch(fields.cells.simd, next);
            }
            fields.find_legal();
            let chosen = fields.if_legal(fields.cells.vector(actions));
            fields.land(chosen, pairs);
            fields.cells.store(&mut self.fields[first * cells..][..actions.len() * cells], 1);
            store_first(chosen.as_slice(), legal, |action| action != SKIP);
            if let Some(masks) = masks.next() {
                fields.find_legal();
                fields.legal.store(masks, 1);
            }

            let enough = if game.k == 1 { 0 } else { game.k.min(4) as u8 };
            let found = fields.most_links(game.garbage()).simd_ge(enough) & !chosen.simd_eq(SKIP);
            let mut found = found.to_bitmask() & u64::MAX >> (64 - actions.len());
            while found != 0 {
                suspects.push(first + found.trailing_zeros() as usize);
                found &= found - 1;
            }
        }
    }
}

struct Fields<S: Simd, Z: Size, Actions: Size> {
    cells: Lanes<S, Z>,
    /// A vector for each action, with 1 where it is legal.
    legal: Lanes<S, Actions>,
}

impl<S: Simd, Z: Size, Actions: Size> Fields<S, Z, Actions> {
    #[inline(always)]
    fn new(simd: S, (size, actions): (Z, Actions)) -> Self {
        Self { cells: Lanes::new(simd, size), legal: Lanes::new(simd, actions) }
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

    /// Each column takes the halves that come to it in its lowest empty cells.
    #[inline(always)]
    fn land(&mut self, actions: Bytes<S>, pairs: &[[u8; 2]]) {
        let (columns, zero) = (self.columns(), self.cells.splat(0));
        let mut halves = [[0; MAX_WIDTH]; 2];
        let [axes, children] = &mut halves;
        izip!(axes, children, pairs).for_each(|(axis, child, pair)| [*axis, *child] = *pair);
        let axis = self.cells.vector(&halves[0][..self.cells.width()]);
        let child = self.cells.vector(&halves[1][..self.cells.width()]);

        // The four runs of `Placement::of`. A flat pair is numbered by its left column.
        let [above, below, right, left] = [0, columns, 2 * columns, 3 * columns - 1];
        for column in 0..columns {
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

    /// The most links that two linked cells have together, counting their own twice. That is 2 in a
    /// group of two, 3 in a group of three, and 4 or more in any larger one.
    #[inline(always)]
    fn most_links(&self, garbage: u8) -> Bytes<S> {
        let (columns, zero) = (self.columns(), self.cells.splat(0));
        let visible = &self.cells.board()[columns..];
        // For the cell above and the one to the west: 255 if it is linked to this, and its links.
        let (mut above, mut most) = ([(zero, zero); *Puyo::COLUMNS.end()], zero);
        for (r, row) in visible.chunks_exact(columns).enumerate() {
            let (mut west, below) = ((zero, zero), &visible[(r + 1) * columns..]);
            for (c, (&cell, north)) in izip!(row, &mut above).enumerate() {
                let colour = (cell - 1).simd_lt(garbage - 1).select(cell, !zero);
                let (mut east, mut south) = (zero, zero);
                if let Some(&other) = row.get(c + 1) {
                    east = colour.simd_eq(other).select(!zero, zero);
                }
                if let Some(&other) = below.get(c) {
                    south = colour.simd_eq(other).select(!zero, zero);
                }
                let links = zero - (east + south + west.0 + north.0);
                most = most.max(west.0 & (links + west.1)).max(north.0 & (links + north.1));
                (west, *north) = ((east, links), (south, links));
            }
        }
        most
    }
}
