//! What the beam search thinks of a field, cell by cell. A link is worth 1000.

use itertools::iproduct;
use tilefall::games::Puyo;

use crate::{Grid, chain, reachable};

const ROWS: usize = 13;
const COLUMNS: usize = 6;
const GARBAGE: u8 = 6;

/// A row and a column. Row 0 is hidden.
type Cell = (usize, usize);

/// The promise of a field that is at rest: its best chain, what that leaves, and its build.
pub fn promise(field: &Grid) -> i32 {
    let mut best = 0;
    let mut rest = field.clone();
    for (worth, mut probe) in (1..=5).flat_map(|colour| triggers(field, colour)) {
        let worth = worth + 1000 * chain(Puyo::TSU, &mut probe).len() as i32;
        if worth > best {
            best = worth;
            rest = probe;
        }
    }
    let spare = -50 * coloured(&rest).count() as i32 + 240 * (across(&rest) + upright(&rest));
    let puyos = field.iter().flatten().filter(|&&cell| cell != 0).count();
    let dead_weight = (puyos - coloured(field).count()) as i32;
    let build = 100 * across(field) + 60 * upright(field) - 120 * dead_weight;
    best + spare + build + skyline(field)
}

/// The field with each stack of up to three that sets off a colour, and the worth of that trigger.
///
/// Shorter stacks come first. A column gets one stack at most, and each must touch a new group.
fn triggers(field: &Grid, colour: u8) -> Vec<(i32, Grid)> {
    let legal = reachable(field);
    let mut triggers = Vec::new();
    let mut used_columns = Vec::new();
    let mut used_cells = Vec::new();
    for (missing, column) in iproduct!(1..=3, 0..COLUMNS) {
        let height = height(field, column);
        if !legal[column] || height + missing >= ROWS || used_columns.contains(&column) {
            continue;
        }
        let stack = Vec::from_iter((1..=missing).map(|up| (ROWS - height - up, column)));
        let group = joined_to(field, &stack, colour);
        if group.len() + missing < 4 || group.iter().all(|cell| used_cells.contains(cell)) {
            continue;
        }
        used_columns.push(column);
        used_cells.extend(group.iter().copied());
        let bears_another = |&(r, c): &Cell| field[r - 1][c] != 0 && !group.contains(&(r - 1, c));
        if group.iter().any(bears_another) {
            let mut probe = field.clone();
            for (r, c) in stack {
                probe[r][c] = colour;
            }
            triggers.push((220 * height as i32 - 100 * missing as i32, probe));
        }
    }
    triggers
}

/// The visible puyos of a colour that would be in one group with a stack of it.
fn joined_to(field: &Grid, stack: &[Cell], colour: u8) -> Vec<Cell> {
    let mut group = Vec::new();
    let mut waiting = stack.to_vec();
    while let Some((r, c)) = waiting.pop() {
        for (r, c) in [(r - 1, c), (r + 1, c), (r, c.wrapping_sub(1)), (r, c + 1)] {
            let is_visible = (1..ROWS).contains(&r) && c < COLUMNS;
            if is_visible && field[r][c] == colour && !group.contains(&(r, c)) {
                group.push((r, c));
                waiting.push((r, c));
            }
        }
    }
    group
}

fn height(field: &Grid, column: usize) -> usize {
    field.iter().filter(|row| row[column] != 0).count()
}

/// The visible puyos that are not garbage.
fn coloured(field: &Grid) -> impl Iterator<Item = Cell> {
    iproduct!(1..ROWS, 0..COLUMNS).filter(|&(r, c)| field[r][c] != 0 && field[r][c] != GARBAGE)
}

/// How many of those have their own colour to the left.
fn across(field: &Grid) -> i32 {
    coloured(field).filter(|&(r, c)| c > 0 && field[r][c - 1] == field[r][c]).count() as i32
}

/// How many of those stand on their own colour.
fn upright(field: &Grid) -> i32 {
    coloured(field).filter(|&(r, c)| r + 1 < ROWS && field[r + 1][c] == field[r][c]).count() as i32
}

/// The best skyline is a smooth bowl, which leaves room where pairs enter.
fn skyline(field: &Grid) -> i32 {
    let height = |column| height(field, column) as i32;
    let mut worth = 40 * (height(0) + height(5) - height(2) - height(3));
    for column in 1..COLUMNS {
        let step = (height(column) - height(column - 1)).abs();
        worth -= 70 * step + 12 * step * step;
    }
    for (column, safe) in [(1, 11), (2, 9), (3, 10), (4, 11)] {
        worth -= 150 * (height(column) - safe).max(0);
    }
    worth
}
