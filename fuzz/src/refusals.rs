//! Calls that a network and its training must refuse, each beside the nearest that they must take.

use tilefall::{
    Boards, Engine, MAX_EXPONENT, NTuple, Result, Rng, Shape, TrainSettings, Training, Weight,
};

use super::recipes::below;
use super::setup::{Fault, expect};

/// `call` must refuse what is `wrong` with this fault, and take what is `right`.
#[track_caller]
fn limit<T, A>(fault: Fault, wrong: T, right: T, mut call: impl FnMut(T) -> Result<A>) {
    expect(Some(fault), call(wrong));
    expect(None, call(right));
}

/// Tries one kind of call on a network that has these tuples.
pub fn check_network_refusal(
    engine: &Engine,
    net: &mut NTuple,
    tuples: &[Vec<usize>],
    rng: &mut Rng,
) {
    match rng.below(4) {
        0 => check_new(net.shape()),
        1 => check_update(engine, net),
        2 => check_weights(net, tuples, rng),
        _ => check_training(engine, net),
    }
}

fn check_new(shape: Shape) {
    let last = shape.cells() - 1;
    let with_second = |tuple| NTuple::new(shape, &[vec![0], tuple], 0.0);
    for wrong in [vec![], vec![1, 1], vec![last + 1, 0]] {
        limit(("tuples", Some(1)), wrong, vec![last, 0], with_second);
    }
    let with_tuples = |count| NTuple::new(shape, &vec![vec![0]; count], 0.0);
    limit(("the number of tuples", None), 0, 1, with_tuples);
    expect(Some(("the number of tuples", None)), with_tuples(1025));
    limit(("initial", None), -1.1e18, 1e18, |initial| NTuple::new(shape, &[vec![0]], initial));
    let with_columns = |columns| NTuple::new(Shape::new(1, columns)?, &[vec![0]], 0.0);
    limit(("the number of cells", None), 1, 2, with_columns);
    limit(("the number of columns", None), 129, 128, with_columns);
}

fn check_update(engine: &Engine, net: &mut NTuple) {
    let shape = net.shape();
    let mut update = |shape: Shape, tile, targets: &[f64], alpha| {
        let before = Vec::from_iter(net.weights());
        let cells = vec![tile; 2 * shape.cells()];
        let outcome = net.update(engine, Boards::new(&cells, shape)?, targets, alpha);
        assert!(outcome.is_ok() || net.weights().eq(before), "a refusal changed the network");
        outcome
    };
    let two = &[0.0; 2][..];
    let top = MAX_EXPONENT;
    limit(("the size of the boards", None), other(shape), shape, |it| update(it, 1, two, None));
    limit(("boards", Some(0)), top + 1, top, |tile| update(shape, tile, two, None));
    limit(("the number of targets", None), &two[1..], two, |it| update(shape, 1, it, None));
    limit(("alpha", None), 1.001, 1.0, |alpha| update(shape, 1, two, Some(alpha)));
    limit(("alpha", None), -0.001, 0.0, |alpha| update(shape, 1, two, Some(alpha)));
    limit(("targets", Some(1)), f64::NAN, -1e18, |it| update(shape, 1, &[0.0, it], None));
    let value = |tile| net.value(engine, Boards::new(&vec![tile; shape.cells()], shape)?);
    limit(("boards", Some(0)), top + 1, top, value);
}

fn check_weights(net: &mut NTuple, tuples: &[Vec<usize>], rng: &mut Rng) {
    let count: u32 = tuples.iter().map(|tuple| 16u32.pow(tuple.len() as u32)).sum();
    let right = Weight { place: count - 1, value: -2.0, errors: -2.0, sizes: 2.0 };
    let wrong = [
        Weight { place: count, ..right },
        Weight { value: f32::NAN, ..right },
        Weight { sizes: f32::INFINITY, ..right },
        Weight { errors: -2.5, ..right },
    ];
    let first = Weight { place: 0, value: 0.0, ..right };
    limit(("weights", Some(1)), wrong[below(rng, 4)], right, |second| {
        let outcome = net.set_weights(&[first, second]);
        assert_eq!(net.weights().next() == Some(first), outcome.is_ok());
        outcome
    });
}

fn check_training(engine: &Engine, net: &mut NTuple) {
    let shape = net.shape();
    let usual = TrainSettings::default;
    let set = |settings| Training::new(shape, 0).set(settings);
    limit(("alpha", None), 1.001, 1.0, |it| set(TrainSettings { alpha: Some(it), ..usual() }));
    limit(("lambda_", None), 1.001, 1.0, |lambda| set(TrainSettings { lambda, ..usual() }));
    let set_odds = |four_probability| set(TrainSettings { four_probability, ..usual() });
    limit(("four_probability", None), 1.001, 1.0, set_odds);
    let set_second_start = |tile| {
        let start = [vec![1; shape.cells()], vec![tile; shape.cells()]].concat();
        set(TrainSettings { start, ..usual() })
    };
    limit(("the highest exponent in start", None), 41, 40, set_second_start);
    limit(("start", Some(1)), 0, 1, set_second_start);
    let train = |shape| net.train(engine, &mut Training::new(shape, 0), 0);
    limit(("the size of the boards", None), other(shape), shape, train);
}

/// Another shape, with as many cells if there is one.
fn other(shape: Shape) -> Shape {
    let rows = if shape.rows() == 1 { shape.cells() } else { 1 };
    Shape::new(rows, shape.cells() / rows).unwrap()
}
