//! The beam search of Puyo, on plain lists of fields.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use tilefall::games::{Pair, Puyo, Standing};
use tilefall::{Beam, Rng};

use crate::promise::promise;
use crate::versus::garbage_rate;
use crate::{Grid, chain, fall, land, reachable};

const ACTIONS: usize = 22;
const LOST: i32 = -100_000;

/// The naive twin of [`Engine::beam`](tilefall::Engine::beam): the search from one field.
pub struct TwinBeam {
    legal: Vec<bool>,
    in_sight: usize,
    score: Option<u32>,
    /// Those for an aim at links, and those for an aim at a score.
    drawn: Vec<Future>,
    fixed: Vec<Future>,
}

/// The search through one sequence of pairs.
#[derive(Clone)]
struct Future {
    /// The lines that are still followed, best first.
    lines: Vec<Line>,
    /// For each first action, the promise of its best field after the latest pair.
    promises: [i32; ACTIONS],
    chains: Vec<Chain>,
}

#[derive(Clone)]
struct Line {
    field: Grid,
    /// The first actions that lead to it.
    roots: BTreeSet<usize>,
}

/// A chain that a first action leads to, after `ply` other pairs.
#[derive(Clone)]
struct Chain {
    root: usize,
    ply: usize,
    links: i32,
    points: i64,
}

impl TwinBeam {
    /// Searches the pairs in sight with twice the width, and then each imagined future.
    pub fn search(field: &Grid, preview: &[Pair], settings: Beam) -> Self {
        let Beam { width, depth, seed, score } = settings;
        let mut field = field.clone();
        fall(&mut field);
        let start = Line { field: field.clone(), roots: BTreeSet::new() };
        let mut known = Future { lines: vec![start], promises: [LOST; _], chains: Vec::new() };
        for (ply, &pair) in preview.iter().enumerate().take(depth) {
            known.play(ply, pair, 2 * width);
        }
        known.lines.truncate(width);

        let colours = likely_colours(&field, preview);
        let mut rng = Rng::for_slot(seed, crc32fast::hash(&field.concat()) as usize);
        let mut colour = || colours[rng.below(colours.len() as u32) as usize];
        let mut drawn = vec![known.clone(); 4];
        for future in &mut drawn {
            for ply in preview.len()..depth {
                future.play(ply, [colour(), colour()], width);
            }
        }

        let mut fixed = Vec::new();
        for order in dealing_orders(&colours).into_iter().filter(|_| score.is_some()) {
            let mut future = known.clone();
            for (dealt, ply) in (0..).step_by(2).zip(preview.len()..depth) {
                future.play(ply, [dealt, dealt + 1].map(|i| order[i % order.len()]), width);
            }
            fixed.push(future);
        }
        Self { legal: reachable(&field), in_sight: preview.len(), score, drawn, fixed }
    }

    /// The value of each action to a seat with this standing. The default is that of a solo game.
    pub fn values(&self, standing: Standing) -> [f64; ACTIONS] {
        let mut values = [f64::NEG_INFINITY; ACTIONS];
        if standing.sides[0].busy > 0 {
            values[0] = 0.0;
            return values;
        }
        let score = self.score.filter(|_| threat(standing) == 0);
        let futures = if score.is_some() { &self.fixed } else { &self.drawn };
        for action in (0..ACTIONS).filter(|&action| self.legal[action]) {
            let mut total = 0;
            for future in futures {
                let chains = future.chains.iter().filter(|chain| chain.root == action);
                let promise = future.promises[action];
                total += if let Some(score) = score {
                    let worths = chains.map(|chain| self.by_points(chain, score));
                    worths.fold(0, i32::max) + promise / 100
                } else {
                    let long_enough = chains.filter(|chain| chain.links >= 2);
                    let worths = long_enough.map(|chain| self.by_links(chain, standing));
                    worths.fold(promise, i32::max)
                };
            }
            values[action] = f64::from(total) / (1000 * futures.len()) as f64;
        }
        values
    }

    fn doubt(&self, chain: &Chain) -> i32 {
        if chain.ply < self.in_sight { 0 } else { 300 }
    }

    fn by_points(&self, chain: &Chain, score: u32) -> i32 {
        let score = i64::from(score);
        let mut worth = 12_500 + 4000;
        if chain.points < score {
            let is_earned = |worth: &i64| worth * worth * score <= 12_500 * 12_500 * chain.points;
            worth = (0..).take_while(is_earned).last().unwrap() as i32;
        }
        worth - self.doubt(chain) - 20 * chain.ply as i32
    }

    fn by_links(&self, chain: &Chain, standing: Standing) -> i32 {
        let [own, other] = standing.sides;
        let in_time = chain.ply == 0 || (own.released == 0 && chain.ply <= other.busy as usize);
        let is_wanted = match threat(standing) {
            0 => chain.links >= 10,
            1..=11 => in_time && chain.links >= 6,
            12..=23 => in_time && chain.links >= 4,
            _ => in_time,
        };
        let bonus = if is_wanted { 12_000 } else { -4000 };
        1000 * chain.links + bonus - self.doubt(chain) - 100 * chain.ply as i32
    }
}

impl Future {
    /// Plays a pair on every line in every way, and keeps the `width` most promising.
    fn play(&mut self, ply: usize, pair: Pair, width: usize) {
        let mut living = Vec::new();
        for mut line in self.landings(ply, pair) {
            let scores = chain(Puyo::TSU, &mut line.field);
            let (links, points) = (scores.len() as i32, scores.iter().sum());
            if !reachable(&line.field).contains(&true) {
                continue;
            }
            if links > 0 {
                let chain = |&root| Chain { root, ply, links, points };
                self.chains.extend(line.roots.iter().map(chain));
            }
            living.push((promise(&line.field), line));
        }
        // Of equal lines, the one that was found first stays ahead.
        living.sort_by_key(|&(promise, _)| Reverse(promise));

        // An action with no line left sinks below all that are kept, and further at every ply.
        let worst_kept = living.iter().take(width).next_back().map_or(LOST, |kept| kept.0);
        for (action, best) in self.promises.iter_mut().enumerate() {
            let own = living.iter().filter(|(_, line)| line.roots.contains(&action));
            *best = own.map(|own| own.0).fold(worst_kept.min(*best) - 1, i32::max);
        }
        self.lines = living.into_iter().take(width).map(|(_, line)| line).collect();
    }

    /// Each field that the pair can land in, before any chain, with all the roots that lead to it.
    fn landings(&self, ply: usize, pair: Pair) -> Vec<Line> {
        let mut landed: Vec<Line> = Vec::new();
        for line in &self.lines {
            let legal = reachable(&line.field);
            for action in (0..ACTIONS).filter(|&action| legal[action]) {
                let field = land(&line.field, pair, action);
                let roots = if ply == 0 { BTreeSet::from([action]) } else { line.roots.clone() };
                match landed.iter_mut().find(|other| other.field == field) {
                    Some(other) => other.roots.extend(roots),
                    None => landed.push(Line { field, roots }),
                }
            }
        }
        landed
    }
}

/// The colours in sight, and then the first of the others until there are four.
fn likely_colours(field: &Grid, preview: &[Pair]) -> Vec<u8> {
    let seen = [field.concat(), preview.concat()].concat();
    let mut colours = Vec::from_iter((1..=5).filter(|colour| seen.contains(colour)));
    for colour in 1..=5 {
        if colours.len() < 4 && !colours.contains(&colour) {
            colours.push(colour);
        }
    }
    colours
}

/// For each two of the colours: those two, and then the others.
fn dealing_orders(colours: &[u8]) -> Vec<Vec<u8>> {
    let mut orders = Vec::new();
    for second in 0..colours.len() {
        for first in 0..second {
            let mut rest = colours.to_vec();
            let (second, first) = (rest.remove(second), rest.remove(first));
            orders.push([vec![first, second], rest].concat());
        }
    }
    orders
}

/// The garbage that a seat is due, once the other's chain has been paid at the present rate.
fn threat(Standing { sides: [own, other], clock }: Standing) -> i64 {
    let mut sent = 0;
    if other.unpaid > 0 {
        sent = i64::from(other.carry + other.unpaid) / garbage_rate(clock as usize);
        sent += if other.all_clear { 30 } else { 0 };
    }
    let not_cancelled = (sent - i64::from(other.held + other.released)).max(0);
    i64::from(own.held + own.released) + not_cancelled
}
