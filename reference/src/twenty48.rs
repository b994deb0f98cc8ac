//! One game of 2048.

use tilefall::games::{Game2048, Observation};
use tilefall::{Direction, Rng};

use crate::{Grid, Outcome, Twin, slide, spawn};

/// The naive twin of [`Game2048`].
#[derive(Clone, Debug)]
pub struct Twin2048 {
    game: Game2048,
    board: Grid,
}

impl Twin2048 {
    fn moved(&self, action: usize) -> (Grid, i64) {
        slide(&self.board, Direction::ALL[action], self.game.rules.merges)
            .expect("a game stays within the limits")
    }
}

impl Twin for Twin2048 {
    type Game = Game2048;

    fn start(game: Game2048, rng: &mut Rng, given: Option<&[Grid]>, _: Option<()>) -> Self {
        let mut board = vec![vec![0; game.columns]; game.rows];
        spawn(&mut board, rng, game.rules.four_probability);
        spawn(&mut board, rng, game.rules.four_probability);
        Self { game, board: given.map_or(board, |given| given[0].clone()) }
    }

    fn observe(&self, _: usize) -> Observation {
        Observation { parts: vec![self.board.concat()], counts: Vec::new() }
    }

    fn legal(&self, _: usize) -> Vec<bool> {
        let changes: Vec<bool> = (0..4).map(|action| self.moved(action).0 != self.board).collect();
        let full = !self.board.concat().contains(&0);
        let lost = !changes.contains(&true) || (full && self.game.rules.lose_when_full);
        changes.iter().map(|&changes| !lost && (changes || self.game.rules.spawn_on_noop)).collect()
    }

    fn play(&mut self, actions: &[Option<usize>], _: bool, rng: &mut Rng) -> Vec<Outcome> {
        let Some(action) = actions[0] else { return vec![Outcome::default()] };
        let (after, points) = self.moved(action);
        // Tiles of the winning size or more gain in sum when one is made from smaller tiles, and
        // fall in number when two of them merge.
        let winners = |board: &Grid| {
            let values = board.concat().into_iter().map(|exponent| 1u64 << exponent);
            let winners =
                values.filter(|&value| self.game.rules.win_tile.is_some_and(|win| value >= win));
            winners.fold((0, 0), |(count, sum), value| (count + 1, sum + value))
        };
        let won = winners(&after) != winners(&self.board);
        self.board = after;
        spawn(&mut self.board, rng, self.game.rules.four_probability);
        vec![Outcome { points, reward: points as f64, note: 0, over: won }]
    }
}
