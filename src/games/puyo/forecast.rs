//! What every placement of a pair would do, told from the cells around it without making any.
//!
//! Few placements fire a chain, and only those that may need to be made and resolved.

use fearless_simd::prelude::*;
use itertools::izip;

use super::landing::{lanes_in, suit_lanes, with_fields};
use super::lanes::FieldLanes;
use super::placement::Placement;
use super::reach::Reach;
use super::settings::{Pair, Puyo};
use crate::backend::Backend;
use crate::boards::Boards;
use crate::lanes::{Bytes, Size};

/// One placement on some consecutive fields, if it fires nothing. Each slice has a byte a field, and
/// may run past the last.
pub(crate) struct Forecast<'a> {
    pub action: usize,
    pub first_field: usize,
    /// 1 if the pair can get there.
    pub legal: &'a [u8],
    /// 1 if the next pair can enter.
    pub lives: &'a [u8],
    /// The sides on which the new puyos touch their own colour.
    pub joins: &'a [u8],
    /// The row of each new puyo, counted from 1 at the floor. One that has no room gets 0.
    pub heights: [&'a [u8]; 2],
}

/// Where a half of a pair lands, in each lane.
#[derive(Clone, Copy)]
struct Spot<S: Simd> {
    height: Bytes<S>,
    /// The old cells to its left, to its right and below, [with their sizes](FieldLanes::mark_sizes).
    neighbours: [Bytes<S>; 3],
}

impl<S: Simd> Spot<S> {
    /// The lowest two empty cells of a column.
    #[inline(always)]
    fn lowest(cells: &[Bytes<S>], columns: usize, column: usize, zero: Bytes<S>) -> [Self; 2] {
        let mut spots = [Self { height: zero, neighbours: [zero; 3] }; 2];
        let mut filled = zero;
        for row in cells.chunks_exact(columns) {
            filled += (row[column] & 15).min(zero + 1);
        }
        let mut below = zero;
        for (level, row) in izip!(0u8.., cells.chunks_exact(columns).rev()) {
            let left = *row.get(column.wrapping_sub(1)).unwrap_or(&zero);
            let right = *row.get(column + 1).unwrap_or(&zero);
            for (spot, lift) in izip!(&mut spots, 0..2u8) {
                let here = (filled + lift).simd_eq(level);
                spot.height = here.select(zero + level + 1, spot.height);
                for (neighbour, cell) in izip!(&mut spot.neighbours, [left, right, below]) {
                    *neighbour = here.select(cell, *neighbour);
                }
            }
            below = row[column];
        }
        spots
    }

    /// The number of neighbours that have this colour, and the sum of the sizes of their groups.
    #[inline(always)]
    fn touches(self, colour: Bytes<S>, zero: Bytes<S>) -> (Bytes<S>, Bytes<S>) {
        let mut joins = zero;
        let mut sizes = zero;
        for neighbour in self.neighbours {
            let alike = (neighbour & 15).simd_eq(colour);
            joins = alike.select(joins + 1, joins);
            sizes = alike.select(sizes + (neighbour >> 4), sizes);
        }
        (joins, sizes)
    }
}

impl Puyo {
    /// Lists as a field and an action each legal placement that may fire a chain, or was not
    /// foreseen. `watch` is shown the forecasts, and should be inlined. The fields have no gaps.
    pub(crate) fn forecast(
        &self,
        backend: Backend,
        fields: Boards,
        pairs: &[Pair],
        mut watch: impl FnMut(Forecast),
    ) -> Vec<(usize, usize)> {
        let shape = fields.shape();
        let mut candidates = Vec::new();
        if suit_lanes(shape, pairs.len()) {
            with_fields!(backend, self, shape, mut lanes => {
                let width = lanes.cells.width();
                for (first, pairs) in izip!((0..).step_by(width), pairs.chunks(width)) {
                    lanes.cells.load(&fields.cells()[first * shape.cells()..]);
                    self.forecast_lanes(&mut lanes, first, pairs, &mut candidates, &mut watch);
                }
            });
            return candidates;
        }
        for (i, field) in fields.chunks(1).enumerate() {
            let reach = Reach::of(field, shape);
            let is_legal = |&action: &usize| reach.allows(Placement::of(action, self.columns));
            candidates.extend((0..self.actions()).filter(is_legal).map(|action| (i, action)));
        }
        candidates
    }

    #[inline(always)]
    fn forecast_lanes<S: Simd>(
        &self,
        fields: &mut FieldLanes<S, impl Size, impl Size>,
        first_field: usize,
        pairs: &[Pair],
        candidates: &mut Vec<(usize, usize)>,
        watch: &mut impl FnMut(Forecast),
    ) {
        let shape = fields.cells.size.shape();
        let columns = shape.columns();
        let zero = fields.cells.splat(0);
        let [axis, child] = fields.halves(pairs);
        fields.find_legal();
        let has_group = fields.with_groups(self);
        fields.mark_sizes();
        let mut spots = Vec::with_capacity(columns);
        for column in 0..columns {
            spots.push(Spot::<S>::lowest(fields.cells.board(), columns, column, zero));
        }

        for (action, legal) in fields.legal.board().iter().enumerate() {
            let placement = Placement::of(action, columns);
            let upright = placement.axis == placement.child;
            let axis_spot = spots[placement.axis][usize::from(placement.child_below)];
            let child_spot = spots[placement.child][usize::from(upright && !placement.child_below)];
            let (axis_joins, axis_sizes) = axis_spot.touches(axis, zero);
            let (child_joins, child_sizes) = child_spot.touches(child, zero);

            let alike = axis.simd_eq(child);
            let adjacent = match upright {
                true => child_spot.height.simd_gt(0),
                false => child_spot.height.simd_eq(axis_spot.height),
            };
            let joins = axis_joins + child_joins + (alike & adjacent).select(zero + 1, zero);
            // A group that is touched twice counts twice, so this is never too small.
            let together = alike & (adjacent | axis_sizes.min(child_sizes).simd_gt(0));
            let size =
                together.select(axis_sizes + child_sizes + 2, axis_sizes.max(child_sizes) + 1);
            let may_fire = size.simd_ge(self.k.min(4) as u8).to_bitmask() | has_group;
            let found = lanes_in(may_fire & legal.simd_gt(0).to_bitmask(), pairs.len());
            candidates.extend(found.map(|lane| (first_field + lane, action)));

            let mut lives = zero + 1;
            for (column, spot) in [(placement.axis, axis_spot), (placement.child, child_spot)] {
                if column == self.entry_column() {
                    lives = spot.height.simd_eq(shape.rows() as u8 - 1).select(zero, lives);
                }
            }
            watch(Forecast {
                action,
                first_field,
                legal: legal.as_slice(),
                lives: lives.as_slice(),
                joins: joins.as_slice(),
                heights: [axis_spot.height.as_slice(), child_spot.height.as_slice()],
            });
        }
    }
}
