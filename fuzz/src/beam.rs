//! Cases for the beam search, alone and as a seat of the game for two.

use arbitrary::Arbitrary;
use reference::{Grid, TwinBeam, garbage_rate};
use tilefall::games::{Pair, Puyo, Standing, Status};
use tilefall::{Beam, Engine, Rng};

use super::built::loaded_field;
use super::choices::assert_first_best;
use super::puyo::Fields;
use super::recipes::{Effort, Mistake, Scale, below};
use super::sample::Sample;
use super::setup::Setup;

/// The pairs in sight, the depth and the width of the usual searches, which the twin makes quickly.
const SEARCHES: [(usize, usize, usize); 16] = [
    (1, 1, 1),
    (1, 1, 1),
    (2, 1, 1),
    (3, 1, 1000),
    (2, 2, 1),
    (2, 2, 1),
    (2, 2, 1),
    (3, 2, 1),
    (2, 2, 2),
    (3, 3, 1),
    (3, 3, 1),
    (1, 2, 1),
    (1, 2, 1),
    (2, 3, 1),
    (3, 3, 2),
    (3, 4, 1),
];

#[derive(Arbitrary, Debug)]
pub struct BeamCase {
    search: u8,
    /// Whether the fields hold a chain that one of the pairs fires, or follow `fields`.
    loaded: bool,
    /// How many colours the pairs have. With few, many lines meet.
    colours: u8,
    /// How many seats each field is searched for. With none, the game is for one.
    seats: u8,
    effort: Effort,
    mistake: Mistake,
    setup: Setup,
    seed: u16,
    fields: Fields,
}

impl BeamCase {
    pub fn check(&self) {
        let rng = &mut Rng::new(self.seed.into());
        let (in_sight, depth, width) = match self.effort.of(1) {
            // A few cases are as wide or as deep as the searches of real games.
            16 if self.search < 128 => (3, 3, 3 + below(rng, 8)),
            64 if self.search < 96 => (3, 3, 12 + below(rng, 16)),
            64 if self.search < 240 => (1 + below(rng, 3), 5 + below(rng, 6), 1 + below(rng, 2)),
            64 => (3, 64, 1),
            16 => (2, 4, 2 + below(rng, 2)),
            _ => SEARCHES[usize::from(self.search % 16)],
        };
        // Single links and short chains score multiples of 40, and long ones anything.
        let scores = [40 * (1 + rng.below(30)), 1 + rng.below(200_000), u32::MAX];
        let score = scores.get(below(rng, 8)).copied();
        let mut settings = Beam { width, depth, seed: rng.bits(), score };
        let distinct = if self.effort.of(1) == 4 && depth <= 2 { 2 } else { 1 };
        let (fields, previews): (Vec<_>, Vec<_>) =
            (0..distinct).map(|_| self.position(in_sight, rng)).unzip();
        let seats = usize::from(self.seats % if self.effort.of(1) < 16 { 6 } else { 2 });
        let count = distinct * seats.max(1);
        let mut standings = Vec::from_iter((0..distinct * seats).map(|_| standing(rng)));
        let mut pairs = previews.concat().repeat(count / distinct);
        let mut sample =
            Sample::new(fields.clone(), Scale { count: Some(count), shape: None }, rng);

        let either = below(rng, 2);
        let lengths = ["the number of pairs", "the number of standings"];
        let names = ["fields", "pairs", "depth", "width", "score", lengths[either]];
        let mistake = self.mistake.among(&names);
        let fault = mistake.map(|name| {
            match name {
                "fields" => return sample.spoil(name, 6, rng),
                "pairs" => {
                    let at = below(rng, 2 * pairs.len());
                    pairs.as_flattened_mut()[at] = [0, 6][either];
                    return (name, Some(at));
                }
                "depth" => settings.depth = [0, 65][either],
                "width" => settings.width = [0, 1001][either],
                "score" => settings.score = Some(0),
                "the number of pairs" => pairs.resize(4 * count * below(rng, 2), [1, 1]),
                _ => standings.resize(count + 1, Standing::default()),
            }
            (name, None)
        });

        let searched = (0..distinct).filter(|_| fault.is_none());
        let twins =
            Vec::from_iter(searched.map(|i| TwinBeam::search(&fields[i], &previews[i], settings)));
        let right = sample.ask(fault, |i, _| {
            twins[i % distinct].values(standings.get(i).copied().unwrap_or_default())
        });
        let search = |engine: &Engine| engine.beam(&sample.cells, &pairs, &standings, settings);
        self.setup.over(count).check(fault, search, |ours| {
            right.same("the values", ours.values.as_flattened(), |values| values);
            assert_first_best(&ours);
        });
    }

    /// A field and the pairs in sight.
    fn position(&self, in_sight: usize, rng: &mut Rng) -> (Grid, Vec<Pair>) {
        let colours = [1, 2, 2, 4, 4, 5][usize::from(self.colours % 6)];
        let mut pair = || [(); 2].map(|()| 1 + rng.below(colours) as u8);
        let mut preview = Vec::from_iter((0..in_sight).map(|_| pair()));
        let mut field;
        if self.loaded {
            let trigger;
            (field, trigger) = loaded_field(rng);
            preview[below(rng, in_sight)] = trigger;
        } else {
            field = self.fields.draw(Puyo::TSU, 1, rng).remove(0);
            // Most patterns are full, and so lost. This leaves room where pairs enter, and beside.
            for column in 0..6 {
                let room = below(rng, 5) + if column == 2 { 1 } else { 0 };
                field[..room].iter_mut().for_each(|row| row[column] = 0);
            }
        }
        // Any of the five colours may be the one that is missing.
        let turn = rng.below(5) as u8;
        for puyo in field.iter_mut().flatten().chain(preview.as_flattened_mut()) {
            if (1..=5).contains(puyo) {
                *puyo = 1 + (*puyo + turn) % 5;
            }
        }
        (field, preview)
    }
}

/// A standing whose threat is mostly next to one at which the aim changes.
fn standing(rng: &mut Rng) -> Standing {
    let mut threat = [0, 0, 1, 1, 11, 12, 23, 24, rng.below(60)][below(rng, 9)];
    let mut share = |rng: &mut Rng| {
        let part = [0, 0, threat, rng.below(threat + 1)][below(rng, 4)];
        threat -= part;
        part as i32
    };
    let own = Status { held: share(rng), released: share(rng), ..any_status(rng) };
    let own = Status { busy: [1, 5, 0][below(rng, 24).min(2)], ..own };

    let clock = rng.below(400) as i32;
    let rate = garbage_rate(clock as usize) as i32;
    let mut other = any_status(rng);
    let bonus = if other.all_clear { 30 } else { 0 };
    let sent = threat as i32 + other.held + other.released - bonus;
    other.unpaid = (sent * rate + rng.below(rate as u32) as i32 - other.carry).max(0);
    if threat == 0 && rng.below(2) == 0 {
        other.unpaid = 0;
    }
    Standing { sides: [own, other], clock }
}

fn any_status(rng: &mut Rng) -> Status {
    let mut some = |bound| (rng.below(bound) * rng.below(2)) as i32;
    Status {
        held: some(40),
        released: some(40),
        carry: some(70),
        all_clear: some(2) == 1,
        busy: some(4),
        unpaid: some(500),
    }
}
