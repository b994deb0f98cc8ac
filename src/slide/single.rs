//! One board at a time, for batches too small, or boards too long, to gain from lanes.

use itertools::izip;

use super::moved::{Direction, Merges, MovedOut};
use super::size::MAX_EXPONENT;
use crate::boards::Shape;
use crate::error::{Result, all_at_most};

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
        *reward = slide_one(before, shape, merges, Direction::ALL[usize::from(direction)], after);
        *moved = before != after;
    }
    Ok(())
}

/// Writes one board's move into `after`, and returns its reward.
fn slide_one(
    before: &[u8],
    shape: Shape,
    merges: Merges,
    direction: Direction,
    after: &mut [u8],
) -> i64 {
    let (rows, columns) = (shape.rows(), shape.columns());
    let (lines, len, across, wall, along) = match direction {
        Direction::Up => (columns, rows, 1, 0, columns as isize),
        Direction::Right => (rows, columns, columns, columns - 1, -1),
        Direction::Down => (columns, rows, 1, (rows - 1) * columns, -(columns as isize)),
        Direction::Left => (rows, columns, columns, 0, 1),
    };
    let (mut reward, chained) = (0, merges == Merges::Chained);
    after.fill(0);
    for line in 0..lines {
        let at = |i: usize| (wall + line * across).wrapping_add_signed(i as isize * along);
        // The tile in `held` may still merge. Selects stand in for branches, which would be guesses.
        let (mut free, mut held) = (0, 0);
        for i in 0..len {
            let tile = before[at(i)];
            let joins = (tile == held) & (tile != 0);
            let made = tile + u8::from(joins);
            after[at(free - usize::from(joins))] = made;
            reward += i64::from(joins) << made;
            free += usize::from((tile != 0) & !joins);
            held =
                std::hint::select_unpredictable(tile == 0, held, made * u8::from(chained | !joins));
        }
    }
    reward
}
