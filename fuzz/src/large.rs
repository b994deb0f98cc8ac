//! The other cases, blown up past what 8 and 16 bits can count.

use arbitrary::Arbitrary;

use super::playouts::MANY_GAMES;
use super::recipes::Scale;
use super::{Game2048Case, GamePuyoCase, PlayoutsCase, PuyoCase, SettleCase, SlideCase};

#[derive(Arbitrary, Debug)]
pub struct LargeCase {
    way: Way,
    size: [u8; 2],
    case: Case,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
enum Way {
    /// More than 65,536 boards, or more games than a task holds.
    Many,
    /// A board with more than 65,536 cells, or the most that it may have.
    Square,
    /// Long cascades, long falls and long games.
    Tall,
    Wide,
}

#[derive(Arbitrary, Debug)]
enum Case {
    Settle(SettleCase),
    Slide(SlideCase),
    Playouts(PlayoutsCase),
    Puyo(PuyoCase),
    Game2048(Game2048Case),
    GamePuyo(GamePuyoCase),
}

impl LargeCase {
    pub fn check(&self) {
        let [a, b] = self.size.map(usize::from);
        let many = Scale { count: Some(66_000 + 16 * a), shape: None };
        let one = |shape| Scale { count: None, shape: Some(shape) };
        let scale = |[square, tall, wide]: [(usize, usize); 3]| match self.way {
            Way::Many => many,
            Way::Square => one(square),
            Way::Tall => one(tall),
            Way::Wide => one(wide),
        };
        let tiles = scale([
            (128 - a % 4, 128 - b % 4),
            (128 - a % 64, 1 + b % 8),
            (1 + b % 8, 128 - a % 64),
        ]);
        // The work for 2048, and the number of games.
        let (work, count) = match self.way {
            Way::Many => (36_000, 1025 + a),
            _ => (6000, 1 + a % 2),
        };
        match &self.case {
            Case::Settle(case) => {
                let rows = if b < 192 { 514 + a } else { 4097 + 16 * a };
                case.check_at(scale([
                    (257 + a % 16, 257 + b % 16),
                    (rows, 1 + b % 2),
                    (1 + b % 2, 65_536 - a * a),
                ]));
            }
            Case::Slide(case) => case.check_at(tiles),
            Case::Playouts(case) if a % 2 == 1 => case.check_at(one(MANY_GAMES)),
            Case::Playouts(case) => case.check_at(tiles),
            // Enough fields to go in lanes, on both sides of the height that a byte can count.
            Case::Puyo(case) if matches!(self.way, Way::Tall) && b >= 128 => {
                case.check_at(Scale { count: Some(400), shape: Some((240 + a % 32, 2 + b % 2)) });
            }
            Case::Puyo(case) => case.check_at(scale([
                (1024 - a % 2, 32),
                (72 + 2 * a, 2 + b % 3),
                (3 + a % 20, 32 - b % 4),
            ])),
            // Only small boards are played in such numbers, and the batch is the same for every game.
            Case::Game2048(case) if count > 1272 => case.check_for(540_000, 66_000 + b),
            Case::Game2048(case) => case.check_for(work, count),
            Case::GamePuyo(case) => case.check_for(6 * work, count),
        }
    }
}
