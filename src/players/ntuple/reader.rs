//! From a board to the places of its weights.
//!
//! A *read* is one tuple on one image of the board. Two shuffles of the board give the cells of
//! sixteen reads, as hexadecimal digits. A read's place in its tuple's table has the low halves of
//! those digits below all the high halves, so that boards which differ only in their small tiles
//! share pages and cache lines.
//!
//! ```text
//!   cells    3  1  0  6     in bits  0011 0001 0000 0110
//!   place    01 00 00 00  10 00 01 11        The first cell is the lowest in each half.
//! ```
//!
//! A tuple that is its own mirror image covers the same cells twice, in two orders, and the two
//! weights would always be equal. So only the one with the lower place is read.

use fearless_simd::{prelude::*, u8x16, u8x64, u32x16};
use itertools::{Itertools, iproduct, izip};

use crate::boards::Shape;
use crate::slide::sources;

/// The reads that a vector has room for, and the cells that a shuffle can pick from.
const GROUP: usize = 16;
const BLOCK: usize = 16;

/// What one block of cells adds to one group of reads: low digits, then high ones.
struct Shuffle {
    first_cell: usize,
    picks: [[u8; 4 * GROUP]; 2],
    masks: [[u8; 4 * GROUP]; 2],
}

struct Group {
    shuffles: Vec<Shuffle>,
    /// For each read, where its table starts, and the bits that the low halves of its digits take.
    tables: [u32; GROUP],
    low_bits: [u32; GROUP],
}

pub(super) struct Reader {
    groups: Vec<Group>,
    cells: usize,
    /// For each mirror, which follow the reads, the read that it mirrors.
    mirrored: Vec<usize>,
    /// The number of reads: a multiple of four.
    pub reads: usize,
}

impl Reader {
    /// The tuples' cells are on the board, and their tables fit in 32 bits.
    pub fn new(shape: Shape, tuples: &[Vec<usize>]) -> Self {
        let (sources, mut table) = (sources(shape), 0u32);
        let (mut reads, mut mirrors, mut mirrored) = (Vec::new(), Vec::new(), Vec::new());
        for tuple in tuples {
            let cells =
                |image: &[u16]| tuple.iter().map(|&cell| usize::from(image[cell])).collect_vec();
            let set = |cells: &Vec<usize>| cells.iter().copied().sorted().collect_vec();
            let mut images = sources.chunks(shape.cells()).map(cells).collect_vec();
            let in_pairs =
                images.len() == 8 && images.iter().unique_by(|cells| set(cells)).count() == 4;
            images.sort_by_key(set);
            for (i, cells) in images.into_iter().enumerate() {
                if in_pairs && i % 2 == 1 {
                    mirrored.push(reads.len() - 1);
                    mirrors.push((table, cells));
                } else {
                    reads.push((table, cells));
                }
            }
            table = table.wrapping_add(16u32.wrapping_pow(tuple.len() as u32));
        }
        let groups = [&reads[..], &mirrors].concat().chunks(GROUP).map(Group::new).collect();
        Self { groups, cells: shape.cells(), mirrored, reads: reads.len() }
    }

    /// The room that the places of one board take.
    pub fn room(&self) -> usize {
        self.groups.len() * GROUP
    }

    /// Writes the places of each board in its [`room`](Self::room).
    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, boards: &[u8], places: &mut [u32]) {
        let places =
            &mut places.as_chunks_mut::<GROUP>().0[..boards.len() / self.cells * self.groups.len()];
        for (number, Group { shuffles, tables, low_bits }) in self.groups.iter().enumerate() {
            let [tables, low_bits] =
                [u32x16::load_array_ref(simd, tables), u32x16::load_array_ref(simd, low_bits)];
            for (i, Shuffle { first_cell, picks, masks }) in shuffles.iter().enumerate() {
                let [low, high] = [
                    u8x64::load_array_ref(simd, &picks[0]),
                    u8x64::load_array_ref(simd, &picks[1]),
                ];
                let masks = [
                    u8x64::load_array_ref(simd, &masks[0]),
                    u8x64::load_array_ref(simd, &masks[1]),
                ];
                for (first, places) in izip!(
                    (*first_cell..).step_by(self.cells),
                    places.chunks_exact_mut(self.groups.len())
                ) {
                    // Larger tiles count as 32768.
                    let cells = u8x16::load_array(simd, block(&boards[first..])).min(15);
                    let cells = u8x64::block_splat(cells | cells << 4);
                    let bytes = cells.swizzle_dyn_within_blocks(low) & masks[0]
                        | cells.swizzle_dyn_within_blocks(high) & masks[1];
                    let digits: [u32; GROUP] = bytemuck::cast(bytes.to_array());
                    let digits = u32x16::load_array(simd, digits.map(u32::from_le));
                    let so_far =
                        if i == 0 { tables } else { u32x16::load_array_ref(simd, &places[number]) };
                    (so_far + (low_halves(digits >> 2) << low_bits | low_halves(digits)))
                        .store_array(&mut places[number]);
                }
            }
        }
        for places in places.as_flattened_mut().chunks_exact_mut(self.room()) {
            let (reads, mirrors) = places.split_at_mut(self.reads);
            for (&read, &mirror) in izip!(&self.mirrored, &*mirrors) {
                reads[read] = reads[read].min(mirror);
            }
        }
    }
}

impl Group {
    fn new(reads: &[(u32, Vec<usize>)]) -> Self {
        let blocks = reads.iter().flat_map(|read| &read.1).map(|cell| cell / BLOCK).unique();
        let shuffles = blocks.map(|block| {
            let (mut picks, mut masks) = ([[0; 4 * GROUP]; 2], [[0; 4 * GROUP]; 2]);
            for ((read, (_, cells)), digit) in iproduct!(reads.iter().enumerate(), 0..8) {
                if let Some(cell) = cells.get(digit).filter(|&cell| cell / BLOCK == block) {
                    picks[digit % 2][4 * read + digit / 2] = (cell % BLOCK) as u8;
                    masks[digit % 2][4 * read + digit / 2] = [0x0f, 0xf0][digit % 2];
                }
            }
            Shuffle { first_cell: block * BLOCK, picks, masks }
        });
        let tables = std::array::from_fn(|read| reads.get(read).map_or(0, |read| read.0));
        let low_bits =
            std::array::from_fn(|read| reads.get(read).map_or(0, |read| 2 * read.1.len() as u32));
        Self { shuffles: shuffles.collect(), tables, low_bits }
    }
}

/// The low two bits of each hexadecimal digit, side by side.
#[inline(always)]
fn low_halves<S: Simd>(digits: u32x16<S>) -> u32x16<S> {
    let mut bits = digits & 0x3333_3333;
    for (shift, mask) in [(2, 0x0f0f_0f0f), (4, 0x00ff_00ff), (8, 0xffff)] {
        bits = (bits | bits >> shift) & mask;
    }
    bits
}

/// The first cells, with zeros if there are too few.
#[inline(always)]
fn block(cells: &[u8]) -> [u8; BLOCK] {
    cells.first_chunk().copied().unwrap_or_else(|| {
        let mut block = [0; BLOCK];
        block[..cells.len()].copy_from_slice(cells);
        block
    })
}
