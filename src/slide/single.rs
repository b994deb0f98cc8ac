//! One board at a time, for batches too small, or boards too long, to gain from lanes.

use std::hint::select_unpredictable;

use itertools::{Itertools, izip};

use super::moved::{Direction, Merges, MovedOut};
use super::size::MAX_EXPONENT;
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
    (shape, merges): (Shape, Merges),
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
        after.copy_from_slice(before);
        let slid = slide(after, shape, merges, Direction::ALL[usize::from(direction)]);
        (*reward, *moved) = (slid.reward, slid.moved);
    }
    Ok(())
}

pub(crate) fn slide(board: &mut [u8], shape: Shape, merges: Merges, direction: Direction) -> Slid {
    match shape {
        Shape::FOUR_BY_FOUR => slide_as(&mut board[..16], Shape::FOUR_BY_FOUR, merges, direction),
        _ => slide_as(board, shape, merges, direction),
    }
}

#[inline(always)]
fn slide_as(board: &mut [u8], shape: Shape, merges: Merges, direction: Direction) -> Slid {
    let (rows, columns) = (shape.rows(), shape.columns());
    let (lines, len, across, wall, along) = match direction {
        Direction::Up => (columns, rows, 1, 0, columns as isize),
        Direction::Right => (rows, columns, columns, columns - 1, -1),
        Direction::Down => (columns, rows, 1, (rows - 1) * columns, -(columns as isize)),
        Direction::Left => (rows, columns, columns, 0, 1),
    };
    let (mut slid, chained) = (Slid::default(), merges == Merges::Chained);
    for line in 0..lines {
        let at = |i: usize| (wall + line * across).wrapping_add_signed(i as isize * along);
        // The tile in `held` may still merge. Selects stand in for branches, which would be guesses.
        let (mut free, mut held) = (0, 0);
        for i in 0..len {
            let tile = std::mem::take(&mut board[at(i)]);
            let joins = (tile == held) & (tile != 0);
            let (made, to) = (tile.wrapping_add(joins.into()), free - usize::from(joins));
            board[at(to)] = made;
            slid.reward = slid.reward.wrapping_add(i64::from(joins).wrapping_shl(made.into()));
            slid.moved |= (tile != 0) & (to != i);
            slid.largest = slid.largest.max(made * u8::from(joins));
            free = to + usize::from(tile != 0);
            held = select_unpredictable(tile == 0, held, made * u8::from(chained | !joins));
        }
    }
    slid
}

/// Adds the tile that [`Lanes::spawn`](super::Lanes::spawn) would.
pub(crate) fn spawn(board: &mut [u8], rng: &mut Rng, odds: Odds) {
    let empties = board.iter().map(|&cell| u32::from(cell == 0)).sum();
    let bits = rng.draw_if(empties != 0);
    let place = board.iter().positions(|&cell| cell == 0).nth(scale(bits, empties) as usize);
    place.into_iter().for_each(|place| board[place] = odds.tile(bits));
}

/// For each direction, whether it would change the board.
pub(crate) fn legal(board: &[u8], shape: Shape) -> [bool; 4] {
    /// Whether any of `near` can enter its cell in `far`, and the other way. The fold vectorises.
    fn between(near: &[u8], far: &[u8], found: [bool; 2]) -> [bool; 2] {
        let enters = |tile: u8, next: u8| (tile != 0) & ((next == 0) | (next == tile));
        izip!(near, far)
            .fold(found, |[on, back], (&a, &b)| [on | enters(a, b), back | enters(b, a)])
    }

    let [down, up] = between(board, &board[shape.columns()..], [false; 2]);
    let rows = board.chunks_exact(shape.columns());
    let [right, left] = rows.fold([false; 2], |found, row| between(row, &row[1..], found));
    [up, right, down, left]
}
