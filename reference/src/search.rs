//! The naive reference of the functions for search, on whole batches. Each draws from seed 0, and
//! gives the arrays of the Python result, flat.

use tilefall::games::Puyo;
use tilefall::{Boards, Direction, Rng};

use crate::batch::grids;

fn add<T: Into<i64>>(array: &mut Vec<i64>, items: impl IntoIterator<Item = T>) {
    array.extend(items.into_iter().map(T::into));
}

pub fn step(boards: Boards, directions: &[Direction]) -> Vec<Vec<i64>> {
    let [mut after, mut rewards, mut changed, mut masks] = Default::default();
    for (i, (mut grid, &direction)) in grids(boards).zip(directions).enumerate() {
        let (reward, moved) = crate::step(&mut grid, direction, &mut Rng::for_slot(0, i), 0.1);
        add(&mut after, grid.concat());
        add(&mut rewards, [reward]);
        add(&mut changed, [moved]);
        add(&mut masks, crate::legal_moves(&grid));
    }
    vec![after, rewards, changed, masks]
}

pub fn playouts(boards: Boards, count: usize) -> Vec<Vec<i64>> {
    let games = grids(boards).enumerate().flat_map(|(i, grid)| {
        let mut seeds = Rng::for_slot(0, i);
        (0..count).map(move |_| crate::playout(&grid, &mut seeds, u64::MAX, 0.1))
    });
    <[_; 2]>::from(games.unzip::<_, _, Vec<_>, Vec<_>>()).into()
}

pub fn groups(boards: Boards) -> Vec<Vec<i64>> {
    let (labels, sizes) = grids(boards)
        .flat_map(|grid| crate::groups(&grid))
        .map(|(label, size)| (i64::from(label), i64::from(size)))
        .unzip();
    vec![labels, sizes]
}

/// A turn is the two colours of a pair, and an action.
pub fn place(fields: Boards, turns: &[[u8; 3]]) -> Vec<Vec<i64>> {
    let [mut after, mut chains, mut scores, mut legal, mut masks] = Default::default();
    for (grid, &[axis, child, action]) in grids(fields).zip(turns) {
        let placed = crate::place(Puyo::TSU, &grid, [axis, child], action.into());
        add(&mut legal, [placed.is_some()]);
        let (grid, links) = placed.unwrap_or((grid, Vec::new()));
        add(&mut after, grid.concat());
        add(&mut chains, [links.len() as i64]);
        add(&mut scores, [links.iter().sum::<i64>()]);
        add(&mut masks, crate::reachable(&grid));
    }
    vec![after, chains, scores, legal, masks]
}
