//! Endgame tables on grids: their values by plain recursion, and the play that follows from them.

use std::collections::BTreeMap;

use tilefall::solver::Stage;
use tilefall::{Direction, Expectimax, Merges};

use crate::slide::slide_any;
use crate::{Grid, TwinSearch, spawns, symmetries};

type Places = [[i64; 4]; 4];
pub(crate) const PLACES: Places = [[1, 2, 3, 7], [4, 5, 6, 7], [7, 8, 8, 9], [9, 9, 10, 10]];
const SEARCH_PLACES: Places = [[1, 2, 3, 12], [4, 5, 8, 10], [7, 7, 8, 12], [8, 10, 12, 12]];

/// The chance of each afterstate that a table keeps. Locked cells hold 15.
pub struct TwinStage {
    stage: Stage,
    chances: BTreeMap<Grid, f64>,
    /// The best of them for each sum of the other tiles.
    bests: BTreeMap<u64, f64>,
}

impl TwinStage {
    pub fn new(stage: Stage, mut kept: Vec<Grid>) -> Self {
        let mut twin = Self { stage, chances: BTreeMap::new(), bests: BTreeMap::new() };
        kept.sort_by_key(|after| free_sum(stage, after));
        for after in kept.into_iter().rev() {
            let outcomes = spawns(&after, 0.1);
            let chance = outcomes.iter().map(|(board, odds)| odds * twin.state(board)).sum();
            let best = twin.bests.entry(free_sum(stage, &after)).or_default();
            *best = best.max(chance);
            twin.chances.insert(after, chance);
        }
        twin
    }

    /// What the table should hold for an afterstate.
    pub fn share(&self, after: &Grid) -> f64 {
        let best = self.bests[&free_sum(self.stage, after)];
        if best > 0.0 { self.chances[after] / best } else { 0.0 }
    }

    /// The afterstates of the moves that leave the locked tiles in place.
    pub(crate) fn moves(stage: Stage, board: &Grid) -> Vec<Grid> {
        let mut distinct = board.clone();
        distinct[0][..stage.locks].copy_from_slice(&[22, 21, 20][..stage.locks]);
        let stays = |after: &Grid| after[0][..stage.locks] == distinct[0][..stage.locks];
        let allowed = slides(&distinct).into_iter().flatten().filter(stays);
        allowed.map(|after| with_locks(stage, &after)).collect()
    }

    fn state(&self, board: &Grid) -> f64 {
        Self::moves(self.stage, board).iter().map(|it| self.afterstate(it)).fold(0.0, f64::max)
    }

    fn afterstate(&self, after: &Grid) -> f64 {
        let sum = free_sum(self.stage, after);
        if is_finished(self.stage, after) {
            return 1.0 - 0.002 * ((sum - (1 << self.stage.goal)) / 2) as f64;
        }
        let best = self.bests.get(&sum).copied().unwrap_or(0.0);
        self.chances.get(after).copied().unwrap_or_else(|| 0.8 * best * tidiness(after, PLACES))
    }
}

/// The naive twin of [`Endgames::choose`](tilefall::solver::Endgames::choose), for one board.
/// `table` is asked for afterstates whose locked cells hold 15.
pub fn endgame_values(
    board: &Grid,
    depth: usize,
    table: &dyn Fn(Stage, &Grid) -> Option<f64>,
) -> [f64; 4] {
    let cost = |image: &Grid| -> u128 {
        let cells = image.concat().into_iter().zip(PLACES.concat());
        cells.map(|(tile, place)| 4u128.pow(tile.into()) * place as u128).sum()
    };
    let mut images = symmetries(board);
    images.sort_by_key(|(image, _)| cost(image));
    let edges = if stage_of(&images[0].0).is_some_and(|it| it.locks == 1) { 2 } else { 1 };
    let known = images[..edges].iter().find_map(|it| Some((looked_up(&it.0, table)?, it.1)));
    let (image, directions) = &images[0];
    let (worths, directions) =
        known.unwrap_or_else(|| (searched(image, depth, table), *directions));
    directions.map(|direction| worths[direction as usize])
}

fn looked_up(board: &Grid, table: &dyn Fn(Stage, &Grid) -> Option<f64>) -> Option<[f64; 4]> {
    let stage = stage_of(board).filter(|&stage| !is_finished(stage, board))?;
    if board.concat()[stage.locks..].iter().any(|&tile| tile > stage.goal) {
        return None;
    }
    let afters = slides(board);
    let known = [0, 1, 2, 3].map(|direction| {
        let after = afters[direction].as_ref()?;
        if after[0][..stage.locks] != board[0][..stage.locks] {
            None
        } else if is_finished(stage, after) {
            Some(expectimax(board, 4, &|_| 1.0)[direction])
        } else {
            table(stage, &with_locks(stage, after))
        }
    });
    let looks = |after: &Grid| tidiness(after, PLACES);
    let worths = [0, 1, 2, 3].map(|i| known[i].or(afters[i].as_ref().map(looks)));
    let worths = worths.map(|worth| worth.unwrap_or(f64::NEG_INFINITY));
    let best = (0..4).find(|&one| worths.iter().all(|&other| other <= worths[one]))?;
    known[best].map(|_| worths)
}

fn searched(board: &Grid, depth: usize, table: &dyn Fn(Stage, &Grid) -> Option<f64>) -> [f64; 4] {
    let value = |after: &Grid| {
        let stage = stage_of(after).filter(|it| !after.concat()[it.locks..].contains(&it.goal));
        let known = stage.and_then(|stage| table(stage, &with_locks(stage, after)));
        known.unwrap_or_else(|| tidiness(after, SEARCH_PLACES))
    };
    let is_opening = board.concat().iter().all(|&tile| tile < 10);
    expectimax(board, if is_opening { depth.min(3) } else { depth }, &value)
}

/// Points only break ties.
fn expectimax(board: &Grid, depth: usize, value: &dyn Fn(&Grid) -> f64) -> [f64; 4] {
    let scale = 2f64.powi(50);
    let scaled = |after: &Grid| scale * value(after);
    let settings = Expectimax { depth: Some(depth), prune: 0.01, ..Expectimax::default() };
    TwinSearch { settings, value: Some(&scaled) }.worths(board).map(|worth| worth / scale)
}

fn stage_of(board: &Grid) -> Option<Stage> {
    let [a, b, c] = [0, 1, 2].map(|column| board[0][column]);
    match [a, b, c].map(|tile| tile >= 10) {
        [true, true, true] => (a > b && b > c).then_some(Stage { locks: 3, goal: c.min(12) }),
        [true, true, false] => (a > b).then_some(Stage { locks: 2, goal: 10 }),
        [true, false, _] => Some(Stage { locks: 1, goal: 10 }),
        [false, ..] => None,
    }
}

/// Whether a stage's goal stands where it belongs.
pub(crate) fn is_finished(Stage { locks, goal }: Stage, board: &Grid) -> bool {
    board[0][locks] >= goal || (locks == 3 && board[1][2] >= goal)
}

pub(crate) fn tidiness(board: &Grid, places: Places) -> f64 {
    let tile = |row: usize, column: usize| i64::from(board[row][column].min(15));
    let height = |tile: i64| 3 * tile * tile + 2i64.pow(tile as u32) / 4;
    let rise = |near, far| (height(far) - height(near)).max(0);
    let (mut cost, mut largest_other) = (0, 0);
    for (row, column) in (0..16).map(|cell| (cell / 4, cell % 4)) {
        let here = tile(row, column);
        let is_head = row == 0 && column < 3;
        cost += places[row][column] * here * here;
        let right = (column < 3).then(|| tile(row, column + 1));
        let below = (row < 3).then(|| tile(row + 1, column));
        for next in right.into_iter().chain(below) {
            cost += rise(here, next);
            if !is_head && here > 0 && next > 0 {
                cost += 3 * (here - next).abs();
            }
        }
        if !is_head {
            largest_other = largest_other.max(here);
        }
    }
    cost += rise(tile(0, 2), largest_other);
    f64::from(4200.0 / (4200.0 + cost as f32))
}

/// The afterstate of each legal move.
fn slides(board: &Grid) -> [Option<Grid>; 4] {
    let after = |direction| slide_any(board, direction, Merges::Once).0;
    Direction::ALL.map(|direction| Some(after(direction)).filter(|after| after != board))
}

pub(crate) fn with_locks(stage: Stage, board: &Grid) -> Grid {
    let mut locked = board.clone();
    locked[0][..stage.locks].fill(15);
    locked
}

/// The sum of the tiles that are not locked.
pub fn free_sum(stage: Stage, board: &Grid) -> u64 {
    board.concat()[stage.locks..].iter().filter(|&&tile| tile > 0).map(|tile| 1 << tile).sum()
}
