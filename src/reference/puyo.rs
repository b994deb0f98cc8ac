//! One game of Puyo.

use std::collections::{HashSet, VecDeque};

use super::{Grid, Twin, fall, settle};
use crate::games::Puyo;
use crate::{Rng, SettleRules};

/// The naive twin of [`Puyo`].
#[derive(Clone, Debug)]
pub struct TwinPuyo {
    game: Puyo,
    field: Grid,
    sequence: VecDeque<u8>,
}

/// Runs a field's chain, and returns the score of each link.
pub fn chain(game: Puyo, field: &mut Grid) -> Vec<i64> {
    let garbage = if game.colours <= 5 { 6 } else { game.colours + 1 };
    let rules = SettleRules { k: game.k, garbage: Some(garbage), hidden_rows: 1 };
    let mut scores = Vec::new();
    for (link, round) in settle(field, rules).expect("the rules are sound").iter().enumerate() {
        let colours: HashSet<u8> = round.groups.iter().map(|group| group.0).collect();
        let mut bonus =
            [0, 8, 16, 32, 64].get(link).copied().unwrap_or_else(|| 64 + 32 * (link - 4));
        bonus += [0, 0, 3, 6, 12, 24, 48, 96, 192, 384][colours.len()];
        let mut cells = 0;
        for &(_, size) in &round.groups {
            cells += size;
            bonus += match size - game.k {
                0 => 0,
                extra @ 1..=6 => extra + 1,
                _ => 10,
            };
        }
        scores.push((10 * cells * bonus.clamp(1, 999)) as i64);
    }
    scores
}

/// For each action, the field with the pair landed, or nothing if it cannot get there.
pub fn placements(field: &Grid, [axis, child]: [u8; 2]) -> Vec<Option<Grid>> {
    let (visible, columns) = (field.len() - 1, field[0].len() as isize);
    let height =
        |c: isize| field.iter().filter(|row| row.get(c as usize).is_some_and(|&t| t != 0)).count();
    let entry = (columns - 1) / 2;
    let reaches = |target: isize| {
        let step = (target - entry).signum();
        let passes = |c: isize| {
            let kick = height(c - step) >= visible - 1 || height(c - 2 * step) >= visible;
            height(c) < visible || (height(c) == visible && kick)
        };
        height(entry) < visible && (1..=(target - entry).abs()).all(|n| passes(entry + n * step))
    };
    let drop = |halves: [(isize, u8); 2]| {
        let mut field = field.clone();
        for (column, colour) in halves {
            fall(&mut field);
            if field[0][column as usize] == 0 {
                field[0][column as usize] = colour;
            }
        }
        fall(&mut field);
        Some(field).filter(|_| halves.iter().all(|half| reaches(half.0)))
    };
    let above = (0..columns).map(|c| drop([(c, axis), (c, child)]));
    let below = (0..columns).map(|c| drop([(c, child), (c, axis)]).filter(|_| height(c) < visible));
    let right = (0..columns - 1).map(|c| drop([(c, axis), (c + 1, child)]));
    let left = (1..columns).map(|c| drop([(c, axis), (c - 1, child)]));
    above.chain(below).chain(right).chain(left).collect()
}

fn shuffle(colours: usize, rng: &mut Rng) -> Vec<u8> {
    let mut bag = Vec::new();
    for colour in 1..=colours {
        bag.resize(256 * colour / colours, colour as u8);
    }
    let (mut stream, mut sequence) = (Rng(rng.bits()), Vec::new());
    while !bag.is_empty() {
        let bits = stream.bits();
        for half in [bits >> 32, bits & 0xffff_ffff] {
            sequence.push(bag.remove(((half * bag.len() as u64) >> 32) as usize));
        }
    }
    let opening: HashSet<&u8> = sequence[..4].iter().collect();
    if opening.len() <= 3 { sequence } else { shuffle(colours, rng) }
}

impl Twin for TwinPuyo {
    type Game = Puyo;

    fn start(game: Puyo, rng: &mut Rng, given: Option<&Grid>) -> Self {
        let mut field = given.cloned().unwrap_or(vec![vec![0; game.columns]; game.rows]);
        chain(game, &mut field);
        Self { game, field, sequence: shuffle(game.colours.into(), rng).into() }
    }

    fn board(&self) -> &Grid {
        &self.field
    }

    fn preview(&self) -> Vec<u8> {
        self.sequence.iter().take(6).copied().collect()
    }

    fn legal(&self) -> Vec<bool> {
        placements(&self.field, [1, 1]).iter().map(Option::is_some).collect()
    }

    fn play(&mut self, action: usize, _: &mut Rng) -> (i64, f64) {
        let pair = [self.sequence[0], self.sequence[1]];
        self.sequence.rotate_left(2);
        self.field = placements(&self.field, pair).remove(action).expect("the action is legal");
        let links = chain(self.game, &mut self.field);
        let points = links.iter().sum();
        (points, if self.game.reward_chains { links.len() as f64 } else { points as f64 })
    }

    fn won(&self) -> bool {
        false
    }
}
