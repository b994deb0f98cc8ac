//! The search from one field: a beam through the pairs in sight, then one through each of a few
//! imagined futures.
//!
//! The constants were picked from a few settings by playing whole games. Lower costs give longer
//! chains, later.

use std::cmp::Reverse;

use itertools::{Itertools, izip};
use rustc_hash::FxHashMap;

use super::aim::Aim;
use super::judge::{Judge, LINK};
use super::ledger::{Ledger, Roots, Shot};
use super::{ACTIONS, Beam, COLOURS, COLUMNS, Field, GAME, Pair};
use crate::boards::Shape;
use crate::engine::{Engine, Poller};
use crate::error::Result;
use crate::games::puyo::{Placement, Reach, Resolver, is_dead};
use crate::random::Rng;

/// How many futures are imagined.
const FUTURES: i32 = 4;
/// All futures share the pairs in sight, so the beam can afford to be this much wider there.
const WIDEN: usize = 2;
/// The cost of each pair that a chain waits for.
const DELAY: i32 = 100;
/// The cost of relying on a pair that is only imagined.
const DOUBT: i32 = 300;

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
        let shot =
            |ply: usize, doubt: i32| Shot { cost: doubt + DELAY * ply as i32, goal: aim.goal(ply) };
        let Beam { width, depth, seed } = self.settings;
        let mut known = Front { lines: vec![(*field, 0)], ledger: Ledger::NEW };
        for (ply, &pair) in (0..depth).zip(preview) {
            self.advance(&mut known, pair, WIDEN * width, shot(ply, 0))?;
        }
        known.lines.truncate(width);

        // Each field has its own stream, so a game played on one seed meets new futures every move.
        let mut rng = Rng::for_slot(seed, crc32fast::hash(field) as usize);
        let palette = palette(field, preview);
        let mut totals = [0; ACTIONS];
        for _ in 0..FUTURES {
            let mut future = known.clone();
            for ply in preview.len()..depth {
                let pair = [(); 2].map(|()| palette[rng.below(palette.len() as u32) as usize]);
                self.advance(&mut future, pair, width, shot(ply, DOUBT))?;
            }
            for (action, total) in totals.iter_mut().enumerate() {
                *total += future.ledger.value(action);
            }
        }

        let mut values = [f64::NEG_INFINITY; ACTIONS];
        for (action, _) in placements(field, self.shape) {
            values[action] = f64::from(totals[action]) / f64::from(FUTURES * LINK);
        }
        Ok(values)
    }

    /// Plays one more pair, and keeps the `width` best fields.
    fn advance(&mut self, front: &mut Front, pair: Pair, width: usize, shot: Shot) -> Result<()> {
        let (mut fields, roots) = self.expand(&front.lines, pair);
        let chains = self.resolver.lengths(fields.as_flattened_mut(), &mut self.poller)?;
        let values = self.judge.rate(&fields)?;

        let ranked = izip!(values, &fields, roots, chains)
            .filter(|&(_, field, ..)| !is_dead(field, self.shape))
            .sorted_by_key(|&(value, ..)| Reverse(value));
        let kept = &ranked.as_slice()[..width.min(ranked.len())];
        front.lines = kept.iter().map(|&(_, field, roots, _)| (*field, roots)).collect();
        front.ledger.deepen(kept.last().map(|&(value, ..)| value));
        for (value, _, roots, links) in ranked {
            front.ledger.build(roots, value);
            front.ledger.fire(roots, links as i32, shot);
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

/// The colours likely to be dealt: those in sight, and others if that is fewer than a game has.
fn palette(field: &Field, preview: &[Pair]) -> Vec<u8> {
    let in_sight = |colour: &u8| field.contains(colour) || preview.as_flattened().contains(colour);
    let (mut palette, others): (Vec<u8>, Vec<u8>) = (1..=COLOURS).partition(in_sight);
    palette.extend(&others[..usize::from(GAME.colours).saturating_sub(palette.len())]);
    palette
}
