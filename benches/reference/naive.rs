//! The naive reference on whole batches, with the engine's types in and out.

use tilefall::games::{Chains, Episodes, Puyo};
use tilefall::reference::{self, Episode, Grid, Twin};
use tilefall::{Boards, Direction, Moved, Rng, SettleRules, Settled};

pub fn grids(boards: Boards) -> impl Iterator<Item = Grid> {
    let shape = boards.shape();
    let grid = move |cells: &[u8]| cells.chunks(shape.columns()).map(Vec::from).collect();
    boards.cells().chunks(shape.cells()).map(grid)
}

pub fn settle(boards: Boards, rules: SettleRules) -> Settled {
    let mut all = Settled::default();
    for mut grid in grids(boards) {
        let rounds = reference::settle(&mut grid, rules).expect("the rules are sound");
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
    let (after, reward) = reference::slide(grid, direction).expect("the board is within limits");
    all.boards.extend(after.concat());
    all.rewards.push(reward);
    all.moved.push(after != *grid);
}

pub fn resolve(fields: Boards) -> Chains {
    let mut all = Chains::default();
    for mut grid in grids(fields) {
        let links = reference::chain(Puyo::TSU, &mut grid);
        all.fields.extend(grid.concat());
        all.chains.push(links.len() as i64);
        all.scores.push(links.iter().sum());
    }
    all
}

/// Plays `count` games from seed 0, a row of `actions` a turn, with next-step autoreset.
///
/// Returns the last boards and every reward.
pub fn replay<T: Twin>(game: T::Game, count: usize, actions: &[u8]) -> (Vec<u8>, Vec<f64>) {
    let start = |rng: &mut Rng| Episode::new(T::start(game, rng, None));
    let mut rngs: Vec<_> = (0..count).map(|slot| Rng::for_slot(0, slot)).collect();
    let mut slots: Vec<_> = rngs.iter_mut().map(start).collect();
    let mut rewards = Vec::new();
    for turn in actions.chunks(count) {
        for (slot, rng, &action) in itertools::izip!(&mut slots, &mut rngs, turn) {
            if slot.terminated || slot.truncated {
                *slot = start(rng);
                rewards.push(0.0);
            } else {
                rewards.push(slot.step(action.into(), rng, Episodes::default()));
            }
        }
    }
    (slots.iter().flat_map(|slot| slot.twin.board().concat()).collect(), rewards)
}
