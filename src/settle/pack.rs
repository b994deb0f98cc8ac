//! Boards of bytes to bit planes and back, one row of the strip at a time.

use std::array::from_fn;

use fearless_simd::{mask8x64, prelude::*, u8x64};

use super::grid::Span;
use super::planes::{Colours, with_planes};
use crate::boards::Shape;
use crate::engine::Poller;
use crate::error::Result;
use crate::memory::collect;

/// Rows go through this many bytes at a time, which stay in the nearest cache.
const BLOCK: usize = 8192;
/// The most that [`copy_rows`] writes past the end of a row.
const SPILL: usize = 64;

pub(super) struct Packer {
    shape: Shape,
    /// The columns that a board takes up, its separator included.
    pub pitch: usize,
    /// Some rows of the strip, a byte a cell, top first. Each is followed by room for a spill.
    lines: Vec<u8>,
    /// The columns of the strip that belong to one of `count` boards.
    inside: Vec<u64>,
    count: usize,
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
        let line = 64 * stride + SPILL;
        Self {
            shape,
            pitch: Self::pitch(shape),
            lines: vec![0; line * (BLOCK / (64 * stride)).clamp(1, shape.rows())],
            inside: vec![0; stride],
            count: 0,
            tally: Vec::new(),
            garbage: garbage.unwrap_or(0),
        }
    }

    /// Fills the planes from `boards`. `span` is the full height of a board.
    #[inline(always)]
    pub fn load<S: Simd>(
        &mut self,
        simd: S,
        boards: &[u8],
        (span, colours): (Span, &mut Colours),
        counting: bool,
        poller: &mut Poller,
    ) -> Result<()> {
        let rows = self.shape.rows();
        let columns = self.shape.columns();
        let line = self.line();
        self.make_room(boards.len() / self.shape.cells(), counting);
        colours.fit(boards);
        for top in (0..rows).step_by(self.lines.len() / line) {
            let height = (rows - top).min(self.lines.len() / line);
            poller.tick(height * line)?;
            let starts = (0..self.count).map(|i| (i * self.pitch, (i * rows + top) * columns));
            let layout = Rows { height, len: columns, to_step: line, from_step: columns };
            if self.shape == Shape::PUYO && height == rows {
                fields_to_words(&mut self.lines, line, boards);
            } else if self.pitch == 8 && self.shape.cells() >= 8 {
                for (row, bytes) in (top..top + height).zip(self.lines.chunks_exact_mut(line)) {
                    copy_to_words(bytes, boards, self.shape.cells(), row * columns);
                }
            } else {
                copy_rows(&mut self.lines, boards, layout, starts, usize::MAX);
            }
            self.count_tiles(height, u32::wrapping_add);
            with_planes!(simd, colours, mut planes => {
                for (row, bytes) in (top..top + height).zip(self.lines.chunks_exact(line)) {
                    let at = span.end - (row + 1) * span.stride;
                    split(simd, bytes, &self.inside, &mut planes, at);
                }
            });
        }
        Ok(())
    }

    /// Writes the boards numbered in `which` back from the planes.
    #[inline(always)]
    pub fn store<S: Simd>(
        &mut self,
        simd: S,
        boards: &mut [u8],
        (span, colours): (Span, &mut Colours),
        which: &[usize],
        poller: &mut Poller,
    ) -> Result<()> {
        let rows = self.shape.rows();
        let columns = self.shape.columns();
        let line = self.line();
        for top in (0..rows).step_by(self.lines.len() / line) {
            let height = (rows - top).min(self.lines.len() / line);
            poller.tick(height * line)?;
            with_planes!(simd, colours, planes => {
                for (row, bytes) in (top..top + height).zip(self.lines.chunks_exact_mut(line)) {
                    match span.start + (rows - 1 - row) * span.stride {
                        at if at < span.end => join(simd, &mut bytes[..line - SPILL], &planes, at),
                        _ => bytes.fill(0),
                    }
                }
            });
            self.count_tiles(height, u32::wrapping_sub);
            if self.shape == Shape::PUYO && height == rows {
                words_to_fields(boards, which, &self.lines, line);
                continue;
            }
            let starts = which.iter().map(|i| ((i * rows + top) * columns, i * self.pitch));
            let layout = Rows { height, len: columns, to_step: columns, from_step: line };
            copy_rows(boards, &self.lines, layout, starts, (rows - top) * columns);
        }
        Ok(())
    }

    /// The coloured tiles that a board lost between `load` and `store`.
    pub fn lost(&self, board: usize) -> i64 {
        self.tally[board * self.pitch..][..self.shape.columns()].iter().sum::<u32>().into()
    }

    /// One board's share of a plane, a bool a cell.
    pub fn unpack(&self, span: Span, plane: &[u64]) -> Result<Vec<bool>> {
        let (rows, columns) = (self.shape.rows(), self.shape.columns());
        let cells = itertools::iproduct!((0..rows).rev(), 0..columns);
        let words = cells.map(|(row, c)| (span.start + row * span.stride + c / 64, c % 64));
        collect(rows * columns, words.map(|(i, bit)| i < span.end && plane[i] >> bit & 1 == 1))
    }

    /// The bytes from one of `lines` to the next.
    fn line(&self) -> usize {
        64 * self.inside.len() + SPILL
    }

    fn make_room(&mut self, count: usize, counting: bool) {
        self.tally.clear();
        self.tally.resize(if counting { 64 * self.inside.len() } else { 0 }, 0);
        if std::mem::replace(&mut self.count, count) != count {
            self.inside.fill(0);
            for board in 0..count {
                let mut bit = board * self.pitch;
                let end = board * self.pitch + self.shape.columns();
                while bit < end {
                    let len = (end - bit).min(64 - bit % 64);
                    self.inside[bit / 64] |= u64::MAX >> (64 - len) << (bit % 64);
                    bit += len;
                }
            }
        }
    }

    /// Enters the coloured tiles of the first `height` lines in the tally. They are fewer than 256.
    #[inline(always)]
    fn count_tiles(&mut self, height: usize, enter: impl Fn(u32, u32) -> u32) {
        let garbage = self.garbage;
        let line = self.line();
        for (word, tally) in self.tally.as_chunks_mut::<64>().0.iter_mut().enumerate() {
            let mut counts = [0u8; 64];
            for bytes in self.lines.chunks_exact(line).take(height) {
                for (count, &cell) in counts.iter_mut().zip(&bytes.as_chunks::<64>().0[word]) {
                    *count += u8::from((cell != 0) & (cell != garbage));
                }
            }
            for (tally, &count) in tally.iter_mut().zip(&counts) {
                *tally = enter(*tally, count.into());
            }
        }
    }
}

/// Writes bit `b` of each byte that is `inside` a board into plane `b`, from word `at` on.
#[inline(always)]
fn split<S: Simd>(simd: S, line: &[u8], inside: &[u64], planes: &mut [&mut [u64]], at: usize) {
    for (i, (bytes, inside)) in line.as_chunks().0.iter().zip(inside).enumerate() {
        let bytes = u8x64::load_array_ref(simd, bytes);
        for (bit, plane) in planes.iter_mut().enumerate() {
            plane[at + i] = (bytes & (1 << bit)).simd_eq(1 << bit).to_bitmask() & inside;
        }
    }
}

/// The inverse of [`split`].
#[inline(always)]
fn join<S: Simd>(simd: S, line: &mut [u8], planes: &[&mut [u64]], at: usize) {
    for (i, out) in line.as_chunks_mut().0.iter_mut().enumerate() {
        let mut bytes = u8x64::splat(simd, 0);
        for (bit, plane) in planes.iter().enumerate() {
            let set = mask8x64::from_bitmask(simd, plane[at + i]);
            bytes |= set.select(u8x64::splat(simd, 1 << bit), u8x64::splat(simd, 0));
        }
        bytes.store_array(out);
    }
}

/// Fills a word of `line` for each board with its cells from `first` on. For narrow boards this is
/// quicker than [`copy_rows`], unless it is inlined and compiled to AVX-512's slow gathers.
#[inline(never)]
fn copy_to_words(line: &mut [u8], boards: &[u8], cells: usize, first: usize) {
    // The last row is read as the end of a word, so that no read leaves the board.
    let start = first.min(cells - 8);
    for (word, board) in line.as_chunks_mut().0.iter_mut().zip(boards.chunks_exact(cells)) {
        let bytes = board[start..].first_chunk().expect("a word fits");
        *word = (u64::from_le_bytes(*bytes) >> (8 * (first - start))).to_le_bytes();
    }
}

const FIELD: (usize, usize) = (Shape::PUYO.rows(), Shape::PUYO.columns());

/// [`copy_to_words`] for all rows of standard Puyo fields. Each row is then one load and one store.
#[inline(never)]
fn fields_to_words(lines: &mut [u8], line: usize, fields: &[u8]) {
    let fields = fields.as_chunks::<{ Shape::PUYO.cells() }>().0;
    let mut lines = lines.chunks_exact_mut(line);
    let mut rows: [_; FIELD.0] =
        from_fn(|_| &mut lines.next().unwrap_or_default().as_chunks_mut::<8>().0[..fields.len()]);
    for (i, field) in fields.iter().enumerate() {
        for (row, words) in rows.iter_mut().enumerate() {
            let start = (row * FIELD.1).min(field.len() - 8);
            let bytes = field[start..].first_chunk().expect("a word fits");
            words[i] = (u64::from_le_bytes(*bytes) >> (8 * (row * FIELD.1 - start))).to_le_bytes();
        }
    }
}

/// The way back, for the fields numbered in `which`. Each row writes over the excess of the last.
#[inline(never)]
fn words_to_fields(fields: &mut [u8], which: &[usize], lines: &[u8], line: usize) {
    let fields = fields.as_chunks_mut::<{ Shape::PUYO.cells() }>().0;
    let rows: [_; FIELD.0] = from_fn(|row| &lines[row * line..].as_chunks::<8>().0[..fields.len()]);
    for &i in which {
        for (row, words) in rows.iter().enumerate() {
            let room = &mut fields[i][row * FIELD.1..];
            let len = room.len().min(8);
            room[..len].copy_from_slice(&words[i][..len]);
        }
    }
}

/// `height` rows of `len` bytes, and the distance between them on each side of a copy.
#[derive(Clone, Copy)]
struct Rows {
    height: usize,
    len: usize,
    to_step: usize,
    from_step: usize,
}

/// Copies the rows that begin at each pair of `starts` in `to` and `from`. It may write junk after
/// a row, but not `room` bytes or more past the start.
///
/// Rows are mostly a few bytes long, where a call to `memcpy` costs more than the copy. One move of
/// a fixed size that is too large is quicker, and a later row or board writes over the excess.
#[inline(always)]
fn copy_rows(
    to: &mut [u8],
    from: &[u8],
    rows: Rows,
    starts: impl Iterator<Item = (usize, usize)>,
    room: usize,
) {
    #[inline(always)]
    fn by<const N: usize>(
        to: &mut [u8],
        from: &[u8],
        Rows { height, len, to_step, from_step }: Rows,
        starts: impl Iterator<Item = (usize, usize)>,
        room: usize,
    ) {
        let (to_step, from_step) = (to_step as u32 as usize, from_step as u32 as usize);
        for (t, f) in starts {
            let to = &mut to[t..];
            let from = &from[f..];
            let (last_to, last_from) =
                (to.len().min(room).checked_sub(N), from.len().checked_sub(N));
            let mut t = 0;
            let mut f = 0;
            let end = height * from_step;
            if let (Some(last_to), Some(last_from), true) = (last_to, last_from, len <= N) {
                let last_from = last_from.min(end - 1);
                while t <= last_to && f <= last_from {
                    to[t..t + N].copy_from_slice(&from[f..f + N]);
                    (t, f) = (t + to_step, f + from_step);
                }
            }
            while f < end {
                to[t..t + len].copy_from_slice(&from[f..f + len]);
                (t, f) = (t + to_step, f + from_step);
            }
        }
    }

    match rows.len {
        ..=8 => by::<8>(to, from, rows, starts, room),
        9..=16 => by::<16>(to, from, rows, starts, room),
        17..=32 => by::<32>(to, from, rows, starts, room),
        _ => by::<SPILL>(to, from, rows, starts, room),
    }
}
