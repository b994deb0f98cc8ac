//! The search from one field: a beam through the pairs in sight, then one through each of a few
//! imagined futures.

use std::cmp::Reverse;

use itertools::{Itertools, izip};
use rustc_hash::FxHashMap;

use super::aim::Aim;
use super::futures::imagine;
use super::judge::{Judge, LINK};
use super::ledger::{Ledger, Roots};
use super::{ACTIONS, Beam, COLUMNS, Field, GAME, Pair};
use crate::boards::Shape;
use crate::engine::{Engine, Poller};
use crate::error::Result;
use crate::games::Chains;
use crate::games::puyo::{Placement, Reach, Resolver, is_dead};

/// All futures share the pairs in sight, so the beam can afford to be this much wider there.
const WIDEN: usize = 2;
/// The cost of relying on a pair that is only imagined.
const DOUBT: i32 = 300;

/// A pair that is played after `ply` others.
#[derive(Clone, Copy)]
struct Turn {
    pair: Pair,
    ply: usize,
    /// What a chain loses by relying on it.
    doubt: i32,
}

/// The fields that are still followed, best first, and how each first placement has fared.
#[derive(Clone)]
struct Front {
    /// The field that the search starts from has no roots.
    lines: Vec<(Field, Roots)>,
    ledger: Ledger,
}

/// Working space for searches, on one thread.
pub(super) struct Search<'a> {
    settings: Beam,
    shape: Shape,
    resolver: Resolver,
    poller: Poller<'a>,
    judge: Judge<'a>,
    /// Where each field is in the result of `expand`.
    places: FxHashMap<Field, usize>,
}

impl<'a> Search<'a> {
    pub fn new(engine: &'a Engine, settings: Beam) -> Result<Self> {
        Ok(Self {
            settings,
            shape: GAME.shape()?,
            resolver: Resolver::new(engine.backend, &GAME, settings.width * ACTIONS)?,
            poller: Poller::new(engine),
            judge: Judge::new(engine)?,
            places: FxHashMap::default(),
        })
    }

    /// The value of each placement on a field that has no gaps, averaged over the futures.
    pub fn values(&mut self, field: &Field, preview: &[Pair], aim: Aim) -> Result<[f64; ACTIONS]> {
        let Beam { width, depth, .. } = self.settings;
        let mut known = Front { lines: vec![(*field, 0)], ledger: Ledger::NEW };
        for (ply, &pair) in (0..depth).zip(preview) {
            self.advance(&mut known, Turn { pair, ply, doubt: 0 }, WIDEN * width, aim)?;
        }
        known.lines.truncate(width);

        let futures = imagine(field, preview, aim, self.settings);
        let mut totals = [0; ACTIONS];
        for pairs in &futures {
            let mut future = known.clone();
            for (ply, &pair) in (preview.len()..).zip(pairs) {
                self.advance(&mut future, Turn { pair, ply, doubt: DOUBT }, width, aim)?;
            }
            for (action, total) in totals.iter_mut().enumerate() {
                *total += future.ledger.value(action, aim);
            }
        }

        let mut values = [f64::NEG_INFINITY; ACTIONS];
        for (action, _) in placements(field, self.shape) {
            values[action] = f64::from(totals[action]) / f64::from(futures.len() as i32 * LINK);
        }
        Ok(values)
    }

    /// Plays one more pair, and keeps the `width` best fields.
    fn advance(&mut self, front: &mut Front, turn: Turn, width: usize, aim: Aim) -> Result<()> {
        let (mut fields, roots) = self.expand(&front.lines, turn.pair);
        let mut lengths = vec![0; fields.len()];
        let mut scores = vec![0; fields.len()];
        // With no room for scores, the resolver spends no time on them.
        let scored = if matches!(aim, Aim::Score(_)) { &mut scores[..] } else { &mut [] };
        let mut chains =
            Chains { fields: fields.as_flattened_mut(), lengths: &mut lengths, scores: scored };
        self.resolver.resolve(&mut chains, &mut self.poller)?;
        let values = self.judge.rate(&fields)?;

        let ranked = izip!(values, &fields, roots, lengths, scores)
            .filter(|&(_, field, ..)| !is_dead(field, self.shape))
            .sorted_by_key(|&(value, ..)| Reverse(value));
        let kept = &ranked.as_slice()[..width.min(ranked.len())];
        front.lines = kept.iter().map(|&(_, field, roots, ..)| (*field, roots)).collect();
        front.ledger.deepen(kept.last().map(|&(value, ..)| value));
        for (value, _, roots, links, score) in ranked {
            front.ledger.build(roots, value);
            if let Some(worth) = aim.of_chain(links as i32, score, turn.ply) {
                front.ledger.fire(roots, worth - turn.doubt);
            }
        }
        Ok(())
    }

    /// Lands the pair on each line in every way. Lines that meet become one, with the roots of both.
    fn expand(&mut self, lines: &[(Field, Roots)], pair: Pair) -> (Vec<Field>, Vec<Roots>) {
        let (mut fields, mut roots) = (Vec::new(), Vec::new());
        self.places.clear();
        for &(before, inherited) in lines {
            for (action, placement) in placements(&before, self.shape) {
                let mut field = before;
                placement.land(&mut field, self.shape, pair);
                let place = *self.places.entry(field).or_insert_with(|| {
                    fields.push(field);
                    roots.push(0);
                    fields.len() - 1
                });
                roots[place] |= if inherited == 0 { 1 << action } else { inherited };
            }
        }
        (fields, roots)
    }
}

/// The legal actions on a field.
fn placements(field: &Field, shape: Shape) -> impl Iterator<Item = (usize, Placement)> {
    let reach = Reach::of(field, shape);
    let all = (0..ACTIONS).map(|action| (action, Placement::of(action, COLUMNS)));
    all.filter(move |&(_, placement)| reach.allows(placement))
}
