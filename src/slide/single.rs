//! One board at a time, for batches too small, or boards too long, to gain from lanes.

use std::hint::select_unpredictable;

use itertools::izip;

use super::results::MovedOut;
use super::rules::{Direction, MAX_EXPONENT, Merges};
use super::spawn::Odds;
use crate::backend::{Backend, Token};
use crate::boards::Shape;
use crate::error::{Result, all_at_most};
use crate::random::{Rng, scale};

/// Whether boards are quicker one by one. In lanes, a cell costs more the longer its line is, and
/// lanes cost the same when they are empty. Without vectors they gain nothing.
pub(crate) fn one_by_one(backend: Backend, shape: Shape, count: usize) -> bool {
    let enough = 2 + shape.rows().max(shape.columns()) / 3;
    count < enough || backend.width() < enough || matches!(backend.0, Token::Portable(_))
}

/// What one move did.
#[derive(Default)]
pub(crate) struct Slid {
    pub reward: i64,
    pub moved: bool,
    /// The exponent of the largest tile made, or 0.
    pub largest: u8,
}

/// Makes `moves` moves on each board, taking the directions in turn and over again.
pub(super) fn slide_each(
    boards: &[u8],
    shape: Shape,
    merges: Merges,
    directions: &[u8],
    moves: usize,
    out: MovedOut,
) -> Result<()> {
    all_at_most("boards", boards, MAX_EXPONENT)?;
    for (before, &direction, after, reward, moved) in izip!(
        boards.chunks_exact(shape.cells()).flat_map(|board| std::iter::repeat_n(board, moves)),
        directions.iter().cycle(),
        out.boards.chunks_exact_mut(shape.cells()),
        out.rewards,
        out.moved,
    ) {
        let slid = slide(before, after, shape, merges, Direction::ALL[usize::from(direction)]);
        *reward = slid.reward;
        *moved = slid.moved;
    }
    Ok(())
}

/// Writes one board's move into `after`.
pub(crate) fn slide(
    before: &[u8],
    after: &mut [u8],
    shape: Shape,
    merges: Merges,
    to: Direction,
) -> Slid {
    match shape {
        Shape::FOUR_BY_FOUR => {
            slide_as(&before[..16], &mut after[..16], Shape::FOUR_BY_FOUR, merges, to)
        }
        _ => slide_as(before, after, shape, merges, to),
    }
}

#[inline(always)]
fn slide_as(
    before: &[u8],
    after: &mut [u8],
    shape: Shape,
    merges: Merges,
    direction: Direction,
) -> Slid {
    let (rows, columns) = (shape.rows(), shape.columns());
    let (lines, len, across, wall, along) = match direction {
        Direction::Up => (columns, rows, 1, 0, columns as isize),
        Direction::Right => (rows, columns, columns, columns - 1, -1),
        Direction::Down => (columns, rows, 1, (rows - 1) * columns, -(columns as isize)),
        Direction::Left => (rows, columns, columns, 0, 1),
    };
    let mut reward = 0i64;
    let mut values = 0;
    let chained = merges == Merges::Chained;
    after.fill(0);
    for line in 0..lines {
        let at = |i: usize| (wall + line * across).wrapping_add_signed(i as isize * along);
        // The tile in `held` may still merge. This is branchless, since tiles are unpredictable.
        let (mut free, mut held) = (0, 0);
        for i in 0..len {
            let tile = before[at(i)];
            let joins = (tile == held) & (tile != 0);
            let made = tile.wrapping_add(joins.into());
            after[at(free - usize::from(joins))] = made;
            let value = i64::from(joins).wrapping_shl(made.into());
            reward = reward.wrapping_add(value);
            values |= value;
            free += usize::from((tile != 0) & !joins);
            held = select_unpredictable(tile == 0, held, made * u8::from(chained | !joins));
        }
    }
    Slid { reward, moved: before != after, largest: values.checked_ilog2().unwrap_or(0) as u8 }
}

/// Writes one board's whole turn into `after`, as [`Engine::step`](crate::Engine::step) does.
#[cfg(feature = "python")]
pub(crate) fn step(
    before: &[u8],
    after: &mut [u8],
    shape: Shape,
    to: Direction,
    rng: &mut Rng,
    odds: Odds,
) -> Slid {
    let slid = slide(before, after, shape, Merges::Once, to);
    if slid.moved {
        spawn(after, rng, odds);
    }
    slid
}

/// Adds the tile that [`TileLanes::spawn`](super::TileLanes::spawn) would.
pub(crate) fn spawn(board: &mut [u8], rng: &mut Rng, odds: Odds) {
    // So few cells are counted in bytes, and so in vectors.
    const RUN: usize = 128;
    let empties = |run: &[u8]| u32::from(run.iter().map(|&cell| u8::from(cell == 0)).sum::<u8>());
    let all = board.chunks(RUN).map(empties).sum();
    let bits = rng.draw_if(all != 0);
    let mut skip = scale(bits, all);
    for run in board.chunks_mut(RUN) {
        if let Some(rest) = skip.checked_sub(empties(run)) {
            skip = rest;
        } else if let Some(cell) = run.iter_mut().filter(|cell| **cell == 0).nth(skip as usize) {
            *cell = odds.tile(bits);
            return;
        }
    }
}

/// For each direction, whether it would change the board.
pub(crate) fn legal(board: &[u8], shape: Shape) -> [bool; 4] {
    /// Sets bit 0 if a tile of `near` can enter its cell in `far`, and bit 1 for the other way.
    fn between(near: &[u8], far: &[u8]) -> u8 {
        let enters = |tile: u8, next: u8| u8::from((tile != 0) & ((next == 0) | (next == tile)));
        izip!(near, far).fold(0, |ways, (&a, &b)| ways | enters(a, b) | enters(b, a) << 1)
    }

    let upright = between(board, &board[shape.columns()..]);
    let rows = board.chunks_exact(shape.columns());
    let sideways = rows.fold(0, |ways, row| ways | between(row, &row[1..]));
    [upright & 2, sideways & 1, upright & 1, sideways & 2].map(|bit| bit != 0)
}
