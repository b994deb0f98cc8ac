//! One game of 2048.

use std::marker::PhantomData;

use super::{Grid, Twin, slide_with, spawn};
use crate::games::{Game2048, Variant2048};
use crate::{Direction, Merges, Rng};

/// The naive twin of [`Game2048`], or of a [`Variant2048`].
#[derive(Clone, Debug)]
pub struct Twin2048<Settings = Game2048> {
    settings: PhantomData<Settings>,
    game: Game2048,
    merges: Merges,
    board: Grid,
    won: bool,
}

impl<Settings> Twin2048<Settings> {
    fn moved(&self, action: usize) -> (Grid, i64) {
        slide_with(&self.board, Direction::ALL[action], self.merges)
            .expect("a game stays within the limits")
    }
}

impl<Settings: Copy + Into<Variant2048>> Twin for Twin2048<Settings> {
    type Game = Settings;

    fn start(settings: Settings, rng: &mut Rng, given: Option<&Grid>) -> Self {
        let Variant2048 { game, merges } = settings.into();
        let mut board = vec![vec![0; game.columns]; game.rows];
        spawn(&mut board, rng, game.four_probability);
        spawn(&mut board, rng, game.four_probability);
        Self {
            settings: PhantomData,
            game,
            merges,
            board: given.cloned().unwrap_or(board),
            won: false,
        }
    }

    fn board(&self) -> &Grid {
        &self.board
    }

    fn preview(&self) -> Vec<u8> {
        Vec::new()
    }

    fn legal(&self) -> Vec<bool> {
        let changes: Vec<bool> = (0..4).map(|action| self.moved(action).0 != self.board).collect();
        let full = !self.board.concat().contains(&0);
        let lost = !changes.contains(&true) || (full && self.game.lose_when_full);
        changes.iter().map(|&changes| !lost && (changes || self.game.spawn_on_noop)).collect()
    }

    fn play(&mut self, action: usize, rng: &mut Rng) -> (i64, f64) {
        let (after, points) = self.moved(action);
        // Tiles of the winning size or more gain in sum when one is made from smaller tiles, and
        // fall in number when two of them merge.
        let winners = |board: &Grid| {
            let values = board.concat().into_iter().map(|exponent| 1u64 << exponent);
            let winners =
                values.filter(|&value| self.game.win_tile.is_some_and(|win| value >= win));
            winners.fold((0, 0), |(count, sum), value| (count + 1, sum + value))
        };
        self.won = winners(&after) != winners(&self.board);
        self.board = after;
        spawn(&mut self.board, rng, self.game.four_probability);
        (points, points as f64)
    }

    fn won(&self) -> bool {
        self.won
    }
}
