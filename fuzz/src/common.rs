//! What all cases share: awkward sizes, engines, and failures that a person can read.

use std::fmt::Debug;

use arbitrary::Arbitrary;
use tilefall::reference::Grid;
use tilefall::{Backend, BoardSeeds, Engine, Rng};

/// A side or a batch size.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Size {
    Small(u8),
    /// One below, at or one above 8, 16, 32, 64 or 128.
    NearPowerOfTwo(u8),
    Any(u8),
}

impl Size {
    pub fn get(self) -> usize {
        match self {
            Self::Small(n) => 1 + usize::from(n % 8),
            Self::NearPowerOfTwo(n) => (8 << (n % 5)) + usize::from(n / 5 % 3) - 1,
            Self::Any(n) => 1 + usize::from(n),
        }
    }
}

/// Sets one cell of a batch, so that the fuzzer can steer where the pattern does not go.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Edit {
    board: u8,
    row: u8,
    column: u8,
    value: u8,
}

impl Edit {
    pub fn apply(self, boards: &mut [Grid], value: impl Fn(u8) -> u8) {
        fn pick<T>(items: &mut [T], index: u8) -> Option<&mut T> {
            let len = items.len().max(1);
            items.get_mut(usize::from(index) % len)
        }
        let row = pick(boards, self.board).and_then(|board| pick(board, self.row));
        if let Some(cell) = row.and_then(|row| pick(row, self.column)) {
            *cell = value(self.value);
        }
    }
}

/// An engine for each backend that this CPU can run, with its name.
pub fn engines(threaded: bool) -> impl Iterator<Item = (&'static str, Engine<'static>)> {
    let engine = Engine::default().threads(if threaded { 3 } else { 1 });
    Backend::available().into_iter().map(move |backend| (backend.name(), engine.backend(backend)))
}

pub fn below(rng: &mut Rng, bound: usize) -> usize {
    rng.below(bound as u32) as usize
}

pub fn grid(rows: usize, columns: usize, mut cell: impl FnMut(usize, usize) -> u8) -> Grid {
    (0..rows).map(|r| (0..columns).map(|c| cell(r, c)).collect()).collect()
}

pub fn flatten(boards: &[Grid]) -> Vec<u8> {
    boards.iter().flatten().flatten().copied().collect()
}

pub fn picture(cells: &[u8], columns: usize) -> String {
    let cell = |&cell: &u8| if cell == 0 { "   .".into() } else { format!("{cell:4}") };
    cells.chunks(columns).map(|row| row.iter().map(cell).collect::<String>() + "\n").collect()
}

/// Panics with pictures unless the engine's board and figures are the reference's.
#[track_caller]
pub fn compare<T: Debug + PartialEq>(
    what: std::fmt::Arguments,
    before: &Grid,
    engine: (&[u8], T),
    reference: (&[u8], T),
) {
    let columns = before[0].len();
    assert!(
        engine == reference,
        "{what}\n{}\nthe engine gave {:?} and\n{}\nthe reference gave {:?} and\n{}",
        picture(&before.concat(), columns),
        engine.1,
        picture(engine.0, columns),
        reference.1,
        picture(reference.0, columns),
    );
}

/// The seeds of a call on boards.
pub enum Seeds {
    One(u64),
    Each(Vec<u64>),
}

impl Seeds {
    pub fn draw(each: bool, count: usize, rng: &mut Rng) -> Self {
        if each {
            Self::Each((0..count).map(|_| rng.bits()).collect())
        } else {
            Self::One(rng.bits())
        }
    }

    pub fn get(&self) -> BoardSeeds<'_> {
        match self {
            Self::One(seed) => BoardSeeds::One(*seed),
            Self::Each(seeds) => BoardSeeds::Each(seeds),
        }
    }

    pub fn stream(&self, board: usize) -> Rng {
        match self {
            Self::One(seed) => Rng::for_slot(*seed, board),
            Self::Each(seeds) => Rng::for_slot(seeds[board], 0),
        }
    }
}
