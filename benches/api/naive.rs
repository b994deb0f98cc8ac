//! Times the naive reference for the Python benchmark, on bytes from standard input.
//!
//! ```text
//! naive settle ROWS COLUMNS K       boards
//! naive move ROWS COLUMNS           boards, then a direction for each
//! naive step ROWS COLUMNS           the same
//! naive playouts ROWS COLUMNS GAMES boards
//! naive groups ROWS COLUMNS         boards
//! naive afterstates ROWS COLUMNS    boards
//! naive resolve ROWS COLUMNS        Puyo fields
//! naive place ROWS COLUMNS          Puyo fields, then a pair and an action for each
//! naive 2048|Puyo GAMES             an action for each game, turn after turn
//! ```
//!
//! It prints two lines of JSON: the median seconds, and the answer as a list of flat arrays.

use std::error::Error;
use std::hint::black_box;
use std::io::Read;
use std::time::Instant;

use itertools::Itertools;
use reference::{Twin2048, TwinPuyo, batch, search};
use tilefall::games::{Game2048, Puyo};
use tilefall::{Boards, Direction, Moved, SettleRules, Settled, Shape};

const SECONDS: f64 = 0.3;

/// Prints how long `work` takes, and returns its answer.
fn time<T>(work: impl Fn() -> T) -> T {
    let mut samples = Vec::new();
    loop {
        let start = Instant::now();
        let answer = black_box(work());
        samples.push(start.elapsed().as_secs_f64());
        if samples.iter().sum::<f64>() >= SECONDS {
            samples.sort_by(f64::total_cmp);
            println!("{}", samples[samples.len() / 2]);
            return answer;
        }
    }
}

fn listed(arrays: Vec<Vec<i64>>) -> String {
    format!("{:?}", arrays.iter().format(", "))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let job = arguments.next().unwrap_or_default();
    let numbers: Vec<usize> = arguments.map(|word| word.parse()).try_collect()?;
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;

    let answer = match (job.as_str(), numbers.as_slice()) {
        ("settle", &[rows, columns, k]) => {
            let given = Boards::new(&input, Shape::new(rows, columns)?)?;
            let Settled { boards, chains, cleared, .. } =
                time(|| batch::settle(given, SettleRules::new(k)));
            format!("{boards:?}, {chains:?}, {cleared:?}")
        }
        ("move" | "step", &[rows, columns]) => {
            let shape = Shape::new(rows, columns)?;
            let directions = input.split_off(input.len() / (shape.cells() + 1) * shape.cells());
            let directions = directions.iter().map(|&d| Direction::ALL[d as usize]).collect_vec();
            let given = Boards::new(&input, shape)?;
            if job == "step" {
                listed(time(|| search::step(given, &directions)))
            } else {
                let Moved { boards, rewards, moved, .. } =
                    time(|| batch::slide(given, &directions));
                format!("{boards:?}, {rewards:?}, {moved:?}")
            }
        }
        ("playouts", &[rows, columns, count]) => {
            let given = Boards::new(&input, Shape::new(rows, columns)?)?;
            listed(time(|| search::playouts(given, count)))
        }
        ("groups", &[rows, columns]) => {
            let given = Boards::new(&input, Shape::new(rows, columns)?)?;
            listed(time(|| search::groups(given)))
        }
        ("place", &[rows, columns]) => {
            let shape = Shape::new(rows, columns)?;
            let turns = input.split_off(input.len() / (shape.cells() + 3) * shape.cells());
            let given = Boards::new(&input, shape)?;
            listed(time(|| search::place(given, turns.as_chunks().0)))
        }
        ("afterstates", &[rows, columns]) => {
            let given = Boards::new(&input, Shape::new(rows, columns)?)?;
            let Moved { boards, rewards, moved, .. } = time(|| batch::afterstates(given));
            format!("{boards:?}, {rewards:?}, {moved:?}")
        }
        ("resolve", &[rows, columns]) => {
            let given = Boards::new(&input, Shape::new(rows, columns)?)?;
            let (fields, chains, scores) = time(|| batch::resolve(given));
            format!("{fields:?}, {chains:?}, {scores:?}")
        }
        ("2048", &[count]) => {
            let (boards, rewards) =
                time(|| batch::replay::<Twin2048>(Game2048::CLASSIC, count, &input));
            format!("{boards:?}, {rewards:?}")
        }
        ("Puyo", &[count]) => {
            let (fields, rewards) = time(|| batch::replay::<TwinPuyo>(Puyo::TSU, count, &input));
            format!("{fields:?}, {rewards:?}")
        }
        _ => return Err(format!("no job {job:?} takes {} numbers", numbers.len()).into()),
    };
    println!("[{answer}]");
    Ok(())
}
