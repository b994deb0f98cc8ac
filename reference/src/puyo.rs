//! One game of Puyo.

use std::collections::{HashSet, VecDeque};

use tilefall::games::{Observation, Preview, Puyo};
use tilefall::{Rng, SettleRules};

use crate::{Grid, Outcome, Twin, fall, settle};

/// The naive twin of [`Puyo`].
#[derive(Clone, Debug)]
pub struct TwinPuyo {
    game: Puyo,
    field: Grid,
    sequence: Sequence,
}

/// The pairs that are dealt.
#[derive(Clone, Debug)]
pub(super) struct Sequence {
    colours: u8,
    /// The puyos in sight, then those that are left of their lap.
    puyos: VecDeque<u8>,
    key: u64,
}

/// The rules by which a game's fields settle.
pub fn rules(game: Puyo) -> SettleRules {
    let garbage = if game.colours <= 5 { 6 } else { game.colours + 1 };
    SettleRules { k: game.k, garbage: Some(garbage), hidden_rows: 1 }
}

/// Runs a field's chain, and returns the score of each link.
pub fn chain(game: Puyo, field: &mut Grid) -> Vec<i64> {
    let mut scores = Vec::new();
    for (link, round) in settle(field, rules(game)).expect("the rules are sound").iter().enumerate()
    {
        let colours: HashSet<u8> = round.groups.iter().map(|group| group.0).collect();
        let mut bonus =
            [0, 8, 16, 32, 64].get(link).copied().unwrap_or_else(|| 64 + 32 * (link - 4));
        bonus += [0, 0, 3, 6, 12, 24, 48, 96, 192, 384][colours.len()];
        let mut cells = 0;
        for &(_, size) in &round.groups {
            cells += size;
            bonus += match if game.k < 4 { size + 4 - game.k } else { size } {
                4 => 0,
                counted @ 5..=10 => counted - 3,
                _ => 10,
            };
        }
        scores.push((10 * cells * bonus.clamp(1, 999)) as i64);
    }
    scores
}

/// For each action, the column of each half and which of the pair it is, in the order they drop.
fn drops(columns: isize) -> impl Iterator<Item = [(isize, usize); 2]> {
    let (axis, child) = (0, 1);
    let above = (0..columns).map(move |c| [(c, axis), (c, child)]);
    let below = (0..columns).map(move |c| [(c, child), (c, axis)]);
    let right = (0..columns - 1).map(move |c| [(c, axis), (c + 1, child)]);
    let left = (1..columns).map(move |c| [(c, axis), (c - 1, child)]);
    above.chain(below).chain(right).chain(left)
}

/// For each action, whether a pair can get there.
pub fn reachable(field: &Grid) -> Vec<bool> {
    let (visible, columns) = (field.len() - 1, field[0].len());
    let heights: Vec<usize> =
        (0..columns).map(|c| field.iter().filter(|row| row[c] != 0).count()).collect();
    let height = |c: isize| heights.get(c as usize).copied().unwrap_or(0);
    let entry = (columns as isize - 1) / 2;
    let reaches = |target: isize| {
        let step = (target - entry).signum();
        let passes = |c: isize| {
            let kick = height(c - step) >= visible - 1 || height(c - 2 * step) >= visible;
            height(c) < visible || (height(c) == visible && kick)
        };
        height(entry) < visible && (1..=(target - entry).abs()).all(|n| passes(entry + n * step))
    };
    let legal = |[(first, half), (second, _)]: [(isize, usize); 2]| {
        let axis_fits = half == 0 || height(first) < visible;
        reaches(first) && reaches(second) && axis_fits
    };
    drops(columns as isize).map(legal).collect()
}

/// The field with a pair landed on it.
pub fn land(field: &Grid, pair: [u8; 2], action: usize) -> Grid {
    let mut field = field.clone();
    fall(&mut field);
    for (column, half) in drops(field[0].len() as isize).nth(action).expect("the action exists") {
        if let Some(row) = field.iter_mut().rfind(|row| row[column as usize] == 0) {
            row[column as usize] = pair[half];
        }
    }
    field
}

/// The field after a placement with the score of each link, or nothing if that is illegal.
pub fn place(game: Puyo, field: &Grid, pair: [u8; 2], action: usize) -> Option<(Grid, Vec<i64>)> {
    let mut after = reachable(field)[action].then(|| land(field, pair, action))?;
    let links = chain(game, &mut after);
    Some((after, links))
}

fn full_bag(colours: u8) -> Vec<u8> {
    let mut bag = Vec::new();
    for colour in 1..=colours {
        bag.resize(256 * usize::from(colour) / usize::from(colours), colour);
    }
    bag
}

/// Puts the last puyos of a lap, or all of them, in the order that a key gives.
fn shuffle(mut bag: Vec<u8>, key: u64) -> Vec<u8> {
    let (mut stream, mut sequence) = (Rng::from_state(key), Vec::new());
    bag.sort_unstable();
    (0..(256 - bag.len()) / 2).for_each(|_| _ = stream.bits());
    while !bag.is_empty() {
        let bits = stream.bits();
        for half in [bits >> 32, bits & 0xffff_ffff] {
            sequence.push(bag.remove(((half * bag.len() as u64) >> 32) as usize));
        }
    }
    sequence
}

impl Sequence {
    pub fn deal(colours: u8, rng: &mut Rng) -> Self {
        let key = rng.bits();
        let puyos = shuffle(full_bag(colours), key);
        if puyos[..4].iter().collect::<HashSet<_>>().len() > 3 {
            return Self::deal(colours, rng);
        }
        Self { colours, puyos: puyos.into(), key }
    }

    pub fn show(&mut self, preview: Preview) {
        let preview = preview.as_flattened();
        let mut bag = full_bag(self.colours);
        for colour in preview {
            bag.remove(bag.binary_search(colour).expect("the game deals this colour"));
        }
        self.puyos = [preview, &shuffle(bag, self.key)].concat().into();
    }

    pub fn redraw(&mut self, rng: &mut Rng) {
        self.key = rng.bits();
        let hidden = self.puyos.split_off(6);
        self.puyos.extend(shuffle(hidden.into(), self.key));
    }

    pub fn preview(&self) -> Vec<u8> {
        self.puyos.iter().take(6).copied().collect()
    }

    /// The puyos in sight, then those that are left of their lap.
    pub fn rest(&self) -> Vec<u8> {
        self.puyos.clone().into()
    }

    pub fn take(&mut self) -> [u8; 2] {
        let pair = [self.puyos[0], self.puyos[1]];
        self.puyos.drain(..2);
        if self.puyos.len() < 6 {
            self.puyos.extend(shuffle(full_bag(self.colours), self.key));
        }
        pair
    }
}

impl Twin for TwinPuyo {
    type Game = Puyo;

    fn start(game: Puyo, rng: &mut Rng, given: Option<&[Grid]>, preview: Option<Preview>) -> Self {
        let empty = vec![vec![0; game.columns]; game.rows];
        let mut field = given.map_or(empty, |given| given[0].clone());
        chain(game, &mut field);
        let mut sequence = Sequence::deal(game.colours, rng);
        if let Some(preview) = preview {
            sequence.show(preview);
        }
        Self { game, field, sequence }
    }

    fn observe(&self, _: usize) -> Observation {
        Observation {
            parts: vec![self.field.concat(), self.sequence.preview()],
            counts: Vec::new(),
        }
    }

    fn legal(&self, _: usize) -> Vec<bool> {
        reachable(&self.field)
    }

    fn play(&mut self, actions: &[Option<usize>], _: bool, _: &mut Rng) -> Vec<Outcome> {
        let Some(action) = actions[0] else { return vec![Outcome::default()] };
        self.field = land(&self.field, self.sequence.take(), action);
        let links = chain(self.game, &mut self.field);
        let points = links.iter().sum();
        let reward = if self.game.reward_chains { links.len() as f64 } else { points as f64 };
        vec![Outcome { points, reward, note: links.len() as i64, over: false }]
    }

    fn redraw(&mut self, rng: &mut Rng) {
        self.sequence.redraw(rng);
    }
}
