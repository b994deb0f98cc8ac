//! Cases for the n-tuple network: its updates, its values, the search over them, and its training.

use arbitrary::Arbitrary;
use reference::{Grid, TwinNTuple, TwinSearch, legal_moves};
use tilefall::{Boards, Expectimax, NTuple, Rng, Shape, TrainSettings, Training};

use super::players::Rules;
use super::recipes::{Effort, Size, below, grid};
use super::setup::{Setup, expect};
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
}

impl NTupleCase {
    pub fn check(&self) {
        let rng = &mut Rng::new(self.seed.into());
        let (rows, columns) = self.sides.map_or((4, 4), |(r, c)| (1 + r % 7, 2 + c % 6));
        let shape = Shape::new(rows.into(), columns.into()).unwrap();
        let tuples = Vec::from_iter((0..=self.tuples % 5).map(|_| self.tuple(shape.cells(), rng)));
        let kinds = Vec::from_iter((0..=self.kinds % 12).map(|i| i.min(1) * rng.below(19) as u8));
        let count = self.count.get().min(self.effort.of(8));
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
        let [learned, all, first] =
            [count, 2 * count, 1].map(|n| Boards::new(&cells[..n * shape.cells()], shape).unwrap());
        self.setup.each_engine(|engine| {
            let [mut net, mut copy] =
                [(); 2].map(|()| NTuple::new(shape, &tuples, initial).unwrap());
            expect(
                Some(("the number of targets", None)),
                net.update(&engine, all, &targets, alpha),
            );
            net.update(&engine, learned, &targets, alpha).unwrap();
            assert_close(&net.value(&engine, all).unwrap(), &right);
            match self.call % 8 {
                0 => {
                    let depth = if shape.cells() > 16 { 1 } else { 2 };
                    let rules = self.rules.get();
                    let lost = self.lost.map(f64::from);
                    let exact = Expectimax { depth: Some(depth), prune: 0.0, ..Default::default() };
                    let settings = Expectimax { rules, lost, ..exact };
                    let ours = engine.expectimax(first, settings, Some(&net)).unwrap();
                    // The default for `lost` jumps with the values, so both take the network's.
                    let value = |board: &Grid| {
                        let cells = board.concat();
                        net.value(&engine, Boards::new(&cells, shape).unwrap()).unwrap()[0]
                    };
                    let worths = TwinSearch::by_value(&grids[0], depth, rules, &value, lost);
                    assert_close(&ours.values[0], &worths);
                }
                1 if tuples.iter().all(|tuple| tuple.len() < 4) => {
                    copy.set_weights(&Vec::from_iter(net.weights())).unwrap();
                    let settings = self.train_settings(&grids);
                    let mut training = Training::new(shape, self.seed.into());
                    training.set(settings.clone()).unwrap();
                    let mut naive = NaiveTraining::new(&mut copy, self.seed.into(), settings);
                    // The second call carries on, and is long enough to fill a stretch.
                    for moves in [100, 1200] {
                        let ended = net.train(&engine.threads(1), &mut training, moves).unwrap();
                        assert_eq!(ended, naive.train(moves));
                    }
                    assert!(net.weights().eq(copy.weights()), "naive training learned otherwise");
                }
                _ => {}
            }
        });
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

    /// Different cells. One tuple in 64 has as many as six.
    fn tuple(&self, cells: usize, rng: &mut Rng) -> Vec<usize> {
        let (mut left, longest) =
            (Vec::from_iter(0..cells), if rng.below(64) == 0 { 6 } else { 4 });
        (0..=below(rng, longest.min(cells))).map(|_| left.remove(below(rng, left.len()))).collect()
    }
}

fn fraction(byte: u8) -> f64 {
    f64::from(byte) / 255.0
}

/// The engine's weights are single floats, and targets are in the thousands.
#[track_caller]
fn assert_close(ours: &[f64], right: &[f64]) {
    let close = |(a, b): (&f64, &f64)| a == b || (a - b).abs() < 0.5;
    assert!(
        ours.len() == right.len() && ours.iter().zip(right).all(close),
        "{ours:?} is not {right:?}"
    );
}
