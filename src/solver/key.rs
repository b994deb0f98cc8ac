//! A small board as one number, and one number for all its turns and reflections.
//!
//! A key has four bits for each cell's exponent, the first cell lowest, and so holds 16 cells.

use itertools::Itertools;

use crate::backend::{Backend, dispatch};
use crate::boards::Shape;
use crate::slide::sources;

pub(super) type Key = u64;

/// What a locked cell holds. It is the largest exponent that a key has room for.
pub(super) const LOCKED: u8 = 15;

/// The lowest bit of every cell.
const ONES: Key = Key::MAX / 15;

/// Keys are made canonical in runs of this many, which stay in vector registers.
const RUN: usize = 32;

/// The key of a board, unless a tile is too large for one.
pub(super) fn pack(board: &[u8]) -> Option<Key> {
    board.iter().rev().try_fold(0, |key, &cell| (cell < 16).then(|| key << 4 | Key::from(cell)))
}

#[inline(always)]
pub(super) fn cell(key: Key, index: usize) -> u8 {
    (key >> (4 * index)) as u8 & 15
}

/// The key of a board that has only this tile.
#[inline(always)]
pub(super) fn lone_tile(index: usize, exponent: u8) -> Key {
    Key::from(exponent) << (4 * index)
}

/// The lowest bit of each empty cell, among the first `cells`.
#[inline(always)]
pub(super) fn empty_cells(key: Key, cells: usize) -> Key {
    let filled = key | key >> 1 | key >> 2 | key >> 3;
    !filled & ONES >> (4 * (16 - cells))
}

/// The sum of the tiles' values.
pub(super) fn tile_sum(key: Key) -> u32 {
    (0..16).map(|index| 1 << cell(key, index) & !1).sum()
}

/// The cells that one turn or reflection moves by the same distance.
#[derive(Clone, Copy)]
struct Shift {
    mask: Key,
    rotation: u32,
}

/// The turns and reflections of one shape, each as a permutation of a key's bits.
pub(super) struct Symmetry(Vec<Vec<Shift>>);

impl Symmetry {
    pub const NONE: Self = Self(Vec::new());

    pub fn of(shape: Shape) -> Self {
        let permutation = |sources: &[u16]| {
            let mut masks = [0; 16];
            for (to, &from) in sources.iter().enumerate() {
                let from = usize::from(from);
                masks[(16 + to - from) % 16] |= lone_tile(from, 15);
            }
            let shifts = masks.into_iter().zip((0..).step_by(4));
            shifts.filter(|&(mask, _)| mask != 0).map(|(mask, rotation)| Shift { mask, rotation })
        };
        // The first image is the board itself.
        let images = sources(shape);
        let others = images.chunks(shape.cells()).skip(1);
        Self(others.map(|image| permutation(image).collect_vec()).collect())
    }

    /// Replaces each key with the least among its images.
    pub fn canonicalize(&self, backend: Backend, keys: &mut Vec<Key>) {
        let len = keys.len();
        keys.resize(len.next_multiple_of(RUN), 0);
        dispatch!(backend, _simd => {
            for run in keys.as_chunks_mut().0 {
                *run = self.least_images(*run);
            }
        });
        keys.truncate(len);
    }

    #[inline(always)]
    fn least_images(&self, keys: [Key; RUN]) -> [Key; RUN] {
        let mut least = keys;
        for permutation in &self.0 {
            let mut images = [0; RUN];
            for shift in permutation {
                for lane in 0..RUN {
                    images[lane] |= (keys[lane] & shift.mask).rotate_left(shift.rotation);
                }
            }
            for lane in 0..RUN {
                least[lane] = least[lane].min(images[lane]);
            }
        }
        least
    }
}
