//! The built-in heuristic: how healthy a board looks, with no look ahead.
//!
//! Each flaw has a cost, most in proportion to the weight of the tiles involved. No corner is
//! special, and nothing depends on the size of the board. The constants come from an evolution
//! strategy on 4x4 boards: first whole games at depth 2, then survival from late positions at
//! depth 3.
//!
//! Every lane takes the same rounded steps in the same order, so all backends give the same bits.

use fearless_simd::prelude::*;

use crate::lanes::{Lanes, MAX_WIDTH, Size};

/// A tile of exponent `e` weighs `e^4 + HEFT * e^2`.
const HEFT: f32 = 40.0;
/// For each tile, by its `e^2` and by its weight. These make merges pay.
const TILE: (f32, f32) = (30.0, 0.87);
/// By the weight of each tile away from the walls.
const INLAND: f32 = 0.21;
/// By the weight that a line gains and loses again on its way from one end to the other.
const ZIGZAG: f32 = 0.45;
/// By the slopes of parallel lines, as far as they cancel out.
const DISCORD: f32 = 0.19;
/// By the difference in exponent between neighbouring tiles.
const STEP: f32 = 34.0;
/// A refund, by the weight of two equal neighbours.
const PAIR: f32 = 0.72;
/// The cost that halves a board's health. The higher, the more a risk of losing counts.
const HALF_HEALTH: f32 = 160_000.0;

type Floats<S> = <S as Simd>::f32s;

#[derive(Clone, Copy)]
struct Tile<S: Simd> {
    exponent: Floats<S>,
    weight: Floats<S>,
}

pub(super) struct Heuristic<S: Simd, Z: Size> {
    zero: Floats<S>,
    tiles: Z::Cells<Tile<S>>,
}

impl<S: Simd, Z: Size> Heuristic<S, Z> {
    #[inline(always)]
    pub fn new(lanes: &Lanes<S, Z>) -> Self {
        let zero = Floats::<S>::splat(lanes.simd, 0.0);
        Self { zero, tiles: lanes.size.cells(Tile { exponent: zero, weight: zero }) }
    }

    /// The health of the board in each lane: above 0, and at most 1.
    #[inline(always)]
    pub fn health(&mut self, lanes: &Lanes<S, Z>) -> [f32; MAX_WIDTH] {
        let mut health = [0.0; MAX_WIDTH];
        let half = self.zero + HALF_HEALTH;
        for (part, health) in health[..lanes.width()].chunks_exact_mut(Floats::<S>::LEN).enumerate()
        {
            (half / (half + self.cost(lanes, part).max(self.zero))).store_slice(health);
        }
        health
    }

    /// The cost of the boards in one part of the lanes: as many as a vector has floats.
    #[inline(always)]
    fn cost(&mut self, lanes: &Lanes<S, Z>, part: usize) -> Floats<S> {
        let (rows, columns) = (lanes.size.shape().rows(), lanes.size.shape().columns());
        let tiles = self.tiles.as_mut();
        let mut cost = self.zero;
        for (tile, cell) in tiles.iter_mut().zip(lanes.board()) {
            let bytes = &cell.as_slice()[part * Floats::<S>::LEN..][..Floats::<S>::LEN];
            let exponent = Floats::<S>::from_fn(lanes.simd, |lane| bytes[lane].into());
            let square = exponent * exponent;
            *tile = Tile { exponent, weight: square * (square + HEFT) };
            cost += square * TILE.0 + tile.weight * TILE.1;
        }
        for row in 1..rows - 1 {
            for column in 1..columns - 1 {
                cost += tiles[row * columns + column].weight * INLAND;
            }
        }
        cost + self.lines(rows, columns, columns, 1) + self.lines(columns, rows, 1, columns)
    }

    /// The cost of `count` parallel lines. Tile `j` of line `i` is at `i * across + j * along`.
    #[inline(always)]
    fn lines(&self, count: usize, len: usize, across: usize, along: usize) -> Floats<S> {
        let tiles = self.tiles.as_ref();
        let zero = self.zero;
        let [mut climbs, mut slopes, mut tilt, mut steps, mut pairs] = [zero; 5];
        for i in 0..count {
            let line = &tiles[i * across..][..=(len - 1) * along];
            for j in 1..len {
                let a = line[(j - 1) * along];
                let b = line[j * along];
                let step = (a.exponent - b.exponent).abs();
                climbs += (a.weight - b.weight).abs();
                steps += a.exponent.min(b.exponent).simd_eq(zero).select(zero, step);
                pairs += step.simd_eq(zero).select(a.weight, zero);
            }
            let slope = line[0].weight - line[(len - 1) * along].weight;
            slopes += slope.abs();
            tilt += slope;
        }
        (climbs - slopes) * ZIGZAG + (slopes - tilt.abs()) * DISCORD + steps * STEP - pairs * PAIR
    }
}
