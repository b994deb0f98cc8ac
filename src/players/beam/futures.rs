//! The pairs that are imagined past those in sight.

use itertools::Itertools;

use super::aim::Aim;
use super::{Beam, COLOURS, Field, GAME, Pair};
use crate::random::Rng;

/// How many futures are drawn at random.
const DRAWN: usize = 4;

/// Some sequences of pairs, each long enough to fill the depth.
pub(super) fn imagine(field: &Field, preview: &[Pair], aim: Aim, settings: Beam) -> Vec<Vec<Pair>> {
    let palette = palette(field, preview);
    let len = settings.depth.saturating_sub(preview.len());
    match aim {
        Aim::Links { .. } => {
            // Each field has its own stream, so a game on one seed meets new futures every move.
            let mut rng = Rng::for_slot(settings.seed, crc32fast::hash(field) as usize);
            let mut pair = || [(); 2].map(|()| palette[rng.below(palette.len() as u32) as usize]);
            (0..DRAWN).map(|_| (0..len).map(|_| pair()).collect()).collect()
        }
        // Scores in drawn futures would tell more of their luck than of the placement. These deal
        // the colours in turn, and there is one for each two that can come first.
        Aim::Score(_) => {
            let in_turn = |first: Pair| {
                let rest = palette.iter().copied().filter(move |colour| !first.contains(colour));
                first.into_iter().chain(rest).cycle().tuples().map(|(a, b)| [a, b]).take(len)
            };
            palette.iter().tuple_combinations().map(|(&a, &b)| in_turn([a, b]).collect()).collect()
        }
    }
}

/// The colours likely to be dealt: those in sight, and others if that is fewer than a game has.
fn palette(field: &Field, preview: &[Pair]) -> Vec<u8> {
    let in_sight = |colour: &u8| field.contains(colour) || preview.as_flattened().contains(colour);
    let (mut palette, others): (Vec<u8>, Vec<u8>) = (1..=COLOURS).partition(in_sight);
    palette.extend(&others[..usize::from(GAME.colours).saturating_sub(palette.len())]);
    palette
}
