//! Boards of colours that are hard to settle.

use arbitrary::Arbitrary;
use reference::Grid;
use tilefall::Rng;

use super::recipes::{below, grid};

#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Pattern {
    Full,
    /// Tiles float, with this many in 256 cells empty.
    Holed(u8),
    /// Columns of random heights.
    Heaps,
    /// Cells tend to copy a neighbour, which makes groups of every size and shape.
    Blobs,
    /// One group that winds across the board or up and down it.
    Serpent {
        upright: bool,
    },
    /// Thin rings, some with tails, on a ground that has no groups.
    Rings,
    /// One long ring with a tail at its left end and a twig at its right, on such a ground.
    Lasso,
    /// Thin groups that wander for this many steps, on a ground that has no groups.
    Worms(u8),
    /// Each column reads the same both ways, so it vanishes from the middle, a round a pair.
    Palindromes,
}

impl Pattern {
    pub fn draw(self, rows: usize, columns: usize, colours: usize, rng: &mut Rng) -> Grid {
        let mut board = grid(rows, columns, |_, _| 1 + below(rng, colours) as u8);
        let ground = |r: usize, c: usize| 2 + ((r + c) % 2) as u8;
        match self {
            Self::Full => {}
            Self::Holed(share) => {
                let empty = board.iter_mut().flatten().filter(|_| rng.below(256) < share.into());
                empty.for_each(|cell| *cell = 0);
            }
            Self::Heaps => (0..columns).for_each(|c| {
                board[..below(rng, rows + 1)].iter_mut().for_each(|row| row[c] = 0);
            }),
            Self::Blobs => {
                for (r, c) in (1..rows).flat_map(|r| (1..columns).map(move |c| (r, c))) {
                    board[r][c] = [board[r - 1][c], board[r][c - 1], board[r][c]][below(rng, 3)];
                }
            }
            Self::Serpent { upright } => {
                board = grid(rows, columns, |r, c| {
                    let (line, at, len) = if upright { (c, r, rows) } else { (r, c, columns) };
                    let bend = if line % 4 == 1 { len - 1 } else { 0 };
                    if line % 2 == 0 || at == bend { 1 } else { ground(r, c) }
                });
            }
            Self::Rings => {
                board = grid(rows, columns, ground);
                for _ in 0..=rows * columns / 64 {
                    let (top, left) = (below(rng, rows), below(rng, columns));
                    let (bottom, right) = (top + 2 + below(rng, 3), left + 2 + below(rng, 3));
                    let tail = below(rng, 2) * below(rng, 10);
                    let sides = (top..=bottom).flat_map(|r| [(r, left), (r, right)]);
                    let ends = (left..=right).map(|c| (top, c));
                    let base = (left..=right + tail).map(|c| (bottom, c));
                    for (r, c) in
                        sides.chain(ends).chain(base).filter(|&(r, c)| r < rows && c < columns)
                    {
                        board[r][c] = 1;
                    }
                }
            }
            Self::Lasso => {
                let (left, right) = (below(rng, 16), columns.saturating_sub(3 + below(rng, 24)));
                board = grid(rows, columns, |r, c| {
                    let drawn = match r {
                        0 => (left..=right + 2).contains(&c),
                        1 => c == left || c == right,
                        _ => r == 2 && c <= right,
                    };
                    if drawn { 1 } else { ground(r, c) }
                });
            }
            Self::Worms(steps) => {
                board = grid(rows, columns, ground);
                for _ in 0..=rows * columns / 48 {
                    let (mut r, mut c) = (below(rng, rows), below(rng, columns));
                    let mut heading = below(rng, 4);
                    for _ in 0..4 + steps % 24 {
                        board[r][c] = 1;
                        heading += [0, 0, 0, 1, 3][below(rng, 5)];
                        let (dr, dc) = [(0, 1), (1, 0), (0, -1), (-1, 0)][heading % 4];
                        r = r.saturating_add_signed(dr).min(rows - 1);
                        c = c.saturating_add_signed(dc).min(columns - 1);
                    }
                }
            }
            Self::Palindromes => {
                board = grid(rows, columns, |r, c| 1 + (r.min(rows - 1 - r) % 2 + c % 2 * 2) as u8);
            }
        }
        board
    }
}
