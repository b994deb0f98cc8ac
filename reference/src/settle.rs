//! Settle, cell by cell.

use tilefall::SettleRules;

use crate::Grid;

/// What one round did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Round {
    /// The colour and size of each group that vanished.
    pub groups: Vec<(u8, usize)>,
    /// The board with those groups, and the garbage beside them, taken out but not yet fallen.
    pub holed: Grid,
}

/// Settles `board` and returns its rounds, or nothing if the rules make no sense for it.
pub fn settle(board: &mut Grid, rules: SettleRules) -> Option<Vec<Round>> {
    if rules.k == 0 || rules.garbage == Some(0) || rules.hidden_rows > board.len() {
        return None;
    }
    let mut rounds = Vec::new();
    fall(board);
    while let Some(round) = round(board, rules) {
        board.clone_from(&round.holed);
        fall(board);
        rounds.push(round);
    }
    Some(rounds)
}

/// Drops every tile as far as it goes.
pub fn fall(board: &mut Grid) {
    for column in 0..board[0].len() {
        let mut tiles: Vec<u8> = board.iter().map(|row| row[column]).filter(|&t| t != 0).collect();
        for row in board.iter_mut().rev() {
            row[column] = tiles.pop().unwrap_or(0);
        }
    }
}

/// Takes out every large enough group, or returns nothing if there is none.
pub fn round(board: &Grid, rules: SettleRules) -> Option<Round> {
    let (rows, columns) = (rules.hidden_rows..board.len(), 0..board[0].len());
    let neighbours = |(r, c): (usize, usize)| {
        [(r.wrapping_sub(1), c), (r + 1, c), (r, c.wrapping_sub(1)), (r, c + 1)]
            .into_iter()
            .filter(|(r, c)| rows.contains(r) && columns.contains(c))
    };
    let mut seen = vec![vec![false; columns.len()]; board.len()];
    let mut round = Round { groups: Vec::new(), holed: board.clone() };
    for (r, c) in itertools::iproduct!(rows.clone(), columns.clone()) {
        let colour = board[r][c];
        if colour == 0 || Some(colour) == rules.garbage {
            continue;
        }
        let (mut group, mut stack) = (Vec::new(), vec![(r, c)]);
        while let Some((r, c)) = stack.pop() {
            if board[r][c] == colour && !seen[r][c] {
                seen[r][c] = true;
                group.push((r, c));
                stack.extend(neighbours((r, c)));
            }
        }
        if group.len() >= rules.k {
            round.groups.push((colour, group.len()));
            for (r, c) in group {
                round.holed[r][c] = 0;
                for (r, c) in
                    neighbours((r, c)).filter(|&(r, c)| Some(board[r][c]) == rules.garbage)
                {
                    round.holed[r][c] = 0;
                }
            }
        }
    }
    (!round.groups.is_empty()).then_some(round)
}

/// For each cell in reading order, the number of its group and that group's size, or zeros.
pub fn groups(board: &Grid) -> Vec<(i32, i32)> {
    let (columns, mut count) = (board[0].len(), 0);
    let mut found = vec![vec![(0, 0); columns]; board.len()];
    for (r, c) in itertools::iproduct!(0..board.len(), 0..columns) {
        if board[r][c] == 0 || found[r][c] != (0, 0) {
            continue;
        }
        count += 1;
        let (colour, mut group, mut stack) = (board[r][c], Vec::new(), vec![(r, c)]);
        while let Some((r, c)) = stack.pop() {
            if board.get(r).and_then(|row| row.get(c)) == Some(&colour) && found[r][c] == (0, 0) {
                found[r][c].0 = count;
                group.push((r, c));
                stack.extend([
                    (r.wrapping_sub(1), c),
                    (r + 1, c),
                    (r, c.wrapping_sub(1)),
                    (r, c + 1),
                ]);
            }
        }
        group.iter().for_each(|&(r, c)| found[r][c].1 = group.len() as i32);
    }
    found.concat()
}
