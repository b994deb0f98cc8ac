//! Many boards at once, one to each byte lane.
//!
//! ```text
//!                lane 0    lane 1    lane 2   ...
//!   vector 0     A[0][0]   B[0][0]   C[0][0]
//!   vector 1     A[0][1]   B[0][1]   C[0][1]
//!   ...
//! ```
//!
//! Sliding and merging are then compares and selects between whole vectors: no table, no branch,
//! and the same code for every size of board.

use fearless_simd::prelude::*;

use super::transpose::{TILE, gather, scatter};
use super::{Direction, MAX_EXPONENT, MAX_SIDE};
use crate::backend::enter;
use crate::boards::Shape;
use crate::error::{Result, all_at_most};

pub(crate) type Bytes<S> = <S as Simd>::u8s;
type Mask<S> = <S as Simd>::mask8s;

/// The most lanes that any backend has.
pub(crate) const MAX_WIDTH: usize = 64;

pub(crate) struct Lanes<S: Simd> {
    pub(super) simd: S,
    pub(super) shape: Shape,
    /// A vector for each cell, and unused ones up to a whole tile.
    pub(super) cells: Vec<Bytes<S>>,
    /// The exponents of the tiles that the last slide made, in no order, and zeros.
    made: Vec<Bytes<S>>,
    /// Stands in for boards that end too soon for whole tiles to be read or written.
    padded: Vec<u8>,
}

/// The lines of a board along one axis: cell `j` of line `i` is at `i * across + j * along`.
#[derive(Clone, Copy)]
struct Lines {
    count: usize,
    len: usize,
    across: usize,
    along: usize,
}

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn new(simd: S, shape: Shape) -> Self {
        let zero = Bytes::<S>::splat(simd, 0);
        let cells = vec![zero; shape.cells().next_multiple_of(TILE)];
        Self { simd, shape, cells, made: vec![zero; shape.cells() / 2], padded: Vec::new() }
    }

    /// The number of boards held at once.
    #[inline(always)]
    pub fn width(&self) -> usize {
        Bytes::<S>::LEN
    }

    #[inline(always)]
    pub fn splat(&self, byte: u8) -> Bytes<S> {
        Bytes::<S>::splat(self.simd, byte)
    }

    /// A vector of up to one byte for each lane.
    #[inline(always)]
    pub fn vector(&self, bytes: &[u8]) -> Bytes<S> {
        if bytes.len() == self.width() {
            return Bytes::<S>::from_slice(self.simd, bytes);
        }
        let mut vector = self.splat(0);
        vector.as_mut_slice()[..bytes.len()].copy_from_slice(bytes);
        vector
    }

    /// Takes the first boards of `boards`. Lanes left over get empty boards.
    #[inline(always)]
    pub fn load(&mut self, boards: &[u8]) {
        self.load_repeated::<1>(boards);
    }

    /// Like `load`, with each board in `COPIES` lanes in a row.
    #[inline(always)]
    pub fn load_repeated<const COPIES: usize>(&mut self, boards: &[u8]) {
        let (simd, cells) = (self.simd, self.shape.cells());
        let reach = (self.width() / COPIES - 1) * cells + self.cells.len();
        let boards = if boards.len() < reach {
            self.padded.clear();
            self.padded.extend_from_slice(boards);
            self.padded.resize(reach, 0);
            &self.padded
        } else {
            boards
        };
        enter!(simd => for (i, tile) in self.cells.as_chunks_mut().0.iter_mut().enumerate() {
            *tile = gather(simd, &boards[i * TILE..], |lane| lane / COPIES * cells);
        });
    }

    /// Fills `boards` from the first lanes.
    #[inline(always)]
    pub fn store(&mut self, boards: &mut [u8]) {
        let (simd, cells) = (self.simd, self.shape.cells());
        let reach = (self.width() - 1) * cells + self.cells.len();
        let short = boards.len() < reach;
        if short {
            self.padded.resize(reach, 0);
        }
        let to = if short { &mut self.padded } else { &mut *boards };
        // The last tile spills into the next board, so it goes first and is written over.
        enter!(simd => for (i, &tile) in self.cells.as_chunks().0.iter().enumerate().rev() {
            scatter(simd, tile, &mut to[i * TILE..], cells);
        });
        if short {
            boards.copy_from_slice(&self.padded[..boards.len()]);
        }
    }

    /// Fails if a loaded cell is too large, naming the first such cell of `source`.
    #[inline(always)]
    pub(super) fn check(&self, source: &[u8]) -> Result<()> {
        let limit = self.splat(MAX_EXPONENT);
        let mut top = limit;
        for &cell in &self.cells[..self.shape.cells()] {
            top = top.max(cell);
        }
        if top.simd_eq(limit).all_true() {
            Ok(())
        } else {
            all_at_most("boards", source, MAX_EXPONENT)
        }
    }

    /// Moves each lane in its own direction; a number above 3 leaves it be. Returns 1 in the lanes
    /// that changed.
    #[inline(always)]
    pub fn slide(&mut self, directions: Bytes<S>) -> Bytes<S> {
        let (simd, rows, columns) = (self.simd, self.shape.rows(), self.shape.columns());
        let zero = self.splat(0);
        self.made.fill(zero);
        let horizontal = Lines { count: rows, len: columns, across: columns, along: 1 };
        let vertical = Lines { count: columns, len: rows, across: 1, along: columns };
        let mut changed = zero;
        for (lines, forwards, backwards) in [
            (horizontal, Direction::Left, Direction::Right),
            (vertical, Direction::Up, Direction::Down),
        ] {
            let flipped = directions.simd_eq(self.splat(backwards as u8));
            let active = flipped | directions.simd_eq(self.splat(forwards as u8));
            if active.all_false() {
                continue;
            }
            // With its length known, a line stays in registers.
            macro_rules! with_length {
                ($line:expr) => {
                    enter!(simd => self.slide_lines($line, lines, active, flipped))
                };
            }
            changed |= match lines.len {
                3 => with_length!(&mut [zero; 3]),
                4 => with_length!(&mut [zero; 4]),
                5 => with_length!(&mut [zero; 5]),
                6 => with_length!(&mut [zero; 6]),
                7 => with_length!(&mut [zero; 7]),
                8 => with_length!(&mut [zero; 8]),
                len => with_length!(&mut [zero; MAX_SIDE][..len]),
            };
        }
        changed.min(self.splat(1))
    }

    /// Returns other than 0 in the lanes that changed.
    #[inline(always)]
    fn slide_lines(
        &mut self,
        line: &mut [Bytes<S>],
        Lines { count, across, along, .. }: Lines,
        active: Mask<S>,
        flipped: Mask<S>,
    ) -> Bytes<S> {
        let (len, zero) = (line.len(), self.splat(0));
        let (cells, made) = (&mut self.cells[..], &mut self.made[..]);
        let mut changed = zero;
        for i in 0..count {
            let cells = &mut cells[i * across..][..=(len - 1) * along];
            for j in 0..len {
                line[j] = flipped.select(cells[(len - 1 - j) * along], cells[j * along]);
            }
            slide_line::<S>(line, active, &mut made[i * (len / 2)..][..len / 2], zero);
            for j in 0..len {
                let cell = flipped.select(line[len - 1 - j], line[j]);
                changed |= cell ^ cells[j * along];
                cells[j * along] = cell;
            }
        }
        changed
    }

    /// The sum of the values of the tiles that the last slide made, for the first lanes.
    #[inline(always)]
    pub fn rewards(&self, out: &mut [i64]) {
        let mut sums = [0; MAX_WIDTH];
        let sums = &mut sums[..self.width()];
        for made in &self.made {
            for (sum, &exponent) in sums.iter_mut().zip(made.as_slice()) {
                *sum += 1i64.wrapping_shl(exponent.into()) & !1;
            }
        }
        store_first(sums, out, |sum| sum);
    }

    /// The exponent of the largest tile that the last slide made, or 0.
    #[inline(always)]
    pub fn largest_made(&self) -> Bytes<S> {
        let mut largest = self.splat(0);
        for &made in &self.made {
            largest = largest.max(made);
        }
        largest
    }

    /// For each direction, 1 in the lanes whose board it would change.
    #[inline(always)]
    pub fn legal(&self) -> [Bytes<S>; 4] {
        let (columns, cells) = (self.shape.columns(), &self.cells[..self.shape.cells()]);
        let (zero, one) = (self.splat(0), self.splat(1));
        let [mut up, mut right, mut down, mut left] = [zero; 4];
        for row in cells.chunks_exact(columns) {
            for pair in row.windows(2) {
                left |= can_enter::<S>(pair[1], pair[0], zero);
                right |= can_enter::<S>(pair[0], pair[1], zero);
            }
        }
        for (&above, &below) in cells.iter().zip(&cells[columns..]) {
            up |= can_enter::<S>(below, above, zero);
            down |= can_enter::<S>(above, below, zero);
        }
        [up.min(one), right.min(one), down.min(one), left.min(one)]
    }

    /// Stores four bytes for each of the first lanes, one from each vector.
    #[inline(always)]
    pub fn store_fours<T>(
        &self,
        [a, b, c, d]: [Bytes<S>; 4],
        out: &mut [T],
        convert: impl Fn(u8) -> T + Copy,
    ) {
        let (even, odd) = (a.interleave(c), b.interleave(d));
        let (low, high) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
        for (vector, out) in [low.0, low.1, high.0, high.1].iter().zip(out.chunks_mut(self.width()))
        {
            store_first(vector.as_slice(), out, convert);
        }
    }
}

/// Other than 0 where `tile` is one that can move into, or merge with, the cell `next`.
#[inline(always)]
fn can_enter<S: Simd>(tile: Bytes<S>, next: Bytes<S>, zero: Bytes<S>) -> Bytes<S> {
    (next.simd_eq(zero) | next.simd_eq(tile)).select(tile, zero)
}

/// Slides the `active` lanes of a line towards index 0, and adds the tiles made to `made`.
#[inline(always)]
fn slide_line<S: Simd>(
    line: &mut [Bytes<S>],
    active: Mask<S>,
    made: &mut [Bytes<S>],
    zero: Bytes<S>,
) {
    // No cell holds 255, so the other lanes see no gap.
    let gap = active.select(zero, !zero);
    close_gaps::<S>(line, gap, zero);
    for i in 0..line.len() - 1 {
        let merges = active & line[i].simd_eq(line[i + 1]) & line[i].simd_ne(zero);
        line[i] -= merges.select(!zero, zero);
        line[i + 1] = merges.select(zero, line[i + 1]);
        // Merges never start side by side, so two cells can share a vector.
        made[i / 2] |= merges.select(line[i], zero);
    }
    close_gaps::<S>(&mut line[1..], gap, zero);
}

#[inline(always)]
fn close_gaps<S: Simd>(line: &mut [Bytes<S>], gap: Bytes<S>, zero: Bytes<S>) {
    let Some(last) = line.len().checked_sub(1) else { return };
    for i in (0..last).rev() {
        let shifts = line[i].simd_eq(gap);
        for j in i..last {
            line[j] = shifts.select(line[j + 1], line[j]);
        }
        line[last] = shifts.select(zero, line[last]);
    }
}

/// Stores as many of `lanes` as `out` has room for.
#[inline(always)]
pub(crate) fn store_first<T: Copy, U>(lanes: &[T], out: &mut [U], convert: impl Fn(T) -> U) {
    // The first loop has a known length, and so becomes whole vector stores.
    if let Some(out) = out.get_mut(..lanes.len()) {
        out.iter_mut().zip(lanes).for_each(|(out, &lane)| *out = convert(lane));
    } else {
        out.iter_mut().zip(lanes).for_each(|(out, &lane)| *out = convert(lane));
    }
}
