//! Cases for playouts.

use arbitrary::Arbitrary;
use tilefall::{MAX_EXPONENT, RandomPlay, Rng};

use super::recipes::{Effort, Mistake, Scale, Seeds, Size, tile_sum};
use super::sample::Sample;
use super::setup::Setup;
use super::slide::{Tiles, too_long};

/// Blown up to this shape, a case has more games on its board than a byte can count.
pub const MANY_GAMES: (usize, usize) = (2, 2);

#[derive(Arbitrary, Debug)]
pub struct PlayoutsCase {
    tiles: Tiles,
    count: Size,
    max_moves: Option<u8>,
    four_probability: u8,
    seed_each: bool,
    effort: Effort,
    mistake: Mistake,
    setup: Setup,
    seed: u16,
}

impl PlayoutsCase {
    pub fn check(&self) {
        self.check_at(self.effort.scale());
    }

    pub(crate) fn check_at(&self, scale: Scale) {
        let rng = &mut Rng::new(self.seed.into());
        let (work, cells) =
            (self.effort.of(400), if scale.count.is_some() { 9 } else { self.effort.of(16) });
        let boards = self.tiles.draw(cells, MAX_EXPONENT, scale, rng);
        let heavy = boards.iter().position(|board| tile_sum(board) > 1 << 56);
        let mut sample = Sample::new(boards, scale, rng);

        // A game on a small board is lost after a few moves for each cell.
        let (area, all) = (sample.shape.cells(), sample.cells.len());
        let affordable = area <= 20 && 3 * area * all <= 2 * work;
        let most = (work / all).max(2) as u64;
        let limit =
            self.max_moves.map(|n| u64::from(n) % (most + 1)).or((!affordable).then_some(most));
        let count =
            self.count.get().min(work / all / limit.map_or(3 * area, |n| 1 + n as usize)).max(1);
        let count = if scale.shape == Some(MANY_GAMES) { 256 + self.count.get() } else { count };
        let (limit, mut four) =
            (limit.unwrap_or(u64::MAX), f64::from(self.four_probability) / 255.0);
        let mut seeds = Seeds::draw(self.seed_each, sample.count(), rng);

        let fault = too_long(&sample)
            .or_else(|| match self.mistake.among(&["boards", "boards", "seeds", "four"])? {
                "seeds" => {
                    seeds = Seeds::Each(vec![0; sample.count() + 1]);
                    Some(("the number of seeds", None))
                }
                "four" => {
                    four += 1.5;
                    Some(("four_probability", None))
                }
                name => Some(sample.spoil(name, MAX_EXPONENT, rng)),
            })
            .or(heavy.map(|board| ("the sum of the tiles of boards", Some(board))));
        let play = RandomPlay { count, max_moves: limit, four_probability: four };
        let right = sample.ask(fault, |i, board| -> (Vec<_>, Vec<_>) {
            let mut stream = seeds.stream(i);
            (0..count).map(|_| reference::playout(board, &mut stream, limit, four)).unzip()
        });
        self.setup.over(if limit == 0 { 0 } else { count * sample.count() }).check(
            fault,
            |engine| {
                let mut scores = vec![-1; count * sample.count()];
                let mut moves = scores.clone();
                engine.playouts(sample.boards(), play, seeds.get(), &mut scores, &mut moves)?;
                Ok((scores, moves))
            },
            |(scores, moves)| {
                right.same("the scores", &scores, |right| &right.0);
                right.same("the moves", &moves, |right| &right.1);
            },
        );
    }
}
