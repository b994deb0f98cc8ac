//! Cases for expectimax, by health and by a value, with every setting.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use arbitrary::Arbitrary;
use reference::{Fate, Grid, TwinSearch};
use tilefall::{
    Boards, Choice, Engine, Error, Expectimax, MAX_EXPONENT, Merges, Result, Rng, Rules2048, Shape,
    Value,
};

use super::choices::assert_first_best;
use super::recipes::{Effort, Mistake, Scale, below, grid};
use super::sample::Sample;
use super::setup::{Fault, Setup};

/// Small boards can be searched deep.
const SMALL: [(usize, usize); 12] = [
    (4, 4),
    (4, 4),
    (4, 4),
    (3, 3),
    (3, 3),
    (2, 3),
    (3, 2),
    (2, 2),
    (2, 4),
    (3, 4),
    (1, 5),
    (5, 2),
];
/// These are at the limits of the lanes, or on both sides of a change in the default depth.
const ODD: [(usize, usize); 12] = [
    (1, 1),
    (11, 1),
    (3, 5),
    (5, 4),
    (5, 5),
    (5, 7),
    (6, 6),
    (7, 6),
    (8, 8),
    (15, 17),
    (16, 16),
    (2, 128),
];
/// The powers of two are met exactly by the probabilities of some lines.
const PRUNES: [f64; 12] =
    [0.0, 0.0, 0.0003, 0.003, 0.003, 0.003, 0.01, 0.03125, 0.05, 0.125, 0.25, 1.0];
/// From this byte up, a case leaves the depth to the engine.
const DEFAULT_DEPTH: u8 = 224;

#[derive(Arbitrary, Debug)]
pub struct ExpectimaxCase {
    shape: u8,
    /// The largest tile, and how many other kinds there are.
    top: u8,
    kinds: u8,
    /// How many cells in 16 are empty.
    empty: u8,
    count: u8,
    depth: u8,
    prune: u8,
    downgrade: bool,
    value: Option<Noise>,
    lost: Option<i8>,
    rules: Rules,
    effort: Effort,
    mistake: Mistake,
    setup: Setup,
    seed: u16,
}

#[derive(Arbitrary, Debug)]
pub struct Rules {
    four_probability: u8,
    /// Otherwise the next three are as in the classic game.
    unusual: bool,
    spawn_on_noop: bool,
    win_tile: Option<u8>,
    lose_when_full: bool,
    chain_merges: bool,
}

impl Rules {
    /// A tile that wins is near `top`, an exponent.
    pub fn get(&self, top: u8) -> Rules2048 {
        let win_tile = self.win_tile.map(|less| 1 << (top + 2).saturating_sub(less % 5).max(2));
        Rules2048 {
            four_probability: match self.four_probability {
                ..96 => 0.1,
                96..176 => f64::from(self.four_probability % 5) / 4.0,
                176.. => f64::from(self.four_probability - 175) / 81.0,
            },
            spawn_on_noop: self.unusual && self.spawn_on_noop,
            win_tile: win_tile.filter(|_| self.unusual),
            lose_when_full: self.unusual && self.lose_when_full,
            merges: if self.chain_merges { Merges::Chained } else { Merges::Once },
        }
    }
}

/// A value with no pattern, so that a line which is wrongly searched or cut short shows.
#[derive(Arbitrary, Clone, Copy, Debug)]
struct Noise {
    lowest: u8,
    spread: u8,
    batch: u8,
    #[arbitrary(default)]
    is_broken: bool,
}

impl Noise {
    fn lowest(self) -> f64 {
        [0.0, 0.0, 500.0, -1.0, -5.0, -50.0, -1000.0, -6e307][usize::from(self.lowest % 8)]
    }

    fn of(self, cells: &[u8]) -> f64 {
        let spread = [1, 3, 12, 100, 100, 1000][usize::from(self.spread % 6)];
        self.lowest() + f64::from(Rng::new(crc32fast::hash(cells).into()).below(spread))
    }

    fn write(self, boards: Boards, values: &mut [f64]) {
        for (board, value) in boards.cells().chunks(boards.shape().cells()).zip(values) {
            *value = if self.is_broken { f64::NAN } else { self.of(board) };
        }
    }
}

impl Value for Noise {
    fn rate(&self, _: &Engine, boards: Boards, values: &mut [f64]) -> Result<()> {
        assert!(boards.count() == values.len() && values.len() <= self.batch().max(1));
        self.write(boards, values);
        Ok(())
    }

    /// A large batch makes several boards share a search.
    fn batch(&self) -> usize {
        [0, 7, 300, 4096, 1 << 24, 1 << 24][usize::from(self.batch % 6)]
    }
}

/// A value that fails once it has rated too many boards.
struct Metered {
    noise: Noise,
    limit: usize,
    rated: AtomicUsize,
}

impl Value for Metered {
    fn rate(&self, _: &Engine, boards: Boards, values: &mut [f64]) -> Result<()> {
        if self.rated.fetch_add(values.len(), Relaxed) + values.len() > self.limit {
            return Err(Error::Interrupted);
        }
        self.noise.write(boards, values);
        Ok(())
    }

    fn batch(&self) -> usize {
        256
    }
}

impl ExpectimaxCase {
    pub fn check(&self) {
        let rng = &mut Rng::new(self.seed.into());
        let boards = self.boards(rng);
        let mut settings = self.settings();
        let deepest = self.deepest(&boards, settings);
        settings.depth = match self.depth {
            ..192 => Some(deepest),
            192..DEFAULT_DEPTH => Some(1 + usize::from(self.depth) % deepest),
            DEFAULT_DEPTH.. => None,
        };
        let plain = |board: &Grid| self.value.unwrap().of(&board.concat());
        let twin = TwinSearch { settings, value: self.value.is_some().then_some(&plain) };
        let count = 1 + usize::from(self.count % 5);
        let mut sample =
            Sample::new(boards.clone(), Scale { count: Some(count), shape: None }, rng);
        let mut noise = self.value;
        let goes_on = twin.fates(&boards[0]).contains(&Fate::GoesOn);
        let fault = self.spoil(&mut sample, &mut settings, noise.as_mut().filter(|_| goes_on), rng);
        let value = noise.as_ref().map(|noise| noise as &dyn Value);

        // A default depth may be too much for the twin, which then says only what that depth is.
        let right = |board: &Grid| {
            let depth = twin.depth(board);
            if depth <= deepest {
                return twin.worths(board);
            }
            let cells = board.concat();
            let board = Boards::new(&cells, sample.shape).unwrap();
            let settings = Expectimax { depth: Some(depth), ..settings };
            Engine::default().expectimax(board, settings, value).unwrap().values[0]
        };
        let right = Vec::from_iter(boards.iter().filter(|_| fault.is_none()).map(right));

        let search = |engine: &Engine| {
            // By health, lines are joined and so pruned within one part of a layer. The twin knows
            // only whole layers, which these are unless tasks are made small.
            let by_parts = value.is_none() && settings.prune > 0.0;
            let engine = if by_parts { engine.task_limit(0) } else { *engine };
            engine.expectimax(sample.boards(), settings, value)
        };
        // Sums are made in another order, and their terms may cancel.
        let scale = self.value.map_or(0.0, |noise| noise.lowest().abs() + 2000.0);
        self.setup.over(count).check(fault, search, |ours: Choice<4>| {
            assert_eq!(ours.values.len(), count);
            assert_first_best(&ours);
            for (i, ours) in ours.values.into_iter().enumerate() {
                let board = &boards[i % boards.len()];
                let right = right[i % boards.len()];
                let close = |move_: usize| {
                    let gap = (ours[move_] - right[move_]).abs();
                    let bound = 1e-12 * (scale + right[move_].abs());
                    ours[move_] == right[move_] || (gap.is_finite() && gap <= bound)
                };
                assert!(
                    (0..4).all(close),
                    "{board:?} has {ours:?}, not {right:?}, by {settings:?}"
                );
                assert_ranks(ours, twin.fates(board));
            }
        });
    }

    /// One or two boards. Their tiles are small, as new ones are, or near the largest.
    fn boards(&self, rng: &mut Rng) -> Vec<Grid> {
        let first_odd = if self.depth >= DEFAULT_DEPTH { 128 } else { 216 };
        let shapes = if self.shape < first_odd { SMALL } else { ODD };
        let (rows, columns) = shapes[usize::from(self.shape) % shapes.len()];
        let mut tiles = vec![self.top()];
        for _ in 0..self.kinds % 24 {
            let near_top = self.top().saturating_sub(rng.below(7) as u8).max(1);
            let small = 1 + rng.below(4) as u8;
            tiles.push(if rng.below(3) == 0 { small } else { near_top });
        }
        let mut empty = [0, 1, 1, 2, 2, 3, 5, 8][usize::from(self.empty % 8)];
        if self.empty >= 250 {
            empty = 15;
        }
        let mut cell =
            |_, _| if rng.below(16) < empty { 0 } else { tiles[below(rng, tiles.len())] };
        let count = if self.count < 170 || self.count.is_multiple_of(5) { 1 } else { 2 };
        (0..count).map(|_| grid(rows, columns, &mut cell)).collect()
    }

    fn top(&self) -> u8 {
        if self.top < 224 { 3 + self.top % 16 } else { MAX_EXPONENT - self.top % 32 }
    }

    fn settings(&self) -> Expectimax {
        let rules = self.rules.get(self.top());
        let prune = PRUNES[usize::from(self.prune) % PRUNES.len()];
        Expectimax {
            depth: None,
            // A default depth can be great.
            prune: if self.depth >= DEFAULT_DEPTH { prune.max(0.02) } else { prune },
            lost: self.value.and(self.lost).map(|lost| 8.0 * f64::from(lost)),
            downgrade: self.downgrade && rules.win_tile.is_none(),
            rules,
        }
    }

    /// The greatest depth that the twin can afford, going by the engine's work at each.
    fn deepest(&self, boards: &[Grid], settings: Expectimax) -> usize {
        let shape = Shape::new(boards[0].len(), boards[0][0].len()).unwrap();
        let cells = boards.concat().concat();
        let like_health = Noise { lowest: 0, spread: 5, batch: 0, is_broken: false };
        let noise = self.value.unwrap_or(like_health);
        let limit = self.effort.of(30_000).min(400_000) / (8 + shape.cells());
        let value = Metered { noise, limit, rated: AtomicUsize::new(0) };
        let is_too_deep = |&depth: &usize| {
            let settings = Expectimax { depth: Some(depth), ..settings };
            let boards = Boards::new(&cells, shape).unwrap();
            Engine::default().threads(1).expectimax(boards, settings, Some(&value)).is_err()
        };
        (2..=12).find(is_too_deep).map_or(12, |depth| depth - 1)
    }

    /// Makes any mistake. `noise` is given if the search will ask it.
    fn spoil(
        &self,
        sample: &mut Sample,
        settings: &mut Expectimax,
        noise: Option<&mut Noise>,
        rng: &mut Rng,
    ) -> Option<Fault> {
        let four = "four_probability";
        let names = ["boards", "depth", "prune", four, "win_tile", "lost", "downgrade", "value"];
        let name = self.mistake.among(&names)?;
        let either = below(rng, 2);
        match name {
            "boards" if either == 0 => {
                *sample = Sample::new(vec![vec![vec![1; 129]]], Scale::default(), rng);
                return Some(("the number of columns", None));
            }
            "boards" => return Some(sample.spoil(name, MAX_EXPONENT, rng)),
            "depth" => settings.depth = Some([0, 13][either]),
            "prune" => settings.prune = [-0.001, 1.001][either],
            "four_probability" => settings.rules.four_probability = [-0.001, 1.001][either],
            "win_tile" => settings.rules.win_tile = Some([2, 12][either]),
            "lost" if self.value.is_none() => settings.lost = Some(0.0),
            "lost" => settings.lost = Some([f64::NAN, f64::NEG_INFINITY][either]),
            "downgrade" => {
                settings.downgrade = true;
                settings.rules.win_tile = Some(2048);
            }
            _ => {
                noise?.is_broken = true;
                return Some(("the value of a board", None));
            }
        }
        Some((name, None))
    }
}

/// A win ranks above playing on, and doing nothing below all else, if only by the last bit.
fn assert_ranks(worths: [f64; 4], fates: [Fate; 4]) {
    for lower in 0..4 {
        for higher in 0..4 {
            let must_differ = match fates[lower] {
                Fate::Nothing => fates[higher] != Fate::Nothing,
                Fate::GoesOn => fates[higher] == Fate::Won,
                _ => false,
            };
            assert!(!must_differ || worths[lower] < worths[higher], "{worths:?} for {fates:?}");
        }
    }
}
