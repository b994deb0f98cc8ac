//! Cases for the solver.

use arbitrary::Arbitrary;
use reference::{Grid, TwinSolver};
use tilefall::solver::{Objective, Problem, Solved};
use tilefall::{Boards, Engine, Shape};

use super::setup::{Setup, expect};

const SHAPES: [(usize, usize); 7] = [(1, 2), (2, 1), (1, 3), (3, 1), (2, 2), (1, 4), (4, 1)];

#[derive(Arbitrary, Debug)]
pub struct SolverCase {
    shape: u8,
    /// In eighths, so that it is often 0 or 1.
    four_probability: u8,
    goal: Option<u8>,
    /// A board that may or may not be reached.
    stranger: [u8; 6],
    setup: Setup,
}

impl SolverCase {
    pub fn check(&self) {
        let (rows, columns) = match self.shape {
            // The twin takes seconds over this, so only the replay of kept inputs has it.
            255 if !cfg!(fuzzing) => (2, 3),
            number => SHAPES[usize::from(number) % SHAPES.len()],
        };
        let problem = Problem {
            shape: Shape::new(rows, columns).unwrap(),
            four_probability: f64::from(self.four_probability % 9) / 8.0,
            objective: self.goal.map_or(Objective::Score, |goal| Objective::Tile(1 + goal % 6)),
        };
        let twin = TwinSolver::new(problem);
        self.setup.each_engine(|engine| {
            let solved = problem.solve(&engine, &|_| Ok(())).unwrap();
            same_solution(&engine, &solved, &twin);

            let cells = self.stranger.map(|byte| if byte < 250 { byte % 7 } else { 17 });
            let cells = &cells[..rows * columns];
            let grid: Grid = cells.chunks(columns).map(<[u8]>::to_vec).collect();
            let fault = (!twin.states.contains_key(&grid)).then_some(("board", Some(0)));
            let board = Boards::new(cells, problem.shape).unwrap();
            expect(fault, solved.solution.choose(&engine, board));
        });
    }
}

/// Holds the counts, and the value of every move on every board, to the twin's.
fn same_solution(engine: &Engine, solved: &Solved, twin: &TwinSolver) {
    let close = |ours: f64, right: f64| ours == right || (ours - right).abs() <= 1e-6 * right;
    assert_eq!(solved.states, twin.distinct_states());
    assert!(close(solved.expected, twin.expected), "{} != {}", solved.expected, twin.expected);

    let cells: Vec<u8> = twin.states.keys().flatten().flatten().copied().collect();
    let boards = Boards::new(&cells, solved.solution.problem.shape).unwrap();
    let choice = solved.solution.choose(engine, boards).unwrap();
    for (index, (board, right)) in twin.states.iter().enumerate() {
        let ours = choice.values[index];
        let agree = (0..4).all(|direction| close(ours[direction], right[direction]));
        assert!(agree, "{board:?} has the values {ours:?}, and not {right:?}");
        let chosen = ours[usize::from(choice.actions[index])];
        assert!(ours.iter().all(|&value| value <= chosen), "{board:?} has a better move");
    }
}
