//! Cases for the solver, and for searches that must agree with it.

use arbitrary::Arbitrary;
use reference::{Grid, TwinSolver, symmetries};
use tilefall::solver::{Objective, Problem, Solution};
use tilefall::{Boards, Direction, Engine, Error, Expectimax, Merges, Result, Rng, Shape, Value};

use super::choices::assert_first_best;
use super::recipes::{Mistake, Size, below, grid, tile_sum};
use super::setup::{Setup, expect};

#[derive(Arbitrary, Debug)]
pub struct SolverCase {
    kind: u8,
    shape: u8,
    /// In eighths, so that it is often 0 or 1.
    four_probability: u8,
    goal: Option<u8>,
    count: Size,
    mistake: Mistake,
    setup: Setup,
    seed: u16,
}

/// The twin solves these whole.
const SMALL: [(usize, usize); 7] = [(1, 2), (2, 1), (1, 3), (3, 1), (2, 2), (1, 4), (4, 1)];
/// The engine solves these quickly, the long ones if all new tiles are alike.
const MEDIUM: [(usize, usize); 7] = [(1, 5), (6, 1), (2, 3), (3, 2), (1, 7), (8, 1), (1, 9)];
/// These are given a table that is made up.
const LARGE: [(usize, usize); 4] = [(2, 4), (4, 2), (3, 3), (9, 1)];

impl SolverCase {
    pub fn check(&self) {
        let rng = &mut Rng::new(self.seed.into());
        if let Some(mistake) = self.mistake.among(&["small", "large", "odds", "progress"]) {
            return self.check_refusal(mistake);
        }
        match self.kind {
            ..160 => self.check_whole(self.problem(&SMALL), rng),
            160..184 => self.check_entries(self.problem(&MEDIUM), rng),
            184.. => self.check_made_up_table(self.problem(&LARGE), rng),
        }
    }

    fn problem(&self, shapes: &[(usize, usize)]) -> Problem {
        let (rows, columns) = shapes[usize::from(self.shape) % shapes.len()];
        let cells = (rows * columns) as u8;
        let four_probability = f64::from(self.four_probability % 9) / 8.0;
        Problem {
            shape: Shape::new(rows, columns).unwrap(),
            four_probability: if cells > 6 { four_probability.round() } else { four_probability },
            objective: match self.goal {
                Some(goal) => Objective::Tile(1 + goal % (cells + 2)),
                None => Objective::Score,
            },
        }
    }

    fn check_refusal(&self, mistake: &str) {
        let mut problem = self.problem(&SMALL);
        match mistake {
            "small" => problem.shape = Shape::new(1, 1).unwrap(),
            "large" => problem.shape = Shape::new(2, 5).unwrap(),
            "odds" => problem.four_probability = [-0.001, 1.001][usize::from(self.kind % 2)],
            _ => {}
        }
        let limit = f64::from(self.kind) / 255.0;
        let progress = |share| if share < limit { Ok(()) } else { Err(Error::Interrupted) };
        let outcome = problem.solve(&Engine::default(), &progress).map(drop);
        match mistake {
            "progress" => assert_eq!(outcome, Err(Error::Interrupted)),
            "odds" => _ = expect(Some(("four_probability", None)), outcome),
            _ => _ = expect(Some(("rows * columns", None)), outcome),
        }
    }

    /// Holds the counts, the table and every move on every board to the twin's.
    fn check_whole(&self, problem: Problem, rng: &mut Rng) {
        let twin = TwinSolver::new(problem);
        let table = twin.afterstates.iter().map(|(board, &value)| (place(board), value));
        let mut table = Vec::from_iter(table.chain([((0, 0), twin.expected)]));
        table.sort_by_key(|entry| entry.0);
        table.dedup_by_key(|entry| entry.0);
        let states = twin.distinct_states();
        let boards = Vec::from_iter(twin.states.keys().cloned());
        let right = Vec::from_iter(twin.states.values().copied());

        let solve = |engine: &Engine| {
            let shares = std::cell::RefCell::new(Vec::new());
            let solved = problem.solve(engine, &|share| {
                shares.borrow_mut().push(share);
                Ok(())
            })?;
            let shares = shares.into_inner();
            assert!(
                shares[0] > 0.0 && shares.is_sorted() && shares.ends_with(&[1.0]),
                "{shares:?}"
            );
            Ok((solved.states, solved.expected, solved.solution.keys, solved.solution.values))
        };
        self.setup.check(None, solve, |(our_states, expected, keys, values)| {
            assert_eq!(our_states, states);
            assert_close(&[expected], &[twin.expected]);
            assert_eq!(*keys, Vec::from_iter(table.iter().map(|((_, key), _)| *key)));
            let ours = Vec::from_iter(values.iter().map(|&value| f64::from(value)));
            assert_close(&ours, &Vec::from_iter(table.iter().map(|entry| entry.1)));
        });

        let solution = problem.solve(&Engine::default(), &|_| Ok(())).unwrap().solution;
        self.check_choices(&solution, &boards, &right);
        self.check_strangers(&solution, &twin, &boards, rng);
        for _ in 0..2 {
            check_searches(problem, &twin, &boards[below(rng, boards.len())], rng);
        }
    }

    /// Among boards that games reach, the first that none does must be refused.
    fn check_strangers(
        &self,
        solution: &Solution,
        twin: &TwinSolver,
        boards: &[Grid],
        rng: &mut Rng,
    ) {
        let shape = solution.problem.shape;
        let mut pick = || boards[below(rng, boards.len())].clone();
        let mut boards = Vec::from_iter((0..self.count.get()).map(|_| pick()));
        for _ in 0..2 {
            let at = below(rng, boards.len());
            let cell = &mut boards[at][below(rng, shape.rows())][below(rng, shape.columns())];
            *cell = [0, 0, 1, *cell + 1, 15, 16, *cell + 16][below(rng, 7)];
        }
        let stranger = boards.iter().position(|board| !twin.states.contains_key(board));
        let cells = boards.concat().concat();
        let choose = |engine: &Engine| solution.choose(engine, Boards::new(&cells, shape)?);
        self.setup.check(stranger.map(|at| ("board", Some(at))), choose, drop);

        let other = Boards::new(&[1; 5], Shape::new(1, 5).unwrap()).unwrap();
        expect(Some(("a board", None)), solution.choose(&Engine::default(), other));
    }

    /// Some entries of the table must each be the average, over spawns, of the best move by it.
    fn check_entries(&self, problem: Problem, rng: &mut Rng) {
        let (rows, columns) = (problem.shape.rows(), problem.shape.columns());
        self.setup.each_engine(|engine| {
            let solved = problem.solve(&engine.task_limit(0), &|_| Ok(())).unwrap();
            let solution = &solved.solution;
            let spawns = |after: &Grid| reference::spawns(after, problem.four_probability);
            let first_tiles = spawns(&board_of(0, rows, columns));
            let expected =
                first_tiles.iter().map(|(lone, chance)| chance * look_up(solution, lone));
            assert_close(&[solved.expected], &[expected.sum()]);

            for _ in 0..20 {
                let entry = 1 + below(rng, solution.keys.len() - 1);
                let mut average = 0.0;
                for (board, chance) in spawns(&board_of(solution.keys[entry], rows, columns)) {
                    let ending = reference::worth_of_ending(problem.objective, &board);
                    average += chance * moves(solution, &board).into_iter().fold(ending, f64::max);
                }
                assert_close(&[solution.values[entry].into()], &[average]);
            }
        });
    }

    /// A table that holds just what one board needs must be read rightly, for all its images.
    fn check_made_up_table(&self, problem: Problem, rng: &mut Rng) {
        let shape = problem.shape;
        let top = 2 + rng.below(14);
        let mut before = grid(shape.rows(), shape.columns(), |_, _| rng.below(top) as u8);
        before[0][0] = 1;
        before[shape.rows() - 1][below(rng, shape.columns())] = 0;
        let mut spawns = reference::spawns(&before, problem.four_probability);
        let (board, _) = spawns.swap_remove(below(rng, spawns.len()));

        let slide = |direction| reference::slide(&board, direction, Merges::Once).unwrap().0;
        let mut places =
            Vec::from_iter(Direction::ALL.map(slide).iter().chain([&before]).map(place));
        places.sort_unstable();
        places.dedup();
        let keys = places.iter().map(|&(_, key)| key).collect();
        let values = places.iter().map(|_| rng.below(1000) as f32).collect();
        let solution = Solution { problem, keys, values };
        let images = Vec::from_iter(symmetries(&board).into_iter().map(|(image, _)| image));
        let right = Vec::from_iter(images.iter().map(|image| moves(&solution, image)));
        self.check_choices(&solution, &images, &right);
    }

    fn check_choices(&self, solution: &Solution, boards: &[Grid], right: &[[f64; 4]]) {
        let cells = boards.concat().concat();
        let boards = Boards::new(&cells, solution.problem.shape).unwrap();
        let choose = |engine: &Engine| solution.choose(engine, boards);
        self.setup.over(right.len()).check(None, choose, |ours| {
            assert_close(ours.values.as_flattened(), right.as_flattened());
            assert_first_best(&ours);
        });
    }
}

/// A value for expectimax: a function of an afterstate.
struct ValueOf<F>(F);

impl<F: Fn(&Grid) -> f64 + Sync> Value for ValueOf<F> {
    fn rate(&self, _: &Engine, boards: Boards, values: &mut [f64]) -> Result<()> {
        for (board, value) in reference::batch::grids(boards).zip(values) {
            *value = self.0(&board);
        }
        Ok(())
    }
}

/// An unpruned search plays perfectly if it is given perfect values, or sees every game to its end.
fn check_searches(problem: Problem, twin: &TwinSolver, board: &Grid, rng: &mut Rng) {
    let cells = board.concat();
    let check = |depth, win_tile, value: Option<&dyn Value>| {
        let mut settings = Expectimax { depth: Some(depth), prune: 0.0, ..Expectimax::default() };
        settings.rules.four_probability = problem.four_probability;
        settings.rules.win_tile = win_tile;
        let boards = Boards::new(&cells, problem.shape).unwrap();
        let ours = Engine::default().expectimax(boards, settings, value).unwrap();
        assert_close(&ours.values[0], &twin.states[board]);
    };
    // Each move adds 2 or more to the tiles, and the fullest board has each tile from 4 up.
    let most_moves = ((4 << cells.len()) - 4 - tile_sum(board)) as usize / 2;
    match problem.objective {
        Objective::Score => {
            let perfect = ValueOf(|after: &Grid| twin.afterstates[after]);
            check(1 + below(rng, 12), None, Some(&perfect));
            if most_moves < 12 {
                check(most_moves + 1, None, Some(&ValueOf(|_: &Grid| 0.0)));
            }
        }
        // Only a merge wins a game, while a new 4 would also meet a goal.
        Objective::Tile(goal) => {
            if most_moves < 12 && goal > 2 && cells.iter().all(|&tile| tile < goal) {
                check(most_moves + 1, Some(1 << goal), None);
            }
        }
    }
}

/// What each move on a board is worth by a table.
fn moves(solution: &Solution, board: &Grid) -> [f64; 4] {
    Direction::ALL.map(|direction| {
        let (after, reward) = reference::slide(board, direction, Merges::Once).unwrap();
        match solution.problem.objective {
            _ if after == *board => f64::NEG_INFINITY,
            Objective::Score => reward as f64 + look_up(solution, &after),
            Objective::Tile(_) => look_up(solution, &after),
        }
    })
}

fn look_up(solution: &Solution, after: &Grid) -> f64 {
    let place_of = |&key: &u64| (tile_sum(&board_of(key, after.len(), after[0].len())), key);
    let entry = solution.keys.binary_search_by_key(&place(after), place_of);
    solution.values[entry.expect("the table lacks an afterstate")].into()
}

/// What orders an afterstate in a table: the sum of its tiles, and the least key of its images.
fn place(after: &Grid) -> (u64, u64) {
    let least = symmetries(after).into_iter().map(|(image, _)| key_of(&image)).min();
    (tile_sum(after), least.unwrap())
}

pub fn key_of(board: &Grid) -> u64 {
    board.concat().iter().rfold(0, |key, &tile| 16 * key + u64::from(tile))
}

pub fn board_of(key: u64, rows: usize, columns: usize) -> Grid {
    let digit = |cell: usize| (key / 16u64.pow(cell as u32) % 16) as u8;
    grid(rows, columns, |r, c| digit(r * columns + c))
}

/// A table holds single floats, of which the smallest have lost their precision.
#[track_caller]
fn assert_close(ours: &[f64], right: &[f64]) {
    assert_eq!(ours.len(), right.len());
    for (i, (&ours, &right)) in ours.iter().zip(right).enumerate() {
        let is_close = ours == right || (ours - right).abs() <= 1e-6 * right + 1e-37;
        assert!(is_close, "value {i} is {ours}, and not {right}");
    }
}
