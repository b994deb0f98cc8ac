//! The case for Puyo for two.

use arbitrary::Arbitrary;
use reference::{Grid, Twin, TwinVersus};
use tilefall::games::{Batch, Game, Pair, Versus, VersusOpening};
use tilefall::{Engine, Rng};

use super::built::loaded_field;
use super::games::{Play, PuyoSubject};
use super::harness::Subject;
use super::puyo::{Fields, Variant};
use super::recipes::below;
use super::setup::{Fault, expect};
use super::twins::Twins;
use super::versus_row;

#[derive(Arbitrary, Debug)]
pub struct VersusCase {
    variant: Variant,
    link_steps: u8,
    /// One or two games are played with care and without limits, so that they last.
    long: bool,
    /// After a reset, the clock jumps ahead and so do the seats in their pairs.
    late: bool,
    /// Standard fields hold long chains.
    loaded: bool,
    play: Play,
    fields: Fields,
}

impl VersusCase {
    pub fn check(&self) {
        let game = self.variant.game();
        let subject = VersusSubject {
            solo: PuyoSubject { game, fields: &self.fields },
            link_steps: match self.link_steps {
                ..240 => (self.link_steps % 4).into(),
                240..248 => (self.link_steps - 236).into(),
                248..254 => 140,
                254.. => 1000,
            },
            late: self.late,
            loaded: self.loaded && matches!(self.variant, Variant::Tsu | Variant::FiveColours),
        };
        let too_slow = Versus { link_steps: 1001, ..subject.game() };
        expect(Some(("link_steps", None)), too_slow.layout());
        let Play { count, effort, .. } = self.play;
        if self.long {
            self.play.lasting().check(&subject, effort.of(3000).min(40_000), 1 + count.get() % 2);
        } else {
            self.play.check(&subject, effort.of(800).min(20_000), count.get());
        }
    }
}

struct VersusSubject<'a> {
    solo: PuyoSubject<'a>,
    link_steps: usize,
    late: bool,
    loaded: bool,
}

impl Subject for VersusSubject<'_> {
    type Twin = TwinVersus;

    fn game(&self) -> Versus {
        Versus { puyo: self.solo.game, link_steps: self.link_steps }
    }

    fn channels(&self) -> u8 {
        self.solo.channels()
    }

    fn cost(&self) -> usize {
        self.solo.cost()
    }

    fn board(&self, rng: &mut Rng) -> (Grid, Option<&'static str>) {
        if self.loaded { (loaded_field(rng).0, None) } else { self.solo.board(rng) }
    }

    fn opening(&self, rng: &mut Rng) -> VersusOpening {
        let garbage = |rng: &mut Rng| match rng.below(32) {
            0 => 1_000_000,
            _ => rng.below(80) >> rng.below(6),
        };
        VersusOpening {
            preview: (rng.below(3) > 0).then(|| self.solo.opening(rng)),
            garbage: [garbage(rng), garbage(rng)],
        }
    }

    fn spoil(&self, openings: &mut [VersusOpening], rng: &mut Rng) -> Option<Fault> {
        let game = below(rng, openings.len());
        let Some(preview) = &mut openings[game].preview else {
            openings[game].garbage[below(rng, 2)] = 1_000_001;
            return Some(("garbage", None));
        };
        let (name, at) = self.solo.spoil(std::slice::from_mut(preview), rng)?;
        Some((name, at.map(|at| 6 * game + at)))
    }

    fn is_state(&self, row: &[u8]) -> bool {
        versus_row::is_sound(row, self.game())
    }

    /// The engine's greedy player is quick, lives long and fires often.
    fn good_action(&self, twin: &TwinVersus, seat: usize) -> Option<u8> {
        let (field, pair) = field_and_pair(twin, seat);
        Some(Engine::default().greedy(&self.solo.game, &field, &[pair], 0).unwrap()[0])
    }

    fn starts_late(&self) -> bool {
        self.late
    }

    /// The clock stops shortly before the garbage rate changes, or before a count outgrows 16 bits.
    /// A lead in the pairs is small, or near a power of two, such as the 128 of a lap.
    fn skip_ahead(&self, twin: &mut TwinVersus, row: &mut [u8], rng: &mut Rng) {
        let change = if rng.below(16) == 0 { 1 << 16 } else { 100 + 20 * below(rng, 16) };
        let mut pairs = [below(rng, 2) * below(rng, 260); 2];
        let lead = match rng.below(2) {
            0 => below(rng, 20),
            _ => (8 << below(rng, 6)) + below(rng, 5) - 3,
        };
        pairs[below(rng, 2)] += lead;
        twin.skip(change - below(rng, 12), pairs);
        versus_row::write_progress(twin, self.solo.game.colours, row);
    }

    /// An opponent chooses from the second seat's field, which is empty while that seat is busy.
    fn judge(&self, batch: &Batch<Versus>, twins: &Twins<TwinVersus>) {
        let mut fields = Vec::new();
        let mut pairs = Vec::new();
        for game in &twins.games {
            let (mut field, pair) = field_and_pair(&game.twin, 1);
            if game.twin.ignores(1) {
                field.fill(0);
            }
            fields.extend(field);
            pairs.push(pair);
        }
        assert_eq!(batch.second_seats(), Ok((fields, pairs)));
    }
}

/// A seat's own field, and the pair in its hand.
fn field_and_pair(twin: &TwinVersus, seat: usize) -> (Vec<u8>, Pair) {
    let seen = twin.observe(seat).parts;
    let (fields, pairs) = (&seen[0], &seen[1]);
    (fields[..fields.len() / 2].to_vec(), [pairs[0], pairs[1]])
}
