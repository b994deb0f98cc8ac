//! Boards of bytes to bit planes and back, one row of the strip at a time.

use fearless_simd::{mask8x64, prelude::*, u8x64};

use super::grid::Span;
use super::planes::Colours;
use crate::boards::Shape;
use crate::engine::Clock;
use crate::error::Result;

pub(super) struct Packer {
    shape: Shape,
    /// The columns that a board takes up, its separator included.
    pub pitch: usize,
    /// One row of the strip, a byte a cell.
    line: Vec<u8>,
    /// For each column of the strip, the coloured tiles loaded less those stored. Empty if unused.
    tally: Vec<u32>,
    garbage: u8,
}

impl Packer {
    /// Narrow boards get a whole byte of each row, so that they can be counted in byte lanes.
    pub fn pitch(shape: Shape) -> usize {
        if (4..8).contains(&shape.columns()) { 8 } else { shape.columns() + 1 }
    }

    pub fn new(shape: Shape, stride: usize, garbage: Option<u8>) -> Self {
        let (pitch, line) = (Self::pitch(shape), vec![0; 64 * stride]);
        Self { shape, pitch, line, tally: Vec::new(), garbage: garbage.unwrap_or(0) }
    }

    /// Fills the planes from `boards`. `span` is the full height of a board.
    #[inline(always)]
    pub fn load<S: Simd>(
        &mut self,
        simd: S,
        boards: &[u8],
        (span, colours): (Span, &mut Colours),
        counting: bool,
        clock: &mut Clock,
    ) -> Result<()> {
        let (cells, columns) = (self.shape.cells(), self.shape.columns());
        let count = boards.len() / cells;
        let used_bits = boards.iter().fold(0, |bits, cell| bits | cell);
        colours.depth = (u8::BITS - used_bits.leading_zeros()) as usize;
        self.line.fill(0);
        self.tally.clear();
        self.tally.resize(if counting { self.line.len() } else { 0 }, 0);
        for (row, at) in (span.start..span.end).step_by(span.stride).rev().enumerate() {
            clock.tick(self.line.len())?;
            let offsets = (0..count).map(|i| (i * self.pitch, i * cells + row * columns));
            copy_rows(&mut self.line, boards, columns, offsets);
            self.count(1);
            split(simd, &self.line, colours.planes_mut(), at);
        }
        Ok(())
    }

    /// Writes the boards numbered in `which` back from the planes.
    #[inline(always)]
    pub fn store<S: Simd>(
        &mut self,
        simd: S,
        boards: &mut [u8],
        (span, colours): (Span, &Colours),
        which: &[usize],
        clock: &mut Clock,
    ) -> Result<()> {
        let (rows, columns) = (self.shape.rows(), self.shape.columns());
        self.line.fill(0);
        for row in 0..rows {
            clock.tick(self.line.len())?;
            let at = span.start + (rows - 1 - row) * span.stride;
            if at < span.end {
                join(simd, &mut self.line, colours.planes(), at);
                self.count(-1);
            }
            let offsets = which.iter().map(|i| ((i * rows + row) * columns, i * self.pitch));
            copy_rows(boards, &self.line, columns, offsets);
        }
        Ok(())
    }

    /// The coloured tiles that a board lost between `load` and `store`.
    pub fn lost(&self, board: usize) -> i64 {
        self.tally[board * self.pitch..][..self.shape.columns()].iter().sum::<u32>().into()
    }

    /// One board's share of a plane, a bool a cell.
    pub fn unpack(&self, span: Span, plane: &[u64]) -> Vec<bool> {
        let (rows, columns) = (self.shape.rows(), self.shape.columns());
        let cells = itertools::iproduct!((0..rows).rev(), 0..columns);
        let words = cells.map(|(row, c)| (span.start + row * span.stride + c / 64, c % 64));
        words.map(|(i, bit)| i < span.end && plane[i] >> bit & 1 == 1).collect()
    }

    #[inline(always)]
    fn count(&mut self, sign: i32) {
        let garbage = self.garbage;
        for (tally, &cell) in self.tally.iter_mut().zip(&self.line) {
            *tally = tally.wrapping_add_signed(sign * i32::from((cell != 0) & (cell != garbage)));
        }
    }
}

/// Writes bit `b` of each byte of `line` into plane `b`, from word `at` on.
#[inline(always)]
fn split<'a, S: Simd>(
    simd: S,
    line: &[u8],
    planes: impl Iterator<Item = &'a mut [u64]>,
    at: usize,
) {
    for (bit, plane) in planes.enumerate() {
        let mask = u8x64::splat(simd, 1 << bit);
        for (word, bytes) in plane[at..].iter_mut().zip(line.as_chunks().0) {
            *word = (u8x64::load_array_ref(simd, bytes) & mask).simd_eq(mask).to_bitmask();
        }
    }
}

/// The inverse of [`split`].
#[inline(always)]
fn join<'a, S: Simd>(
    simd: S,
    line: &mut [u8],
    planes: impl DoubleEndedIterator<Item = &'a [u64]> + Clone,
    at: usize,
) {
    for (i, out) in line.as_chunks_mut().0.iter_mut().enumerate() {
        let mut bytes = u8x64::splat(simd, 0);
        for plane in planes.clone().rev() {
            let minus_bit = mask8x64::from_bitmask(simd, plane[at + i]).to_vector();
            bytes = bytes + bytes - minus_bit.cast_unsigned();
        }
        bytes.store_array(out);
    }
}

/// Copies `len` bytes for each pair of offsets into `to` and `from`.
///
/// Rows are mostly a few bytes long, where a call to `memcpy` costs more than the copy. Two moves
/// of a fixed size, which may overlap, cover any length up to twice that size.
#[inline(always)]
fn copy_rows(
    to: &mut [u8],
    from: &[u8],
    len: usize,
    offsets: impl Iterator<Item = (usize, usize)>,
) {
    #[inline(always)]
    fn by<const N: usize>(
        to: &mut [u8],
        from: &[u8],
        len: usize,
        offsets: impl Iterator<Item = (usize, usize)>,
    ) {
        for (t, f) in offsets {
            let (to, from) = (&mut to[t..t + len], &from[f..f + len]);
            to[..N].copy_from_slice(&from[..N]);
            to[len - N..].copy_from_slice(&from[len - N..]);
        }
    }

    match len {
        1 => by::<1>(to, from, len, offsets),
        2..4 => by::<2>(to, from, len, offsets),
        4..8 => by::<4>(to, from, len, offsets),
        8..16 => by::<8>(to, from, len, offsets),
        16..32 => by::<16>(to, from, len, offsets),
        _ => offsets.for_each(|(t, f)| to[t..t + len].copy_from_slice(&from[f..f + len])),
    }
}
