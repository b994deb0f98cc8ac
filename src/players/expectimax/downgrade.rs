//! Tile downgrading: late boards, shown to a network as earlier ones that it has seen far more of.

/// A board with a tile of 8192 or more is late.
const LATE: u8 = 13;
/// Closing a gap below 1024 would promise merges that are still far off.
const LEAST_GAP: u8 = 10;

/// Halves the tiles above the largest missing one, for as long as the board is late.
///
/// Equal tiles stay equal and others unequal, so the same moves are legal.
pub(super) fn downgrade(board: &mut [u8]) {
    let mut largest = board.iter().copied().max().unwrap_or(0);
    for gap in (LEAST_GAP..largest).rev() {
        if largest >= LATE && !board.contains(&gap) {
            board.iter_mut().filter(|tile| **tile > gap).for_each(|tile| *tile -= 1);
            largest -= 1;
        }
    }
}
