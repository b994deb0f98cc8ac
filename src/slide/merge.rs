//! The move itself, on [`TileLanes`].

use std::hint::black_box;
use std::ops::Range;

use fearless_simd::{prelude::*, u8x16};

use super::results::MovedOut;
use super::rules::{Direction, MAX_SIDE, Merges};
use super::tile_lanes::TileLanes;
use crate::backend::enter;
use crate::lanes::{Bytes, MAX_WIDTH, Size, store_first};

type Mask<S> = <S as Simd>::mask8s;

/// For each exponent below 16, the three digits of a quarter of its tile. A merge makes no 2.
const QUARTER_IN_BASE_32: [[u8; 16]; 3] = [
    [0, 0, 1, 2, 4, 8, 16, 0, 0, 0, 0, 0, 0, 0, 0, 0],
    [0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 0, 0, 0, 0],
    [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8],
];

/// The lines of a board along one axis: cell `j` of line `i` is at `i * across + j * along`.
#[derive(Clone, Copy)]
struct Lines {
    count: usize,
    len: usize,
    across: usize,
    along: usize,
}

impl<S: Simd, Z: Size> TileLanes<S, Z> {
    /// Moves each lane in its own direction; a number above 3 leaves it be. Returns 1 in the lanes
    /// that changed.
    #[inline(always)]
    pub fn slide(&mut self, directions: Bytes<S>) -> Bytes<S> {
        let (rows, columns) = (self.size.shape().rows(), self.size.shape().columns());
        let up = directions.simd_eq(Direction::Up as u8);
        let right = directions.simd_eq(Direction::Right as u8);
        let down = directions.simd_eq(Direction::Down as u8);
        let left = directions.simd_eq(Direction::Left as u8);
        let (vertical, horizontal) = (up | down, left | right);
        let in_rows = Lines { count: rows, len: columns, across: columns, along: 1 };
        let in_columns = Lines { count: columns, len: rows, across: 1, along: columns };

        let (mut changed, most) = (self.splat(0), self.most_merges(rows * columns));
        self.made.as_mut()[..most].fill(changed);
        if rows == columns && (Z::FIXED || vertical.any_true() && horizontal.any_true()) {
            // Turning some boards over their diagonal is cheaper than a second pass.
            self.transpose(vertical);
            changed = self.slide_axis(in_rows, vertical | horizontal, right | down);
            self.transpose(vertical);
        } else {
            for (lines, active, flipped) in
                [(in_rows, horizontal, right), (in_columns, vertical, down)]
            {
                if active.any_true() {
                    changed |= self.slide_axis(lines, active, flipped);
                }
            }
        }
        // Or else the compiler compares cell by cell. Without this `black_box` and the one in
        // `rewards`, 4x4 afterstates take 8% longer with AVX-512, and 4% with AVX2.
        black_box(changed).min(1)
    }

    /// Stores the first lanes' boards, with the rewards of the last slide and what it `moved`.
    #[inline(always)]
    pub fn store_move(&mut self, moved: Bytes<S>, out: MovedOut) {
        self.store(out.boards, 1);
        store_first(&self.rewards()[..self.width()], out.rewards, |reward| reward);
        store_first(moved.as_slice(), out.moved, |byte| byte != 0);
    }

    /// Writes all four moves of each of the first lanes.
    #[inline(always)]
    pub(super) fn afterstates(&mut self, out: MovedOut) {
        let (simd, area, before) = (self.simd, self.area(), self.lanes.cells.clone());
        // Opposite moves score the same, unless merges chain.
        let ways = if self.merges() == Merges::Once { 2 } else { 4 };
        let mut rewards = [[0; MAX_WIDTH]; 4];
        // With the direction a constant, no lane needs a select to be turned or flipped.
        macro_rules! after {
            ($direction:literal) => {
                enter!(simd => {
                    self.lanes.cells.clone_from(&before);
                    let moved = self.slide(self.splat($direction));
                    self.store(&mut out.boards[$direction * area..], 4);
                    if $direction < ways {
                        rewards[$direction] = self.rewards();
                    }
                    moved
                })
            };
        }
        let moved = [after!(0), after!(1), after!(2), after!(3)];
        self.store_fours(moved, out.moved, |byte| byte != 0);
        let [up, right, down, left] = [0, 1, 2, 3].map(|direction| &rewards[direction % ways]);
        for (out, lane) in out.rewards.as_chunks_mut().0.iter_mut().zip(0..self.width()) {
            *out = [up[lane], right[lane], down[lane], left[lane]];
        }
    }

    /// A bound on the merges among so many cells.
    #[inline(always)]
    fn most_merges(&self, cells: usize) -> usize {
        match self.merges() {
            Merges::Once => cells / 2,
            Merges::Chained => cells,
        }
    }

    #[inline(always)]
    fn made(&self) -> &[Bytes<S>] {
        &self.made.as_ref()[..self.most_merges(self.area())]
    }

    #[inline(always)]
    fn transpose(&mut self, lanes: Mask<S>) {
        let (side, cells) = (self.size.shape().rows(), self.lanes.cells.as_mut());
        for r in 0..side {
            for c in 0..r {
                let (a, b) = (cells[r * side + c], cells[c * side + r]);
                cells[r * side + c] = lanes.select(b, a);
                cells[c * side + r] = lanes.select(a, b);
            }
        }
    }

    /// Slides the `active` lanes towards the start of each line, or if `flipped` towards its end.
    /// Returns other than 0 in the lanes that changed.
    #[inline(always)]
    fn slide_axis(&mut self, lines: Lines, active: Mask<S>, flipped: Mask<S>) -> Bytes<S> {
        let (simd, zero) = (self.simd, self.splat(0));
        // With its length known, a line stays in registers.
        macro_rules! with_line {
            ($line:expr) => {
                enter!(simd => self.slide_lines($line, lines, 0..lines.count, active, flipped))
            };
        }
        if Z::FIXED && (lines.count, lines.len) == (4, 4) {
            // With no loop, so does the whole board.
            let line = &mut [zero; 4];
            return self.slide_lines(line, lines, 0..1, active, flipped)
                | self.slide_lines(line, lines, 1..2, active, flipped)
                | self.slide_lines(line, lines, 2..3, active, flipped)
                | self.slide_lines(line, lines, 3..4, active, flipped);
        }
        match lines.len {
            3 => with_line!(&mut [zero; 3]),
            4 => with_line!(&mut [zero; 4]),
            5 => with_line!(&mut [zero; 5]),
            6 => with_line!(&mut [zero; 6]),
            7 => with_line!(&mut [zero; 7]),
            8 => with_line!(&mut [zero; 8]),
            len @ ..=16 => with_line!(&mut [zero; 16][..len]),
            len => with_line!(&mut [zero; MAX_SIDE][..len]),
        }
    }

    #[inline(always)]
    fn slide_lines(
        &mut self,
        line: &mut [Bytes<S>],
        Lines { across, along, .. }: Lines,
        which: Range<usize>,
        active: Mask<S>,
        flipped: Mask<S>,
    ) -> Bytes<S> {
        let (len, zero) = (line.len(), self.splat(0));
        let (merges, most) = (self.merges(), self.most_merges(len));
        let (cells, made) = (self.lanes.cells.as_mut(), self.made.as_mut());
        let mut changed = zero;
        for i in which {
            let cells = &mut cells[i * across..][..(len - 1) * along + 1];
            for j in 0..len {
                line[j] = flipped.select(cells[(len - 1 - j) * along], cells[j * along]);
            }
            slide_line::<S>(line, merges, active, &mut made[i * most..][..most], zero);
            for j in 0..len {
                let cell = flipped.select(line[len - 1 - j], line[j]);
                // A line keeps its sum, so no cell changes alone.
                if j > 0 {
                    changed |= cell ^ cells[j * along];
                }
                cells[j * along] = cell;
            }
        }
        changed
    }

    /// The exponent of the largest tile that the last slide made, or 0.
    #[inline(always)]
    pub fn largest_made(&self) -> Bytes<S> {
        let mut largest = self.splat(0);
        for &made in self.made() {
            largest = largest.max(made);
        }
        largest
    }

    /// For each lane, the sum of the values of the tiles that the last slide made.
    #[inline(always)]
    pub fn rewards(&self) -> [i64; MAX_WIDTH] {
        let (width, made) = (self.width(), self.made());
        let mut sums = [0; MAX_WIDTH];
        if self.largest_made().simd_ge(16).any_true() {
            for made in made {
                for (sum, &exponent) in sums[..width].iter_mut().zip(made.as_slice()) {
                    *sum += 1i64.wrapping_shl(exponent.into()) & !1;
                }
            }
            return sums;
        }
        // Smaller tiles are added without leaving the byte lanes, where 15 digits fit.
        for made in made.chunks(15) {
            let mut digits = [self.splat(0); 3];
            for (digit, table) in digits.iter_mut().zip(QUARTER_IN_BASE_32) {
                let table = Bytes::<S>::block_splat(u8x16::load_array(self.simd, table));
                for &made in made {
                    *digit += table.swizzle_dyn_within_blocks(made);
                }
            }
            let [low, middle, high] = &digits;
            // One width in each loop keeps the sums narrow for as long as they fit.
            let mut quarters = [0u32; MAX_WIDTH];
            for (lane, quarter) in quarters[..width].iter_mut().enumerate() {
                let rest = u16::from(low[lane]) + 32 * u16::from(middle[lane]);
                *quarter = u32::from(rest) + 1024 * u32::from(high[lane]);
            }
            // `slide` gives the gain of this `black_box`.
            for (sum, quarter) in sums[..width].iter_mut().zip(black_box(&quarters)) {
                *sum += i64::from(4 * quarter);
            }
        }
        sums
    }

    /// For each direction, 1 in the lanes whose board it would change.
    #[inline(always)]
    pub fn legal(&self) -> [Bytes<S>; 4] {
        let (columns, cells, zero) = (self.size.shape().columns(), self.board(), self.splat(0));
        let (mut across, mut along) = ([zero; 3], [zero; 3]);
        for row in cells.chunks_exact(columns) {
            for pair in row.windows(2) {
                note_moves::<S>(&mut across, pair[0], pair[1], zero);
            }
        }
        for (&above, &below) in cells.iter().zip(&cells[columns..]) {
            note_moves::<S>(&mut along, above, below, zero);
        }
        let ([left, right, sideways], [up, down, upright]) = (across, along);
        [
            (up | upright).min(1),
            (right | sideways).min(1),
            (down | upright).min(1),
            (left | sideways).min(1),
        ]
    }
}

/// Raises a byte above 0 where a tile can go back into an empty `near`, on into an empty `far`, or merge.
#[inline(always)]
fn note_moves<S: Simd>(
    [back, on, merge]: &mut [Bytes<S>; 3],
    near: Bytes<S>,
    far: Bytes<S>,
    zero: Bytes<S>,
) {
    *back = near.simd_eq(zero).select((*back).max(far), *back);
    *on = far.simd_eq(zero).select((*on).max(near), *on);
    *merge = near.simd_eq(far).select((*merge).max(near), *merge);
}

/// Slides the `active` lanes of a line towards index 0, and adds the tiles made to `made`.
#[inline(always)]
fn slide_line<S: Simd>(
    line: &mut [Bytes<S>],
    merges: Merges,
    active: Mask<S>,
    made: &mut [Bytes<S>],
    zero: Bytes<S>,
) {
    // No cell holds 255, so the other lanes see no gap. Nor do they see a tile to merge.
    let (gap, one) = (active.select(zero, !zero), active.select(zero + 1, zero));
    close_gaps::<S>(line, gap, zero);
    if merges == Merges::Chained {
        // The new tile takes the further cell, where it meets the next one.
        for i in 0..line.len() - 1 {
            let stays = line[i].simd_eq(line[i + 1]).select(line[i].min(one), zero).simd_eq(zero);
            line[i] = stays.select(line[i], zero);
            line[i + 1] += stays.select(zero, one);
            made[i] |= stays.select(zero, line[i + 1]);
        }
        return close_gaps::<S>(line, gap, zero);
    }
    if line.len() <= 4 {
        // Each merge closes its own gap. In so short a line, merges that share a vector of `made`
        // exclude each other.
        for i in 0..line.len() - 1 {
            let merges = active & line[i].simd_eq(line[i + 1]);
            line[i] = merges.select(line[i] + line[i].min(1), line[i]);
            let made = &mut made[i % made.len()];
            *made = merges.select(line[i].max(*made), *made);
            shift::<S>(&mut line[i + 1..], merges, zero);
        }
        return;
    }
    for i in 0..line.len() - 1 {
        let step = line[i].simd_eq(line[i + 1]).select(line[i].min(one), zero);
        let stays = step.simd_eq(zero);
        line[i] += step;
        line[i + 1] = stays.select(line[i + 1], zero);
        // Merges never start side by side, so two cells can share a vector.
        made[i / 2] |= stays.select(zero, line[i]);
    }
    close_gaps::<S>(&mut line[1..], gap, zero);
}

#[inline(always)]
fn close_gaps<S: Simd>(line: &mut [Bytes<S>], gap: Bytes<S>, zero: Bytes<S>) {
    for i in (0..line.len().saturating_sub(1)).rev() {
        let gaps = line[i].simd_eq(gap);
        shift::<S>(&mut line[i..], gaps, zero);
    }
}

/// Drops the first cell of the line in some `lanes`, and moves the others up.
#[inline(always)]
fn shift<S: Simd>(line: &mut [Bytes<S>], lanes: Mask<S>, zero: Bytes<S>) {
    let last = line.len() - 1;
    for j in 0..last {
        line[j] = lanes.select(line[j + 1], line[j]);
    }
    line[last] = lanes.select(zero, line[last]);
}
