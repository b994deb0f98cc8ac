//! What the recipes of all cases share: awkward sizes, edits, mistakes and seeds.

use arbitrary::Arbitrary;
use reference::Grid;
use tilefall::{BoardSeeds, Rng};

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

/// How far a case is blown up past its recipe. The default is not at all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scale {
    /// The boards are repeated to make this many.
    pub count: Option<usize>,
    /// There is one board, of this shape.
    pub shape: Option<(usize, usize)>,
}

/// The work that a case may ask of the reference. Most cases are small, and so they are many.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Effort(u8);

impl Effort {
    /// One case in sixteen has enough boards for several tasks of several vectors.
    pub fn scale(self) -> Scale {
        Scale {
            count: (self.0 / 16 == 11).then(|| 35 + 17 * usize::from(self.0 % 16)),
            shape: None,
        }
    }

    pub fn of(self, usual: usize) -> usize {
        usual
            << match self.0 {
                ..192 => 0,
                192..240 => 2,
                240..254 => 4,
                254.. => 6,
            }
    }
}

/// One case in eight makes a mistake, which the engine must refuse.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub struct Mistake(u8);

impl Mistake {
    pub fn among<T: Copy>(self, kinds: &[T]) -> Option<T> {
        Some(kinds[usize::from(self.0.checked_sub(224)?) % kinds.len()])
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
        fn pick<T>(items: &mut [T], index: u8) -> &mut T {
            &mut items[usize::from(index) % items.len()]
        }
        let board: &mut Grid = pick(boards, self.board);
        let row: &mut Vec<u8> = pick(board, self.row);
        *pick(row, self.column) = value(self.value);
    }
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

pub fn below(rng: &mut Rng, bound: usize) -> usize {
    rng.below(bound as u32) as usize
}

pub fn grid(rows: usize, columns: usize, mut cell: impl FnMut(usize, usize) -> u8) -> Grid {
    (0..rows).map(|r| (0..columns).map(|c| cell(r, c)).collect()).collect()
}

/// The sum of the values of a 2048 board's tiles.
pub fn tile_sum(board: &Grid) -> u64 {
    board.iter().flatten().filter(|&&exponent| exponent != 0).map(|&exponent| 1 << exponent).sum()
}
