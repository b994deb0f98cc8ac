//! Cases for the n-tuple network: its updates, its values, the search over them, and its training.

use arbitrary::Arbitrary;
use reference::{Grid, TwinNTuple, TwinSearch, legal_moves};
use tilefall::{
    Boards, Engine, Expectimax, NTuple, Outcome, Rng, Shape, TrainSettings, Training, Weight,
};

use super::expectimax::Rules;
use super::recipes::{Effort, Size, below, grid};
use super::refusals::check_network_refusal;
use super::setup::Setup;
use super::training::NaiveTraining;

#[derive(Arbitrary, Debug)]
pub struct NTupleCase {
    sides: Option<(u8, u8)>,
    tuples: u8,
    /// Few kinds of tile make boards share their weights.
    kinds: u8,
    count: Size,
    call: u8,
    effort: Effort,
    setup: Setup,
    seed: u16,
    rules: Rules,
    lost: Option<i16>,
    initial: i8,
    alpha: Option<u8>,
    lambda: u8,
    explore: bool,
    starts: u8,
    fours: u8,
    /// What is changed between two calls of training.
    change: u8,
}

/// The games that ended, and the weights.
type Trained = (Vec<Outcome>, Vec<Weight>);

impl NTupleCase {
    pub fn check(&self) {
        let rng = &mut Rng::new(self.seed.into());
        let (rows, columns) = self.sides.map_or((4, 4), |(r, c)| (1 + r % 7, 2 + c % 6));
        let shape = Shape::new(rows.into(), columns.into()).unwrap();
        let tuples = Vec::from_iter((0..=self.tuples % 5).map(|_| self.tuple(shape.cells(), rng)));
        let longest = tuples.iter().map(Vec::len).max().unwrap();
        let kinds = Vec::from_iter((0..=self.kinds % 12).map(|i| i.min(1) * rng.below(19) as u8));
        // In a large table, each weight that learns takes a page of memory.
        let count = if longest > 5 { 1 } else { self.count.get().min(self.effort.of(8)) };
        let mut board =
            |_| grid(shape.rows(), shape.columns(), |_, _| kinds[below(rng, kinds.len())]);
        let grids = Vec::from_iter((0..2 * count).map(&mut board));
        let targets = Vec::from_iter((0..count).map(|_| f64::from(rng.below(2000)) - 500.0));

        // The first half of the boards are learned, and all are rated.
        let initial = 10.0 * f64::from(self.initial);
        let alpha = self.alpha.map(fraction);
        let mut twin = TwinNTuple::new(&tuples, initial);
        grids.iter().zip(&targets).for_each(|(board, &target)| twin.update(board, target, alpha));
        let cells = grids.concat().concat();
        let right = Vec::from_iter(grids.iter().map(|board| twin.value(board)));
        let [learned, all] =
            [count, 2 * count].map(|n| Boards::new(&cells[..n * shape.cells()], shape).unwrap());
        let new_net = || NTuple::new(shape, &tuples, initial).unwrap();
        let mut naive = None;
        self.setup.each_engine(|engine| {
            let mut net = new_net();
            net.update(&engine, learned, &targets, alpha).unwrap();
            assert_close(&net.value(&engine, all).unwrap(), &right);
            let copy = |net: &NTuple| {
                let mut copy = new_net();
                copy.set_weights(&Vec::from_iter(net.weights())).unwrap();
                copy
            };
            match self.call % 16 {
                0 | 1 => self.check_search(&engine, &net, &grids[0]),
                2 | 3 if longest <= 4 => assert_weights(&net, &twin),
                4..=7 if longest <= 3 => check_network_refusal(&engine, &mut net, &tuples, rng),
                8 if longest <= 3 => {
                    let right = naive.get_or_insert_with(|| self.train_naively(copy(&net), &grids));
                    assert!(self.train(&engine, net, &grids) == *right, "training went otherwise");
                }
                9 if longest <= 3 && shape.cells() <= 6 => self.check_threads(&engine, net),
                _ => {}
            }
        });
    }

    fn check_search(&self, engine: &Engine, net: &NTuple, board: &Grid) {
        let settings = Expectimax {
            depth: Some(if net.shape().cells() > 16 { 1 } else { 2 }),
            rules: self.rules.get(board[0][0]),
            lost: self.lost.map(f64::from),
            ..Expectimax::default()
        };
        // The default for `lost` jumps with the values, so the twin takes the network's own.
        let value = |board: &Grid| {
            let cells = board.concat();
            net.value(engine, Boards::new(&cells, net.shape()).unwrap()).unwrap()[0]
        };
        let cells = board.concat();
        let ours =
            engine.expectimax(Boards::new(&cells, net.shape()).unwrap(), settings, Some(net));
        let right = TwinSearch { settings, value: Some(&value) }.worths(board);
        assert_close(&ours.unwrap().values[0], &right);
    }

    /// Trains twice on one thread. The second call carries on, and can fill a stretch.
    fn train(&self, engine: &Engine, mut net: NTuple, grids: &[Grid]) -> Trained {
        let engine = engine.threads(1);
        let mut training = Training::new(net.shape(), self.seed.into());
        training.set(self.train_settings(grids)).unwrap();
        let mut ended = net.train(&engine, &mut training, 96).unwrap();
        match self.changed_settings(grids) {
            Some(settings) => training.set(settings).unwrap(),
            None => training.reseed(1),
        }
        ended.extend(net.train(&engine, &mut training, self.later_moves()).unwrap());
        (ended, net.weights().collect())
    }

    fn train_naively(&self, mut net: NTuple, grids: &[Grid]) -> Trained {
        let stream = Rng::for_slot(self.seed.into(), 0);
        let mut training = NaiveTraining::new(&mut net, stream, self.train_settings(grids));
        let mut ended = training.train(96);
        match self.changed_settings(grids) {
            Some(settings) => training.set(settings),
            None => training.reseed(Rng::for_slot(1, 0)),
        }
        ended.extend(training.train(self.later_moves()));
        (ended, net.weights().collect())
    }

    fn later_moves(&self) -> u64 {
        if self.change < 128 { 200 } else { 1200 }
    }

    /// With none, the seed changes.
    fn changed_settings(&self, grids: &[Grid]) -> Option<TrainSettings> {
        let mut settings = self.train_settings(grids);
        match self.change % 8 {
            0 => return None,
            1 => settings.explore = !settings.explore,
            2 => settings.start.clear(),
            3 => settings.four_probability /= 2.0,
            4 => settings.lambda /= 2.0,
            5 => settings.alpha = Some(0.5),
            _ => {}
        }
        Some(settings)
    }

    /// While nothing is learned, each thread plays the games of its own stream, however many.
    fn check_threads(&self, engine: &Engine, mut net: NTuple) {
        let settings = TrainSettings { alpha: Some(0.0), ..self.train_settings(&[]) };
        let mut training = Training::new(net.shape(), self.seed.into());
        training.set(settings.clone()).unwrap();
        let take_turns = || {
            std::thread::yield_now();
            false
        };
        let ended =
            net.train(&engine.threads(2).stop_when(&take_turns), &mut training, 400).unwrap();
        assert!(ended.is_sorted());

        let mut scores = Vec::new();
        for thread in 0..2 {
            let stream = Rng::for_slot(self.seed.into(), thread);
            let alone = NaiveTraining::new(&mut net, stream, settings.clone()).train(400);
            scores.extend(alone.iter().map(|game| game.score));
        }
        for game in ended {
            let found = scores.iter().position(|&score| score == game.score);
            scores.swap_remove(found.expect("no thread plays such a game"));
        }
    }

    /// Games may begin on some of `grids`.
    fn train_settings(&self, grids: &[Grid]) -> TrainSettings {
        let playable = grids.iter().filter(|board| legal_moves(board).contains(&true));
        TrainSettings {
            alpha: self.alpha.map(fraction),
            lambda: fraction(self.lambda),
            explore: self.explore,
            start: playable.take(usize::from(self.starts % 4)).flat_map(|it| it.concat()).collect(),
            four_probability: fraction(self.fours),
        }
    }

    /// Different cells. Long tuples have large tables, and so are rare.
    fn tuple(&self, cells: usize, rng: &mut Rng) -> Vec<usize> {
        let mut left = Vec::from_iter(0..cells);
        let longest = if rng.below(48) == 0 { 7 } else { 4 };
        (0..=below(rng, longest.min(cells))).map(|_| left.remove(below(rng, left.len()))).collect()
    }
}

fn fraction(byte: u8) -> f64 {
    f64::from(byte) / 255.0
}

/// A stored network is its weights, so each must be in the place that the twin has it in.
fn assert_weights(net: &NTuple, twin: &TwinNTuple) {
    let mut right = twin.weights.clone();
    for Weight { place, value, errors, sizes } in net.weights() {
        let right = right.remove(&place).expect("no board has read this weight");
        assert_close(&[value, errors, sizes].map(f64::from), &right);
    }
    for unlisted in right.into_values() {
        assert_close(&[0.0; 3], &unlisted);
    }
}

/// The engine's weights are single floats, and targets are in the thousands.
#[track_caller]
fn assert_close(ours: &[f64], right: &[f64]) {
    let close = |(a, b): (&f64, &f64)| a == b || (a - b).abs() < 0.25 + 1e-4 * b.abs().min(1e6);
    assert!(
        ours.len() == right.len() && ours.iter().zip(right).all(close),
        "{ours:?} is not {right:?}"
    );
}
