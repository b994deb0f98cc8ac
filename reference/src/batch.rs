//! The naive reference on whole batches, with the engine's types in and out.

use tilefall::games::{Episodes, Puyo};
use tilefall::{Boards, Direction, Merges, Moved, Rng, SettleRules, Settled};

use crate::{Episode, Grid, Twin};

pub fn grids(boards: Boards) -> impl Iterator<Item = Grid> {
    let shape = boards.shape();
    let grid = move |cells: &[u8]| cells.chunks(shape.columns()).map(Vec::from).collect();
    boards.cells().chunks(shape.cells()).map(grid)
}

pub fn settle(boards: Boards, rules: SettleRules) -> Settled {
    let mut all = Settled::default();
    for mut grid in grids(boards) {
        let rounds = crate::settle(&mut grid, rules).expect("the rules are sound");
        let groups = rounds.iter().flat_map(|round| &round.groups);
        all.boards.extend(grid.concat());
        all.chains.push(rounds.len() as i64);
        all.cleared.push(groups.map(|&(_, size)| size as i64).sum());
    }
    all
}

pub fn slide(boards: Boards, directions: &[Direction]) -> Moved {
    let mut all = Moved::default();
    for (grid, &direction) in grids(boards).zip(directions) {
        push_move(&mut all, &grid, direction);
    }
    all
}

pub fn afterstates(boards: Boards) -> Moved {
    let mut all = Moved::default();
    for grid in grids(boards) {
        for direction in Direction::ALL {
            push_move(&mut all, &grid, direction);
        }
    }
    all
}

fn push_move(all: &mut Moved, grid: &Grid, direction: Direction) {
    let (after, reward) =
        crate::slide(grid, direction, Merges::Once).expect("the board is within limits");
    all.boards.extend(after.concat());
    all.rewards.push(reward);
    all.moved.push(after != *grid);
}

/// The fields once their chains have ended, the length of each chain, and its score.
pub fn resolve(given: Boards) -> (Vec<u8>, Vec<i64>, Vec<i64>) {
    let (mut fields, mut lengths, mut scores) = (Vec::new(), Vec::new(), Vec::new());
    for mut grid in grids(given) {
        let links = crate::chain(Puyo::TSU, &mut grid);
        fields.extend(grid.concat());
        lengths.push(links.len() as i64);
        scores.push(links.iter().sum());
    }
    (fields, lengths, scores)
}

/// Plays `count` games from seed 0, a row of `actions` a turn, with next-step autoreset.
///
/// Returns the last boards and every reward.
pub fn replay<T: Twin>(game: T::Game, count: usize, actions: &[u8]) -> (Vec<u8>, Vec<f64>) {
    let start = |rng: &mut Rng| Episode::new(T::start(game, rng, None, None));
    let mut rngs: Vec<_> = (0..count).map(|slot| Rng::for_slot(0, slot)).collect();
    let mut slots: Vec<_> = rngs.iter_mut().map(start).collect();
    let mut rewards = Vec::new();
    for turn in actions.chunks(count) {
        for (slot, rng, &action) in itertools::izip!(&mut slots, &mut rngs, turn) {
            if slot.terminated || slot.truncated {
                *slot = start(rng);
            } else {
                slot.step(&[action], rng, Episodes::default());
            }
            rewards.push(slot.seats[0].reward);
        }
    }
    (slots.iter().flat_map(|slot| slot.twin.observe(0).parts.remove(0)).collect(), rewards)
}
