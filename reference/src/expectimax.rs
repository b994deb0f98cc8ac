//! Expectimax on grids, one board at a time.

use std::collections::BTreeMap;

use tilefall::{Direction, Expectimax, Rules2048};

use crate::health::health;
use crate::slide::slide_any;
use crate::{Grid, spawn_outcomes};

const ILLEGAL: f64 = f64::NEG_INFINITY;

/// What a move does to the game.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    /// It is illegal, or neither slides nor spawns.
    Nothing,
    GoesOn,
    Won,
    Lost,
}

/// The naive twin of [`Engine::expectimax`](tilefall::Engine::expectimax), for one board.
#[derive(Clone, Copy)]
pub struct TwinSearch<'a> {
    pub settings: Expectimax,
    /// The value of an afterstate. With none, only its health counts.
    pub value: Option<&'a dyn Fn(&Grid) -> f64>,
}

/// One search, in which the ends of the game have a fixed worth.
struct Pass<'a> {
    search: TwinSearch<'a>,
    lost: f64,
    won: f64,
    /// The value of every afterstate that it has looked at.
    met: Vec<f64>,
}

struct Move {
    fate: Fate,
    after: Grid,
    reward: f64,
    /// With no look ahead.
    worth: f64,
    /// Its place in the next layer, if it is searched further.
    next: Option<Key>,
}

/// An afterstate and, with a value, how many halvings unlikely it is. Lines of one key are joined.
type Key = (Grid, i32);
/// The afterstates after so many moves, each with the probability of the likeliest way to it.
type Layer = BTreeMap<Key, f64>;

impl TwinSearch<'_> {
    /// The worth of each move.
    pub fn worths(self, board: &Grid) -> [f64; 4] {
        let depth = self.depth(board);
        let board = &if self.settings.downgrade { downgraded(board) } else { board.clone() };
        let pass = |lost, won| Pass { search: self, lost, won, met: Vec::new() };
        if self.value.is_none() {
            return pass(0.0, 1.0).root(board, depth);
        }

        // A loss is worth less than any value met, and a win as much as the best. The first moves
        // give a guess at both, and a search that meets more extreme values is made once more.
        let given = self.settings.lost;
        let lowest = |pass: &Pass| pass.met.iter().copied().fold(0.0, f64::min);
        let highest = |pass: &Pass| pass.met.iter().copied().reduce(f64::max);
        let below_all = |pass: &Pass| given.unwrap_or((2.0 * lowest(pass)).max(f64::MIN / 2.0));
        let mut glance = pass(0.0, 0.0);
        glance.moves(board);
        let mut first = pass(below_all(&glance), highest(&glance).or(given).unwrap_or(0.0));
        let worths = first.root(board, depth);
        let lost = if first.lost < lowest(&first) { first.lost } else { below_all(&first) };
        if lost == first.lost && self.settings.rules.win_tile.is_none() {
            return worths;
        }
        pass(lost, highest(&first).unwrap_or(first.won)).root(board, depth)
    }

    /// The depth that is asked for, or else the one that suits a board.
    pub fn depth(self, board: &Grid) -> usize {
        let cells = board.concat();
        let kinds = (1..=u8::MAX).filter(|tile| cells.contains(tile)).count();
        let room = cells.len() - if self.value.is_some() { 0 } else { kinds };
        let depths = [(256, 1), (36, 2), (12, 3), (10, 4), (9, 5), (8, 7), (0, 10)];
        let (_, depth) = depths.into_iter().find(|&(least, _)| room >= least).unwrap();
        self.settings.depth.unwrap_or(if self.value.is_some() { depth.min(3) } else { depth })
    }

    /// What each move does to the game.
    pub fn fates(self, board: &Grid) -> [Fate; 4] {
        play(board, self.settings.rules).map(|(fate, ..)| fate)
    }
}

impl Pass<'_> {
    /// No first move is pruned. A win ranks first, and a legal move that does nothing ranks last.
    fn root(&mut self, board: &Grid, depth: usize) -> [f64; 4] {
        let mut moves = self.moves(board);
        let mut layer = Layer::new();
        for first in moves.iter_mut().filter(|it| it.fate == Fate::GoesOn && depth > 1) {
            self.follow(first, 1.0, &mut layer);
        }
        let values = self.values(layer, depth - 1);
        let wins = moves.iter().filter(|it| it.fate == Fate::Won);
        let least_win = wins.map(|win| win.worth).fold(f64::INFINITY, f64::min);
        let worths = moves.map(|it| match it.fate {
            Fate::GoesOn => it.searched_worth(&values).min(least_win.next_down()),
            _ => it.worth,
        });
        match worths.into_iter().filter(|&worth| worth != ILLEGAL).reduce(f64::min) {
            Some(worst) if self.search.settings.rules.spawn_on_noop => {
                worths.map(|worth| worth.max(worst.next_down()))
            }
            _ => worths,
        }
    }

    /// For each afterstate, the average over its spawns of the best move, `depth` moves deep.
    fn values(&mut self, layer: Layer, depth: usize) -> BTreeMap<Key, f64> {
        if layer.is_empty() {
            return BTreeMap::new();
        }
        let mut next_layer = Layer::new();
        let mut positions = Vec::new();
        for (key, &reach) in &layer {
            for (board, chance, reach) in self.spawns(&key.0, reach) {
                let mut moves = self.moves(&board);
                if depth > 1 && reach >= self.search.settings.prune {
                    self.prune_and_follow(&mut moves, reach, &mut next_layer);
                }
                positions.push((key, chance, moves));
            }
        }
        let later = self.values(next_layer, depth - 1);
        let mut values = BTreeMap::new();
        for (key, chance, moves) in positions {
            let best = moves.iter().map(|it| it.searched_worth(&later)).fold(ILLEGAL, f64::max);
            let worth = if best == ILLEGAL { self.lost } else { best };
            *values.entry(key.clone()).or_default() += chance * worth;
        }
        values
    }

    /// The boards after a spawn, each with its chance and the probability of the way to it.
    fn spawns(&self, after: &Grid, reach: f64) -> Vec<(Grid, f64, f64)> {
        let Expectimax { prune, rules, .. } = self.search.settings;
        let empty = after.iter().flatten().filter(|&&cell| cell == 0).count() as f64;
        let each_cell = reach * (1.0 / empty);
        let mut four = rules.four_probability;
        // If the rarer tile is too unlikely, the other stands in for it.
        if each_cell * four.min(1.0 - four) < prune {
            four = if four > 0.5 { 1.0 } else { 0.0 };
        }
        let tile_chances = [1.0 - four, four].into_iter().cycle();
        let mut spawns = Vec::new();
        for ((cells, chance), of_tile) in spawn_outcomes(after, four).into_iter().zip(tile_chances)
        {
            if chance > 0.0 {
                let board = cells.chunks(after[0].len()).map(<[u8]>::to_vec).collect();
                spawns.push((board, chance, each_cell * of_tile));
            }
        }
        spawns
    }

    /// Of the moves that go on, follows those that look nearly as good as the best of them.
    fn prune_and_follow(&self, moves: &mut [Move; 4], reach: f64, layer: &mut Layer) {
        let prune = self.search.settings.prune;
        let going_on = Vec::from_iter(moves.iter_mut().filter(|it| it.fate == Fate::GoesOn));
        let best = going_on.iter().map(|it| it.worth).fold(ILLEGAL, f64::max);
        let margin = if self.search.value.is_some() { 0.02 } else { 0.001 };
        let slack = margin * (reach / prune).sqrt() * (best - self.lost).abs();
        for candidate in going_on {
            if prune > 0.0 && candidate.worth < best - slack {
                candidate.worth = ILLEGAL;
            } else {
                self.follow(candidate, reach, layer);
            }
        }
    }

    /// Enters a move's afterstate in a layer. With a value, all from 1 up to 2 count as 1.5, all
    /// from 0.5 up to 1 as 0.75, and so on.
    fn follow(&self, followed: &mut Move, mut reach: f64, layer: &mut Layer) {
        let mut halvings = 0;
        if self.search.value.is_some() {
            while reach < 0.5f64.powi(halvings) {
                halvings += 1;
            }
            reach = 1.5 * 0.5f64.powi(halvings);
        }
        let key = (followed.after.clone(), halvings);
        let likeliest = layer.entry(key.clone()).or_default();
        *likeliest = likeliest.max(reach);
        followed.next = Some(key);
    }

    fn moves(&mut self, board: &Grid) -> [Move; 4] {
        play(board, self.search.settings.rules).map(|(fate, after, points)| {
            let reward = if self.search.value.is_some() { points as f64 } else { 0.0 };
            let to_come = match fate {
                Fate::Nothing => ILLEGAL,
                Fate::Won => self.won,
                Fate::Lost => self.lost,
                Fate::GoesOn => {
                    let value = self.search.value.unwrap_or(&health)(&after);
                    self.met.push(value);
                    value
                }
            };
            Move { fate, after, reward, worth: reward + to_come, next: None }
        })
    }
}

impl Move {
    fn searched_worth(&self, values: &BTreeMap<Key, f64>) -> f64 {
        self.next.as_ref().map_or(self.worth, |key| self.reward + values[key])
    }
}

/// The fate of each move, the board that it leaves and its points.
fn play(board: &Grid, rules: Rules2048) -> [(Fate, Grid, i64); 4] {
    let empty_cells = |board: &Grid| board.iter().flatten().filter(|&&cell| cell == 0).count();
    // They gain in sum when one is made from smaller tiles, and fall in number when two merge.
    let winning_tiles = |board: &Grid| {
        let tiles = board.iter().flatten().map(|exponent| 1u64 << exponent);
        let tiles = tiles.filter(|&tile| rules.win_tile.is_some_and(|win| tile >= win));
        tiles.fold((0, 0), |(count, sum), tile| (count + 1, sum + tile))
    };
    let slides = Direction::ALL.map(|direction| slide_any(board, direction, rules.merges));
    let is_full = empty_cells(board) == 0;
    let is_stuck = slides.iter().all(|(after, _)| after == board);
    let is_over = is_stuck || (rules.lose_when_full && is_full);
    slides.map(|(after, points)| {
        let does_nothing = after == *board && (!rules.spawn_on_noop || is_full);
        let fate = if is_over || does_nothing {
            Fate::Nothing
        } else if winning_tiles(&after) != winning_tiles(board) {
            Fate::Won
        } else if rules.lose_when_full && empty_cells(&after) == 1 {
            Fate::Lost
        } else {
            Fate::GoesOn
        };
        (fate, after, points)
    })
}

/// While there is a tile of 8192 or more, halves those above the largest missing one from 1024 up.
fn downgraded(board: &Grid) -> Grid {
    let cells = board.concat();
    let largest = *cells.iter().max().expect("a board has cells");
    match (10..largest).rfind(|tile| !cells.contains(tile)) {
        Some(gap) if largest >= 13 => {
            let halve = |&tile: &u8| if tile > gap { tile - 1 } else { tile };
            downgraded(&board.iter().map(|row| row.iter().map(halve).collect()).collect())
        }
        _ => board.clone(),
    }
}
