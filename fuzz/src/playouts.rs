//! Cases for playouts.

use arbitrary::Arbitrary;
use tilefall::reference::{self, Grid};
use tilefall::{Boards, MAX_EXPONENT, RandomPlay, Rng, Shape};

use super::common::{Seeds, Size, below, compare, engines, flatten, grid};

/// A case makes moves on about this many cells.
const CELLS: usize = 20_000;

#[derive(Arbitrary, Debug)]
pub struct PlayoutsCase {
    /// Otherwise the board is 4x4.
    shape: Option<(u8, u8)>,
    boards: Size,
    count: Size,
    max_moves: Option<u8>,
    /// The smallest tile, how many different ones there are, and how many cells in 8 are empty.
    tiles: [u8; 3],
    four_probability: u8,
    seed_each: bool,
    threaded: bool,
    seed: u16,
}

impl PlayoutsCase {
    pub fn check(&self) {
        let side = |n: u8| usize::from(if n < 240 { 1 + n % 5 } else { n - 234 });
        let (rows, columns) = self.shape.map_or((4, 4), |(r, c)| (side(r), side(c)));
        let cells = rows * columns;
        // Only a small board is lost soon.
        let limit = self.max_moves.map(|n| n % 20).or((cells > 16).then_some(20)).map(u64::from);
        let games = CELLS / cells / limit.map_or(3 * cells, |limit| 1 + limit as usize);
        let count = self.count.get().min(games).max(1);
        let mut rng = Rng::new(self.seed.into());
        let (lowest, kinds) =
            (1 + self.tiles[0] % MAX_EXPONENT, 1 + usize::from(self.tiles[1] % 8));
        let mut cell = |_, _| match rng.below(8) < u32::from(self.tiles[2] % 8) {
            true => 0,
            false => MAX_EXPONENT.min(lowest + below(&mut rng, kinds) as u8),
        };
        let boards = 0..self.boards.get().min(games / count).max(1);
        let before: Vec<Grid> = boards.map(|_| grid(rows, columns, &mut cell)).collect();
        let seeds = Seeds::draw(self.seed_each, before.len(), &mut rng);
        let (limit, four) = (limit.unwrap_or(u64::MAX), f64::from(self.four_probability) / 255.0);

        let value = |&exponent: &u8| (1u64 << exponent) & !1;
        let fits =
            before.iter().all(|board| board.concat().iter().map(value).sum::<u64>() <= 1 << 56);
        let mut expected = Vec::new();
        for (i, board) in before.iter().enumerate().filter(|_| fits) {
            let mut stream = seeds.stream(i);
            expected
                .extend((0..count).map(|_| reference::playout(board, &mut stream, limit, four)));
        }

        let (cells, play) = (flatten(&before), RandomPlay::new(count).max_moves(limit));
        let boards = Boards::new(&cells, Shape::new(rows, columns).unwrap()).unwrap();
        for (backend, engine) in engines(self.threaded) {
            let played = engine.playouts(boards, play.four_probability(four), seeds.get());
            assert_eq!(played.is_ok(), fits, "{backend}: {played:?}");
            let Ok(played) = played else { continue };
            for (game, &expected) in expected.iter().enumerate() {
                compare(
                    format_args!("{backend}, game {game}, {play:?}: score, moves"),
                    &before[game / count],
                    (&[], (played.scores[game], played.moves[game])),
                    (&[], expected),
                );
            }
        }
    }
}
