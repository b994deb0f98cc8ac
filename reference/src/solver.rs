//! Perfect play, by plain recursion over whole boards. It knows of no layers and no symmetry.

use std::collections::BTreeMap;

use tilefall::solver::{Objective, Problem};
use tilefall::{Direction, Merges};

use super::{Grid, slide, spawns, symmetries};

pub struct TwinSolver {
    problem: Problem,
    /// What a new game is worth.
    pub expected: f64,
    /// Every board that a game can reach, and what each move on it is worth.
    pub states: BTreeMap<Grid, [f64; 4]>,
    /// Every board that waits for a spawn, but the empty one, and what it is worth.
    pub afterstates: BTreeMap<Grid, f64>,
}

/// What a board is worth if the game ends there.
pub fn worth_of_ending(objective: Objective, board: &Grid) -> f64 {
    match objective {
        Objective::Tile(goal) if board.concat().iter().any(|&tile| tile >= goal) => 1.0,
        _ => 0.0,
    }
}

impl TwinSolver {
    pub fn new(problem: Problem) -> Self {
        let mut twin =
            Self { problem, expected: 0.0, states: BTreeMap::new(), afterstates: BTreeMap::new() };
        let empty = vec![vec![0; problem.shape.columns()]; problem.shape.rows()];
        for (board, probability) in spawns(&empty, problem.four_probability) {
            twin.expected += probability * twin.afterstate(&board);
        }
        twin
    }

    /// The number of states, with all the images of one counted once.
    pub fn distinct_states(&self) -> usize {
        let is_least = |board: &&Grid| symmetries(board).iter().all(|(image, _)| image >= board);
        self.states.keys().filter(is_least).count()
    }

    fn afterstate(&mut self, board: &Grid) -> f64 {
        if !self.afterstates.contains_key(board) {
            let spawns = spawns(board, self.problem.four_probability);
            let value = spawns.iter().map(|(state, chance)| chance * self.state(state)).sum();
            self.afterstates.insert(board.clone(), value);
        }
        self.afterstates[board]
    }

    fn state(&mut self, board: &Grid) -> f64 {
        if !self.states.contains_key(board) {
            let values = Direction::ALL.map(|direction| self.play(board, direction));
            self.states.insert(board.clone(), values);
        }
        let ending = worth_of_ending(self.problem.objective, board);
        self.states[board].into_iter().fold(ending, f64::max)
    }

    fn play(&mut self, board: &Grid, direction: Direction) -> f64 {
        let (after, reward) = slide(board, direction, Merges::Once).expect("the board is small");
        if after == *board {
            return f64::NEG_INFINITY;
        }
        match self.problem.objective {
            Objective::Score => reward as f64 + self.afterstate(&after),
            Objective::Tile(_) => self.afterstate(&after),
        }
    }
}
