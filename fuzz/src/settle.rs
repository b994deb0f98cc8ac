//! Cases for settle, trace, fall and groups.

use arbitrary::Arbitrary;
use tilefall::reference::{self, Grid};
use tilefall::{Boards, Rng, SettleRules, Shape};

use super::common::{Edit, Size, below, compare, engines, flatten, grid};

/// A batch is cut to about this many cells, which keeps the fuzzer quick. One in eight gets more.
const CELLS: [usize; 2] = [800, 5000];

#[derive(Arbitrary, Debug)]
pub struct SettleCase {
    pattern: Pattern,
    k: K,
    rows: Size,
    columns: Size,
    count: Size,
    colours: u8,
    /// Multiplies the colours, to reach the high bit planes.
    spread: Option<u8>,
    garbage: Option<u8>,
    hidden_rows: Option<u8>,
    effort: u8,

    seed: u16,
    edits: Vec<Edit>,
}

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

#[derive(Arbitrary, Clone, Copy, Debug)]
enum K {
    Tiny(u8),
    Small(u8),
    /// The size of one of the first board's larger groups, or one more.
    Exact {
        rank: u8,
        miss: bool,
    },
    Any(u16),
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

impl SettleCase {
    fn build(&self) -> (Shape, Vec<Grid>, SettleRules) {
        // Palindromes take a round for every two rows.
        let slow = matches!(self.pattern, Pattern::Palindromes);
        let cells = if slow { 260 } else { CELLS[usize::from(self.effort % 8 == 7)] };
        let columns = self.columns.get();
        let rows = self.rows.get().min(2 * cells / columns);
        let count = self.count.get().min(cells.div_ceil(rows * columns));
        let colours = if self.colours < 240 { 1 + usize::from(self.colours % 6) } else { 255 };
        let paint = |colour: u8| colour.wrapping_mul(self.spread.unwrap_or(1) | 1);

        let mut rng = Rng::new(self.seed.into());
        let mut boards: Vec<Grid> =
            (0..count).map(|_| self.pattern.draw(rows, columns, colours, &mut rng)).collect();
        self.edits.iter().for_each(|edit| edit.apply(&mut boards, |value| value % 8));
        boards.iter_mut().flatten().flatten().for_each(|cell| *cell = paint(*cell));

        let mut rules = SettleRules {
            k: 1,
            garbage: self.garbage.map(|n| if n < 224 { paint(1 + n % 4) } else { 255 - n }),
            hidden_rows: self.hidden_rows.map_or(0, |n| {
                if n < 192 { usize::from(n % 3).min(rows) } else { usize::from(n) % (rows + 2) }
            }),
        };
        rules.k = match self.k {
            K::Tiny(k) => [4, 4, 4, 3, 3, 2, 2, 1][usize::from(k % 8)],
            K::Small(k) => 5 + usize::from(k % 14),
            K::Any(k) => k.into(),
            K::Exact { rank, miss } => {
                let rounds = reference::settle(&mut boards[0].clone(), rules).unwrap_or_default();
                let groups = rounds.first().map_or(&[][..], |round| &round.groups);
                let mut sizes: Vec<usize> = groups.iter().map(|group| group.1).collect();
                sizes.sort_unstable_by(|a, b| b.cmp(a));
                sizes.dedup();
                sizes.get(usize::from(rank % 4) % sizes.len().max(1)).unwrap_or(&1)
                    + usize::from(miss)
            }
        };
        (Shape::new(rows, columns).unwrap(), boards, rules)
    }

    pub fn check(&self) {
        let (shape, before, rules) = self.build();
        let mut after = before.clone();
        let rounds: Option<Vec<_>> =
            after.iter_mut().map(|board| reference::settle(board, rules)).collect();
        let (cells, after) = (flatten(&before), flatten(&after));
        let mut fallen = before.clone();
        fallen.iter_mut().for_each(reference::fall);
        let (fallen, groups) =
            (flatten(&fallen), Vec::from_iter(before.iter().map(reference::groups)));

        for (backend, engine) in engines(self.effort % 16 == 15) {
            let boards = Boards::new(&cells, shape).unwrap();
            let (fell, found) = (engine.fall(boards).unwrap(), engine.groups(boards).unwrap());
            for (i, groups) in groups.iter().enumerate() {
                let part = i * shape.cells()..(i + 1) * shape.cells();
                let ours =
                    part.clone().map(|cell| (found.labels[cell], found.sizes[cell])).collect();
                compare(
                    format_args!("{backend}, fall and groups of board {i}"),
                    &before[i],
                    (&fell[part.clone()], &ours),
                    (&fallen[part], groups),
                );
            }

            let settled = engine.settle(Boards::new(&cells, shape).unwrap(), rules);
            assert_eq!(settled.is_ok(), rounds.is_some(), "{backend}, {rules:?}: {settled:?}");
            let (Ok(settled), Some(rounds)) = (settled, &rounds) else { continue };
            for (i, rounds) in rounds.iter().enumerate() {
                let board = i * shape.cells()..(i + 1) * shape.cells();
                let cleared: usize = rounds.iter().flat_map(|r| &r.groups).map(|g| g.1).sum();
                compare(
                    format_args!("{backend}, board {i} of {}, {rules:?}", before.len()),
                    &before[i],
                    (&settled.boards[board.clone()], [settled.chains[i], settled.cleared[i]]),
                    (&after[board], [rounds.len() as i64, cleared as i64]),
                );
            }

            if !self.effort.is_multiple_of(4) {
                continue;
            }
            let first = Boards::new(&cells[..shape.cells()], shape).unwrap();
            let trace = engine.trace(first, rules).unwrap();
            assert_eq!(trace.rounds.len(), rounds[0].len(), "{backend}, trace, {rules:?}");
            let mut board = before[0].clone();
            reference::fall(&mut board);
            compare(
                format_args!("{backend}, fall"),
                &before[0],
                (&trace.start, ()),
                (&board.concat(), ()),
            );
            for (traced, round) in trace.rounds.iter().zip(&rounds[0]).take(3) {
                let (old, mut new) = (board.concat(), round.holed.clone());
                let vanished = old.iter().zip(new.concat()).map(|(&old, new)| old != new).collect();
                reference::fall(&mut new);
                compare(
                    format_args!("{backend}, one round, {rules:?}"),
                    &board,
                    (&traced.board, &traced.vanished),
                    (&new.concat(), &vanished),
                );
                board = new;
            }
        }
    }
}
