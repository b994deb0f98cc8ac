//! Bit planes, and how a cell reaches its neighbours in one.
//!
//! A plane has one bit for each cell of a strip. Boards stand side by side with an empty column
//! after each, so nothing joins across them. Rows are `stride` words long and go floor first:
//!
//! ```text
//!             bit 0 ->        board 0   board 1   board 2
//!   zeros     end..           . . . .   . . . .   . . . .
//!   row 1     start + stride  d e f .   j k l .   p q r .      north: a row on
//!   floor     start           a b c .   g h i .   m n o .      east:  a bit on
//!   zeros     ..start         . . . .   . . . .   . . . .
//! ```
//!
//! A pass walks the plane as one flat run of words, a vector at a time. A vector may hold part of
//! a row of one huge board, a row of many small ones, or many rows of a single small one.

use fearless_simd::prelude::*;

/// A vector of plane words.
pub(super) type Bits<S> = <S as Simd>::u64s;

/// The number of words in the widest vector of any backend.
pub(super) const MAX_LANES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    North,
    East,
    South,
    West,
}

/// Which cells are joined to the cell east of them, and to the cell north of them.
#[derive(Clone, Copy)]
pub(super) struct Links<'a> {
    pub east: &'a [u64],
    pub north: &'a [u64],
}

/// The words `start..end` of a plane, which are whole rows.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub stride: usize,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn len(self) -> usize {
        self.end - self.start
    }

    pub fn rows(self) -> usize {
        self.len() / self.stride
    }

    /// The lowest `rows` rows, or all if there are fewer.
    pub fn lowest(self, rows: usize) -> Self {
        Self { end: self.end.min(self.start + rows * self.stride), ..self }
    }

    #[inline(always)]
    pub fn on<S: Simd>(self, simd: S) -> Grid<S> {
        Grid { simd, span: self }
    }
}

/// A span and the instructions to walk it with.
#[derive(Clone, Copy)]
pub(super) struct Grid<S> {
    pub simd: S,
    pub span: Span,
}

impl<S: Simd> Grid<S> {
    pub const LANES: usize = Bits::<S>::LEN;

    /// Where each vector starts. The last may reach past the span.
    #[inline(always)]
    pub fn steps(self) -> impl DoubleEndedIterator<Item = usize> {
        // Planes are far shorter than 2^32 words. Saying so spares every load an overflow check.
        (0..self.span.len().div_ceil(Self::LANES))
            .map(move |step| (self.span.start + step * Self::LANES) as u32 as usize)
    }

    #[inline(always)]
    pub fn zero(self) -> Bits<S> {
        Bits::<S>::splat(self.simd, 0)
    }

    #[inline(always)]
    pub fn any(self, bits: Bits<S>) -> bool {
        bits.simd_eq(self.zero()).any_false()
    }

    #[inline(always)]
    pub fn get(self, plane: &[u64], i: usize) -> Bits<S> {
        Bits::<S>::from_slice(self.simd, &plane[i..i + Self::LANES])
    }

    #[inline(always)]
    pub fn set(self, plane: &mut [u64], i: usize, bits: Bits<S>) {
        bits.store_slice(&mut plane[i..i + Self::LANES]);
    }

    /// Zeroes all that a pass can see of `plane` above the span.
    #[inline(always)]
    pub fn seal(self, plane: &mut [u64]) {
        for step in 0..=self.span.stride.div_ceil(Self::LANES) {
            self.set(plane, self.span.end + step * Self::LANES, self.zero());
        }
    }

    /// For each cell, the bit of its neighbour on `side`.
    #[inline(always)]
    pub fn beside(self, side: Side, plane: &[u64], i: usize) -> Bits<S> {
        match side {
            Side::North => self.get(plane, i + self.span.stride),
            Side::South => self.get(plane, i - self.span.stride),
            Side::East => (self.get(plane, i) >> 1) | (self.get(plane, i + 1) << 63),
            Side::West => (self.get(plane, i) << 1) | (self.get(plane, i - 1) >> 63),
        }
    }

    /// For each cell, the bits of its neighbours, in the order of [`Side`].
    #[inline(always)]
    pub fn around(self, plane: &[u64], i: usize) -> [Bits<S>; 4] {
        [
            self.beside(Side::North, plane, i),
            self.beside(Side::East, plane, i),
            self.beside(Side::South, plane, i),
            self.beside(Side::West, plane, i),
        ]
    }

    /// For each cell, whether it is linked on each side, in the order of [`Side`].
    #[inline(always)]
    pub fn linked(self, links: Links, i: usize) -> [Bits<S>; 4] {
        [
            self.get(links.north, i),
            self.get(links.east, i),
            self.beside(Side::South, links.north, i),
            self.beside(Side::West, links.east, i),
        ]
    }

    /// The cells that are linked to a cell of `plane`.
    #[inline(always)]
    pub fn touching(self, links: Links, plane: &[u64], i: usize) -> Bits<S> {
        let (link, bit) = (self.linked(links, i), self.around(plane, i));
        (link[0] & bit[0]) | (link[1] & bit[1]) | (link[2] & bit[2]) | (link[3] & bit[3])
    }

    /// Writes `from` and the cells linked to it into `to`.
    #[inline(always)]
    pub fn grow(self, links: Links, from: &[u64], to: &mut [u64]) {
        for i in self.steps() {
            self.set(to, i, self.get(from, i) | self.touching(links, from, i));
        }
    }

    /// Like [`grow`](Self::grow), but further: east to the end of each run in a word, and if rows
    /// are whole vectors, straight on in the direction of the `steps`, which leave a side `behind`.
    /// Tells whether any cell was added.
    #[inline(always)]
    pub fn sweep(
        self,
        links: Links,
        steps: impl Iterator<Item = usize>,
        behind: Side,
        from: &[u64],
        to: &mut [u64],
    ) -> bool {
        let mut added = self.zero();
        let whole_vectors = self.span.stride.is_multiple_of(Self::LANES);
        for i in steps {
            let old = self.get(from, i);
            let linked = self.linked(links, i);
            let mut new = old | self.touching(links, from, i);
            if whole_vectors {
                new |= linked[behind as usize] & self.beside(behind, to, i);
            }
            // A carry runs along the links.
            let east = linked[Side::East as usize];
            new |= ((new & east) + east) ^ east;
            added |= new ^ old;
            self.set(to, i, new);
        }
        self.any(added)
    }

    /// Sets `row` to the union of all rows of a sealed plane. If rows and vectors do not line up,
    /// which only a single board allows, the union of all words goes in the first.
    #[inline(always)]
    pub fn flatten(self, plane: &[u64], row: &mut [u64]) {
        let Span { stride, start, end } = self.span;
        let whole_vectors = stride.is_multiple_of(Self::LANES);
        let period = if whole_vectors { stride } else { Self::LANES };
        row.fill(0);
        for offset in (0..period).step_by(Self::LANES) {
            let mut union = self.zero();
            for i in (start + offset..end).step_by(period) {
                union |= self.get(plane, i);
            }
            if whole_vectors {
                self.set(row, offset, union);
            } else {
                for (lane, word) in union.as_slice().iter().enumerate() {
                    row[if stride == 2 { lane % 2 } else { 0 }] |= word;
                }
            }
        }
    }
}

/// For each cell, whether at least two and at least three of four bits are set.
#[inline(always)]
pub(super) fn two_and_three<S: Simd>([a, b, c, d]: [Bits<S>; 4]) -> (Bits<S>, Bits<S>) {
    let (a_or_b, c_or_d, a_and_b, c_and_d) = (a | b, c | d, a & b, c & d);
    (a_and_b | c_and_d | (a_or_b & c_or_d), (a_and_b & c_or_d) | (c_and_d & a_or_b))
}

/// The 64 bits from bit `first` on. A spare word must follow the one that they start in.
#[inline(always)]
pub(super) fn bits_at(words: &[u64], first: usize) -> u64 {
    let pair = u128::from(words[first / 64]) | u128::from(words[first / 64 + 1]) << 64;
    (pair >> (first % 64)) as u64
}
