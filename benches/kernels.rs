//! The kernels and games on one thread of every backend, beside the naive reference.
//!
//! `cargo bench` runs them all, and `cargo bench -- settle` some. An element is a board or a step.

use std::ops::RangeInclusive;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput};
use itertools::Itertools;
use reference::{Twin, Twin2048, TwinPuyo, batch};
use tilefall::games::{Batch, Chains, Episodes, Game2048, Puyo, Seats, Seeds, Start, Step};
use tilefall::{
    Backend, Boards, Direction, Engine, Merges, Moved, Result, Rng, SettleRules, Shape,
};

/// Times the reference, and each backend once it has given the reference's answer.
fn compare<T: PartialEq>(
    criterion: &mut Criterion,
    name: &str,
    elements: usize,
    naive: impl Fn() -> T,
    fast: impl Fn(&Engine) -> Result<T>,
) -> Result<()> {
    let expected = naive();
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(elements as u64)).sampling_mode(SamplingMode::Flat);
    group.bench_function("reference", |bencher| bencher.iter(&naive));
    for backend in Backend::available() {
        let engine = Engine::default().backend(backend).threads(1);
        assert!(fast(&engine)? == expected, "{name}: {} is wrong", backend.name());
        group.bench_function(backend.name(), |bencher| bencher.iter(|| fast(&engine)));
    }
    Ok(())
}

fn random(count: usize, values: RangeInclusive<u8>) -> Vec<u8> {
    let mut rng = Rng::new(count as u64);
    (0..count).map(|_| values.start() + rng.below(values.len() as u32) as u8).collect()
}

fn settle(criterion: &mut Criterion) -> Result<()> {
    for (count, rows, columns, colours, k) in
        [(64, 100, 10, 4, 4), (64, 100, 10, 2, 10), (1, 256, 256, 4, 4)]
    {
        let cells = random(count * rows * columns, 1..=colours);
        let (boards, rules) =
            (Boards::new(&cells, Shape::new(rows, columns)?)?, SettleRules::new(k));
        compare(
            criterion,
            &format!("settle {rows}x{columns}, {colours} colours, k={k}"),
            count,
            || batch::settle(boards, rules),
            |engine| engine.settle(boards, rules),
        )?;
    }
    Ok(())
}

fn slide(criterion: &mut Criterion) -> Result<()> {
    let count = 4096;
    let directions = random(count, 0..=3).iter().map(|&d| Direction::ALL[d as usize]).collect_vec();
    for side in [4, 6] {
        let cells = random(count * side * side, 0..=6);
        let boards = Boards::new(&cells, Shape::new(side, side)?)?;
        compare(
            criterion,
            &format!("slide {side}x{side}"),
            count,
            || batch::slide(boards, &directions),
            |engine| engine.slide(boards, &directions, Merges::Once),
        )?;
        compare(
            criterion,
            &format!("afterstates {side}x{side}"),
            count,
            || batch::afterstates(boards),
            |engine| {
                let mut moved = Moved::zeroed(boards.shape(), 4 * count)?;
                engine.afterstates(boards, Merges::Once, moved.as_out()).map(|()| moved)
            },
        )?;
    }
    Ok(())
}

fn resolve(criterion: &mut Criterion) -> Result<()> {
    let (count, shape) = (1024, Shape::new(Puyo::TSU.rows, Puyo::TSU.columns)?);
    let cells = random(count * shape.cells(), 1..=Puyo::TSU.colours);
    let fields = Boards::new(&cells, shape)?;
    compare(
        criterion,
        "resolve full Puyo fields",
        count,
        || batch::resolve(fields),
        |engine| {
            let (mut fields, mut lengths, mut scores) =
                (vec![0; cells.len()], vec![0; count], vec![0; count]);
            let out = Chains { fields: &mut fields, lengths: &mut lengths, scores: &mut scores };
            Puyo::TSU.resolve(engine, &cells, out)?;
            Ok((fields, lengths, scores))
        },
    )
}

/// Records random legal play, and times its replay. `turns` should outlast a typical game.
fn step<T: Twin>(
    criterion: &mut Criterion,
    name: &str,
    game: T::Game,
    count: usize,
    turns: usize,
) -> Result<()> {
    let start = |engine: &Engine| -> Result<Batch<T::Game>> {
        let mut batch = Batch::new(game, count, Episodes::default(), 0)?;
        batch.reset(engine, Start::new(Seeds::One(0)))?;
        Ok(batch)
    };

    let (engine, mut rng, mut actions) = (Engine::default(), Rng::new(0), Vec::new());
    let mut batch = start(&engine)?;
    for turn in 0..turns {
        for mask in batch.masks(&engine, Seats::All)?.chunks(batch.layout().actions) {
            let legal = mask.iter().positions(|&legal| legal == 1);
            actions.push(legal.max_by_key(|_| rng.bits()).unwrap_or(0) as u8);
        }
        batch.step(&engine, &actions[turn * count..], &mut Step::default())?;
    }

    let replay = |engine: &Engine| {
        let (mut batch, mut rewards) = (start(engine)?, Vec::with_capacity(actions.len()));
        let mut step = Step::default();
        for turn in actions.chunks(count) {
            batch.step(engine, turn, &mut step)?;
            rewards.extend(&step.rewards);
        }
        Ok((step.report.observation.parts.remove(0), rewards))
    };
    compare(criterion, name, actions.len(), || batch::replay::<T>(game, count, &actions), replay)
}

fn main() -> Result<()> {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_millis(1200))
        .configure_from_args();
    settle(&mut criterion)?;
    slide(&mut criterion)?;
    resolve(&mut criterion)?;
    step::<Twin2048>(&mut criterion, "step 2048", Game2048::CLASSIC, 256, 160)?;
    step::<TwinPuyo>(&mut criterion, "step Puyo", Puyo::TSU, 128, 64)?;
    criterion.final_summary();
    Ok(())
}
