//! Cases for the calls that take one turn, or less, of 2048 boards.

use arbitrary::Arbitrary;
use reference::Grid;
use tilefall::{Direction, MAX_EXPONENT, Merges, Moved, Rng, matching_moves};

use super::recipes::{Edit, Effort, Mistake, Scale, Seeds, Size, below, grid};
use super::sample::{Answers, STALE, Sample};
use super::setup::{Fault, Setup};

/// Boards of tiles.
#[derive(Arbitrary, Debug)]
pub struct Tiles {
    /// Otherwise they are 4x4.
    shape: Option<(Size, Size)>,
    count: Size,
    lowest: Lowest,
    /// How many different tiles there are. Few make many merges.
    kinds: u8,
    /// How many cells in 8 are empty.
    empty: u8,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
enum Lowest {
    /// A tile up to 65536.
    Usual(u8),
    Any(u8),
    Largest,
}

impl Tiles {
    /// Boards of about so many cells in all, with tiles up to `top`. A side may be 129, one too many.
    pub fn draw(&self, cells: usize, top: u8, scale: Scale, rng: &mut Rng) -> Vec<Grid> {
        let (rows, columns) = scale.shape.unwrap_or(self.shape(cells));
        let kinds = [1, 1, 2, 2, 3, 4, 6, 10][usize::from(self.kinds % 8)];
        let lowest = match self.lowest {
            Lowest::Usual(n) => 1 + n % 16,
            Lowest::Any(n) => 1 + n % MAX_EXPONENT,
            Lowest::Largest => MAX_EXPONENT,
        };
        let lowest = lowest.min(top.saturating_sub(kinds) + 1);
        let mut cell = |_, _| {
            let empty = rng.below(8) < u32::from((self.empty % 14).saturating_sub(5));
            if empty { 0 } else { top.min(lowest + below(rng, kinds.into()) as u8) }
        };
        let count = self.count.get().min(cells.div_ceil(rows * columns));
        (0..count).map(|_| grid(rows, columns, &mut cell)).collect()
    }

    pub fn shape(&self, cells: usize) -> (usize, usize) {
        let side = |size: Size, most: usize| 1 + (size.get() - 1) % most.clamp(1, 129);
        self.shape.map_or((4, 4), |(rows, columns)| {
            let long = side(columns, cells);
            let short = side(rows, cells / long);
            if self.kinds < 128 { (short, long) } else { (long, short) }
        })
    }
}

/// The fault of boards with a side that is too long, if they have one.
pub fn too_long(sample: &Sample) -> Option<Fault> {
    let sides = [
        ("the number of rows", sample.shape.rows()),
        ("the number of columns", sample.shape.columns()),
    ];
    sides.into_iter().find(|side| side.1 > 128).map(|side| (side.0, None))
}

#[derive(Arbitrary, Debug)]
pub struct SlideCase {
    call: Call,
    tiles: Tiles,
    /// One direction for all boards.
    direction: Option<u8>,
    four_probability: u8,
    chained: bool,
    seed_each: bool,
    effort: Effort,
    mistake: Mistake,
    setup: Setup,
    seed: u16,
    edits: Vec<Edit>,
}

#[derive(Arbitrary, Clone, Copy, Debug, PartialEq)]
enum Call {
    Slide,
    Afterstates,
    LegalMoves,
    Spawn,
    SpawnOutcomes,
    Step,
    Symmetries,
}

/// All that any of the calls takes.
struct Arguments {
    sample: Sample,
    directions: Vec<Direction>,
    seeds: Seeds,
    four: f64,
    fault: Option<Fault>,
}

/// A board after a move, the reward, and whether it changed.
type Move = (Vec<u8>, i64, bool);

/// Room for `each` moves on every board, which is not cleared.
fn stale_moves(sample: &Sample, each: usize) -> Moved {
    let count = each * sample.count();
    Moved {
        boards: vec![STALE; each * sample.cells.len()],
        rewards: vec![-1; count],
        moved: vec![true; count],
    }
}

fn judge_moves<A>(right: &Answers<A>, ours: &Moved, moves: impl Fn(&A) -> &[Move]) {
    right.same("the moves", &ours.boards, |a| {
        Vec::from_iter(moves(a).iter().flat_map(|m| &m.0).copied())
    });
    right.same("the rewards", &ours.rewards, |a| Vec::from_iter(moves(a).iter().map(|m| m.1)));
    right.same("what moved", &ours.moved, |a| Vec::from_iter(moves(a).iter().map(|m| m.2)));
}

impl SlideCase {
    pub fn check(&self) {
        self.check_call(self.call, self.effort.scale());
    }

    /// Large cases are few, so each makes every call.
    pub(crate) fn check_at(&self, scale: Scale) {
        use Call::*;
        for call in [Slide, Afterstates, LegalMoves, Spawn, SpawnOutcomes, Step, Symmetries] {
            self.check_call(call, scale);
        }
    }

    fn check_call(&self, call: Call, scale: Scale) {
        let Arguments { sample, directions, seeds, four, fault } = self.arguments(call, scale);
        let (boards, setup) = (sample.boards(), self.setup.over(sample.count()));
        let merges = if self.chained { Merges::Chained } else { Merges::Once };
        let direction = |i: usize| directions[i % directions.len()];
        let numbers = Vec::from_iter(directions.iter().map(|&to| to as u8));
        let slide = |board: &Grid, direction| -> Move {
            let (after, reward) = reference::slide(board, direction, merges).unwrap();
            (after.concat(), reward, after != *board)
        };
        match call {
            Call::Slide => {
                let right = sample.ask(fault, |i, board| [slide(board, direction(i))]);
                setup.check(
                    fault,
                    |engine| {
                        let mut moved = stale_moves(&sample, 1);
                        engine.slide(boards, &numbers, merges, moved.as_out()).map(|()| moved)
                    },
                    |ours| judge_moves(&right, &ours, |right| right),
                );
            }
            Call::Afterstates => {
                let right = sample.ask(fault, |_, board| Direction::ALL.map(|d| slide(board, d)));
                setup.check(
                    fault,
                    |engine| {
                        let mut moved = stale_moves(&sample, 4);
                        engine.afterstates(boards, merges, moved.as_out()).map(|()| moved)
                    },
                    |ours| judge_moves(&right, &ours, |right| right),
                );
            }
            Call::LegalMoves => {
                let right = sample.ask(fault, |_, board| [reference::legal_moves(board)]);
                setup.check(
                    fault,
                    |engine| {
                        let mut legal = vec![[true; 4]; sample.count()];
                        engine.legal_moves(boards, &mut legal).map(|()| legal)
                    },
                    |ours| right.same("the legal moves", &ours, |right| right),
                );
            }
            Call::Spawn => {
                let right = sample.ask(fault, |i, board| {
                    let mut board = board.clone();
                    reference::spawn(&mut board, &mut seeds.stream(i), four);
                    board.concat()
                });
                setup.check(
                    fault,
                    |engine| {
                        let mut after = vec![STALE; sample.cells.len()];
                        engine.spawn(boards, seeds.get(), four, &mut after).map(|()| after)
                    },
                    |ours| right.same("the spawn", &ours, |right| right),
                );
            }
            // These grow with the square of a board.
            Call::SpawnOutcomes if sample.cells.len() * sample.shape.cells() > 1 << 22 => {}
            Call::SpawnOutcomes => {
                let right = sample.ask(fault, |_, board| -> (Vec<_>, Vec<_>) {
                    reference::spawn_outcomes(board, four).into_iter().unzip()
                });
                setup.check(
                    fault,
                    |engine| {
                        let mut chances = vec![-1.0; 2 * sample.cells.len()];
                        let mut after = vec![STALE; chances.len() * sample.shape.cells()];
                        engine.spawn_outcomes(boards, four, &mut after, &mut chances)?;
                        Ok((after, chances))
                    },
                    |ours| {
                        right.same("the outcomes", &ours.0, |right| right.0.concat());
                        right.same("their probabilities", &ours.1, |right| &right.1);
                    },
                );
            }
            Call::Step => {
                let right = sample.ask(fault, |i, board| {
                    let mut board = board.clone();
                    let (reward, moved) =
                        reference::step(&mut board, direction(i), &mut seeds.stream(i), four);
                    ([(board.concat(), reward, moved)], [reference::legal_moves(&board)])
                });
                setup.check(
                    fault,
                    |engine| {
                        let mut moved = stale_moves(&sample, 1);
                        let mut masks = vec![[true; 4]; sample.count()];
                        engine.step(
                            boards,
                            &numbers,
                            seeds.get(),
                            four,
                            moved.as_out(),
                            &mut masks,
                        )?;
                        Ok((moved, masks))
                    },
                    |(moved, masks)| {
                        judge_moves(&right, &moved, |right| &right.0);
                        right.same("the mask", &masks, |right| right.1);
                    },
                );
            }
            Call::Symmetries => {
                let right = sample.ask(fault, |_, board| reference::symmetries(board));
                let moves = matching_moves(sample.shape);
                setup.check(
                    fault,
                    |engine| {
                        let mut images = vec![STALE; sample.cells.len() * moves.len()];
                        engine.symmetries(&sample.cells, sample.shape, &mut images).map(|()| images)
                    },
                    |ours| {
                        right.same("the images", &ours, |right| {
                            Vec::from_iter(right.iter().flat_map(|image| image.0.concat()))
                        });
                        let matching =
                            reference::symmetries(sample.first()).into_iter().map(|image| image.1);
                        assert_eq!(moves, Vec::from_iter(matching));
                    },
                );
            }
        }
    }

    fn arguments(&self, call: Call, scale: Scale) -> Arguments {
        use Call::*;
        let rng = &mut Rng::new(self.seed.into());
        let cells = if scale.count.is_some() { 24 } else { self.effort.of(96) };
        let mut boards = self.tiles.draw(cells, MAX_EXPONENT, scale, rng);
        self.edits.iter().for_each(|edit| edit.apply(&mut boards, |n| n % (MAX_EXPONENT + 1)));
        let mut sample = Sample::new(boards, scale, rng);
        let mut directions = match self.direction {
            Some(n) => vec![Direction::ALL[usize::from(n % 4)]],
            None => (0..sample.count()).map(|_| Direction::ALL[below(rng, 4)]).collect(),
        };
        let mut seeds = Seeds::draw(self.seed_each, sample.count(), rng);
        let mut four = f64::from(self.four_probability) / 255.0;

        let mistake = self.mistake.among(&["boards", "boards", "directions", "seeds", "four"]);
        let fault = too_long(&sample).or_else(|| match (mistake?, call) {
            (_, Symmetries) => None,
            ("directions", Slide | Step) => {
                directions.resize(sample.count() + 1, Direction::Up);
                Some(("the number of directions", None))
            }
            ("seeds", Spawn | Step) => {
                seeds = Seeds::Each(vec![0; sample.count() - 1]);
                Some(("the number of seeds", None))
            }
            ("four", Spawn | SpawnOutcomes | Step) => {
                four = [f64::NAN, -0.1, 1.1][below(rng, 3)];
                Some(("four_probability", None))
            }
            _ => Some(sample.spoil("boards", MAX_EXPONENT, rng)),
        });
        Arguments { sample, directions, seeds, four, fault }
    }
}
