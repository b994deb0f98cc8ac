//! A batch of boards, and failures on it that a person can read.

use std::fmt::Debug;

use reference::Grid;
use tilefall::{Boards, Rng, Shape};

use super::recipes::{Scale, below};
use super::setup::Fault;

/// What the room for a result holds before the call, which must write all of it.
pub const STALE: u8 = 0xee;

/// A batch of up to this many boards is judged whole. A larger one is sampled, mostly near its end.
const JUDGED: usize = 300;

pub struct Sample {
    pub shape: Shape,
    pub cells: Vec<u8>,
    /// The batch is these, over and over.
    boards: Vec<Grid>,
    /// The boards whose results are compared.
    judged: Vec<usize>,
}

impl Sample {
    pub fn new(boards: Vec<Grid>, scale: Scale, rng: &mut Rng) -> Self {
        let shape = Shape::new(boards[0].len(), boards[0][0].len()).unwrap();
        let mut cells = Vec::with_capacity(boards.len() * shape.cells());
        boards.iter().flatten().for_each(|row| cells.extend_from_slice(row));
        let Some(count) = scale.count else {
            return Self { shape, cells, judged: (0..boards.len()).collect(), boards };
        };
        let mut cells = cells.repeat(count.div_ceil(boards.len()));
        cells.truncate(count * shape.cells());
        let judged = match count {
            ..=JUDGED => (0..count).collect(),
            _ => (0..40)
                .map(|i| count - 1 - below(rng, 1 + (count >> (i % 20)).min(count - 1)))
                .collect(),
        };
        Self { shape, cells, boards, judged }
    }

    pub fn boards(&self) -> Boards<'_> {
        Boards::new(&self.cells, self.shape).unwrap()
    }

    pub fn count(&self) -> usize {
        self.boards().count()
    }

    pub fn first(&self) -> &Grid {
        &self.boards[0]
    }

    /// Puts a cell above `max` in one board, or in all from that one on.
    pub fn spoil(&mut self, name: &'static str, max: u8, rng: &mut Rng) -> Fault {
        let (count, size) = (self.count(), self.shape.cells());
        let first = below(rng, count) * below(rng, 2);
        let spoilt = first..if rng.below(2) == 0 { count } else { first + 1 };
        let places: Vec<usize> = spoilt.map(|board| board * size + below(rng, size)).collect();
        places.iter().for_each(|&i| self.cells[i] = [max + 1, 128, 255][below(rng, 3)]);
        (name, Some(places[0]))
    }

    /// Asks the reference about each board that is judged, unless the call is to be refused.
    pub fn ask<A>(
        &self,
        fault: Option<Fault>,
        reference: impl Fn(usize, &Grid) -> A,
    ) -> Answers<'_, A> {
        let judged = self.judged.iter().filter(|_| fault.is_none());
        Answers(self, judged.map(|&i| reference(i, &self.boards[i % self.boards.len()])).collect())
    }
}

/// What the reference says of a sample's boards.
pub struct Answers<'a, A>(&'a Sample, Vec<A>);

impl<A> Answers<'_, A> {
    /// Panics unless one of the engine's arrays holds, for each board, this `part` of its answer.
    #[track_caller]
    pub fn same<'a, T: Debug + PartialEq, Part: AsRef<[T]>>(
        &'a self,
        what: &str,
        engine: &[T],
        part: impl Fn(&'a A) -> Part,
    ) {
        let Self(sample, answers) = self;
        for (&i, answer) in sample.judged.iter().zip(answers) {
            let (part, board) = (part(answer), &sample.boards[i % sample.boards.len()]);
            let len = part.as_ref().len();
            assert_eq!(engine.len(), len * sample.count(), "the length of {what}");
            same(
                format_args!("{what} of board {i}"),
                board,
                &engine[i * len..][..len],
                part.as_ref(),
            );
        }
    }
}

/// Panics with pictures unless what the engine made of a board is what the reference did.
#[track_caller]
pub fn same<T: Debug + PartialEq>(
    what: std::fmt::Arguments,
    board: &Grid,
    engine: &[T],
    reference: &[T],
) {
    fn picture<T: Debug>(cells: &[T], columns: usize) -> String {
        let row =
            |row: &[T]| row.iter().map(|cell| format!(" {cell:3?}")).collect::<String>() + "\n";
        cells.chunks(columns).map(row).collect()
    }

    let columns = board[0].len();
    assert!(
        engine == reference,
        "{what}\n{}\nthe engine gave\n{}\nthe reference gave\n{}",
        picture(&board.concat(), columns),
        picture(engine, columns),
        picture(reference, columns),
    );
}
