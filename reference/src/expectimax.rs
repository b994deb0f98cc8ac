//! Expectimax by plain recursion, with no transposition table and no pruning.

use tilefall::{Direction, Rules2048};

use crate::{Grid, legal_moves, slide, spawn_outcomes};

const ILLEGAL: f64 = f64::NEG_INFINITY;

/// The naive twin of [`Engine::expectimax`](tilefall::Engine::expectimax).
pub struct TwinSearch<'a> {
    rules: Rules2048,
    /// The value of the board that a move leaves.
    value: &'a dyn Fn(&Grid, Direction) -> f64,
    rewards_count: bool,
    lost: f64,
    won: f64,
}

/// What a move leads to.
enum Next {
    Nothing,
    Won,
    Lost,
    /// The boards after its spawn, with their probabilities.
    Spawns(Vec<(Grid, f64)>),
}

impl TwinSearch<'_> {
    /// The worth of each move, given the `health` of the board that a move leaves.
    pub fn by_health(
        board: &Grid,
        depth: usize,
        rules: Rules2048,
        health: &dyn Fn(&Grid, Direction) -> f64,
    ) -> [f64; 4] {
        TwinSearch { rules, value: health, rewards_count: false, lost: 0.0, won: 1.0 }
            .root(board, depth)
    }

    /// The worth of each move, given the `value` of an afterstate.
    pub fn by_value(
        board: &Grid,
        depth: usize,
        rules: Rules2048,
        value: &dyn Fn(&Grid) -> f64,
        lost: Option<f64>,
    ) -> [f64; 4] {
        let value = |board: &Grid, to| value(&slide(board, to, rules.merges).unwrap().0);
        let search = TwinSearch { rules, value: &value, rewards_count: true, lost: 0.0, won: 0.0 };
        let lowest = |depth| search.values_met(board, depth).into_iter().fold(0.0, f64::min);
        let first_guess = 2.0 * lowest(1);
        let below_all = if first_guess < lowest(depth) { first_guess } else { 2.0 * lowest(depth) };
        let lost = lost.unwrap_or(below_all);
        let won = search.values_met(board, depth).into_iter().reduce(f64::max).unwrap_or(lost);
        TwinSearch { lost, won, ..search }.root(board, depth)
    }

    /// A win ranks first, and a legal move that does nothing ranks last.
    fn root(&self, board: &Grid, depth: usize) -> [f64; 4] {
        let worths = Direction::ALL.map(|to| self.worth(board, to, depth));
        let next = Direction::ALL.map(|to| self.play(board, to).1);
        let wins = (0..4).filter(|&i| matches!(next[i], Next::Won));
        let least_win = wins.map(|i| worths[i]).fold(f64::INFINITY, f64::min);
        let worths = [0, 1, 2, 3].map(|i| match next[i] {
            Next::Spawns(_) => worths[i].min(least_win.next_down()),
            _ => worths[i],
        });
        match worths.into_iter().filter(|worth| worth.is_finite()).reduce(f64::min) {
            Some(worst) if self.rules.spawn_on_noop => worths.map(|w| w.max(worst.next_down())),
            _ => worths,
        }
    }

    fn worth(&self, board: &Grid, direction: Direction, depth: usize) -> f64 {
        let (reward, next) = self.play(board, direction);
        let best = |board: &Grid| {
            let worths = Direction::ALL.map(|to| self.worth(board, to, depth - 1));
            worths.into_iter().filter(|worth| worth.is_finite()).reduce(f64::max)
        };
        let to_come = match next {
            Next::Nothing => ILLEGAL,
            Next::Won => self.won,
            Next::Lost => self.lost,
            Next::Spawns(_) if depth == 1 => (self.value)(board, direction),
            Next::Spawns(spawns) => {
                spawns.iter().map(|(board, chance)| chance * best(board).unwrap_or(self.lost)).sum()
            }
        };
        if self.rewards_count { reward as f64 + to_come } else { to_come }
    }

    /// The value of every afterstate from which the game goes on.
    fn values_met(&self, board: &Grid, depth: usize) -> Vec<f64> {
        let mut values = Vec::new();
        for direction in Direction::ALL {
            if let Next::Spawns(spawns) = self.play(board, direction).1 {
                values.push((self.value)(board, direction));
                if depth > 1 {
                    values
                        .extend(spawns.iter().flat_map(|next| self.values_met(&next.0, depth - 1)));
                }
            }
        }
        values
    }

    fn play(&self, board: &Grid, direction: Direction) -> (i64, Next) {
        let rules = self.rules;
        let is_full = |board: &Grid| !board.concat().contains(&0);
        // They gain in sum when one is made from smaller tiles, and fall in number when two merge.
        let winning_tiles = |board: &Grid| {
            let tiles = board.concat().into_iter().map(|exponent| 1u64 << exponent);
            let tiles = tiles.filter(|&tile| rules.win_tile.is_some_and(|win| tile >= win));
            tiles.fold((0, 0), |(count, sum), tile| (count + 1, sum + tile))
        };
        let (after, reward) = slide(board, direction, rules.merges).unwrap();
        let is_over = legal_moves(board) == [false; 4] || (rules.lose_when_full && is_full(board));
        let does_nothing = after == *board && (!rules.spawn_on_noop || is_full(board));
        if is_over || does_nothing {
            return (0, Next::Nothing);
        }
        if winning_tiles(&after) != winning_tiles(board) {
            return (reward, Next::Won);
        }
        let mut spawns = Vec::new();
        for (cells, chance) in spawn_outcomes(&after, rules.four_probability) {
            if chance > 0.0 {
                spawns.push((cells.chunks(board[0].len()).map(<[u8]>::to_vec).collect(), chance));
            }
        }
        if rules.lose_when_full && spawns.iter().all(|(board, _)| is_full(board)) {
            return (reward, Next::Lost);
        }
        (reward, Next::Spawns(spawns))
    }
}
