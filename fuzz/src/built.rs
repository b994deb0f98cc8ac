//! Standard Puyo fields that hold a long chain, which no random pattern does.

use std::sync::LazyLock;

use reference::Grid;
use tilefall::games::{Chains, Pair, Placed, Puyo};
use tilefall::{Beam, Engine, Rng};

use super::recipes::below;

/// For each length of chain, some fields and the pairs that fire it.
static BY_LENGTH: LazyLock<Vec<Vec<(Grid, Pair)>>> = LazyLock::new(|| {
    let mut found = vec![Vec::new(); 20];
    for field in played_fields() {
        for axis in 1..=4 {
            for child in axis..=4 {
                let links = placements(&field, [axis, child]).1.into_iter().max().unwrap();
                let grid = field.chunks(6).map(<[u8]>::to_vec).collect();
                found[links as usize].push((grid, [axis, child]));
            }
        }
    }
    found.retain(|fields| !fields.is_empty());
    assert!(found.len() > 10, "the beam search built no long chains");
    found
});

/// A field, and a pair that fires on it. Every length of chain up to 12 or so is as likely.
pub fn loaded_field(rng: &mut Rng) -> (Grid, Pair) {
    let fields = &BY_LENGTH[below(rng, BY_LENGTH.len())];
    fields[below(rng, fields.len())].clone()
}

/// The fields of a game that a narrow beam plays.
fn played_fields() -> Vec<Vec<u8>> {
    let rng = &mut Rng::new(0);
    let pairs = Vec::from_iter((0..120).map(|_| [(); 2].map(|()| 1 + rng.below(4) as u8)));
    let narrow = Beam { width: 4, depth: 3, ..Beam::default() };
    let mut fields = vec![vec![0; 78]];
    for preview in pairs.windows(3) {
        let field = fields.last().unwrap();
        let action = Engine::default().beam(field, preview, &[], narrow).unwrap().actions[0];
        let (after, _) = placements(field, preview[0]);
        fields.push(after[78 * usize::from(action)..][..78].to_vec());
    }
    fields
}

/// The fields after every placement, and the lengths of their chains.
fn placements(field: &[u8], pair: Pair) -> (Vec<u8>, [i64; 22]) {
    let mut fields = vec![0; 22 * 78];
    let mut lengths = [0; 22];
    let after = Chains { fields: &mut fields, lengths: &mut lengths, scores: &mut [0; 22] };
    let placed = Placed { after, legal: &mut [false; 22] };
    Puyo::TSU.afterstates(&Engine::default(), field, &[pair], placed).unwrap();
    (fields, lengths)
}
